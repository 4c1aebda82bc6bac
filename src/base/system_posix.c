#include "base/features.h"

#include "base/system.h"

#ifndef _WIN32

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

#ifdef __APPLE__
#include <TargetConditionals.h>
#include <time.h>
#endif

#include "base/error.h"

bool crn_random_bytes(uint8_t *bytes, size_t size, cairn_error *error) {
#if defined(__APPLE__) || defined(__ANDROID__) || defined(CRN_BSD)
    /* iOS, Android before API 28 and NetBSD before 10 have no getentropy. */
    (void)error;
    arc4random_buf(bytes, size);
    return true;
#else
    return getentropy(bytes, size) == 0 ||
           crn_fail(error, CAIRN_ERROR_IO, "the system gives no random bytes");
#endif
}

bool crn_user_data_folder(char *path, size_t room) {
    const char *base = getenv("HOME");
#ifdef __APPLE__
    const char *rest = "/Library/Application Support";
#else
    const char *rest = "/.local/share";
    const char *chosen = getenv("XDG_DATA_HOME");
    if (chosen && chosen[0] == '/') { /* XDG has a relative path ignored */
        base = chosen;
        rest = "";
    }
#endif
    return base && base[0] && (size_t)snprintf(path, room, "%s%s", base, rest) < room;
}

#if defined(__APPLE__) && TARGET_OS_OSX

/* Not the host's name, which there follows the network. */
const char *crn_describe_machine(char *facts, size_t room) {
    uuid_t id;
    facts[0] = '\0';
    if (gethostuuid(id, &(struct timespec){.tv_sec = 1}) == 0 && room > 2 * sizeof id)
        for (size_t i = 0; i < sizeof id; i++)
            (void)snprintf(facts + 2 * i, 3, "%02x", id[i]);
    return "macOS";
}

#else

/* Machines that were installed from one image may share either the id or the name. */
const char *crn_describe_machine(char *facts, size_t room) {
    char id[64] = "";
    const int descriptor = open("/etc/machine-id", O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        if (read(descriptor, id, sizeof id - 1) < 0)
            id[0] = '\0';
        (void)close(descriptor);
    }
    struct utsname names;
    (void)snprintf(facts, room, "%s%s", id, uname(&names) >= 0 ? names.nodename : "");
#ifdef __linux__
    return "Linux";
#else
    return "Device";
#endif
}

#endif

crn_lock_result crn_folder_try_lock(crn_folder_lock *lock, const char *folder) {
    const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return CRN_LOCK_IMPOSSIBLE;
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) {
        lock->handle = descriptor;
        return CRN_LOCK_TAKEN;
    }
    const bool busy = errno == EWOULDBLOCK || errno == EINTR;
    (void)close(descriptor);
    return busy ? CRN_LOCK_BUSY : CRN_LOCK_IMPOSSIBLE;
}

void crn_folder_unlock(crn_folder_lock *lock) {
    /* Closing alone would leave it held by a child that the game forked meanwhile. */
    (void)flock((int)lock->handle, LOCK_UN);
    (void)close((int)lock->handle);
}

#endif
