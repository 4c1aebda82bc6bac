#include "package/text/cells.h"

crn_palette crn_palette_empty(const cairn_allocator *allocator) {
    return (crn_palette){{.allocator = allocator}, {.allocator = allocator}, {.allocator = allocator}};
}

void crn_palette_free(crn_palette *palette) {
    crn_buffer_free(&palette->keys);
    crn_dictionary_free(&palette->by_name);
    crn_arena_free(&palette->texts);
}

void crn_palette_append(crn_palette *palette, crn_span key) {
    const crn_span copy = {(const uint8_t *)crn_arena_text(&palette->texts, key), key.size};
    if (copy.data)
        crn_put(&palette->keys, &copy, sizeof copy);
    if (!copy.data || !crn_dictionary_put(&palette->by_name, copy, CRN_LENGTH(&palette->keys, crn_span)))
        palette->keys.failed = true;
}

static size_t number_of_key(crn_palette *palette, crn_span key) {
    if (!key.data)
        return 0;
    const size_t known = crn_dictionary_get(&palette->by_name, key);
    if (known != CRN_ABSENT)
        return known;
    crn_palette_append(palette, key);
    return CRN_LENGTH(&palette->keys, crn_span);
}

static bool unpack_struct(const crn_schema *schema, const crn_type *type, const uint8_t *cell,
                          const crn_palette *palette, crn_buffer *out) {
    const size_t mask = out->size;
    for (size_t i = 0; i < crn_mask_size(type->field_count); i++)
        crn_put_byte(out, 0);
    for (uint32_t i = 0; i < type->field_count && !out->failed;
         cell += type->fields[i++].shape->packed_size) {
        if (!type->fields[i].shape->packed_size)
            continue;
        out->data[mask + i / 8] |= (uint8_t)(1 << i % 8);
        if (!crn_cell_unpack(schema, type->fields[i].shape, cell, palette, out))
            return false;
    }
    return true;
}

bool crn_cell_unpack(const crn_schema *schema, const crn_shape *shape, const uint8_t *cell,
                     const crn_palette *palette, crn_buffer *out) {
    if (shape->kind == CRN_STRUCT)
        return unpack_struct(schema, &schema->types[shape->detail], cell, palette, out);
    if (shape->kind == CRN_ARRAY) {
        crn_put_varint(out, shape->detail);
        for (uint32_t i = 0; i < shape->detail; i++, cell += shape->element->packed_size) {
            crn_put_varint(out, 0);
            if (!crn_cell_unpack(schema, shape->element, cell, palette, out))
                return false;
        }
        return true;
    }
    const uint64_t word = crn_load_packed(cell, shape->kind);
    if (shape->kind != CRN_KEY)
        crn_put_scalar(out, shape->kind, word);
    else if (word <= CRN_LENGTH(&palette->keys, crn_span))
        crn_put_string(out, word ? CRN_ITEMS(&palette->keys, crn_span)[word - 1] : (crn_span){NULL, 0});
    else
        return false;
    return true;
}

static bool pack_struct(const crn_schema *schema, const crn_type *type, crn_reader *value,
                        crn_palette *palette, uint8_t *cell) {
    const uint8_t *mask = crn_take_mask(value, type->field_count);
    crn_skipper skipper = {.schema = schema, .depth_left = UINT32_MAX};
    bool all_flat = true;
    for (uint32_t i = 0; mask && i < type->field_count; cell += type->fields[i++].shape->packed_size) {
        const crn_shape *shape = type->fields[i].shape;
        if (!crn_mask_has(mask, i))
            continue;
        all_flat = all_flat && shape->packed_size;
        if (shape->packed_size)
            crn_cell_pack(schema, shape, value, palette, cell);
        else
            crn_skip_value(&skipper, value, shape);
    }
    return all_flat;
}

bool crn_cell_pack(const crn_schema *schema, const crn_shape *shape, crn_reader *value, crn_palette *palette,
                   uint8_t *cell) {
    if (shape->kind == CRN_STRUCT)
        return pack_struct(schema, &schema->types[shape->detail], value, palette, cell);
    if (shape->kind == CRN_ARRAY) {
        uint64_t next = 0;
        for (size_t left = crn_take_count(value); left; left--) {
            const size_t index = (size_t)crn_take_index(value, &next, shape->detail);
            crn_cell_pack(schema, shape->element, value, palette, cell + index * shape->element->packed_size);
        }
        return true;
    }
    const uint64_t word = shape->kind == CRN_KEY ? number_of_key(palette, crn_take_string(value))
                                                 : crn_take_scalar(value, shape->kind);
    crn_store_little(cell, word, crn_kind_size(shape->kind));
    return true;
}

void crn_cell_pack_defaults(const crn_schema *schema, const crn_shape *shape, crn_palette *palette,
                            uint8_t *cell) {
    if (shape->kind == CRN_STRUCT) {
        crn_reader defaults = crn_reader_of(schema->types[shape->detail].defaults);
        crn_cell_pack(schema, shape, &defaults, palette, cell);
    }
    for (size_t i = 0; shape->kind == CRN_ARRAY && i < shape->detail; i++)
        crn_cell_pack_defaults(schema, shape->element, palette, cell + i * shape->element->packed_size);
}

/* A bool or a key within a cell. */
typedef struct spot {
    size_t offset;
    crn_kind kind;
} spot;

static void list_spots(const crn_schema *schema, const crn_shape *shape, size_t offset, crn_buffer *spots) {
    if (shape->kind == CRN_KEY || shape->kind == CRN_BOOL)
        crn_put(spots, &(spot){offset, shape->kind}, sizeof(spot));
    for (size_t i = 0; shape->kind == CRN_ARRAY && i < shape->detail; i++)
        list_spots(schema, shape->element, offset + i * shape->element->packed_size, spots);
    if (shape->kind != CRN_STRUCT)
        return;
    const crn_type *type = &schema->types[shape->detail];
    for (uint32_t i = 0; i < type->field_count; offset += type->fields[i++].shape->packed_size)
        if (type->fields[i].shape->packed_size)
            list_spots(schema, type->fields[i].shape, offset, spots);
}

bool crn_cells_renumber_keys(const crn_schema *schema, const crn_shape *shape, crn_buffer *cells,
                             crn_palette *palette) {
    const size_t cell_size = crn_cell_size(schema, shape);
    const size_t key_count = CRN_LENGTH(&palette->keys, crn_span);
    crn_palette renumbered = crn_palette_empty(cells->allocator);
    crn_buffer spots = {.allocator = cells->allocator};
    if (cells->size)
        list_spots(schema, shape, 0, &spots);
    bool valid = true;
    for (size_t start = 0; valid && spots.size && start < cells->size; start += cell_size) {
        for (size_t i = 0; valid && i < CRN_LENGTH(&spots, spot); i++) {
            const spot place = CRN_ITEMS(&spots, spot)[i];
            uint8_t *bytes = cells->data + start + place.offset;
            const size_t word = (size_t)crn_load_packed(bytes, place.kind);
            valid = word <= (place.kind == CRN_BOOL ? 1 : key_count);
            if (valid && word && place.kind == CRN_KEY)
                crn_store_little(
                    bytes, number_of_key(&renumbered, CRN_ITEMS(&palette->keys, crn_span)[word - 1]), 2);
        }
    }
    renumbered.keys.failed |= spots.failed || palette->keys.failed;
    crn_buffer_free(&spots);
    crn_palette_free(palette);
    *palette = renumbered;
    return valid;
}
