/* Live reload on the player's side. This program is its own loader, and has several versions of one game. */
#include "../debugger/screen.h"
#include "files.h"

#include "player/attachment.h"
#include "player/loader.h"
#include "timeline/operations.h"

#include <retick/debugger.h>

#include <stdlib.h>
#include <string.h>

#ifdef __ELF__

#include <dirent.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { TICK_RATE = 100, MOST_TICKS = 1024, CRASH_STATUS = 77 };

/* The first version. */

typedef struct {
    int32_t push;
} Stick;
RTK_TYPE(Stick, push);

typedef struct {
    int64_t distance;
    int32_t push;
} Cart;
RTK_TYPE(Cart, distance, push);

/* The second has the same names, but other layouts, another first state, and one more event type. */

typedef struct {
    int8_t brake;
    int64_t push;
} NewStick;
RTK_TYPE(NewStick, brake, push);

typedef struct {
    int32_t ticks;
    int64_t push, distance;
} NewCart;
RTK_TYPE(NewCart, ticks, push, distance);

typedef struct {
    int8_t brake;
    int64_t shove;
} RenamedStick;
RTK_TYPE(RenamedStick, brake, shove);

typedef struct {
    bool is_new, renames_input;
    int gear;
    int64_t gear_from;                   /* before this tick the gear is 1 */
    int64_t failing_tick, crashing_tick; /* or 0 */
    int32_t crashing_push;               /* or 0 */
} version;

static const version first = {.gear = 1}, second = {.is_new = true, .gear = 3};

static struct {
    version code;
    Cart cart;
    NewCart new_cart;
    int32_t stick;
    int64_t now, tick_ns;
    int resumes;
    char heard[4096];
    test_heap heap;
    rtk_player *player;

    char folder[64];
    rtk_loader loader;
    rtk_loader_wish wish;
    rtk_error refusal;
    int32_t pushes[MOST_TICKS]; /* the model's tape: the input at each tick */
} game;

rtk_loader *rtk_find_loader(void) { return game.loader.folder ? &game.loader : NULL; }

static int gear_at(version code, int64_t tick) { return tick >= code.gear_from ? code.gear : 1; }

static void roll(void *state, const rtk_step *step) {
    (void)state;
    game.now += game.tick_ns;
    if (step->tick == game.code.crashing_tick) _exit(CRASH_STATUS);
    if (step->tick == game.code.failing_tick) rtk_fail(step->error, RTK_ERROR_GAME, "the axle broke");

    const int64_t gear = gear_at(game.code, step->tick);
    if (game.code.is_new) {
        game.new_cart.ticks++;
        game.new_cart.distance += gear * game.new_cart.push;
    } else {
        game.cart.distance += gear * game.cart.push;
    }
}

static void apply(void *state, const rtk_event *event, const rtk_step *step) {
    (void)state, (void)step;
    if (game.code.is_new)
        game.new_cart.push = ((const NewStick *)event->data)->push;
    else
        game.cart.push = ((const Stick *)event->data)->push;
    if (game.code.crashing_push && game.cart.push == game.code.crashing_push) _exit(CRASH_STATUS);
}

static int64_t first_distance(version code, uint64_t seed) { return (int64_t)seed * (code.is_new ? 2 : 1); }

static void place_cart(void *state, uint64_t seed) {
    (void)state;
    game.cart = (Cart){.distance = first_distance(game.code, seed)};
    game.new_cart = (NewCart){.distance = game.cart.distance};
}

static void read_stick(void *user, uint32_t local_player, void *input) {
    (void)user, (void)local_player;
    game.pushes[rtk_timeline_tick(rtk_player_timeline(game.player))] = game.stick;
    if (game.code.is_new)
        ((NewStick *)input)->push = game.stick;
    else
        ((Stick *)input)->push = game.stick;
}

static void count_resume(void *user, int64_t from) {
    (void)user, (void)from;
    game.resumes++;
}

static void hear(void *user, const rtk_error *message) {
    (void)user;
    const size_t length = strlen(game.heard);
    snprintf(game.heard + length, sizeof game.heard - length, "%s\n", message->message);
}

static rtk_player_desc describe(version code, rtk_options options) {
    static rtk_type stick, cart, horn;
    static const rtk_type *const old_events[] = {&Stick_type}, *const new_events[] = {&horn, &stick};
    horn = NewStick_type, stick = code.renames_input ? RenamedStick_type : NewStick_type, cart = NewCart_type;
    stick.name = "Stick", cart.name = "Cart";

    game.code = code;
    return (rtk_player_desc){.name = "test",
                             .tick_rate = TICK_RATE,
                             .options = options,
                             .sim = {.state = code.is_new ? (void *)&game.new_cart : &game.cart,
                                     .size = code.is_new ? sizeof game.new_cart : sizeof game.cart,
                                     .type = code.is_new ? &cart : &Cart_type,
                                     .tick = roll,
                                     .apply = apply,
                                     .event_types = code.is_new ? new_events : old_events,
                                     .event_type_count = code.is_new ? 2 : 1},
                             .seed = place_cart,
                             .held_input = code.is_new ? &stick : &Stick_type,
                             .input = read_stick,
                             .resumed = count_resume,
                             .allocator = heap_allocator(&game.heap),
                             .clock = clock_at(&game.now),
                             .reporter = {hear, NULL}};
}

/* The loader. */

static rtk_loader_wish give_wish(void *user) {
    (void)user;
    return game.wish;
}

static void take_answer(void *user, rtk_loader_wish wish, const rtk_error *problem) {
    (void)user;
    assert_int_equal(wish, game.wish);
    game.wish = RTK_WISH_NOTHING;
    game.refusal = problem ? *problem : (rtk_error){0};
}

static const char *in_folder(const char *name) {
    static char paths[4][400];
    static size_t turn;
    char *path = paths[turn++ % COUNT(paths)];
    snprintf(path, sizeof *paths, "%s/%s", game.folder, name);
    return path;
}

static int make_folder(void **state) {
    (void)state;
    memset(&game, 0, sizeof game);
    snprintf(game.folder, sizeof game.folder, "reload %d", (int)getpid());
    game.loader = (rtk_loader){.folder = game.folder, .poll = give_wish, .answered = take_answer};
    return mkdir(game.folder, 0700);
}

static int end_run(void) {
    const int status = rtk_player_finish(game.player);
    rtk_player_destroy(game.player);
    game.player = NULL;
    assert_int_equal(game.heap.live, 0);
    return status;
}

static int remove_folder(void **state) {
    (void)state;
    if (game.player) end_run();
    DIR *folder = opendir(game.folder);
    if (!folder) return -1;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) unlink(in_folder(entry->d_name));
    closedir(folder);
    return rmdir(game.folder);
}
#define RELOAD_CASE(name) cmocka_unit_test_setup_teardown(name, make_folder, remove_folder)

/* Playing. */

enum { SEED = 1000 };
static const rtk_options seeded = {.has_seed = true, .seed = SEED};

static rtk_player_status status(void) { return rtk_player_get_status(game.player); }
static rtk_reload_status reload_status(void) { return rtk_player_get_reload_status(game.player); }
static rtk_timeline *timeline(void) { return rtk_player_timeline(game.player); }
static int64_t tick(void) { return rtk_timeline_tick(timeline()); }
static int64_t distance(void) { return game.code.is_new ? game.new_cart.distance : game.cart.distance; }

static void begin(version code, rtk_loader_beginning beginning, rtk_options options) {
    game.loader.beginning = beginning;
    *game.heard = 0;
    const rtk_player_desc desc = describe(code, options);
    OK(rtk_player_create(&desc, &game.player, &error));
}

static void frame(int64_t ns) {
    game.now += ns;
    OK(rtk_player_frame(game.player, &error));
}

static int32_t below(rtk_rng *rng, int32_t limit) { return rtk_rng_int(rng, 0, limit - 1); }

static void play_to(int64_t last, rtk_rng *rng) {
    while (tick() < last) {
        if (below(rng, 4) == 0) game.stick = 1 + below(rng, 9);
        frame(RTK_SECOND / TICK_RATE);
    }
}

static void go_to(int64_t target) {
    rtk_player_seek(game.player, target);
    frame(0);
}

static void catch_up(void) {
    while (reload_status().is_catching_up) frame(0);
}

/* Gives the tick at which it has. */
static int64_t hand_over(void) {
    game.wish = RTK_WISH_HAND_OVER;
    frame(0);
    assert_string_equal(game.refusal.message, "");
    assert_true(rtk_player_is_over(game.player));
    const int64_t last = status().tick;
    assert_int_equal(end_run(), RTK_EXIT_OK);
    return last;
}

static void reload_with(version code, rtk_options options) {
    const int64_t last = hand_over();
    begin(code, RTK_BEGIN_RELOAD, options);
    catch_up();
    assert_int_equal(tick(), last);
}

static void reload(version code) { reload_with(code, (rtk_options){0}); }

/* The model: how far those rules take the cart between two ticks. */
static int64_t way(version code, int64_t from, int64_t to) {
    int64_t sum = 0;
    for (int64_t at = from; at < to; at++) sum += (int64_t)gear_at(code, at + 1) * game.pushes[at];
    return sum;
}

static int64_t from_the_start(version code, int64_t to) {
    return first_distance(code, SEED) + way(code, 0, to);
}

/* Of a run with no loader, on the model's tape. It needs the game's state, so no other may be running. */
static uint64_t hash_of_a_fresh_run(version code, int64_t last) {
    game.loader.is_taken = true;
    rtk_options options = seeded;
    options.headless = true;
    begin(code, RTK_BEGIN_AFRESH, options);
    while (tick() < last) {
        game.stick = game.pushes[tick()];
        frame(0);
    }
    const uint64_t hash = hash_of(*rtk_timeline_sim(timeline()));
    end_run();
    game.loader.is_taken = false;
    return hash;
}

static int verify(version code, const char *path) {
    game.loader.is_taken = true;
    begin(code, RTK_BEGIN_AFRESH, (rtk_options){.replay = path, .verify = true});
    const int verdict = end_run();
    game.loader.is_taken = false;
    return verdict;
}

TEST(a_reload_from_the_start_equals_a_fresh_run_of_the_new_code) {
    for (uint64_t seed = 1; seed <= 4; seed++) {
        rtk_rng rng = seed;
        begin(first, RTK_BEGIN_AFRESH, seeded);
        play_to(200, &rng);
        go_to(below(&rng, 200));
        rtk_player_resume(game.player);
        frame(0);
        play_to(200 + below(&rng, 300), &rng);

        reload(second);
        const int64_t last = tick();
        const uint64_t hash = hash_of(*rtk_timeline_sim(timeline()));
        assert_int_equal(status().mode, RTK_MODE_LIVE);
        assert_int_equal(rtk_timeline_branch_count(timeline()), 2);
        assert_int_equal(distance(), from_the_start(second, last));
        end_run();
        assert_int_equal(hash, hash_of_a_fresh_run(second, last));
    }
}

TEST(a_paused_run_keeps_its_future_and_its_bookmarks) {
    rtk_rng rng = 5;
    begin(first, RTK_BEGIN_AFRESH, seeded);
    play_to(100, &rng);
    OK(rtk_timeline_add_bookmark(timeline(), 70, "hill", &error));
    go_to(40);
    reload(second);
    assert_int_equal(status().mode, RTK_MODE_PAUSED);

    rtk_bookmark bookmark;
    assert_true(rtk_timeline_bookmark(timeline(), 0, &bookmark));
    assert_string_equal(bookmark.name, "hill");
    go_to(100);
    assert_int_equal(distance(), from_the_start(second, 100));
}

TEST(marks_keep_the_state_and_without_them_all_inputs_run_again) {
    rtk_rng rng = 6;
    begin(first, RTK_BEGIN_AFRESH, seeded);
    int64_t known_tick = 0, known_distance = SEED; /* at the timeline's base */
    size_t bookmarks = 0;
    for (int round = 1; round <= 16; round++) {
        play_to(tick() + 1 + below(&rng, 30), &rng);
        const version old = game.code, code = {.is_new = round % 2, .gear = round};
        const int64_t mark = known_tick + below(&rng, (int32_t)(tick() - known_tick + 1));
        const bool is_marked = round % 4 != 0;
        OK(rtk_timeline_add_bookmark(timeline(), mark, "", &error));
        bookmarks++;
        rtk_player_mark(game.player, (rtk_marks){.is_set = is_marked, .first = mark});

        reload(code);
        known_distance = is_marked ? known_distance + way(old, known_tick, mark) : first_distance(code, SEED);
        known_tick = is_marked ? mark : 0;
        assert_int_equal(distance(), known_distance + way(code, known_tick, tick()));
        assert_int_equal(status().marks.first, known_tick);
        if (!is_marked) assert_int_equal(rtk_timeline_bookmarks_before(timeline(), INT64_MAX), bookmarks);
    }
    assert_int_equal(game.resumes, 0);
}

TEST(a_stretch_loops_through_a_reload_until_the_user_resumes) {
    rtk_rng rng = 7;
    begin(first, RTK_BEGIN_AFRESH, seeded);
    play_to(50, &rng);
    rtk_player_mark(game.player, (rtk_marks){true, 30, 999});
    for (int i = 0; i < 100; i++) {
        if (i == 50) reload(second);
        const int64_t before = tick();
        frame(RTK_SECOND / TICK_RATE);
        assert_int_equal(tick(), before == 50 ? 30 : before + 1);
        assert_int_equal(status().mode, RTK_MODE_PLAYBACK);
        assert_int_equal(distance(), from_the_start(first, 30) + way(game.code, 30, tick()));
    }
    rtk_player_resume(game.player);
    play_to(60, &rng);
    assert_true(status().marks.is_set);
}

TEST(a_run_from_a_saved_game_begins_from_that_again) {
    rtk_rng rng = 8;
    begin(first, RTK_BEGIN_AFRESH, seeded);
    play_to(20, &rng);
    OK(rtk_player_save(game.player, in_folder("save.rtk"), &error));
    play_to(30, &rng);
    OK(rtk_player_load(game.player, in_folder("save.rtk"), &error));
    remove(in_folder("save.rtk"));
    play_to(60, &rng);

    reload(second);
    assert_int_equal(distance(), from_the_start(first, 20) + way(second, 20, 60));
    reload(first);
    assert_contains(game.heard, "Cart.ticks");
}

TEST(each_recording_verifies_under_the_code_that_made_it) {
    rtk_rng rng = 9;
    char path[400];
    snprintf(path, sizeof path, "%s", in_folder("mine.rtk"));
    const rtk_options options = {.record = path};
    const version third = {.is_new = true, .gear = 4};
    begin(first, RTK_BEGIN_AFRESH, options);
    play_to(50, &rng);
    reload_with(second, options);
    play_to(100, &rng);
    rtk_player_mark(game.player, (rtk_marks){.is_set = true, .first = 80});
    reload_with(third, options);
    play_to(150, &rng);
    assert_int_equal(end_run(), RTK_EXIT_OK);

    assert_int_equal(verify(first, path), RTK_EXIT_OK);
    assert_int_equal(verify(second, in_folder("test-reload-1.rtk")), RTK_EXIT_OK);
    assert_int_equal(verify(third, in_folder("test-reload-2.rtk")), RTK_EXIT_OK);
    assert_int_equal(verify(third, in_folder("test-reload-1.rtk")), RTK_EXIT_DIFFERENCE);
}

TEST(a_long_way_takes_several_frames_and_stops_before_a_failure) {
    rtk_rng rng = 10;
    begin(first, RTK_BEGIN_AFRESH, seeded);
    play_to(300, &rng);
    hand_over();

    game.tick_ns = RTK_MILLISECOND;
    begin((version){.gear = 2, .failing_tick = 212}, RTK_BEGIN_RELOAD, seeded);
    frame(0), frame(0);
    assert_true(status().seek_progress > 0 && status().seek_progress < 0.5f);
    catch_up();
    assert_int_equal(tick(), 211);
    assert_int_equal(status().mode, RTK_MODE_PAUSED);
    assert_contains(reload_status().obstacle, "the axle broke");

    hand_over();
    begin(second, RTK_BEGIN_RELOAD, seeded);
    catch_up();
    assert_int_equal(status().mode, RTK_MODE_LIVE);
    assert_int_equal(distance(), from_the_start(second, 300));
}

TEST(the_first_tick_and_field_that_part_are_told) {
    rtk_rng rng = 11;
    begin(first, RTK_BEGIN_AFRESH, (rtk_options){.has_seed = true});
    game.stick = 1;
    play_to(100, &rng);
    reload((version){.is_new = true, .gear = 1});
    assert_contains(game.heard, "agrees with the old through tick 100");

    go_to(20);
    reload((version){.gear = 2, .gear_from = 63});
    assert_contains(game.heard, "parts from the old at tick 63: Cart.distance");
    assert_contains(reload_status().news, "at tick 63");
}

/* A world, in which each player who joins gets a ball. */

typedef struct {
    rtk_vec2 position;
} Ball;
RTK_TYPE(Ball, position);

static void fall(rtk_ctx *ctx, const Ball *self, Ball *next) {
    (void)ctx;
    next->position.y = self->position.y + (float)game.code.gear;
}
RTK_SYSTEM(fall, Ball);

static void greet(rtk_world *world, uint32_t source, const rtk_presence *presence) {
    if (presence->joined) rtk_world_spawn(world, Ball, NULL)->position.x = (float)source;
}
RTK_EVENT(greet, rtk_presence);

static void set_up(rtk_world *world, void *user) {
    (void)user;
    rtk_world_add_kind(world, Ball);
    rtk_world_add_system(world, "move", fall);
    rtk_world_add_event(world, greet);
}

static void begin_world(int gear, rtk_loader_beginning beginning) {
    const rtk_player_desc cart = describe((version){.gear = gear}, seeded);
    const rtk_player_desc desc = {.setup = set_up,
                                  .tick_rate = TICK_RATE,
                                  .local_players = 2,
                                  .options.threads = 1,
                                  .allocator = cart.allocator,
                                  .clock = cart.clock,
                                  .reporter = cart.reporter};
    game.loader.beginning = beginning;
    OK(rtk_player_create(&desc, &game.player, &error));
}

TEST(a_world_keeps_its_players_and_leaves_ghosts) {
    rtk_rng rng = 17;
    begin_world(1, RTK_BEGIN_AFRESH);
    play_to(50, &rng);
    rtk_player_mark(game.player, (rtk_marks){.is_set = true, .first = 20});
    hand_over();

    begin_world(2, RTK_BEGIN_RELOAD);
    rtk_trails *ghosts = rtk_player_read_ghosts(game.player);
    rtk_trail ghost = {0};
    assert_true(ghosts && rtk_trails_get(ghosts, 1, &ghost));
    assert_int_equal(ghost.first, 20);
    assert_int_equal(ghost.count, 31);
    assert_true(ghost.points && ghost.points[30].y == 50);
    rtk_trails_destroy(ghosts);

    catch_up();
    play_to(60, &rng);
    assert_contains(game.heard, "at tick 21: Ball#");
    rtk_world *world = rtk_player_world(game.player);
    assert_int_equal(rtk_world_count(world, Ball), 2);
    assert_true(rtk_world_rows(world, Ball)[1].position.y == 20 + 2 * 40);
}

/* As a game's start may do. */
static void record_and_pause(void) {
    OK(rtk_player_record(game.player, rtk_player_event(game.player, Stick, 0, &(Stick){0}), &error));
    rtk_player_play(game.player, 0);
}

TEST(what_a_game_does_before_its_first_frame_is_not_done_twice) {
    rtk_rng rng = 15;
    begin(first, RTK_BEGIN_AFRESH, seeded);
    record_and_pause();
    rtk_player_play(game.player, 1);
    play_to(40, &rng);
    const size_t events = rtk_timeline_events_before(timeline(), INT64_MAX);
    hand_over();

    begin(first, RTK_BEGIN_RELOAD, seeded);
    record_and_pause();
    OK(rtk_timeline_resume(timeline(), &error));
    catch_up();
    assert_int_equal(status().mode, RTK_MODE_LIVE);
    assert_int_equal(distance(), from_the_start(first, 40));
    assert_int_equal(rtk_timeline_events_before(timeline(), INT64_MAX), events);
}

TEST(one_key_marks_loops_and_clears) {
    rtk_rng rng = 16;
    begin(first, RTK_BEGIN_AFRESH, seeded);
    play_to(40, &rng);
    rtk_debugger *debugger;
    OK(rtk_debugger_create(game.player, NULL, &debugger, &error));
    const rtk_input press = {.type = RTK_INPUT_KEY, .key = RTK_KEY_M, .down = true};
    const int64_t places[] = {30, 10, 20};
    const rtk_marks expected[] = {{true, 30, 30}, {true, 10, 30}, {false, 0, 0}};
    for (size_t i = 0; i < COUNT(places); i++) {
        go_to(places[i]);
        assert_true(rtk_debugger_handle(debugger, &press));
        const rtk_marks marks = status().marks;
        assert_true(marks.is_set == expected[i].is_set && marks.first == expected[i].first &&
                    marks.last == expected[i].last);
    }
    rtk_debugger_destroy(debugger);
    end_run();

    game.loader.is_taken = true;
    begin(first, RTK_BEGIN_AFRESH, seeded);
    OK(rtk_debugger_create(game.player, NULL, &debugger, &error));
    assert_false(rtk_debugger_handle(debugger, &press));
    rtk_debugger_destroy(debugger);
}

TEST(a_loaders_message_shows_line_by_line_until_it_is_cleared) {
    static screen seen;
    const rtk_view view = {.size = {320, 600}, .density = 1};
    begin(first, RTK_BEGIN_AFRESH, seeded);
    rtk_debugger *debugger;
    OK(rtk_debugger_create(game.player, &(rtk_debugger_desc){.controls.hidden = true}, &debugger, &error));

    game.loader.message = "cart.c:3: error\n0123456789012345678901234567890123456789wrapped";
    read_screen(&seen, rtk_debugger_draw(debugger, &view));
    assert_contains(seen.text, "|cart.c:3: error|0123");
    assert_contains(seen.text, "wrapped|");
    assert_int_equal(seen.count, 3);

    game.loader.message = NULL;
    read_screen(&seen, rtk_debugger_draw(debugger, &view));
    assert_int_equal(seen.count, 0);
    rtk_debugger_destroy(debugger);
}

/* Gives the exit status of a process that does so. */
static int in_another_process(void (*deed)(version code), version code) {
    const pid_t child = fork();
    if (child == 0) {
        deed(code);
        _exit(0);
    }
    int outcome = 0;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    return WIFEXITED(outcome) ? WEXITSTATUS(outcome) : -1;
}

static void run_trial(version code) {
    game.loader.is_taken = false;
    begin(code, RTK_BEGIN_TRIAL, seeded);
    if (!rtk_player_is_over(game.player)) _exit(1);
}

TEST(a_trial_runs_all_the_inputs_and_leaves_the_run_alone) {
    rtk_rng rng = 12;
    begin(first, RTK_BEGIN_AFRESH, seeded);
    play_to(100, &rng);
    go_to(10);
    game.wish = RTK_WISH_COPY;
    frame(0);
    assert_int_equal(in_another_process(run_trial, second), 0);
    assert_int_equal(in_another_process(run_trial, (version){.failing_tick = 90}), 0);
    assert_int_equal(in_another_process(run_trial, (version){.crashing_tick = 90}), CRASH_STATUS);

    rtk_player_play(game.player, 1);
    play_to(120, &rng);
    assert_int_equal(distance(), from_the_start(first, 120));
}

static void play_with_a_mark(version code) {
    rtk_rng rng = 13;
    begin(code, RTK_BEGIN_AFRESH, seeded);
    play_to(30, &rng);
    rtk_player_mark(game.player, (rtk_marks){.is_set = true, .first = 20});
    reload(code);
    play_to(300, &rng);
}

static void expect_a_refusal(version code) {
    game.loader.is_taken = false;
    game.loader.beginning = RTK_BEGIN_TRIAL;
    const rtk_player_desc desc = describe(code, seeded);
    if (rtk_player_create(&desc, &game.player, &error) || !strstr(error.message, "Stick.push is lost"))
        _exit(1);
}

TEST(code_that_would_lose_recorded_inputs_is_refused_once) {
    const version renamed = {.is_new = true, .renames_input = true};
    rtk_rng rng = 13;
    begin(first, RTK_BEGIN_AFRESH, seeded);
    play_to(50, &rng);
    game.wish = RTK_WISH_COPY;
    frame(0);
    assert_int_equal(in_another_process(expect_a_refusal, renamed), 0);
    assert_int_equal(in_another_process(run_trial, renamed), 0);

    /* Once other code has been loaded, that consent is spent. */
    reload(first);
    game.wish = RTK_WISH_COPY;
    frame(0);
    assert_int_equal(in_another_process(expect_a_refusal, renamed), 0);
}

TEST(a_crash_is_taken_up_just_before_it) {
    play_with_a_mark(first);
    end_run();
    game.stick = 0;
    const version faulty = {.gear = 1, .crashing_tick = 177};
    assert_int_equal(in_another_process(play_with_a_mark, faulty), CRASH_STATUS);

    begin(faulty, RTK_BEGIN_AFTER_CRASH, seeded);
    catch_up();
    assert_int_equal(tick(), 176);
    assert_int_equal(status().mode, RTK_MODE_PAUSED);
    assert_int_equal(status().marks.first, 20);
    assert_int_equal(distance(), from_the_start(first, 176));

    rtk_player_mark(game.player, (rtk_marks){0});
    reload(second);
    assert_int_equal(distance(), from_the_start(second, 176));
}

static void push_hard_at_the_mark(version code) {
    play_with_a_mark(code);
    go_to(20);
    OK(rtk_timeline_add_bookmark(timeline(), 25, "hill", &error));
    OK(rtk_player_record(game.player, rtk_player_event(game.player, Stick, 0, &(Stick){99}), &error));
}

static void come_back(version code) { begin(code, RTK_BEGIN_AFTER_CRASH, seeded); }

TEST(a_crash_by_an_input_at_the_mark_loses_nothing) {
    const version faulty = {.gear = 1, .crashing_push = 99};
    assert_int_equal(in_another_process(push_hard_at_the_mark, faulty), CRASH_STATUS);
    assert_int_equal(in_another_process(come_back, faulty), 0);
    come_back(faulty);
    catch_up();
    assert_int_equal(tick(), 20);

    rtk_player_mark(game.player, (rtk_marks){0});
    reload(first);
    assert_int_equal(rtk_timeline_branch_count(timeline()), 3);
    assert_int_equal(rtk_timeline_bookmarks_before(timeline(), INT64_MAX), 1);
    OK(rtk_timeline_switch(timeline(), 0, 300, &error));
    OK(rtk_timeline_switch(timeline(), 1, 20, &error));
    assert_int_equal(game.cart.push, 99);
}

static void survey(int64_t distances[MOST_TICKS]) {
    const int64_t here = tick();
    for (int64_t at = rtk_timeline_base(timeline()); at <= rtk_timeline_end(timeline()); at++) {
        go_to(at);
        distances[at] = distance();
    }
    go_to(here);
}

static void act_at_random(rtk_rng *rng) {
    const int64_t base = rtk_timeline_base(timeline()), end = rtk_timeline_end(timeline());
    const int64_t choices[] = {base, end, base + below(rng, (int32_t)(end - base + 1))};
    const int64_t somewhere = choices[below(rng, COUNT(choices))];
    const char value[] = {(char)('1' + below(rng, 9)), 0};
    switch (below(rng, 8)) {
    case 0: go_to(somewhere); break;
    case 1: rtk_player_mark(game.player, (rtk_marks){below(rng, 3) > 0, somewhere, somewhere}); break;
    case 2: OK(rtk_player_set(game.player, "Cart.distance", value, &error)); break;
    case 3:
        rtk_player_switch(game.player, (uint32_t)below(rng, (int32_t)rtk_timeline_branch_count(timeline())),
                          somewhere);
        frame(0);
        break;
    case 4:
        if (below(rng, 4)) break;
        OK(rtk_player_save(game.player, in_folder("save.rtk"), &error));
        OK(rtk_player_load(game.player, in_folder("save.rtk"), &error));
        break;
    default:
        rtk_player_resume(game.player);
        frame(0);
        play_to(tick() + below(rng, 6), rng);
    }
}

TEST(unchanged_rules_keep_each_tick_whatever_the_user_has_done) {
    for (uint64_t seed = 1; seed <= 2; seed++) {
        rtk_rng rng = seed;
        begin(first, RTK_BEGIN_AFRESH, (rtk_options){.has_seed = true});
        for (int round = 0; round < 20; round++) {
            static int64_t before[MOST_TICKS], after[MOST_TICKS];
            for (int i = 0; i < 4; i++) act_at_random(&rng);
            survey(before);
            const int64_t here = tick(), end = rtk_timeline_end(timeline());

            if (below(&rng, 4)) {
                reload((version){.is_new = below(&rng, 2), .gear = 1});
            } else {
                frame(0);
                end_run();
                begin(game.code, RTK_BEGIN_AFTER_CRASH, (rtk_options){0});
                catch_up();
            }
            assert_int_equal(tick(), here);
            assert_int_equal(rtk_timeline_end(timeline()), end);
            survey(after);
            for (int64_t at = rtk_timeline_base(timeline()); at <= end; at++)
                assert_int_equal(after[at], before[at]);
        }
        end_run();
    }
}

/* A model of the branches: each is a whole tape from tick 0, and is known by its name. */

enum { MOST_TAPES = 64, TAPE_TICKS = 256 };

typedef struct {
    int64_t end;
    int32_t pushes[TAPE_TICKS]; /* the input that is recorded at each tick, or 0 */
    int makers[TAPE_TICKS];     /* the tape that first ran each tick */
    bool is_deleted;
} tape;

static struct {
    tape tapes[MOST_TAPES];
    int count, active;
    int64_t base;
    struct {
        int64_t tick;
        int maker;
    } bookmarks[TAPE_TICKS]; /* each has its index as its name */
    int bookmark_count;
} model;

/* Whether a tape has the tick that `maker` first ran. */
static bool passes(const tape *each, int64_t at, int maker) {
    return !each->is_deleted && each->end >= at && each->makers[at] == maker;
}

static bool is_in_timeline(const tape *each) {
    return passes(each, model.base, model.tapes[model.active].makers[model.base]);
}

static int number_in(const char *name) { return (int)strtol(name, NULL, 10); }

static void extend_tape(rtk_rng *rng) {
    tape *own = &model.tapes[model.active];
    go_to(own->end);
    for (int i = below(rng, 6); i >= 0 && own->end + 1 < TAPE_TICKS; i--) {
        const Stick stick = {below(rng, 2) ? 1 + below(rng, 1000) : 0};
        const NewStick new_stick = {.push = stick.push};
        const rtk_event event = game.code.is_new
                                    ? (rtk_event){.type = 1, .data = &new_stick, .size = sizeof new_stick}
                                    : (rtk_event){.data = &stick, .size = sizeof stick};
        if (stick.push) OK(rtk_timeline_record(timeline(), event, &error));
        own->pushes[own->end] += stick.push;
        OK(rtk_timeline_step(timeline(), &error));
        own->makers[++own->end] = model.active;
    }
}

static void fork_tape(int64_t at, rtk_rng *rng) {
    if (model.count == MOST_TAPES || at == model.tapes[model.active].end) return;
    go_to(at);
    OK(rtk_timeline_resume(timeline(), &error));

    tape *fork = &model.tapes[model.count];
    *fork = model.tapes[model.active];
    fork->end = at;
    memset(&fork->pushes[at + 1], 0, (size_t)(TAPE_TICKS - at - 1) * sizeof *fork->pushes);
    model.active = model.count++;

    char name[16];
    snprintf(name, sizeof name, "%d", model.active);
    OK(rtk_timeline_name_branch(timeline(), rtk_timeline_active_branch(timeline()), name, &error));
    if (below(rng, 4)) extend_tape(rng);
}

static void add_bookmark(int64_t at) {
    char name[16];
    snprintf(name, sizeof name, "%d", model.bookmark_count);
    OK(rtk_timeline_add_bookmark(timeline(), at, name, &error));
    model.bookmarks[model.bookmark_count].tick = at;
    model.bookmarks[model.bookmark_count++].maker = model.tapes[model.active].makers[at];
}

static void switch_or_delete(rtk_rng *rng) {
    const uint32_t number = (uint32_t)below(rng, (int32_t)rtk_timeline_branch_count(timeline()));
    rtk_branch branch;
    if (!rtk_timeline_branch(timeline(), number, &branch) || number_in(branch.name) == model.active) return;
    if (below(rng, 3)) {
        OK(rtk_timeline_switch(timeline(), number, branch.end, &error));
        model.active = number_in(branch.name);
    } else {
        OK(rtk_timeline_remove_branch(timeline(), number, &error));
        model.tapes[number_in(branch.name)].is_deleted = true;
    }
}

static void expect_tape(const tape *expected) {
    int32_t pushes[TAPE_TICKS] = {0};
    rtk_event event;
    int64_t at;
    for (size_t i = 0; rtk_timeline_event(timeline(), i, &event, &at); i++)
        pushes[at] += game.code.is_new ? (int32_t)((const NewStick *)event.data)->push
                                       : ((const Stick *)event.data)->push;
    assert_int_equal(rtk_timeline_end(timeline()), expected->end);
    assert_memory_equal(&pushes[model.base], &expected->pushes[model.base],
                        (size_t)(TAPE_TICKS - model.base) * sizeof *pushes);
}

static void expect_branches(void) {
    int missing = 0;
    for (int i = 0; i < model.count; i++) missing += is_in_timeline(&model.tapes[i]);
    assert_int_equal(rtk_timeline_base(timeline()), model.base);

    rtk_detour detour;
    OK(rtk_detour_begin(&detour, timeline(), &error));
    for (uint32_t number = 0; number < rtk_timeline_branch_count(timeline()); number++) {
        rtk_branch branch;
        if (!rtk_timeline_branch(timeline(), number, &branch)) continue;
        const tape *expected = &model.tapes[number_in(branch.name)];
        assert_true(is_in_timeline(expected));
        assert_int_equal(number == detour.branch, number_in(branch.name) == model.active);
        OK(rtk_detour_follow(&detour, number, &error));
        expect_tape(expected);
        missing--;
    }
    OK(rtk_detour_end(&detour, true, &error));
    assert_int_equal(missing, 0);
}

static void expect_bookmarks(void) {
    size_t count = 0;
    for (int i = 0; i < model.bookmark_count; i++) {
        bool is_there = false;
        for (const tape *each = model.tapes; each < model.tapes + model.count; each++)
            is_there |=
                is_in_timeline(each) && passes(each, model.bookmarks[i].tick, model.bookmarks[i].maker);
        count += is_there && model.bookmarks[i].tick >= model.base;
    }
    assert_int_equal(rtk_timeline_bookmarks_before(timeline(), INT64_MAX), count);

    rtk_bookmark bookmark;
    rtk_branch owner;
    for (size_t i = 0; rtk_timeline_bookmark(timeline(), i, &bookmark); i++) {
        const int index = number_in(bookmark.name);
        assert_int_equal(bookmark.tick, model.bookmarks[index].tick);
        assert_true(rtk_timeline_branch(timeline(), bookmark.branch, &owner));
        assert_true(passes(&model.tapes[number_in(owner.name)], bookmark.tick, model.bookmarks[index].maker));
    }
}

static void reload_and_compare(bool has_crashed, rtk_rng *rng) {
    const rtk_marks marks = status().marks;
    if (has_crashed) {
        frame(0);
        end_run();
        begin(game.code, RTK_BEGIN_AFTER_CRASH, seeded);
        catch_up();
    } else {
        model.base = marks.is_set ? RTK_CLAMP(marks.first, model.base, tick()) : 0;
        reload((version){.is_new = below(rng, 2), .gear = 1});
    }
    expect_branches();
    expect_bookmarks();
}

TEST(no_branch_or_bookmark_is_lost_over_any_reloads) {
    for (uint64_t seed = 1; seed <= 6; seed++) {
        rtk_rng rng = seed;
        memset(&model, 0, sizeof model);
        model.count = 1;
        begin(first, RTK_BEGIN_AFRESH, seeded);
        rtk_player_play(game.player, 0);
        for (int step = 0; step < 200; step++) {
            /* Near the mark, so that forks and bookmarks fall on it and on both sides of it. */
            const int64_t end = model.tapes[model.active].end,
                          near = status().marks.first - 1 + below(&rng, 5);
            const int64_t at = below(&rng, 4) ? RTK_CLAMP(near, model.base, end)
                                              : model.base + below(&rng, (int32_t)(end - model.base + 1));
            switch (below(&rng, 10)) {
            case 0: go_to(at); break;
            case 1: add_bookmark(at); break;
            case 2: extend_tape(&rng); break;
            case 3:
            case 4: fork_tape(at, &rng); break;
            case 5:
            case 6: switch_or_delete(&rng); break;
            case 7:
            case 8: rtk_player_mark(game.player, (rtk_marks){below(&rng, 8) > 0, at, at}); break;
            default: reload_and_compare(below(&rng, 5) == 0, &rng);
            }
        }
        rtk_player_mark(game.player, (rtk_marks){0});
        reload_and_compare(false, &rng);
        end_run();
    }
}

TEST(ticks_that_were_final_in_the_future_stay_so) {
    static const rtk_type *const prizes[] = {&Ball_type};
    rtk_rng rng = 18;
    for (int round = 0; round < 2; round++) {
        rtk_player_desc desc = describe(first, seeded);
        desc.final_effects = prizes;
        desc.final_effect_count = COUNT(prizes);
        game.loader.beginning = round ? RTK_BEGIN_RELOAD : RTK_BEGIN_AFRESH;
        OK(rtk_player_create(&desc, &game.player, &error));
        catch_up();
        if (!round) play_to(50, &rng);
        go_to(20);
        assert_int_equal(rtk_timeline_get_status(timeline()).final, 49);
        hand_over();
    }
}

TEST(the_overlays_keys_are_not_those_for_marks) {
    static screen seen;
    const rtk_view view = {.size = {1280, 720}, .density = 1};
    rtk_rng rng = 19;
    begin(first, RTK_BEGIN_AFRESH, seeded);
    play_to(10, &rng);
    go_to(5);
    rtk_debugger *debugger;
    OK(rtk_debugger_create(game.player, NULL, &debugger, &error));
    rtk_debugger_open(debugger, true);

    for (int round = 0; round < 2; round++) {
        const rtk_key mark_key = rtk_debugger_key(debugger, RTK_CONTROL_MARK);
        assert_true(rtk_debugger_handle(debugger, &(rtk_input){RTK_INPUT_KEY, RTK_KEY_H, .down = true}));
        assert_true(rtk_debugger_handle(
            debugger, &(rtk_input){RTK_INPUT_KEY, round ? RTK_KEY_J : RTK_KEY_O, .down = true}));
        read_screen(&seen, rtk_debugger_draw(debugger, &view));
        assert_contains(seen.text, "Killed by?");
        rtk_debugger_yield_key(debugger, mark_key);
    }
    assert_false(status().marks.is_set);
    rtk_debugger_destroy(debugger);
}

TEST(a_crash_after_a_look_at_the_past_is_taken_up_at_the_present) {
    rtk_rng rng = 20;
    begin(first, RTK_BEGIN_AFRESH, seeded);
    play_to(100, &rng);
    rtk_player_play(game.player, 0);
    frame(0);
    rtk_detour detour;
    OK(rtk_detour_begin(&detour, timeline(), &error));
    OK(rtk_detour_end(&detour, rtk_detour_visit(&detour, 0, 3, "visit", &error), &error));
    end_run();

    begin(first, RTK_BEGIN_AFTER_CRASH, seeded);
    catch_up();
    assert_int_equal(tick(), 100);
}

TEST(a_match_refuses_a_hand_over) {
    rtk_rng rng = 14;
    begin(first, RTK_BEGIN_AFRESH, seeded);
    play_to(10, &rng);
    if (!rtk_player_open_match(game.player, &(rtk_options){.host = "127.0.0.1:0", .no_key = true}, NULL))
        skip();
    game.wish = RTK_WISH_HAND_OVER;
    frame(0);
    assert_contains(game.refusal.message, "during a match");
    assert_false(rtk_player_is_over(game.player));

    OK(rtk_player_leave_match(game.player, &error));
    play_to(30, &rng);
    const int64_t before = distance();
    reload(first);
    assert_int_equal(distance(), before);
}

RUN_TESTS(RELOAD_CASE(a_reload_from_the_start_equals_a_fresh_run_of_the_new_code),
          RELOAD_CASE(a_paused_run_keeps_its_future_and_its_bookmarks),
          RELOAD_CASE(marks_keep_the_state_and_without_them_all_inputs_run_again),
          RELOAD_CASE(a_stretch_loops_through_a_reload_until_the_user_resumes),
          RELOAD_CASE(a_run_from_a_saved_game_begins_from_that_again),
          RELOAD_CASE(each_recording_verifies_under_the_code_that_made_it),
          RELOAD_CASE(a_long_way_takes_several_frames_and_stops_before_a_failure),
          RELOAD_CASE(the_first_tick_and_field_that_part_are_told),
          RELOAD_CASE(what_a_game_does_before_its_first_frame_is_not_done_twice),
          RELOAD_CASE(one_key_marks_loops_and_clears),
          RELOAD_CASE(a_world_keeps_its_players_and_leaves_ghosts),
          RELOAD_CASE(a_loaders_message_shows_line_by_line_until_it_is_cleared),
          RELOAD_CASE(a_trial_runs_all_the_inputs_and_leaves_the_run_alone),
          RELOAD_CASE(code_that_would_lose_recorded_inputs_is_refused_once),
          RELOAD_CASE(a_crash_is_taken_up_just_before_it),
          RELOAD_CASE(a_crash_by_an_input_at_the_mark_loses_nothing),
          RELOAD_CASE(unchanged_rules_keep_each_tick_whatever_the_user_has_done),
          RELOAD_CASE(no_branch_or_bookmark_is_lost_over_any_reloads),
          RELOAD_CASE(ticks_that_were_final_in_the_future_stay_so),
          RELOAD_CASE(the_overlays_keys_are_not_those_for_marks),
          RELOAD_CASE(a_crash_after_a_look_at_the_past_is_taken_up_at_the_present),
          RELOAD_CASE(a_match_refuses_a_hand_over))

#else

TEST(there_is_no_loader) { assert_null(rtk_available_loader()); }

RUN_TESTS(CASE(there_is_no_loader))

#endif
