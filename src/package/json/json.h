/* The JSON encoding, which docs/json.md specifies. Without Jansson, reading and writing both fail: a build
 * must not write saves that it cannot load. */
#ifndef CRN_JSON_JSON_H
#define CRN_JSON_JSON_H

#include "base/file.h"
#include "package/image/image.h"

/* Whether the bytes start an object, an array or a string, or are one number or literal. Comments and a
 * version line may come first. */
bool crn_is_json(crn_span bytes);

/* Reads Cairn's own JSON, or imports any other. */
bool crn_json_read(cairn_image *image, crn_input *input, cairn_error *error);

/* `options` has the game's id and version filled in. */
bool crn_json_write(const cairn_image *image, crn_output *output, const cairn_save_options *options,
                    cairn_error *error);

typedef enum crn_json_purpose {
    CRN_JSON_TO_KEEP,
    CRN_JSON_TO_COMPARE /* it may have NaNs and infinities, and leave out what no root reaches */
} crn_json_purpose;

/* As cairn_image_write_plain_json. Only with Jansson. */
bool crn_json_write_plain(const cairn_image *image, crn_output *output, crn_json_purpose purpose,
                          cairn_error *error);

typedef struct crn_json_change {
    crn_span original;
    const cairn_image *before; /* what was read from that */
    const cairn_image *after;
    bool is_plain;
    crn_span spelling; /* of the one new value, if it is not null */
} crn_json_change;

/* Gives the original with only the bytes of what differs replaced. Fails with CAIRN_ERROR_UNSUPPORTED if its
 * layout is too far from Cairn's for that. */
bool crn_json_edit(const crn_json_change *change, crn_buffer *out, cairn_error *error);

#endif
