/* The program that the rows `sweep.` start: `sweep-game ANTS loop SEEDS TICKS FILE`, or
 * `sweep-game ANTS library|runner FLAGS`. Each way writes a table with the hash of every run. On stdout it
 * then gives the processor time of its own process in nanoseconds, and the peak memory of that and of its
 * largest worker together, in KiB. */
#include <retick/app.h>
#include <retick/retick.h>
#include <retick/sweep.h>

#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

static long ants;

typedef struct {
    rtk_vec2 position;
    int32_t food;
} Ant;
RTK_TYPE(Ant, position, food);

static void forage(rtk_ctx *ctx, const Ant *self, Ant *next) {
    next->position.x = rtk_clamp(self->position.x + rtk_random(ctx, -1, 1), 0, 100);
    next->position.y = rtk_clamp(self->position.y + rtk_random(ctx, -1, 1), 0, 100);
    if (rtk_chance(ctx, self->position.x / 1000)) next->food++;
}
RTK_SYSTEM(forage, Ant);

static void setup(rtk_world *world, void *user) {
    (void)user;
    rtk_world_add_kind(world, Ant);
    rtk_world_add_system(world, "forage", forage);
    for (long i = 0; i < ants; i++)
        rtk_world_spawn(world, Ant, NULL)->position = (rtk_vec2){(float)(i % 100), 50};
}

/* ---- The baseline: a thread on each core, and no care for order, crashes or resuming ---- */

typedef struct {
    atomic_long next_seed;
    long seeds, ticks;
    FILE *table;
} hand_sweep;

static void run_by_hand(const hand_sweep *sweep, long seed) {
    rtk_world *world;
    if (!rtk_world_create(&(rtk_world_desc){.seed = (uint64_t)seed, .threads = 1}, &world, NULL)) abort();
    setup(world, NULL);
    if (!rtk_world_start(world, NULL)) abort();
    for (long tick = 0; tick < sweep->ticks; tick++)
        if (!rtk_world_tick(world, NULL)) abort();

    long food = 0;
    RTK_WORLD_EACH (world, Ant, ant) food += ant->food;
    const rtk_sim sim = rtk_world_sim(world);
    uint64_t hash;
    if (!rtk_sim_hash(&sim, &hash, NULL)) abort();
    fprintf(sweep->table, "%ld,%ld,%ld,%ld,%016" PRIx64 "\n", seed - 1, seed, sweep->ticks, food, hash);
    rtk_world_destroy(world);
}

static void *take_runs(void *data) {
    hand_sweep *sweep = data;
    for (long seed; (seed = atomic_fetch_add(&sweep->next_seed, 1)) <= sweep->seeds;)
        run_by_hand(sweep, seed);
    return NULL;
}

static int sweep_by_hand(char **arguments) {
    hand_sweep sweep = {1, strtol(arguments[0], NULL, 10), strtol(arguments[1], NULL, 10),
                        fopen(arguments[2], "w")};
    cpu_set_t cores;
    if (!sweep.table || sched_getaffinity(0, sizeof cores, &cores) != 0) abort();

    pthread_t threads[CPU_SETSIZE];
    const int count = CPU_COUNT(&cores);
    for (int i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, take_runs, &sweep) != 0) abort();
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
    return fclose(sweep.table) != 0;
}

/* ---- Retick's side ---- */

static int sweep_by_library(int argc, char **argv) {
    rtk_player_desc game = {.name = "ants", .setup = setup};
    const rtk_usage usage = {.name = "ants"};
    int status = EXIT_FAILURE;
    if (rtk_flags_parse(&game.options, &usage, argc, argv, NULL))
        rtk_sweep_take_over(&game, &usage, argc, argv, &status);
    return status;
}

/* getrusage() would count the memory of the process that started this one. */
static long peak_kib(void) {
    FILE *file = fopen("/proc/self/status", "r");
    if (!file) return 0;
    long peak = 0;
    for (char line[256]; fgets(line, sizeof line, file);)
        if (strncmp(line, "VmHWM:", 6) == 0) peak = strtol(line + 6, NULL, 10);
    fclose(file);
    return peak;
}

/* Time is counted from here, which leaves out the start of MPI. */
static clock_t first_fork;

static void note_fork(void) {
    if (!first_fork) first_fork = clock();
}

int main(int argc, char **argv) {
    if (argc < 3) return EXIT_FAILURE;
    ants = strtol(argv[1], NULL, 10);
    pthread_atfork(note_fork, NULL, NULL);

    int status;
    if (argc == 6 && strcmp(argv[2], "loop") == 0)
        status = sweep_by_hand(argv + 3);
    else if (strcmp(argv[2], "runner") == 0)
        status = rtk_app_run(&(rtk_app_desc){.name = "ants", .setup = setup}, argc - 2, argv + 2);
    else
        status = sweep_by_library(argc - 2, argv + 2);

    struct rusage workers;
    getrusage(RUSAGE_CHILDREN, &workers);
    printf("%.0f %ld\n", (double)(clock() - first_fork) * 1e9 / CLOCKS_PER_SEC,
           peak_kib() + workers.ru_maxrss);
    return status;
}
