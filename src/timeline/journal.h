/* Building a log from operations, which is what a file holds. Ticks count from the base. */
#ifndef RETICK_SRC_JOURNAL_H
#define RETICK_SRC_JOURNAL_H

#include "timeline/log.h"

/* Carries out operations from outside, refusing any that the log cannot take. */
typedef struct {
    rtk_event_log *log;
    bool may_pop;       /* an event was just added */
    bool is_fresh_fork; /* a fork was just made, and only its events and end have changed since */
} rtk_log_builder;

struct rtk_journal {
    rtk_event_log log;
    rtk_log_builder builder;
};

/* `type` describes an event's payload, and may be NULL. */
bool rtk_log_build(rtk_log_builder *builder, const rtk_operation *operation, const rtk_type *type,
                   rtk_error *error);

#endif
