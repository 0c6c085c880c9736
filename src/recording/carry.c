/* A piece is an ordinary recording with no hashes, so writing one simulates nothing but the states that it
 * keeps. A timeline imports the pieces one after another, each from the event types that it was written in.
 */
#include "recording/carry.h"

#include "recording/import.h"
#include "recording/load.h"
#include "recording/other_build.h"
#include "recording/writer.h"
#include "state/regions.h"

/* Writing. */

#define STATES_NS (25 * RTK_MILLISECOND)
enum { STATES_BYTES = 16 << 20, MOST_TICKS_IN_A_ROW = 4096, MOST_CHECKPOINTS = 32 };

typedef struct {
    rtk_timeline *timeline;
    rtk_writer *writer;
    rtk_snapshot view;
    int64_t kept_tick; /* of the last state that was written */
    int64_t deadline;
    size_t bytes_left;
} state_keeper;

static void renew_budget(state_keeper *keeper) {
    keeper->deadline = rtk_timeline_deadline(keeper->timeline, STATES_NS);
    keeper->bytes_left = STATES_BYTES;
}

/* False once the budget is spent. */
static bool keep_present(state_keeper *keeper) {
    const rtk_sim *sim = rtk_timeline_sim(keeper->timeline);
    const int64_t tick = rtk_timeline_tick(keeper->timeline);
    if (tick <= keeper->kept_tick) return true;

    const size_t size = rtk_sim_shared_size(sim);
    if (size > keeper->bytes_left || !rtk_snapshot_view(&keeper->view, sim, NULL)) return false;
    rtk_writer_keyframe(keeper->writer, tick, &keeper->view);
    keeper->kept_tick = tick;
    keeper->bytes_left -= size;
    return rtk_timeline_deadline(keeper->timeline, 0) < keeper->deadline;
}

/* From the piece's first tick. A tick that the rules fail only ends the states. */
static void keep_states(rtk_timeline *timeline, rtk_writer *writer) {
    state_keeper keeper = {.timeline = timeline,
                           .writer = writer,
                           .view.allocator = rtk_timeline_get_desc(timeline)->allocator,
                           .kept_tick = -1};
    const int64_t end = RTK_MIN(rtk_timeline_end(timeline), rtk_timeline_tried_end(timeline));
    const int64_t row_end = RTK_MIN(end, rtk_timeline_tick(timeline) + MOST_TICKS_IN_A_ROW - 1);

    renew_budget(&keeper);
    bool runs = rtk_timeline_finish_tick(timeline, NULL);
    while (runs && keep_present(&keeper) && rtk_timeline_tick(timeline) < row_end)
        runs = rtk_timeline_run_to(timeline, rtk_timeline_tick(timeline) + 1, NULL);

    renew_budget(&keeper);
    const int64_t start = rtk_timeline_tick(timeline);
    for (int64_t i = 1; runs && start < end && i <= MOST_CHECKPOINTS; i++)
        runs = rtk_timeline_visit(timeline, start + (end - start) * i / MOST_CHECKPOINTS, 0, NULL) &&
               keep_present(&keeper);
    rtk_snapshot_free(&keeper.view);
}

/* With the state at the piece's first tick. */
static bool write_piece(rtk_timeline *timeline, const rtk_file_desc *desc, rtk_piece piece,
                        rtk_error *error) {
    rtk_writer writer;
    const bool has_log =
        rtk_writer_open(&writer, desc, rtk_timeline_sim(timeline), rtk_timeline_tick(timeline),
                        &rtk_timeline_get_desc(timeline)->allocator) &&
        rtk_timeline_export(timeline, piece.part, rtk_writer_operation, &writer);
    if (has_log && piece.has_states) keep_states(timeline, &writer);
    if (has_log && rtk_records_complete(&writer.records)) rtk_output_keep(&writer.records.output);
    return rtk_writer_close(&writer, error);
}

bool rtk_timeline_save_piece(rtk_timeline *timeline, const rtk_file_desc *desc, rtk_piece piece,
                             rtk_error *error) {
    assert(!desc->replace);
    rtk_detour detour;
    if (!rtk_detour_begin(&detour, timeline, error)) return false;

    const int64_t first = piece.part.side == RTK_LOG_FROM_CUT ? piece.part.cut : rtk_timeline_base(timeline);
    const bool is_there = rtk_timeline_visit_before_events(timeline, first, error);
    return rtk_detour_end(&detour, is_there && write_piece(timeline, desc, piece, error), error);
}

/* Reading. */

static bool extend(rtk_journal *journal, int64_t end, rtk_error *error) {
    return end <= rtk_journal_get_status(journal).end ||
           rtk_journal_apply(journal, &(rtk_operation){.type = RTK_OP_EXTEND, .tick = end}, error);
}

/* There is no tick before the base to pause at. So a new branch stops short of the base's last event, which
 * is the one that has yet to prove harmless. */
static bool avoid_crash_at_base(const rtk_recording *recording, rtk_error *error) {
    const int64_t base = recording->base_tick;
    const size_t events = rtk_journal_events_before(recording->journal, base + 1);
    const rtk_operation fork = {.type = RTK_OP_FORK, .tick = base, .end = base, .number = events - 1};
    return !events || rtk_journal_apply(recording->journal, &fork, error);
}

static int64_t no_keyframe(void *user, int64_t tick) {
    (void)user, (void)tick;
    return -1;
}

static bool load_no_keyframe(void *user, int64_t tick, rtk_error *error) {
    (void)user;
    return rtk_fail(error, RTK_ERROR_MISUSE, "there is no keyframe of tick %" PRId64, tick);
}

static bool import_log(const rtk_carriage *carriage, rtk_timeline *timeline, rtk_losses *losses,
                       rtk_error *error) {
    rtk_recording *last = carriage->pieces[carriage->count - 1];
    if (!extend(last->journal, carriage->least_end, error)) return false;
    if (carriage->safe_end < last->base_tick && !avoid_crash_at_base(last, error)) return false;

    for (size_t i = 0; i < carriage->count; i++) {
        rtk_recording *piece = carriage->pieces[i];
        if (piece->base_tick != rtk_timeline_end(timeline))
            return rtk_fail(error, RTK_ERROR_DATA, "%s does not begin at tick %" PRId64, piece->records.name,
                            rtk_timeline_end(timeline));
        if (!rtk_recording_import_log(piece, timeline, losses, error)) return false;
    }

    if (carriage->safe_end != INT64_MAX)
        rtk_timeline_set_keyframe_source(timeline, (rtk_keyframe_source){no_keyframe, load_no_keyframe, NULL},
                                         RTK_MAX(carriage->safe_end, last->base_tick));
    return true;
}

/* The losses from `first` on are the log's. An edit whose place is gone stays in the log, so it is not lost.
 */
static bool check_lost_inputs(const rtk_losses *losses, size_t first, uint64_t *accepted, rtk_error *error) {
    const char *example = NULL;
    uint64_t all = 0;
    for (size_t i = first; i < losses->count; i++) {
        if (losses->causes[i] == RTK_LOSS_SETTING) continue;
        if (!example) example = losses->texts[i];
        all += losses->keys[i];
    }
    if (!example || !accepted || *accepted == all) return true;

    *accepted = all;
    return rtk_fail(error, RTK_ERROR_DATA,
                    "in the recorded inputs, %s. Give its former name, or save again to go on without it",
                    example);
}

bool rtk_timeline_carry(const rtk_carriage *carriage, const rtk_timeline_desc *desc, rtk_timeline **timeline,
                        rtk_error *error) {
    assert(carriage->count > 0);
    rtk_recording *first = carriage->pieces[0];
    rtk_losses losses = {0};
    const rtk_base_load how = {.losses = &losses, .difference = &(rtk_error){0}}; /* new rules may differ */
    *timeline = NULL;
    if (carriage->loads_state && !(rtk_recording_check_program(first, first->name, &desc->sim, error) &&
                                   rtk_recording_load_base(first, &desc->sim, how, error)))
        return false;

    rtk_timeline_desc at_base = *desc;
    at_base.base_tick = first->base_tick;
    if (!rtk_timeline_create_at_base(&at_base, timeline, error)) return false;
    const size_t state_losses = losses.count;
    if (import_log(carriage, *timeline, &losses, error) &&
        check_lost_inputs(&losses, state_losses, carriage->accepted_losses, error) &&
        rtk_timeline_finish_tick(*timeline, error)) {
        rtk_losses_tell(&losses, "the run before the reload", &desc->reporter);
        return true;
    }

    rtk_timeline_destroy(*timeline);
    *timeline = NULL;
    return false;
}

/* Comparing. */

int64_t rtk_recording_last_state(const rtk_recording *recording, int64_t tick) {
    const rtk_stamp *keyframe = rtk_lineage_last_keyframe(&recording->lineage, tick);
    return keyframe ? keyframe->tick : -1;
}

bool rtk_recording_compare_state(rtk_recording *recording, int64_t tick, const rtk_sim *sim,
                                 rtk_difference_summary *summary, rtk_error *error) {
    const rtk_stamp *keyframe = rtk_lineage_last_keyframe(&recording->lineage, tick);
    assert(keyframe && keyframe->tick == tick);

    rtk_snapshot saved = {.allocator = recording->allocator}, view = {.allocator = recording->allocator};
    const bool is_compared = rtk_recording_read_state(recording, keyframe->value, &saved, error) &&
                             rtk_snapshot_view(&view, sim, error) &&
                             rtk_snapshot_summarize(&saved, &view, summary, error);
    if (is_compared && summary->count) rtk_show_unconverted(&summary->first, &view);
    rtk_snapshot_free(&saved);
    rtk_snapshot_free(&view);
    return is_compared;
}
