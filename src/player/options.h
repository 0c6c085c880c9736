/* Whether a run's options go together. Messages name the flags, since those are what people type. */
#ifndef RETICK_SRC_OPTIONS_H
#define RETICK_SRC_OPTIONS_H

#include <retick/flags.h>

/* As rtk_flags_parse(), for arguments that are UTF-8 already. */
bool rtk_flags_read(rtk_options *options, const rtk_usage *usage, int argc, char **argv, rtk_error *error);

/* Gives a flag of the game's the value that was typed. For a switch that is on, off, true, false, 1 or 0. */
bool rtk_flag_set(const rtk_flag *flag, const char *value, rtk_error *error);

/* Of `set`, `vary` or `measure`. */
static inline size_t rtk_list_length(const char *const *list) {
    size_t length = 0;
    while (length < RTK_MAX_REPEATS && list[length]) length++;
    return length;
}

/* Whether they ask for a sweep, one of its rows, or a shrinking, none of which a player does. */
static inline bool rtk_options_ask_for_many_runs(const rtk_options *options) {
    return options->seeds || *options->vary || *options->measure || options->every || options->out ||
           options->shard || options->row || options->findings || options->hang_after_ms || options->shrink;
}

/* Turns on the options that others imply. Whatever takes options in, as flags or as members, calls it. */
void rtk_options_set_implied(rtk_options *options);

/* As rtk_options_check(), for the members that describe a match. */
bool rtk_options_check_match(const rtk_options *options, rtk_error *error);

/* Fails if writing to `path`, which may be NULL, would replace a file unasked. */
bool rtk_options_may_write(const rtk_options *options, const char *path, rtk_error *error);

#endif
