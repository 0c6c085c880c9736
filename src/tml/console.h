/* The built-in controls and debugger of a TML program, and where they show.
 *
 * A program that calls rtk_tml_draw_controls() has the bar and the overlay on its own renderer. Any other has
 * its status in its window's title, and the overlay in a second window. */
#ifndef RETICK_SRC_CONSOLE_H
#define RETICK_SRC_CONSOLE_H

#include <retick/debugger.h>
#include <retick/sdl_backend.h>

#include "sdl/errors.h"

typedef struct {
    rtk_player *player;
    rtk_debugger *debugger; /* NULL until it is first needed */
    bool is_on_programs_renderer;
    bool has_usual_keys;     /* so Esc, Pause and F8 resume too */
    rtk_sdl_painter painter; /* on the program's renderer, or the second window's */
    SDL_Window *second_window;

    uint32_t titled_window; /* the program's, while its title shows the status */
    char title[256];        /* that window's own */

    const char *screenshot; /* for the next drawing of the bar to save */
    rtk_error failure;
} rtk_console;

/* Makes the debugger, if the program has not yet drawn the bar. */
void rtk_console_start(rtk_console *console);
void rtk_console_free(rtk_console *console);
bool rtk_console_is_inspecting(const rtk_console *console);

/* Before the program sees an event: true if it was for the overlay or its window. */
bool rtk_console_intercept(rtk_console *console, const SDL_Event *event);
/* An event that the program passed over while recording. */
void rtk_console_offer(rtk_console *console, const SDL_Event *event);
/* An event while travelling. True if it was for the controls. */
bool rtk_console_handle(rtk_console *console, const SDL_Event *event);
/* The same for the overlay's key alone, while the program's own controls are in charge. */
void rtk_console_offer_inspecting(rtk_console *console, const SDL_Event *event);

/* As rtk_tml_draw_controls(). */
void rtk_console_draw_on(rtk_console *console, SDL_Renderer *renderer, const rtk_controls_desc *desc);
/* Opens, draws or closes the second window, as the overlay needs. */
void rtk_console_tend_window(rtk_console *console);
/* The overlay's searches and plots. They run ticks, so this is for when no callback is running. */
void rtk_console_work(rtk_console *console);
void rtk_console_show_status(rtk_console *console);
void rtk_console_restore_title(rtk_console *console);

#endif
