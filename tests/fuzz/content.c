/* A game whose saves go by its tables, its baseline and its rules for missing content, and whose floor is
 * saved in planes. A load that fails changes nothing, and what one accepts can be saved and loaded again. */
#include <cairn/content.h>
#include <cairn/history.h>

#include "support/check.h"
#include "targets.h"

enum {
    BREEDS = 4, /* the last is a mod's */
    HALLS = 6,
    FLOOR_SIDE = 24,
    MARKS = 3
};

typedef struct Kin {
    const char *name;
    int32_t slain;
    bool is_known;
} Kin;

typedef struct Pose {
    int32_t ticks;
} Pose;

typedef struct Hall {
    struct Hall *next_door;
    const Kin *owner;
    int16_t light;
} Hall;

typedef struct Slab {
    const Kin *tracks;
    uint8_t *marks;
    Hall *hall;
    uint16_t noise;
    int8_t nest;
} Slab;

typedef struct Realm {
    Hall *halls;
    int32_t hall_count;
    const Pose *pose;
    const Kin *nemesis;
    int16_t quarry;
    uint16_t kills[BREEDS];
    uint8_t feared[1];
    Slab *floor;
    int32_t width;
    int32_t height;
} Realm;

static Kin kin[BREEDS];
static size_t kin_count;
static const Pose poses[] = {{4}, {8}, {-1}};

CAIRN_TABLE(kin, Kin, kin, kin_count, name, .renamed = CAIRN_RENAMED({"mouse", "rat"}))
CAIRN_NAMELESS_TABLE(poses, Pose, poses, sizeof poses / sizeof *poses)

CAIRN_TYPE(Kin)
    CAIRN_SKIP(name)
    CAIRN_PROP(slain)
    CAIRN_PROP(is_known)
CAIRN_END

CAIRN_TYPE(Hall)
    CAIRN_WEAK(next_door, Hall)
    CAIRN_KEY(owner, kin)
    CAIRN_PROP(light)
CAIRN_END

CAIRN_TYPE(Slab)
    CAIRN_KEY(tracks, kin)
    CAIRN_FIELD(marks, CAIRN_OF_LIST(CAIRN_CONSTANT(MARKS), CAIRN_OF_VALUE))
    CAIRN_WEAK(hall, Hall)
    CAIRN_PROP(noise)
    CAIRN_INDEX(nest, kin)
CAIRN_END

CAIRN_TYPE(Realm)
    CAIRN_EXISTING(halls, hall_count, CAIRN_OF_STRUCT(Hall))
    CAIRN_KEY(pose, poses)
    CAIRN_KEY(nemesis, kin)
    CAIRN_INDEX(quarry, kin)
    CAIRN_ARRAY_BY(kills, kin, CAIRN_OF_VALUE)
    CAIRN_BITSET_BY(feared, kin, 0)
    CAIRN_GRID(floor, width, height, CAIRN_OF_STRUCT(Slab))
    CAIRN_TABLE_STATE(lore, kin, Kin)
CAIRN_END

typedef struct realm_game {
    cairn_context *cairn;
    Hall halls[HALLS];
    Realm realm;
    cairn_root root;
} realm_game;

static void start_realm(realm_game *game, bool has_mod, cairn_remedy remedy) {
    memcpy(kin, (Kin[]){{"rat", 0, true}, {"bat", 1, false}, {"ogre", 0, false}, {"imp", 2, false}},
           sizeof kin);
    kin_count = has_mod ? BREEDS : BREEDS - 1;
    *game = (realm_game){.cairn = cairn_context_create(&fuzz_options), .realm.hall_count = HALLS};
    game->realm.halls = game->halls;
    game->root = CAIRN_NAMED_IN_PLACE("realm", Realm, game->realm);
    for (int i = 0; i < HALLS; i++)
        game->halls[i] = (Hall){&game->halls[(i + 1) % HALLS], &kin[i % 2], (int16_t)(i * 40)};
    CHECK(cairn_set_baseline(game->cairn, game->root, &error));
    const cairn_content_rule rule = {
        .set = "kin", .remedy = remedy, .replacement = remedy == CAIRN_REMEDY_PLACEHOLDER ? "rat" : NULL};
    CHECK(remedy == CAIRN_REMEDY_NONE || cairn_if_missing(game->cairn, &rule, &error));
}

static void play_realm(realm_game *game) {
    Realm *realm = &game->realm;
    const size_t last = kin_count - 1;
    realm->pose = &poses[2];
    realm->nemesis = game->halls[3].owner = &kin[last];
    realm->quarry = (int16_t)last;
    realm->kills[1] = realm->kills[last] = 300;
    realm->feared[0] = (uint8_t)(1U | 1U << last);
    kin[last].slain = kin[0].slain = 5;
    realm->width = realm->height = FLOOR_SIDE;
    realm->floor = calloc((size_t)FLOOR_SIDE * FLOOR_SIDE, sizeof *realm->floor);
    CHECK(realm->floor);
    for (size_t i = 0; i < (size_t)FLOOR_SIDE * FLOOR_SIDE; i++) {
        Slab *slab = &realm->floor[i];
        slab->marks = calloc(MARKS, 1);
        CHECK(slab->marks);
        slab->marks[1] = (uint8_t)(i / 100);
        slab->tracks = i % 150 < 2 ? &kin[last - i % 150] : NULL;
        slab->hall = i % 200 == 7 ? &game->halls[i / 200] : NULL;
        slab->noise = (uint16_t)(i < 60 ? i * i * 31 : 0);
        slab->nest = (int8_t)(i / 64 % kin_count);
    }
}

static void end_realm(realm_game *game) {
    CHECK(cairn_free(game->cairn, game->root, &error));
    cairn_context_destroy(game->cairn);
}

static uint64_t digest_of(const realm_game *game) {
    uint64_t digest = 0;
    CHECK(cairn_digest(game->cairn, game->root, &digest, &error));
    return digest;
}

static void list_missing(const realm_game *game, input data) {
    cairn_image *image = cairn_image_read_memory(game->cairn, data.bytes, data.size, NULL, &error);
    cairn_missing_list list;
    if (!image ||
        !check_outcome(cairn_find_missing(game->cairn, image, game->root, NULL, &list, &error), &error))
        list = (cairn_missing_list){0};
    for (size_t i = 0; i < list.count; i++)
        check_printable(list.items[i].name);
    cairn_missing_list_free(&list);
    cairn_image_destroy(image);
}

static void save_and_load(const realm_game *game, cairn_format format) {
    cairn_buffer saved;
    if (!cairn_save_memory(game->cairn, &saved, game->root, &(cairn_save_options){.format = format},
                           &error)) {
        CHECK(is_excused(&error));
        return;
    }
    CHECK(cairn_load_memory(game->cairn, saved.data, saved.size, game->root,
                            &(cairn_load_options){.free_old = true}, &error) ||
          is_excused(&error));
    cairn_buffer_free(&saved);
}

/* The size picks the game that loads it, so that an input is an ordinary file. */
void fuzz_content(input data) {
    static const cairn_remedy remedies[] = {CAIRN_REMEDY_NONE, CAIRN_REMEDY_NONE, CAIRN_REMEDY_PLACEHOLDER,
                                            CAIRN_REMEDY_NULL};
    realm_game game;
    start_realm(&game, data.size % 4 == 0, remedies[data.size % 4]);
    game.realm.kills[0] = 9;
    game.halls[1].light = -3;
    kin[1].slain = 70;
    const uint64_t before = digest_of(&game);
    list_missing(&game, data);
    const cairn_load_options options = {.free_old = true};
    if (check_outcome(cairn_load_memory(game.cairn, data.bytes, data.size, game.root, &options, &error),
                      &error))
        save_and_load(&game, (cairn_format)(data.size % 3));
    else
        CHECK(digest_of(&game) == before);
    end_realm(&game);
}

bool save_content_seed(bool has_mod, const cairn_save_options *options, cairn_buffer *saved) {
    realm_game game;
    start_realm(&game, has_mod, CAIRN_REMEDY_NONE);
    play_realm(&game);
    const bool is_saved = cairn_save_memory(game.cairn, saved, game.root, options, &error);
    CHECK(is_saved || is_excused(&error));
    end_realm(&game);
    return is_saved;
}
