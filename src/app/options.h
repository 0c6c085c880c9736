/* The flags that every program on the runner has. */
#ifndef RETICK_SRC_OPTIONS_H
#define RETICK_SRC_OPTIONS_H

#include <retick/app.h>

#define RTK_UNSET INT64_C(-1)

typedef struct {
    bool help, headless, autoplay, verify, force, check, inspect, spectate;
    int64_t ticks, seek; /* or RTK_UNSET */
    const char *seed_text;
    uint64_t seed; /* if there is such a text */
    int64_t threads, history_mib, players, wait_for, delay, lag, loss;
    const char *screenshot, *record, *replay, *find, *find_last, *host, *join, *key, *key_file;
} rtk_options;

/* What --help says about a program. */
typedef struct {
    const char *name, *about;
    const rtk_flag *flags;
    size_t flag_count;
} rtk_usage;

/* Prints the help if it is asked for. Text options point into `argv`. */
bool rtk_options_parse(rtk_options *options, const rtk_usage *usage, int argc, char **argv, rtk_error *error);

/* Splits `text` in place at white space outside quotes, into `argv` from index 1 on. */
bool rtk_split_arguments(char *text, int *argc, char **argv, int capacity, rtk_error *error);

#endif
