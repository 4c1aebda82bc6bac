/* The calls and options of release 2 that leave nothing in a golden file. */
#include <cairn/extend.h>

#include "release_2_game.h"
#include "support/check.h"

typedef struct Hero {
    uint64_t gold;
    int32_t skills[2];
    int32_t secret;
    struct Hero *ally;
    struct Hero *idol;
} Hero, OldHero;

enum {
    SWORD,
    BOW
};

static bool check_hero(const void *hero, cairn_error *refusal) {
    return ((const Hero *)hero)->secret >= 0 || cairn_refuse(refusal, "a negative secret");
}

static void greet(void *hero, void *greetings) {
    (void)hero;
    if (greetings)
        ++*(int *)greetings;
}

static bool halve_gold(cairn_migration *hero, cairn_error *refusal) {
    uint64_t gold = 0;
    const char *skill = NULL;
    if (!cairn_migration_get_key(hero, "skills", BOW, &skill) || strcmp(skill, "BOW") != 0)
        return cairn_refuse(refusal, "no bow");
    return cairn_migration_get_unsigned(hero, "gold", &gold) &&
           cairn_migration_set_unsigned(hero, "gold", gold / 2);
}

CAIRN_ENUM_TYPE(Skill)
    CAIRN_NAME(SWORD)
    CAIRN_NAME(BOW)
CAIRN_END

CAIRN_TYPE(OldHero, .name = "Hero")
    CAIRN_PROP(gold)
    CAIRN_ARRAY_BY(skills, Skill, CAIRN_OF_VALUE)
CAIRN_END

CAIRN_TYPE(Hero, .version = 1, .validate = check_hero, .post_load = greet)
    CAIRN_PROP(gold)
    CAIRN_ARRAY_BY(skills, Skill, CAIRN_OF_VALUE)
    CAIRN_PROP(secret)
    CAIRN_REF(ally, Hero)
    CAIRN_WEAK(idol, Hero)
    CAIRN_MIGRATION(0, halve_gold)
CAIRN_END

static Hero hero;
#define HERO CAIRN_IN_PLACE(Hero, hero)

static cairn_image *capture(cairn_context *cairn, cairn_root roots) {
    cairn_image *image = cairn_image_create(cairn, &error);
    CHECK(image && cairn_capture(cairn, image, roots, NULL, &error));
    return image;
}

static void migrate_and_verify(cairn_context *cairn) {
    cairn_context *old_game = cairn_context_create(NULL);
    hero = (Hero){.gold = UINT64_MAX, .skills = {[BOW] = 4}};
    cairn_image *old = capture(old_game, CAIRN_IN_PLACE(OldHero, hero));
    cairn_context_destroy(old_game);

    int greetings = 0;
    CHECK(cairn_restore(cairn, old, HERO, &(cairn_load_options){.post_load_user = &greetings}, &error));
    CHECK(hero.gold == UINT64_MAX / 2 && hero.skills[BOW] == 4 && greetings == 1);

    cairn_image *current = capture(cairn, HERO);
    CHECK(cairn_image_verify_age(old, current, &error));
    CHECK(!cairn_image_verify_age(current, old, &error) && error.code == CAIRN_ERROR_TOO_NEW);
    CHECK(cairn_image_verify_roots(cairn, old, HERO, &error));
    CHECK(cairn_image_rehearse(cairn, old, CAIRN_MAIN_PACKAGE, &error));
    cairn_image_destroy(current);
    cairn_image_destroy(old);
}

static void type_a_file_by_a_save(cairn_context *cairn) {
    static const char typed[] = "object Ada type=Hero\n  gold=7\nend\n";
    cairn_image *save = capture(cairn, HERO);
    cairn_context *tool = cairn_context_create(NULL);
    const cairn_load_options options = {.types = save};
    cairn_image *image = cairn_image_read_memory(tool, typed, sizeof typed - 1, &options, &error);
    cairn_buffer value;
    CHECK(image && cairn_image_get(image, "Ada.secret", &value, NULL, &error));
    CHECK(!strcmp((const char *)value.data, "0"));
    cairn_buffer_free(&value);
    cairn_image_destroy(image);
    cairn_context_destroy(tool);
    cairn_image_destroy(save);
}

static void count_warning(void *count, const cairn_error *warning) {
    (void)warning;
    ++*(int *)count;
}

static void warn_in_development(void) {
    int warnings = 0;
    const cairn_context_options options = {
        .warn = count_warning, .user = &warnings, .checks = cairn_development_checks};
    cairn_context *cairn = cairn_context_create(&options);
    Hero unsaved = {0};
    hero = (Hero){.idol = &unsaved};
    cairn_image_destroy(capture(cairn, HERO));
    CHECK(warnings == 1);
    hero.idol = NULL;
    cairn_context_destroy(cairn);
}

/* ---- History ---- */

static cairn_image *other_packages(void *image) {
    return image;
}

static void count_finding(void *count, const cairn_finding *finding) {
    CHECK(finding->kind == CAIRN_FINDING_CHANGED);
    ++*(int *)count;
}

static void diff_frames(cairn_history *history, uint64_t first, uint64_t second) {
    cairn_image *before = cairn_history_image(history, first, &error);
    cairn_image *after = cairn_history_image(history, second, &error);
    int findings = 0;
    const cairn_document_options options = {
        .report = count_finding, .user = &findings, .by_place = true, .first_only = true};
    CHECK(before && after && cairn_image_has(after, "state"));
    CHECK(cairn_image_diff(before, after, &options, &error) == CAIRN_DIFFERENT && findings == 1);
    cairn_image_destroy(before);
    cairn_image_destroy(after);
}

static void undo(cairn_context *cairn) {
    cairn_image *levels = cairn_image_create(cairn, &error);
    const cairn_history_options options = {.max_bytes = CAIRN_HISTORY_DEFAULT_BYTES,
                                           .max_frames = 3,
                                           .package = "state",
                                           .other_packages = other_packages,
                                           .user = levels};
    cairn_history *history = cairn_history_create(cairn, HERO, &options, &error);
    CHECK(levels && history);
    for (int32_t turn = 1; turn <= 5; turn++) {
        hero = (Hero){.gold = (uint64_t)turn, .secret = turn};
        CHECK(cairn_history_push(history, hero.gold * 10, &error));
    }
    CHECK(cairn_history_restore(history, 40, &(cairn_load_options){.free_old = true}, &error));
    CHECK(hero.gold == 4 && cairn_history_bytes(history) > 0);
    const cairn_history_info info = cairn_history_get_info(history);
    CHECK(info.frame_count == 3 && info.oldest == 30 && info.newest == 50 && info.current == 40);
    diff_frames(history, 30, 50);
    uint64_t frame = 0;
    CHECK(cairn_history_frame_at(history, 1, &frame) && frame == 40);
    cairn_history_clear(history);
    CHECK(!cairn_history_restore(history, 40, NULL, &error) && error.code == CAIRN_ERROR_NOT_FOUND);
    cairn_history_destroy(history);
    cairn_image_destroy(levels);
}

/* ---- Listings ---- */

static void check_gold(void *count, const cairn_node *node) {
    CHECK(node->kind == CAIRN_NODE_INTEGER && node->role == CAIRN_ROLE_PART);
    CHECK(node->state == CAIRN_STATE_CHANGED && !strcmp(node->name, ".gold") && !strcmp(node->type, "u64"));
    CHECK(!strcmp(node->value, "12") && !strcmp(node->baseline, "0"));
    ++*(int *)count;
}

static void count_heroes(void *count, const cairn_usage *usage) {
    if (usage->kind == CAIRN_USAGE_TYPE && !strcmp(usage->name, "Hero"))
        *(uint64_t *)count += usage->count;
}

static void list_values(cairn_context *cairn) {
    hero = (Hero){.gold = 12};
    cairn_image *image = capture(cairn, HERO);
    uint64_t heroes = 0;
    CHECK(cairn_image_usage(image, count_heroes, &(cairn_document_options){.user = &heroes}, &error));
    CHECK(heroes == 1);
    cairn_listing *listing = cairn_listing_create(image, &error);
    cairn_image_destroy(image);

    int found = 0;
    cairn_query query = {
        .kind = CAIRN_QUERY_PARTS, .subject = "hero", .found = check_gold, .user = &found, .most = 1};
    cairn_cursor cursor = {0};
    CHECK(listing && cairn_listing_query(listing, &query, &cursor, &error));
    CHECK(found == 1 && cursor.index == 1 && cursor.total == 5 && !cursor.finished);
    query.kind = CAIRN_QUERY_MATCHES;
    query.subject = "gold=12";
    query.effort = 10;
    CHECK(cairn_listing_query(listing, &query, NULL, &error) && found == 2);
    cairn_listing_destroy(listing);
}

/* ---- Storage and settings ---- */

typedef struct Watch {
    int greetings; /* first, since post_load gets the same `user` */
    int begun, ended, changes, allocations;
} Watch;

static void count_batch(void *user, cairn_batch_edge edge) {
    Watch *watch = user;
    watch->begun += edge == CAIRN_BATCH_BEGIN;
    watch->ended += edge == CAIRN_BATCH_END;
}

static void count_change(void *watch, const cairn_message *message) {
    CHECK(!cairn_message_is(message, CAIRN_TOPIC_UPLOAD_COMPLETE));
    CHECK(!cairn_message_is(message, CAIRN_TOPIC_UPLOAD_FAILED));
    ((Watch *)watch)->changes += cairn_message_is(message, CAIRN_TOPIC_SLOT_CHANGED);
}

static void *count_allocation(void *watch, size_t size) {
    ((Watch *)watch)->allocations++;
    return malloc(size);
}

static void release(void *watch, void *block) {
    (void)watch;
    free(block);
}

static bool is_rich(void *user, cairn_type type, const void *object) {
    (void)user, (void)type;
    return ((const Hero *)object)->gold > 0;
}

static bool is_not_skills(void *user, cairn_type type, const char *property) {
    (void)user, (void)type;
    return strcmp(property, "skills") != 0;
}

static void filter_and_validate(cairn_storage *storage, const char *slot, const Watch *watch) {
    Hero pauper = {0};
    Hero banker = {.gold = 9, .ally = &pauper};
    hero = (Hero){.gold = 1, .skills = {3, 3}, .ally = &banker};
    CHECK(cairn_storage_save(storage, slot, &error) && cairn_last_commit(&error) == CAIRN_COMMIT_DONE);
    hero.secret = -1;
    CHECK(!cairn_storage_save(storage, slot, &error) && error.code == CAIRN_ERROR_REFUSED);
    CHECK(cairn_storage_load(storage, slot, &error) && watch->allocations > 0);
    CHECK(hero.secret == 0 && hero.skills[BOW] == 0 && hero.ally->gold == 9 && !hero.ally->ally);
}

static void restore_and_import(cairn_storage *storage, const char *slot) {
    cairn_slot_list backups;
    CHECK(cairn_storage_list_backups(storage, slot, &backups, &error) && backups.count > 0);
    cairn_slot *imported = cairn_storage_import(storage, backups.slots[0]->path, "imported", &error);
    CHECK(imported && !strcmp(imported->name, "imported"));
    CHECK(cairn_storage_restore_backup(storage, backups.slots[0], &error));
    CHECK(!cairn_storage_download(storage, imported, &error) && error.code == CAIRN_ERROR_UNSUPPORTED);
    CHECK(!cairn_storage_upload(storage, &error) && error.code == CAIRN_ERROR_UNSUPPORTED);
    cairn_slot_free(imported);
    cairn_slot_list_free(&backups);
}

static void manage_slots(cairn_context *cairn, const char *folder) {
    char path[CAIRN_PATH_SIZE];
    Watch watch = {0};
    const cairn_allocator allocator = {count_allocation, release, &watch};
    const cairn_storage_options options = {.roots = HERO,
                                           .save_path = join(folder, "heroes", path),
                                           .handler = count_change,
                                           .allocator = &allocator,
                                           .keep_object = is_rich,
                                           .keep_property = is_not_skills,
                                           .validate_saves = true,
                                           .write_batch = count_batch,
                                           .user = &watch};
    cairn_storage *storage = cairn_storage_create(cairn, &options, &error);
    CHECK(storage && cairn_storage_set_autosave_interval(storage, CAIRN_OFF, &error));
    char slot[CAIRN_SLOT_NAME_SIZE];
    cairn_slot_name_from_text(slot, "Ada: the Bold?");
    filter_and_validate(storage, slot, &watch);
    CHECK(cairn_free(cairn, HERO, &error) && cairn_storage_save(storage, slot, &error));
    restore_and_import(storage, slot);
    CHECK(cairn_storage_load(storage, slot, &error) && hero.gold == 1);

    cairn_slot *file = cairn_storage_info(storage, slot, &error);
    CHECK(file && cairn_system_files()->remove(NULL, file->path) == 0);
    cairn_storage_check_slot(storage);
    CHECK(watch.greetings > 0 && watch.changes == 1 && watch.begun > 0 && watch.ended == watch.begun);
    cairn_slot_free(file);
    cairn_storage_destroy(storage);
    CHECK(cairn_free(cairn, HERO, &error));
}

/* Through a file layer that has none of the optional calls. */
static void keep_settings(const char *folder) {
    char path[CAIRN_PATH_SIZE];
    cairn_files files = *cairn_system_files();
    files.is_read_only = NULL;
    files.copy_permissions = NULL;
    files.rename_through_link = NULL;
    cairn_context *cairn = cairn_context_create(&(cairn_context_options){.files = &files});
    hero = (Hero){.gold = 5};
    CHECK(cairn_save_settings(cairn, join(folder, "settings/game.cairn", path), HERO, &error));
    hero.gold = 6;
    CHECK(cairn_load_settings(cairn, path, HERO, NULL, &error) && hero.gold == 5);
    CHECK(cairn_load_settings(cairn, join(folder, "none.cairn", path), HERO, NULL, &error) && hero.gold == 0);
    cairn_context_destroy(cairn);
}

/* ---- A description by calls, as another language's binding would make one ---- */

typedef struct Foreign {
    int32_t weapon;
    const char *const *title;
    char *name; /* managed */
    int32_t cache;
} Foreign;

static const char *const titles[] = {"squire", "knight"};

static bool construct_name(void *name, cairn_error *refusal) {
    (void)refusal;
    *(char **)name = NULL;
    return true;
}

static void destroy_name(void *name) {
    free(*(char **)name);
}

static void swap_names(void *first, void *second) {
    char *held = *(char **)first;
    *(char **)first = *(char **)second;
    *(char **)second = held;
}

static const char *read_name(const void *name, size_t *size) {
    const char *text = *(char *const *)name ? *(char *const *)name : "";
    *size = strlen(text);
    return text;
}

static bool assign_name(void *name, const char *text, size_t size, cairn_error *refusal) {
    (void)refusal;
    char *copy = calloc(size + 1, 1);
    if (!copy)
        return false;
    destroy_name(name);
    *(char **)name = memcpy(copy, text, size);
    return true;
}

static bool construct_foreign(void *foreign, cairn_error *refusal) {
    (void)refusal;
    *(Foreign *)foreign = (Foreign){0};
    return true;
}

static void destroy_foreign(void *foreign) {
    destroy_name(&((Foreign *)foreign)->name);
}

static void describe_weapons(cairn_builder *builder) {
    cairn_begin_enum(builder, "Weapon", false);
    cairn_add_enum_name(builder, "SWORD", SWORD, &(cairn_name_options){0});
    cairn_add_enum_name(builder, "BOW", BOW, &(cairn_name_options){.was = "SLING"});
}

static void list_titles(cairn_rows *rows) {
    cairn_add_row(rows, &titles[0], titles[0]);
    cairn_add_row(rows, &titles[1], titles[1]);
}

static void describe_titles(cairn_builder *builder) {
    cairn_define_table(builder, "titles", list_titles, &(cairn_table_options){0});
}

static void add_member(cairn_builder *builder, const char *name, size_t offset, cairn_value_layout value) {
    cairn_add_property(builder, name, offset, value.size, &(cairn_property_options){0});
    cairn_add_value(builder, &value);
}

static void describe_foreign(cairn_builder *builder) {
    static const cairn_lifetime of_foreign = {
        .alignment = _Alignof(Foreign), .construct = construct_foreign, .destroy = destroy_foreign};
    static const cairn_lifetime of_name = {.alignment = _Alignof(char *),
                                           .construct = construct_name,
                                           .destroy = destroy_name,
                                           .swap = swap_names};
    static const cairn_text_access text = {.read = read_name, .assign = assign_name};
    const cairn_class_layout layout = {
        .name = "game::Foreign", .size = sizeof(Foreign), .lifetime = &of_foreign};
    if (!cairn_begin_class(builder, &layout))
        return;
    cairn_set_class_options(builder, &(cairn_type_options){.was = "Stranger"});
    add_member(builder, "weapon", offsetof(Foreign, weapon),
               (cairn_value_layout){.form = CAIRN_FORM_SIGNED, .size = 4, .names = describe_weapons});
    add_member(
        builder, "title", offsetof(Foreign, title),
        (cairn_value_layout){.form = CAIRN_FORM_KEY, .size = sizeof(void *), .names = describe_titles});
    add_member(builder, "name", offsetof(Foreign, name),
               (cairn_value_layout){
                   .form = CAIRN_FORM_TEXT, .size = sizeof(char *), .lifetime = &of_name, .text = &text});
    cairn_add_skip(builder, "cache", offsetof(Foreign, cache), 4, 4);
    cairn_add_retired(builder, "luck");
}

static void bind_another_language(cairn_context *cairn) {
    Foreign saved = {BOW, &titles[1], NULL, 1};
    Foreign loaded = {.cache = 2};
    CHECK(assign_name(&saved.name, "Ada", 3, &error));
    cairn_image *image =
        capture(cairn, cairn_root_of("one", describe_foreign, &saved, CAIRN_ROOT_IS_IN_PLACE, false));
    const cairn_root root = cairn_root_of("one", describe_foreign, &loaded, CAIRN_ROOT_IS_IN_PLACE, false);
    CHECK(cairn_restore(cairn, image, root, NULL, &error));
    CHECK(loaded.weapon == BOW && loaded.title == &titles[1] && loaded.cache == 2);
    CHECK(loaded.name && !strcmp(loaded.name, "Ada"));
    cairn_image_destroy(image);
    destroy_foreign(&saved);
    destroy_foreign(&loaded);
}

void use_other_calls(const char *folder) {
    cairn_context *cairn = cairn_context_create(NULL);
    CHECK(cairn);
    migrate_and_verify(cairn);
    type_a_file_by_a_save(cairn);
    undo(cairn);
    list_values(cairn);
    manage_slots(cairn, folder);
    bind_another_language(cairn);
    cairn_context_destroy(cairn);
    warn_in_development();
    keep_settings(folder);
}
