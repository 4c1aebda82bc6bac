#include "package/tree/step.h"

#include "base/text.h"
#include "package/tree/baseline.h"
#include "package/tree/cells.h"
#include "package/tree/dynamic.h"

/* The same map in its type's defaults, where an array that goes by an enum lists all its names in order. It
 * lists none if it is a table's state, an arm, or inside a list. */
static const crn_value *declared_map(crn_model *model, crn_origin origin) {
    const crn_value *value = crn_value_at(crn_defaults(model, origin.type), origin.field);
    for (uint32_t depth = 0; value && depth < origin.depth; depth++)
        value = value->count ? value->items[0].value : NULL;
    return value ? value : &crn_zero;
}

/* NULL unless the file says which enum the map goes by, which those of release 1 do not. */
static const crn_enum *enum_of_map(const crn_schema *schema, crn_origin origin) {
    const crn_field *field = &schema->types[origin.type].fields[origin.field];
    const char *name = crn_fact(&field->facts, origin.depth, CRN_FACT_ENUM);
    const uint32_t index = name ? crn_schema_find_enum(schema, crn_span_of(name)) : CRN_NONE;
    return index == CRN_NONE ? NULL : &schema->enums[index];
}

/* Null if the enum has no name for where the step leads. */
static crn_span name_by_enum(const crn_enum *names, const crn_step *step) {
    uint32_t index = CRN_NONE;
    if (step->name.data)
        index = crn_roll_find_typed(crn_roll_of_enum(names), step->name);
    else if (!step->y)
        index = (uint32_t)crn_map_get(&names->by_value, step->x);
    return index == CRN_NONE ? CRN_NO_NAME : crn_span_of(names->names[index].name);
}

static crn_step_fit find_by_name(const crn_value *declared, const crn_value *value, crn_span *name) {
    if (crn_value_named(value, *name) || crn_value_named(declared, *name))
        return CRN_STEP_FITS;
    crn_case_match match = {.wanted = *name};
    for (uint32_t i = 0; i < declared->count; i++)
        crn_case_match_offer(&match, declared->items[i].name, i);
    for (uint32_t i = 0; i < value->count; i++)
        crn_case_match_offer(&match, value->items[i].name, i);
    if (!crn_case_matched(&match))
        return declared->count ? CRN_STEP_NO_SUCH_NAME : CRN_STEP_FITS;
    *name = match.found;
    return CRN_STEP_FITS;
}

static crn_step_fit find_in_map(crn_model *model, crn_origin origin, const crn_value *value,
                                const crn_step *step, crn_span *name) {
    const crn_value *declared = declared_map(model, origin);
    if (step->name.data && crn_value_named(value, step->name))
        return CRN_STEP_FITS;
    const crn_enum *names = enum_of_map(model->schema, origin);
    const crn_span proper = names ? name_by_enum(names, step) : CRN_NO_NAME;
    if (proper.data) {
        *name = proper;
        return !declared->count || crn_value_named(declared, proper) ? CRN_STEP_FITS : CRN_STEP_OUTSIDE;
    }
    if (names && crn_is_identifier(step->name))
        return CRN_STEP_NO_SUCH_NAME;
    if (step->name.data)
        return find_by_name(declared, value, name);
    if (!declared->count)
        return CRN_STEP_WRONG_SORT;
    uint64_t position;
    const crn_step_fit fit = crn_step_position(step, declared->count, declared->count, &position);
    if (fit == CRN_STEP_FITS)
        *name = declared->items[position].name;
    return fit;
}

static uint32_t count_of_elements(const crn_shape *shape, const crn_value *value) {
    if (shape->kind == CRN_ARRAY)
        return shape->detail;
    if (shape->kind == CRN_GRID)
        return value->cells ? crn_cell_count(value) : 0;
    /* The length of an inherited list is not in the file. */
    return value->rest == &crn_inherited ? UINT32_MAX : value->count;
}

crn_step_fit crn_find_element(crn_model *model, crn_origin origin, const crn_shape *shape,
                              const crn_value *value, const crn_step *step, crn_item *element) {
    *element = (crn_item){.name = step->name};
    if (shape->kind == CRN_MAP)
        return find_in_map(model, origin, value, step, &element->name);
    const uint32_t count = count_of_elements(shape, value);
    uint64_t position;
    const crn_step_fit fit =
        crn_step_position(step, count, value->cells ? value->cells->width : count, &position);
    element->index = (uint32_t)position;
    return fit;
}

const crn_value *crn_child_at(crn_model *model, const crn_shape *shape, const crn_value *parent,
                              crn_item child) {
    if (shape->kind == CRN_GRID)
        return crn_cell_at(model, shape, parent, child.index);
    return crn_child(model, shape, parent, child.index, child.name);
}

const crn_item *crn_find_entry(const crn_value *entries, const crn_step *step) {
    for (uint32_t i = 0; i < entries->count; i++) {
        const crn_dynamic *key = &crn_entry_part(entries->items[i].value, CRN_KEY_FIELD)->leaf;
        if (crn_step_is_table_key(step, key->kind == CRN_DYNAMIC_STRING ? key->text : CRN_NO_NAME,
                                  key->kind == CRN_DYNAMIC_INTEGER ? &key->word : NULL))
            return &entries->items[i];
    }
    return NULL;
}
