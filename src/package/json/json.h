/* The JSON encoding, which docs/json.md specifies. Without Jansson, reading and writing both fail: a build
 * must not write saves that it cannot load. */
#ifndef CRN_JSON_JSON_H
#define CRN_JSON_JSON_H

#include "base/file.h"
#include "package/image/image.h"

/* Whether the bytes start an object, an array or a string, or are one number or literal. */
bool crn_is_json(crn_span bytes);

/* Reads Cairn's own JSON, or imports any other. */
bool crn_json_read(cairn_image *image, crn_input *input, cairn_error *error);

/* `options` has the game's id and version filled in. */
bool crn_json_write(const cairn_image *image, crn_output *output, const cairn_save_options *options,
                    cairn_error *error);

#endif
