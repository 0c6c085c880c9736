/* Opening and identifying files. output.c writes them. */
#include "base/file.h"

#include "base/support.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <io.h>
#include <windows.h>

#include <shellapi.h>

const wchar_t *rtk_widen(const char *path, rtk_wide_path *wide) {
    if (!MultiByteToWideChar(CP_UTF8, 0, path, -1, wide->text, RTK_COUNT(wide->text))) wide->text[0] = 0;
    return wide->text;
}

static int open_descriptor(const char *path) {
    return _wopen(RTK_WIDE(path), O_RDONLY | O_BINARY | O_NOINHERIT);
}

static int64_t change_time(FILE *file, const struct stat *status) {
    FILETIME time;
    return GetFileTime((HANDLE)_get_osfhandle(fileno(file)), NULL, NULL, &time)
               ? (int64_t)time.dwHighDateTime << 32 | time.dwLowDateTime
               : status->st_mtime;
}

static bool identify(const char *path, BY_HANDLE_FILE_INFORMATION *identity) {
    FILE *file = rtk_file_open(path);
    const bool known = file && GetFileInformationByHandle((HANDLE)_get_osfhandle(fileno(file)), identity);
    if (file) fclose(file);
    return known;
}

bool rtk_file_is_same(const char *first, const char *second) {
    BY_HANDLE_FILE_INFORMATION a, b;
    return identify(first, &a) && identify(second, &b) && a.dwVolumeSerialNumber == b.dwVolumeSerialNumber &&
           a.nFileIndexHigh == b.nFileIndexHigh && a.nFileIndexLow == b.nFileIndexLow;
}

char **rtk_utf8_arguments(int argc, char **argv) {
    int count = 0;
    wchar_t **wide = argc > 1 && __argv && argc == __argc && strcmp(argv[argc - 1], __argv[argc - 1]) == 0
                         ? CommandLineToArgvW(GetCommandLineW(), &count)
                         : NULL;
    for (int i = 0; count == argc && i < count; i++) {
        const int size = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, NULL, 0, NULL, NULL);
        char *text = malloc((size_t)size);
        if (text && WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, text, size, NULL, NULL)) argv[i] = text;
    }
    LocalFree(wide);
    return argv;
}

#else
/* Opening a pipe to read it would wait for a writer. */
static int open_descriptor(const char *path) { return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); }

static int64_t change_time(FILE *file, const struct stat *status) {
    (void)file;
#ifdef __APPLE__
    return status->st_ctimespec.tv_sec * RTK_SECOND + status->st_ctimespec.tv_nsec;
#else
    return status->st_ctim.tv_sec * RTK_SECOND + status->st_ctim.tv_nsec;
#endif
}

bool rtk_file_is_same(const char *first, const char *second) {
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

char **rtk_utf8_arguments(int argc, char **argv) {
    (void)argc;
    return argv;
}
#endif

FILE *rtk_file_open(const char *path) {
    const int descriptor = open_descriptor(path);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "rb");
    if (descriptor >= 0 && !file) close(descriptor);
    return file;
}

bool rtk_file_seek(FILE *file, uint64_t offset) { return fseeko(file, (off_t)offset, SEEK_SET) == 0; }

bool rtk_file_size(FILE *file, uint64_t *size) {
    struct stat status;
    if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode)) return false;
    *size = (uint64_t)status.st_size;
    return true;
}

uint64_t rtk_file_stamp(FILE *file) {
    struct stat status;
    if (fstat(fileno(file), &status) != 0) return 0;
    return (uint64_t)change_time(file, &status) * UINT64_C(0x9e3779b97f4a7c15) + (uint64_t)status.st_size;
}

bool rtk_file_read(FILE *file, void *bytes, size_t size) {
#ifdef __linux__
    /* The lock costs more than a small record does. The parentheses pass over a macro of glibc that warns. */
    return (fread_unlocked)(bytes, 1, size, file) == size;
#else
    return fread(bytes, 1, size, file) == size;
#endif
}
