/* The media controls: what the user has asked of time. A loop reads that and moves the timeline. */
#ifndef RETICK_SRC_CONTROLS_H
#define RETICK_SRC_CONTROLS_H

#include <retick/branches.h>
#include <retick/platform.h>

#include "app/pacer.h"

#define RTK_NO_TARGET INT64_C(-1)

typedef enum { RTK_BACKWARD = -1, RTK_STILL, RTK_FORWARD } rtk_direction;
typedef enum { RTK_HOLD_NONE, RTK_HOLD_REWIND, RTK_HOLD_FORWARD, RTK_HOLD_DRAG } rtk_hold;

typedef struct {
    rtk_timeline *timeline;
    uint32_t tick_rate;
    rtk_key keys[RTK_CONTROL_COUNT];
    bool gives_way[RTK_CONTROL_COUNT]; /* the key is the game's while the bar is hidden */
    bool hidden, has_default_keys;
    bool is_inspecting;
    bool is_locked;  /* in a match: always live */
    char notice[64]; /* shown in place of the hint */
    bool is_urgent;  /* and even with no bar */

    rtk_direction direction;
    int speed;
    rtk_hold hold;                /* overrides the direction while it lasts */
    bool held[RTK_HOLD_DRAG + 1]; /* when `hold` ends, another of these takes over */
    bool resume_after_hold;
    int64_t replay_end; /* no input is recorded before it; RTK_NO_TARGET once the user has taken over */
    bool stops_at_end;  /* it pauses there, once */

    /* Requests, which the loop clears as it meets them, in this order. */
    bool wants_bookmark;                /* to be added or removed at the destination */
    int64_t wanted_branch, wanted_tick; /* a branch by number, or RTK_NO_TARGET; and the tick on it */
    int branch_steps;                   /* to newer branches, or to older ones if negative */
    int64_t target;
    int64_t seek_began; /* where the seek in progress first got to, or RTK_NO_TARGET */
    bool wants_resume;
    int64_t wanted_steps; /* new ticks past the end */

    uint32_t (*key_character)(rtk_key key); /* as in rtk_platform */
    rtk_surface surface;
    rtk_vec2 pointer;
} rtk_controls;

void rtk_controls_init(rtk_controls *controls, rtk_timeline *timeline, uint32_t tick_rate);
void rtk_controls_configure(rtk_controls *controls, const rtk_controls_desc *desc);

/* `tick` is where to pause at first, or RTK_NO_TARGET. */
void rtk_controls_open_replay(rtk_controls *controls, int64_t tick, int64_t end, bool stops_at_end);
void rtk_controls_take_over(rtk_controls *controls);
/* After time has moved. */
void rtk_controls_note_arrival(rtk_controls *controls);

static inline bool rtk_controls_are_hidden(const rtk_controls *controls) {
    return controls->hidden && !controls->is_inspecting;
}

/* True if the input was for the controls. */
bool rtk_controls_handle(rtk_controls *controls, const rtk_input *input);
void rtk_controls_press(rtk_controls *controls, rtk_control control);
void rtk_controls_play(rtk_controls *controls, rtk_direction direction);
/* Pauses there. */
void rtk_controls_seek(rtk_controls *controls, int64_t tick);

/* Meets the requests that come before the target, which it may set. True if it changed the branch. A request
 * that fails is reported, and play goes on. */
bool rtk_controls_meet_requests(rtk_controls *controls, const rtk_reporter *reporter);
/* Goes live at once, whatever is held or asked for. */
void rtk_controls_go_live(rtk_controls *controls);

/* Of the ticks that are due, how many one frame can afford to move in this direction. */
int64_t rtk_controls_affordable(const rtk_controls *controls, rtk_direction motion, int64_t due);
rtk_direction rtk_controls_motion(const rtk_controls *controls);
/* The tick that the user is at, or on the way to. */
int64_t rtk_controls_destination(const rtk_controls *controls);
bool rtk_controls_are_live(const rtk_controls *controls);

/* Such as "Paused". */
const char *rtk_controls_mode_name(const rtk_controls *controls);
/* Such as "0:02.28 / 0:05.00  tick 137". */
void rtk_controls_position_text(const rtk_controls *controls, bool brief, char *text, size_t size);
void rtk_controls_speed_text(const rtk_controls *controls, char *text, size_t size);
/* What is printed on the key, as far as the keyboard's layout tells. */
const char *rtk_key_name(const rtk_controls *controls, rtk_key key, char buffer[static 8]);

#endif
