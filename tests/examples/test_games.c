/* Whole games' rules: pasture, and an arena shooter. */
#include "pasture/rules.h"
#include "shooter/shooter.h"
#include "support.h"

TEST(no_sheep_is_eaten_twice) {
    const rtk_app_desc game = pasture_game();
    rtk_world *world = new_world((rtk_world_desc){.bounds = game.bounds, .threads = 3});
    game.setup(world, NULL);
    /* A pack on each of many sheep, so that most bites are contested. */
    for (int i = 0; i < 1500; i++)
        *rtk_world_spawn(world, Wolf, NULL) =
            (Wolf){rtk_world_rows(world, Sheep)[i / 5].position, {1, 0}, 100};
    for (int tick = 0; tick < 600; tick++) {
        const int32_t counted = (int32_t)rtk_world_count(world, Sheep);
        run_ticks(world, 1);
        const Ledger *ledger = rtk_world_global(world, Ledger);
        assert_int_equal(ledger->born - ledger->starved - ledger->meals, rtk_world_count(world, Sheep));
        assert_int_equal(ledger->meals, ledger->eaten);
        assert_int_equal(rtk_world_global(world, Census)->sheep, counted);
    }
    const Ledger *ledger = rtk_world_global(world, Ledger);
    assert_true(ledger->meals >= 300 && ledger->bites >= ledger->meals + 1000 && ledger->born > 900);
    rtk_world_destroy(world);
}

static void count_sound(void *counts, const rtk_effect *effect) {
    const Sound *sound = rtk_effect_as(effect, Sound);
    if (sound) ((int *)counts)[sound->id]++;
}

/* Shoots at the nearest enemy, and walks to a pick-up. */
static Input bot(rtk_world *world, const Player *player) {
    Input input = {.fire = true, .heal = true};
    float least = INFINITY;
    for (uint32_t i = 0; player && i < rtk_world_count(world, Enemy); i++) {
        const rtk_vec2 at = rtk_world_rows(world, Enemy)[i].position;
        if (rtk_vec2_distance(player->position, at) >= least) continue;
        least = rtk_vec2_distance(player->position, at);
        input.aim = rtk_vec2_toward(player->position, at);
    }
    if (least > 3) input.move = input.aim; /* enemies that are far away wait */
    if (player && rtk_world_count(world, Pickup))
        input.move = rtk_vec2_toward(player->position, rtk_world_rows(world, Pickup)->position);
    return input;
}

static uint64_t play_shooter(uint32_t threads) {
    int sounds[3] = {0};
    rtk_world *world = new_world((rtk_world_desc){
        .threads = threads, .bounds = {{0, 0}, {100, 100}}, .effects = {count_sound, sounds}});
    OK(shooter_add_rules(world, &error));
    const rtk_sim sim = rtk_world_sim(world);
    for (int tick = 0; tick < 6000; tick++) {
        for (uint32_t seat = 0; seat < MAX_PLAYERS; seat++) {
            const Input input =
                bot(world, rtk_world_get(world, Player, rtk_world_global(world, Game)->players[seat]));
            const rtk_event event = rtk_sim_event(&sim, Input, seat, &input);
            sim.apply(sim.state, &event, &(rtk_step){.tick = tick, .error = &error});
        }
        run_ticks(world, 1);
        const int32_t wave = rtk_world_global(world, Game)->wave;
        const int32_t killed = 100 * wave * (wave + 1) - (int32_t)rtk_world_count(world, Enemy);
        assert_int_equal(rtk_world_global(world, Score)->points, 10 * killed);
        assert_int_equal(sounds[SOUND_DEATH], killed);
    }
    assert_true(rtk_world_global(world, Game)->wave >= 2 && sounds[SOUND_PICKUP] > 10 &&
                sounds[SOUND_SHOT] > 1000);
    const uint64_t hash = hash_of(sim);
    rtk_world_destroy(world);
    return hash;
}

TEST(the_shooter_scores_each_kill_once) { assert_int_equal(play_shooter(1), play_shooter(3)); }

RUN_TESTS(CASE(no_sheep_is_eaten_twice), CASE(the_shooter_scores_each_kill_once))
