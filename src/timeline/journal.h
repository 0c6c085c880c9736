/* The log as a sequence of operations, which is what a file holds. */
#ifndef RETICK_SRC_JOURNAL_H
#define RETICK_SRC_JOURNAL_H

#include "timeline/log.h"

/* Carries out operations from outside, refusing any that the log cannot take. */
typedef struct {
    rtk_event_log *log;
    bool may_pop, is_fresh_fork;
} rtk_journal_reader;

/* `type` describes an event's payload, and may be NULL. */
bool rtk_journal_apply(rtk_journal_reader *reader, const rtk_operation *operation, const rtk_type *type,
                       rtk_error *error);

typedef bool rtk_journal_sink(void *user, const rtk_operation *operation);

/* Gives operations that build the log afresh. False if the sink was. */
bool rtk_journal_export(rtk_event_log *log, rtk_journal_sink *sink, void *user);
/* The same for the active branch alone, up to `end`. Unless `origin` is 0, the new base is the state after
 * that tick and its events. */
bool rtk_journal_export_span(const rtk_event_log *log, int64_t origin, int64_t end, rtk_journal_sink *sink,
                             void *user);

#endif
