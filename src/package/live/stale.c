/* Stale arms, keys and paths. */
#include "package/live/stale.h"

#include "base/error.h"
#include "package/evolve/chains.h"
#include "package/evolve/standing.h"
#include "package/live/decode_elements.h"
#include "package/live/remedies.h"

bool crn_inherits_edits(const crn_decoder *decoder, uint32_t object, const crn_member *member) {
    if (decoder->reads_defaults)
        return true;
    if (decoder->hand_written)
        return false;
    if (crn_has_archetype(decoder, object))
        return true;
    const crn_class *type = member->owner;
    bool follows_defaults = false;
    for (uint32_t i = 0; !decoder->plan->identical && i < type->member_count; i++)
        follows_defaults |= type->members[i].options.follow_default;
    return follows_defaults || decoder->plan->has_instanced;
}

static bool is_doubted_by_writer(const crn_decoder *decoder, const crn_field_plan *field) {
    const crn_facts *facts = &field->field->facts;
    return !decoder->plan->identical && crn_may_be_stale(facts);
}

uint64_t crn_site_of_doubtful_arm(const crn_decoder *decoder, const crn_field_plan *field,
                                  const crn_frame *frame) {
    /* A migration cannot tell which slots are vacant, nor a conversion. */
    const bool may_be_vacant =
        field->member->owner->options.vacant && !decoder->plan->identical && !decoder->hand_written;
    const bool may_be_stale =
        is_doubted_by_writer(decoder, field) || crn_inherits_edits(decoder, decoder->object, field->member);
    if (!may_be_vacant && !(field->member->is_arm && may_be_stale))
        return 0;
    crn_frame at = *frame;
    at.member = field->member;
    return crn_site_of(decoder->allocations, field->member, &at) | 1;
}

/* A callback cannot be asked before the end, and by then a stale arm would have overwritten the one in use.
 * So a carried one is read only once it is known to be wanted. */
bool crn_arm_is_set_aside(const crn_decoder *decoder, const crn_field_plan *field, const crn_frame *frame) {
    const crn_map *decided = &decoder->lasting.learned->decided;
    const bool waits = field->member->options.when && is_doubted_by_writer(decoder, field);
    if (!waits && !decided->count)
        return false;
    const uint64_t site = crn_site_of_doubtful_arm(decoder, field, frame);
    const size_t decision = site ? crn_map_get(decided, site) : CRN_ABSENT;
    return decision == CRN_ABSENT ? waits : decision == CRN_ARM_IS_SET_ASIDE;
}

static bool report_stale(crn_decoder *decoder, const crn_member *member, const char *what) {
    const char *type = member->owner->options.name;
    return decoder->reads_defaults ||
           crn_adapted(&decoder->adaptations, CAIRN_CHANGE_RETIRED, type, crn_span_of(member->options.name),
                       "%s.%s %s", type, member->options.name, what) ||
           crn_fail_memory(decoder->error);
}

bool crn_report_stale_arm(crn_decoder *decoder, const crn_member *arm) {
    return report_stale(decoder, arm, "is dropped where it is no longer in use");
}

bool crn_decide_arm(crn_decoder *decoder, uint64_t site, crn_arm_fate decision) {
    return crn_map_get(&decoder->lasting.learned->decided, site) != CRN_ABSENT ||
           crn_decide(&decoder->lasting, site, decision);
}

static uint64_t site_of_lost_key(uint32_t object) {
    return (uint64_t)object << 1;
}

bool crn_note_lost_key(crn_decoder *decoder, const crn_node *node, uint32_t object) {
    const crn_member *member = node->member;
    const bool may_be_key = member && member->offset == 0 && strcmp(member->options.name, "key") == 0;
    return !may_be_key || crn_decide(&decoder->lasting, site_of_lost_key(object), 0);
}

static bool is_lost_key(crn_decoder *decoder, const crn_value_plan *plan, crn_reader *reader,
                        const crn_name_table *names) {
    const crn_remedies *remedies = crn_remedies_of(decoder->context);
    const crn_kind kind = plan->shape->kind;
    crn_dynamic key = {.kind = CRN_DYNAMIC_NULL};
    if (reader && crn_is_reference(kind))
        key.ref = names->count ? crn_take_indexed_ref(reader, names).ref : crn_take_ref(reader);
    else if (reader && kind == CRN_KEY)
        key.text = names->count ? crn_take_indexed_key(reader, names) : crn_take_string(reader);
    else if (reader && crn_is_integer(kind))
        key.word = crn_take_scalar(reader, kind);
    if (key.ref.kind != CRN_REF_LOCAL)
        return remedies && remedies->lacks_key(decoder, plan, key);
    const uint32_t object = crn_package_index(decoder->package, key.ref.target);
    return crn_map_get(&decoder->lasting.learned->decided, site_of_lost_key(object)) != CRN_ABSENT;
}

bool crn_entry_has_lost_key(crn_decoder *decoder, const crn_value_plan *map) {
    const crn_struct_plan *entry = map->element->fields;
    crn_reader reader = decoder->reader;
    const uint8_t *mask = entry ? crn_take_mask(&reader, entry->file->field_count) : NULL;
    crn_skipper skipper = {.schema = decoder->package->schema,
                           .depth_left = decoder->context->host.limits.depth};
    crn_name_table names = crn_names_at_reader(decoder);
    crn_skip_with_names(&skipper, &names);
    for (uint32_t i = 0; mask && i < entry->file->field_count; i++) {
        const crn_field_plan *field = &entry->fields[i];
        if (field->member && field->offset == 0)
            return is_lost_key(decoder, &field->value, crn_mask_has(mask, i) ? &reader : NULL, &names);
        if (crn_mask_has(mask, i))
            crn_skip_value(&skipper, &reader, field->field->shape);
    }
    return false;
}

bool crn_report_lost_keys(crn_decoder *decoder, const crn_member *map) {
    const char *type = map->owner->options.name;
    return crn_adapted(&decoder->adaptations, CAIRN_CHANGE_UNKNOWN, type, crn_span_of(map->options.name),
                       "%s.%s has keys that this build does not load", type, map->options.name) ||
           crn_fail_memory(decoder->error);
}

bool crn_bypass_unknown(crn_decoder *decoder, const crn_member *member, uint32_t root, crn_ref *ref) {
    const crn_package *package = decoder->package;
    const uint32_t target = ref->kind == CRN_REF_LOCAL ? crn_package_index(package, ref->target) : CRN_NONE;
    if (target == CRN_NONE || decoder->slots[target].type || decoder->rejects_unknown ||
        decoder->reads_defaults)
        return true;
    if (!decoder->chains)
        decoder->chains = crn_chains_create(decoder->context, package, decoder->plan, decoder->error);
    if (!decoder->chains)
        return false;
    const crn_chain_link *link =
        crn_find_link(decoder->chains, member ? decoder->object : root, member, target);
    if (!link)
        return true;
    *ref = crn_next_known(decoder->chains, link);
    decoder->lost_reference = true;
    const char *type = package->schema->types[package->objects[target].type].name;
    return (crn_adapted(&decoder->adaptations, CAIRN_CHANGE_UNKNOWN, type, CRN_NO_NAME,
                        "each %s is left out of its linked list", type) &&
            crn_adapted_doubtfully(&decoder->adaptations,
                                   "a linked list has a %s, a type that this build does not know", type)) ||
           crn_fail_memory(decoder->error);
}

bool crn_forgive_path(crn_decoder *decoder, const crn_fixup *fixup) {
    const crn_member *member = fixup->node->member;
    if (!member || member->options.required || decoder->rejects_unknown || fixup->ref.kind != CRN_REF_LOCAL ||
        decoder->error->code == CAIRN_ERROR_MEMORY || decoder->error->code == CAIRN_ERROR_TYPE)
        return false;
    const uint32_t target = crn_package_index(decoder->package, fixup->ref.target);
    crn_standing standing;
    if (!crn_standing_of_path(decoder->plan, decoder->package->objects[target].type, fixup->ref.text,
                              &standing, NULL))
        return crn_fail_memory(crn_error_clear(decoder->error));
    if (standing == CRN_STANDING_KNOWN)
        return false;
    crn_error_clear(decoder->error);
    if (standing != CRN_STANDING_UNKNOWN)
        return report_stale(decoder, member, "is null where its target is gone");
    decoder->lost_reference = true;
    const char *type = member->owner->options.name;
    return crn_adapted(&decoder->adaptations, CAIRN_CHANGE_UNKNOWN, type, crn_span_of(member->options.name),
                       "%s.%s is null where its target is not known to this build", type,
                       member->options.name) ||
           crn_fail_memory(decoder->error);
}
