/* Autoplays swarm while recording, with random seeks and resumes. Then it checks the memory and the file.
 * Usage: soak [SECONDS [BUDGET_MIB [FIRST_WAVE]]]; by default an hour, in 256 MiB, from the first full wave.
 */
#include "swarm/rules.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

/* For the world, the recorder and the copies of the state that they make. */
#define STATE_ALLOWANCE ((size_t)32 << 20)

static atomic_size_t live;
static struct {
    rtk_rng rng;
    int64_t frames, next_trip, seeks, resumes;
    size_t peak, peak_cache, log, budget;
    uint32_t most_enemies;

    enum { LIVE, NEAR, FAR } place;
} soak = {.next_trip = 100};

static void *resize(void *user, void *memory, size_t old_size, size_t new_size) {
    (void)user;
    live += new_size - old_size;
    if (new_size) return realloc(memory, new_size);
    free(memory);
    return NULL;
}

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

/* A near trip ends in a new future. A far one watches the past for a while, and comes back. */
static void travel(rtk_app *app) {
    const int64_t end = rtk_timeline_end(rtk_app_timeline(app));
    if (soak.place == LIVE) {
        soak.place = rtk_rng_int(&soak.rng, 0, 3) ? NEAR : FAR;
        rtk_app_seek(app, end - rtk_rng_int(&soak.rng, 1, soak.place == NEAR ? 200 : (int32_t)end));
        soak.seeks++;
        soak.next_trip++;
    } else if (soak.place == NEAR) {
        rtk_app_record(app, rtk_app_event(app, Rewound, 0, &(Rewound){(int32_t)++soak.resumes}));
        rtk_app_resume(app);
        soak.place = LIVE;
        soak.next_trip += rtk_rng_int(&soak.rng, 1, 900);
    } else if (rtk_rng_int(&soak.rng, 0, 2)) {
        rtk_app_play(app, rtk_rng_int(&soak.rng, 0, 1) ? 1 : -1);
        soak.next_trip += rtk_rng_int(&soak.rng, 1, 60);
    } else {
        rtk_app_seek(app, end);
        soak.seeks++;
        soak.place = NEAR;
        soak.next_trip++;
    }
}

static void frame(rtk_app *app) {
    const rtk_timeline_stats stats = rtk_timeline_get_stats(rtk_app_timeline(app));
    const uint32_t enemies = rtk_world_count(rtk_app_world(app), Enemy);
    soak.peak = larger(soak.peak, live);
    soak.peak_cache = larger(soak.peak_cache, stats.cache_bytes);
    soak.log = stats.log_bytes;
    soak.budget = stats.budget;
    if (enemies > soak.most_enemies) soak.most_enemies = enemies;
    if (soak.frames++ == soak.next_trip) travel(app);
}

int main(int argc, char **argv) {
    int64_t first_wave = argc > 3 ? strtoll(argv[3], NULL, 10) : 8;
    char ticks[24];
    snprintf(ticks, sizeof ticks, "%lld", 60 * (argc > 1 ? strtoll(argv[1], NULL, 10) : 3600));
    char *budget = argc > 2 ? argv[2] : "256";
    char *play[] = {"soak",          "--headless", "--autoplay", "--ticks",  ticks,
                    "--history-mib", budget,       "--record",   "soak.rtk", "--force"};
    char *verify[] = {"soak", "--replay", "soak.rtk", "--verify", "--history-mib", budget};
    rtk_app_desc game = swarm_game(&first_wave);
    game.allocator.resize = resize;
    game.frame = frame;
    if (rtk_app_run(&game, sizeof play / sizeof *play, play) != RTK_EXIT_OK) return 1;

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%" PRId64 " seeks, %" PRId64 " resumes, at most %" PRIu32 " enemies\n", soak.seeks, soak.resumes,
           soak.most_enemies);
    printf("MiB: budget %zu, checkpoints %.1f, log %.1f, all allocations %.1f, resident %.1f\n",
           soak.budget >> 20, (double)soak.peak_cache / (1 << 20), (double)soak.log / (1 << 20),
           (double)soak.peak / (1 << 20), (double)usage.ru_maxrss / 1024);
    if (!soak.resumes || live || soak.peak_cache > soak.budget ||
        soak.peak > soak.budget + soak.log + STATE_ALLOWANCE)
        return 1;
    game.frame = NULL;
    return rtk_app_run(&game, sizeof verify / sizeof *verify, verify) || remove("soak.rtk");
}
