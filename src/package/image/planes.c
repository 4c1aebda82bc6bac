#include "package/image/planes.h"

enum {
    RUN_REPEATS_EARLIER = 1,
    RUN_BATCH = 256,
    LONGEST_SHORT_RUN = 64, /* whose head is one byte */
    LONGEST_RUN_CODE = 6,   /* a varint of 33 bits, and a byte */
    PLANE_WORD = sizeof(uint64_t),
    PLANE_STRETCH = 4 * PLANE_WORD
};

CRN_INLINE uint64_t word_change(const uint8_t *at, size_t cell_size) {
    return crn_load_little(at, PLANE_WORD) ^ crn_load_little(at - cell_size, PLANE_WORD);
}

/* Whether PLANE_STRETCH cells are each the same as the one before. */
CRN_INLINE bool stretch_is_uniform(const uint8_t *first, size_t cell_size) {
    for (const uint8_t *at = first; at != first + PLANE_STRETCH * cell_size; at += PLANE_STRETCH) {
        uint64_t change = 0;
        for (size_t word = 0; word < PLANE_STRETCH; word += PLANE_WORD)
            change |= word_change(at + word, cell_size);
        if (change)
            return false;
    }
    return true;
}

CRN_INLINE bool large_cell_differs(const uint8_t *cell, size_t cell_size) {
    uint64_t change = word_change(cell, cell_size) | word_change(cell + cell_size - PLANE_WORD, cell_size);
    for (size_t at = PLANE_WORD; at + PLANE_WORD < cell_size; at += PLANE_WORD)
        change |= word_change(cell + at, cell_size);
    return change != 0;
}

/* Lists those of a block that differ, without a branch. It may read a word beyond the last. */
CRN_INLINE uint32_t *list_block(const uint8_t *cell, uint32_t first, size_t cell_size, uint32_t *next) {
    if (cell_size > PLANE_WORD) {
        for (uint32_t i = first; i != first + PLANE_STRETCH; i++, cell += cell_size) {
            *next = i;
            next += large_cell_differs(cell, cell_size);
        }
        return next;
    }
    const uint64_t own_bytes = UINT64_MAX >> (64 - 8 * cell_size);
    uint64_t last = crn_load_little(cell - cell_size, PLANE_WORD);
    CRN_UNROLLED
    for (uint32_t i = 0; i < PLANE_STRETCH; i++, cell += cell_size) {
        const uint64_t word = crn_load_little(cell, PLANE_WORD);
        *next = first + i;
        next += ((word ^ last) & own_bytes) != 0;
        last = word;
    }
    return next;
}

/* Lists, as uint32_t, the cells that differ from the one before, which are the only places where a run of any
 * plane can start. Cells are taken in blocks: a block with no change is passed over, and the others without a
 * branch. Gives up, with false, once the list is about as large as the cells themselves. */
static bool list_changed_cells(const uint8_t *cells, uint32_t count, size_t cell_size, crn_buffer *list) {
    const uint32_t block = PLANE_STRETCH;
    uint32_t index = 1;
    for (; count - index >= block + PLANE_WORD; index += block) {
        if (stretch_is_uniform(cells + (size_t)index * cell_size, cell_size))
            continue;
        if (list->size > count * cell_size || !crn_reserve(list, block * sizeof index))
            return false;
        uint32_t *next = CRN_ITEMS(list, uint32_t) + CRN_LENGTH(list, uint32_t);
        next = list_block(cells + (size_t)index * cell_size, index, cell_size, next);
        list->size = (size_t)((uint8_t *)next - list->data);
    }
    for (; index < count; index++)
        crn_put(list, &index, sizeof index);
    return !list->failed;
}

typedef struct plane_source {
    const uint8_t *first; /* the plane's byte in the first cell */
    size_t stride;
    uint32_t count;
    /* The cells after the first at which a run may start; NULL for all of them. */
    const uint32_t *changed;
    uint32_t changed_count;
} plane_source;

/* Tries the changed cells from `first` to `end`, and returns how many of them end a run. */
static uint32_t list_run_ends(const plane_source *plane, uint32_t first, uint32_t end, uint8_t last,
                              uint32_t *ends) {
    const uint8_t *bytes = plane->first;
    const uint32_t *changed = plane->changed;
    const size_t stride = plane->stride;
    size_t runs = 0;
    for (size_t i = first; i < end; i++) {
        const uint32_t cell = changed ? changed[i] : (uint32_t)i + 1;
        const uint8_t value = bytes[cell * stride];
        ends[runs] = cell;
        runs += value != last;
        last = value;
    }
    return (uint32_t)runs;
}

typedef struct run_writer {
    uint32_t start; /* of the next run */
    uint8_t last;
    uint8_t earlier;
} run_writer;

static run_writer put_runs(crn_buffer *out, const plane_source *plane, run_writer state, const uint32_t *ends,
                           uint32_t runs) {
    if (!crn_reserve(out, (size_t)runs * LONGEST_RUN_CODE + CRN_VARINT_ROOM))
        return state;
    const uint8_t *bytes = plane->first;
    const size_t stride = plane->stride;
    uint8_t *at = out->data + out->size;
    for (uint32_t i = 0; i < runs; i++) {
        const uint8_t value = bytes[state.start * stride];
        const bool repeats = value == state.earlier;
        at += crn_store_varint(at, 2 * (uint64_t)(ends[i] - state.start - 1) + repeats);
        *at = value;
        at += !repeats;
        state = (run_writer){ends[i], value, state.last};
    }
    out->size = (size_t)(at - out->data);
    return state;
}

/* Stops early, with false, unless the runs take fewer bytes than there are cells. */
static bool try_runs(crn_buffer *out, const plane_source *plane) {
    const size_t start = out->size;
    uint32_t ends[RUN_BATCH];
    run_writer state = {0, 0, 0};
    for (uint32_t first = 0, end; first < plane->changed_count && out->size - start < plane->count;
         first = end) {
        end = plane->changed_count - first > RUN_BATCH ? first + RUN_BATCH : plane->changed_count;
        const uint32_t runs =
            list_run_ends(plane, first, end, plane->first[state.start * plane->stride], ends);
        state = put_runs(out, plane, state, ends, runs);
    }
    put_runs(out, plane, state, &plane->count, 1);
    return !out->failed && out->size - start < plane->count;
}

static void put_plane(crn_buffer *out, const plane_source *plane) {
    const size_t start = out->size;
    crn_put_byte(out, 0);
    if (try_runs(out, plane)) {
        crn_patch_varint(out, start, out->size - start);
        return;
    }
    if (out->failed)
        return;
    out->size = start;
    crn_put_varint(out, (uint64_t)plane->count + 1);
    uint8_t *bytes = crn_extend(out, plane->count);
    for (size_t i = 0; bytes && i < plane->count; i++)
        bytes[i] = plane->first[i * plane->stride];
}

/* The bits that change anywhere, in up to a word of planes from the one that is given. */
static uint64_t changing_bits(const plane_source *plane, size_t planes_left) {
    if (!plane->changed || plane->stride < PLANE_WORD)
        return UINT64_MAX;
    const size_t back = planes_left < PLANE_WORD ? PLANE_WORD - planes_left : 0;
    uint64_t change = 0;
    for (uint32_t i = 0; i < plane->changed_count; i++)
        change |= word_change(plane->first - back + plane->changed[i] * plane->stride, plane->stride);
    return change >> 8 * back;
}

void crn_put_planes(crn_buffer *out, const uint8_t *cells, uint32_t count, size_t cell_size) {
    crn_buffer changed = {.allocator = out->allocator};
    plane_source plane = {.stride = cell_size, .count = count, .changed_count = count - 1};
    if (list_changed_cells(cells, count, cell_size, &changed)) {
        plane.changed = CRN_ITEMS(&changed, uint32_t);
        plane.changed_count = (uint32_t)CRN_LENGTH(&changed, uint32_t);
    }
    out->failed |= changed.failed;
    uint64_t changing = 0;
    for (size_t offset = 0; offset < cell_size && !out->failed; offset++, changing >>= 8) {
        plane.first = cells + offset;
        if (offset % PLANE_WORD == 0)
            changing = changing_bits(&plane, cell_size - offset);
        const plane_source uniform = {plane.first, cell_size, count, NULL, 0};
        put_plane(out, changing & UINT8_MAX ? &plane : &uniform);
    }
    crn_buffer_free(&changed);
}

crn_plane crn_take_plane(crn_reader *planes, uint32_t count) {
    const crn_span bytes = crn_take_string(planes);
    if (bytes.data && bytes.size == count)
        return crn_plane_of_cells(bytes.data, count, 1);
    crn_plane plane = {.runs = crn_reader_of(bytes), .count = count};
    if (!bytes.data || bytes.size > count)
        crn_reader_fail(&plane.runs);
    return plane;
}

crn_plane crn_plane_of_cells(const uint8_t *first, uint32_t count, size_t cell_size) {
    return (crn_plane){.bytes = first, .stride = cell_size, .count = count};
}

/* After a failure, the present run reaches the last cell. */
CRN_INLINE void take_plane_run(crn_plane *plane) {
    const uint64_t head = crn_take_varint(&plane->runs);
    const uint8_t last = plane->value;
    plane->value = head & RUN_REPEATS_EARLIER ? plane->earlier : (uint8_t)crn_take_little(&plane->runs, 1);
    plane->earlier = last;
    if (head / 2 >= plane->count - plane->end)
        crn_reader_fail(&plane->runs);
    plane->end = plane->runs.failed ? plane->count : plane->end + (uint32_t)(head / 2) + 1;
    if (plane->end == plane->count && crn_left(&plane->runs))
        crn_reader_fail(&plane->runs);
}

uint8_t crn_plane_at(crn_plane *plane, uint32_t cell) {
    if (plane->bytes) {
        plane->end = cell + 1;
        return plane->bytes[cell * plane->stride];
    }
    while (plane->end <= cell)
        take_plane_run(plane);
    return plane->value;
}

/* Sound runs whose heads are one byte, up to the first other run and short of the last. No branch depends on
 * whether one has a literal. */
CRN_INLINE void mark_short_runs(crn_plane *plane, uint8_t *first, size_t cell_size) {
    const uint8_t *at = plane->runs.at;
    size_t start = plane->end;
    unsigned value = plane->value;
    unsigned earlier = plane->earlier;
    /* A word holds several, and shifting it is quicker than waiting for a read at the next one's place. */
    const size_t runs_in_word = PLANE_WORD / 2;
    const size_t most_cells = runs_in_word * LONGEST_SHORT_RUN;
    for (const uint8_t *const end = plane->runs.end;
         end - at > PLANE_WORD && plane->count - start > most_cells;) {
        uint64_t word = crn_load_little(at, PLANE_WORD);
        CRN_UNROLLED
        for (size_t i = 0; i < runs_in_word; i++) {
            if (CRN_UNLIKELY(!(word & 1)))
                goto stop;
            const unsigned repeats = (unsigned)(word / 2 & RUN_REPEATS_EARLIER);
            const unsigned last = value;
            value = earlier ^ ((earlier ^ (unsigned)(word >> 8)) & (repeats - 1));
            earlier = last;
            first[start * cell_size] = (uint8_t)(value ^ last);
            start += (uint8_t)word / 4U + 1;
            at += 2 - repeats;
            word >>= 16 - 8 * repeats;
        }
    }
stop:
    plane->runs.at = at;
    plane->end = (uint32_t)start;
    plane->value = (uint8_t)value;
    plane->earlier = (uint8_t)earlier;
}

/* Gives each cell's byte its difference from the one before, so that a run of any length is one store. */
static bool mark_changes(crn_plane plane, uint8_t *first, size_t cell_size) {
    uint8_t last = 0;
    for (size_t i = 0; plane.bytes && i < plane.count; last = plane.bytes[i++])
        first[i * cell_size] = plane.bytes[i] ^ last;
    while (!plane.bytes && plane.end < plane.count) {
        if (CRN_TAKES_SHORTCUTS)
            mark_short_runs(&plane, first, cell_size);
        const size_t start = plane.end;
        take_plane_run(&plane);
        first[start * cell_size] = plane.value ^ plane.earlier;
    }
    return !plane.runs.failed;
}

/* Turns such differences into values, in `size` neighbouring planes at once. */
CRN_INLINE void carry_changes(uint8_t *at, uint32_t count, size_t cell_size, size_t size) {
    uint64_t value = 0;
    CRN_PARTLY_UNROLLED
    for (uint32_t i = 0; i < count; i++, at += cell_size) {
        uint64_t change = 0;
        memcpy(&change, at, size);
        value ^= change;
        memcpy(at, &value, size);
    }
}

bool crn_expand_planes(crn_span planes, uint32_t count, size_t cell_size, uint8_t *cells) {
    crn_reader reader = crn_reader_of(planes);
    for (size_t offset = 0; offset < cell_size; offset++)
        if (!mark_changes(crn_take_plane(&reader, count), cells + offset, cell_size))
            return false;
    size_t done = 0;
    for (; cell_size - done >= sizeof(uint64_t); done += sizeof(uint64_t))
        carry_changes(cells + done, count, cell_size, sizeof(uint64_t));
    for (; cell_size - done >= sizeof(uint32_t); done += sizeof(uint32_t))
        carry_changes(cells + done, count, cell_size, sizeof(uint32_t));
    for (; done < cell_size; done++)
        carry_changes(cells + done, count, cell_size, 1);
    return !crn_left(&reader);
}

bool crn_planes_fit(crn_span planes, uint32_t count, size_t cell_size) {
    crn_reader reader = crn_reader_of(planes);
    if (!count || !cell_size)
        return false;
    for (size_t offset = 0; offset < cell_size; offset++) {
        const crn_plane plane = crn_take_plane(&reader, count);
        uint8_t every_cell;
        if (!plane.bytes && !mark_changes(plane, &every_cell, 0))
            return false;
    }
    return !crn_left(&reader);
}
