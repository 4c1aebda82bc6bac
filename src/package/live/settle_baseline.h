/* Making a fresh copy of a table or an array fit to be a baseline. */
#ifndef CRN_LIVE_SETTLE_BASELINE_H
#define CRN_LIVE_SETTLE_BASELINE_H

#include "reflect/memory/baseline.h"
#include "reflect/types/closure.h"

/* Clears its pointers to anything but mounted data and the arrays that have baselines, in the context or in
 * the list `others`. Then gives it its stamp and its packed words. `up` is the frame at its property. */
bool crn_settle_baseline(cairn_context *context, const crn_closure *closure, crn_baseline *baseline,
                         const crn_baseline *others, crn_frame *up, cairn_error *error);

#endif
