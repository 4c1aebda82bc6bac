/* Differences to and from the bytes of image/values.h. */
#ifndef CRN_TREE_CODEC_H
#define CRN_TREE_CODEC_H

#include "package/image/writer.h"
#include "package/tree/value.h"

/* What gives references their meaning. All zero will do for bytes that hold no import. */
typedef struct crn_references {
    const crn_span *imports;
    uint32_t import_count;
    /* Optional: replaces each local reference as it is decoded. */
    crn_ref (*map)(void *user, crn_ref ref);
    void *user;
    /* Optional: undoes `map`, so that decoded values can be printed. */
    crn_ref (*unmap)(void *user, crn_ref ref);
    /* Optional: replaces each link that is not null. */
    crn_span (*map_link)(void *user, crn_span link);
    /* Long lists and arrays outside grids are left sealed. The references must then outlast the trees. */
    bool seals;
} crn_references;

/* Fails on bytes that are malformed or are not exactly one value. `references` may be NULL. */
const crn_value *crn_decode(crn_model *model, const crn_shape *shape, crn_span bytes,
                            const crn_references *references);

/* The same for the value that a reader is at. */
const crn_value *crn_decode_next(crn_model *model, const crn_shape *shape, crn_reader *reader,
                                 const crn_references *references);

typedef enum crn_opening {
    CRN_OPEN_WHOLLY,
    CRN_OPEN_ONE_LEVEL /* a sequence's structs and sequences stay sealed, and a struct's long ones */
} crn_opening;

/* The difference that a seal holds. */
const crn_value *crn_decode_sealed(crn_model *model, const crn_seal *seal, crn_opening opening);

/* Imports are added to `writer`. With a NULL one they keep the indices that they were decoded with. */
void crn_encode(crn_buffer *out, const crn_schema *schema, const crn_shape *shape,
                const crn_value *difference, crn_writer *writer);

#endif
