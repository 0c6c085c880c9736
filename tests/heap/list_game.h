/* A game on a heap, for tests: a linked list that each tick grows and thins, and that events push to.
 *
 *     list_game game = {.has_serialiser = true};
 *     list_game_create(&game, &error);     then use game.sim, and list_game_destroy(&game)
 *
 * For a player, which runs set-up itself, use list_game_prepare(), and call list_game_set_up() from its
 * `seed`. The game must stay in place. Any number of them can exist at once. */
#ifndef RETICK_TESTS_LIST_GAME_H
#define RETICK_TESTS_LIST_GAME_H

#include <retick/retick.h>

#include <string.h>

typedef struct {
    uint64_t sum;
    uint32_t length;
} ListDigest;
RTK_TYPE(ListDigest, sum, length);

typedef struct {
    uint32_t value;
} Push;
RTK_TYPE(Push, value);

typedef struct list_node {
    struct list_node *next;
    uint64_t value;
} list_node;

typedef struct {
    ListDigest digest; /* first, so that the state's address is the game's */
    rtk_heap *heap;
    rtk_sim sim;
    uint32_t timelines;
    int64_t ticks_run; /* by this process, whatever for */

    /* Settings. */
    rtk_allocator allocator;
    bool has_serialiser;
    uint64_t seed; /* changes set-up */
    uint64_t rule; /* changes the ticks */
} list_game;

/* From the pointers. */
static inline ListDigest list_walk(const rtk_heap *heap) {
    ListDigest digest = {0};
    for (const list_node *node = rtk_heap_root(heap); node; node = node->next) {
        digest.sum = digest.sum * 31 + node->value;
        digest.length++;
    }
    return digest;
}

static inline void list_push(rtk_heap *heap, uint64_t value) {
    list_node *node = rtk_heap_malloc(heap, sizeof *node + value % 200);
    if (!node) return;
    *node = (list_node){rtk_heap_root(heap), value};
    rtk_heap_set_root(heap, node);
}

/* Frees the node after `node`, which takes its value in, so that no step is ever forgotten. */
static inline void list_drop_next(rtk_heap *heap, list_node *node) {
    list_node *next = node->next;
    node->next = next->next;
    node->value += next->value;
    rtk_heap_free(heap, next);
}

static inline void list_advance(rtk_heap *heap, uint64_t tick) {
    list_push(heap, rtk_mix(tick));
    for (list_node *node = rtk_heap_root(heap); node && node->next; node = node->next)
        if ((node->next->value + tick) % 41 == 0) list_drop_next(heap, node);
}

static inline void list_game_tick(void *state, const rtk_step *step) {
    list_game *game = state;
    game->ticks_run++;
    list_advance(game->heap, (uint64_t)step->tick + game->rule);
    game->digest = list_walk(game->heap);
}

/* Events of other types only count as their source. */
static inline void list_game_apply(void *state, const rtk_event *event, const rtk_step *step) {
    (void)step;
    list_game *game = state;
    const bool is_push = game->sim.event_types[event->type] == &Push_type;
    list_push(game->heap, event->source + (is_push ? ((const Push *)event->data)->value : 0));
    game->digest = list_walk(game->heap);
}

/* The serialiser. It takes the list apart as it goes, which it may. */
static inline bool list_save(void *user, rtk_heap *heap, rtk_error *problem) {
    (void)user, (void)problem;
    for (list_node *node; (node = rtk_heap_root(heap)) != NULL; rtk_heap_free(heap, node)) {
        rtk_heap_write(heap, &node->value, sizeof node->value);
        rtk_heap_set_root(heap, node->next);
    }
    return true;
}

static inline bool list_load(void *user, rtk_heap *heap, const void *data, size_t size, rtk_error *problem) {
    (void)user;
    for (list_node *node; (node = rtk_heap_root(heap)) != NULL; rtk_heap_free(heap, node))
        rtk_heap_set_root(heap, node->next);
    if (size % sizeof(uint64_t)) return rtk_fail(problem, RTK_ERROR_DATA, "the list is cut short");

    for (size_t i = size / sizeof(uint64_t); i--;) list_push(heap, ((const uint64_t *)data)[i]);
    return true;
}

/* Makes the heap and the simulation, whose events are Push and rtk_presence. */
static inline bool list_game_prepare(list_game *game, rtk_error *problem) {
    static const rtk_type *const event_types[] = {&Push_type, &rtk_presence_type};
    const rtk_heap_desc desc = {.reserve = 1 << 20,
                                .allocator = game->allocator,
                                .save = game->has_serialiser ? list_save : NULL,
                                .load = game->has_serialiser ? list_load : NULL};
    if (!rtk_heap_create(&desc, &game->heap, problem)) return false;

    game->sim = (rtk_sim){.state = game,
                          .size = sizeof game->digest,
                          .type = &ListDigest_type,
                          .tick = list_game_tick,
                          .apply = list_game_apply,
                          .event_types = event_types,
                          .event_type_count = 2,
                          .timelines = &game->timelines,
                          .heap = game->heap};
    return true;
}

static inline void list_game_set_up(list_game *game, uint64_t seed) {
    for (uint64_t i = 0; i < 5; i++) list_push(game->heap, rtk_mix(seed * 5 + i));
    game->digest = list_walk(game->heap);
}

static inline bool list_game_create(list_game *game, rtk_error *problem) {
    if (!list_game_prepare(game, problem)) return false;
    list_game_set_up(game, game->seed);
    return true;
}

static inline void list_game_destroy(list_game *game) { rtk_heap_destroy(game->heap); }

#endif
