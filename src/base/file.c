#include "base/file.h"

#include "base/support.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const int open_flags[] = {[RTK_FILE_READ] = O_RDONLY,
                                 [RTK_FILE_CREATE] = O_WRONLY | O_CREAT | O_EXCL,
                                 [RTK_FILE_OVERWRITE] = O_WRONLY | O_CREAT | O_TRUNC,
                                 [RTK_FILE_APPEND] = O_WRONLY | O_APPEND};

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <io.h>
#include <windows.h>

#include <shellapi.h>

typedef struct {
    wchar_t text[RTK_PATH_SIZE + 32];
} wide_path;

static const wchar_t *widen(const char *path, wide_path *wide) {
    if (!MultiByteToWideChar(CP_UTF8, 0, path, -1, wide->text, RTK_COUNT(wide->text))) wide->text[0] = 0;
    return wide->text;
}
#define WIDE(path) widen(path, &(wide_path){{0}})

static int open_descriptor(const char *path, int flags) {
    return _wopen(WIDE(path), flags | O_BINARY | O_NOINHERIT, _S_IREAD | _S_IWRITE);
}
static bool sync_file(FILE *file) { return _commit(fileno(file)) == 0; }
static void remove_file(const char *path) { _wremove(WIDE(path)); }
static bool rename_file(const char *from, const char *to) {
    errno = EACCES;
    return MoveFileExW(WIDE(from), WIDE(to), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
}
static bool is_device(const char *path) { return _stricmp(path, "NUL") == 0; }
static void follow_links(rtk_output *output) { (void)output; }

static bool identify(const char *path, BY_HANDLE_FILE_INFORMATION *identity) {
    FILE *file = rtk_file_open(path, RTK_FILE_READ);
    const bool known = file && GetFileInformationByHandle((HANDLE)_get_osfhandle(fileno(file)), identity);
    if (file) fclose(file);
    return known;
}

bool rtk_file_is_same(const char *first, const char *second) {
    BY_HANDLE_FILE_INFORMATION a, b;
    return identify(first, &a) && identify(second, &b) && a.dwVolumeSerialNumber == b.dwVolumeSerialNumber &&
           a.nFileIndexHigh == b.nFileIndexHigh && a.nFileIndexLow == b.nFileIndexLow;
}

FILE *rtk_file_open_self(void) {
    wide_path path;
    return GetModuleFileNameW(NULL, path.text, RTK_PATH_SIZE) ? _wfopen(path.text, L"rb") : NULL;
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
static int open_descriptor(const char *path,
                           int flags) { /* Opening a pipe to read it would wait for a writer. */
    return open(path, flags | O_CLOEXEC | (flags == O_RDONLY ? O_NONBLOCK : 0), 0666);
}
static bool sync_file(FILE *file) { return fsync(fileno(file)) == 0 || errno == EINVAL; }
static void remove_file(const char *path) { remove(path); }
static bool rename_file(const char *from, const char *to) { return rename(from, to) == 0; }

static bool is_device(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

static void follow_links(rtk_output *output) {
    char *real = realpath(output->path, NULL);
    if (real && strlen(real) < sizeof output->path) memcpy(output->path, real, strlen(real) + 1);
    free(real);
}

bool rtk_file_is_same(const char *first, const char *second) {
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

FILE *rtk_file_open_self(void) { return rtk_file_open("/proc/self/exe", RTK_FILE_READ); }

char **rtk_utf8_arguments(int argc, char **argv) {
    (void)argc;
    return argv;
}
#endif

FILE *rtk_file_open(const char *path, rtk_file_mode mode) {
    const int descriptor = open_descriptor(path, open_flags[mode]);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, mode == RTK_FILE_READ ? "rb" : "wb");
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

static bool fail_to_write(const rtk_output *output, rtk_error *error) {
    return rtk_fail(error, RTK_ERROR_SYSTEM, "cannot write %s: %s", output->path, strerror(errno));
}

static bool take_file(rtk_output *output, const char *path, rtk_file_mode mode, rtk_error *error) {
    output->file = rtk_file_open(path, mode);
    if (!output->file) return fail_to_write(output, error);
    setvbuf(output->file, NULL, _IONBF, 0);
    return true;
}

bool rtk_output_open(rtk_output *output, const char *path, bool replace, rtk_error *error) {
    *output = (rtk_output){0};
    if (!path || !*path || strlen(path) >= sizeof output->path)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "a path must have 1 to %d bytes", RTK_PATH_SIZE - 1);
    memcpy(output->path, path, strlen(path) + 1);
    if (replace && is_device(path)) return take_file(output, path, RTK_FILE_OVERWRITE, error);
    if (replace) {
        follow_links(output);
        snprintf(output->draft, sizeof output->draft, "%s.%08" PRIx32 ".part", output->path,
                 (uint32_t)rtk_clock_now(NULL));
    }
    output->is_ours = take_file(output, replace ? output->draft : path, RTK_FILE_CREATE, error);
    if (!output->is_ours && !replace && errno == EEXIST)
        rtk_fail(error, RTK_ERROR_ARGUMENT, "%s already exists, and was left as it is", path);
    return output->is_ours;
}

bool rtk_output_write(rtk_output *output, const void *data, size_t size, rtk_error *error) {
    return fwrite(data, 1, size, output->file) == size || fail_to_write(output, error);
}

bool rtk_output_publish(rtk_output *output, rtk_error *error) {
    if (!sync_file(output->file)) return fail_to_write(output, error);
    if (!*output->draft) {
        output->is_ours = false;
        return true;
    }
    /* Windows cannot rename an open file. */
    const bool closed = fclose(output->file) == 0;
    output->file = NULL;
    if (!closed || !rename_file(output->draft, output->path)) return fail_to_write(output, error);
    *output->draft = 0;
    output->is_ours = false;
    return take_file(output, output->path, RTK_FILE_APPEND, error);
}

void rtk_output_close(rtk_output *output) {
    if (output->file) fclose(output->file);
    if (output->is_ours) remove_file(*output->draft ? output->draft : output->path);
    output->file = NULL;
    output->is_ours = false;
}
