/* Grids. Cells with no entry are filled a column at a time. A part that has changed its type is rewritten as
 * an ordinary value and converted as one, so a grid survives every change that a record does. */
#include <inttypes.h>

#include "base/error.h"
#include "package/image/cells.h"
#include "package/live/columns.h"
#include "package/live/decode.h"
#include "reflect/memory/allocate.h"

static bool is_copied(const crn_value_plan *plan) {
    return plan->raw && plan->node->kind != CRN_BOOL;
}

bool crn_decode_packed(crn_decoder *decoder, const crn_value_plan *plan, const crn_cell *cell, size_t offset,
                       uint8_t *to, const uint8_t *base, crn_frame *frame) {
    if (is_copied(plan)) {
        memcpy(to, cell->bytes + offset, plan->node->size);
        return true;
    }
    /* Decoding may make a prototype that has a grid of its own, so the buffer is taken for the while. */
    crn_buffer bytes = decoder->cell;
    decoder->cell = (crn_buffer){.allocator = bytes.allocator};
    crn_buffer_clear(&bytes);
    const crn_reader outer = decoder->reader;
    bool decoded =
        crn_cell_unpack(decoder->package->schema, plan->shape, cell->bytes + offset, cell->keys, &bytes);
    if (!decoded)
        crn_malformed(decoder, frame);
    else if (bytes.failed)
        decoded = crn_fail_memory(decoder->error);
    decoder->reader = crn_reader_of(crn_buffer_span(&bytes));
    decoded = decoded && crn_decode_value(decoder, plan, to, base, frame);
    decoder->reader = outer;
    crn_buffer_free(&decoder->cell);
    decoder->cell = bytes;
    return decoded;
}

typedef enum fill_method {
    FILL_BY_COPY, /* the file's cells are the game's, byte for byte */
    FILL_BY_COLUMNS,
    FILL_BY_CELLS
} fill_method;

typedef struct grid_filler {
    crn_decoder *decoder;
    const crn_value_plan *element;
    crn_cells cells;
    size_t cell_size;
    crn_view view;
    crn_frame frame; /* at the cell being filled */
    size_t row_step; /* from one of the file's rows to the next, in the view */
    size_t width;    /* of the part that the game has room for */
    size_t height;
    const uint8_t *blank;
    fill_method method;
} grid_filler;

/* Some cells of the file's, and those of the game's that they go to. */
typedef struct filled_stretch {
    const uint8_t *from;
    uint8_t *to;
    size_t first; /* in the view */
    size_t count;
} filled_stretch;

/* Whether the arms of cells with no entry can wait until the columns have given them their tags. */
static bool arms_can_wait(const grid_filler *fill, const crn_struct_plan *fields) {
    for (uint32_t i = 0; fields->live->has_arms && i < fields->live->member_count; i++) {
        const crn_member *member = &fields->live->members[i];
        const uint32_t field = fields->field_of_member[i];
        const crn_shape *saved = field == CRN_NONE ? NULL : fields->fields[field].value.shape;
        if (member->is_arm &&
            (!crn_is_tagged_number(member) || (saved && (saved->packed_size || saved->list_size)) ||
             !crn_is_zero(fill->blank + member->offset, member->node->size)))
            return false;
    }
    return true;
}

static fill_method choose_fill_method(const grid_filler *fill) {
    const crn_decoder *decoder = fill->decoder;
    const crn_struct_plan *fields = fill->element->fields;
    if (is_copied(fill->element))
        return FILL_BY_COPY;
    if (!fields && fill->element->shape->kind == CRN_STRUCT && !fill->element->shape->packed_size)
        return FILL_BY_CELLS;
    if (decoder->reads_defaults || decoder->poisons.size || decoder->hand_written)
        return FILL_BY_CELLS;
    if (!fields)
        return FILL_BY_COLUMNS;
    if (!arms_can_wait(fill, fields) || fields->live->options.vacant ||
        fill->frame.depth >= decoder->context->host.limits.depth)
        return FILL_BY_CELLS;
    bool is_same = fields->file->flat && !fields->live->has_arms && fill->cell_size == fill->view.stride;
    for (uint32_t i = 0; i < fields->file->field_count; i++) {
        const crn_field_plan *field = &fields->fields[i];
        if (!field->member && decoder->rejects_unknown)
            return FILL_BY_CELLS;
        is_same = is_same && field->member && is_copied(&field->value) && field->offset == field->cell_offset;
    }
    return is_same ? FILL_BY_COPY : FILL_BY_COLUMNS;
}

static bool decode_cell(grid_filler *fill, const uint8_t *from, bool has_entry) {
    crn_decoder *decoder = fill->decoder;
    const crn_value_plan *element = fill->element;
    const crn_cell cell = {from, fill->cells.keys};
    crn_frame *frame = &fill->frame;
    uint8_t *to = crn_view_at(&fill->view, frame->index);
    crn_start_element(&fill->view, to, fill->blank);
    if (element->fields)
        return crn_decode_struct(decoder, element->fields, to, fill->blank, frame, has_entry, &cell);
    if (crn_is_held(element->shape, from))
        return has_entry ? crn_held_twice(decoder, frame)
                         : crn_decode_packed(decoder, element, &cell, 0, to, fill->blank, frame);
    if (element->shape->kind == CRN_STRUCT)
        return crn_mismatched(decoder, element, frame);
    return has_entry ? crn_decode_value(decoder, element, to, fill->blank, frame)
                     : crn_decode_absent(decoder, element, element->node, to, fill->blank, frame);
}

bool crn_held_twice(crn_decoder *decoder, const crn_frame *frame) {
    crn_error_set(decoder->error, CAIRN_ERROR_DAMAGED, "%s", CRN_HELD_TWICE);
    return crn_fail_in_frame(decoder->context, frame, decoder->error);
}

/* One member of the game's cells, or the whole of cells that are not structs. */
typedef struct filled_column {
    const crn_node *node;
    const crn_member *member;   /* NULL for the whole */
    const crn_value_plan *plan; /* NULL if the file lacks it */
    size_t cell_offset;
    size_t offset;
} filled_column;

static bool decode_part(grid_filler *fill, const filled_column *column, filled_stretch stretch,
                        size_t index) {
    const crn_cell cell = {stretch.from + index * fill->cell_size, fill->cells.keys};
    uint8_t *owner = stretch.to + index * fill->view.stride;
    const uint8_t *base = fill->blank + column->offset;
    fill->frame.index = stretch.first + index;
    crn_frame inner = crn_struct_frame(&fill->frame, owner, fill->blank);
    inner.member = column->member;
    crn_frame *frame = column->member ? &inner : &fill->frame;
    if (column->member && column->member->is_arm)
        return crn_decode_absent_arm(fill->decoder, column->plan, frame);
    if (column->plan && crn_is_held(column->plan->shape, cell.bytes + column->cell_offset))
        return crn_decode_packed(fill->decoder, column->plan, &cell, column->cell_offset,
                                 owner + column->offset, base, frame);
    return crn_decode_absent(fill->decoder, column->plan, column->node, owner + column->offset, base, frame);
}

/* Cells have few different keys or names, so each is converted about once in a stretch. */
static bool convert_flat_column(grid_filler *fill, const filled_column *column, filled_stretch stretch) {
    const crn_node *node = column->node;
    const size_t stride = fill->view.stride;
    const uint8_t *from = stretch.from + column->cell_offset;
    uint8_t *to = stretch.to + column->offset;
    const bool is_whole = !crn_bitfield_of(node).bits && node->kind < CRN_STRUCT;
    crn_recent_cells recent = {{0}};
    for (size_t i = 0; i < stretch.count; i++) {
        const size_t earlier =
            crn_recall_cell(&recent, from, fill->cell_size, column->plan->shape->packed_size, i);
        if (earlier != i && is_whole)
            crn_copy_small(to + i * stride, to + earlier * stride, node->size);
        else if (earlier != i)
            crn_copy_described(node, to + i * stride, to + earlier * stride);
        else if (!decode_part(fill, column, stretch, i))
            return false;
    }
    return true;
}

/* Whether the file's lists are the game's, so that each needs only a block and a copy. */
static bool lists_are_copied(const filled_column *column) {
    const crn_node *node = column->node;
    const crn_value_plan *plan = column->plan;
    return plan && plan->shape->list_size && plan->shape->list_size == node->list_size && plan->element &&
           is_copied(plan->element) && !node->member->options.reserve;
}

static bool make_lists(grid_filler *fill, const filled_column *column, filled_stretch stretch) {
    crn_allocation_log *allocations = fill->decoder->allocations;
    const size_t size = column->node->list_size - CRN_HELD_FLAG_SIZE;
    const uint8_t *from = stretch.from + column->cell_offset;
    uint8_t *to = stretch.to + column->offset;
    for (size_t i = 0; i < stretch.count; i++, from += fill->cell_size, to += fill->view.stride) {
        if (from[0] != 1) {
            if (!decode_part(fill, column, stretch, i))
                return false;
            continue;
        }
        uint8_t *block = crn_make_block(allocations, column->node, size);
        if (!block)
            return false;
        crn_copy_small(block, from + CRN_HELD_FLAG_SIZE, size);
        crn_store_pointer(to, block);
    }
    return true;
}

/* Whether a part that cells do not hold needs no more than its baseline's bytes. */
static bool stays_blank(const grid_filler *fill, const filled_column *column) {
    const crn_node *node = column->node;
    if (!(node->traits & CRN_OWNS))
        return true;
    const bool has_length_member = node->capacity || (node->width && node->width->number.size);
    return crn_is_plain_when_zero(node) && !has_length_member &&
           crn_is_zero(fill->blank + column->offset, node->size);
}

/* Whether a value is made only of numbers whose bytes are the game's, however a struct lays them out. */
static bool has_copied_parts(const crn_value_plan *plan) {
    const crn_struct_plan *fields = plan->fields;
    if (plan->shape->kind == CRN_ARRAY)
        return plan->node->form == CAIRN_I_FORM_ARRAY && !plan->node->exists &&
               plan->shape->detail == plan->node->fixed_count && plan->element &&
               has_copied_parts(plan->element);
    if (!fields)
        return is_copied(plan);
    if (!fields->live->is_uniform || fields->file->field_count != fields->live->member_count)
        return false;
    for (uint32_t i = 0; i < fields->file->field_count; i++)
        if (!fields->fields[i].member || !has_copied_parts(&fields->fields[i].value))
            return false;
    return true;
}

static void copy_nested_columns(const grid_filler *fill, const crn_value_plan *plan, uint8_t *to,
                                const uint8_t *from, size_t count) {
    const crn_value_plan *element = plan->element;
    if (plan->fields) {
        for (uint32_t i = 0; i < plan->fields->file->field_count; i++) {
            const crn_field_plan *field = &plan->fields->fields[i];
            copy_nested_columns(fill, &field->value, to + field->offset, from + field->cell_offset, count);
        }
    } else if (element && !is_copied(element)) {
        for (size_t i = 0; i < plan->node->fixed_count; i++)
            copy_nested_columns(fill, element, to + i * element->node->size,
                                from + i * element->shape->packed_size, count);
    } else {
        crn_copy_column(to, fill->view.stride, from, fill->cell_size, plan->node->size, count);
    }
}

static bool fill_column(grid_filler *fill, const filled_column *column, filled_stretch stretch) {
    const bool is_flat = column->plan && column->plan->shape->packed_size;
    const bool has_room = column->plan && column->plan->shape->list_size;
    if (is_flat && has_copied_parts(column->plan)) {
        copy_nested_columns(fill, column->plan, stretch.to + column->offset,
                            stretch.from + column->cell_offset, stretch.count);
        return true;
    }
    if (is_flat && !(column->node->traits & (CRN_OWNS | CRN_FOLLOWS | CRN_POINTS)))
        return convert_flat_column(fill, column, stretch);
    if (lists_are_copied(column))
        return make_lists(fill, column, stretch);
    if (!is_flat && !has_room && stays_blank(fill, column))
        return true;
    for (size_t i = 0; i < stretch.count; i++)
        if (!decode_part(fill, column, stretch, i))
            return false;
    return true;
}

static bool fill_arm_column(grid_filler *fill, const filled_column *column, filled_stretch stretch) {
    for (size_t i = 0; i < stretch.count; i++) {
        const cairn_scope scope = {stretch.to + i * fill->view.stride, NULL};
        if (crn_arm_is_active(column->member, &scope) && !decode_part(fill, column, stretch, i))
            return false;
    }
    return true;
}

static void start_stretch(const grid_filler *fill, filled_stretch stretch) {
    const size_t stride = fill->view.stride;
    if (crn_is_inline(fill->view.node)) {
        for (size_t i = 0; i < stretch.count; i++)
            crn_start_element(&fill->view, stretch.to + i * stride, fill->blank);
        return;
    }
    memcpy(stretch.to, fill->blank, stride);
    for (size_t done = 1; done < stretch.count; done *= 2)
        memcpy(stretch.to + done * stride, stretch.to,
               (done < stretch.count - done ? done : stretch.count - done) * stride);
}

static bool fill_columns(grid_filler *fill, filled_stretch stretch) {
    const crn_struct_plan *fields = fill->element->fields;
    start_stretch(fill, stretch);
    if (!fields)
        return fill_column(fill, &(filled_column){.node = fill->element->node, .plan = fill->element},
                           stretch);
    /* Arms and what owns memory go last, since they may depend on a tag or a length among the others. */
    for (int dependents = 0; dependents < 2; dependents++) {
        for (uint32_t i = 0; i < fields->live->member_count; i++) {
            const crn_member *member = &fields->live->members[i];
            filled_column column = {.node = member->node, .member = member, .offset = member->offset};
            if (fields->field_of_member[i] != CRN_NONE) {
                column.plan = &fields->fields[fields->field_of_member[i]].value;
                column.cell_offset = fields->fields[fields->field_of_member[i]].cell_offset;
            }
            if ((member->is_arm || member->node->traits & CRN_OWNS) != dependents)
                continue;
            if (!(member->is_arm ? fill_arm_column : fill_column)(fill, &column, stretch))
                return false;
        }
    }
    return true;
}

/* Fills the view from `first` up to `end`, with cells that have no entries. */
static bool fill_cells(grid_filler *fill, const uint8_t *from, size_t first, size_t end) {
    if (fill->method == FILL_BY_COPY && fill->view.first && first < end) {
        memcpy(crn_view_at(&fill->view, first), from, (end - first) * fill->cell_size);
        return true;
    }
    while (first < end) {
        const filled_stretch stretch = {from, crn_view_at(&fill->view, first), first,
                                        crn_stretch_length(&fill->view, first, end)};
        if (fill->method == FILL_BY_COPY)
            memcpy(stretch.to, from, stretch.count * fill->cell_size);
        else if (fill->method == FILL_BY_COLUMNS && !fill_columns(fill, stretch))
            return false;
        for (size_t i = 0; fill->method == FILL_BY_CELLS && i < stretch.count; i++) {
            fill->frame.index = first + i;
            if (!decode_cell(fill, from + i * fill->cell_size, false))
                return false;
        }
        from += stretch.count * fill->cell_size;
        first += stretch.count;
    }
    return true;
}

static bool too_large(const grid_filler *fill) {
    crn_decoder *decoder = fill->decoder;
    crn_error_set(decoder->error, CAIRN_ERROR_RANGE,
                  "its %" PRIu32 " by %" PRIu32 " cells do not fit in %zu by %zu", fill->cells.width,
                  fill->cells.height, fill->view.width, fill->view.height);
    return crn_fail_in_frame(decoder->context, fill->frame.up, decoder->error);
}

/* The cells that have entries, in their order. */
typedef struct entry_cursor {
    size_t left;
    uint64_t next;
    uint64_t cell; /* UINT64_MAX after the last */
} entry_cursor;

static bool take_next_entry(const grid_filler *fill, entry_cursor *entries) {
    crn_reader *reader = &fill->decoder->reader;
    entries->cell = UINT64_MAX;
    if (entries->left) {
        entries->left--;
        entries->cell =
            crn_take_index(reader, &entries->next, (uint64_t)fill->cells.width * fill->cells.height);
    }
    return !reader->failed || crn_malformed(fill->decoder, fill->frame.up);
}

/* Fills `count` cells of the view, from `first`, with the file's from `start`. */
static bool fill_row(grid_filler *fill, entry_cursor *entries, size_t start, size_t first, size_t count) {
    const uint8_t *row = fill->cells.bytes.data + start * fill->cell_size;
    size_t done = 0;
    while (entries->cell - start < count) {
        const size_t x = (size_t)(entries->cell - start);
        if (!fill_cells(fill, row + done * fill->cell_size, first + done, first + x))
            return false;
        fill->frame.index = first + x;
        if (!decode_cell(fill, row + x * fill->cell_size, true) || !take_next_entry(fill, entries))
            return false;
        done = x + 1;
    }
    return fill_cells(fill, row + done * fill->cell_size, first + done, first + count);
}

static bool fill_rows(grid_filler *fill) {
    entry_cursor entries = {
        .left = fill->element->shape->packed_size ? 0 : crn_take_count(&fill->decoder->reader)};
    if (!take_next_entry(fill, &entries))
        return false;
    fill->method = choose_fill_method(fill);
    /* Rows that follow each other on both sides are one. */
    const bool is_one_row = fill->width == fill->cells.width && fill->width == fill->row_step;
    const size_t height = is_one_row ? 1 : fill->height;
    const size_t width = is_one_row ? fill->width * fill->height : fill->width;
    for (size_t y = 0; y < height; y++)
        if (!fill_row(fill, &entries, y * fill->cells.width, y * fill->row_step, width))
            return false;
    return entries.cell == UINT64_MAX || too_large(fill);
}

/* An array of fixed size may be larger or smaller than the file's. Cells may be cut off only if they are
 * zero. */
static bool fit_cells_to_view(grid_filler *fill) {
    const crn_view *view = &fill->view;
    const crn_cells *cells = &fill->cells;
    const bool by_coordinates = view->node->form == CAIRN_I_FORM_TILES || view->height == cells->height;
    fill->row_step = by_coordinates ? view->width : cells->width;
    fill->width = by_coordinates && view->width < cells->width ? view->width : cells->width;
    fill->height = by_coordinates && view->height < cells->height ? view->height : cells->height;
    if (!cells->width)
        fill->height = 0;
    if (!by_coordinates && (uint64_t)cells->width * cells->height > view->count)
        return too_large(fill);
    const size_t row_size = cells->width * fill->cell_size;
    const bool is_cut = fill->width < cells->width || fill->height < cells->height;
    for (size_t y = 0; is_cut && row_size && y < cells->height; y++) {
        const size_t used = y < fill->height ? fill->width * fill->cell_size : 0;
        if (!crn_is_zero(cells->bytes.data + y * row_size + used, row_size - used))
            return too_large(fill);
    }
    return true;
}

static bool start_cells_beyond_the_files(grid_filler *fill) {
    const crn_view *view = &fill->view;
    const crn_node *element = view->node->element;
    crn_frame *frame = &fill->frame;
    if (fill->width * fill->height == view->count)
        return true;
    for (frame->index = 0; frame->index < view->count; frame->index++) {
        if (fill->row_step && frame->index % fill->row_step < fill->width &&
            frame->index / fill->row_step < fill->height)
            continue;
        uint8_t *cell = crn_view_at(view, frame->index);
        crn_start_element(view, cell, element->blank);
        if (!crn_duplicate_value(fill->decoder->allocations, element, cell, element->blank, frame))
            return false;
    }
    return true;
}

static bool make_grid(grid_filler *fill, const crn_grid *grid, const crn_node *node, uint8_t *to,
                      crn_frame *frame) {
    crn_decoder *decoder = fill->decoder;
    /* A list takes the rows one after another, and an array of fixed size is already there. */
    uint64_t width = node->height ? grid->width : (uint64_t)grid->width * grid->height;
    if (crn_is_inline(node) && node->form != CAIRN_I_FORM_COUNTED)
        width = 0;
    fill->blank = crn_blank(decoder, fill->element);
    if (!fill->blank)
        return false;
    if (!crn_make_sequence(decoder->allocations, node, to, frame, width, node->height ? grid->height : 1,
                           &fill->view))
        return crn_fail_in_frame(decoder->context, frame, decoder->error);
    fill->frame = crn_sequence_frame(frame, node, fill->view.width);
    return true;
}

static bool fill_grid(grid_filler *fill, const crn_grid *grid, void *room) {
    if (!crn_open_grid(grid, room, &fill->cells))
        return crn_malformed(fill->decoder, fill->frame.up);
    return fit_cells_to_view(fill) && start_cells_beyond_the_files(fill) &&
           (grid->is_null || fill_rows(fill));
}

/* Whether the file's planes are just the bytes of the one block that the game has for the cells. */
static bool expands_in_place(const grid_filler *fill, const crn_grid *grid) {
    const crn_view *view = &fill->view;
    return grid->in_planes && !grid->key_count && view->first && view->width == grid->width &&
           view->height == grid->height && fill->element->shape->packed_size &&
           choose_fill_method(fill) == FILL_BY_COPY;
}

bool crn_decode_grid(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, crn_frame *frame) {
    const crn_node *node = plan->node;
    const cairn_allocator *allocator = &decoder->context->host.allocator;
    const crn_grid grid =
        crn_take_grid(&decoder->reader, crn_cell_size(decoder->package->schema, plan->shape->element));
    if (decoder->reader.failed)
        return crn_malformed(decoder, frame);
    if (grid.is_null && (!crn_is_inline(node) || node->form == CAIRN_I_FORM_COUNTED))
        return crn_make_null_sequence(decoder->allocations, node, to, frame) ||
               crn_fail_in_frame(decoder->context, frame, decoder->error);
    const uint64_t room_size = crn_grid_room(&grid);
    if (!crn_allocations_spend(&decoder->passing, room_size))
        return crn_fail_in_frame(decoder->context, frame, decoder->error);
    grid_filler fill = {.decoder = decoder, .element = plan->element, .cell_size = grid.cell_size};
    if (!make_grid(&fill, &grid, node, to, frame))
        return false;
    if (CRN_TAKES_SHORTCUTS && expands_in_place(&fill, &grid))
        return crn_open_grid(&grid, memset(fill.view.first, 0, (size_t)room_size), &fill.cells) ||
               crn_malformed(decoder, frame);
    void *room = room_size ? crn_allocate_array(allocator, 1, (size_t)room_size) : NULL;
    if (room_size && !room)
        return crn_fail_memory(decoder->error);
    const bool done = fill_grid(&fill, &grid, room);
    crn_release(allocator, room);
    return done;
}
