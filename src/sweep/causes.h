/* The distinct things that a sweep has found, each with the lowest run that shows it.
 *
 * They are read from the sweep's rows, so those from before an interruption count too, and neither the order
 * of the rows nor the way that their text is cut into pieces makes a difference. */
#ifndef RETICK_SRC_SWEEP_CAUSES_H
#define RETICK_SRC_SWEEP_CAUSES_H

#include "sweep/csv.h"
#include "sweep/symptom.h"

enum { RTK_MOST_CAUSES = 20 };

/* From the last row of a run. */
typedef struct {
    uint64_t run;
    int64_t tick; /* negative if it was never set up */
    rtk_run_end end;
    char text[sizeof(rtk_error)]; /* the column `cause` */
    rtk_symptom symptom;
} rtk_finding;

typedef struct {
    rtk_finding list[RTK_MOST_CAUSES]; /* in order of run */
    size_t count;
    bool has_more; /* which all begin at higher runs */

    /* The reader's place. */
    size_t tick_column, end_column;
    size_t column, length;
    bool is_quoted, follows_quote;
    char cell[sizeof(rtk_error)];
    rtk_finding row;
} rtk_causes;

void rtk_causes_init(rtk_causes *causes, const rtk_csv_columns *columns);
/* The next piece of the CSV, with or without its header. */
void rtk_causes_read(rtk_causes *causes, const void *bytes, size_t size);

#endif
