#include "targets.h"

#include "support/check.h"

/* A load tells the encodings apart by itself, so the first three differ in their seeds. */
const fuzz_target fuzz_targets[] = {
    {"text", fuzz_load},         {"binary", fuzz_load},     {"json", fuzz_load}, {"content", fuzz_content},
    {"document", fuzz_document}, {"command", fuzz_command}, {NULL, NULL},
};

static void check_warning(void *user, const cairn_error *warning) {
    (void)user;
    check_printable(warning->message);
}

const cairn_context_options fuzz_options = {
    .limits = {.input_bytes = 4 << 20, .memory_bytes = 4 << 20},
    .warn = check_warning,
};

input take_until(input *rest, const char *separator) {
    const input all = *rest;
    const size_t length = strlen(separator);
    for (size_t at = 0; at + length <= all.size; at++) {
        if (all.bytes[at] == (uint8_t)separator[0] && memcmp(all.bytes + at, separator, length) == 0) {
            *rest = (input){all.bytes + at + length, all.size - at - length};
            return (input){all.bytes, at};
        }
    }
    rest->size = 0;
    return all;
}

char *take_line(input *rest) {
    const input line = take_until(rest, "\n");
    char *text = calloc(line.size + 1, 1);
    CHECK(text);
    return memcpy(text, line.bytes, line.size);
}

void check_printable(const char *text) {
    for (const uint8_t *at = (const uint8_t *)text; at && *at; at++)
        check((*at >= ' ' && *at != 0x7F) || *at == '\n', "it is printable", text, 0);
}

bool check_outcome(bool succeeded, const cairn_error *failure) {
    if (!succeeded) {
        CHECK(failure->code != CAIRN_OK && failure->reason[0]);
        check_printable(failure->message);
    }
    return succeeded;
}

void check_text(bool succeeded, cairn_buffer *text, const cairn_error *failure) {
    if (check_outcome(succeeded, failure)) {
        check_printable((const char *)text->data);
        cairn_buffer_free(text);
    }
}

bool is_excused(const cairn_error *failure) {
    return failure->code == CAIRN_ERROR_LIMIT || failure->code == CAIRN_ERROR_UNSUPPORTED;
}
