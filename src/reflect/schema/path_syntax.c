#include "reflect/schema/path_syntax.h"

#include "base/error.h"
#include "base/text.h"

static crn_span take(crn_span *path, size_t size) {
    const crn_span taken = {path->data, size};
    if (size)
        *path = (crn_span){path->data + size, path->size - size};
    return taken;
}

static bool accept_byte(crn_span *path, uint8_t byte) {
    return path->size && path->data[0] == byte && take(path, 1).size;
}

static crn_span take_step_name(crn_span *path) {
    size_t size = 0;
    while (path->size > size && crn_is_name_byte(path->data[size]))
        size++;
    return take(path, size);
}

static void skip_spaces(crn_span *path) {
    while (accept_byte(path, ' ') || accept_byte(path, '\t')) {
    }
}

static bool take_step_number(crn_span *path, uint64_t *number) {
    size_t size = 0;
    skip_spaces(path);
    for (*number = 0; size < path->size && size < 18 && crn_is_digit(path->data[size]); size++)
        *number = *number * 10 + (uint64_t)(path->data[size] - '0');
    take(path, size);
    skip_spaces(path);
    return size > 0;
}

crn_span crn_path_take_start(crn_span *path) {
    crn_span start = take_step_name(path);
    if (accept_byte(path, ':'))
        start.size += 1 + take_step_name(path).size;
    return start;
}

static bool take_subscript_step(crn_span *path, crn_step *step, crn_buffer *scratch) {
    if (take_step_number(path, &step->x)) {
        step->kind = accept_byte(path, ',') ? CRN_STEP_CELL : CRN_STEP_INDEX;
        return step->kind == CRN_STEP_INDEX || take_step_number(path, &step->y);
    }
    step->kind = CRN_STEP_KEY;
    if (!path->size || path->data[0] != '"') {
        step->name = take_step_name(path);
        return step->name.size > 0;
    }
    crn_buffer_clear(scratch);
    const size_t size = take(path, crn_unquote(scratch, *path)).size;
    step->name = crn_buffer_span(scratch);
    return size > 0;
}

bool crn_path_take_step(crn_span *path, crn_step *step, crn_buffer *scratch, cairn_error *error) {
    const crn_span whole = *path;
    *step = (crn_step){.kind = CRN_STEP_NAME};
    bool valid = false;
    if (accept_byte(path, '.')) {
        step->name = take_step_name(path);
        valid = step->name.size > 0;
    } else if (accept_byte(path, '[') && take_subscript_step(path, step, scratch)) {
        skip_spaces(path);
        valid = accept_byte(path, ']');
    }
    if (scratch->failed)
        return crn_fail_memory(error);
    return valid || crn_fail(error, CAIRN_ERROR_SYNTAX,
                             "expected .name, [index], [x,y] or [\"key\"] at \"%.*s\"", CRN_SHOW(whole));
}

bool crn_path_check_steps(crn_span path, const cairn_allocator *allocator, cairn_error *error) {
    crn_buffer scratch = {.allocator = allocator};
    crn_step step;
    bool valid = true;
    while (valid && path.size)
        valid = crn_path_take_step(&path, &step, &scratch, error);
    crn_buffer_free(&scratch);
    return valid;
}

static void put_number(crn_buffer *out, uint64_t number) {
    uint8_t digits[20];
    size_t start = sizeof digits;
    do
        digits[--start] = (uint8_t)('0' + number % 10);
    while ((number /= 10) != 0);
    crn_put(out, digits + start, sizeof digits - start);
}

void crn_put_step(crn_buffer *out, const crn_step *step) {
    crn_put_byte(out, step->kind == CRN_STEP_NAME ? '.' : '[');
    if (step->kind == CRN_STEP_INDEX || step->kind == CRN_STEP_CELL)
        put_number(out, step->x);
    else if (step->kind == CRN_STEP_NAME || crn_is_identifier(step->name))
        crn_put(out, step->name.data, step->name.size);
    else
        crn_put_quoted(out, step->name);
    if (step->kind == CRN_STEP_CELL) {
        crn_put_byte(out, ',');
        put_number(out, step->y);
    }
    if (step->kind != CRN_STEP_NAME)
        crn_put_byte(out, ']');
}

uint32_t crn_serial_of_name(crn_span name) {
    size_t start = name.size;
    while (start && crn_is_digit(name.data[start - 1]))
        start--;
    if (start < 2 || start == name.size || name.data[start - 1] != '_' || name.size - start > 10)
        return 0;
    crn_span digits = {name.data + start, name.size - start};
    uint64_t serial = 0;
    return take_step_number(&digits, &serial) && serial < UINT32_MAX ? (uint32_t)serial : 0;
}

crn_span crn_stem_of(crn_span name) {
    name.size = crn_serial_of_name(name) ? name.size : 0;
    while (name.size && name.data[--name.size] != '_') {
    }
    return name;
}

bool crn_is_reserved_name(crn_span name) {
    const crn_span stem = crn_stem_of(name);
    return stem.size && stem.data[stem.size - 1] == '_';
}

bool crn_is_made_name(crn_span name, const char *type, uint32_t serial) {
    const crn_span stem = crn_stem_of(name);
    return stem.size && crn_serial_of_name(name) == serial && name.data[stem.size + 1] != '0' &&
           crn_span_is(stem, type);
}

bool crn_name_fits_type(crn_span name, const char *type, const char *was) {
    const crn_span stem = crn_stem_of(name);
    bool fits = crn_is_reserved_name(name) || crn_equal_folded(stem, crn_span_of(type));
    for (crn_span former; !fits && crn_next_word(&was, &former);)
        fits = crn_equal_folded(stem, former);
    return fits;
}

bool crn_is_short_name(crn_span name) {
    return name.size < CAIRN_NAME_SIZE && crn_is_identifier(name);
}

bool crn_is_object_name(crn_span name) {
    return crn_is_short_name(name) && !crn_equal_folded(name, crn_span_of("null")) &&
           !crn_is_reserved_name(name);
}

static bool split_link(crn_span text, crn_span *package, crn_span *object) {
    *object = text;
    *package = take_step_name(object);
    return accept_byte(object, ':') && crn_is_short_name(*package) && crn_is_short_name(*object);
}

bool crn_is_link(crn_span text) {
    crn_span package;
    crn_span object;
    return split_link(text, &package, &object);
}

bool crn_parse_link(crn_span text, cairn_link *link, cairn_error *error) {
    crn_span package;
    crn_span object;
    if (!split_link(text, &package, &object))
        return crn_fail(error, CAIRN_ERROR_SYNTAX, "\"%.*s\" is not a link of the form package:object",
                        CRN_SHOW(text));
    *link = (cairn_link){{0}, {0}};
    memcpy(link->package, package.data, package.size);
    memcpy(link->object, object.data, object.size);
    return true;
}

crn_span crn_trimmed(crn_span text) {
    while (text.size && text.data[text.size - 1] <= ' ')
        text.size--;
    while (text.size && text.data[0] <= ' ')
        text = (crn_span){text.data + 1, text.size - 1};
    return text;
}
