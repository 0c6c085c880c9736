/* What a program links with in a build that has no sweeps. */
#include "base/support.h"
#include "player/options.h"
#include "sweep/game.h"
#include "sweep/launcher.h"

static int refuse(rtk_reporter reporter) {
    rtk_tell(
        &reporter, RTK_ERROR_ARGUMENT,
        "this Retick was built without sweeps and shrinking, which need RETICK_SWEEP, recordings and fork()");
    return RTK_EXIT_FAILURE;
}

void rtk_let_rank_0_refuse_first(void) {}

bool rtk_sweep_game(const rtk_game *game, rtk_options *options, int *status) {
    (void)options;
    *status = refuse(game->reporter);
    return true;
}

bool rtk_sweep_take_over(rtk_player_desc *desc, const rtk_usage *usage, int argc, char **argv, int *status) {
    (void)usage, (void)argc, (void)argv;
    const bool is_asked = rtk_options_ask_for_many_runs(&desc->options);
    *status = is_asked ? refuse(rtk_reporter_or_printer(desc->reporter, desc->name ? desc->name : "game"))
                       : RTK_EXIT_OK;
    return is_asked;
}
