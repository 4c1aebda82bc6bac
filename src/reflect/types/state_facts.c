#include "reflect/types/state_facts.h"

/* What is known of one level of a property: its value at depth 0, an element of that at 1. */
static bool state_node_facts(crn_arena *arena, crn_facts *facts, uint32_t depth, const crn_node *node) {
    switch (node->form) {
    case CAIRN_I_FORM_TEXT:
        return crn_facts_set_number(arena, facts, depth, CRN_FACT_CAPACITY, node->size - 1);
    case CAIRN_I_FORM_BYTES:
        return crn_facts_set_number(arena, facts, depth, CRN_FACT_CAPACITY, node->size);
    case CAIRN_I_FORM_ENUM_ARRAY:
        return crn_facts_set(arena, facts, depth, CRN_FACT_ENUM, node->names->name);
    case CAIRN_I_FORM_TABLE_STATE:
        return crn_facts_set(arena, facts, depth, CRN_FACT_TABLE, node->names->name);
    default:
        return true;
    }
}

static bool state_class_facts(crn_arena *arena, const crn_class *described, crn_type *type) {
    for (uint32_t i = 0; i < type->field_count; i++) {
        const crn_node *node = described->members[i].node;
        for (uint32_t depth = 0; node && depth <= CRN_DEEPEST_FACT; depth++, node = node->element)
            if (!state_node_facts(arena, &type->fields[i].facts, depth, node))
                return false;
    }
    return true;
}

static bool has_root_facts(const crn_live_root *root) {
    return root->was && root->was[0];
}

bool crn_state_facts(crn_closure *closure, const crn_roots *roots) {
    crn_schema *schema = &closure->schema;
    for (uint32_t i = 0; i < schema->type_count; i++)
        if (!state_class_facts(&schema->arena, crn_closure_class(closure, i), &schema->types[i]))
            return false;
    for (size_t i = 0; roots && i < crn_root_count(roots); i++) {
        const crn_live_root *root = crn_root_at(roots, i);
        if (!has_root_facts(root))
            continue;
        crn_facts *facts = crn_schema_add_subject(schema, CRN_SUBJECT_ROOT, root->name);
        if (!facts || !crn_facts_set(&schema->arena, facts, 0, CRN_FACT_FORMERLY, root->was))
            return false;
    }
    return true;
}

bool crn_states_these_roots(const crn_closure *closure, const crn_roots *roots) {
    const crn_schema *schema = &closure->schema;
    size_t unmatched = 0;
    if (roots && roots->naming == CRN_NAMES_IGNORED)
        return true;
    for (uint32_t i = 0; i < schema->subject_count; i++)
        unmatched += strcmp(schema->subjects[i].sort, CRN_SUBJECT_ROOT) == 0;
    for (size_t i = 0; roots && i < crn_root_count(roots); i++) {
        const crn_live_root *root = crn_root_at(roots, i);
        if (!has_root_facts(root))
            continue;
        const char *stated =
            crn_fact(crn_schema_facts(schema, CRN_SUBJECT_ROOT, root->name), 0, CRN_FACT_FORMERLY);
        if (!stated || strcmp(stated, root->was) != 0)
            return false;
        unmatched--;
    }
    return unmatched == 0;
}
