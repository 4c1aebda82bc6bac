/* Tables that are generated from the save.
 *
 * Such a load is attempted twice. The first attempt looks up no key of those tables, has the game generate
 * them from the new state, and is undone. The second is an ordinary load. If that fails, the tables are put
 * back.
 */
#ifndef CRN_LIVE_GENERATION_H
#define CRN_LIVE_GENERATION_H

#include "reflect/types/closure.h"

typedef struct crn_generation {
    cairn_context *context;
    const crn_roots *roots; /* NULL if the load generates nothing */
    bool is_pending;
    size_t started;    /* how many generators have been called */
    crn_buffer states; /* the rows' state from before, which generating them again would not bring back */
} crn_generation;

/* Marks the tables that the roots' types generate as pending. End it whatever happens. */
bool crn_begin_generation(crn_generation *generation, cairn_context *context, const crn_roots *roots,
                          cairn_error *error);
/* `objects` has the new value of each root. */
bool crn_generate(crn_generation *generation, uint8_t *const *objects, cairn_error *error);
/* For a load that has failed, once the roots have their old state. */
void crn_undo_generation(const crn_generation *generation);
void crn_end_generation(crn_generation *generation);

#endif
