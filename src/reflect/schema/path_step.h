/* What each step of a path means. The console follows a path through the game's memory, the tool and
 * migrations through a file, and the text parser through a statement; all of them ask here where a step
 * leads. */
#ifndef CRN_SCHEMA_PATH_STEP_H
#define CRN_SCHEMA_PATH_STEP_H

#include "reflect/schema/matching.h"
#include "reflect/schema/path_syntax.h"

typedef enum crn_step_fit {
    CRN_STEP_FITS,
    CRN_STEP_WRONG_SORT, /* such as a name where an index is needed */
    CRN_STEP_OUTSIDE,
    CRN_STEP_NO_SUCH_NAME
} crn_step_fit;

/* Where `[index]` or `[x,y]` leads among `count` elements in rows of `width`. Anything but a grid is one row,
 * and an index runs on through a grid's rows. */
crn_step_fit crn_step_position(const crn_step *step, uint64_t count, uint64_t width, uint64_t *position);

/* Whether a step names the entry of a dynamic table that has this key. `text` is null unless the key is a
 * string, and `integer` is NULL unless it is one. */
bool crn_step_is_table_key(const crn_step *step, crn_span text, const uint64_t *integer);

#endif
