/* Which content a saved value names that the game lacks. A load, the list for a menu and the next save all
 * ask here, so that they agree. */
#ifndef CRN_EVOLVE_MISSING_H
#define CRN_EVOLVE_MISSING_H

#include <cairn/content.h>

#include "package/evolve/plan.h"
#include "package/image/values.h"
#include "reflect/schema/conversion.h"

/* A name, and where the game would look it up. */
typedef struct crn_content {
    cairn_content_kind kind;
    const char *set;
    const crn_names *names; /* NULL for a type and for a mounted object */
    crn_span name;
    uint64_t saved_mask; /* of a flag, in the file; else 0 */
} crn_content;

crn_content crn_content_in(const crn_names *names, crn_span name);
/* `type` is what is pointed at or spawned, or NULL for a dynamic value. */
crn_content crn_mounted_content(const crn_class *type, crn_span name);
/* What a reference names, if it is an import or a sentinel; otherwise the name is null. */
crn_content crn_content_of_ref(const crn_node *node, crn_ref ref, crn_span import);

/* A table must have been refreshed. */
bool crn_content_exists(const cairn_context *context, const crn_closure *closure, const crn_content *content);

/* Steps through the names in one key, enum value or word of flags. Start from `{plan, value}`. */
typedef struct crn_saved_names {
    const crn_value_plan *plan;
    crn_scalar value;
    uint32_t next;
} crn_saved_names;

crn_saved_names crn_names_in_leaf(const crn_value_plan *plan, const crn_dynamic *leaf);
/* Leaves out the names of an enum that the plan has paired, and flags whose bits such names cover. */
bool crn_next_saved_name(crn_saved_names *names, crn_content *content);

/* The first name in a leaf that may be missing, or a null one. An import's name is the leaf's text. */
crn_content crn_content_of_leaf(const crn_value_plan *plan, const crn_dynamic *leaf);

/* Whether a key of a map is a name at all, and not a position or the mark of a null array. */
bool crn_is_entry_name(const crn_node *map, crn_span key);

#endif
