/* Tells effects.c at which moment the timeline stands. */
#include "timeline/effect_delivery.h"

rtk_moment rtk_timeline_moment(const rtk_timeline *timeline, rtk_position position) {
    const rtk_event_log *log = &timeline->log;
    const bool has_events = position.events && rtk_log_tick_of(log, position.events - 1) == position.tick;
    const size_t events_in_tick = has_events ? position.events - rtk_log_count_before(log, position.tick) : 0;
    return rtk_moment_at(position.tick, events_in_tick);
}

static rtk_moment present(const rtk_timeline *timeline) {
    return rtk_timeline_moment(timeline, timeline->position);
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
    timeline->is_busy = true;
    rtk_effects_deliver(&timeline->effects, present(timeline), rtk_log_active(&timeline->log)->final);
    timeline->is_busy = false;
}
