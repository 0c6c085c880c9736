/* Moving the state: restoring checkpoints, running ticks, and making or checking checkpoints on the way. */
#include "state/regions.h"
#include "timeline/timeline.h"

/* Ticks are timed in batches of about this long, since reading the clock can cost more than one. */
#define BATCH_NS 20000.0

/* Where comparing is slow, reverse play looks for a divergence only every 256 ticks. */
enum { SLOW_CHECK_SHIFT = 8 };

static int64_t now(const rtk_timeline *timeline) { return rtk_clock_now(&timeline->desc.clock); }

static bool is_past(const rtk_timeline *timeline, int64_t deadline) {
    return deadline != RTK_NO_DEADLINE && now(timeline) >= deadline;
}

static bool call(rtk_timeline *timeline, const rtk_event *event, bool shown, rtk_error *error) {
    rtk_error outcome;
    outcome.status = RTK_OK;
    const bool is_heard = timeline->desc.effects.hear &&
                          (shown || timeline->effects.rehearsing || timeline->effects.catching_up);
    const rtk_step step = {.tick = timeline->desc.base_tick + timeline->at.tick,
                           .error = &outcome,
                           .shown = shown,
                           .effects = is_heard ? &timeline->collector : NULL};
    timeline->busy = true;
    if (timeline->stepper.step)
        timeline->stepper.step(timeline->stepper.user, event, &step);
    else
        rtk_sim_step(&timeline->desc.sim, event, &step);
    timeline->busy = false;
    timeline->state_is_valid = outcome.status == RTK_OK;
    return timeline->state_is_valid || rtk_fail_with(error, &outcome);
}

static bool run_tick(rtk_timeline *timeline, bool shown, rtk_error *error) {
    timeline->busy = true;
    for (const rtk_observer *observer = timeline->log.observers; observer; observer = observer->next)
        if (observer->leaving) observer->leaving(observer->user);
    timeline->at.tick++;
    timeline->simulated_ticks++;
    return call(timeline, NULL, shown, error);
}

bool rtk_timeline_apply_events(rtk_timeline *timeline, bool shown, rtk_error *error) {
    for (rtk_event event; timeline->at.events < rtk_log_count(&timeline->log) &&
                          rtk_log_read(&timeline->log, timeline->at.events, &event) == timeline->at.tick;) {
        timeline->at.events++;
        if (!call(timeline, &event, shown, error)) return false;
    }
    return timeline->at.tick < timeline->untried || rtk_timeline_note_tried(timeline, error);
}

static bool restore_before_events(rtk_timeline *timeline, rtk_checkpoint checkpoint, rtk_error *error) {
    timeline->state_is_valid =
        rtk_store_restore(&timeline->cache.store, checkpoint.snapshot, &timeline->desc.sim, error);
    timeline->at = (rtk_position){checkpoint.tick, rtk_log_count_before(&timeline->log, checkpoint.tick)};
    timeline->agreed = checkpoint.source;
    timeline->restores++;
    return timeline->state_is_valid;
}

static bool restore(rtk_timeline *timeline, rtk_checkpoint checkpoint, rtk_error *error) {
    return restore_before_events(timeline, checkpoint, error) &&
           rtk_timeline_apply_events(timeline, false, error);
}

static void compare(rtk_timeline *timeline, rtk_checkpoint checkpoint) {
    char place[160];
    if (rtk_store_differs(&timeline->cache.store, checkpoint.snapshot, &timeline->desc.sim, place,
                          sizeof place)) {
        timeline->diverged = true;
        rtk_tell(&timeline->desc.reporter, RTK_ERROR_DIVERGENCE,
                 "the simulation diverged between tick %" PRId64 " and tick %" PRId64
                 ": %s differs from the earlier run. The rules depend on something outside the state, or "
                 "something else changes it%s",
                 timeline->desc.base_tick + RTK_MIN(timeline->agreed, (int64_t)checkpoint.source),
                 timeline->desc.base_tick + checkpoint.tick, place,
                 strncmp(place, "offset ", 7) ? "" : "; with no field table, padding and pointers count too");
    }
    timeline->agreed = RTK_MAX(timeline->agreed, (int64_t)checkpoint.source);
}

static void capture(rtk_timeline *timeline, int64_t focus, bool is_scout) {
    rtk_error problem;
    if (timeline->at.tick > rtk_log_active(&timeline->log)->end) timeline->agreed = timeline->at.tick;
    if (!rtk_cache_capture(&timeline->cache, timeline->at.tick, timeline->agreed, focus, is_scout) &&
        !timeline->outgrown && !rtk_cache_check_budget(&timeline->cache, &problem)) {
        timeline->outgrown = true;
        rtk_tell(&timeline->desc.reporter, RTK_ERROR_LIMIT,
                 "%s. Every tick is still reachable, but seeks will be slow", problem.message);
    }
}

bool rtk_timeline_may_read(rtk_timeline *timeline) {
    const rtk_sim *sim = &timeline->desc.sim;
    if (!sim->before_capture) return true;

    rtk_error problem;
    problem.status = RTK_OK;
    const bool is_readable = rtk_sim_before_capture(sim, &problem);
    if (!is_readable && !timeline->is_unreadable && problem.status != RTK_OK)
        rtk_tell(&timeline->desc.reporter, problem.status, "the state of tick %" PRId64 " cannot be read: %s",
                 rtk_timeline_tick(timeline), problem.message);
    timeline->is_unreadable = !is_readable;
    return is_readable;
}

typedef struct {
    int64_t focus;
    bool shown;
    bool is_scout; /* the last tick gets a checkpoint whatever the policy says */
} purpose;

/* Between a tick and its events. A checkpoint that cannot be made is no error: it is only a cache. */
static void visit_checkpoint(rtk_timeline *timeline, purpose why) {
    rtk_cache *cache = &timeline->cache;
    const int64_t tick = timeline->at.tick;
    const rtk_checkpoint nearest = rtk_cache_nearest(cache, tick);
    const bool wanted = rtk_is_multiple(tick, rtk_policy_coarsest(&cache->policy)) ||
                        (rtk_is_multiple(tick, rtk_policy_finest(&cache->policy)) &&
                         rtk_policy_on_ladder(&cache->policy, tick, why.focus));
    if (nearest.tick == tick ? timeline->diverged || timeline->skips_comparing : !wanted && !why.is_scout)
        return;
    const int64_t start = now(timeline);
    if (!rtk_timeline_may_read(timeline)) return;
    if (nearest.tick == tick) {
        compare(timeline, nearest);
        return;
    }
    if (why.shown) rtk_cache_prune(cache, why.focus, false);
    capture(timeline, why.focus, !wanted);
    rtk_policy_measure_capture(&cache->policy, now(timeline) - start);
}

/* Runs ticks, with the events between them, up to the point where `last` would get its checkpoint. */
static bool run_batch(rtk_timeline *timeline, int64_t last, bool shown, rtk_error *error) {
    const int64_t start = now(timeline), count = last - timeline->at.tick;
    int64_t next_event = rtk_log_tick_of(&timeline->log, timeline->at.events);
    while (run_tick(timeline, shown, error)) {
        if (timeline->at.tick == last) {
            rtk_policy_measure_ticks(&timeline->cache.policy, now(timeline) - start, count);
            return true;
        }
        if (timeline->at.tick != next_event) continue;
        if (!rtk_timeline_apply_events(timeline, shown, error)) break;
        next_event = rtk_log_tick_of(&timeline->log, timeline->at.events);
    }
    return false;
}

bool rtk_timeline_play_tick(rtk_timeline *timeline, rtk_error *error) {
    const int64_t tick = timeline->at.tick + 1;
    if (!run_batch(timeline, tick, true, error)) return false;
    if (rtk_is_multiple(tick, timeline->cache.policy.live))
        visit_checkpoint(timeline, (purpose){.focus = tick, .shown = true});
    return rtk_timeline_apply_events(timeline, true, error);
}

static bool run_until(rtk_timeline *timeline, int64_t tick, int64_t deadline, purpose why, rtk_error *error) {
    const rtk_policy *policy = &timeline->cache.policy;
    while (timeline->at.tick < tick) {
        const int finest = rtk_policy_finest(policy);
        const int64_t next_rung = ((timeline->at.tick >> finest) + 1) << finest;
        const int64_t batch =
            policy->tick_ns > 0 ? (int64_t)RTK_MIN(BATCH_NS / policy->tick_ns, 4096.0) + 1 : 1;
        const int64_t last = RTK_MIN(RTK_MIN(tick, next_rung), timeline->at.tick + batch);
        if (!run_batch(timeline, last, false, error)) return false;

        /* A scout stops only where it has saved its progress, which must be before the tick's events. */
        const bool is_scout = why.is_scout && (last == tick || is_past(timeline, deadline));
        if (last == next_rung || is_scout)
            visit_checkpoint(timeline, (purpose){.focus = why.focus, .is_scout = is_scout});
        if (!rtk_timeline_apply_events(timeline, false, error)) return false;
        if (why.is_scout ? is_scout : is_past(timeline, deadline)) break;
    }
    return true;
}

int64_t rtk_timeline_keyframe_limit(const rtk_timeline *timeline) {
    const rtk_event_log *log = &timeline->log;
    const uint32_t branch = timeline->keyframes.branch;
    int64_t limit = timeline->keyframes.limit;
    if (limit && log->active != branch) limit = RTK_MIN(limit, rtk_log_shared_tick(log, log->active, branch));
    return timeline->desc.base_tick + limit;
}

/* The latest at or before `tick` that is true of the active branch. Negative if there is none. */
static int64_t nearest_keyframe(const rtk_timeline *timeline, int64_t tick) {
    const rtk_keyframe_source *source = &timeline->keyframes.source;
    const int64_t base = timeline->desc.base_tick;
    return source->nearest(source->user, RTK_MIN(base + tick, rtk_timeline_keyframe_limit(timeline) - 1)) -
           base;
}

static bool load_keyframe(rtk_timeline *timeline, int64_t tick, rtk_error *error) {
    const rtk_keyframe_source *source = &timeline->keyframes.source;
    timeline->state_is_valid = source->load(source->user, timeline->desc.base_tick + tick, error);
    if (!timeline->state_is_valid) timeline->keyframes.limit = 0; /* so that recovering does without */

    timeline->at = (rtk_position){tick, rtk_log_count_before(&timeline->log, tick + 1)};
    timeline->agreed = tick;
    timeline->restores++;
    return timeline->state_is_valid;
}

/* Starts from the state in hand if no checkpoint is nearer, nor a keyframe by enough to pay for reading it.
 */
static bool approach(rtk_timeline *timeline, int64_t tick, rtk_error *error) {
    enum { TICKS_PER_KEYFRAME_LOAD = 32 };
    const rtk_checkpoint nearest = rtk_cache_nearest(&timeline->cache, tick);
    const bool stays =
        timeline->state_is_valid && timeline->at.tick <= tick && timeline->at.tick >= nearest.tick;

    const int64_t break_even = (stays ? timeline->at.tick : nearest.tick) + TICKS_PER_KEYFRAME_LOAD;
    if (timeline->keyframes.limit && tick > break_even) {
        const int64_t keyframe = nearest_keyframe(timeline, tick);
        if (keyframe > break_even) return load_keyframe(timeline, keyframe, error);
    }
    return stays || restore(timeline, nearest, error);
}

int64_t rtk_timeline_deadline(const rtk_timeline *timeline, int64_t ns) {
    return ns >= RTK_NO_DEADLINE / 2 ? RTK_NO_DEADLINE : now(timeline) + ns;
}

bool rtk_timeline_travel(rtk_timeline *timeline, int64_t tick, int64_t ns, rtk_error *error) {
    if (!approach(timeline, tick, error)) return false;
    return ns <= 0 ||
           run_until(timeline, tick, rtk_timeline_deadline(timeline, ns), (purpose){.focus = tick}, error);
}

/* Going on from a rung to a checkpoint just past it is how reverse play notices a divergence. So if
 * the quota does not cover both, the rung is left for next time. */
static int64_t end_of_refill(const rtk_timeline *timeline, int64_t rung, int64_t quota) {
    const int64_t from = timeline->at.tick, spacing = INT64_C(1)
                                                      << rtk_policy_finest(&timeline->cache.policy);
    const int64_t next = rung + spacing;
    const bool is_due =
        !rtk_policy_captures_are_slow(&timeline->cache.policy) || rtk_is_multiple(next, SLOW_CHECK_SHIFT);
    if (from + quota < rung || !is_due || timeline->diverged ||
        timeline->desc.base_tick + next > rtk_timeline_tried_end(timeline) ||
        rtk_cache_nearest(&timeline->cache, next).tick != next)
        return RTK_MIN(rung, from + quota);
    return from + quota >= next || from >= rung - spacing ? next : rung - spacing;
}

bool rtk_timeline_refill(rtk_timeline *timeline, rtk_refill *refill, int64_t rung, rtk_error *error) {
    if (!approach(timeline, rung - 1, error)) return false;
    if (!refill->has_begun) refill->deadline = rtk_timeline_deadline(timeline, refill->ns);
    refill->has_begun = true;

    const int64_t from = timeline->at.tick, last = end_of_refill(timeline, rung, refill->quota);
    const purpose why = {.focus = refill->focus, .is_scout = true};
    if (!run_until(timeline, last, refill->deadline, why, error)) return false;
    rtk_cache_drop_scout(&timeline->cache, from);

    const bool may_go_on = timeline->at.tick >= rung && !is_past(timeline, refill->deadline);
    refill->quota = may_go_on ? refill->quota - (timeline->at.tick - from) : 0;
    return true;
}

bool rtk_timeline_recover(rtk_timeline *timeline, int64_t tick) {
    timeline->state_is_valid = false;
    if (!rtk_timeline_travel(timeline, tick, RTK_NO_DEADLINE, NULL)) timeline->at.tick = tick;
    return false;
}

bool rtk_timeline_may_change(const rtk_timeline *timeline, rtk_error *error) {
    return !timeline->busy ||
           rtk_fail(error, RTK_ERROR_MISUSE,
                    "a timeline cannot be changed from inside its own simulation or listener");
}

bool rtk_timeline_enter(rtk_timeline *timeline, rtk_error *error) {
    if (!rtk_timeline_may_change(timeline, error)) return false;
    const int64_t tick = timeline->at.tick;
    if (timeline->state_is_valid || rtk_timeline_travel(timeline, tick, RTK_NO_DEADLINE, error)) return true;
    timeline->at.tick = tick;
    return false;
}

bool rtk_timeline_restore_base(rtk_timeline *timeline, rtk_error *error) {
    return restore_before_events(timeline, rtk_cache_nearest(&timeline->cache, 0), error);
}

bool rtk_timeline_restart(rtk_timeline *timeline, rtk_error *error) {
    return restore(timeline, rtk_cache_nearest(&timeline->cache, 0), error);
}

bool rtk_timeline_run_to(rtk_timeline *timeline, int64_t tick, rtk_error *error) {
    assert(timeline->state_is_valid);
    const int64_t last = tick - timeline->desc.base_tick;
    return run_until(timeline, last, RTK_NO_DEADLINE, (purpose){.focus = last}, error);
}
