#include "package/tree/convert.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "package/tree/baseline.h"
#include "package/tree/cells.h"

static uint32_t find_by_any_name(const crn_dictionary *names, const char *name, const char *was) {
    size_t index = crn_dictionary_get(names, crn_span_of(name));
    for (crn_span word; index == CRN_ABSENT && crn_next_word(&was, &word);)
        index = crn_dictionary_get(names, word);
    return (uint32_t)index;
}

uint32_t crn_match_type(const crn_schema *schema, const crn_type *other) {
    uint32_t index = find_by_any_name(&schema->type_by_name, other->name, other->was);
    for (uint32_t i = 0; index == CRN_NONE && i < schema->type_count; i++)
        if (crn_has_word(schema->types[i].was, crn_span_of(other->name)))
            index = i;
    return index;
}

uint32_t crn_match_field(const crn_type *type, const crn_field *other) {
    uint32_t index = find_by_any_name(&type->by_name, other->name, other->was);
    for (uint32_t i = 0; index == CRN_NONE && i < type->field_count; i++)
        if (crn_has_word(type->fields[i].was, crn_span_of(other->name)))
            index = i;
    return index;
}

uint32_t crn_match_enum_name(const crn_enum *names, const crn_enum_name *other) {
    uint32_t index = find_by_any_name(&names->by_name, other->name, other->was);
    for (uint32_t i = 0; index == CRN_NONE && i < names->count; i++)
        if (crn_has_word(names->names[i].was, crn_span_of(other->name)))
            index = i;
    return index;
}

crn_converter crn_converter_of(crn_model *from, crn_model *to) {
    const cairn_allocator *allocator = &to->host->allocator;
    return (crn_converter){from, to, {.allocator = allocator}, {.allocator = allocator}};
}

void crn_converter_free(crn_converter *converter) {
    crn_map_free(&converter->pairings);
    crn_buffer_free(&converter->sources);
}

static const crn_value *refuse_conversion(const crn_converter *job, const crn_shape *from,
                                          const crn_shape *to, cairn_code code) {
    crn_buffer text = {.allocator = &job->to->host->allocator};
    crn_put_text(&text, code == CAIRN_ERROR_TYPE ? "a value of type " : "this value of type ");
    crn_put_shape(&text, job->from->schema, from);
    crn_put_text(&text, code == CAIRN_ERROR_TYPE ? " cannot become " : " does not fit in ");
    crn_put_shape(&text, job->to->schema, to);
    crn_error_set(job->to->error, code, "%s", crn_buffer_text(&text));
    crn_buffer_free(&text);
    return &crn_zero;
}

static uint64_t value_of_name(const crn_converter *job, const crn_enum *to, const crn_enum_name *name) {
    const uint32_t index = crn_match_enum_name(to, name);
    if (index != CRN_NONE)
        return to->names[index].value;
    return crn_fail(job->to->error, CAIRN_ERROR_UNKNOWN, "%s has no name \"%s\"", to->name, name->name);
}

/* A number or a bit that has no name keeps its value. */
static uint64_t translate_names(const crn_converter *job, const crn_enum *from, const crn_enum *to,
                                uint64_t word) {
    const size_t exact = crn_map_get(&from->by_value, word);
    if (!from->is_flags)
        return exact == CRN_ABSENT ? word : value_of_name(job, to, &from->names[exact]);
    uint64_t result = 0;
    for (uint32_t i = 0; word && i < from->count; i++) {
        const uint64_t mask = from->names[i].value;
        if (mask && (word & mask) == mask) {
            result |= value_of_name(job, to, &from->names[i]);
            word &= ~mask;
        }
    }
    return result | word;
}

double crn_real_of(crn_kind kind, uint64_t word) {
    const uint32_t half = (uint32_t)word;
    float narrow;
    double wide;
    memcpy(&narrow, &half, sizeof narrow);
    memcpy(&wide, &word, sizeof wide);
    return kind == CRN_F32       ? (double)narrow
           : kind == CRN_F64     ? wide
           : crn_is_signed(kind) ? (double)(int64_t)word
                                 : (double)word;
}

/* The nearest word of `kind`, or 0 if there is none. */
static uint64_t word_of(crn_kind kind, double real) {
    uint64_t word = 0;
    if (kind == CRN_F64) {
        memcpy(&word, &real, sizeof word);
    } else if (kind == CRN_F32) {
        const float narrow = (float)real;
        uint32_t half;
        memcpy(&half, &narrow, sizeof half);
        word = half;
    } else if (crn_is_signed(kind)) {
        word = real >= -0x1p63 && real < 0x1p63 ? (uint64_t)(int64_t)real : 0;
    } else if (real >= 0 && real < 0x1p64) {
        word = (uint64_t)real;
    }
    return word;
}

static const crn_value *convert_number(const crn_converter *job, const crn_shape *from,
                                       const crn_value *value, const crn_shape *to) {
    uint64_t word = value->leaf.word;
    bool exact = true;
    if (crn_has_names(from) && crn_has_names(to)) {
        word = translate_names(job, &job->from->schema->enums[from->detail],
                               &job->to->schema->enums[to->detail], word);
    } else if (!crn_is_float(from->kind) && !crn_is_float(to->kind)) {
        exact = crn_is_signed(from->kind) == crn_is_signed(to->kind) || !(word >> 63);
    } else if (from->kind != to->kind) {
        word = word_of(to->kind, crn_real_of(from->kind, word));
        exact = word_of(from->kind, crn_real_of(to->kind, word)) == value->leaf.word;
    }
    if (!exact || !crn_kind_holds(to->kind, word))
        return refuse_conversion(job, from, to, CAIRN_ERROR_RANGE);
    return word == value->leaf.word ? value : crn_leaf_new(job->to, (crn_dynamic){.word = word});
}

/* The place in `sources` that has, for each field of `to`, the field of `from` that feeds it. */
static size_t pairing_of(crn_converter *job, uint32_t from, uint32_t to) {
    const uint64_t key = (uint64_t)from << 32 | to;
    size_t place = crn_map_get(&job->pairings, key);
    if (place != CRN_ABSENT)
        return place;
    const crn_type *source = &job->from->schema->types[from];
    const crn_type *target = &job->to->schema->types[to];
    place = CRN_LENGTH(&job->sources, uint32_t);
    for (uint32_t i = 0; i < target->field_count; i++) {
        uint32_t field = crn_match_field(source, &target->fields[i]);
        if (field != CRN_NONE && crn_match_field(target, &source->fields[field]) != i)
            field = CRN_NONE;
        crn_put(&job->sources, &field, sizeof field);
    }
    if (job->sources.failed || !crn_map_put(&job->pairings, key, place))
        (void)crn_fail_memory(job->to->error);
    return place;
}

static const crn_value *convert_struct(crn_converter *job, const crn_shape *from, const crn_value *value,
                                       const crn_shape *to, const crn_value *fallback) {
    const crn_type *type = &job->to->schema->types[to->detail];
    const size_t place = pairing_of(job, from->detail, to->detail);
    crn_value *result = crn_value_new(job->to, CRN_FORM_DIRECT, type->field_count);
    if (!result)
        return &crn_zero;
    result->rest = value->rest;
    for (uint32_t i = 0; i < type->field_count; i++) {
        const uint32_t source = CRN_ITEMS(&job->sources, uint32_t)[place + i];
        const crn_value *child = source == CRN_NONE ? NULL : crn_value_at(value, source);
        if (!child && (value->rest || (source != CRN_NONE && crn_is_arm(job->from->schema, from, source))))
            continue;
        if (source == CRN_NONE)
            child = crn_value_at(fallback, i);
        else
            child =
                crn_convert(job, crn_child_shape(job->from->schema, from, source), child ? child : &crn_zero,
                            type->fields[i].shape, crn_child(job->to, to, fallback, i, CRN_NO_NAME));
        if (!crn_model_ok(job->to)) {
            crn_error_in_child(job->to, to, result, i, CRN_NO_NAME);
            return &crn_zero;
        }
        crn_value_add(result, i, CRN_NO_NAME, child);
    }
    return result;
}

/* An array may lose elements that hold nothing. */
static bool is_blank(const crn_converter *job, const crn_shape *element, const crn_value *value) {
    return crn_equal(job->from, element, value, &crn_zero) ||
           crn_equal(job->from, element, value, crn_fresh(job->from, element));
}

static const crn_value *convert_elements(crn_converter *job, const crn_shape *from, const crn_value *value,
                                         const crn_shape *to, const crn_value *fallback) {
    const bool is_partial = value->rest == &crn_inherited || value->form == CRN_FORM_PATCH;
    const bool to_list = to->kind == CRN_LIST;
    const crn_value fresh = {.rest = crn_fresh(job->to, to->element)};
    fallback = to_list ? &fresh : fallback;
    const uint32_t length = from->kind == CRN_ARRAY ? from->detail : value->count;
    const bool same_extent = from->kind == to->kind && from->detail == to->detail;
    const crn_rows rows = crn_align(job->to, to, is_partial || same_extent ? 0 : length, value,
                                    is_partial ? NULL : fallback, NULL);
    const crn_form list_form = is_partial ? CRN_FORM_PATCH : same_extent ? value->form : CRN_FORM_FILLED;
    crn_value *result = crn_value_new(job->to, to_list ? list_form : CRN_FORM_DIRECT, crn_row_count(rows));
    if (!result)
        return &crn_zero;
    result->rest = is_partial ? &crn_inherited : to->kind == CRN_ARRAY ? fallback->rest : NULL;
    if (to->kind == CRN_ARRAY && same_extent && !is_partial && crn_row_count(rows) < length)
        result->rest = crn_convert(job, from->element, crn_unlisted(job->from, from, value, 0), to->element,
                                   crn_unlisted(job->to, to, fallback, 0));
    for (const crn_row *row = rows.begin; row != rows.end && crn_model_ok(job->to); row++) {
        const crn_value *child = row->values[0] ? row->values[0] : crn_unlisted(job->from, from, value, 0);
        const crn_value *under = row->values[1] ? row->values[1] : crn_unlisted(job->to, to, fallback, 0);
        if (to->kind == CRN_ARRAY && row->index >= to->detail) {
            if (!is_blank(job, from->element, child))
                refuse_conversion(job, from, to, CAIRN_ERROR_RANGE);
        } else if (row->values[0] || (to->kind != CRN_MAP && row->index < length)) {
            crn_value_add(result, row->index, row->name,
                          crn_convert(job, from->element, child, to->element, under));
        } else {
            crn_value_add(result, row->index, row->name, under);
        }
        if (!crn_model_ok(job->to))
            crn_error_in_child(job->to, to, result, row->index, row->name);
    }
    return result;
}

/* Each different cell is converted once. */
static const crn_value *convert_grid(crn_converter *job, const crn_shape *from, const crn_value *value,
                                     const crn_shape *to) {
    if (!value->cells)
        return &crn_zero;
    const size_t size = crn_cell_size(job->from->schema, from->element);
    const bool flat = from->element->packed_size && to->element->packed_size;
    const crn_value *fresh = crn_fresh(job->to, to->element);
    crn_dictionary seen = {.allocator = &job->to->host->allocator};
    crn_grid_builder builder;
    crn_grid_begin(&builder, job->to, to, value->cells->width, value->cells->height);
    for (uint32_t i = 0; i < crn_cell_count(value) && crn_model_spend(job->to, flat ? 0 : sizeof(crn_item));
         i++) {
        const crn_span bytes = {value->cells->bytes.data + i * size, size};
        const size_t earlier = crn_dictionary_get(&seen, bytes);
        if (earlier != CRN_ABSENT) {
            crn_grid_repeat(&builder, i, (uint32_t)earlier);
            continue;
        }
        crn_grid_put(
            &builder, i,
            crn_convert(job, from->element, crn_cell_at(job->from, from, value, i), to->element, fresh));
        if (!crn_model_ok(job->to))
            crn_error_in_child(job->to, to, value, i, CRN_NO_NAME);
        else if (flat && !crn_dictionary_put(&seen, bytes, i))
            (void)crn_fail_memory(job->to->error);
    }
    crn_dictionary_free(&seen);
    return crn_grid_finish(&builder);
}

/* Text that names a value of an enum or, between bars, several flags. */
static const crn_value *convert_name(const crn_converter *job, crn_span text, const crn_shape *to) {
    const crn_enum *names = &job->to->schema->enums[to->detail];
    uint64_t word = 0;
    for (size_t start = 0, end = 0; start < text.size || (!start && !names->is_flags); start = ++end) {
        while (end < text.size && (text.data[end] != '|' || !names->is_flags))
            end++;
        const crn_span part = {text.data + start, end - start};
        const char *name = (const char *)crn_model_text(job->to, part).data;
        uint64_t number = 0;
        size_t digits = 0;
        for (; digits < part.size && digits < 19 && crn_is_digit(part.data[digits]); digits++)
            number = number * 10 + (uint64_t)(part.data[digits] - '0');
        if (name)
            word |= digits && digits == part.size
                        ? number
                        : value_of_name(job, names, &(crn_enum_name){name, NULL, 0});
    }
    if (!crn_kind_holds(to->kind, word))
        return refuse_conversion(job, &(crn_shape){.kind = CRN_STRING}, to, CAIRN_ERROR_RANGE);
    return crn_leaf_new(job->to, (crn_dynamic){.word = word});
}

/* A dynamic value converts as a value of its present kind would. */
static const crn_value *convert_dynamic(crn_converter *job, const crn_value *value, const crn_shape *to) {
    static const crn_kind kinds[] = {CRN_REF, CRN_BOOL, CRN_I64, CRN_F64, CRN_STRING, CRN_BYTES, CRN_REF};
    crn_dynamic leaf = value->leaf;
    const crn_shape from = {.kind = kinds[leaf.kind], .detail = CRN_NONE};
    if (leaf.kind == CRN_DYNAMIC_NULL)
        return &crn_zero;
    leaf.kind = CRN_DYNAMIC_NULL;
    return crn_convert(job, &from, crn_leaf_new(job->to, leaf), to, &crn_zero);
}

static bool is_indexed(crn_kind kind) {
    return kind == CRN_ARRAY || kind == CRN_LIST;
}

const crn_value *crn_convert(crn_converter *converter, const crn_shape *from_shape, const crn_value *value,
                             const crn_shape *to_shape, const crn_value *fallback) {
    const crn_kind from = from_shape->kind;
    const crn_kind to = to_shape->kind;
    if (value->form == CRN_FORM_INHERITED)
        return value;
    if (from <= CRN_F64 && to <= CRN_F64)
        return convert_number(converter, from_shape, value, to_shape);
    if (crn_is_stringlike(from) && to == CRN_LINK && value->leaf.text.data && !crn_is_link(value->leaf.text))
        return refuse_conversion(converter, from_shape, to_shape, CAIRN_ERROR_RANGE);
    if ((crn_is_stringlike(from) && crn_is_stringlike(to)) ||
        (crn_is_reference(from) && crn_is_reference(to)) || (from == CRN_DYNAMIC && to == CRN_DYNAMIC))
        return value;
    if (from == CRN_DYNAMIC && crn_is_leaf(to_shape))
        return convert_dynamic(converter, value, to_shape);
    if (crn_is_stringlike(from) && value->leaf.text.data && crn_has_names(to_shape))
        return convert_name(converter, value->leaf.text, to_shape);
    if (from == CRN_STRUCT && to == CRN_STRUCT)
        return convert_struct(converter, from_shape, value, to_shape, fallback);
    if ((is_indexed(from) && is_indexed(to)) || (from == CRN_MAP && to == CRN_MAP))
        return convert_elements(converter, from_shape, value, to_shape, fallback);
    if (from == CRN_GRID && to == CRN_GRID)
        return convert_grid(converter, from_shape, value, to_shape);
    return refuse_conversion(converter, from_shape, to_shape, CAIRN_ERROR_TYPE);
}
