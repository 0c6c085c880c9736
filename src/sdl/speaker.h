/* A queue of samples to SDL's default audio device. */
#ifndef RETICK_SRC_SDL_SPEAKER_H
#define RETICK_SRC_SDL_SPEAKER_H

#include "sdl/compat.h"

/* Zero is a closed one. */
typedef struct {
#if RTK_SDL == 3
    SDL_AudioStream *device;
#else
    SDL_AudioDeviceID device;
#endif
} rtk_speaker;

/* Does nothing if it is open. */
bool rtk_speaker_open(rtk_speaker *speaker, rtk_error *error);
/* Takes pairs of samples, and gives how many are waiting. */
size_t rtk_speaker_queue(const rtk_speaker *speaker, const float *samples, size_t count);
void rtk_speaker_close(const rtk_speaker *speaker);

#endif
