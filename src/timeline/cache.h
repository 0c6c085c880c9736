/* The checkpoints that exist, kept inside the budget. Ticks count from the base.
 *
 * The policy says which ticks deserve one, and the store holds their bytes. Those of the spine are listed in
 * the log's segments, so branches share them as they share events. The others, the rungs, are listed here. */
#ifndef RETICK_SRC_CACHE_H
#define RETICK_SRC_CACHE_H

#include <retick/timeline.h>

#include "timeline/log.h"
#include "timeline/policy.h"
#include "timeline/store.h"

enum { RTK_MAX_RUNGS = 160 };

/* An edit in place that reaches back no more ticks than this is taken for a rollback, with more to follow. */
enum { RTK_DEEPEST_ROLLBACK = 32 };

typedef struct {
    rtk_checkpoint checkpoint;
    bool is_scout; /* off the ladder: saves a refill's progress towards a distant rung */
} rtk_rung;

typedef struct {
    const rtk_sim *sim;
    rtk_event_log *log;
    rtk_store store;
    rtk_policy policy;
    size_t budget;
    bool budget_may_grow;
    size_t spine_bytes; /* of the arrays in the log's segments */
    size_t base_blocks; /* what the base may take */
    size_t last_blocks; /* what the latest capture took */
    uint32_t base;      /* the snapshot at tick 0, which is never dropped */
    size_t pinned;      /* how many snapshots are held outside the policy */
    int64_t anchor;     /* the tick that the next rollback is likely to start from, or 0 */
    bool is_starved;    /* the latest capture found no room */
    /* Checkpoints off the spine, by tick. They are all on the active branch. */
    struct {
        rtk_rung items[RTK_MAX_RUNGS];
        size_t count;
    } rungs;
    /* By branch, the last tick simulated. Only a crashed replay keeps these; see tried.c. */
    RTK_ARRAY(int64_t) reached;
} rtk_cache;

/* Captures the base. `sim` and `log` must be set. */
bool rtk_cache_init(rtk_cache *cache, const rtk_allocator *allocator, size_t budget, rtk_error *error);
/* After the log was freed. */
void rtk_cache_free(rtk_cache *cache);
size_t rtk_cache_bytes(const rtk_cache *cache);
/* Fails if the budget cannot hold the base and one checkpoint of the present state. */
bool rtk_cache_check_budget(const rtk_cache *cache, rtk_error *error);

/* The active branch's latest checkpoint at or before `tick`. */
rtk_checkpoint rtk_cache_nearest(const rtk_cache *cache, int64_t tick);
/* The nearest rung behind `focus` that is wanted and absent, or 0. */
int64_t rtk_cache_missing_rung(const rtk_cache *cache, int64_t focus);

/* Captures the present state as that of `tick`, which has no checkpoint. False if there is no room. */
bool rtk_cache_capture(rtk_cache *cache, int64_t tick, int64_t source, int64_t focus, bool is_scout);

/* Drops the rungs that `focus` has left behind. */
void rtk_cache_prune(rtk_cache *cache, int64_t focus, bool keep_scouts);
/* Drops the checkpoint at `tick` if it is a scout. */
void rtk_cache_drop_scout(rtk_cache *cache, int64_t tick);
/* For when the active branch's history after `tick` has changed. */
void rtk_cache_drop_rungs_after(rtk_cache *cache, int64_t tick);
/* Holds the present state outside the policy, until it is unpinned. Gives 0 if there is no room. */
uint32_t rtk_cache_pin(rtk_cache *cache, int64_t tick);
void rtk_cache_unpin(rtk_cache *cache, uint32_t snapshot);

/* The log's callbacks. */
void rtk_cache_hand_over(void *user, rtk_segment *segment);
void rtk_cache_forget(void *user, rtk_segment *segment, int64_t tick);

#endif
