/* Totals: sums, minima and maxima that updates gather in a global. */
#ifndef RETICK_SRC_WORLD_TOTALS_H
#define RETICK_SRC_WORLD_TOTALS_H

#include "world/world.h"

/* Folds the contributions in a channel's queues into its global. */
void rtk_totals_apply(rtk_world *world, const rtk_phase *phase, const rtk_channel *channel);

#endif
