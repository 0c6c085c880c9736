#include "player/options.h"

#include "base/file.h"
#include "base/support.h"
#include "player/loader.h"

static bool refuse(rtk_error *error, const char *reason) {
    return rtk_fail(error, RTK_ERROR_ARGUMENT, "%s", reason);
}

static bool has_match_settings(const rtk_options *options) {
    return options->key || options->key_file || options->no_key || options->players || options->wait_for ||
           options->spectate || options->ticket || options->listed || options->idle_after_ms ||
           options->drop_after_ms || options->delay || options->lag || options->loss;
}

bool rtk_options_check_match(const rtk_options *options, rtk_error *error) {
    if (!options->host == !options->join) return refuse(error, "a match needs one of --host and --join");
    if (!!options->key + !!options->key_file + options->no_key > 1)
        return refuse(error, "use only one of --key, --key-file and --no-key");
    return true;
}

/* A name alone is fine, since the game may pass it on to a match from its menu. */
static bool check_match(const rtk_options *options, rtk_error *error) {
    if (!options->host && !options->join)
        return !has_match_settings(options) ||
               refuse(error,
                      "the flags of a match, such as --key, --players and --lag, need --host or --join");
    if (!!options->host + !!options->join + !!options->replay > 1)
        return refuse(error, "use only one of --host, --join and --replay");
    if ((options->has_ticks && options->ticks == 0) || options->find)
        return refuse(error, "a match cannot have --ticks 0 or --find; search its recording");
    return rtk_options_check_match(options, error);
}

static bool check_travel(const rtk_options *options, rtk_error *error) {
    if ((options->has_ticks && options->ticks < 0) || (options->has_seek && options->seek < 0))
        return refuse(error, "--ticks and --seek cannot be negative");
    if (!!options->find + !!options->find_last + options->has_seek > 1)
        return refuse(error, "use only one of --find, --find-last and --seek");
    if (options->has_seek && !options->has_ticks && !options->replay)
        return refuse(error, "--seek needs --ticks or --replay, to have a past to travel in");
    if (options->has_seek && options->has_ticks && options->seek > options->ticks)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "--seek %" PRId64 " is past the last tick, %" PRId64,
                        options->seek, options->ticks);
    return true;
}

typedef struct {
    const char *flag, *path;
} named_file;

static bool are_one_file(named_file a, named_file b) {
    return a.path && b.path && (strcmp(a.path, b.path) == 0 || rtk_file_is_same(a.path, b.path));
}

static bool check_files(const rtk_options *options, rtk_error *error) {
    if (options->verify && !options->replay) return refuse(error, "--verify needs --replay");
    if (options->load && (options->replay || options->join))
        return refuse(error, "--load cannot go with --replay or --join, which bring a state of their own");

    const named_file replay = {"replay", options->replay}, load = {"load", options->load},
                     save = {"save", options->save},
                     outputs[] = {{"record", options->record}, {"screenshot", options->screenshot}, save};
    for (const named_file *output = outputs; output < outputs + RTK_COUNT(outputs); output++) {
        /* A saved game may be carried on in place. */
        const named_file input = replay.path || output->flag == save.flag ? replay : load;
        if (are_one_file(*output, input))
            return rtk_fail(error, RTK_ERROR_ARGUMENT, "--%s cannot replace the file that --%s is reading",
                            output->flag, input.flag);
        for (const named_file *other = outputs; other < output; other++)
            if (are_one_file(*output, *other))
                return rtk_fail(error, RTK_ERROR_ARGUMENT, "--%s and --%s name the same file, %s",
                                other->flag, output->flag, output->path);
        if (!rtk_options_may_write(options, output->path, error)) return false;
    }
    return true;
}

static bool check_single_run(const rtk_options *options, rtk_error *error) {
    if (rtk_options_ask_for_many_runs(options))
        return refuse(error,
                      "this program cannot sweep or shrink, since it does not call rtk_sweep_take_over()");
    if (*options->set && (options->replay || options->host || options->join))
        return refuse(error, "--set cannot go with --replay, --host or --join");
    return true;
}

bool rtk_options_check(const rtk_options *options, rtk_error *error) {
    return check_single_run(options, error) && check_match(options, error) && check_travel(options, error) &&
           check_files(options, error);
}

void rtk_options_set_implied(rtk_options *options) { options->headless |= options->verify; }

bool rtk_options_may_write(const rtk_options *options, const char *path, rtk_error *error) {
    /* A run that is taken up was checked when it began, and has made some of its files since. */
    const rtk_loader *loader = rtk_available_loader();
    if (loader && loader->beginning != RTK_BEGIN_AFRESH) return true;

    return !path || options->force || !rtk_file_exists(path) ||
           rtk_fail(error, RTK_ERROR_ARGUMENT,
                    "%s already exists, and was left as it is; --force replaces it", path);
}
