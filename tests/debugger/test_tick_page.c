/* The Tick page. These tests give the debugger input and read its triangles. */
#include "screen.h"

typedef struct {
    int32_t arrows;
} Archer;
typedef struct {
    int32_t age, damage;
} Arrow;
typedef struct {
    rtk_vec2 position;
    int32_t health, flinch;
} Deer;
typedef struct {
    int32_t count;
} Order, Hit, Noise;
RTK_TYPE(Archer, arrows);
RTK_TYPE(Arrow, age, damage);
RTK_TYPE(Deer, position, health, flinch);
RTK_TYPE(Order, count);
RTK_TYPE(Hit, count);
RTK_TYPE(Noise, count);

/* An order in tick 10 makes an arrow in tick 11, which kills the first deer in tick 14. Both deer flinch in
 * tick 12, and are calm again by its end. Tick 18 is very noisy. */
enum { TICK_RATE = 100, NOISES = RTK_STORY_LIMIT + 5 };

static void obey(rtk_world *world, uint32_t source, const Order *order) {
    (void)source;
    rtk_world_edit_global(world, Archer)->arrows += order->count;
}
RTK_EVENT(obey, Order);

static void shoot(rtk_ctx *ctx, const Archer *self, Archer *next) {
    for (int i = 0; i < NOISES && rtk_tick(ctx) == 18; i++) rtk_send(ctx, Noise, (rtk_entity){0})->count = i;
    if (!self->arrows) return;
    next->arrows--;
    rtk_spawn(ctx, Arrow)->damage = 9;
}
RTK_SYSTEM(shoot, Archer);

static void fly(rtk_ctx *ctx, const Arrow *self, Arrow *next) {
    if (++next->age < 3) return;
    rtk_send(ctx, Hit, rtk_entity_at(ctx, Deer, 0))->count = self->damage;
    rtk_destroy(ctx, rtk_self(ctx));
}
RTK_SYSTEM(fly, Arrow);

static void startle(rtk_ctx *ctx, const Deer *self, Deer *next) {
    next->flinch = self->flinch + 77 * (rtk_tick(ctx) == 12);
}
RTK_SYSTEM(startle, Deer);

static void calm(rtk_ctx *ctx, const Deer *self, Deer *next) {
    (void)ctx, (void)self;
    next->flinch = 0;
}
RTK_SYSTEM(calm, Deer);

static void bleed(rtk_ctx *ctx, Deer *self, const Hit *hit) {
    self->health -= hit->count;
    if (self->health <= 0) rtk_destroy(ctx, rtk_self(ctx));
}
RTK_HANDLER(bleed, Deer, Hit);

static void listen(rtk_ctx *ctx, Deer *self, const Noise *noise) { (void)ctx, (void)self, (void)noise; }
RTK_HANDLER(listen, Deer, Noise);

static void setup(rtk_world *world, void *user) {
    (void)user;
    rtk_world_add_global(world, Archer);
    rtk_world_add_kind(world, Arrow);
    rtk_world_add_kind(world, Deer);
    rtk_world_add_system(world, "act", shoot);
    rtk_world_add_system(world, "act", fly);
    rtk_world_add_system(world, "act", startle);
    rtk_world_add_system(world, "rest", calm);
    rtk_world_add_handler(world, bleed);
    rtk_world_add_handler(world, listen);
    rtk_world_add_event(world, obey);
    for (int i = 0; i < 2; i++) rtk_world_spawn(world, Deer, NULL)->health = 5;
}

static struct {
    rtk_player *player;
    rtk_debugger *debugger;
    int64_t now;
    test_heap heap;
    screen seen;
} game;

static int64_t tick(void) { return rtk_timeline_tick(rtk_player_timeline(game.player)); }

static void frames(int count) {
    play_frames(&game.seen, game.player, game.debugger, &(rtk_view){.size = {1280, 720}}, &game.now, count);
}

static void tap_at(rtk_key key, rtk_vec2 pointer) {
    assert_true(rtk_debugger_handle(game.debugger,
                                    &(rtk_input){RTK_INPUT_KEY, key, .down = true, .pointer = pointer}));
    rtk_debugger_handle(game.debugger, &(rtk_input){RTK_INPUT_KEY, key, .pointer = pointer});
    frames(3);
}

static void tap(rtk_key key) { tap_at(key, (rtk_vec2){0, 0}); }
static void click(const char *text) { tap_at(RTK_KEY_MOUSE_LEFT, point_at_text(&game.seen, text)); }
static void go_to(int64_t wanted) {
    rtk_player_seek(game.player, wanted);
    frames(3);
}

#define SHOWS(part) assert_contains(game.seen.text, part)
#define HIDES(part) assert_null(strstr(game.seen.text, part))

/* The overlay opens with the first deer selected, before it dies. */
static int start(void **state) {
    (void)state;
    memset(&game, 0, sizeof game);
    const rtk_player_desc desc = {.options.threads = 1,
                                  .setup = setup,
                                  .tick_rate = TICK_RATE,
                                  .allocator = heap_allocator(&game.heap),
                                  .clock = clock_at(&game.now)};
    OK(rtk_player_create(&desc, &game.player, &error));
    OK(rtk_debugger_create(game.player, NULL, &game.debugger, &error));
    frames(10);
    const rtk_sim *sim = rtk_timeline_sim(rtk_player_timeline(game.player));
    OK(rtk_player_record(game.player, rtk_sim_event(sim, Order, 0, &(Order){1}), &error));
    tap(RTK_KEY_F1);
    frames(2);
    click("Tick");
    SHOWS("Pause to see");
    frames(2);
    tap(RTK_KEY_SPACE);
    assert_int_equal(tick(), 20);
    return 0;
}

static int finish(void **state) {
    (void)state;
    assert_int_equal(rtk_player_finish(game.player), RTK_EXIT_OK);
    rtk_debugger_destroy(game.debugger);
    rtk_player_destroy(game.player);
    assert_int_equal(game.heap.live, 0);
    return 0;
}

TEST(the_page_lists_a_tick_for_everyone_or_for_the_selection) {
    go_to(14);
    SHOWS("|3 in tick 14|");
    SHOWS("|to Deer#0: Hit {count 9}|");
    SHOWS("|by Arrow#0 in fly|");
    SHOWS("|death of Arrow#0|");
    HIDES("health");

    click("Deer#0");
    SHOWS("|health: 5 to -4|");
    SHOWS("|by Deer#0 in bleed|");
    HIDES("death of Arrow#0");

    click("All");
    click("death of Arrow#0");
    SHOWS("Arrow#0 was destroyed by");
    click("death of Arrow#0");
    SHOWS("|age: 2 to 3|");
}

TEST(a_death_is_followed_back_to_the_input) {
    tap(RTK_KEY_K);
    assert_int_equal(tick(), 14);
    SHOWS("At tick 14: Deer#0 was destroyed");

    tap(RTK_KEY_C);
    SHOWS("At tick 14: Hit {count 9} to Deer#0");
    SHOWS("|age: 2 to 3|");
    click("Cause");
    SHOWS("At tick 11: Arrow#0 was spawned");
    tap(RTK_KEY_C);
    SHOWS("At tick 10: Archer.arrows went from 0 to 1");
    tap(RTK_KEY_C);
    SHOWS("|event Order {count 1}|");
    tap(RTK_KEY_C);
    SHOWS("The chain ends here");
    assert_int_equal(tick(), 10);
}

TEST(a_write_that_was_undone_is_found_and_seen_between_the_phases) {
    go_to(13);
    tap(RTK_KEY_O);
    SHOWS("Nothing on this branch makes it");
    tap(RTK_KEY_J);
    click("flinch");
    tap(RTK_KEY_W);
    SHOWS("has not changed since");

    tap(RTK_KEY_L);
    SHOWS("|flinch: 0 to 77|");
    SHOWS("|flinch: 77 to 0|");
    SHOWS("after phase rest|");
    HIDES("|77|");
    click("<");
    SHOWS("after phase act|");
    SHOWS("|77|");
    tap(RTK_KEY_J);
    tap(RTK_KEY_J);
    SHOWS("after the events|");
    assert_int_equal(tick(), 12);
}

TEST(the_page_says_when_its_list_is_full_and_follows_an_edit) {
    go_to(18);
    SHOWS("5 more are left out");
    SHOWS("|dropped to nobody: Noise {count 0}|");

    go_to(20);
    SHOWS("|0 in tick 20|");
    OK(rtk_timeline_set(rtk_player_timeline(game.player), "Deer#1.health", "3", &error));
    frames(3);
    SHOWS("|1 in tick 20|");
    SHOWS("|an edit in the debugger|");
}

#define PAGE_CASE(name) cmocka_unit_test_setup_teardown(name, start, finish)
RUN_TESTS(PAGE_CASE(the_page_lists_a_tick_for_everyone_or_for_the_selection),
          PAGE_CASE(a_death_is_followed_back_to_the_input),
          PAGE_CASE(a_write_that_was_undone_is_found_and_seen_between_the_phases),
          PAGE_CASE(the_page_says_when_its_list_is_full_and_follows_an_edit))
