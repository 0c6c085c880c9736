/* Chooses where a run starts, and restores the state there. */
#include "timeline/travel.h"

#include "timeline/simulate.h"

/* Loading a keyframe is taken to cost as much as this many ticks. */
enum { TICKS_PER_KEYFRAME_LOAD = 32 };

static bool restore_before_events(rtk_timeline *timeline, rtk_checkpoint checkpoint, rtk_error *error) {
    timeline->state_is_valid =
        rtk_timeline_check_history(timeline, "restore the state", error) &&
        rtk_store_restore(&timeline->cache.store, checkpoint.snapshot, &timeline->desc.sim, error);

    const rtk_position position = {checkpoint.tick, rtk_log_count_before(&timeline->log, checkpoint.tick)};
    rtk_timeline_note_restore(timeline, position, checkpoint.source);
    return timeline->state_is_valid;
}

static bool restore(rtk_timeline *timeline, rtk_checkpoint checkpoint, rtk_error *error) {
    return restore_before_events(timeline, checkpoint, error) &&
           rtk_timeline_apply_events(timeline, false, error);
}

/* The latest at or before `tick` that is true of the active branch. Negative if there is none. */
static int64_t nearest_keyframe(const rtk_timeline *timeline, int64_t tick) {
    const rtk_keyframe_source *source = &timeline->keyframes.source;
    const int64_t base = timeline->desc.base_tick;
    const int64_t last_usable = rtk_timeline_keyframe_limit(timeline) - 1;
    return source->nearest(source->user, RTK_MIN(base + tick, last_usable)) - base;
}

static bool load_keyframe(rtk_timeline *timeline, int64_t tick, rtk_error *error) {
    const rtk_keyframe_source *source = &timeline->keyframes.source;
    timeline->state_is_valid = source->load(source->user, timeline->desc.base_tick + tick, error);
    if (!timeline->state_is_valid) timeline->keyframes.limit = 0; /* so that recovering does without */

    const rtk_position after_events = {tick, rtk_log_count_before(&timeline->log, tick + 1)};
    rtk_timeline_note_restore(timeline, after_events, tick);
    return timeline->state_is_valid;
}

bool rtk_timeline_approach(rtk_timeline *timeline, int64_t tick, rtk_error *error) {
    const rtk_checkpoint nearest = rtk_cache_nearest(&timeline->cache, tick);
    const int64_t here = timeline->position.tick;
    const bool is_nearest_here = timeline->state_is_valid && here <= tick && here >= nearest.tick;

    /* A keyframe must be nearer by enough to pay for reading it. */
    const int64_t break_even = (is_nearest_here ? here : nearest.tick) + TICKS_PER_KEYFRAME_LOAD;
    if (timeline->keyframes.limit && tick > break_even) {
        const int64_t keyframe = nearest_keyframe(timeline, tick);
        if (keyframe > break_even) return load_keyframe(timeline, keyframe, error);
    }
    return is_nearest_here || restore(timeline, nearest, error);
}

bool rtk_timeline_travel(rtk_timeline *timeline, int64_t tick, int64_t ns, rtk_error *error) {
    if (!rtk_timeline_approach(timeline, tick, error)) return false;
    if (ns <= 0) return true;

    const int64_t deadline = rtk_timeline_deadline(timeline, ns);
    return rtk_timeline_run_until(timeline, tick, deadline, (rtk_run_purpose){.focus = tick}, error);
}

bool rtk_timeline_show_again(rtk_timeline *timeline, int64_t tick, rtk_error *error) {
    if (tick == 0) return rtk_timeline_travel(timeline, tick, RTK_NO_DEADLINE, error);

    rtk_run_purpose purpose = {.focus = tick};
    if (!rtk_timeline_approach(timeline, tick - 1, error) ||
        !rtk_timeline_run_until(timeline, tick - 1, RTK_NO_DEADLINE, purpose, error))
        return false;

    purpose.is_shown = true;
    timeline->is_correcting = true;
    const bool arrived = rtk_timeline_run_until(timeline, tick, RTK_NO_DEADLINE, purpose, error);
    timeline->is_correcting = false;
    return arrived;
}

bool rtk_timeline_recover(rtk_timeline *timeline, int64_t tick) {
    timeline->state_is_valid = false;
    if (!rtk_timeline_travel(timeline, tick, RTK_NO_DEADLINE, NULL)) timeline->position.tick = tick;
    return false;
}

bool rtk_timeline_may_change(const rtk_timeline *timeline, rtk_error *error) {
    return !timeline->is_busy ||
           rtk_fail(error, RTK_ERROR_MISUSE,
                    "a timeline cannot be changed from inside its own simulation or listener");
}

bool rtk_timeline_enter(rtk_timeline *timeline, rtk_error *error) {
    if (!rtk_timeline_may_change(timeline, error)) return false;

    const int64_t tick = timeline->position.tick;
    if (timeline->state_is_valid || rtk_timeline_travel(timeline, tick, RTK_NO_DEADLINE, error)) return true;
    timeline->position.tick = tick;
    return false;
}

/* For the layers above, so these ticks are the user's. */

bool rtk_timeline_visit(rtk_timeline *timeline, int64_t tick, int64_t ns, rtk_error *error) {
    assert(tick >= timeline->desc.base_tick && tick <= rtk_timeline_end(timeline));
    return rtk_timeline_travel(timeline, tick - timeline->desc.base_tick, ns, error);
}

bool rtk_timeline_restore_base(rtk_timeline *timeline, rtk_error *error) {
    return restore_before_events(timeline, rtk_cache_nearest(&timeline->cache, 0), error);
}

bool rtk_timeline_visit_before_events(rtk_timeline *timeline, int64_t tick, rtk_error *error) {
    if (tick == timeline->desc.base_tick) return rtk_timeline_restore_base(timeline, error);
    return rtk_timeline_visit(timeline, tick - 1, RTK_NO_DEADLINE, error) &&
           rtk_timeline_begin_tick(timeline, error);
}

bool rtk_timeline_restart(rtk_timeline *timeline, rtk_error *error) {
    return restore(timeline, rtk_cache_nearest(&timeline->cache, 0), error);
}

bool rtk_timeline_end_travel(rtk_timeline *timeline, int64_t from, bool succeeded) {
    if (!succeeded) return rtk_timeline_recover(timeline, from - timeline->desc.base_tick);
    timeline->travels++;
    return true;
}

bool rtk_timeline_trace_tick(rtk_timeline *timeline, int64_t tick, rtk_stepper stepper, rtk_error *error) {
    const bool is_base = tick == timeline->desc.base_tick;
    assert(is_base || rtk_timeline_tick(timeline) == tick - 1);
    if (is_base && !rtk_timeline_restore_base(timeline, error)) return false;

    const rtk_stepper usual = timeline->stepper;
    timeline->stepper = stepper;
    const bool ran =
        is_base ? rtk_timeline_finish_tick(timeline, error) : rtk_timeline_run_to(timeline, tick, error);
    timeline->stepper = usual;
    timeline->restores++; /* the usual stepper has not seen this tick */
    return ran;
}
