/* Bringing captured and kept values into the extended schema of a writeback. */
#ifndef CRN_EVOLVE_WRITEBACK_CARRY_H
#define CRN_EVOLVE_WRITEBACK_CARRY_H

#include "package/evolve/writeback_job.h"

/* One value in all its forms. */
typedef struct crn_site {
    const crn_value_plan *plan;
    const uint8_t *address;
    const cairn_scope *scope;
    const crn_value *kept; /* full, of the plan's shape */
    /* These are of the extended schema. */
    const crn_shape *shape;
    const crn_value *baseline;
    const crn_value *difference; /* may be NULL */
} crn_site;

/* A captured difference, as one of the extended schema. */
const crn_value *crn_widen(crn_writeback *job, const crn_shape *captured, const crn_shape *shape,
                           const crn_value *difference);
/* Adds all of the full value `kept`, which is of the source's `type`, to a difference. */
const crn_value *crn_carry_object(crn_writeback *job, crn_source *source, uint32_t type,
                                  const crn_value *kept, const crn_value *baseline,
                                  const crn_value *difference);
/* Puts a kept value into the field `place` of a struct's difference. */
void crn_carry_field(crn_writeback *job, crn_source *source, const crn_field *from, const crn_value *value,
                     const crn_site *at, uint32_t place, crn_value *result);

/* The three steps of carrying a value: to the new shape, to a difference, and to the new package's serials.
 */
const crn_value *crn_convert_kept(crn_writeback *job, crn_source *source, const crn_shape *from,
                                  const crn_value *value, const crn_shape *to, const crn_value *baseline);
const crn_value *crn_subtract_kept(crn_writeback *job, const crn_shape *shape, const crn_value *value,
                                   const crn_value *baseline);
const crn_value *crn_redirect_kept(crn_writeback *job, crn_source *source, const crn_shape *shape,
                                   const crn_value *difference);
/* All three, or NULL after a failure. */
const crn_value *crn_carry_value(crn_writeback *job, crn_source *source, const crn_shape *from,
                                 const crn_value *value, const crn_shape *to, const crn_value *baseline);

/* NULL for an arm that is not in use, and for a value that is the archetype's. */
const crn_value *crn_kept_field(crn_source *source, uint32_t type, const crn_value *kept, uint32_t index);
/* A copy of a struct's difference with room for every field. It finds the struct's baseline too. */
crn_value *crn_open_site(crn_writeback *job, crn_site *at);

/* States a fact of a property, for the next load. */
void crn_mark_field(crn_writeback *job, uint32_t type, uint32_t field, const char *fact);

#endif
