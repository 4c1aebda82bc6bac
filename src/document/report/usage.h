/* Which types and properties take a package's bytes. */
#ifndef CRN_REPORT_USAGE_H
#define CRN_REPORT_USAGE_H

#include "document/core/task.h"

/* What cairn_image_usage tells of one package. It tells nothing after a failure. */
void crn_tell_usage(crn_document *document, const crn_section *section,
                    void (*found)(void *user, const cairn_usage *usage), void *user);

#endif
