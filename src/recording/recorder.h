/* The inside of a recorder, which observes a timeline and passes what happens to a writer.
 *
 * record_past.h writes what the timeline has already. From then on, record_live.h writes each change at once,
 * or record_final.h writes each tick when it is final, and until then keeps its events waiting in the file by
 * record_waiting.h. record.c has the public functions that join them. */
#ifndef RETICK_SRC_RECORDER_H
#define RETICK_SRC_RECORDER_H

#include "recording/writer.h"
#include "timeline/operations.h"

enum { RTK_MAX_HELD_HASHES = 512 };

typedef struct {
    bool is_set;
    int64_t tick;
    uint64_t hash;
} rtk_held_hash;

struct rtk_recorder {
    rtk_timeline *timeline;
    const rtk_sim *sim;
    rtk_writer writer;
    rtk_observer observer;
    rtk_snapshot view; /* of the simulation */
    int64_t base_tick; /* the file's, which may be later than the timeline's */
    uint32_t branch; /* the active one, as observers were told; a switch or a detour may be trying another */
    int64_t visited_tick; /* the last whose state was considered for a hash or a keyframe */
    bool has_reported_failure, has_reported_lost_keyframe;
    bool only_final;
    bool is_ahead; /* it began before these rules had run the log */

    /* For record_live.c. */
    int64_t hashed_tick;
    double hash_ns;    /* what the last hash of a large state cost */
    bool has_branched; /* otherwise every tick after `visited_tick` is new to the file */

    /* For record_final.c. */
    int64_t written_end;        /* the last final tick in the file, or the one before its base */
    uint32_t written_branch;    /* whose ticks those are */
    int64_t shared_tick;        /* between that and the active branch, if it is another */
    size_t first_changed_event; /* of the active branch, since the waiting ones were written; or SIZE_MAX */
    bool ends_in_failure;       /* the file's active branch runs past `written_end`, to a step that failed */
    rtk_held_hash held_hashes[RTK_MAX_HELD_HASHES]; /* a ring, by tick */
    int64_t held_keyframe_tick;                     /* or -1 */
    bool has_held_keyframe;                         /* of that tick, as the active branch now has it */
    rtk_snapshot held_keyframe;
};

/* It has no file yet. NULL if memory runs out. */
rtk_recorder *rtk_recorder_create(rtk_timeline *timeline, int64_t base_tick, bool only_final);
/* Closes the file too. False if any write has failed. */
bool rtk_recorder_destroy(rtk_recorder *recorder, rtk_error *error);

/* The last tick that belongs in a file; the one before the base if none is final yet. */
int64_t rtk_last_tick_to_record(const rtk_timeline *timeline, bool only_final);

static inline int64_t rtk_recorder_now(const rtk_recorder *recorder) {
    return rtk_clock_now(&rtk_timeline_get_desc(recorder->timeline)->clock);
}

static inline bool rtk_recorder_is_fine(const rtk_recorder *recorder) {
    return rtk_records_are_fine(&recorder->writer.records);
}

/* As rtk_writer_wants_keyframe(), for the present state, whose shared regions have `size` bytes. */
bool rtk_recorder_wants_keyframe(rtk_recorder *recorder, int64_t tick, size_t size, double ns);
/* Adds what a heap's `save` writes to a keyframe of the present. If that fails, the recording goes on without
 * this keyframe, and the reporter hears of it the first time. */
bool rtk_recorder_pack_keyframe(rtk_recorder *recorder, rtk_snapshot *state, int64_t tick);

/* Tells the timeline's reporter that a write has failed, unless it has done so before. */
void rtk_recorder_report_failure(rtk_recorder *recorder);

static inline void rtk_recorder_report_any_failure(rtk_recorder *recorder) {
    if (!rtk_recorder_is_fine(recorder)) rtk_recorder_report_failure(recorder);
}

#endif
