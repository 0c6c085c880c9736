/* The event log, and how to read it. log_changes.h has the ways to change it.
 *
 * The log is a tree of segments. A segment holds a run of events, and its children part from it at any places
 * in that run. A branch is the path from the root to one segment, its tip, so branches share their common
 * past. The active branch's path is kept as an array, in which bisection finds any tick or event.
 *
 * Ticks here count from the base, except where a comment says that they are the user's. */
#ifndef RETICK_SRC_LOG_H
#define RETICK_SRC_LOG_H

#include "timeline/bookmarks.h"
#include "timeline/operations.h"

/* A place on a branch: during `tick`, with `events` applied since the base. */
typedef struct {
    int64_t tick;
    size_t events;
} rtk_position;

static inline bool rtk_position_before(rtk_position first, rtk_position second) {
    return first.tick < second.tick || (first.tick == second.tick && first.events < second.events);
}

/* An event as it is stored. */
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

/* Scratch for exporting: which branch has had how much of a segment. */
typedef struct {
    bool is_set;
    uint32_t number;
    rtk_position until;
} rtk_export_mark;

typedef struct rtk_segment rtk_segment;
struct rtk_segment {
    rtk_segment *parent;
    rtk_segment *previous, *next; /* in the list of all segments */
    rtk_position start;           /* everything before this is the parent's */
    size_t depth;
    bool is_tip;     /* a branch ends here; otherwise nothing is kept past the last child's start */
    uint32_t branch; /* which one, if so */
    RTK_ARRAY(rtk_entry) entries;
    rtk_bytes payloads;
    RTK_ARRAY(rtk_segment *) children; /* by start */
    RTK_ARRAY(rtk_checkpoint) spine;   /* the cache's: by tick, all after start.tick */
    rtk_export_mark exported;
};

typedef struct {
    rtk_segment *tip; /* NULL once deleted, since a branch's number is its index */
    uint32_t parent;
    uint32_t bookmark_group;
    int64_t fork, end;
    int64_t final; /* or -1 */
    char name[RTK_NAME_SIZE];
    struct {
        bool passes_cut;
        uint32_t number;
    } exported; /* scratch */
} rtk_log_branch;

typedef struct {
    rtk_allocator allocator;
    int64_t base; /* the user's number for tick 0 */
    rtk_observer *observers;
    bool is_outline; /* it has room for no payloads, and only counts their bytes */
    rtk_bookmarks bookmarks;
    rtk_segment *segments;
    RTK_ARRAY(rtk_log_branch) branches;
    uint32_t active;
    uint64_t effort; /* roughly, steps taken in changing the tree; a file may not ask for too many */
    RTK_ARRAY(rtk_segment *) path; /* of the active branch; has room for the deepest one */
    /* Optional. Called before a segment loses the ticks after `tick`; with -1, before it is freed. */
    void (*forget)(void *user, rtk_segment *segment, int64_t tick);
    /* Called before a segment is merged into its parent. */
    void (*hand_over)(void *user, rtk_segment *segment);
    void *user;
} rtk_event_log;

static inline rtk_log_branch *rtk_log_active(const rtk_event_log *log) {
    return &log->branches.items[log->active];
}
static inline bool rtk_log_has_branch(const rtk_event_log *log, uint64_t number) {
    return number < log->branches.count && log->branches.items[number].tip;
}
/* The events of the active branch. */
static inline size_t rtk_log_count(const rtk_event_log *log) {
    const rtk_segment *tip = rtk_log_active(log)->tip;
    return tip->start.events + tip->entries.count;
}
static inline bool rtk_log_on_path(const rtk_event_log *log, const rtk_segment *segment) {
    return segment->depth < log->path.count && log->path.items[segment->depth] == segment;
}

/* Gives the tick of the segment's own event at `index`. */
static inline int64_t rtk_segment_read(const rtk_segment *segment, size_t index, rtk_event *event) {
    assert(index < segment->entries.count);
    const rtk_entry *entry = &segment->entries.items[index];
    const size_t previous_end = index ? segment->entries.items[index - 1].end : 0;
    const size_t start = previous_end + entry->padding;

    *event = (rtk_event){.type = entry->type, .source = entry->source, .size = entry->end - start};
    if (event->size && segment->payloads.items) event->data = segment->payloads.items + start;
    return entry->tick;
}

/* The last tick that both branches ran with the same past. They may differ in its events. */
int64_t rtk_log_shared_tick(const rtk_event_log *log, uint32_t first, uint32_t second);

/* Whether the active branch and `branch` have the same past up to `through`. */
bool rtk_log_shares(const rtk_event_log *log, uint32_t branch, rtk_position through);

/* Timelines and journals answer with these, so the ticks are the user's. False if there is none. */
bool rtk_log_describe_event(const rtk_event_log *log, size_t index, rtk_event *event, int64_t *tick);
bool rtk_log_describe_branch(const rtk_event_log *log, uint32_t number, rtk_branch *result);

/* In order of tick, and then of adding. */
rtk_bookmark rtk_log_bookmark(const rtk_event_log *log, size_t index);

/* The rest concerns the active branch. */

/* Gives the tick of the event, which must exist. */
int64_t rtk_log_read(const rtk_event_log *log, size_t index, rtk_event *event);
/* INT64_MAX past the last event. */
int64_t rtk_log_tick_of(const rtk_event_log *log, size_t index);
size_t rtk_log_count_before(const rtk_event_log *log, int64_t tick);
/* The depth of the first segment that reaches `position`. */
size_t rtk_log_depth_reaching(const rtk_event_log *log, rtk_position position);
/* The depth of the segment in which `tick` itself ran. */
size_t rtk_log_depth_at(const rtk_event_log *log, int64_t tick);

#endif
