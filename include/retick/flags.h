/** @file
 * A command line, as one way to fill in an rtk_options. The runner uses it, and so may any other loop.
 */
#ifndef RETICK_FLAGS_H
#define RETICK_FLAGS_H

#include <retick/options.h>

RTK_BEGIN_

enum { RTK_MAX_FLAGS = 32 };

/** A command-line flag of the game's own. Set one of `on`, `number`, `text` and `real`; what it points to
 * keeps its value if the flag is not given. It hides a common flag of the same name. */
typedef struct {
    const char *name; /**< without the dashes */
    const char *help;
    bool *on;
    int64_t *number;
    int64_t low, high; /**< the range of `number`; default: any */
    const char **text;
    double *real;
    double real_low, real_high; /**< the range of `real`; default: any that is finite */
} rtk_flag;

/** What --help says of a program, and the flags that it adds. */
typedef struct {
    const char *name, *about;
    const rtk_flag *flags;
    size_t flag_count;
} rtk_usage;

/** Sets the options that the arguments of main() name, and `prints_results`, and leaves the others as they
 * are. Texts point into `argv`. For --help it prints the help and sets `help`. Fails on an argument that it
 * does not know, or a bad value. */
RTK_API bool rtk_flags_parse(rtk_options *options, const rtk_usage *usage, int argc, char **argv,
                             rtk_error *error);

RTK_END_
#endif
