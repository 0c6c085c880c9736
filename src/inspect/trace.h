/* Running one step with an eye on one number, to see what changes it. */
#ifndef RETICK_SRC_TRACE_H
#define RETICK_SRC_TRACE_H

#include <retick/inspect.h>

#include "state/place.h"

/* With no event, runs a tick. Fills `cause` if the number changes, and otherwise leaves it alone. */
void rtk_trace_step(const rtk_sim *sim, const rtk_event *event, const rtk_step *step, rtk_place *place,
                    rtk_cause *cause);

/* "Sheep#12". */
void rtk_entity_name(const rtk_sim *sim, rtk_entity entity, char text[static RTK_PLACE_TEXT]);
/* "the event Stick from source 1". */
void rtk_event_text(const rtk_sim *sim, const rtk_event *event, char text[static RTK_PLACE_TEXT]);

#endif
