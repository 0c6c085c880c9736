/* A stretch of ticks is rehearsed twice: once from the heap as it was, and once from what `load` has made of
 * its save. A faulty `load` would otherwise show only in a far seek, a loaded game or a late join. */
#include "inspect/checker_save.h"

#include "state/packed_local.h"

enum { MOST_SAVES = 4, STRETCH_TICKS = 120 };

typedef struct {
    rtk_checker *checker;
    rtk_detour *detour;
    int64_t first, last;
    rtk_snapshot saved;    /* at the first tick */
    rtk_snapshot straight; /* at the last */
} stretch;

static bool rehearse(const stretch *run, rtk_error *error) {
    for (int64_t tick = run->first + 1; tick <= run->last; tick++)
        if (!rtk_detour_rehearse_tick(run->detour, tick, error)) return false;
    return true;
}

static bool save_and_play_on(stretch *run, rtk_error *error) {
    const rtk_sim *sim = run->checker->sim;
    return rtk_timeline_visit(run->checker->timeline, run->first, RTK_NO_DEADLINE, error) &&
           rtk_snapshot_capture(&run->saved, sim, error) &&
           rtk_snapshot_pack_local(&run->saved, sim, run->first, error) && rehearse(run, error) &&
           rtk_snapshot_capture(&run->straight, sim, error);
}

static void load_and_compare(const stretch *run) {
    rtk_checker *checker = run->checker;
    rtk_loading loading;
    rtk_error cause;
    const rtk_loading_desc desc = {.sim = checker->sim, .tick = run->first};
    const bool is_loaded = rtk_loading_begin(&loading, &run->saved, &desc, &cause);
    rtk_loading_end(&loading, true);

    rtk_difference_summary summary;
    if (!is_loaded || !rehearse(run, &cause))
        rtk_fail(rtk_checker_finding(checker), RTK_ERROR_DIVERGENCE,
                 "the heap does not play on after its `save` and `load` at tick %" PRId64 ": %s", run->first,
                 cause.message);
    else if (rtk_checker_differs(checker, &run->straight, &summary))
        rtk_fail(&checker->finding, RTK_ERROR_DIVERGENCE,
                 "the heap's `save` and `load` at tick %" PRId64 " lose something: by tick %" PRId64
                 ", %s was %s without them and %s with them%s",
                 run->first, run->last, summary.first.place, summary.first.first, summary.first.second,
                 summary.others);
}

bool rtk_checker_try_saves(rtk_checker *checker, rtk_detour *detour, rtk_error *error) {
    if (!checker->sim->heap || rtk_sim_replays_its_past(checker->sim)) return true;
    const int64_t base = rtk_timeline_base(checker->timeline), end = detour->start.tick;
    stretch run = {checker, detour, .saved.allocator = checker->allocator,
                   .straight.allocator = checker->allocator};

    bool has_run = true;
    for (int64_t i = 1; i <= MOST_SAVES && has_run && !rtk_checker_has_finding(checker); i++) {
        run.first = base + (end - base) * i / (MOST_SAVES + 1);
        run.last = RTK_MIN(run.first + STRETCH_TICKS, end);
        has_run = save_and_play_on(&run, error);
        if (has_run) load_and_compare(&run);
        rtk_timeline_invalidate(checker->timeline);
    }
    rtk_snapshot_free(&run.saved);
    rtk_snapshot_free(&run.straight);
    return has_run;
}
