/* What the user has asked of time: a direction and a speed, holds, and wishes that are yet to be carried out.
 * It only reads the timeline; frame.c moves that to match. */
#ifndef RETICK_SRC_PLAYHEAD_H
#define RETICK_SRC_PLAYHEAD_H

#include <retick/player.h>

#include "player/pacer.h"

#define RTK_NO_TICK INT64_C(-1)

typedef enum { RTK_BACKWARD = -1, RTK_STILL, RTK_FORWARD } rtk_direction;

typedef struct {
    const rtk_timeline *timeline;
    bool is_locked; /* in a match: always live */

    rtk_direction direction;
    int speed;                        /* in eighths */
    rtk_hold hold;                    /* overrides the direction while it lasts */
    bool is_held[RTK_HOLD_SCRUB + 1]; /* when `hold` ends, another of these takes over */
    bool resumes_after_hold;
    int64_t rewind_limit; /* backward motion stops here */
    rtk_marks marks;

    int64_t replay_end;       /* no input is recorded before it; RTK_NO_TICK once the user has taken over */
    bool stops_at_replay_end; /* it pauses there, once */

    /* Wishes, which a frame clears as it carries them out, in this order. */
    bool wants_branch;
    uint32_t branch;
    int64_t target;     /* or RTK_NO_TICK */
    int64_t seek_began; /* where the seek in progress first got to, or RTK_NO_TICK */
    bool wants_resume;
    int64_t new_ticks; /* to make past the end */
} rtk_playhead;

/* Live, at normal speed. */
rtk_playhead rtk_playhead_on(const rtk_timeline *timeline);

/* The tick that the user is at, or on the way to. */
int64_t rtk_playhead_destination(const rtk_playhead *playhead);
/* A seek, or a step past the end, has yet to be completed. */
bool rtk_playhead_is_on_the_way(const rtk_playhead *playhead);
/* Which way time moves once the wishes are met. */
rtk_direction rtk_playhead_motion(const rtk_playhead *playhead);
bool rtk_playhead_is_live(const rtk_playhead *playhead);

/* It plays forwards, with no hold, loop or wish, and no end of a replay to stop at. */
static inline bool rtk_playhead_only_plays(const rtk_playhead *playhead) {
    return playhead->direction == RTK_FORWARD && playhead->hold == RTK_HOLD_NONE && !playhead->marks.is_set &&
           !playhead->wants_branch && playhead->target == RTK_NO_TICK && !playhead->wants_resume &&
           !playhead->new_ticks && !playhead->stops_at_replay_end;
}

/* These are the player's public functions of the same names. */
void rtk_playhead_play(rtk_playhead *playhead, rtk_direction direction);
void rtk_playhead_seek(rtk_playhead *playhead, int64_t tick);
void rtk_playhead_step(rtk_playhead *playhead, int64_t ticks);
void rtk_playhead_switch(rtk_playhead *playhead, uint32_t branch, int64_t tick);
void rtk_playhead_resume(rtk_playhead *playhead);
void rtk_playhead_hold(rtk_playhead *playhead, rtk_hold hold, bool is_held);
void rtk_playhead_mark(rtk_playhead *playhead, rtk_marks marks);

/* Pauses where the timeline is, and forgets every wish and hold. */
void rtk_playhead_halt(rtk_playhead *playhead);
/* The user has changed history, so what follows is no longer a replay. */
void rtk_playhead_take_over(rtk_playhead *playhead);
/* Before a tick is played: at the end of a stretch, wishes for its first tick, and gives true. */
bool rtk_playhead_loop(rtk_playhead *playhead);
/* After time has moved: pauses at the end of a replay. */
void rtk_playhead_note_arrival(rtk_playhead *playhead);

#endif
