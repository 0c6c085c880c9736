/* A timeline's past, out as operations and in from a journal. Importing is an export of the journal's log
 * into the timeline's, with each event converted on the way. */
#include "state/regions.h"
#include "state/sim.h"
#include "timeline/core.h"
#include "timeline/export.h"
#include "timeline/journal.h"

typedef struct {
    int64_t base;
    rtk_operation_sink *sink;
    void *user;
} exporter;

static bool export_operation(void *user, const rtk_operation *operation) {
    const exporter *to = user;
    rtk_operation shifted = *operation;
    rtk_operation_shift(&shifted, to->base);
    return to->sink(to->user, &shifted);
}

bool rtk_timeline_export(rtk_timeline *timeline, rtk_operation_sink *sink, void *user) {
    return rtk_log_export(&timeline->log, export_operation,
                          &(exporter){timeline->desc.base_tick, sink, user});
}

bool rtk_timeline_export_span(const rtk_timeline *timeline, int64_t first, int64_t end,
                              rtk_operation_sink *sink, void *user) {
    const int64_t base = timeline->desc.base_tick;
    assert(first >= base && end <= rtk_timeline_end(timeline));
    return rtk_log_export_span(&timeline->log, first - base, end - base, export_operation,
                               &(exporter){base, sink, user});
}

/* Importing. */

typedef struct {
    rtk_log_builder builder;
    const rtk_sim *sim;
    rtk_event_converter *convert;
    void *user;
    rtk_error *error;
} importer;

static bool import_operation(void *user, const rtk_operation *operation) {
    importer *into = user;
    if (operation->type != RTK_OP_EVENT) return rtk_log_build(&into->builder, operation, NULL, into->error);

    rtk_operation converted = *operation;
    if (!into->convert(into->user, &converted.event, into->error)) return false;
    const rtk_type *type = rtk_sim_event_type(into->sim, converted.event.type);
    return rtk_log_build(&into->builder, &converted, type, into->error);
}

bool rtk_timeline_import(rtk_timeline *timeline, rtk_journal *journal, rtk_event_converter *convert,
                         void *user, rtk_error *error) {
    rtk_event_log *log = &timeline->log;
    assert(!journal->log.is_outline && journal->log.base == log->base);
    assert(log->branches.count == 1 && !rtk_log_count(log) && !rtk_log_active(log)->end);

    importer into = {{.log = log}, &timeline->desc.sim, convert, user, error};
    return rtk_log_export(&journal->log, import_operation, &into);
}
