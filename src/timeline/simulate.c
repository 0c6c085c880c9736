/* Runs ticks in batches, since reading the clock can cost more than a tick. A batch is timed as a whole, and
 * ends no later than the next tick that could have a checkpoint. */
#include "timeline/simulate.h"

#include "state/regions.h"
#include "state/sim.h"
#include "timeline/segments.h"
#include "timeline/tried.h"

/* A batch lasts about this long. */
#define BATCH_NS 20000.0
#define MOST_BATCH_TICKS 4096.0

/* Live ticks cannot be batched, so of tiny ones only a sample is timed. Few games have a period of seven. */
#define TINY_TICK_NS 4000.0
enum { TINY_TICKS_PER_SAMPLE = 7 };

static void tell_match_of_failure(const rtk_timeline *timeline) {
    const rtk_observer *match = timeline->log.observers;
    while (match && !match->is_match) match = match->next;
    if (!match) return;

    for (const rtk_observer *observer = timeline->log.observers; observer; observer = observer->next)
        if (observer->match_failed) observer->match_failed(observer->user);
}

/* Runs an event, or the tick itself if `event` is NULL. */
static bool call_simulation(rtk_timeline *timeline, const rtk_event *event, bool is_shown, rtk_error *error) {
    rtk_error outcome;
    outcome.status = RTK_OK;
    const bool collects_effects =
        timeline->desc.effects.hear &&
        (is_shown || timeline->effects.is_resimulating || timeline->effects.is_catching_up);
    const rtk_step step = {.tick = timeline->desc.base_tick + timeline->position.tick,
                           .error = &outcome,
                           .shown = is_shown,
                           .effects = collects_effects ? &timeline->collector : NULL,
                           .corrects = timeline->is_correcting};

    timeline->is_busy = true;
    if (timeline->stepper.step)
        timeline->stepper.step(timeline->stepper.user, event, &step);
    else if (timeline->timer.step)
        timeline->timer.step(timeline->timer.user, event, &step);
    else
        rtk_sim_step(&timeline->desc.sim, event, &step);
    timeline->is_busy = false;

    timeline->state_is_valid = outcome.status == RTK_OK;
    if (timeline->state_is_valid) return true;

    tell_match_of_failure(timeline);
    return rtk_fail_with(error, &outcome);
}

static bool run_tick(rtk_timeline *timeline, bool is_shown, rtk_error *error) {
    timeline->is_busy = true;
    for (const rtk_observer *observer = timeline->log.observers; observer; observer = observer->next)
        if (observer->leaving) observer->leaving(observer->user);

    timeline->position.tick++;
    timeline->simulated_ticks++;
    return call_simulation(timeline, NULL, is_shown, error);
}

bool rtk_timeline_apply_events(rtk_timeline *timeline, bool is_shown, rtk_error *error) {
    while (timeline->position.events < rtk_log_count(&timeline->log)) {
        rtk_event event;
        const int64_t event_tick = rtk_log_read(&timeline->log, timeline->position.events, &event);
        if (event_tick != timeline->position.tick) break;

        timeline->position.events++;
        if (!call_simulation(timeline, &event, is_shown, error)) return false;
    }
    return timeline->position.tick < timeline->first_untried || rtk_timeline_note_tried(timeline, error);
}

/* Runs ticks, with the events between them, up to the point where `last` would get its checkpoint. */
static bool run_batch(rtk_timeline *timeline, int64_t last, bool is_shown, rtk_error *error) {
    const int64_t start = rtk_timeline_now(timeline);
    const int64_t count = last - timeline->position.tick;
    assert(count > 0);

    /* A batch of one tick has no events inside it. */
    int64_t next_event = count > 1 ? rtk_log_tick_of(&timeline->log, timeline->position.events) : INT64_MAX;
    while (run_tick(timeline, is_shown, error)) {
        if (timeline->position.tick == last) {
            rtk_policy_measure_ticks(&timeline->cache.policy, rtk_timeline_now(timeline) - start, count);
            return true;
        }
        if (timeline->position.tick != next_event) continue;
        if (!rtk_timeline_apply_events(timeline, is_shown, error)) break;
        next_event = rtk_log_tick_of(&timeline->log, timeline->position.events);
    }
    return false;
}

/* There is no checkpoint to time it for, and the events so far will never be needed again. */
static bool play_tick_without_history(rtk_timeline *timeline, rtk_error *error) {
    if (timeline->position.events) rtk_segment_truncate(rtk_log_active(&timeline->log)->tip, 0);
    timeline->position.events = 0;
    return run_tick(timeline, true, error);
}

bool rtk_timeline_play_tick(rtk_timeline *timeline, rtk_error *error) {
    if (!timeline->has_history) return play_tick_without_history(timeline, error);

    const int64_t tick = timeline->position.tick + 1;
    const double tick_ns = timeline->cache.policy.tick_ns;
    const bool is_timed = tick_ns <= 0 || tick_ns >= TINY_TICK_NS || tick % TINY_TICKS_PER_SAMPLE == 0;
    if (!(is_timed ? run_batch(timeline, tick, true, error) : run_tick(timeline, true, error))) return false;

    if (rtk_is_multiple(tick, timeline->cache.policy.recording_spacing_log2))
        rtk_timeline_visit_checkpoint(timeline, (rtk_run_purpose){.focus = tick, .is_shown = true});
    return rtk_timeline_apply_events(timeline, true, error);
}

static int64_t ticks_per_batch(const rtk_policy *policy) {
    return policy->tick_ns > 0 ? (int64_t)RTK_MIN(BATCH_NS / policy->tick_ns, MOST_BATCH_TICKS) + 1 : 1;
}

bool rtk_timeline_run_until(rtk_timeline *timeline, int64_t tick, int64_t deadline, rtk_run_purpose purpose,
                            rtk_error *error) {
    const rtk_policy *policy = &timeline->cache.policy;
    while (timeline->position.tick < tick) {
        const int spacing_log2 = policy->finest_spacing_log2;
        const int64_t next_rung = ((timeline->position.tick >> spacing_log2) + 1) << spacing_log2;
        const int64_t batch_end = timeline->position.tick + ticks_per_batch(policy);
        const int64_t last = RTK_MIN(RTK_MIN(tick, next_rung), batch_end);
        if (!run_batch(timeline, last, purpose.is_shown, error)) return false;

        /* A scout stops only where it has saved its progress, which must be before the tick's events. */
        const bool scout_stops =
            purpose.is_scout && (last == tick || rtk_timeline_is_past(timeline, deadline));
        if (last == next_rung || scout_stops)
            rtk_timeline_visit_checkpoint(timeline,
                                          (rtk_run_purpose){.focus = purpose.focus, .is_scout = scout_stops});
        if (!rtk_timeline_apply_events(timeline, purpose.is_shown, error)) return false;

        const bool stops = purpose.is_scout ? scout_stops : rtk_timeline_is_past(timeline, deadline);
        if (stops) break;
    }
    return true;
}

bool rtk_timeline_run_to(rtk_timeline *timeline, int64_t tick, rtk_error *error) {
    assert(timeline->state_is_valid);
    const int64_t last = tick - timeline->desc.base_tick;
    return rtk_timeline_run_until(timeline, last, RTK_NO_DEADLINE, (rtk_run_purpose){.focus = last}, error);
}

bool rtk_timeline_begin_tick(rtk_timeline *timeline, rtk_error *error) {
    return run_tick(timeline, false, error);
}

bool rtk_timeline_finish_tick(rtk_timeline *timeline, rtk_error *error) {
    assert(timeline->state_is_valid);
    return rtk_timeline_apply_events(timeline, false, error);
}
