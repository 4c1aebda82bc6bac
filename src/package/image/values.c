#include "package/image/values.h"

#include "base/error.h"
#include "reflect/schema/path_syntax.h"

void crn_put_ref(crn_buffer *out, crn_ref ref) {
    if (ref.text.data)
        crn_put_varint(out, ref.kind == CRN_REF_SENTINEL ? CRN_HEAD_OF_SENTINEL : CRN_HEAD_OF_PATH);
    if (ref.kind == CRN_REF_IMPORT)
        crn_put_varint(out, CRN_HEAD_OF_FIRST_IMPORT + 2 * (uint64_t)ref.target);
    else if (ref.kind != CRN_REF_SENTINEL)
        crn_put_varint(out, ref.kind == CRN_REF_LOCAL ? 2 * (uint64_t)ref.target : 0);
    if (ref.text.data)
        crn_put_string(out, ref.text);
}

crn_ref crn_finish_ref(crn_reader *reader, uint64_t head) {
    crn_ref ref = {CRN_REF_SENTINEL, 0, {NULL, 0}};
    bool valid = true;
    if (head != CRN_HEAD_OF_SENTINEL) {
        const uint64_t target_head = head == CRN_HEAD_OF_PATH ? crn_take_varint(reader) : head;
        ref.kind = target_head & 1 ? CRN_REF_IMPORT : CRN_REF_LOCAL;
        const uint64_t target = (target_head & 1 ? target_head - CRN_HEAD_OF_FIRST_IMPORT : target_head) / 2;
        ref.target = (uint32_t)target;
        valid = target_head && target < UINT32_MAX;
    }
    if (head < CRN_HEAD_OF_FIRST_IMPORT) {
        ref.text = crn_take_string(reader);
        valid = valid && ref.text.size;
    }
    if (valid)
        return ref;
    crn_reader_fail(reader);
    return (crn_ref){CRN_REF_NULL, 0, {NULL, 0}};
}

static crn_kind word_kind(crn_dynamic_kind kind) {
    return kind == CRN_DYNAMIC_BOOL ? CRN_BOOL : kind == CRN_DYNAMIC_INTEGER ? CRN_I64 : CRN_F64;
}

void crn_put_dynamic(crn_buffer *out, const crn_dynamic *value) {
    crn_put_varint(out, value->kind);
    if (value->kind == CRN_DYNAMIC_REF)
        crn_put_ref(out, value->ref);
    else if (value->kind >= CRN_DYNAMIC_STRING)
        crn_put_string(out, value->text);
    else if (value->kind != CRN_DYNAMIC_NULL)
        crn_put_scalar(out, word_kind(value->kind), value->word);
}

crn_dynamic crn_take_dynamic(crn_reader *reader) {
    const uint64_t kind = crn_take_varint(reader);
    bool valid = kind <= CRN_DYNAMIC_REF;
    crn_dynamic value = {.kind = valid ? (crn_dynamic_kind)kind : CRN_DYNAMIC_NULL};
    if (value.kind == CRN_DYNAMIC_REF) {
        value.ref = crn_take_ref(reader);
        valid = value.ref.kind != CRN_REF_NULL && !value.ref.text.data;
    } else if (value.kind >= CRN_DYNAMIC_STRING) {
        value.text = crn_take_string(reader);
        valid = value.text.data != NULL;
    } else if (value.kind != CRN_DYNAMIC_NULL) {
        value.word = crn_take_scalar(reader, word_kind(value.kind));
        valid = value.kind != CRN_DYNAMIC_BOOL || value.word <= 1;
    }
    if (!valid)
        crn_reader_fail(reader);
    return reader->failed ? (crn_dynamic){.kind = CRN_DYNAMIC_NULL} : value;
}

bool crn_skipper_explain(const crn_skipper *skipper, cairn_error *error) {
    if (skipper->out_of_memory)
        (void)crn_fail_memory(error);
    else if (skipper->too_deep)
        crn_error_too_deep(error, skipper->depth_left);
    else if (skipper->fault)
        crn_error_set(error, CAIRN_ERROR_DAMAGED, "%s", skipper->fault);
    return skipper->out_of_memory || skipper->too_deep || skipper->fault;
}

static void refuse_value(crn_skipper *skipper, crn_reader *reader, const char *fault) {
    skipper->fault = reader->failed ? skipper->fault : fault;
    crn_reader_fail(reader);
}

static void skip_entries(crn_skipper *skipper, crn_reader *reader, const crn_shape *element, uint64_t limit) {
    uint64_t next = 0;
    for (size_t left = crn_take_count(reader); left && !reader->failed; left--) {
        crn_take_index(reader, &next, limit);
        crn_skip_value(skipper, reader, element);
    }
}

/* `entry` is at the value of a cell's entry. `flags` are those of crn_find_held_flags. */
static bool sets_what_is_held(crn_reader entry, const crn_type *type, crn_plane *flags, uint32_t cell) {
    if (!type)
        return crn_plane_at(flags, cell) != 0;
    const uint8_t *mask = crn_take_mask(&entry, type->field_count);
    for (size_t byte = 0; mask && byte * 8 < type->field_count; byte++) {
        for (unsigned bits = mask[byte]; bits; bits &= bits - 1) {
            const size_t field = byte * 8 + crn_lowest_bit(bits);
            const crn_shape *shape = type->fields[field].shape;
            if (shape->packed_size || (shape->list_size && crn_plane_at(&flags[field], cell)))
                return true;
        }
    }
    return false;
}

static void check_cell_entries(crn_skipper *skipper, crn_reader *reader, const crn_shape *element,
                               const crn_grid *grid) {
    const crn_type *type = element->kind == CRN_STRUCT ? &skipper->schema->types[element->detail] : NULL;
    size_t left = crn_take_count(reader);
    if (!left)
        return;
    crn_plane *flags = crn_allocate_array(skipper->strict, type ? type->field_count : 1, sizeof *flags);
    if (!flags) {
        skipper->out_of_memory = true;
        crn_reader_fail(reader);
        return;
    }
    crn_find_held_flags(skipper->schema, element, grid, flags);
    for (uint64_t next = 0; left && !reader->failed; left--) {
        const uint32_t cell = (uint32_t)crn_take_index(reader, &next, (uint64_t)grid->width * grid->height);
        if (!reader->failed && sets_what_is_held(*reader, type, flags, cell))
            refuse_value(skipper, reader, CRN_HELD_TWICE);
        crn_skip_value(skipper, reader, element);
    }
    crn_release(skipper->strict, flags);
}

static void skip_grid(crn_skipper *skipper, crn_reader *reader, const crn_shape *element) {
    const crn_grid grid = crn_take_grid(reader, crn_cell_size(skipper->schema, element));
    if (skipper->strict && !crn_grid_is_valid(skipper->schema, element, &grid))
        crn_reader_fail(reader);
    if (grid.is_null || element->packed_size)
        return;
    if (skipper->strict && grid.stored.size)
        check_cell_entries(skipper, reader, element, &grid);
    else
        skip_entries(skipper, reader, element, (uint64_t)grid.width * grid.height);
}

static void skip_map(crn_skipper *skipper, crn_reader *reader, const crn_shape *element) {
    const size_t count = crn_take_count(reader);
    const bool checks_names = skipper->strict && count > 1;
    crn_dictionary seen = {.allocator = skipper->strict};
    for (size_t i = 0; i < count && !reader->failed; i++) {
        const crn_span name = crn_take_string(reader);
        if (!name.data) {
            crn_reader_fail(reader);
        } else if (checks_names && !crn_dictionary_put(&seen, name, 0)) {
            skipper->out_of_memory = true;
            crn_reader_fail(reader);
        } else if (checks_names && seen.count == i) {
            refuse_value(skipper, reader, "a map has one name twice");
        }
        crn_skip_value(skipper, reader, element);
    }
    if (checks_names)
        crn_dictionary_free(&seen);
}

static void skip_sequence(crn_skipper *skipper, crn_reader *reader, const crn_shape *shape) {
    if (shape->kind == CRN_GRID) {
        skip_grid(skipper, reader, shape->element);
    } else if (shape->kind == CRN_ARRAY) {
        skip_entries(skipper, reader, shape->element, shape->detail);
    } else if (shape->kind == CRN_MAP) {
        skip_map(skipper, reader, shape->element);
    } else {
        uint64_t head = crn_take_varint(reader);
        if (head == CRN_LIST_PATCH)
            skip_entries(skipper, reader, shape->element, UINT32_MAX);
        for (; head > CRN_LIST_FIRST_COUNT && !reader->failed; head--)
            crn_skip_value(skipper, reader, shape->element);
    }
}

static bool skip_deeper(crn_skipper *skipper, crn_reader *reader) {
    if (!skipper->depth_left) {
        skipper->too_deep = true;
        crn_reader_fail(reader);
        return false;
    }
    skipper->depth_left--;
    return true;
}

bool crn_skip_struct(crn_skipper *skipper, crn_reader *reader, const crn_type *type) {
    const uint8_t *mask = crn_take_mask(reader, type->field_count);
    if (!mask || !skip_deeper(skipper, reader))
        return false;
    for (size_t byte = 0; byte * 8 < type->field_count; byte++)
        for (unsigned bits = mask[byte]; bits; bits &= bits - 1)
            crn_skip_value(skipper, reader, type->fields[byte * 8 + crn_lowest_bit(bits)].shape);
    skipper->depth_left++;
    return !reader->failed;
}

bool crn_skip_value(crn_skipper *skipper, crn_reader *reader, const crn_shape *shape) {
    const crn_kind kind = shape->kind;
    if (kind <= CRN_F64) {
        if (!crn_kind_holds(kind, crn_take_scalar(reader, kind)))
            crn_reader_fail(reader);
    } else if (skipper->take_named && (kind == CRN_KEY || crn_is_reference(kind))) {
        skipper->take_named(skipper->user, reader, kind);
    } else if (crn_is_stringlike(kind)) {
        const crn_span text = crn_take_string(reader);
        if (kind == CRN_LINK && skipper->strict && text.data && !crn_is_link(text))
            refuse_value(skipper, reader, "a link is not of the form package:object");
    } else if (kind == CRN_STRUCT) {
        crn_skip_struct(skipper, reader, &skipper->schema->types[shape->detail]);
    } else if (!crn_is_sequence(kind)) {
        const crn_ref ref = kind == CRN_DYNAMIC ? crn_take_dynamic(reader).ref : crn_take_ref(reader);
        if (ref.kind != CRN_REF_NULL && skipper->see_ref && !skipper->see_ref(skipper->user, shape, ref))
            crn_reader_fail(reader);
    } else if (skip_deeper(skipper, reader)) {
        skip_sequence(skipper, reader, shape);
        skipper->depth_left++;
    }
    return !reader->failed;
}
