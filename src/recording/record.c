/* The public functions that write files. A recorder writes the past and then observes. Saving a timeline is a
 * recorder that finishes at once, and a saved game is a file with only a base. */
#include "base/output.h"
#include "recording/carry.h"
#include "recording/record_final.h"
#include "recording/record_live.h"
#include "recording/record_past.h"
#include "recording/record_waiting.h"
#include "state/sim.h"

/* A loss of power takes about this much of a recording, and the time of a sync. */
#define SYNC_INTERVAL_NS (2 * RTK_SECOND)

/* Gives a recorder whose file has the past from `base_tick` on, and is not yet published. NULL on failure. */
static rtk_recorder *begin_file(rtk_timeline *timeline, const rtk_file_desc *desc, int64_t base_tick,
                                bool is_ahead, rtk_error *error) {
    if (!rtk_timeline_check_history(timeline, "record", error)) return NULL;
    rtk_recorder *recorder = rtk_recorder_create(timeline, base_tick, desc->only_final);
    if (!recorder) {
        rtk_fail_memory(error, "a recorder");
        return NULL;
    }
    recorder->is_ahead = is_ahead;
    if (rtk_recorder_write_past(recorder, desc, error)) return recorder;

    rtk_recorder_destroy(recorder, NULL);
    return NULL;
}

static bool start(rtk_timeline *timeline, const rtk_file_desc *desc, bool is_ahead, rtk_recorder **result,
                  rtk_error *error) {
    *result = NULL;
    if (desc->last_ticks)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "last_ticks is only for rtk_timeline_save()");

    rtk_recorder *recorder = begin_file(timeline, desc, rtk_timeline_base(timeline), is_ahead, error);
    if (!recorder) return false;
    if (desc->only_final) {
        rtk_recorder_note_change(recorder, 0);
        rtk_recorder_write_changes(recorder);
    }
    if (!rtk_records_publish(&recorder->writer.records)) {
        rtk_recorder_destroy(recorder, error);
        return false;
    }

    rtk_output_keep_synced(&recorder->writer.records.output, SYNC_INTERVAL_NS);
    recorder->observer = desc->only_final ? rtk_final_observer(recorder) : rtk_live_observer(recorder);
    rtk_timeline_observe(timeline, &recorder->observer);
    *result = recorder;
    return true;
}

bool rtk_recorder_start(rtk_timeline *timeline, const rtk_file_desc *desc, rtk_recorder **recorder,
                        rtk_error *error) {
    return start(timeline, desc, false, recorder, error);
}

bool rtk_recorder_start_ahead(rtk_timeline *timeline, const rtk_file_desc *desc, rtk_recorder **recorder,
                              rtk_error *error) {
    return start(timeline, desc, true, recorder, error);
}

bool rtk_recorder_finish(rtk_recorder *recorder, rtk_error *error) {
    if (!recorder) return true;
    rtk_timeline *timeline = recorder->timeline;
    const int64_t end = rtk_last_tick_to_record(timeline, recorder->only_final);
    rtk_timeline_unobserve(timeline, &recorder->observer);

    if (recorder->only_final) rtk_recorder_write_final_ticks(recorder);
    const rtk_timeline_status status = rtk_timeline_get_status(timeline);
    if (status.state_is_valid && status.tick == end) rtk_recorder_note_present(recorder, RTK_NOTE_KEYFRAME);

    rtk_writer_extend(&recorder->writer, end);
    rtk_writer_flush(&recorder->writer);
    rtk_records_complete(&recorder->writer.records);
    rtk_records_publish(&recorder->writer.records);
    return rtk_recorder_destroy(recorder, error);
}

bool rtk_timeline_save(rtk_timeline *timeline, const rtk_file_desc *desc, rtk_error *error) {
    int64_t base_tick = rtk_timeline_base(timeline);
    if (desc->last_ticks > 0)
        base_tick =
            RTK_MAX(base_tick, rtk_last_tick_to_record(timeline, desc->only_final) - desc->last_ticks);

    rtk_recorder *recorder = begin_file(timeline, desc, base_tick, false, error);
    return recorder && rtk_recorder_finish(recorder, error);
}

bool rtk_sim_save(const rtk_sim *sim, int64_t tick, const rtk_file_desc *desc, rtk_error *error) {
    if (!rtk_check_base_tick(tick, error) || !rtk_sim_check(sim, error)) return false;

    rtk_writer writer;
    if (rtk_writer_open(&writer, desc, sim, tick, &(rtk_allocator){0}) &&
        rtk_records_complete(&writer.records))
        rtk_records_publish(&writer.records);
    return rtk_writer_close(&writer, error);
}
