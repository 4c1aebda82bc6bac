/* Following a path to a value. */
#ifndef CRN_CORE_PLACE_H
#define CRN_CORE_PLACE_H

#include "document/core/desk.h"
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
    crn_desk *desk; /* that the document is on, or NULL */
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

/* Starts at an object of the place's document, whose model it resets. */
bool crn_place_visit(crn_place *place, uint32_t object);

/* Steps to a child that is known to exist. Its value is looked up if the item has none. */
bool crn_place_hop(crn_place *place, crn_item child);

static inline size_t crn_hop_count(const crn_place *place) {
    return CRN_LENGTH(&place->hops, crn_hop);
}

/* Goes back to where it was after that many hops. */
void crn_place_retreat(crn_place *place, size_t hop_count);

/* Whether an object is a CAIRN_GLOBAL or a cairn_value, whose one property may be left out of a path. */
bool crn_is_wrapper(const crn_document *document, uint32_t object);
/* At the whole of such an object, steps to that property. */
bool crn_place_unwrap(crn_place *place);

/* Takes the steps of a path such as `.monsters[17]` without leaving the object. */
bool crn_place_descend(crn_place *place, crn_span path);

/* If the place holds a reference, moves to its target. */
bool crn_place_enter(crn_place *place);

/* The hops as a path. */
void crn_put_hops(crn_buffer *out, const crn_place *place);

/* NULL if there is none of just that name. */
const crn_root *crn_find_root(const crn_package *package, crn_span name);

/* A place anywhere in an image. */
typedef struct crn_location {
    const crn_section *section;
    crn_desk desk;
    crn_place place;
} crn_location;

/* It is nowhere yet. It must not move, and neither may the task. */
void crn_location_init(crn_location *location, const crn_task *task, const cairn_image *image);
/* Makes a package the place's document. */
bool crn_location_open(crn_location *location, const crn_section *section);
/* As crn_locate, for one that has been initialised. */
bool crn_location_follow(crn_location *location, const char *path, crn_span *rest);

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
