/* Catching a system or handler that writes to the frozen world, which it may only read. */
#ifndef RETICK_SRC_CHECKER_FROZEN_H
#define RETICK_SRC_CHECKER_FROZEN_H

#include "inspect/checker_state.h"

/* Compares the world with `frozen`, which was taken at the stage `since`, and keeps the first change in
 * `frozen_write`. Since RTK_INDEXED everything is frozen, and since RTK_DELIVERING the globals are. */
void rtk_checker_check_frozen(rtk_checker *checker, const rtk_phase *phase, const rtk_snapshot *frozen,
                              rtk_stage since);

/* With the state from before the tick: runs it once more, and notes a finding that names the writer. */
void rtk_checker_report_frozen_write(rtk_checker *checker, const rtk_step *step);

#endif
