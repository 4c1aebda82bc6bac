/* Serials and names over a long game that frees its own objects and never calls cairn_forget. */
#include <cairn/image.h>
#include <stdlib.h>

#include "support/support.h"

typedef struct Being {
    int32_t hp;
    struct Being *next;
} Being;

typedef struct Realm {
    Being *first;
    Being *second;
    cairn_link bounty;
} Realm;

CAIRN_TYPE(Being)
    CAIRN_PROP(hp)
    CAIRN_REF(next, Being)
CAIRN_END

CAIRN_TYPE(Realm)
    CAIRN_REF(first, Being)
    CAIRN_REF(second, Being)
    CAIRN_LINK(bounty)
CAIRN_END

/* Beings come from here, each at an address of its own, so that a test chooses when one is used again. */
enum {
    MOST_BEINGS = 8192
};
static Being beings[MOST_BEINGS];
static size_t beings_used;

static void *next_being(void *user, size_t size) {
    (void)user;
    cr_assert(size == sizeof(Being) && beings_used < MOST_BEINGS);
    return memset(&beings[beings_used++], 0, size);
}

static const cairn_allocator being_allocator = {next_being, NULL, NULL};

static Being *new_being(void) {
    return next_being(NULL, sizeof(Being));
}

static size_t bytes_held;
static int warning_count;

static void *allocate_counted(void *user, size_t size) {
    (void)user;
    max_align_t *block = malloc(sizeof *block + size);
    memcpy(block, &size, sizeof size);
    bytes_held += size;
    return block + 1;
}

static void release_counted(void *user, void *address) {
    (void)user;
    max_align_t *block = (max_align_t *)address - 1;
    size_t size;
    memcpy(&size, block, sizeof size);
    bytes_held -= size;
    free(block);
}

static void count_warning(void *user, const cairn_error *warning) {
    (void)user;
    warning_count += warning->code == CAIRN_ERROR_CONFLICT;
}

static cairn_context *cairn;
static Realm realm;
static Realm level;

#define REALM CAIRN_IN_PLACE(Realm, realm)
#define LEVEL CAIRN_IN_PLACE(Realm, level)

static void start(void) {
    cairn = cairn_context_create(&(cairn_context_options){
        .allocator = {allocate_counted, release_counted, NULL}, .warn = count_warning});
}

static void finish(void) {
    cairn_context_destroy(cairn);
}

TestSuite(identity, .init = start, .fini = finish, .timeout = TEST_TIMEOUT);

static void save_as(const char *package, cairn_root roots, cairn_format format) {
    cairn_image *image = cairn_image_create(cairn, &error);
    ASSERT_OK(cairn_capture(cairn, image, roots, &(cairn_save_options){.package = package}, &error));
    ASSERT_OK(
        cairn_image_write_file(image, temp_path(package), &(cairn_save_options){.format = format}, &error));
    cairn_image_destroy(image);
}

static void save(const char *package, cairn_root roots) {
    save_as(package, roots, CAIRN_FORMAT_BINARY);
}

/* The beings need no freeing. A context that read them afterwards would follow this pointer. */
static void wreck_realm(void *user) {
    const Realm *old = user;
    if (old->first)
        memset(old->first, 0xA5, sizeof(Being));
}

static void load(const char *package, cairn_root roots, void (*dispose)(void *user)) {
    const cairn_load_options options = {
        .package = package, .allocator = &being_allocator, .dispose = dispose, .user = roots.address};
    ASSERT_OK(cairn_load_file(cairn, temp_path(package), roots, &options, &error));
}

static void name(const Being *being, const char *text) {
    ASSERT_OK(cairn_set_name(cairn, CAIRN_TYPE_OF(Being), being, text, &error));
}

static bool is_called(const Being *being, const char *text) {
    char found[CAIRN_NAME_SIZE];
    ASSERT_OK(cairn_get_name(cairn, CAIRN_TYPE_OF(Being), being, found, &error));
    return strcmp(found, text) == 0;
}

static void put_bounty_on(const Being *being) {
    ASSERT_OK(cairn_link_to(cairn, &realm.bounty, "main", CAIRN_TYPE_OF(Being), being, &error));
}

static const void *wanted(void) {
    return cairn_find(cairn, REALM, realm.bounty.object, NULL, &error);
}

Test(identity, a_dead_objects_serial_is_not_given_again_after_a_restart) {
    const cairn_format formats[] = {CAIRN_FORMAT_TEXT, CAIRN_FORMAT_BINARY,
#ifdef CAIRN_WITH_JANSSON
                                    CAIRN_FORMAT_JSON
#endif
    };
    for (size_t i = 0; i < sizeof formats / sizeof formats[0]; i++) {
        realm = (Realm){.first = new_being()};
        save("main", REALM);
        put_bounty_on(realm.first);
        realm.first = NULL;
        save_as("main", REALM, formats[i]);
        finish();
        start();
        load("main", REALM, NULL);
        realm.first = new_being();
        save("main", REALM);
        cr_assert_null(wanted());
    }
}

Test(identity, a_load_with_dispose_forgets_the_state_that_it_replaces) {
    Being *old = realm.second = new_being();
    name(old, "Boss");
    save("main", REALM);
    load("main", REALM, wreck_realm);
    realm.first = old;
    save("main", REALM);
    cr_assert(is_called(realm.second, "Boss"));
    cr_assert_not(is_called(realm.first, "Boss"));
    cr_assert_eq(warning_count, 0);
}

Test(identity, an_object_that_died_before_the_last_save_is_forgotten_too) {
    Being *dead = realm.first = new_being();
    name(dead, "Boss");
    save("main", REALM);
    realm.first = NULL;
    save("main", REALM);
    load("main", REALM, wreck_realm);
    cr_assert_not(is_called(dead, "Boss"));
}

Test(identity, a_load_without_dispose_leaves_the_old_state_its_names) {
    Being *old = realm.first = new_being();
    name(old, "Boss");
    save("main", REALM);
    load("main", REALM, NULL);
    cr_assert(is_called(old, "Boss"));
}

Test(identity, a_newcomer_at_a_dead_address_never_takes_a_loaded_objects_serial) {
    Being *old = realm.second = new_being();
    put_bounty_on(old);
    save("main", REALM);
    load("main", REALM, NULL);
    realm.first = old;
    save("main", REALM);
    cr_assert_eq(wanted(), realm.second);
}

Test(identity, of_two_objects_with_one_name_the_later_keeps_it_and_the_save_succeeds) {
    realm = (Realm){.first = new_being(), .second = new_being()};
    name(realm.first, "Boss");
    name(realm.second, "Boss");
    save("main", REALM);
    cr_assert(is_called(realm.second, "Boss"));
    name(realm.first, "Boss");
    save("main", REALM);
    load("main", REALM, NULL);
    cr_assert(is_called(realm.first, "Boss"));
    cr_assert_not(is_called(realm.second, "Boss"));
    cr_assert_eq(warning_count, 2);
}

Test(identity, loading_another_level_over_one_spares_what_the_main_package_has) {
    save("cellar", LEVEL);
    Being *shared = realm.first = level.second = new_being();
    Being *left_behind = level.first = new_being();
    name(shared, "Hero");
    name(left_behind, "Door");
    save("main", REALM);
    save("attic", LEVEL);
    load("cellar", LEVEL, wreck_realm);
    cr_assert(is_called(shared, "Hero"));
    cr_assert_not(is_called(left_behind, "Door"));
}

Test(identity, what_was_carried_out_of_a_level_is_spared_before_its_new_package_is_saved) {
    save("cellar", LEVEL);
    Being *pet = level.first = new_being();
    name(pet, "Rex");
    save("attic", LEVEL);
    realm.first = pet;
    level.first = NULL;
    save("attic", LEVEL);
    load("cellar", LEVEL, wreck_realm);
    cr_assert(is_called(pet, "Rex"));
}

Test(identity, a_root_that_is_not_loaded_keeps_its_objects) {
    level.first = new_being();
    name(level.first, "Door");
    save("main", CAIRN_ROOTS(REALM, LEVEL));
    const cairn_load_options options = {.dispose = wreck_realm, .user = &realm};
    ASSERT_OK(cairn_load_file(cairn, temp_path("main"), REALM, &options, &error));
    cr_assert(is_called(level.first, "Door"));
}

Test(identity, the_context_does_not_grow_over_a_thousand_loads) {
    realm.first = new_being();
    name(realm.first, "Boss");
    size_t early = 0;
    for (int turn = 0; turn < 1000; turn++) {
        realm.second = new_being();
        name(realm.second, "Visitor");
        cairn_buffer saved;
        const cairn_save_options binary = {.format = CAIRN_FORMAT_BINARY};
        ASSERT_OK(cairn_save_memory(cairn, &saved, REALM, &binary, &error));
        cairn_buffer_free(&saved);
        realm.second = NULL;
        ASSERT_OK(cairn_save_memory(cairn, &saved, REALM, &binary, &error));
        const cairn_load_options options = {
            .allocator = &being_allocator, .dispose = wreck_realm, .user = &realm};
        ASSERT_OK(cairn_load_memory(cairn, saved.data, saved.size, REALM, &options, &error));
        cairn_buffer_free(&saved);
        early = turn == 10 ? bytes_held : early;
    }
    /* Scratch memory may grow once by a page, when the objects happen to straddle two ranges of addresses. */
    cr_assert_leq(bytes_held, early + 6000);
    cr_assert_eq(warning_count, 0);
}
