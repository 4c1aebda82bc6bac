#include "document/listing/parts.h"

#include "package/tree/cells.h"
#include "package/tree/dynamic.h"

static const crn_hop *hop_at(const crn_place *place, size_t index) {
    return &CRN_ITEMS(&place->hops, crn_hop)[index];
}

static bool is_in_table(const crn_place *place) {
    return place->object_shape.detail == place->document->table_type;
}

static bool is_in_container(const crn_place *place) {
    return is_in_table(place) || place->object_shape.detail == place->document->list_type;
}

static bool is_field_in_use(const crn_place *place, const crn_shape *shape, const crn_value *value,
                            uint32_t field) {
    return !crn_is_arm(place->document->package->schema, shape, field) || value->rest ||
           crn_value_at(value, field);
}

static uint32_t fields_in_use_before(const crn_place *place, const crn_shape *shape, const crn_value *value,
                                     uint32_t end) {
    uint32_t count = 0;
    for (uint32_t field = 0; field < end; field++)
        count += is_field_in_use(place, shape, value, field);
    return count;
}

static uint32_t field_count_of(const crn_place *place) {
    return place->document->package->schema->types[place->shape->detail].field_count;
}

static bool has_tag(const crn_place *place) {
    return is_in_table(place) && crn_entry_part(place->value, CRN_TAG_FIELD)->leaf.kind != CRN_DYNAMIC_NULL;
}

uint32_t crn_count_parts(const crn_place *place) {
    if (!place->hops.size && is_in_container(place))
        return crn_entry_part(place->value, CRN_CONTENT_FIELD)->count + has_tag(place);
    switch (place->shape->kind) {
    case CRN_STRUCT:
        return fields_in_use_before(place, place->shape, place->value, field_count_of(place));
    case CRN_ARRAY:
        return place->shape->detail;
    case CRN_GRID:
        return crn_cell_count(place->value);
    default:
        return place->value->count;
    }
}

static bool hop_to_index(crn_place *place, uint32_t index) {
    return crn_place_hop(place, (crn_item){.index = index});
}

static bool enter_item(crn_place *place, uint32_t index) {
    if (index == crn_entry_part(place->value, CRN_CONTENT_FIELD)->count)
        return hop_to_index(place, CRN_TAG_FIELD);
    if (!hop_to_index(place, CRN_CONTENT_FIELD) || !crn_place_hop(place, place->value->items[index]))
        return false;
    return !is_in_table(place) || !crn_is_key_a_step(place->value) || hop_to_index(place, CRN_VALUE_FIELD);
}

bool crn_enter_part(crn_place *place, uint32_t index) {
    if (!place->hops.size && is_in_container(place))
        return enter_item(place, index);
    if (place->shape->kind == CRN_LIST || place->shape->kind == CRN_MAP)
        return crn_place_hop(place, place->value->items[index]);
    if (place->shape->kind != CRN_STRUCT)
        return hop_to_index(place, index);
    for (uint32_t field = 0;; field++)
        if (is_field_in_use(place, place->shape, place->value, field) && index-- == 0)
            return hop_to_index(place, field);
}

static uint32_t place_among_parts(const crn_place *place, const crn_hop *hop) {
    const crn_value *parent = hop->parent;
    if (hop->shape->kind == CRN_STRUCT)
        return fields_in_use_before(place, hop->shape, parent, hop->index);
    if (hop->shape->kind != CRN_MAP && (hop->shape->kind != CRN_LIST || parent->form == CRN_FORM_FILLED))
        return hop->index;
    uint32_t at = 0;
    while (at < parent->count &&
           (hop->shape->kind == CRN_MAP ? !crn_span_equal(parent->items[at].name, hop->name)
                                        : parent->items[at].index < hop->index))
        at++;
    return at;
}

crn_part_step crn_part_step_at(const crn_place *place, size_t first_hop) {
    const crn_hop *hop = hop_at(place, first_hop);
    const size_t count = crn_hop_count(place);
    if (first_hop || !is_in_container(place))
        return (crn_part_step){first_hop, 1, place_among_parts(place, hop)};
    if (hop->index != CRN_CONTENT_FIELD || count == 1)
        return (crn_part_step){0, 1, crn_entry_part(hop->parent, CRN_CONTENT_FIELD)->count};
    const bool goes_by_key = is_in_table(place) && count > 2 && hop[2].index == CRN_VALUE_FIELD &&
                             crn_is_key_a_step(hop[2].parent);
    return (crn_part_step){0, goes_by_key ? 3 : 2, place_among_parts(place, &hop[1])};
}

void crn_put_part_step(crn_buffer *out, const crn_place *place, crn_part_step step) {
    const crn_hop *hop = hop_at(place, step.first_hop);
    if (step.hop_count == 3) {
        crn_put_entry_step(out, hop[2].parent, hop[1].index);
        return;
    }
    const bool is_list_item = step.hop_count == 2 && !is_in_table(place);
    for (size_t i = is_list_item; i < step.hop_count; i++)
        crn_put_child_step(out, place->document->package->schema, hop[i].shape, hop[i].parent, hop[i].index,
                           hop[i].name);
}

crn_span crn_part_name(const crn_place *place) {
    const crn_hop *last = hop_at(place, crn_hop_count(place) - 1);
    if (is_in_table(place) && crn_hop_count(place) == 3 && crn_part_step_at(place, 0).hop_count == 3)
        return crn_entry_part(last->parent, CRN_KEY_FIELD)->leaf.text;
    if (last->shape->kind != CRN_STRUCT)
        return last->name;
    return crn_span_of(place->document->package->schema->types[last->shape->detail].fields[last->index].name);
}

bool crn_is_between_parts(const crn_place *place) {
    const size_t count = crn_hop_count(place);
    if (!count || !is_in_container(place))
        return false;
    if (hop_at(place, 0)->index != CRN_CONTENT_FIELD)
        return place->value->leaf.kind == CRN_DYNAMIC_NULL;
    if (count == 1 || !is_in_table(place))
        return count == 1;
    if (count == 2)
        return crn_is_key_a_step(place->value);
    return hop_at(place, 2)->index == CRN_KEY_FIELD && crn_is_key_a_step(hop_at(place, 2)->parent);
}

bool crn_walk_parts(crn_place *place, bool (*visit)(void *), void *user) {
    /* Structs in structs take no bytes, so a small file can have any number of values. */
    if (!crn_model_spend(&place->document->model, sizeof(crn_hop)) || !visit(user))
        return false;
    const crn_shape *shape = place->shape;
    const crn_value *value = place->value;
    const size_t depth = crn_hop_count(place);
    const uint32_t count = shape->kind == CRN_STRUCT ? field_count_of(place) : value->count;
    for (uint32_t i = 0; i < count; i++) {
        crn_item child = shape->kind == CRN_STRUCT ? (crn_item){.index = i} : value->items[i];
        if (shape->kind == CRN_GRID)
            child.value = NULL; /* an entry is only some of its cell */
        if (!is_field_in_use(place, shape, value, i))
            continue;
        if (!crn_place_hop(place, child) || !crn_walk_parts(place, visit, user))
            return false;
        crn_place_retreat(place, depth);
    }
    return true;
}
