/* The development checks, as saves and loads see them. They are reached only through the context, so a game
 * that leaves them off does not link them. */
#ifndef CRN_LIVE_CHECKS_H
#define CRN_LIVE_CHECKS_H

#include "package/evolve/plan.h"
#include "package/live/encode.h"

struct cairn_checks {
    /* Once the records are written, while the walk still knows the objects. */
    void (*after_save)(crn_encoder *finished);
    void (*before_load)(cairn_context *context, const crn_plan *plan);
};

#endif
