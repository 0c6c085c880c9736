/* Running one step with an eye on one number, to see what changes it. */
#ifndef RETICK_SRC_TRACE_H
#define RETICK_SRC_TRACE_H

#include <retick/inspect.h>

#include "state/place.h"

/* With no event, runs a tick. Fills `cause` if the number changes, and otherwise leaves it alone. */
void rtk_trace_step(const rtk_sim *sim, const rtk_event *event, const rtk_step *step, rtk_place *place,
                    rtk_cause *cause);

#endif
