/* Every sound is a falling or rising tone, mixed with hiss. */
#include "show.h"

static const struct {
    float seconds, from, to; /* Hz */
    float steps;             /* if the pitch moves in steps, how many */
    float hiss, volume;
} recipes[NOISE_COUNT] = {
    [NOISE_SHOT] = {0.06f, 1100, 380, 0, 0.1f, 0.035f}, [NOISE_POP] = {0.09f, 260, 90, 0, 0.7f, 0.11f},
    [NOISE_HURT] = {0.5f, 220, 45, 0, 0.5f, 0.5f},      [NOISE_GIFT] = {0.3f, 660, 1660, 4, 0, 0.2f},
    [NOISE_NOVA] = {1, 130, 30, 0, 0.8f, 0.55f},        [NOISE_WAVE] = {0.8f, 220, 555, 4, 0, 0.22f},
    [NOISE_OVER] = {1, 330, 104, 5, 0.05f, 0.3f},       [NOISE_BEAT] = {0.2f, 110, 38, 0, 0, 0.25f},
    [NOISE_REWIND] = {0.6f, 90, 900, 0, 0.3f, 0.25f}};

static float samples[NOISE_COUNT][RTK_SAMPLE_RATE];

rtk_sound sound_of(noise_kind kind) {
    return (rtk_sound){samples[kind], (size_t)(recipes[kind].seconds * RTK_SAMPLE_RATE),
                       .loops = kind == NOISE_REWIND};
}

void make_sounds(void) {
    rtk_rng rng = 0;
    for (noise_kind kind = 0; kind < NOISE_COUNT; kind++) {
        const size_t count = sound_of(kind).count;
        const float steps = recipes[kind].steps;
        float angle = 0, hiss = 0;
        for (size_t i = 0; i < count; i++) {
            const float time = (float)i / (float)count;
            const float glide = steps ? floorf(time * steps) / steps : time;
            const float pitch = recipes[kind].from * rtk_pow(recipes[kind].to / recipes[kind].from, glide);
            angle += 2 * RTK_PI * pitch / RTK_SAMPLE_RATE;
            hiss = rtk_lerp(hiss, rtk_rng_float(&rng, -3, 3), pitch / 1500);

            const float envelope = rtk_minf((float)i / 100, 1) * (1 - time) * (steps ? 1 : 1 - time);
            samples[kind][i] = recipes[kind].volume * envelope *
                               rtk_lerp(rtk_clamp(1.5f * rtk_sin(angle), -1, 1), hiss, recipes[kind].hiss);
        }
    }
}
