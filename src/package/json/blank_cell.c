#include "package/json/blank_cell.h"

#include "package/image/cell_parts.h"
#include "reflect/schema/matching.h"

static void copy_blank_parts(const crn_json_blank *blank, const crn_shape *shape, uint8_t *to,
                             const crn_shape *game_shape, const uint8_t *from) {
    if (shape->kind != game_shape->kind || shape->kind > CRN_ARRAY)
        return;
    if (shape->kind < CRN_STRUCT) {
        memcpy(to, from, shape->packed_size);
        return;
    }
    crn_cell_parts part = crn_parts_of(blank->imported, shape);
    crn_cell_parts known = crn_parts_of(blank->game, game_shape);
    while (crn_next_part(&part)) {
        uint32_t index = part.index;
        if (part.type) {
            known = crn_parts_of(blank->game, game_shape);
            index = crn_roll_find(crn_roll_of_fields(known.type), crn_span_of(part.type->fields[index].name));
        }
        bool is_found = false;
        while (!is_found && crn_next_part(&known))
            is_found = known.index == index;
        if (is_found && part.shape->packed_size && known.shape->packed_size)
            copy_blank_parts(blank, part.shape, to + part.offset, known.shape, from + known.offset);
    }
}

bool crn_json_fill_blank(const crn_json_blank *blank, const crn_shape *element, uint8_t *cell) {
    if (element->kind == CRN_ARRAY) {
        for (crn_cell_parts part = crn_parts_of(blank->imported, element); crn_next_part(&part);)
            if (part.shape->packed_size && !crn_json_fill_blank(blank, part.shape, cell + part.offset))
                return false;
    }
    if (element->kind != CRN_STRUCT)
        return true;
    const crn_span name = crn_span_of(blank->imported->types[element->detail].name);
    const crn_shape game_shape = {.kind = CRN_STRUCT, .detail = crn_schema_find_type(blank->game, name)};
    if (game_shape.detail == CRN_NONE)
        return true;
    uint8_t *defaults = crn_allocate(blank->allocator, (size_t)crn_cell_size(blank->game, &game_shape) + 1);
    if (!defaults)
        return false;
    crn_cell_clear(&(crn_cell_packer){blank->game, blank->palette, CRN_CELL_FROM_DEFAULTS}, &game_shape,
                   defaults);
    copy_blank_parts(blank, element, cell, &game_shape, defaults);
    crn_release(blank->allocator, defaults);
    return true;
}
