/* The counter on the runner. As it starts, it prints its process. */
#include "counter.h"

#include <retick/sdl.h>

#include <stdlib.h>

static Counter counter;

static void frame(rtk_app *app) { play_and_tell(rtk_app_get_player(app), &counter); }

static void draw(rtk_app *app, rtk_canvas *canvas) {
    (void)app, (void)canvas;
    DRAWING_FAULT;
}

int main(int argc, char **argv) {
    printf("process %d\n", (int)getpid());
    const rtk_app_desc game = {.name = "counter",
                               .width = 64,
                               .height = 64,
                               .sim = {&counter, sizeof counter, &Counter_type, count_up},
                               .frame = frame,
                               .draw = draw,
                               .platform = rtk_sdl_platform()};
    return rtk_app_run(&game, argc, argv);
}
