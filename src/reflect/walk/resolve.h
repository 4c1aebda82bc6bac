/* Following the steps of a path through the game's memory. */
#ifndef CRN_WALK_RESOLVE_H
#define CRN_WALK_RESOLVE_H

#include "reflect/walk/visit.h"

/* A member by its name or a former one; NULL if there is none. */
const crn_member *crn_class_find_member(const crn_class *type, crn_span name);

/* The index of the element that a step names. Fails if there is none, or it is not below `count`. */
bool crn_step_index(const crn_view *view, const crn_step *step, size_t count, size_t *index,
                    cairn_error *error);

/* What a stored interior reference asks for. */
typedef struct crn_resolution {
    cairn_context *context;
    cairn_error *error;
    crn_span path;
    const crn_class *type; /* or NULL for a number of `size` bytes */
    size_t size;
    bool avoid_callbacks;   /* the game's state is not complete yet */
    bool postponed;         /* set, with a NULL result and no error, if that stopped it */
    crn_view last_sequence; /* set to the last that the path leads through */
    /* For a save that asks what its load will find: fail at a property that this visitor leaves out, unless
     * its default will do. May be NULL. */
    const crn_visitor *save;
    bool takes_defaults;
} crn_resolution;

/* The address at the end of a path within one object, or NULL. The path never passes through a reference. */
uint8_t *crn_resolve(crn_resolution *resolution, const crn_class *type, uint8_t *object);

#endif
