/* What one load has done about each missing name. It is kept with the load's unknown data, because by the
 * next save the game may have other rules, or have the content again. */
#ifndef CRN_EVOLVE_SUBSTITUTES_H
#define CRN_EVOLVE_SUBSTITUTES_H

#include "package/evolve/missing.h"

/* What a missing name comes to, once renamings are followed. */
typedef struct crn_substitute {
    cairn_remedy remedy;
    crn_span name; /* which the game has, or null */
} crn_substitute;

typedef struct crn_noted_substitute {
    crn_span set;
    crn_span name;
    cairn_content_kind kind;
    crn_substitute substitute;
} crn_noted_substitute;

/* `bytes` is all that has to be kept. A failure sticks there. */
typedef struct crn_substitutes {
    crn_buffer bytes;       /* the members of each crn_noted_substitute, as strings and varints */
    crn_dictionary offsets; /* from the first two of those, to where they start */
    crn_buffer key;
    crn_arena keys;
    bool has_placeholders;
} crn_substitutes;

static inline crn_substitutes crn_substitutes_empty(const cairn_allocator *allocator) {
    return (crn_substitutes){{.allocator = allocator},
                             {.allocator = allocator},
                             {.allocator = allocator},
                             {.allocator = allocator},
                             false};
}

static inline void crn_substitutes_free(crn_substitutes *all) {
    crn_buffer_free(&all->bytes);
    crn_dictionary_free(&all->offsets);
    crn_buffer_free(&all->key);
    crn_arena_free(&all->keys);
}

void crn_substitutes_add(crn_substitutes *all, const crn_noted_substitute *noted);
/* From what was once `bytes`. */
crn_noted_substitute crn_take_substitute(crn_reader *reader);
/* The remedy is CAIRN_REMEDY_NONE if there is none. The name lasts until one is added. */
crn_substitute crn_substitutes_find(crn_substitutes *all, const crn_content *content);

#endif
