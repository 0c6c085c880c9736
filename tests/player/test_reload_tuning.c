/* The debugger over reloads: its watches, and a number that is dragged in a marked loop. This program is its
 * own loader, and compares each branch with a plain run of the rules. */
#include "../debugger/screen.h"

#include "player/attachment.h"
#include "player/loader.h"

#include <retick/debugger.h>

#ifdef __ELF__

#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TICK_RATE = 100, MARK = 20, LOOP_END = 40, END = 60, NEVER = -1 };

typedef struct {
    float gear, distance;
} Cart;
typedef struct {
    float length;
} Shove;
RTK_TYPE(Cart, gear, distance);
RTK_TYPE(Shove, length);

static const Cart first_cart = {.gear = 0.25f, .distance = 100};

static struct {
    Cart cart;
    rtk_player *player;
    rtk_debugger *debugger;
    int64_t now;
    screen seen;
    rtk_vec2 pointer;
    test_reports reports;
    char folder[64];
    rtk_loader loader;
    rtk_loader_wish wish;
} game;

static void roll(void *state, const rtk_step *step) {
    (void)step;
    ((Cart *)state)->distance += ((Cart *)state)->gear;
}

static void shove(void *state, const rtk_event *event, const rtk_step *step) {
    (void)step;
    ((Cart *)state)->distance += ((const Shove *)event->data)->length;
}

static bool has_shove(int64_t tick) { return tick % 10 == 0; }

/* At END, had the gear been set at that tick. */
static float plain_run(float gear, int64_t set_at) {
    Cart cart = first_cart;
    for (int64_t tick = 1; tick <= END; tick++) {
        roll(&cart, NULL);
        if (has_shove(tick)) cart.distance += (float)tick;
        if (tick == set_at) cart.gear = gear;
    }
    return cart.distance;
}

/* The loader. */

rtk_loader *rtk_find_loader(void) { return &game.loader; }

static rtk_loader_wish give_wish(void *user) {
    (void)user;
    return game.wish;
}

static void take_answer(void *user, rtk_loader_wish wish, const rtk_error *problem) {
    (void)user, (void)wish;
    assert_null(problem);
    game.wish = RTK_WISH_NOTHING;
}

/* Playing. */

static rtk_timeline *timeline(void) { return rtk_player_timeline(game.player); }
static rtk_player_status status(void) { return rtk_player_get_status(game.player); }

static void frame(void) {
    game.now += RTK_SECOND / TICK_RATE;
    OK(rtk_player_frame(game.player, &error));
}

static void drawn_frame(void) {
    frame();
    read_screen(&game.seen, rtk_debugger_draw(game.debugger, &(rtk_view){.size = {1280, 720}}));
}

static void give(rtk_input input) {
    input.pointer = game.pointer;
    rtk_debugger_handle(game.debugger, &input);
    drawn_frame();
}

static void button(bool down) { give((rtk_input){RTK_INPUT_KEY, RTK_KEY_MOUSE_LEFT, .down = down}); }

static void move_by(float pixels) {
    game.pointer.x += pixels;
    give((rtk_input){.type = RTK_INPUT_MOTION});
}

/* From 0.25 to 0.625. The last phrase is the field's, since the fields come after the list of rows. */
static void drag_the_gear(void) {
    drawn_frame();
    size_t i = game.seen.count;
    while (i > 0 && strcmp(game.seen.phrases[i - 1].text, "0.25") != 0) i--;
    assert_true(i > 0);
    game.pointer = rtk_vec2_lerp(game.seen.phrases[i - 1].start, game.seen.phrases[i - 1].pen, 0.5f);
    move_by(0);
    button(true);
    move_by(104);
    assert_contains(game.seen.text, "|0.625|");
}

static void begin(rtk_loader_beginning beginning) {
    static const rtk_type *const events[] = {&Shove_type};
    game.cart = first_cart;
    game.loader.beginning = beginning;
    const rtk_player_desc desc = {
        .tick_rate = TICK_RATE,
        .sim = {&game.cart, sizeof game.cart, &Cart_type, roll, shove, events, .event_type_count = 1},
        .clock = clock_at(&game.now),
        .reporter = reporter_into(&game.reports)};
    OK(rtk_player_create(&desc, &game.player, &error));
    OK(rtk_debugger_create(game.player, NULL, &game.debugger, &error));
    if (beginning == RTK_BEGIN_AFRESH) rtk_debugger_open(game.debugger, true);
}

static void end_run(void) {
    assert_int_equal(rtk_player_finish(game.player), RTK_EXIT_OK);
    rtk_debugger_destroy(game.debugger);
    rtk_player_destroy(game.player);
}

static void ask(rtk_loader_wish wish) {
    game.wish = wish;
    frame();
}

static void reload(void) {
    ask(RTK_WISH_COPY);
    ask(RTK_WISH_HAND_OVER);
    end_run();
    begin(RTK_BEGIN_RELOAD);
    while (rtk_player_get_reload_status(game.player).is_catching_up) drawn_frame();
}

static void reload_from_the_start(void) {
    rtk_player_mark(game.player, (rtk_marks){0});
    reload();
}

static int start_in_a_loop(void **state) {
    (void)state;
    memset(&game, 0, sizeof game);
    snprintf(game.folder, sizeof game.folder, "reload tuning %d", (int)getpid());
    game.loader = (rtk_loader){.folder = game.folder, .poll = give_wish, .answered = take_answer};
    if (mkdir(game.folder, 0700) != 0) return -1;

    begin(RTK_BEGIN_AFRESH);
    for (int64_t tick = 1; tick <= END; tick++) {
        rtk_player_step(game.player, 1);
        frame();
        const Shove input = {(float)tick};
        if (has_shove(tick))
            OK(rtk_player_record(game.player, rtk_player_event(game.player, Shove, 0, &input), &error));
    }
    rtk_player_mark(game.player, (rtk_marks){true, MARK, LOOP_END});
    rtk_player_seek(game.player, MARK);
    frame();
    return 0;
}

static int remove_folder(void **state) {
    (void)state;
    end_run();
    DIR *folder = opendir(game.folder);
    if (!folder) return -1;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;)
        unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    return rmdir(game.folder);
}

/* Branch 0 is as it was played, and branch 1, if the gear was set, has the same inputs. */
static void expect_branches(int64_t set_at) {
    const rtk_player_status before = status();
    const uint32_t count = set_at == NEVER ? 1 : 2;
    assert_int_equal(rtk_timeline_branch_count(timeline()), count);
    assert_int_equal(before.branch, count - 1);
    for (uint32_t branch = 0; branch < count; branch++) {
        OK(rtk_timeline_switch(timeline(), branch, END, &error));
        assert_true(game.cart.distance == plain_run(0.625f, branch ? set_at : NEVER));
    }
    OK(rtk_timeline_seek(timeline(), before.tick, &error));
}

static void expect_the_loop_to_go_round(void) {
    rtk_player_play(game.player, 1);
    for (int i = 0; i < 2 * (LOOP_END - MARK); i++) {
        const int64_t before = status().tick;
        frame();
        assert_int_equal(status().tick, before == LOOP_END ? MARK : before + 1);
    }
}

TEST(a_reload_cancels_a_drag_and_keeps_the_inputs) {
    for (int round = 0; round < 2; round++) {
        drag_the_gear();
        (round ? reload_from_the_start : reload)();
        move_by(10);
        button(false);
        assert_int_equal(status().tick, MARK);
        assert_true(game.cart.gear == first_cart.gear);
        expect_branches(NEVER);
    }
}

TEST(a_drag_at_the_mark_outlasts_refused_code_and_keeps_its_old_future) {
    drag_the_gear();
    ask(RTK_WISH_COPY);
    button(false);
    expect_branches(MARK);
    reload();
    assert_int_equal(rtk_timeline_base(timeline()), MARK);
    expect_branches(MARK);
    reload_from_the_start();
    expect_branches(MARK);
}

/* At each tick around the place where the loop goes round. */
TEST(a_drag_pauses_a_playing_loop_which_then_goes_on_with_the_new_value) {
    for (int64_t pressed_at = LOOP_END - 3; pressed_at <= LOOP_END; pressed_at++) {
        rtk_player_seek(game.player, pressed_at);
        frame();
        rtk_player_play(game.player, 1);
        drag_the_gear();
        const int64_t set_at = status().tick;
        assert_int_equal(status().mode, RTK_MODE_PAUSED);
        button(false);
        expect_branches(set_at);

        expect_the_loop_to_go_round();
        reload();
        expect_the_loop_to_go_round();
        expect_branches(set_at);
        reload_from_the_start();
        expect_branches(set_at);

        assert_int_equal(remove_folder(NULL), 0);
        assert_int_equal(start_in_a_loop(NULL), 0);
    }
}

TEST(watches_and_the_selection_outlast_a_reload) {
    drag_the_gear();
    button(false);
    game.pointer = point_at_text(&game.seen, "Watch");
    button(true);
    button(false);
    reload();
    reload_from_the_start();
    assert_contains(game.seen.text, "|x|Cart.gear|0.625|");

    /* The button acts on the selected field, so it now removes the watch. */
    button(true);
    button(false);
    assert_null(strstr(game.seen.text, "|x|Cart.gear|"));

    rtk_debugger_open(game.debugger, false);
    reload();
    assert_false(rtk_debugger_is_open(game.debugger));
}

#define LOOP_CASE(name) cmocka_unit_test_setup_teardown(name, start_in_a_loop, remove_folder)

RUN_TESTS(LOOP_CASE(watches_and_the_selection_outlast_a_reload),
          LOOP_CASE(a_reload_cancels_a_drag_and_keeps_the_inputs),
          LOOP_CASE(a_drag_at_the_mark_outlasts_refused_code_and_keeps_its_old_future),
          LOOP_CASE(a_drag_pauses_a_playing_loop_which_then_goes_on_with_the_new_value))

#else

TEST(there_is_no_loader) { assert_null(rtk_available_loader()); }

RUN_TESTS(CASE(there_is_no_loader))

#endif
