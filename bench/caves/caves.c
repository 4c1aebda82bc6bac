#include "caves/caves.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    COLUMNS = 198,
    ROWS = 66,
    CHAMBERS = 28
};

enum {
    UNSEEN,
    ROCK,
    ORE,
    GROUND,
    GATE
};

/* Of the first byte of flags, and of the second. */
enum {
    IN_CHAMBER = 8,
    LIT = 2,
    CHAMBER_WALL = 32,
    SOLID = 64
};

TreasureType treasure_types[TREASURE_TYPE_COUNT];

CAIRN_TABLE(treasure_types, TreasureType, treasure_types, TREASURE_TYPE_COUNT, name)

CAIRN_TYPE(Treasure)
    CAIRN_REF(under, Treasure)
    CAIRN_KEY(type, treasure_types)
    CAIRN_PROP(plus)
    CAIRN_PROP(number)
CAIRN_END

CAIRN_TYPE(CaveCell)
    CAIRN_PROP(feature)
    CAIRN_FIELD(flags, CAIRN_OF_LIST(CAIRN_CONSTANT(FLAG_BYTES), CAIRN_OF_VALUE))
    CAIRN_PROP(glow)
    CAIRN_PROP(monster)
    CAIRN_REF(heap, Treasure)
CAIRN_END

CAIRN_TYPE(Cavern)
    CAIRN_REF(next, Cavern)
    CAIRN_FIELD(cells, CAIRN_OF_ROWS(CAIRN_GRID_ROWS, CAIRN_MEMBER(columns), CAIRN_MEMBER(rows),
                                     CAIRN_OF_STRUCT(CaveCell)))
CAIRN_END

#define FOR_EACH_CELL(cavern) \
    for (int row = 0; row < (cavern)->rows; row++) \
        for (CaveCell *cell = (cavern)->cells[row], *end = cell + (cavern)->columns; cell != end; cell++)

Cavern *new_cavern(int columns, int rows) {
    Cavern *cavern = allocate(sizeof *cavern);
    *cavern = (Cavern){NULL, columns, rows, allocate((size_t)rows * sizeof(CaveCell *))};
    for (int row = 0; row < rows; row++)
        cavern->cells[row] = allocate_zeroed((size_t)columns, sizeof(CaveCell));
    FOR_EACH_CELL(cavern) {
        cell->flags = allocate_zeroed(FLAG_BYTES, 1);
    }
    return cavern;
}

typedef struct Place {
    int column, row;
} Place;

static void dig_passage(uint64_t *dice, const Cavern *cavern, Place from, Place to) {
    while (from.column != to.column || from.row != to.row) {
        CaveCell *cell = &cavern->cells[from.row][from.column];
        cell->feature = draw(dice, 40) ? GROUND : GATE;
        cell->flags[0] = cell->flags[1] = 0;
        cell->glow = 0;
        if (from.column != to.column)
            from.column += from.column < to.column ? 1 : -1;
        else
            from.row += from.row < to.row ? 1 : -1;
    }
}

static void furnish(uint64_t *dice, CaveCell *cell) {
    cell->monster = (int16_t)(draw(dice, 45) ? 0 : 1 + draw(dice, 200));
    while (!draw(dice, 70)) {
        Treasure *treasure = allocate(sizeof *treasure);
        treasure->under = cell->heap;
        treasure->type = &treasure_types[draw(dice, TREASURE_TYPE_COUNT)];
        treasure->plus = (int16_t)draw(dice, 9);
        treasure->number = (uint8_t)(1 + draw(dice, 3));
        cell->heap = treasure;
    }
}

static void dig_chamber(uint64_t *dice, const Cavern *cavern, Place corner, Place size) {
    const bool lit = !draw(dice, 3);
    for (int down = 0; down < size.row; down++) {
        for (int across = 0; across < size.column; across++) {
            CaveCell *cell = &cavern->cells[corner.row + down][corner.column + across];
            const bool is_wall = !down || !across || down == size.row - 1 || across == size.column - 1;
            cell->feature = is_wall ? ROCK : GROUND;
            cell->flags[0] = lit ? IN_CHAMBER | LIT : IN_CHAMBER;
            cell->flags[1] = is_wall ? CHAMBER_WALL : 0;
            cell->flags[2] = !draw(dice, 60);
            cell->glow = lit;
            cell->monster = 0;
            if (!is_wall)
                furnish(dice, cell);
        }
    }
}

static Cavern *dig_cavern(uint64_t *dice) {
    Cavern *cavern = new_cavern(COLUMNS, ROWS);
    FOR_EACH_CELL(cavern) {
        cell->feature = draw(dice, 14) ? ROCK : ORE;
        cell->flags[1] = SOLID;
    }
    Place last = {COLUMNS / 2, ROWS / 2};
    for (int i = 0; i < CHAMBERS; i++) {
        Place size;
        Place corner;
        size.column = 6 + draw(dice, 18);
        size.row = 4 + draw(dice, 7);
        corner.column = 1 + draw(dice, COLUMNS - size.column - 2);
        corner.row = 1 + draw(dice, ROWS - size.row - 2);
        dig_passage(dice, cavern, last, corner);
        dig_chamber(dice, cavern, corner, size);
        last = corner;
    }
    return cavern;
}

/* The player has seen what was dug, up to some column. */
static Cavern *map_cavern(uint64_t *dice, const Cavern *cavern) {
    Cavern *map = new_cavern(COLUMNS, ROWS);
    const int reached = draw(dice, COLUMNS);
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < reached; column++) {
            const CaveCell *cell = &cavern->cells[row][column];
            map->cells[row][column].feature = cell->flags[1] & SOLID ? UNSEEN : cell->feature;
        }
    }
    return map;
}

static void *generate_caves(size_t levels) {
    for (int i = 0; i < TREASURE_TYPE_COUNT; i++)
        (void)snprintf(treasure_types[i].name, sizeof treasure_types[i].name, "jewel_%d", i);
    uint64_t dice = 11;
    Cavern *first = NULL;
    for (size_t i = 0; i < levels; i++) {
        Cavern *cavern = dig_cavern(&dice);
        cavern->next = map_cavern(&dice, cavern);
        cavern->next->next = first;
        first = cavern;
    }
    return first;
}

static void free_caves(void *game) {
    for (Cavern *cavern = game, *next; cavern; cavern = next) {
        FOR_EACH_CELL(cavern) {
            for (Treasure *treasure = cell->heap, *under; treasure; treasure = under) {
                under = treasure->under;
                free(treasure);
            }
            free(cell->flags);
        }
        for (int row = 0; row < cavern->rows; row++)
            free(cavern->cells[row]);
        next = cavern->next;
        free(cavern->cells);
        free(cavern);
    }
}

#define LIST_VALUE(member) cell->member,

static uint64_t digest_caves(const void *game) {
    uint64_t digest = 0;
    for (const Cavern *cavern = game; cavern; cavern = cavern->next) {
        FOR_EACH_CELL(cavern) {
            const int values[] = {CELL_PLANES(LIST_VALUE) cell->monster};
            MIX(values)
            for (const Treasure *treasure = cell->heap; treasure; treasure = treasure->under) {
                MIX_TEXT(treasure->type->name)
                MIX(treasure->plus)
                MIX(treasure->number)
            }
        }
    }
    return digest;
}

/* The hand-written code, as roguelikes have it: each plane as pairs of a length and a byte, and then the few
 * cells that hold something. A zero ends each list. */

#define PUT_PLANE(member) \
    length = value = 0; \
    FOR_EACH_CELL(cavern) { \
        if (cell->member != value || length == UINT8_MAX) { \
            PUT(length) \
            PUT(value) \
            length = 0; \
            value = (uint8_t)cell->member; \
        } \
        length++; \
    } \
    PUT(length) \
    PUT(value)

#define TAKE_PLANE(member) \
    FOR_EACH_CELL(cavern) { \
        while (!length) { \
            length = *in++; \
            value = *in++; \
        } \
        cell->member = value; \
        length--; \
    }

static uint8_t *put_contents(uint8_t *out, const CaveCell *cell) {
    PUT(cell->monster)
    for (const Treasure *treasure = cell->heap; treasure; treasure = treasure->under) {
        const uint16_t type = (uint16_t)(treasure->type - treasure_types);
        PUT(treasure->number)
        PUT(type)
        PUT(treasure->plus)
    }
    *out++ = 0;
    return out;
}

static const uint8_t *take_contents(const uint8_t *in, CaveCell *cell) {
    TAKE(cell->monster)
    for (Treasure **link = &cell->heap; *in; link = &(*link)->under) {
        Treasure *treasure = *link = allocate_zeroed(1, sizeof *treasure);
        uint16_t type;
        TAKE(treasure->number)
        TAKE(type)
        TAKE(treasure->plus)
        treasure->type = &treasure_types[type];
    }
    return in + 1;
}

static size_t save_caves(const void *game, uint8_t *out) {
    const uint8_t *const start = out;
    for (const Cavern *cavern = game; cavern; cavern = cavern->next) {
        uint8_t length;
        uint8_t value;
        *out++ = (uint8_t)cavern->columns;
        *out++ = (uint8_t)cavern->rows;
        CELL_PLANES(PUT_PLANE)
        FOR_EACH_CELL(cavern) {
            if (!cell->monster && !cell->heap)
                continue;
            *out++ = (uint8_t)(row + 1);
            *out++ = (uint8_t)(cell - cavern->cells[row]);
            out = put_contents(out, cell);
        }
        *out++ = 0;
    }
    *out++ = 0;
    return (size_t)(out - start);
}

static void *load_caves(const uint8_t *in) {
    Cavern *first = NULL;
    for (Cavern **link = &first; *in; link = &(*link)->next) {
        Cavern *cavern = *link = new_cavern(in[0], in[1]);
        uint8_t length = 0;
        uint8_t value = 0;
        in += 2;
        CELL_PLANES(TAKE_PLANE)
        while (*in)
            in = take_contents(in + 2, &cavern->cells[in[0] - 1][in[1]]);
        in++;
    }
    return first;
}

static size_t room_for_caves(const void *game) {
    const size_t most_per_cell = 24;
    size_t room = 1;
    for (const Cavern *cavern = game; cavern; cavern = cavern->next)
        room += most_per_cell * COLUMNS * ROWS;
    return room;
}

BENCH_WORKLOAD(caves, .name = "caves",
               .about = "50 levels and their maps, 1.3 million cells that own their flags", .size = 50,
               .rounds = 7, .generate = generate_caves, .digest = digest_caves, .release = free_caves,
               .type = cairn_type_of_Cavern, .room = room_for_caves, .save = save_caves, .load = load_caves)
