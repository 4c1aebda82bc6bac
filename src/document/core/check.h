/* Everything that can be known to be wrong with a package without the game. */
#ifndef CRN_CORE_CHECK_H
#define CRN_CORE_CHECK_H

#include "document/core/task.h"

/* What is doubtful but may be right is reported as a note. */
bool crn_check_package(crn_task *task, crn_span bytes);

#endif
