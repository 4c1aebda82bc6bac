#include "package/tree/codec.h"

#include "base/error.h"

enum {
    FEWEST_SEALED_ELEMENTS = 32
};

typedef struct tree_decoder {
    crn_model *model;
    crn_reader reader;
    crn_references references;
    uint32_t depth_left;
    const crn_references *lasting; /* what `references` is a copy of */
    bool seals_elements;           /* of the outermost value */
} tree_decoder;

static const crn_value *take_tree_value(tree_decoder *in, const crn_shape *shape);

static crn_value *new_value(tree_decoder *in, crn_form form, uint64_t room) {
    crn_value *value = room <= UINT32_MAX ? crn_value_new(in->model, form, room) : NULL;
    if (!value)
        crn_reader_fail(&in->reader);
    return value;
}

static void resolve_reference(tree_decoder *in, crn_dynamic *leaf) {
    if (leaf->ref.kind == CRN_REF_LOCAL && in->references.map) {
        leaf->ref = in->references.map(in->references.user, leaf->ref);
        if (leaf->ref.kind == CRN_REF_NULL)
            leaf->kind = CRN_DYNAMIC_NULL;
    } else if (leaf->ref.kind == CRN_REF_IMPORT) {
        if (leaf->ref.target < in->references.import_count)
            leaf->text = in->references.imports[leaf->ref.target];
        else
            crn_reader_fail(&in->reader);
    }
}

static crn_value *take_leaf(tree_decoder *in, crn_kind kind) {
    crn_value *value = new_value(in, CRN_FORM_DIRECT, 0);
    if (!value)
        return NULL;
    if (kind <= CRN_F64) {
        value->leaf.word = crn_take_scalar(&in->reader, kind);
        if (!crn_kind_holds(kind, value->leaf.word))
            crn_reader_fail(&in->reader);
    } else if (crn_is_stringlike(kind)) {
        value->leaf.text = crn_take_string(&in->reader);
        if (kind == CRN_LINK && value->leaf.text.data && in->references.map_link)
            value->leaf.text = in->references.map_link(in->references.user, value->leaf.text);
    } else if (kind == CRN_DYNAMIC) {
        value->leaf = crn_take_dynamic(&in->reader);
    } else {
        value->leaf.ref = crn_take_ref(&in->reader);
    }
    resolve_reference(in, &value->leaf);
    return value;
}

static crn_value *take_struct(tree_decoder *in, const crn_type *type) {
    const uint8_t *mask = crn_take_mask(&in->reader, type->field_count);
    uint32_t count = 0;
    for (uint32_t i = 0; mask && i < type->field_count; i++)
        count += crn_mask_has(mask, i);
    crn_value *value = mask ? new_value(in, CRN_FORM_DIRECT, count) : NULL;
    for (uint32_t i = 0; value && i < type->field_count && !in->reader.failed; i++)
        if (crn_mask_has(mask, i))
            crn_value_add(value, i, CRN_NO_NAME, take_tree_value(in, type->fields[i].shape));
    return value;
}

static crn_value *take_entries(tree_decoder *in, crn_form form, const crn_shape *element, uint64_t limit) {
    size_t left = crn_take_count(&in->reader);
    crn_value *value = new_value(in, form, left);
    for (uint64_t next = 0; value && left && !in->reader.failed; left--) {
        const uint32_t index = (uint32_t)crn_take_index(&in->reader, &next, limit);
        crn_value_add(value, index, CRN_NO_NAME, take_tree_value(in, element));
    }
    return value;
}

static crn_value *take_list(tree_decoder *in, const crn_shape *element) {
    const uint64_t head = crn_take_varint(&in->reader);
    if (head == CRN_LIST_PATCH)
        return take_entries(in, CRN_FORM_PATCH, element, UINT32_MAX);
    if (head == CRN_LIST_NULL)
        return new_value(in, CRN_FORM_DIRECT, 0);
    const uint64_t count = head - CRN_LIST_FIRST_COUNT;
    crn_value *value = new_value(in, CRN_FORM_FILLED, count <= crn_left(&in->reader) ? count : UINT64_MAX);
    for (uint32_t i = 0; value && i < count && !in->reader.failed; i++)
        crn_value_add(value, i, CRN_NO_NAME, take_tree_value(in, element));
    return value;
}

static crn_value *take_map(tree_decoder *in, const crn_shape *element) {
    size_t left = crn_take_count(&in->reader);
    crn_value *value = new_value(in, CRN_FORM_DIRECT, left);
    for (; value && left && !in->reader.failed; left--) {
        const crn_span name = crn_take_string(&in->reader);
        if (!name.data)
            crn_reader_fail(&in->reader);
        crn_value_add(value, 0, name, take_tree_value(in, element));
    }
    return value;
}

static crn_value *take_grid(tree_decoder *in, const crn_shape *element) {
    const crn_grid grid = crn_take_grid(&in->reader, crn_cell_size(in->model->schema, element));
    if (grid.is_null)
        return new_value(in, CRN_FORM_DIRECT, 0);
    crn_value *value = element->packed_size
                           ? new_value(in, CRN_FORM_FILLED, 0)
                           : take_entries(in, CRN_FORM_FILLED, element, (uint64_t)grid.width * grid.height);
    crn_cells *cells = crn_model_array(in->model, 1, sizeof *cells);
    void *room = crn_model_array(in->model, crn_grid_room(&grid), 1);
    if (!value || !cells || !room || !crn_open_grid(&grid, room, cells))
        return NULL;
    value->cells = cells;
    return value;
}

static uint64_t count_ahead(crn_reader reader, const crn_shape *shape) {
    if (shape->kind != CRN_ARRAY && shape->kind != CRN_LIST)
        return 0;
    const uint64_t head = crn_take_varint(&reader);
    if (shape->kind == CRN_ARRAY)
        return head;
    return head < CRN_LIST_FIRST_COUNT ? 0 : head - CRN_LIST_FIRST_COUNT;
}

static bool stays_sealed(const tree_decoder *in, const crn_shape *shape) {
    if (!in->references.seals)
        return false;
    const bool is_element = in->seals_elements && in->depth_left + 1 == in->model->host->limits.depth;
    return (is_element && shape->kind == CRN_STRUCT) ||
           count_ahead(in->reader, shape) >= FEWEST_SEALED_ELEMENTS;
}

static const crn_value *take_sealed(tree_decoder *in, const crn_shape *shape) {
    const crn_reader start = in->reader;
    crn_skipper skipper = {.schema = in->model->schema, .depth_left = in->depth_left};
    if (!crn_skip_value(&skipper, &in->reader, shape)) {
        crn_skipper_explain(&skipper, in->model->error);
        return NULL;
    }
    const crn_span bytes = {start.at, (size_t)(in->reader.at - start.at)};
    return crn_sealed_new(in->model,
                          (crn_seal){bytes, shape, in->lasting, (uint32_t)count_ahead(start, shape), NULL});
}

static const crn_value *take_unsealed_grid(tree_decoder *in, const crn_shape *element) {
    const bool seals = in->references.seals;
    in->references.seals = false;
    const crn_value *grid = take_grid(in, element);
    in->references.seals = seals;
    return grid;
}

static const crn_value *take_opened_value(tree_decoder *in, const crn_shape *shape) {
    const crn_value *value = NULL;
    if (crn_is_leaf(shape)) {
        value = take_leaf(in, shape->kind);
    } else if (!in->depth_left) {
        crn_error_too_deep(in->model->error, in->model->host->limits.depth);
    } else {
        in->depth_left--;
        value = shape->kind == CRN_STRUCT  ? take_struct(in, &in->model->schema->types[shape->detail])
                : shape->kind == CRN_ARRAY ? take_entries(in, CRN_FORM_DIRECT, shape->element, shape->detail)
                : shape->kind == CRN_LIST  ? take_list(in, shape->element)
                : shape->kind == CRN_MAP   ? take_map(in, shape->element)
                                           : take_unsealed_grid(in, shape->element);
        in->depth_left++;
    }
    if (!value)
        crn_reader_fail(&in->reader);
    return value;
}

static const crn_value *take_tree_value(tree_decoder *in, const crn_shape *shape) {
    return stays_sealed(in, shape) ? take_sealed(in, shape) : take_opened_value(in, shape);
}

static tree_decoder tree_decoder_of(crn_model *model, crn_reader reader, const crn_references *references) {
    return (tree_decoder){
        model,      reader, references ? *references : (crn_references){0}, model->host->limits.depth,
        references, false};
}

static const crn_value *unless_malformed(const tree_decoder *in, const crn_value *value) {
    if (value && !in->reader.failed)
        return value;
    crn_error_set(in->model->error, CAIRN_ERROR_DAMAGED, "its record is malformed");
    return &crn_zero;
}

const crn_value *crn_decode(crn_model *model, const crn_shape *shape, crn_span bytes,
                            const crn_references *references) {
    tree_decoder in = tree_decoder_of(model, crn_reader_of(bytes), references);
    const crn_value *value = take_tree_value(&in, shape);
    return unless_malformed(&in, crn_left(&in.reader) ? NULL : value);
}

const crn_value *crn_decode_next(crn_model *model, const crn_shape *shape, crn_reader *reader,
                                 const crn_references *references) {
    tree_decoder in = tree_decoder_of(model, *reader, references);
    const crn_value *value = take_tree_value(&in, shape);
    *reader = in.reader;
    return unless_malformed(&in, value);
}

const crn_value *crn_decode_sealed(crn_model *model, const crn_seal *seal, crn_opening opening) {
    tree_decoder in = tree_decoder_of(model, crn_reader_of(seal->bytes), seal->references);
    in.references.seals = opening == CRN_OPEN_ONE_LEVEL;
    in.seals_elements = seal->shape->kind != CRN_STRUCT;
    return unless_malformed(&in, take_opened_value(&in, seal->shape));
}

typedef struct tree_encoder {
    crn_buffer *out;
    const crn_schema *schema;
    crn_writer *writer;
} tree_encoder;

static void put_tree_value(const tree_encoder *to, const crn_shape *shape, const crn_value *value);

static void put_leaf(const tree_encoder *to, crn_kind kind, crn_dynamic leaf) {
    if (leaf.ref.kind == CRN_REF_IMPORT && to->writer)
        leaf.ref.target = crn_writer_import(to->writer, leaf.text);
    if (kind <= CRN_F64)
        crn_put_scalar(to->out, kind, leaf.word);
    else if (crn_is_stringlike(kind))
        crn_put_string(to->out, leaf.text);
    else if (kind == CRN_DYNAMIC)
        crn_put_dynamic(to->out, &leaf);
    else
        crn_put_ref(to->out, leaf.ref);
}

static void put_struct(const tree_encoder *to, const crn_type *type, const crn_value *value) {
    uint8_t *mask = crn_extend(to->out, crn_mask_size(type->field_count));
    if (!mask)
        return;
    memset(mask, 0, crn_mask_size(type->field_count));
    for (uint32_t i = 0; i < value->count; i++)
        mask[value->items[i].index / 8] |= (uint8_t)(1U << value->items[i].index % 8);
    for (uint32_t i = 0; i < value->count; i++)
        put_tree_value(to, type->fields[value->items[i].index].shape, value->items[i].value);
}

static void put_items(const tree_encoder *to, const crn_shape *shape, const crn_value *value) {
    const bool is_whole_list = shape->kind == CRN_LIST && value->form == CRN_FORM_FILLED;
    crn_put_varint(to->out, (uint64_t)value->count + (is_whole_list ? CRN_LIST_FIRST_COUNT : 0));
    for (uint32_t i = 0, next = 0; i < value->count; next = value->items[i++].index + 1) {
        if (shape->kind == CRN_MAP)
            crn_put_string(to->out, value->items[i].name);
        else if (!is_whole_list)
            crn_put_varint(to->out, value->items[i].index - next);
        put_tree_value(to, shape->element, value->items[i].value);
    }
}

static void put_tree_value(const tree_encoder *to, const crn_shape *shape, const crn_value *value) {
    if (crn_is_leaf(shape)) {
        put_leaf(to, shape->kind, value->leaf);
    } else if (crn_is_sealed(value)) {
        crn_put(to->out, value->seal->bytes.data, value->seal->bytes.size);
    } else if (shape->kind == CRN_STRUCT) {
        put_struct(to, &to->schema->types[shape->detail], value);
    } else if ((shape->kind == CRN_LIST || shape->kind == CRN_GRID) && value->form == CRN_FORM_DIRECT) {
        crn_put_varint(to->out, CRN_LIST_NULL);
    } else {
        if (value->form == CRN_FORM_PATCH)
            crn_put_varint(to->out, CRN_LIST_PATCH);
        if (value->cells)
            crn_put_grid(to->out, shape->element, value->cells);
        if (!value->cells || !shape->element->packed_size)
            put_items(to, shape, value);
    }
}

void crn_encode(crn_buffer *out, const crn_schema *schema, const crn_shape *shape,
                const crn_value *difference, crn_writer *writer) {
    put_tree_value(&(tree_encoder){out, schema, writer}, shape, difference ? difference : &crn_zero);
}
