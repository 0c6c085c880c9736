/* What mpirun, or a launcher like it, has told this process in its environment. */
#ifndef RETICK_SRC_SWEEP_LAUNCHER_H
#define RETICK_SRC_SWEEP_LAUNCHER_H

#include "sweep/work.h"

/* Rank 0 of 1 if it has said nothing. */
rtk_ranks rtk_launched_ranks(void);

/* To be called before a refusal that every rank would print. mpirun kills all ranks when one fails, so the
 * others pause here, and then only rank 0 is heard. */
void rtk_let_rank_0_refuse_first(void);

/* Makes launched `ranks` those of a process that is alone. If others would write the same files, it fails
 * instead, and gives the `obstacle` to joining them. */
bool rtk_stand_alone(rtk_ranks *ranks, bool has_own_files, const char *obstacle, rtk_error *error);

#endif
