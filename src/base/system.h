/* What Cairn needs of the operating system besides files. */
#ifndef CRN_BASE_SYSTEM_H
#define CRN_BASE_SYSTEM_H

#include <cairn/error.h>
#include <errno.h>

/* The result of a sync, with "there is no such thing here" as success. Network shares and FUSE say that, and
 * what they were given is then as safe as it gets. */
static inline int crn_sync_problem(int result) {
    const int unsupported[] = {ENOTSUP, EOPNOTSUPP, ENOSYS, EINVAL};
    for (size_t i = 0; i < sizeof unsupported / sizeof *unsupported; i++)
        if (result == unsupported[i])
            return 0;
    return result;
}

/* At most 256 bytes. */
bool crn_random_bytes(uint8_t *bytes, size_t size, cairn_error *error);

/* The folder where this user's programs keep their data, in UTF-8. False if there is none or it does not
 * fit. */
bool crn_user_data_folder(char *path, size_t room);

/* Writes facts that tell this machine from others and outlast a restart, as text that must not be shown or
 * stored, and returns the name of its system. The text is empty if none is known. */
const char *crn_describe_machine(char *facts, size_t room);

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
