/* A run's --check, --find and --find-last. */
#include "app/run.h"

#include "base/file.h"
#include "state/regions.h"
#include "timeline/timeline.h"

bool rtk_run_begin_hunt(rtk_run *run) {
    const rtk_options *options = &run->options;
    const char *text = options->find ? options->find : options->find_last;
    rtk_error cause;
    if (text && !rtk_condition_parse(&run->condition, rtk_timeline_sim(run->timeline), text, &cause))
        return rtk_fail(&run->error, cause.status, "--find: %s", cause.message);
    run->is_watching = options->find != NULL;
    return !options->check ||
           rtk_checker_create(run->timeline, &(rtk_checker_desc){run->allow_nan}, &run->checker, &run->error);
}

static void print_found(const rtk_run *run, bool found, const char *place) {
    if (found)
        printf("found=%" PRId64 "%s%s\n", rtk_timeline_tick(run->timeline), *place ? " " : "", place);
    else
        printf("found=none\n");
    fflush(stdout);
}

bool rtk_run_watch(rtk_run *run) {
    const rtk_sim *sim = rtk_timeline_sim(run->timeline);
    rtk_place place;
    if (!run->is_watching || !rtk_sim_before_capture(sim, rtk_run_error(run)) ||
        !rtk_condition_holds(&run->condition, sim))
        return false;
    run->is_watching = false;
    run->has_found = true;
    if (rtk_condition_place(&run->condition, sim, &place)) rtk_place_text(sim, &place, run->found);
    print_found(run, true, run->found);
    if (run->options.headless || run->last_tick != RTK_UNSET)
        run->last_tick = rtk_timeline_tick(run->timeline);
    return true;
}

static void report_finding(rtk_run *run, const rtk_error *finding) {
    if (finding->status != RTK_ERROR_DIVERGENCE) {
        rtk_fail_with(rtk_run_error(run), finding);
        return;
    }
    rtk_report(&run->reporter, finding);
    rtk_checker_destroy(run->checker);
    run->checker = NULL;
    run->timeline->diverged = true;
    run->last_tick = rtk_timeline_base(run->timeline);
    run->options.seek = RTK_UNSET;
    rtk_run_save_evidence(run, RTK_EVIDENCE_CHECK);
}

void rtk_run_heed_checker(rtk_run *run) {
    rtk_error finding;
    if (run->checker && !rtk_checker_passed(run->checker, &finding)) report_finding(run, &finding);
}

static bool search(rtk_run *run, const char *condition, bool last) {
    rtk_search *search;
    rtk_search_result result = {0};
    if (!rtk_search_create(run->timeline, &(rtk_search_desc){.condition = condition, .last = last}, &search,
                           &run->error))
        return false;
    while (rtk_search_run(search, RTK_SECOND, &result, &run->error) && !result.done) continue;
    rtk_search_destroy(search);
    if (result.done) print_found(run, result.found, result.place);
    memcpy(run->found, result.place, sizeof run->found);
    return result.done;
}

bool rtk_run_end_hunt(rtk_run *run) {
    rtk_error finding;
    if (run->checker && !rtk_checker_finish(run->checker, &finding)) report_finding(run, &finding);
    if (rtk_run_failed(run)) return false;
    if (run->is_watching && run->options.verify) return search(run, run->options.find, false);
    if (run->is_watching && !rtk_run_watch(run)) print_found(run, false, "");
    return !run->options.find_last || search(run, run->options.find_last, true);
}
