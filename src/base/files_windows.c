/* The system's file layer on Windows. It uses the wide Win32 functions, since the C library's cannot take
 * UTF-8 and cannot rename over a file. */
#include "base/features.h"

#include <cairn/files.h>

#ifdef _WIN32

#include <errno.h>
#include <string.h>
#include <wchar.h>
#include <windows.h>

#include "base/wide_path.h"

#define LARGEST_TRANSFER ((DWORD)1 << 24) /* network drives refuse much more */

static int last_problem(void) {
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
        return ENOENT;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_ACCESS_DENIED:
        return EACCES;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
        return EBUSY;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
        return ENOMEM;
    case ERROR_FILENAME_EXCED_RANGE:
    case ERROR_INSUFFICIENT_BUFFER:
        return ENAMETOOLONG;
    case ERROR_NO_UNICODE_TRANSLATION:
        return EILSEQ;
    case ERROR_INVALID_NAME:
        return EINVAL;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    default:
        return EIO;
    }
}

static int result_of(BOOL succeeded) {
    return succeeded ? 0 : last_problem();
}

int crn_widen_path(crn_wide_path *wide, const char *path, const wchar_t *suffix) {
    const size_t room = CRN_WIDE_PATH_SIZE - wcslen(suffix) - sizeof "\\\\?\\UNC";
    crn_wide_path given;
    crn_wide_path full;
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given.text, (int)room))
        return last_problem();
    wcscat(given.text, suffix);
    const DWORD length = GetFullPathNameW(given.text, (DWORD)room, full.text, NULL);
    if (!length || length >= room)
        return length ? ENAMETOOLONG : last_problem();
    /* A path near MAX_PATH works only in its absolute form, behind a prefix. */
    const bool on_network = full.text[0] == L'\\';
    const bool is_long = length >= MAX_PATH - 12 && !(on_network && full.text[2] == L'?');
    wcscpy(wide->text, !is_long ? L"" : on_network ? L"\\\\?\\UNC" : L"\\\\?\\");
    wcscat(wide->text, full.text + (is_long && on_network));
    return 0;
}

static int windows_open(void *user, const char *path, cairn_open_mode mode, cairn_file **file) {
    (void)user;
    crn_wide_path wide;
    const int problem = crn_widen_path(&wide, path, L"");
    if (problem)
        return problem;
    const bool reading = mode == CAIRN_OPEN_READ;
    HANDLE handle = CreateFileW(wide.text, reading ? GENERIC_READ : GENERIC_WRITE,
                                FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                                reading ? OPEN_EXISTING : CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
    if (handle == INVALID_HANDLE_VALUE)
        return last_problem();
    *file = handle;
    return 0;
}

static int windows_size(void *user, cairn_file *file, uint64_t *size) {
    (void)user;
    LARGE_INTEGER found;
    if (!GetFileSizeEx(file, &found))
        return last_problem();
    *size = (uint64_t)found.QuadPart;
    return 0;
}

static DWORD transfer_size(size_t size) {
    return size < LARGEST_TRANSFER ? (DWORD)size : LARGEST_TRANSFER;
}

static int windows_read(void *user, cairn_file *file, uint8_t *bytes, size_t size, size_t *moved) {
    (void)user;
    DWORD count = 0;
    const int problem = result_of(ReadFile(file, bytes, transfer_size(size), &count, NULL));
    *moved = count;
    return problem;
}

static int windows_write(void *user, cairn_file *file, const uint8_t *bytes, size_t size, size_t *moved) {
    (void)user;
    DWORD count = 0;
    const int problem = result_of(WriteFile(file, bytes, transfer_size(size), &count, NULL));
    *moved = count;
    return problem;
}

static int windows_sync(void *user, cairn_file *file) {
    (void)user;
    return result_of(FlushFileBuffers(file));
}

static int windows_close(void *user, cairn_file *file) {
    (void)user;
    return result_of(CloseHandle(file));
}

/* A file that is held open, or is being deleted, is denied just as one that is read-only. */
static int result_on_held_file(BOOL succeeded, const wchar_t *path) {
    const int problem = result_of(succeeded);
    if (problem != EACCES)
        return problem;
    const DWORD attributes = GetFileAttributesW(path);
    const bool is_marked = attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_READONLY;
    return is_marked ? EACCES : EBUSY;
}

static int move_over(const wchar_t *from, const wchar_t *to) {
    return result_on_held_file(MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH), to);
}

static int windows_rename(void *user, const char *from, const char *to) {
    (void)user;
    crn_wide_path source;
    crn_wide_path target;
    int problem = crn_widen_path(&source, from, L"");
    if (!problem)
        problem = crn_widen_path(&target, to, L"");
    return problem ? problem : move_over(source.text, target.text);
}

static int follow_windows_link(crn_wide_path *path) {
    HANDLE handle = CreateFileW(path->text, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                                OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, NULL);
    if (handle == INVALID_HANDLE_VALUE)
        return last_problem();
    const DWORD room = CRN_WIDE_PATH_SIZE - sizeof ".new";
    const DWORD length = GetFinalPathNameByHandleW(handle, path->text, room, 0);
    const int problem = result_of(length != 0);
    CloseHandle(handle);
    return length >= room ? ENAMETOOLONG : problem;
}

static int windows_rename_through_link(void *user, const char *from, const char *to) {
    crn_wide_path source;
    crn_wide_path target;
    int problem = crn_widen_path(&target, to, L"");
    const DWORD attributes = problem ? INVALID_FILE_ATTRIBUTES : GetFileAttributesW(target.text);
    if (attributes == INVALID_FILE_ATTRIBUTES || !(attributes & FILE_ATTRIBUTE_REPARSE_POINT))
        return windows_rename(user, from, to);
    problem = crn_widen_path(&source, from, L"");
    if (!problem)
        problem = follow_windows_link(&target);
    if (problem)
        return problem;
    /* The target may be on another volume, and a move to there is a copy, which a crash could cut short. */
    crn_wide_path beside = target;
    wcscat(beside.text, L".new");
    const DWORD flags = MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH | MOVEFILE_COPY_ALLOWED;
    problem = result_of(MoveFileExW(source.text, beside.text, flags));
    if (problem)
        return problem;
    problem = move_over(beside.text, target.text);
    if (problem) /* back, for the caller to try again or to remove */
        (void)MoveFileExW(beside.text, source.text, flags);
    return problem;
}

static int windows_remove(void *user, const char *path) {
    (void)user;
    crn_wide_path wide;
    const int problem = crn_widen_path(&wide, path, L"");
    return problem ? problem : result_on_held_file(DeleteFileW(wide.text), wide.text);
}

static int windows_is_read_only(void *user, cairn_file *file, bool *read_only) {
    (void)user;
    BY_HANDLE_FILE_INFORMATION found;
    if (!GetFileInformationByHandle(file, &found))
        return last_problem();
    *read_only = (found.dwFileAttributes & FILE_ATTRIBUTE_READONLY) != 0;
    return 0;
}

/* Windows has no such operation; MOVEFILE_WRITE_THROUGH stands in for it. */
static int windows_sync_directory(void *user, const char *path) {
    (void)user;
    (void)path;
    return 0;
}

static int windows_make_directory(void *user, const char *path) {
    (void)user;
    crn_wide_path wide;
    const int problem = crn_widen_path(&wide, path, L"");
    return problem ? problem : result_of(CreateDirectoryW(wide.text, NULL));
}

static int windows_list(void *user, const char *path, void (*found)(void *state, const char *name),
                        void *state) {
    (void)user;
    crn_wide_path pattern;
    int problem = crn_widen_path(&pattern, path, L"\\*");
    if (problem)
        return problem;
    WIN32_FIND_DATAW entry;
    HANDLE finder = FindFirstFileW(pattern.text, &entry);
    if (finder == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_FILE_NOT_FOUND ? 0 : last_problem(); /* an empty drive has no "." */
    do {
        char name[3 * MAX_PATH + 1];
        if (WideCharToMultiByte(CP_UTF8, 0, entry.cFileName, -1, name, sizeof name, NULL, NULL) &&
            strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            found(state, name);
    } while (FindNextFileW(finder, &entry));
    problem = GetLastError() == ERROR_NO_MORE_FILES ? 0 : last_problem();
    FindClose(finder);
    return problem;
}

static void windows_wait(void *user, uint32_t milliseconds) {
    (void)user;
    Sleep(milliseconds);
}

const cairn_files *cairn_system_files(void) {
    static const cairn_files files = {
        .open = windows_open,
        .size = windows_size,
        .read = windows_read,
        .write = windows_write,
        .sync = windows_sync,
        .close = windows_close,
        .rename = windows_rename,
        .remove = windows_remove,
        .sync_directory = windows_sync_directory,
        .make_directory = windows_make_directory,
        .list = windows_list,
        .wait = windows_wait,
        .is_read_only = windows_is_read_only,
        /* No copy_permissions: a new file takes those of its folder, as the slot did. */
        .rename_through_link = windows_rename_through_link,
    };
    return &files;
}

#endif
