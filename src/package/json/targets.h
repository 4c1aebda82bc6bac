/* Where each object of an import ends up, when the JSON has references. One that the game embeds somewhere,
 * as in an array of structs, lives there and is pointed into. Any other is an object of its own. */
#ifndef CRN_JSON_TARGETS_H
#define CRN_JSON_TARGETS_H

#include "base/buffer.h"
#include "base/map.h"
#include "package/json/tree.h"

#ifdef CAIRN_WITH_JANSSON

typedef struct crn_json_target {
    json_t *node;
    uint32_t game_type;
    uint32_t type;   /* in the import's own schema, once that is complete */
    uint32_t serial; /* 0 until it is queued to be read */
    bool is_fitted;  /* its keys have been matched to `game_type` */
    bool is_held;    /* by more than weak pointers */
    size_t owner;    /* the target in which it is embedded, or CRN_ABSENT */
    crn_span path;   /* within that */
} crn_json_target;

typedef struct crn_json_targets {
    crn_buffer list;
    crn_map by_node;
} crn_json_targets;

static inline size_t crn_json_target_count(const crn_json_targets *targets) {
    return CRN_LENGTH(&targets->list, crn_json_target);
}

/* It moves when a target is added. */
static inline crn_json_target *crn_json_target_at(const crn_json_targets *targets, size_t index) {
    return CRN_ITEMS(&targets->list, crn_json_target) + index;
}

static inline size_t crn_json_find_target(const crn_json_targets *targets, const json_t *node) {
    return targets->by_node.count ? crn_map_get(&targets->by_node, (uintptr_t)node) : CRN_ABSENT;
}

#endif
#endif
