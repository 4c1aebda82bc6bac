/* Structs, sequences and scalars. */
#include "package/json/printer.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"

enum {
    SHORT_ARRAY = 64, /* shown whole even when all of it is omitted */
    IMPLIED_COST = 32
};

static crn_json_baseline fresh(const crn_json_printer *printer) {
    return crn_json_baseline_of(printer->in_defaults ? CRN_JSON_UNKNOWN : CRN_JSON_FRESH);
}

static bool fits_a_line(const crn_shape *element) {
    return element->kind <= CRN_LINK;
}

static bool print_json_struct(crn_json_printer *printer, crn_reader *reader, const crn_shape *shape,
                              crn_json_baseline baseline) {
    const crn_type *type = &printer->package.schema->types[shape->detail];
    crn_emit_open(printer->emitter, '{', type->flat && type->field_count <= 4);
    if (!crn_json_print_fields(printer, reader, type, baseline))
        return false;
    crn_emit_close(printer->emitter, '}');
    return true;
}

static bool print_implied(crn_json_printer *printer, const crn_shape *shape, crn_json_baseline baseline) {
    const uint64_t cost = IMPLIED_COST + (shape->kind < CRN_STRUCT ? baseline.bytes.size : 0);
    printer->implied_left -= cost < printer->implied_left ? cost : printer->implied_left;
    if (shape->kind == CRN_STRUCT)
        return print_json_struct(printer, NULL, shape, baseline);
    crn_reader reader = crn_reader_of(crn_json_implied(shape, baseline));
    return crn_json_print_value(printer, &reader, shape, baseline);
}

static void print_explicit(crn_json_printer *printer, size_t first) {
    const size_t count = CRN_LENGTH(&printer->explicit, const char *);
    if (first == count)
        return;
    crn_emit_name(printer->emitter, "$explicit");
    crn_emit_open(printer->emitter, '[', true);
    for (size_t i = first; i < count; i++) {
        crn_emit_item(printer->emitter);
        crn_emit_string(printer->emitter, crn_span_of(CRN_ITEMS(&printer->explicit, const char *)[i]));
    }
    crn_emit_close(printer->emitter, ']');
    printer->explicit.size = first * sizeof(const char *);
}

static bool print_json_field(crn_json_printer *printer, crn_reader *reader, const crn_field *field,
                             crn_json_baseline baseline) {
    const crn_shape *shape = field->shape;
    const bool can_imply = crn_json_can_imply(shape, field->flags, baseline);
    if (!reader) {
        if (!can_imply || !printer->implied_left || (shape->kind == CRN_ARRAY && shape->detail > SHORT_ARRAY))
            return true;
        crn_emit_name(printer->emitter, field->name);
        return print_implied(printer, shape, baseline);
    }
    const uint8_t *start = reader->at;
    crn_emit_name(printer->emitter, field->name);
    if (!crn_json_print_value(printer, reader, shape, baseline))
        return false;
    if (can_imply && !printer->emitter->plain &&
        crn_json_is_implied(shape, baseline, (crn_span){start, (size_t)(reader->at - start)}))
        crn_put(&printer->explicit, &field->name, sizeof field->name);
    return true;
}

bool crn_json_print_fields(crn_json_printer *printer, crn_reader *reader, const crn_type *type,
                           crn_json_baseline baseline) {
    crn_json_members members = crn_json_fields_of(printer->package.schema, type, baseline);
    if (!crn_json_printer_proceed(printer, type->field_count + crn_left(&members.reader)))
        return false;
    const uint8_t *mask = reader ? crn_take_mask(reader, type->field_count) : NULL;
    const size_t first_explicit = CRN_LENGTH(&printer->explicit, const char *);
    for (uint32_t i = 0; i < type->field_count; i++) {
        if (!print_json_field(printer, mask && crn_mask_has(mask, i) ? reader : NULL, &type->fields[i],
                              crn_json_next_field(&members, type, i))) {
            crn_error_prepend_path(printer->error, ".%s", type->fields[i].name);
            return false;
        }
    }
    print_explicit(printer, first_explicit);
    return true;
}

static bool failed_at_index(crn_json_printer *printer, uint64_t index) {
    crn_error_prepend_path(printer->error, "[%" PRIu64 "]", index);
    return false;
}

bool crn_json_print_entries(crn_json_printer *printer, crn_reader *reader, const crn_shape *element) {
    crn_emit_open(printer->emitter, '{', fits_a_line(element));
    uint64_t next = 0;
    for (size_t left = crn_take_count(reader); left; left--) {
        const uint64_t index = crn_take_index(reader, &next, UINT64_MAX);
        uint8_t digits[CRN_NUMBER_ROOM];
        crn_emit_key(printer->emitter,
                     (crn_span){digits, (size_t)(crn_store_unsigned(digits, index) - digits)});
        if (!crn_json_print_value(printer, reader, element, crn_json_baseline_of(CRN_JSON_UNKNOWN)))
            return failed_at_index(printer, index);
    }
    crn_emit_close(printer->emitter, '}');
    return true;
}

/* Whether reading every element back, less those that equal their baselines, gives these entries again. */
static bool can_be_dense(const crn_json_printer *printer, crn_reader reader, const crn_shape *shape,
                         crn_json_baseline baseline) {
    const size_t count = crn_take_count(&reader);
    if (!crn_json_can_imply(shape->element, 0, baseline))
        return count == shape->detail;
    if (count < shape->detail &&
        (!printer->implied_left || shape->detail > SHORT_ARRAY + 8 * (uint64_t)count))
        return false;
    const crn_schema *schema = printer->package.schema;
    crn_json_members members = crn_json_elements_of(schema, baseline);
    uint64_t next = 0;
    for (size_t left = printer->emitter->plain ? 0 : count; left; left--) {
        uint64_t index = next;
        crn_take_index(&reader, &next, shape->detail);
        while (index < next)
            baseline = crn_json_next_element(&members, shape->element, index++);
        if (crn_json_is_implied(shape->element, baseline,
                                crn_json_take_value(schema, &reader, shape->element)))
            return false;
    }
    return true;
}

static bool print_array(crn_json_printer *printer, crn_reader *reader, const crn_shape *shape,
                        crn_json_baseline baseline) {
    if (!crn_json_printer_proceed(printer, baseline.bytes.size))
        return false;
    if (!can_be_dense(printer, *reader, shape, baseline))
        return crn_json_print_entries(printer, reader, shape->element);
    crn_json_members members = crn_json_elements_of(printer->package.schema, baseline);
    size_t left = crn_take_count(reader);
    uint64_t next = 0;
    uint64_t entry = left ? crn_take_index(reader, &next, shape->detail) : UINT64_MAX;
    crn_emit_open(printer->emitter, '[', fits_a_line(shape->element));
    for (uint64_t i = 0; i < shape->detail; i++) {
        const crn_json_baseline own = crn_json_next_element(&members, shape->element, i);
        crn_emit_item(printer->emitter);
        if (!(i == entry ? crn_json_print_value(printer, reader, shape->element, own)
                         : print_implied(printer, shape->element, own)))
            return failed_at_index(printer, i);
        if (i == entry && --left)
            entry = crn_take_index(reader, &next, shape->detail);
    }
    crn_emit_close(printer->emitter, ']');
    return true;
}

static bool print_json_list(crn_json_printer *printer, crn_reader *reader, const crn_shape *element) {
    const uint64_t head = crn_take_varint(reader);
    if (head == CRN_LIST_PATCH)
        return crn_json_print_entries(printer, reader, element);
    if (head == CRN_LIST_NULL) {
        crn_put_text(printer->emitter->out, "null");
        return true;
    }
    crn_emit_open(printer->emitter, '[', fits_a_line(element));
    for (uint64_t i = 0; i < head - CRN_LIST_FIRST_COUNT; i++) {
        crn_emit_item(printer->emitter);
        if (!crn_json_print_value(printer, reader, element, fresh(printer)))
            return failed_at_index(printer, i);
    }
    crn_emit_close(printer->emitter, ']');
    return true;
}

/* Running out of memory is left in the output buffer. */
static bool names_are_keys(const crn_json_printer *printer, crn_reader reader, const crn_shape *element) {
    crn_dictionary seen = {.allocator = &printer->package.host->allocator};
    bool valid = true;
    for (size_t left = crn_take_count(&reader); valid && left; left--) {
        const crn_span name = crn_take_string(&reader);
        valid = crn_json_is_key(name) && crn_dictionary_get(&seen, name) == CRN_ABSENT;
        printer->emitter->out->failed |= !crn_dictionary_put(&seen, name, 0);
        crn_json_take_value(printer->package.schema, &reader, element);
    }
    crn_dictionary_free(&seen);
    return valid;
}

static bool print_map(crn_json_printer *printer, crn_reader *reader, const crn_shape *element,
                      crn_json_baseline baseline) {
    crn_emitter *emitter = printer->emitter;
    const bool as_pairs = !names_are_keys(printer, *reader, element);
    if (as_pairs && !crn_json_printer_allow(printer, "a key that is repeated or is not text"))
        return false;
    crn_emit_open(emitter, as_pairs ? '[' : '{', false);
    for (size_t left = crn_take_count(reader); left; left--) {
        const crn_span name = crn_take_string(reader);
        if (as_pairs) {
            crn_emit_item(emitter);
            crn_emit_open(emitter, '[', fits_a_line(element));
            crn_emit_item(emitter);
            crn_emit_string(emitter, name);
            crn_emit_item(emitter);
        } else {
            crn_emit_key(emitter, name);
        }
        if (!crn_json_print_value(printer, reader, element, crn_json_map_baseline(baseline))) {
            crn_error_prepend_path(printer->error, "[%.*s]", CRN_SHOW(name));
            return false;
        }
        if (as_pairs)
            crn_emit_close(emitter, ']');
    }
    crn_emit_close(emitter, as_pairs ? ']' : '}');
    return true;
}

static bool print_json_text(crn_json_printer *printer, crn_kind kind, crn_span text) {
    if (printer->emitter->plain && !crn_is_utf8(text))
        return crn_json_printer_allow(printer, "bytes that are not UTF-8");
    if (kind == CRN_BYTES && text.data && !printer->emitter->plain)
        crn_emit_hex(printer->emitter, "$bytes", text);
    else
        crn_emit_string(printer->emitter, text);
    return true;
}

bool crn_json_print_value(crn_json_printer *printer, crn_reader *reader, const crn_shape *shape,
                          crn_json_baseline baseline) {
    const crn_kind kind = shape->kind;
    if (!crn_json_printer_proceed(printer, 0))
        return false;
    if (kind <= CRN_F64) {
        const uint64_t word = crn_take_scalar(reader, kind);
        crn_emit_named_scalar(printer->emitter, printer->package.schema, shape, word);
        return !crn_is_float(kind) || crn_json_is_exact(kind, word) ||
               crn_json_printer_allow(printer, "a NaN or an infinity");
    }
    switch (kind) {
    case CRN_REF:
    case CRN_WEAK:
        return crn_json_print_ref(printer, kind, crn_take_ref(reader));
    case CRN_DYNAMIC:
        return crn_json_print_dynamic(printer, crn_take_dynamic(reader));
    case CRN_STRUCT:
        return print_json_struct(printer, reader, shape, baseline);
    case CRN_ARRAY:
        return print_array(printer, reader, shape, baseline);
    case CRN_LIST:
        return print_json_list(printer, reader, shape->element);
    case CRN_MAP:
        return print_map(printer, reader, shape->element, baseline);
    case CRN_GRID:
        return crn_json_print_grid(printer, reader, shape->element);
    default:
        return print_json_text(printer, kind, crn_take_string(reader));
    }
}
