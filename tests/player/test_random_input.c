/* Random input: what it holds, and that this depends on the seed, the source and the tick alone. */
#include "support.h"

#include "player/random_input.h"

typedef enum { SWORD = 3, BOW = 7, WAND = -2 } Weapon;
RTK_ENUM(Weapon, SWORD, BOW, WAND);
enum { CROUCH = 2, BLOCK = 64 };
RTK_FLAGS(Stance, CROUCH, BLOCK);

typedef struct {
    Weapon weapon;
    float trigger;
} Arm;
RTK_TYPE(Arm, RTK_NAMED(weapon, Weapon), trigger);

typedef struct {
    double turn;
    int64_t large;
    rtk_entity target;
    rtk_vec2 pointer;
    Arm arms[2];
    int8_t run;
    uint8_t stance;
    bool jump, keys[200];
    char word[5];
} Pad;
RTK_TYPE(Pad, turn, large, target, pointer, RTK_NESTED(arms, Arm), run, RTK_NAMED(stance, Stance), jump, keys,
         word);

typedef struct {
    rtk_entity target;
} Aim;
RTK_TYPE(Aim, target);

static const rtk_box field = {{5000, -30}, {5100, -20}};

static void move(rtk_random_input *cursor, uint64_t seed, uint32_t source, int64_t tick, Pad *pad) {
    rtk_random_input_move(cursor, &(rtk_random_player){&Pad_type, field, seed, source}, tick, (uint8_t *)pad);
}

static bool differ(const void *a, const void *b, size_t size) { return memcmp(a, b, size) != 0; }

static int count_changed_fields(const Pad *a, const Pad *b) {
    int count = 0;
    for (const rtk_field *at = Pad_type.fields; at < Pad_type.fields + Pad_type.field_count; at++)
        count += differ((const char *)a + at->offset, (const char *)b + at->offset, at->size);
    return count;
}

static void check_plausible(const Pad *pad) {
    assert_true(isfinite(pad->turn) && isfinite(pad->pointer.x) && isfinite(pad->pointer.y));
    assert_true(!rtk_entity_bits(pad->target) && !(pad->stance & ~(CROUCH | BLOCK)) && !pad->word[4]);
    for (const Arm *arm = pad->arms; arm < pad->arms + 2; arm++)
        assert_true(isfinite(arm->trigger) &&
                    (arm->weapon == SWORD || arm->weapon == BOW || arm->weapon == WAND));
}

TEST(values_are_plausible_and_change_one_at_a_time) {
    int points = 0, tilts = 0, extremes = 0, wands = 0, stances = 0, words = 0, keyboards = 0;
    for (uint64_t seed = 0; seed < 64; seed++) {
        rtk_random_input cursor = {0};
        Pad pad, before;
        bool is_keyboard = true;
        for (int64_t tick = 0; tick < RTK_SPELL_TICKS + 500; tick++) {
            move(&cursor, seed, 0, tick, &pad);
            check_plausible(&pad);
            if (tick % RTK_SPELL_TICKS) assert_in_range(count_changed_fields(&before, &pad), 0, 1);
            memcpy(&before, &pad, sizeof pad);

            points += rtk_box_contains(field, pad.pointer);
            tilts += pad.run == -127;
            extremes += pad.large == INT64_MIN;
            wands += pad.arms[1].weapon == WAND;
            stances += pad.stance == (CROUCH | BLOCK);
            words += strlen(pad.word) == 4;
            is_keyboard &= abs(pad.run) <= 1;
        }
        keyboards += is_keyboard;
    }
    assert_true(points && tilts && extremes && wands && stances && words);
    assert_in_range(keyboards, 10, 40);
}

TEST(there_are_taps_and_long_holds_and_seeds_differ_in_pace) {
    int taps = 0, holds = 0, fewest = INT32_MAX, most = 0;
    for (uint64_t seed = 0; seed < 32; seed++) {
        rtk_random_input cursor = {0};
        Pad pad = {0};
        int presses = 0;
        for (int64_t tick = 0, pressed_at = 0; tick < RTK_SPELL_TICKS; tick++) {
            const bool was_held = pad.jump;
            move(&cursor, seed, 0, tick, &pad);
            if (pad.jump && !was_held) pressed_at = tick;
            if (pad.jump || !was_held) continue;
            presses++;
            taps += tick - pressed_at <= 3;
            holds += tick - pressed_at >= 300;
        }
        if (presses && presses < fewest) fewest = presses;
        if (presses > most) most = presses;
    }
    assert_true(taps && holds && most > 10 * fewest);
}

TEST(the_order_of_asking_does_not_matter) {
    static Pad in_order[2 * RTK_SPELL_TICKS];
    rtk_random_input cursor = {0};
    Pad pad;
    for (size_t tick = 0; tick < COUNT(in_order); tick++) {
        move(&cursor, 9, 1, (int64_t)tick, &pad);
        memcpy(&in_order[tick], &pad, sizeof pad);
    }

    rtk_rng rng = 1;
    for (int i = 0; i < 100; i++) {
        const int32_t tick = rtk_rng_int(&rng, 100, (int32_t)COUNT(in_order) - 1);
        move(&cursor, 9, 1, tick, &pad);
        assert_false(differ(&pad, &in_order[tick], sizeof pad));
        if (i % 3) continue;
        move(&cursor, 9, 2, tick, &pad);
        assert_true(differ(&pad, &in_order[tick], sizeof pad));
    }
    move(&cursor, 9, 1, INT64_MAX, &pad);
    check_plausible(&pad);
}

/* A sweep's rows, and a seed in a bug report, depend on this. */
TEST(a_seed_gives_the_same_input_on_every_machine) {
    uint64_t hash = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        Pad pad;
        move(&(rtk_random_input){0}, seed, 0, 3000, &pad);
        for (size_t i = 0; i < offsetof(Pad, word) + sizeof pad.word; i++)
            hash = rtk_rng_split(hash, ((const uint8_t *)&pad)[i]);
    }
    assert_int_equal(hash, UINT64_C(0x4cae3159206f5f60));
}

static void hold(rtk_world *world, uint32_t source, const Pad *pad) {
    if (source == 1) *rtk_world_edit_global(world, Pad) = *pad;
}
RTK_EVENT(hold, Pad);

static void setup(rtk_world *world, void *user) {
    (void)user;
    rtk_world_add_global(world, Pad);
    rtk_world_add_event(world, hold);
}

TEST(a_player_records_it_and_the_checker_agrees) {
    const rtk_player_desc game = {.setup = setup,
                                  .bounds = field,
                                  .held_input = &Pad_type,
                                  .local_players = 2,
                                  .options = {.headless = true,
                                              .random_input = true,
                                              .check = true,
                                              .has_ticks = true,
                                              .ticks = 200,
                                              .threads = 1}};
    rtk_player *player;
    OK(rtk_player_create(&game, &player, &error));
    while (!rtk_player_is_over(player)) OK(rtk_player_frame(player, &error));
    assert_int_equal(rtk_player_finish(player), RTK_EXIT_OK);

    Pad pad;
    move(&(rtk_random_input){0}, 1, 1, 200, &pad);
    assert_int_equal(count_changed_fields(&pad, rtk_world_global(rtk_player_world(player), Pad)), 0);
    rtk_player_destroy(player);
}

static void autoplay(uint64_t seed, uint32_t source, int64_t tick, void *input) {
    ((Pad *)input)->jump = (seed + source + (uint64_t)tick) % 2;
}

TEST(a_game_with_nothing_to_play_is_refused) {
    rtk_player *player;
    rtk_player_desc game = {.setup = setup, .options = {.headless = true, .random_input = true}};
    FAILS(rtk_player_create(&game, &player, &error), RTK_ERROR_ARGUMENT, "no held_input for --random-input");
    game.held_input = &Aim_type;
    FAILS(rtk_player_create(&game, &player, &error), RTK_ERROR_ARGUMENT, "the table of Aim");
    game.held_input = &Pad_type;
    game.autoplay = autoplay;
    game.options.autoplay = true;
    FAILS(rtk_player_create(&game, &player, &error), RTK_ERROR_ARGUMENT, "--autoplay and --random-input");
}

RUN_TESTS(CASE(values_are_plausible_and_change_one_at_a_time),
          CASE(there_are_taps_and_long_holds_and_seeds_differ_in_pace),
          CASE(the_order_of_asking_does_not_matter), CASE(a_seed_gives_the_same_input_on_every_machine),
          CASE(a_player_records_it_and_the_checker_agrees), CASE(a_game_with_nothing_to_play_is_refused))
