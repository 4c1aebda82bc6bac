/* A program written against release 2. It loads the folder `release_2` among the golden files of that release
 * and of every later one, and what this build writes. `release_2 FOLDER` only writes a set of files there. */
#include "release_2_game.h"
#include "support/check.h"

#ifdef CAIRN_WITH_JANSSON
#define HAS_JANSSON true
#else
#define HAS_JANSSON false
#endif
#ifdef CAIRN_WITH_ZSTD
#define HAS_ZSTD true
#else
#define HAS_ZSTD false
#endif
#ifdef CAIRN_WITH_SODIUM
#define HAS_SODIUM true
#else
#define HAS_SODIUM false
#endif

#define GOLDEN SOURCE_DIR "/tests/golden"

static const uint8_t key[CAIRN_KEY_SIZE] = {4, 5, 6};

/* A file from WITHOUT_MOD is one that this edition has loaded and saved again, so it has unknown data and the
 * real names of placeholders. */
static const struct encoding {
    const char *file;
    Edition writer;
    bool is_built;
    cairn_save_options options;
} encodings[] = {
    {"binary.cairn", WITH_MOD, true, {.format = CAIRN_FORMAT_BINARY}},
    {"text.cairn", WITH_MOD, true, {.format = CAIRN_FORMAT_TEXT}},
    {"rows.cairn", WITH_MOD, true, {.format = CAIRN_FORMAT_TEXT, .chunks = CAIRN_CHUNKS_ROWS}},
    {"json.cairn", WITH_MOD, HAS_JANSSON, {.format = CAIRN_FORMAT_JSON}},
    {"binary-compressed.cairn", WITH_MOD, HAS_ZSTD, {.format = CAIRN_FORMAT_BINARY, .compression = 3}},
    {"text-compressed.cairn", WITH_MOD, HAS_ZSTD, {.format = CAIRN_FORMAT_TEXT, .compression = 3}},
    {"json-compressed.cairn",
     WITH_MOD,
     (HAS_JANSSON && HAS_ZSTD),
     {.format = CAIRN_FORMAT_JSON, .compression = 3}},
    {"binary-encrypted.cairn", WITH_MOD, HAS_SODIUM, {.format = CAIRN_FORMAT_BINARY, .key = key}},
    {"text-encrypted.cairn", WITH_MOD, HAS_SODIUM, {.format = CAIRN_FORMAT_TEXT, .key = key}},
    {"binary-kept.cairn", WITHOUT_MOD, true, {.format = CAIRN_FORMAT_BINARY}},
    {"text-kept.cairn", WITHOUT_MOD, true, {.format = CAIRN_FORMAT_TEXT}},
    {"json-kept.cairn", WITHOUT_MOD, HAS_JANSSON, {.format = CAIRN_FORMAT_JSON}},
};
#define ENCODING_COUNT (sizeof encodings / sizeof *encodings)

const char *join(const char *folder, const char *name, char path[CAIRN_PATH_SIZE]) {
    CHECK(snprintf(path, CAIRN_PATH_SIZE, "%s/%s", folder, name) < CAIRN_PATH_SIZE);
    return path;
}

static void capture_vault(cairn_context *cairn, cairn_image *image) {
    CHECK(cairn_capture(cairn, image, vault_roots(), &(cairn_save_options){.package = "vault"}, &error));
}

static void restore_vault(cairn_context *cairn, const cairn_image *image) {
    const cairn_load_options options = {.package = "vault", .free_old = true};
    CHECK(cairn_restore(cairn, image, vault_roots(), &options, &error));
    check_vault();
}

/* ---- Files ---- */

static void write_encodings(cairn_context *cairn, cairn_image *image, Edition writer, const char *folder) {
    CHECK(cairn_capture(cairn, image, game_roots(), &(cairn_save_options){.validate = true}, &error));
    for (size_t i = 0; i < ENCODING_COUNT; i++) {
        char path[CAIRN_PATH_SIZE];
        cairn_save_options options = encodings[i].options;
        options.game = "realms";
        options.follow_link = true;
        if (encodings[i].is_built && encodings[i].writer == writer)
            CHECK(cairn_image_write_file(image, join(folder, encodings[i].file, path), &options, &error));
    }
}

static void write_files(const char *folder) {
    cairn_context *cairn = start_game(WITH_MOD);
    play(cairn);
    cairn_image *image = cairn_image_create(cairn, &error);
    CHECK(image);
    capture_vault(cairn, image);
    write_encodings(cairn, image, WITH_MOD, folder);
    end_game(cairn);

    cairn = start_game(WITHOUT_MOD);
    CHECK(cairn_restore(cairn, image, game_roots(), NULL, &error));
    write_encodings(cairn, image, WITHOUT_MOD, folder);
    cairn_image_destroy(image);
    end_game(cairn);
}

static void check_missing(cairn_context *cairn, const cairn_image *image, Edition reader) {
    cairn_missing_list missing;
    CHECK(cairn_find_missing(cairn, image, game_roots(), NULL, &missing, &error));
    CHECK(missing.count == (reader == WITHOUT_MOD ? 3 : 0) && missing.without_remedy == 0);
    for (size_t i = 0; i < missing.count; i++) {
        const cairn_missing *item = &missing.items[i];
        CHECK(item->remedy == CAIRN_REMEDY_PLACEHOLDER);
        if (item->kind == CAIRN_CONTENT_ENUM_NAME)
            CHECK(!strcmp(item->set, "God") && !strcmp(item->name, "BOG"));
        else
            CHECK(item->kind == CAIRN_CONTENT_ROW && !strncmp(item->name, "swamp:", 6));
    }
    cairn_missing_list_free(&missing);
}

static void note_patch(void *is_patched, const cairn_change *change) {
    if (change->kind == CAIRN_CHANGE_PATCHED)
        *(bool *)is_patched = true;
}

static void read_as(Edition reader, const cairn_image *image, Edition writer) {
    cairn_context *cairn = start_game(reader);
    check_missing(cairn, image, reader);
    bool is_patched = false;
    const cairn_load_options options = {.report = note_patch, .user = &is_patched};
    CHECK(cairn_restore(cairn, image, game_roots(), &options, &error));
    check_game(cairn);
    /* A stamp that this build computed in another way would report a patch that there never was. */
    CHECK(is_patched == (reader != writer));
    if (reader != WITHOUT_MOD)
        restore_vault(cairn, image);
    end_game(cairn);
}

static void check_value(const cairn_image *image, const char *path, const char *expected) {
    cairn_buffer value;
    CHECK(cairn_image_get(image, path, &value, NULL, &error));
    check(!strcmp((const char *)value.data, expected), expected, path, 0);
    cairn_buffer_free(&value);
}

static void read_without_the_game(const cairn_image *image) {
    const cairn_image_info info = cairn_image_get_info(image);
    CHECK(info.format_version == 1 && info.revision >= 2 && info.revision <= CAIRN_FORMAT_REVISION);
    CHECK(cairn_image_check(image, NULL, &error) && cairn_image_verify(image, NULL, &error));
    check_value(image, "realm.cells[7,0].terrain", "\"swamp:mire\"");
    check_value(image, "realm.cells[1,2].marks[1]", "129");
    check_value(image, "realm.population[kobold].kills", "2");
    check_value(image, "realm.hunter.feared[\"cave troll\"]", "true");
    check_value(image, "shrine.god", "BOG");
    check_value(image, "familiar.age", "3");
    cairn_buffer value;
    CHECK(!cairn_image_get(image, "realm.population[bat].limit", &value, NULL, &error));
    CHECK(error.code == CAIRN_ERROR_NOT_FOUND);
}

static void read_file(const char *folder, const struct encoding *encoding) {
    char path[CAIRN_PATH_SIZE];
    const cairn_load_options options = {
        .game = "realms", .key = encoding->options.key, .refuse_edited = true};
    cairn_context *cairn = cairn_context_create(NULL);
    printf("Reading %s\n", join(folder, encoding->file, path));
    cairn_image *image = cairn_image_read_file(cairn, path, &options, &error);
    CHECK(image && cairn_image_get_info(image).format == encoding->options.format);
    cairn_context_destroy(cairn);
    read_without_the_game(image);
    for (int reader = 0; reader < EDITION_COUNT; reader++)
        read_as((Edition)reader, image, encoding->writer);
    cairn_image_destroy(image);
}

static void notice_an_edit_of_json(const char *folder) {
    char path[CAIRN_PATH_SIZE];
    size_t size = 0;
    uint8_t *bytes = read_whole_file(join(folder, "json.cairn", path), &size);
    size_t age = 0;
    while (age + 4 <= size && memcmp(bytes + age, "5000", 4) != 0)
        age++;
    CHECK(age + 4 <= size);
    bytes[age] = '6';
    cairn_context *cairn = cairn_context_create(NULL);
    cairn_image *image = cairn_image_read_memory(cairn, bytes, size, NULL, &error);
    CHECK(image && cairn_image_get_info(image).edited);
    cairn_image_destroy(image);
    cairn_context_destroy(cairn);
    free(bytes);
}

/* ---- Slots ---- */

static int64_t fixed_time(void *user) {
    (void)user;
    return 2000000000;
}

static cairn_storage *open_storage(cairn_context *cairn, const char *folder, const char *device) {
    char path[CAIRN_PATH_SIZE];
    const cairn_storage_options options = {.roots = game_roots(),
                                           .game = "realms",
                                           .save_path = join(folder, "slots", path),
                                           .format = CAIRN_FORMAT_BINARY,
                                           .free_old = true,
                                           .backups = 1,
                                           .max_autosaves = 1,
                                           .playthroughs = 2,
                                           .device = device,
                                           .synced = true,
                                           .now = fixed_time};
    cairn_storage *storage = cairn_storage_create(cairn, &options, &error);
    CHECK(storage);
    return storage;
}

static void delete_slots(cairn_storage *storage) {
    cairn_slot_list list;
    CHECK(cairn_storage_list(storage, &list, &error));
    for (size_t i = 0; i < list.count; i++)
        CHECK(cairn_storage_delete(storage, list.slots[i]->name, &error));
    cairn_slot_list_free(&list);
}

static void fork_slot(cairn_storage *desk, cairn_storage *laptop, const char *slot) {
    CHECK(cairn_storage_save(desk, slot, &error));
    CHECK(cairn_storage_load(laptop, slot, &error) && cairn_storage_save(laptop, slot, &error));
    CHECK(cairn_storage_save(desk, slot, &error));
}

static void autosave(cairn_storage *storage) {
    CHECK(cairn_storage_request_autosave(storage) && cairn_storage_flush(storage, &error));
}

/* Leaves a slot that is in conflict, one that was settled, and an autosave from each of two playthroughs. */
static void write_slots(const char *folder) {
    cairn_context *cairn = start_game(WITH_MOD);
    play(cairn);
    cairn_storage *desk = open_storage(cairn, folder, "desk");
    cairn_storage *laptop = open_storage(cairn, folder, "laptop");
    delete_slots(desk);
    capture_vault(cairn, cairn_storage_packages(desk));
    fork_slot(desk, laptop, "forked");
    fork_slot(desk, laptop, "settled");
    cairn_slot *slot = cairn_storage_info(desk, "settled", &error);
    CHECK(slot && slot->conflict_count == 1 && cairn_storage_settle(desk, slot, slot->conflicts[0], &error));
    cairn_slot_free(slot);
    autosave(desk);
    CHECK(cairn_storage_new_game(desk, &error));
    autosave(desk);
    autosave(desk);
    cairn_storage_destroy(laptop);
    cairn_storage_destroy(desk);
    end_game(cairn);
}

static void read_playthroughs(cairn_storage *storage) {
    cairn_slot_list list;
    CHECK(cairn_storage_list(storage, &list, &error) && list.count == 4);
    CHECK(list.slots[0]->is_autosave && list.slots[1]->is_autosave && !list.slots[2]->is_autosave);
    CHECK(cairn_slot_relation(list.slots[0], list.slots[1]) == CAIRN_RELATION_UNRELATED);
    CHECK(cairn_slot_relation(list.slots[3], list.slots[1]) == CAIRN_RELATION_ANCESTOR);
    cairn_slot_list_free(&list);
}

static void read_conflict(cairn_context *cairn, cairn_storage *storage) {
    cairn_slot *slot = cairn_storage_info(storage, "forked", &error);
    CHECK(slot && slot->revision >= 2 && slot->problem_code == CAIRN_OK && !slot->is_edited);
    CHECK(!strcmp(slot->timestamp, "2033-05-18T03:33:20Z") && !slot->is_settled);
    CHECK(!strcmp(slot->device, "desk") && slot->is_from_this_device && slot->conflict_count == 1);
    const cairn_slot *side = slot->conflicts[0];
    CHECK(!strcmp(side->device, "laptop") && !side->is_from_this_device);
    CHECK(cairn_slot_relation(slot, side) == CAIRN_RELATION_FORK);
    CHECK(cairn_storage_load_file(storage, side, &error));
    check_game(cairn);
    cairn_slot_free(slot);
}

static void read_settled(cairn_context *cairn, cairn_storage *storage) {
    cairn_slot *slot = cairn_storage_info(storage, "settled", &error);
    CHECK(slot && slot->is_settled && slot->conflict_count == 0 && !*slot->conflict_of);
    cairn_slot_list backups;
    CHECK(cairn_storage_list_backups(storage, "settled", &backups, &error) && backups.count > 0);
    CHECK(backups.slots[0]->is_backup);
    CHECK(cairn_slot_relation(backups.slots[0], slot) == CAIRN_RELATION_ANCESTOR);
    cairn_slot_list_free(&backups);
    cairn_slot_free(slot);
    CHECK(cairn_storage_load(storage, "settled", &error));
    check_game(cairn);
    restore_vault(cairn, cairn_storage_packages(storage));
}

static void read_slots(const char *folder) {
    cairn_context *cairn = start_game(WITH_MOD);
    cairn_storage *storage = open_storage(cairn, folder, "desk");
    read_playthroughs(storage);
    read_conflict(cairn, storage);
    read_settled(cairn, storage);
    cairn_storage_destroy(storage);
    end_game(cairn);
}

/* ---- Sets of both ---- */

static void write_set(const char *folder) {
    write_slots(folder); /* first, since storage makes the folder */
    write_files(folder);
}

static void read_set(const char *folder) {
    for (size_t i = 0; i < ENCODING_COUNT; i++)
        if (encodings[i].is_built)
            read_file(folder, &encodings[i]);
    if (HAS_JANSSON)
        notice_an_edit_of_json(folder);
    read_slots(folder);
}

static void read_release(void *count, const char *name) {
    if (!strcmp(name, "1.0.0"))
        return;
    char folder[CAIRN_PATH_SIZE];
    CHECK(snprintf(folder, sizeof folder, "%s/%s/release_2", GOLDEN, name) < CAIRN_PATH_SIZE);
    read_set(folder);
    ++*(int *)count;
}

int main(int count, char **arguments) {
    if (count == 2) {
        write_set(arguments[1]);
        return 0;
    }
    char folder[CAIRN_PATH_SIZE];
    (void)snprintf(folder, sizeof folder, "%s.saves", arguments[0]);
    write_set(folder);
    read_set(folder);
    use_other_calls(folder);
    int releases = 0;
    CHECK(cairn_system_files()->list(NULL, GOLDEN, read_release, &releases) == 0 && releases > 0);
    return 0;
}
