/* Values that are nested as deeply as the default limit allows must fit on the stack, and deeper ones must be
 * refused. WebAssembly runs this with 64 kB. */
#include "support/check.h"

typedef struct Crate {
    int32_t weight;
    int32_t count;
    struct Crate *inside;
} Crate;

CAIRN_DECLARE(Crate);

CAIRN_TYPE(Crate)
    CAIRN_PROP(weight)
    CAIRN_LIST(inside, count, CAIRN_OF_STRUCT(Crate))
CAIRN_END

/* A crate and its list are a level each, of the 256 that are allowed, or of 32 with that stack. */
#ifdef __EMSCRIPTEN__
#include <emscripten/stack.h>
#define MOST_CRATES (emscripten_stack_get_base() - emscripten_stack_get_end() == 65536 ? 16 : 128)
#else
#define MOST_CRATES 128
#endif

static Crate crates[128 + 1];

static Crate *pack(int count) {
    for (int i = 0; i < count; i++)
        crates[i] = i + 1 < count ? (Crate){i + 1, 1, &crates[i + 1]} : (Crate){.weight = i + 1};
    return crates;
}

static void check_and_free(cairn_context *cairn, Crate *original, Crate *copy) {
    CHECK(cairn_compare(cairn, CAIRN_ROOT(Crate, original), CAIRN_ROOT(Crate, copy), &error) == CAIRN_EQUAL);
    CHECK(cairn_free(cairn, CAIRN_ROOT(Crate, copy), &error));
}

static cairn_image *image_of(cairn_context *cairn, Crate *crate, cairn_format format) {
    cairn_buffer saved;
    CHECK(cairn_save_memory(cairn, &saved, CAIRN_ROOT(Crate, crate), &(cairn_save_options){.format = format},
                            &error));
    Crate *loaded = NULL;
    CHECK(cairn_load_memory(cairn, saved.data, saved.size, CAIRN_ROOT(Crate, loaded), NULL, &error));
    check_and_free(cairn, crate, loaded);
    cairn_image *image = cairn_image_read_memory(cairn, saved.data, saved.size, NULL, &error);
    CHECK(image);
    cairn_buffer_free(&saved);
    return image;
}

static void the_deepest_value_can_be_saved_loaded_and_merged(cairn_context *cairn, cairn_format format) {
    Crate *crate = pack(MOST_CRATES);
    cairn_image *before = image_of(cairn, crate, format);
    crates[MOST_CRATES - 1].weight++;
    cairn_image *after = image_of(cairn, crate, format);
    CHECK(cairn_image_check(after, NULL, &error));
    CHECK(cairn_image_diff(before, after, NULL, &error) == CAIRN_DIFFERENT);
    cairn_image *merged = cairn_image_merge(before, before, after, NULL, &error);
    CHECK(merged && cairn_image_diff(merged, after, NULL, &error) == CAIRN_EQUAL);
    cairn_image_destroy(before);
    cairn_image_destroy(after);
    cairn_image_destroy(merged);
}

static void the_deepest_value_can_be_cloned_and_digested(cairn_context *cairn) {
    Crate *crate = pack(MOST_CRATES);
    Crate *copy = NULL;
    CHECK(cairn_clone(cairn, CAIRN_ROOT(Crate, crate), CAIRN_ROOT(Crate, copy), &error));
    check_and_free(cairn, crate, copy);
    uint64_t digest;
    CHECK(cairn_digest(cairn, CAIRN_ROOT(Crate, crate), &digest, &error));
}

/* Storage's calls have the longest chains: making a backup loads the slot that it keeps. */
static void the_deepest_value_can_be_kept_in_slots(cairn_context *cairn, cairn_format format) {
    Crate *const original = pack(MOST_CRATES);
    Crate *crate = original;
    const cairn_storage_options options = {
        .roots = CAIRN_ROOT(Crate, crate), .save_path = "nesting.saves", .format = format};
    cairn_storage *storage = cairn_storage_create(cairn, &options, &error);
    CHECK(storage);
    (void)cairn_storage_delete(storage, "moved", NULL);
    for (int i = 0; i < 3; i++) {
        crate->weight++;
        CHECK(cairn_storage_save(storage, "deep", &error));
    }
    CHECK(cairn_storage_rename(storage, "deep", "moved", &error));
    crate = NULL;
    CHECK(cairn_storage_load(storage, "moved", &error));
    cairn_storage_destroy(storage);
    check_and_free(cairn, original, crate);
}

static void a_deeper_value_is_refused(cairn_context *cairn) {
    Crate *crate = pack(MOST_CRATES + 1);
    cairn_buffer saved;
    CHECK(!cairn_save_memory(cairn, &saved, CAIRN_ROOT(Crate, crate), NULL, &error));
    CHECK(error.code == CAIRN_ERROR_LIMIT);
}

int main(void) {
    cairn_context *cairn = cairn_context_create(NULL);
    CHECK(cairn);
    the_deepest_value_can_be_saved_loaded_and_merged(cairn, CAIRN_FORMAT_BINARY);
    the_deepest_value_can_be_saved_loaded_and_merged(cairn, CAIRN_FORMAT_TEXT);
    the_deepest_value_can_be_cloned_and_digested(cairn);
    the_deepest_value_can_be_kept_in_slots(cairn, CAIRN_FORMAT_BINARY);
    the_deepest_value_can_be_kept_in_slots(cairn, CAIRN_FORMAT_TEXT);
    a_deeper_value_is_refused(cairn);
    cairn_context_destroy(cairn);
    return 0;
}
