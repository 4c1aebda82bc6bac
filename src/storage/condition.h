/* What a file is worth, judged from all of it, before it is counted as a backup or deleted. */
#ifndef CRN_STORAGE_CONDITION_H
#define CRN_STORAGE_CONDITION_H

#include "storage/folder.h"

typedef enum crn_condition {
    CRN_CONDITION_GOOD,
    CRN_CONDITION_EDITED, /* well formed, but its checksum fails, so it may as well be damaged */
    CRN_CONDITION_DAMAGED,
    /* For another game or key, from a newer build, or no slot at all: never counted and never removed. That
     * it only seems so through damage is no reason to risk it. */
    CRN_CONDITION_FOREIGN,
    CRN_CONDITION_UNKNOWN /* it could not be examined, and the error says why */
} crn_condition;

/* The latest verdicts, which saves decoding each backup again at every save. */
typedef struct crn_verdicts {
    struct {
        uint64_t key;
        crn_condition condition;
    } known[64];
    size_t count; /* ever added; the oldest is overwritten */
} crn_verdicts;

typedef struct crn_file_examiner {
    const crn_folder *folder;
    const cairn_image *current; /* the save that is being made, whose types are this build's */
    crn_verdicts *verdicts;
} crn_file_examiner;

crn_condition crn_examine_bytes(const crn_file_examiner *examiner, const char *path, crn_span bytes,
                                cairn_error *error);
crn_condition crn_examine_file(const crn_file_examiner *examiner, const char *path, cairn_error *error);
/* The same for a listed slot. One that was foreign is not read again while its metadata stays the same. */
crn_condition crn_examine_slot(const crn_file_examiner *examiner, const cairn_slot *slot, cairn_error *error);

#endif
