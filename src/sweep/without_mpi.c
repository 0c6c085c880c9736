/* Work in a build without MPI, where a process is always alone. with_mpi.c takes this file's place otherwise.
 */
#include "sweep/dispatcher.h"
#include "sweep/launcher.h"

bool rtk_ranks_join(rtk_ranks *ranks, bool has_own_files, rtk_error *error) {
    *ranks = rtk_launched_ranks();
    return rtk_stand_alone(ranks, has_own_files, "Retick was built without -DRETICK_MPI=ON", error);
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
