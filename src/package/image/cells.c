#include "package/image/cells.h"

#include "base/error.h"

crn_palette crn_palette_empty(const cairn_allocator *allocator) {
    return (crn_palette){{.allocator = allocator}, {.allocator = allocator}, {.allocator = allocator}};
}

void crn_palette_free(crn_palette *palette) {
    crn_buffer_free(&palette->names);
    crn_dictionary_free(&palette->by_name);
    crn_arena_free(&palette->texts);
}

void crn_palette_append(crn_palette *palette, crn_span key) {
    if (crn_palette_keys(palette).count > CRN_LARGEST_PALETTE)
        return;
    const crn_span copy = {(const uint8_t *)crn_arena_text(&palette->texts, key), key.size};
    if (copy.data)
        crn_put(&palette->names, &copy, sizeof copy);
    if (!copy.data || !crn_dictionary_put(&palette->by_name, copy, crn_palette_keys(palette).count))
        palette->names.failed = true;
}

uint32_t crn_palette_number(crn_palette *palette, crn_span key) {
    if (!key.data)
        return 0;
    const size_t known = crn_dictionary_get(&palette->by_name, key);
    if (known != CRN_ABSENT)
        return (uint32_t)known;
    crn_palette_append(palette, key);
    return crn_palette_keys(palette).count;
}

bool crn_palette_check(const crn_palette *palette, cairn_error *error) {
    if (palette->names.failed)
        return crn_fail_memory(error);
    if (crn_palette_keys(palette).count > CRN_LARGEST_PALETTE)
        return crn_fail(error, CAIRN_ERROR_LIMIT, "a chunk holds at most %d different keys",
                        CRN_LARGEST_PALETTE);
    return true;
}

static bool note_key_column(void *offsets, crn_kind kind, size_t offset) {
    if (kind == CRN_KEY)
        crn_put(offsets, &offset, sizeof offset);
    return true;
}

typedef struct key_renumbering {
    crn_keys old;
    uint16_t *numbers; /* by old number; 0 until the key is used */
    crn_palette renumbered;
} key_renumbering;

static bool renumber_key(key_renumbering *job, uint8_t *place) {
    const uint64_t old = crn_load_packed(place, CRN_KEY);
    crn_span key;
    if (!crn_key_of_number(job->old, old, &key))
        return false;
    if (!job->numbers[old])
        job->numbers[old] = (uint16_t)crn_palette_number(&job->renumbered, key);
    crn_store_packed(place, CRN_KEY, job->numbers[old]);
    return true;
}

bool crn_palette_renumber(crn_palette *palette, const crn_schema *schema, const crn_shape *element,
                          uint8_t *cells, size_t size) {
    const cairn_allocator *allocator = palette->names.allocator;
    key_renumbering job = {crn_palette_keys(palette), NULL, crn_palette_empty(allocator)};
    if (!job.old.count || job.old.count > CRN_LARGEST_PALETTE || palette->names.failed)
        return true;
    crn_buffer offsets = {.allocator = allocator};
    if (size)
        crn_visit_columns(schema, element, note_key_column, &offsets);
    job.numbers = crn_allocate_array(allocator, (size_t)job.old.count + 1, sizeof *job.numbers);
    const size_t column_count = job.numbers ? CRN_LENGTH(&offsets, size_t) : 0;
    const size_t cell_size = crn_cell_size(schema, element);
    bool valid = true;
    for (size_t start = 0; valid && column_count && start < size; start += cell_size)
        for (size_t i = 0; valid && i < column_count; i++)
            valid = renumber_key(&job, cells + start + CRN_ITEMS(&offsets, size_t)[i]);
    job.renumbered.names.failed |= offsets.failed || !job.numbers;
    crn_release(allocator, job.numbers);
    crn_buffer_free(&offsets);
    crn_palette_free(palette);
    *palette = job.renumbered;
    return valid;
}

static bool unpack_scalar(crn_kind kind, const uint8_t *place, crn_keys keys, crn_buffer *out) {
    const uint64_t word = crn_load_packed(place, kind);
    crn_span key;
    if (kind != CRN_KEY) {
        crn_put_scalar(out, kind, word);
        return kind != CRN_BOOL || word <= 1;
    }
    const bool valid = crn_key_of_number(keys, word, &key);
    crn_put_string(out, key);
    return valid;
}

bool crn_cell_unpack(const crn_schema *schema, const crn_shape *shape, const uint8_t *cell, crn_keys keys,
                     crn_buffer *out) {
    if (shape->kind < CRN_STRUCT)
        return unpack_scalar(shape->kind, cell, keys, out);
    if (shape->kind == CRN_LIST && cell[0] != 1) {
        crn_put_varint(out, CRN_LIST_NULL);
        return cell[0] == 0;
    }
    crn_cell_parts part = crn_parts_of(schema, shape);
    const size_t mask = out->size;
    if (shape->kind == CRN_STRUCT)
        for (size_t i = 0; i < crn_mask_size(part.count); i++)
            crn_put_byte(out, 0);
    else
        crn_put_varint(out, (uint64_t)part.count + (shape->kind == CRN_LIST ? CRN_LIST_FIRST_COUNT : 0));
    while (crn_next_part(&part) && !out->failed) {
        if (!crn_is_held(part.shape, cell + part.offset))
            continue;
        if (shape->kind == CRN_STRUCT)
            out->data[mask + part.index / 8] |= (uint8_t)(1U << part.index % 8);
        else if (shape->kind == CRN_ARRAY)
            crn_put_varint(out, 0);
        if (!crn_cell_unpack(schema, part.shape, cell + part.offset, keys, out))
            return false;
    }
    return true;
}

static void skip_unpacked(const crn_cell_packer *packer, const crn_shape *shape, crn_reader *value) {
    crn_skipper skipper = {.schema = packer->schema, .depth_left = UINT32_MAX};
    crn_skip_value(&skipper, value, shape);
}

static bool pack_part(const crn_cell_packer *packer, const crn_shape *shape, crn_reader *value,
                      uint8_t *place);

/* Which of a struct's fields go into the cell. */
typedef enum packed_fields {
    PACK_FLAT_FIELDS,
    PACK_LISTS_TOO
} packed_fields;

static bool pack_fields(const crn_cell_packer *packer, const crn_shape *shape, crn_reader *value,
                        uint8_t *cell, packed_fields wanted) {
    crn_cell_parts part = crn_parts_of(packer->schema, shape);
    const uint8_t *mask = crn_take_mask(value, part.count);
    bool all_held = true;
    while (mask && crn_next_part(&part)) {
        if (!crn_mask_has(mask, part.index))
            continue;
        if (part.shape->packed_size || (part.shape->list_size && wanted == PACK_LISTS_TOO)) {
            all_held &= pack_part(packer, part.shape, value, cell + part.offset);
        } else {
            skip_unpacked(packer, part.shape, value);
            all_held = false;
        }
    }
    return all_held;
}

static void pack_defaults(const crn_cell_packer *packer, const crn_shape *shape, uint8_t *place) {
    if (packer->start == CRN_CELL_FROM_ZERO)
        return;
    if (shape->kind == CRN_STRUCT) {
        crn_reader defaults = crn_reader_of(packer->schema->types[shape->detail].defaults);
        pack_fields(packer, shape, &defaults, place, PACK_FLAT_FIELDS);
    }
    for (size_t i = 0; shape->kind == CRN_ARRAY && i < shape->detail; i++)
        pack_defaults(packer, shape->element, place + i * shape->element->packed_size);
}

/* False if an index is not below `count`. */
static bool pack_entries(const crn_cell_packer *packer, const crn_shape *element, uint32_t count,
                         crn_reader *value, uint8_t *first) {
    bool all_held = true;
    uint64_t next = 0;
    for (size_t left = crn_take_count(value); left; left--) {
        const size_t index = (size_t)crn_take_index(value, &next, UINT32_MAX);
        if (index < count) {
            pack_part(packer, element, value, first + index * element->packed_size);
        } else {
            skip_unpacked(packer, element, value);
            all_held = false;
        }
    }
    return all_held;
}

static bool pack_list(const crn_cell_packer *packer, const crn_shape *shape, crn_reader *value,
                      uint8_t *place) {
    const crn_reader start = *value;
    const uint64_t head = crn_take_varint(value);
    if (head == CRN_LIST_PATCH && place[0])
        return pack_entries(packer, shape->element, shape->usual_length, value, place + CRN_HELD_FLAG_SIZE);
    memset(place, 0, shape->list_size);
    if (head != (uint64_t)shape->usual_length + CRN_LIST_FIRST_COUNT) {
        *value = start;
        skip_unpacked(packer, shape, value);
        return false;
    }
    place[0] = 1;
    for (crn_cell_parts part = crn_parts_of(packer->schema, shape); crn_next_part(&part);) {
        pack_defaults(packer, part.shape, place + part.offset);
        pack_part(packer, part.shape, value, place + part.offset);
    }
    return true;
}

static bool pack_part(const crn_cell_packer *packer, const crn_shape *shape, crn_reader *value,
                      uint8_t *place) {
    switch (shape->kind) {
    case CRN_STRUCT:
        return pack_fields(packer, shape, value, place, PACK_LISTS_TOO);
    case CRN_ARRAY:
        return pack_entries(packer, shape->element, shape->detail, value, place);
    case CRN_LIST:
        return pack_list(packer, shape, value, place);
    case CRN_KEY:
        crn_store_packed(place, CRN_KEY, crn_palette_number(packer->palette, crn_take_string(value)));
        return true;
    default:
        crn_store_packed(place, shape->kind, crn_take_scalar(value, shape->kind));
        return true;
    }
}

void crn_cell_clear(const crn_cell_packer *packer, const crn_shape *element, uint8_t *cell) {
    memset(cell, 0, crn_cell_size(packer->schema, element));
    pack_defaults(packer, element, cell);
}

bool crn_cell_pack(const crn_cell_packer *packer, const crn_shape *element, crn_reader *value,
                   uint8_t *cell) {
    /* An element that is a list starts as null, so a cell says that by not holding it. */
    crn_reader ahead = *value;
    const bool is_null_list = element->kind == CRN_LIST && crn_take_varint(&ahead) == CRN_LIST_NULL;
    return pack_part(packer, element, value, cell) || is_null_list;
}
