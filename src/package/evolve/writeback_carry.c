#include "package/evolve/writeback_carry.h"

#include "base/error.h"
#include "package/tree/baseline.h"
#include "package/tree/reshape.h"
#include "package/tree/sealed.h"

const crn_value *crn_subtract_kept(crn_writeback *job, const crn_shape *shape, const crn_value *value,
                                   const crn_value *baseline) {
    return job->from_zero ? crn_subtract_zero(&job->model, shape, value)
                          : crn_subtract(&job->model, shape, value, baseline);
}

static const crn_value *widen_elements(crn_writeback *job, const crn_shape *captured, const crn_shape *shape,
                                       const crn_value *sealed) {
    crn_element_reader elements = crn_read_elements(&job->captured.model, captured, sealed);
    crn_element_writer result = crn_begin_elements(&job->model, &job->captured.model, shape, NULL);
    while (elements.left && crn_model_ok(&job->model)) {
        const uint32_t index = (uint32_t)elements.next;
        crn_add_element(
            &result, index,
            crn_widen(job, captured->element, shape->element, crn_listed_element(&elements, index)));
    }
    return crn_finish_elements(&result, &job->captured.references);
}

const crn_value *crn_widen(crn_writeback *job, const crn_shape *captured, const crn_shape *shape,
                           const crn_value *difference) {
    if (crn_innermost(captured)->kind != CRN_STRUCT || !crn_may_gain(job, captured))
        return difference;
    if (crn_is_sealed(difference))
        return widen_elements(job, captured, shape, difference);
    if (captured->kind == CRN_GRID && !crn_is_wider(job, captured))
        return difference;
    if (captured->kind == CRN_GRID) {
        if (!job->from_zero)
            difference = crn_apply(&job->captured.model, captured, &crn_zero, difference);
        return crn_subtract_kept(
            job, shape, crn_convert(&job->widener, captured, difference, shape, &crn_zero), &crn_zero);
    }
    crn_value *copy = crn_value_copy(&job->model, shape, difference, 0);
    for (uint32_t i = 0; copy && i < copy->count; i++) {
        crn_item *item = &copy->items[i];
        item->value = crn_widen(job, crn_child_shape(&job->closure->schema, captured, item->index),
                                crn_child_shape(&job->schema, shape, item->index), item->value);
    }
    return copy ? copy : &crn_zero;
}

void crn_mark_field(crn_writeback *job, uint32_t type, uint32_t field, const char *fact) {
    crn_facts *facts = &job->schema.types[type].fields[field].facts;
    if (facts->count < CRN_MOST_FACTS && !crn_fact(facts, 0, fact) &&
        !crn_facts_set(&job->schema.arena, facts, 0, fact, "true"))
        (void)crn_fail_memory(job->error);
}

/* The field of its entries that is the key, if a property is a map by pointers; else CRN_NONE. A file has a
 * map as a list, beside another for its default entry. */
static uint32_t pointer_key_of(const crn_schema *schema, const crn_type *type, const crn_field *field) {
    const crn_shape *entry = field->shape->kind == CRN_LIST ? field->shape->element : NULL;
    const uint32_t key = entry && entry->kind == CRN_STRUCT
                             ? crn_type_find_field(&schema->types[entry->detail], crn_span_of("key"))
                             : CRN_NONE;
    if (key == CRN_NONE || !crn_is_reference(crn_child_shape(schema, entry, key)->kind))
        return CRN_NONE;
    const size_t size = strlen(field->name);
    for (const crn_field *other = type->fields; other != type->fields + type->field_count; other++)
        if (strncmp(other->name, field->name, size) == 0 &&
            strcmp(other->name + size, CRN_FALLBACK_SUFFIX) == 0)
            return key;
    return CRN_NONE;
}

static bool is_dead_key(crn_writeback *job, crn_source *source, const crn_shape *entry,
                        const crn_value *value, uint32_t field) {
    const crn_value *key = crn_value_at(value, field);
    const crn_shape *shape = crn_child_shape(&job->schema, entry, field);
    return key && key->leaf.ref.kind == CRN_REF_LOCAL &&
           crn_write_back_pointer(job, source, shape, key->leaf.ref, NULL).kind == CRN_REF_NULL;
}

/* The difference of a struct's field, without the entries of a map whose keys the game no longer saves. */
static const crn_value *without_dead_keys(crn_writeback *job, crn_source *source, uint32_t type,
                                          uint32_t index, const crn_value *difference) {
    const crn_field *field = &job->schema.types[type].fields[index];
    const uint32_t key = difference->form == CRN_FORM_FILLED
                             ? pointer_key_of(&job->schema, &job->schema.types[type], field)
                             : CRN_NONE;
    crn_value *living =
        key == CRN_NONE ? NULL : crn_value_new(&job->model, CRN_FORM_FILLED, difference->count);
    for (uint32_t i = 0; living && i < difference->count; i++)
        if (!is_dead_key(job, source, field->shape->element, difference->items[i].value, key))
            crn_value_add(living, living->count, CRN_NO_NAME, difference->items[i].value);
    if (!living || living->count == difference->count)
        return difference;
    crn_mark_field(job, type, index, CRN_FACT_PRUNED);
    return living;
}

const crn_value *crn_redirect_kept(crn_writeback *job, crn_source *source, const crn_shape *shape,
                                   const crn_value *difference) {
    if (crn_is_leaf(shape) && difference->leaf.ref.kind == CRN_REF_LOCAL) {
        crn_dynamic leaf = difference->leaf;
        leaf.ref = crn_write_back_pointer(job, source, shape, leaf.ref, NULL);
        return leaf.ref.kind == CRN_REF_NULL ? &crn_zero : crn_leaf_new(&job->model, leaf);
    }
    if (!difference->count || crn_innermost(shape)->kind < CRN_REF)
        return difference;
    crn_value *copy = crn_value_copy(&job->model, shape, difference, 0);
    for (uint32_t i = 0; copy && i < copy->count; i++) {
        crn_item *item = &copy->items[i];
        if (shape->kind == CRN_STRUCT)
            item->value = without_dead_keys(job, source, shape->detail, item->index, item->value);
        item->value =
            crn_redirect_kept(job, source, crn_child_shape(&job->schema, shape, item->index), item->value);
    }
    return copy ? copy : &crn_zero;
}

const crn_value *crn_kept_field(crn_source *source, uint32_t type, const crn_value *kept, uint32_t index) {
    crn_model *model = &source->document.model;
    const crn_shape shape = crn_struct_shape(type);
    const crn_value *value = crn_value_at(kept, index);
    if (!value && !crn_is_arm(model->schema, &shape, index))
        value = crn_unlisted(model, &shape, kept, index);
    return value && value->form != CRN_FORM_INHERITED ? value : NULL;
}

const crn_value *crn_convert_kept(crn_writeback *job, crn_source *source, const crn_shape *from,
                                  const crn_value *value, const crn_shape *to, const crn_value *baseline) {
    const crn_shape *inner = crn_innermost(from);
    if (inner->kind == CRN_STRUCT && !crn_check_version(job, source, inner->detail))
        return value;
    return crn_convert(&source->converter, from, value, to, baseline);
}

const crn_value *crn_carry_value(crn_writeback *job, crn_source *source, const crn_shape *from,
                                 const crn_value *value, const crn_shape *to, const crn_value *baseline) {
    value = crn_convert_kept(job, source, from, value, to, baseline);
    return crn_model_ok(&job->model)
               ? crn_redirect_kept(job, source, to, crn_subtract_kept(job, to, value, baseline))
               : NULL;
}

static bool is_carried_by_element(const crn_writeback *job, const crn_type *type, const crn_field *field,
                                  const crn_value *value) {
    if (!crn_is_sealed(value) || job->in_grid || pointer_key_of(&job->schema, type, field) != CRN_NONE)
        return false;
    const crn_shape *from = value->seal->shape;
    return from->kind == field->shape->kind &&
           (from->kind == CRN_LIST || from->detail == field->shape->detail);
}

static const crn_value *carry_elements(crn_writeback *job, crn_source *source, const crn_value *sealed,
                                       const crn_shape *to, const crn_value *baseline) {
    crn_model *model = &job->model;
    const crn_shape *from = sealed->seal->shape;
    const uint32_t count = crn_element_count(from, sealed);
    crn_model_spend(model, count);
    crn_element_reader elements = crn_read_elements(&source->document.model, from, sealed);
    crn_element_writer result = crn_begin_elements(model, &source->document.model, to, job->writer);
    for (uint32_t i = 0; i < count && crn_model_ok(model); i++) {
        const crn_value *element = crn_full_element(&elements, i);
        const crn_value *under = to->kind == CRN_LIST ? crn_fresh(model, to->element)
                                                      : crn_child(model, to, baseline, i, CRN_NO_NAME);
        const bool is_inherited = element->form == CRN_FORM_INHERITED;
        crn_add_element(
            &result, i,
            is_inherited ? NULL : crn_carry_value(job, source, from->element, element, to->element, under));
    }
    return crn_finish_elements(&result, NULL);
}

void crn_carry_field(crn_writeback *job, crn_source *source, const crn_field *from, const crn_value *value,
                     const crn_site *at, uint32_t place, crn_value *result) {
    crn_model *model = &job->model;
    const crn_type *type = &job->schema.types[at->shape->detail];
    const crn_field *field = &type->fields[place];
    const crn_value *baseline =
        job->from_zero ? &crn_zero : crn_child(model, at->shape, at->baseline, place, CRN_NO_NAME);
    if (!crn_model_ok(model))
        return;
    const bool by_element = is_carried_by_element(job, type, field, value);
    const crn_value *const kept = value;
    /* If part of a struct no longer fits, a second try gives that part its default, and keeps the rest. */
    for (bool is_second = false;; is_second = true) {
        source->converter.falls_back = is_second;
        value = by_element ? carry_elements(job, source, kept, field->shape, baseline)
                           : crn_convert_kept(job, source, from->shape, kept, field->shape, baseline);
        source->converter.falls_back = false;
        if (crn_model_ok(model))
            break;
        const bool may_keep_the_rest = !is_second && crn_is_misfit(job->error->code) &&
                                       crn_innermost(field->shape)->kind == CRN_STRUCT &&
                                       crn_innermost(from->shape)->kind == CRN_STRUCT;
        crn_error_prepend_path(job->error, "%s.%s", type->name, field->name);
        crn_give_up_value(job);
        if (!may_keep_the_rest)
            return;
    }
    if (by_element) {
        crn_value_put(result, (crn_item){place, CRN_NO_NAME, value});
        return;
    }
    const bool forced = field->flags & CRN_FIELD_CONDITIONAL ||
                        (field->flags & CRN_FIELD_ALWAYS && !job->from_zero) ||
                        crn_is_new_map_value(field->shape, value, baseline);
    if (!forced && crn_equal(model, field->shape, value, baseline)) {
        crn_value_put(result, (crn_item){place, CRN_NO_NAME, NULL});
        return;
    }
    value = crn_subtract_kept(job, field->shape, value, baseline);
    value = crn_redirect_kept(job, source, field->shape,
                              without_dead_keys(job, source, at->shape->detail, place, value));
    if (forced || !crn_is_leaf(field->shape) || !crn_equal(model, field->shape, value, baseline))
        crn_value_put(result, (crn_item){place, CRN_NO_NAME, value});
}

crn_value *crn_open_site(crn_writeback *job, crn_site *at) {
    const crn_type *type = &job->schema.types[at->shape->detail];
    if (!job->from_zero)
        at->baseline = crn_real_baseline(&job->model, at->shape, at->baseline);
    return crn_value_copy(&job->model, at->shape, at->difference ? at->difference : &crn_zero,
                          type->field_count);
}

const crn_value *crn_carry_object(crn_writeback *job, crn_source *source, uint32_t type,
                                  const crn_value *kept, const crn_value *baseline,
                                  const crn_value *difference) {
    crn_model *model = &source->document.model;
    const crn_struct_plan *plan = source->plan->objects[type];
    const crn_type *file = &model->schema->types[type];
    const crn_shape shape = crn_struct_shape(source->types[type]);
    crn_site at = {.shape = &shape, .baseline = baseline, .difference = difference};
    crn_value *result = crn_open_site(job, &at);
    for (uint32_t i = 0; result && i < file->field_count; i++) {
        const crn_field *field = &file->fields[i];
        const crn_member *member = plan ? plan->fields[i].member : NULL;
        const crn_value *value = crn_kept_field(source, type, kept, i);
        const crn_value *usual = member && field->flags == CRN_FIELD_FOLLOWS && !kept->rest
                                     ? crn_kept_field(source, type, crn_defaults(model, type), i)
                                     : NULL;
        const uint32_t place =
            member ? (uint32_t)(member - plan->live->members)
                   : crn_type_find_field(&job->schema.types[shape.detail], crn_span_of(field->name));
        if (value && value != usual && place != CRN_NONE && !(plan && plan->fields[i].retired))
            crn_carry_field(job, source, field, value, &at, place, result);
    }
    return result;
}
