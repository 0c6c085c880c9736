/* Taking a log apart into operations that would build it afresh. Ticks count from the base.
 *
 * Branches go out in order of number. Each is given as a fork from the earlier branch with which it shares
 * the most, followed by the events that are its own. Each segment notes how much of it has gone out. */
#ifndef RETICK_SRC_TIMELINE_EXPORT_H
#define RETICK_SRC_TIMELINE_EXPORT_H

#include "timeline/log.h"

/* See rtk_timeline_export() and rtk_timeline_export_span(). */
bool rtk_log_export(rtk_event_log *log, rtk_log_part part, rtk_operation_sink *sink, void *user);
bool rtk_log_export_span(const rtk_event_log *log, int64_t origin, int64_t end, rtk_operation_sink *sink,
                         void *user);

#endif
