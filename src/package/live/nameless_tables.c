#include "package/live/nameless_tables.h"

#include <inttypes.h>

static size_t length_of_nameless(const crn_names *names) {
    size_t count = 0;
    return names->table.rows(&count) ? count : 0;
}

static bool is_used_by_closure(const crn_closure *closure, const crn_names *names) {
    for (uint32_t t = 0; t < closure->schema.type_count; t++) {
        const crn_class *type = crn_closure_class(closure, t);
        for (uint32_t i = 0; i < type->member_count; i++)
            for (const crn_node *node = type->members[i].node; node; node = node->element)
                if (node->names == names)
                    return true;
    }
    return false;
}

static bool find_stated_length(const crn_schema *schema, const crn_names *names, uint64_t *length) {
    return crn_fact_number(crn_schema_facts(schema, CRN_SUBJECT_TABLE, names->name), 0, CRN_FACT_COUNT,
                           length);
}

bool crn_state_table_lengths(const cairn_context *context, crn_closure *closure) {
    crn_schema *schema = &closure->schema;
    for (size_t i = 0; i < CRN_LENGTH(&context->names, crn_names *); i++) {
        const crn_names *names = CRN_ITEMS(&context->names, crn_names *)[i];
        if (!crn_table_is_nameless(&names->table))
            continue;
        const size_t length = length_of_nameless(names);
        uint64_t stated;
        if (find_stated_length(schema, names, &stated) ? stated == length
                                                       : !is_used_by_closure(closure, names))
            continue;
        crn_buffer_clear(&closure->schema_bytes);
        crn_facts *facts = crn_schema_add_subject(schema, CRN_SUBJECT_TABLE, names->name);
        if (!facts)
            return false;
        *facts = (crn_facts){NULL, 0};
        if (!crn_facts_set_number(&schema->arena, facts, 0, CRN_FACT_COUNT, length))
            return false;
    }
    return true;
}

#define CRN_LENGTH_CHANGED \
    "%s had %" PRIu64 " rows and has %zu; they have no names, so the save goes by position"

bool crn_note_table_lengths(const cairn_context *context, const crn_schema *file,
                            crn_adaptations *adaptations) {
    for (size_t i = 0; file->subject_count && i < CRN_LENGTH(&context->names, crn_names *); i++) {
        const crn_names *names = CRN_ITEMS(&context->names, crn_names *)[i];
        uint64_t saved;
        if (!crn_table_is_nameless(&names->table) || !find_stated_length(file, names, &saved))
            continue;
        const size_t length = length_of_nameless(names);
        if (saved == length)
            continue;
        if (!crn_adapted(adaptations, CAIRN_CHANGE_PATCHED, names->name, (crn_span){NULL, 0},
                         CRN_LENGTH_CHANGED, names->name, saved, length) ||
            !crn_adapted_doubtfully(adaptations, CRN_LENGTH_CHANGED ", which is wrong if any has moved",
                                    names->name, saved, length))
            return false;
    }
    return true;
}
