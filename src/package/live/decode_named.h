/* Sequences that are loaded by name, those that the game has before a load, and rows that a value names. */
#ifndef CRN_LIVE_DECODE_NAMED_H
#define CRN_LIVE_DECODE_NAMED_H

#include "package/live/decode.h"

/* The entries of one map or patch, on their way to the elements of `view`. */
typedef struct crn_entry_reader {
    crn_decoder *decoder;
    const crn_value_plan *plan; /* NULL if the file lacks the property */
    crn_view view;
    size_t count;    /* of elements, or of bits */
    crn_frame frame; /* at the element that is being read */
    uint8_t *given;  /* a bit for each element that the file has had so far */
    /* Takes the value of the element that `frame` is at. */
    bool (*read)(struct crn_entry_reader *entries);
} crn_entry_reader;

/* For a reader that has its `decoder`, `plan`, `view` and `read`. Close it whatever happens. */
bool crn_open_entries(crn_entry_reader *entries, crn_frame *up);
void crn_close_entries(crn_entry_reader *entries);
/* Reads the element at `index`, unless it has been given before. */
bool crn_read_entry(crn_entry_reader *entries, size_t index);
/* Reads a whole map. What a table no longer has is unknown data. */
bool crn_read_named_entries(crn_entry_reader *entries);

static inline bool crn_was_given(const crn_entry_reader *entries, size_t index) {
    return entries->given[index / 8] >> index % 8 & 1;
}

/* The value of a fact that the file states of the property, or NULL. */
const char *crn_fact_in_file(const crn_value_plan *plan, const char *name);

/* A file's map, into a node of the kind CRN_MAP that is not an existing one. */
bool crn_decode_named(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, const uint8_t *base,
                      crn_frame *up);
/* Anything of a file's, into a bitset that is saved by name. */
bool crn_decode_named_bits(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, const uint8_t *base,
                           crn_frame *up);

/* decode_existing.c: loads a table's state or an existing array in place. */
bool crn_decode_existing(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, crn_frame *up);
/* Resets those that a value holds, when the file omits it. */
bool crn_reset_existing(crn_decoder *decoder, const crn_node *node, uint8_t *to, crn_frame *frame);

#endif
