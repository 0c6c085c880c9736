#include "sweep/launcher.h"

#include "base/cpu_quota.h"
#include "base/os.h"
#include "base/support.h"

#include <stdlib.h>

static const int64_t TIME_FOR_RANK_0 = 2 * RTK_SECOND;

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

void rtk_let_rank_0_refuse_first(void) {
    if (rtk_launched_ranks().rank) rtk_thread_sleep(TIME_FOR_RANK_0);
}

bool rtk_stand_alone(rtk_ranks *ranks, bool has_own_files, const char *obstacle, rtk_error *error) {
    const int count = ranks->count;
    ranks->count = 1;
    if (count == 1 || has_own_files) {
        ranks->rank = 0;
        return true;
    }

    rtk_let_rank_0_refuse_first();
    return rtk_fail(error, RTK_ERROR_ARGUMENT,
                    "%d ranks cannot share this sweep, since %s. Start one process, or give each its own "
                    "--shard and --out",
                    count, obstacle);
}
