/* Writing a timeline: its past at once, and then each change as it happens. */
#include "recording/recorder.h"

#include "recording/replay.h"
#include "state/regions.h"
#include "timeline/journal.h"

/* A state that is not cheap is hashed as often as costs this share of the ticks. */
#define HASH_SHARE 0.02
/* The past is simulated again for this long, to hash every tick of it. The rest is hashed at checkpoints. */
#define RESIMULATION_NS (RTK_SECOND / 2)
/* A loss of power takes about this much of a recording, and the time of a sync. */
#define SYNC_INTERVAL_NS (2 * RTK_SECOND)
enum { MOST_STOPS = 64 };

static int64_t now(const rtk_recorder *recorder) { return rtk_clock_now(&recorder->timeline->desc.clock); }
static bool is_fine(const rtk_recorder *recorder) { return rtk_records_are_fine(&recorder->writer.records); }

void rtk_recorder_report(rtk_recorder *recorder) {
    if (is_fine(recorder) || recorder->reported) return;
    const rtk_error *cause = &recorder->writer.records.error;
    rtk_tell(&recorder->timeline->desc.reporter, cause->status,
             "the recording stopped at tick %" PRId64 ": %s", rtk_timeline_tick(recorder->timeline),
             cause->message);
    recorder->reported = true;
}

typedef enum { NOTE_IF_DUE, NOTE_HASH, NOTE_KEYFRAME } urgency;

/* With the state at the end of a tick. */
static void note_state(rtk_recorder *recorder, urgency how) {
    const rtk_timeline *timeline = recorder->timeline;
    rtk_writer *writer = &recorder->writer;
    const int64_t tick = timeline->at.tick - recorder->origin, since = tick - recorder->hashed_tick;
    const double tick_ns = timeline->cache.policy.tick_ns;
    const size_t size = rtk_sim_size(&timeline->desc.sim);
    const bool is_keyframe =
        rtk_writer_wants_keyframe(writer, tick, size,
                                  tick_ns * (double)RTK_MAX(tick - recorder->visited_tick, 0)) ||
        how == NOTE_KEYFRAME;
    recorder->visited_tick = tick;
    if (how == NOTE_IF_DUE && !is_keyframe && size > RTK_CHEAP_STATE && since > 0 &&
        tick - writer->written_tick < writer->tick_rate &&
        (double)since * tick_ns * HASH_SHARE < recorder->hash_ns)
        return;
    const int64_t start = size > RTK_CHEAP_STATE ? now(recorder) : 0;
    if (!is_fine(recorder) ||
        !rtk_snapshot_view(&recorder->view, &timeline->desc.sim, &writer->records.error))
        return;
    const uint64_t hash = rtk_snapshot_hash(&recorder->view);
    if (size > RTK_CHEAP_STATE) recorder->hash_ns = (double)(now(recorder) - start);
    rtk_writer_hash(writer, recorder->hashed_tick = tick, hash);
    if (is_keyframe) rtk_writer_keyframe(writer, tick, &recorder->view);
}

/* The last tick that belongs in the file; -1 if none is final yet. */
static int64_t end_of(const rtk_timeline *timeline, bool only_final) {
    const rtk_log_branch *branch = rtk_log_active(&timeline->log);
    return only_final ? branch->final : branch->end;
}

static void leaving(void *user) {
    rtk_recorder *recorder = user;
    const rtk_timeline *timeline = recorder->timeline;
    const bool is_new =
        timeline->at.tick == rtk_log_active(&timeline->log)->end ||
        (!recorder->has_branched && !timeline->detours && timeline->at.tick > recorder->visited_tick);
    if (!is_new || timeline->log.active != recorder->branch || recorder->reported) return;
    note_state(recorder, NOTE_IF_DUE);
    rtk_recorder_report(recorder);
}

static void changed(void *user, const rtk_operation *operation, int64_t reached) {
    rtk_recorder *recorder = user;
    /* An event says its own tick, and a pop follows an event. */
    if (operation->type > RTK_OP_POP) rtk_writer_extend(&recorder->writer, reached);
    recorder->branch = recorder->timeline->log.active;
    recorder->has_branched |= operation->type == RTK_OP_FORK || operation->type == RTK_OP_SWITCH;
    rtk_writer_operation(&recorder->writer, operation);
    rtk_recorder_report(recorder);
}

/* If the timeline is a replay of this very executable's, its file has them already. */
static bool copy_past(rtk_recorder *recorder, rtk_replay *replay, int64_t end, rtk_error *error) {
    const rtk_lineage *lineage = &replay->recording->lineage;
    for (size_t i = 0; i < lineage->hashes.count && lineage->hashes.items[i].tick < end; i++) {
        const rtk_stamp *stamp = &lineage->hashes.items[i];
        if (stamp->is_whole)
            rtk_writer_run(&recorder->writer, recorder->visited_tick = stamp->tick, stamp->value,
                           lineage->shorts.items + stamp->shorts, (size_t)(stamp->tick - stamp->first));
    }
    for (size_t i = 0; i < lineage->keyframes.count && lineage->keyframes.items[i].tick < end; i++) {
        if (!rtk_replay_read_keyframe(replay, &lineage->keyframes.items[i], error)) return false;
        rtk_writer_keyframe(&recorder->writer, lineage->keyframes.items[i].tick, &replay->converted);
    }
    return true;
}

/* Hashes and keyframes for the active branch's past, but not its last tick, which may yet get events. */
static bool note_past(rtk_recorder *recorder, rtk_error *error) {
    rtk_timeline *timeline = recorder->timeline;
    const int64_t end = RTK_MIN(end_of(timeline, recorder->only_final), rtk_timeline_tried_end(timeline)),
                  deadline = now(recorder) + RESIMULATION_NS;
    rtk_replay *replay = timeline->seeds.user;
    if (!recorder->origin && replay && replay->same_executable && replay->tables == RTK_TABLES_SAME &&
        rtk_timeline_seeded_until(timeline) > end)
        return copy_past(recorder, replay, end + 1, error);
    if (!rtk_timeline_apply_events(timeline, false, error)) return false;
    while (timeline->at.tick < end && is_fine(recorder)) {
        note_state(recorder, NOTE_IF_DUE);
        if (now(recorder) > deadline) break;
        if (!rtk_timeline_run_to(timeline, timeline->at.tick + 1, error)) return false;
    }
    const int64_t from = timeline->at.tick;
    for (int64_t stop = 1, last = from; stop <= MOST_STOPS && from < end && is_fine(recorder); stop++) {
        if (!rtk_timeline_travel(timeline, from + (end - 1 - from) * stop / MOST_STOPS, 0, error))
            return false;
        if (timeline->at.tick > last) note_state(recorder, NOTE_HASH);
        last = RTK_MAX(last, timeline->at.tick);
    }
    return true;
}

/* An edit ahead of the present is not simulated, so the game may refuse a tick there. That is no reason to
 * lose the log: the file then has no hashes from that tick on. */
static bool note_past_that_runs(rtk_recorder *recorder, int64_t present, rtk_error *error) {
    rtk_error problem = {0};
    return note_past(recorder, &problem) ||
           (problem.status == RTK_ERROR_GAME && recorder->timeline->at.tick > present) ||
           rtk_fail_with(error, &problem);
}

static bool write_past(rtk_recorder *recorder, const rtk_file_desc *desc, rtk_error *error) {
    rtk_timeline *timeline = recorder->timeline;
    rtk_writer *writer = &recorder->writer;
    const int64_t origin = recorder->origin;
    rtk_detour detour;
    if (!rtk_detour_begin(&detour, timeline, error)) return false;
    bool fine = origin ? rtk_timeline_travel(timeline, origin, RTK_NO_DEADLINE, error)
                       : rtk_timeline_restore_base(timeline, error);
    if (fine &&
        rtk_writer_open(writer, desc, &timeline->desc.sim, timeline->desc.base_tick + origin,
                        &timeline->desc.allocator) &&
        (origin || recorder->only_final
             ? rtk_journal_export_span(&timeline->log, origin, end_of(timeline, recorder->only_final),
                                       rtk_writer_operation, writer)
             : rtk_journal_export(&timeline->log, rtk_writer_operation, writer)))
        fine = note_past_that_runs(recorder, detour.at.tick, error);
    recorder->written_end = end_of(timeline, recorder->only_final);
    return rtk_detour_end(&detour, fine, error) &&
           (is_fine(recorder) || rtk_fail_with(error, &writer->records.error));
}

static bool release(rtk_recorder *recorder, rtk_error *error) {
    const bool fine = rtk_writer_close(&recorder->writer, error);
    rtk_snapshot_free(&recorder->view);
    rtk_snapshot_free(&recorder->keyframe);
    rtk_free(&recorder->timeline->desc.allocator, recorder, sizeof *recorder);
    return fine;
}

static rtk_recorder *begin(rtk_timeline *timeline, const rtk_file_desc *desc, int64_t origin,
                           rtk_error *error) {
    rtk_recorder *recorder = rtk_allocate_zeroed(&timeline->desc.allocator, sizeof *recorder);
    if (!recorder) {
        rtk_fail_memory(error, "a recorder");
        return NULL;
    }
    recorder->timeline = timeline;
    recorder->origin = origin;
    recorder->view.allocator = recorder->keyframe.allocator = timeline->desc.allocator;
    recorder->only_final = desc->only_final;
    recorder->held_keyframe = -1;
    recorder->branch = recorder->written_branch = timeline->log.active;
    recorder->observer = desc->only_final
                             ? (rtk_observer){.changed = rtk_recorder_revise,
                                              .leaving = rtk_recorder_hold,
                                              .finalized = rtk_recorder_release,
                                              .user = recorder}
                             : (rtk_observer){.changed = changed, .leaving = leaving, .user = recorder};
    if (write_past(recorder, desc, error)) return recorder;
    release(recorder, NULL);
    return NULL;
}

bool rtk_recorder_start(rtk_timeline *timeline, const rtk_file_desc *desc, rtk_recorder **result,
                        rtk_error *error) {
    *result = NULL;
    if (desc->last_ticks)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "last_ticks is only for rtk_timeline_save()");
    rtk_recorder *recorder = begin(timeline, desc, 0, error);
    if (!recorder) return false;
    if (!rtk_records_publish(&recorder->writer.records)) return release(recorder, error);
    rtk_output_keep_synced(&recorder->writer.records.output, SYNC_INTERVAL_NS);
    rtk_log_observe(&timeline->log, &recorder->observer);
    *result = recorder;
    return true;
}

bool rtk_recorder_finish(rtk_recorder *recorder, rtk_error *error) {
    if (!recorder) return true;
    rtk_timeline *timeline = recorder->timeline;
    const int64_t end = end_of(timeline, recorder->only_final);
    rtk_log_forget_observer(&timeline->log, &recorder->observer);
    if (recorder->only_final) rtk_recorder_release(recorder);
    if (timeline->sound && timeline->at.tick == end) note_state(recorder, NOTE_KEYFRAME);
    rtk_writer_extend(&recorder->writer, end - recorder->origin);
    rtk_writer_flush(&recorder->writer);
    rtk_records_complete(&recorder->writer.records);
    rtk_records_publish(&recorder->writer.records);
    return release(recorder, error);
}

bool rtk_timeline_save(rtk_timeline *timeline, const rtk_file_desc *desc, rtk_error *error) {
    const int64_t end = end_of(timeline, desc->only_final);
    rtk_recorder *recorder =
        begin(timeline, desc, desc->last_ticks > 0 ? RTK_MAX(end - desc->last_ticks, 0) : 0, error);
    return recorder && rtk_recorder_finish(recorder, error);
}

bool rtk_sim_save(const rtk_sim *sim, int64_t tick, const rtk_file_desc *desc, rtk_error *error) {
    rtk_writer writer;
    if (!rtk_check_base_tick(tick, error) || !rtk_sim_check(sim, error)) return false;
    if (rtk_writer_open(&writer, desc, sim, tick, &(rtk_allocator){0}) &&
        rtk_records_complete(&writer.records))
        rtk_records_publish(&writer.records);
    return rtk_writer_close(&writer, error);
}
