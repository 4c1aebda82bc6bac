/* Images made from text, and reports gathered as text. All of it is freed when a test ends. */
#ifndef TESTS_DOCUMENT_FIXTURE_H
#define TESTS_DOCUMENT_FIXTURE_H

#include <cairn/document.h>

#include "support/support.h"

extern cairn_context *context;
/* Each finding as a line: its kind's letter, its path and its message. */
extern char report[1 << 16];
extern cairn_document_options reporting;

void start_fixture(void);
void end_fixture(void);

#ifdef CAIRN_WITH_JANSSON
#define LAST_FORMAT CAIRN_FORMAT_JSON
#else
#define LAST_FORMAT CAIRN_FORMAT_BINARY
#endif

#define DOCUMENT_SUITE(name) \
    TestSuite(name, .init = start_fixture, .fini = end_fixture, .timeout = TEST_TIMEOUT)

cairn_image *keep(cairn_image *image);
cairn_image *parse(const char *text);

/* A copy in which each path has the value after it. */
cairn_image *edited_with(const cairn_image *image, const char *const *edits);
#define EDITED(image, ...) edited_with(image, (const char *const[]){__VA_ARGS__, NULL})

cairn_buffer written(const cairn_image *image, cairn_format format);
const char *value_at(const cairn_image *image, const char *path);
/* The report of a diff, which is empty if the images are equal. */
const char *differences(const cairn_image *before, const cairn_image *after);

#define ASSERT_TEXT(actual, expected) \
    do { \
        const char *text_ = (actual); \
        cr_assert_str_eq(text_, expected, "got:\n%s\nexpected:\n%s", text_, expected); \
    } while (0)
#define ASSERT_VALUE(image, path, expected) ASSERT_TEXT(value_at(image, path), expected)
#define ASSERT_REPORTED(text) cr_assert_not_null(strstr(report, text), "\"%s\" is not in:\n%s", text, report)

#endif
