/* The packages of an image, each opened when it is first needed and then kept open. */
#ifndef CRN_CORE_DESK_H
#define CRN_CORE_DESK_H

#include "document/core/task.h"

/* Start from `{.task = ..., .image = ...}`. */
typedef struct crn_desk {
    const crn_task *task;
    const cairn_image *image;
    crn_document **documents; /* by section */
    size_t document_count;
    /* The last large object that was decoded. */
    const crn_document *held_document;
    uint32_t held_object;
    const crn_value *held_value;
    crn_arena held_trees;
} crn_desk;

static inline size_t crn_desk_slot(const crn_desk *desk, const crn_section *section) {
    return (size_t)(section - crn_section_at(desk->image, 0));
}

/* NULL after a failure. */
crn_document *crn_desk_open(crn_desk *desk, const crn_section *section);

/* As crn_effective, just after a reset of the document's model. A large value is kept until the next large
 * one, so that paging through a long list decodes it once. */
const crn_value *crn_desk_value(crn_desk *desk, crn_document *document, uint32_t object);

/* Closes every package. The desk can be used again. */
void crn_desk_clear(crn_desk *desk);

#endif
