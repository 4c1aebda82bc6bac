/* What every build has, with or without Jansson. */
#include "package/json/json.h"

#include <cairn/json.h>

#include "base/error.h"
#include "base/text.h"

static bool is_space(uint8_t byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

bool crn_is_json(crn_span bytes) {
    crn_span text = crn_without_byte_order_mark(bytes);
    while (text.size && is_space(text.data[0]))
        text = (crn_span){text.data + 1, text.size - 1};
    while (text.size && is_space(text.data[text.size - 1]))
        text.size--;
    const uint8_t first = text.size ? text.data[0] : 0;
    return first == '{' || first == '[' || first == '"' || first == '-' || crn_is_digit(first) ||
           crn_span_is(text, "true") || crn_span_is(text, "false") || crn_span_is(text, "null");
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

bool cairn_image_write_plain_json(const cairn_image *image, cairn_buffer *saved, cairn_error *error) {
    cairn_error spare;
    (void)image;
    *saved = (cairn_buffer){0};
    return jansson_is_missing(crn_error_begin(error, &spare));
}

#endif
