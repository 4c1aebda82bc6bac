/* What Cairn needs of the operating system besides files. */
#ifndef CRN_BASE_SYSTEM_H
#define CRN_BASE_SYSTEM_H

#include <cairn/error.h>

/* A hint, which only Linux takes. */
void crn_prefer_large_pages(void *block, size_t size);

/* At most 256 bytes. */
bool crn_random_bytes(uint8_t *bytes, size_t size, cairn_error *error);

/* The folder where this user's programs keep their data, in UTF-8. False if there is none or it does not
 * fit. */
bool crn_user_data_folder(char *path, size_t room);

/* A lock on a folder, against other processes and other locks in this one. The system drops it when the
 * process dies. */
typedef struct crn_folder_lock {
    intptr_t handle;
} crn_folder_lock;

typedef enum crn_lock_result {
    CRN_LOCK_TAKEN,
    CRN_LOCK_BUSY,
    CRN_LOCK_IMPOSSIBLE /* the folder is not the system's, or its file system has no locks */
} crn_lock_result;

crn_lock_result crn_folder_try_lock(crn_folder_lock *lock, const char *folder);
void crn_folder_unlock(crn_folder_lock *lock);

#endif
