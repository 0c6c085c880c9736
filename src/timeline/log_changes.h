/* Making a log and changing it. Each change is one operation, which the log's observers hear.
 *
 * These functions trust their arguments. journal.h checks operations that come from outside. */
#ifndef RETICK_SRC_TIMELINE_LOG_CHANGES_H
#define RETICK_SRC_TIMELINE_LOG_CHANGES_H

#include "timeline/log.h"

/* The allocator and the base must be set. False if memory runs out; the log must be freed either way. */
bool rtk_log_init(rtk_event_log *log);
void rtk_log_free(rtk_event_log *log);

void rtk_log_observe(rtk_event_log *log, rtk_observer *observer);
void rtk_log_forget_observer(rtk_event_log *log, const rtk_observer *observer);

bool rtk_log_name(rtk_event_log *log, uint32_t branch, const char *name, rtk_error *error);
bool rtk_log_mark(rtk_event_log *log, uint32_t branch, int64_t tick, const char *name, rtk_error *error);
void rtk_log_unmark(rtk_event_log *log, size_t index);

/* The rest concerns the active branch, unless it names another. */

/* Stores the payload with its padding zeroed, if `type` describes it. */
bool rtk_log_append(rtk_event_log *log, int64_t tick, const rtk_event *event, const rtk_type *type,
                    rtk_error *error);
void rtk_log_pop(rtk_event_log *log);

/* Adds a branch that leaves at `at` and runs to the tick `end`, and makes it the active one. */
bool rtk_log_fork(rtk_event_log *log, rtk_position at, int64_t end, rtk_error *error);
/* Takes back the fork that was just made. */
void rtk_log_unfork(rtk_event_log *log);
/* The fork that was just made takes the place of the branch that it was made from. */
void rtk_log_replace(rtk_event_log *log);
void rtk_log_switch(rtk_event_log *log, uint32_t branch);
/* A switch that observers do not hear of, for a caller that switches back or tells them itself. */
void rtk_log_follow(rtk_event_log *log, uint32_t branch);
/* Observers hear it in the user's ticks. */
void rtk_log_tell(const rtk_event_log *log, rtk_operation operation, int64_t reached);

/* Who gets the bookmarks of a deleted branch. Those after `last_tick` are deleted with it. */
typedef struct {
    uint32_t branch;
    int64_t last_tick;
} rtk_heir;

/* Any branch but the active one. If `heir` is NULL, that is one of those that share the most with it. */
void rtk_log_delete(rtk_event_log *log, uint32_t branch, const rtk_heir *heir);

#endif
