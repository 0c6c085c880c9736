/* The profile on the Stats page. These tests give the debugger input, and look at its triangles. */
#include "files.h"
#include "screen.h"

#include "controls/theme.h"
#include "inspect/profile.h"

enum { TICK_RATE = 100, HICCUP = 30, SLOW_TICK = 50 };

static struct {
    rtk_player *player;
    rtk_debugger *debugger;
    rtk_profile *profile; /* the overlay shares it */
    int64_t now, hiccup_ns;
    char name[32];
    test_heap heap;
    const rtk_mesh *mesh;
    screen seen;
} game;

typedef struct {
    int32_t age;
} Snail;
RTK_TYPE(Snail, age);

/* The machine is busy the first time that this runs in one tick. */
static void crawl(rtk_ctx *ctx, const Snail *self, Snail *next) {
    next->age = self->age + 1;
    game.now += 10000;
    if (rtk_tick(ctx) != HICCUP) return;
    game.now += game.hiccup_ns;
    game.hiccup_ns = 0;
}
RTK_SYSTEM(crawl, Snail);

static void chew(rtk_ctx *ctx, const Snail *self) {
    (void)self;
    game.now += rtk_tick(ctx) == SLOW_TICK ? 900000 : 40000;
}
RTK_READER(chew, Snail);

static void digest(rtk_world *world, int64_t tick) {
    if (tick == 1) rtk_heap_malloc(rtk_world_heap(world), 1 << 19);
    game.now += 20000;
}

static bool has_heap;

static void setup(rtk_world *world, void *user) {
    (void)user;
    if (has_heap) {
        rtk_world_add_heap(world, &(rtk_heap_desc){.reserve = 2 << 20});
        rtk_world_add_step(world, digest);
    }
    rtk_world_add_kind(world, Snail);
    rtk_world_add_system(world, "live", crawl);
    rtk_world_add_system(world, "live", chew);
    rtk_world_spawn(world, Snail, NULL);
}

static void frames(int count) {
    game.mesh = play_frames(&game.seen, game.player, game.debugger, &(rtk_view){.size = {1280, 720}},
                            &game.now, count);
}

static void click_at(rtk_vec2 pointer) {
    rtk_input input = {RTK_INPUT_KEY, RTK_KEY_MOUSE_LEFT, .down = true, .pointer = pointer};
    assert_true(rtk_debugger_handle(game.debugger, &input));
    input.down = false;
    rtk_debugger_handle(game.debugger, &input);
    frames(3);
}

static void click(const char *text) { click_at(point_at_text(&game.seen, text)); }
static float height_of(const char *text) { return point_at_text(&game.seen, text).y; }

/* A little to the left of the highest point that is drawn in the plot's colour, below its caption. */
static rtk_vec2 beside_the_tallest_column(void) {
    const rtk_vec2 heading = point_at_text(&game.seen, "Time of each tick");
    rtk_vec2 top = {0, INFINITY};
    for (const rtk_batch *batch = game.mesh->batches; batch < game.mesh->batches + game.mesh->batch_count;
         batch++)
        for (const rtk_vertex *vertex = batch->vertices; vertex < batch->vertices + batch->count; vertex++) {
            const uint8_t accent[4] = {RTK_COLOR_ACCENT >> 24, RTK_COLOR_ACCENT >> 16 & 255,
                                       RTK_COLOR_ACCENT >> 8 & 255, 255};
            const rtk_vec2 at = vertex->position;
            if (memcmp(&vertex->color, accent, sizeof accent) == 0 && at.x > heading.x &&
                at.y > heading.y + 20 && at.y < top.y)
                top = at;
        }
    return (rtk_vec2){top.x - 2, top.y + 20};
}

#define SHOWS(part) assert_contains(game.seen.text, part)

static const char *trace_path(int number) {
    static char path[64];
    snprintf(path, sizeof path, "%s-trace-%d.json", game.name, number);
    return path;
}

/* With any state, the game has a heap. */
static int start(void **state) {
    has_heap = *state != NULL;
    memset(&game, 0, sizeof game);
    game.hiccup_ns = 500000;
    snprintf(game.name, sizeof game.name, "snail%d", (int)getpid());
    const rtk_player_desc desc = {.name = game.name,
                                  .setup = setup,
                                  .tick_rate = TICK_RATE,
                                  .options.threads = 1,
                                  .allocator = heap_allocator(&game.heap),
                                  .clock = clock_at(&game.now)};
    OK(rtk_player_create(&desc, &game.player, &error));
    OK(rtk_profile_create(rtk_player_timeline(game.player), &game.profile, &error));
    game.profile->clock = desc.clock;
    OK(rtk_debugger_create(game.player, NULL, &game.debugger, &error));
    rtk_debugger_open(game.debugger, true);
    frames(140);
    click("Stats");
    return 0;
}

static int finish(void **state) {
    (void)state;
    rtk_debugger_destroy(game.debugger);
    rtk_profile_destroy(game.profile);
    rtk_player_destroy(game.player);
    remove(trace_path(1));
    remove(trace_path(2));
    return game.heap.live != 0;
}

TEST(parts_are_sorted_and_the_plot_follows_the_chosen_one) {
    assert_true(height_of("chew") < height_of("crawl") && height_of("crawl") < height_of("(grids)"));
    SHOWS("|50.0|(whole tick)|40.0|");
    SHOWS("(whole tick): at most 910.0");
    click("crawl");
    SHOWS("crawl: at most 510.0");
    SHOWS("in tick 30|");
}

TEST(a_click_on_a_spike_goes_there_and_times_it_again) {
    click_at(beside_the_tallest_column());
    assert_int_equal(rtk_timeline_tick(rtk_player_timeline(game.player)), SLOW_TICK);
    SHOWS("Tick 50, in");
    SHOWS("|900.0|900.0|chew|");

    click("crawl");
    click_at(beside_the_tallest_column());
    assert_int_equal(rtk_timeline_tick(rtk_player_timeline(game.player)), HICCUP);
    SHOWS("|10.0|510.0|crawl|");
    assert_true(height_of("(whole tick)") < height_of("chew"));

    click("Means");
    SHOWS("|mean|");
}

TEST(export_takes_a_free_name) {
    write_file(trace_path(1), (const uint8_t *)"mine", 4);
    click("Export");
    SHOWS(trace_path(2));

    static uint8_t bytes[1 << 17];
    assert_int_equal(read_file(trace_path(1), bytes, sizeof bytes), 4);
    read_file(trace_path(2), bytes, sizeof bytes);
    assert_contains((const char *)bytes, "\"dur\":899.996,\"args\":{\"tick\":50,");
}

TEST(a_heap_shows_in_the_stats_but_not_in_the_state) {
    SHOWS("|0.5 of 2.0 MiB|heap|");
    SHOWS("|20.0|digest|");
    click("State");
    SHOWS("|world.header|1|Snail|");
    assert_null(strstr(game.seen.text, "(heap)"));
}

#define GAME_CASE(name) cmocka_unit_test_setup_teardown(name, start, finish)
RUN_TESTS(GAME_CASE(parts_are_sorted_and_the_plot_follows_the_chosen_one),
          GAME_CASE(a_click_on_a_spike_goes_there_and_times_it_again), GAME_CASE(export_takes_a_free_name),
          cmocka_unit_test_prestate_setup_teardown(a_heap_shows_in_the_stats_but_not_in_the_state, start,
                                                   finish, &game))
