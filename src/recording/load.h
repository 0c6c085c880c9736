/* Giving a recording's first state to a build that may differ from the one that wrote it. */
#ifndef RETICK_SRC_LOAD_H
#define RETICK_SRC_LOAD_H

#include "recording/recording.h"
#include "state/losses.h"

/* Fails unless the file is of this program, and has some of the simulation's regions. */
bool rtk_recording_check_program(const rtk_recording *recording, const char *program_name, const rtk_sim *sim,
                                 rtk_error *error);
/* If it fails, the simulation is as it was. See rtk_snapshot_convert() for `same_entities`. */
bool rtk_recording_load_base(rtk_recording *recording, const rtk_sim *sim, bool same_entities,
                             rtk_losses *losses, rtk_error *error);
/* Tells if the simulation's constants are not the file's, unless the caller has allowed that. */
void rtk_recording_tell_of_constants(const rtk_recording *recording, const rtk_sim *sim,
                                     const rtk_reporter *reporter);
/* Always false. `cause` is why the simulation refused something of the file's. */
bool rtk_recording_does_not_fit(const rtk_recording *recording, const rtk_error *cause, rtk_error *error);

#endif
