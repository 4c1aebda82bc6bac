/* The game's schema, with the types, properties and enum names of the kept packages after its own. */
#ifndef CRN_EVOLVE_WRITEBACK_SCHEMA_H
#define CRN_EVOLVE_WRITEBACK_SCHEMA_H

#include "package/evolve/writeback_job.h"

/* Fills the job's `schema`, its defaults included, and `may_gain`. */
bool crn_extend_schema(crn_writeback *job);

#endif
