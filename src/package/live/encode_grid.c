/* Grids: the cells are packed a column at a time, and those that have more then get an entry. */
#include "base/error.h"
#include "package/image/cells.h"
#include "package/live/columns.h"
#include "package/live/encode.h"

typedef struct grid_packer {
    crn_encoder *encoder;
    const crn_view *view;
    crn_frame frame; /* at the first cell of the stretch being packed */
    uint8_t *cells;
    size_t cell_size;
    crn_palette palette;
} grid_packer;

static const bool *left_out_of(const crn_encoder *encoder, const crn_class *type) {
    return encoder->walk && encoder->walk->visitor.left_out ? encoder->walk->visitor.left_out[type->id]
                                                            : NULL;
}

static bool is_filtered(const crn_encoder *encoder) {
    return encoder->walk && encoder->walk->visitor.left_out;
}

/* A filter must be asked about each property of a struct. */
static bool packs_as_it_lies(const crn_encoder *encoder, const crn_node *node) {
    return node->is_raw && (node->number.size || !is_filtered(encoder));
}

static bool pack_live_value(grid_packer *pack, const crn_node *node, const uint8_t *value, uint8_t *place);

static bool pack_live_elements(grid_packer *pack, const crn_node *element, size_t count, const uint8_t *first,
                               uint8_t *place) {
    for (size_t i = 0; i < count; i++)
        if (!pack_live_value(pack, element, first + i * element->size, place + i * element->packed_size))
            return false;
    return true;
}

static bool pack_live_list(grid_packer *pack, const crn_node *node, const uint8_t *first, uint8_t *place) {
    memset(place, 0, node->list_size);
    place[0] = first != NULL;
    return !first ||
           pack_live_elements(pack, node->element, node->width->constant, first, place + CRN_HELD_FLAG_SIZE);
}

static size_t flat_size_of(const crn_class *type) {
    size_t size = 0;
    for (uint32_t i = 0; i < type->member_count; i++)
        size += type->members[i].node->packed_size;
    return size;
}

/* What is not saved, because of a filter or a vacancy, is packed as its default. */
static bool pack_live_struct(grid_packer *pack, const crn_class *type, const uint8_t *value, uint8_t *place) {
    const bool *left_out = left_out_of(pack->encoder, type);
    const bool vacant = crn_is_vacant(type, value);
    uint8_t *list_place = place + flat_size_of(type);
    for (uint32_t i = 0; i < type->member_count; i++) {
        const crn_member *member = &type->members[i];
        const crn_node *node = member->node;
        const bool absent = (left_out && left_out[i]) || (vacant && !member->options.when_vacant &&
                                                          !crn_keeps_vacant(member, value, type->defaults));
        const uint8_t *source = (absent ? type->defaults : value) + member->offset;
        if (node->packed_size && !pack_live_value(pack, node, source, place))
            return false;
        if (node->list_size &&
            !pack_live_list(pack, node, absent ? NULL : crn_load_pointer(source), list_place))
            return false;
        place += node->packed_size;
        list_place += node->list_size;
    }
    return true;
}

static bool pack_live_key(grid_packer *pack, const crn_node *node, const uint8_t *value, uint8_t *place) {
    crn_span name;
    if (!crn_read_text(pack->encoder, node, value, &name))
        return false;
    crn_store_packed(place, CRN_KEY, crn_palette_number(&pack->palette, name));
    return crn_palette_check(&pack->palette, pack->encoder->error);
}

static bool pack_live_value(grid_packer *pack, const crn_node *node, const uint8_t *value, uint8_t *place) {
    uint64_t word;
    if (packs_as_it_lies(pack->encoder, node)) {
        memcpy(place, value, node->size);
        return true;
    }
    switch (node->kind) {
    case CRN_STRUCT:
        return pack_live_struct(pack, node->target, value, place);
    case CRN_ARRAY:
        return pack_live_elements(pack, node->element, node->fixed_count, value, place);
    case CRN_LIST:
        return pack_live_list(pack, node, crn_load_pointer(value), place);
    case CRN_KEY:
        return pack_live_key(pack, node, value, place);
    default:
        if (!crn_read_scalar(pack->encoder, node, value, &word))
            return false;
        crn_store_packed(place, node->kind, word);
        return true;
    }
}

/* One part of each cell of a stretch, in the game's memory and packed. */
typedef struct packed_column {
    const crn_node *node;
    const uint8_t *from;
    uint8_t *to;
    size_t count;
} packed_column;

CRN_INLINE void gather_lists_of_size(const grid_packer *pack, packed_column column, size_t size) {
    const size_t stride = pack->view->stride;
    const size_t cell_size = pack->cell_size;
    for (; column.count; column.count--, column.from += stride, column.to += cell_size) {
        const uint8_t *first = crn_load_pointer(column.from);
        column.to[0] = first != NULL;
        if (first)
            memcpy(column.to + CRN_HELD_FLAG_SIZE, first, size);
        else
            memset(column.to + CRN_HELD_FLAG_SIZE, 0, size);
    }
}

static void gather_lists(const grid_packer *pack, packed_column column) {
    const size_t size = column.node->list_size - CRN_HELD_FLAG_SIZE;
#define GATHER(constant) gather_lists_of_size(pack, column, constant)
    CRN_WITH_CONSTANT_SIZE(size, GATHER);
#undef GATHER
}

/* Whether equal bytes are sure to be packed alike. A callback may look beyond them. */
static bool can_remember_packing(const crn_node *node) {
    return node->kind == CRN_KEY || node->number.size;
}

/* Cells have few different keys, so each is looked up about once in a stretch. */
static bool convert_column(grid_packer *pack, packed_column column) {
    const crn_node *node = column.node;
    const size_t stride = pack->view->stride;
    const bool remembers = can_remember_packing(node);
    crn_recent_cells recent = {{0}};
    for (size_t i = 0; i < column.count; i++) {
        const uint8_t *from = column.from + i * stride;
        uint8_t *to = column.to + i * pack->cell_size;
        const size_t earlier = remembers ? crn_recall_cell(&recent, column.from, stride, node->size, i) : i;
        if (earlier != i) {
            crn_copy_small(to, column.to + earlier * pack->cell_size, node->packed_size);
        } else if (!pack_live_value(pack, node, from, to)) {
            pack->frame.index += i;
            return crn_fail_in_frame(pack->encoder->context, &pack->frame, pack->encoder->error);
        }
    }
    return true;
}

static bool pack_column(grid_packer *pack, packed_column column) {
    const crn_node *node = column.node;
    if (packs_as_it_lies(pack->encoder, node))
        crn_copy_column(column.to, pack->cell_size, column.from, pack->view->stride, node->size,
                        column.count);
    else if (node->list_size && packs_as_it_lies(pack->encoder, node->element))
        gather_lists(pack, column);
    else
        return convert_column(pack, column);
    return true;
}

static bool pack_stretch(grid_packer *pack, const uint8_t *first, size_t count) {
    const crn_node *element = pack->view->node->element;
    const crn_class *type = element->kind == CRN_STRUCT ? element->target : NULL;
    uint8_t *place = pack->cells + pack->frame.index * pack->cell_size;
    if (!type || type->options.vacant || left_out_of(pack->encoder, type) ||
        packs_as_it_lies(pack->encoder, element))
        return pack_column(pack, (packed_column){element, first, place, count});
    uint8_t *list_place = place + flat_size_of(type);
    for (uint32_t i = 0; i < type->member_count; i++) {
        const crn_node *node = type->members[i].node;
        const packed_column column = {node, first + type->members[i].offset,
                                      node->list_size ? list_place : place, count};
        if ((node->packed_size || node->list_size) && !pack_column(pack, column))
            return false;
        place += node->packed_size;
        list_place += node->list_size;
    }
    return true;
}

/* The bytes of a cell that decide whether it needs an entry: if they are its baseline's, it does not. */
typedef struct loose_bytes {
    crn_buffer spans; /* loose_span */
    const uint8_t *blank;
    bool decide; /* if not, every cell has to be encoded to find out */
} loose_bytes;

typedef struct loose_span {
    size_t offset;
    size_t size;
} loose_span;

static void add_loose_span(loose_bytes *loose, size_t offset, size_t size) {
    const loose_span *spans = CRN_ITEMS(&loose->spans, loose_span);
    for (size_t i = 0; i < CRN_LENGTH(&loose->spans, loose_span); i++)
        if (spans[i].offset == offset && spans[i].size == size)
            return;
    crn_put(&loose->spans, &(loose_span){offset, size}, sizeof(loose_span));
}

static void add_loose_node(loose_bytes *loose, const crn_node *node, size_t offset);

static void add_loose_member(loose_bytes *loose, const crn_member *member, size_t owner) {
    const cairn_extent *const extents[] = {member->node->width, member->node->capacity};
    const cairn_tag *tag = member->options.tag;
    loose->decide &= (!member->is_arm || crn_is_tagged_number(member)) && !member->options.always;
    if (tag)
        add_loose_span(loose, owner + tag->offset, tag->number.size);
    add_loose_node(loose, member->node, owner + member->offset);
    for (size_t i = 0; i < CRN_COUNT(extents); i++)
        if (extents[i] && extents[i]->number.size)
            add_loose_span(loose, owner + extents[i]->offset, extents[i]->number.size);
}

static void add_loose_node(loose_bytes *loose, const crn_node *node, size_t offset) {
    if (node->form == CAIRN_I_FORM_STRUCT) {
        loose->decide &= node->target->is_uniform;
        for (uint32_t i = 0; i < node->target->member_count; i++)
            add_loose_member(loose, &node->target->members[i], offset);
        return;
    }
    const bool is_array = node->form == CAIRN_I_FORM_ARRAY && node->kind == CRN_ARRAY;
    const crn_node *part = is_array ? node->element : node;
    if (!crn_is_plain_when_zero(part))
        loose->decide = false;
    else if (part->traits & (CRN_FOLLOWS | CRN_POINTS | CRN_OWNS))
        loose->decide &= crn_is_zero(loose->blank + offset, node->size);
    add_loose_span(loose, offset, node->size);
}

static void find_loose_bytes(loose_bytes *loose, const crn_node *element) {
    if (element->kind != CRN_STRUCT) {
        if (!element->list_size)
            add_loose_node(loose, element, 0);
        return;
    }
    loose->decide &= !element->target->options.vacant;
    for (uint32_t i = 0; i < element->target->member_count; i++) {
        const crn_member *member = &element->target->members[i];
        /* A list is either held or null, and null needs no entry if the baseline's is null too. */
        if (member->node->list_size)
            loose->decide &= !member->options.always && !crn_load_pointer(loose->blank + member->offset);
        else if (!member->node->packed_size)
            add_loose_member(loose, member, 0);
    }
}

/* The first cell of a stretch, from `index` on, that may need an entry; `count` if there is none. */
static size_t next_loose_cell(const loose_bytes *loose, const uint8_t *first, size_t stride, size_t index,
                              size_t count) {
    if (!loose->decide)
        return index;
    const loose_span *spans = CRN_ITEMS(&loose->spans, loose_span);
    const size_t span_count = CRN_LENGTH(&loose->spans, loose_span);
    if (span_count == 1 && spans[0].size == sizeof(void *)) {
        const uint8_t *blank = crn_load_pointer(loose->blank + spans[0].offset);
        while (index < count && crn_load_pointer(first + index * stride + spans[0].offset) == blank)
            index++;
        return index;
    }
    for (; span_count && index < count; index++)
        for (size_t i = 0; i < span_count; i++)
            if (!crn_equal_small(first + index * stride + spans[i].offset, loose->blank + spans[i].offset,
                                 spans[i].size))
                return index;
    return count;
}

/* Packs every cell, and lists as uint32_t those that may need an entry, while each stretch is in the cache.
 */
static bool pack_all_cells(grid_packer *pack, crn_buffer *candidates) {
    const crn_view *view = pack->view;
    const crn_node *element = view->node->element;
    loose_bytes loose = {{.allocator = candidates->allocator}, crn_blank_of(pack->encoder, element), true};
    if (!element->packed_size)
        find_loose_bytes(&loose, element);
    bool packed = true;
    for (size_t start = 0, count; packed && start < view->count; start += count) {
        const uint8_t *first = crn_view_at(view, start);
        count = crn_stretch_length(view, start, view->count);
        pack->frame.index = start;
        packed = !pack->cell_size || pack_stretch(pack, first, count);
        for (size_t i = 0; (i = next_loose_cell(&loose, first, view->stride, i, count)) < count; i++)
            crn_put(candidates, &(uint32_t){(uint32_t)(start + i)}, sizeof(uint32_t));
    }
    candidates->failed |= loose.spans.failed;
    crn_buffer_free(&loose.spans);
    return packed;
}

/* The shape that a member's node, or an element of one, has in the schema. */
static const crn_shape *shape_of_node(const crn_closure *closure, const crn_node *node) {
    const crn_member *member = node->member;
    const crn_type *owner = &closure->schema.types[crn_closure_type(closure, member->owner)];
    const crn_shape *shape = owner->fields[member - member->owner->members].shape;
    for (const crn_node *outer = member->node; outer != node; outer = outer->element)
        shape = shape->element;
    return shape;
}

static bool put_packed_cells(crn_encoder *encoder, const crn_view *view, const crn_shape *element,
                             crn_frame *up, crn_buffer *candidates) {
    const cairn_allocator *allocator = encoder->out->allocator;
    grid_packer pack = {.encoder = encoder,
                        .view = view,
                        .frame = crn_sequence_frame(up, view->node, view->width),
                        .cell_size = crn_cell_size(&encoder->closure->schema, element),
                        .palette = crn_palette_empty(allocator)};
    const uint64_t size = (uint64_t)view->count * pack.cell_size;
    pack.cells = size < SIZE_MAX / 2 ? crn_allocate(allocator, (size_t)size) : NULL;
    if (!pack.cells)
        return crn_fail_memory(encoder->error);
    bool packed = pack_all_cells(&pack, candidates);
    if (packed) {
        crn_palette_renumber(&pack.palette, &encoder->closure->schema, element, pack.cells, (size_t)size);
        packed = crn_palette_check(&pack.palette, encoder->error);
    }
    const crn_cells cells = {(uint32_t)view->width,
                             (uint32_t)view->height,
                             crn_palette_keys(&pack.palette),
                             {pack.cells, (size_t)size}};
    if (packed)
        crn_put_grid(encoder->out, element, &cells);
    crn_release(allocator, pack.cells);
    crn_palette_free(&pack.palette);
    return packed && (!candidates->failed || crn_fail_memory(encoder->error));
}

static crn_outcome encode_cell_entry(crn_encoder *encoder, const crn_view *view, crn_frame *frame) {
    const crn_node *element = view->node->element;
    const uint8_t *cell = crn_view_at(view, frame->index);
    const uint8_t *blank = crn_blank_of(encoder, element);
    if (element->kind == CRN_STRUCT)
        return crn_encode_struct(encoder, element->target, cell, blank, frame, true);
    return crn_cell_holds(element, cell) ? CRN_SAME : crn_encode_value(encoder, element, cell, blank, frame);
}

static bool put_cell_entries(crn_encoder *encoder, const crn_view *view, const crn_buffer *candidates,
                             crn_frame *up) {
    crn_buffer *out = encoder->out;
    const size_t position = out->size;
    size_t count = 0;
    size_t next = 0;
    crn_put_byte(out, 0);
    crn_frame frame = crn_sequence_frame(up, view->node, view->width);
    for (size_t i = 0; i < CRN_LENGTH(candidates, uint32_t); i++) {
        const size_t start = out->size;
        frame.index = CRN_ITEMS(candidates, uint32_t)[i];
        crn_put_varint(out, frame.index - next);
        const crn_outcome outcome = encode_cell_entry(encoder, view, &frame);
        if (outcome == CRN_FAILED)
            return false;
        if (outcome == CRN_SAME) {
            crn_take_back(encoder, start);
            continue;
        }
        next = frame.index + 1;
        count++;
    }
    crn_patch_varint(out, position, count);
    return true;
}

bool crn_encode_grid(crn_encoder *encoder, const crn_view *view, crn_frame *up) {
    const crn_node *element = view->node->element;
    if (view->is_null) {
        crn_put_null_grid(encoder->out);
        return true;
    }
    if (view->node->layout != CAIRN_GRID_FLAT && !crn_check_rows(view, encoder->error))
        return crn_fail_in_frame(encoder->context, up, encoder->error);
    if (view->first && packs_as_it_lies(encoder, element)) {
        const crn_cells cells = {.width = (uint32_t)view->width,
                                 .height = (uint32_t)view->height,
                                 .bytes = {view->first, view->count * view->stride}};
        crn_put_grid(encoder->out, shape_of_node(encoder->closure, element), &cells);
        return true;
    }
    crn_buffer candidates = {.allocator = encoder->out->allocator};
    bool done = put_packed_cells(encoder, view, shape_of_node(encoder->closure, element), up, &candidates);
    if (done && !element->packed_size)
        done = put_cell_entries(encoder, view, &candidates, up);
    crn_buffer_free(&candidates);
    return done;
}
