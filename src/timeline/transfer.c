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

bool rtk_timeline_export(rtk_timeline *timeline, rtk_log_part part, rtk_operation_sink *sink, void *user) {
    part.cut -= timeline->desc.base_tick;
    return rtk_log_export(&timeline->log, part, export_operation,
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

    /* The timeline's log as it was, which the journal's continues. */
    rtk_position end;
    uint32_t stem, branch_count;
} importer;

/* From the journal's numbering of ticks, events and branches to the timeline's. */
static void renumber(const importer *into, rtk_operation *operation) {
    rtk_operation_shift(operation, into->end.tick);
    switch (operation->type) {
    case RTK_OP_FORK: operation->number += into->end.events; break;
    case RTK_OP_SWITCH:
    case RTK_OP_DELETE:
    case RTK_OP_NAME:
    case RTK_OP_MARK:
    case RTK_OP_ORIGIN:
        operation->number = operation->number ? into->branch_count - 1 + operation->number : into->stem;
        break;
    default: break;
    }
}

static bool import_operation(void *user, const rtk_operation *operation) {
    importer *into = user;
    rtk_operation converted = *operation;
    renumber(into, &converted);
    if (converted.type != RTK_OP_EVENT) return rtk_log_build(&into->builder, &converted, NULL, into->error);

    if (!into->convert(into->user, &converted.event, into->error)) return false;
    const rtk_type *type = rtk_sim_event_type(into->sim, converted.event.type);
    return rtk_log_build(&into->builder, &converted, type, into->error);
}

bool rtk_timeline_import(rtk_timeline *timeline, rtk_journal *journal, rtk_event_converter *convert,
                         void *user, rtk_error *error) {
    rtk_event_log *log = &timeline->log;
    assert(!journal->log.is_outline && journal->log.base == rtk_timeline_end(timeline));
    assert(!timeline->position.tick && !timeline->position.events);

    importer into = {.builder.log = log,
                     .sim = &timeline->desc.sim,
                     .convert = convert,
                     .user = user,
                     .error = error,
                     .end = {rtk_log_active(log)->end, rtk_log_count(log)},
                     .stem = log->active,
                     .branch_count = (uint32_t)log->branches.count};
    return rtk_log_export(&journal->log, (rtk_log_part){0}, import_operation, &into);
}
