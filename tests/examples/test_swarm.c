/* The rules of the showcase game. */
#include "support.h"
#include "swarm/rules.h"

static void send(rtk_world *world, uint32_t seat, Command command) {
    const rtk_sim sim = rtk_world_sim(world);
    const rtk_event event = rtk_sim_event(&sim, Command, seat, &command);
    sim.apply(sim.state, &event, &(rtk_step){.error = &error});
}

static rtk_world *new_game(int64_t wave, uint32_t players) {
    const rtk_app_desc game = swarm_game(&wave);
    rtk_world *world = new_world((rtk_world_desc){.bounds = game.bounds});
    game.setup(world, &wave);
    run_ticks(world, 5);
    for (uint32_t seat = 0; seat < players; seat++) send(world, seat, (Command){.start = true});
    run_ticks(world, 2);
    for (uint32_t seat = 0; seat < players; seat++) send(world, seat, (Command){0});
    assert_int_equal(rtk_world_count(world, Ship), players);
    return world;
}

TEST(a_full_wave_has_twenty_thousand_enemies) {
    rtk_world *world = new_game(8, 1);
    while (rtk_world_global(world, Game)->quota) run_ticks(world, 1);
    assert_in_range(rtk_world_count(world, Enemy), MOST_ENEMIES - 100, MOST_ENEMIES);
    rtk_world_destroy(world);
}

TEST(a_contested_pickup_goes_to_the_nearest_ship_alone) {
    rtk_world *world = new_game(1, 2);
    const rtk_vec2 first = rtk_world_rows(world, Ship)[0].position,
                   second = rtk_world_rows(world, Ship)[1].position;
    const int32_t barrels = rtk_world_rows(world, Ship)->barrels;
    *rtk_world_spawn(world, Pickup, NULL) = (Pickup){rtk_vec2_lerp(first, second, 0.55f), GIFT_BARREL, 100};
    run_ticks(world, 3);
    assert_true(rtk_world_rows(world, Ship)[0].barrels == barrels &&
                rtk_world_rows(world, Ship)[1].barrels == barrels + 1);
    assert_int_equal(rtk_world_count(world, Pickup), 0);
    rtk_world_destroy(world);
}

TEST(the_game_ends_with_the_last_ship_and_starts_afresh) {
    rtk_world *world = new_game(1, 1);
    run_ticks(world, 160);
    rtk_world_edit(world, Ship, rtk_world_entities(world, Ship)[0])->health = 1;
    *rtk_world_spawn(world, Enemy, NULL) =
        (Enemy){rtk_world_rows(world, Ship)->position, .breed = BREED_BRUTE, .health = 14};
    run_ticks(world, 2);
    const Game over = *rtk_world_global(world, Game);
    assert_true(over.screen == SCREEN_OVER && over.score > 0 && over.best == over.score);
    send(world, 0, (Command){.start = true});
    run_ticks(world, MOURNING + 2);
    const Game *game = rtk_world_global(world, Game);
    assert_true(game->screen == SCREEN_PLAYING && game->wave == 1 && !game->score && game->best == over.best);
    assert_true(rtk_world_count(world, Enemy) == 0 && rtk_world_rows(world, Ship)->health == FULL_HEALTH);
    rtk_world_destroy(world);
}

RUN_TESTS(CASE(a_full_wave_has_twenty_thousand_enemies),
          CASE(a_contested_pickup_goes_to_the_nearest_ship_alone),
          CASE(the_game_ends_with_the_last_ship_and_starts_afresh))
