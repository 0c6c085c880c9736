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
    rtk_seeds seeds;
    rtk_stepper stepper; /* optional */
    rtk_effects effects;
    rtk_listener collector;

    rtk_position at;
    bool sound;           /* the simulation holds the state at `at`; false after a failure */
    int64_t agreed;       /* the latest tick at which the state was known to be that of the first run */
    double refill_credit; /* ticks that reverse play has earned for the ladder */
    int64_t simulated_ticks;
    rtk_idle_progress idle;
    uint64_t travels;
    uint64_t restores; /* counts the changes of state that `stepper` did not make */
    uint32_t detours;  /* in progress */
    int64_t untried;   /* from this tick on, the seeds' branch may crash; see rtk_timeline_tried_end() */
    bool busy;         /* inside a call to the simulation or the listener */
    bool diverged, outgrown;
    bool skips_comparing; /* checkpoints are not compared, since the checker is doing that better */
    bool is_unreadable;   /* the latest rtk_timeline_may_read() failed */
};

/* As rtk_timeline_create(), but the base is `base_tick` even where the state counts otherwise. A replay must
 * number its ticks as its file does. */
bool rtk_timeline_create_at_base(const rtk_timeline_desc *desc, rtk_timeline **timeline, rtk_error *error);

bool rtk_check_base_tick(int64_t tick, rtk_error *error);

/* Fails if the timeline is being called from its own simulation or listener. */
bool rtk_timeline_may_change(const rtk_timeline *timeline, rtk_error *error);
/* The same, and mends the state if an earlier failure left it unsound. */
bool rtk_timeline_enter(rtk_timeline *timeline, rtk_error *error);

/* Runs `before_capture` for a look at the state that nobody asked for, such as a checkpoint. No call can fail
 * for that, so the reporter hears of the error. */
bool rtk_timeline_may_read(rtk_timeline *timeline);

/* The active branch's last tick that is known not to crash. Only the user takes the timeline past it. */
int64_t rtk_timeline_tried_end(const rtk_timeline *timeline);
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
/* Leaves the events of that tick still to come. */
bool rtk_timeline_restore_base(rtk_timeline *timeline, rtk_error *error);
/* Goes to the base, and applies its events. */
bool rtk_timeline_restart(rtk_timeline *timeline, rtk_error *error);
/* Runs every tick from here to `tick`, whatever checkpoints lie between. */
bool rtk_timeline_run_to(rtk_timeline *timeline, int64_t tick, rtk_error *error);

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
/* The time `ns` from now, or RTK_NO_DEADLINE if that is out of reach. */
int64_t rtk_timeline_deadline(const rtk_timeline *timeline, int64_t ns);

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
