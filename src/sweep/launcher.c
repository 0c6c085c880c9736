#include "sweep/launcher.h"

#include "base/cpu_quota.h"
#include "base/support.h"

#include <stdlib.h>

static int read_number(const char *variable) {
    const char *text = getenv(variable);
    const long number = text ? strtol(text, NULL, 10) : 0;
    return (int)RTK_CLAMP(number, 0, INT32_MAX);
}

rtk_ranks rtk_launched_ranks(void) {
    static const struct {
        const char *count, *rank;
    } launchers[] = {
        {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"}, /* Open MPI */
        {"PMI_SIZE", "PMI_RANK"},                         /* MPICH and its kin */
        {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"},         /* srun */
    };
    rtk_ranks ranks = {.count = 1, .cores = rtk_default_threads()};
    for (size_t i = 0; i < RTK_COUNT(launchers); i++) {
        const int count = read_number(launchers[i].count);
        if (!count) continue;
        ranks.count = count;
        ranks.rank = read_number(launchers[i].rank);
        break;
    }
    return ranks;
}
