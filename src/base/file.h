/* Reading and identifying files, by UTF-8 path on every system. */
#ifndef RETICK_SRC_FILE_H
#define RETICK_SRC_FILE_H

#include <retick/base.h>

#include <stdio.h>

enum { RTK_PATH_SIZE = 4096 };

/* To read it. NULL sets errno. */
FILE *rtk_file_open(const char *path);
bool rtk_file_seek(FILE *file, uint64_t offset);
/* False for what has no size, such as a folder or a pipe. */
bool rtk_file_size(FILE *file, uint64_t *size);
/* A number that changes when the file is written, as finely as the system's clock tells. */
uint64_t rtk_file_stamp(FILE *file);
/* As fread(), for a file that only this thread uses. True if all the bytes were there. */
bool rtk_file_read(FILE *file, void *bytes, size_t size);
/* Whether both exist and are one file, by any names. */
bool rtk_file_is_same(const char *first, const char *second);
static inline bool rtk_file_exists(const char *path) { return rtk_file_is_same(path, path); }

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
