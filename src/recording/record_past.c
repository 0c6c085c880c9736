/* The log can be exported as it is, but a timeline keeps no hash of each tick. So a detour runs the past
 * again, tick by tick for a while and then from checkpoint to checkpoint. A replay's own file may spare it
 * that. */
#include "recording/record_past.h"

#include "recording/record_live.h"
#include "recording/replay.h"
#include "state/packed_local.h"

/* The past is simulated again for this long, to hash every tick of it. */
#define RESIMULATION_NS (RTK_SECOND / 2)
/* The rest is hashed at up to this many checkpoints. */
enum { MAX_HASHED_CHECKPOINTS = 64 };

/* The timeline's replay, if what its file says is true of this build through `end`. Otherwise NULL. */
static rtk_replay *trusted_replay(const rtk_recorder *recorder, int64_t end) {
    const rtk_timeline *timeline = recorder->timeline;
    rtk_replay *replay = rtk_timeline_keyframe_source(timeline).user;
    if (!replay || !replay->has_same_rules || replay->tables != RTK_TABLES_SAME) return NULL;
    if (replay->recording->has_past != rtk_sim_replays_its_past(recorder->sim)) return NULL;

    const bool has_same_base = recorder->base_tick == rtk_timeline_base(timeline);
    return has_same_base && rtk_timeline_keyframe_limit(timeline) > end ? replay : NULL;
}

static bool copy_states_of_replay(rtk_recorder *recorder, rtk_replay *replay, int64_t end, rtk_error *error) {
    const rtk_lineage *lineage = &replay->recording->lineage;
    for (size_t i = 0; i < lineage->hashes.count && lineage->hashes.items[i].tick <= end; i++) {
        const rtk_stamp *run = &lineage->hashes.items[i];
        if (!run->is_whole) continue;

        const uint16_t *earlier = lineage->short_hashes.items + run->first_short_hash;
        rtk_writer_hash_run(&recorder->writer, run->tick, run->value, earlier,
                            (size_t)(run->tick - run->first_tick));
        recorder->visited_tick = run->tick;
    }

    for (size_t i = 0; i < lineage->keyframes.count && lineage->keyframes.items[i].tick <= end; i++) {
        const rtk_stamp *keyframe = &lineage->keyframes.items[i];
        if (!rtk_replay_read_keyframe(replay, keyframe, error)) return false;
        rtk_writer_keyframe(&recorder->writer, keyframe->tick, &replay->converted);
    }
    return true;
}

/* From the base towards `end`, for as long as time allows. */
static bool hash_each_tick(rtk_recorder *recorder, int64_t end, rtk_error *error) {
    rtk_timeline *timeline = recorder->timeline;
    const int64_t deadline = rtk_recorder_now(recorder) + RESIMULATION_NS;
    if (!rtk_timeline_finish_tick(timeline, error)) return false;

    while (rtk_timeline_tick(timeline) < end && rtk_recorder_is_fine(recorder)) {
        rtk_recorder_note_present(recorder, RTK_NOTE_IF_DUE);
        if (rtk_recorder_now(recorder) > deadline) break;
        if (!rtk_timeline_run_to(timeline, rtk_timeline_tick(timeline) + 1, error)) return false;
    }
    return true;
}

/* At the checkpoints that are nearest to evenly spaced ticks between here and `end`. */
static bool hash_checkpoints(rtk_recorder *recorder, int64_t end, rtk_error *error) {
    rtk_timeline *timeline = recorder->timeline;
    const int64_t start = rtk_timeline_tick(timeline);
    if (start >= end) return true;

    int64_t last_hashed = start;
    for (int64_t i = 1; i <= MAX_HASHED_CHECKPOINTS && rtk_recorder_is_fine(recorder); i++) {
        const int64_t target = start + (end - 1 - start) * i / MAX_HASHED_CHECKPOINTS;
        if (!rtk_timeline_visit(timeline, target, 0, error)) return false;
        if (rtk_timeline_tick(timeline) <= last_hashed) continue;

        rtk_recorder_note_present(recorder, RTK_NOTE_HASH);
        last_hashed = rtk_timeline_tick(timeline);
    }
    return true;
}

/* Hashes and keyframes for the active branch's past. Its last tick may yet get events, and is not run. */
static bool write_states(rtk_recorder *recorder, int64_t present_tick, rtk_error *error) {
    rtk_timeline *timeline = recorder->timeline;
    const int64_t end =
        RTK_MIN(rtk_last_tick_to_record(timeline, recorder->only_final), rtk_timeline_tried_end(timeline));
    rtk_replay *replay = trusted_replay(recorder, end);
    if (replay) return copy_states_of_replay(recorder, replay, end, error);

    rtk_error problem = {0};
    if (hash_each_tick(recorder, end, &problem) && hash_checkpoints(recorder, end, &problem)) return true;

    /* An edit ahead of the present is not simulated, so the game may refuse a tick there. That is no reason
     * to lose the log: the file then has no hashes from that tick on. */
    const bool refused_the_future =
        problem.status == RTK_ERROR_GAME && rtk_timeline_tick(timeline) > present_tick;
    return refused_the_future || rtk_fail_with(error, &problem);
}

static bool omits_start(const rtk_recorder *recorder) {
    return recorder->base_tick > rtk_timeline_base(recorder->timeline);
}

/* A later base has its tick's events in it, and the timeline's own does not. */
static bool go_to_base(const rtk_recorder *recorder, rtk_error *error) {
    if (omits_start(recorder))
        return rtk_timeline_visit(recorder->timeline, recorder->base_tick, RTK_NO_DEADLINE, error);
    return rtk_timeline_restore_base(recorder->timeline, error);
}

/* With the state at the base. A failure sticks in the writer. */
static bool write_base_and_log(rtk_recorder *recorder, const rtk_file_desc *desc, int64_t end) {
    rtk_timeline *timeline = recorder->timeline;
    rtk_writer *writer = &recorder->writer;
    if (!rtk_writer_open(writer, desc, recorder->sim, recorder->base_tick,
                         &rtk_timeline_get_desc(timeline)->allocator))
        return false;

    if (omits_start(recorder) || recorder->only_final)
        return rtk_timeline_export_span(timeline, recorder->base_tick, end, rtk_writer_operation, writer);
    return rtk_timeline_export(timeline, (rtk_log_part){0}, rtk_writer_operation, writer);
}

bool rtk_recorder_write_past(rtk_recorder *recorder, const rtk_file_desc *desc, rtk_error *error) {
    const int64_t end = rtk_last_tick_to_record(recorder->timeline, recorder->only_final);
    rtk_detour detour;
    if (!rtk_detour_begin(&detour, recorder->timeline, error)) return false;

    bool travelled = go_to_base(recorder, error);
    if (travelled && write_base_and_log(recorder, desc, end) && !recorder->is_ahead)
        travelled = write_states(recorder, detour.start.tick, error);
    recorder->written_end = end;

    if (!rtk_detour_end(&detour, travelled, error)) return false;
    return rtk_recorder_is_fine(recorder) || rtk_fail_with(error, &recorder->writer.records.error);
}
