/* Black-box conformance cases for tml_loop.
 *
 *   SDL_VIDEODRIVER=dummy ./tml_contract NAME     prints "ok NAME" or "FAIL NAME: why"
 *   ./tml_contract --list [contract|beyond]       prints case names
 *
 * A case is a plan of steps, carried out from cb_rec and cb_trv. Every callback
 * compares the state block with a model built only from what cb_rec returned,
 * so a library is free to re-simulate or cache as it likes.
 */
#define _XOPEN_SOURCE 700
#include "tml.h"
#include <SDL.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define COUNT(a) ((int)(sizeof(a) / sizeof *(a)))

enum { WATCHDOG_S = 20, GUARD = 64, GUARD_BYTE = 0xA5 };
enum { MAX_LOG = 100000, MAX_STEPS = 2000 };
enum { SMALL = 256, MIB = 1 << 20 };

/* ---- reporting ---- */

static const char *case_name;

#define check(ok, ...) ((ok) ? (void)0 : fail(__VA_ARGS__))

static _Noreturn void fail(const char *why, ...) {
    va_list args;
    printf("FAIL %s: ", case_name);
    va_start(args, why);
    vprintf(why, args);
    va_end(args);
    putchar('\n');
    exit(1);
}

static void say(const char *text) {
    if (write(STDOUT_FILENO, text, strlen(text)) < 0) _exit(1);
}

static void on_signal(int sig) {
    say("FAIL ");
    say(case_name);
    say(sig == SIGALRM ? ": watchdog expired\n" : sig == SIGABRT ? ": aborted\n" : ": crashed\n");
    _exit(1);
}

static void arm_watchdog(void) {
    static const int signals[] = {SIGALRM, SIGABRT, SIGSEGV, SIGBUS, SIGFPE};
    static char spare[1 << 16]; /* a stack overflow must still be reported */
    stack_t stack = {.ss_sp = spare, .ss_size = sizeof spare};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK};
    sigaltstack(&stack, NULL);
    for (int i = 0; i < COUNT(signals); i++) sigaction(signals[i], &action, NULL);
    alarm(WATCHDOG_S);
}

static double seconds(void) {
    return (double)SDL_GetPerformanceCounter() / (double)SDL_GetPerformanceFrequency();
}

/* ---- the simulated game ---- */

typedef struct {
    uint64_t hash;
    int64_t tick;
    unsigned char body[];
} State;

static size_t state_size;

static uint64_t mix(uint64_t h, uint64_t v) {
    h = (h ^ v) * 0x9E3779B97F4A7C15u + 1;
    return h ^ (h >> 29);
}

static int random_below(int n) {
    static uint64_t rng;
    rng = mix(rng, 77);
    return (int)((rng >> 16) % (uint64_t)n);
}

/* Only the union member that an event's id selects has to survive recording. */
static uint64_t digest(tml_evt e) {
    uint64_t h = mix(0, e.id);
    if (e.id == TML_EVT_TICK) return mix(h, (uint32_t)e.pay.tick);
    switch (e.id % 5) {
    case 1: return mix(h, (uint32_t)e.pay.i1);
    case 2: return mix(mix(h, (uint32_t)e.pay.i2._1), (uint32_t)e.pay.i2._2);
    case 3:
        h = mix(mix(h, (uint32_t)e.pay.i3._1), (uint32_t)e.pay.i3._2);
        return mix(h, (uint32_t)e.pay.i3._3);
    case 4:
        h = mix(mix(h, (uint32_t)e.pay.i4._1), (uint32_t)e.pay.i4._2);
        return mix(mix(h, (uint32_t)e.pay.i4._3), (uint32_t)e.pay.i4._4);
    default: return h;
    }
}

/* INIT leaves the body alone: what a program put there before tml_loop is part of tick 0. */
static void preset(State *s) {
    for (size_t at = 0; at < state_size; at += sizeof(uint64_t)) {
        uint64_t word = mix(at, 3);
        memcpy((unsigned char *)s + at, &word, sizeof word);
    }
}

static void apply(State *s, tml_evt e) {
    size_t n = state_size - sizeof *s;
    if (e.id == TML_EVT_INIT) {
        s->hash = 1;
        s->tick = 0;
        return;
    }
    if (e.id == TML_EVT_TICK) s->tick = e.pay.tick;
    s->hash = mix(s->hash, digest(e));
    s->body[s->hash % n] += (unsigned char)(s->hash >> 40 | 1);
    s->body[n - 1] ^= (unsigned char)(s->hash >> 48);
}

static int random_word(void) {
    static const int edges[] = {0, 1, -1, 127, 128, -129, 65536, INT_MAX, INT_MIN};
    return random_below(2) ? edges[random_below(COUNT(edges))] : random_below(INT_MAX) - INT_MAX / 2;
}

static tml_evt event_with_id(int id) {
    tml_evt e = {.id = (uint8_t)id};
    e.pay.i4._1 = random_word();
    e.pay.i4._2 = random_word();
    e.pay.i4._3 = random_word();
    e.pay.i4._4 = random_word();
    return e;
}

static tml_evt random_event(void) { return event_with_id(TML_EVT_NEXT + random_below(256 - TML_EVT_NEXT)); }

/* ---- the model ---- */

static State *game;
static struct {
    State *state;
    struct {
        int tick;
        tml_evt evt;
    } log[MAX_LOG];
    int logged, applied;
    int cur, max, travelling;
} model;

static void model_reset(void) {
    preset(model.state);
    apply(model.state, (tml_evt){.id = TML_EVT_INIT});
    model.applied = 0;
}

static void model_seek(int tick) {
    State *s = model.state;
    if (tick < s->tick) model_reset();
    for (;;) {
        while (model.applied < model.logged && model.log[model.applied].tick == s->tick)
            apply(s, model.log[model.applied++].evt);
        if (s->tick == tick) break;
        apply(s, (tml_evt){.id = TML_EVT_TICK, .pay = {.tick = (int)s->tick + 1}});
    }
    model.cur = tick;
}

static void model_record(tml_evt e) {
    check(model.logged < MAX_LOG, "the model's log is full");
    model.log[model.logged].tick = model.cur;
    model.log[model.logged++].evt = e;
}

static void compare_block(const char *where) {
    const unsigned char *bytes = (const unsigned char *)game;
    check(!memcmp(game, model.state, state_size), "%s: state bytes differ at tick %d", where, model.cur);
    for (int i = 0; i < GUARD; i++)
        check(bytes[-1 - i] == GUARD_BYTE && bytes[state_size + (size_t)i] == GUARD_BYTE,
              "%s: memory beside the state was written", where);
}

static void compare(const char *where) {
    if (!model.travelling) {
        check(game->tick >= model.cur, "%s: tick fell from %d to %d", where, model.cur, (int)game->tick);
        model_seek((int)game->tick);
        model.max = model.cur;
    }
    check(game->tick == model.cur, "%s: state is at tick %d, not %d", where, (int)game->tick, model.cur);
    check(game->hash == model.state->hash, "%s: wrong history at tick %d", where, model.cur);
    if (state_size < MIB) compare_block(where); /* comparing a huge block would outlast a frame */
}

/* ---- running a plan ---- */

typedef int Action(int arg); /* returns the TML_RET_* for the callback that runs it */

static struct {
    Action *action;
    int arg;
} plan[MAX_STEPS];
static int plan_size, plan_at;

/* Per-step scratch, cleared when a step ends. */
static struct {
    int calls, count, mark;
    double since;
    clock_t cpu;
} step;

static struct { int fps, no_cb_trv, stock_polling, strict_drawing, sim_ms, eff_ms, patience; } options;

static struct {
    const SDL_Event *sdl;
    tml_evt *evt;
    int *ret;
} call;

static struct {
    int started, finished, mode_unknown, undrawn, draws;
    int waking, woken_at, resumed_at;
    double resumed_since;
} run;

enum { WAKE = -1 };

static void then(Action *action, int arg) {
    check(plan_size < MAX_STEPS, "the plan is too long");
    plan[plan_size].action = action;
    plan[plan_size++].arg = arg;
}

static void push(Uint32 type, int code) {
    SDL_Event e = {.type = type};
    e.user.code = code;
    check(SDL_PushEvent(&e) == 1, "SDL_PushEvent: %s", SDL_GetError());
}

/* cb_rec only runs for an SDL event, so record-mode steps need one to make progress. */
static void wake(void) {
    if (run.waking || model.travelling) return;
    run.waking = 1;
    run.woken_at = model.cur;
    push(SDL_USEREVENT, WAKE);
}

static int done(int status) {
    memset(&step, 0, sizeof step);
    plan_at++;
    wake();
    return status;
}

static int run_step(void) {
    check(plan_at < plan_size, "the plan has no last step");
    step.calls++;
    return plan[plan_at].action(plan[plan_at].arg);
}

static void enter(const char *where) {
    check(run.started, "%s was called before INIT", where);
    check(!run.finished, "%s was called after TML_RET_QUIT", where);
    compare(where);
}

static void cb_sim(tml_evt e) {
    check(run.started || e.id == TML_EVT_INIT, "the first event is %d, not INIT", e.id);
    check(e.id != TML_EVT_TICK || e.pay.tick == game->tick + 1, "tick %d follows tick %d", e.pay.tick,
          (int)game->tick);
    run.started = 1;
    if (e.id == TML_EVT_TICK && options.sim_ms) SDL_Delay((Uint32)options.sim_ms);
    apply(game, e);
}

static void cb_eff(int trv) {
    enter("cb_eff");
    check(run.mode_unknown || trv == model.travelling, "cb_eff got trv=%d in the other mode", trv);
    check(!options.patience || !run.waking || model.cur - run.woken_at <= options.patience,
          "input was not served for %d ticks", options.patience);
    run.undrawn = 0;
    run.draws++;
    if (options.eff_ms) SDL_Delay((Uint32)options.eff_ms);
    if (model.cur != run.woken_at) wake();
}

static int is_ours(const SDL_Event *sdl) {
    if (sdl->type != SDL_USEREVENT) return 0;
    if (sdl->user.code == WAKE) run.waking = 0;
    return 1;
}

static int cb_rec(SDL_Event *sdl, tml_evt *evt) {
    enter("cb_rec");
    check(!model.travelling, "cb_rec was called while travelling");
    check(sdl && evt, "cb_rec got NULL");
    if (sdl->type == SDL_QUIT) return TML_RET_QUIT;
    if (!is_ours(sdl)) return TML_RET_NONE;
    call.sdl = sdl;
    call.evt = evt;
    return run_step();
}

static int cb_trv(SDL_Event *sdl, int max, int cur, int *ret) {
    enter("cb_trv");
    check(model.travelling, "cb_trv was called while recording");
    check(max == model.max, "max is %d, not %d", max, model.max);
    check(cur == model.cur, "cur is %d, not %d", cur, model.cur);
    check(!options.strict_drawing || !run.undrawn, "tick %d was reached but not drawn", cur);
    compare_block("cb_trv");
    if (sdl && !is_ours(sdl)) return TML_RET_NONE;
    call.sdl = sdl;
    call.ret = ret;
    return run_step();
}

/* ---- moves: one callback's answer, mirrored in the model ---- */

static int record(tml_evt e) {
    *call.evt = e;
    model_record(e);
    return TML_RET_REC;
}

static int stop(void) {
    model.travelling = run.undrawn = 1;
    return TML_RET_TRV;
}

static int go(int tick) {
    int target = MAX(0, MIN(model.max, tick));
    *call.ret = tick;
    run.undrawn |= target != model.cur;
    model_seek(target);
    return TML_RET_TRV;
}

static int restart(void) {
    model.logged = model.applied;
    model.travelling = 0;
    run.resumed_at = model.cur;
    run.resumed_since = seconds();
    wake();
    return TML_RET_REC;
}

static int serial(void) { return call.sdl ? call.sdl->user.code : WAKE; }

/* ---- steps ---- */

static int pause_now(int unused) {
    (void)unused;
    return done(stop());
}
static int resume(int unused) {
    (void)unused;
    return done(restart());
}
static int travel(int tick) { return done(go(tick)); }
static int travel_past_max(int n) { return done(go(model.max + n)); }
static int record_id(int id) { return done(record(event_with_id(id))); }
static int wait_until(int tick) { return model.cur >= tick ? done(TML_RET_NONE) : TML_RET_NONE; }

static int quit(int unused) {
    (void)unused;
    run.finished = 1;
    return TML_RET_QUIT;
}

static int play_until(int tick) {
    if (model.cur >= tick) return done(TML_RET_NONE);
    if (random_below(3) == 0) wake();
    return random_below(3) ? record(random_event()) : TML_RET_NONE;
}

/* A busy machine can miss the exact tick; going back to try again takes luck out of it. */
static int record_at(int tick) {
    int back = MAX(0, tick - 2);
    if (model.travelling) return model.cur == back ? restart() : go(back);
    if (model.cur > tick) return stop();
    return model.cur == tick ? done(record(random_event())) : TML_RET_NONE;
}

static int discard_event(int unused) {
    (void)unused;
    *call.evt = random_event();
    return done(TML_RET_NONE);
}

/* Pushes n numbered SDL events and reports whether this call carries the last of them. */
static int numbered_batch(int n) {
    if (step.mark == 0) {
        for (int i = 0; i < n; i++) push(SDL_USEREVENT, i);
        step.mark = 1;
    }
    if (serial() == WAKE) return 0;
    check(serial() == step.count, "SDL event %d arrived in place of %d", serial(), step.count);
    return ++step.count == n;
}

static int record_batch(int n) {
    int last = numbered_batch(n);
    if (serial() == WAKE) return TML_RET_NONE;
    return last ? done(record(random_event())) : record(random_event());
}

static int record_batches_until_crowded(int n) {
    int first = model.logged - n;
    if (step.mark == 0 && first >= 0 && model.log[first].tick == model.log[model.logged - 1].tick)
        return done(TML_RET_NONE);
    if (numbered_batch(2 * n)) step.mark = step.count = 0;
    return serial() == WAKE ? TML_RET_NONE : record(random_event());
}

static int travel_by_events(int n) {
    int last = numbered_batch(n);
    if (serial() == WAKE) return TML_RET_NONE;
    return last ? done(go(serial())) : go(serial());
}

static int rewind_all(int unused) {
    (void)unused;
    return model.cur == 0 ? done(TML_RET_NONE) : go(model.cur - 1);
}

static int forward_all(int unused) {
    (void)unused;
    return model.cur == model.max ? done(TML_RET_NONE) : go(model.cur + 1);
}

static int write_ret_only(int tick) {
    *call.ret = tick;
    return done(TML_RET_NONE);
}
static int resume_with_ret(int tick) {
    *call.ret = tick;
    return done(restart());
}
static int travel_no_ret(int unused) {
    (void)unused;
    return done(TML_RET_TRV);
}

static int waited(int ms) {
    if (step.calls == 1) {
        step.since = seconds();
        step.cpu = clock();
    }
    return seconds() - step.since >= ms / 1000.0;
}

static int idle(int ms) { return waited(ms) ? done(TML_RET_NONE) : TML_RET_NONE; }

static int idle_at_frame_rate(int ms) {
    double frames;
    if (!waited(ms)) return TML_RET_NONE;
    frames = (seconds() - step.since) * options.fps;
    check(step.calls >= frames / 2 && step.calls <= frames * 1.25 + 10, "%d idle cb_trv calls in %.0f frames",
          step.calls, frames);
    return done(TML_RET_NONE);
}

static int idle_cheaply(int ms) {
    double load;
    if (!waited(ms)) return TML_RET_NONE;
    load = (double)(clock() - step.cpu) / CLOCKS_PER_SEC / (seconds() - step.since);
    check(load < 0.10, "%.0f%% of a core while paused", 100 * load);
    return done(TML_RET_NONE);
}

static int stay_in_step_until(int tick) {
    double due = (seconds() - run.resumed_since) * options.fps;
    int ticks = model.cur - run.resumed_at;
    check(ticks <= due + 20, "%d ticks after resume when %.0f were due", ticks, due);
    return wait_until(tick);
}

/* Up to three one-second windows, so that one hiccup of the machine does not decide. */
static int hold_rate(int percent) {
    double rate;
    if (step.calls == 1) step.mark = model.cur;
    if (!waited(1000)) return TML_RET_NONE;
    rate = (model.cur - step.mark) / (seconds() - step.since);
    if (SDL_fabs(rate / options.fps - 1) * 100 <= percent) return done(TML_RET_NONE);
    check(++step.count < 3, "%.1f ticks per second, not %d", rate, options.fps);
    step.calls = 0;
    return TML_RET_NONE;
}

static int expect_draws(int n) {
    check(run.draws >= n, "%d cb_eff calls by tick %d", run.draws, model.cur);
    return done(TML_RET_NONE);
}

/* Ignoring the request and offering built-in controls are both fine, if SDL_QUIT still quits. */
static int pause_then_close(int unused) {
    (void)unused;
    if (run.mode_unknown) return TML_RET_NONE;
    run.mode_unknown = 1;
    push(SDL_QUIT, 0);
    return TML_RET_TRV;
}

static Uint32 push_late(Uint32 interval, void *unused) {
    (void)interval, (void)unused;
    push(SDL_USEREVENT, 0);
    return 0;
}

/* Real input lands while the library is waiting, not from inside a callback. */
static int record_late_event(int ms) {
    if (step.calls == 1) check(SDL_AddTimer((Uint32)ms, push_late, NULL) != 0, "no SDL timer");
    return serial() == WAKE ? TML_RET_NONE : done(record(random_event()));
}

/* ---- cases ---- */

static void play_and_pause(int tick) {
    then(play_until, tick);
    then(pause_now, 0);
}

static void sweep(void) {
    then(rewind_all, 0);
    then(forward_all, 0);
}

static void resume_from(int tick) {
    then(travel, tick);
    then(resume, 0);
}

static void random_travels(int n, int max) {
    while (n--) then(travel, random_below(max + 1));
}

static void init_first(void) { then(wait_until, 1); }
static void consecutive_ticks(void) { then(wait_until, 450); }
static void quit_recording(void) { then(play_until, 30); }
static void quit_travelling(void) {
    play_and_pause(130);
    then(travel, 40);
}
static void travel_to_0(void) {
    play_and_pause(250);
    then(travel, 0);
}
static void travel_to_max(void) {
    play_and_pause(250);
    then(travel_past_max, 0);
}
static void every_tick_back(void) {
    play_and_pause(420);
    then(rewind_all, 0);
}
static void random_ticks(void) {
    play_and_pause(650);
    random_travels(500, 650);
}
static void forward_after_back(void) {
    play_and_pause(320);
    then(travel, 3);
    then(forward_all, 0);
}
static void events_while_paused(void) {
    play_and_pause(120);
    then(travel_by_events, 110);
}
static void idle_calls(void) {
    play_and_pause(5);
    then(idle_at_frame_rate, 1000);
}
static void paused_cpu(void) {
    play_and_pause(5);
    then(idle_cheaply, 1500);
}
static void steady_rate(void) {
    then(wait_until, 5);
    then(hold_rate, 5);
}
static void null_cb_trv(void) {
    options.no_cb_trv = 1;
    then(play_until, 250);
}

static void payloads(void) {
    for (int id = TML_EVT_NEXT; id < 256; id++) then(record_id, id);
    then(pause_now, 0);
    then(travel, 0);
    then(travel_past_max, 0);
}

static void none_records_nothing(void) {
    for (int i = 1; i <= 20; i++) {
        then(discard_event, 0);
        then(play_until, 3 * i);
    }
    then(pause_now, 0);
    sweep();
}

static void crowded_tick(void) {
    then(wait_until, 2);
    then(record_batches_until_crowded, 100);
    then(pause_now, 0);
    sweep();
}

static void events_at_tick_0(void) {
    then(record_at, 0);
    play_and_pause(3);
    sweep();
    resume_from(0);
    play_and_pause(2);
    sweep();
}

static void around_100(void) {
    static const int ticks[] = {99, 100, 101, 199, 200, 201};
    for (int i = 0; i < COUNT(ticks); i++) then(record_at, ticks[i]);
    play_and_pause(210);
    for (int i = 0; i < COUNT(ticks); i++)
        for (int j = 0; j < COUNT(ticks); j++) {
            then(travel, ticks[i]);
            then(travel, ticks[j]);
        }
}

static void diverge(void) {
    play_and_pause(350);
    resume_from(150);
    play_and_pause(260);
    sweep();
    then(resume, 0);
    play_and_pause(420);
    random_travels(200, 420);
}

static void resume_drops_future(void) {
    play_and_pause(250);
    resume_from(60);
    then(wait_until, 260);
    then(pause_now, 0);
    sweep();
}

static void resume_keeps_own_tick(void) {
    for (int tick = 99; tick <= 101; tick++) {
        then(record_at, tick);
        play_and_pause(120);
        resume_from(tick);
        then(record_at, tick);
    }
    play_and_pause(120);
    sweep();
}

static void resume_in_place(void) {
    for (int i = 1; i <= 12; i++) {
        play_and_pause(20 * i);
        then(resume, 0);
    }
    then(pause_now, 0);
    sweep();
}

static void repeated_resume(void) {
    for (int i = 0, from = 0; i < 25; i++) {
        int until = from + 20 + random_below(60);
        play_and_pause(until);
        random_travels(8, until);
        from = i == 5 ? 0 : MAX(0, until - random_below(60));
        resume_from(from);
    }
    then(pause_now, 0);
    then(travel_past_max, 0);
    then(rewind_all, 0);
}

static void ret_needs_trv(void) {
    play_and_pause(60);
    then(travel, 40);
    then(write_ret_only, 10);
    then(idle, 5);
    then(resume_with_ret, 20);
    play_and_pause(70);
    sweep();
}

static void trv_without_ret(void) {
    play_and_pause(60);
    then(travel_no_ret, 0);
    then(travel, 40);
    then(travel_no_ret, 0);
    then(idle, 5);
    then(travel_no_ret, 0);
}

static void eff_flag(void) {
    options.strict_drawing = 1;
    then(wait_until, 20);
    then(expect_draws, 10);
    then(pause_now, 0);
    sweep();
    resume_from(10);
    play_and_pause(20);
}

static void no_burst(void) {
    play_and_pause(10);
    then(idle, 1000);
    resume_from(5);
    then(stay_in_step_until, 60);
}

static void stock_polling(void) {
    options.stock_polling = 1;
    for (int i = 0; i < 10; i++) then(record_late_event, 27);
    play_and_pause(30);
    then(travel_by_events, 20);
}

static void large_state(void) {
    play_and_pause(110);
    random_travels(4, 110);
    resume_from(95);
    play_and_pause(115);
    then(travel, 100);
    then(travel, 0);
    then(travel_past_max, 0);
}

static void events_50000(void) {
    for (int i = 0; i < 100; i++) {
        then(record_batch, 500);
        then(wait_until, 3 * i);
    }
    then(pause_now, 0);
    random_travels(40, 290);
    then(travel_past_max, 0);
}

static void play_while_late(void) {
    options.patience = 40;
    then(wait_until, 3);
    then(record_id, TML_EVT_NEXT);
    then(play_until, 15);
}

static void slow_sim(void) {
    options.sim_ms = 30;
    play_while_late();
}
static void slow_eff(void) {
    options.eff_ms = 30;
    play_while_late();
}

static void ret_too_high(void) {
    play_and_pause(120);
    then(travel, 50);
    then(travel_past_max, 1);
    then(travel, 50);
    then(travel, INT_MAX);
}

static void ret_too_low(void) {
    play_and_pause(120);
    then(travel, -5);
    then(travel, 50);
    then(travel, INT_MIN);
}

static void trv_with_null_cb(void) {
    options.no_cb_trv = 1;
    then(play_until, 20);
    then(pause_then_close, 0);
}

#define CONTRACT(name, fps) \
    { #name, "contract", name, fps, SMALL }
#define BEYOND(name, fps) \
    { #name, "beyond", name, fps, SMALL }

static const struct Case {
    const char *name, *group;
    void (*build)(void);
    int fps, size;
} cases[] = {
    CONTRACT(init_first, 100),
    CONTRACT(consecutive_ticks, 500),
    CONTRACT(payloads, 100),
    CONTRACT(none_records_nothing, 500),
    CONTRACT(crowded_tick, 20),
    CONTRACT(events_at_tick_0, 20),
    CONTRACT(travel_to_0, 500),
    CONTRACT(travel_to_max, 500),
    CONTRACT(around_100, 250),
    CONTRACT(every_tick_back, 1000),
    CONTRACT(random_ticks, 1000),
    CONTRACT(forward_after_back, 1000),
    CONTRACT(events_while_paused, 500),
    CONTRACT(diverge, 1000),
    CONTRACT(resume_drops_future, 1000),
    CONTRACT(resume_keeps_own_tick, 250),
    CONTRACT(resume_in_place, 1000),
    CONTRACT(repeated_resume, 1000),
    CONTRACT(ret_needs_trv, 500),
    CONTRACT(trv_without_ret, 500),
    CONTRACT(quit_recording, 500),
    CONTRACT(quit_travelling, 500),
    CONTRACT(null_cb_trv, 500),
    CONTRACT(eff_flag, 50),
    CONTRACT(idle_calls, 50),
    CONTRACT(no_burst, 100),
    CONTRACT(paused_cpu, 50),
    {"fps_50", "contract", steady_rate, 50, SMALL},
    BEYOND(stock_polling, 50),
    {"fps_60", "beyond", steady_rate, 60, SMALL},
    {"fps_144", "beyond", steady_rate, 144, SMALL},
    {"state_16kib", "beyond", large_state, 100, 16 * 1024},
    {"state_1mib", "beyond", large_state, 100, MIB},
    {"state_32mib", "beyond", large_state, 100, 32 * MIB},
    BEYOND(events_50000, 200),
    BEYOND(slow_sim, 50),
    BEYOND(slow_eff, 50),
    BEYOND(ret_too_high, 500),
    BEYOND(ret_too_low, 500),
    BEYOND(trv_with_null_cb, 500),
};

/* ---- main ---- */

static State *new_state(void) {
    unsigned char *block = malloc(state_size + 2 * GUARD);
    check(block != NULL, "out of memory");
    memset(block, GUARD_BYTE, state_size + 2 * GUARD);
    preset((State *)(block + GUARD));
    return (State *)(block + GUARD);
}

/* Since SDL 2.0.18 SDL_PollEvent may return 0 with events still queued, which the
 * original tml asserts against. The hint turns that off, so that each case fails
 * only for its own reason; SDL_POLL_SENTINEL=1 in the environment overrides it. */
static void start_sdl(void) {
    if (!options.stock_polling) SDL_SetHint("SDL_POLL_SENTINEL", "0");
    check(SDL_Init(SDL_INIT_VIDEO | SDL_INIT_TIMER) == 0, "SDL_Init failed");
}

static int run_case(const struct Case *c) {
    case_name = c->name;
    options.fps = c->fps;
    state_size = (size_t)c->size;
    arm_watchdog();
    c->build();
    then(quit, 0);
    game = new_state();
    model.state = new_state();
    model_reset();
    start_sdl();
    wake();
    tml_loop(c->fps, c->size, game, cb_sim, cb_eff, cb_rec, options.no_cb_trv ? NULL : cb_trv);
    check(run.finished || run.mode_unknown, "tml_loop returned at step %d of %d", plan_at, plan_size);
    if (run.finished) compare_block("after tml_loop");
    SDL_Quit();
    free((unsigned char *)game - GUARD);
    free((unsigned char *)model.state - GUARD);
    printf("ok %s\n", c->name);
    return 0;
}

static int list_cases(const char *group) {
    for (int i = 0; i < COUNT(cases); i++)
        if (!group || !strcmp(group, cases[i].group)) puts(cases[i].name);
    return 0;
}

int main(int argc, char **argv) {
    if (argc >= 2 && !strcmp(argv[1], "--list")) return list_cases(argv[2]);
    for (int i = 0; argc == 2 && i < COUNT(cases); i++)
        if (!strcmp(argv[1], cases[i].name)) return run_case(&cases[i]);
    fprintf(stderr, "usage: %s NAME | --list [contract|beyond]\n", argv[0]);
    return 2;
}
