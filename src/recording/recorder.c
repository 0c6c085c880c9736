/* Making and freeing a recorder, and telling of its failure. */
#include "recording/recorder.h"

#include "state/packed_local.h"

rtk_recorder *rtk_recorder_create(rtk_timeline *timeline, int64_t base_tick, bool only_final) {
    const rtk_allocator *allocator = &rtk_timeline_get_desc(timeline)->allocator;
    rtk_recorder *recorder = rtk_allocate_zeroed(allocator, sizeof *recorder);
    if (!recorder) return NULL;

    recorder->timeline = timeline;
    recorder->sim = rtk_timeline_sim(timeline);
    recorder->view.allocator = *allocator;
    recorder->base_tick = base_tick;
    recorder->branch = rtk_timeline_active_branch(timeline);
    recorder->visited_tick = base_tick;
    recorder->hashed_tick = base_tick;

    recorder->only_final = only_final;
    recorder->written_branch = recorder->branch;
    recorder->shared_tick = base_tick;
    recorder->first_changed_event = SIZE_MAX;
    recorder->held_keyframe_tick = -1;
    recorder->held_keyframe.allocator = *allocator;
    return recorder;
}

bool rtk_recorder_destroy(rtk_recorder *recorder, rtk_error *error) {
    const bool wrote_all = rtk_writer_close(&recorder->writer, error);
    rtk_snapshot_free(&recorder->view);
    rtk_snapshot_free(&recorder->held_keyframe);
    rtk_free(&rtk_timeline_get_desc(recorder->timeline)->allocator, recorder, sizeof *recorder);
    return wrote_all;
}

int64_t rtk_last_tick_to_record(const rtk_timeline *timeline, bool only_final) {
    const rtk_timeline_status status = rtk_timeline_get_status(timeline);
    return only_final ? status.final : status.end;
}

/* A keyframe never has a past, since running that would save a seek nothing. */
static bool keyframes_have_heap(const rtk_sim *sim) { return sim->heap && !rtk_sim_replays_its_past(sim); }

bool rtk_recorder_wants_keyframe(rtk_recorder *recorder, int64_t tick, size_t size, double ns) {
    rtk_heap *heap = recorder->sim->heap;
    size_t heap_size = 0, reserve;
    if (keyframes_have_heap(recorder->sim)) rtk_local_of(heap)->measure(heap, &heap_size, &reserve);
    return rtk_writer_wants_keyframe(&recorder->writer, tick, size + heap_size, ns);
}

bool rtk_recorder_pack_keyframe(rtk_recorder *recorder, rtk_snapshot *state, int64_t tick) {
    rtk_error cause;
    if (!keyframes_have_heap(recorder->sim) || rtk_snapshot_pack_local(state, recorder->sim, tick, &cause))
        return true;

    rtk_writer_restart_keyframe_interval(&recorder->writer, tick);
    if (!recorder->has_reported_lost_keyframe)
        rtk_tell(&rtk_timeline_get_desc(recorder->timeline)->reporter, cause.status,
                 "the recording goes on without the keyframe of tick %" PRId64 ": %s", tick, cause.message);
    recorder->has_reported_lost_keyframe = true;
    return false;
}

void rtk_recorder_report_failure(rtk_recorder *recorder) {
    assert(!rtk_recorder_is_fine(recorder));
    if (recorder->has_reported_failure) return;

    const rtk_error *cause = &recorder->writer.records.error;
    rtk_tell(&rtk_timeline_get_desc(recorder->timeline)->reporter, cause->status,
             "the recording stopped at tick %" PRId64 ": %s", rtk_timeline_tick(recorder->timeline),
             cause->message);
    recorder->has_reported_failure = true;
}
