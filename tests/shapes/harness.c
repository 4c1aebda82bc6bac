#include "shapes/harness.h"

#include <cairn/inspect.h>
#include <stdio.h>

cairn_context *context;

static const cairn_save_options encodings[] = {
    {.format = CAIRN_FORMAT_BINARY},
    {.format = CAIRN_FORMAT_TEXT},
    {.format = CAIRN_FORMAT_TEXT, .chunks = CAIRN_CHUNKS_ROWS},
#ifdef CAIRN_WITH_JANSSON
    {.format = CAIRN_FORMAT_JSON},
#endif
};

void open_context(void) {
    context = cairn_context_create(NULL);
    cr_assert_not_null(context);
}

void close_context(void) {
    cairn_context_destroy(context);
}

void *copy_of(const void *bytes, size_t size) {
    void *block = malloc(size);
    if (!block)
        abort();
    return memcpy(block, bytes, size);
}

static cairn_buffer saved_with(cairn_root roots, const cairn_save_options *options) {
    cairn_buffer saved = {0};
    ASSERT_OK(cairn_save_memory(context, &saved, roots, options, &error));
    return saved;
}

cairn_buffer saved_as(cairn_root roots, cairn_format format) {
    return saved_with(roots, &(cairn_save_options){.format = format});
}

bool load_buffer(cairn_buffer saved, cairn_root roots, const cairn_load_options *options) {
    return cairn_load_memory(context, saved.data, saved.size, roots, options, &error);
}

bool transfer(cairn_root from, const cairn_save_options *saving, cairn_root to,
              const cairn_load_options *loading) {
    cairn_buffer saved = saved_with(from, saving);
    const bool loaded = load_buffer(saved, to, loading);
    cairn_buffer_free(&saved);
    return loaded;
}

bool load_edited(cairn_root from, const char *old, const char *replacement, cairn_root to) {
    cairn_buffer saved = saved_with(from, &(cairn_save_options){.chunks = CAIRN_CHUNKS_ROWS});
    const char *text = (const char *)saved.data;
    const char *at = strstr(text, old);
    cr_assert_not_null(at, "no \"%s\" in\n%s", old, text);
    FILE *file = fopen(temp_path("edited"), "wb");
    cr_assert_gt(fprintf(file, "%.*s%s%s", (int)(at - text), text, replacement, at + strlen(old)), 0);
    cr_assert_eq(fclose(file), 0);
    cairn_buffer_free(&saved);
    return cairn_load_file(context, temp_path("edited"), to, NULL, &error);
}

bool save_over_file(cairn_root roots, const cairn_save_options *options) {
    write_file(temp_path("save"), "earlier", 7);
    const bool saved = cairn_save_file(context, temp_path("save"), roots, options, &error);
    char *content = read_file(temp_path("save"), NULL);
    cr_assert_eq(strcmp(content, "earlier") != 0, saved);
    free(content);
    return saved;
}

static cairn_root place_of(const shape *subject, const void *object) {
    return cairn_root_of("it", subject->type, object, CAIRN_ROOT_IS_IN_PLACE, false);
}

static cairn_root pointer_to(const shape *subject, void *const *object) {
    return cairn_root_of("it", subject->type, object, CAIRN_ROOT_IS_POINTER, false);
}

static void *built(const shape *subject) {
    void *object = calloc(1, subject->size);
    subject->build(object);
    subject->check(object);
    return object;
}

static void discard(const shape *subject, void *object) {
    ASSERT_OK(cairn_free(context, place_of(subject, object), &error));
    free(object);
}

static void assert_same_bytes(cairn_buffer actual, cairn_buffer expected, const char *what) {
    cr_assert(actual.size == expected.size && memcmp(actual.data, expected.data, actual.size) == 0,
              "other bytes after %s", what);
    cairn_buffer_free(&actual);
}

static cairn_buffer converted(cairn_buffer from, const cairn_save_options *options) {
    cairn_buffer to = {0};
    cairn_image *image = cairn_image_read_memory(context, from.data, from.size, NULL, &error);
    ASSERT_OK(image && cairn_image_write_memory(image, &to, options, &error));
    cairn_image_destroy(image);
    return to;
}

/* A new context knows nothing of the objects that were saved. */
static void check_loads(const shape *subject, cairn_buffer saved, cairn_buffer binary) {
    cairn_context *saver = context;
    open_context();
    void *loaded = NULL;
    ASSERT_OK(load_buffer(saved, pointer_to(subject, &loaded), NULL));
    subject->check(loaded);
    assert_same_bytes(saved_as(pointer_to(subject, &loaded), CAIRN_FORMAT_BINARY), binary, "a load");
    ASSERT_OK(cairn_free(context, pointer_to(subject, &loaded), &error));
    cr_assert_null(loaded);
    loaded = memset(malloc(subject->size), 0xA5, subject->size);
    ASSERT_OK(load_buffer(saved, place_of(subject, loaded), NULL));
    subject->check(loaded);
    for (cairn_load_mode mode = CAIRN_LOAD_REPLACE; mode <= CAIRN_LOAD_PATCH; mode++) {
        ASSERT_OK(load_buffer(saved, place_of(subject, loaded),
                              &(cairn_load_options){.mode = mode, .free_old = true}));
        subject->check(loaded);
    }
    discard(subject, loaded);
    close_context();
    context = saver;
}

static int bystander;
CAIRN_GLOBAL(bystander, CAIRN_OF_VALUE)

/* A file with one more type is not read by the short path for the build's own schema. */
static void check_other_schema(const shape *subject) {
    void *original = built(subject);
    cairn_buffer saved =
        saved_as(CAIRN_ROOTS(CAIRN_GLOBAL_ROOT(bystander), place_of(subject, original)), CAIRN_FORMAT_BINARY);
    discard(subject, original);
    void *loaded = NULL;
    ASSERT_OK(load_buffer(saved, pointer_to(subject, &loaded),
                          &(cairn_load_options){.unknown = CAIRN_UNKNOWN_DROP}));
    subject->check(loaded);
    ASSERT_OK(cairn_free(context, pointer_to(subject, &loaded), &error));
    cairn_buffer_free(&saved);
}

static void assert_prints(cairn_root root, const char *path, const char *expected) {
    cairn_buffer value = {0};
    ASSERT_OK(cairn_get(context, root, path, &value, &error));
    cr_assert_str_eq((char *)value.data, expected, "%s is %s", path, value.data);
    cairn_buffer_free(&value);
}

static void check_path(const shape *subject) {
    char path[128];
    (void)snprintf(path, sizeof path, "it.%s", subject->path);
    void *object = built(subject);
    void *clone = NULL;
    const cairn_root root = place_of(subject, object);
    ASSERT_OK(subject->is_global || cairn_clone(context, root, pointer_to(subject, &clone), &error));
    assert_prints(root, path, subject->printed);
    ASSERT_OK(cairn_set(context, root, path, subject->other, &error));
    assert_prints(root, path, subject->other);
    cr_assert(!clone || cairn_compare(context, root, pointer_to(subject, &clone), &error) == CAIRN_DIFFERENT);
    ASSERT_OK(cairn_set(context, root, path, subject->printed, &error));
    subject->check(object);
    ASSERT_OK(cairn_free(context, pointer_to(subject, &clone), &error));
    discard(subject, object);
}

static void check_clone(const shape *subject) {
    void *original = built(subject);
    void *clone = NULL;
    ASSERT_OK(cairn_clone(context, place_of(subject, original), pointer_to(subject, &clone), &error));
    ASSERT_OK(cairn_compare(context, place_of(subject, original), pointer_to(subject, &clone), &error) ==
              CAIRN_EQUAL);
    discard(subject, original);
    subject->check(clone);
    ASSERT_OK(cairn_free(context, pointer_to(subject, &clone), &error));
}

/* Counts only its own blocks: Cairn also gives it those of the game's constructors to release. */
typedef struct ledger {
    size_t calls;
    size_t fail_at;
    size_t live;
    void *blocks[2048];
} ledger;

static void *allocate_in_ledger(void *user, size_t size) {
    ledger *heap = user;
    if (heap->live == COUNT(heap->blocks))
        abort();
    return ++heap->calls == heap->fail_at ? NULL : (heap->blocks[heap->live++] = malloc(size));
}

static void release_in_ledger(void *user, void *block) {
    ledger *heap = user;
    for (size_t i = heap->live; i-- > 0;)
        if (heap->blocks[i] == block)
            heap->blocks[i] = heap->blocks[--heap->live];
    free(block);
}

static cairn_context *context_that_fails(ledger *heap, size_t fail_at) {
    heap->calls = heap->fail_at = heap->live = 0;
    cairn_context *needy = cairn_context_create(
        &(cairn_context_options){.allocator = {allocate_in_ledger, release_in_ledger, heap}});
    heap->fail_at = heap->calls + fail_at;
    return needy;
}

/* Each attempt has a new context, so that describing the types and planning fail too. */
static bool load_short_of_memory(const shape *subject, cairn_buffer saved, void *live, size_t fail_at) {
    ledger heap;
    cairn_context *needy = context_that_fails(&heap, fail_at);
    void *before = copy_of(live, subject->size);
    const cairn_load_options options = {.free_old = true};
    const bool loaded =
        cairn_load_memory(needy, saved.data, saved.size, place_of(subject, live), &options, &error);
    const bool was_refused = heap.calls >= heap.fail_at;
    heap.fail_at = 0;
    cr_assert(loaded || (was_refused && error.code == CAIRN_ERROR_MEMORY), "allocation %zu: %s", fail_at,
              error.message);
    cr_assert(loaded || memcmp(before, live, subject->size) == 0, "allocation %zu changed the game", fail_at);
    subject->check(live);
    /* Borrowed strings go with their context. */
    if (loaded)
        ASSERT_OK(load_buffer(saved, place_of(subject, live), &options));
    cairn_context_destroy(needy);
    cr_assert(loaded || heap.live == 0, "allocation %zu leaked %zu blocks", fail_at, heap.live);
    free(before);
    return was_refused;
}

static bool save_short_of_memory(const shape *subject, cairn_buffer binary, void *live, size_t fail_at) {
    ledger heap;
    cairn_context *needy = context_that_fails(&heap, fail_at);
    cairn_buffer saved = {0};
    const bool first_try = cairn_save_memory(needy, &saved, place_of(subject, live), &encodings[0], &error);
    const bool was_refused = heap.calls >= heap.fail_at;
    heap.fail_at = 0;
    cr_assert(first_try || error.code == CAIRN_ERROR_MEMORY, "allocation %zu: %s", fail_at, error.message);
    ASSERT_OK(first_try || cairn_save_memory(needy, &saved, place_of(subject, live), &encodings[0], &error));
    assert_same_bytes(saved, binary, "a failed allocation");
    cairn_context_destroy(needy);
    cr_assert_eq(heap.live, 0, "allocation %zu leaked", fail_at);
    return was_refused;
}

void exercise(const shape *subject) {
    cairn_forget_all(context);
    void *original = built(subject);
    cairn_buffer saved[COUNT(encodings)];
    for (size_t i = 0; i < COUNT(encodings); i++) {
        saved[i] = saved_with(place_of(subject, original), &encodings[i]);
        assert_same_bytes(converted(saved[0], &encodings[i]), saved[i], "converting from binary");
        assert_same_bytes(converted(saved[i], &encodings[0]), saved[0], "converting to binary");
    }
    for (size_t fail_at = 1; save_short_of_memory(subject, saved[0], original, fail_at);)
        fail_at++;
    for (size_t i = 0; i < COUNT(encodings); i++)
        for (size_t fail_at = 1; load_short_of_memory(subject, saved[i], original, fail_at);)
            fail_at++;
    discard(subject, original);
    for (size_t i = COUNT(encodings); i-- > 0;) {
        check_loads(subject, saved[i], saved[0]);
        cairn_buffer_free(&saved[i]);
    }
    check_other_schema(subject);
    check_path(subject);
    if (!subject->is_global)
        check_clone(subject);
}
