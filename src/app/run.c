#include "app/run.h"

#include "app/pacer.h"
#include "base/support.h"

#include <stdio.h>
#include <time.h>

static void print_problem(void *user, const rtk_error *problem) {
    const rtk_run *run = user;
    fprintf(stderr, "%s: %s\n", run->name, problem->message);
}

static rtk_reporter reporter_of(rtk_run *run) {
    return run->reporter.report ? run->reporter : (rtk_reporter){print_problem, run};
}

bool rtk_run_may_take_screenshot(rtk_run *run) {
    const char *path = run->options.screenshot, *recording = run->options.record;
    if (!path) return true;
    if (recording && (strcmp(path, recording) == 0 || rtk_file_is_same(path, recording)))
        return rtk_fail(&run->error, RTK_ERROR_ARGUMENT, "--screenshot and --record name the same file, %s",
                        path);
    return run->options.force || !rtk_file_is_same(path, path) ||
           rtk_fail(&run->error, RTK_ERROR_ARGUMENT,
                    "%s already exists, and was left as it is; --force replaces it", path);
}

bool rtk_run_prepare(rtk_run *run) {
    const rtk_options *options = &run->options;
    run->reporter = reporter_of(run);
    if (run->tick_rate > RTK_MAX_TICK_RATE)
        return rtk_fail(&run->error, RTK_ERROR_LIMIT, "%" PRIu32 " ticks a second are over the limit of %d",
                        run->tick_rate, RTK_MAX_TICK_RATE);
    run->seed = options->seed_text ? options->seed
                : options->headless
                    ? 1
                    : rtk_rng_split((uint64_t)time(NULL), (uint64_t)rtk_clock_now(NULL)) >> 32;
    run->last_tick = options->ticks;
    run->replay_end = run->opening_tick = RTK_UNSET;
    return rtk_run_open_replay(run) && rtk_run_may_take_screenshot(run);
}

rtk_timeline_desc rtk_run_timeline_desc(const rtk_run *run, const rtk_sim *sim) {
    return (rtk_timeline_desc){.sim = *sim,
                               .budget = (size_t)run->options.history_mib << 20,
                               .effects = run->effects,
                               .final_effects = run->final_effects,
                               .final_effect_count = run->final_effect_count,
                               .allocator = run->allocator,
                               .clock = run->clock,
                               .reporter = run->reporter};
}

bool rtk_run_begin(rtk_run *run, const rtk_sim *sim) {
    const rtk_timeline_desc desc = rtk_run_timeline_desc(run, sim);
    return run->replay ? rtk_run_begin_replay(run, &desc)
                       : rtk_timeline_create(&desc, &run->timeline, &run->error) && rtk_run_begin_hunt(run);
}

bool rtk_run_record(rtk_run *run, rtk_event event) {
    return rtk_run_resume(run) && rtk_timeline_record(run->timeline, event, &run->error);
}

bool rtk_run_step(rtk_run *run) {
    if (rtk_run_failed(run) || rtk_run_watch(run)) return false;
    rtk_run_heed_checker(run);
    if (rtk_run_failed(run) || rtk_run_is_over(run) || !rtk_timeline_step(run->timeline, &run->error))
        return false;
    rtk_run_heed_checker(run);
    return !run->final_effect_count ||
           rtk_timeline_finalize(run->timeline, rtk_timeline_tick(run->timeline) - 1, &run->error);
}

bool rtk_run_seek(rtk_run *run, int64_t tick) { return rtk_run_seek_for(run, tick, INT64_MAX); }

bool rtk_run_seek_for(rtk_run *run, int64_t tick, int64_t ns) {
    return !rtk_run_failed(run) && rtk_timeline_seek_for(run->timeline, tick, ns, &run->error);
}

bool rtk_run_resume(rtk_run *run) {
    return !rtk_run_failed(run) && rtk_timeline_resume(run->timeline, &run->error);
}

bool rtk_run_is_over(const rtk_run *run) {
    return run->last_tick != RTK_UNSET && rtk_timeline_tick(run->timeline) >= run->last_tick;
}

static bool print_last_line(rtk_run *run) {
    uint64_t hash;
    rtk_run_check_replay(run);
    if (!run->options.headless && run->last_tick == RTK_UNSET && run->options.ticks == RTK_UNSET) return true;
    if (!rtk_timeline_hash(run->timeline, &hash, &run->error)) return false;
    printf("tick=%" PRId64 " hash=%016" PRIx64 "\n", rtk_timeline_tick(run->timeline), hash);
    fflush(stdout);
    return true;
}

bool rtk_run_conclude(rtk_run *run) {
    rtk_match_leave(run);
    if (rtk_run_failed(run) ||
        (!run->session &&
         !rtk_timeline_finalize(run->timeline, rtk_timeline_tick(run->timeline), &run->error)))
        return false;
    rtk_run_check_replay(run);
    rtk_error loss;
    const bool recorded = rtk_run_finish_recording(run, &loss);
    return (run->options.seek == RTK_UNSET || rtk_run_seek(run, run->options.seek)) &&
           rtk_run_end_hunt(run) && print_last_line(run) && (recorded || rtk_fail_with(&run->error, &loss));
}

int rtk_run_end(rtk_run *run) {
    const rtk_reporter reporter = reporter_of(run);
    const bool diverged =
        run->has_diverged || (run->timeline && rtk_timeline_get_stats(run->timeline).diverged);
    if (rtk_run_failed(run)) rtk_report(&reporter, &run->error);
    rtk_run_finish_recording(run, NULL);
    rtk_checker_destroy(run->checker);
    rtk_match_end(run);
    rtk_timeline_destroy(run->timeline);
    rtk_run_close_replay(run);
    run->timeline = NULL;
    return rtk_run_failed(run) || run->has_lost_recording ? RTK_EXIT_FAILURE
           : diverged                                     ? RTK_EXIT_DIFFERENCE
                                                          : RTK_EXIT_OK;
}
