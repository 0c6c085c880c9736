/* Giving a recording's events to a build that may differ from the one that wrote them. */
#ifndef RETICK_SRC_IMPORT_H
#define RETICK_SRC_IMPORT_H

#include "recording/recording.h"
#include "state/losses.h"

/* As rtk_timeline_import() for the file's log, in the simulation's event types. */
bool rtk_recording_import_log(rtk_recording *recording, rtk_timeline *timeline, rtk_losses *losses,
                              rtk_error *error);

#endif
