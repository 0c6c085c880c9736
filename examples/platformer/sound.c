/* Every sound is a row of notes, played on one plucked voice. The tune is kept both ways round, for
 * rewinding. */
#include "show.h"

#include <string.h>

enum { BEAT = RTK_SAMPLE_RATE / 5, BEATS = 64, TUNE_SIZE = BEAT * BEATS };

/* A letter is a semitone above the one before, from 'A' at 110 Hz. A space is a rest. */
static const struct {
    const char *notes;
    int per_second;
} cues[CUE_COUNT] = {
    [CUE_JUMP] = {"TX[`", 40},  [CUE_SPRING] = {"HMRW\\af", 30}, [CUE_COIN] = {"gl", 14},
    [CUE_GEM] = {"dhkptw", 14}, [CUE_STOMP] = {"TMHD", 36},      [CUE_HURT] = {"WVSPMJG", 14},
    [CUE_FLAG] = {"\\`c", 12},  [CUE_DOOR] = {"PTW\\W\\`h", 9}};
static const char melody[BEATS + 1] = "` c h c e c `   ^ ` c ` \\ Y W   Y \\ a e c ` \\   ^ ` ^ [ \\       ";
static const char bass[BEATS / 2 + 1] = "DKPKDKPKKRWRAHMHIPUPDKPKKRWRDKD ";

static float samples[CUE_COUNT][RTK_SAMPLE_RATE], tune[2][TUNE_SIZE];

static void add_notes(float *out, const char *notes, int length, float volume) {
    for (; *notes; notes++, out += length) {
        const float step = 110 * rtk_pow(2, (float)(*notes - 'A') / 12) / RTK_SAMPLE_RATE;
        for (int i = 0; i < length && *notes != ' '; i++) {
            const float cycles = step * (float)i, triangle = 4 * fabsf(cycles - floorf(cycles) - 0.5f) - 1;
            out[i] += volume * rtk_clamp(1.6f * triangle, -1, 1) * rtk_minf((float)i / 80, 1) *
                      (1 - (float)i / (float)length);
        }
    }
}

void make_sounds(void) {
    for (int cue = 0; cue < CUE_COUNT; cue++)
        add_notes(samples[cue], cues[cue].notes, RTK_SAMPLE_RATE / cues[cue].per_second, 0.16f);
    add_notes(tune[0], melody, BEAT, 0.05f);
    add_notes(tune[0], bass, 2 * BEAT, 0.05f);
    for (int i = 0; i < TUNE_SIZE; i++) tune[1][i] = tune[0][TUNE_SIZE - 1 - i];
}

rtk_sound sound_of(Cue cue) {
    return (rtk_sound){.samples = samples[cue],
                       .count = strlen(cues[cue].notes) * (size_t)(RTK_SAMPLE_RATE / cues[cue].per_second)};
}

rtk_sound music(bool is_backwards) { return (rtk_sound){.samples = tune[is_backwards], .count = TUNE_SIZE}; }
