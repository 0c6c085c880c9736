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

static Lander eagle = {.height = TOP, .fuel = 60};

static void fall(Lander *lander) {
    if (lander->height <= 0) return;
    const int32_t burn = lander->burn < lander->fuel ? lander->burn : lander->fuel;
    lander->fuel -= burn;
    lander->speed += GRAVITY - burn;
    lander->height = lander->speed < lander->height ? lander->height - lander->speed : 0;
}

static void show(const Lander *lander, int64_t second) {
    const int column = lander->height < 0 || lander->height > TOP ? COLUMNS : lander->height * COLUMNS / TOP;
    const char *verdict = lander->height > 0 ? "" : lander->speed > SOFT ? "Crashed. " : "Landed! ";
    printf("|%*s%-*s %3" PRId64 " s  height %3" PRId32 "  speed %3" PRId32 "  fuel %3" PRId32 "  %s> ",
           column, "", COLUMNS + 2 - column, "=A", second, lander->height, lander->speed, lander->fuel,
           verdict);
    fflush(stdout);
}

/* All that rewind and a recording take. */

RTK_TYPE(Lander, height, speed, fuel, burn);
static rtk_timeline *timeline;
static rtk_recorder *recorder;
static rtk_error error;

static void tick(void *state, const rtk_step *step) {
    (void)step;
    fall(state);
}

static void apply(void *state, const rtk_event *event, const rtk_step *step) {
    (void)step;
    if (event->size == 1) ((Lander *)state)->burn = *(const uint8_t *)event->data;
}

static const rtk_timeline_desc desc = {.sim = {&eagle, sizeof eagle, &Lander_type, tick, apply}};

static bool begin(const char *path) {
    const rtk_file_desc file = {path, {"embed", .tick_rate = 1}};
    return rtk_timeline_create(&desc, &timeline, &error) &&
           (!path || rtk_recorder_start(timeline, &file, &recorder, &error));
}

static bool advance(uint8_t burn) {
    return rtk_timeline_record(timeline, (rtk_event){.data = &burn, .size = 1}, &error) &&
           rtk_timeline_step(timeline, &error);
}

static bool go_to(int64_t second) { return rtk_timeline_seek(timeline, second > 0 ? second : 0, &error); }

/* And this opens a recording again, checks it, and stands at its end. */

static rtk_recording *recording;

static bool reopen(const char *path) {
    return rtk_recording_open(path, NULL, &recording, &error) &&
           rtk_recording_replay(recording, "embed", &desc, &timeline, &error) &&
           rtk_recording_verify(recording, &error);
}

/* The game's own loop. */

static bool play(void) {
    char line[64];
    puts("Type a burn from 0 to 9 for the next second, -N to go back N seconds, or q.");
    for (;;) {
        const int64_t now = rtk_timeline_tick(timeline);
        show(&eagle, now);
        if (!fgets(line, sizeof line, stdin) || *line == 'q') break;

        const int64_t number = strtoll(line, NULL, 10);
        const uint8_t burn = (uint8_t)(number < MOST_BURN ? number : MOST_BURN);
        const bool has_moved = number < 0 ? go_to(now + number) : advance(burn);
        if (!has_moved) return false;
    }
    puts("");
    return true;
}

int main(int argc, char **argv) {
    const bool records = argc == 3 && strcmp(argv[1], "record") == 0;
    const bool replays = argc == 3 && strcmp(argv[1], "replay") == 0;
    if (argc > 1 && !records && !replays) {
        fputs("Usage: embed [record FILE | replay FILE]\n", stderr);
        return 2;
    }

    bool has_succeeded = (replays ? reopen(argv[2]) : begin(records ? argv[2] : NULL)) && play();
    has_succeeded &= rtk_recorder_finish(recorder, has_succeeded ? &error : NULL);
    rtk_timeline_destroy(timeline);
    rtk_recording_close(recording);
    if (!has_succeeded) fprintf(stderr, "embed: %s\n", error.message);
    return has_succeeded ? 0 : 2;
}
