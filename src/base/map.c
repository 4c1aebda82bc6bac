#include "base/map.h"

#include "base/hash.h"

/* `stored` is the value plus one, so that zeroed memory is an empty table. */
struct crn_map_slot {
    uint64_t key;
    size_t stored;
};

struct crn_dictionary_slot {
    crn_span key;
    size_t stored;
};

/* Keeps tables at most half full. */
static size_t capacity_for(size_t count) {
    size_t capacity = 16;
    while (capacity / 2 < count && capacity < SIZE_MAX / 2)
        capacity *= 2;
    return capacity;
}

static size_t home_of(const crn_map *map, uint64_t key) {
    uint64_t mixed = (key ^ (uintptr_t)map->slots) * 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93U;
    return (size_t)(mixed ^ mixed >> 32) & (map->capacity - 1);
}

static struct crn_map_slot *map_slot(const crn_map *map, uint64_t key) {
    size_t at = home_of(map, key);
    while (map->slots[at].stored && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

size_t crn_map_get(const crn_map *map, uint64_t key) {
    return map->count ? map_slot(map, key)->stored - 1 : CRN_ABSENT;
}

bool crn_map_reserve(crn_map *map, size_t more) {
    if (map->count + more <= map->capacity / 2)
        return true;
    crn_map larger = {map->allocator, NULL, map->count, capacity_for(map->count + more)};
    larger.slots = crn_allocate_array(map->allocator, larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].stored)
            *map_slot(&larger, map->slots[i].key) = map->slots[i];
    crn_release(map->allocator, map->slots);
    *map = larger;
    return true;
}

bool crn_map_put(crn_map *map, uint64_t key, size_t value) {
    if (!crn_map_reserve(map, 1))
        return false;
    struct crn_map_slot *slot = map_slot(map, key);
    map->count += !slot->stored;
    *slot = (struct crn_map_slot){key, value + 1};
    return true;
}

void crn_map_remove(crn_map *map, uint64_t key) {
    if (crn_map_get(map, key) == CRN_ABSENT)
        return;
    const size_t mask = map->capacity - 1;
    size_t hole = (size_t)(map_slot(map, key) - map->slots);
    /* Later entries of the run move back, unless that would put them before their home. */
    for (size_t at = (hole + 1) & mask; map->slots[at].stored; at = (at + 1) & mask) {
        if (((at - home_of(map, map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].stored = 0;
    map->count--;
}

void crn_map_clear(crn_map *map) {
    if (map->count < map->capacity / 16)
        crn_map_free(map);
    else if (map->count)
        memset(map->slots, 0, map->capacity * sizeof *map->slots);
    map->count = 0;
}

void crn_map_free(crn_map *map) {
    void *slots = map->slots;
    *map = (crn_map){.allocator = map->allocator};
    crn_release(map->allocator, slots);
}

static struct crn_dictionary_slot *dictionary_slot(const crn_dictionary *dictionary, crn_span key) {
    const size_t mask = dictionary->capacity - 1;
    size_t at = (size_t)crn_hash_seeded(key, (uintptr_t)dictionary->slots) & mask;
    while (dictionary->slots[at].stored && !crn_span_equal(dictionary->slots[at].key, key))
        at = (at + 1) & mask;
    return &dictionary->slots[at];
}

size_t crn_dictionary_get(const crn_dictionary *dictionary, crn_span key) {
    return dictionary->count ? dictionary_slot(dictionary, key)->stored - 1 : CRN_ABSENT;
}

bool crn_dictionary_reserve(crn_dictionary *dictionary, size_t more) {
    if (dictionary->count + more <= dictionary->capacity / 2)
        return true;
    crn_dictionary larger = *dictionary;
    larger.capacity = capacity_for(dictionary->count + more);
    larger.slots = crn_allocate_array(dictionary->allocator, larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < dictionary->capacity; i++)
        if (dictionary->slots[i].stored)
            *dictionary_slot(&larger, dictionary->slots[i].key) = dictionary->slots[i];
    crn_release(dictionary->allocator, dictionary->slots);
    *dictionary = larger;
    return true;
}

bool crn_dictionary_put(crn_dictionary *dictionary, crn_span key, size_t value) {
    if (!crn_dictionary_reserve(dictionary, 1))
        return false;
    struct crn_dictionary_slot *slot = dictionary_slot(dictionary, key);
    dictionary->count += !slot->stored;
    *slot = (struct crn_dictionary_slot){key, value + 1};
    return true;
}

void crn_dictionary_free(crn_dictionary *dictionary) {
    void *slots = dictionary->slots;
    *dictionary = (crn_dictionary){.allocator = dictionary->allocator};
    crn_release(dictionary->allocator, slots);
}
