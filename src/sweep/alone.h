/* A sweep forks from the middle of main(), so a program with its own loop may work something out from a flag
 * where no run sees it. This starts the program anew for the first run and the last, as a user would, and
 * refuses the sweep if the hash that it prints is not the run's. */
#ifndef RETICK_SRC_SWEEP_ALONE_H
#define RETICK_SRC_SWEEP_ALONE_H

#include "sweep/plan.h"

bool rtk_compare_with_runs_alone(const rtk_plan *plan, rtk_error *error);

#endif
