/* Which autosaves stay. They rotate as one group, or with `playthroughs` as one group for each. */
#ifndef CRN_STORAGE_AUTOSAVES_H
#define CRN_STORAGE_AUTOSAVES_H

#include "storage/condition.h"

/* The newest autosave of the group of `side`, if `side` is in conflict with it; otherwise NULL. */
cairn_slot *crn_rival_autosave(const crn_settings *settings, const cairn_slot_list *list,
                               const cairn_slot *side);

/* After `save` is durable. `earlier` lists the folder before it. */
void crn_rotate_autosaves(const crn_file_examiner *examiner, const cairn_slot *save,
                          const cairn_slot_list *earlier, cairn_error *error);

#endif
