/* A run that keeps no history, against the same run with one. */
#include "support.h"

typedef struct {
    uint64_t sum;
} Walk;
typedef struct {
    uint32_t stride;
} Pace;
RTK_TYPE(Walk, sum);
RTK_TYPE(Pace, stride);

enum { FAILING_TICK = 5000 };

static void tick(void *state, const rtk_step *step) {
    Walk *walk = state;
    walk->sum = rtk_rng_split(walk->sum, (uint64_t)step->tick);
    rtk_step_emit(step, Pace, 0, &(Pace){(uint32_t)walk->sum});
    if (step->tick == FAILING_TICK) rtk_fail(step->error, RTK_ERROR_MISUSE, "the walker has tripped");
}

static void apply(void *state, const rtk_event *event, const rtk_step *step) {
    (void)step;
    ((Walk *)state)->sum += ((const Pace *)event->data)->stride;
}

static void autoplay(uint64_t seed, uint32_t player, int64_t at, void *input) {
    ((Pace *)input)->stride = (uint32_t)(rtk_rng_split(seed + player, (uint64_t)at) % 3);
}

typedef struct {
    Walk walk;
    uint64_t heard; /* a digest of the effects, in order */
    test_heap heap;
    test_reports reports;
    rtk_player *player;
    rtk_timeline *timeline;
} run;

static void hear(void *user, const rtk_effect *effect) {
    run *it = user;
    it->heard = rtk_rng_split(it->heard + (uint64_t)effect->tick, ((const Pace *)effect->data)->stride);
}

static void begin(run *it, rtk_options options) {
    static const rtk_type *const types[] = {&Pace_type};
    options.headless = options.autoplay = options.has_seed = true;
    const rtk_player_desc desc = {.sim = {.state = &it->walk,
                                          .size = sizeof it->walk,
                                          .type = &Walk_type,
                                          .tick = tick,
                                          .apply = apply,
                                          .event_types = types,
                                          .event_type_count = 1},
                                  .options = options,
                                  .user = it,
                                  .held_input = &Pace_type,
                                  .local_players = 2,
                                  .autoplay = autoplay,
                                  .effect = hear,
                                  .final_effects = types,
                                  .final_effect_count = options.seed % 2,
                                  .allocator = heap_allocator(&it->heap),
                                  .reporter = reporter_into(&it->reports)};
    OK(rtk_player_create(&desc, &it->player, &error));
    it->timeline = rtk_player_timeline(it->player);
}

static void play(run *it, int ticks) {
    while (ticks--) OK(rtk_player_frame(it->player, &error));
}

static uint64_t hash_now(run *it) {
    uint64_t hash;
    OK(rtk_timeline_hash(it->timeline, &hash, &error));
    return hash;
}

static void end(run *it, int status) {
    assert_int_equal(rtk_player_finish(it->player), status);
    rtk_player_destroy(it->player);
    assert_int_equal(it->heap.live, 0);
}

TEST(it_has_the_same_states_and_effects) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        run with = {0}, without = {0};
        begin(&with, (rtk_options){.seed = seed});
        begin(&without, (rtk_options){.seed = seed, .no_history = true});
        for (int i = 0; i < 300; i++) {
            play(&with, 1);
            play(&without, 1);
            if (i % 70 == 0) {
                OK(rtk_timeline_tune(with.timeline, "Walk.sum", "7", &error));
                OK(rtk_timeline_tune(without.timeline, "Walk.sum", "7", &error));
            }
            assert_int_equal(hash_now(&without), hash_now(&with));
            assert_int_equal(without.heard, with.heard);
        }
        assert_int_equal(rtk_timeline_get_stats(without.timeline).cache_bytes, 0);
        end(&with, RTK_EXIT_OK);
        end(&without, RTK_EXIT_OK);
        assert_true(with.heard && without.heard == with.heard);
    }
}

TEST(its_memory_does_not_grow_with_ticks_or_events) {
    run it = {0};
    begin(&it, (rtk_options){.no_history = true});
    play(&it, 4 * RTK_EFFECT_MEMORY);
    const size_t peak = it.heap.peak;
    play(&it, FAILING_TICK - 1 - 4 * RTK_EFFECT_MEMORY);
    assert_int_equal(it.heap.peak, peak);
    assert_true(rtk_timeline_events_before(it.timeline, INT64_MAX) <= 2);
    end(&it, RTK_EXIT_OK);
}

TEST(a_failed_tick_is_reported_and_its_state_is_not_hashed) {
    run it = {0};
    begin(&it, (rtk_options){.no_history = true});
    play(&it, FAILING_TICK - 1);
    FAILS(rtk_player_frame(it.player, &error), RTK_ERROR_MISUSE, "the walker has tripped");
    assert_int_equal(rtk_player_get_status(it.player).tick, FAILING_TICK - 1);

    uint64_t hash;
    FAILS(rtk_timeline_hash(it.timeline, &hash, &error), RTK_ERROR_MISUSE, "keeps no history");
    assert_int_equal(rtk_timeline_tick(it.timeline), FAILING_TICK - 1);
    end(&it, RTK_EXIT_FAILURE);
}

TEST(what_needs_the_past_is_refused_and_changes_nothing) {
    run it = {0};
    begin(&it, (rtk_options){.no_history = true});
    play(&it, 10);
    const uint64_t hash = hash_now(&it);

    rtk_checker *checker;
    const rtk_change change = {
        .type = RTK_CHANGE_INSERT, .tick = 3, .event = {.data = &(Pace){1}, .size = sizeof(Pace)}};
    FAILS(rtk_timeline_seek(it.timeline, 9, &error), RTK_ERROR_MISUSE,
          "cannot seek in a run that keeps no history");
    FAILS(rtk_timeline_edit(it.timeline, &change, 1, RTK_EDIT_IN_PLACE, &error), RTK_ERROR_MISUSE,
          "cannot edit");
    FAILS(rtk_checker_create(it.timeline, &(rtk_checker_desc){0}, &checker, &error), RTK_ERROR_MISUSE,
          "cannot check");
    FAILS(rtk_timeline_save(it.timeline, &(rtk_file_desc){.path = "unmade.rtk"}, &error), RTK_ERROR_MISUSE,
          "cannot record");
    FAILS(rtk_player_open_match(it.player, &(rtk_options){.host = "0"}, &error), RTK_ERROR_MISUSE,
          "cannot open a match");
    OK(rtk_timeline_seek(it.timeline, 10, &error));
    OK(rtk_timeline_idle(it.timeline, RTK_SECOND, &error));

    assert_int_equal(hash_now(&it), hash);
    play(&it, 1);
    end(&it, RTK_EXIT_OK);
}

TEST(options_that_need_the_past_keep_it) {
    const rtk_options cases[] = {{.history_mib = 1},
                                 {.check = true},
                                 {.find_last = "Walk.sum > 0"},
                                 {.has_ticks = true, .ticks = 10, .has_seek = true, .seek = 2}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        run it = {0};
        rtk_options options = cases[i];
        options.no_history = true;
        begin(&it, options);
        play(&it, 10);
        OK(rtk_timeline_seek(it.timeline, 5, &error));
        end(&it, RTK_EXIT_OK);
    }
}

RUN_TESTS(CASE(it_has_the_same_states_and_effects), CASE(its_memory_does_not_grow_with_ticks_or_events),
          CASE(a_failed_tick_is_reported_and_its_state_is_not_hashed),
          CASE(what_needs_the_past_is_refused_and_changes_nothing), CASE(options_that_need_the_past_keep_it))
