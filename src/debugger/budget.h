/* The debugger's time in one frame. Drawing comes first, and whatever has ticks to simulate gets slices of
 * the rest, in the order of asking.
 *
 * Work always takes longer than its slice: it saves the present, finishes its last tick, and puts the present
 * back. The budget learns that *overrun*, and makes the slices shorter by as much. */
#ifndef RETICK_SRC_BUDGET_H
#define RETICK_SRC_BUDGET_H

#include <retick/base.h>

typedef struct {
    const rtk_clock *clock;
    int64_t overrun_ns;
    int64_t drawing_ns, last_drawing_ns; /* in this frame, and in the one before */
    int64_t work_start, slice_start, slice_ns;
} rtk_budget;

/* The clock must last. */
rtk_budget rtk_budget_make(const rtk_clock *clock);

/* The frame's drawing, which began at `start` on the clock, is over. */
void rtk_budget_note_drawing(rtk_budget *budget, int64_t start);
/* Once a frame, before its first slice. */
void rtk_budget_begin_work(rtk_budget *budget);

/* Gives how long the caller may simulate, or 0 if it must wait for another frame. It leaves time for
 * `others` more slices, if there is enough for all. Work that turns out to have nothing to do costs nothing.
 */
int64_t rtk_budget_begin_slice(rtk_budget *budget, int others);
void rtk_budget_end_slice(rtk_budget *budget);

#endif
