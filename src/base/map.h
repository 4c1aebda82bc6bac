/* Hash tables from numbers and from names. Each is seeded by where its memory lies, so a file cannot choose
 * keys that collide. Their order is never used for output. Start from `{.allocator = ...}`. */
#ifndef CRN_BASE_MAP_H
#define CRN_BASE_MAP_H

#include "base/memory.h"

#define CRN_ABSENT SIZE_MAX

typedef struct crn_map {
    const cairn_allocator *allocator;
    struct crn_map_slot *slots;
    size_t count;
    size_t capacity;
} crn_map;

/* CRN_ABSENT if the key is not there. */
size_t crn_map_get(const crn_map *map, uint64_t key);
/* Adds or replaces; false if out of memory. */
bool crn_map_put(crn_map *map, uint64_t key, size_t value);
/* After this, that many more puts cannot fail. */
bool crn_map_reserve(crn_map *map, size_t more);
void crn_map_remove(crn_map *map, uint64_t key);
void crn_map_clear(crn_map *map);
void crn_map_free(crn_map *map);

/* Keys are borrowed, and must outlive the dictionary. */
typedef struct crn_dictionary {
    const cairn_allocator *allocator;
    struct crn_dictionary_slot *slots;
    size_t count;
    size_t capacity;
} crn_dictionary;

size_t crn_dictionary_get(const crn_dictionary *dictionary, crn_span key);
bool crn_dictionary_put(crn_dictionary *dictionary, crn_span key, size_t value);
bool crn_dictionary_reserve(crn_dictionary *dictionary, size_t more);
void crn_dictionary_free(crn_dictionary *dictionary);

#endif
