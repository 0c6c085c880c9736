/* The inside of a recorder. */
#ifndef RETICK_SRC_RECORDER_H
#define RETICK_SRC_RECORDER_H

#include "recording/writer.h"
#include "timeline/operations.h"

enum { RTK_MOST_HELD = 512 };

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
    rtk_snapshot view;
    int64_t origin;  /* the file's base */
    uint32_t branch; /* the active one, as observers were told; a switch or a detour may be trying another */
    int64_t hashed_tick, visited_tick;
    bool has_branched; /* otherwise every tick after `visited_tick` is new to the file */
    double hash_ns;
    bool reported;

    bool only_final;
    int64_t written_end;     /* the last final tick in the file, or the one before its base */
    uint32_t written_branch; /* whose ticks those are */
    int64_t shared_tick;     /* between that and the active branch, if it is another */
    rtk_held_hash held[RTK_MOST_HELD];
    int64_t held_keyframe; /* its tick, or -1 */
    bool has_keyframe;     /* of that tick, as the active branch now has it */
    rtk_snapshot keyframe;
};

/* Tells of a failed write, once. */
void rtk_recorder_report(rtk_recorder *recorder);

/* The observer's `changed`, `leaving` and `finalized`, with `only_final`. */
void rtk_recorder_revise(void *user, const rtk_operation *operation, int64_t reached);
void rtk_recorder_hold(void *user);
void rtk_recorder_release(void *user);

#endif
