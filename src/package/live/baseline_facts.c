#include "package/live/baseline_facts.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "package/image/schema_codec.h"
#include "package/live/nameless_tables.h"
#include "package/live/remedies.h"
#include "reflect/memory/baseline.h"
#include "reflect/types/names.h"

/* An array's baseline is checked when the array is met. A map cannot say that it has none, so the rows of one
 * are checked here. */
static bool is_in_force(const cairn_context *context, const crn_baseline *baseline, cairn_error *error) {
    const crn_node *node = baseline->node;
    if (node->kind != CRN_MAP)
        return true;
    return !crn_is_generated(node->names) && crn_names_refresh(node->names, context->operation, error) &&
           crn_has_every_row(baseline);
}

static void list_stamps(const cairn_context *context, const crn_node *node, crn_buffer *stamps,
                        cairn_error *error) {
    crn_buffer_clear(stamps);
    for (const crn_baseline *baseline = crn_first_baseline(context); baseline; baseline = baseline->next) {
        if (baseline->node != node || !is_in_force(context, baseline, error))
            continue;
        if (stamps->size)
            crn_put_byte(stamps, ' ');
        crn_put_text(stamps, baseline->stamp);
    }
}

/* The fact is the last that is stated of its property. Its text is reused, so that a game that goes from map
 * to map does not fill the schema's arena. */
static bool restate_stamps(crn_closure *closure, crn_field *field, const char *stamps) {
    crn_facts *facts = &field->facts;
    const char *stated = crn_fact(facts, 0, CRN_FACT_BASELINE);
    if (strcmp(stated ? stated : "", stamps) == 0)
        return true;
    crn_buffer_clear(&closure->schema_bytes);
    if (stated && *stamps && strlen(stamps) <= strlen(stated)) {
        memcpy(crn_writable(stated), stamps, strlen(stamps) + 1);
        return true;
    }
    if (stated)
        *facts = (crn_facts){facts->last->previous, facts->count - 1};
    const bool done = !*stamps || crn_facts_set(&closure->schema.arena, facts, 0, CRN_FACT_BASELINE, stamps);
    field->shape->facts = *facts;
    return done;
}

void crn_restate_stamps(const cairn_context *context, crn_closure *closure, cairn_error *error) {
    crn_buffer stamps = {.allocator = &context->host.allocator};
    for (uint32_t t = 0; t < closure->schema.type_count; t++) {
        const crn_class *type = crn_closure_class(closure, t);
        for (uint32_t i = 0; type->self.traits & CRN_HOLDS_EXISTING && i < type->member_count; i++) {
            if (!type->members[i].node->exists || error->code != CAIRN_OK)
                continue;
            list_stamps(context, type->members[i].node, &stamps, error);
            const char *text = crn_buffer_text(&stamps);
            if (stamps.failed || !restate_stamps(closure, &closure->schema.types[t].fields[i], text))
                (void)crn_fail_memory(error);
        }
    }
    crn_buffer_free(&stamps);
}

bool crn_store_schema(crn_closure *closure, cairn_error *error) {
    crn_put_schema(&closure->schema_bytes, &closure->schema);
    if (closure->schema_bytes.failed) {
        crn_buffer_free(&closure->schema_bytes);
        return crn_fail_memory(error);
    }
    closure->schema_hash = crn_hash(crn_buffer_span(&closure->schema_bytes));
    return true;
}

bool crn_state_baselines(cairn_context *context, crn_closure *closure, cairn_error *error) {
    const crn_remedies *remedies = crn_remedies_of(context);
    if (CRN_IS_INSTALLED(context, crn_state_table_lengths) &&
        !CRN_FEATURE(context, crn_state_table_lengths)(context, closure))
        return crn_fail_memory(error);
    if (remedies && !remedies->state(remedies, closure))
        return crn_fail_memory(error);
    if (context->attachments[CRN_ATTACHED_BASELINES] && CRN_IS_INSTALLED(context, crn_restate_stamps))
        CRN_FEATURE(context, crn_restate_stamps)(context, closure, error);
    return error->code == CAIRN_OK && (closure->schema_bytes.size || crn_store_schema(closure, error));
}
