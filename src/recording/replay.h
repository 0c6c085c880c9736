/* A recording that is attached to a timeline. */
#ifndef RETICK_SRC_REPLAY_H
#define RETICK_SRC_REPLAY_H

#include "recording/other_build.h"
#include "recording/recording.h"
#include "timeline/operations.h"

struct rtk_replay {
    rtk_recording *recording;
    rtk_timeline *timeline;
    rtk_observer observer;
    rtk_table_fit tables;
    /* The file was written by this code with these constants, and no tick has shown otherwise. */
    bool same_executable;
    bool verifying;
    rtk_snapshot shape; /* this build's regions, with no data */
    rtk_snapshot view, converted, keyframe;

    int64_t checked;   /* the last tick that was looked at */
    int64_t agreed;    /* the last that was seen to be as recorded, or -1 */
    int64_t differs;   /* the first that was not, or -1 */
    bool is_explained; /* nothing more will be found */
    rtk_error finding;
};

/* Into `converted`. */
bool rtk_replay_read_keyframe(rtk_replay *replay, const rtk_stamp *keyframe, rtk_error *error);
/* An observer's `leaving`. */
void rtk_replay_check(void *user);

/* Compares the present tick with the file, which otherwise happens only on leaving it. */
static inline void rtk_recording_compare_present(const rtk_recording *recording) {
    rtk_replay_check(recording->replay);
}

#endif
