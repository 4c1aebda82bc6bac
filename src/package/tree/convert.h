/* Carries full values from one schema to another. Fields pair up and leaves convert as in a load.
 * A conversion that would lose a value fails, naming it. References keep their serials. */
#ifndef CRN_TREE_CONVERT_H
#define CRN_TREE_CONVERT_H

#include "package/tree/value.h"
#include "reflect/schema/conversion.h"

/* Both models report to one error. Results live in `to`, and borrow from what they were made of. */
typedef struct crn_converter {
    crn_model *from;
    crn_model *to;
    crn_map pairings; /* from two types to a place in `sources` */
    crn_buffer sources;
    /* Set while converting defaults, which matter only where they are used: a field that cannot be converted
     * takes the fallback's value. */
    bool falls_back;
    /* The game that wrote `to` is to load the result, so the limits and the keys that it states apply. */
    bool heeds_facts;
    /* Optional, by the type in `to`: full values that count in place of a struct's fallback. An entry may be
     * NULL. */
    const crn_value *const *type_defaults;
} crn_converter;

/* Whether a conversion failed for the value, and not for want of memory. */
bool crn_is_misfit(cairn_code code);

crn_converter crn_converter_of(crn_model *from, crn_model *to);
void crn_converter_free(crn_converter *converter);

/* Fields that `to_shape` lacks are dropped, and those that `from_shape` lacks come from `fallback`, a full
 * value of `to_shape` such as its defaults. */
const crn_value *crn_convert(crn_converter *converter, const crn_shape *from_shape, const crn_value *value,
                             const crn_shape *to_shape, const crn_value *fallback);

/* As crn_destination_of, within the limits that the shape's facts state. */
crn_destination crn_stated_destination(const crn_schema *schema, const crn_shape *shape);

/* The enum whose names are a map's keys, or CRN_NONE. */
uint32_t crn_keying_enum(const crn_schema *schema, const crn_shape *map);

#endif
