/* The log as a sequence of operations, which is what a file holds. Ticks count from the base. */
#ifndef RETICK_SRC_JOURNAL_H
#define RETICK_SRC_JOURNAL_H

#include "timeline/log.h"

/* Carries out operations from outside, refusing any that the log cannot take. */
typedef struct {
    rtk_event_log *log;
    bool may_pop, is_fresh_fork;
} rtk_log_builder;

struct rtk_journal {
    rtk_event_log log;
    rtk_log_builder builder;
};

/* `type` describes an event's payload, and may be NULL. */
bool rtk_log_build(rtk_log_builder *builder, const rtk_operation *operation, const rtk_type *type,
                   rtk_error *error);

/* See rtk_timeline_export() and rtk_timeline_export_span(). */
bool rtk_log_export(rtk_event_log *log, rtk_operation_sink *sink, void *user);
bool rtk_log_export_span(const rtk_event_log *log, int64_t origin, int64_t end, rtk_operation_sink *sink,
                         void *user);

#endif
