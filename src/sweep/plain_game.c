/* The hooks of a game that is only a player, and the call that sweeps one. */
#include "base/support.h"
#include "player/options.h"
#include "player/player.h"
#include "sweep/game.h"

static bool create(const rtk_game *game, const rtk_options *options, rtk_reporter reporter,
                   rtk_instance *instance, rtk_error *error) {
    rtk_player_desc desc = *(const rtk_player_desc *)game->desc;
    desc.options = *options;
    desc.reporter = reporter;
    desc.progress = NULL;
    *instance = (rtk_instance){0};
    return rtk_player_create(&desc, &instance->player, error);
}

static bool frame(rtk_instance *instance) {
    rtk_error failure;
    if (rtk_player_is_over(instance->player)) return false;
    if (rtk_player_frame(instance->player, &failure)) return true;
    rtk_report(&instance->player->desc.reporter, &failure);
    return false;
}

static int finish(rtk_instance *instance) { return rtk_player_finish(instance->player); }
static void destroy(rtk_instance *instance) { rtk_player_destroy(instance->player); }

bool rtk_sweep_take_over(rtk_player_desc *desc, const rtk_usage *usage, int argc, char **argv, int *status) {
    const char *name = desc->name ? desc->name : "game";
    const rtk_game game = {.name = name,
                           .build = desc->build,
                           .rules = desc->rules,
                           .sim = desc->sim,
                           .usage = usage ? *usage : (rtk_usage){0},
                           .argc = argc,
                           .argv = argv,
                           .has_own_loop = true,
                           .allocator = desc->allocator,
                           .reporter = rtk_reporter_or_printer(desc->reporter, name),
                           .desc = desc,
                           .create = create,
                           .frame = frame,
                           .finish = finish,
                           .destroy = destroy};
    *status = RTK_EXIT_OK;
    return rtk_options_ask_for_many_runs(&desc->options) && rtk_sweep_game(&game, &desc->options, status);
}
