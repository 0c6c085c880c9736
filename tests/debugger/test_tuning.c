/* Dragging a number, and ghost trails. These tests give the debugger input, and compare its triangles with
 * plain runs of the rules. */
#include "files.h"
#include "screen.h"

#include "controls/theme.h"
#include "debugger/selection.h"

enum { TICK_RATE = 100, HERE = 20, END = 80 };

typedef struct {
    float gravity;
    uint8_t wind;
    rtk_vec2 position;
    float fall;
} Kite;
typedef struct {
    float lift;
} Tug;
RTK_TYPE(Kite, gravity, wind, position, fall);
RTK_TYPE(Tug, lift);

static const Kite first_kite = {.gravity = 0.25f, .wind = 7, .position = {50, 100}};

/* What a tick of the game adds to the clock, and what all of them have added. */
static int64_t tick_ns, simulating_ns;

static void fly(void *state, const rtk_step *step) {
    (void)step;
    simulating_ns += tick_ns;
    Kite *kite = state;
    kite->fall += kite->gravity / 4;
    kite->position = rtk_vec2_add(kite->position, (rtk_vec2){kite->wind, kite->fall});
}

static void tug(void *state, const rtk_event *event, const rtk_step *step) {
    (void)step;
    ((Kite *)state)->fall -= ((const Tug *)event->data)->lift;
}

static bool has_tug(int64_t tick) { return tick % 25 == 5; }

/* The kite at `last`, had the gravity been set at HERE. */
static Kite plain_run(float gravity, int64_t last) {
    Kite kite = first_kite;
    for (int64_t tick = 1; tick <= last; tick++) {
        fly(&kite, NULL);
        if (has_tug(tick)) kite.fall -= 1.5f;
        if (tick == HERE) kite.gravity = gravity;
    }
    return kite;
}

static struct {
    Kite kite;
    rtk_player *player;
    rtk_timeline *timeline;
    rtk_debugger *debugger;
    int64_t now, capture_ns;
    test_heap heap;
    test_reports reports;
    const rtk_mesh *mesh;
    screen seen;
    rtk_vec2 pointer;
} game;

static bool project(void *user, rtk_vec3 position, rtk_vec2 *pixel) {
    (void)user;
    *pixel = (rtk_vec2){position.x, position.y};
    return true;
}

static const rtk_view view = {.size = {1280, 720}, .project = project};

static int64_t read_clock(void *user) {
    (void)user;
    return game.now + simulating_ns;
}

static bool pay_for_capture(void *state, rtk_error *problem) {
    (void)state, (void)problem;
    game.now += game.capture_ns;
    return true;
}

static void frames(int count) {
    while (count-- > 0) {
        game.now += RTK_SECOND / TICK_RATE;
        OK(rtk_player_frame(game.player, &error));

        /* Only a tick that is too long by itself may take a frame past 2 ms. */
        const int64_t before = simulating_ns;
        game.mesh = rtk_debugger_draw(game.debugger, &view);
        assert_in_range(simulating_ns - before, 0, RTK_MAX(2 * RTK_MILLISECOND, tick_ns));
    }
    read_screen(&game.seen, game.mesh);
}

static void give(rtk_input input) {
    input.pointer = game.pointer;
    rtk_debugger_handle(game.debugger, &input);
    frames(2);
}

static void button(bool down) { give((rtk_input){RTK_INPUT_KEY, RTK_KEY_MOUSE_LEFT, .down = down}); }

static void tap(rtk_key key) {
    give((rtk_input){RTK_INPUT_KEY, key, .down = true});
    give((rtk_input){RTK_INPUT_KEY, key, .down = false});
}

/* The last phrase that is just this text, since the fields come after the list of rows. */
static void press_on(const char *text) {
    size_t i = game.seen.count;
    while (i > 0 && strcmp(game.seen.phrases[i - 1].text, text) != 0) i--;
    if (i == 0) fail_msg("\"%s\" is not among %s", text, game.seen.text);
    game.pointer = rtk_vec2_lerp(game.seen.phrases[i - 1].start, game.seen.phrases[i - 1].pen, 0.5f);
    give((rtk_input){.type = RTK_INPUT_MOTION});
    button(true);
}

static void move_by(float pixels) {
    game.pointer.x += pixels;
    give((rtk_input){.type = RTK_INPUT_MOTION});
}

static void create_player(rtk_options options) {
    static const rtk_type *const events[] = {&Tug_type};
    game.kite = first_kite;
    const rtk_player_desc desc = {.tick_rate = TICK_RATE,
                                  .options = options,
                                  .sim = {&game.kite, sizeof game.kite, &Kite_type, fly, tug, events,
                                          .event_type_count = 1, .before_capture = pay_for_capture},
                                  .allocator = heap_allocator(&game.heap),
                                  .clock = {read_clock},
                                  .reporter = reporter_into(&game.reports)};
    OK(rtk_player_create(&desc, &game.player, &error));
    game.timeline = rtk_player_timeline(game.player);
}

static int start_in_the_past(void **state) {
    (void)state;
    memset(&game, 0, sizeof game);
    tick_ns = 0;
    create_player((rtk_options){.record = scratch(0), .force = true});
    for (int64_t tick = 1; tick <= END; tick++) {
        rtk_player_step(game.player, 1);
        OK(rtk_player_frame(game.player, &error));
        const rtk_event event = rtk_sim_event(rtk_timeline_sim(game.timeline), Tug, 0, &(Tug){1.5f});
        if (has_tug(tick)) OK(rtk_player_record(game.player, event, &error));
    }
    OK(rtk_debugger_create(game.player, NULL, &game.debugger, &error));
    rtk_debugger_open(game.debugger, true);
    rtk_player_seek(game.player, HERE);
    frames(3);
    return 0;
}

/* Whatever a test has done, its recording verifies. */
static int finish_and_verify(void **state) {
    assert_int_equal(rtk_player_finish(game.player), RTK_EXIT_OK);
    rtk_debugger_destroy(game.debugger);
    const uint32_t branches = rtk_timeline_branch_count(game.timeline);
    const size_t events = rtk_timeline_events_before(game.timeline, INT64_MAX);
    rtk_player_destroy(game.player);
    assert_int_equal(game.reports.count, 0);

    create_player((rtk_options){.replay = scratch(0), .verify = true, .headless = true});
    while (!rtk_player_is_over(game.player)) OK(rtk_player_frame(game.player, &error));
    assert_int_equal(rtk_player_finish(game.player), RTK_EXIT_OK);
    assert_int_equal(rtk_timeline_branch_count(game.timeline), branches);
    assert_int_equal(rtk_timeline_events_before(game.timeline, INT64_MAX), events);
    rtk_player_destroy(game.player);
    assert_int_equal(game.heap.live, 0);
    return remove_scratch(state);
}

/* At how many ticks after HERE a line of that colour has a corner on the kite's path under this gravity. */
static int ticks_drawn(rtk_color color, float gravity) {
    const uint8_t bytes[] = {(uint8_t)(color >> 24), (uint8_t)(color >> 16), (uint8_t)(color >> 8),
                             (uint8_t)color};
    int count = 0;
    for (int64_t tick = HERE + 1; tick <= END; tick++) {
        const rtk_vec2 point = plain_run(gravity, tick).position;
        bool is_drawn = false;
        for (const rtk_batch *batch = game.mesh->batches; batch < game.mesh->batches + game.mesh->batch_count;
             batch++)
            for (const rtk_vertex *at = batch->vertices;
                 !batch->textured && at < batch->vertices + batch->count; at++)
                is_drawn |=
                    memcmp(at->color, bytes, sizeof bytes) == 0 && rtk_vec2_distance(at->position, point) < 2;
        count += is_drawn;
    }
    return count;
}

static void expect_futures(float old_gravity, float new_gravity) {
    assert_in_range(ticks_drawn(RTK_COLOR_TEXT, old_gravity), END - HERE - 1, END - HERE);
    assert_int_equal(ticks_drawn(RTK_COLOR_LIVE, new_gravity), END - HERE);
    assert_in_range(ticks_drawn(RTK_COLOR_LIVE, old_gravity), 0, 20);
    assert_contains(game.seen.text, "Kite.position parts at tick 21");
}

static void expect_no_futures(void) {
    assert_int_equal(ticks_drawn(RTK_COLOR_TEXT, 0.25f) + ticks_drawn(RTK_COLOR_LIVE, 0.25f), 0);
    assert_null(strstr(game.seen.text, "parts at"));
}

static void expect_end(uint32_t branch, float gravity) {
    const Kite expected = plain_run(gravity, END);
    rtk_player_switch(game.player, branch, END);
    frames(2);
    assert_int_equal(rtk_timeline_tick(game.timeline), END);
    assert_memory_equal(&game.kite.position, &expected.position, sizeof expected.position);
}

static void expect_no_edit(void) {
    assert_int_equal(rtk_timeline_branch_count(game.timeline), 1);
    assert_int_equal(rtk_timeline_events_before(game.timeline, INT64_MAX), 4);
    expect_no_futures();
}

TEST(a_drag_redraws_the_future_and_makes_one_edit_on_one_branch) {
    press_on("0.25");
    for (int i = 0; i < 4; i++) move_by(11);
    assert_contains(game.seen.text, "|0.37|");
    expect_futures(0.25f, 0.37f);
    move_by(60);
    expect_futures(0.25f, 0.625f);
    assert_true(rtk_timeline_branch_count(game.timeline) == 1 && game.kite.gravity == 0.25f);

    button(false);
    assert_contains(game.seen.text, "Set Kite.gravity to 0.625");
    expect_futures(0.25f, 0.625f);
    assert_int_equal(rtk_timeline_branch_count(game.timeline), 2);
    assert_int_equal(rtk_timeline_events_before(game.timeline, INT64_MAX), 5);

    /* The next drag's ghost is what this one made. */
    press_on("0.625");
    move_by(-44);
    expect_futures(0.625f, 0.325f);
    tap(RTK_KEY_ESCAPE);
    button(false);
    expect_end(0, 0.25f);
    expect_end(1, 0.625f);
}

TEST(a_click_a_drag_back_escape_a_seek_and_closing_make_no_edit) {
    for (int way = 0; way < 5; way++) {
        press_on("0.25");
        move_by(way ? 44 : 3);
        if (way == 1) move_by(-43);
        if (way == 2) tap(RTK_KEY_ESCAPE);
        if (way == 3) tap(RTK_KEY_COMMA);
        if (way == 4) tap(RTK_KEY_F1);
        if (way >= 2) move_by(20);
        button(false);
        expect_no_edit();
    }
}

TEST(a_dragged_integer_stays_whole_and_in_range) {
    press_on("7");
    move_by(-20);
    assert_contains(game.seen.text, "|5|");
    move_by(-400);
    button(false);
    assert_int_equal(game.kite.wind, 0);
}

TEST(a_typed_edit_keeps_the_inputs_that_follow) {
    press_on("0.25");
    button(false);
    tap(RTK_KEY_E);
    give((rtk_input){RTK_INPUT_TEXT, .text = "0.5"});
    tap(RTK_KEY_ENTER);
    expect_futures(0.25f, 0.5f);
    expect_end(1, 0.5f);
    expect_end(0, 0.25f);
}

TEST(ghosts_from_elsewhere_show_while_closed_until_play_has_left_them_behind) {
    rtk_trails *ghosts;
    rtk_debugger_open(game.debugger, false);
    const rtk_trails_desc desc = {HERE, END, .place = "Kite.gravity", .value = "0.5"};
    OK(rtk_trails_create(game.timeline, &desc, &ghosts, &error));
    OK(rtk_trails_run(ghosts, INT64_MAX, &error));
    rtk_debugger_show_ghosts(game.debugger, ghosts);
    frames(2);
    expect_futures(0.5f, 0.25f);

    /* Once they are drawn, they need no more ticks and no more memory. */
    const size_t calls = game.heap.calls;
    frames(5);
    assert_int_equal(game.heap.calls, calls);

    rtk_player_play(game.player, 1);
    frames(350);
    expect_futures(0.5f, 0.25f);
    frames(20);
    expect_no_futures();
}

/* The drag leaves the plot and both futures to be simulated. frames() checks the time of each frame. */
static void drag_at_cost(int64_t ns, int frame_count) {
    tick_ns = ns;
    rtk_player_seek(game.player, HERE + 1);
    frames(frame_count);
    rtk_player_seek(game.player, HERE);
    frames(frame_count);

    press_on("0.25");
    for (int i = 0; i < 4; i++) move_by(11);
    frames(frame_count);
    expect_futures(0.25f, 0.37f);

    const int64_t when_done = simulating_ns;
    frames(2);
    assert_int_equal(simulating_ns, when_done);
    tap(RTK_KEY_ESCAPE);
}

TEST(the_trails_of_a_small_game_keep_up_with_a_drag) { drag_at_cost(5000, 1); }
TEST(pending_work_shares_2_ms_of_each_frame) { drag_at_cost(RTK_MILLISECOND / 10, 16); }
TEST(work_ends_though_no_tick_fits_in_a_frame) { drag_at_cost(5 * RTK_MILLISECOND, 3 * END); }

TEST(looking_back_goes_on_from_slice_to_slice) {
    static rtk_selection selection;
    const rtk_allocator allocator = heap_allocator(&game.heap);
    rtk_selection_init(&selection, game.timeline, &allocator);
    rtk_debugger_open(game.debugger, false);
    rtk_player_seek(game.player, END);
    frames(2);

    /* Checkpoints are so dear that they are too few to keep its place. */
    game.capture_ns = RTK_SECOND;
    tick_ns = RTK_MILLISECOND;
    const int64_t before = simulating_ns;
    int64_t slices = 0;
    for (; selection.old_tick != END - 1 && slices < END; slices++)
        OK(rtk_selection_look_back(&selection, 1, &error));
    assert_in_range(slices, 2, END - 1);
    assert_in_range((simulating_ns - before) / tick_ns, slices, END - 1);
    assert_int_equal(rtk_timeline_tick(game.timeline), END);

    Kite old;
    const Kite expected = plain_run(0.25f, END - 1);
    memcpy(&old, selection.old_row.items, sizeof old);
    assert_memory_equal(&old.position, &expected.position, sizeof old.position);
    rtk_selection_free(&selection);
    game.capture_ns = 0;
}

#define GAME_CASE(name) cmocka_unit_test_setup_teardown(name, start_in_the_past, finish_and_verify)

RUN_TESTS(GAME_CASE(a_drag_redraws_the_future_and_makes_one_edit_on_one_branch),
          GAME_CASE(a_click_a_drag_back_escape_a_seek_and_closing_make_no_edit),
          GAME_CASE(a_dragged_integer_stays_whole_and_in_range),
          GAME_CASE(the_trails_of_a_small_game_keep_up_with_a_drag),
          GAME_CASE(looking_back_goes_on_from_slice_to_slice),
          GAME_CASE(pending_work_shares_2_ms_of_each_frame),
          GAME_CASE(work_ends_though_no_tick_fits_in_a_frame),
          GAME_CASE(a_typed_edit_keeps_the_inputs_that_follow),
          GAME_CASE(ghosts_from_elsewhere_show_while_closed_until_play_has_left_them_behind))
