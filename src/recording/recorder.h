/* The inside of a recorder. */
#ifndef RETICK_SRC_RECORDER_H
#define RETICK_SRC_RECORDER_H

#include "recording/writer.h"
#include "timeline/timeline.h"

enum { RTK_MOST_HELD = 512 };

typedef struct {
    bool is_set;
    int64_t tick;
    uint64_t hash;
} rtk_held_hash;

struct rtk_recorder {
    rtk_timeline *timeline;
    rtk_writer writer;
    rtk_observer observer;
    rtk_snapshot view;
    int64_t origin;      /* the timeline's tick that is the file's 0 */
    int64_t written_end; /* of the active branch */
    int64_t hashed_tick, visited_tick;
    bool has_branched; /* otherwise every tick after `visited_tick` is new to the file */
    double hash_ns;
    bool reported;

    bool only_final;
    rtk_held_hash held[RTK_MOST_HELD];
    int64_t held_keyframe; /* its tick, or -1 */
    rtk_snapshot keyframe;
};

/* Tells of a failed write, once. */
void rtk_recorder_report(rtk_recorder *recorder);

/* The observer's `leaving` and `finalized`, with `only_final`. */
void rtk_recorder_hold(void *user);
void rtk_recorder_release(void *user);

#endif
