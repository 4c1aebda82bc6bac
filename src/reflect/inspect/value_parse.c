/* Changing a live value. The new one is built in a copy, so that a mistake changes nothing. */
#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "reflect/inspect/writable.h"
#include "reflect/memory/make.h"
#include "reflect/types/names.h"

static bool is_word(crn_span text, const char *word) {
    return crn_equal_folded(text, crn_span_of(word));
}

static bool refuse_number(const crn_inspector *inspector, crn_number_result result, crn_span text,
                          const crn_node *node) {
    return crn_fail(inspector->error, result == CRN_NUMBER_RANGE ? CAIRN_ERROR_RANGE : CAIRN_ERROR_TYPE,
                    result == CRN_NUMBER_RANGE ? "%.*s does not fit in this %s"
                                               : "\"%.*s\" is not a valid %s",
                    CRN_SHOW(text), crn_kind_name(node->kind));
}

/* Takes the text up to the next separator. */
static crn_span take_part(crn_span *list, char separator) {
    const uint8_t *end = memchr(list->data, separator, list->size);
    const crn_span part = {list->data, end ? (size_t)(end - list->data) : list->size};
    *list = end ? (crn_span){end + 1, list->size - part.size - 1} : (crn_span){NULL, 0};
    return crn_trimmed(part);
}

static bool parse_integer(const crn_inspector *inspector, const crn_node *node, crn_span text,
                          uint64_t *word) {
    const bool negative = text.size && text.data[0] == '-';
    if (node->names && crn_is_identifier(text)) {
        const crn_enum_name *name = crn_names_need(node->names, text, true, inspector->error);
        *word = name ? name->value : 0;
        return name != NULL;
    }
    int64_t below_zero = 0;
    crn_number_result result =
        negative ? crn_parse_signed(text, &below_zero) : crn_parse_unsigned(text, word);
    *word = negative ? (uint64_t)below_zero : *word;
    if (result == CRN_NUMBER_OK && node->number.size &&
        !crn_number_holds(node->number, *word, below_zero < 0))
        result = CRN_NUMBER_RANGE;
    return result == CRN_NUMBER_OK || refuse_number(inspector, result, text, node);
}

static bool parse_number(const crn_inspector *inspector, const crn_node *node, crn_span text,
                         uint64_t *word) {
    *word = 0;
    if (node->kind == CRN_BOOL) {
        *word = is_word(text, "true") || is_word(text, "1");
        return *word || is_word(text, "false") || is_word(text, "0") ||
               refuse_number(inspector, CRN_NUMBER_INVALID, text, node);
    }
    if (crn_is_float(node->kind)) {
        uint32_t half = 0;
        const crn_number_result result =
            node->kind == CRN_F32 ? crn_parse_f32(text, &half) : crn_parse_f64(text, word);
        *word |= half;
        return result == CRN_NUMBER_OK || refuse_number(inspector, result, text, node);
    }
    if (!node->names || node->names->kind != CAIRN_I_FLAG_NAMES)
        return parse_integer(inspector, node, text, word);
    for (uint64_t flag = 0; text.data; *word |= flag)
        if (!parse_integer(inspector, node, take_part(&text, '|'), &flag))
            return false;
    return true;
}

/* Quotes are optional. */
static bool parse_live_text(crn_inspector *inspector, crn_span text, crn_span *parsed) {
    *parsed = is_word(text, "null") ? (crn_span){NULL, 0} : text;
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
        const crn_span part = take_part(&list, ',');
        uint64_t bit = 0;
        if (!parse_integer(inspector, node->element, part, &bit) ||
            (bit / 8 >= node->size && !refuse_number(inspector, CRN_NUMBER_RANGE, part, node)))
            return false;
        to[bit / 8] |= (uint8_t)(1U << bit % 8);
    }
    return true;
}

static bool parse_pointer(crn_inspector *inspector, const crn_node *node, crn_span text, uint8_t *to) {
    crn_span name;
    crn_cursor target;
    if (text.size > 1 && text.data[0] == '@' && node->member->sentinels) {
        text = (crn_span){text.data + 1, text.size - 1};
        const crn_enum_name *sentinel =
            parse_live_text(inspector, text, &name)
                ? crn_names_need(node->member->sentinels, name, true, inspector->error)
                : NULL;
        crn_store_pointer(to, sentinel ? crn_pointer_of(sentinel->value) : NULL);
        return sentinel != NULL;
    }
    crn_store_pointer(to, NULL);
    if (is_word(text, "null"))
        return true;
    if (!crn_cursor_at(inspector, text, &target) || !crn_cursor_enter(inspector, &target))
        return false;
    crn_store_pointer(to, target.value);
    const bool fits =
        node->target ? target.node->form == CAIRN_I_FORM_STRUCT && crn_is_a(target.node->target, node->target)
                     : target.node->number.size == node->count && !target.node->number.bits;
    return fits || crn_fail(inspector->error, CAIRN_ERROR_TYPE, "%.*s is not a %s", CRN_SHOW(text),
                            node->target ? node->target->options.name : "number of that size");
}

static bool parse_live_dynamic(crn_inspector *inspector, crn_allocation_log *allocations,
                               const crn_node *node, crn_span text, uint8_t *to) {
    cairn_value value = {CAIRN_VALUE_NULL, {.integer = 0}};
    const bool is_bytes = text.size > 1 && text.data[0] == 'b' && text.data[1] == '"';
    uint64_t bits;
    crn_span parsed;
    if (is_word(text, "true") || is_word(text, "false")) {
        value = cairn_bool_value(is_word(text, "true"));
    } else if (crn_parse_signed(text, &value.as.integer) == CRN_NUMBER_OK) {
        value.kind = CAIRN_VALUE_INTEGER;
    } else if (crn_parse_f64(text, &bits) == CRN_NUMBER_OK) {
        value = (cairn_value){CAIRN_VALUE_FLOAT, {.integer = (int64_t)bits}};
    } else if (!parse_live_text(inspector, (crn_span){text.data + is_bytes, text.size - is_bytes}, &parsed)) {
        return false;
    } else if (parsed.data) {
        value = (cairn_value){is_bytes ? CAIRN_VALUE_BYTES : CAIRN_VALUE_STRING,
                              {.text = {crn_make_text(allocations, node, parsed), parsed.size}}};
    }
    memcpy(to, &value, sizeof value);
    return inspector->error->code == CAIRN_OK;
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
    if (!parse_live_text(inspector, text, &text))
        return false;
    if (terminated && text.size && memchr(text.data, 0, text.size))
        return crn_fail(inspector->error, CAIRN_ERROR_RANGE, "a C string cannot hold a NUL");
    if (node->form == CAIRN_I_FORM_STRING)
        return crn_make_string(allocations, node, to, text, cursor->frame);
    if (node->form == CAIRN_I_FORM_CODEC)
        return crn_make_coded(allocations, node, to,
                              &(cairn_plain){.text = (const char *)text.data, .size = text.size});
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
    if (node->kind == CRN_DYNAMIC)
        return parse_live_dynamic(inspector, allocations, node, text, to);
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

/* A null `text` takes the baseline's value. */
static bool replace(crn_inspector *inspector, const crn_cursor *cursor, crn_span text, bool only_check) {
    const crn_node *node = cursor->node;
    if (!crn_check_writable(inspector, cursor))
        return false;
    crn_allocation_log allocations;
    crn_allocations_init(&allocations, inspector->context, NULL, inspector->error);
    uint8_t *made = crn_arena_array(&allocations.arena, 2, node->size);
    if (made)
        memcpy(made, text.data ? cursor->value : cursor->base, node->size);
    const bool parsed =
        made ? text.data ? parse_value(inspector, &allocations, cursor, text, made)
                         : crn_duplicate_value(&allocations, node, made, cursor->base, cursor->frame)
             : crn_fail_memory(inspector->error);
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
    if (!crn_is_inline(node) || node->width)
        return crn_fail(inspector->error, CAIRN_ERROR_REFUSED,
                        "its length is the game's to change; reset its elements one at a time") ||
               crn_fail_in_frame(inspector->context, cursor->frame, inspector->error);
    bool done = crn_cursor_view(inspector, cursor, &view);
    for (size_t i = 0; done && i < view.count; i++) {
        part = crn_cursor_element(cursor, &view, i, &frame);
        done = reset_parts(inspector, &part, only_check);
    }
    return done;
}

bool crn_reset(crn_inspector *inspector, const crn_cursor *cursor) {
    return reset_parts(inspector, cursor, true) && reset_parts(inspector, cursor, false);
}
