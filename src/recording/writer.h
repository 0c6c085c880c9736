/* What goes into each record, and how often keyframes do. Ticks are the user's until they are packed.
 *
 * A failure sticks in `records`, and nothing is written after it. */
#ifndef RETICK_SRC_WRITER_H
#define RETICK_SRC_WRITER_H

#include <retick/recording.h>

#include "recording/record_writer.h"
#include "recording/waiting.h"
#include "state/snapshot.h"
#include "timeline/operations.h"

enum { RTK_MAX_HASH_RUN = 1024 };

typedef struct {
    rtk_record_writer records;
    int64_t base_tick;
    uint32_t tick_rate;
    size_t keyframe_cap;

    /* The log that a reader will build, but for payloads. What it cannot take is not written. */
    rtk_journal *outline;
    uint64_t max_effort; /* RTK_MAX_EFFORT, unless a test lowers it */

    rtk_waiting waiting;
    bool is_changing_waiting; /* a record of such changes is being packed */
    bool owes_extension;      /* events have been confirmed here, which a reader may still have waiting */
    int64_t reached_tick;     /* as the file last said */

    /* The hashes of consecutive ticks wait here, and share one record. Only the last keeps all its bits. */
    uint16_t run[RTK_MAX_HASH_RUN];
    size_t run_length;
    int64_t run_end; /* the tick of the last */
    uint64_t last_hash;
    int64_t written_tick; /* of the last hash in the file */

    /* The last keyframe, or else the base. */
    int64_t keyframe_tick;
    size_t keyframe_bytes;
    double ns_since_keyframe; /* of simulation */
} rtk_writer;

/* Creates the file, with its header and with the simulation's present state as the base. The writer must stay
 * in place, and be closed even if this fails. */
bool rtk_writer_open(rtk_writer *writer, const rtk_file_desc *desc, const rtk_sim *sim, int64_t base_tick,
                     const rtk_allocator *allocator);
/* False if anything has failed. A file that was never published is removed. */
bool rtk_writer_close(rtk_writer *writer, rtk_error *error);

/* The log. */

/* Writes one record, and does not check that a reader will take it. */
bool rtk_write_operation(rtk_record_writer *records, const rtk_operation *operation, int64_t base_tick);
/* Checks that first. It is an rtk_operation_sink. */
bool rtk_writer_operation(void *writer, const rtk_operation *operation);
/* Makes the active branch run to `end`, unless it does already. */
void rtk_writer_extend(rtk_writer *writer, int64_t end);

/* Waiting events; see waiting.h. Changes share one record, so end them before writing anything else. */

void rtk_writer_insert_waiting(rtk_writer *writer, size_t depth, int64_t tick, const rtk_event *event);
void rtk_writer_remove_waiting(rtk_writer *writer, size_t depth);
void rtk_writer_end_waiting(rtk_writer *writer);
/* Says that `tick` has run, if a replay might otherwise stop short of a crash in the next. */
void rtk_writer_reach(rtk_writer *writer, int64_t tick);
/* Moves the waiting events through `tick` into the log. That takes no record: a reader learns it from the
 * next hash or extension. */
void rtk_writer_confirm(rtk_writer *writer, int64_t tick);

/* Hashes. Each is of a tick's state after its events, without the constant regions. */

/* The hash waits for up to a second of ticks. */
void rtk_writer_hash(rtk_writer *writer, int64_t tick, uint64_t hash);
/* Writes the hashes that are waiting. */
void rtk_writer_flush(rtk_writer *writer);
/* A whole record at once, with the short hashes of the ticks just before. */
void rtk_writer_hash_run(rtk_writer *writer, int64_t tick, uint64_t hash, const uint16_t *earlier,
                         size_t count);

/* Keyframes. */

/* `ns` is what the ticks since the last call have cost. */
bool rtk_writer_wants_keyframe(rtk_writer *writer, int64_t tick, size_t state_size, double ns);
void rtk_writer_keyframe(rtk_writer *writer, int64_t tick, const rtk_snapshot *state);
/* As a keyframe does. It is for one that could not be made, so that the next is not tried at once. */
void rtk_writer_restart_keyframe_interval(rtk_writer *writer, int64_t tick);

#endif
