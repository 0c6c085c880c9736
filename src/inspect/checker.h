/* The inside of the checker. Each step runs first as a trial, disturbed in every way that must not
 * matter, and then again from the same state as the real one. */
#ifndef RETICK_SRC_CHECKER_H
#define RETICK_SRC_CHECKER_H

#include "inspect/trace.h"
#include "timeline/operations.h"
#include "world/probe.h"

#include <time.h>

/* A step's result, for whenever it runs from the same state again. */
typedef struct {
    uint64_t key, after; /* the key is a hash of the state, the tick and the event; 0 in an empty place */
} rtk_memo;

struct rtk_checker {
    rtk_timeline *timeline;
    const rtk_sim *sim;
    rtk_checker_desc desc;
    rtk_allocator allocator;
    rtk_error finding;
    int64_t tick;

    rtk_snapshot before, trial, view;
    uint64_t restores;         /* the timeline's count when `before` was captured */
    RTK_ARRAY(rtk_memo) memos; /* a hash table, at most half full */
    size_t memo_count;
    time_t last_second; /* in which a new tick ran */
    bool is_trial;

    /* For a world. */
    rtk_world *world;
    rtk_probe probe;
    rtk_pool *pool;
    rtk_rng shuffle;
    RTK_ARRAY(rtk_snapshot) phases; /* the state after each, in the trial */
    RTK_ARRAY(_Atomic uint64_t)
    digests; /* of what each system and handler gave: the trial's by phase, then the real run's */
    /* A byte of the frozen world that the trial has changed, if `column` is set. */
    struct {
        const rtk_column *column;
        const rtk_phase *phase;
        rtk_stage stage; /* after which it did */
        size_t offset;
        char place[RTK_PLACE_TEXT], values[2][RTK_VALUE_TEXT];
    } thawed;
};

/* Where to note a finding: NULL if there is one already. */
static inline rtk_error *rtk_checker_finding(rtk_checker *checker) {
    return checker->finding.status == RTK_OK ? &checker->finding : NULL;
}

/* Compares the state with the trial's. `who` follows "tick N", as in ", phase move". */
void rtk_checker_compare(rtk_checker *checker, const rtk_snapshot *trial, const char *who);
/* Fills the stack below the caller with a byte that depends on the run. */
void rtk_checker_poison_stack(const rtk_checker *checker);

bool rtk_checker_watch_world(rtk_checker *checker, rtk_error *error);
void rtk_checker_leave_world(rtk_checker *checker);
/* With the state from before the tick: runs it once more, to name who changed the frozen byte. */
void rtk_checker_name_thaw(rtk_checker *checker, const rtk_step *step);

#endif
