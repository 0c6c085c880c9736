/* A probe reads the clock at the end of each stage of a phase, which divides the tick exactly. It also reads
 * it around calls of systems and handlers, on whichever thread runs them. The calls then take their time out
 * of their stage's, or share it in proportion if they had several cores. The probe only times, so the world
 * keeps all its shortcuts. */
#include "inspect/stopwatch.h"

#include "state/sim.h"
#include "world/probe.h"

enum { PART_RULES = RTK_PART_EVENTS + 1, PLAIN_PARTS };
enum {
    PART_GRIDS = RTK_PART_EVENTS + 1,
    PART_TASKS,
    PART_DELIVERY,
    PART_DESTROYS,
    PART_SPAWNS,
    FIRST_CALLABLE
};

/* Reading the clock would add more than about 1% to a short call. Of many such, only a sample is timed, and
 * each of those stands for several: its weight, which is a power of two. */
enum { SHORT_CALL_NS = 5000, FEWEST_SAMPLES = 8, MOST_WEIGHT = 16 };

enum { COUNTDOWNS_LOG2 = 6 };
#define NOT_TIMED INT64_MIN

/* Keeps what different threads write in different cache lines. */
typedef struct {
    _Atomic int64_t value;
    char padding[RTK_CACHE_LINE - sizeof(int64_t)];
} spaced_number;

/* A stage in which calls are made: the updates of one phase, or the deliveries of all. */
typedef struct {
    int64_t ns, calls_ns;
} calling_stage;

typedef struct {
    size_t stage;
    int32_t weight; /* how many calls a timed one stands for */
    char padding[RTK_CACHE_LINE];
    _Atomic int64_t ns, calls; /* in this tick */
    char end_padding[RTK_CACHE_LINE];
} call_tally;

struct rtk_stopwatch {
    const rtk_timeline_desc *desc;
    const rtk_clock *clock;
    rtk_world *world; /* NULL for a plain simulation, which has no stages or tallies */
    rtk_probe probe;
    RTK_ARRAY(calling_stage) stages; /* one for each phase, and then that of deliveries */
    RTK_ARRAY(call_tally) tallies;   /* by callable */

    /* The tick in hand. */
    int64_t *times;
    int64_t lap_start;
    spaced_number countdowns[1 << COUNTDOWNS_LOG2]; /* to the next sample; tasks seldom share one */
};

static int64_t now(const rtk_stopwatch *watch) { return rtk_clock_now(watch->clock); }

/* The probe. */

/* A call of less weight counts further down, and so is more likely to be timed. The gaps between samples
 * vary, or systems that take turns could fall into step with them. */
static void start_call(void *user, rtk_call *call) {
    rtk_stopwatch *watch = user;
    const int32_t weight = watch->tallies.items[call->callable].weight;
    if (weight == 1) {
        call->probe_value = now(watch);
        return;
    }

    const uint64_t task_hash = rtk_mix((uintptr_t)call->task);
    _Atomic int64_t *countdown = &watch->countdowns[task_hash >> (64 - COUNTDOWNS_LOG2)].value;
    int64_t left = atomic_load_explicit(countdown, memory_order_relaxed) - MOST_WEIGHT / weight;
    call->probe_value = NOT_TIMED;
    if (left <= 0) {
        call->probe_value = now(watch);
        left += MOST_WEIGHT / 2 + (int64_t)(rtk_mix((uint64_t)call->probe_value) % (MOST_WEIGHT + 1));
    }
    atomic_store_explicit(countdown, left, memory_order_relaxed);
}

static void end_call(void *user, rtk_call *call) {
    if (call->probe_value == NOT_TIMED) return;
    rtk_stopwatch *watch = user;
    call_tally *tally = &watch->tallies.items[call->callable];
    const int64_t ns = RTK_MAX(now(watch), call->probe_value) - call->probe_value;
    atomic_fetch_add_explicit(&tally->ns, ns * tally->weight, memory_order_relaxed);
    atomic_fetch_add_explicit(&tally->calls, tally->weight, memory_order_relaxed);
}

/* The time since the last lap. */
static int64_t lap(rtk_stopwatch *watch) {
    const int64_t start = watch->lap_start, end = now(watch);
    watch->lap_start = RTK_MAX(start, end);
    return watch->lap_start - start;
}

static size_t delivery_stage(const rtk_stopwatch *watch) { return watch->stages.count - 1; }

/* A step is one call, which fills its stage. */
static void end_serial_step(rtk_stopwatch *watch, const rtk_phase *phase) {
    call_tally *tally = &watch->tallies.items[phase->step_callable];
    tally->ns = watch->stages.items[tally->stage].ns = lap(watch);
}

static void end_stage(void *user, const rtk_phase *phase, rtk_stage stage) {
    rtk_stopwatch *watch = user;
    switch (stage) {
    case RTK_STEPPING:
    case RTK_INDEXED: watch->times[PART_GRIDS] += lap(watch); break;
    case RTK_UPDATED: watch->stages.items[phase - watch->world->phases.items].ns += lap(watch); break;
    case RTK_STEPPED: end_serial_step(watch, phase); break;
    case RTK_TOTALLED: watch->stages.items[delivery_stage(watch)].ns += lap(watch); break;
    case RTK_DESTROYED: watch->times[PART_DESTROYS] += lap(watch); break;
    case RTK_SPAWNED: watch->times[PART_SPAWNS] += lap(watch); break;
    default: break;
    }
}

/* Steps. */

static int32_t next_weight(int64_t calls, int64_t ns) {
    if (ns >= calls * SHORT_CALL_NS) return 1;
    int32_t weight = MOST_WEIGHT;
    while (weight > 1 && calls / weight < FEWEST_SAMPLES) weight /= 2;
    return weight;
}

/* Gives each callable its share of its stage, and empties the tallies and stages for the next tick. */
static void share_out_stages(rtk_stopwatch *watch) {
    int64_t *times = watch->times;
    for (size_t i = 0; i < watch->tallies.count; i++)
        watch->stages.items[watch->tallies.items[i].stage].calls_ns += watch->tallies.items[i].ns;

    for (size_t i = 0; i < watch->tallies.count; i++) {
        call_tally *tally = &watch->tallies.items[i];
        calling_stage *stage = &watch->stages.items[tally->stage];
        const int64_t ns = tally->ns, calls = tally->calls;
        const int64_t share = stage->calls_ns > stage->ns
                                  ? (int64_t)((double)ns / (double)stage->calls_ns * (double)stage->ns)
                                  : ns;
        times[FIRST_CALLABLE + i] = share;
        stage->ns -= share;
        stage->calls_ns -= ns;

        tally->weight = next_weight(calls, ns);
        atomic_store_explicit(&tally->ns, 0, memory_order_relaxed);
        atomic_store_explicit(&tally->calls, 0, memory_order_relaxed);
    }

    for (size_t i = 0; i < watch->stages.count; i++) {
        times[i == delivery_stage(watch) ? PART_DELIVERY : PART_TASKS] += watch->stages.items[i].ns;
        watch->stages.items[i].ns = 0;
    }
}

static void run_world_tick(rtk_stopwatch *watch, const rtk_step *step, bool times_every_call) {
    for (size_t i = 0; times_every_call && i < watch->tallies.count; i++) watch->tallies.items[i].weight = 1;

    const rtk_probe *usual_probe = watch->world->probe;
    watch->world->probe = &watch->probe;
    rtk_sim_step(&watch->desc->sim, NULL, step);
    watch->world->probe = usual_probe;

    watch->times[PART_TASKS] += lap(watch);
    share_out_stages(watch);
}

void rtk_stopwatch_step(rtk_stopwatch *watch, const rtk_event *event, const rtk_step *step,
                        bool times_every_call, int64_t *times) {
    if (!event) memset(times, 0, rtk_stopwatch_part_count(watch) * sizeof *times);
    const int64_t start = now(watch);
    watch->lap_start = start;
    watch->times = times;

    if (watch->world && !event) {
        run_world_tick(watch, step, times_every_call);
    } else {
        rtk_sim_step(&watch->desc->sim, event, step);
        times[event ? RTK_PART_EVENTS : PART_RULES] += lap(watch);
    }
    times[RTK_PART_WHOLE] += watch->lap_start - start;
}

/* Its life, and its parts. */

static bool make_tallies(rtk_stopwatch *watch) {
    const rtk_world *world = watch->world;
    const rtk_allocator *allocator = &watch->desc->allocator;
    for (size_t i = 0; i <= world->phases.count; i++)
        if (!rtk_array_push(allocator, &watch->stages, (calling_stage){0})) return false;

    const call_tally handler = {.stage = delivery_stage(watch), .weight = 1};
    for (size_t i = 0; i < world->callables.count; i++)
        if (!rtk_array_push(allocator, &watch->tallies, handler)) return false;

    for (size_t i = 0; i < world->phases.count; i++) {
        const rtk_phase *phase = &world->phases.items[i];
        if (phase->step) watch->tallies.items[phase->step_callable].stage = i;
        for (size_t j = 0; j < phase->groups.count; j++) {
            const rtk_group *group = &phase->groups.items[j];
            for (size_t k = 0; k < group->systems.count; k++)
                watch->tallies.items[group->systems.items[k].callable].stage = i;
        }
    }
    return true;
}

rtk_stopwatch *rtk_stopwatch_create(const rtk_timeline_desc *desc, const rtk_clock *clock) {
    rtk_stopwatch *watch = rtk_allocate_zeroed(&desc->allocator, sizeof *watch);
    if (!watch) return NULL;

    watch->desc = desc;
    watch->clock = clock;
    watch->world = rtk_world_of(&desc->sim);
    watch->probe = (rtk_probe){.only_times = true,
                               .before = start_call,
                               .after = end_call,
                               .stage_reached = end_stage,
                               .user = watch};
    if (!watch->world || make_tallies(watch)) return watch;
    rtk_stopwatch_destroy(watch);
    return NULL;
}

void rtk_stopwatch_destroy(rtk_stopwatch *watch) {
    if (!watch) return;
    const rtk_allocator *allocator = &watch->desc->allocator;
    rtk_array_free(allocator, &watch->stages);
    rtk_array_free(allocator, &watch->tallies);
    rtk_free(allocator, watch, sizeof *watch);
}

size_t rtk_stopwatch_part_count(const rtk_stopwatch *watch) {
    return watch->world ? FIRST_CALLABLE + watch->tallies.count : PLAIN_PARTS;
}

/* The brackets tell these from anything that a game can name. */
rtk_profile_part rtk_stopwatch_part(const rtk_stopwatch *watch, size_t index) {
    static const char *const names[FIRST_CALLABLE] = {
        [RTK_PART_WHOLE] = "(whole tick)", [RTK_PART_EVENTS] = "(events)", [PART_GRIDS] = "(grids)",
        [PART_TASKS] = "(tasks)",          [PART_DELIVERY] = "(delivery)", [PART_DESTROYS] = "(destroys)",
        [PART_SPAWNS] = "(spawns)"};
    assert(index < rtk_stopwatch_part_count(watch));
    const rtk_world *world = watch->world;
    if (!world && index == PART_RULES) return (rtk_profile_part){"(rules)", NULL};
    if (!world || index < FIRST_CALLABLE) return (rtk_profile_part){names[index], NULL};

    const size_t callable = index - FIRST_CALLABLE, stage = watch->tallies.items[callable].stage;
    return (rtk_profile_part){world->callables.items[callable].name,
                              stage == delivery_stage(watch) ? NULL : world->phases.items[stage].name};
}

/* Counts the systems as rtk_world_system_path() does. Their names would not tell them apart. */
bool rtk_stopwatch_path(const rtk_stopwatch *watch, size_t index, size_t nth, rtk_system_path *path) {
    const rtk_world *world = watch->world;
    uint32_t number = 0;
    for (size_t i = 0; world && i < world->phases.count; i++) {
        const rtk_phase *phase = &world->phases.items[i];
        for (size_t j = 0; j < phase->groups.count; j++) {
            const rtk_group *group = &phase->groups.items[j];
            for (size_t k = 0; k < group->systems.count; k++, number++)
                if (FIRST_CALLABLE + (size_t)group->systems.items[k].callable == index && nth-- == 0)
                    return rtk_world_system_path(world, number, path);
        }
    }
    return false;
}
