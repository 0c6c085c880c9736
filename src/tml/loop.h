/* The inside of tml_loop: TML's protocol of callbacks, spoken to a player.
 *
 * While the program records, the player is live. While it travels, the player is paused, and `cb_trv` says
 * where to seek; or else the built-in controls, which are a debugger, move the player themselves. */
#ifndef RETICK_SRC_TML_LOOP_H
#define RETICK_SRC_TML_LOOP_H

#include <retick/tml_controls.h>

#include "tml/console.h"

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

/* Gives the runner's exit status. */
int rtk_tml_run(const rtk_tml_program *program);

#endif
