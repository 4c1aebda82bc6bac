/* A small game, and ways to read and write text, for the tests of the text encoding. */
#ifndef TESTS_TEXT_FIXTURE_H
#define TESTS_TEXT_FIXTURE_H

#include "support/support.h"

typedef enum Mood {
    Calm,
    Angry
} Mood;

typedef struct Point {
    int32_t x;
    int32_t y;
} Point;

typedef struct Beast {
    char *name;
    int32_t hp;
    float speed;
    Mood mood;
    Point pos;
    struct Beast *prey;
} Beast;

typedef struct Cave {
    int32_t width;
    int32_t height;
    uint8_t *tiles;
    Beast **beasts;
    int32_t beast_count;
} Cave;

CAIRN_DECLARE(Beast);
CAIRN_DECLARE(Cave);

/* Made by `set_up`, with the types above registered. */
extern cairn_context *cairn;
/* The messages of its warnings, a line each. */
extern char warnings[8192];

void set_up(void);
void tear_down(void);
#define TEXT_SUITE(name) TestSuite(name, .init = set_up, .fini = tear_down, .timeout = TEST_TIMEOUT)

/* The three below give memory that lasts until the test ends. */
char *every_feature(void);
/* `text` with the first `from`, which must be there, or with every one, turned into `to`. */
char *replaced(const char *text, const char *from, const char *to);
char *replaced_everywhere(const char *text, const char *from, const char *to);

/* Whether the text reads into an image; if not, `error` says why. */
bool reads(const char *text);
/* The bytes, which must read, in another encoding. They last until the test ends. */
cairn_buffer converted(const void *bytes, size_t size, cairn_format format, cairn_chunks chunks);
/* The text as Cairn writes it, with chunks in rows. */
const char *tidied(const char *text);
cairn_buffer saved_as_text(cairn_root roots, cairn_chunks chunks);

#define ASSERT_HAS(text, part) cr_assert_not_null(strstr(text, part), "\"%s\" is not in:\n%s", part, text)
#define ASSERT_SAME_BYTES(a, b) cr_assert((a).size == (b).size && memcmp((a).data, (b).data, (a).size) == 0)

#endif
