/* What goes into each record, and how often keyframes do. Ticks are the user's until they are packed. */
#ifndef RETICK_SRC_WRITER_H
#define RETICK_SRC_WRITER_H

#include <retick/recording.h>

#include "recording/records.h"
#include "state/snapshot.h"
#include "timeline/operations.h"

enum { RTK_MAX_RUN = 1024, RTK_MAX_FILE_TICK_RATE = 100000 };

/* In steps through the tree of branches, besides one for each byte of the file. A few seconds' worth, which
 * real play does not come near. */
#define RTK_MOST_EFFORT (UINT64_C(1) << 28)

/* A failure sticks in `records`. */
typedef struct {
    rtk_record_writer records;
    int64_t base_tick;
    uint32_t tick_rate;
    size_t keyframe_cap;

    /* The log that a reader will build, but for payloads. What it cannot take is not written. */
    rtk_journal *outline;
    uint64_t most_effort; /* RTK_MOST_EFFORT, unless a test lowers it */

    /* Hashes of consecutive ticks that are not written yet. */
    uint16_t run[RTK_MAX_RUN];
    size_t run_length;
    int64_t run_end;
    uint64_t last_hash;
    int64_t written_tick; /* of the last hash in the file */

    int64_t keyframe_tick;
    size_t keyframe_bytes;
    double keyframe_debt_ns; /* simulation since then */
} rtk_writer;

/* Creates the file, with its header and with the simulation's present state as the base. It must stay in
 * place, and be closed even if this fails. */
bool rtk_writer_open(rtk_writer *writer, const rtk_file_desc *desc, const rtk_sim *sim, int64_t base_tick,
                     const rtk_allocator *allocator);

/* False if anything has failed. What was never published is removed. */
bool rtk_writer_close(rtk_writer *writer, rtk_error *error);

/* Writes one record, and does not check that a reader will take it. */
bool rtk_write_operation(rtk_record_writer *records, const rtk_operation *operation, int64_t base_tick);

/* An rtk_operation_sink. */
bool rtk_writer_operation(void *writer, const rtk_operation *operation);
/* Makes the active branch run to `end`, unless it does already. */
void rtk_writer_extend(rtk_writer *writer, int64_t end);
/* The hash of a tick's final state, without its constant regions. */
void rtk_writer_hash(rtk_writer *writer, int64_t tick, uint64_t hash);
void rtk_writer_flush(rtk_writer *writer);
/* A whole record at once, with the short hashes of the ticks just before. */
void rtk_writer_run(rtk_writer *writer, int64_t tick, uint64_t hash, const uint16_t *earlier, size_t count);

/* `ns` is what the ticks since the last call have cost. */
bool rtk_writer_wants_keyframe(rtk_writer *writer, int64_t tick, size_t state_size, double ns);
void rtk_writer_keyframe(rtk_writer *writer, int64_t tick, const rtk_snapshot *state);

#endif
