/* Files, by UTF-8 path on every system. */
#ifndef RETICK_SRC_FILE_H
#define RETICK_SRC_FILE_H

#include "base/syncer.h"

#include <stdio.h>

enum { RTK_PATH_SIZE = 4096 };

/* To read it. NULL sets errno. */
FILE *rtk_file_open(const char *path);
bool rtk_file_seek(FILE *file, uint64_t offset);
/* False for what has no size, such as a folder or a pipe. */
bool rtk_file_size(FILE *file, uint64_t *size);
/* A number that changes when the file is written, as finely as the system's clock tells. */
uint64_t rtk_file_stamp(FILE *file);
/* Whether both exist and are one file, by any names. */
bool rtk_file_is_same(const char *first, const char *second);

/* A file being written. One that replaces another has a name of its own until it is published. */
typedef struct {
    int descriptor;
    int64_t process; /* that opened it, or 0 if it is not open */
    uint64_t size;
    rtk_syncer syncer;
    bool is_device;
    char path[RTK_PATH_SIZE], draft[RTK_PATH_SIZE + 32];
    bool is_ours; /* made here and not yet published, so abandoning it removes it */
} rtk_output;

/* Without `replace`, a file that exists is refused. One that another writer has open always is. */
bool rtk_output_open(rtk_output *output, const char *path, bool replace, rtk_error *error);
/* Gives the operating system the bytes. */
bool rtk_output_write(rtk_output *output, const void *data, size_t size, rtk_error *error);
/* Puts what is written so far on the disk, under its path. */
bool rtk_output_publish(rtk_output *output, rtk_error *error);
/* From a publishing to the next, also puts it there after each interval, without holding up the writer. A
 * failure is that of the next write or publishing. The output must stay in place. */
void rtk_output_keep_synced(rtk_output *output, int64_t interval_ns);
void rtk_output_close(rtk_output *output);

#ifdef _WIN32
/* A path as the system wants it. The macro's lasts to the end of its block. */
typedef struct {
    wchar_t text[RTK_PATH_SIZE + 32];
} rtk_wide_path;
const wchar_t *rtk_widen(const char *path, rtk_wide_path *wide);
#define RTK_WIDE(path) rtk_widen(path, &(rtk_wide_path){{0}})
#endif

/* On Windows main() gets its arguments in a local code page. Gives them in UTF-8, for good. */
char **rtk_utf8_arguments(int argc, char **argv);

#endif
