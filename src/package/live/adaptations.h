/* What a load adapts as it reads values, which the two schemas alone do not show: a new row, a renamed key, a
 * list that has grown. Each is noted once, and told only by the attempt that gets as far as the validators.
 */
#ifndef CRN_LIVE_ADAPTATIONS_H
#define CRN_LIVE_ADAPTATIONS_H

#include <cairn/save.h>

#include "base/buffer.h"
#include "base/host.h"
#include "base/map.h"

typedef struct crn_adaptations {
    const crn_host *host;
    const cairn_load_options *options;
    crn_buffer list;     /* cairn_change */
    crn_buffer warnings; /* const char * */
    crn_dictionary by_message;
    crn_arena arena;
} crn_adaptations;

crn_adaptations crn_adaptations_of(const crn_host *host, const cairn_load_options *options);
void crn_adaptations_free(crn_adaptations *all);

/* A line of the report. `type` must outlast the load, and `subject` may be null. False if out of memory. */
bool crn_adapted(crn_adaptations *all, cairn_change_kind kind, const char *type, crn_span subject,
                 const char *format, ...) CAIRN_I_PRINTF(5, 6);
/* For the context's `warn`. False if out of memory. */
bool crn_adapted_doubtfully(crn_adaptations *all, const char *format, ...) CAIRN_I_PRINTF(2, 3);

void crn_tell_adaptations(const crn_adaptations *all);

#endif
