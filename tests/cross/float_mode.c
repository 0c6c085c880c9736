/* Rules give the same results whatever floating-point mode their thread is in, and leave that mode as it was.
 * It needs no test library, so that run.sh can build it for every target. */
#include <retick/retick.h>

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) check(condition, #condition)
static void check(bool holds, const char *text) {
    if (holds) return;
    fprintf(stderr, "FAIL: %s\n", text);
    exit(1);
}

/* The processor's control register, without the flags that arithmetic raises, and some unusual modes. */
#if defined(__x86_64__)
#include <xmmintrin.h>
static unsigned get_mode(void) { return _mm_getcsr() & ~0x3fu; }
static void set_mode(unsigned mode) { _mm_setcsr(mode); }
enum { USUAL = 0x1f80, FLUSHING = USUAL | 0x8040, UPWARD = USUAL | 0x4000, TRAPPING = USUAL & ~0x800 };
static const unsigned unusual_modes[] = {FLUSHING, UPWARD, TRAPPING};
#elif defined(__aarch64__)
static unsigned get_mode(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return (unsigned)mode;
}
static void set_mode(unsigned mode) { __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)mode) : "memory"); }
enum { USUAL = 0, FLUSHING = 1 << 24, UPWARD = 1 << 22 };
static const unsigned unusual_modes[] = {FLUSHING, UPWARD};
#else
static unsigned get_mode(void) { return (unsigned)fegetround(); }
static void set_mode(unsigned mode) { fesetround((int)mode); }
enum { USUAL = FE_TONEAREST };
static const unsigned unusual_modes[] = {
#ifndef __wasm__ /* which has only one mode */
    FE_UPWARD,
#endif
    USUAL};
#endif

/* Each step rounds, and the speeds become denormal within TICKS. */
enum { TICKS = 80 };
typedef struct {
    float speed, kicked_speed;
} Puck;
RTK_TYPE(Puck, speed, kicked_speed);

static void slow(rtk_ctx *ctx, const Puck *self, Puck *next) {
    (void)ctx;
    next->speed = self->speed * 0.3f;
}
RTK_SYSTEM(slow, Puck);

static void tick(void *puck, const rtk_step *step) {
    (void)step;
    ((Puck *)puck)->speed *= 0.3f;
}

static void kick(void *puck, const rtk_event *event, const rtk_step *step) {
    (void)event, (void)step;
    ((Puck *)puck)->kicked_speed *= 0.3f;
}

static uint64_t run_plain_simulation(unsigned mode) {
    Puck puck = {1, 1};
    const rtk_sim sim = {.state = &puck, .size = sizeof puck, .tick = tick, .apply = kick};
    rtk_timeline *timeline;
    CHECK(rtk_timeline_create(&(rtk_timeline_desc){.sim = sim}, &timeline, NULL));

    set_mode(mode);
    for (int i = 0; i < TICKS; i++)
        CHECK(rtk_timeline_record(timeline, (rtk_event){0}, NULL) && rtk_timeline_step(timeline, NULL));
    uint64_t played, sought;
    CHECK(rtk_timeline_hash(timeline, &played, NULL));
    CHECK(rtk_timeline_seek(timeline, 1, NULL) && rtk_timeline_seek(timeline, TICKS - 1, NULL));
    CHECK(rtk_timeline_hash(timeline, &sought, NULL));
    CHECK(get_mode() == mode);
    set_mode(USUAL);

    CHECK(puck.speed > 0 && puck.speed < 1e-39f && !rtk_timeline_get_stats(timeline).diverged);
    rtk_timeline_destroy(timeline);
    return played ^ sought;
}

/* Stands for a game's job system, whose threads are in a mode of their own. */
typedef struct {
    unsigned mode, runs;
} job_system;

static void run_jobs(void *user, rtk_job *job, void *data, uint32_t count) {
    job_system *system = user;
    const unsigned callers = get_mode();
    set_mode(system->mode);
    for (uint32_t i = 0; i < count; i++) job(data, i);
    CHECK(get_mode() == system->mode);
    set_mode(callers);
    system->runs++;
}

static uint64_t run_world(unsigned mode, unsigned mode_of_jobs) {
    job_system system = {.mode = mode_of_jobs};
    rtk_world *world;
    CHECK(rtk_world_create(&(rtk_world_desc){.jobs = {run_jobs, &system}}, &world, NULL));
    rtk_world_add_kind(world, Puck);
    rtk_world_add_system(world, "move", slow);
    for (int i = 1; i <= 20000; i++) rtk_world_spawn(world, Puck, NULL)->speed = (float)i;
    CHECK(rtk_world_start(world, NULL));

    set_mode(mode);
    for (int i = 0; i < TICKS + 2; i++) CHECK(rtk_world_tick(world, NULL));
    const rtk_sim sim = rtk_world_sim(world);
    uint64_t hash;
    CHECK(rtk_sim_hash(&sim, &hash, NULL));
    CHECK(get_mode() == mode && system.runs > 0);
    set_mode(USUAL);

    rtk_world_destroy(world);
    return hash;
}

static void seed_puck(void *puck, uint64_t seed) { ((Puck *)puck)->speed = 1 / ((float)seed + 24); }

static bool derive(void *puck, rtk_error *error) {
    (void)puck, (void)error;
    return get_mode() == USUAL;
}

static void set_up(rtk_world *world, void *user) {
    (void)user;
    CHECK(get_mode() == USUAL);
    rtk_world_add_kind(world, Puck);
}

/* Set-up and the hooks of a simulation make state too. */
static float run_in_the_runner(unsigned mode) {
    Puck puck = {0};
    const rtk_sim sim = {
        .state = &puck, .size = sizeof puck, .tick = tick, .before_capture = derive, .after_restore = derive};
    char *argv[] = {"float_mode", "--headless", "--ticks", "2", "--seek", "0", NULL};
    set_mode(mode);
    CHECK(rtk_app_run(&(rtk_app_desc){.name = "plain", .sim = sim, .seed = seed_puck}, 6, argv) == 0);
    CHECK(rtk_app_run(&(rtk_app_desc){.name = "world", .setup = set_up}, 6, argv) == 0);
    CHECK(get_mode() == mode);
    set_mode(USUAL);
    return puck.speed;
}

static int64_t tick_found(rtk_timeline *timeline, rtk_search_desc desc) {
    rtk_search *search;
    rtk_search_result result = {0};
    CHECK(rtk_search_create(timeline, &desc, &search, NULL));
    while (!result.done) CHECK(rtk_search_run(search, RTK_SECOND, &result, NULL));
    rtk_search_destroy(search);
    return result.found ? result.tick : -1;
}

/* A number that is typed must round in one way, and a search must see the denormals that the rules see. */
static void inspect(unsigned mode) {
    Puck puck = {0};
    const rtk_sim sim = {.state = &puck, .size = sizeof puck, .type = &Puck_type, .tick = tick};
    rtk_timeline *timeline;
    CHECK(rtk_timeline_create(&(rtk_timeline_desc){.sim = sim}, &timeline, NULL));

    set_mode(mode);
    CHECK(rtk_timeline_step(timeline, NULL) && rtk_timeline_set(timeline, "Puck.speed", "1e-40", NULL));
    CHECK(rtk_timeline_step(timeline, NULL));
    CHECK(tick_found(timeline, (rtk_search_desc){.why = "Puck.speed"}) == 2);
    CHECK(tick_found(timeline, (rtk_search_desc){.condition = "Puck.speed > 0"}) == 1);
    CHECK(tick_found(timeline, (rtk_search_desc){.condition = "Puck.speed == 1e-40"}) == 1);
    CHECK(get_mode() == mode);
    set_mode(USUAL);
    CHECK(puck.speed == 1e-40f);

#ifndef __wasm__
    fesetround(FE_UPWARD); /* which on x86 also sets the x87 unit, whose mode strtof() follows */
#endif
    CHECK(rtk_timeline_set(timeline, "Puck.speed", "0.7", NULL));
    fesetround(FE_TONEAREST);
    CHECK(puck.speed == 0.7f);
    rtk_timeline_destroy(timeline);
}

int main(void) {
    const uint64_t plain = run_plain_simulation(USUAL), world = run_world(USUAL, USUAL);
    for (size_t i = 0; i < sizeof unusual_modes / sizeof *unusual_modes; i++) {
        CHECK(run_plain_simulation(unusual_modes[i]) == plain);
        CHECK(run_world(unusual_modes[i], USUAL) == world);
        CHECK(run_in_the_runner(unusual_modes[i]) == run_in_the_runner(USUAL));
        CHECK(run_world(USUAL, unusual_modes[i]) == world);
        inspect(unusual_modes[i]);
    }
    return 0;
}
