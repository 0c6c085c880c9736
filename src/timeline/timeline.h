/* The inside of a timeline. Ticks count from the base. */
#ifndef RETICK_SRC_TIMELINE_H
#define RETICK_SRC_TIMELINE_H

#include <retick/timeline.h>

#include "timeline/cache.h"

#define RTK_NO_DEADLINE INT64_MAX

struct rtk_timeline {
    rtk_timeline_desc desc;
    uint64_t constant_hash;
    size_t log_bytes;
    rtk_event_log log;
    rtk_cache cache;

    rtk_position at;
    bool sound;           /* the simulation holds the state at `at`; false after a failure */
    int64_t agreed;       /* the latest tick at which the state was known to equal a checkpoint */
    double refill_credit; /* ticks that reverse play has earned for the ladder */
    int64_t simulated_ticks;
    bool busy; /* inside a call to the simulation */
    bool diverged, outgrown;
};

/* Fails if the timeline is being called from its own simulation. Otherwise mends the state, if an
 * earlier failure left it unsound. */
bool rtk_timeline_enter(rtk_timeline *timeline, rtk_error *error);

/* Runs the next tick and its events as one that the user sees. */
bool rtk_timeline_play_tick(rtk_timeline *timeline, rtk_error *error);
/* Applies the events of the current tick that are still to come. */
bool rtk_timeline_apply_events(rtk_timeline *timeline, bool shown, rtk_error *error);

/* Goes to `tick`, or as far as the deadline allows. */
bool rtk_timeline_travel(rtk_timeline *timeline, int64_t tick, int64_t deadline, rtk_error *error);
/* Simulates towards the rungs that are missing behind `focus`, and leaves the state wherever that ends. */
bool rtk_timeline_refill(rtk_timeline *timeline, int64_t focus, int64_t quota, rtk_error *error);
/* After a failure: goes back to `tick` if it can, or leaves that to the next call. Always false. */
bool rtk_timeline_recover(rtk_timeline *timeline, int64_t tick);

#endif
