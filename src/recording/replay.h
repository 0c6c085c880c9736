/* A replay is a recording that is attached to a timeline. It compares each tick that the timeline leaves with
 * what the file says of it. start_replay.c makes one, and verify.c runs one to its end. */
#ifndef RETICK_SRC_REPLAY_H
#define RETICK_SRC_REPLAY_H

#include "recording/other_build.h"
#include "recording/recording.h"
#include "timeline/operations.h"

struct rtk_replay {
    rtk_recording *recording;
    rtk_timeline *timeline;
    rtk_observer observer;
    rtk_table_fit tables; /* how this build's relate to the file's */
    /* The file was written by this code with these constants, and no tick has shown otherwise. */
    bool has_same_rules;
    bool is_verifying;

    rtk_snapshot shape;     /* this build's regions, with no data */
    rtk_snapshot view;      /* of the simulation */
    rtk_snapshot keyframe;  /* the last that was read, in the file's tables */
    rtk_snapshot converted; /* one of those two, in the other's tables */

    /* What the comparison has found. A tick is -1 if there is none yet. */
    int64_t last_checked_tick;
    int64_t last_agreed_tick;
    int64_t differing_tick; /* the first that was seen to differ */
    bool is_explained;      /* nothing more will be found */
    rtk_error finding;
};

/* NULL after filling `error`. The caller lets the timeline have its observer. */
rtk_replay *rtk_replay_create(rtk_recording *recording, rtk_timeline *timeline, rtk_error *error);
/* NULL is fine. */
void rtk_replay_free(rtk_replay *replay);

/* Into `converted`, in this build's tables. */
bool rtk_replay_read_keyframe(rtk_replay *replay, const rtk_stamp *keyframe, rtk_error *error);

/* Forgets what the comparison has found. */
void rtk_replay_restart_comparison(rtk_replay *replay);
/* Compares the present tick with the file, which otherwise happens only on leaving it. */
void rtk_recording_compare_present(const rtk_recording *recording);

#endif
