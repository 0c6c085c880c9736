/* The sounds that are playing, mixed for the platform's queue.
 *
 * A sound is either started, and then plays to its end or until it is stopped, or held: it then plays for as
 * long as it is held again in every frame. */
#ifndef RETICK_SRC_MIXER_H
#define RETICK_SRC_MIXER_H

#include <retick/app.h>

enum { RTK_VOICES = 32 };

typedef enum { RTK_VOICE_STARTED, RTK_VOICE_HELD, RTK_VOICE_RELEASED } rtk_voice_life;

typedef struct {
    rtk_sound sound; /* with no samples if the voice is free */
    size_t played;
    uint64_t id; /* its effect's; for a held sound, its key */
    rtk_voice_life life;
} rtk_voice;

typedef struct {
    rtk_voice voices[RTK_VOICES];
} rtk_mixer;

/* `skip` samples have already gone by. With no voice free, it takes the one that is nearest its end. */
void rtk_mixer_start(rtk_mixer *mixer, uint64_t id, rtk_sound sound, size_t skip);
/* Stops the started voices that play these samples, or for NULL those with this id. */
void rtk_mixer_stop(rtk_mixer *mixer, uint64_t id, const float *samples);

/* Loops the sound. If its samples are playing under this key already, only the pan and the fade change. */
void rtk_mixer_hold(rtk_mixer *mixer, uint64_t key, rtk_sound sound, size_t skip);
/* Stops the held voices that were not held again since the last call. */
void rtk_mixer_end_frame(rtk_mixer *mixer);

/* Fills up to `count` pairs of left and right, and gives how many: fewer when every sound has ended. */
size_t rtk_mixer_mix(rtk_mixer *mixer, float *samples, size_t count);

#endif
