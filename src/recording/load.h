/* Giving a recording's first state to a build that may differ from the one that wrote it. */
#ifndef RETICK_SRC_LOAD_H
#define RETICK_SRC_LOAD_H

#include "recording/recording.h"
#include "state/losses.h"

/* Fails unless the file is of this program, and has some of the simulation's regions. */
bool rtk_recording_check_program(const rtk_recording *recording, const char *program_name, const rtk_sim *sim,
                                 rtk_error *error);

typedef struct {
    bool same_entities; /* see rtk_snapshot_convert() */
    rtk_losses *losses;
    /* Is set if a heap's past leads to another state than the file has. If it is NULL, the load then fails.
     */
    rtk_error *difference;
} rtk_base_load;

/* If it fails, the simulation is as it was. */
bool rtk_recording_load_base(rtk_recording *recording, const rtk_sim *sim, rtk_base_load how,
                             rtk_error *error);
/* Tells if the simulation's constants are not the file's, unless the caller has allowed that. */
void rtk_recording_tell_of_constants(const rtk_recording *recording, const rtk_sim *sim,
                                     const rtk_reporter *reporter);

#endif
