/* The inside of a timeline, for this folder alone. Ticks here count from the base, as in the log and the
 * cache, which keep them in 32 bits. Those of operations.h are the user's. */
#ifndef RETICK_SRC_TIMELINE_H
#define RETICK_SRC_TIMELINE_H

#include "timeline/cache.h"
#include "timeline/effects.h"
#include "timeline/operations.h"

/* How idle refilling is getting on at one place. */
typedef struct {
    int64_t tick;
    uint64_t travels; /* with the tick, this tells the place from any other */
    int64_t rung;     /* the one that was missing after the latest stretch of work, or 0 */
    int64_t gap;      /* the ticks from the nearest checkpoint to it */
    int setbacks;     /* the stretches that left neither of those lower */
} rtk_idle_progress;

struct rtk_timeline {
    rtk_timeline_desc desc;
    uint64_t constant_hash;
    size_t log_bytes;
    rtk_event_log log;
    rtk_cache cache;
    struct {
        rtk_keyframe_source source;
        /* They are of this branch, as it was before the tick `limit`. With a limit of 0 there are none. */
        uint32_t branch;
        int64_t limit;
    } keyframes;
    rtk_stepper stepper; /* optional */
    rtk_effects effects;
    rtk_listener collector;

    rtk_position at;
    bool state_is_valid;  /* the simulation holds the state at `at`; false after a failure */
    int64_t agreed;       /* the latest tick at which the state was known to be that of the first run */
    double refill_credit; /* ticks that reverse play has earned for the ladder */
    int64_t simulated_ticks;
    rtk_idle_progress idle;
    uint64_t travels;
    uint64_t restores; /* counts the changes of state that `stepper` did not make */
    uint32_t detours;  /* in progress */
    int64_t untried;   /* from this tick on, the keyframes' branch may crash; see rtk_timeline_tried_end() */
    bool busy;         /* inside a call to the simulation or the listener */
    bool diverged, outgrown;
    bool skips_comparing; /* checkpoints are not compared, since the checker is doing that better */
    bool is_unreadable;   /* the latest rtk_timeline_may_read() failed */
};

/* After a tick at or past `untried` has run with all its events. Fails if memory runs out. */
bool rtk_timeline_note_tried(rtk_timeline *timeline, rtk_error *error);

/* This `tick` is the user's. `verb` completes "cannot ... tick 5". */
bool rtk_timeline_check_tick(const rtk_timeline *timeline, const rtk_log_branch *branch, int64_t tick,
                             const char *verb, rtk_error *error);
/* Fails if the tick is final. */
bool rtk_timeline_check_open(const rtk_timeline *timeline, int64_t tick, rtk_error *error);
bool rtk_timeline_append(rtk_timeline *timeline, int64_t tick, const rtk_event *event, rtk_error *error);

rtk_moment rtk_timeline_moment(const rtk_timeline *timeline, rtk_position at);
void rtk_timeline_begin_effects(rtk_timeline *timeline);
/* The collector's `hear`. */
void rtk_timeline_collect_effect(void *user, const rtk_effect *effect);
/* Gives `succeeded`, unless memory for the effects ran out. */
bool rtk_timeline_settle_effects(rtk_timeline *timeline, bool succeeded, rtk_error *error);
void rtk_timeline_deliver_effects(rtk_timeline *timeline);

/* Runs the next tick and its events as one that the user sees. */
bool rtk_timeline_play_tick(rtk_timeline *timeline, rtk_error *error);
/* Applies the events of the current tick that are still to come. */
bool rtk_timeline_apply_events(rtk_timeline *timeline, bool shown, rtk_error *error);

/* Goes to `tick`, or as far as it gets in `ns` after restoring. */
bool rtk_timeline_travel(rtk_timeline *timeline, int64_t tick, int64_t ns, rtk_error *error);

/* One spell of simulating towards the rungs that are missing behind `focus`. */
typedef struct {
    int64_t focus;
    int64_t quota;    /* the ticks that are left; 0 once the time is up */
    int64_t ns;       /* limits the time too, since past ticks may cost far more than recent ones */
    int64_t deadline; /* that long after the first restore */
    bool has_begun;
} rtk_refill;

/* Simulates towards a missing rung, and leaves the state wherever that ends, with a checkpoint there. */
bool rtk_timeline_refill(rtk_timeline *timeline, rtk_refill *refill, int64_t rung, rtk_error *error);

/* After a failure: goes back to `tick` if it can, or leaves that to the next call. Always false. */
bool rtk_timeline_recover(rtk_timeline *timeline, int64_t tick);

/* NULL, with an error, if there is none or it was deleted. */
rtk_log_branch *rtk_timeline_find_branch(const rtk_timeline *timeline, uint32_t number, rtk_error *error);
/* Changes the branch and tells nobody. Gives the last tick that both ran. */
int64_t rtk_timeline_follow(rtk_timeline *timeline, uint32_t number);

#endif
