/* What mpirun, or a launcher like it, has told this process in its environment. */
#ifndef RETICK_SRC_SWEEP_LAUNCHER_H
#define RETICK_SRC_SWEEP_LAUNCHER_H

#include "sweep/work.h"

/* Rank 0 of 1 if it has said nothing. */
rtk_ranks rtk_launched_ranks(void);

#endif
