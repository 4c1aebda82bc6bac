#include <stdio.h>

#include "lifetime/game.h"
#include "support/check.h"

#define HUGE_NUMBER (UINT64_MAX - 1000)

roster_id roster_of(shape form) {
    switch (form) {
    case ENUM:
        return MOODS;
    case FLAGS:
    case BITSET:
        return ELEMENTS;
    case KEY:
    case INDEX:
        return TABLE_ROWS;
    case SYMBOL:
        return SYMBOLS;
    case MOUNTED:
        return KINDS;
    default:
        return ROSTER_COUNT;
    }
}

static int read_text(const char *letters) {
    return letters ? (int)strtol(letters, NULL, 10) : 0;
}

static int name_of_bit(uint32_t bits) {
    int position = 0;
    while (bits >> position > 1)
        position++;
    return !bits ? 0 : bits == 1U << position ? name_at(&now.game, ELEMENTS, position) : -1;
}

static int read_inner(const int32_t *inner) {
    for (const Thing *thing = now.world->first; inner && thing; thing = thing->next)
        for (int place = 0; place < LEAVES; place++)
            if (inner == &thing->leaves[place].int32)
                return thing->id * LEAVES + place;
    return inner ? -1 : 0;
}

static int read_mounted(const Thing *thing) {
    for (int id = 1; thing && id < MOST_NAMES; id++)
        if (thing == now.archetypes[id])
            return id;
    return thing ? -1 : 0;
}

static int read_scroll(const Scroll *scroll) {
    return !scroll ? 0 : scroll->runes[scroll->length - 1] == scroll->length ? scroll->length : -1;
}

static int read_dynamic(cairn_value value) {
    return (int)(value.kind == CAIRN_VALUE_LIST ? value.as.list->items[0] : value).as.integer;
}

int read_leaf(const Leaf *leaf, const property *it) {
    switch (it->shape) {
    case INT8:
        return leaf->int8 - it->bias;
    case INT16:
        return leaf->int16 - it->bias;
    case INT64:
        return (int)leaf->int64 - it->bias;
    case UINT64:
        return (int)(leaf->uint64 - HUGE_NUMBER) - it->bias;
    case FLOAT:
        return (int)(leaf->single * 2);
    case DOUBLE:
        return (int)(leaf->real * 2);
    case SHORT_TEXT:
    case LONG_TEXT:
        return read_text(leaf->long_text);
    case STRING:
        return read_text(leaf->string);
    case BOOL:
        return leaf->truth;
    case BYTES:
        return leaf->bytes[1];
    case BITFIELD:
        return leaf->bits.value;
    case ENUM:
        return name_at(&now.game, MOODS, leaf->int8);
    case FLAGS:
        return name_of_bit(leaf->flags);
    case BITSET:
        return name_of_bit(leaf->bytes[0]);
    case KEY:
        return leaf->row ? name_at(&now.game, TABLE_ROWS, (int)(leaf->row - now.rows)) : 0;
    case INDEX:
        return leaf->int16 ? name_at(&now.game, TABLE_ROWS, leaf->int16 - 1) : 0;
    case SYMBOL:
        return leaf->symbol ? (int)(leaf->symbol - symbols) : 0;
    case TYPE_REF:
        return leaf->type == CAIRN_TYPE_OF(Thing) ? 1 : leaf->type ? -1 : 0;
    case LINK:
        return leaf->link.object[0] ? read_text(leaf->link.object + 1) : 0;
    case DYNAMIC:
        return leaf->dynamic.kind == CAIRN_VALUE_NULL ? 0 : read_dynamic(leaf->dynamic);
    case TRAILING:
        return read_scroll(leaf->scroll);
    case MOUNTED:
        return read_mounted(leaf->thing);
    case REF:
    case WEAK:
        return leaf->thing ? leaf->thing->id : 0;
    case INNER:
        return read_inner(leaf->inner);
    default:
        return leaf->int32 - it->bias;
    }
}

static cairn_value dynamic_of(int meaning) {
    if (meaning % 2 == 0)
        return meaning ? cairn_integer_value(meaning) : cairn_null_value();
    cairn_list *list = cairn_list_create(now.cairn, &error);
    CHECK(list && cairn_list_push(now.cairn, list, cairn_integer_value(meaning), &error));
    return cairn_list_value(list);
}

static Scroll *scroll_of(int length) {
    Scroll *scroll = session_memory(sizeof *scroll + (size_t)length * sizeof(int));
    scroll->length = length;
    scroll->runes[length - 1] = length;
    return scroll;
}

/* Each of these holds 0 as zero bytes. */
static void write_other_than_none(Leaf *leaf, shape form, int meaning) {
    text digits;
    (void)snprintf(digits.letters, sizeof digits.letters, "%d", meaning);
    const int position =
        roster_of(form) == ROSTER_COUNT ? 0 : position_of(&now.game, roster_of(form), meaning);
    switch (form) {
    case FLOAT:
        leaf->single = (float)meaning / 2;
        break;
    case DOUBLE:
        leaf->real = meaning / 2.0;
        break;
    case SHORT_TEXT:
    case LONG_TEXT:
        memcpy(leaf->long_text, digits.letters, strlen(digits.letters));
        break;
    case STRING:
        leaf->string = session_text(digits.letters);
        break;
    case BOOL:
        leaf->truth = true;
        break;
    case BYTES:
        leaf->bytes[1] = (uint8_t)meaning;
        break;
    case BITFIELD:
        leaf->bits.value = (unsigned)meaning & 15;
        break;
    case ENUM:
        leaf->int8 = (int8_t)position;
        break;
    case FLAGS:
        leaf->flags = 1U << position;
        break;
    case BITSET:
        leaf->bytes[0] = (uint8_t)(1U << position);
        break;
    case KEY:
        leaf->row = &now.rows[position];
        break;
    case INDEX:
        leaf->int16 = (int16_t)(position + 1);
        break;
    case SYMBOL:
        leaf->symbol = &symbols[meaning];
        break;
    case TYPE_REF:
        leaf->type = CAIRN_TYPE_OF(Thing);
        break;
    case LINK:
        leaf->link = (cairn_link){"elsewhere", {'o', digits.letters[0]}};
        break;
    case DYNAMIC:
        leaf->dynamic = dynamic_of(meaning);
        break;
    case TRAILING:
        leaf->scroll = scroll_of(meaning);
        break;
    case MOUNTED:
        memcpy(leaf, (const void *)&now.archetypes[meaning], sizeof(Thing *));
        break;
    case REF:
    case WEAK:
        leaf->thing = thing_with_id(meaning);
        break;
    case INNER:
        leaf->inner = &thing_with_id(meaning / LEAVES)->leaves[meaning % LEAVES].int32;
        break;
    default:
        leaf->int32 = meaning;
    }
}

void write_leaf(Leaf *leaf, const property *it, int meaning) {
    const int stored = meaning + it->bias;
    memset(leaf, 0, sizeof *leaf);
    if (it->shape == INT8)
        leaf->int8 = (int8_t)stored;
    else if (it->shape == INT16)
        leaf->int16 = (int16_t)stored;
    else if (it->shape == INT64)
        leaf->int64 = stored;
    else if (it->shape == UINT64)
        leaf->uint64 = HUGE_NUMBER + (uint64_t)stored;
    else if (stored)
        write_other_than_none(leaf, it->shape, stored);
}

static int random_thing(void) {
    const Thing *thing = now.world->first;
    for (int steps = roll(MOST_THINGS / 2); thing && thing->next && steps; steps--)
        thing = thing->next;
    return thing ? thing->id : 0;
}

static int random_inner(void) {
    const int thing = random_thing();
    int place = roll(LEAVES);
    while (!has_property(&now.game, THING, place) || now.game.properties[THING][place].shape != TARGET)
        place = (place + 1) % LEAVES;
    return thing ? thing * LEAVES + place : 0;
}

int random_meaning(const property *it) {
    const roster_id roster = roster_of(it->shape);
    if (!roll(8))
        return 0;
    if (roster != ROSTER_COUNT)
        return name_at(&now.game, roster, roll(name_count(&now.game, roster)));
    if (it->shape == REF || it->shape == WEAK)
        return random_thing();
    if (it->shape == INNER)
        return random_inner();
    if (it->shape == BOOL || it->shape == TYPE_REF)
        return 1;
    const bool has_room =
        (it->shape > INT8 && it->shape <= INT64) || it->shape == LONG_TEXT || it->shape == STRING;
    return has_room && !roll(20) ? LARGE : roll(10);
}
