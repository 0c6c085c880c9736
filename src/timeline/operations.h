/* What the layers above may do to a timeline, beyond its public functions. They include no other header of
 * this folder, so a timeline is opaque to them.
 *
 * Every tick here is the user's, as in the public functions. That holds for callbacks too.
 *
 * This header has no source file of its own. Each function is beside the code that it shares; see core.h. */
#ifndef RETICK_SRC_OPERATIONS_H
#define RETICK_SRC_OPERATIONS_H

#include <retick/branches.h>

#include "state/sim.h"
#include "state/snapshot.h"

#define RTK_NO_DEADLINE INT64_MAX
#define RTK_MAX_BASE_TICK (INT64_MAX / 4)

/* Making a timeline, and asking about it. */

bool rtk_check_base_tick(int64_t tick, rtk_error *error);
/* As rtk_timeline_create(), but the base is `base_tick` even where the state counts otherwise. A replay must
 * number its ticks as its file does. */
bool rtk_timeline_create_at_base(const rtk_timeline_desc *desc, rtk_timeline **timeline, rtk_error *error);

/* The timeline's copy, for its allocator, clock and reporter. */
const rtk_timeline_desc *rtk_timeline_get_desc(const rtk_timeline *timeline);
/* Of the constant regions, as they were when the timeline was made. */
uint64_t rtk_timeline_constant_hash(const rtk_timeline *timeline);
/* As in its stats, for a caller that asks several times a tick. */
uint64_t rtk_timeline_travels(const rtk_timeline *timeline);

/* Where a timeline stands. It is cheap enough to ask for in every tick. */
typedef struct {
    int64_t tick;
    int64_t end, final; /* of the active branch; `final` is the tick before the base if none is final */
    uint32_t branch;    /* the active one */
    size_t events;      /* how many of its events have been applied, with the one that is running */
    bool is_on_detour;
    bool state_is_valid; /* the simulation holds the state of `tick`; false after a failure */
    uint64_t restores;   /* counts the changes of state that the stepper did not make */
    uint64_t travels;    /* as in the stats */
    double tick_ns;      /* what a tick has cost of late */
} rtk_timeline_status;

rtk_timeline_status rtk_timeline_get_status(const rtk_timeline *timeline);

static inline bool rtk_timeline_is_on_detour(const rtk_timeline *timeline) {
    return rtk_timeline_get_status(timeline).is_on_detour;
}
static inline bool rtk_timeline_is_final(const rtk_timeline *timeline, int64_t tick) {
    return tick <= rtk_timeline_get_status(timeline).final;
}

/* Fails unless the active branch has `tick`. `verb` completes "cannot ... tick 5". */
bool rtk_timeline_check_reach(const rtk_timeline *timeline, int64_t tick, const char *verb, rtk_error *error);
/* The active branch's last tick that is known not to crash. Only the user takes the timeline past it. */
int64_t rtk_timeline_tried_end(const rtk_timeline *timeline);
/* The tick of the active branch's latest checkpoint at or before `tick`. */
int64_t rtk_timeline_nearest_checkpoint(const rtk_timeline *timeline, int64_t tick);
/* The last tick that `branch` and the active one ran with the same past. They may differ in its events. */
int64_t rtk_timeline_shared_tick(const rtk_timeline *timeline, uint32_t branch);
/* Whether `branch` agrees with the active one through `tick` and the first `events`. False if deleted. */
bool rtk_timeline_shares(const rtk_timeline *timeline, uint32_t branch, int64_t tick, size_t events);

/* Guards, and what a timeline cannot find out for itself. */

/* Makes a timeline that only goes forwards, and so copies no state and keeps no event past its tick. What
 * needs the past is refused, and after a failed tick or event so is everything that needs the state. */
bool rtk_timeline_create_without_history(const rtk_timeline_desc *desc, rtk_timeline **timeline,
                                         rtk_error *error);
/* Fails if it has none. `deed` completes "cannot ...". */
bool rtk_timeline_check_history(const rtk_timeline *timeline, const char *deed, rtk_error *error);

/* Fails if the timeline is being called from its own simulation or listener. */
bool rtk_timeline_may_change(const rtk_timeline *timeline, rtk_error *error);
/* The same, and restores the state if an earlier failure left it invalid. */
bool rtk_timeline_enter(rtk_timeline *timeline, rtk_error *error);
/* Runs `before_capture` for a look at the state that nobody asked for, such as a checkpoint. No call can fail
 * for that, so the reporter hears of the error. */
bool rtk_timeline_may_read(rtk_timeline *timeline);

/* The simulation no longer holds the timeline's state, so the next call restores it first. */
void rtk_timeline_invalidate(rtk_timeline *timeline);
/* Someone else has reported a divergence, so the timeline does not report it again. */
void rtk_timeline_note_divergence(rtk_timeline *timeline);
/* Makes the ticks through `tick` final without owing their effects. */
void rtk_timeline_assume_final(rtk_timeline *timeline, int64_t tick);

/* As rtk_timeline_record(), but in the past the new branch also gets the events that follow, and the same
 * end. That works at a final tick too. */
bool rtk_timeline_insert(rtk_timeline *timeline, rtk_event event, rtk_error *error);

/* Moving the state along the active branch. Unlike a seek, these check no argument, and leave the state
 * anywhere if they fail. So use them on a detour, or finish with rtk_timeline_end_travel(). */

/* Goes to `tick`, or as far as it gets in `ns` after restoring the nearest checkpoint. */
bool rtk_timeline_visit(rtk_timeline *timeline, int64_t tick, int64_t ns, rtk_error *error);
/* Runs every tick from here to `tick`, whatever checkpoints lie between. */
bool rtk_timeline_run_to(rtk_timeline *timeline, int64_t tick, rtk_error *error);
/* Goes to the base, and leaves the events of that tick still to come. */
bool rtk_timeline_restore_base(rtk_timeline *timeline, rtk_error *error);
/* The same for any tick. */
bool rtk_timeline_visit_before_events(rtk_timeline *timeline, int64_t tick, rtk_error *error);
/* Applies the events of the present tick that are still to come. */
bool rtk_timeline_finish_tick(rtk_timeline *timeline, rtk_error *error);
/* Goes to the base, and applies its events. */
bool rtk_timeline_restart(rtk_timeline *timeline, rtk_error *error);
/* Counts the moves since the tick `from` as one seek, or goes back if they failed. Gives `succeeded`. */
bool rtk_timeline_end_travel(rtk_timeline *timeline, int64_t from, bool succeeded);
/* The time `ns` from now, or RTK_NO_DEADLINE if that is out of reach. */
int64_t rtk_timeline_deadline(const rtk_timeline *timeline, int64_t ns);

/* A stepper runs ticks and events in the timeline's place, as rtk_sim_step() does. */

typedef struct {
    void (*step)(void *user, const rtk_event *event, const rtk_step *step);
    void *user;
} rtk_stepper;

/* False if there is one already. A zeroed one removes it. */
bool rtk_timeline_set_stepper(rtk_timeline *timeline, rtk_stepper stepper);
/* The place of a second one, which runs only while there is no first. Zeroed, it is free. */
rtk_stepper *rtk_timeline_timer(rtk_timeline *timeline);
/* Runs `tick` and its events through another stepper. The state must be that of the tick before, unless
 * `tick` is the base, which has only its events. */
bool rtk_timeline_trace_tick(rtk_timeline *timeline, int64_t tick, rtk_stepper stepper, rtk_error *error);

/* A waypoint is a state that its owner keeps outside the budget, to come back to. It is good for as long as
 * the active branch has the same past. Give `state` an allocator first, and free it last. */

typedef struct {
    rtk_snapshot state;
    int64_t tick;
    size_t events;  /* how many of the branch's have been applied */
    int64_t agreed; /* the latest tick at which the state was known to be that of the first run */
} rtk_waypoint;

bool rtk_waypoint_capture(rtk_waypoint *waypoint, const rtk_timeline *timeline, rtk_error *error);
bool rtk_waypoint_restore(const rtk_waypoint *waypoint, rtk_timeline *timeline, rtk_error *error);

/* A detour visits other ticks and branches, and then puts everything back as it was. The log must not change
 * meanwhile. */

typedef struct {
    rtk_timeline *timeline;
    rtk_waypoint start;
    uint32_t branch;
    bool skips_comparing;
} rtk_detour;

bool rtk_detour_begin(rtk_detour *detour, rtk_timeline *timeline, rtk_error *error);
/* Makes another branch the active one, and tells no observer. It moves no state, so visit a tick next. */
bool rtk_detour_follow(rtk_detour *detour, uint32_t branch, rtk_error *error);
/* The same, and goes to a tick. `verb` completes "cannot ... tick 5". */
bool rtk_detour_visit(rtk_detour *detour, uint32_t branch, int64_t tick, const char *verb, rtk_error *error);
/* Until the detour ends, no state is compared with a checkpoint. For a caller that compares them better. */
void rtk_detour_skip_comparing(rtk_detour *detour);
/* Rehearsing runs a step on whatever state the simulation holds. No observer, stepper or checkpoint learns of
 * it, so that state need not be of any branch. The first runs `tick` and then the active branch's events in
 * it, and the second an event that need not be in the log. */
bool rtk_detour_rehearse_tick(rtk_detour *detour, int64_t tick, rtk_error *error);
bool rtk_detour_rehearse_event(rtk_detour *detour, int64_t tick, const rtk_event *event, rtk_error *error);
/* Gives `succeeded`, unless the way back fails. */
bool rtk_detour_end(rtk_detour *detour, bool succeeded, rtk_error *error);

/* An operation is one change to the event log. Observers hear them, and a recording is a sequence of them. */

/* These numbers are in files. */
typedef enum {
    RTK_OP_EVENT,   /* at `tick` */
    RTK_OP_EXTEND,  /* to `tick` */
    RTK_OP_POP,     /* takes back the event that was just added */
    RTK_OP_FORK,    /* in `tick`, after `number` events; the new branch runs to `end` */
    RTK_OP_UNFORK,  /* takes back the fork that was just made */
    RTK_OP_REPLACE, /* that fork takes the place of the branch that it was made from */
    RTK_OP_SWITCH,  /* to the branch `number` */
    RTK_OP_DELETE, /* the branch `number`; unless `end` is 0, the branch `end` - 1 gets its marks to `tick` */
    RTK_OP_NAME,   /* the branch `number` */
    RTK_OP_MARK,   /* `tick` on the branch `number` */
    RTK_OP_UNMARK, /* the bookmark `number` */
    RTK_OP_SKIP,   /* uses up a number, for a branch that was deleted before the file began */
    RTK_OP_ORIGIN  /* the active branch was first made from the branch `number`, at `tick` */
} rtk_operation_type;

/* The members that its type does not use are zero. */
typedef struct {
    rtk_operation_type type;
    int64_t tick, end;
    uint64_t number;
    const char *name;
    rtk_event event;
} rtk_operation;

/* Adds `ticks` to those of its members that are ticks. */
static inline void rtk_operation_shift(rtk_operation *operation, int64_t ticks) {
    switch (operation->type) {
    case RTK_OP_EVENT:
    case RTK_OP_EXTEND:
    case RTK_OP_MARK:
    case RTK_OP_ORIGIN: operation->tick += ticks; break;
    case RTK_OP_FORK:
        operation->tick += ticks;
        operation->end += ticks;
        break;
    case RTK_OP_DELETE:
        if (operation->end) operation->tick += ticks;
        break;
    default: break;
    }
}

/* Any function may be NULL. */
typedef struct rtk_observer {
    /* `reached` was the end of the active branch just before. Steps, which extend it, are not told. */
    void (*changed)(void *user, const rtk_operation *operation, int64_t reached);
    /* An event or an edit is whole in the log, and is about to be simulated. */
    void (*log_settled)(void *user);
    /* Before any tick runs, in a seek too. The state is still that of the tick before. */
    void (*leaving)(void *user);
    void (*finalized)(void *user);
    /* A step has failed while an observer `is_match`. The log and the tick are still those of that step. */
    void (*match_failed)(void *user);
    bool is_match; /* it plays a match on the timeline, which any failure ends */
    void *user;
    struct rtk_observer *next; /* the timeline's */
} rtk_observer;

/* The observer must stay in place until it is taken off. */
void rtk_timeline_observe(rtk_timeline *timeline, rtk_observer *observer);
void rtk_timeline_unobserve(rtk_timeline *timeline, const rtk_observer *observer);

typedef bool rtk_operation_sink(void *user, const rtk_operation *operation);

/* A log can be cut in two, just before the events of one tick of the active branch. One part has the branches
 * that pass through the cut, from there on, and the cut is its base. The other has all other branches, and a
 * stem, which is the way to the cut and is its active branch. Each part numbers its branches from 0. */
typedef struct {
    enum { RTK_LOG_WHOLE, RTK_LOG_BEFORE_CUT, RTK_LOG_FROM_CUT } side;
    int64_t cut;
} rtk_log_part;

/* Gives operations that build the log afresh, or a part of it. False if the sink was. */
bool rtk_timeline_export(rtk_timeline *timeline, rtk_log_part part, rtk_operation_sink *sink, void *user);
/* The same for the active branch alone, up to `end`, and for a log whose base is `first`. If that is later
 * than the timeline's base, its events count as applied and are left out. */
bool rtk_timeline_export_span(const rtk_timeline *timeline, int64_t first, int64_t end,
                              rtk_operation_sink *sink, void *user);

/* A journal is an event log with no simulation, built from operations that may be wrong, such as a file's. */

typedef struct rtk_journal rtk_journal;

typedef enum {
    RTK_JOURNAL_WHOLE,
    RTK_JOURNAL_OUTLINE /* keeps no payloads: it only tells whether a whole one would take the operations */
} rtk_journal_detail;

typedef struct {
    uint32_t branch_count; /* with the deleted ones */
    uint32_t branch;       /* the active one */
    uint32_t parent;       /* these four are of the active branch */
    int64_t fork, end;
    size_t events;
    size_t bookmarks;
} rtk_journal_status;

/* NULL if memory runs out. */
rtk_journal *rtk_journal_create(const rtk_allocator *allocator, int64_t base, rtk_journal_detail detail);
/* NULL is fine. */
void rtk_journal_destroy(rtk_journal *journal);
/* Refuses an operation that does not follow from those before it. */
bool rtk_journal_apply(rtk_journal *journal, const rtk_operation *operation, rtk_error *error);
/* Roughly, the steps taken so far in changing the tree of branches. A file may not ask for too many. */
uint64_t rtk_journal_effort(const rtk_journal *journal);
rtk_journal_status rtk_journal_get_status(const rtk_journal *journal);

/* As the timeline's public functions of the same names, but a bookmark names the branch that owns it. */
size_t rtk_journal_events_before(const rtk_journal *journal, int64_t tick);
bool rtk_journal_event(const rtk_journal *journal, size_t index, rtk_event *event, int64_t *tick);
bool rtk_journal_branch(const rtk_journal *journal, uint32_t number, rtk_branch *branch);
bool rtk_journal_bookmark(const rtk_journal *journal, size_t index, rtk_bookmark *bookmark);

/* Replaying: a new timeline takes a journal's past, and keyframes to seek from. */

/* Copies the events, branches and bookmarks of a whole journal into a timeline that has run nothing. The
 * journal's base must be the end of the active branch, which its branch 0 continues. So this joins the parts
 * of a log that was cut. The events of the timeline's base are then still to come. */
bool rtk_timeline_import(rtk_timeline *timeline, rtk_journal *journal, rtk_event_converter *convert,
                         void *user, rtk_error *error);

/* States from outside that a seek may start from. Each follows its tick's events. */
typedef struct {
    /* The latest at or before `tick`, or -1. */
    int64_t (*nearest)(void *user, int64_t tick);
    /* Puts one into the simulation. After a failure the timeline does without them all. */
    bool (*load)(void *user, int64_t tick, rtk_error *error);
    void *user;
} rtk_keyframe_source;

/* The keyframes are of the active branch as it is now. If that branch ended in a crash, `safe_end` is its
 * last tick that is known to run; otherwise it is INT64_MAX. */
void rtk_timeline_set_keyframe_source(rtk_timeline *timeline, rtk_keyframe_source source, int64_t safe_end);
/* Zeroed if there is none. */
rtk_keyframe_source rtk_timeline_keyframe_source(const rtk_timeline *timeline);
/* The first tick at which the active branch is no longer the source's. It is the base if there is none. */
int64_t rtk_timeline_keyframe_limit(const rtk_timeline *timeline);

#endif
