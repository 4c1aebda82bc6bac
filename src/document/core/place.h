/* Following a path to a value. */
#ifndef CRN_CORE_PLACE_H
#define CRN_CORE_PLACE_H

#include "document/core/task.h"
#include "reflect/schema/path_syntax.h"

/* A step from the full value `parent` to one of its children. */
typedef struct crn_hop {
    const crn_shape *shape;
    const crn_value *parent;
    uint32_t index;
    crn_span name;
} crn_hop;

/* A full value, and the way to it within its object. It must not move, and its trees last until it enters
 * another object. */
typedef struct crn_place {
    crn_document *document;
    uint32_t object;
    crn_shape object_shape;
    const crn_shape *shape;
    const crn_value *value;
    uint64_t wanted_index; /* of the last step to an element, even one that failed */
    crn_buffer hops;
    crn_buffer scratch;
} crn_place;

void crn_place_init(crn_place *place, crn_document *document, const cairn_allocator *allocator);
void crn_place_free(crn_place *place);

/* Starts at an object, given its full value. */
void crn_place_start(crn_place *place, uint32_t object, const crn_value *value);

/* Takes the steps of a path such as `.monsters[17]` without leaving the object. */
bool crn_place_descend(crn_place *place, crn_span path);

/* If the place holds a reference, moves to its target. */
bool crn_place_enter(crn_place *place);

/* The hops as a path. */
void crn_put_hops(crn_buffer *out, const crn_place *place);

/* A place anywhere in an image. */
typedef struct crn_location {
    const crn_section *section;
    crn_document document;
    crn_place place;
} crn_location;

/* Follows a path through references and links. With `rest`, it stops at the first grid, and gives the steps
 * that are left. Free the location whatever happens. */
bool crn_locate(crn_location *location, const crn_task *task, const cairn_image *image, const char *path,
                crn_span *rest);
void crn_location_free(crn_location *location);

/* Says that a failure, if there is one, is about the value at `path`. */
void crn_blame_path(const crn_task *task, const cairn_image *image, const char *path);

/* Fails because the value at the place is not in the file. */
bool crn_fail_inherited(const crn_place *place);

#endif
