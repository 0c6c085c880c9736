/* A command line that comes as one string, such as an environment variable. */
#ifndef RETICK_SRC_ARGUMENTS_H
#define RETICK_SRC_ARGUMENTS_H

#include <retick/base.h>

/* Splits `text` in place at white space outside quotes, into `argv` from index 1 on. */
bool rtk_split_arguments(char *text, int *argc, char **argv, int capacity, rtk_error *error);

#endif
