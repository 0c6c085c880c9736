/* The Lua example with no window, which says on stderr where its heap is.
 * Usage: lua_located SCRIPT [FLAGS]. With MOVE_HEAP set, another heap takes the first place. */
#include "lua/rules.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    static Game game;
    rtk_heap *other = NULL;
    if (argc < 2 || (getenv("MOVE_HEAP") && !rtk_heap_create(&(rtk_heap_desc){0}, &other, NULL)) ||
        !script_read(&game.script, argv[1], NULL))
        return RTK_EXIT_FAILURE;

    const rtk_app_desc desc = scripted_game(&game);
    const int status = rtk_app_run(&desc, argc - 1, argv + 1);
    fprintf(stderr, "%p\n", rtk_heap_root(game.script.heap));
    script_destroy(&game.script);
    rtk_heap_destroy(other);
    return status;
}
