#include "document/fixture.h"

#include <stdio.h>
#include <stdlib.h>

cairn_context *context;
char report[1 << 16];
cairn_document_options reporting;

static cairn_image *images[4096];
static cairn_buffer buffers[4096];
static size_t image_count, buffer_count;

static void gather(void *user, const cairn_finding *finding) {
    const size_t used = strlen(report);
    (void)user;
    (void)snprintf(report + used, sizeof report - used, "%c %s: %s\n", "~+-CBLN"[finding->kind],
                   finding -> path, finding -> message);
}

void start_fixture(void) {
    context = cairn_context_create(NULL);
    reporting.report = gather;
}

void end_fixture(void) {
    while (image_count)
        cairn_image_destroy(images[--image_count]);
    while (buffer_count)
        cairn_buffer_free(&buffers[--buffer_count]);
    cairn_context_destroy(context);
}

cairn_image *keep(cairn_image *image) {
    cr_assert_not_null(image, "%s\n%s", error.message, report);
    cr_assert_lt(image_count, sizeof images / sizeof *images);
    return images[image_count++] = image;
}

static cairn_buffer *next_buffer(void) {
    cr_assert_lt(buffer_count, sizeof buffers / sizeof *buffers);
    return &buffers[buffer_count++];
}

cairn_image *parse(const char *text) {
    return keep(cairn_image_read_memory(context, text, strlen(text), NULL, &error));
}

cairn_image *edited_with(const cairn_image *image, const char *const *edits) {
    cairn_image *copy = keep(cairn_image_copy(image, &error));
    for (; *edits; edits += 2)
        ASSERT_OK(cairn_image_set(copy, edits[0], edits[1], NULL, &error));
    return copy;
}

cairn_buffer written(const cairn_image *image, cairn_format format) {
    cairn_buffer *bytes = next_buffer();
    ASSERT_OK(cairn_image_write_memory(
        image, bytes, &(cairn_save_options){.format = format, .chunks = CAIRN_CHUNKS_ROWS}, &error));
    return *bytes;
}

const char *value_at(const cairn_image *image, const char *path) {
    cairn_buffer *value = next_buffer();
    ASSERT_OK(cairn_image_get(image, path, value, NULL, &error));
    return (const char *)value->data;
}

const char *differences(const cairn_image *before, const cairn_image *after) {
    report[0] = '\0';
    const cairn_comparison result = cairn_image_diff(before, after, &reporting, &error);
    cr_assert_eq(result, report[0] ? CAIRN_DIFFERENT : CAIRN_EQUAL, "%s", error.message);
    return report;
}
