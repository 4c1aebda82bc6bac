/* There is one of each table, so a clone shares the state in it with its original, and must not free it. */
#ifndef CRN_MEMORY_CLONES_H
#define CRN_MEMORY_CLONES_H

#include "reflect/walk/walk.h"

/* Has a walk pass over the tables of clones, and stop at pointers into tables. `tables` is a walk that has
 * been started and is never run; it must outlast `walk`. */
bool crn_spare_tables(crn_walk *walk, crn_walk *tables);

#endif
