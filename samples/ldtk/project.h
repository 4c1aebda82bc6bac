/* Reading the JSON of an LDtk project, from one file or from one for each level. */
#ifndef LDTK_PROJECT_H
#define LDTK_PROJECT_H

#include <cairn/error.h>
#include <jansson.h>

/* An array of the levels of every world, each with its layers. The caller releases it. NULL after a failure.
 */
json_t *read_levels(const char *path, cairn_error *error);

#endif
