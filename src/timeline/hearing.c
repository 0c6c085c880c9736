/* Between a timeline's runs and its listener. */
#include "timeline/timeline.h"

rtk_moment rtk_timeline_moment(const rtk_timeline *timeline, rtk_position at) {
    const bool has_events = at.events && rtk_log_tick_of(&timeline->log, at.events - 1) == at.tick;
    return rtk_moment_at(at.tick, has_events ? at.events - rtk_log_count_before(&timeline->log, at.tick) : 0);
}

static rtk_moment present(const rtk_timeline *timeline) {
    return rtk_timeline_moment(timeline, timeline->at);
}

void rtk_timeline_begin_effects(rtk_timeline *timeline) {
    if (timeline->desc.effects.hear) rtk_effects_begin(&timeline->effects, present(timeline));
}

void rtk_timeline_collect_effect(void *user, const rtk_effect *effect) {
    rtk_timeline *timeline = user;
    rtk_effects_collect(&timeline->effects, effect, present(timeline));
}

bool rtk_timeline_settle_effects(rtk_timeline *timeline, bool succeeded, rtk_error *error) {
    if (!timeline->desc.effects.hear) return succeeded;
    return rtk_effects_settle(&timeline->effects, succeeded) ||
           (succeeded && rtk_fail_memory(error, "effects"));
}

void rtk_timeline_deliver_effects(rtk_timeline *timeline) {
    if (!timeline->desc.effects.hear) return;
    timeline->busy = true;
    rtk_effects_deliver(&timeline->effects, present(timeline), rtk_log_active(&timeline->log)->final);
    timeline->busy = false;
}

/* Goes on towards `here` while there is room. Otherwise a gap would never close in a game that finalizes a
 * few ticks behind the present, and each call would have to catch up. */
static bool run_ahead(rtk_timeline *timeline, int64_t here, rtk_error *error) {
    enum { MOST_TICKS_AHEAD = 64 };
    const int64_t last = RTK_MIN(here, timeline->at.tick + MOST_TICKS_AHEAD);
    while (timeline->at.tick < last && rtk_effects_may_wait(&timeline->effects))
        if (!rtk_timeline_run_to(timeline, rtk_timeline_tick(timeline) + 1, error)) return false;
    return true;
}

/* After a switch or an edit, some ticks may never have been played, and in a flood their effects may not have
 * been kept. Their final effects are still owed. */
static bool catch_up(rtk_timeline *timeline, int64_t tick, rtk_error *error) {
    rtk_effects *effects = &timeline->effects;
    const rtk_moment end =
        rtk_timeline_moment(timeline, (rtk_position){tick, rtk_log_count_before(&timeline->log, tick + 1)});
    const int64_t here = timeline->at.tick, final = rtk_log_active(&timeline->log)->final;
    if (final >= 0)
        effects->waited_through = RTK_MAX(effects->waited_through, rtk_moment_at(final, UINT32_MAX));
    if (effects->waited_through >= end) return true;
    const int64_t from = rtk_moment_tick(effects->waited_through) - 1;
    bool fine = from < 0 || rtk_timeline_travel(timeline, from, RTK_NO_DEADLINE, error);
    effects->catching_up = effects->is_gapless = true;
    fine = fine && (from >= 0 || rtk_timeline_restart(timeline, error)) &&
           rtk_timeline_run_to(timeline, timeline->desc.base_tick + tick, error) &&
           run_ahead(timeline, here, error);
    effects->catching_up = false;
    if (!rtk_timeline_settle_effects(timeline, fine, error)) return rtk_timeline_recover(timeline, here);
    rtk_effects_catch_up(effects, present(timeline));
    return rtk_timeline_travel(timeline, here, RTK_NO_DEADLINE, error) ||
           rtk_timeline_recover(timeline, here);
}

bool rtk_timeline_finalize(rtk_timeline *timeline, int64_t tick, rtk_error *error) {
    rtk_log_branch *branch = rtk_log_active(&timeline->log);
    if (!rtk_timeline_may_change(timeline, error) ||
        !rtk_timeline_check_tick(timeline, branch, tick, "finalize", error))
        return false;
    tick -= timeline->desc.base_tick;
    if (tick <= branch->final) return true;
    if (timeline->desc.effects.hear && timeline->desc.final_effect_count && !catch_up(timeline, tick, error))
        return false;
    branch->final = tick;
    timeline->busy = true;
    for (const rtk_observer *observer = timeline->log.observers; observer; observer = observer->next)
        if (observer->finalized) observer->finalized(observer->user);
    rtk_effects_release(&timeline->effects, timeline->at.tick, tick);
    timeline->busy = false;
    return true;
}
