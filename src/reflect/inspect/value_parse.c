/* Changing a live value. The new one is built in a copy, so that a mistake changes nothing. */
#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "reflect/inspect/writable.h"
#include "reflect/memory/make.h"
#include "reflect/memory/make_managed.h"
#include "reflect/schema/spelling.h"
#include "reflect/types/names.h"

static bool is_word(crn_span text, const char *word) {
    return crn_equal_folded(text, crn_span_of(word));
}

static bool refuse_typed_word(const crn_inspector *inspector, crn_word_result result, crn_span text,
                              crn_kind kind) {
    if (result == CRN_WORD_OUT_OF_RANGE)
        return crn_fail(inspector->error, CAIRN_ERROR_RANGE, "%.*s does not fit in this %s", CRN_SHOW(text),
                        crn_kind_name(kind));
    return crn_fail(inspector->error, CAIRN_ERROR_TYPE, "\"%.*s\" is not a valid %s", CRN_SHOW(text),
                    crn_kind_name(kind));
}

typedef struct live_enum_search {
    const crn_names *names;
    cairn_error *error;
} live_enum_search;

static bool find_live_enum_value(void *user, crn_span name, uint64_t *value) {
    const live_enum_search *search = user;
    const crn_enum_name *found = crn_names_need(search->names, name, true, search->error);
    *value = found ? found->value : 0;
    return found != NULL;
}

static bool parse_live_word(const crn_inspector *inspector, crn_kind kind, const crn_names *names,
                            crn_span text, uint64_t *word) {
    live_enum_search search = {names, inspector->error};
    const crn_name_source source = {names && names->kind == CAIRN_I_FLAG_NAMES, find_live_enum_value,
                                    &search};
    const crn_word_result result = crn_read_word(&text, kind, names ? &source : NULL, word);
    return result == CRN_WORD_OK || refuse_typed_word(inspector, result, text, kind);
}

static bool parse_number(const crn_inspector *inspector, const crn_node *node, crn_span text,
                         uint64_t *word) {
    if (!parse_live_word(inspector, node->kind, node->names, text, word))
        return false;
    if (!node->number.bits || node->kind == CRN_BOOL)
        return true;
    /* A flag may be the sign of a bitfield. */
    const bool is_flags = node->names && node->names->kind == CAIRN_I_FLAG_NAMES;
    return (is_flags && *word <= crn_number_mask(node->number)) ||
           crn_number_holds(node->number, *word, node->number.is_signed && *word >> 63) ||
           refuse_typed_word(inspector, CRN_WORD_OUT_OF_RANGE, text, node->kind);
}

/* Quotes are optional. */
static bool parse_live_text(crn_inspector *inspector, crn_kind kind, crn_span text, crn_span *parsed) {
    *parsed = crn_is_bare_text(kind, text) ? text : (crn_span){NULL, 0};
    if (text.data[0] != '"')
        return true;
    crn_buffer_clear(&inspector->scratch);
    const size_t used = crn_unquote(&inspector->scratch, text);
    *parsed = crn_buffer_span(&inspector->scratch);
    if (inspector->scratch.failed)
        return crn_fail_memory(inspector->error);
    return used == text.size || crn_fail(inspector->error, CAIRN_ERROR_SYNTAX,
                                         "the string is not closed, has a bad escape, or has text after it");
}

static bool parse_bitset(const crn_inspector *inspector, const crn_node *node, crn_span text, uint8_t *to) {
    if (text.size < 2 || text.data[0] != '[' || text.data[text.size - 1] != ']')
        return crn_fail(inspector->error, CAIRN_ERROR_SYNTAX, "expected a list of flags, such as [A, B]");
    memset(to, 0, node->size);
    for (crn_span list = crn_trimmed((crn_span){text.data + 1, text.size - 2}); list.size;) {
        const uint8_t *comma = memchr(list.data, ',', list.size);
        const size_t size = comma ? (size_t)(comma - list.data) : list.size;
        const crn_span part = crn_trimmed((crn_span){list.data, size});
        const size_t taken = comma ? size + 1 : size;
        list = (crn_span){list.data + taken, list.size - taken};
        uint64_t bit = 0;
        if (!parse_number(inspector, node->element, part, &bit))
            return false;
        if (bit / 8 >= node->size)
            return refuse_typed_word(inspector, CRN_WORD_OUT_OF_RANGE, part, node->kind);
        to[bit / 8] |= (uint8_t)(1U << bit % 8);
    }
    return true;
}

static bool find_typed_target(crn_inspector *inspector, crn_span path, crn_cursor *target) {
    if (path.data[0] == '&')
        path = (crn_span){path.data + 1, path.size - 1};
    if (!crn_cursor_at(inspector, path, target) || !crn_cursor_enter(inspector, target))
        return false;
    return !target->is_flag_copy ||
           crn_fail(inspector->error, CAIRN_ERROR_TYPE, "nothing can point at a flag");
}

static bool parse_pointer(crn_inspector *inspector, const crn_node *node, crn_span text, uint8_t *to) {
    crn_span name;
    crn_cursor target;
    if (text.size > 1 && text.data[0] == '@' && node->member->sentinels) {
        text = (crn_span){text.data + 1, text.size - 1};
        const crn_enum_name *sentinel =
            parse_live_text(inspector, CRN_KEY, text, &name)
                ? crn_names_need(node->member->sentinels, name, true, inspector->error)
                : NULL;
        crn_store_pointer(to, sentinel ? crn_pointer_of(sentinel->value) : NULL);
        return sentinel != NULL;
    }
    crn_store_pointer(to, NULL);
    if (is_word(text, "null"))
        return true;
    if (!find_typed_target(inspector, text, &target))
        return false;
    crn_store_pointer(to, target.value);
    const bool fits =
        node->target ? target.node->form == CAIRN_I_FORM_STRUCT && crn_is_a(target.node->target, node->target)
                     : target.node->number.size == node->count && !target.node->number.bits;
    return fits || crn_fail(inspector->error, CAIRN_ERROR_TYPE, "%.*s is not a %s", CRN_SHOW(text),
                            node->target ? node->target->options.name : "number of that size");
}

static bool parse_dynamic_literal(const crn_inspector *inspector, crn_kind kind, crn_span text,
                                  cairn_value *value) {
    uint64_t word;
    if (!parse_live_word(inspector, kind, NULL, text, &word))
        return false;
    if (kind == CRN_BOOL)
        *value = cairn_bool_value(word != 0);
    else
        *value = (cairn_value){kind == CRN_I64 ? CAIRN_VALUE_INTEGER : CAIRN_VALUE_FLOAT,
                               {.integer = (int64_t)word}};
    return true;
}

static bool parse_dynamic_target(crn_inspector *inspector, crn_span path, cairn_value *value) {
    crn_cursor target;
    if (!find_typed_target(inspector, path, &target))
        return false;
    /* Entering a dynamic list leads to its items. */
    const crn_frame *frame = target.frame;
    if (frame && !frame->up && frame->member->owner->builtin == CRN_BUILTIN_LIST)
        *value = cairn_list_value((void *)crn_writable(frame->scope.owner));
    else if (frame || !target.node->target->function)
        return crn_fail(inspector->error, CAIRN_ERROR_TYPE,
                        "a dynamic value can refer only to a whole object");
    else if (crn_is_builtin(&target, CRN_BUILTIN_TABLE))
        *value = cairn_table_value((cairn_table *)(void *)target.value);
    else
        *value = cairn_object_value(target.node->target->function, target.value);
    return true;
}

static bool parse_live_dynamic(crn_inspector *inspector, crn_allocation_log *allocations,
                               const crn_node *node, crn_span text, cairn_value *value) {
    const crn_kind literal = crn_kind_of_literal(text);
    const bool is_bare = crn_is_bare_text(CRN_DYNAMIC, text);
    if (literal != CRN_DYNAMIC)
        return parse_dynamic_literal(inspector, literal, text, value);
    if (text.data[0] == '[' || text.data[0] == '{')
        return crn_fail(inspector->error, CAIRN_ERROR_TYPE, "set makes no list or table; put text in quotes");
    if (is_bare || text.data[0] == '&') {
        if (parse_dynamic_target(inspector, text, value))
            return true;
        if (!is_bare || inspector->error->code == CAIRN_ERROR_MEMORY)
            return false;
        crn_error_clear(inspector->error);
    }
    const bool is_bytes = !is_bare && text.data[0] == 'b';
    crn_span parsed;
    if (!parse_live_text(inspector, CRN_DYNAMIC, (crn_span){text.data + is_bytes, text.size - is_bytes},
                         &parsed))
        return false;
    if (parsed.data)
        *value = (cairn_value){is_bytes ? CAIRN_VALUE_BYTES : CAIRN_VALUE_STRING,
                               {.text = {crn_make_text(allocations, node, parsed), parsed.size}}};
    return inspector->error->code == CAIRN_OK;
}

static bool parse_index(const crn_inspector *inspector, const crn_node *node, crn_span key, uint8_t *to) {
    int64_t number = (int64_t)node->first_name - 1;
    if (!crn_names_refresh(node->names, inspector->context->operation, inspector->error))
        return false;
    if (key.data && !crn_parse_index_number(node, key, &number)) {
        const crn_enum_name *name = crn_names_need(node->names, key, true, inspector->error);
        if (!name)
            return false;
        number = (int64_t)(crn_names_position(node->names, name) + node->first_name);
    }
    if (!crn_number_holds(node->index, (uint64_t)number, number < 0))
        return crn_fail(inspector->error, CAIRN_ERROR_RANGE, "this index cannot hold %" PRId64, number);
    crn_store_number(node->index, to, (uint64_t)number);
    return true;
}

static bool parse_key(const crn_inspector *inspector, const crn_node *node, crn_span name, uint8_t *to) {
    uintptr_t address = 0;
    if (name.data && node->names) {
        const crn_enum_name *entry =
            crn_names_refresh(node->names, inspector->context->operation, inspector->error)
                ? crn_names_need(node->names, name, true, inspector->error)
                : NULL;
        address = entry ? (uintptr_t)entry->value : 0;
    } else if (name.data) {
        const crn_class *type = crn_closure_find(inspector->roots.closure, name);
        address = type ? (uintptr_t)type->function : 0;
    }
    memcpy(to, &address, sizeof address);
    return address || !name.data ||
           crn_fail(inspector->error, CAIRN_ERROR_UNKNOWN, "no registered type \"%.*s\"", CRN_SHOW(name));
}

static bool parse_string(crn_inspector *inspector, crn_allocation_log *allocations, const crn_cursor *cursor,
                         crn_span text, uint8_t *to) {
    const crn_node *node = cursor->node;
    const bool terminated = node->form == CAIRN_I_FORM_STRING || node->form == CAIRN_I_FORM_TEXT;
    cairn_link link;
    if (!parse_live_text(inspector, node->kind, text, &text))
        return false;
    if (terminated && text.size && memchr(text.data, 0, text.size))
        return crn_fail(inspector->error, CAIRN_ERROR_RANGE, "a C string cannot hold a NUL");
    if (node->form == CAIRN_I_FORM_STRING)
        return crn_make_string(allocations, node, to, text, cursor->frame);
    if (node->form == CAIRN_I_FORM_CODEC)
        return crn_make_coded(allocations, node, to,
                              &(cairn_plain){.text = (const char *)text.data, .size = text.size});
    if (node->form == CAIRN_I_FORM_INDEX)
        return parse_index(inspector, node, text, to);
    if (node->kind == CRN_KEY)
        return parse_key(inspector, node, text, to);
    if (node->kind == CRN_LINK && text.data) {
        if (!crn_parse_link(text, &link, inspector->error))
            return false;
        text = (crn_span){(const uint8_t *)&link, sizeof link};
    }
    if (text.size > node->size - terminated)
        return crn_fail(inspector->error, CAIRN_ERROR_RANGE, "there is room for only %zu bytes",
                        node->size - terminated);
    memset(to, 0, node->size);
    if (text.data)
        memcpy(to, text.data, text.size);
    return true;
}

static bool parse_value(crn_inspector *inspector, crn_allocation_log *allocations, const crn_cursor *cursor,
                        crn_span text, uint8_t *to) {
    const crn_node *node = cursor->node;
    uint64_t word;
    if (crn_is_stringlike(node->kind))
        return parse_string(inspector, allocations, cursor, text, to);
    if (crn_is_reference(node->kind))
        return parse_pointer(inspector, node, text, to);
    if (node->kind == CRN_DYNAMIC) {
        cairn_value value = {CAIRN_VALUE_NULL, {.integer = 0}};
        const bool parsed = parse_live_dynamic(inspector, allocations, node, text, &value);
        memcpy(to, &value, sizeof value);
        return parsed;
    }
    if (node->form == CAIRN_I_FORM_BITSET)
        return parse_bitset(inspector, node, text, to);
    if (!parse_number(inspector, node, text, &word))
        return false;
    if (node->form == CAIRN_I_FORM_CODEC) {
        cairn_plain coded = {0};
        memcpy(node->kind == CRN_F64 ? (void *)&coded.real : (void *)&coded.integer, &word, sizeof word);
        return crn_make_coded(allocations, node, to, &coded);
    }
    crn_store_number(node->number, to, word);
    return true;
}

static void release_old(const crn_inspector *inspector, const crn_node *node, uint8_t *old) {
    cairn_value dynamic = {0};
    crn_made block = {NULL, node};
    if (node->form == CAIRN_I_FORM_DYNAMIC)
        memcpy(&dynamic, old, sizeof dynamic);
    if (dynamic.kind == CAIRN_VALUE_STRING || dynamic.kind == CAIRN_VALUE_BYTES)
        block.address = dynamic.as.text.data;
    else if (node->form == CAIRN_I_FORM_CODEC && node->codec->release && !crn_is_zero(old, node->size))
        block.address = old;
    else if (node->form == CAIRN_I_FORM_STRING && node->member->options.strings != CAIRN_STRINGS_BORROWED &&
             (const char *)crn_load_pointer(old) != crn_default_string(node))
        block.address = crn_load_pointer(old);
    crn_buffer list = {.data = (uint8_t *)&block, .size = block.address ? sizeof block : 0};
    crn_release_made(inspector->context, &list, &inspector->context->host.allocator, false);
}

static bool replace_managed_text(crn_inspector *inspector, const crn_cursor *cursor, crn_span text,
                                 bool only_check) {
    crn_span parsed = crn_managed_text(cursor->node, cursor->base);
    if (text.data && !parse_live_text(inspector, CRN_STRING, text, &parsed))
        return false;
    crn_allocation_log allocations;
    crn_allocations_init(&allocations, inspector->context, NULL, inspector->error);
    const bool done = only_check || crn_assign_text(&allocations, cursor->node, cursor->value, parsed);
    crn_allocations_close(&allocations, true);
    return done;
}

/* A null `text` takes the baseline's value. */
static bool replace(crn_inspector *inspector, const crn_cursor *cursor, crn_span text, bool only_check) {
    const crn_node *node = cursor->node;
    if (cursor->is_flag_copy)
        return crn_fail(inspector->error, CAIRN_ERROR_REFUSED, "set the whole list of flags, as in [A, B]");
    if (!crn_check_writable(inspector, cursor))
        return false;
    if (node->form == CAIRN_I_FORM_MANAGED_TEXT)
        return replace_managed_text(inspector, cursor, text, only_check);
    crn_allocation_log allocations;
    crn_allocations_init(&allocations, inspector->context, NULL, inspector->error);
    uint8_t *made = crn_arena_array(&allocations.arena, 2, node->size);
    if (made)
        memcpy(made, text.data ? cursor->value : cursor->base, node->size);
    bool parsed;
    if (!made)
        parsed = crn_fail_memory(inspector->error);
    else if (text.data)
        parsed = parse_value(inspector, &allocations, cursor, text, made);
    else
        parsed = crn_duplicate_value(&allocations, node, made, cursor->base, cursor->frame);
    const bool done = parsed && crn_check_callbacks(inspector, cursor, made, made + node->size);
    if (done && !only_check) {
        release_old(inspector, node, cursor->value);
        crn_copy_described(node, cursor->value, made);
    }
    crn_allocations_close(&allocations, done && !only_check);
    return done;
}

bool crn_assign(crn_inspector *inspector, const crn_cursor *cursor, crn_span text) {
    text = crn_trimmed(text);
    return text.size ? replace(inspector, cursor, text, false)
                     : crn_fail(inspector->error, CAIRN_ERROR_SYNTAX, "expected a value");
}

static bool reset_parts(crn_inspector *inspector, const crn_cursor *cursor, bool only_check) {
    const crn_node *node = cursor->node;
    crn_frame frame;
    crn_cursor part;
    crn_view view;
    if (node->kind == CRN_STRUCT) {
        for (uint32_t i = 0; i < node->target->member_count; i++)
            if (crn_cursor_member(cursor, &node->target->members[i], &frame, &part) &&
                !reset_parts(inspector, &part, only_check))
                return false;
        return true;
    }
    if (!crn_has_elements(node))
        return replace(inspector, cursor, (crn_span){NULL, 0}, only_check) ||
               crn_fail_in_frame(inspector->context, cursor->frame, inspector->error);
    if (!node->exists && (!crn_is_inline(node) || node->width))
        return crn_fail(inspector->error, CAIRN_ERROR_REFUSED,
                        "its length is the game's to change; reset its elements one at a time") ||
               crn_fail_in_frame(inspector->context, cursor->frame, inspector->error);
    bool done = crn_cursor_view(inspector, cursor, &view);
    for (size_t i = 0; done && i < view.count; i++) {
        part = crn_cursor_element(inspector, cursor, &view, i, &frame);
        done = reset_parts(inspector, &part, only_check);
    }
    return done;
}

bool crn_reset(crn_inspector *inspector, const crn_cursor *cursor) {
    return reset_parts(inspector, cursor, true) && reset_parts(inspector, cursor, false);
}
