/* Rebuilding the ladder's missing rungs before the user needs them.
 *
 * The time comes from two places. Each step of reverse play earns a few ticks of credit, and a program may
 * give spare time with rtk_timeline_idle(). A rung may be too far to reach in one go, so a refill leaves a
 * scout where it stops: a checkpoint off the ladder, from which the next refill goes on. */
#ifndef RETICK_SRC_TIMELINE_REFILL_H
#define RETICK_SRC_TIMELINE_REFILL_H

#include "timeline/core.h"

/* Spends what a step back to `target` earns, in at most about `ns`. It leaves the state wherever it ends. */
bool rtk_timeline_refill_behind(rtk_timeline *timeline, int64_t target, int64_t ns, rtk_error *error);

#endif
