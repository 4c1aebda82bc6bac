/* Objects, references and dynamic values. */
#include "package/json/printer.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"

enum {
    /* Deeper than this, an object goes to the package's flat list, so no chain of references nests far. */
    DEEPEST_INLINE = 24
};

static crn_reader record_of(const crn_json_printer *printer, uint32_t index) {
    const crn_json_place *place = &printer->places[index];
    return crn_reader_of(
        (crn_span){printer->package.records.data + place->offset, place[1].offset - place->offset});
}

static crn_extras extras_of(const crn_json_printer *printer, uint32_t index) {
    return printer->package.extras ? printer->package.extras[index] : (crn_extras){0};
}

static crn_dynamic take_if(crn_reader *reader, bool present) {
    return present ? crn_take_dynamic(reader) : (crn_dynamic){.kind = CRN_DYNAMIC_NULL};
}

/* A bare JSON value does not say whether a null or an empty list was written or omitted. It reads back as
 * omitted, which only plain JSON may ignore. */
static bool is_canonical(const crn_json_printer *printer, bool present, bool is_empty) {
    return printer->emitter->plain || !present || !is_empty;
}

static bool take_item_count(const crn_json_printer *printer, crn_reader *reader, uint64_t mask,
                            uint64_t *length) {
    const bool present = mask & CRN_JSON_HAS_CONTENT;
    const uint64_t head = present ? crn_take_varint(reader) : CRN_LIST_NULL;
    *length = head < CRN_LIST_FIRST_COUNT ? 0 : head - CRN_LIST_FIRST_COUNT;
    return head != CRN_LIST_PATCH && is_canonical(printer, present, !*length);
}

static bool table_is_bare(const crn_json_printer *printer, crn_reader *reader, uint64_t mask) {
    crn_dictionary seen = {.allocator = &printer->package.host->allocator};
    uint64_t left;
    bool bare = take_item_count(printer, reader, mask, &left);
    for (; bare && left; left--) {
        const uint64_t parts = crn_take_little(reader, 1);
        const crn_dynamic key = take_if(reader, parts & CRN_JSON_HAS_KEY);
        const crn_dynamic value = take_if(reader, parts & CRN_JSON_HAS_VALUE);
        bare = key.kind == CRN_DYNAMIC_STRING && crn_json_is_key(key.text) &&
               crn_dictionary_get(&seen, key.text) == CRN_ABSENT &&
               is_canonical(printer, parts & CRN_JSON_HAS_VALUE, value.kind == CRN_DYNAMIC_NULL);
        printer->emitter->out->failed |= bare && left > 1 && !crn_dictionary_put(&seen, key.text, 0);
    }
    crn_dictionary_free(&seen);
    const bool has_tag = mask & CRN_JSON_HAS_TAG;
    return bare && is_canonical(printer, has_tag, take_if(reader, has_tag).kind == CRN_DYNAMIC_NULL);
}

/* Whether an object is a dynamic value, list or table whose record its bare JSON form gives back. */
static bool can_be_bare(const crn_json_printer *printer, uint32_t index) {
    const uint32_t type = printer->package.objects[index].type;
    crn_reader reader = record_of(printer, index);
    const uint64_t mask = crn_take_little(&reader, 1);
    uint64_t length;
    if (extras_of(printer, index).archetype.kind != CRN_REF_NULL)
        return false;
    if (type == printer->builtins.value)
        return is_canonical(printer, mask, take_if(&reader, mask).kind == CRN_DYNAMIC_NULL);
    if (type == printer->builtins.list)
        return take_item_count(printer, &reader, mask, &length);
    return type == printer->builtins.table && table_is_bare(printer, &reader, mask);
}

static bool print_items(crn_json_printer *printer, crn_reader reader) {
    uint64_t length;
    take_item_count(printer, &reader, crn_take_little(&reader, 1), &length);
    crn_reader ahead = reader;
    bool only_scalars = true;
    for (uint64_t i = 0; only_scalars && i < length; i++)
        only_scalars = crn_take_dynamic(&ahead).kind != CRN_DYNAMIC_REF;
    crn_emit_open(printer->emitter, '[', only_scalars);
    for (uint64_t i = 0; i < length; i++) {
        crn_emit_item(printer->emitter);
        if (!crn_json_print_dynamic(printer, crn_take_dynamic(&reader))) {
            crn_error_prepend_path(printer->error, "[%" PRIu64 "]", i);
            return false;
        }
    }
    crn_emit_close(printer->emitter, ']');
    return true;
}

static bool print_table_members(crn_json_printer *printer, crn_reader reader) {
    const uint64_t mask = crn_take_little(&reader, 1);
    uint64_t left;
    for (take_item_count(printer, &reader, mask, &left); left; left--) {
        const uint64_t parts = crn_take_little(&reader, 1);
        const crn_span key = crn_take_dynamic(&reader).text;
        crn_emit_escaped_key(printer->emitter, key);
        if (!crn_json_print_dynamic(printer, take_if(&reader, parts & CRN_JSON_HAS_VALUE))) {
            crn_error_prepend_path(printer->error, crn_is_identifier(key) ? ".%.*s" : "[\"%.*s\"]",
                                   CRN_SHOW(key));
            return false;
        }
    }
    const crn_dynamic tag = take_if(&reader, mask & CRN_JSON_HAS_TAG);
    if (tag.kind == CRN_DYNAMIC_NULL)
        return true;
    crn_emit_name(printer->emitter, "$tag");
    return crn_json_printer_allow(printer, "a table's tag") && crn_json_print_dynamic(printer, tag);
}

static void print_json_target(const crn_json_printer *printer, crn_ref ref) {
    const crn_package *package = &printer->package;
    crn_buffer *out = printer->emitter->out;
    if (ref.kind == CRN_REF_IMPORT) {
        crn_emit_string(printer->emitter, package->imports[ref.target]);
        return;
    }
    crn_put_byte(out, '"');
    crn_put_text(out,
                 package->schema->types[package->objects[crn_package_index(package, ref.target)].type].name);
    crn_put_byte(out, '_');
    crn_put_unsigned(out, ref.target);
    crn_put_byte(out, '"');
}

static void print_identity(const crn_json_printer *printer, uint32_t index) {
    const crn_extras extras = extras_of(printer, index);
    crn_emit_name(printer->emitter, "$id");
    print_json_target(printer, (crn_ref){CRN_REF_LOCAL, printer->package.objects[index].serial, {NULL, 0}});
    if (extras.name.data) {
        crn_emit_name(printer->emitter, "$name");
        crn_emit_string(printer->emitter, extras.name);
    }
    if (extras.archetype.kind != CRN_REF_NULL) {
        crn_emit_name(printer->emitter, "$from");
        print_json_target(printer, extras.archetype);
    }
}

static bool print_members(crn_json_printer *printer, uint32_t index, bool bare) {
    const uint32_t type = printer->package.objects[index].type;
    const bool is_table = type == printer->builtins.table;
    const bool has_archetype = extras_of(printer, index).archetype.kind != CRN_REF_NULL;
    crn_reader reader = record_of(printer, index);
    if (is_table && bare)
        return print_table_members(printer, reader);
    if (has_archetype && !crn_json_printer_allow(printer, "an object made from an archetype"))
        return false;
    if (is_table) {
        if (!crn_json_printer_allow(printer, "a key that is repeated or is not text"))
            return false;
        crn_emit_name(printer->emitter, "$record");
        crn_emit_open(printer->emitter, '{', false);
    }
    if (!crn_json_print_fields(printer, &reader, &printer->package.schema->types[type],
                               crn_json_baseline_of(has_archetype ? CRN_JSON_UNKNOWN : CRN_JSON_FRESH)))
        return false;
    if (is_table)
        crn_emit_close(printer->emitter, '}');
    return true;
}

static bool print_content(crn_json_printer *printer, uint32_t index, bool bare) {
    const uint32_t type = printer->package.objects[index].type;
    const bool nameless = printer->places[index].nameless;
    crn_reader reader = record_of(printer, index);
    if (nameless && type == printer->builtins.value)
        return crn_json_print_dynamic(printer, take_if(&reader, crn_take_little(&reader, 1)));
    if (nameless && type == printer->builtins.list)
        return print_items(printer, reader);
    crn_emit_open(printer->emitter, '{', false);
    if (!nameless && !printer->emitter->plain)
        print_identity(printer, index);
    if (!print_members(printer, index, bare))
        return false;
    crn_emit_close(printer->emitter, '}');
    return true;
}

/* `type_is_implied` where the reader can tell the type of a bare value. */
static bool print_object(crn_json_printer *printer, uint32_t index, bool type_is_implied) {
    crn_json_place *place = &printer->places[index];
    const uint32_t outer = printer->current;
    const bool bare = can_be_bare(printer, index);
    place->written = true;
    place->level = outer == CRN_NONE ? 0 : (uint8_t)(printer->places[outer].level + 1);
    place->nameless = bare && (printer->emitter->plain || (type_is_implied && place->references == 1 &&
                                                           !extras_of(printer, index).name.data));
    if (place->nameless)
        crn_put(&printer->nameless, &index, sizeof index);
    printer->current = index;
    const bool done = print_content(printer, index, bare);
    printer->current = outer;
    return done;
}

static bool print_pointer(crn_json_printer *printer, crn_ref ref) {
    crn_emitter *emitter = printer->emitter;
    if (ref.kind == CRN_REF_NULL) {
        crn_put_text(emitter->out, "null");
        return true;
    }
    crn_emit_open(emitter, '{', true);
    if (ref.kind != CRN_REF_SENTINEL) {
        crn_emit_name(emitter, "$ref");
        print_json_target(printer, ref);
    }
    if (ref.text.data) {
        crn_emit_name(emitter, ref.kind == CRN_REF_SENTINEL ? "$sentinel" : "$path");
        crn_emit_string(emitter, ref.text);
    }
    crn_emit_close(emitter, '}');
    return crn_json_printer_allow(printer, "a shared or cyclic reference");
}

/* The object that a reference could be written as, or CRN_NONE. */
static uint32_t unwritten_target(const crn_json_printer *printer, crn_ref ref) {
    if (ref.kind != CRN_REF_LOCAL || ref.text.data)
        return CRN_NONE;
    const uint32_t index = crn_package_index(&printer->package, ref.target);
    return printer->places[index].written || printer->places[index].owner != printer->current ? CRN_NONE
                                                                                              : index;
}

bool crn_json_print_ref(crn_json_printer *printer, crn_kind kind, crn_ref ref) {
    const uint32_t index = kind == CRN_WEAK ? CRN_NONE : unwritten_target(printer, ref);
    const uint32_t limit = printer->package.host->limits.depth;
    if (index == CRN_NONE || (!printer->emitter->plain && printer->emitter->depth >= DEEPEST_INLINE))
        return print_pointer(printer, ref);
    const bool is_value = printer->package.objects[index].type == printer->builtins.value;
    /* A value inside a value opens no bracket, so the depth would not bound a chain of them. */
    if (is_value && kind == CRN_DYNAMIC)
        return print_pointer(printer, ref);
    if (printer->emitter->plain && printer->emitter->depth >= limit)
        return crn_fail_depth(printer->error, limit);
    return print_object(printer, index, kind == CRN_DYNAMIC);
}

bool crn_json_print_root(crn_json_printer *printer, const crn_root *root) {
    const uint32_t index = unwritten_target(printer, root->ref);
    if (index == CRN_NONE
            ? print_pointer(printer, root->ref)
            : print_object(printer, index, printer->package.objects[index].type == printer->builtins.value))
        return true;
    crn_error_prepend_path(printer->error, "%.*s", CRN_SHOW(root->name));
    return false;
}

static bool print_number(crn_json_printer *printer, crn_kind kind, uint64_t word) {
    crn_emitter *emitter = printer->emitter;
    if (crn_json_is_exact(kind, word) || (emitter->plain && kind == CRN_I64) || emitter->is_draft) {
        crn_emit_scalar(emitter, kind, word);
        return true;
    }
    crn_emit_open(emitter, '{', true);
    crn_emit_name(emitter, kind == CRN_I64 ? "$integer" : "$float");
    crn_emit_scalar(emitter, kind, word);
    crn_emit_close(emitter, '}');
    return crn_json_printer_allow(printer, "a NaN or an infinity");
}

bool crn_json_print_dynamic(crn_json_printer *printer, crn_dynamic value) {
    if (!crn_json_printer_proceed(printer, 0))
        return false;
    switch (value.kind) {
    case CRN_DYNAMIC_BOOL:
        return print_number(printer, CRN_BOOL, value.word);
    case CRN_DYNAMIC_INTEGER:
        return print_number(printer, CRN_I64, value.word);
    case CRN_DYNAMIC_FLOAT:
        return print_number(printer, CRN_F64, value.word);
    case CRN_DYNAMIC_STRING:
        crn_emit_string(printer->emitter, value.text);
        return !printer->emitter->plain || crn_is_utf8(value.text) ||
               crn_json_printer_allow(printer, "bytes that are not UTF-8");
    case CRN_DYNAMIC_BYTES:
        crn_emit_hex(printer->emitter, "$bytes", value.text);
        return crn_json_printer_allow(printer, "bytes");
    default:
        return crn_json_print_ref(printer, CRN_DYNAMIC, value.ref);
    }
}

static void print_dynamic_roots(const crn_json_printer *printer) {
    const crn_package *package = &printer->package;
    crn_emit_name(printer->emitter, "dynamic");
    crn_emit_open(printer->emitter, '[', true);
    for (const crn_root *root = package->roots; root != package->roots + package->root_count; root++) {
        if (root->ref.kind == CRN_REF_LOCAL &&
            printer->places[crn_package_index(package, root->ref.target)].nameless) {
            crn_emit_item(printer->emitter);
            crn_emit_string(printer->emitter, root->name);
        }
    }
    crn_emit_close(printer->emitter, ']');
}

static void print_run(crn_emitter *emitter, uint32_t first, uint32_t count) {
    if (!count)
        return;
    crn_emit_item(emitter);
    crn_emit_open(emitter, '[', true);
    crn_emit_item(emitter);
    crn_emit_scalar(emitter, CRN_U32, first);
    crn_emit_item(emitter);
    crn_emit_scalar(emitter, CRN_U32, count);
    crn_emit_close(emitter, ']');
}

/* Level by level, which is the order in which a reader with a queue meets them. */
static void print_serials(const crn_json_printer *printer) {
    const uint32_t *indices = CRN_ITEMS(&printer->nameless, uint32_t);
    const size_t total = CRN_LENGTH(&printer->nameless, uint32_t);
    uint32_t first = 0;
    uint32_t count = 0;
    crn_emit_name(printer->emitter, "serials");
    crn_emit_open(printer->emitter, '[', true);
    for (size_t level = 0, done = 0; done < total; level++) {
        for (size_t i = 0; i < total; i++) {
            if (printer->places[indices[i]].level != level)
                continue;
            const uint32_t serial = printer->package.objects[indices[i]].serial;
            if (serial != first + count) {
                print_run(printer->emitter, first, count);
                first = serial;
                count = 0;
            }
            count++;
            done++;
        }
    }
    print_run(printer->emitter, first, count);
    crn_emit_close(printer->emitter, ']');
}

bool crn_json_print_other_objects(crn_json_printer *printer) {
    crn_emit_name(printer->emitter, "objects");
    crn_emit_open(printer->emitter, '[', false);
    for (uint32_t i = 0; i < printer->package.object_count; i++) {
        const uint32_t index = CRN_ITEMS(&printer->queue, uint32_t)[i];
        if (printer->places[index].written)
            continue;
        crn_emit_item(printer->emitter);
        if (!print_object(printer, index, false)) {
            crn_error_in_object(printer->error, &printer->package, index);
            return false;
        }
    }
    crn_emit_close(printer->emitter, ']');
    if (printer->nameless.size) {
        print_dynamic_roots(printer);
        print_serials(printer);
    }
    return crn_json_printer_proceed(printer, 0);
}
