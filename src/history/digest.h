/* The digest reads the game's memory, and not a package, whose bytes depend on serials, archetypes, baselines
 * and the widths of C's types.
 *
 * Values become 64-bit little-endian words in a buffer. From time to time a stretch of words is *folded*:
 * replaced by its hash. Where that happens depends only on counts of objects and elements, so it is the same
 * everywhere, and the buffer stays small. */
#ifndef CRN_HISTORY_DIGEST_H
#define CRN_HISTORY_DIGEST_H

#include "history/places.h"
#include "history/recipe.h"
#include "package/live/encode.h"

enum {
    CRN_RECENT_KEYS = 256
};

/* The hash of the name that a pointer or an index stands for. */
typedef struct crn_recent_key {
    const crn_node *node;
    uint64_t value;
    uint64_t word;
} crn_recent_key;

typedef struct crn_digester {
    crn_encoder reader;
    crn_places places;
    crn_cookbook book;
    crn_buffer words;
    /* While a baseline's rows are read, nothing gets a place. `is_changeable` is set by a value whose words
     * could change although its bytes do not. */
    bool reads_baseline;
    bool is_changeable;
    const crn_region *last_region;
    uint64_t last_region_word;
    crn_recent_key recent_keys[CRN_RECENT_KEYS];
} crn_digester;

CRN_INLINE void crn_digest_word(crn_digester *job, uint64_t word) {
    crn_put_little(&job->words, word, CRN_DIGEST_WORD);
}

/* Takes the words from `start` on out of the buffer, and returns their hash. */
uint64_t crn_fold_words(crn_digester *job, size_t start);

/* digest_values.c. A failure has the path within the object, but running out of words only marks them. */
bool crn_digest_struct(crn_digester *job, const crn_class *type, const uint8_t *value, crn_frame *up);
bool crn_digest_value(crn_digester *job, const crn_node *node, const uint8_t *value, crn_frame *frame);

/* digest_sequences.c */
bool crn_digest_sequence(crn_digester *job, const crn_node *node, const uint8_t *value, crn_frame *up);

/* digest_references.c. The first takes what crn_refer does. A failure has no path. */
bool crn_digest_target(crn_digester *job, const uint8_t *target, const crn_class *type, size_t size,
                       bool needed);
bool crn_digest_pointer(crn_digester *job, const crn_node *node, const uint8_t *value);
bool crn_digest_link(crn_digester *job, const crn_node *node, const uint8_t *value);

#endif
