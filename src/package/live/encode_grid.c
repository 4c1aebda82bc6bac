/* Chunks: the flat part of each cell packed, then entries for the cells that have more. */
#include "base/error.h"
#include "package/live/encode.h"

typedef struct packer {
    crn_encoder *encoder;
    crn_buffer cells;
    crn_buffer palette;
    crn_map index_by_address;
} packer;

static bool pack_key(packer *pack, const crn_node *node, const uint8_t *value, uint64_t *word) {
    const uintptr_t address = (uintptr_t)crn_load_pointer(value);
    *word = address ? crn_map_get(&pack->index_by_address, address) : 0;
    if (*word != CRN_ABSENT)
        return true;
    crn_span name;
    *word = pack->index_by_address.count + 1;
    if (*word > CRN_LARGEST_PALETTE)
        return crn_fail(pack->encoder->error, CAIRN_ERROR_LIMIT, "a chunk holds at most %d different keys",
                        CRN_LARGEST_PALETTE);
    if (!crn_read_text(pack->encoder, node, value, &name))
        return false;
    crn_put_string(&pack->palette, name);
    return crn_map_put(&pack->index_by_address, address, (size_t)*word) ||
           crn_fail_memory(pack->encoder->error);
}

static bool is_filtered(const crn_encoder *encoder) {
    return encoder->walk && encoder->walk->visitor.left_out;
}

static bool pack_value(packer *pack, const crn_node *node, const uint8_t *value) {
    /* A filter must be asked about each property of a struct. */
    if (node->is_raw && (node->number.size || !is_filtered(pack->encoder))) {
        crn_put(&pack->cells, value, node->size);
    } else if (node->kind == CRN_STRUCT) {
        const bool *left_out =
            is_filtered(pack->encoder) ? pack->encoder->walk->visitor.left_out[node->target->id] : NULL;
        const bool vacant = crn_is_vacant(node->target, value);
        for (uint32_t i = 0; i < node->target->member_count; i++) {
            const crn_member *member = &node->target->members[i];
            const bool absent =
                (left_out && left_out[i]) || (vacant && !member->options.when_vacant &&
                                              !crn_keeps_vacant(member, value, node->target->defaults));
            const uint8_t *source = absent ? node->target->defaults : value;
            if (member->node->packed_size && !pack_value(pack, member->node, source + member->offset))
                return false;
        }
    } else if (node->kind == CRN_ARRAY) {
        for (size_t i = 0; i < node->fixed_count; i++)
            if (!pack_value(pack, node->element, value + i * node->element->size))
                return false;
    } else {
        uint64_t word;
        if (!(node->kind == CRN_KEY ? pack_key(pack, node, value, &word)
                                    : crn_read_scalar(pack->encoder, node, value, &word)))
            return false;
        crn_put_little(&pack->cells, word, crn_kind_size(node->kind));
    }
    return true;
}

static bool put_cells(crn_encoder *encoder, const crn_view *view, crn_frame *up) {
    const crn_node *element = view->node->element;
    crn_grid grid = {.width = (uint32_t)view->width, .height = (uint32_t)view->height};
    if (element->is_raw && !is_filtered(encoder)) {
        crn_put_grid(encoder->out, &grid);
        for (size_t i = 0, run = crn_view_run(view); i < view->count; i += run)
            crn_put(encoder->out, crn_view_at(view, i), run * view->stride);
        return true;
    }
    const crn_buffer empty = {.allocator = encoder->out->allocator};
    packer pack = {encoder, empty, empty, {.allocator = empty.allocator}};
    bool packed = true;
    for (crn_frame frame = crn_sequence_frame(up, view->node, view->width);
         packed && frame.index < view->count && (element->packed_size || element->kind == CRN_STRUCT);
         frame.index++)
        packed = pack_value(&pack, element, crn_view_at(view, frame.index)) ||
                 crn_fail_in_frame(encoder->context, &frame, encoder->error);
    grid.palette_count = (uint32_t)pack.index_by_address.count;
    grid.palette = crn_buffer_span(&pack.palette);
    grid.cells = crn_buffer_span(&pack.cells);
    crn_put_grid(encoder->out, &grid);
    packed = packed && ((!pack.cells.failed && !pack.palette.failed) || crn_fail_memory(encoder->error));
    crn_buffer_free(&pack.cells);
    crn_buffer_free(&pack.palette);
    crn_map_free(&pack.index_by_address);
    return packed;
}

bool crn_encode_grid(crn_encoder *encoder, const crn_view *view, crn_frame *up) {
    crn_buffer *out = encoder->out;
    const crn_node *element = view->node->element;
    if (view->is_null) {
        crn_put_grid(out, &(crn_grid){.is_null = true});
        return true;
    }
    if (view->node->layout != CAIRN_GRID_FLAT && !crn_check_rows(view, encoder->error))
        return crn_fail_in_frame(encoder->context, up, encoder->error);
    if (!put_cells(encoder, view, up))
        return false;
    if (element->packed_size)
        return true;
    const uint8_t *blank = crn_blank_of(encoder, element);
    const size_t position = out->size;
    size_t count = 0;
    size_t next = 0;
    crn_put_byte(out, 0);
    for (crn_frame frame = crn_sequence_frame(up, view->node, view->width); frame.index < view->count;
         frame.index++) {
        const size_t start = out->size;
        const uint8_t *cell = crn_view_at(view, frame.index);
        crn_put_varint(out, frame.index - next);
        const crn_outcome outcome =
            element->kind == CRN_STRUCT
                ? crn_encode_struct(encoder, element->target, cell, blank, &frame, true)
                : crn_encode_value(encoder, element, cell, blank, &frame);
        if (outcome == CRN_FAILED)
            return false;
        out->size = outcome == CRN_SAME ? start : out->size;
        next = outcome == CRN_SAME ? next : frame.index + 1;
        count += outcome == CRN_CHANGED;
    }
    crn_patch_varint(out, position, count);
    return true;
}
