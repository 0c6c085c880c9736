#include "app/mixer.h"

#include "base/support.h"

static size_t rest_of(const rtk_voice *voice) {
    return voice->sound.loops ? SIZE_MAX : voice->sound.count - voice->played;
}

static void play(rtk_mixer *mixer, rtk_voice fresh) {
    const rtk_sound *sound = &fresh.sound;
    if (!sound->samples || !sound->count || (fresh.played >= sound->count && !sound->loops)) return;
    fresh.played %= sound->count;

    rtk_voice *chosen = mixer->voices;
    for (rtk_voice *voice = mixer->voices; voice < mixer->voices + RTK_VOICES; voice++)
        if (rest_of(voice) < rest_of(chosen)) chosen = voice;
    *chosen = fresh;
}

void rtk_mixer_start(rtk_mixer *mixer, uint64_t id, rtk_sound sound, size_t skip) {
    play(mixer, (rtk_voice){sound, skip, id, RTK_VOICE_STARTED});
}

void rtk_mixer_stop(rtk_mixer *mixer, uint64_t id, const float *samples) {
    for (rtk_voice *voice = mixer->voices; voice < mixer->voices + RTK_VOICES; voice++)
        if (voice->life == RTK_VOICE_STARTED && (samples ? voice->sound.samples == samples : voice->id == id))
            *voice = (rtk_voice){0};
}

void rtk_mixer_hold(rtk_mixer *mixer, uint64_t key, rtk_sound sound, size_t skip) {
    sound.loops = true;
    for (rtk_voice *voice = mixer->voices; voice < mixer->voices + RTK_VOICES; voice++) {
        if (voice->life == RTK_VOICE_STARTED || voice->id != key || voice->sound.samples != sound.samples ||
            voice->sound.count != sound.count)
            continue;
        voice->sound = sound;
        voice->life = RTK_VOICE_HELD;
        return;
    }
    play(mixer, (rtk_voice){sound, skip, key, RTK_VOICE_HELD});
}

void rtk_mixer_end_frame(rtk_mixer *mixer) {
    for (rtk_voice *voice = mixer->voices; voice < mixer->voices + RTK_VOICES; voice++) {
        if (voice->life == RTK_VOICE_RELEASED) *voice = (rtk_voice){0};
        if (voice->life == RTK_VOICE_HELD) voice->life = RTK_VOICE_RELEASED;
    }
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
