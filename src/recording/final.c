/* Recording only what is final, as a match does. A tick that is not yet final may run many times, so its hash
 * and keyframe wait until it is. */
#include "recording/recorder.h"

#include "state/regions.h"
#include "timeline/journal.h"

void rtk_recorder_hold(void *user) {
    rtk_recorder *recorder = user;
    const rtk_timeline *timeline = recorder->timeline;
    const int64_t tick = timeline->at.tick;
    rtk_error *error = &recorder->writer.records.error;
    if (tick <= recorder->written_end || error->status != RTK_OK) return;
    const size_t size = rtk_sim_size(&timeline->desc.sim);
    if (tick > recorder->visited_tick && recorder->held_keyframe < 0 &&
        rtk_writer_wants_keyframe(&recorder->writer, tick, size, timeline->cache.policy.tick_ns))
        recorder->held_keyframe = tick;
    recorder->visited_tick = RTK_MAX(recorder->visited_tick, tick);
    if (tick == recorder->held_keyframe &&
        !rtk_snapshot_capture(&recorder->keyframe, &timeline->desc.sim, error))
        return;
    /* Whether one is due depends on the size, which an earlier run of this tick may have had wrong. */
    recorder->held[tick % RTK_MOST_HELD].is_set = false;
    if (rtk_hash_is_due(size, timeline->desc.base_tick + tick) &&
        rtk_snapshot_view(&recorder->view, &timeline->desc.sim, error))
        recorder->held[tick % RTK_MOST_HELD] =
            (rtk_held_hash){true, tick, rtk_snapshot_hash(&recorder->view)};
}

void rtk_recorder_release(void *user) {
    rtk_recorder *recorder = user;
    const rtk_timeline *timeline = recorder->timeline;
    const rtk_event_log *log = &timeline->log;
    size_t next = rtk_log_count_before(log, recorder->written_end + 1);
    while (recorder->written_end < rtk_log_active(log)->final) {
        const int64_t tick = ++recorder->written_end;
        for (rtk_operation operation = {.type = RTK_OP_EVENT}; rtk_log_tick_of(log, next) == tick; next++) {
            operation.tick = rtk_log_read(log, next, &operation.event);
            rtk_writer_operation(&recorder->writer, &operation);
        }
        /* What is held for the present tick, or a later one, may be from before an edit. */
        const rtk_held_hash *held = &recorder->held[tick % RTK_MOST_HELD];
        const bool is_fresh = tick < timeline->at.tick;
        if (is_fresh && held->is_set && held->tick == tick)
            rtk_writer_hash(&recorder->writer, tick, held->hash);
        if (is_fresh && tick == recorder->held_keyframe)
            rtk_writer_keyframe(&recorder->writer, tick, &recorder->keyframe);
        if (tick == recorder->held_keyframe) recorder->held_keyframe = -1;
    }
    rtk_recorder_report(recorder);
}
