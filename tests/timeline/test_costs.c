/* Work that is done in slices ends, and effects keep to their budget.
 *
 * The first half runs a game whose every step has a price, on a clock that only those prices advance, and
 * tries prices, budgets and slices at random. The second half floods a timeline with effects, and counts
 * what is heard of each tick. */
#include "counter.h"
#include "inspect/series.h"
#include "timeline/core.h"

/* Work in slices. */

/* A state that changes all over, with a price on everything. */
typedef struct {
    int32_t tick, words[255];
} Words;
RTK_TYPE(Words, tick, words);

typedef struct {
    Words state;
    int64_t now, tick_ns, event_ns, capture_ns, restore_ns;
    int64_t costly_period; /* every other stretch of this many ticks costs a hundred times more */
    bool refuses_capture;
    test_reports reports;
} priced_game;

static void priced_tick(void *state, const rtk_step *step) {
    priced_game *game = state;
    game->state.tick = (int32_t)step->tick;
    for (size_t i = 0; i < COUNT(game->state.words); i += 32) game->state.words[i]++;
    game->now += game->tick_ns * (step->tick / game->costly_period % 2 ? 100 : 1);
}

static void priced_apply(void *state, const rtk_event *event, const rtk_step *step) {
    (void)event, (void)step;
    priced_game *game = state;
    game->now += game->event_ns;
}

static bool priced_capture(void *state, rtk_error *problem) {
    priced_game *game = state;
    game->now += game->capture_ns;
    return !game->refuses_capture || rtk_fail(problem, RTK_ERROR_GAME, "the state is locked");
}

static bool priced_restore(void *state, rtk_error *problem) {
    (void)problem;
    priced_game *game = state;
    game->now += game->restore_ns;
    return true;
}

static rtk_timeline *start_priced(priced_game *game, size_t budget) {
    const rtk_timeline_desc desc = {.sim = {.state = game,
                                            .size = sizeof game->state,
                                            .type = &Words_type,
                                            .tick = priced_tick,
                                            .apply = priced_apply,
                                            .before_capture = priced_capture,
                                            .after_restore = priced_restore},
                                    .budget = budget,
                                    .clock = clock_at(&game->now),
                                    .reporter = reporter_into(&game->reports)};
    rtk_timeline *timeline;
    OK(rtk_timeline_create(&desc, &timeline, &error));
    return timeline;
}

enum { TICKS = 700 };

/* Records an event in every `event_period` ticks, from tick 1 on. */
static void play(rtk_timeline *timeline, int event_period) {
    for (int tick = 1; tick <= TICKS; tick++) {
        step_to(timeline, tick);
        if (tick % event_period == 1 % event_period) add(timeline, 0);
    }
}

/* From nothing to a quarter of a second. */
static int64_t any_price(rtk_rng *rng) { return (INT64_C(1) << rtk_rng_int(rng, 0, 28)) - 1; }

static rtk_timeline *any_history(priced_game *game, rtk_rng *rng) {
    *game = (priced_game){.costly_period = rtk_rng_int(rng, 0, 1) ? rtk_rng_int(rng, 1, 200) : INT64_MAX};
    game->tick_ns = any_price(rng);
    game->event_ns = any_price(rng);
    game->capture_ns = any_price(rng);
    game->restore_ns = any_price(rng);

    /* One time in four the budget is the default, and otherwise it is tight. */
    const size_t states = rtk_rng_int(rng, 0, 3) ? (size_t)rtk_rng_int(rng, 6, 40) : 0;
    rtk_timeline *timeline = start_priced(game, states * sizeof game->state);
    play(timeline, rtk_rng_int(rng, 1, 40));
    return timeline;
}

/* One in ten has no limit. */
static int64_t any_slice(rtk_rng *rng) { return rtk_rng_int(rng, 0, 9) ? any_price(rng) + 1 : INT64_MAX; }

static int64_t simulated_ticks(const rtk_timeline *timeline) {
    return rtk_timeline_get_stats(timeline).simulated_ticks;
}

/* Idles until a call simulates nothing. It fails once that has taken 40 times the ticks of the history. */
static void idle_to_rest(rtk_timeline *timeline, int64_t slice) {
    const int64_t start = simulated_ticks(timeline);
    for (int64_t before = -1; before != simulated_ticks(timeline);) {
        before = simulated_ticks(timeline);
        OK(rtk_timeline_idle(timeline, slice, &error));
        assert_in_range(simulated_ticks(timeline) - start, 0, 40 * TICKS);
    }
}

TEST(idle_refilling_ends_whatever_things_cost) {
    for (uint64_t seed = 0; seed < 1000; seed++) {
        rtk_rng rng = {seed};
        priced_game game;
        rtk_timeline *timeline = any_history(&game, &rng);
        const int64_t tick = rtk_rng_int(&rng, 0, TICKS), slice = any_slice(&rng);
        seek(timeline, tick);
        idle_to_rest(timeline, slice);

        const int64_t rested = game.now;
        for (int frame = 0; frame < 10; frame++) OK(rtk_timeline_idle(timeline, slice, &error));
        assert_int_equal(game.now, rested);
        assert_int_equal(game.state.tick, tick);
        rtk_timeline_destroy(timeline);
    }
}

TEST(events_that_outlast_the_slice_do_not_keep_the_ladder_from_being_built) {
    priced_game game = {
        .tick_ns = 100000, .event_ns = 30000000, .capture_ns = 100000, .costly_period = INT64_MAX};
    rtk_timeline *timeline = start_priced(&game, 0);
    play(timeline, 10);
    for (int64_t tick = 500; tick > 0; tick -= 150) {
        seek(timeline, tick);
        idle_to_rest(timeline, 8 * RTK_MILLISECOND);
        assert_int_equal(rtk_cache_missing_rung(&timeline->cache, tick), 0);
    }
    rtk_timeline_destroy(timeline);
}

TEST(each_slice_of_a_seek_gets_nearer_and_then_it_stays) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        rtk_rng rng = {seed};
        priced_game game;
        rtk_timeline *timeline = any_history(&game, &rng);
        for (int round = 0; round < 20; round++) {
            const int64_t nearby = rtk_rng_int(&rng, RTK_MAX(game.state.tick - 32, 0), game.state.tick);
            const int64_t goal = round % 4 ? nearby : rtk_rng_int(&rng, 0, TICKS), slice = any_slice(&rng);
            for (int64_t reached = -1; reached != goal; reached = game.state.tick) {
                OK(rtk_timeline_seek_for(timeline, goal, slice, &error));
                assert_in_range(game.state.tick, reached + 1, goal);
            }

            /* Once there, it does no more work. */
            const int64_t arrived = simulated_ticks(timeline);
            OK(rtk_timeline_seek_for(timeline, goal, slice, &error));
            assert_int_equal(simulated_ticks(timeline), arrived);
        }
        rtk_timeline_destroy(timeline);
    }
}

TEST(a_series_fills_whatever_things_cost) {
    static rtk_series series;
    for (uint64_t seed = 0; seed < 100; seed++) {
        rtk_rng rng = {seed};
        priced_game game;
        rtk_timeline *timeline = any_history(&game, &rng);
        const int64_t first = rtk_rng_int(&rng, 0, TICKS), slice = any_slice(&rng);
        rtk_place place;
        OK(rtk_place_parse_one(rtk_timeline_sim(timeline), "Words.tick", &place, &error));
        rtk_series_start(&series, timeline, place);

        for (int frame = 0; frame <= TICKS; frame++) {
            OK(rtk_series_fill(&series, first, INT64_MAX, slice, &error));
            OK(rtk_timeline_idle(timeline, slice, &error));
        }

        /* The value at each tick is that tick. */
        const rtk_bucket range = rtk_series_range(&series, first, TICKS);
        assert_true(range.low == (float)first && range.high == TICKS && range.known == TICKS - first + 1);
        rtk_series_stop(&series);
        rtk_timeline_destroy(timeline);
    }
}

TEST(a_state_that_refuses_its_checkpoints_is_reported_once) {
    priced_game game = {.tick_ns = 1000, .costly_period = INT64_MAX};
    rtk_timeline *timeline = start_priced(&game, 0);
    game.refuses_capture = true;
    step_to(timeline, TICKS);
    assert_int_equal(game.reports.count, 1);
    assert_int_equal(game.reports.last.status, RTK_ERROR_GAME);
    assert_contains(game.reports.last.message, "the state is locked");
    rtk_timeline_destroy(timeline);
}

/* The budget of effects. */

/* A fountain throws `rate` sparks and medals in each tick, and medals are final effects. An event sets the
 * rate and the sparks' keys. */
typedef struct {
    int32_t rate, first_key;
} Fountain, Spark, Medal;
RTK_TYPE(Spark, rate, first_key);
RTK_TYPE(Medal, rate, first_key);

enum { FOUNTAIN_TICKS = 300 };

typedef struct {
    Fountain state;
    rtk_timeline *timeline;
    test_heap heap;
    test_reports reports;
    int sparks[FOUNTAIN_TICKS + 1], cancels[FOUNTAIN_TICKS + 1], medals[FOUNTAIN_TICKS + 1]; /* by tick */
} fountain_game;

static void fountain_tick(void *state, const rtk_step *step) {
    const Fountain *fountain = state;
    for (int32_t i = 0; i < fountain->rate; i++) {
        rtk_step_emit(step, Spark, (uint64_t)(fountain->first_key + i), fountain);
        rtk_step_emit(step, Medal, (uint64_t)i, fountain);
    }
}

static void fountain_apply(void *state, const rtk_event *event, const rtk_step *step) {
    (void)step;
    memcpy(state, event->data, sizeof(Fountain));
}

static void count_effect(void *user, const rtk_effect *effect) {
    fountain_game *game = user;
    int *counts = effect->type == &Medal_type ? game->medals
                  : effect->cancelled         ? game->cancels
                                              : game->sparks;
    counts[effect->tick]++;
}

static void start_fountain(fountain_game *game, int32_t rate) {
    static const rtk_type *const medals[] = {&Medal_type};
    *game = (fountain_game){.state.rate = rate};
    const rtk_timeline_desc desc = {
        .sim = {.state = game, .size = sizeof game->state, .tick = fountain_tick, .apply = fountain_apply},
        .budget = 16 << 10, /* so small that effects get RTK_LEAST_EFFECT_BUDGET */
        .effects = {count_effect, game},
        .final_effects = medals,
        .final_effect_count = 1,
        .allocator = heap_allocator(&game->heap),
        .reporter = reporter_into(&game->reports)};
    OK(rtk_timeline_create(&desc, &game->timeline, &error));
}

/* It also checks that the statistics account for every byte. */
static void assert_within_budget(const fountain_game *game) {
    const rtk_timeline_stats stats = rtk_timeline_get_stats(game->timeline);
    assert_in_range(stats.effect_bytes, 0, RTK_LEAST_EFFECT_BUDGET);
    assert_int_equal(game->heap.live,
                     sizeof(rtk_timeline) + stats.cache_bytes + stats.log_bytes + stats.effect_bytes);
}

static void change_fountain(fountain_game *game, int64_t tick, Fountain to) {
    const rtk_change change = {RTK_CHANGE_INSERT, tick, SIZE_MAX, {.data = &to, .size = sizeof to}};
    OK(rtk_timeline_edit(game->timeline, &change, 1, RTK_EDIT_IN_PLACE, &error));
    assert_within_budget(game);
}

TEST(a_flood_of_effects_keeps_to_the_budget_and_each_is_heard_once) {
    static const int32_t rates[] = {3, 100, 1500};
    static const int lags[] = {0, 40, FOUNTAIN_TICKS}; /* ticks by which finalizing trails */
    for (size_t i = 0; i < COUNT(rates) * COUNT(lags); i++) {
        const int32_t rate = rates[i / COUNT(lags)];
        const int lag = lags[i % COUNT(lags)];
        fountain_game game;
        start_fountain(&game, rate);

        for (int tick = 1; tick <= FOUNTAIN_TICKS; tick++) {
            step_to(game.timeline, tick);
            if (tick >= lag) OK(rtk_timeline_finalize(game.timeline, tick - lag, &error));
            assert_within_budget(&game);
        }
        OK(rtk_timeline_finalize(game.timeline, FOUNTAIN_TICKS, &error));
        assert_within_budget(&game);

        for (int tick = 1; tick <= FOUNTAIN_TICKS; tick++)
            assert_true(game.sparks[tick] == rate && game.medals[tick] == rate && !game.cancels[tick]);
        assert_int_equal(game.reports.count, 0);
        rtk_timeline_destroy(game.timeline);
    }
}

TEST(an_edit_past_what_the_budget_remembers_corrects_the_rest_and_is_reported) {
    fountain_game game;
    start_fountain(&game, 50);
    step_to(game.timeline, FOUNTAIN_TICKS);
    change_fountain(&game, FOUNTAIN_TICKS - 5, (Fountain){50, 0});
    assert_int_equal(game.reports.count, 0);

    /* The recent ticks have their 50 sparks cancelled and 60 new ones thrown. Forgotten ones keep the 50. */
    change_fountain(&game, 10, (Fountain){60, 1000});
    assert_true(game.reports.count == 1 && game.reports.last.status == RTK_ERROR_LIMIT);

    OK(rtk_timeline_finalize(game.timeline, FOUNTAIN_TICKS, &error));
    for (int tick = 11; tick <= FOUNTAIN_TICKS - 5; tick++) {
        const bool is_corrected = game.sparks[tick] == 50 + 60;
        assert_true(is_corrected || (game.sparks[tick] == 50 && tick < FOUNTAIN_TICKS - 15));
        assert_int_equal(game.cancels[tick], is_corrected ? 50 : 0);
        assert_int_equal(game.medals[tick], 60);
    }
    rtk_timeline_destroy(game.timeline);
}

TEST(edits_without_end_at_one_tick_keep_to_the_budget) {
    fountain_game game;
    start_fountain(&game, 100);
    step_to(game.timeline, 2);
    for (int32_t edit = 1; edit <= 200; edit++) change_fountain(&game, 1, (Fountain){100, 100 * edit});
    step_to(game.timeline, 10);
    assert_int_equal(game.sparks[2] - game.cancels[2], 100);
    rtk_timeline_destroy(game.timeline);
}

TEST(final_effects_outlast_floods_edits_and_seeks) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        rtk_rng rng = {seed};
        fountain_game game;
        start_fountain(&game, 0);
        for (int32_t final = 0, end = 0; end < FOUNTAIN_TICKS - 10;) {
            end += rtk_rng_int(&rng, 1, 10);
            step_to(game.timeline, end);
            const int32_t open_tick = rtk_rng_int(&rng, final + 1, end), choice = rtk_rng_int(&rng, 0, 3);
            if (choice == 0) change_fountain(&game, open_tick, (Fountain){1 << rtk_rng_int(&rng, 0, 9), 0});
            if (choice == 1) seek(game.timeline, open_tick);
            if (choice != 2) continue;

            /* Each tick that becomes final gives as many medals as the rate before it, and the next gives
             * none. */
            OK(rtk_timeline_finalize(game.timeline, open_tick, &error));
            assert_within_budget(&game);
            for (; final < open_tick; final++) {
                seek(game.timeline, final);
                assert_int_equal(game.medals[final + 1], game.state.rate);
            }
            assert_int_equal(game.medals[final + 1], 0);
            seek(game.timeline, end);
        }
        rtk_timeline_destroy(game.timeline);
    }
}

TEST(finalizing_is_cheap_again_after_a_flood) {
    enum { LAG = 8 };
    fountain_game game;
    start_fountain(&game, 1000);
    step_to(game.timeline, LAG);
    change_fountain(&game, LAG, (Fountain){1, 0});
    for (int tick = LAG + 1; tick <= 100; tick++) {
        const int64_t before = simulated_ticks(game.timeline);
        step_to(game.timeline, tick);
        OK(rtk_timeline_finalize(game.timeline, tick - LAG, &error));
        if (tick > 3 * LAG) assert_int_equal(simulated_ticks(game.timeline) - before, 1);
    }
    rtk_timeline_destroy(game.timeline);
}

RUN_TESTS(CASE(idle_refilling_ends_whatever_things_cost),
          CASE(events_that_outlast_the_slice_do_not_keep_the_ladder_from_being_built),
          CASE(each_slice_of_a_seek_gets_nearer_and_then_it_stays), CASE(a_series_fills_whatever_things_cost),
          CASE(a_state_that_refuses_its_checkpoints_is_reported_once),
          CASE(a_flood_of_effects_keeps_to_the_budget_and_each_is_heard_once),
          CASE(an_edit_past_what_the_budget_remembers_corrects_the_rest_and_is_reported),
          CASE(edits_without_end_at_one_tick_keep_to_the_budget),
          CASE(final_effects_outlast_floods_edits_and_seeks), CASE(finalizing_is_cheap_again_after_a_flood))
