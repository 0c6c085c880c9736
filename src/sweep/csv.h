/* The text of a sweep's table. Its columns are run, seed, each varied name, tick, each measure, hash, end,
 * cause and, with --find, found. */
#ifndef RETICK_SRC_SWEEP_CSV_H
#define RETICK_SRC_SWEEP_CSV_H

#include "base/wire.h"
#include "inspect/measure.h"
#include "sweep/values.h"

/* The column `end`. */
typedef enum {
    RTK_RUN_GOES_ON, /* this is not its last row */
    RTK_RUN_DONE,
    RTK_RUN_FOUND,
    RTK_RUN_FAILED,
    RTK_RUN_DIVERGED,
    RTK_RUN_CRASHED,
    RTK_RUN_HUNG,
    RTK_RUN_END_COUNT
} rtk_run_end;

/* "done", "found", "failed", "diverged", "crashed" or "hung". */
const char *rtk_run_end_name(rtk_run_end end);

typedef struct {
    const char *const *varied; /* the names, as typed */
    size_t varied_count;
    rtk_measures *measures;
    bool has_find;
} rtk_csv_columns;

typedef struct {
    const char *typed;
    rtk_values_type type;
} rtk_csv_value;

typedef struct {
    uint64_t run, seed;
    const rtk_csv_value *values; /* one for each varied name */
    int64_t tick;                /* negative if it is not known */
    const rtk_sim *sim;          /* to measure, or NULL if the state is lost, which leaves out the hash too */
    uint64_t hash;
    rtk_run_end end;
    const char *cause; /* may be NULL */
} rtk_csv_row;

/* Each adds one line to `out`. */
void rtk_csv_put_header(rtk_packer *out, const rtk_csv_columns *columns);
void rtk_csv_put_row(rtk_packer *out, const rtk_csv_columns *columns, const rtk_csv_row *row);

#endif
