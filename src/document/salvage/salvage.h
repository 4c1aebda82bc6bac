/* Salvage. Each encoding makes a draft of a package, in which a lost object has an empty record; then the
 * lost objects are taken out of it. */
#ifndef CRN_SALVAGE_SALVAGE_H
#define CRN_SALVAGE_SALVAGE_H

#include "document/core/task.h"

/* Why an object is lost. */
typedef struct crn_loss {
    const char *cause; /* NULL for one that is intact */
} crn_loss;

static inline void crn_put_empty_record(crn_buffer *records, const crn_type *type) {
    for (size_t i = 0; i < crn_mask_size(type->field_count); i++)
        crn_put_byte(records, 0);
}

/* Seals `draft`, which has one object for each of `losses`, and adds what is intact in it to `result`. */
void crn_keep_intact(crn_task *task, cairn_image *result, const char *name, crn_writer *draft,
                     crn_span schema_bytes, const crn_loss *losses);

/* Turns a failure, unless it is lack of memory, into a report that the package is lost. */
void crn_give_up_package(crn_task *task, const char *name);

void crn_salvage_text(crn_task *task, cairn_image *result, crn_span text);
void crn_salvage_json(crn_task *task, cairn_image *result, crn_span text);

#endif
