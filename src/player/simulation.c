#include "player/simulation.h"

#include "base/float_mode.h"
#include "player/progress.h"
#include "state/local.h"

/* The first state must have the same bits everywhere too, so it is made in the floating-point mode of a tick.
 */
static void make_first_state(const rtk_simulation *simulation, const rtk_player_desc *game) {
    const rtk_float_mode callers = rtk_float_mode_enter();
    if (game->setup)
        game->setup(simulation->world, game->user);
    else if (game->seed)
        game->seed(game->sim.state, simulation->seed);
    rtk_float_mode_restore(callers);
}

bool rtk_simulation_make(rtk_simulation *simulation, const rtk_player_desc *game, uint64_t seed,
                         rtk_error *error) {
    *simulation = (rtk_simulation){.sim = game->sim, .seed = seed};
    if (!game->setup) {
        if (game->seed && !rtk_sim_begin_set_up(&game->sim, error)) return false;
        make_first_state(simulation, game);
        return rtk_sim_end_set_up(&game->sim, error);
    }

    const rtk_world_desc desc = {.seed = seed,
                                 .tick_rate = game->tick_rate,
                                 .bounds = game->bounds,
                                 .threads = game->options.threads,
                                 .jobs = game->jobs,
                                 .allocator = game->allocator,
                                 .reporter = game->reporter};
    if (!rtk_world_create(&desc, &simulation->world, error)) return false;
    make_first_state(simulation, game);
    if (!rtk_world_start(simulation->world, error)) return false;
    simulation->sim = rtk_world_sim(simulation->world);
    return rtk_sim_end_set_up(&simulation->sim, error);
}

void rtk_simulation_free(rtk_simulation *simulation) {
    rtk_world_destroy(simulation->world);
    simulation->world = NULL;
}

void rtk_simulation_remake_constants(const rtk_player_desc *game, uint64_t seed) {
    rtk_simulation simulation;
    rtk_simulation_make(&simulation, game, seed, NULL);
    rtk_simulation_free(&simulation);
}

bool rtk_simulation_load(const rtk_simulation *simulation, const rtk_player_desc *game, rtk_recording *file,
                         rtk_error *error) {
    rtk_wait wait = rtk_wait_of(game);
    const rtk_load_desc desc = {.reporter = game->reporter,
                                .progress = rtk_wait_progress(&wait),
                                .allow_other_constants = game->allow_other_constants};
    rtk_recording_configure(file, &desc);
    return rtk_recording_load(file, game->name, &simulation->sim, error);
}

rtk_timeline_desc rtk_simulation_timeline_desc(const rtk_simulation *simulation,
                                               const rtk_player_desc *game) {
    return (rtk_timeline_desc){.sim = simulation->sim,
                               .budget = (size_t)game->options.history_mib << 20,
                               .effects = {game->effect, game->user},
                               .final_effects = game->final_effects,
                               .final_effect_count = game->final_effect_count,
                               .allocator = game->allocator,
                               .clock = game->clock,
                               .reporter = game->reporter};
}
