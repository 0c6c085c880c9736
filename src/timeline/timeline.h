/* The inside of a timeline. Ticks count from the base. */
#ifndef RETICK_SRC_TIMELINE_H
#define RETICK_SRC_TIMELINE_H

#include "state/snapshot.h"
#include "timeline/cache.h"
#include "timeline/effects.h"

#define RTK_NO_DEADLINE INT64_MAX
#define RTK_MAX_BASE_TICK (INT64_MAX / 4)

/* States from outside that a seek may start from, such as a file's keyframes. Each follows its tick's events.
 */
typedef struct {
    /* The latest at or before `tick`, or -1. */
    int64_t (*nearest)(void *user, int64_t tick);
    bool (*load)(void *user, int64_t tick, rtk_error *error);
    void *user;
    /* They are of this branch, as it was before the tick `limit`. */
    uint32_t branch;
    int64_t limit;
} rtk_seeds;

/* Runs ticks and events in the timeline's place, as rtk_sim_step() does. */
typedef struct {
    void (*step)(void *user, const rtk_event *event, const rtk_step *step);
    void *user;
} rtk_stepper;

struct rtk_timeline {
    rtk_timeline_desc desc;
    uint64_t constant_hash;
    size_t log_bytes;
    rtk_event_log log;
    rtk_cache cache;
    rtk_seeds seeds;
    rtk_stepper stepper; /* optional */
    rtk_effects effects;
    rtk_listener collector;

    rtk_position at;
    bool sound;           /* the simulation holds the state at `at`; false after a failure */
    int64_t agreed;       /* the latest tick at which the state was known to be that of the first run */
    double refill_credit; /* ticks that reverse play has earned for the ladder */
    int64_t simulated_ticks;
    uint64_t travels, restores;
    uint32_t detours; /* in progress */
    int64_t untried;  /* from this tick on a replay may crash, so only the user goes there */
    bool busy;        /* inside a call to the simulation or the listener */
    bool diverged, outgrown;
};

/* As rtk_timeline_create(), but the base is `base_tick` even where the state counts otherwise. A replay must
 * number its ticks as its file does. */
bool rtk_timeline_create_at_base(const rtk_timeline_desc *desc, rtk_timeline **timeline, rtk_error *error);

bool rtk_check_base_tick(int64_t tick, rtk_error *error);

/* Fails if the timeline is being called from its own simulation or listener. */
bool rtk_timeline_may_change(const rtk_timeline *timeline, rtk_error *error);
/* The same, and mends the state if an earlier failure left it unsound. */
bool rtk_timeline_enter(rtk_timeline *timeline, rtk_error *error);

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
/* Leaves the events of that tick still to come. */
bool rtk_timeline_restore_base(rtk_timeline *timeline, rtk_error *error);
/* Goes to the base, and applies its events. */
bool rtk_timeline_restart(rtk_timeline *timeline, rtk_error *error);
/* Runs every tick from here to `tick`, whatever checkpoints lie between. */
bool rtk_timeline_run_to(rtk_timeline *timeline, int64_t tick, rtk_error *error);
/* Simulates towards the rungs that are missing behind `focus`, and leaves the state wherever that ends. The
 * quota is in ticks. It gives up `ns` after its first restore, since past ticks may cost far more than recent
 * ones. */
bool rtk_timeline_refill(rtk_timeline *timeline, int64_t focus, int64_t quota, int64_t ns, rtk_error *error);
/* After a failure: goes back to `tick` if it can, or leaves that to the next call. Always false. */
bool rtk_timeline_recover(rtk_timeline *timeline, int64_t tick);

/* The active branch's ticks below this are those of the seeds. */
int64_t rtk_timeline_seeded_until(const rtk_timeline *timeline);

/* Changes the branch and tells nobody. Gives the last tick that both ran. */
int64_t rtk_timeline_follow(rtk_timeline *timeline, uint32_t number);

typedef struct {
    rtk_timeline *timeline;
    rtk_snapshot state;
    rtk_position at;
    int64_t agreed;
    uint32_t branch;
} rtk_detour;

/* Until it ends, the caller may travel and follow other branches, but not change the log. */
bool rtk_detour_begin(rtk_detour *detour, rtk_timeline *timeline, rtk_error *error);
/* Gives `succeeded`, unless the way back fails. */
bool rtk_detour_end(rtk_detour *detour, bool succeeded, rtk_error *error);

#endif
