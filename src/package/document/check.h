/* Everything that can be known to be wrong with a package without the game. */
#ifndef CRN_DOCUMENT_CHECK_H
#define CRN_DOCUMENT_CHECK_H

#include "package/document/task.h"

bool crn_check_document(const crn_task *task, crn_document *document);

/* The same for a package's bytes. */
bool crn_check_package(const crn_task *task, crn_span bytes);

#endif
