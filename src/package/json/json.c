/* What every build has, with or without Jansson. */
#include "package/json/json.h"

#include <cairn/json.h>

#include "base/error.h"
#include "base/text.h"
#include "package/json/dialect.h"

bool crn_is_json(crn_span bytes) {
    const crn_span text = crn_without_byte_order_mark(bytes);
    const size_t start = crn_json_start(text);
    size_t end = crn_json_end(text);
    while (end > start && crn_json_is_space(text.data[end - 1]))
        end--;
    if (end <= start)
        return false;
    const crn_span body = {text.data + start, end - start};
    const uint8_t first = body.data[0];
    if (first == '{' || first == '[')
        return true;
    /* After a comment, anything else is more likely a mistake in a text file. */
    if (memchr(text.data, '#', start))
        return false;
    return first == '"' || first == '-' || crn_is_digit(first) || crn_has_word("true false null", body);
}

#ifndef CAIRN_WITH_JANSSON

static bool jansson_is_missing(cairn_error *error) {
    return crn_fail(error, CAIRN_ERROR_UNSUPPORTED, "JSON needs a build with Jansson (CAIRN_WITH_JANSSON)");
}

bool crn_json_read(cairn_image *image, crn_input *input, cairn_error *error) {
    (void)image;
    (void)input;
    return jansson_is_missing(error);
}

bool crn_json_write(const cairn_image *image, crn_output *output, const cairn_save_options *options,
                    cairn_error *error) {
    (void)image;
    (void)output;
    (void)options;
    return jansson_is_missing(error);
}

bool crn_json_edit(const crn_json_change *change, crn_buffer *out, cairn_error *error) {
    (void)change;
    (void)out;
    return jansson_is_missing(error);
}

bool cairn_image_write_plain_json(const cairn_image *image, cairn_buffer *saved, cairn_error *error) {
    cairn_error spare;
    (void)image;
    *saved = (cairn_buffer){0};
    return jansson_is_missing(crn_error_begin(error, &spare));
}

#endif
