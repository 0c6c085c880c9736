#include "app/mixer.h"

#include "base/support.h"

void rtk_mixer_start(rtk_mixer *mixer, uint64_t id, rtk_sound sound, size_t skip) {
    if (skip >= sound.count || !sound.samples) return;
    rtk_voice *chosen = mixer->voices;
    for (rtk_voice *voice = mixer->voices; voice < mixer->voices + RTK_VOICES; voice++)
        if (voice->rest.count < chosen->rest.count) chosen = voice;
    *chosen = (rtk_voice){{sound.samples + skip, sound.count - skip}, id};
}

void rtk_mixer_stop(rtk_mixer *mixer, uint64_t id) {
    for (rtk_voice *voice = mixer->voices; voice < mixer->voices + RTK_VOICES; voice++)
        if (voice->id == id) voice->rest.count = 0;
}

size_t rtk_mixer_mix(rtk_mixer *mixer, float *samples, size_t count) {
    size_t filled = 0;
    for (rtk_voice *voice = mixer->voices; voice < mixer->voices + RTK_VOICES; voice++) {
        const size_t length = RTK_MIN(count, voice->rest.count);
        if (!length) continue;
        for (; filled < length; filled++) samples[filled] = 0;
        for (size_t i = 0; i < length; i++) samples[i] += voice->rest.samples[i];
        voice->rest = (rtk_sound){voice->rest.samples + length, voice->rest.count - length};
    }
    for (size_t i = 0; i < filled; i++) samples[i] = rtk_clamp(samples[i], -1, 1);
    return filled;
}
