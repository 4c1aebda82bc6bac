/* What each kind of description installs in its context; see reflect/types/features.h. */
#ifndef CRN_FEATURES_FEATURES_H
#define CRN_FEATURES_FEATURES_H

#include "reflect/types/describe.h"

/* All that <cairn/extend.h> can describe. Its forms are chosen at run time, so a linker cannot tell them
 * apart. */
void crn_use_classes(cairn_builder *builder);

#endif
