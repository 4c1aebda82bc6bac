/* Chunks. What has kept its type is copied a column at a time. Anything else is rewritten as an ordinary
 * value and converted as one, so a chunk survives every change that a record does. */
#include <inttypes.h>

#include "base/error.h"
#include "package/live/decode.h"

bool crn_is_copied(const crn_value_plan *plan) {
    return plan->raw && plan->node->kind != CRN_BOOL && !plan->node->member->is_arm;
}

static bool unpack_to_value(crn_buffer *out, const crn_schema *schema, const crn_shape *shape,
                            const crn_cell *cell, size_t offset) {
    bool valid = true;
    if (shape->kind == CRN_STRUCT) {
        const crn_type *type = &schema->types[shape->detail];
        for (uint32_t left = type->field_count; left; left -= left < 8 ? left : 8)
            crn_put_byte(out, (uint8_t)(left < 8 ? (1U << left) - 1 : 255));
        for (uint32_t i = 0; valid && i < type->field_count; offset += type->fields[i++].shape->packed_size)
            valid = unpack_to_value(out, schema, type->fields[i].shape, cell, offset);
    } else if (shape->kind == CRN_ARRAY) {
        crn_put_varint(out, shape->detail);
        for (size_t i = 0; valid && i < shape->detail; i++) {
            crn_put_varint(out, 0);
            valid =
                unpack_to_value(out, schema, shape->element, cell, offset + i * shape->element->packed_size);
        }
    } else {
        const uint64_t word = crn_load_packed(cell->bytes + offset, shape->kind);
        if (shape->kind != CRN_KEY)
            crn_put_scalar(out, shape->kind, word);
        else if ((valid = word <= cell->palette_count))
            crn_put_string(out, word ? cell->palette[word - 1] : (crn_span){NULL, 0});
    }
    return valid;
}

bool crn_decode_packed(crn_decoder *decoder, const crn_value_plan *plan, const crn_cell *cell, size_t offset,
                       uint8_t *to, const uint8_t *base, crn_frame *frame) {
    /* Decoding may make a prototype that has a chunk of its own, so the buffer is taken for the while. */
    crn_buffer bytes = decoder->cell;
    decoder->cell = (crn_buffer){.allocator = bytes.allocator};
    crn_buffer_clear(&bytes);
    const crn_reader outer = decoder->reader;
    bool decoded = (unpack_to_value(&bytes, decoder->package->schema, plan->shape, cell, offset) ||
                    crn_malformed(decoder, frame)) &&
                   (!bytes.failed || crn_fail_memory(decoder->error));
    decoder->reader = crn_reader_of(crn_buffer_span(&bytes));
    decoded = decoded && crn_decode_value(decoder, plan, to, base, frame);
    decoder->reader = outer;
    if (decoder->cell.data)
        crn_buffer_free(&decoder->cell);
    decoder->cell = bytes;
    return decoded;
}

typedef struct decoded_chunk {
    const crn_value_plan *element;
    crn_grid grid;
    size_t cell_size;
    crn_view view;
    size_t row_step; /* from one of the file's rows to the next, in the view */
    size_t width;    /* of the part that the game has room for */
    size_t height;
    const uint8_t *blank;
    bool copies_whole_cells;
    bool needs_each_cell;
} decoded_chunk;

static void choose_method(const crn_decoder *decoder, decoded_chunk *tiles) {
    const crn_struct_plan *fields = tiles->element->fields;
    if (!fields) {
        tiles->copies_whole_cells = crn_is_copied(tiles->element);
        tiles->needs_each_cell = !tiles->copies_whole_cells;
        return;
    }
    tiles->needs_each_cell = !fields->simple || !fields->file->flat || fields->live->self.traits & CRN_OWNS;
    tiles->copies_whole_cells = tiles->cell_size == tiles->view.stride;
    for (const crn_field_plan *field = fields->fields; field != fields->fields + fields->file->field_count;
         field++) {
        const bool copied = field->member && field->field->shape->packed_size && crn_is_copied(&field->value);
        tiles->needs_each_cell |= field->member ? !copied : decoder->rejects_unknown;
        tiles->copies_whole_cells &= copied && field->offset == field->cell_offset;
    }
}

static void copy_row(const decoded_chunk *tiles, const uint8_t *from, size_t first) {
    const crn_view *view = &tiles->view;
    const crn_struct_plan *fields = tiles->element->fields;
    if (tiles->copies_whole_cells && crn_view_run(view) >= tiles->width) {
        memcpy(crn_view_at(view, first), from, tiles->width * view->stride);
        return;
    }
    for (size_t x = 0; x < tiles->width; x++, from += tiles->cell_size) {
        uint8_t *cell = crn_view_at(view, first + x);
        crn_start_element(view, cell, tiles->copies_whole_cells ? from : tiles->blank);
        for (uint32_t i = 0; fields && i < fields->file->field_count; i++) {
            const crn_field_plan *field = &fields->fields[i];
            const size_t size = field->field->shape->packed_size;
            if (field->member && size && crn_is_copied(&field->value))
                crn_store_native(cell + field->offset, size,
                                 crn_load_native(from + field->cell_offset, size));
        }
    }
}

static bool decode_cell(crn_decoder *decoder, const decoded_chunk *tiles, const crn_cell *cell,
                        bool has_entry, crn_frame *frame) {
    const crn_value_plan *element = tiles->element;
    uint8_t *to = crn_view_at(&tiles->view, frame->index);
    if (element->fields)
        return crn_decode_struct(decoder, element->fields, to, tiles->blank, frame, has_entry, cell);
    if (element->shape->packed_size)
        return crn_decode_packed(decoder, element, cell, 0, to, tiles->blank, frame);
    if (element->shape->kind == CRN_STRUCT)
        return crn_mismatched(decoder, element, frame);
    return has_entry ? crn_decode_value(decoder, element, to, tiles->blank, frame)
                     : crn_decode_absent(decoder, element, element->node, to, tiles->blank, frame);
}

static bool too_large(crn_decoder *decoder, const decoded_chunk *tiles, const crn_frame *frame) {
    crn_error_set(decoder->error, CAIRN_ERROR_RANGE,
                  "its %" PRIu32 " by %" PRIu32 " cells do not fit in %zu by %zu", tiles->grid.width,
                  tiles->grid.height, tiles->view.width, tiles->view.height);
    return crn_fail_in_frame(decoder->context, frame, decoder->error);
}

static bool decode_cells(crn_decoder *decoder, const decoded_chunk *tiles, const crn_span *palette,
                         crn_frame *up) {
    const uint64_t count = (uint64_t)tiles->grid.width * tiles->grid.height;
    size_t left = tiles->element->shape->packed_size ? 0 : crn_take_count(&decoder->reader);
    uint64_t next = 0;
    uint64_t entry = left ? crn_take_index(&decoder->reader, &next, count) : UINT64_MAX;
    crn_frame frame = crn_sequence_frame(up, tiles->view.node, tiles->view.width);
    for (size_t y = 0; y < tiles->height && tiles->needs_each_cell; y++) {
        for (size_t x = 0; x < tiles->width; x++) {
            const size_t index = y * tiles->grid.width + x;
            const crn_cell cell = {tiles->grid.cells.data + index * tiles->cell_size, palette,
                                   tiles->grid.palette_count};
            frame.index = y * tiles->row_step + x;
            if (decoder->reader.failed || !decode_cell(decoder, tiles, &cell, index == entry, &frame))
                return decoder->error->code == CAIRN_OK && crn_malformed(decoder, up);
            if (index == entry)
                entry = --left ? crn_take_index(&decoder->reader, &next, count) : UINT64_MAX;
        }
    }
    return !left || too_large(decoder, tiles, up);
}

/* An array of fixed size may be larger or smaller than the file's. Cells may be cut off only if they are
 * zero. */
static bool fit(crn_decoder *decoder, decoded_chunk *tiles, crn_frame *up) {
    const crn_view *view = &tiles->view;
    const crn_grid *grid = &tiles->grid;
    const bool by_coordinates = view->node->form == CAIRN_I_FORM_TILES || view->height == grid->height;
    tiles->row_step = by_coordinates ? view->width : grid->width;
    tiles->width = by_coordinates && view->width < grid->width ? view->width : grid->width;
    tiles->height = !grid->width                                    ? 0
                    : by_coordinates && view->height < grid->height ? view->height
                                                                    : grid->height;
    if (!by_coordinates && (uint64_t)grid->width * grid->height > view->count)
        return too_large(decoder, tiles, up);
    const size_t row_size = grid->width * tiles->cell_size;
    for (size_t y = 0; row_size && y < grid->height; y++) {
        const size_t used = y < tiles->height ? tiles->width * tiles->cell_size : 0;
        if (!crn_is_zero(grid->cells.data + y * row_size + used, row_size - used))
            return too_large(decoder, tiles, up);
    }
    if (tiles->width * tiles->height == view->count)
        return true;
    for (crn_frame frame = crn_sequence_frame(up, view->node, view->width); frame.index < view->count;
         frame.index++) {
        if (tiles->row_step && frame.index % tiles->row_step < tiles->width &&
            frame.index / tiles->row_step < tiles->height)
            continue;
        const crn_node *element = view->node->element;
        crn_start_element(view, crn_view_at(view, frame.index), element->blank);
        if (!crn_duplicate_value(decoder->allocations, element, crn_view_at(view, frame.index),
                                 element->blank, &frame))
            return false;
    }
    return true;
}

bool crn_decode_grid(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, crn_frame *frame) {
    const crn_node *node = plan->node;
    const bool fixed = crn_is_inline(node) && node->form != CAIRN_I_FORM_COUNTED;
    decoded_chunk tiles = {.element = plan->element,
                           .cell_size = crn_cell_size(decoder->package->schema, plan->shape->element)};
    tiles.grid = crn_take_grid(&decoder->reader, (uint32_t)tiles.cell_size);
    if (decoder->reader.failed)
        return crn_malformed(decoder, frame);
    if (tiles.grid.is_null && !fixed)
        return crn_make_null_sequence(decoder->allocations, node, to, frame) ||
               crn_fail_in_frame(decoder->context, frame, decoder->error);
    /* A list takes the rows one after another. */
    const uint64_t width = fixed          ? 0
                           : node->height ? tiles.grid.width
                                          : (uint64_t)tiles.grid.width * tiles.grid.height;
    if (!(tiles.blank = crn_blank(decoder, plan->element)))
        return false;
    if (!crn_make_sequence(decoder->allocations, node, to, frame, width, node->height ? tiles.grid.height : 1,
                           &tiles.view))
        return crn_fail_in_frame(decoder->context, frame, decoder->error);
    if (!fit(decoder, &tiles, frame))
        return false;
    if (tiles.grid.is_null)
        return true;
    choose_method(decoder, &tiles);
    for (size_t y = 0; y < tiles.height && tiles.width; y++)
        copy_row(&tiles, tiles.grid.cells.data + y * tiles.grid.width * tiles.cell_size, y * tiles.row_step);
    const uint32_t palette_count = tiles.grid.palette_count;
    crn_span *palette =
        palette_count ? crn_allocate_array(decoder->cell.allocator, palette_count, sizeof *palette) : NULL;
    crn_reader names = crn_reader_of(tiles.grid.palette);
    for (uint32_t i = 0; palette && i < palette_count; i++)
        palette[i] = crn_take_string(&names);
    const bool decoded = (palette || !palette_count || crn_fail_memory(decoder->error)) &&
                         decode_cells(decoder, &tiles, palette, frame);
    crn_release(decoder->cell.allocator, palette);
    return decoded;
}
