#include "base/features.h"

#include "base/system.h"

#ifdef _WIN32

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#include "base/error.h"
#include "base/wide_path.h"

bool crn_random_bytes(uint8_t *bytes, size_t size, cairn_error *error) {
    for (size_t i = 0; i < size; i++) {
        unsigned int word = 0;
        if (rand_s(&word) != 0)
            return crn_fail(error, CAIRN_ERROR_IO, "the system gives no random bytes");
        bytes[i] = (uint8_t)word;
    }
    return true;
}

bool crn_user_data_folder(char *path, size_t room) {
    crn_wide_path wide;
    const DWORD length = GetEnvironmentVariableW(L"APPDATA", wide.text, CRN_WIDE_PATH_SIZE);
    return length && length < CRN_WIDE_PATH_SIZE &&
           WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide.text, -1, path, (int)room, NULL, NULL);
}

/* Machines that were installed from one image may share either the volume's number or the name. */
const char *crn_describe_machine(char *facts, size_t room) {
    char name[MAX_COMPUTERNAME_LENGTH + 1] = "";
    DWORD size = sizeof name;
    if (!GetComputerNameA(name, &size))
        name[0] = '\0';
    wchar_t drive[MAX_PATH];
    DWORD volume = 0;
    const UINT length = GetSystemWindowsDirectoryW(drive, MAX_PATH);
    if (length >= 3 && length < MAX_PATH) {
        drive[3] = L'\0';
        (void)GetVolumeInformationW(drive, NULL, 0, &volume, NULL, NULL, NULL, 0);
    }
    (void)snprintf(facts, room, "%s %lx", name, (unsigned long)volume);
    return "Windows";
}

/* The lock is a file that is open with no sharing, and that goes away with its handle. */
crn_lock_result crn_folder_try_lock(crn_folder_lock *lock, const char *folder) {
    crn_wide_path wide;
    if (crn_widen_path(&wide, folder, L"\\.lock") != 0)
        return CRN_LOCK_IMPOSSIBLE;
    /* While the last holder's file is being deleted, access is denied, as it is in a read-only folder. */
    for (int attempt = 0; attempt < 50; attempt++) {
        HANDLE handle = CreateFileW(wide.text, GENERIC_WRITE, 0, NULL, OPEN_ALWAYS,
                                    FILE_ATTRIBUTE_HIDDEN | FILE_FLAG_DELETE_ON_CLOSE, NULL);
        lock->handle = (intptr_t)handle;
        if (handle != INVALID_HANDLE_VALUE)
            return CRN_LOCK_TAKEN;
        if (GetLastError() != ERROR_ACCESS_DENIED)
            return GetLastError() == ERROR_SHARING_VIOLATION ? CRN_LOCK_BUSY : CRN_LOCK_IMPOSSIBLE;
        Sleep(1);
    }
    return CRN_LOCK_IMPOSSIBLE;
}

void crn_folder_unlock(crn_folder_lock *lock) {
    CloseHandle((HANDLE)lock->handle);
}

#endif
