/* Names that the file system takes for one: "Hero" and "hero" on Windows, macOS and exFAT, in any alphabet.
 * Its rules differ from one to the next, so it is asked, and no table of letters is kept. */
#ifndef CRN_STORAGE_ALIASES_H
#define CRN_STORAGE_ALIASES_H

#include "storage/folder.h"

/* Changes `slot` to the spelling that its file has in the folder, and lists under that spelling every file
 * of the slot. It reorders the folder's files. */
void crn_resolve_name(crn_folder *folder, crn_slot_name *slot);

#endif
