/* What an opened recording can tell of itself, with no simulation. */
#include "recording/recording.h"

#include "state/image.h"

int64_t rtk_recording_first_suspect_tick(const rtk_recording *recording) {
    const rtk_journal_status log = rtk_journal_get_status(recording->journal);
    if (recording->complete) return log.end + 1;
    if (recording->ends_in_edit) return log.fork;

    const bool ends_with_events = rtk_journal_events_before(recording->journal, log.end) < log.events;
    return RTK_MIN(ends_with_events ? log.end : log.end + 1, recording->changed_tick);
}

/* Without the deleted ones. */
static size_t count_branches(const rtk_journal *journal) {
    const uint32_t numbers = rtk_journal_get_status(journal).branch_count;
    size_t count = 0;
    rtk_branch branch;
    for (uint32_t number = 0; number < numbers; number++)
        count += rtk_journal_branch(journal, number, &branch);
    return count;
}

rtk_recording_info rtk_recording_get_info(const rtk_recording *recording) {
    const rtk_journal_status log = rtk_journal_get_status(recording->journal);
    return (rtk_recording_info){
        .program = {recording->name, recording->build, recording->tick_rate, recording->seed,
                    recording->players, recording->visitors, recording->seat},
        .base = recording->base_tick,
        .end = log.end,
        .safe = RTK_MAX(rtk_recording_first_suspect_tick(recording) - 1, recording->base_tick),
        .events = log.events,
        .branches = count_branches(recording->journal),
        .bookmarks = log.bookmarks,
        .keyframes = recording->lineage.keyframes.count,
        .bytes = recording->records.size,
        .complete = recording->complete};
}

bool rtk_recording_read_state(rtk_recording *recording, uint64_t offset, rtk_snapshot *state,
                              rtk_error *error) {
    rtk_record record;
    if (!rtk_record_read_again(&recording->records, offset, &record, error)) return false;
    if (record.type == RTK_RECORD_KEYFRAME) rtk_get_number(&record.payload, UINT32_MAX); /* passes its tick */

    rtk_error problem = {0};
    if (rtk_image_read(state, &recording->schema.shape, record.payload, RTK_MAX_STATE, &problem)) return true;
    if (problem.status == RTK_ERROR_MEMORY) return rtk_fail_with(error, &problem);
    return rtk_fail_damaged(&recording->records, offset, problem.message, error);
}

bool rtk_recording_does_not_fit(const rtk_recording *recording, const rtk_error *cause, rtk_error *error) {
    return rtk_fail(error, cause->status == RTK_ERROR_MEMORY ? RTK_ERROR_MEMORY : RTK_ERROR_DATA,
                    "%s does not fit this program: %s", recording->records.name, cause->message);
}
