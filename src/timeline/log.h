/* The event log: a tree of segments, whose paths from the root are branches.
 * Ticks here count from the timeline's base. */
#ifndef RETICK_SRC_LOG_H
#define RETICK_SRC_LOG_H

#include <retick/branches.h>

#include "base/support.h"

/* A place on a branch: during `tick`, with `events` applied since the base. */
typedef struct {
    int64_t tick;
    size_t events;
} rtk_position;

static inline bool rtk_position_before(rtk_position a, rtk_position b) {
    return a.tick < b.tick || (a.tick == b.tick && a.events < b.events);
}

typedef struct {
    uint32_t tick;
    uint32_t end; /* of the payload, which starts `padding` bytes after the previous one's end */
    uint16_t type;
    uint8_t source, padding;
} rtk_entry;

/* The state after `tick` ran and before its events. */
typedef struct {
    uint32_t tick;
    uint32_t snapshot;
    uint32_t source; /* the tick of the first run that it was re-simulated from; its own if it was not */
} rtk_checkpoint;

typedef struct rtk_segment rtk_segment;
struct rtk_segment {
    rtk_segment *parent;
    rtk_segment *previous, *next; /* in the list of all segments */
    rtk_position start;           /* everything before this is the parent's */
    size_t depth;
    bool is_tip; /* a branch ends here; otherwise nothing is kept past the last child's start */
    RTK_ARRAY(rtk_entry) entries;
    rtk_bytes payloads;
    RTK_ARRAY(rtk_segment *) children; /* by start */
    RTK_ARRAY(rtk_checkpoint) spine;   /* the cache's: by tick, all after start.tick */
};

typedef struct {
    rtk_segment *tip; /* NULL once deleted, since a branch's number is its index */
    uint32_t parent;
    int64_t fork, end;
    int64_t final; /* or -1 */
    char name[RTK_NAME_SIZE];
} rtk_log_branch;

typedef struct {
    rtk_allocator allocator;
    rtk_segment *segments;
    RTK_ARRAY(rtk_log_branch) branches;
    uint32_t active;
    RTK_ARRAY(rtk_segment *) path; /* of the active branch; has room for the deepest one */
    /* Called before a segment loses the ticks after `tick`; -1 means that it is about to be freed. */
    void (*forget)(void *user, rtk_segment *segment, int64_t tick);
    /* Called before a segment is merged into its parent. */
    void (*hand_over)(void *user, rtk_segment *segment);
    void *user;
} rtk_event_log;

bool rtk_log_init(rtk_event_log *log);
void rtk_log_free(rtk_event_log *log);

static inline rtk_log_branch *rtk_log_active(const rtk_event_log *log) {
    return &log->branches.items[log->active];
}
static inline size_t rtk_log_count(const rtk_event_log *log) {
    const rtk_segment *tip = rtk_log_active(log)->tip;
    return tip->start.events + tip->entries.count;
}
static inline bool rtk_log_on_path(const rtk_event_log *log, const rtk_segment *segment) {
    return segment->depth < log->path.count && log->path.items[segment->depth] == segment;
}

/* The last tick that both branches ran with the same past. They may differ in its events. */
int64_t rtk_log_shared_tick(const rtk_event_log *log, uint32_t first, uint32_t second);

/* Finds another branch that shares `tick` with this one. */
bool rtk_log_find_sharer(const rtk_event_log *log, uint32_t branch, int64_t tick, uint32_t *found);

/* The rest concerns the active branch. */

int64_t rtk_log_read(const rtk_event_log *log, size_t index, rtk_event *event);
/* INT64_MAX past the last event. */
int64_t rtk_log_tick_of(const rtk_event_log *log, size_t index);
size_t rtk_log_count_before(const rtk_event_log *log, int64_t tick);
/* The depth of the segment in which `tick` itself ran. */
size_t rtk_log_depth_at(const rtk_event_log *log, int64_t tick);

/* Stores the payload with its padding zeroed, if `type` describes it. */
bool rtk_log_append(rtk_event_log *log, int64_t tick, const rtk_event *event, const rtk_type *type,
                    rtk_error *error);
void rtk_log_pop(rtk_event_log *log);

/* Adds a branch that ends at `at`, and makes it the active one. */
bool rtk_log_fork(rtk_event_log *log, rtk_position at);
/* Takes back the latest fork, which was made from `previous`. */
void rtk_log_unfork(rtk_event_log *log, uint32_t previous);
/* The latest fork takes the place of the branch that it was made from. */
void rtk_log_replace(rtk_event_log *log, uint32_t original);
void rtk_log_switch(rtk_event_log *log, uint32_t branch);
/* Any branch but the active one. */
void rtk_log_delete(rtk_event_log *log, uint32_t branch);

#endif
