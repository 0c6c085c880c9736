/* Beginning a file with what a timeline has already. */
#ifndef RETICK_SRC_RECORD_PAST_H
#define RETICK_SRC_RECORD_PAST_H

#include "recording/recorder.h"

/* Creates the recorder's file, and writes the base, the log, and hashes and keyframes of the active branch.
 * Afterwards the timeline is where it was. */
bool rtk_recorder_write_past(rtk_recorder *recorder, const rtk_file_desc *desc, rtk_error *error);

#endif
