/* What tml_contract.c leaves to the wall clock, on a supplied one; and the built-in controls. */
#include "files.h"

#include "tml/loop.h"

/* At `ms`, a key goes down and up, or an SDL event of `type` arrives. */
typedef struct {
    int64_t ms;
    SDL_Scancode key;
    Uint32 type;
} cue;

static struct {
    int tick;
    int64_t now, tick_ns;
    int drawn, longest_stride;
    const cue *script;
    int waits, idle_calls, travel_draws;
    SDL_Window *window;
    char paused_title[256];
    int going; /* ticks a frame that the mouse has asked for */
    int most_windows, keys_down;
    SDL_Renderer *renderer;
    bool is_drawing, has_quit;
    int nested_calls, draws_after_quitting;
} t;

static int count_windows(void) {
    int count = 0;
    for (Uint32 id = 1; id < 100; id++) count += SDL_GetWindowFromID(id) != NULL;
    return count;
}

static void wait_for_cue(void *user, int64_t ns) {
    (void)user;
    t.waits++;
    t.most_windows = MAX(t.most_windows, count_windows());
    t.now = MAX(t.now, MIN(t.now + ns, t.script->ms * RTK_MILLISECOND));
    if (t.now < t.script->ms * RTK_MILLISECOND) return;
    const cue *next = t.script++;
    SDL_Event event = {.type = next->type};
    if (next->type == SDL_WINDOWEVENT) event.window.event = SDL_WINDOWEVENT_EXPOSED;
    if (next->key) {
        event.key = (SDL_KeyboardEvent){
            .type = SDL_KEYDOWN, .windowID = SDL_GetWindowID(t.window), .keysym.scancode = next->key};
        SDL_PushEvent(&event);
        event.type = SDL_KEYUP;
    }
    SDL_PushEvent(&event);
}

static void simulate(tml_evt event) {
    t.nested_calls += t.is_drawing;
    t.tick = event.id == TML_EVT_TICK ? event.pay.tick : t.tick;
    t.now += t.tick_ns;
}

static void draw(int travelling) {
    t.travel_draws += travelling;
    if (travelling) t.longest_stride = MAX(t.longest_stride, abs(t.tick - t.drawn));
    t.drawn = t.tick;
    if (travelling) snprintf(t.paused_title, sizeof t.paused_title, "%s", SDL_GetWindowTitle(t.window));
}

static int record(SDL_Event *event, tml_evt *recorded) {
    (void)recorded;
    return event->type == SDL_QUIT ? TML_RET_QUIT : event->type == SDL_USEREVENT ? TML_RET_TRV : TML_RET_NONE;
}

static int travel(SDL_Event *event, int max, int cur, int *ret) {
    (void)max, (void)cur, (void)ret;
    t.idle_calls += !event;
    return !event                         ? TML_RET_NONE
           : event->type == SDL_QUIT      ? TML_RET_QUIT
           : event->type == SDL_USEREVENT ? TML_RET_REC
                                          : TML_RET_NONE;
}

static rtk_tml_program program(int fps, const cue *script) {
    SDL_Window *window = t.window;
    memset(&t, 0, sizeof t);
    if (!window) assert_int_equal(SDL_Init(SDL_INIT_VIDEO), 0);
    t.window = window ? window : SDL_CreateWindow("game", 0, 0, 64, 64, 0);
    t.script = script;
    SDL_PumpEvents();
    SDL_FlushEvents(SDL_FIRSTEVENT, SDL_LASTEVENT);
    return (rtk_tml_program){fps,
                             sizeof t.tick,
                             &t.tick,
                             simulate,
                             draw,
                             record,
                             travel,
                             .clock = clock_at(&t.now),
                             .wait = wait_for_cue};
}

static void run(rtk_tml_program chosen) { assert_int_equal(rtk_tml_run(&chosen), RTK_EXIT_OK); }

TEST(any_rate_holds_with_no_drift) {
    static const int rates[] = {1, 30, 50, 60, 144, 1000};
    for (size_t i = 0; i < COUNT(rates); i++) {
        run(program(rates[i], (const cue[]){{100000, .type = SDL_QUIT}}));
        assert_int_equal(t.tick, 100 * rates[i] - 1); /* the last is due just as it quits */
    }
}

TEST(a_pause_sleeps_and_calls_cb_trv_once_a_frame) {
    run(program(50, (const cue[]){{0, .type = SDL_USEREVENT}, {10010, .type = SDL_QUIT}}));
    assert_int_equal(t.idle_calls, 500);
    assert_in_range(t.waits, 500, 502);
    assert_int_equal(t.travel_draws, 1);
}

TEST(no_burst_follows_a_resume) {
    run(program(100, (const cue[]){{105, .type = SDL_USEREVENT},
                                   {9000, .type = SDL_USEREVENT},
                                   {9055, .type = SDL_QUIT}}));
    assert_int_equal(t.tick, 15);
}

TEST(a_window_exposed_while_paused_is_redrawn) {
    run(program(
        50,
        (const cue[]){{0, .type = SDL_USEREVENT}, {100, .type = SDL_WINDOWEVENT}, {200, .type = SDL_QUIT}}));
    assert_int_equal(t.travel_draws, 2);
}

TEST(an_unchanged_program_gets_keyboard_controls_and_a_status_in_its_title) {
    run(program(100, (const cue[]){{1005, SDL_SCANCODE_F8},
                                   {1105, SDL_SCANCODE_R},
                                   {1407, SDL_SCANCODE_SPACE},
                                   {1505, SDL_SCANCODE_COMMA},
                                   {1605, SDL_SCANCODE_RETURN},
                                   {1710, .type = SDL_QUIT}}));
    assert_int_equal(t.tick, 100 - 30 - 1 + 10);
    assert_int_equal(t.idle_calls, 0);
    assert_contains(t.paused_title, "game - ");
    assert_contains(t.paused_title, "tick 69");
    assert_string_equal(SDL_GetWindowTitle(t.window), "game");
}

TEST(reverse_play_of_slow_ticks_is_capped) {
    const rtk_tml_program slow = program(
        10, (const cue[]){{20050, SDL_SCANCODE_F8}, {20060, SDL_SCANCODE_R}, {60000, .type = SDL_QUIT}});
    t.tick_ns = 50 * RTK_MILLISECOND;
    run(slow);
    assert_int_equal(t.tick, 0);
    assert_int_equal(t.longest_stride, 1);
}

TEST(an_unchanged_program_gets_the_debugger_in_a_second_window) {
    run(program(100, (const cue[]){{1005, SDL_SCANCODE_F8},
                                   {1105, SDL_SCANCODE_F1},
                                   {1205, SDL_SCANCODE_COMMA},
                                   {1305, SDL_SCANCODE_F1},
                                   {1400, .type = SDL_QUIT}}));
    assert_true(t.tick == 99 && t.most_windows == 2 && count_windows() == 1);

    rtk_tml_program searching = program(100, (const cue[]){{3000, .type = SDL_QUIT}});
    searching.options = "--find state[0]==77";
    run(searching);
    assert_true(t.tick == 77 && t.most_windows == 2);
}

static void draw_with_the_bar(int travelling) {
    draw(travelling);
    t.draws_after_quitting += t.has_quit;
    t.is_drawing = true;
    rtk_tml_draw_controls(t.renderer, NULL);
    t.is_drawing = false;
}

static int travel_with_the_bar(SDL_Event *event, int max, int cur, int *ret) {
    const int answer = rtk_tml_travel(event, max, cur, ret);
    t.has_quit |= answer == TML_RET_QUIT;
    return answer;
}

static void run_with_the_bar(const cue *script) {
    SDL_Surface *surface = SDL_CreateRGBSurfaceWithFormat(0, 64, 64, 32, SDL_PIXELFORMAT_RGBA32);
    rtk_tml_program drawn = program(100, script);
    drawn.draw = draw_with_the_bar;
    drawn.travel = travel_with_the_bar;
    t.renderer = SDL_CreateSoftwareRenderer(surface);
    run(drawn);
    SDL_DestroyRenderer(t.renderer);
    SDL_FreeSurface(surface);
}

TEST(nothing_is_drawn_after_the_program_has_answered_quit) {
    run_with_the_bar((const cue[]){{105, .type = SDL_USEREVENT}, {200, .type = SDL_QUIT}});
    assert_true(t.has_quit);
    assert_int_equal(t.draws_after_quitting, 0);
}

TEST(the_overlay_answers_why_with_no_tick_inside_cb_eff) {
    run_with_the_bar((const cue[]){{3005, .type = SDL_USEREVENT},
                                   {3025, SDL_SCANCODE_F1},
                                   {3045, SDL_SCANCODE_DOWN},
                                   {3065, SDL_SCANCODE_DOWN},
                                   {3085, SDL_SCANCODE_W},
                                   {3200, .type = SDL_QUIT}});
    assert_int_equal(t.drawn, 256); /* where the second byte of the tick last changed */
    assert_int_equal(t.nested_calls, 0);
}

/* As TML's own controls: a click sets time going backwards, and each idle call then takes a step. */
static int travel_by_mouse(SDL_Event *event, int max, int cur, int *ret) {
    (void)max;
    if (event && event->type == SDL_MOUSEBUTTONDOWN) t.going = -1;
    *ret = cur + t.going;
    return !event && t.going ? TML_RET_TRV : TML_RET_NONE;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static int resume_at_once(SDL_Event *event, int max, int cur, int *ret) {
    (void)event, (void)max, (void)cur, (void)ret;
    return TML_RET_REC;
}

static void replay_with(rtk_tml_traveller *traveller, const cue *script) {
    char options[128];
    snprintf(options, sizeof options, "--replay '%s'", scratch(0));
    rtk_tml_program watching = program(100, script);
    watching.options = options;
    watching.travel = traveller;
    run(watching);
}

TEST(a_programs_mouse_controls_work_in_a_replay_and_nothing_else_of_it_takes_over) {
    char options[128];
    snprintf(options, sizeof options, "--headless --ticks 100 --record '%s'", scratch(0));
    rtk_tml_program recording = program(100, NULL);
    recording.options = options;
    run(recording);

    replay_with(travel_by_mouse, (const cue[]){{505, .type = SDL_MOUSEBUTTONDOWN}, {705, .type = SDL_QUIT}});
    assert_in_range(t.tick, 30, 31);
    replay_with(travel_by_mouse, (const cue[]){{505, .type = SDL_MOUSEBUTTONDOWN},
                                               {605, SDL_SCANCODE_COMMA},
                                               {905, .type = SDL_QUIT}});
    assert_in_range(t.tick, 39, 40);
    replay_with(resume_at_once, (const cue[]){{505, .type = SDL_MOUSEMOTION}, {3000, .type = SDL_QUIT}});
    assert_int_equal(t.tick, 100);
}

static int count_keys(SDL_Event *event, tml_evt *recorded) {
    t.keys_down += (event->type == SDL_KEYDOWN) - (event->type == SDL_KEYUP);
    return record(event, recorded);
}

TEST(a_key_that_is_let_go_in_a_built_in_pause_does_not_stick) {
    rtk_tml_program paused = program(100, (const cue[]){{100, .type = SDL_KEYDOWN},
                                                        {205, SDL_SCANCODE_F8},
                                                        {300, .type = SDL_KEYUP},
                                                        {405, SDL_SCANCODE_F8},
                                                        {500, .type = SDL_QUIT}});
    paused.record = count_keys;
    run(paused);
    assert_int_equal(t.keys_down, -1); /* it also got the release of the F8 that resumed */
}

TEST(options_come_from_a_string) {
    rtk_tml_program headless = program(60, NULL);
    headless.options = " --headless  --ticks='300'\t--seek \"137\" ";
    headless.draw = (void (*)(int))abort;
    run(headless);
    assert_int_equal(t.tick, 137);
    headless.options = "--ticks 'unclosed";
    assert_int_equal(rtk_tml_run(&headless), RTK_EXIT_FAILURE);
}

TEST(bad_arguments_return_without_a_callback) {
    void (*const trap)(tml_evt) = (void (*)(tml_evt))abort;
    t.tick = 77;
    tml_loop(0, sizeof t.tick, &t.tick, trap, draw, record, travel);
    tml_loop(60, -1, &t.tick, trap, draw, record, travel);
    tml_loop(60, sizeof t.tick, NULL, trap, draw, record, travel);
    tml_loop(60, sizeof t.tick, &t.tick, NULL, draw, record, travel);
    tml_loop(60, sizeof t.tick, &t.tick, trap, NULL, record, travel);
    tml_loop(60, sizeof t.tick, &t.tick, trap, draw, NULL, travel);
    assert_int_equal(t.tick, 77);
    SDL_Quit();
}

RUN_TESTS(CASE(any_rate_holds_with_no_drift), CASE(a_pause_sleeps_and_calls_cb_trv_once_a_frame),
          CASE(no_burst_follows_a_resume), CASE(a_window_exposed_while_paused_is_redrawn),
          CASE(an_unchanged_program_gets_keyboard_controls_and_a_status_in_its_title),
          CASE(reverse_play_of_slow_ticks_is_capped),
          CASE(an_unchanged_program_gets_the_debugger_in_a_second_window),
          CASE(nothing_is_drawn_after_the_program_has_answered_quit),
          CASE(the_overlay_answers_why_with_no_tick_inside_cb_eff),
          FILE_CASE(a_programs_mouse_controls_work_in_a_replay_and_nothing_else_of_it_takes_over),
          CASE(a_key_that_is_let_go_in_a_built_in_pause_does_not_stick), CASE(options_come_from_a_string),
          CASE(bad_arguments_return_without_a_callback))
