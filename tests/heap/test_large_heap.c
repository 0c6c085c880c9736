/* Checkpoints of a heap that is large and mostly cold, where the store skips what was not written. The heap
 * is one array that grows, shrinks and is scribbled on. The model is the list of scribbles. */
#include "support.h"

#include "timeline/core.h"

enum { MIB = 1 << 20, TICKS = 120, SCRIBBLES = 6, PAGE = 4096, RESIZE_PERIOD = 20 };

typedef struct {
    uint64_t sum; /* the state: of the bytes that the scribbles found */
    rtk_heap *heap;
    rtk_timeline *timeline;
    int64_t now, captures, capture_ns;
} scribbler;

/* Below the size from which a heap is watched, and above it. */
static size_t size_at(int64_t tick) {
    static const size_t sizes[] = {5 * MIB + 100, 6 * MIB + 9000, 3 * MIB, 5 * MIB, 4 * MIB + 70};
    return sizes[tick / RESIZE_PERIOD % (int64_t)COUNT(sizes)];
}

/* One byte in each page is used, so that the model is small. The last page gets more than its share. */
static size_t page_of(int64_t tick, uint64_t scribble) {
    const size_t pages = size_at(tick) / PAGE;
    return scribble ? (size_t)(rtk_mix((uint64_t)tick * SCRIBBLES + scribble) % pages) : pages - 1;
}

static void scribble(void *state, const rtk_step *step) {
    scribbler *game = state;
    game->now += 1000;
    uint8_t *bytes = rtk_heap_root(game->heap);
    if (step->tick % RESIZE_PERIOD == 0) bytes = rtk_heap_realloc(game->heap, bytes, size_at(step->tick));
    rtk_heap_set_root(game->heap, bytes);
    for (uint64_t i = 0; i < SCRIBBLES; i++) game->sum += bytes[page_of(step->tick, i) * PAGE]++;
}

static void ignore_event(void *state, const rtk_event *event, const rtk_step *step) {
    (void)state, (void)event, (void)step;
}

static bool count_capture(void *state, rtk_error *problem) {
    (void)problem;
    scribbler *game = state;
    game->captures++;
    game->now += game->capture_ns;
    return true;
}

static void assert_as_modelled(const scribbler *game) {
    uint8_t model[7 * MIB / PAGE] = {0};
    const int64_t present = rtk_timeline_tick(game->timeline);
    for (int64_t tick = 1; tick <= present; tick++) {
        memset(model + size_at(tick) / PAGE, 0, sizeof model - size_at(tick) / PAGE);
        for (uint64_t i = 0; i < SCRIBBLES; i++) model[page_of(tick, i)]++;
    }

    const uint8_t *bytes = rtk_heap_root(game->heap);
    for (size_t page = 0; page < size_at(present) / PAGE; page++)
        if (bytes[page * PAGE] != model[page]) fail_msg("page %zu is wrong at tick %d", page, (int)present);
}

static void begin(scribbler *game, int64_t capture_ns) {
    *game = (scribbler){.capture_ns = capture_ns};
    OK(rtk_heap_create(&(rtk_heap_desc){.reserve = 32 * MIB}, &game->heap, &error));
    rtk_heap_set_root(game->heap, rtk_heap_malloc(game->heap, size_at(0)));
    const rtk_timeline_desc desc = {.sim = {.state = game,
                                            .size = sizeof game->sum,
                                            .tick = scribble,
                                            .apply = ignore_event,
                                            .before_capture = count_capture,
                                            .heap = game->heap},
                                    .clock = clock_at(&game->now)};
    OK(rtk_timeline_create(&desc, &game->timeline, &error));
}

static void end(scribbler *game) {
    assert_false(rtk_timeline_get_stats(game->timeline).diverged);
    assert_int_equal(rtk_timeline_get_stats(game->timeline).budget, RTK_DEFAULT_BUDGET);
    rtk_timeline_destroy(game->timeline);
    rtk_heap_destroy(game->heap);
}

static void roll_back(scribbler *game, int64_t depth) {
    const rtk_change late = {.type = RTK_CHANGE_INSERT, .tick = rtk_timeline_tick(game->timeline) - depth};
    OK(rtk_timeline_edit(game->timeline, &late, 1, RTK_EDIT_IN_PLACE, &error));
}

TEST(seeks_and_rollbacks_bring_back_every_page) {
    for (int64_t capture_ns = 0; capture_ns <= 600; capture_ns += 600) {
        scribbler game;
        begin(&game, capture_ns);
        rtk_rng rng = (rtk_rng)capture_ns;
        for (int64_t tick = 1; tick <= TICKS; tick++) {
            OK(rtk_timeline_step(game.timeline, &error));
            if (tick > 9 && rtk_rng_int(&rng, 0, 3) == 0) roll_back(&game, rtk_rng_int(&rng, 0, 9));
            assert_as_modelled(&game);
        }
        for (int i = 0; i < 40; i++) {
            OK(rtk_timeline_seek(game.timeline, rtk_rng_int(&rng, 0, TICKS), &error));
            assert_as_modelled(&game);
        }
        end(&game);
    }
}

TEST(a_checkpoint_takes_only_what_has_changed) {
    scribbler game;
    begin(&game, 0);
    const size_t before = game.timeline->cache.store.used;
    for (int tick = 1; tick < RESIZE_PERIOD; tick++) OK(rtk_timeline_step(game.timeline, &error));

    /* For each byte a leaf and the two trees above it, and then the roots, the digest and the past. */
    const size_t checkpoints = rtk_timeline_get_stats(game.timeline).checkpoints - 1;
    assert_int_equal(checkpoints, RESIZE_PERIOD - 1);
    assert_in_range(game.timeline->cache.store.used - before, checkpoints, checkpoints * (3 * SCRIBBLES + 8));
    end(&game);
}

TEST(steady_rollbacks_make_about_one_dear_checkpoint_each) {
    enum { DEPTH = 8, WARM_UP = 60, FRAMES = 32 };
    scribbler game;
    begin(&game, 1000); /* as much as a tick */
    int64_t ticks = 0;
    for (int frame = 1; frame <= WARM_UP + FRAMES; frame++) {
        OK(rtk_timeline_step(game.timeline, &error));
        if (frame > DEPTH) roll_back(&game, DEPTH);
        if (frame != WARM_UP) continue;
        game.captures = 0;
        ticks = rtk_timeline_get_stats(game.timeline).simulated_ticks;
    }

    assert_in_range(game.captures, FRAMES, 3 * FRAMES / 2);
    assert_int_equal(rtk_timeline_get_stats(game.timeline).simulated_ticks - ticks, FRAMES * (DEPTH + 1));
    assert_as_modelled(&game);
    end(&game);
}

RUN_TESTS(CASE(seeks_and_rollbacks_bring_back_every_page), CASE(a_checkpoint_takes_only_what_has_changed),
          CASE(steady_rollbacks_make_about_one_dear_checkpoint_each))
