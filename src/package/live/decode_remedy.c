/* Applying the rules for missing content while values are read. */
#include "base/error.h"
#include "package/live/remedies.h"
#include "reflect/schema/spelling.h"
#include "reflect/types/names.h"

static bool report_substitute(crn_decoder *decoder, const crn_content *content, crn_substitute chosen) {
    crn_adaptations *all = &decoder->adaptations;
    const char *set = content->set;
    const crn_span name = content->name;
    if (chosen.remedy == CAIRN_REMEDY_RENAME)
        return crn_adapted(all, CAIRN_CHANGE_RENAMED, set, chosen.name, "\"%.*s\" of %s was \"%.*s\"",
                           CRN_SHOW(chosen.name), set, CRN_SHOW(name));
    if (chosen.remedy == CAIRN_REMEDY_NULL)
        return crn_adapted(all, CAIRN_CHANGE_RETIRED, set, name, "\"%.*s\" of %s is missing, and is dropped",
                           CRN_SHOW(name), set);
    if (!chosen.name.data)
        return crn_adapted(all, CAIRN_CHANGE_UNKNOWN, set, name,
                           "\"%.*s\" of %s is missing, and null stands in for it", CRN_SHOW(name), set);
    return crn_adapted(all, CAIRN_CHANGE_UNKNOWN, set, name,
                       "\"%.*s\" of %s is missing, and \"%.*s\" stands in for it", CRN_SHOW(name), set,
                       CRN_SHOW(chosen.name));
}

static crn_substitute apply_rules(crn_decoder *decoder, const crn_content *content, unsigned leeway) {
    cairn_context *context = decoder->context;
    /* There a name that is missing is more likely mistyped, and nothing would write it back. */
    const bool is_data = decoder->hand_written || decoder->lasting.ignores_allocators;
    if (is_data)
        leeway = 0;
    const crn_substitute known = crn_substitutes_find(&decoder->substitutes, content);
    if (known.remedy != CAIRN_REMEDY_NONE)
        return crn_if_allowed(known, leeway);
    crn_substitute chosen =
        crn_remedies_of(context)->choose(context, decoder->plan->closure, content, leeway);
    if (chosen.remedy == CAIRN_REMEDY_NONE)
        return chosen;
    crn_substitutes_add(&decoder->substitutes, &(crn_noted_substitute){crn_span_of(content->set),
                                                                       content->name, content->kind, chosen});
    if (decoder->substitutes.bytes.failed || !report_substitute(decoder, content, chosen)) {
        (void)crn_fail_memory(crn_error_clear(decoder->error));
        chosen.remedy = CAIRN_REMEDY_NONE;
    }
    return chosen;
}

/* `lost` is the first flag that is missing. */
static bool store_remedied_flags(crn_decoder *decoder, crn_saved_names *names, crn_content lost, uint8_t *to,
                                 const crn_frame *frame) {
    const crn_node *node = names->plan->node;
    crn_scalar known = names->value;
    uint64_t added = 0;
    do {
        const crn_substitute chosen = apply_rules(decoder, &lost, CRN_MAY_DO_ANYTHING);
        if (chosen.remedy == CAIRN_REMEDY_NONE) {
            if (decoder->error->code != CAIRN_ERROR_MEMORY)
                (void)crn_names_need(node->names, lost.name, false, crn_error_clear(decoder->error));
            return false;
        }
        known.word &= ~lost.saved_mask;
        if (chosen.name.data)
            added |= crn_names_by_name(node->names, chosen.name)->value;
    } while (crn_next_saved_name(names, &lost));
    crn_error_clear(decoder->error);
    if (!crn_store_scalar(decoder, names->plan, known, to, frame))
        return false;
    crn_store_number(node->number, to, crn_load_number(node->number, to) | added);
    return true;
}

static bool can_look_up(const crn_decoder *decoder, const crn_node *node) {
    return !crn_is_pending(node->names) &&
           (!node->names || crn_names_refresh(node->names, decoder->context->operation, decoder->error));
}

static bool store_remedied_scalar(crn_decoder *decoder, const crn_value_plan *plan, crn_scalar value,
                                  uint8_t *to, const crn_frame *frame) {
    crn_saved_names names = {plan, value, 0};
    crn_content content;
    if (!can_look_up(decoder, plan->node) || !crn_next_saved_name(&names, &content))
        return false;
    if (content.saved_mask)
        return store_remedied_flags(decoder, &names, content, to, frame);
    const crn_substitute chosen = apply_rules(decoder, &content, CRN_MAY_DO_ANYTHING);
    if (chosen.remedy == CAIRN_REMEDY_NONE)
        return false;
    crn_error_clear(decoder->error);
    const crn_value_plan by_name = {.shape = plan->shape, .node = plan->node};
    const bool is_zero = !chosen.name.data && crn_is_integer(plan->node->kind);
    return crn_store_scalar(decoder, &by_name, (crn_scalar){is_zero ? CRN_U64 : CRN_KEY, 0, chosen.name}, to,
                            frame);
}

static bool pass_null_bit(crn_decoder *decoder, const crn_value_plan *element) {
    if (!element->file_names)
        return false;
    crn_reader ahead = decoder->reader;
    const crn_kind kind = element->shape->kind;
    crn_saved_names names = {element, {kind, crn_take_scalar(&ahead, kind), {NULL, 0}}, 0};
    crn_content content;
    if (ahead.failed || !crn_next_saved_name(&names, &content))
        return false;
    const crn_substitute chosen = apply_rules(decoder, &content, CRN_MAY_DO_ANYTHING);
    if (chosen.remedy == CAIRN_REMEDY_NONE || chosen.name.data)
        return false;
    decoder->reader = ahead;
    return true;
}

static bool lacks_map_key(crn_decoder *decoder, const crn_value_plan *plan, crn_dynamic key) {
    if (key.ref.kind == CRN_REF_IMPORT && key.ref.target < decoder->package->import_count)
        key.text = decoder->package->imports[key.ref.target];
    const crn_content content = crn_content_of_leaf(plan, &key);
    if (!content.name.data || content.saved_mask || decoder->reads_defaults ||
        !can_look_up(decoder, plan->node))
        return false;
    const cairn_remedy remedy = apply_rules(decoder, &content, CRN_MAY_DO_ANYTHING).remedy;
    decoder->lost_reference |= remedy == CAIRN_REMEDY_PLACEHOLDER;
    return remedy == CAIRN_REMEDY_PLACEHOLDER || remedy == CAIRN_REMEDY_NULL;
}

void crn_install_decoding_remedies(crn_remedies *remedies) {
    remedies->lacks_key = lacks_map_key;
    remedies->apply = apply_rules;
    remedies->store_scalar = store_remedied_scalar;
    remedies->pass_null_bit = pass_null_bit;
}
