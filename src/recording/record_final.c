/* A tick that is not yet final may run many times, so its hash and keyframe are held until it is. Its events
 * wait in the file, where only a crash makes them count. So the file's active branch is the final part of the
 * timeline's, unless a failure has ended the match. */
#include "recording/record_final.h"

#include "recording/record_waiting.h"
#include "state/hash.h"
#include "state/regions.h"

/* Holding. */

static rtk_held_hash *held_hash_of(rtk_recorder *recorder, int64_t tick) {
    return &recorder->held_hashes[tick % RTK_MAX_HELD_HASHES];
}

/* Drops what is held of the ticks from `first` on. None after `last` is held. */
static void forget_held(rtk_recorder *recorder, int64_t first, int64_t last) {
    const int64_t last_in_ring = RTK_MIN(last, first + RTK_MAX_HELD_HASHES - 1);
    for (int64_t tick = first; tick <= last_in_ring; tick++) {
        rtk_held_hash *held = held_hash_of(recorder, tick);
        if (held->tick >= first) held->is_set = false;
    }
    if (recorder->held_keyframe_tick >= first) recorder->has_held_keyframe = false;
}

static void hold_state(rtk_recorder *recorder, const rtk_timeline_status *status) {
    const int64_t tick = status->tick;
    if (tick <= recorder->written_end || !rtk_recorder_is_fine(recorder)) return;

    /* The first run of a tick decides on a keyframe, and each later run captures it again. */
    const size_t size = rtk_sim_shared_size(recorder->sim);
    const bool may_choose = tick > recorder->visited_tick && recorder->held_keyframe_tick < 0;
    if (may_choose && rtk_recorder_wants_keyframe(recorder, tick, size, status->tick_ns))
        recorder->held_keyframe_tick = tick;
    recorder->visited_tick = RTK_MAX(recorder->visited_tick, tick);

    rtk_error *error = &recorder->writer.records.error;
    if (tick == recorder->held_keyframe_tick) {
        const rtk_sim rest = rtk_sim_without_heap(recorder->sim);
        recorder->has_held_keyframe = rtk_snapshot_capture(&recorder->held_keyframe, &rest, error) &&
                                      rtk_recorder_pack_keyframe(recorder, &recorder->held_keyframe, tick);
        if (!rtk_recorder_is_fine(recorder)) return;
    }

    /* Whether a hash is due depends on the size, which an earlier run of this tick may have had wrong. */
    rtk_held_hash *held = held_hash_of(recorder, tick);
    held->is_set = false;
    if (rtk_hash_is_due(size, tick) && rtk_snapshot_view(&recorder->view, recorder->sim, error))
        *held = (rtk_held_hash){.is_set = true, .tick = tick, .hash = rtk_snapshot_hash(&recorder->view)};
}

/* Writing. */

/* Whether the active branch goes on from the last tick that is in the file. */
static bool continues_the_file(const rtk_recorder *recorder) {
    return !recorder->ends_in_failure &&
           (recorder->branch == recorder->written_branch || recorder->shared_tick > recorder->written_end);
}

static void update_waiting_events(rtk_recorder *recorder) {
    if (continues_the_file(recorder))
        rtk_recorder_write_changes(recorder);
    else
        rtk_recorder_withdraw_after(recorder, recorder->written_end);
}

/* What the file has after `last_kept` stays there as a branch of its own. */
static void fork_file(rtk_recorder *recorder, int64_t last_kept) {
    const int64_t fork_tick = RTK_MAX(last_kept, recorder->base_tick);
    const size_t kept_events = rtk_timeline_events_before(recorder->timeline, last_kept + 1);
    const rtk_operation fork = {
        .type = RTK_OP_FORK, .tick = fork_tick, .end = fork_tick, .number = kept_events};
    rtk_recorder_withdraw_after(recorder, recorder->written_end);
    rtk_writer_extend(&recorder->writer, recorder->written_end);
    rtk_writer_operation(&recorder->writer, &fork);

    recorder->written_end = last_kept;
    recorder->visited_tick = last_kept;
    recorder->ends_in_failure = false;
}

/* On another branch, ticks that are in the file may be different or open again. The recording then goes on
 * from the last tick that still holds, as it does when play goes on after a failure. */
static void adopt_active_branch(rtk_recorder *recorder, const rtk_timeline_status *status) {
    int64_t last_kept = recorder->written_end;
    if (recorder->written_branch != status->branch)
        last_kept = RTK_MIN(last_kept, RTK_MIN(recorder->shared_tick - 1, status->final));
    recorder->written_branch = status->branch;

    const bool outlives_failure = recorder->ends_in_failure && status->final > last_kept;
    if (last_kept < recorder->written_end || outlives_failure) fork_file(recorder, last_kept);
}

static void write_held_state(rtk_recorder *recorder, int64_t tick) {
    const rtk_held_hash *held = held_hash_of(recorder, tick);
    if (held->is_set && held->tick == tick) rtk_writer_hash(&recorder->writer, tick, held->hash);
    if (tick != recorder->held_keyframe_tick) return;

    if (recorder->has_held_keyframe) rtk_writer_keyframe(&recorder->writer, tick, &recorder->held_keyframe);
    recorder->held_keyframe_tick = -1;
    recorder->has_held_keyframe = false;
}

void rtk_recorder_write_final_ticks(rtk_recorder *recorder) {
    assert(recorder->only_final);
    const rtk_timeline_status status = rtk_timeline_get_status(recorder->timeline);
    adopt_active_branch(recorder, &status);
    update_waiting_events(recorder);

    rtk_writer_confirm(&recorder->writer, status.final);
    while (recorder->written_end < status.final) write_held_state(recorder, ++recorder->written_end);
    rtk_recorder_report_any_failure(recorder);
}

/* The observer. */

static void on_log_settled(void *recorder) {
    update_waiting_events(recorder);
    rtk_recorder_report_any_failure(recorder);
}

static void on_operation(void *user, const rtk_operation *operation, int64_t reached) {
    rtk_recorder *recorder = user;
    const size_t event_count = rtk_timeline_events_before(recorder->timeline, INT64_MAX);
    recorder->branch = rtk_timeline_active_branch(recorder->timeline);
    switch (operation->type) {
    case RTK_OP_EVENT:
        forget_held(recorder, operation->tick, operation->tick);
        rtk_recorder_note_change(recorder, event_count - 1);
        return;
    case RTK_OP_POP:
        rtk_recorder_note_change(recorder, event_count);
        on_log_settled(recorder);
        return;
    case RTK_OP_FORK:
        forget_held(recorder, operation->tick, reached);
        rtk_recorder_note_change(recorder, event_count);
        break;
    case RTK_OP_UNFORK:
    case RTK_OP_SWITCH:
        forget_held(recorder, 0, INT64_MAX);
        rtk_recorder_note_change(recorder, 0);
        break;
    case RTK_OP_REPLACE: break;
    case RTK_OP_DELETE:
        if (operation->number == recorder->written_branch) rtk_recorder_write_final_ticks(recorder);
        return;
    default: return;
    }

    /* Another branch has become active. After a fork, its events are still to come. */
    recorder->shared_tick = rtk_timeline_shared_tick(recorder->timeline, recorder->written_branch);
    if (operation->type != RTK_OP_FORK) on_log_settled(recorder);
}

static void on_leaving_tick(void *user) {
    rtk_recorder *recorder = user;
    const rtk_timeline_status status = rtk_timeline_get_status(recorder->timeline);
    if (status.branch == recorder->branch) {
        update_waiting_events(recorder);
        if (status.tick == status.end && continues_the_file(recorder))
            rtk_writer_reach(&recorder->writer, status.tick);
        hold_state(recorder, &status);
    }
    rtk_recorder_report_any_failure(recorder);
}

static void on_finalized(void *recorder) { rtk_recorder_write_final_ticks(recorder); }

/* The program lives on and will complete the file, so the events that led here must not be left waiting. */
static void on_match_failed(void *user) {
    rtk_recorder *recorder = user;
    rtk_writer *writer = &recorder->writer;
    const int64_t tick = rtk_timeline_tick(recorder->timeline);
    if (!continues_the_file(recorder) || tick <= recorder->written_end) return;

    rtk_recorder_withdraw_after(recorder, tick);
    rtk_writer_confirm(writer, tick);
    rtk_writer_extend(writer, tick);

    const uint32_t branch = rtk_journal_get_status(writer->outline).branch;
    rtk_writer_operation(writer, &(rtk_operation){.type = RTK_OP_NAME, .number = branch, .name = "failure"});
    recorder->ends_in_failure = true;
}

rtk_observer rtk_final_observer(rtk_recorder *recorder) {
    return (rtk_observer){.changed = on_operation,
                          .log_settled = on_log_settled,
                          .leaving = on_leaving_tick,
                          .finalized = on_finalized,
                          .match_failed = on_match_failed,
                          .user = recorder};
}
