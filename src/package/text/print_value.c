/* Values: on one line, or as a line for each thing that they hold. */
#include "base/error.h"
#include "base/text.h"
#include "package/text/printer.h"
#include "reflect/schema/conversion.h"
#include "reflect/schema/path_syntax.h"

enum {
    LONGEST_INLINE_LIST = 8,
    NUMBERS_PER_LINE = 16
};

static void print_target(crn_printer *printer, crn_ref ref) {
    const crn_package *package = printer->scope.package;
    crn_buffer *out = printer->out;
    const uint32_t index =
        package && ref.kind == CRN_REF_LOCAL ? crn_package_index(package, ref.target) : CRN_NONE;
    if (package && ref.kind == CRN_REF_IMPORT && ref.target < package->import_count) {
        crn_put(out, package->imports[ref.target].data, package->imports[ref.target].size);
    } else if (index == CRN_NONE) {
        crn_error_set(printer->error, CAIRN_ERROR_POINTER,
                      "it refers to an object that the package does not declare");
        crn_reader_fail(&printer->in);
    } else {
        crn_put_object_name(out, package, index);
    }
}

/* Whether a path is spelled just as crn_put_step would, and so can follow a name without quotes. */
static bool is_bare_path(const crn_printer *printer, crn_span path) {
    crn_buffer again = {.allocator = printer->out->allocator};
    crn_buffer scratch = again;
    cairn_error ignored;
    crn_error_clear(&ignored);
    crn_step step;
    for (crn_span rest = path; rest.size && crn_path_take_step(&rest, &step, &scratch, &ignored) &&
                               (step.kind != CRN_STEP_NAME || crn_is_identifier(step.name));)
        crn_put_step(&again, &step);
    const bool bare = crn_span_equal(crn_buffer_span(&again), path);
    printer->out->failed |= again.failed || scratch.failed;
    crn_buffer_free(&again);
    crn_buffer_free(&scratch);
    return bare;
}

static CRN_NOINLINE void print_ref_text(crn_printer *printer, crn_ref ref) {
    if (ref.kind != CRN_REF_SENTINEL && is_bare_path(printer, ref.text)) {
        crn_put(printer->out, ref.text.data, ref.text.size);
        return;
    }
    crn_put_byte(printer->out, '@');
    crn_put_key(printer->out, ref.text);
}

void crn_print_ref(crn_printer *printer, crn_ref ref) {
    if (ref.kind == CRN_REF_NULL)
        crn_put_text(printer->out, "null");
    else if (ref.kind != CRN_REF_SENTINEL)
        print_target(printer, ref);
    if (ref.text.data)
        print_ref_text(printer, ref);
}

static CRN_NOINLINE void print_any_reference(crn_printer *printer, const uint8_t *start) {
    if (!printer->in.failed)
        printer->in.at = start;
    crn_print_ref(printer, crn_take_ref(&printer->in));
}

/* Most references are to a whole object of this package that has no given name. */
CRN_INLINE void print_reference(crn_printer *printer, crn_buffer *out) {
    const crn_package *package = printer->scope.package;
    const uint8_t *start = printer->in.at;
    const uint64_t head = crn_take_varint(&printer->in);
    const bool bare = printer->plans && head % 2 == 0 && head <= UINT32_MAX;
    const uint32_t index = bare ? crn_package_index(package, (uint32_t)(head / 2)) : CRN_NONE;
    if (CRN_UNLIKELY(index == CRN_NONE || (package->extras && package->extras[index].name.data))) {
        print_any_reference(printer, start);
        return;
    }
    const crn_span stem = printer->plans[package->objects[index].type].stem;
    if (crn_reserve(out, stem.size + CRN_NUMBER_ROOM))
        out->size =
            (size_t)(crn_store_unsigned(crn_store_label(out->data + out->size, stem), head / 2) - out->data);
}

static void print_dynamic_ref(crn_printer *printer, crn_ref ref) {
    const size_t start = printer->out->size;
    crn_print_ref(printer, ref);
    crn_mark_dynamic_target(printer->out, start);
}

static CRN_NOINLINE void print_dynamic(crn_printer *printer) {
    const crn_dynamic value = crn_take_dynamic(&printer->in);
    if (value.kind == CRN_DYNAMIC_BYTES)
        crn_put_byte(printer->out, 'b');
    if (value.kind == CRN_DYNAMIC_REF)
        print_dynamic_ref(printer, value.ref);
    else if (value.kind == CRN_DYNAMIC_NULL || value.kind >= CRN_DYNAMIC_STRING)
        crn_put_stringlike(printer->out, CRN_STRING, value.text);
    else if (value.kind == CRN_DYNAMIC_FLOAT)
        crn_put_word(printer->out, CRN_F64, NULL, value.word);
    else
        crn_put_word(printer->out, value.kind == CRN_DYNAMIC_BOOL ? CRN_BOOL : CRN_I64, NULL, value.word);
}

static bool print_deeper(crn_printer *printer) {
    if (printer->depth_left) {
        printer->depth_left--;
        return true;
    }
    crn_error_too_deep(printer->error, printer->scope.host->limits.depth);
    crn_reader_fail(&printer->in);
    return false;
}

/* Takes the index or key of the next entry of a sequence, and spells it. `grid` is NULL except for a chunk.
 */
static void print_subscript(crn_printer *printer, const crn_shape *shape, const crn_grid *grid,
                            uint64_t *next, crn_buffer *out) {
    crn_step step = {.kind = CRN_STEP_INDEX};
    if (shape->kind == CRN_MAP) {
        step = (crn_step){.kind = CRN_STEP_KEY, .name = crn_take_string(&printer->in)};
        if (!step.name.data)
            crn_reader_fail(&printer->in);
    } else if (grid && grid->width) {
        const uint64_t index = crn_take_index(&printer->in, next, (uint64_t)grid->width * grid->height);
        step = (crn_step){.kind = CRN_STEP_CELL, .x = index % grid->width, .y = index / grid->width};
    } else {
        step.x = crn_take_index(&printer->in, next,
                                grid                       ? 0
                                : shape->kind == CRN_ARRAY ? shape->detail
                                                           : UINT32_MAX);
    }
    crn_put_step(out, &step);
}

static void print_assignment(crn_printer *printer, const crn_shape *shape) {
    crn_reader ahead = printer->in;
    if (shape->kind != CRN_GRID || !crn_take_varint(&ahead))
        crn_put_byte(printer->out, '=');
    crn_print_value(printer, shape);
}

static void print_struct(crn_printer *printer, const crn_type *type) {
    const uint8_t *mask = crn_take_mask(&printer->in, type->field_count);
    const char *separator = "";
    crn_put_byte(printer->out, '{');
    for (uint32_t i = 0; mask && i < type->field_count; i++) {
        if (!crn_mask_has(mask, i))
            continue;
        crn_put_text(printer->out, separator);
        crn_put_text(printer->out, type->fields[i].name);
        print_assignment(printer, type->fields[i].shape);
        separator = ", ";
    }
    crn_put_byte(printer->out, '}');
}

static void print_entries(crn_printer *printer, const crn_shape *shape) {
    const size_t count = crn_take_count(&printer->in);
    const bool whole = shape->kind == CRN_ARRAY && count == shape->detail;
    uint64_t next = 0;
    crn_put_byte(printer->out, whole ? '[' : '{');
    for (size_t i = 0; i < count && !printer->in.failed; i++) {
        crn_put_text(printer->out, i ? ", " : "");
        if (whole) {
            crn_take_index(&printer->in, &next, count);
            crn_print_value(printer, shape->element);
        } else {
            print_subscript(printer, shape, NULL, &next, printer->out);
            print_assignment(printer, shape->element);
        }
    }
    crn_put_byte(printer->out, whole ? ']' : '}');
}

static void print_list(crn_printer *printer, const crn_shape *element, uint64_t count) {
    const bool tall = !printer->one_line && count > (element->kind >= CRN_STRUCT ? 0 : LONGEST_INLINE_LIST);
    const uint64_t line_mask = element->kind <= CRN_F64 ? NUMBERS_PER_LINE - 1 : 0;
    crn_put_byte(printer->out, '[');
    printer->indent += 2 * tall;
    for (uint64_t i = 0; i < count && !printer->in.failed; i++) {
        if (tall && !(i & line_mask))
            crn_print_new_line(printer);
        else if (i)
            crn_put_byte(printer->out, ' ');
        crn_print_value(printer, element);
        if (tall || i + 1 < count)
            crn_put_byte(printer->out, ',');
    }
    printer->indent -= 2 * tall;
    if (tall)
        crn_print_new_line(printer);
    crn_put_byte(printer->out, ']');
}

static CRN_NOINLINE void print_composite(crn_printer *printer, const crn_shape *shape) {
    if (!print_deeper(printer))
        return;
    const uint64_t head = shape->kind == CRN_LIST ? crn_take_varint(&printer->in) : CRN_LIST_PATCH;
    if (shape->kind == CRN_STRUCT)
        print_struct(printer, &printer->scope.schema->types[shape->detail]);
    else if (shape->kind == CRN_GRID)
        crn_print_chunk(printer, shape);
    else if (head == CRN_LIST_PATCH)
        print_entries(printer, shape);
    else if (head == CRN_LIST_NULL)
        crn_put_text(printer->out, "null");
    else
        print_list(printer, shape->element, head - CRN_LIST_FIRST_COUNT);
    printer->depth_left++;
}

void crn_print_value(crn_printer *printer, const crn_shape *shape) {
    const crn_kind kind = shape->kind;
    if (crn_is_reference(kind)) {
        print_reference(printer, printer->out);
    } else if (kind <= CRN_F64) {
        const uint64_t word = crn_take_scalar(&printer->in, kind);
        if (kind == CRN_BOOL && word > 1)
            crn_reader_fail(&printer->in);
        crn_put_word(printer->out, kind, crn_names_of(printer->scope.schema, shape), word);
    } else if (crn_is_stringlike(kind)) {
        crn_put_stringlike(printer->out, kind, crn_take_string(&printer->in));
    } else if (kind == CRN_DYNAMIC) {
        print_dynamic(printer);
    } else {
        print_composite(printer, shape);
    }
}

/* Whether the next value is a struct or entries, and is not empty. */
static bool has_parts(const crn_printer *printer, const crn_shape *shape) {
    crn_reader ahead = printer->in;
    if (shape->kind != CRN_STRUCT)
        return crn_is_sequence(shape->kind) && shape->kind != CRN_GRID &&
               (shape->kind != CRN_LIST || crn_take_varint(&ahead) == CRN_LIST_PATCH) &&
               crn_take_varint(&ahead);
    for (size_t left = crn_mask_size(printer->scope.schema->types[shape->detail].field_count); left; left--)
        if (crn_take_little(&ahead, 1))
            return true;
    return false;
}

static void print_lines(crn_printer *printer, const crn_shape *shape);

static void print_entry_lines(crn_printer *printer, const crn_shape *shape, const crn_grid *grid) {
    const size_t outer = printer->path.size;
    uint64_t next = 0;
    for (size_t left = crn_take_count(&printer->in); left && !printer->in.failed; left--) {
        print_subscript(printer, shape, grid, &next, &printer->path);
        print_lines(printer, shape->element);
        printer->path.size = outer;
        crn_printer_pace(printer);
    }
}

/* `path` names the value. */
static void print_lines(crn_printer *printer, const crn_shape *shape) {
    if (!printer->plans || !has_parts(printer, shape)) {
        crn_put(printer->out, printer->path.data, printer->path.size);
        print_assignment(printer, shape);
        crn_put_byte(printer->out, '\n');
    } else if (shape->kind == CRN_STRUCT) {
        crn_put_byte(&printer->path, '.');
        crn_print_fields(printer, &printer->plans[shape->detail]);
    } else if (print_deeper(printer)) {
        if (shape->kind == CRN_LIST)
            crn_take_varint(&printer->in);
        print_entry_lines(printer, shape, NULL);
        printer->depth_left++;
    }
}

void crn_print_cell_entries(crn_printer *printer, const crn_shape *shape, const crn_grid *grid) {
    crn_buffer outer = printer->path;
    printer->path = (crn_buffer){.allocator = printer->out->allocator};
    crn_put_format(&printer->path, "%*s", (int)printer->indent, "");
    print_entry_lines(printer, shape, grid);
    outer.failed |= printer->path.failed;
    crn_buffer_free(&printer->path);
    printer->path = outer;
}

static CRN_NOINLINE void print_any_field(crn_printer *printer, const crn_text_field *field) {
    crn_buffer *out = printer->out;
    const crn_span path = {printer->path.data, printer->path.size};
    const crn_kind kind = field->shape->kind;
    const uint8_t first = crn_left(&printer->in) ? *printer->in.at : 0;
    /* Such a first byte is not the varint that starts a patch. */
    if (kind < CRN_STRUCT || (kind == CRN_LIST && first & 1 && first >> 1 != CRN_LIST_PATCH)) {
        out->size =
            (size_t)(crn_store_label(crn_store_label(out->data + out->size, path), field->label) - out->data);
        crn_print_value(printer, field->shape);
        crn_put_byte(out, '\n');
        return;
    }
    if (!crn_reserve(&printer->path, field->label.size + 2 * CRN_LABEL_PADDING))
        return;
    crn_store_label(printer->path.data + path.size, field->label);
    printer->path.size += field->label.size;
    if (kind == CRN_STRUCT && first) {
        crn_print_fields(printer, &printer->plans[field->shape->detail]);
    } else {
        printer->path.size--;
        print_lines(printer, field->shape);
    }
    printer->path.size = path.size;
}

CRN_INLINE void print_field(crn_printer *printer, crn_buffer *out, const crn_text_field *field) {
    const crn_span path = {printer->path.data, printer->path.size};
    const crn_span label = field->label;
    if (!crn_reserve(out, path.size + label.size + CRN_NUMBER_ROOM + 2)) {
        crn_reader_fail(&printer->in);
        return;
    }
    if (field->shortcut > CRN_TEXT_SHORTCUT_REFERENCE) {
        print_any_field(printer, field);
        return;
    }
    uint8_t *const start = out->data;
    uint8_t *at = crn_store_label(crn_store_label(start + out->size, path), label);
    if (field->shortcut == CRN_TEXT_SHORTCUT_REFERENCE) {
        out->size = (size_t)(at - start);
        print_reference(printer, out);
        crn_put_byte(out, '\n');
        return;
    }
    if (field->shortcut == CRN_TEXT_SHORTCUT_F32) {
        at = crn_store_f32(at, (uint32_t)crn_take_scalar(&printer->in, CRN_F32));
    } else {
        const uint64_t word = crn_take_varint(&printer->in);
        const unsigned is_signed = crn_is_signed(field->shape->kind);
        const uint64_t negative = word & is_signed;
        *at = '-';
        at = crn_store_unsigned(at + negative, (word >> is_signed) + negative);
    }
    *at = '\n';
    out->size = (size_t)(at + 1 - start);
}

void crn_print_fields(crn_printer *printer, const crn_text_type *plan) {
    const uint8_t *mask = crn_take_mask(&printer->in, plan->field_count);
    if (!mask || !crn_reserve(&printer->path, CRN_LABEL_PADDING) || !print_deeper(printer))
        return;
    for (size_t first = 0; first < plan->field_count; first += 16) {
        const unsigned high = first + 8 < plan->field_count ? mask[first / 8 + 1] : 0U;
        for (unsigned bits = mask[first / 8] | high << 8; bits; bits &= bits - 1)
            print_field(printer, printer->out, &plan->fields[first + crn_lowest_bit(bits)]);
    }
    printer->depth_left++;
}

bool crn_text_put_value(const crn_text_scope *scope, crn_buffer *out, crn_reader *value,
                        const crn_shape *shape, cairn_error *error) {
    crn_printer printer = {.scope = *scope,
                           .in = *value,
                           .out = out,
                           .depth_left = scope->host->limits.depth,
                           .rows = true,
                           .one_line = true,
                           .error = error};
    crn_print_value(&printer, shape);
    *value = printer.in;
    return crn_printer_check(&printer);
}
