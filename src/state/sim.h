/* Checking a simulation, taking charge of it, and running its steps. */
#ifndef RETICK_SRC_STATE_SIM_H
#define RETICK_SRC_STATE_SIM_H

#include <retick/sim.h>

/* Whether its functions, regions and tables are usable. */
bool rtk_sim_check(const rtk_sim *sim, rtk_error *error);

/* The table of an event's payload; NULL if the simulation lists none by that number. */
static inline const rtk_type *rtk_sim_event_type(const rtk_sim *sim, uint32_t number) {
    return number < sim->event_type_count ? sim->event_types[number] : NULL;
}
bool rtk_sim_check_event(const rtk_sim *sim, const rtk_event *event, rtk_error *error);
/* Makes an event from outside fit the simulation. Its payload must last until the next call. */
typedef bool rtk_event_converter(void *user, rtk_event *event, rtk_error *error);

/* A timeline calls these as it takes charge of the state, and as it gives it up. See `attach` for `tick`. */
bool rtk_sim_attach(const rtk_sim *sim, int64_t *tick, rtk_error *error);
void rtk_sim_detach(const rtk_sim *sim);
/* Fails if a timeline is known to have charge. `action` completes "... was refused". */
bool rtk_sim_check_no_timeline(const rtk_sim *sim, const char *action, rtk_error *error);

/* With no event, runs a tick. Either runs in the floating-point mode of rules. */
void rtk_sim_step(const rtk_sim *sim, const rtk_event *event, const rtk_step *step);

#endif
