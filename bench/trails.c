/* The rows for trails and for the overlay's busy frames, in a world of 100,000 entities whose ticks are as
 * cheap as they come. */
#include "bench.h"

#include <stdio.h>

enum { MOTES = 100000, TICKS = 600, REPEATS = 5, FRAMES = 101 };

typedef struct {
    rtk_vec2 position, velocity;
} Speckle;
typedef struct {
    float gravity;
} Air;
RTK_TYPE(Speckle, position, velocity);
RTK_TYPE(Air, gravity);

static const rtk_box bounds = {{0, 0}, {800, 500}};

static void drift(rtk_ctx *ctx, const Speckle *self, Speckle *next) {
    next->velocity.y = self->velocity.y + rtk_global(ctx, Air)->gravity;
    next->position = rtk_vec2_add(self->position, self->velocity);
}
RTK_SYSTEM(drift, Speckle);

static void setup(rtk_world *world, void *user) {
    (void)user;
    rtk_world_add_global(world, Air);
    rtk_world_add_kind(world, Speckle);
    rtk_world_add_system(world, "move", drift);
    rtk_rng rng = 1;
    for (int i = 0; i < MOTES; i++)
        *rtk_world_spawn(world, Speckle, NULL) = (Speckle){rtk_rng_point(&rng, bounds), {0.5f, 0}};
}

static double now_ms(void) { return (double)rtk_clock_now(&(rtk_clock){0}) / RTK_MILLISECOND; }

static rtk_trails *tuned_trails(rtk_timeline *timeline) {
    const rtk_trails_desc desc = {0, TICKS, "Speckle#0.position.x", .place = "Air.gravity", .value = "0.001"};
    rtk_trails *trails;
    bench_check(rtk_trails_create(timeline, &desc, &trails, &bench_error) &&
                rtk_trails_run(trails, INT64_MAX, &bench_error));
    return trails;
}

/* The baseline plays the same ticks back. */
static void time_simulating(rtk_timeline *timeline) {
    double with_trails[REPEATS], without[REPEATS];
    for (int i = 0; i < REPEATS; i++) {
        bench_check(rtk_timeline_seek(timeline, 0, &bench_error));
        const double start = now_ms();
        rtk_trails_destroy(tuned_trails(timeline));
        const double middle = now_ms();
        for (int tick = 0; tick < TICKS; tick++) bench_check(rtk_timeline_step(timeline, &bench_error));
        with_trails[i] = middle - start;
        without[i] = now_ms() - middle;
    }
    bench_report(bench_percentile(with_trails, REPEATS, 0.5), bench_percentile(without, REPEATS, 0.5), "ms");
}

static bool project(void *user, rtk_vec3 position, rtk_vec2 *pixel) {
    (void)user;
    *pixel = (rtk_vec2){position.x, position.y};
    return true;
}

static double frame_ms(rtk_debugger *debugger) {
    double times[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        const double start = now_ms();
        rtk_debugger_draw(debugger, &(rtk_view){.size = {1280, 720}, .project = project});
        times[i] = now_ms() - start;
    }
    return bench_percentile(times, FRAMES, 0.5);
}

/* The baseline is the open overlay with no ghosts. */
static void time_drawing(rtk_player *player) {
    rtk_debugger *debugger;
    bench_check(rtk_debugger_create(player, NULL, &debugger, &bench_error));
    rtk_debugger_open(debugger, true);
    const double without = frame_ms(debugger);
    rtk_debugger_show_ghosts(debugger, tuned_trails(rtk_player_timeline(player)));

    /* Each frame adds at least a tick to the new future, so after these only drawing is left. */
    for (int i = 0; i < TICKS; i++) rtk_debugger_draw(debugger, &(rtk_view){.size = {1280, 720}});
    bench_report(frame_ms(debugger), without, "ms");
    rtk_debugger_destroy(debugger);
}

static rtk_player *played_game(void) {
    rtk_player *player;
    const rtk_player_desc desc = {.options.threads = 1, .setup = setup, .bounds = bounds};
    bench_check(rtk_player_create(&desc, &player, &bench_error));
    rtk_player_play(player, 0);
    for (int tick = 0; tick < TICKS; tick++)
        bench_check(rtk_timeline_step(rtk_player_timeline(player), &bench_error));
    return player;
}

/* Whole frames of the overlay while it has work to do. */

static const rtk_view window = {.size = {1280, 720}, .project = project};

static void press(rtk_debugger *debugger, rtk_key key, rtk_vec2 pointer) {
    rtk_debugger_handle(debugger, &(rtk_input){RTK_INPUT_KEY, key, .down = true, .pointer = pointer});
    rtk_debugger_handle(debugger, &(rtk_input){RTK_INPUT_KEY, key, .pointer = pointer});
}

/* Each of these gives the overlay new work. */

static void plot_next_field(rtk_player *player, rtk_debugger *debugger, int round) {
    (void)player;
    press(debugger, round < 3 ? RTK_KEY_DOWN : RTK_KEY_UP, (rtk_vec2){0, 0});
}

static void show_new_ghosts(rtk_player *player, rtk_debugger *debugger, int round) {
    (void)round;
    rtk_debugger_show_ghosts(debugger, tuned_trails(rtk_player_timeline(player)));
}

static void go_elsewhere(rtk_player *player, rtk_debugger *debugger, int round) {
    (void)debugger;
    bench_check(rtk_timeline_seek(rtk_player_timeline(player), 1 + round * 233 % TICKS, &bench_error));
}

static void click_in_crowd(rtk_player *player, rtk_debugger *debugger, int round) {
    (void)player;
    press(debugger, RTK_KEY_MOUSE_LEFT, (rtk_vec2){(float)(320 + round * 37 % 400), 250});
}

typedef struct {
    const char *name;
    void (*begin)(rtk_player *player, rtk_debugger *debugger, int round);
    int rounds;
} chore;

/* A round lasts until a frame has nothing but drawing to do. A row gives the 95th percentile of the other
 * frames and then the worst, each against the 2 ms that a frame may take. */
static void time_chore(const chore *work) {
    enum { MOST_FRAMES = 4000 };
    static double times[MOST_FRAMES];
    rtk_player *player = played_game();
    rtk_debugger *debugger;
    bench_check(rtk_debugger_create(player, NULL, &debugger, &bench_error));
    rtk_debugger_open(debugger, true);
    const double idle_ms = frame_ms(debugger);

    size_t count = 0;
    for (int round = 0; round < work->rounds; round++) {
        work->begin(player, debugger, round);
        for (int idle_frames = 0; idle_frames < 2 && count < MOST_FRAMES;) {
            const double start = now_ms();
            rtk_debugger_draw(debugger, &window);
            times[count] = now_ms() - start;
            if (times[count] > idle_ms + 0.25)
                count++;
            else
                idle_frames++;
        }
    }

    char unit[80];
    bench_check(count > 0 || rtk_fail(&bench_error, RTK_ERROR_MISUSE, "the overlay had no work"));
    const double usual = bench_percentile(times, count, 0.95);
    snprintf(unit, sizeof unit, "ms, 95th percentile; worst %.2f; %.1f frames a round", times[count - 1],
             (double)count / work->rounds);
    bench_report(usual, 2, unit);
    rtk_debugger_destroy(debugger);
    rtk_player_destroy(player);
}

void bench_trails(void) {
    static const chore chores[] = {{"plot", plot_next_field, 4},
                                   {"trails", show_new_ghosts, 3},
                                   {"look_back", go_elsewhere, 100},
                                   {"pick", click_in_crowd, 100}};
    for (size_t i = 0; i < sizeof chores / sizeof *chores; i++)
        if (bench_wants("overlay.%s", chores[i].name)) time_chore(&chores[i]);

    if (bench_wants("trails.simulate")) {
        rtk_player *player = played_game();
        time_simulating(rtk_player_timeline(player));
        rtk_player_destroy(player);
    }
    if (bench_wants("trails.draw")) {
        rtk_player *player = played_game();
        time_drawing(player);
        rtk_player_destroy(player);
    }
}
