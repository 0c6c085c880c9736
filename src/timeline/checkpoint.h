/* What happens to the state at a tick that may have a checkpoint.
 *
 * If the tick has one, the state is compared with it, which is how a divergence is noticed. If it has none
 * and the policy wants one, the state is captured. A checkpoint that cannot be made is no error, since it is
 * only a cache. */
#ifndef RETICK_SRC_TIMELINE_CHECKPOINT_H
#define RETICK_SRC_TIMELINE_CHECKPOINT_H

#include "timeline/core.h"

/* Why ticks are being run. */
typedef struct {
    int64_t focus; /* the tick that the user is at, or is going to */
    bool is_shown; /* the user sees them */
    bool is_scout; /* the last one gets a checkpoint whatever the policy says */
} rtk_run_purpose;

/* Call it between a tick and its events. */
void rtk_timeline_visit_checkpoint(rtk_timeline *timeline, rtk_run_purpose purpose);

#endif
