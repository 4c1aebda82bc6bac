/* The parts of a value as a listing shows them. They are a tree's children, except that a union has only the
 * arm in use, and that a dynamic list or table has its items as its own. So one step to a part may be several
 * hops. */
#ifndef CRN_LISTING_PARTS_H
#define CRN_LISTING_PARTS_H

#include "document/core/place.h"

uint32_t crn_count_parts(const crn_place *place);

/* `index` is below that count. */
bool crn_enter_part(crn_place *place, uint32_t index);

typedef struct crn_part_step {
    size_t first_hop;
    size_t hop_count;
    uint32_t index; /* among the parts */
} crn_part_step;

/* The step that starts with one of the place's hops. */
crn_part_step crn_part_step_at(const crn_place *place, size_t first_hop);
void crn_put_part_step(crn_buffer *out, const crn_place *place, crn_part_step step);

/* The name or the key that the last step goes by; null if it goes by a number. */
crn_span crn_part_name(const crn_place *place);

/* Whether the place is on the way from a dynamic list or table to one of its parts, or is a key that the step
 * to its value spells. */
bool crn_is_between_parts(const crn_place *place);

/* Shows `visit` the place, and then each value inside it that the file or a struct's defaults list. It stops
 * with false when `visit` returns false or on a failure, and leaves the place where that was. */
bool crn_walk_parts(crn_place *place, bool (*visit)(void *user), void *user);

#endif
