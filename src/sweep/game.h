/* A game as this layer plays it: a small table of hooks, so that a run here is the very code of a run alone.
 * The runner fills them in with its own life, and any other program gets a plain player. */
#ifndef RETICK_SRC_SWEEP_GAME_H
#define RETICK_SRC_SWEEP_GAME_H

#include <retick/sweep.h>

#include <string.h>

/* One run in progress. */
typedef struct {
    rtk_player *player;
    void *owner; /* of the player, if the hooks have one */
} rtk_instance;

typedef struct rtk_game rtk_game;

struct rtk_game {
    const char *name;          /* never NULL */
    const char *build, *rules; /* may be NULL */
    rtk_sim sim;               /* the program's own, or zero for a game with a `setup` */
    rtk_usage usage;
    int argc; /* may be 0 */
    char **argv;
    bool has_own_loop; /* so main() has code of its own between its flags and its player */
    rtk_allocator allocator;
    rtk_reporter reporter; /* the program's own, with the default filled in */
    const void *desc;      /* for `create` */

    /* `reporter` hears all that the run has to say, which includes why `frame` or `finish` failed. */
    bool (*create)(const rtk_game *game, const rtk_options *options, rtk_reporter reporter,
                   rtk_instance *instance, rtk_error *error);
    /* When headless, at most one tick. False once the run is over. */
    bool (*frame)(rtk_instance *instance);
    /* As rtk_player_finish(). The state can still be read. */
    int (*finish)(rtk_instance *instance);
    void (*destroy)(rtk_instance *instance);
};

/* NULL unless the game has a flag of its own with that name. */
static inline const rtk_flag *rtk_game_flag(const rtk_game *game, const char *name) {
    for (size_t i = 0; i < game->usage.flag_count; i++)
        if (strcmp(game->usage.flags[i].name, name) == 0) return &game->usage.flags[i];
    return NULL;
}

/* How long a tick may take before its run has hung. */
static inline uint32_t rtk_hang_ms(const rtk_options *options) {
    enum { DEFAULT_MS = 10000 };
    return options->hang_after_ms ? options->hang_after_ms : DEFAULT_MS;
}

/* As rtk_sweep_take_over(), for options that ask for many runs. */
bool rtk_sweep_game(const rtk_game *game, rtk_options *options, int *status);

static inline void rtk_ignore_problem(void *user, const rtk_error *problem) { (void)user, (void)problem; }
/* For a game that is made only to be tried. */
static inline rtk_reporter rtk_deaf_reporter(void) { return (rtk_reporter){.report = rtk_ignore_problem}; }

#endif
