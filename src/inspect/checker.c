/* The checker's public functions. It takes over the timeline's steps, and checker_step.c checks each as it
 * comes. At the finish the branch runs again, later and in another order, which shows up rules that read
 * something that changes too slowly for two runs in a row to differ. */
#include <retick/inspect.h>

#include "base/os.h"
#include "inspect/checker_save.h"
#include "inspect/checker_step.h"
#include "inspect/checker_world.h"
#include "state/diff.h"

enum { MOST_STRETCHES = 64, STRETCH_TICKS = 4 };

bool rtk_checker_create(rtk_timeline *timeline, const rtk_checker_desc *desc, rtk_checker **result,
                        rtk_error *error) {
    const rtk_allocator *allocator = &rtk_timeline_get_desc(timeline)->allocator;
    *result = NULL;
    if (!rtk_timeline_check_history(timeline, "check", error) || !rtk_timeline_enter(timeline, error))
        return false;

    rtk_checker *checker = rtk_allocate_zeroed(allocator, sizeof *checker);
    if (!checker) return rtk_fail_memory(error, "the checker");
    const rtk_snapshot empty = {.allocator = *allocator};
    *checker = (rtk_checker){.timeline = timeline,
                             .sim = rtk_timeline_sim(timeline),
                             .desc = *desc,
                             .allocator = *allocator,
                             .before = empty,
                             .after_trial = empty,
                             .view = empty,
                             .world = rtk_world_of(rtk_timeline_sim(timeline))};

    if (!rtk_timeline_set_stepper(timeline, (rtk_stepper){rtk_checker_step, checker})) {
        rtk_free(allocator, checker, sizeof *checker);
        return rtk_fail(error, RTK_ERROR_MISUSE, "the timeline has a checker already");
    }

    const bool is_ready =
        rtk_checker_capture(checker, error) && (!checker->world || rtk_checker_init_probe(checker, error));
    if (!is_ready) {
        rtk_checker_destroy(checker);
        return false;
    }
    *result = checker;
    return true;
}

void rtk_checker_destroy(rtk_checker *checker) {
    if (!checker) return;
    rtk_timeline_set_stepper(checker->timeline, (rtk_stepper){0});
    rtk_checker_free_probe(checker);
    rtk_snapshot_free(&checker->before);
    rtk_snapshot_free(&checker->after_trial);
    rtk_snapshot_free(&checker->view);
    rtk_table_free(&checker->allocator, &checker->results);
    rtk_table_free(&checker->allocator, &checker->lineages);
    rtk_free(&checker->allocator, checker, sizeof *checker);
}

bool rtk_checker_passed(rtk_checker *checker, rtk_error *error) {
    if (rtk_timeline_get_status(checker->timeline).state_is_valid)
        rtk_checker_check_between_steps(checker, rtk_timeline_tick(checker->timeline));
    return !rtk_checker_has_finding(checker) || rtk_fail_with(error, &checker->finding);
}

/* Runs short stretches, the latest first, so that whatever an event left outside the state is out of date. */
static bool run_stretches_backwards(rtk_checker *checker, int64_t end, rtk_error *error) {
    rtk_timeline *timeline = checker->timeline;
    const int64_t base = rtk_timeline_base(timeline);
    const int64_t least_spacing = (end - base) / MOST_STRETCHES;

    int64_t tick = end - 1;
    while (tick > base && !rtk_checker_has_finding(checker)) {
        /* With no time to simulate, a visit goes only as far as the checkpoint. */
        rtk_timeline_invalidate(timeline);
        if (!rtk_timeline_visit(timeline, tick, 0, error)) return false;
        const int64_t checkpoint = rtk_timeline_tick(timeline);

        if (!rtk_timeline_run_to(timeline, RTK_MIN(checkpoint + STRETCH_TICKS, end), error)) return false;
        tick = RTK_MIN(checkpoint - 1, tick - least_spacing);
    }
    return true;
}

/* If the second run has ended in another state, adds that to the finding, or makes it the finding. */
static void compare_final_states(rtk_checker *checker, const rtk_snapshot *first_run) {
    /* A finding stops all comparing, so it is set aside. */
    rtk_error finding = checker->finding;
    checker->finding.status = RTK_OK;

    rtk_difference_summary summary;
    if (rtk_checker_differs(checker, first_run, &summary)) {
        const char *reason =
            finding.status == RTK_OK ? "something outside the simulation changed the state" : finding.message;
        rtk_fail(&finding, RTK_ERROR_DIVERGENCE,
                 "%s; by tick %" PRId64 ", %s was %s in one run and %s in another%s", reason,
                 rtk_timeline_tick(checker->timeline), summary.first.place, summary.first.first,
                 summary.first.second, summary.others);
    }
    if (finding.status != RTK_OK) checker->finding = finding;
}

/* Goes on to the end after a finding, to have a field to name. */
static bool run_again(rtk_checker *checker, const rtk_waypoint *end, rtk_error *error) {
    if (!run_stretches_backwards(checker, end->tick, error)) return false;
    if (!rtk_checker_has_finding(checker) && !rtk_timeline_restart(checker->timeline, error)) return false;
    if (!rtk_timeline_run_to(checker->timeline, end->tick, error)) return false;

    compare_final_states(checker, &end->state);
    return true;
}

bool rtk_checker_finish(rtk_checker *checker, rtk_error *error) {
    rtk_detour detour;
    if (!rtk_checker_passed(checker, error)) return false;
    if (!rtk_detour_begin(&detour, checker->timeline, error)) return false;

    /* Rules that read time() would give the same results within one second. */
    while (time(NULL) == checker->last_second) rtk_thread_sleep(10 * RTK_MILLISECOND);

    /* The finding is more exact than what the timeline would say. */
    rtk_detour_skip_comparing(&detour);
    const bool has_run =
        run_again(checker, &detour.start, error) && rtk_checker_try_saves(checker, &detour, error);
    return rtk_detour_end(&detour, has_run, error) && rtk_checker_passed(checker, error);
}
