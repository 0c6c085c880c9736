/* Retick in a loop that it does not own: a lunar lander for the terminal, with a plain struct, no SDL and no
 * runner. Usage: embed [record FILE | replay FILE] */
#include <retick/recording.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The game as it was before it met Retick. */

enum { GRAVITY = 3, MOST_BURN = 9, SOFT = 5, TOP = 300, COLUMNS = 40 };

typedef struct {
    int32_t height, speed, fuel, burn;
} Lander;

static void fall(Lander *lander) {
    if (lander->height <= 0) return;
    const int32_t burn = lander->burn < lander->fuel ? lander->burn : lander->fuel;
    lander->fuel -= burn;
    lander->speed += GRAVITY - burn;
    lander->height = lander->speed < lander->height ? lander->height - lander->speed : 0;
}

static void show(const Lander *lander, int64_t second) {
    const int column = lander->height < 0 || lander->height > TOP ? COLUMNS : lander->height * COLUMNS / TOP;
    printf("|%*s%-*s %3" PRId64 " s  height %3" PRId32 "  speed %3" PRId32 "  fuel %3" PRId32 "  %s> ",
           column, "", COLUMNS + 2 - column, "=A", second, lander->height, lander->speed, lander->fuel,
           lander->height > 0     ? ""
           : lander->speed > SOFT ? "Crashed. "
                                  : "Landed! ");
    fflush(stdout);
}

/* What Retick adds. */

RTK_TYPE(Lander, height, speed, fuel, burn);

static void tick(void *lander, const rtk_step *step) { (void)step, fall(lander); }
static void apply(void *lander, const rtk_event *event, const rtk_step *step) {
    (void)step;
    if (event->size == 1) ((Lander *)lander)->burn = *(const uint8_t *)event->data;
}

static bool play(rtk_timeline *timeline, const Lander *lander, rtk_error *error) {
    puts("Type a burn from 0 to 9 for the next second, -N to go back N seconds, or q.");
    for (char line[64];;) {
        const int64_t now = rtk_timeline_tick(timeline);
        show(lander, now);
        if (!fgets(line, sizeof line, stdin) || *line == 'q') return puts(""), true;
        const int64_t number = strtoll(line, NULL, 10);
        const uint8_t burn = (uint8_t)(number < MOST_BURN ? number : MOST_BURN);
        if (number < 0 ? !rtk_timeline_seek(timeline, now + number > 0 ? now + number : 0, error)
                       : !rtk_timeline_record(timeline, (rtk_event){.data = &burn, .size = 1}, error) ||
                             !rtk_timeline_step(timeline, error))
            return false;
    }
}

int main(int argc, char **argv) {
    const bool records = argc == 3 && strcmp(argv[1], "record") == 0,
               replays = argc == 3 && strcmp(argv[1], "replay") == 0;
    if (argc > 1 && !records && !replays)
        return fputs("Usage: embed [record FILE | replay FILE]\n", stderr), 2;

    Lander lander = {.height = TOP, .fuel = 60};
    const rtk_timeline_desc desc = {
        .sim = {.state = &lander, .size = sizeof lander, .type = &Lander_type, .tick = tick, .apply = apply}};
    rtk_timeline *timeline = NULL;
    rtk_recording *recording = NULL;
    rtk_recorder *recorder = NULL;
    rtk_error error;
    bool fine = replays ? rtk_recording_open(argv[2], NULL, &recording, &error) &&
                              rtk_recording_replay(recording, "embed", &desc, &timeline, &error) &&
                              rtk_recording_verify(recording, &error)
                        : rtk_timeline_create(&desc, &timeline, &error);
    if (fine && records)
        fine = rtk_recorder_start(timeline,
                                  &(rtk_file_desc){.path = argv[2], .program = {"embed", .tick_rate = 1}},
                                  &recorder, &error);
    fine = fine && play(timeline, &lander, &error);
    fine &= rtk_recorder_finish(recorder, fine ? &error : NULL);
    rtk_timeline_destroy(timeline);
    rtk_recording_close(recording);
    if (!fine) fprintf(stderr, "embed: %s\n", error.message);
    return fine ? 0 : 2;
}
