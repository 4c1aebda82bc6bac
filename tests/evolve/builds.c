#include "evolve/builds.h"

#include <stdio.h>

cairn_error warnings[32];
size_t warning_count;
char report[4096];

static cairn_context *builds[64];
static size_t build_count;
static cairn_buffer saves[64];
static size_t save_count;
static cairn_arena *arena;

static void warn(void *user, const cairn_error *warning) {
    (void)user;
    if (warning_count < sizeof warnings / sizeof *warnings)
        warnings[warning_count++] = *warning;
}

cairn_context *new_build(counting_heap *heap) {
    cairn_context_options options = {.warn = warn};
    if (heap)
        options.allocator = counting_allocator(heap);
    cr_assert_lt(build_count, sizeof builds / sizeof *builds);
    cairn_context *build = builds[build_count++] = cairn_context_create(&options);
    cr_assert_not_null(build);
    return build;
}

cairn_buffer save_as(cairn_format format, cairn_context *build, cairn_root roots) {
    const cairn_save_options options = {.format = format, .chunks = CAIRN_CHUNKS_ROWS};
    cr_assert_lt(save_count, sizeof saves / sizeof *saves);
    ASSERT_OK(cairn_save_memory(build, &saves[save_count], roots, &options, &error));
    return saves[save_count++];
}

void end_builds(void) {
    while (save_count)
        cairn_buffer_free(&saves[--save_count]);
    while (build_count)
        cairn_context_destroy(builds[--build_count]);
    cairn_arena_destroy(arena);
    arena = NULL;
    warning_count = 0;
}

bool load_saved(cairn_context *build, cairn_buffer saved, cairn_root roots,
                const cairn_load_options *options) {
    cairn_load_options chosen = options ? *options : (cairn_load_options){0};
    if (!arena)
        arena = cairn_arena_create(new_build(NULL));
    chosen.allocator = cairn_arena_allocator(arena);
    return cairn_load_memory(build, saved.data, saved.size, roots, &chosen, &error);
}

cairn_buffer text_of(const char *text) {
    return (cairn_buffer){.data = (uint8_t *)text, .size = strlen(text)};
}

bool mentions(cairn_buffer saved, const char *text) {
    return strstr((const char *)saved.data, text) != NULL;
}

static void add_to_report(void *user, const cairn_change *change) {
    static const char *const kinds[] = {"renamed", "converted", "defaulted",
                                        "unknown", "retired",   "migrated"};
    const size_t used = strlen(report);
    (void)user;
    (void)snprintf(report + used, sizeof report - used, "%s %s.%s\n", kinds[change->kind],
                   change->type ? change->type : "", change->property ? change->property : "");
}

const cairn_load_options reporting = {.report = add_to_report};
