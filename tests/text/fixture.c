#include "text/fixture.h"

#include <stdio.h>
#include <stdlib.h>

CAIRN_ENUM_TYPE(Mood)
    CAIRN_NAME(Calm)
    CAIRN_NAME(Angry, .was = "Cross")
CAIRN_END

CAIRN_TYPE(Point)
    CAIRN_PROP(x)
    CAIRN_PROP(y)
CAIRN_END

static const Beast default_beast = {.hp = 10, .speed = 1.0F};

CAIRN_TYPE(Beast, .defaults = &default_beast, .was = "Monster")
    CAIRN_PROP(name)
    CAIRN_PROP(hp, .was = "health")
    CAIRN_PROP(speed)
    CAIRN_ENUM(mood, Mood)
    CAIRN_STRUCT(pos, Point)
    CAIRN_REF(prey, Beast)
    CAIRN_RETIRED("mana")
CAIRN_END

CAIRN_TYPE(Cave)
    CAIRN_PROP(width)
    CAIRN_PROP(height)
    CAIRN_GRID(tiles, width, height, CAIRN_OF_VALUE)
    CAIRN_LIST(beasts, beast_count, CAIRN_OF_REF(Beast))
CAIRN_END

cairn_context *cairn;
char warnings[8192];

static void *kept[4096];
static size_t kept_count;

static void *keep(void *block) {
    cr_assert(block && kept_count < sizeof kept / sizeof *kept);
    return kept[kept_count++] = block;
}

static void note_warning(void *user, const cairn_error *warning) {
    (void)user;
    const size_t used = strlen(warnings);
    (void)snprintf(warnings + used, sizeof warnings - used, "%s\n", warning->message);
}

void set_up(void) {
    cairn = cairn_context_create(&(cairn_context_options){.warn = note_warning});
    ASSERT_OK(cairn_register(cairn, CAIRN_TYPE_OF(Cave), &error));
}

void tear_down(void) {
    cairn_context_destroy(cairn);
    while (kept_count)
        free(kept[--kept_count]);
}

char *every_feature(void) {
    return keep(read_file(SOURCE_DIR "/tests/text/every_feature.cairn", NULL));
}

static char *replace(const char *text, const char *from, const char *to, size_t most) {
    ASSERT_HAS(text, from);
    const size_t room = strlen(text) * (1 + strlen(to)) + 1;
    char *result = keep(malloc(room));
    size_t used = 0;
    for (const char *found; most-- && (found = strstr(text, from)) != NULL; text = found + strlen(from))
        used += (size_t)snprintf(result + used, room - used, "%.*s%s", (int)(found - text), text, to);
    (void)snprintf(result + used, room - used, "%s", text);
    return result;
}

char *replaced(const char *text, const char *from, const char *to) {
    return replace(text, from, to, 1);
}

char *replaced_everywhere(const char *text, const char *from, const char *to) {
    return replace(text, from, to, SIZE_MAX);
}

bool reads(const char *text) {
    cairn_image *image = cairn_image_read_memory(cairn, text, strlen(text), NULL, &error);
    const bool done = image != NULL;
    cairn_image_destroy(image);
    return done;
}

cairn_buffer converted(const void *bytes, size_t size, cairn_format format, cairn_chunks chunks) {
    cairn_image *image = cairn_image_read_memory(cairn, bytes, size, NULL, &error);
    ASSERT_OK(image);
    cairn_buffer saved;
    ASSERT_OK(cairn_image_write_memory(image, &saved,
                                       &(cairn_save_options){.format = format, .chunks = chunks}, &error));
    cairn_image_destroy(image);
    keep(saved.data);
    return saved;
}

const char *tidied(const char *text) {
    return (const char *)converted(text, strlen(text), CAIRN_FORMAT_TEXT, CAIRN_CHUNKS_ROWS).data;
}

cairn_buffer saved_as_text(cairn_root roots, cairn_chunks chunks) {
    cairn_buffer saved;
    ASSERT_OK(cairn_save_memory(cairn, &saved, roots, &(cairn_save_options){.chunks = chunks}, &error));
    keep(saved.data);
    return saved;
}
