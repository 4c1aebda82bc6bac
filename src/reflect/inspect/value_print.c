/* A live value as text. */
#include <cairn/graph.h>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "reflect/inspect/cursor.h"
#include "reflect/types/names.h"

bool crn_show_object_name(crn_inspector *inspector, crn_buffer *out, const crn_class *type,
                          const void *object) {
    const crn_datum *datum = crn_datum_at(inspector->context, object);
    char name[CAIRN_NAME_SIZE];
    if (!datum && !cairn_get_name(inspector->context, type->function, object, name, inspector->error))
        return false;
    crn_put_text(out, datum ? datum->name : name);
    return true;
}

static bool print_live_target(crn_inspector *inspector, crn_buffer *out, const crn_node *node,
                              const uint8_t *target, const crn_class *type) {
    const crn_enum_name *sentinel =
        node->member->sentinels ? crn_names_by_value(node->member->sentinels, (uintptr_t)target) : NULL;
    if (target && sentinel) {
        crn_put_byte(out, '@');
        if (crn_is_identifier(crn_span_of(sentinel->name)))
            crn_put_text(out, sentinel->name);
        else
            crn_put_quoted(out, crn_span_of(sentinel->name));
        return true;
    }
    if (target && !crn_inspector_walk(inspector))
        return false;
    const crn_region *region = target ? crn_regions_find(&inspector->walk, target) : NULL;
    const crn_identity *owner = region ? crn_walk_mark(&inspector->walk, region->owner) : NULL;
    const size_t start = out->size;
    if (owner && !crn_show_object_name(inspector, out,
                                       owner->found_as < CRN_MOST_CLASSES
                                           ? crn_class_at(inspector->context, owner->found_as)
                                           : type,
                                       region->owner))
        return false;
    if (!owner || !crn_region_path(region, target, type, node->count, out)) {
        out->size = start;
        crn_put_text(out, "null");
    }
    return true;
}

static void print_live_text(crn_buffer *out, crn_span text) {
    if (text.data)
        crn_put_quoted(out, text);
    else
        crn_put_text(out, "null");
}

static void print_integer(crn_buffer *out, const crn_node *node, uint64_t word) {
    const crn_enum_name *name = node->names ? crn_names_by_value(node->names, word) : NULL;
    const size_t start = out->size;
    if (name) {
        crn_put_text(out, name->name);
        return;
    }
    for (size_t i = 0;
         node->names && node->names->kind == CAIRN_I_FLAG_NAMES && i < crn_names_count(node->names); i++) {
        name = crn_names_at(node->names, i);
        if (name->value && (word & name->value) == name->value) {
            word &= ~name->value;
            crn_put_format(out, "%s%s", name->name, word ? "|" : "");
        }
    }
    if (node->number.is_signed)
        crn_put_signed(out, (int64_t)word);
    else if (word || out->size == start)
        crn_put_unsigned(out, word);
}

static bool print_coded(const crn_inspector *inspector, crn_buffer *out, const crn_node *node,
                        const uint8_t *value) {
    cairn_plain coded = {0};
    uint64_t bits;
    if (!crn_is_zero(value, node->size) &&
        !node->codec->encode(node->codec->user, value, &coded, inspector->error))
        return crn_fail(inspector->error, CAIRN_ERROR_REFUSED, "its codec refused the value");
    memcpy(&bits, &coded.real, sizeof bits);
    if (node->kind == CRN_I64)
        crn_put_signed(out, coded.integer);
    else if (node->kind == CRN_F64)
        crn_put_f64(out, bits);
    else
        print_live_text(out, (crn_span){(const uint8_t *)coded.text, coded.size});
    return true;
}

static bool print_live_dynamic(crn_inspector *inspector, crn_buffer *out, const crn_node *node,
                               const uint8_t *bytes) {
    cairn_value value;
    cairn_type type;
    memcpy(&value, bytes, sizeof value);
    if (value.kind == CAIRN_VALUE_BOOL) {
        crn_put_text(out, value.as.boolean ? "true" : "false");
    } else if (value.kind == CAIRN_VALUE_INTEGER) {
        crn_put_signed(out, value.as.integer);
    } else if (value.kind == CAIRN_VALUE_FLOAT) {
        crn_put_f64(out, (uint64_t)value.as.integer);
    } else if (value.kind == CAIRN_VALUE_STRING || value.kind == CAIRN_VALUE_BYTES) {
        crn_put_text(out, value.kind == CAIRN_VALUE_BYTES ? "b" : "");
        crn_put_quoted(out, (crn_span){(const uint8_t *)value.as.text.data, value.as.text.size});
    } else {
        const uint8_t *target = crn_value_target(&value, &type);
        return print_live_target(inspector, out, node, target,
                                 target ? crn_find_class(inspector->context, type) : NULL);
    }
    return true;
}

static bool print_key(const crn_inspector *inspector, crn_buffer *out, const crn_node *node,
                      const uint8_t *value) {
    const uintptr_t address = (uintptr_t)crn_load_pointer(value);
    if (node->names && !crn_names_refresh(node->names, inspector->context->operation, inspector->error))
        return false;
    const crn_enum_name *entry = node->names ? crn_names_by_value(node->names, address) : NULL;
    const size_t id = node->names ? CRN_ABSENT : crn_map_get(&inspector->context->by_function, address);
    const crn_span name = crn_span_of(entry              ? entry->name
                                      : id != CRN_ABSENT ? crn_class_at(inspector->context, id)->options.name
                                                         : NULL);
    if (crn_is_object_name(name))
        crn_put(out, name.data, name.size);
    else
        print_live_text(out, name);
    return name.data || !address ||
           crn_fail(inspector->error, CAIRN_ERROR_POINTER, "it points at something that has no name");
}

static void print_bitset(crn_buffer *out, const crn_node *node, const uint8_t *value) {
    const char *separator = "";
    crn_put_byte(out, '[');
    for (size_t bit = 0; bit < node->size * 8; bit++) {
        if (value[bit / 8] >> bit % 8 & 1) {
            crn_put_text(out, separator);
            print_integer(out, node->element, bit);
            separator = ", ";
        }
    }
    crn_put_byte(out, ']');
}

static void print_link(crn_buffer *out, const uint8_t *value) {
    cairn_link link;
    char text[sizeof link * 4 + 2];
    memcpy(&link, value, sizeof link);
    link.package[sizeof link.package - 1] = link.object[sizeof link.object - 1] = '\0';
    crn_copy_printable(text, sizeof text, crn_span_of(link.package[0] ? link.package : "null"));
    crn_put_text(out, text);
    crn_copy_printable(text, sizeof text, crn_span_of(link.object));
    crn_put_format(out, "%s%s", link.package[0] ? ":" : "", text);
}

static bool print_live_struct(crn_inspector *inspector, crn_buffer *out, const crn_cursor *cursor) {
    const crn_class *type = cursor->node->target;
    const char *separator = "";
    crn_put_byte(out, '{');
    for (uint32_t i = 0; i < type->member_count; i++) {
        crn_frame frame;
        crn_cursor member;
        if (!crn_cursor_member(cursor, &type->members[i], &frame, &member))
            continue;
        crn_put_format(out, "%s%s=", separator, type->members[i].options.name);
        if (!crn_show_cursor(inspector, out, &member))
            return false;
        separator = ", ";
    }
    crn_put_byte(out, '}');
    return true;
}

static bool print_sequence(crn_inspector *inspector, crn_buffer *out, const crn_cursor *cursor) {
    crn_view view;
    if (!crn_cursor_view(inspector, cursor, &view))
        return false;
    if (view.is_null || cursor->node->kind == CRN_GRID) {
        crn_put_format(out, view.is_null ? "null" : "(%zu by %zu cells)", view.width, view.height);
        return true;
    }
    crn_put_byte(out, cursor->node->kind == CRN_MAP ? '{' : '[');
    for (size_t i = 0; i < view.count; i++) {
        crn_frame frame;
        const crn_cursor element = crn_cursor_element(cursor, &view, i, &frame);
        const crn_step step = crn_element_step(cursor->node, i, 0);
        crn_put_text(out, i ? ", " : "");
        if (cursor->node->kind == CRN_MAP) {
            crn_put_step(out, &step);
            crn_put_byte(out, '=');
        }
        if (!crn_show_cursor(inspector, out, &element))
            return false;
    }
    crn_put_byte(out, cursor->node->kind == CRN_MAP ? '}' : ']');
    return true;
}

static void print_bytes(crn_buffer *out, const crn_node *node, const uint8_t *value) {
    const uint8_t *end = node->form == CAIRN_I_FORM_TEXT ? memchr(value, 0, node->size) : NULL;
    size_t size = end ? (size_t)(end - value) : node->size;
    while (size && !value[size - 1])
        size--;
    crn_put_quoted(out, (crn_span){value, size});
}

bool crn_show_cursor(crn_inspector *inspector, crn_buffer *out, const crn_cursor *cursor) {
    const crn_node *node = cursor->node;
    const uint8_t *value = cursor->value;
    if (cursor->frame && cursor->frame->depth > inspector->context->host.limits.depth)
        return crn_fail_too_deep(inspector->context, inspector->error);
    switch (node->form) {
    case CAIRN_I_FORM_BOOL:
        crn_put_text(out, crn_load_number(node->number, value) ? "true" : "false");
        return true;
    case CAIRN_I_FORM_SIGNED:
    case CAIRN_I_FORM_UNSIGNED:
        print_integer(out, node, crn_load_number(node->number, value));
        return true;
    case CAIRN_I_FORM_FLOAT:
        if (node->kind == CRN_F32)
            crn_put_f32(out, (uint32_t)crn_load_number(node->number, value));
        else
            crn_put_f64(out, crn_load_number(node->number, value));
        return true;
    case CAIRN_I_FORM_STRING:
        print_live_text(out, crn_span_of((const char *)crn_load_pointer(value)));
        return true;
    case CAIRN_I_FORM_TEXT:
    case CAIRN_I_FORM_BYTES:
        print_bytes(out, node, value);
        return true;
    case CAIRN_I_FORM_BITSET:
        print_bitset(out, node, value);
        return true;
    case CAIRN_I_FORM_LINK:
        print_link(out, value);
        return true;
    case CAIRN_I_FORM_STRUCT:
        return print_live_struct(inspector, out, cursor);
    case CAIRN_I_FORM_REF:
    case CAIRN_I_FORM_WEAK:
    case CAIRN_I_FORM_INNER:
        return print_live_target(inspector, out, node, crn_load_pointer(value), node->target);
    case CAIRN_I_FORM_KEY:
    case CAIRN_I_FORM_TYPE:
        return print_key(inspector, out, node, value);
    case CAIRN_I_FORM_DYNAMIC:
        return print_live_dynamic(inspector, out, node, value);
    case CAIRN_I_FORM_CODEC:
        return print_coded(inspector, out, node, value);
    default:
        return print_sequence(inspector, out, cursor);
    }
}
