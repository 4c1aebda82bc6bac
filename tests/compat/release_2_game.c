#include "release_2_game.h"

#include <inttypes.h>
#include <stb_ds.h>

#include "support/check.h"

enum {
    WIDTH = 64,
    HEIGHT = 48,
    CELL_COUNT = WIDTH * HEIGHT,
    MOST_BREEDS = 4,
    MOST_TERRAINS = 4,
    ROOM_COUNT = 3,
    BEAST_COUNT = 40,
    RELIC_COUNT = 2,
    GHOST_COUNT = 100,
    SEED = 77
};

static const uint64_t digests[EDITION_COUNT] = {0x3D9794B1E41FB4B4, 0xBC9E78D6BE08B109, 0x766319CAEE9CE3E9};

static Edition edition;

/* ---- Tables of each sort ---- */

typedef struct Breed {
    const char *name;
    const char *former_name;
    int32_t limit;
    int32_t kills;
} Breed;

typedef struct Lore {
    int32_t sightings;
} Lore;

typedef struct Terrain {
    const char *name;
} Terrain;

typedef struct Kind {
    int group;
    const char *name;
} Kind;

typedef struct Curse {
    const struct Curse *next;
    const char *name;
} Curse;

typedef struct Rune {
    char letter;
} Rune;

typedef struct School {
    int32_t mastery;
} School;

typedef struct Quest {
    bool is_done;
} Quest;

typedef struct Relic {
    char name[16];
} Relic;

enum {
    FIRE,
    FROST,
    ACID,
    ELEMENT_COUNT
};

static Breed breeds[MOST_BREEDS];
static Lore lore[MOST_BREEDS];
static size_t breed_count;
static Terrain terrains[MOST_TERRAINS];
static size_t terrain_count;
static const Kind kinds[] = {{1, "dagger"}, {0, "unused"}, {2, "dagger"}};
static const Curse curses[] = {{&curses[1], "rust"}, {NULL, "hunger"}};
static const Rune runes[] = {{'f'}, {'u'}};
static School schools[ELEMENT_COUNT];
static Quest quests[3];
static Relic relics[RELIC_COUNT];

static const char *former_breed(const void *row, size_t index) {
    return index == 0 ? ((const Breed *)row)->former_name : NULL;
}

static const void *next_rune(const void *row) {
    if (!row)
        return &runes[0];
    return row == &runes[0] ? &runes[1] : NULL;
}

static const char *rune_key(const void *row, char *scratch) {
    (void)snprintf(scratch, CAIRN_TABLE_KEY_SIZE, "rune %c", ((const Rune *)row)->letter);
    return scratch;
}

CAIRN_ENUM_TYPE(Element)
    CAIRN_NAME(FIRE)
    CAIRN_NAME(FROST)
    CAIRN_NAME(ACID)
CAIRN_END

CAIRN_DECLARE_TABLE(breeds, Breed);
CAIRN_TABLE(breeds, Breed, breeds, breed_count, name, .former_key = former_breed)
CAIRN_TABLE(terrains, Terrain, terrains, terrain_count, name, .renamed = CAIRN_RENAMED({"wall", "granite"}))
CAIRN_TABLE_BY(kinds, Kind, kinds, 3, row->group ? CAIRN_KEY_FORMAT("%d:%s", row->group, row->name) : NULL)
CAIRN_LINKED_TABLE(curses, Curse, &curses[0], next, row->name)
CAIRN_CUSTOM_TABLE(runes, Rune, next_rune, rune_key)
CAIRN_PARALLEL_TABLE(lore, Lore, lore, breeds)
CAIRN_ENUM_TABLE(schools, School, schools, ELEMENT_COUNT, Element)
CAIRN_NAMELESS_TABLE(quests, Quest, quests, 3)
CAIRN_TABLE(relics, Relic, relics, RELIC_COUNT, name)

CAIRN_TYPE(Breed)
    CAIRN_PROP(limit)
    CAIRN_PROP(kills)
    CAIRN_SKIP(name)
    CAIRN_SKIP(former_name)
CAIRN_END

CAIRN_TYPE(Lore)
    CAIRN_PROP(sightings)
CAIRN_END

CAIRN_TYPE(School)
    CAIRN_PROP(mastery)
CAIRN_END

CAIRN_TYPE(Quest)
    CAIRN_PROP(is_done)
CAIRN_END

/* ---- The realm ---- */

enum {
    PRIZE_GOLD,
    PRIZE_WAND,
    PRIZE_OTHER = 9
};

typedef struct Prize {
    int32_t sort;
    int16_t detail;
} Prize;

typedef struct Cell {
    uint8_t terrain;
    uint16_t light;
    uint8_t *marks;
    char *sign;
} Cell;

typedef struct Room {
    int32_t light;
    struct Room *next_door;
    const char *outline;
} Room;

typedef struct Beast {
    const Breed *breed;
    Cell *lair;
    int32_t body;
} Beast;

typedef struct Hunter {
    const Kind *weapon;
    const Curse *curse;
    const Rune *rune;
    const Quest *quest;
    const Relic *relic;
    const Breed *trophies[2];
    int32_t quarry;
    int32_t rival;
    unsigned mount : 3;
    uint8_t pack[3];
    bool *met;
    int8_t feuds[MOST_BREEDS][MOST_BREEDS];
    int16_t *bounties; /* stb_ds */
    uint32_t feared[1];
    uint8_t immune[2][1];
    int32_t resist[ELEMENT_COUNT];
    Prize prizes[3];
} Hunter;

typedef struct Realm {
    uint32_t seed;
    Hunter hunter;
    int32_t width, height;
    Cell *cells;
    Beast **beasts; /* stb_ds */
    Room *rooms;
    size_t room_count;
    uint16_t *heights;
    Room *current;
} Realm;

static Realm realm;
static Room rooms[ROOM_COUNT];
static uint16_t heights[WIDTH * 2];
static int32_t bodies;

static bool construct_beast(void *beast, void *count) {
    ((Beast *)beast)->body = ++*(int32_t *)count;
    return true;
}

static bool make_relics(const void *object, cairn_error *refusal) {
    (void)refusal;
    for (uint32_t i = 0; i < RELIC_COUNT; i++)
        (void)snprintf(relics[i].name, sizeof relics[i].name, "relic %u",
                       (unsigned)(uint8_t)(((const Realm *)object)->seed + i));
    return true;
}

CAIRN_TYPE(Prize)
    CAIRN_PROP(sort)
    CAIRN_ENUM(detail, Element, .name = "element", .tag = CAIRN_IS(sort, PRIZE_WAND))
    CAIRN_PROP(detail, .tag = CAIRN_OTHERWISE(sort))
CAIRN_END

CAIRN_TYPE(Cell)
    CAIRN_INDEX(terrain, terrains)
    CAIRN_PROP(light)
    CAIRN_FIELD(marks, CAIRN_OF_LIST(CAIRN_CONSTANT(2), CAIRN_OF_VALUE))
    CAIRN_PROP(sign)
CAIRN_END

CAIRN_TYPE(Room)
    CAIRN_PROP(light)
    CAIRN_WEAK(next_door, Room)
    CAIRN_SKIP(outline)
CAIRN_END

CAIRN_TYPE(Beast, .construct = CAIRN_WITH_USER(construct_beast))
    CAIRN_KEY(breed, breeds)
    CAIRN_WEAK(lair, Cell)
    CAIRN_SKIP(body)
CAIRN_END

CAIRN_TYPE(Hunter)
    CAIRN_KEY(weapon, kinds)
    CAIRN_KEY(curse, curses)
    CAIRN_KEY(rune, runes)
    CAIRN_KEY(quest, quests)
    CAIRN_KEY(relic, relics)
    CAIRN_ARRAY(trophies, CAIRN_OF_KEY(breeds))
    CAIRN_INDEX(quarry, breeds)
    CAIRN_FIELD(rival, CAIRN_OF_INDEX(breeds))
    CAIRN_INDEX_BITS(mount, breeds)
    CAIRN_ARRAY(pack, CAIRN_OF_INDEX_FROM(kinds, 1))
    CAIRN_ARRAY_BY(met, breeds, CAIRN_OF_VALUE)
    CAIRN_ARRAY_BY(feuds, breeds, CAIRN_OF_ARRAY_BY(breeds, CAIRN_OF_VALUE))
    CAIRN_FIELD(bounties, CAIRN_OF_BY_NAME(breeds, CAIRN_OF_STB_ARRAY(CAIRN_OF_VALUE)))
    CAIRN_BITSET_BY(feared, breeds, 0)
    CAIRN_ARRAY(immune, CAIRN_OF_BITSET_BY(Element, FROST))
    CAIRN_ARRAY_BY(resist, Element, CAIRN_OF_VALUE)
    CAIRN_ARRAY(prizes, CAIRN_OF_STRUCT(Prize))
CAIRN_END

CAIRN_TYPE(Realm)
    CAIRN_PROP(seed)
    CAIRN_STRUCT(hunter, Hunter)
    CAIRN_PROP(width)
    CAIRN_PROP(height)
    CAIRN_GRID(cells, width, height, CAIRN_OF_STRUCT(Cell))
    CAIRN_STB_ARRAY(beasts, CAIRN_OF_REF(Beast))
    CAIRN_EXISTING(rooms, room_count, CAIRN_OF_STRUCT(Room))
    CAIRN_FIELD(heights,
                CAIRN_OF_EXISTING(CAIRN_OF_GRID(CAIRN_CONSTANT(WIDTH), CAIRN_CONSTANT(2), CAIRN_OF_VALUE)))
    CAIRN_WEAK(current, Room)
    CAIRN_TABLE_STATE(population, breeds, Breed)
    CAIRN_TABLE_STATE(lore, lore, Lore)
    CAIRN_TABLE_STATE(schools, schools, School)
    CAIRN_TABLE_STATE(quests, quests, Quest)
    CAIRN_GENERATES(relics, make_relics)
CAIRN_END

/* ---- What the mod extends ---- */

enum {
    NO_GOD,
    SUN,
    BOG
};

typedef struct Spirit {
    int32_t age;
} Spirit;

typedef struct Shrine {
    uint8_t god;
    const Breed *guardian;
    int32_t mana;
    Spirit *spirit;
} Shrine, PlainShrine;

static Shrine shrine;
static Spirit *familiar;
static Spirit *vault;

CAIRN_ENUM_TYPE(God)
    CAIRN_NAME(NO_GOD)
    CAIRN_NAME(SUN)
    CAIRN_NAME(BOG)
CAIRN_END

CAIRN_ENUM_TYPE(PlainGod, .name = "God")
    CAIRN_NAME(NO_GOD)
    CAIRN_NAME(SUN)
CAIRN_END

CAIRN_TYPE(Spirit)
    CAIRN_PROP(age)
CAIRN_END

CAIRN_TYPE(Shrine)
    CAIRN_ENUM(god, God)
    CAIRN_KEY(guardian, breeds)
    CAIRN_PROP(mana)
    CAIRN_REF(spirit, Spirit)
CAIRN_END

CAIRN_TYPE(PlainShrine, .name = "Shrine")
    CAIRN_ENUM(god, PlainGod)
    CAIRN_KEY(guardian, breeds)
    CAIRN_SKIP(mana)
    CAIRN_SKIP(spirit)
CAIRN_END

cairn_root game_roots(void) {
    static cairn_root roots[3];
    roots[0] = CAIRN_NAMED_IN_PLACE("realm", Realm, realm);
    if (edition == WITHOUT_MOD) {
        roots[1] = CAIRN_NAMED_IN_PLACE("shrine", PlainShrine, shrine);
        return cairn_roots(roots, 2);
    }
    roots[1] = CAIRN_NAMED_IN_PLACE("shrine", Shrine, shrine);
    roots[2] = CAIRN_NAMED_ROOT("familiar", Spirit, familiar);
    if (edition == PATCHED)
        roots[1] = cairn_root_was(CAIRN_NAMED_IN_PLACE("temple", Shrine, shrine), "shrine");
    return cairn_roots(roots, 3);
}

cairn_root vault_roots(void) {
    return CAIRN_ROOT(Spirit, vault);
}

/* ---- Starting ---- */

/* Where each row is in this edition. What is missing without the mod is at its placeholder's place. */
static struct Positions {
    uint8_t kobold, bat, troll, toad;
    uint8_t floor, wall, rubble, swamp;
} at;

static void read_data(void) {
    static const struct Positions positions[EDITION_COUNT] = {
        {0, 1, 2, 3, 0, 1, 2, 3}, {0, 1, 2, 1, 0, 1, 2, 2}, {3, 2, 0, 1, 2, 3, 1, 0}};
    const bool is_patched = edition == PATCHED;
    at = positions[edition];
    breed_count = edition == WITHOUT_MOD ? MOST_BREEDS - 1 : MOST_BREEDS;
    terrain_count = edition == WITHOUT_MOD ? MOST_TERRAINS - 1 : MOST_TERRAINS;
    breeds[at.toad] = (Breed){"swamp:toad", NULL, 40, 0};
    breeds[at.kobold] =
        is_patched ? (Breed){"small kobold", "kobold", 11, 0} : (Breed){"kobold", NULL, 10, 0};
    breeds[at.bat] = (Breed){"bat", NULL, is_patched ? 21 : 20, 0};
    breeds[at.troll] = (Breed){"cave troll", NULL, 30, 0};
    terrains[at.swamp].name = "swamp:mire";
    terrains[at.floor].name = "floor";
    terrains[at.wall].name = is_patched ? "granite" : "wall";
    terrains[at.rubble].name = "rubble";
    memset(lore, 0, sizeof lore);
    memset(schools, 0, sizeof schools);
    memset(quests, 0, sizeof quests);
    memset(relics, 0, sizeof relics);
}

static void read_map(void) {
    for (int i = 0; i < ROOM_COUNT; i++)
        rooms[i] = (Room){100 + i, &rooms[(i + 1) % ROOM_COUNT], "outline"};
    for (int i = 0; i < WIDTH * 2; i++)
        heights[i] = (uint16_t)(i * 3);
    realm = (Realm){.rooms = rooms, .room_count = ROOM_COUNT, .heights = heights};
    shrine = (Shrine){0};
}

cairn_context *start_game(Edition wanted) {
    static const cairn_content_rule rules[] = {
        {.set = "terrains", .remedy = CAIRN_REMEDY_PLACEHOLDER, .replacement = "rubble"},
        {.set = "breeds", .name = "swamp:*", .remedy = CAIRN_REMEDY_PLACEHOLDER, .replacement = "bat"},
        {.set = "God", .name = "BOG", .remedy = CAIRN_REMEDY_PLACEHOLDER, .replacement = "SUN"},
        {.set = "God", .name = "MOON", .remedy = CAIRN_REMEDY_RENAME, .replacement = "SUN"},
        {.set = "curses", .remedy = CAIRN_REMEDY_NULL},
        {.set = "curses", .name = "hunger", .remedy = CAIRN_REMEDY_NONE}};
    edition = wanted;
    read_data();
    read_map();
    cairn_context *cairn = cairn_context_create(&(cairn_context_options){.user = &bodies});
    CHECK(cairn && cairn_set_baseline(cairn, game_roots(), &error));
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        CHECK(cairn_if_missing(cairn, &rules[i], &error));
    return cairn;
}

void end_game(cairn_context *cairn) {
    CHECK(cairn_forget_baseline(cairn, game_roots(), &error));
    CHECK(cairn_free(cairn, CAIRN_ROOTS(game_roots(), vault_roots()), &error));
    cairn_context_destroy(cairn);
}

/* ---- The state ---- */

/* Long runs, runs that alternate, and a low byte of light that has none, so that planes take each form. */
static uint8_t terrain_of(int cell) {
    if (cell % 500 == 7)
        return at.swamp;
    return cell % WIDTH < 20 ? at.wall : at.floor;
}

static uint16_t light_of(int cell) {
    return (uint16_t)(cell / 1000 * 256 + cell * 7 % 251);
}

static bool has_marks(int cell) {
    return cell / WIDTH == 2;
}

static const Breed *breed_of(int beast) {
    return &breeds[beast % 4 ? at.kobold : at.toad];
}

static void *zeroed(size_t count, size_t size) {
    void *block = calloc(count, size);
    CHECK(block);
    return block;
}

static Spirit *make_spirit(int32_t age) {
    Spirit *spirit = zeroed(1, sizeof *spirit);
    spirit->age = age;
    return spirit;
}

static void play_hunter(Hunter *hunter) {
    *hunter = (Hunter){.weapon = &kinds[2],
                       .curse = &curses[1],
                       .rune = &runes[1],
                       .quest = &quests[2],
                       .relic = &relics[1],
                       .trophies = {NULL, &breeds[at.troll]},
                       .quarry = at.troll,
                       .rival = -1,
                       .mount = at.bat & 7U,
                       .pack = {3, 0, 1},
                       .met = zeroed(breed_count, sizeof(bool)),
                       .feared = {1U << at.troll | 1U << at.toad},
                       .immune = {{0}, {1U << (ACID - FROST)}},
                       .resist = {[FROST] = -25},
                       .prizes = {{PRIZE_GOLD, 300}, {PRIZE_WAND, ACID}, {PRIZE_OTHER, -4}}};
    hunter->met[at.kobold] = hunter->met[at.toad] = true;
    hunter->feuds[at.kobold][at.troll] = -9;
    hunter->feuds[at.toad][at.kobold] = 4;
    for (int16_t bounty = 5; bounty <= 8; bounty++)
        arrput(hunter->bounties, bounty);
}

static void play_level(void) {
    realm.width = WIDTH;
    realm.height = HEIGHT;
    realm.cells = zeroed(CELL_COUNT, sizeof(Cell));
    for (int i = 0; i < CELL_COUNT; i++) {
        realm.cells[i] = (Cell){terrain_of(i), light_of(i), has_marks(i) ? zeroed(2, 1) : NULL, NULL};
        if (has_marks(i))
            realm.cells[i].marks[1] = (uint8_t)i;
    }
    realm.cells[70].sign = memcpy(zeroed(9, 1), "Keep out", 9);
    for (int i = 0; i < BEAST_COUNT; i++) {
        Beast *beast = zeroed(1, sizeof *beast);
        *beast = (Beast){breed_of(i), &realm.cells[(size_t)i * 70], 0};
        arrput(realm.beasts, beast);
    }
    rooms[1].light = 7;
    rooms[2].next_door = &rooms[1];
    heights[WIDTH + 5] = 999;
    realm.current = &rooms[2];
}

/* Uses up serials above those of all that is saved. */
static void raise_ghosts(cairn_context *cairn) {
    cairn_buffer saved;
    CHECK(cairn_save_memory(cairn, &saved, CAIRN_ROOTS(game_roots(), vault_roots()), NULL, &error));
    cairn_buffer_free(&saved);
    for (int i = 0; i < GHOST_COUNT; i++) {
        char name[CAIRN_NAME_SIZE];
        const Lore ghost = {0};
        CHECK(cairn_get_name(cairn, CAIRN_TYPE_OF(Lore), &ghost, name, &error));
        cairn_forget(cairn, &ghost);
    }
}

void play(cairn_context *cairn) {
    realm.seed = SEED;
    make_relics(&realm, &error);
    play_hunter(&realm.hunter);
    play_level();
    breeds[at.kobold].limit = 8;
    breeds[at.kobold].kills = 2;
    breeds[at.toad].kills = 5;
    lore[at.troll].sightings = 6;
    schools[ACID].mastery = 3;
    quests[1].is_done = true;
    shrine = (Shrine){BOG, &breeds[at.toad], 12, make_spirit(900)};
    familiar = make_spirit(3);
    vault = make_spirit(5000);
    raise_ghosts(cairn);
}

static void check_hunter(const Hunter *hunter) {
    const bool has_mod = edition != WITHOUT_MOD;
    CHECK(hunter->weapon == &kinds[2] && hunter->curse == &curses[1] && hunter->rune == &runes[1]);
    CHECK(hunter->quest == &quests[2] && hunter->relic == &relics[1] && !strcmp(relics[1].name, "relic 78"));
    CHECK(!hunter->trophies[0] && hunter->trophies[1] == &breeds[at.troll]);
    CHECK(hunter->quarry == at.troll && hunter->rival == -1 && hunter->mount == at.bat);
    CHECK(hunter->pack[0] == 3 && hunter->pack[1] == 0 && hunter->pack[2] == 1);
    CHECK(hunter->met[at.kobold] && !hunter->met[at.bat] && !hunter->met[at.troll]);
    CHECK(hunter->met[at.toad] == has_mod);
    CHECK(hunter->feuds[at.kobold][at.troll] == -9 && hunter->feuds[at.troll][at.kobold] == 0);
    CHECK(hunter->feuds[at.toad][at.kobold] == (has_mod ? 4 : 0));
    CHECK(arrlenu(hunter->bounties) == breed_count && hunter->bounties[at.kobold] == 5);
    CHECK(hunter->bounties[at.bat] == 6 && hunter->bounties[at.troll] == 7);
    CHECK(!has_mod || hunter->bounties[at.toad] == 8);
    CHECK(hunter->feared[0] == (1U << at.troll | (has_mod ? 1U << at.toad : 0)));
    CHECK(hunter->immune[0][0] == 0 && hunter->immune[1][0] == 1U << (ACID - FROST));
    CHECK(hunter->resist[FIRE] == 0 && hunter->resist[FROST] == -25 && hunter->resist[ACID] == 0);
    CHECK(hunter->prizes[0].sort == PRIZE_GOLD && hunter->prizes[0].detail == 300);
    CHECK(hunter->prizes[1].sort == PRIZE_WAND && hunter->prizes[1].detail == ACID);
    CHECK(hunter->prizes[2].sort == PRIZE_OTHER && hunter->prizes[2].detail == -4);
}

static void check_level(void) {
    CHECK(realm.width == WIDTH && realm.height == HEIGHT);
    for (int i = 0; i < CELL_COUNT; i++) {
        const Cell *cell = &realm.cells[i];
        CHECK(cell->terrain == terrain_of(i) && cell->light == light_of(i));
        CHECK(has_marks(i) ? cell->marks && cell->marks[0] == 0 && cell->marks[1] == i : !cell->marks);
        CHECK(i == 70 ? cell->sign && !strcmp(cell->sign, "Keep out") : !cell->sign);
    }
    CHECK(arrlen(realm.beasts) == BEAST_COUNT);
    for (int i = 0; i < BEAST_COUNT; i++) {
        const Beast *beast = realm.beasts[i];
        CHECK(beast->breed == breed_of(i) && beast->lair == &realm.cells[(size_t)i * 70] && beast->body > 0);
    }
}

static void check_existing_arrays(void) {
    CHECK(realm.rooms == rooms && realm.room_count == ROOM_COUNT && realm.current == &rooms[2]);
    CHECK(rooms[0].light == 100 && rooms[1].light == 7 && rooms[2].light == 102);
    CHECK(rooms[0].next_door == &rooms[1] && rooms[1].next_door == &rooms[2] &&
          rooms[2].next_door == &rooms[1]);
    CHECK(!strcmp(rooms[1].outline, "outline") && realm.heights == heights);
    for (int i = 0; i < WIDTH * 2; i++)
        CHECK(heights[i] == (i == WIDTH + 5 ? 999 : i * 3));
}

static void check_rows(void) {
    CHECK(breeds[at.kobold].limit == 8 && breeds[at.kobold].kills == 2);
    CHECK(breeds[at.bat].limit == (edition == PATCHED ? 21 : 20) && breeds[at.bat].kills == 0);
    CHECK(breeds[at.troll].limit == 30 && lore[at.troll].sightings == 6 && lore[at.kobold].sightings == 0);
    CHECK(schools[FIRE].mastery == 0 && schools[ACID].mastery == 3);
    CHECK(!quests[0].is_done && quests[1].is_done && !quests[2].is_done);
}

static void check_mod(void) {
    CHECK(shrine.guardian == &breeds[at.toad]);
    if (edition == WITHOUT_MOD) {
        CHECK(shrine.god == SUN && shrine.mana == 0 && !shrine.spirit && !familiar);
        return;
    }
    CHECK(shrine.god == BOG && shrine.mana == 12 && shrine.spirit && shrine.spirit->age == 900);
    CHECK(familiar && familiar->age == 3 && breeds[at.toad].limit == 40 && breeds[at.toad].kills == 5);
}

static void check_next_serial(cairn_context *cairn) {
    char name[CAIRN_NAME_SIZE];
    const Lore newborn = {0};
    CHECK(cairn_get_name(cairn, CAIRN_TYPE_OF(Lore), &newborn, name, &error));
    CHECK(strtol(name + strlen("Lore_"), NULL, 10) > BEAST_COUNT + GHOST_COUNT);
    cairn_forget(cairn, &newborn);
}

void check_game(cairn_context *cairn) {
    CHECK(realm.seed == SEED);
    check_hunter(&realm.hunter);
    check_level();
    check_existing_arrays();
    check_rows();
    check_mod();
    check_next_serial(cairn);
    uint64_t digest = 0;
    CHECK(cairn_digest(cairn, game_roots(), &digest, &error));
    if (digest != digests[edition])
        (void)fprintf(stderr, "The digest of edition %d is %016" PRIx64 "\n", (int)edition, digest);
    CHECK(digest == digests[edition]);
}

void check_vault(void) {
    CHECK(vault && vault->age == 5000);
}
