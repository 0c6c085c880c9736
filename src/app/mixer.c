#include "app/mixer.h"

#include "base/support.h"

static size_t rest_of(const rtk_voice *voice) {
    return voice->sound.loops ? SIZE_MAX : voice->sound.count - voice->played;
}

void rtk_mixer_start(rtk_mixer *mixer, uint64_t id, rtk_sound sound, size_t skip) {
    if (!sound.samples || !sound.count || (skip >= sound.count && !sound.loops)) return;
    rtk_voice *chosen = mixer->voices;
    for (rtk_voice *voice = mixer->voices; voice < mixer->voices + RTK_VOICES; voice++)
        if (rest_of(voice) < rest_of(chosen)) chosen = voice;
    *chosen = (rtk_voice){sound, skip % sound.count, id};
}

void rtk_mixer_stop(rtk_mixer *mixer, uint64_t id, const float *samples) {
    for (rtk_voice *voice = mixer->voices; voice < mixer->voices + RTK_VOICES; voice++)
        if (samples ? voice->sound.samples == samples : voice->id == id) *voice = (rtk_voice){0};
}

size_t rtk_mixer_mix(rtk_mixer *mixer, float *samples, size_t count) {
    size_t filled = 0;
    for (rtk_voice *voice = mixer->voices; voice < mixer->voices + RTK_VOICES; voice++) {
        const rtk_sound *sound = &voice->sound;
        const size_t length = RTK_MIN(count, rest_of(voice));
        const float volume = rtk_clamp(1 - sound->fade, 0, 1),
                    left = volume * rtk_clamp(1 - sound->pan, 0, 1),
                    right = volume * rtk_clamp(1 + sound->pan, 0, 1);
        for (; filled < length; filled++) samples[2 * filled] = samples[2 * filled + 1] = 0;
        for (size_t i = 0; i < length; i++) {
            if (voice->played == sound->count) voice->played = 0;
            samples[2 * i] += left * sound->samples[voice->played];
            samples[2 * i + 1] += right * sound->samples[voice->played++];
        }
    }
    for (size_t i = 0; i < 2 * filled; i++) samples[i] = rtk_clamp(samples[i], -1, 1);
    return filled;
}
