/* A small game for sweeps. It can be told to crash, hang, fail or diverge, and to keep state where it should
 * not. With TRIAL_OWN_LOOP in the environment it plays without the runner, and with TRIAL_NO_SEED it has no
 * `seed`. */
#include <retick/retick.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef enum { NOTHING, CRASH, HANG, FAIL, DIVERGE, EXIT } Mishap;
typedef struct {
    uint32_t sum;
    int32_t x;
    float rate;
    uint8_t mishap, at;
    char name[10];
} Trial;
typedef struct {
    int32_t push;
} Push;

RTK_ENUM(Mishap, NOTHING, CRASH, HANG, FAIL, DIVERGE, EXIT);
RTK_TYPE(Trial, sum, x, rate, RTK_NAMED(mishap, Mishap), at, name);
RTK_TYPE(Push, push);

static int64_t size = 1;
static double weight;
static bool chatters, tells_process;
static const char *hoard = "", *level = "";
static int64_t worked_out; /* by main(), from `size` */

/* Places outside the state. Only one seed writes to those that a sweep can see, so no rehearsal meets that.
 */
enum { HOARDING_SEED = 5 };
static uint32_t in_statics, *on_stack, *on_heap, *mapped;

static uint32_t hoarded(uint64_t seed) {
    const bool writes = seed == HOARDING_SEED;
    if (strcmp(hoard, "statics") == 0) return in_statics += writes;
    if (strcmp(hoard, "stack") == 0) return *on_stack += writes;
    if (strcmp(hoard, "heap") == 0) return *on_heap += writes;
    if (strcmp(hoard, "mapped") == 0) return ++*mapped;
    /* NOLINTNEXTLINE(cert-msc30-c,cert-msc50-cpp) */
    if (strcmp(hoard, "rand") == 0) return seed % HOARDING_SEED == 0 ? (uint32_t)rand() : 0;
    if (strcmp(hoard, "drand48") == 0) return seed % HOARDING_SEED == 0 ? (uint32_t)lrand48() : 0;
    return 0;
}

static void set_up(void *state, uint64_t seed) {
    if (size == 13) abort();
    if (*level) seed += access(level, F_OK) == 0;
    seed += (uint64_t)worked_out;
    if (tells_process) fprintf(stderr, "process %d\n", (int)getpid());
    *(Trial *)state =
        (Trial){.sum = (uint32_t)seed * (uint32_t)size + hoarded(seed), .rate = (float)weight, .at = 7};
}

static void tick(void *state, const rtk_step *step) {
    Trial *trial = state;
    trial->sum = trial->sum * 31 + 1;
    trial->x++;
    if (chatters) puts("chatter");
    if (step->tick != trial->at) return;

    if (trial->mishap == CRASH) abort();
    while (trial->mishap == HANG) pause();
    if (trial->mishap == FAIL) rtk_fail(step->error, RTK_ERROR_DATA, "it was told to fail");
    if (trial->mishap == DIVERGE) trial->sum += ++in_statics;
    if (trial->mishap == EXIT) exit(3);
}

static void apply(void *state, const rtk_event *event, const rtk_step *step) {
    (void)step;
    if (event->type == 0) ((Trial *)state)->sum += (uint32_t)((const Push *)event->data)->push;
}

static void bot(rtk_app *app, uint32_t player, void *input) {
    (void)player;
    const Trial *trial = rtk_timeline_sim(rtk_app_timeline(app))->state;
    ((Push *)input)->push = (int32_t)(trial->sum % 5);
}

static void frame(rtk_app *app) {
    if (rtk_app_is_live(app) && rtk_timeline_tick(rtk_app_timeline(app)) % 4 == 1)
        rtk_app_record(app, rtk_app_event(app, Push, 0, &(Push){9}));
}

static int play_in_own_loop(const rtk_app_desc *app, int argc, char **argv) {
    const rtk_usage usage = {.name = app->name, .flags = app->flags, .flag_count = app->flag_count};
    rtk_player_desc game = {.name = app->name, .sim = app->sim, .seed = app->seed};
    rtk_player *player;
    rtk_error error;
    int status;
    const bool is_parsed = rtk_flags_parse(&game.options, &usage, argc, argv, &error);
    if (getenv("TRIAL_WORKS_OUT")) worked_out = size;
    if (is_parsed && rtk_sweep_take_over(&game, &usage, argc, argv, &status)) return status;
    if (!is_parsed || !rtk_player_create(&game, &player, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return RTK_EXIT_FAILURE;
    }

    while (!rtk_player_is_over(player)) rtk_player_frame(player, NULL);
    status = rtk_player_finish(player);
    rtk_player_destroy(player);
    return status;
}

int main(int argc, char **argv) {
    static Trial trial;
    static const rtk_type *const events[] = {&Push_type};
    uint32_t local = 0;
    on_stack = &local;
    on_heap = calloc(1, sizeof *on_heap);
    mapped = mmap(NULL, sizeof *mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    const rtk_flag flags[] = {{"size", .number = &size, .low = -100, .high = 100},
                              {"weight", .real = &weight},
                              {"chatter", .on = &chatters},
                              {"tell-process", .on = &tells_process},
                              {"level", .text = &level},
                              {"hoard", .text = &hoard}};
    const rtk_app_desc game = {.name = "trial",
                               .flags = flags,
                               .flag_count = sizeof flags / sizeof *flags,
                               .sim = {.state = &trial,
                                       .size = sizeof trial,
                                       .type = &Trial_type,
                                       .tick = tick,
                                       .apply = apply,
                                       .event_types = events,
                                       .event_type_count = 1},
                               .seed = getenv("TRIAL_NO_SEED") ? NULL : set_up,
                               .held_input = &Push_type,
                               .bot = bot,
                               .frame = frame};
    const int status = (getenv("TRIAL_OWN_LOOP") ? play_in_own_loop : rtk_app_run)(&game, argc, argv);
    on_stack = NULL;
    return status;
}
