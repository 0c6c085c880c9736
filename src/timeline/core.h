/* The data of a timeline, and the small operations on it that run no tick. It is for this folder alone.
 *
 * Ticks in this folder count from the base, since the log and the cache keep them in 32 bits. Those of the
 * public headers and of operations.h are the user's.
 *
 * A file uses only the rows below its own, and the files after it in its row:
 *
 *     timeline, seek, edit, branches, finalize, detour, transfer    what a caller asks for
 *     refill                                                        rebuilding checkpoints behind the user
 *     travel                                                        bringing the state to any tick
 *     simulate                                                      running ticks forwards
 *     checkpoint, effect_delivery, tried                            what happens as a tick passes
 *     core                                                          this file
 *     cache, effects, journal, export                               the parts, which know no timeline
 *     log_changes, segments, log, bookmarks                         the event log
 *     policy, store, write_watch, effect_list                       what the cache and effects are made of */
#ifndef RETICK_SRC_TIMELINE_CORE_H
#define RETICK_SRC_TIMELINE_CORE_H

#include "timeline/cache.h"
#include "timeline/effects.h"
#include "timeline/log_changes.h"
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
    bool has_history; /* otherwise the cache is empty, and the log has only the present tick's events */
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
    rtk_stepper stepper, timer; /* optional */
    rtk_effects effects;
    rtk_listener collector; /* takes the effects that the simulation emits */

    rtk_position position;
    bool state_is_valid;  /* the simulation holds the state at `position`; false after a failure */
    int64_t agreed;       /* the latest tick at which the state was known to be that of the first run */
    double refill_credit; /* ticks that reverse play has earned for the ladder */
    int64_t simulated_ticks;
    rtk_idle_progress idle;
    uint64_t travels;      /* counts seeks, switches and edits */
    uint64_t restores;     /* counts the changes of state that `stepper` did not make */
    uint32_t detours;      /* in progress */
    int64_t first_untried; /* from this tick on, the keyframes' branch may crash; see tried.h */

    bool is_busy;             /* inside a call to the simulation or the listener */
    bool is_rolling_back;     /* ticks are being run again for a rollback */
    bool is_correcting;       /* the present is being shown again, after an edit */
    bool has_diverged;        /* and that has been reported */
    bool has_outgrown_budget; /* likewise */
    bool skips_comparing;     /* checkpoints are not compared, since the checker is doing that better */
    bool is_unreadable;       /* the latest rtk_timeline_may_read() failed */
};

/* Fails unless `branch` has `tick`, which is the user's. `verb` completes "cannot ... tick 5". */
bool rtk_timeline_check_tick(const rtk_timeline *timeline, const rtk_log_branch *branch, int64_t tick,
                             const char *verb, rtk_error *error);
/* Fails if the tick is final. */
bool rtk_timeline_check_open(const rtk_timeline *timeline, int64_t tick, rtk_error *error);
/* NULL, with an error, if there is none or it was deleted. */
rtk_log_branch *rtk_timeline_find_branch(const rtk_timeline *timeline, uint32_t number, rtk_error *error);

/* Adds an event to the active branch, and does not apply it. */
bool rtk_timeline_append(rtk_timeline *timeline, int64_t tick, const rtk_event *event, rtk_error *error);
/* Call it between changing the log and simulating the change. */
void rtk_timeline_tell_log_settled(const rtk_timeline *timeline);
/* Changes the active branch and tells nobody. Gives the last tick that both branches ran. */
int64_t rtk_timeline_follow(rtk_timeline *timeline, uint32_t number);

static inline int64_t rtk_timeline_now(const rtk_timeline *timeline) {
    return rtk_clock_now(&timeline->desc.clock);
}

static inline bool rtk_timeline_is_past(const rtk_timeline *timeline, int64_t deadline) {
    return deadline != RTK_NO_DEADLINE && rtk_timeline_now(timeline) >= deadline;
}

/* After something other than a tick or an event has replaced the state. */
static inline void rtk_timeline_note_restore(rtk_timeline *timeline, rtk_position position, int64_t agreed) {
    timeline->position = position;
    timeline->agreed = agreed;
    timeline->restores++;
}

#endif
