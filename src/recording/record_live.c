/* An operation is written before the timeline acts on it, so the file has an event that crashes the program.
 * A state is noted when the timeline leaves its tick, since until then the tick may get more events. */
#include "recording/record_live.h"

#include "state/hash.h"
#include "state/regions.h"

/* A large state is hashed as often as costs this share of the time of the ticks. */
#define HASH_SHARE 0.02

/* A large state is still hashed at least once a second, and after each step back. */
static bool may_skip_hash(const rtk_recorder *recorder, const rtk_timeline_status *status) {
    const rtk_writer *writer = &recorder->writer;
    const int64_t ticks_since_hash = status->tick - recorder->hashed_tick;
    if (ticks_since_hash <= 0 || status->tick - writer->written_tick >= writer->tick_rate) return false;
    return (double)ticks_since_hash * status->tick_ns * HASH_SHARE < recorder->hash_ns;
}

static void note_state(rtk_recorder *recorder, const rtk_timeline_status *status, rtk_note_kind least) {
    rtk_writer *writer = &recorder->writer;
    const int64_t tick = status->tick;
    const size_t size = rtk_sim_shared_size(recorder->sim);
    const bool is_large = size > RTK_CHEAP_STATE;

    const double simulated_ns = status->tick_ns * (double)RTK_MAX(tick - recorder->visited_tick, 0);
    const bool is_keyframe =
        rtk_recorder_wants_keyframe(recorder, tick, size, simulated_ns) || least == RTK_NOTE_KEYFRAME;
    recorder->visited_tick = tick;
    if (is_large && least == RTK_NOTE_IF_DUE && !is_keyframe && may_skip_hash(recorder, status)) return;

    const int64_t start_ns = is_large ? rtk_recorder_now(recorder) : 0;
    if (!rtk_recorder_is_fine(recorder) ||
        !rtk_snapshot_view(&recorder->view, recorder->sim, &writer->records.error))
        return;
    const uint64_t hash = rtk_snapshot_hash(&recorder->view);
    if (is_large) recorder->hash_ns = (double)(rtk_recorder_now(recorder) - start_ns);

    recorder->hashed_tick = tick;
    rtk_writer_hash(writer, tick, hash);
    if (is_keyframe && rtk_recorder_pack_keyframe(recorder, &recorder->view, tick))
        rtk_writer_keyframe(writer, tick, &recorder->view);
}

void rtk_recorder_note_present(rtk_recorder *recorder, rtk_note_kind least) {
    const rtk_timeline_status status = rtk_timeline_get_status(recorder->timeline);
    note_state(recorder, &status, least);
}

/* A tick before the end is new only when a replay's past is run for the first time. */
static bool is_new_to_file(const rtk_recorder *recorder, const rtk_timeline_status *status) {
    if (status->branch != recorder->branch) return false;
    if (status->tick == status->end) return true;
    return !recorder->has_branched && !status->is_on_detour && status->tick > recorder->visited_tick;
}

static void on_leaving_tick(void *user) {
    rtk_recorder *recorder = user;
    const rtk_timeline_status status = rtk_timeline_get_status(recorder->timeline);
    if (!is_new_to_file(recorder, &status) || recorder->has_reported_failure) return;

    note_state(recorder, &status, RTK_NOTE_IF_DUE);
    rtk_recorder_report_any_failure(recorder);
}

static void on_operation(void *user, const rtk_operation *operation, int64_t reached) {
    rtk_recorder *recorder = user;
    recorder->branch = rtk_timeline_active_branch(recorder->timeline);
    recorder->has_branched |= operation->type == RTK_OP_FORK || operation->type == RTK_OP_SWITCH;

    /* Steps are not operations, so the file may not know how far the branch has got. An event says its own
     * tick, and a pop follows an event. */
    if (operation->type > RTK_OP_POP) rtk_writer_extend(&recorder->writer, reached);
    rtk_writer_operation(&recorder->writer, operation);
    rtk_recorder_report_any_failure(recorder);
}

rtk_observer rtk_live_observer(rtk_recorder *recorder) {
    return (rtk_observer){.changed = on_operation, .leaving = on_leaving_tick, .user = recorder};
}
