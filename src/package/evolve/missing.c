#include "package/evolve/missing.h"

#include "base/error.h"
#include "base/text.h"
#include "package/image/scalar.h"
#include "reflect/schema/spelling.h"
#include "reflect/types/indexing.h"

crn_content crn_content_in(const crn_names *names, crn_span name) {
    cairn_content_kind kind = CAIRN_CONTENT_ENUM_NAME;
    if (crn_is_table(names))
        kind = CAIRN_CONTENT_ROW;
    else if (names->kind == CAIRN_I_SYMBOL_NAMES)
        kind = CAIRN_CONTENT_SYMBOL;
    return (crn_content){kind, names->name, names, name, 0};
}

crn_content crn_mounted_content(const crn_class *type, crn_span name) {
    return (crn_content){CAIRN_CONTENT_MOUNTED, type ? type->options.name : CRN_VALUE_TYPE, NULL, name, 0};
}

crn_content crn_content_of_ref(const crn_node *node, crn_ref ref, crn_span import) {
    if (ref.kind == CRN_REF_IMPORT)
        return crn_mounted_content(node->target, import);
    if (ref.kind == CRN_REF_SENTINEL && node->member && node->member->sentinels)
        return crn_content_in(node->member->sentinels, ref.text);
    return (crn_content){.name = {NULL, 0}};
}

bool crn_content_exists(const cairn_context *context, const crn_closure *closure,
                        const crn_content *content) {
    if (content->names)
        return crn_names_by_name(content->names, content->name) != NULL;
    if (content->kind == CAIRN_CONTENT_TYPE)
        return crn_closure_find(closure, content->name) != NULL;
    cairn_error ignored;
    return crn_datum_need(context, content->name, crn_error_clear(&ignored)) != NULL;
}

crn_saved_names crn_names_in_leaf(const crn_value_plan *plan, const crn_dynamic *leaf) {
    const crn_kind kind = plan->shape->kind;
    return (crn_saved_names){
        plan, kind == CRN_DYNAMIC ? crn_scalar_of_dynamic(leaf) : (crn_scalar){kind, leaf->word, leaf->text},
        0};
}

static uint64_t mask_if_set(const crn_saved_names *names, uint32_t index) {
    const uint64_t mask = crn_flag_mask(names->value.kind, names->plan->file_names->names[index].value);
    return (names->value.word & mask) == mask ? mask : 0;
}

static bool next_lost_flag(crn_saved_names *names, crn_content *content) {
    const crn_value_plan *plan = names->plan;
    const crn_enum *saved = plan->file_names;
    uint64_t uncovered = names->value.word;
    for (uint32_t i = 0; i < saved->count; i++)
        if (plan->live_names[i])
            uncovered &= ~mask_if_set(names, i);
    while (uncovered && names->next < saved->count) {
        const uint32_t index = names->next++;
        if (!(mask_if_set(names, index) & uncovered))
            continue;
        *content = crn_content_in(plan->node->names, crn_span_of(saved->names[index].name));
        content->saved_mask = mask_if_set(names, index) & uncovered;
        return true;
    }
    return false;
}

/* Null if the value is no name, or one that the plan has paired. */
static crn_span only_name_of(const crn_saved_names *names) {
    const crn_value_plan *plan = names->plan;
    const crn_span none = {NULL, 0};
    const crn_span text = names->value.text;
    int64_t number;
    if (plan->file_names) {
        const size_t index = crn_map_get(&plan->file_names->by_value, names->value.word);
        if (index == CRN_ABSENT || (plan->live_names && plan->live_names[index]))
            return none;
        return crn_span_of(plan->file_names->names[index].name);
    }
    if (!text.data ||
        (plan->node->form == CAIRN_I_FORM_INDEX && crn_parse_index_number(plan->node, text, &number)))
        return none;
    return plan->node->kind == CRN_KEY || crn_is_identifier(text) ? text : none;
}

bool crn_next_saved_name(crn_saved_names *names, crn_content *content) {
    const crn_value_plan *plan = names->plan;
    const crn_node *node = plan->node;
    if (node->kind >= CRN_STRUCT || (!node->names && node->form != CAIRN_I_FORM_TYPE))
        return false;
    if (node->names && plan->live_names && plan->file_names->is_flags)
        return next_lost_flag(names, content);
    const crn_span name = only_name_of(names);
    if (names->next++ || !name.data)
        return false;
    *content = node->names ? crn_content_in(node->names, name)
                           : (crn_content){CAIRN_CONTENT_TYPE, "types", NULL, name, 0};
    return true;
}

crn_content crn_content_of_leaf(const crn_value_plan *plan, const crn_dynamic *leaf) {
    crn_content content = crn_content_of_ref(plan->node, leaf->ref, leaf->text);
    crn_saved_names names = crn_names_in_leaf(plan, leaf);
    if (leaf->ref.kind == CRN_REF_NULL)
        crn_next_saved_name(&names, &content);
    return content;
}

bool crn_is_entry_name(const crn_node *map, crn_span key) {
    uint64_t position;
    return key.size && !crn_parse_element_number(map, key, &position);
}
