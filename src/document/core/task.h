/* What the public functions of <cairn/document.h> share. */
#ifndef CRN_CORE_TASK_H
#define CRN_CORE_TASK_H

#include <cairn/document.h>

#include "package/image/image.h"
#include "package/tree/document.h"

/* It must not move. */
typedef struct crn_task {
    cairn_document_options options;
    const crn_host *host;
    cairn_error *error;
    uint64_t reported[CAIRN_FINDING_NOTE + 1];
    cairn_error spare;
} crn_task;

void crn_task_begin(crn_task *task, const crn_host *host, const cairn_document_options *options,
                    cairn_error *error);

static inline bool crn_task_ok(const crn_task *task) {
    return task->error->code == CAIRN_OK;
}

/* Fails if the options name a package that none of the images has. `second` and `third` may be NULL. */
bool crn_task_check_package(const crn_task *task, const cairn_image *first, const cairn_image *second,
                            const cairn_image *third);

/* Whether a section is a package, and one that the options ask for. */
bool crn_task_wants(const crn_task *task, const crn_section *section);
/* The same, but slot metadata counts only if it is asked for by name. */
bool crn_task_wants_content(const crn_task *task, const crn_section *section);

void crn_task_report(crn_task *task, cairn_finding_kind kind, const char *path, const char *format, ...)
    CAIRN_I_PRINTF(4, 5);

static inline void crn_task_progress(const crn_task *task, uint32_t done, uint32_t total) {
    if (done % 16384 == 0 && task->options.progress)
        task->options.progress(task->options.user, (double)done / total);
}

/* Close the document whatever happens. */
bool crn_task_open(const crn_task *task, crn_document *document, const cairn_image *image,
                   const crn_section *section);

/* Says which file and package a failure is in, if there is one. Returns whether there is none. */
bool crn_task_locate(const crn_task *task, const cairn_image *image, const crn_section *section);

/* Hands text to the caller unless the task has failed, in which case it frees it. */
bool crn_task_deliver(const crn_task *task, crn_buffer *text, cairn_buffer *out);

/* Takes over the caller's hold on `blob`, which is NULL after a failure. */
bool crn_task_put_package(const crn_task *task, cairn_image *image, const char *name, crn_blob *blob,
                          const crn_span *bytes);

/* What starts the paths of a package: "name:", or nothing for the main one. */
typedef struct crn_prefix {
    char text[CAIRN_NAME_SIZE + 1];
} crn_prefix;

crn_prefix crn_prefix_of(const char *package);

#endif
