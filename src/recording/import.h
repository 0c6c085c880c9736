/* Giving a recording's events to a build that may differ from the one that wrote them. */
#ifndef RETICK_SRC_IMPORT_H
#define RETICK_SRC_IMPORT_H

#include "recording/recording.h"
#include "state/losses.h"

typedef struct {
    rtk_recording *recording;
    const rtk_sim *sim;
    RTK_ARRAY(uint32_t) type_numbers; /* this build's number for each of the file's */
    rtk_bytes payload;                /* of the event in hand, once converted */
    rtk_losses *losses;
} rtk_event_import;

/* Free it even if this fails. */
bool rtk_event_import_begin(rtk_event_import *import, rtk_recording *recording, const rtk_sim *sim,
                            rtk_losses *losses, rtk_error *error);
/* An rtk_event_converter. The simulation may still refuse what it gives. */
bool rtk_event_import_convert(void *user, rtk_event *event, rtk_error *error);
void rtk_event_import_free(rtk_event_import *import);

/* As rtk_timeline_import() for the file's log, in the simulation's event types. */
bool rtk_recording_import_log(rtk_recording *recording, rtk_timeline *timeline, rtk_losses *losses,
                              rtk_error *error);

#endif
