/* Work in a build without MPI, where a process is always alone. with_mpi.c takes this file's place otherwise.
 */
#include "base/os.h"
#include "base/support.h"
#include "sweep/dispatcher.h"
#include "sweep/launcher.h"

static const int64_t TIME_FOR_RANK_0 = 2 * RTK_SECOND;

bool rtk_ranks_join(rtk_ranks *ranks, bool has_own_files, rtk_error *error) {
    const rtk_ranks launched = rtk_launched_ranks();
    *ranks = (rtk_ranks){.count = 1, .cores = launched.cores};
    if (launched.count == 1 || has_own_files) return true;

    /* mpirun kills all ranks when one fails, which must not be before rank 0 has said why. */
    ranks->rank = launched.rank;
    if (ranks->rank) rtk_thread_sleep(TIME_FOR_RANK_0);
    return rtk_fail(error, RTK_ERROR_ARGUMENT,
                    "the sweep was started as %d ranks, but this Retick was built without MPI. Build it with "
                    "-DRETICK_MPI=ON, start one process, or give each its own --shard and --out",
                    launched.count);
}

bool rtk_ranks_agree(const rtk_ranks *ranks, bool is_ready, rtk_error *error) {
    (void)ranks;
    (void)error;
    return is_ready;
}

void rtk_ranks_leave(rtk_ranks *ranks) { (void)ranks; }

rtk_work_ending rtk_work_do(const rtk_work *work, rtk_error *error) {
    return rtk_dispatch_alone(work, error);
}
