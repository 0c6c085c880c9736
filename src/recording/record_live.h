/* Recording each change to a timeline as it happens, with hashes and keyframes of the ticks that are new. */
#ifndef RETICK_SRC_RECORD_LIVE_H
#define RETICK_SRC_RECORD_LIVE_H

#include "recording/recorder.h"

rtk_observer rtk_live_observer(rtk_recorder *recorder);

/* The least that is to be written of a state. */
typedef enum { RTK_NOTE_IF_DUE, RTK_NOTE_HASH, RTK_NOTE_KEYFRAME } rtk_note_kind;

/* Writes what is due of the present state, which must be that after its tick's events. */
void rtk_recorder_note_present(rtk_recorder *recorder, rtk_note_kind least);

#endif
