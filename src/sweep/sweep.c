/* The entry of the layer. */
#include "base/support.h"
#include "sweep/game.h"

bool rtk_sweep_game(const rtk_game *game, rtk_options *options, int *status) {
    (void)options;
    rtk_tell(&game->reporter, RTK_ERROR_ARGUMENT, "this build cannot sweep");
    *status = RTK_EXIT_FAILURE;
    return true;
}
