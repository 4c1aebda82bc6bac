/* Dynamic lists and tables, which are objects in a file but are shown, compared and merged as plain values.
 */
#ifndef CRN_TREE_DYNAMIC_H
#define CRN_TREE_DYNAMIC_H

#include "package/tree/document.h"

/* The fields of a list, a table or a cairn_value, and those of an entry. */
enum {
    CRN_CONTENT_FIELD = 0,
    CRN_TAG_FIELD = 1,
    CRN_KEY_FIELD = 0,
    CRN_VALUE_FIELD = 1
};

static inline bool crn_is_container_type(const crn_document *document, uint32_t type) {
    return type == document->list_type || type == document->table_type || type == document->value_type;
}

/* Whether an object is a list, a table or a cairn_value with no name, and so is known only by its path. */
static inline bool crn_is_anonymous(const crn_document *document, uint32_t index) {
    return crn_is_container_type(document, document->package->objects[index].type) &&
           !crn_object_extras(document, index).name.data;
}

/* The object that a reference is to or into, or CRN_NONE if it is not in this package. */
static inline uint32_t crn_target_of(const crn_document *document, crn_ref ref) {
    return ref.kind == CRN_REF_LOCAL ? crn_package_index(document->package, ref.target) : CRN_NONE;
}

/* The same if the reference is to the whole of an anonymous object. */
uint32_t crn_anonymous_target(const crn_document *document, crn_ref ref);

/* The key or the value of a table's entry. */
static inline const crn_value *crn_entry_part(const crn_value *entry, uint32_t field) {
    const crn_value *part = crn_value_at(entry, field);
    return part ? part : &crn_zero;
}

/* A table's `entries` as a map from each key's bytes to its entry, for crn_align with crn_keyed_shape. Each
 * item keeps its index. With a `document`, keys that are its anonymous objects go by their order. */
const crn_value *crn_entries_by_key(crn_model *model, const crn_document *document, const crn_value *entries);
extern const crn_shape crn_keyed_shape;

/* Whether a path can go by an entry's key. */
bool crn_is_key_a_step(const crn_value *entry);

/* The step to an entry's value: `.coins`, `["two words"]`, `[3]`, or else `.entries[7].value`. */
void crn_put_entry_step(crn_buffer *out, const crn_value *entry, uint32_t index);

#endif
