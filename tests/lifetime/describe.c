/* The descriptions of the running session's design. */
#include <stb_ds.h>
#include <stdio.h>
#include <string.h>

#include "lifetime/game.h"

const int symbols[MOST_NAMES] = {0};

static text former_names(roster_id roster, int id) {
    text result = {""};
    for (int i = 0, used = 0; i < now.game.names[roster][id].renamings; i++)
        used += snprintf(result.letters + used, sizeof result.letters - (size_t)used, "%s%.20s", i ? " " : "",
                         spell_name(roster, id, i).letters);
    return result;
}

#define FOR_EACH_NAME(roster, describe, value) \
    for (int id = 0; id < MOST_NAMES; id++) { \
        const text called = spell_name(roster, id, now.game.names[roster][id].renamings); \
        const text was = former_names(roster, id); \
        if (has_name(&now.game, roster, id)) { \
            describe(value, .name = called.letters, .was = was.letters[0] ? was.letters : NULL) \
        } \
    }

CAIRN_ENUM_TYPE(Mood)
    FOR_EACH_NAME(MOODS, CAIRN_NAME, position_of(&now.game, MOODS, id))
CAIRN_END
CAIRN_ENUM_TYPE(Element)
    FOR_EACH_NAME(ELEMENTS, CAIRN_NAME, position_of(&now.game, ELEMENTS, id))
CAIRN_END
CAIRN_FLAGS_TYPE(Marks)
    FOR_EACH_NAME(ELEMENTS, CAIRN_NAME, 1U << position_of(&now.game, ELEMENTS, id))
CAIRN_END
CAIRN_SYMBOLS(symbols, const int *)
    FOR_EACH_NAME(SYMBOLS, CAIRN_ADDRESS, &symbols[id])
CAIRN_END

static const char *former_key(const void *row, size_t index) {
    static text key;
    const int id = name_at(&now.game, TABLE_ROWS, (int)((const Part *)row - now.rows));
    key = spell_name(TABLE_ROWS, id, (int)index);
    return (int)index < now.game.names[TABLE_ROWS][id].renamings ? key.letters : NULL;
}

CAIRN_TABLE(rows, Part, now.rows, name_count(&now.game, TABLE_ROWS), key, .former_key = former_key)

CAIRN_TYPE(Scroll)
    CAIRN_TRAILING(runes, CAIRN_MEMBER(length), CAIRN_OF_VALUE)
CAIRN_END

static bool encode_negated(void *user, const void *member, cairn_plain *plain, cairn_error *error) {
    (void)user;
    (void)error;
    plain->integer = -*(const int32_t *)member;
    return true;
}

static bool decode_negated(void *user, void *member, const cairn_plain *plain, cairn_error *error) {
    (void)user;
    (void)error;
    *(int32_t *)member = (int32_t)-plain->integer;
    return true;
}

static const cairn_codec negated = {
    .kind = CAIRN_PLAIN_INTEGER, .size = sizeof(int32_t), .encode = encode_negated, .decode = decode_negated};

static size_t vector_length(void *user, const void *vector) {
    (void)user;
    return ((const PartVector *)vector)->length;
}

static void *vector_element(void *user, const void *vector, size_t index) {
    (void)user;
    return &((const PartVector *)vector)->items[index];
}

static bool resize_vector(void *user, void *vector, size_t length) {
    (void)user;
    *(PartVector *)vector = (PartVector){session_memory(length * sizeof(Part)), length};
    return true;
}

static const cairn_adapter vectors = {
    .length = vector_length, .element = vector_element, .resize = resize_vector};

static size_t count_of_body(const cairn_scope *scope) {
    return (size_t)((const Body *)scope->owner)->count;
}

static bool migrate(const migration *step, cairn_migration *value) {
    for (int alias = step->first_alias; alias <= step->renamings; alias++) {
        const text called = spell_property(step->place, alias);
        if (step->moves)
            cairn_migration_move(value, called.letters,
                                 spell_property(step->place, step->renamings + 1).letters);
        if (step->moves || !cairn_migration_has(value, called.letters))
            continue;
        uint64_t number = 0;
        return cairn_migration_get_unsigned(value, called.letters, &number) &&
               cairn_migration_set_unsigned(value, called.letters, number + 1);
    }
    return true;
}

#define STEP(n) \
    static bool step_##n(cairn_migration *value, cairn_error *error) { \
        (void)error; \
        return migrate(&now.game.migrations[n], value); \
    }
STEP(0)
STEP(1)
STEP(2)
STEP(3)
static bool (*const steps[MOST_MIGRATIONS])(cairn_migration *, cairn_error *) = {step_0, step_1, step_2,
                                                                                 step_3};

static uint32_t version_of(owner_type type) {
    uint32_t version = 0;
    for (int i = 0; i < now.game.migration_count; i++)
        version += now.game.migrations[i].type == type;
    return version;
}

#define CHOOSER(n) \
    static bool chooses_##n(const cairn_scope *scope) { \
        return ((const Body *)scope->owner)->tag == LEAVES + (n); \
    }
CHOOSER(3)
CHOOSER(4)
CHOOSER(5)
CHOOSER(6)
CHOOSER(7)
CHOOSER(8)
CHOOSER(9)
static bool (*const choosers[SLOTS])(const cairn_scope *) = {[3] = chooses_3, chooses_4, chooses_5, chooses_6,
                                                             chooses_7,       chooses_8, chooses_9};

#define NAMED .name = called.letters, .was = was.letters[0] ? was.letters : NULL
#define AS(form, ...) \
    case form: { \
        __VA_ARGS__ \
    } break;

/* A body starts as a part does, so this serves both. */
CAIRN_I_QUIET
static void describe_leaf(cairn_builder *cairn_b, Part *cairn_self, const property *it, int at) {
    typedef Part cairn_owner;
    const text called = spell_property(at, it->renamings);
    const text was = spell_aliases(at, it->first_alias, it->renamings);
    switch (it->shape) {
        AS(INT8, CAIRN_PROP(leaves[at].int8, NAMED))
        AS(INT16, CAIRN_PROP(leaves[at].int16, NAMED))
        AS(INT32, CAIRN_PROP(leaves[at].int32, NAMED))
        AS(INT64, CAIRN_PROP(leaves[at].int64, NAMED))
        AS(FLOAT, CAIRN_PROP(leaves[at].single, NAMED))
        AS(DOUBLE, CAIRN_PROP(leaves[at].real, NAMED))
        AS(SHORT_TEXT, CAIRN_PROP(leaves[at].short_text, NAMED))
        AS(LONG_TEXT, CAIRN_PROP(leaves[at].long_text, NAMED))
        AS(STRING, CAIRN_PROP(leaves[at].string, NAMED))
        AS(UINT64, CAIRN_PROP(leaves[at].uint64, NAMED))
        AS(BOOL, CAIRN_PROP(leaves[at].truth, NAMED))
        AS(BYTES, CAIRN_BYTES(leaves[at].bytes, NAMED))
        AS(BITFIELD, CAIRN_BITS(leaves[at].bits.value, NAMED))
        AS(ENUM, CAIRN_ENUM(leaves[at].int8, Mood, NAMED))
        AS(FLAGS, CAIRN_FLAGS(leaves[at].flags, Marks, NAMED))
        AS(BITSET, CAIRN_BITSET(leaves[at].bytes, Element, NAMED))
        AS(KEY, CAIRN_KEY(leaves[at].row, rows, NAMED))
        AS(INDEX, CAIRN_FIELD(leaves[at].int16, CAIRN_OF_INDEX_FROM(rows, 1), NAMED))
        AS(SYMBOL, CAIRN_SYMBOL(leaves[at].symbol, symbols, NAMED))
        AS(TYPE_REF, CAIRN_TYPE_REF(leaves[at].type, NAMED))
        AS(LINK, CAIRN_LINK(leaves[at].link, NAMED))
        AS(DYNAMIC, CAIRN_DYNAMIC(leaves[at].dynamic, NAMED))
        AS(CODEC, CAIRN_CODEC(leaves[at].int32, &negated, NAMED))
        AS(TRAILING, CAIRN_REF(leaves[at].scroll, Scroll, NAMED))
        AS(WEAK, CAIRN_WEAK(leaves[at].thing, Thing, NAMED))
        AS(INNER, CAIRN_INNER(leaves[at].inner, NAMED))
        AS(TARGET, CAIRN_PROP(leaves[at].int32, NAMED))
    default:
        CAIRN_REF(leaves[at].thing, Thing, NAMED)
    }
}

#define OF_PART CAIRN_OF_STRUCT(Part)

static void describe_slot(cairn_builder *cairn_b, Body *cairn_self, const property *it, int place) {
    typedef Body cairn_owner;
    const text called = spell_property(place, it->renamings);
    const text was = spell_aliases(place, it->first_alias, it->renamings);
    const int at = place - LEAVES;
    switch (it->shape) {
        AS(COUNTED, CAIRN_LIST(slots[at].as.room, slots[at].length, OF_PART, NAMED))
        AS(LIST, CAIRN_LIST(slots[at].as.parts, slots[at].length, OF_PART, NAMED))
        AS(STB_ARRAY, CAIRN_STB_ARRAY(slots[at].as.parts, OF_PART, NAMED))
        AS(ADAPTER, CAIRN_ADAPTER(slots[at].as.vector, &vectors, Part, OF_PART, NAMED))
        AS(CHUNK, CAIRN_LIST(slots[at].as.parts, slots[at].length, OF_PART, NAMED, .chunk = true))
        AS(SHORT_ARRAY, CAIRN_ARRAY(slots[at].as.pair, OF_PART, NAMED))
        AS(LONG_ARRAY, CAIRN_ARRAY(slots[at].as.room, OF_PART, NAMED))
        AS(STRUCT, CAIRN_STRUCT(slots[at].as.part, Part, NAMED))
        AS(POOL, CAIRN_ARRAY(slots[at].as.room, OF_PART, NAMED))
        AS(TILES, CAIRN_TILES(slots[at].as.tiles, OF_PART, NAMED))
        AS(GRID, CAIRN_GRID(slots[at].as.parts, slots[at].length, slots[at].height, OF_PART, NAMED))
        AS(ROWS, CAIRN_FIELD(slots[at].as.rows,
                             CAIRN_OF_ROWS(CAIRN_GRID_ROWS, CAIRN_MEMBER(slots[at].length),
                                           CAIRN_MEMBER(slots[at].height), OF_PART),
                             NAMED))
        AS(ENUM_ARRAY, CAIRN_ENUM_ARRAY(slots[at].as.by_element, Element, OF_PART, NAMED))
        AS(ARRAY_BY_ROW, CAIRN_ARRAY_BY(slots[at].as.by_element, rows, OF_PART, NAMED))
        AS(BITSET_BY_ROW, CAIRN_BITSET_BY(slots[at].as.bits, rows, 0, NAMED))
        AS(MAP_BY_THING, CAIRN_STB_MAP(slots[at].as.by_thing, CAIRN_OF_REF(Thing), OF_PART, NAMED))
        AS(MAP_BY_STRING, CAIRN_STB_STRING_MAP(slots[at].as.by_string, OF_PART, NAMED))
        AS(TABLE_STATE, CAIRN_TABLE_STATE(state, rows, Part, NAMED))
        AS(EXISTING, CAIRN_EXISTING(slots[at].as.parts, slots[at].length, OF_PART, NAMED))
        AS(SHARED_LIST, CAIRN_LIST(slots[at].as.numbers, count, CAIRN_OF_VALUE, NAMED))
        AS(COMPUTED_LIST, CAIRN_FIELD(slots[at].as.numbers,
                                      CAIRN_OF_LIST(CAIRN_COMPUTED(count_of_body), CAIRN_OF_VALUE), NAMED))
        AS(TAGGED_NUMBER, CAIRN_PROP(arm.number, NAMED, .tag = CAIRN_IS(tag, place)))
        AS(TAGGED_STRING, CAIRN_PROP(arm.string, NAMED, .tag = CAIRN_IS(tag, place)))
    default:
        CAIRN_PROP(arm.number, NAMED, .when = choosers[at])
    }
}
CAIRN_I_LOUD

static int next_in_rank(owner_type type, int after) {
    const property *all = now.game.properties[type];
    int next = -1;
    for (int place = 0; place < PLACES; place++) {
        const int order = all[place].rank * PLACES + place;
        if ((after < 0 || order > all[after].rank * PLACES + after) &&
            (next < 0 || order < all[next].rank * PLACES + next))
            next = place;
    }
    return next;
}

static void describe_places(cairn_builder *cairn_b, void *self, owner_type type) {
    for (int place = next_in_rank(type, -1); place >= 0; place = next_in_rank(type, place)) {
        const property *it = &now.game.properties[type][place];
        if (has_property(&now.game, type, place) && place < LEAVES)
            describe_leaf(cairn_b, self, it, place);
        else if (has_property(&now.game, type, place))
            describe_slot(cairn_b, self, it, place);
        if (it->presence == RETIRED) {
            CAIRN_RETIRED(spell_aliases(place, 0, it->renamings + 1).letters)
        }
    }
    uint32_t version = 0;
    for (int i = 0; i < now.game.migration_count; i++)
        if (now.game.migrations[i].type == type) {
            CAIRN_MIGRATION(version++, steps[i])
        }
}

static bool is_vacant(const void *part) {
    return ((const Part *)part)->is_vacant;
}

static cairn_type type_of_thing(const void *thing) {
    return ((const Thing *)thing)->is_modded ? CAIRN_TYPE_OF(ModThing) : CAIRN_TYPE_OF(Thing);
}

CAIRN_TYPE(Part, .version = version_of(PART), .defaults = &now.usual_part,
           .vacant = now.game.has_vacancies ? is_vacant : NULL)
    CAIRN_PROP(serial)
    CAIRN_PROP(is_vacant, .when_vacant = true)
    describe_places(cairn_b, cairn_self, PART);
CAIRN_END

CAIRN_TYPE(Thing, .version = version_of(THING), .defaults = &now.usual_bodies[THING],
           .real_type = type_of_thing)
    CAIRN_REF(next, Thing)
    CAIRN_WEAK(prev, Thing)
    describe_places(cairn_b, cairn_self, THING);
    CAIRN_PROP(id)
    CAIRN_PROP(is_modded)
    CAIRN_PROP(tag)
    if (now.game.describes_count[THING]) {
        CAIRN_PROP(count)
    }
CAIRN_END

CAIRN_TYPE(ModThing)
    CAIRN_BASE(thing, Thing)
CAIRN_END

CAIRN_TYPE(World, .version = version_of(WORLD), .defaults = &now.usual_bodies[WORLD])
    CAIRN_WEAK(last, Thing)
    CAIRN_PROP(tag)
    if (now.game.describes_count[WORLD]) {
        CAIRN_PROP(count)
    }
    describe_places(cairn_b, cairn_self, WORLD);
    CAIRN_REF(first, Thing)
CAIRN_END
