/* The parts in each shape of container, and what play does to their number. */
#include <stb_ds.h>
#include <string.h>

#include "lifetime/game.h"

typedef struct part_list {
    Part *parts;
    int count;
} part_list;

static part_list parts_in_a_row(Slot *slot, shape form) {
    switch (form) {
    case COUNTED:
        return (part_list){slot->as.room, slot->length};
    case STB_ARRAY:
        return (part_list){slot->as.parts, (int)arrlen(slot->as.parts)};
    case ADAPTER:
        return (part_list){slot->as.vector.items, (int)slot->as.vector.length};
    case STRUCT:
        return (part_list){&slot->as.part, 1};
    case SHORT_ARRAY:
        return (part_list){slot->as.pair, 2};
    case LONG_ARRAY:
    case POOL:
    case TILES:
        return (part_list){slot->as.room, ROOM};
    case GRID:
        return (part_list){slot->as.parts, slot->length * slot->height};
    case ENUM_ARRAY:
        return (part_list){slot->as.by_element, name_count(&now.game, ELEMENTS)};
    case ARRAY_BY_ROW:
        return (part_list){slot->as.by_element, name_count(&now.game, TABLE_ROWS)};
    case TABLE_STATE:
        return (part_list){now.rows, name_count(&now.game, TABLE_ROWS)};
    case LIST:
    case CHUNK:
    case EXISTING:
        return (part_list){slot->as.parts, slot->length};
    default:
        return (part_list){NULL, 0};
    }
}

int list_elements(Slot *slot, shape form, element elements[LONG_LIST + ROOM]) {
    const part_list row = parts_in_a_row(slot, form);
    int count = 0;
    for (; count < row.count; count++) {
        elements[count] = (element){count + 1, &row.parts[count]};
        if (form <= CHUNK)
            elements[count].key = row.parts[count].serial;
        else if (form == ENUM_ARRAY || form == ARRAY_BY_ROW || form == TABLE_STATE)
            elements[count].key = name_at(&now.game, form == ENUM_ARRAY ? ELEMENTS : TABLE_ROWS, count);
    }
    for (; form == ROWS && count < slot->length * slot->height; count++)
        elements[count] = (element){count + 1, &slot->as.rows[count / slot->length][count % slot->length]};
    for (; form == MAP_BY_THING && count < hmlen(slot->as.by_thing); count++)
        elements[count] = (element){slot->as.by_thing[count].key->id, &slot->as.by_thing[count].value};
    for (; form == MAP_BY_STRING && count < shlen(slot->as.by_string); count++)
        elements[count] = (element){slot->as.by_string[count].key[0] - '0', &slot->as.by_string[count].value};
    return count;
}

bool has_row_bit(const Slot *slot, int row) {
    return slot->as.bits[0] >> position_of(&now.game, TABLE_ROWS, row) & 1;
}

void prepare_slot(Slot *slot, shape form) {
    const bool is_inside =
        (form >= SHORT_ARRAY && form <= TILES) || form == ENUM_ARRAY || form == ARRAY_BY_ROW;
    for (int i = 0; is_inside && i < MOST_NAMES; i++)
        slot->as.by_element[i] = now.usual_part;
}

static void store_list(Slot *slot, shape form, const Part *parts, int count) {
    Part *copy = slot->as.room;
    if (form == STB_ARRAY) {
        arrfree(slot->as.parts);
        copy = count ? arraddnptr(slot->as.parts, (size_t)count) : NULL;
    } else if (form != COUNTED) {
        copy = count ? session_memory((size_t)count * sizeof *copy) : NULL;
        slot->as.vector = (PartVector){copy, (size_t)count};
    }
    for (int i = 0; i < count; i++)
        copy[i] = parts[i];
    slot->length = count;
}

static void change_list(Slot *slot, shape form) {
    static Part parts[LONG_LIST + ROOM];
    const part_list old = parts_in_a_row(slot, form);
    int count = old.count;
    for (int i = 0; i < count; i++)
        parts[i] = old.parts[i];
    if (now.style == EDITS_AND_APPENDS) {
        const int room = form == COUNTED ? ROOM : LONG_LIST;
        for (int more = roll(12) ? 1 + roll(2) : room; more && count < room; more--) {
            parts[count] = now.usual_part;
            parts[count++].serial = new_serial();
        }
    } else if (count) {
        /* Cells are not matched up by their content. */
        const int chosen = now.style == REARRANGES && form != CHUNK ? roll(count) : count - 1;
        const Part moved = parts[chosen];
        memmove(&parts[chosen], &parts[chosen + 1], (size_t)(count - 1 - chosen) * sizeof *parts);
        parts[count - 1] = moved;
        count -= now.style != REARRANGES || roll(2);
    }
    store_list(slot, form, parts, count);
}

static void make_grid(Slot *slot, shape form) {
    slot->length = 1 + roll(3);
    slot->height = 1 + roll(3);
    Part *cells = session_memory((size_t)(slot->length * slot->height) * sizeof *cells);
    for (int i = 0; i < slot->length * slot->height; i++)
        cells[i] = now.usual_part;
    slot->as.parts = cells;
    if (form == ROWS)
        slot->as.rows = session_memory((size_t)slot->height * sizeof(Part *));
    for (int y = 0; form == ROWS && y < slot->height; y++)
        slot->as.rows[y] = cells + (ptrdiff_t)y * slot->length;
}

static void change_map(Slot *slot, shape form) {
    Thing *thing = thing_with_id(random_meaning(&(property){.shape = REF}));
    char key[] = {(char)('1' + roll(5)), '\0'};
    const bool adds = now.style == EDITS_AND_APPENDS;
    if (form == MAP_BY_THING && thing && adds && hmgeti(slot->as.by_thing, thing) < 0)
        hmput(slot->as.by_thing, thing, now.usual_part);
    if (form == MAP_BY_THING && thing && !adds && slot->as.by_thing)
        (void)hmdel(slot->as.by_thing, thing);
    if (form == MAP_BY_STRING && !slot->as.by_string)
        sh_new_strdup(slot->as.by_string);
    if (form == MAP_BY_STRING && adds && shgeti(slot->as.by_string, key) < 0)
        shput(slot->as.by_string, key, now.usual_part);
    if (form == MAP_BY_STRING && !adds)
        (void)shdel(slot->as.by_string, key);
}

void change_container(Slot *slot, shape form) {
    if (form <= CHUNK) {
        change_list(slot, form);
    } else if ((form == GRID || form == ROWS) && !slot->as.parts) {
        make_grid(slot, form);
    } else if (form == MAP_BY_THING || form == MAP_BY_STRING) {
        change_map(slot, form);
    } else if (form == BITSET_BY_ROW) {
        slot->as.bits[0] ^= (uint8_t)(1U << roll(name_count(&now.game, TABLE_ROWS)));
    } else if (form == POOL) {
        Part *part = &slot->as.room[roll(ROOM)];
        if (part->is_vacant == (now.style == EDITS_AND_APPENDS)) {
            *part = now.usual_part;
            part->is_vacant = now.style != EDITS_AND_APPENDS;
        }
    }
}

void free_stb_containers(Body *body, owner_type type) {
    for (int place = LEAVES; place < PLACES; place++) {
        Slot *slot = &body->slots[place - LEAVES];
        const shape form =
            has_property(&now.game, type, place) ? now.game.properties[type][place].shape : STRUCT;
        if (form == STB_ARRAY)
            arrfree(slot->as.parts);
        if (form == MAP_BY_THING)
            hmfree(slot->as.by_thing);
        if (form == MAP_BY_STRING)
            shfree(slot->as.by_string);
    }
}
