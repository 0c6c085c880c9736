#include "sweep/row.h"

#include "base/file.h"
#include "state/number.h"
#include "sweep/command.h"
#include "sweep/preflight.h"
#include "sweep/run.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

void rtk_row_print_command(FILE *stream, const rtk_game *game, uint64_t run) {
    static const char *const needless[] = {"headless", "threads", "force",    "out", "measure",
                                           "every",    "shard",   "findings", NULL};
    fputs("  ", stream);
    rtk_print_command(stream, game, needless);
    fprintf(stream, " --row %" PRIu64 "\n", run);
}

typedef struct {
    uint64_t run;
    int64_t tick; /* negative for the run's last */
} row;

static bool parse_row(const rtk_plan *plan, row *wanted, rtk_error *error) {
    const char *text = plan->options.row, *rest = text;
    wanted->tick = -1;
    if (!rtk_digits_read(&rest, &wanted->run) ||
        (*rest && (*rest != '@' || !rtk_integer_parse(rest + 1, 0, INT64_MAX, &wanted->tick))))
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "--row takes RUN or RUN@TICK, not \"%s\"", text);
    return wanted->run < plan->run_count ||
           rtk_fail(error, RTK_ERROR_ARGUMENT, "--row %s: the runs of this sweep are 0 to %" PRIu64, text,
                    plan->run_count - 1);
}

/* A run that was cut short is recorded again up to its last good tick, or the one before if the trouble was
 * in that tick's events. Gives the recording's last tick. */
static bool record_what_is_safe(const rtk_plan *plan, uint64_t run, const char *path, int64_t *last_tick,
                                rtk_error *error) {
    rtk_run_outcome whole;
    if (!rtk_record_run(plan, run, INT64_MAX, path, &whole, error)) return false;

    rtk_run_outcome part = whole;
    for (int64_t tick = whole.tick; rtk_run_was_cut_short(&part) && tick >= RTK_MAX(whole.tick - 1, 0);
         tick--)
        if (!rtk_record_run(plan, run, tick, path, &part, error)) return false;
    if (rtk_run_was_cut_short(&part))
        return rtk_fail(error, RTK_ERROR_DATA, "run %" PRIu64 " has no tick to open, since it %s: %s", run,
                        rtk_run_end_name(whole.end), whole.cause.message);

    if (rtk_run_was_cut_short(&whole) || whole.end == RTK_RUN_DIVERGED)
        rtk_tell(&plan->game->reporter, RTK_OK, "run %" PRIu64 " %s after tick %" PRId64 ": %s", run,
                 rtk_run_end_name(whole.end), part.tick, whole.cause.message);
    *last_tick = part.tick;
    return true;
}

/* The file has no name afterwards, so it goes when the program does, however that ends. */
static bool record_unnamed(const rtk_plan *plan, uint64_t run, int *file, int64_t *last_tick,
                           rtk_error *error) {
    const char *parent = getenv("TMPDIR");
    char folder[RTK_PATH_SIZE], path[RTK_PATH_SIZE + sizeof "/row.rtk"];
    snprintf(folder, sizeof folder, "%s/retick-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(folder))
        return rtk_fail(error, RTK_ERROR_SYSTEM, "cannot make %s: %s", folder, strerror(errno));
    snprintf(path, sizeof path, "%s/row.rtk", folder);

    const bool is_open = record_what_is_safe(plan, run, path, last_tick, error) &&
                         ((*file = open(path, O_RDONLY | O_CLOEXEC)) >= 0 ||
                          rtk_fail(error, RTK_ERROR_SYSTEM, "cannot open %s: %s", path, strerror(errno)));
    unlink(path);
    rmdir(folder);
    return is_open;
}

static bool check_plan(rtk_plan *plan, rtk_error *error) {
    rtk_preflight preflight;
    const bool is_fit = rtk_preflight_check(&preflight, plan, error);
    rtk_measures_free(&preflight.measures);
    return is_fit;
}

/* How it is shown is as the user has asked. All that made the run what it is has been recorded. */
static rtk_options replay_options(const rtk_options *asked, const char *path, int64_t tick) {
    rtk_options options = rtk_without_sweep(*asked);
    options.set[0] = options.load = options.find = NULL;
    options.has_ticks = options.check = false;
    options.replay = path;
    options.has_seek = true;
    options.seek = tick;
    return options;
}

bool rtk_row_open(const rtk_game *game, rtk_options *options, rtk_error *error) {
    /* The program goes on to use what these hold, and has no call by which to free them. */
    static rtk_plan plan;
    static char path[sizeof "/dev/fd/2147483647"];

    row wanted;
    int file = -1;
    int64_t last_tick = 0;
    if (!rtk_plan_make(&plan, game, options, error) || !parse_row(&plan, &wanted, error) ||
        !check_plan(&plan, error) || !record_unnamed(&plan, wanted.run, &file, &last_tick, error))
        return false;
    if (wanted.tick > last_tick) {
        close(file);
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "--row %s: that run ends at tick %" PRId64, options->row,
                        last_tick);
    }

    rtk_plan_enter(&plan, wanted.run);
    snprintf(path, sizeof path, "/dev/fd/%d", file);
    *options = replay_options(options, path, wanted.tick < 0 ? last_tick : wanted.tick);
    return true;
}
