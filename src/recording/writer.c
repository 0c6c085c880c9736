/* Packing the payload of each kind of record. */
#include "recording/writer.h"

#include "recording/code_identity.h"
#include "state/image.h"
#include "state/regions.h"
#include "state/schema.h"

enum { SMALL_STATE = 64 << 10, SMALL_STATE_SECONDS = 10 };

/* A seek from a keyframe then takes about a second at worst. */
#define KEYFRAME_NS 6e8

static bool check_program(const rtk_program *program, rtk_error *error) {
    if (!program->name || !*program->name || strlen(program->name) >= RTK_MAX_TEXT ||
        (program->build && strlen(program->build) >= RTK_MAX_TEXT))
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "a recording needs the program's name, and it and the build may have %d bytes",
                        RTK_MAX_TEXT - 1);
    return program->tick_rate <= RTK_MAX_FILE_TICK_RATE ||
           rtk_fail(error, RTK_ERROR_LIMIT, "a recording may have %d ticks a second", RTK_MAX_FILE_TICK_RATE);
}

static bool write_header(rtk_writer *writer, const rtk_program *program, const rtk_sim *sim,
                         int64_t base_tick) {
    rtk_packer *out = rtk_record_begin(&writer->records, RTK_RECORD_HEADER);
    rtk_put_text(out, program->name);
    rtk_put_text(out, program->build);
    rtk_put_fixed(out, rtk_code_identity(sim), 8);
    rtk_put_fixed(out, rtk_sim_hash_regions(sim, true), 8);
    rtk_put_fixed(out, program->seed, 8);
    rtk_put(out, writer->tick_rate);
    rtk_put(out, (uint64_t)base_tick);
    return rtk_schema_write(out, sim, &writer->records.error) && rtk_record_end(&writer->records);
}

static bool end_with_image(rtk_writer *writer, const rtk_snapshot *state) {
    rtk_record_writer *records = &writer->records;
    const bool written = rtk_records_are_fine(records) &&
                         rtk_image_write(&records->record, state, RTK_MAX_STATE, &records->error) &&
                         rtk_record_end(records);
    writer->keyframe_bytes = records->record.bytes.count;
    return written;
}

static bool create_outline(rtk_writer *writer, const rtk_allocator *allocator) {
    writer->outline = rtk_journal_create(allocator, writer->base_tick, RTK_JOURNAL_OUTLINE);
    return writer->outline || rtk_fail_memory(&writer->records.error, "a recorder");
}

bool rtk_writer_open(rtk_writer *writer, const rtk_file_desc *desc, const rtk_sim *sim, int64_t base_tick,
                     const rtk_allocator *allocator) {
    *writer =
        (rtk_writer){.tick_rate = desc->program.tick_rate ? desc->program.tick_rate : RTK_DEFAULT_TICK_RATE,
                     .keyframe_cap = desc->keyframe_cap ? desc->keyframe_cap : RTK_DEFAULT_KEYFRAME_CAP,
                     .base_tick = base_tick,
                     .most_effort = RTK_MOST_EFFORT,
                     .run_end = base_tick,
                     .written_tick = base_tick,
                     .keyframe_tick = base_tick};

    rtk_record_writer *records = &writer->records;
    rtk_snapshot state = {.allocator = *allocator};
    const bool opened =
        check_program(&desc->program, &records->error) && rtk_check_base_tick(base_tick, &records->error) &&
        create_outline(writer, allocator) && rtk_snapshot_view(&state, sim, &records->error) &&
        rtk_records_create(records, desc->path, desc->replace, allocator) &&
        write_header(writer, &desc->program, sim, base_tick) && rtk_record_begin(records, RTK_RECORD_BASE) &&
        end_with_image(writer, &state);
    rtk_snapshot_free(&state);
    return opened;
}

bool rtk_writer_close(rtk_writer *writer, rtk_error *error) {
    rtk_journal_destroy(writer->outline);
    return rtk_records_close(&writer->records, error);
}

void rtk_writer_run(rtk_writer *writer, int64_t tick, uint64_t hash, const uint16_t *earlier, size_t count) {
    rtk_packer *out = rtk_record_begin(&writer->records, RTK_RECORD_TICKS);
    rtk_put(out, (uint64_t)(tick - writer->base_tick));
    rtk_put_fixed(out, hash, 8);
    rtk_put_bytes(out, earlier, count * sizeof *earlier);
    rtk_record_end(&writer->records);
    writer->written_tick = tick;
}

void rtk_writer_flush(rtk_writer *writer) {
    if (writer->run_length)
        rtk_writer_run(writer, writer->run_end, writer->last_hash, writer->run, writer->run_length - 1);
    writer->run_length = 0;
}

void rtk_writer_hash(rtk_writer *writer, int64_t tick, uint64_t hash) {
    if (tick != writer->run_end + 1) rtk_writer_flush(writer);
    writer->run[writer->run_length++] = (uint16_t)hash;
    writer->run_end = tick;
    writer->last_hash = hash;
    if (writer->run_length == RTK_MAX_RUN || tick < writer->written_tick ||
        tick - writer->written_tick >= writer->tick_rate)
        rtk_writer_flush(writer);
}

bool rtk_write_operation(rtk_record_writer *records, const rtk_operation *operation, int64_t base_tick) {
    rtk_operation from_base = *operation;
    rtk_operation_shift(&from_base, -base_tick);

    const bool is_event = operation->type == RTK_OP_EVENT;
    rtk_packer *out = rtk_record_begin(records, is_event ? RTK_RECORD_EVENT : RTK_RECORD_CHANGE);
    rtk_put(out, (uint64_t)from_base.tick);
    if (is_event) {
        rtk_put(out, operation->event.type);
        rtk_put(out, operation->event.source);
        rtk_put_bytes(out, operation->event.data, operation->event.size);
    } else {
        rtk_put(out, operation->type);
        rtk_put(out, operation->number);
        rtk_put(out, (uint64_t)from_base.end);
        rtk_put_text(out, operation->name);
    }
    return rtk_record_end(records);
}

/* Whether a reader will take the operation, even from a file that ends just after it. */
static bool is_readable(rtk_writer *writer, const rtk_operation *operation) {
    rtk_error *error = &writer->records.error;
    if (!rtk_records_are_fine(&writer->records)) return false;
    if (operation->event.size > RTK_MAX_PAYLOAD)
        return rtk_fail(error, RTK_ERROR_LIMIT, "a recorded event may have %d bytes", RTK_MAX_PAYLOAD);
    return rtk_journal_apply(writer->outline, operation, error) &&
           (rtk_journal_effort(writer->outline) <= writer->most_effort + writer->records.offset ||
            rtk_fail(error, RTK_ERROR_LIMIT, "a recording cannot move among so many branches so often"));
}

bool rtk_writer_operation(void *user, const rtk_operation *operation) {
    rtk_writer *writer = user;
    const bool is_event = operation->type == RTK_OP_EVENT;
    /* A hash belongs to the branch that is active when it is read, and to the events before it. Those that
     * wait at a pop are from before the event's tick. */
    if (is_event ? operation->tick <= writer->run_end : operation->type != RTK_OP_POP)
        rtk_writer_flush(writer);
    if (!is_readable(writer, operation)) return false;
    return rtk_write_operation(&writer->records, operation, writer->base_tick);
}

void rtk_writer_extend(rtk_writer *writer, int64_t end) {
    if (end > rtk_journal_get_status(writer->outline).end)
        rtk_writer_operation(writer, &(rtk_operation){.type = RTK_OP_EXTEND, .tick = end});
}

/* Keyframes fall on round ticks, so that two runs of one game have some in common. */
static bool is_round_tick(const rtk_writer *writer, int64_t tick) {
    int64_t grid = 1;
    while (4 * grid <= tick - writer->keyframe_tick) grid *= 2;
    return (tick - writer->base_tick) % grid == 0;
}

bool rtk_writer_wants_keyframe(rtk_writer *writer, int64_t tick, size_t state_size, double ns) {
    writer->keyframe_debt_ns += ns;
    writer->keyframe_tick = RTK_MIN(writer->keyframe_tick, tick);
    const double seconds = (double)(tick - writer->keyframe_tick) / writer->tick_rate;
    const bool is_slow_to_seek =
        writer->keyframe_debt_ns >= KEYFRAME_NS && (ns >= KEYFRAME_NS || is_round_tick(writer, tick));
    /* A small state gets them more often than seeks need, to name the fields that a changed rule affects. */
    return (is_slow_to_seek || (state_size <= SMALL_STATE && seconds >= SMALL_STATE_SECONDS)) &&
           (double)writer->keyframe_bytes <= (double)writer->keyframe_cap * seconds / 60;
}

void rtk_writer_keyframe(rtk_writer *writer, int64_t tick, const rtk_snapshot *state) {
    rtk_writer_flush(writer);
    rtk_put(rtk_record_begin(&writer->records, RTK_RECORD_KEYFRAME), (uint64_t)(tick - writer->base_tick));
    end_with_image(writer, state);
    writer->keyframe_tick = tick;
    writer->keyframe_debt_ns = 0;
}
