/* A small simulation whose state depends on all its history, with a clock that its ticks advance. */
#ifndef RETICK_TESTS_COUNTER_H
#define RETICK_TESTS_COUNTER_H

#include "support.h"

enum { EVENT_ADD, EVENT_FAIL };

typedef struct {
    int64_t tick, sum;
    uint64_t history;
} Counter;

typedef struct {
    Counter state;
    /* Not state. */
    int64_t now, tick_ns, failing_tick;
    uint64_t leak; /* goes into the history, so changing it breaks determinism */
    test_heap heap;
    test_reports reports;
    rtk_timeline *timeline;
} counter_game;

static inline void counter_tick(void *state, const rtk_step *step) {
    counter_game *game = state;
    game->now += game->tick_ns;
    game->state.tick = step->tick;
    game->state.history = rtk_rng_split(game->state.history, game->leak);
    if (step->tick == game->failing_tick) rtk_fail(step->error, RTK_ERROR_GAME, "the tick broke");
}

static inline void counter_apply(void *state, const rtk_event *event, const rtk_step *step) {
    Counter *counter = state;
    const int32_t amount = event->size == sizeof amount ? *(const int32_t *)event->data : 0;
    counter->sum += amount;
    counter->history = rtk_rng_split(counter->history, (uint64_t)amount + event->source);
    if (event->type == EVENT_FAIL) rtk_fail(step->error, RTK_ERROR_GAME, "the event broke");
}

static inline rtk_timeline_desc counter_desc(counter_game *game) {
    return (rtk_timeline_desc){
        .sim = {.state = game, .size = sizeof game->state, .tick = counter_tick, .apply = counter_apply},
        .allocator = heap_allocator(&game->heap),
        .clock = clock_at(&game->now),
        .reporter = reporter_into(&game->reports)};
}

static inline rtk_timeline *counter_start(counter_game *game) {
    const rtk_timeline_desc desc = counter_desc(game);
    OK(rtk_timeline_create(&desc, &game->timeline, &error));
    return game->timeline;
}

static inline void counter_finish(counter_game *game) {
    rtk_timeline_destroy(game->timeline);
    assert_int_equal(game->heap.live, 0);
}

static inline void add(rtk_timeline *timeline, int32_t amount) {
    OK(rtk_timeline_record(timeline, (rtk_event){.type = EVENT_ADD, .data = &amount, .size = sizeof amount},
                           &error));
}

static inline void step_to(rtk_timeline *timeline, int64_t tick) {
    while (rtk_timeline_tick(timeline) < tick) OK(rtk_timeline_step(timeline, &error));
}

static inline void seek(rtk_timeline *timeline, int64_t tick) {
    OK(rtk_timeline_seek(timeline, tick, &error));
}

#endif
