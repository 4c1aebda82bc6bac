/* Migrations over numbers that no signed integer holds, and over keys that they cannot know beforehand. */
#include <stdio.h>

#include "evolve/builds.h"

EVOLVE_SUITE(migration_reading);

typedef struct {
    uint64_t seed, other;
    int total;
} Province;

static bool (*step)(cairn_migration *province);

static bool take_step(cairn_migration *province, cairn_error *refusal) {
    (void)refusal;
    return step(province);
}

CAIRN_TYPE(Province, .version = 1)
    CAIRN_PROP(seed)
    CAIRN_PROP(other)
    CAIRN_PROP(total)
    CAIRN_RETIRED("kills")
    CAIRN_MIGRATION(0, take_step)
CAIRN_END

static Province *province;

static bool load_province(bool (*chosen)(cairn_migration *province), const char *kills_type,
                          const char *kills) {
    static char text[512];
    (void)snprintf(text, sizeof text,
                   "type Province\nseed: u64\nother: i64\nkills: %s\nend\nroot province=R\n"
                   "object R type=Province\nseed=18446744073709551610\nother=-1\n%s\nend\n",
                   kills_type, kills);
    step = chosen;
    return load_saved(new_build(NULL), text_of(text), CAIRN_ROOT(Province, province), NULL);
}

static bool advance_seed(cairn_migration *old) {
    uint64_t seed = 0;
    int64_t other = 0;
    return cairn_migration_get_unsigned(old, "seed", &seed) &&
           cairn_migration_set_unsigned(old, "seed", seed + 1) &&
           cairn_migration_get_unsigned(old, "seed", &seed) &&
           cairn_migration_set_unsigned(old, "seed", seed + 1) &&
           cairn_migration_get_integer(old, "other", &other) &&
           cairn_migration_set_unsigned(old, "other", (uint64_t)other);
}

static bool read_seed_as_signed(cairn_migration *old) {
    return cairn_migration_get_integer(old, "seed", &(int64_t){0});
}

static bool read_negative_as_unsigned(cairn_migration *old) {
    return cairn_migration_get_unsigned(old, "other", &(uint64_t){0});
}

Test(migration_reading, every_u64_can_be_read_and_written) {
    ASSERT_OK(load_province(advance_seed, "i32", ""));
    cr_assert(province->seed == UINT64_MAX - 3 && province->other == UINT64_MAX);
    ASSERT_FAILS(load_province(read_seed_as_signed, "i32", ""), CAIRN_ERROR_RANGE, "get_unsigned");
    ASSERT_FAILS(load_province(read_negative_as_unsigned, "i32", ""), CAIRN_ERROR_TYPE, "from 0 up");
}

static bool add_up_kills(cairn_migration *old) {
    int64_t total = 0;
    const char *key;
    for (size_t i = 0; cairn_migration_get_key(old, "kills", i, &key); i++) {
        char path[64];
        int64_t kills = 0;
        (void)snprintf(path, sizeof path, "kills[\"%s\"]", key);
        cairn_migration_get_integer(old, path, &kills);
        total += kills;
    }
    return cairn_migration_remove(old, "other") && cairn_migration_set_integer(old, "total", total);
}

Test(migration_reading, the_keys_of_a_map_can_be_listed) {
    ASSERT_OK(load_province(add_up_kills, "map i32", "kills[rat]=3\nkills[\"cave troll\"]=40"));
    cr_assert_eq(province->total, 43);
    ASSERT_OK(load_province(add_up_kills, "map i32", ""));
    cr_assert_eq(province->total, 0);
    ASSERT_FAILS(load_province(add_up_kills, "i32", ""), CAIRN_ERROR_TYPE, "not a map");
}

Test(migration_reading, so_can_those_of_an_imported_object) {
    step = add_up_kills;
    if (!load_saved(new_build(NULL), text_of("{\"kills\": {\"rat\": 3, \"bat\": 4}}"),
                    CAIRN_ROOT(Province, province), NULL)) {
        cr_assert_eq(error.code, CAIRN_ERROR_UNSUPPORTED, "%s", error.message);
        cr_skip_test("this build does not read JSON");
    }
    cr_assert_eq(province->total, 7);
}
