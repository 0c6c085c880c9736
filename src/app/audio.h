/* The runner's sound: what the game asks to hear, mixed and queued on the platform. */
#ifndef RETICK_SRC_AUDIO_H
#define RETICK_SRC_AUDIO_H

#include "app/loops.h"

typedef struct {
    rtk_mixer mixer;
    rtk_loops loops;
    uint32_t loads;            /* the player's count of them, for the timeline that `loops` belongs to */
    const rtk_effect *hearing; /* set while the game's `effect` runs */
    bool is_wanted;            /* the game has a use for a sound device */
    bool is_silent;            /* there is no such device, or the run is headless */
} rtk_audio;

/* These are rtk_app_sound(), rtk_app_loop_sound() and rtk_app_stop_sound(). */
void rtk_audio_play(rtk_audio *audio, const rtk_player *player, const rtk_effect *cause, rtk_sound sound);
void rtk_audio_loop(rtk_audio *audio, uint64_t key, rtk_sound sound);
void rtk_audio_stop(rtk_audio *audio, const rtk_player *player, const float *samples);

/* Once a frame: tops up the platform's queue. If that fails, it is reported, and the game plays on in
 * silence. */
void rtk_audio_feed(rtk_audio *audio, const rtk_player *player, const rtk_platform *platform, void *window);

#endif
