/* Recording only what is final, as a match does. */
#ifndef RETICK_SRC_RECORD_FINAL_H
#define RETICK_SRC_RECORD_FINAL_H

#include "recording/recorder.h"

rtk_observer rtk_final_observer(rtk_recorder *recorder);

/* Writes the ticks that have become final since the last call. */
void rtk_recorder_write_final_ticks(rtk_recorder *recorder);

#endif
