/* A live value as text. */
#include <cairn/graph.h>

#include "base/error.h"
#include "base/text.h"
#include "reflect/inspect/cursor.h"
#include "reflect/schema/spelling.h"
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
        crn_put_key(out, crn_span_of(sentinel->name));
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

static void print_live_word(crn_buffer *out, const crn_node *node, uint64_t word) {
    crn_enum names = {0};
    if (node->names)
        names = crn_enum_of_names(node->names);
    crn_put_word(out, node->kind, node->names ? &names : NULL, word);
}

static bool print_coded(const crn_inspector *inspector, crn_buffer *out, const crn_node *node,
                        const uint8_t *value) {
    cairn_plain coded = {0};
    uint64_t bits;
    if (!crn_is_zero(value, node->size) &&
        !node->codec->encode(node->codec->user, value, &coded, inspector->error))
        return crn_fail(inspector->error, CAIRN_ERROR_REFUSED, "its codec refused the value");
    memcpy(&bits, &coded.real, sizeof bits);
    if (crn_is_stringlike(node->kind))
        crn_put_stringlike(out, node->kind, (crn_span){(const uint8_t *)coded.text, coded.size});
    else
        crn_put_word(out, node->kind, NULL, node->kind == CRN_F64 ? bits : (uint64_t)coded.integer);
    return true;
}

static bool print_live_dynamic(crn_inspector *inspector, crn_buffer *out, const crn_node *node,
                               const cairn_value *value);

static bool print_live_items(crn_inspector *inspector, crn_buffer *out, const crn_node *node,
                             const cairn_list *list) {
    crn_put_byte(out, '[');
    for (size_t i = 0; i < list->count; i++) {
        crn_put_text(out, i ? ", " : "");
        if (!print_live_dynamic(inspector, out, node, &list->items[i]))
            return false;
    }
    crn_put_byte(out, ']');
    return true;
}

static bool print_live_entries(crn_inspector *inspector, crn_buffer *out, const crn_node *node,
                               const cairn_table *table) {
    crn_put_byte(out, '{');
    for (size_t i = 0; i < table->count; i++) {
        const cairn_value *key = &table->entries[i].key;
        const crn_span text = {(const uint8_t *)key->as.text.data, key->as.text.size};
        crn_put_text(out, i ? ", " : "");
        if (key->kind == CAIRN_VALUE_STRING && crn_is_identifier(text)) {
            crn_put(out, text.data, text.size);
        } else {
            crn_put_byte(out, '[');
            if (!print_live_dynamic(inspector, out, node, key))
                return false;
            crn_put_byte(out, ']');
        }
        crn_put_byte(out, '=');
        if (!print_live_dynamic(inspector, out, node, &table->entries[i].value))
            return false;
    }
    crn_put_byte(out, '}');
    return true;
}

/* A dynamic list or table that has no name is spelled out, the first time that one value reaches it. */
static bool is_spelled_out(const crn_inspector *inspector, const crn_class *type, const void *object) {
    if (!type || (type->builtin != CRN_BUILTIN_LIST && type->builtin != CRN_BUILTIN_TABLE))
        return false;
    const crn_note *note = crn_note_find(&inspector->context->identities, object, type);
    return !(note && note->name) && !crn_datum_at(inspector->context, object) &&
           inspector->expansion_depth < CRN_DEEPEST_EXPANSION &&
           crn_map_get(&inspector->expanded, (uintptr_t)object) == CRN_ABSENT;
}

static bool print_live_container(crn_inspector *inspector, crn_buffer *out, const crn_class *type,
                                 const void *object) {
    if (!crn_map_put(&inspector->expanded, (uintptr_t)object, 0))
        return crn_fail_memory(inspector->error);
    const crn_node *node = type->members[0].node;
    inspector->expansion_depth++;
    const bool printed = type->builtin == CRN_BUILTIN_LIST ? print_live_items(inspector, out, node, object)
                                                           : print_live_entries(inspector, out, node, object);
    inspector->expansion_depth--;
    return printed;
}

static bool print_live_dynamic(crn_inspector *inspector, crn_buffer *out, const crn_node *node,
                               const cairn_value *value) {
    if (value->kind == CAIRN_VALUE_BOOL) {
        crn_put_word(out, CRN_BOOL, NULL, value->as.boolean);
    } else if (value->kind == CAIRN_VALUE_INTEGER || value->kind == CAIRN_VALUE_FLOAT) {
        crn_put_word(out, value->kind == CAIRN_VALUE_FLOAT ? CRN_F64 : CRN_I64, NULL,
                     (uint64_t)value->as.integer);
    } else if (value->kind == CAIRN_VALUE_STRING || value->kind == CAIRN_VALUE_BYTES) {
        crn_put_text(out, value->kind == CAIRN_VALUE_BYTES ? "b" : "");
        crn_put_quoted(out, (crn_span){(const uint8_t *)value->as.text.data, value->as.text.size});
    } else {
        const uint8_t *target = crn_value_target(value);
        const crn_class *type =
            target ? crn_find_class(inspector->context, crn_type_of_target(inspector->context, value)) : NULL;
        if (is_spelled_out(inspector, type, target))
            return print_live_container(inspector, out, type, target);
        const size_t start = out->size;
        if (!print_live_target(inspector, out, node, target, type))
            return false;
        crn_mark_dynamic_target(out, start);
    }
    return true;
}

static bool print_live_pointer(crn_inspector *inspector, crn_buffer *out, const crn_node *node,
                               const uint8_t *target) {
    /* A weak pointer may dangle, and a sentinel is no address. */
    const bool is_readable = target && node->form == CAIRN_I_FORM_REF && !node->member->sentinels;
    if (is_readable && is_spelled_out(inspector, node->target, target))
        return print_live_container(inspector, out, node->target, target);
    return print_live_target(inspector, out, node, target, node->target);
}

static bool print_key(const crn_inspector *inspector, crn_buffer *out, const crn_node *node,
                      const uint8_t *value) {
    const uintptr_t address = (uintptr_t)crn_load_pointer(value);
    if (node->names && !crn_names_refresh(node->names, inspector->context->operation, inspector->error))
        return false;
    const crn_enum_name *entry = node->names ? crn_names_by_value(node->names, address) : NULL;
    const size_t id = node->names ? CRN_ABSENT : crn_map_get(&inspector->context->by_function, address);
    crn_span name = crn_span_of(entry ? entry->name : NULL);
    if (id != CRN_ABSENT)
        name = crn_span_of(crn_class_at(inspector->context, id)->options.name);
    crn_put_stringlike(out, CRN_KEY, name);
    return name.data || !address ||
           crn_fail(inspector->error, CAIRN_ERROR_POINTER, "it points at something that has no name");
}

static bool print_index(const crn_inspector *inspector, crn_buffer *out, const crn_node *node,
                        const uint8_t *value) {
    crn_numeral numeral;
    if (!crn_names_refresh(node->names, inspector->context->operation, inspector->error))
        return false;
    crn_put_stringlike(out, CRN_KEY, crn_spell_index(node, crn_load_number(node->index, value), &numeral));
    return true;
}

static void print_bitset(crn_buffer *out, const crn_node *node, const uint8_t *value) {
    const char *separator = "";
    crn_put_byte(out, '[');
    for (size_t bit = 0; bit < node->size * 8; bit++) {
        if (value[bit / 8] >> bit % 8 & 1) {
            crn_put_text(out, separator);
            print_live_word(out, node->element, bit);
            separator = ", ";
        }
    }
    crn_put_byte(out, ']');
}

static bool print_live_value(crn_inspector *inspector, crn_buffer *out, const crn_cursor *cursor);

static bool print_live_struct(crn_inspector *inspector, crn_buffer *out, const crn_cursor *cursor) {
    const crn_class *type = cursor->node->target;
    if (!cursor->frame && is_spelled_out(inspector, type, cursor->value))
        return print_live_container(inspector, out, type, cursor->value);
    const char *separator = "";
    crn_put_byte(out, '{');
    for (uint32_t i = 0; i < type->member_count; i++) {
        crn_frame frame;
        crn_cursor member;
        if (!crn_cursor_member(cursor, &type->members[i], &frame, &member))
            continue;
        crn_put_format(out, "%s%s=", separator, type->members[i].options.name);
        if (!print_live_value(inspector, out, &member))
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
    const char *separator = "";
    for (size_t i = 0; i < view.count; i++) {
        crn_frame frame;
        crn_numeral numeral;
        const crn_cursor element = crn_cursor_element(inspector, cursor, &view, i, &frame);
        if (cursor->node->holds_bits && !crn_load_number(element.node->number, element.value))
            continue;
        crn_put_text(out, separator);
        separator = ", ";
        if (cursor->node->kind == CRN_MAP) {
            const crn_step step = crn_element_step(cursor->node, i, 0);
            if (step.kind == CRN_STEP_KEY)
                crn_put_step(out, &step);
            else
                crn_put_format(out, "[\"%.*s\"]", CRN_SHOW(crn_spell_element(cursor->node, i, &numeral)));
            crn_put_byte(out, '=');
        }
        if (!print_live_value(inspector, out, &element))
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

static bool print_live_value(crn_inspector *inspector, crn_buffer *out, const crn_cursor *cursor) {
    const crn_node *node = cursor->node;
    const uint8_t *value = cursor->value;
    if (cursor->frame && cursor->frame->depth > inspector->context->host.limits.depth)
        return crn_fail_too_deep(inspector->context, inspector->error);
    char link[CRN_LINK_TEXT_SIZE];
    cairn_value dynamic;
    switch (node->form) {
    case CAIRN_I_FORM_BOOL:
    case CAIRN_I_FORM_SIGNED:
    case CAIRN_I_FORM_UNSIGNED:
    case CAIRN_I_FORM_FLOAT:
        print_live_word(out, node, crn_load_number(node->number, value));
        return true;
    case CAIRN_I_FORM_STRING:
        crn_put_stringlike(out, CRN_STRING, crn_span_of((const char *)crn_load_pointer(value)));
        return true;
    case CAIRN_I_FORM_TEXT:
    case CAIRN_I_FORM_BYTES:
        print_bytes(out, node, value);
        return true;
    case CAIRN_I_FORM_BITSET:
        print_bitset(out, node, value);
        return true;
    case CAIRN_I_FORM_LINK:
        crn_put_stringlike(out, CRN_LINK, crn_text_of_link(value, link));
        return true;
    case CAIRN_I_FORM_STRUCT:
        return print_live_struct(inspector, out, cursor);
    case CAIRN_I_FORM_REF:
    case CAIRN_I_FORM_WEAK:
    case CAIRN_I_FORM_INNER:
    case CAIRN_I_FORM_SMART_POINTER:
        return print_live_pointer(inspector, out, node, crn_pointer_target(node, value));
    case CAIRN_I_FORM_MANAGED_TEXT:
        crn_put_stringlike(out, CRN_STRING, crn_managed_text(node, value));
        return true;
    case CAIRN_I_FORM_INDEX:
        return print_index(inspector, out, node, value);
    case CAIRN_I_FORM_KEY:
    case CAIRN_I_FORM_TYPE:
        return print_key(inspector, out, node, value);
    case CAIRN_I_FORM_DYNAMIC:
        memcpy(&dynamic, value, sizeof dynamic);
        return print_live_dynamic(inspector, out, node, &dynamic);
    case CAIRN_I_FORM_CODEC:
        return print_coded(inspector, out, node, value);
    default:
        return print_sequence(inspector, out, cursor);
    }
}

bool crn_show_cursor(crn_inspector *inspector, crn_buffer *out, const crn_cursor *cursor) {
    inspector->expanded = (crn_map){.allocator = inspector->out.allocator};
    const bool printed = print_live_value(inspector, out, cursor);
    crn_map_free(&inspector->expanded);
    return printed;
}
