/* The sounds that are playing, mixed for the platform's queue. */
#ifndef RETICK_SRC_MIXER_H
#define RETICK_SRC_MIXER_H

#include <retick/app.h>

enum { RTK_VOICES = 32 };

typedef struct {
    rtk_sound sound; /* with no samples if the voice is free */
    size_t played;
    uint64_t id; /* of its effect */
} rtk_voice;

typedef struct {
    rtk_voice voices[RTK_VOICES];
} rtk_mixer;

/* `skip` samples have already gone by. With no voice free, it takes the one that is nearest its end. */
void rtk_mixer_start(rtk_mixer *mixer, uint64_t id, rtk_sound sound, size_t skip);
/* Stops the voices that play these samples, or for NULL those with this id. */
void rtk_mixer_stop(rtk_mixer *mixer, uint64_t id, const float *samples);
/* Fills up to `count` pairs of left and right, and gives how many: fewer when every sound has ended. */
size_t rtk_mixer_mix(rtk_mixer *mixer, float *samples, size_t count);

#endif
