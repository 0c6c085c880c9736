/* The inside of tml_loop. */
#ifndef RETICK_SRC_TML_LOOP_H
#define RETICK_SRC_TML_LOOP_H

#include <retick/tml_controls.h>

#include "app/controls.h"
#include "app/run.h"
#include "sdl/sdl.h"

typedef int rtk_tml_traveller(SDL_Event *event, int max, int cur, int *ret);

typedef struct {
    int fps, size;
    void *block;
    void (*simulate)(tml_evt event);
    void (*draw)(int travelling);
    int (*record)(SDL_Event *event, tml_evt *recorded);
    rtk_tml_traveller *travel;

    const char *options;
    rtk_clock clock;
    /* Waits at most this long for an SDL event. The default asks SDL. */
    void (*wait)(void *clock_user, int64_t ns);
} rtk_tml_program;

typedef struct {
    rtk_tml_program program;
    rtk_run run;
    rtk_pacer frames;
    rtk_tml_traveller *traveller; /* NULL while recording */
    bool quitting, undrawn;

    rtk_controls controls;
    rtk_pacer playback;
    rtk_painter painter; /* has a renderer once the program has drawn the controls */
    rtk_canvas *canvas;
    const char *screenshot; /* for the next drawing of the controls to save */
    uint32_t titled_window;
    char title[256]; /* that window's own */
} rtk_tml;

/* Gives the runner's exit status. */
int rtk_tml_run(const rtk_tml_program *program);

/* The loop whose callback this thread is in. TML's callbacks take no pointer to find it by. */
rtk_tml *rtk_tml_current(void);

/* For an event that the program passed over while recording. True if the controls want to travel. */
bool rtk_tml_offer(rtk_tml *loop, const SDL_Event *event);
/* Puts the window's title back, if the controls have changed it. */
void rtk_tml_restore_title(rtk_tml *loop);

#endif
