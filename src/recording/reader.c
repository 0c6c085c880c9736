/* Opening a file: every record is checked, and the log is built from them. */
#include "recording/recording.h"
#include "recording/writer.h"
#include "state/image.h"

enum { LARGE_KEYFRAME = 1 << 20 };

static bool malformed(rtk_error *error) {
    return rtk_fail(error, RTK_ERROR_DATA, "its contents are malformed or over a limit");
}

static bool take_header(rtk_recording *recording, rtk_unpacker in, rtk_error *error) {
    snprintf(recording->name, sizeof recording->name, "%s", rtk_get_text(&in, RTK_MAX_TEXT));
    snprintf(recording->build, sizeof recording->build, "%s", rtk_get_text(&in, RTK_MAX_TEXT));
    recording->executable = rtk_get_fixed(&in, 8);
    recording->constants = rtk_get_fixed(&in, 8);
    recording->seed = rtk_get_fixed(&in, 8);
    recording->tick_rate = (uint32_t)rtk_get_number(&in, RTK_MAX_FILE_TICK_RATE);
    recording->base_tick = (int64_t)rtk_get_number(&in, RTK_MAX_BASE_TICK);
    if (!recording->tick_rate || in.failed) return malformed(error);

    recording->journal = rtk_journal_create(&recording->allocator, recording->base_tick, RTK_JOURNAL_WHOLE);
    if (!recording->journal) return rtk_fail_memory(error, "a recording");
    return rtk_schema_read(&recording->schema, in, &recording->allocator, error);
}

/* A file counts ticks from its base. */
static int64_t get_tick(const rtk_recording *recording, rtk_unpacker *in) {
    return recording->base_tick + (int64_t)rtk_get_number(in, UINT32_MAX);
}

static bool take_operation(rtk_recording *recording, const rtk_operation *operation, rtk_error *error) {
    if (rtk_journal_effort(recording->journal) > RTK_MOST_EFFORT + recording->records.size)
        return rtk_fail(error, RTK_ERROR_DATA, "it moves among too many branches too often");
    if (operation->type != RTK_OP_EVENT)
        recording->is_editing = operation->type == RTK_OP_FORK && operation->end > operation->tick;
    return rtk_journal_apply(recording->journal, operation, error) &&
           (rtk_lineage_follow(&recording->lineage, recording->journal, operation) ||
            rtk_fail_memory(error, "a recording"));
}

static bool take_event(rtk_recording *recording, rtk_unpacker in, rtk_error *error) {
    rtk_operation operation = {.type = RTK_OP_EVENT, .tick = get_tick(recording, &in)};
    rtk_event *event = &operation.event;
    event->type = (uint32_t)rtk_get_number(&in, UINT16_MAX);
    event->source = (uint32_t)rtk_get_number(&in, RTK_MAX_SOURCES - 1);
    event->data = in.at;
    event->size = in.left;
    const size_t types = recording->schema.event_types.count,
                 size = event->type < types ? recording->schema.event_types.items[event->type]->size : 0;
    if (in.failed || event->size > RTK_MAX_PAYLOAD || (size && size != event->size) ||
        (types && event->type >= types && event->type < RTK_MAX_EVENT_TYPES))
        return malformed(error);
    return take_operation(recording, &operation, error);
}

static bool take_change(rtk_recording *recording, rtk_unpacker in, rtk_error *error) {
    rtk_operation operation = {.tick = (int64_t)rtk_get_number(&in, UINT32_MAX)};
    operation.type = (rtk_operation_type)rtk_get_number(&in, RTK_OP_ORIGIN);
    operation.number = rtk_get_number(&in, INT64_MAX);
    operation.end = (int64_t)rtk_get_number(&in, UINT32_MAX);
    operation.name = rtk_get_text(&in, RTK_NAME_SIZE);
    rtk_operation_shift(&operation, recording->base_tick);
    return rtk_unpacked_all(&in) && operation.type != RTK_OP_EVENT
               ? take_operation(recording, &operation, error)
               : malformed(error);
}

static bool take_stamp(rtk_recording *recording, rtk_stamps *stamps, rtk_stamp stamp, rtk_error *error) {
    return take_operation(recording, &(rtk_operation){.type = RTK_OP_EXTEND, .tick = stamp.tick}, error) &&
           (rtk_lineage_add(&recording->lineage, recording->journal, stamps, stamp) ||
            rtk_fail_memory(error, "a recording"));
}

static bool take_ticks(rtk_recording *recording, rtk_unpacker in, rtk_error *error) {
    rtk_lineage *lineage = &recording->lineage;
    rtk_stamp stamp = {.tick = get_tick(recording, &in), .shorts = lineage->shorts.count};
    stamp.value = rtk_get_fixed(&in, 8);
    stamp.first = stamp.tick - (int64_t)(in.left / 2);
    if (in.failed || in.left % 2 || stamp.first < recording->base_tick) return malformed(error);
    if (!rtk_array_reserve(&lineage->allocator, &lineage->shorts, lineage->shorts.count + in.left / 2 + 1))
        return rtk_fail_memory(error, "a recording's hashes");
    rtk_copy(lineage->shorts.items + lineage->shorts.count, in.at, in.left);
    lineage->shorts.count += in.left / 2;
    return take_stamp(recording, &lineage->hashes, stamp, error);
}

static bool take_keyframe(rtk_recording *recording, int64_t tick, uint64_t offset, rtk_error *error) {
    return take_stamp(recording, &recording->lineage.keyframes,
                      (rtk_stamp){.first = tick, .tick = tick, .value = offset}, error);
}

static bool may_follow(rtk_record_type type, rtk_record_type previous) {
    if (!previous) return type == RTK_RECORD_HEADER;
    if (previous == RTK_RECORD_HEADER) return type == RTK_RECORD_BASE;
    if (previous == RTK_RECORD_INDEX) return type == RTK_RECORD_END;
    return type != RTK_RECORD_HEADER && type != RTK_RECORD_BASE && type != RTK_RECORD_END;
}

static bool take_record(rtk_recording *recording, const rtk_record *record, rtk_record_type previous,
                        rtk_error *error) {
    rtk_unpacker in = record->payload;
    if (!may_follow(record->type, previous)) return rtk_fail(error, RTK_ERROR_DATA, "it is out of place");
    switch (record->type) {
    case RTK_RECORD_HEADER: return take_header(recording, in, error);
    case RTK_RECORD_BASE: recording->base_offset = record->offset; return true;
    case RTK_RECORD_EVENT: return take_event(recording, in, error);
    case RTK_RECORD_CHANGE: return take_change(recording, in, error);
    case RTK_RECORD_TICKS: return take_ticks(recording, in, error);
    case RTK_RECORD_KEYFRAME: {
        const int64_t tick = get_tick(recording, &in);
        return in.failed ? malformed(error) : take_keyframe(recording, tick, record->offset, error);
    }
    case RTK_RECORD_INDEX: return true;
    case RTK_RECORD_END:
        recording->complete = record->next == recording->records.size;
        return recording->complete || rtk_fail(error, RTK_ERROR_DATA, "something follows the end");
    }
    return rtk_fail(error, RTK_ERROR_DATA, "its type is unknown");
}

static rtk_read_result read_next(rtk_recording *recording, uint64_t offset, rtk_record_type previous,
                                 rtk_record *record, rtk_error *problem) {
    const rtk_read_result result = rtk_record_read(&recording->records, offset, record, problem);
    if (result != RTK_READ_WHOLE || take_record(recording, record, previous, problem)) return result;
    if (problem->status == RTK_ERROR_MEMORY) return RTK_READ_FAILED;
    rtk_fail_damaged(&recording->records, offset, problem->message, problem);
    return RTK_READ_DAMAGED;
}

static bool scan(rtk_recording *recording, const rtk_reading *how, const rtk_index *index, rtk_error *error) {
    rtk_record_type previous = 0;
    size_t listed = 0;
    for (rtk_record record = {.next = RTK_PREAMBLE}; !recording->complete;) {
        const rtk_index_entry *entry = listed < index->count && index->items[listed].offset == record.next
                                           ? &index->items[listed++]
                                           : NULL;
        if (entry && entry->size >= LARGE_KEYFRAME && may_follow(RTK_RECORD_KEYFRAME, previous)) {
            if (!rtk_record_skip(&recording->records, entry, &record, error) ||
                !rtk_record_remember(&recording->records, &record, error) ||
                !take_keyframe(recording, recording->base_tick + entry->tick, entry->offset, error))
                return false;
            continue;
        }
        rtk_error problem = {0};
        const rtk_read_result result = read_next(recording, record.next, previous, &record, &problem);
        if (result == RTK_READ_WHOLE) {
            previous = record.type;
            if (!rtk_record_remember(&recording->records, &record, error)) return false;
            if (how->visit && record.type != RTK_RECORD_INDEX && !recording->complete &&
                !how->visit(how->user, &record, recording->records.size, error))
                return false;
            continue;
        }
        if (result == RTK_READ_CUT)
            return recording->base_offset ||
                   rtk_fail(error, RTK_ERROR_DATA, "%s, before the end of its first state", problem.message);
        if (result == RTK_READ_FAILED || !how->forgive || !recording->base_offset)
            return rtk_fail_with(error, &problem);
        const bool is_fatal =
            !record.next || (record.type != RTK_RECORD_KEYFRAME && record.type != RTK_RECORD_TICKS);
        how->forgive(how->user, &problem, is_fatal);
        if (is_fatal) return true;
    }
    return true;
}

bool rtk_recording_read(const char *path, const rtk_allocator *allocator, const rtk_reading *how,
                        rtk_recording **result, rtk_error *error) {
    const rtk_allocator chosen = allocator ? *allocator : (rtk_allocator){0};
    rtk_recording *recording = rtk_allocate_zeroed(&chosen, sizeof *recording);
    *result = NULL;
    if (!recording) return rtk_fail_memory(error, "a recording");
    recording->allocator = chosen;
    rtk_index index = {0};
    bool fine = rtk_records_open(&recording->records, path, &chosen, error) &&
                (rtk_lineage_init(&recording->lineage, &chosen) || rtk_fail_memory(error, "a recording"));
    if (fine && !how->every_byte) rtk_records_read_index(&recording->records, &index);
    if (fine) {
        /* A change explains whatever else went wrong. */
        const bool scanned = scan(recording, how, &index, error);
        fine = rtk_records_check_unchanged(&recording->records, error) && scanned;
    }
    rtk_array_free(&chosen, &index);
    if (!fine) {
        rtk_recording_close(recording);
        return false;
    }
    rtk_lineage_settle(&recording->lineage, recording->journal);
    *result = recording;
    return true;
}

bool rtk_recording_open(const char *path, const rtk_allocator *allocator, rtk_recording **recording,
                        rtk_error *error) {
    return rtk_recording_read(path, allocator, &(rtk_reading){0}, recording, error);
}

void rtk_recording_close(rtk_recording *recording) {
    if (!recording) return;
    rtk_replay_free(recording->replay);
    rtk_lineage_free(&recording->lineage);
    rtk_journal_destroy(recording->journal);
    rtk_schema_free(&recording->schema);
    rtk_records_release(&recording->records);
    rtk_free(&recording->allocator, recording, sizeof *recording);
}

int64_t rtk_recording_first_suspect_tick(const rtk_recording *recording) {
    const rtk_journal_status log = rtk_journal_get_status(recording->journal);
    if (recording->complete) return log.end + 1;
    if (recording->is_editing) return log.fork;

    const bool ends_with_events = rtk_journal_events_before(recording->journal, log.end) < log.events;
    return ends_with_events ? log.end : log.end + 1;
}

rtk_recording_info rtk_recording_get_info(const rtk_recording *recording) {
    const rtk_journal_status log = rtk_journal_get_status(recording->journal);
    rtk_recording_info info = {
        .program = {recording->name, recording->build, recording->tick_rate, recording->seed},
        .base = recording->base_tick,
        .end = log.end,
        .safe = RTK_MAX(rtk_recording_first_suspect_tick(recording) - 1, recording->base_tick),
        .events = log.events,
        .bookmarks = log.bookmarks,
        .keyframes = recording->lineage.keyframes.count,
        .bytes = recording->records.size,
        .complete = recording->complete};
    rtk_branch branch;
    for (uint32_t i = 0; i < log.branch_count; i++)
        info.branches += rtk_journal_branch(recording->journal, i, &branch);
    return info;
}

bool rtk_recording_read_state(rtk_recording *recording, uint64_t offset, rtk_snapshot *state,
                              rtk_error *error) {
    rtk_record record;
    rtk_error problem = {0};
    if (!rtk_record_read_again(&recording->records, offset, &record, error)) return false;
    if (record.type == RTK_RECORD_KEYFRAME) rtk_get_number(&record.payload, UINT32_MAX);
    if (rtk_image_read(state, &recording->schema.shape, record.payload, RTK_MAX_STATE, &problem)) return true;
    return problem.status == RTK_ERROR_MEMORY
               ? rtk_fail_with(error, &problem)
               : rtk_fail_damaged(&recording->records, offset, problem.message, error);
}
