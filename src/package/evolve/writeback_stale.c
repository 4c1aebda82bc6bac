#include "package/evolve/writeback_stale.h"

#include "base/error.h"
#include "package/evolve/writeback_order.h"
#include "package/tree/baseline.h"
#include "package/tree/sealed.h"

#define LENGTH_NOT_KNOWN UINT64_MAX

/* One struct of the game's, beside what it was loaded from. */
struct crn_stale_check {
    crn_writeback *job;
    crn_source *source;
    const crn_struct_plan *plan;
    const crn_site *at;
};

static bool is_number_to_both(const crn_field_plan *field) {
    return field->member && crn_is_integer(field->field->shape->kind) &&
           crn_is_integer(field->member->node->kind);
}

/* For an arm that one value chooses. */
static bool tag_has_changed(const crn_stale_check *check, const crn_field *arm) {
    const crn_type *file = check->plan->file;
    const char *name = crn_fact(&arm->facts, 0, CRN_FACT_TAG);
    const char *values = crn_fact(&arm->facts, 0, CRN_FACT_TAG_VALUES);
    const uint32_t index = name ? crn_type_find_field(file, crn_span_of(name)) : CRN_NONE;
    if (index == CRN_NONE || !values || strchr(values, ' ') ||
        !is_number_to_both(&check->plan->fields[index]))
        return false;
    const crn_field_plan *tag = &check->plan->fields[index];
    const uint32_t type = (uint32_t)(file - check->source->plan->schema->types);
    const crn_value *kept = crn_kept_field(check->source, type, check->at->kept, index);
    const size_t place = kept && tag->value.live_names
                             ? crn_map_get(&tag->value.file_names->by_value, kept->leaf.word)
                             : CRN_ABSENT;
    /* A name that the game lacks may have had a placeholder. */
    if (!kept || (place != CRN_ABSENT && !tag->value.live_names[place]))
        return false;
    const uint64_t loaded = place == CRN_ABSENT ? kept->leaf.word : tag->value.live_names[place]->value;
    return crn_load_number(tag->member->node->number, check->at->address + tag->offset) != loaded;
}

static const char *name_of_length(const crn_field *field) {
    const char *length = crn_fact(&field->facts, 0, CRN_FACT_LENGTH);
    return length ? length : field->name;
}

static bool is_counted_list(const crn_field_plan *field) {
    const crn_node *node = field->member ? field->member->node : NULL;
    return node && node->kind == CRN_LIST && node->width && node->width->number.size;
}

/* A property of some sort that has, or that is, the length of an unknown list; NULL if there is none. */
static const crn_field_plan *partner_of(const crn_struct_plan *plan, const crn_field *unknown,
                                        bool (*is_of_sort)(const crn_field_plan *field)) {
    for (const crn_field_plan *field = plan->fields; field != plan->fields + plan->file->field_count; field++)
        if (is_of_sort(field) && strcmp(name_of_length(field->field), name_of_length(unknown)) == 0)
            return field;
    return NULL;
}

static uint64_t present_length(const crn_stale_check *check, const crn_field *unknown) {
    const crn_field_plan *count = partner_of(check->plan, unknown, is_number_to_both);
    if (count)
        return crn_load_number(count->member->node->number, check->at->address + count->offset);
    const crn_field_plan *list = partner_of(check->plan, unknown, is_counted_list);
    return list ? crn_extent_value(list->member->node->width, &(cairn_scope){check->at->address, NULL})
                : LENGTH_NOT_KNOWN;
}

/* Lists that share a length all name the first of them, and this build may have another first. */
static void restate_length(const crn_stale_check *check, uint32_t unknown, uint32_t partner) {
    crn_schema *schema = &check->job->schema;
    crn_field *fields = schema->types[check->at->shape->detail].fields;
    const char *length = name_of_length(&fields[partner]);
    if (strcmp(name_of_length(&fields[unknown]), length) == 0)
        return;
    crn_facts facts = {NULL, 0};
    if (crn_facts_set(&schema->arena, &facts, 0, CRN_FACT_LENGTH, length) &&
        crn_facts_adopt(&schema->arena, &facts, &fields[unknown].facts))
        fields[unknown].facts = facts;
    else
        (void)crn_fail_memory(check->job->error);
}

const crn_value *crn_follow_partner(const crn_stale_check *check, const crn_field *unknown,
                                    uint32_t unknown_place, const crn_value *kept) {
    const crn_field_plan *partner = partner_of(check->plan, unknown, is_counted_list);
    if (!partner)
        return NULL;
    crn_model *model = &check->source->document.model;
    const uint32_t place = (uint32_t)(partner->member - check->plan->live->members);
    restate_length(check, unknown_place, place);
    if (kept->form != CRN_FORM_FILLED)
        return NULL;
    const crn_shape *shape = crn_child_shape(&check->job->schema, check->at->shape, place);
    const crn_value *before = crn_value_at(check->at->kept, (uint32_t)(partner - check->plan->fields));
    const crn_value *now = crn_value_at(check->at->difference, place);
    const uint32_t *places =
        crn_find_old_places(check->job, check->source, &partner->value, before, shape, now);
    crn_value *result = places ? crn_value_new(model, CRN_FORM_FILLED, crn_element_count(shape, now)) : NULL;
    for (uint32_t i = 0; result && i < crn_element_count(shape, now); i++) {
        const crn_value *element = crn_value_at(kept, places[i]);
        crn_value_add(result, i, CRN_NO_NAME, element ? element : crn_fresh(model, unknown->shape->element));
    }
    return result;
}

static const crn_value *shortened(crn_model *model, const crn_shape *shape, const crn_value *list,
                                  uint64_t length) {
    uint32_t count = list->count;
    while (count && list->items[count - 1].index >= length)
        count--;
    crn_value *copy = count < list->count ? crn_value_copy(model, shape, list, 0) : NULL;
    if (copy)
        copy->count = count;
    return copy ? copy : list;
}

void crn_carry_unknown_field(crn_writeback *job, crn_source *source, const crn_struct_plan *plan,
                             const crn_site *at, const crn_field *field, const crn_value *kept,
                             crn_value *result) {
    const crn_stale_check check = {job, source, plan, at};
    crn_model *model = &source->document.model;
    const uint32_t place =
        crn_type_find_field(&job->schema.types[at->shape->detail], crn_span_of(field->name));
    if (!job->from_zero && tag_has_changed(&check, field)) {
        crn_mark_field(job, at->shape->detail, place, CRN_FACT_PRUNED);
        return;
    }
    const bool is_list = field->shape->kind == CRN_LIST && !job->from_zero;
    const uint64_t length = is_list ? present_length(&check, field) : LENGTH_NOT_KNOWN;
    if (length != LENGTH_NOT_KNOWN) {
        const crn_value *opened = crn_unsealed(model, kept, CRN_OPEN_ONE_LEVEL);
        const crn_value *moved =
            CRN_IS_INSTALLED(job->context, crn_follow_partner)
                ? CRN_FEATURE(job->context, crn_follow_partner)(&check, field, place, opened)
                : NULL;
        const crn_value *fitting = moved ? moved : shortened(model, field->shape, opened, length);
        if (fitting->count < opened->count)
            crn_mark_field(job, at->shape->detail, place, CRN_FACT_PRUNED);
        kept = fitting == opened ? kept : fitting;
    }
    crn_carry_field(job, source, field, kept, at, place, result);
}
