/* The checking of each tick and event as the timeline runs it. */
#ifndef RETICK_SRC_CHECKER_STEP_H
#define RETICK_SRC_CHECKER_STEP_H

#include "inspect/checker_state.h"

/* The timeline's stepper. `user` is the checker. */
void rtk_checker_step(void *user, const rtk_event *event, const rtk_step *step);

/* Looks for changes that were made since the last step, which was of `tick`. It gives false if there is a
 * finding. Otherwise `before` is now the live state. */
bool rtk_checker_check_between_steps(rtk_checker *checker, int64_t tick);

#endif
