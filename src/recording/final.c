/* Recording only what is final, as a match does. A tick that is not yet final may run many times, so its hash
 * and keyframe wait until it is. The file's active branch is always the final part of the timeline's. */
#include "recording/recorder.h"

#include "state/regions.h"

static void forget_held(rtk_recorder *recorder, int64_t first, int64_t last) {
    for (int64_t tick = first; tick <= RTK_MIN(last, first + RTK_MOST_HELD - 1); tick++) {
        rtk_held_hash *held = &recorder->held[tick % RTK_MOST_HELD];
        held->is_set &= held->tick < first;
    }
    recorder->has_keyframe &= recorder->held_keyframe < first;
}

/* On another branch, ticks that are in the file may be different or open again. They then stay in the file as
 * a branch of their own, and the recording goes on from the last tick that still holds. */
static void adopt_active_branch(rtk_recorder *recorder, const rtk_timeline_status *status) {
    if (recorder->written_branch == status->branch) return;
    recorder->written_branch = status->branch;
    const int64_t kept = RTK_MIN(recorder->shared_tick - 1, status->final);
    if (kept >= recorder->written_end) return;

    const int64_t tick = RTK_MAX(kept, recorder->origin);
    rtk_writer_extend(&recorder->writer, recorder->written_end);
    rtk_writer_operation(&recorder->writer, &(rtk_operation){RTK_OP_FORK, tick, tick,
                                                             .number = rtk_timeline_events_before(
                                                                 recorder->timeline, kept + 1)});
    recorder->written_end = recorder->visited_tick = kept;
}

void rtk_recorder_revise(void *user, const rtk_operation *operation, int64_t reached) {
    rtk_recorder *recorder = user;
    recorder->branch = rtk_timeline_active_branch(recorder->timeline);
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
    recorder->shared_tick = rtk_timeline_shared_tick(recorder->timeline, recorder->written_branch);
}

static void hold_state(rtk_recorder *recorder) {
    const rtk_timeline_status status = rtk_timeline_get_status(recorder->timeline);
    const int64_t tick = status.tick;
    rtk_error *error = &recorder->writer.records.error;
    if (tick <= recorder->written_end || status.branch != recorder->branch || error->status != RTK_OK) return;
    const size_t size = rtk_sim_size(recorder->sim);
    if (tick > recorder->visited_tick && recorder->held_keyframe < 0 &&
        rtk_writer_wants_keyframe(&recorder->writer, tick, size, status.tick_ns))
        recorder->held_keyframe = tick;
    recorder->visited_tick = RTK_MAX(recorder->visited_tick, tick);
    if (tick == recorder->held_keyframe) {
        recorder->has_keyframe = rtk_snapshot_capture(&recorder->keyframe, recorder->sim, error);
        if (!recorder->has_keyframe) return;
    }
    /* Whether one is due depends on the size, which an earlier run of this tick may have had wrong. */
    recorder->held[tick % RTK_MOST_HELD].is_set = false;
    if (rtk_hash_is_due(size, tick) && rtk_snapshot_view(&recorder->view, recorder->sim, error))
        recorder->held[tick % RTK_MOST_HELD] =
            (rtk_held_hash){true, tick, rtk_snapshot_hash(&recorder->view)};
}

void rtk_recorder_hold(void *user) {
    hold_state(user);
    rtk_recorder_report(user);
}

void rtk_recorder_release(void *user) {
    rtk_recorder *recorder = user;
    const rtk_timeline *timeline = recorder->timeline;
    const rtk_timeline_status status = rtk_timeline_get_status(timeline);
    adopt_active_branch(recorder, &status);

    size_t next = rtk_timeline_events_before(timeline, recorder->written_end + 1);
    rtk_operation operation = {.type = RTK_OP_EVENT};
    bool has_next = rtk_timeline_event(timeline, next, &operation.event, &operation.tick);
    while (recorder->written_end < status.final) {
        const int64_t tick = ++recorder->written_end;
        while (has_next && operation.tick == tick) {
            rtk_writer_operation(&recorder->writer, &operation);
            has_next = rtk_timeline_event(timeline, ++next, &operation.event, &operation.tick);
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
