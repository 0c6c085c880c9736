/* Recording only what is final, as a match does. A tick that is not yet final may run many times, so its hash
 * and keyframe wait until it is. The file's active branch is always the final part of the timeline's. */
#include "recording/recorder.h"

#include "state/regions.h"
#include "timeline/journal.h"

static void forget_held(rtk_recorder *recorder, int64_t first, int64_t last) {
    for (int64_t tick = first; tick <= RTK_MIN(last, first + RTK_MOST_HELD - 1); tick++) {
        rtk_held_hash *held = &recorder->held[tick % RTK_MOST_HELD];
        held->is_set &= held->tick < first;
    }
    recorder->has_keyframe &= recorder->held_keyframe < first;
}

/* On another branch, ticks that are in the file may be different or open again. They then stay in the file as
 * a branch of their own, and the recording goes on from the last tick that still holds. */
static void adopt_active_branch(rtk_recorder *recorder) {
    const rtk_event_log *log = &recorder->timeline->log;
    if (recorder->written_branch == log->active) return;
    recorder->written_branch = log->active;
    const int64_t kept = RTK_MIN(recorder->shared_tick - 1, rtk_log_active(log)->final);
    if (kept >= recorder->written_end) return;

    const int64_t tick = RTK_MAX(kept, 0);
    rtk_writer_extend(&recorder->writer, recorder->written_end);
    rtk_writer_operation(&recorder->writer, &(rtk_operation){RTK_OP_FORK, tick, tick,
                                                             .number = rtk_log_count_before(log, kept + 1)});
    recorder->written_end = recorder->visited_tick = kept;
}

void rtk_recorder_revise(void *user, const rtk_operation *operation, int64_t reached) {
    rtk_recorder *recorder = user;
    const rtk_event_log *log = &recorder->timeline->log;
    recorder->branch = log->active;
    switch (operation->type) {
    case RTK_OP_EVENT: forget_held(recorder, operation->tick, operation->tick); return;
    case RTK_OP_FORK: forget_held(recorder, operation->tick, reached); break;
    case RTK_OP_UNFORK:
    case RTK_OP_SWITCH: forget_held(recorder, 0, INT64_MAX); break;
    case RTK_OP_REPLACE: break;
    case RTK_OP_DELETE:
        if (operation->number == recorder->written_branch) rtk_recorder_release(recorder);
        return;
    default: return;
    }
    recorder->shared_tick = rtk_log_shared_tick(log, log->active, recorder->written_branch);
}

static void hold_state(rtk_recorder *recorder) {
    const rtk_timeline *timeline = recorder->timeline;
    const int64_t tick = timeline->at.tick;
    rtk_error *error = &recorder->writer.records.error;
    if (tick <= recorder->written_end || timeline->log.active != recorder->branch || error->status != RTK_OK)
        return;
    const size_t size = rtk_sim_size(&timeline->desc.sim);
    if (tick > recorder->visited_tick && recorder->held_keyframe < 0 &&
        rtk_writer_wants_keyframe(&recorder->writer, tick, size, timeline->cache.policy.tick_ns))
        recorder->held_keyframe = tick;
    recorder->visited_tick = RTK_MAX(recorder->visited_tick, tick);
    if (tick == recorder->held_keyframe) {
        recorder->has_keyframe = rtk_snapshot_capture(&recorder->keyframe, &timeline->desc.sim, error);
        if (!recorder->has_keyframe) return;
    }
    /* Whether one is due depends on the size, which an earlier run of this tick may have had wrong. */
    recorder->held[tick % RTK_MOST_HELD].is_set = false;
    if (rtk_hash_is_due(size, timeline->desc.base_tick + tick) &&
        rtk_snapshot_view(&recorder->view, &timeline->desc.sim, error))
        recorder->held[tick % RTK_MOST_HELD] =
            (rtk_held_hash){true, tick, rtk_snapshot_hash(&recorder->view)};
}

void rtk_recorder_hold(void *user) {
    hold_state(user);
    rtk_recorder_report(user);
}

void rtk_recorder_release(void *user) {
    rtk_recorder *recorder = user;
    const rtk_event_log *log = &recorder->timeline->log;
    adopt_active_branch(recorder);

    size_t next = rtk_log_count_before(log, recorder->written_end + 1);
    while (recorder->written_end < rtk_log_active(log)->final) {
        const int64_t tick = ++recorder->written_end;
        for (rtk_operation operation = {.type = RTK_OP_EVENT}; rtk_log_tick_of(log, next) == tick; next++) {
            operation.tick = rtk_log_read(log, next, &operation.event);
            rtk_writer_operation(&recorder->writer, &operation);
        }

        const rtk_held_hash *held = &recorder->held[tick % RTK_MOST_HELD];
        if (held->is_set && held->tick == tick) rtk_writer_hash(&recorder->writer, tick, held->hash);
        if (tick != recorder->held_keyframe) continue;
        if (recorder->has_keyframe) rtk_writer_keyframe(&recorder->writer, tick, &recorder->keyframe);
        recorder->held_keyframe = -1;
        recorder->has_keyframe = false;
    }
    rtk_recorder_report(recorder);
}
