/* A run's --replay, --verify and --record. */
#include "app/run.h"

#include "base/file.h"
#include "timeline/timeline.h"

#if RTK_HAS_RECORDING
#include "recording/replay.h"

bool rtk_run_open_replay(rtk_run *run) {
    const rtk_options *options = &run->options;
    if (!options->replay) return true;
    const char *const outputs[][2] = {{"record", options->record}, {"screenshot", options->screenshot}};
    for (size_t i = 0; i < RTK_COUNT(outputs); i++)
        if (outputs[i][1] && rtk_file_is_same(options->replay, outputs[i][1]))
            return rtk_fail(&run->error, RTK_ERROR_ARGUMENT,
                            "--%s cannot replace the file that --replay is reading", outputs[i][0]);
    if (!rtk_recording_open(options->replay, &run->allocator, &run->replay, &run->error)) return false;
    run->seed = rtk_recording_get_info(run->replay).program.seed;
    return true;
}

static bool verify(rtk_run *run) {
    rtk_error outcome;
    if (rtk_recording_verify(run->replay, &outcome)) return true;
    if (outcome.status != RTK_ERROR_DIVERGENCE) return rtk_fail_with(&run->error, &outcome);
    rtk_report(&run->reporter, &outcome);
    run->last_tick = rtk_timeline_tick(run->timeline);
    run->options.seek = RTK_UNSET;
    return true;
}

bool rtk_run_begin_replay(rtk_run *run, const rtk_timeline_desc *desc) {
    const rtk_options *options = &run->options;
    const rtk_recording_info info = rtk_recording_get_info(run->replay);
    const bool is_former = run->former_name && strcmp(info.program.name, run->former_name) == 0;
    if (!rtk_recording_replay(run->replay, is_former ? run->former_name : run->name, desc, &run->timeline,
                              &run->error) ||
        !rtk_run_begin_hunt(run))
        return false;
    rtk_log_branch *branch = rtk_log_active(&run->timeline->log);
    if (options->seek != RTK_UNSET && options->ticks == RTK_UNSET &&
        !rtk_timeline_check_tick(run->timeline, branch, options->seek, "seek to", &run->error))
        return false;
    if (!info.complete) {
        rtk_tell(&run->reporter, RTK_ERROR_DATA,
                 "%s is incomplete: it was cut short, or its program crashed, after tick %" PRId64,
                 options->replay, info.end);
    }
    /* What the first run made final is not owed again, only played back. */
    if (run->final_effect_count) branch->final = branch->end - 1;
    run->replay_end =
        info.end + (info.complete ? 0 : RTK_SECONDS_PAST_A_CRASH * (int64_t)info.program.tick_rate);
    if (options->ticks == RTK_UNSET && (options->headless || options->screenshot))
        run->last_tick = options->seek != RTK_UNSET && !options->verify ? info.base : run->replay_end;
    else if (options->ticks == RTK_UNSET)
        run->opening_tick = options->seek != RTK_UNSET ? options->seek
                            : info.complete            ? RTK_UNSET
                                                       : info.safe;
    if (run->opening_tick != RTK_UNSET) run->options.seek = RTK_UNSET;
    return !options->verify || (verify(run) && rtk_run_seek(run, RTK_CLAMP(run->last_tick, info.base,
                                                                           rtk_timeline_end(run->timeline))));
}

rtk_file_desc rtk_run_file(const rtk_run *run, const char *path) {
    return (rtk_file_desc){.path = path,
                           .program = {run->name, run->build, run->tick_rate, run->seed},
                           .replace = run->options.force,
                           .only_final = run->session != NULL};
}

bool rtk_run_start_recording(rtk_run *run) {
    const rtk_file_desc file = rtk_run_file(run, run->options.record);
    if (!file.path || rtk_recorder_start(run->timeline, &file, &run->recorder, &run->error)) return true;
    return rtk_fail(&run->error, run->error.status, "%s%s", run->error.message,
                    !file.replace && rtk_file_is_same(file.path, file.path) ? "; --force replaces it" : "");
}

/* A name that no file has, beside the recording or else in the working folder. */
static void make_up_path(const rtk_run *run, const char *why, char path[static RTK_PATH_SIZE]) {
    enum { MOST_FILES = 1000 };
    const char *beside = run->options.record ? run->options.record : "";
    const int folder = (int)(rtk_path_name(beside) - beside);
    for (int i = 1; i <= MOST_FILES && (i == 1 || rtk_file_is_same(path, path)); i++) {
        snprintf(path, RTK_PATH_SIZE, "%.*s%.100s-%s-%d.rtk", folder, beside, run->name, why, i);
        for (char *at = path + folder; (at = strpbrk(at, "/\\:")) != NULL;) *at = '-';
    }
}

/* The game plays on, and the exit status tells of the loss. */
static void lose_recording(rtk_run *run, const rtk_error *cause) {
    rtk_report(&run->reporter, cause);
    run->has_lost_recording = true;
}

/* A file holds one timeline. */
static void record_in_a_new_file(rtk_run *run) {
    char path[RTK_PATH_SIZE];
    make_up_path(run, "loaded", path);
    run->options.record = memcpy(run->later_path, path, sizeof path);

    rtk_file_desc file = rtk_run_file(run, run->later_path);
    file.replace = false;
    rtk_error problem;
    if (rtk_recorder_start(run->timeline, &file, &run->recorder, &problem))
        rtk_tell(&run->reporter, RTK_OK, "the recording goes on in %s", run->later_path);
    else
        lose_recording(run, &problem);
}

bool rtk_run_start_over(rtk_run *run, rtk_timeline *fresh, rtk_checker *checker, const rtk_snapshot *state) {
    const bool was_recording = run->recorder != NULL;
    rtk_error problem;
    if (!rtk_run_finish_recording(run, &problem)) lose_recording(run, &problem);
    run->has_diverged |= run->timeline->diverged;
    rtk_checker_destroy(run->checker);
    rtk_timeline_destroy(run->timeline);
    rtk_run_close_replay(run);

    run->timeline = fresh;
    run->checker = checker;
    run->replay = NULL;
    run->replay_end = RTK_UNSET;
    if (!rtk_snapshot_restore(state, rtk_timeline_sim(fresh), &run->error)) return false;
    if (was_recording) record_in_a_new_file(run);
    return true;
}

void rtk_run_save_evidence(rtk_run *run, rtk_evidence why) {
    char path[RTK_PATH_SIZE] = "";
    rtk_error outcome;
    /* The checker finds things in ticks that a match has not yet confirmed, and so has not recorded. */
    const bool is_predicted = run->session && why == RTK_EVIDENCE_CHECK,
               is_recorded = run->recorder && !is_predicted;
    rtk_file_desc file = rtk_run_file(run, is_recorded ? run->options.record : path);
    file.only_final &= !is_predicted;
    make_up_path(run, why == RTK_EVIDENCE_CHECK ? "check" : "desync", path);
    file.replace = false;
    if (is_recorded || rtk_timeline_save(run->timeline, &file, &outcome))
        rtk_fail(&outcome, RTK_OK, "a recording that leads there is in %s", file.path);
    rtk_report(&run->reporter, &outcome);
}

bool rtk_run_finish_recording(rtk_run *run, rtk_error *error) {
    rtk_recorder *recorder = run->recorder;
    run->recorder = NULL;
    return rtk_recorder_finish(recorder, error);
}

void rtk_run_check_replay(const rtk_run *run) {
    if (run->replay) rtk_replay_check(run->replay->replay);
}

void rtk_run_close_replay(rtk_run *run) { rtk_recording_close(run->replay); }

#else

bool rtk_run_open_replay(rtk_run *run) {
    return (!run->options.replay && !run->options.record) ||
           rtk_fail(&run->error, RTK_ERROR_ARGUMENT, "this Retick was built without recordings");
}
bool rtk_run_begin_replay(rtk_run *run, const rtk_timeline_desc *desc) {
    return (void)desc, rtk_run_open_replay(run);
}
bool rtk_run_start_recording(rtk_run *run) { return rtk_run_open_replay(run); }
bool rtk_run_finish_recording(rtk_run *run, rtk_error *error) { return (void)error, !run->recorder; }
void rtk_run_save_evidence(rtk_run *run, rtk_evidence why) { (void)run, (void)why; }
void rtk_run_check_replay(const rtk_run *run) { (void)run; }
void rtk_run_close_replay(rtk_run *run) { (void)run; }

#endif
