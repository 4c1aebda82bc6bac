/* Arrays and maps of stb_ds, made by the game's own copy of it. */
#include <stb_ds.h>

#include "base/map.h"
#include "base/remarks.h"
#include "reflect/memory/allocate.h"
#include "reflect/memory/make_managed.h"

/* The header of stb_ds names these only in its implementation. */
enum {
    STB_BINARY_KEYS = 0,
    STB_STRING_KEYS = 1
};

typedef struct pending_map {
    const crn_node *node;
    uint8_t *entries;
    size_t count;
    uint32_t object;
    bool started;
} pending_map;

static stbds_array_header *header_of_map(const crn_node *node, uint8_t *entries) {
    return stbds_header((void *)(entries - node->element->size));
}

/* stb_ds does not check its allocations, so the budget is the only guard here. Entries go straight to their
 * final places: a map with room for all of them does not move when they are indexed. */
bool crn_make_stb(crn_allocation_log *allocations, crn_view *view) {
    const crn_node *node = view->node;
    const size_t slots = view->count + 1;
    if (!crn_prepare_to_make(allocations, (uint64_t)slots * (view->stride + 32)))
        return false;
    if (node->form == CAIRN_I_FORM_STB_ARRAY) {
        view->first = node->stb->grow(NULL, view->stride, 0, view->count ? view->count : 1);
        stbds_header((void *)view->first)->length = view->count;
    } else {
        pending_map *pending = CRN_PUSH(&allocations->maps, pending_map);
        if (!pending)
            return crn_fail_memory(allocations->error);
        uint8_t *fallback =
            node->form == CAIRN_I_FORM_STB_MAP
                ? NULL
                : (uint8_t *)node->stb->new_string_map(view->stride, STBDS_SH_STRDUP) - view->stride;
        fallback = node->stb->grow(fallback, view->stride, 0, slots);
        memset(fallback, 0, view->stride);
        stbds_header((void *)fallback)->length = slots;
        view->first = fallback + view->stride;
        *pending = (pending_map){node, view->first, view->count, allocations->object, false};
    }
    crn_log_made(allocations, node, view->first);
    return true;
}

/* stb_ds gives whole families of keys one hash, whatever its seed, and each such key is compared with all
 * before it. A game may have some, so they are not refused; but each comparison counts as a byte against the
 * load's limit, before any is made. */
static bool pay_for_collisions(crn_allocation_log *allocations, const pending_map *map) {
    const crn_node *node = map->node;
    if (map->count <= CRN_KEYS_THAT_COST_NOTHING)
        return true;
    crn_map seen = {.allocator = allocations->maps.allocator};
    bool paid = crn_map_reserve(&seen, map->count) || crn_fail_memory(allocations->error);
    for (size_t i = 0; paid && i < map->count; i++) {
        const size_t hash = crn_stb_hash_of(node, map->entries + i * node->element->size);
        const size_t found = crn_map_get(&seen, hash);
        const size_t earlier = found == CRN_ABSENT ? 0 : found;
        if (earlier > allocations->budget) {
            allocations->object = map->object;
            crn_error_set(
                allocations->error, CAIRN_ERROR_LIMIT,
                "so many keys have one hash in stb_ds that indexing them would pass the memory limit");
            crn_error_prepend_path(allocations->error, ".%s", node->member->options.name);
            paid = false;
        } else {
            allocations->budget -= earlier;
            paid = crn_map_put(&seen, hash, earlier + 1) || crn_fail_memory(allocations->error);
        }
    }
    crn_map_free(&seen);
    return paid;
}

static bool index_map(crn_allocation_log *allocations, pending_map *map) {
    const crn_node *node = map->node;
    const bool by_string = node->form == CAIRN_I_FORM_STB_STRING_MAP;
    uint8_t *key = crn_arena_array(&allocations->arena, 1, node->count);
    if (!key)
        return crn_fail_memory(allocations->error);
    if (!pay_for_collisions(allocations, map))
        return false;
    stbds_array_header *header = header_of_map(node, map->entries);
    map->started = true;
    header->length = 1;
    for (size_t i = 0; i < map->count; i++) {
        memcpy(key, map->entries + i * node->element->size, node->count);
        if (!by_string || crn_load_pointer(key))
            node->stb->put(map->entries, node->element->size, by_string ? crn_load_pointer(key) : key,
                           node->count, by_string ? STB_STRING_KEYS : STB_BINARY_KEYS);
        if (header->length != i + 2) {
            allocations->object = map->object;
            crn_error_set(allocations->error, CAIRN_ERROR_RANGE,
                          "its key is null or repeats an earlier one" CRN_REMARK_CONTRADICTION);
            crn_error_prepend_path(allocations->error, ".%s[%zu]", node->member->options.name, i);
            return false;
        }
    }
    return true;
}

bool crn_index_stb_maps(crn_allocation_log *allocations) {
    for (size_t i = 0; i < CRN_LENGTH(&allocations->maps, pending_map); i++)
        if (!index_map(allocations, &CRN_ITEMS(&allocations->maps, pending_map)[i]))
            return false;
    return true;
}

bool crn_index_maps(crn_allocation_log *allocations) {
    const cairn_context *context = allocations->context;
    if (allocations->maps.size && !CRN_FEATURE(context, crn_index_stb_maps)(allocations))
        return false;
    return !allocations->staged.size || CRN_FEATURE(context, crn_insert_staged)(allocations);
}

bool crn_is_new_map(const crn_allocation_log *allocations, const crn_node *fallback, const uint8_t *entries) {
    for (size_t i = CRN_LENGTH(&allocations->maps, pending_map); i-- > 0;) {
        const pending_map *map = &CRN_ITEMS(&allocations->maps, pending_map)[i];
        if (map->entries == entries)
            return map->node->stb == fallback->stb;
    }
    return false;
}

void crn_abandon_maps(const crn_allocation_log *allocations) {
    /* A map frees the keys of its entries, and owns none that it has not indexed. */
    for (size_t i = 0; i < CRN_LENGTH(&allocations->maps, pending_map); i++) {
        const pending_map *map = &CRN_ITEMS(&allocations->maps, pending_map)[i];
        if (!map->started)
            header_of_map(map->node, map->entries)->length = 1;
    }
}
