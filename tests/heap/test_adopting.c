/* Globals that heaps adopt, and a library that retick_rewindable() has converted. */
#include "libraries/ledger.h"
#include "support.h"

extern rtk_globals ledger_globals;

static uint64_t counter = 7;
static rtk_globals counter_globals = RTK_GLOBALS(counter);

typedef struct {
    uint64_t digest;
    rtk_heap *heap;
    rtk_timeline *timeline;
} game;

static void add_to_ledger(void *state, const rtk_step *step) {
    counter++;
    *(uint64_t *)state = ledger_add(rtk_mix((uint64_t)step->tick)) + counter;
}

static void reserve_too_much(void *state, const rtk_event *event, const rtk_step *step) {
    (void)event;
    add_to_ledger(state, step);
    ledger_reserve((size_t)8 << 20);
}

static void begin(game *game) {
    game->digest = 0;
    OK(rtk_heap_create(&(rtk_heap_desc){.reserve = 4 << 20}, &game->heap, &error));
    rtk_heap_adopt(game->heap, &ledger_globals);
    rtk_heap_adopt(game->heap, &counter_globals);
    const rtk_sim sim = {.state = &game->digest,
                         .size = sizeof game->digest,
                         .tick = add_to_ledger,
                         .apply = reserve_too_much,
                         .heap = game->heap};
    OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = sim}, &game->timeline, &error));
}

static void end(game *game) {
    rtk_timeline_destroy(game->timeline);
    rtk_heap_destroy(game->heap);
    game->heap = NULL;
}

enum { TICKS = 100 };

/* Notes the digest after each tick. */
static void play_straight(uint64_t digests[TICKS]) {
    game game;
    begin(&game);
    for (int tick = 0; tick < TICKS; tick++) {
        OK(rtk_timeline_step(game.timeline, &error));
        digests[tick] = game.digest;
    }
    end(&game);
}

static void check_tick(game *game, int tick, const uint64_t digests[TICKS]) {
    while (rtk_timeline_end(game->timeline) < tick) OK(rtk_timeline_step(game->timeline, &error));
    OK(rtk_timeline_seek(game->timeline, tick, &error));
    OK(rtk_timeline_step(game->timeline, &error));
    assert_int_equal(game->digest, digests[tick]);
}

TEST(constructors_run_in_order_on_each_heap) {
    assert_null(ledger_title());
    game first, second;
    begin(&first);
    const char *title = ledger_title();
    begin(&second);
    assert_string_equal(title, "ab");
    assert_string_equal(ledger_title(), "ab");
    assert_ptr_not_equal(ledger_title(), title);

    end(&second);
    assert_ptr_equal(ledger_title(), title);
    end(&first);
    assert_null(ledger_title());
}

/* The model is each game's tick, and the time of its last turn. */
TEST(heaps_that_share_globals_take_turns) {
    enum { GAMES = 4 };
    uint64_t digests[TICKS];
    play_straight(digests);

    game games[GAMES] = {0};
    int last_turns[GAMES] = {0};
    rtk_rng rng = 18;
    for (int turn = 1; turn <= 600; turn++) {
        const int chosen = rtk_rng_int(&rng, 0, GAMES - 1), action = rtk_rng_int(&rng, 0, 5);
        game *game = &games[chosen];
        if (!game->heap)
            begin(game);
        else if (action == 0)
            end(game);
        else if (action == 1)
            rtk_heap_adopt(game->heap, &counter_globals);
        else
            check_tick(game, rtk_rng_int(&rng, 0, TICKS - 1), digests);
        last_turns[chosen] = game->heap ? turn : 0;

        int latest = 0;
        for (int i = 1; i < GAMES; i++)
            if (last_turns[i] > last_turns[latest]) latest = i;
        assert_int_equal(counter, 7 + (games[latest].heap ? rtk_timeline_tick(games[latest].timeline) : 0));
    }
    for (int i = 0; i < GAMES; i++)
        if (games[i].heap) end(&games[i]);
    assert_int_equal(counter, 7);
}

TEST(a_full_heap_fails_the_event_of_a_library_that_never_checks) {
    uint64_t digests[TICKS];
    play_straight(digests);

    game game;
    begin(&game);
    check_tick(&game, 20, digests);
    FAILS(rtk_timeline_record(game.timeline, (rtk_event){0}, &error), RTK_ERROR_MEMORY, "no room");
    check_tick(&game, 21, digests);
    end(&game);
}

TEST(adopting_after_set_up_fails_the_next_tick) {
    static int late;
    static rtk_globals late_globals = RTK_GLOBALS(late);
    game game;
    begin(&game);
    rtk_heap_adopt(game.heap, &late_globals);
    FAILS(rtk_timeline_step(game.timeline, &error), RTK_ERROR_MISUSE, "late was adopted too late");
    end(&game);
}

RUN_TESTS(CASE(constructors_run_in_order_on_each_heap), CASE(heaps_that_share_globals_take_turns),
          CASE(a_full_heap_fails_the_event_of_a_library_that_never_checks),
          CASE(adopting_after_set_up_fails_the_next_tick))
