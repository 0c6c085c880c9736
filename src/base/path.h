/* Names of files, and of the running program. */
#ifndef RETICK_SRC_PATH_H
#define RETICK_SRC_PATH_H

#include <retick/base.h>

/* The last part of a path, after its folder. */
const char *rtk_path_name(const char *path);

/* The name of the executable, with no folder and no ".exe". It is empty where the system does not tell. */
void rtk_program_name(char *name, size_t size);

#endif
