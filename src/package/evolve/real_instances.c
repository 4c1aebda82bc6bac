/* As real_archetypes.c, for a struct whose baseline the game picks by a key that is missing. Such a struct
 * may lie anywhere in an object, so what the capture left out is read from the game's memory. */
#include "package/evolve/real_names.h"
#include "package/evolve/writeback_carry.h"
#include "package/tree/baseline.h"
#include "reflect/types/indexing.h"

/* False for a form that only the encoder can read. A pointer is left out only if it is null or mounted. */
static bool read_plain_leaf(crn_writeback *job, const crn_node *node, const uint8_t *address,
                            crn_dynamic *leaf) {
    if (node->number.size) {
        leaf->word = crn_load_number(node->number, address);
        return true;
    }
    if (node->names && !crn_names_refresh(node->names, job->context->operation, job->error))
        return false;
    crn_numeral numeral;
    const crn_enum_name *name;
    switch (node->form) {
    case CAIRN_I_FORM_STRING:
        leaf->text = crn_span_of((const char *)crn_load_pointer(address));
        return true;
    case CAIRN_I_FORM_TEXT:
        leaf->text = crn_span_of((const char *)address);
        return true;
    case CAIRN_I_FORM_BYTES:
        leaf->text = (crn_span){address, node->size};
        return true;
    case CAIRN_I_FORM_INDEX:
        leaf->text = crn_model_text(&job->model,
                                    crn_spell_index(node, crn_load_number(node->index, address), &numeral));
        return true;
    case CAIRN_I_FORM_KEY:
        name = node->names ? crn_names_by_value(node->names, (uintptr_t)crn_load_pointer(address)) : NULL;
        leaf->text = crn_span_of(name ? name->name : NULL);
        return true;
    default:
        return crn_is_reference(node->kind) && !crn_pointer_target(node, address);
    }
}

/* The place in the game's value of a part of the kept one. False if it has none. */
static bool find_instance_part(const crn_writeback *job, const crn_site *at, const crn_view *view,
                               uint32_t index, crn_site *part, uint32_t *place) {
    if (!at->plan->fields) {
        *part = (crn_site){.plan = at->plan->element, .scope = at->scope, .shape = at->shape->element};
        part->address = index < view->count ? crn_view_at(view, index) : NULL;
        *place = index;
        return part->address != NULL;
    }
    const crn_field_plan *field = &at->plan->fields->fields[index];
    if (!field->member ||
        !crn_member_exists(field->member, at->scope, crn_is_vacant(field->member->owner, at->address)))
        return false;
    *place = (uint32_t)(field->member - at->plan->fields->live->members);
    *part = (crn_site){.plan = &field->value,
                       .address = at->address + field->offset,
                       .scope = at->scope,
                       .shape = crn_child_shape(&job->schema, at->shape, *place)};
    return true;
}

static const crn_value *keep_own_parts(crn_writeback *job, crn_source *source, const crn_site *at,
                                       const crn_view *view) {
    const crn_value *kept = crn_unsealed(&source->document.model, at->kept, CRN_OPEN_ONE_LEVEL);
    const crn_value *captured =
        at->difference ? crn_unsealed(&job->model, at->difference, CRN_OPEN_ONE_LEVEL) : &crn_zero;
    crn_value *result = crn_value_copy(&job->model, at->shape, captured, kept->count);
    if (!result)
        return at->difference;
    if (at->shape->kind == CRN_LIST)
        result->form = CRN_FORM_PATCH;
    for (uint32_t i = 0; i < kept->count; i++) {
        crn_site part;
        uint32_t place;
        if (!find_instance_part(job, at, view, kept->items[i].index, &part, &place))
            continue;
        part.kept = kept->items[i].value;
        part.difference = crn_value_at(result, place);
        crn_value_put(result, (crn_item){place, CRN_NO_NAME, crn_keep_own_values(job, source, &part)});
    }
    return result->count ? result : at->difference;
}

const crn_value *crn_keep_own_values(crn_writeback *job, crn_source *source, const crn_site *at) {
    const crn_kind kind = at->shape->kind;
    if (at->kept->form == CRN_FORM_INHERITED)
        return at->difference;
    if (crn_is_leaf(at->shape)) {
        crn_dynamic leaf = {.kind = CRN_DYNAMIC_NULL};
        const bool is_read = !at->difference && read_plain_leaf(job, at->plan->node, at->address, &leaf);
        return is_read ? crn_leaf_new(&job->model, leaf) : at->difference;
    }
    crn_view view = {0};
    if (at->plan->fields) {
        const cairn_scope scope = {at->address, at->scope};
        crn_site inside = *at;
        inside.scope = &scope;
        return keep_own_parts(job, source, &inside, &view);
    }
    const bool is_patched = kind == CRN_LIST && (!at->difference || at->difference->form == CRN_FORM_PATCH);
    const bool has_parts = at->plan->element && at->plan->shape->kind == kind &&
                           (kind == CRN_ARRAY || is_patched) && at->plan->node->form != CAIRN_I_FORM_BITSET;
    if (!has_parts || !crn_view_of(job->context, at->plan->node, at->address, at->scope, &view, job->error))
        return at->difference;
    return keep_own_parts(job, source, at, &view);
}
