/* Paths: `player.items[2].name`, `level.tiles[3,4].light`, `resist[Fire]`, `data["two words"]`. */
#ifndef CRN_SCHEMA_PATH_SYNTAX_H
#define CRN_SCHEMA_PATH_SYNTAX_H

#include <cairn/graph.h>

#include "base/buffer.h"

typedef enum crn_step_kind {
    CRN_STEP_NAME,  /* .name */
    CRN_STEP_INDEX, /* [x] */
    CRN_STEP_CELL,  /* [x,y] */
    CRN_STEP_KEY    /* [name] or ["any text"] */
} crn_step_kind;

typedef struct crn_step {
    crn_step_kind kind;
    crn_span name;
    uint64_t x;
    uint64_t y;
} crn_step;

/* A path or a value without the spaces and control characters around it. */
crn_span crn_trimmed(crn_span text);

/* Takes the root or object name that starts a path, with its `package:` if it has one. */
crn_span crn_path_take_start(crn_span *path);

/* Takes the next step of a path that is not empty. A quoted key lives in `scratch` until the next call. */
bool crn_path_take_step(crn_span *path, crn_step *step, crn_buffer *scratch, cairn_error *error);
/* Whether all of its steps are spelled well, wherever they lead. */
bool crn_path_check_steps(crn_span path, const cairn_allocator *allocator, cairn_error *error);

void crn_put_step(crn_buffer *out, const crn_step *step);

/* Serials run from 1 to this, which leaves room to number new objects after any file's. */
#define CRN_LARGEST_SERIAL ((uint32_t)INT32_MAX)

/* The room that a link has for a type's name and a terminator, beside two underscores and a serial. */
#define CRN_LINKED_TYPE_SIZE (CAIRN_NAME_SIZE - 12)

/* Whether a name may be given to an object or a root: an identifier, short enough for a link. An object's
 * must also not be "null", nor a reserved name. */
bool crn_is_short_name(crn_span name);
bool crn_is_object_name(crn_span name);

/* A link is "package:object", of two short names. */
bool crn_is_link(crn_span text);
bool crn_parse_link(crn_span text, cairn_link *link, cairn_error *error);

/* The serial of a name that looks like Type_17, or 0. A given name such as sword_1 comes first. */
uint32_t crn_serial_of_name(crn_span name);
/* The Type of such a name; empty for any other. */
crn_span crn_stem_of(crn_span name);

/* Whether a name looks like Type__17. No object can be given one, so it always means a serial. */
bool crn_is_reserved_name(crn_span name);

/* Whether a name is spelled just as Cairn would make it of this type and serial. */
bool crn_is_made_name(crn_span name, const char *type, uint32_t serial);

/* Whether the number in a name that was given to nobody may be the serial of an object of this type. Without
 * this test, a link to a goblin_2 that is gone would lead to whatever has the serial 2. `was` may be NULL. */
bool crn_name_fits_type(crn_span name, const char *type, const char *was);

#endif
