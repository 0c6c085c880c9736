/* Carries effects from a timeline's runs to its listener.
 *
 * A step, a recorded event and an edit each take the same four steps: begin, run while the collector gathers
 * the effects, settle, and deliver. Only settling can fail, so the listener hears nothing of a call that is
 * then undone. With no listener, each step does nothing. */
#ifndef RETICK_SRC_TIMELINE_EFFECT_DELIVERY_H
#define RETICK_SRC_TIMELINE_EFFECT_DELIVERY_H

#include "timeline/core.h"

rtk_moment rtk_timeline_moment(const rtk_timeline *timeline, rtk_position position);

void rtk_timeline_begin_effects(rtk_timeline *timeline);
/* The collector's `hear`. */
void rtk_timeline_collect_effect(void *user, const rtk_effect *effect);
/* Gives `succeeded`, unless memory for the effects ran out. */
bool rtk_timeline_settle_effects(rtk_timeline *timeline, bool succeeded, rtk_error *error);
void rtk_timeline_deliver_effects(rtk_timeline *timeline);

#endif
