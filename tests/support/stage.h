/* A platform with no window and a supplied clock, on which a script plays a small game. */
#ifndef RETICK_TESTS_STAGE_H
#define RETICK_TESTS_STAGE_H

#include "support.h"

typedef struct {
    bool right;
} Pad;

typedef struct {
    int64_t tick;
    int32_t x, speed, marks;
} Walker;

enum { EVENT_PAD, EVENT_MARK };

typedef struct stage stage;

/* At `ms` the stage delivers `input`, or calls `action` from the game's `frame`. */
typedef struct {
    int64_t ms;
    rtk_input input;
    void (*action)(stage *s);
} cue;

#define DOWN(ms, which) \
    { \
        ms, { .type = RTK_INPUT_KEY, .key = RTK_KEY_##which, .down = true } \
    }
#define UP(ms, which) \
    { \
        ms, { .type = RTK_INPUT_KEY, .key = RTK_KEY_##which } \
    }
#define TAP(ms, which) DOWN(ms, which), UP(ms, which)
#define MOUSE(ms, is_down, x, y) \
    { \
        ms, { \
            .type = RTK_INPUT_KEY, .key = RTK_KEY_MOUSE_LEFT, .down = (is_down), .pointer = { x, y } \
        } \
    }
#define MOVE(ms, x, y) \
    { \
        ms, { \
            .type = RTK_INPUT_MOTION, .pointer = { x, y } \
        } \
    }
#define CALL(ms, function) \
    { ms, .action = (function) }
#define QUIT(ms) \
    { \
        ms, { .type = RTK_INPUT_QUIT } \
    }

enum { MAX_FRAMES = 20000, STEP_SAMPLES = RTK_SAMPLE_RATE / 2 };

typedef struct {
    int64_t began, tick, end;
    int32_t x;
    float fraction;
    bool live;
} frame_record;

struct stage {
    Walker walker;
    rtk_app_desc desc;
    rtk_app *app;
    const cue *script;
    rtk_surface surface;
    int64_t now, tick_ns, capture_ns;
    size_t samples_played;
    int64_t sound_ends; /* when the queued samples run out */
    test_heap heap;
    test_reports reports;
    int64_t resumed_from;
    size_t events;   /* on the timeline at the last frame */
    char text[8192]; /* all that the last frame wrote */
    rtk_box ink;     /* around all that it drew */
    size_t frame_count;
    frame_record frames[MAX_FRAMES];
};

/* The one stage, reset: D walks right, and frames take 10 ms. */
stage *new_stage(void);
/* `flags` are split at spaces. Gives the exit status. */
int perform(stage *s, const cue *script, const char *flags);
/* The last frame that began before `ms`. */
const frame_record *frame_at(const stage *s, int64_t ms);

#endif
