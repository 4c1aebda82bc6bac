/* Arrays and maps of stb_ds, made by the game's own copy of it. */
#include <stb_ds.h>

#include "reflect/making.h"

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
bool crn_make_stb(crn_maker *maker, crn_view *view) {
    const crn_node *node = view->node;
    const size_t slots = view->count + 1;
    if (!crn_prepare_to_make(maker, (uint64_t)slots * (view->stride + 32)))
        return false;
    if (node->form == CAIRN_I_FORM_STB_ARRAY) {
        view->first = node->stb->grow(NULL, view->stride, 0, view->count ? view->count : 1);
        stbds_header((void *)view->first)->length = view->count;
    } else {
        pending_map *pending = CRN_PUSH(&maker->maps, pending_map);
        if (!pending)
            return crn_fail_memory(maker->error);
        uint8_t *fallback =
            node->form == CAIRN_I_FORM_STB_MAP
                ? NULL
                : (uint8_t *)node->stb->new_string_map(view->stride, STBDS_SH_STRDUP) - view->stride;
        fallback = node->stb->grow(fallback, view->stride, 0, slots);
        memset(fallback, 0, view->stride);
        stbds_header((void *)fallback)->length = slots;
        view->first = fallback + view->stride;
        *pending = (pending_map){node, view->first, view->count, maker->object, false};
    }
    crn_log_made(maker, node, view->first);
    return true;
}

static bool index_map(crn_maker *maker, pending_map *map) {
    const crn_node *node = map->node;
    const bool by_string = node->form == CAIRN_I_FORM_STB_STRING_MAP;
    uint8_t *key = crn_arena_array(&maker->arena, 1, node->count);
    if (!key)
        return crn_fail_memory(maker->error);
    stbds_array_header *header = header_of_map(node, map->entries);
    map->started = true;
    header->length = 1;
    for (size_t i = 0; i < map->count; i++) {
        memcpy(key, map->entries + i * node->element->size, node->count);
        if (!by_string || crn_load_pointer(key))
            node->stb->put(map->entries, node->element->size, by_string ? crn_load_pointer(key) : key,
                           node->count, by_string ? STB_STRING_KEYS : STB_BINARY_KEYS);
        if (header->length != i + 2) {
            maker->object = map->object;
            crn_error_set(maker->error, CAIRN_ERROR_RANGE, "its key is null or repeats an earlier one");
            crn_error_prepend_path(maker->error, ".%s[%zu]", node->member->options.name, i);
            return false;
        }
    }
    return true;
}

bool crn_index_maps(crn_maker *maker) {
    for (size_t i = 0; i < CRN_LENGTH(&maker->maps, pending_map); i++)
        if (!index_map(maker, &CRN_ITEMS(&maker->maps, pending_map)[i]))
            return false;
    return true;
}

void crn_abandon_maps(const crn_maker *maker) {
    /* A map frees the keys of its entries, and owns none that it has not indexed. */
    for (size_t i = 0; i < CRN_LENGTH(&maker->maps, pending_map); i++) {
        const pending_map *map = &CRN_ITEMS(&maker->maps, pending_map)[i];
        if (!map->started)
            header_of_map(map->node, map->entries)->length = 1;
    }
}
