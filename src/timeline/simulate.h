/* Running ticks and events forwards from the state in hand. Every call to the simulation's rules is made
 * here. After a failure the state is invalid, and the caller recovers. */
#ifndef RETICK_SRC_TIMELINE_SIMULATE_H
#define RETICK_SRC_TIMELINE_SIMULATE_H

#include "timeline/checkpoint.h"

/* Applies the events of the current tick that are still to come. */
bool rtk_timeline_apply_events(rtk_timeline *timeline, bool is_shown, rtk_error *error);
/* Runs the next tick, and leaves its events still to come. */
bool rtk_timeline_begin_tick(rtk_timeline *timeline, rtk_error *error);
/* Runs the next tick and its events as one that the user sees. */
bool rtk_timeline_play_tick(rtk_timeline *timeline, rtk_error *error);
/* Runs to the end of `tick`, or of an earlier one if the deadline passes. */
bool rtk_timeline_run_until(rtk_timeline *timeline, int64_t tick, int64_t deadline, rtk_run_purpose purpose,
                            rtk_error *error);

#endif
