/* Reading what the name table holds, and pointers to the elements of arrays. Those are set once every record
 * is read: the path of one is followed, and the others into the same array are worked out from it. */
#ifndef CRN_LIVE_DECODE_ELEMENTS_H
#define CRN_LIVE_DECODE_ELEMENTS_H

#include "package/live/decode.h"

typedef struct crn_element_pointer {
    uint8_t *slot;
    const crn_node *node;
    uint32_t object; /* that holds the pointer */
    uint32_t owner;  /* of the array */
    uint32_t name;   /* a position in the name table */
    uint32_t number;
} crn_element_pointer;

/* What a name of the table was last found to mean. */
typedef struct crn_named {
    /* As a key. */
    const crn_names *names;
    const void *row;
    /* As an array that pointers of one type lead into. */
    const crn_class *type;
    uint32_t owner;
    bool is_postponed;
    uint8_t *first;
    size_t count;
    size_t stride;
} crn_named;

/* Empty unless the reader is in the records: defaults and the cells of grids spell their names. */
static inline crn_name_table crn_names_at_reader(const crn_decoder *decoder) {
    const crn_package *package = decoder->package;
    const bool is_in_records =
        (uintptr_t)decoder->reader.at - (uintptr_t)package->records.data < package->records.size;
    return is_in_records ? package->names : (crn_name_table){NULL, 0};
}

/* These read indices in a record that has them, and spelled names anywhere else. They may set the error. */
crn_span crn_decoder_take_key(crn_decoder *decoder);
crn_ref crn_decoder_take_ref(crn_decoder *decoder);

/* Sets those that can be set, and turns those that need more care into fixups. False if out of memory. */
bool crn_set_element_pointers(crn_decoder *decoder, bool avoid_callbacks);

#endif
