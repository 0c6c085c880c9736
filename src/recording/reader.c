/* Opening and closing a recording. One pass goes through the records in order. It checks each, and builds the
 * journal and the lineage from them, so that nothing later has to doubt the log. */
#include "recording/reader.h"

#include "recording/replay.h"

enum { LARGE_KEYFRAME_BYTES = 1 << 20 };

/* Taking in the payload of each type of record. */

static bool fail_malformed(rtk_error *error) {
    return rtk_fail(error, RTK_ERROR_DATA, "its contents are malformed or over a limit");
}

static bool take_players(rtk_recording *recording, rtk_unpacker in, rtk_error *error) {
    if (!in.left) return true;
    recording->players = (uint8_t)rtk_get_fixed(&in, 1);
    recording->visitors = (uint8_t)rtk_get_fixed(&in, 1);
    recording->seat = (uint8_t)rtk_get_fixed(&in, 1);
    return (!in.failed && recording->seat < RTK_MAX_PLAYERS) || fail_malformed(error);
}

static bool take_header(rtk_recording *recording, rtk_unpacker in, rtk_error *error) {
    snprintf(recording->name, sizeof recording->name, "%s", rtk_get_text(&in, RTK_MAX_TEXT));
    snprintf(recording->build, sizeof recording->build, "%s", rtk_get_text(&in, RTK_MAX_TEXT));
    recording->code_identity = rtk_get_fixed(&in, sizeof(uint64_t));
    recording->constants_hash = rtk_get_fixed(&in, sizeof(uint64_t));
    recording->seed = rtk_get_fixed(&in, sizeof(uint64_t));
    recording->tick_rate = (uint32_t)rtk_get_number(&in, RTK_MAX_FILE_TICK_RATE);
    recording->base_tick = (int64_t)rtk_get_number(&in, RTK_MAX_BASE_TICK);
    if (!recording->tick_rate || in.failed) return fail_malformed(error);

    recording->journal = rtk_journal_create(&recording->allocator, recording->base_tick, RTK_JOURNAL_WHOLE);
    if (!recording->journal) return rtk_fail_memory(error, "a recording");
    return rtk_schema_read(&recording->schema, in, &recording->allocator, error) &&
           take_players(recording, recording->schema.players, error);
}

/* A file counts ticks from its base. */
static int64_t get_tick(const rtk_recording *recording, rtk_unpacker *in) {
    return recording->base_tick + (int64_t)rtk_get_number(in, UINT32_MAX);
}

static bool apply_operation(rtk_recording *recording, const rtk_operation *operation, rtk_error *error) {
    if (rtk_journal_effort(recording->journal) > RTK_MAX_EFFORT + recording->records.size)
        return rtk_fail(error, RTK_ERROR_DATA, "it moves among too many branches too often");

    /* An edit is a fork that already has a future, and then the events of that future. */
    if (operation->type != RTK_OP_EVENT)
        recording->ends_in_edit = operation->type == RTK_OP_FORK && operation->end > operation->tick;

    if (!rtk_journal_apply(recording->journal, operation, error)) return false;
    return rtk_lineage_follow(&recording->lineage, recording->journal, operation) ||
           rtk_fail_memory(error, "a recording");
}

typedef struct {
    rtk_recording *recording;
    rtk_error *error;
} confirmation;

static bool confirm_event(void *user, const rtk_operation *operation) {
    const confirmation *job = user;
    return apply_operation(job->recording, operation, job->error);
}

static bool confirm_through(rtk_recording *recording, int64_t tick, rtk_error *error) {
    return rtk_waiting_confirm(&recording->waiting, tick, confirm_event, &(confirmation){recording, error});
}

/* Extending the branch confirms the events that wait in its new ticks. */
static bool take_operation(rtk_recording *recording, const rtk_operation *operation, rtk_error *error) {
    recording->changed_tick = INT64_MAX;
    if (operation->type == RTK_OP_FORK) recording->reached_tick = -1;
    if (operation->type == RTK_OP_EXTEND && !confirm_through(recording, operation->tick, error)) return false;
    return apply_operation(recording, operation, error);
}

static bool take_event(rtk_recording *recording, rtk_unpacker in, rtk_error *error) {
    rtk_operation operation = {.type = RTK_OP_EVENT, .tick = get_tick(recording, &in)};
    rtk_event *event = &operation.event;
    event->type = (uint32_t)rtk_get_number(&in, UINT16_MAX);
    event->source = (uint32_t)rtk_get_number(&in, RTK_MAX_SOURCES - 1);
    event->data = in.at;
    event->size = in.left;
    if (in.failed || event->size > RTK_MAX_PAYLOAD || !rtk_schema_admits_event(&recording->schema, event))
        return fail_malformed(error);

    return take_operation(recording, &operation, error);
}

static bool insert_waiting(rtk_recording *recording, size_t depth, rtk_unpacker *in, rtk_error *error) {
    const int64_t tick = get_tick(recording, in);
    rtk_event event = {.type = (uint32_t)rtk_get_number(in, UINT16_MAX)};
    event.source = (uint32_t)rtk_get_number(in, RTK_MAX_SOURCES - 1);
    event.size = (size_t)rtk_get_number(in, RTK_MAX_PAYLOAD);
    event.data = rtk_get_bytes(in, event.size);
    if (in->failed || !rtk_schema_admits_event(&recording->schema, &event)) return fail_malformed(error);

    recording->changed_tick = RTK_MIN(recording->changed_tick, tick);
    return rtk_waiting_insert(&recording->waiting, depth, tick, event, error);
}

static bool take_waiting_entry(rtk_recording *recording, rtk_unpacker *in, rtk_error *error) {
    const uint64_t head = rtk_get_number(in, ((UINT64_C(1) << 32) << RTK_WAITING_ENTRY_BITS) - 1);
    const uint64_t kind = head % (1 << RTK_WAITING_ENTRY_BITS);
    const size_t value = (size_t)(head >> RTK_WAITING_ENTRY_BITS);
    if (in->failed) return fail_malformed(error);
    if (kind == RTK_WAITING_REACH) {
        recording->reached_tick = recording->base_tick + (int64_t)value;
        return true;
    }

    rtk_waiting *waiting = &recording->waiting;
    if (value > RTK_MIN(rtk_waiting_count(waiting), (size_t)RTK_MAX_WAITING_DEPTH))
        return fail_malformed(error);
    if (kind == RTK_WAITING_INSERT) return insert_waiting(recording, value, in, error);
    if (kind != RTK_WAITING_REMOVE || value == rtk_waiting_count(waiting)) return fail_malformed(error);

    recording->changed_tick = RTK_MIN(recording->changed_tick, rtk_waiting_at(waiting, value)->tick);
    rtk_waiting_remove(waiting, value);
    return true;
}

static bool take_waiting(rtk_recording *recording, rtk_unpacker in, rtk_error *error) {
    recording->changed_tick = INT64_MAX;
    while (in.left)
        if (!take_waiting_entry(recording, &in, error)) return false;
    return true;
}

static bool take_change(rtk_recording *recording, rtk_unpacker in, rtk_error *error) {
    rtk_operation operation = {.tick = (int64_t)rtk_get_number(&in, UINT32_MAX)};
    operation.type = (rtk_operation_type)rtk_get_number(&in, RTK_OP_ORIGIN);
    operation.number = rtk_get_number(&in, INT64_MAX);
    operation.end = (int64_t)rtk_get_number(&in, UINT32_MAX);
    operation.name = rtk_get_text(&in, RTK_NAME_SIZE);
    if (!rtk_unpacked_all(&in) || operation.type == RTK_OP_EVENT) return fail_malformed(error);

    rtk_operation_shift(&operation, recording->base_tick);
    return take_operation(recording, &operation, error);
}

/* A hash or a keyframe also shows that the active branch reached its tick. */
static bool take_stamp(rtk_recording *recording, rtk_stamps *stamps, rtk_stamp stamp, rtk_error *error) {
    if (!take_operation(recording, &(rtk_operation){.type = RTK_OP_EXTEND, .tick = stamp.tick}, error))
        return false;
    return rtk_lineage_add(&recording->lineage, recording->journal, stamps, stamp) ||
           rtk_fail_memory(error, "a recording");
}

static bool take_hashes(rtk_recording *recording, rtk_unpacker in, rtk_error *error) {
    rtk_lineage *lineage = &recording->lineage;
    rtk_stamp run = {.tick = get_tick(recording, &in), .first_short_hash = lineage->short_hashes.count};
    run.value = rtk_get_fixed(&in, sizeof run.value);
    const size_t short_count = in.left / sizeof(uint16_t);
    run.first_tick = run.tick - (int64_t)short_count;
    if (in.failed || in.left % sizeof(uint16_t) || run.first_tick < recording->base_tick)
        return fail_malformed(error);

    /* One more, so that the array is never NULL. */
    if (!rtk_array_reserve(&lineage->allocator, &lineage->short_hashes,
                           run.first_short_hash + short_count + 1))
        return rtk_fail_memory(error, "a recording's hashes");
    rtk_copy(lineage->short_hashes.items + run.first_short_hash, in.at, in.left);
    lineage->short_hashes.count += short_count;

    return take_stamp(recording, &lineage->hashes, run, error);
}

static bool take_keyframe(rtk_recording *recording, int64_t tick, uint64_t offset, rtk_error *error) {
    const rtk_stamp keyframe = {.first_tick = tick, .tick = tick, .value = offset};
    return take_stamp(recording, &recording->lineage.keyframes, keyframe, error);
}

static bool may_follow(rtk_record_type type, rtk_record_type previous) {
    if (previous == RTK_RECORD_NONE) return type == RTK_RECORD_HEADER;
    if (previous == RTK_RECORD_HEADER) return type == RTK_RECORD_BASE;
    if (previous == RTK_RECORD_INDEX) return type == RTK_RECORD_END;
    return type != RTK_RECORD_HEADER && type != RTK_RECORD_BASE && type != RTK_RECORD_END;
}

static bool take_record(rtk_recording *recording, const rtk_record *record, rtk_record_type previous,
                        rtk_error *error) {
    if (!may_follow(record->type, previous)) return rtk_fail(error, RTK_ERROR_DATA, "it is out of place");

    rtk_unpacker in = record->payload;
    switch (record->type) {
    case RTK_RECORD_HEADER: return take_header(recording, in, error);
    case RTK_RECORD_BASE: recording->base_offset = record->offset; return true;
    case RTK_RECORD_EVENT: return take_event(recording, in, error);
    case RTK_RECORD_CHANGE: return take_change(recording, in, error);
    case RTK_RECORD_WAITING: return take_waiting(recording, in, error);
    case RTK_RECORD_TICKS: return take_hashes(recording, in, error);
    case RTK_RECORD_KEYFRAME: {
        const int64_t tick = get_tick(recording, &in);
        return in.failed ? fail_malformed(error) : take_keyframe(recording, tick, record->offset, error);
    }
    case RTK_RECORD_INDEX: return true;
    case RTK_RECORD_END:
        recording->complete = record->next == recording->records.size;
        return recording->complete || rtk_fail(error, RTK_ERROR_DATA, "something follows the end");
    default: return rtk_fail(error, RTK_ERROR_DATA, "its type is unknown");
    }
}

/* The pass through the file. */

typedef struct {
    rtk_recording *recording;
    const rtk_reading *how;
    rtk_index index;          /* empty if the file has none, or every byte is to be checked */
    size_t next_entry;        /* of the index */
    rtk_record record;        /* the last one; its `next` is where to go on */
    rtk_record_type previous; /* the type of the last that was read and taken */
    bool has_stopped;         /* at a cut, or at damage that is forgiven */
} file_scan;

/* The index's entry for the next record, if that is a keyframe that is too large to read now. Otherwise NULL.
 */
static const rtk_index_entry *next_large_keyframe(file_scan *scan) {
    if (scan->next_entry == scan->index.count) return NULL;
    const rtk_index_entry *entry = &scan->index.items[scan->next_entry];
    if (entry->offset != scan->record.next) return NULL;

    scan->next_entry++;
    return entry->size >= LARGE_KEYFRAME_BYTES && may_follow(RTK_RECORD_KEYFRAME, scan->previous) ? entry
                                                                                                  : NULL;
}

static bool skip_keyframe(file_scan *scan, const rtk_index_entry *entry, rtk_error *error) {
    rtk_recording *recording = scan->recording;
    return rtk_record_skip(&recording->records, entry, &scan->record, error) &&
           rtk_record_remember(&recording->records, &scan->record, error) &&
           take_keyframe(recording, recording->base_tick + entry->tick, entry->offset, error);
}

/* A record whose checks pass but whose contents make no sense is damaged too. */
static rtk_read_result read_and_take(file_scan *scan, rtk_error *problem) {
    rtk_recording *recording = scan->recording;
    const uint64_t offset = scan->record.next;
    const rtk_read_result result = rtk_record_read(&recording->records, offset, &scan->record, problem);
    if (result != RTK_READ_WHOLE || take_record(recording, &scan->record, scan->previous, problem))
        return result;

    if (problem->status == RTK_ERROR_MEMORY) return RTK_READ_FAILED;
    rtk_fail_damaged(&recording->records, offset, problem->message, problem);
    return RTK_READ_DAMAGED;
}

static bool accept_record(file_scan *scan, rtk_error *error) {
    const rtk_record *record = &scan->record;
    rtk_record_reader *records = &scan->recording->records;
    scan->previous = record->type;
    if (!rtk_record_remember(records, record, error)) return false;

    const bool is_trailer = record->type == RTK_RECORD_INDEX || record->type == RTK_RECORD_END;
    return is_trailer || !scan->how->visit || scan->how->visit(scan->how->user, record, records->size, error);
}

/* The log does not depend on keyframes and hashes, so reading can go on past one whose size is known. */
static void forgive_damage(file_scan *scan, const rtk_error *damage) {
    const rtk_record *record = &scan->record;
    const bool is_dispensable = record->type == RTK_RECORD_KEYFRAME || record->type == RTK_RECORD_TICKS;
    scan->has_stopped = !is_dispensable || !record->next;
    scan->how->forgive(scan->how->user, damage, scan->has_stopped);
}

static bool scan_next_record(file_scan *scan, rtk_error *error) {
    const rtk_index_entry *large_keyframe = next_large_keyframe(scan);
    if (large_keyframe) return skip_keyframe(scan, large_keyframe, error);

    rtk_error problem = {0};
    const rtk_read_result result = read_and_take(scan, &problem);
    if (result == RTK_READ_WHOLE) return accept_record(scan, error);

    const bool has_first_state = scan->recording->base_offset != 0;
    if (result == RTK_READ_CUT) {
        scan->has_stopped = true;
        return has_first_state ||
               rtk_fail(error, RTK_ERROR_DATA, "%s, before the end of its first state", problem.message);
    }
    if (result == RTK_READ_FAILED || !scan->how->forgive || !has_first_state)
        return rtk_fail_with(error, &problem);

    forgive_damage(scan, &problem);
    return true;
}

/* A match that has crashed did so with the events that were waiting. */
static bool take_unconfirmed_end(rtk_recording *recording, rtk_error *error) {
    rtk_error problem = {0};
    const rtk_operation reach = {.type = RTK_OP_EXTEND, .tick = recording->reached_tick};
    recording->ends_unconfirmed = rtk_waiting_count(&recording->waiting) > 0 || reach.tick >= 0;
    if (confirm_through(recording, INT64_MAX, &problem) &&
        (reach.tick < 0 || apply_operation(recording, &reach, &problem)))
        return true;

    if (problem.status == RTK_ERROR_MEMORY) return rtk_fail_with(error, &problem);
    return rtk_fail(error, RTK_ERROR_DATA, "%s is damaged in an event that waits at its end: %s",
                    recording->records.name, problem.message);
}

static bool scan_file(rtk_recording *recording, const rtk_reading *how, rtk_error *error) {
    if (!rtk_lineage_init(&recording->lineage, &recording->allocator))
        return rtk_fail_memory(error, "a recording");

    file_scan scan = {.recording = recording, .how = how, .record = {.next = RTK_PREAMBLE}};
    if (!how->every_byte) rtk_records_read_index(&recording->records, &scan.index);

    bool scanned = true;
    while (scanned && !recording->complete && !scan.has_stopped) scanned = scan_next_record(&scan, error);
    rtk_array_free(&recording->allocator, &scan.index);

    /* A change to the file explains whatever else went wrong, so its error takes the place of any other. */
    if (!rtk_records_check_unchanged(&recording->records, error) || !scanned) return false;

    if (!recording->complete && !take_unconfirmed_end(recording, error)) return false;
    rtk_waiting_free(&recording->waiting);
    rtk_lineage_settle(&recording->lineage, recording->journal);
    return true;
}

bool rtk_recording_read(const char *path, const rtk_allocator *allocator, const rtk_reading *how,
                        rtk_recording **result, rtk_error *error) {
    *result = NULL;
    const rtk_allocator chosen = allocator ? *allocator : (rtk_allocator){0};
    rtk_recording *recording = rtk_allocate_zeroed(&chosen, sizeof *recording);
    if (!recording) return rtk_fail_memory(error, "a recording");
    recording->allocator = recording->waiting.allocator = chosen;
    recording->reached_tick = -1;
    recording->changed_tick = INT64_MAX;

    if (!rtk_records_open(&recording->records, path, &chosen, error) || !scan_file(recording, how, error)) {
        rtk_recording_close(recording);
        return false;
    }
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
    rtk_waiting_free(&recording->waiting);
    rtk_lineage_free(&recording->lineage);
    rtk_journal_destroy(recording->journal);
    rtk_schema_free(&recording->schema);
    rtk_records_release(&recording->records);
    rtk_free(&recording->allocator, recording, sizeof *recording);
}
