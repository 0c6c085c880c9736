/* Files, by UTF-8 path on every system. */
#ifndef RETICK_SRC_FILE_H
#define RETICK_SRC_FILE_H

#include <retick/base.h>

#include <stdio.h>

enum { RTK_PATH_SIZE = 4096 };

typedef enum { RTK_FILE_READ, RTK_FILE_CREATE, RTK_FILE_OVERWRITE, RTK_FILE_APPEND } rtk_file_mode;

/* NULL sets errno. RTK_FILE_CREATE refuses a file that exists. */
FILE *rtk_file_open(const char *path, rtk_file_mode mode);
bool rtk_file_seek(FILE *file, uint64_t offset);
/* False for what has no size, such as a folder or a pipe. */
bool rtk_file_size(FILE *file, uint64_t *size);
/* Whether both exist and are one file, by any names. */
bool rtk_file_is_same(const char *first, const char *second);
/* The program's own executable, or NULL where the system does not tell. */
FILE *rtk_file_open_self(void);

/* A file being written. One that replaces another has a name of its own until it is published. */
typedef struct {
    FILE *file;
    char path[RTK_PATH_SIZE], draft[RTK_PATH_SIZE + 32];
    bool is_ours; /* made here and not yet published, so abandoning it removes it */
} rtk_output;

bool rtk_output_open(rtk_output *output, const char *path, bool replace, rtk_error *error);
/* Gives the operating system the bytes. */
bool rtk_output_write(rtk_output *output, const void *data, size_t size, rtk_error *error);
/* Puts what is written so far on the disk, under its path. */
bool rtk_output_publish(rtk_output *output, rtk_error *error);
void rtk_output_close(rtk_output *output);

/* On Windows main() gets its arguments in a local code page. Gives them in UTF-8, for good. */
char **rtk_utf8_arguments(int argc, char **argv);

#endif
