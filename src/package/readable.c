#include "package/readable.h"

#include <inttypes.h>

#include "base/error.h"

enum {
    MEMORY_FOR_A_BYTE_OF_TEXT = 16,
    /* For the types, and for the container's own sections. */
    SMALL_FILE_ALLOWANCE = 1 << 16
};

bool crn_check_output_size(const crn_output *output, cairn_error *error) {
    const uint64_t limit = output->host->limits.input_bytes;
    return crn_output_size(output) <= limit ||
           crn_fail(error, CAIRN_ERROR_LIMIT,
                    "the file would have %" PRIu64 " bytes, over the limit of %" PRIu64
                    ", and could not be loaded",
                    crn_output_size(output), limit);
}

bool crn_may_pass_limits(const cairn_image *image, const crn_output *output,
                         const cairn_save_options *options) {
    const cairn_limits *limits = &image->host.limits;
    const uint64_t printed = output->enclosed_size ? output->enclosed_size : crn_output_size(output);
    uint64_t sections = SMALL_FILE_ALLOWANCE;
    for (size_t i = 0; i < crn_section_count(image); i++)
        sections += crn_section_at(image, i)->bytes.size;
    if ((options->compression || options->key) && sections + output->enclosed_size > limits->input_bytes)
        return true;
    if (options->format == CAIRN_FORMAT_BINARY)
        return false;
    if (options->format == CAIRN_FORMAT_JSON)
        return output->reading_cost > limits->memory_bytes ||
               sections + printed > limits->memory_bytes - output->reading_cost;
    /* One letter of a row can stand for a large cell. */
    if (options->chunks == CAIRN_CHUNKS_ROWS && limits->memory_bytes < CRN_DEFAULT_LIMIT)
        return true;
    return sections + printed * MEMORY_FOR_A_BYTE_OF_TEXT > limits->memory_bytes;
}
