/* Writing a timeline: its past at once, and then each change as it happens. */
#include "recording/recorder.h"

#include "recording/replay.h"
#include "state/regions.h"

/* A state that is not cheap is hashed as often as costs this share of the ticks. */
#define HASH_SHARE 0.02
/* The past is simulated again for this long, to hash every tick of it. The rest is hashed at checkpoints. */
#define RESIMULATION_NS (RTK_SECOND / 2)
/* A loss of power takes about this much of a recording, and the time of a sync. */
#define SYNC_INTERVAL_NS (2 * RTK_SECOND)
enum { MOST_STOPS = 64 };

static int64_t now(const rtk_recorder *recorder) {
    return rtk_clock_now(&rtk_timeline_get_desc(recorder->timeline)->clock);
}
static bool is_fine(const rtk_recorder *recorder) { return rtk_records_are_fine(&recorder->writer.records); }

void rtk_recorder_report(rtk_recorder *recorder) {
    if (is_fine(recorder) || recorder->reported) return;
    const rtk_error *cause = &recorder->writer.records.error;
    rtk_tell(&rtk_timeline_get_desc(recorder->timeline)->reporter, cause->status,
             "the recording stopped at tick %" PRId64 ": %s", rtk_timeline_tick(recorder->timeline),
             cause->message);
    recorder->reported = true;
}

typedef enum { NOTE_IF_DUE, NOTE_HASH, NOTE_KEYFRAME } urgency;

/* With the state at the end of a tick. */
static void note_state(rtk_recorder *recorder, const rtk_timeline_status *status, urgency how) {
    rtk_writer *writer = &recorder->writer;
    const int64_t tick = status->tick, since = tick - recorder->hashed_tick;
    const double tick_ns = status->tick_ns;
    const size_t size = rtk_sim_size(recorder->sim);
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
    if (!is_fine(recorder) || !rtk_snapshot_view(&recorder->view, recorder->sim, &writer->records.error))
        return;
    const uint64_t hash = rtk_snapshot_hash(&recorder->view);
    if (size > RTK_CHEAP_STATE) recorder->hash_ns = (double)(now(recorder) - start);
    rtk_writer_hash(writer, recorder->hashed_tick = tick, hash);
    if (is_keyframe) rtk_writer_keyframe(writer, tick, &recorder->view);
}

static void note_present(rtk_recorder *recorder, urgency how) {
    const rtk_timeline_status status = rtk_timeline_get_status(recorder->timeline);
    note_state(recorder, &status, how);
}

/* The last tick that belongs in the file; the one before the base if none is final yet. */
static int64_t end_of(const rtk_timeline *timeline, bool only_final) {
    const rtk_timeline_status status = rtk_timeline_get_status(timeline);
    return only_final ? status.final : status.end;
}

static void leaving(void *user) {
    rtk_recorder *recorder = user;
    const rtk_timeline_status status = rtk_timeline_get_status(recorder->timeline);
    const bool is_new = status.tick == status.end || (!recorder->has_branched && !status.is_on_detour &&
                                                      status.tick > recorder->visited_tick);
    if (!is_new || status.branch != recorder->branch || recorder->reported) return;
    note_state(recorder, &status, NOTE_IF_DUE);
    rtk_recorder_report(recorder);
}

static void changed(void *user, const rtk_operation *operation, int64_t reached) {
    rtk_recorder *recorder = user;
    /* An event says its own tick, and a pop follows an event. */
    if (operation->type > RTK_OP_POP) rtk_writer_extend(&recorder->writer, reached);
    recorder->branch = rtk_timeline_active_branch(recorder->timeline);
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
    rtk_replay *replay = rtk_timeline_keyframe_source(timeline).user;
    if (recorder->origin == rtk_timeline_base(timeline) && replay && replay->same_executable &&
        replay->tables == RTK_TABLES_SAME && rtk_timeline_keyframe_limit(timeline) > end)
        return copy_past(recorder, replay, end + 1, error);
    if (!rtk_timeline_finish_tick(timeline, error)) return false;
    while (rtk_timeline_tick(timeline) < end && is_fine(recorder)) {
        note_present(recorder, NOTE_IF_DUE);
        if (now(recorder) > deadline) break;
        if (!rtk_timeline_run_to(timeline, rtk_timeline_tick(timeline) + 1, error)) return false;
    }
    const int64_t from = rtk_timeline_tick(timeline);
    for (int64_t stop = 1, last = from; stop <= MOST_STOPS && from < end && is_fine(recorder); stop++) {
        if (!rtk_timeline_visit(timeline, from + (end - 1 - from) * stop / MOST_STOPS, 0, error))
            return false;
        if (rtk_timeline_tick(timeline) > last) note_present(recorder, NOTE_HASH);
        last = RTK_MAX(last, rtk_timeline_tick(timeline));
    }
    return true;
}

/* An edit ahead of the present is not simulated, so the game may refuse a tick there. That is no reason to
 * lose the log: the file then has no hashes from that tick on. */
static bool note_past_that_runs(rtk_recorder *recorder, int64_t present, rtk_error *error) {
    rtk_error problem = {0};
    return note_past(recorder, &problem) ||
           (problem.status == RTK_ERROR_GAME && rtk_timeline_tick(recorder->timeline) > present) ||
           rtk_fail_with(error, &problem);
}

static bool write_past(rtk_recorder *recorder, const rtk_file_desc *desc, rtk_error *error) {
    rtk_timeline *timeline = recorder->timeline;
    rtk_writer *writer = &recorder->writer;
    const int64_t origin = recorder->origin;
    const int64_t end = end_of(timeline, recorder->only_final);
    const bool omits_start = origin > rtk_timeline_base(timeline);
    rtk_detour detour;
    if (!rtk_detour_begin(&detour, timeline, error)) return false;
    bool fine = omits_start ? rtk_timeline_visit(timeline, origin, RTK_NO_DEADLINE, error)
                            : rtk_timeline_restore_base(timeline, error);
    if (fine &&
        rtk_writer_open(writer, desc, recorder->sim, origin, &rtk_timeline_get_desc(timeline)->allocator) &&
        (omits_start || recorder->only_final
             ? rtk_timeline_export_span(timeline, origin, end, rtk_writer_operation, writer)
             : rtk_timeline_export(timeline, rtk_writer_operation, writer)))
        fine = note_past_that_runs(recorder, detour.start.tick, error);
    recorder->written_end = end;
    return rtk_detour_end(&detour, fine, error) &&
           (is_fine(recorder) || rtk_fail_with(error, &writer->records.error));
}

static bool release(rtk_recorder *recorder, rtk_error *error) {
    const bool fine = rtk_writer_close(&recorder->writer, error);
    rtk_snapshot_free(&recorder->view);
    rtk_snapshot_free(&recorder->keyframe);
    rtk_free(&rtk_timeline_get_desc(recorder->timeline)->allocator, recorder, sizeof *recorder);
    return fine;
}

static rtk_recorder *begin(rtk_timeline *timeline, const rtk_file_desc *desc, int64_t origin,
                           rtk_error *error) {
    rtk_recorder *recorder =
        rtk_allocate_zeroed(&rtk_timeline_get_desc(timeline)->allocator, sizeof *recorder);
    if (!recorder) {
        rtk_fail_memory(error, "a recorder");
        return NULL;
    }
    recorder->timeline = timeline;
    recorder->sim = rtk_timeline_sim(timeline);
    recorder->origin = origin;
    recorder->hashed_tick = recorder->visited_tick = recorder->shared_tick = origin;
    recorder->view.allocator = recorder->keyframe.allocator = rtk_timeline_get_desc(timeline)->allocator;
    recorder->only_final = desc->only_final;
    recorder->held_keyframe = -1;
    recorder->branch = recorder->written_branch = rtk_timeline_active_branch(timeline);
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
    rtk_recorder *recorder = begin(timeline, desc, rtk_timeline_base(timeline), error);
    if (!recorder) return false;
    if (!rtk_records_publish(&recorder->writer.records)) return release(recorder, error);
    rtk_output_keep_synced(&recorder->writer.records.output, SYNC_INTERVAL_NS);
    rtk_timeline_observe(timeline, &recorder->observer);
    *result = recorder;
    return true;
}

bool rtk_recorder_finish(rtk_recorder *recorder, rtk_error *error) {
    if (!recorder) return true;
    rtk_timeline *timeline = recorder->timeline;
    const int64_t end = end_of(timeline, recorder->only_final);
    rtk_timeline_unobserve(timeline, &recorder->observer);
    if (recorder->only_final) rtk_recorder_release(recorder);
    if (rtk_timeline_get_status(timeline).state_is_valid && rtk_timeline_tick(timeline) == end)
        note_present(recorder, NOTE_KEYFRAME);
    rtk_writer_extend(&recorder->writer, end);
    rtk_writer_flush(&recorder->writer);
    rtk_records_complete(&recorder->writer.records);
    rtk_records_publish(&recorder->writer.records);
    return release(recorder, error);
}

bool rtk_timeline_save(rtk_timeline *timeline, const rtk_file_desc *desc, rtk_error *error) {
    const int64_t end = end_of(timeline, desc->only_final);
    const int64_t base = rtk_timeline_base(timeline);
    const int64_t origin = desc->last_ticks > 0 ? RTK_MAX(end - desc->last_ticks, base) : base;
    rtk_recorder *recorder = begin(timeline, desc, origin, error);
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
