/* A random walk for ranks.sh to sweep. Some of its runs crash. If the variable WALK_KILLS_SWEEP is set, a
 * stride of 3 kills the sweep itself, and if WALK_STARTS_MPI is defined, the program uses MPI on its own
 * account. */
#define _POSIX_C_SOURCE 200809L
#include <retick/retick.h>
#include <retick/sweep.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#ifdef WALK_STARTS_MPI
#include <mpi.h>
#endif

typedef struct {
    int32_t position, stride;
} Walker;
RTK_TYPE(Walker, position, stride);

static pid_t sweep_to_kill;

static void walk(rtk_ctx *ctx, const Walker *self, Walker *next) {
    next->position += rtk_chance(ctx, 0.5f) ? self->stride : -self->stride;
    if (next->position == 18 * self->stride) raise(SIGSEGV);
    if (next->position == -20 * self->stride) exit(0);

    if (sweep_to_kill && self->stride == 3) {
        nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
        kill(sweep_to_kill, SIGKILL);
    }
}
RTK_SYSTEM(walk, Walker);

static void setup(rtk_world *world, void *user) {
    (void)user;
    rtk_world_add_global(world, Walker);
    rtk_world_add_system(world, "walk", walk);
    rtk_world_edit_global(world, Walker)->stride = 1;
}

int main(int argc, char **argv) {
#ifdef WALK_STARTS_MPI
    MPI_Init(&argc, &argv);
#endif
    if (getenv("WALK_KILLS_SWEEP")) sweep_to_kill = getpid();

    rtk_player_desc game = {.name = "walk", .setup = setup};
    const rtk_usage usage = {.name = "walk"};
    rtk_error error;
    int status = 2;
    if (!rtk_flags_parse(&game.options, &usage, argc, argv, &error))
        fprintf(stderr, "walk: %s\n", error.message);
    else
        rtk_sweep_take_over(&game, &usage, argc, argv, &status);

#ifdef WALK_STARTS_MPI
    MPI_Finalize();
#endif
    return status;
}
