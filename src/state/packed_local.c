/* What a loading does whatever the heap's form: keeping the state to go back to, and pacing the steps. */
#include "state/packed_local.h"

#include "state/convert_state.h"

#define PROGRESS_INTERVAL_NS (50 * RTK_MILLISECOND)

bool rtk_loading_begin(rtk_loading *loading, const rtk_snapshot *from, const rtk_loading_desc *desc,
                       rtk_error *error) {
    const rtk_sim *sim = desc->sim;
    *loading = (rtk_loading){.desc = *desc, .from = from, .before.allocator = from->allocator};
    if (!sim->heap && from->packed_form != RTK_PACKED_NONE)
        return rtk_fail(error, RTK_ERROR_DATA, "the state has a heap, and this build has none");
    if (sim->heap && from->packed_form == RTK_PACKED_NONE)
        return rtk_fail(error, RTK_ERROR_DATA, "this build has a heap, and the state has none");

    if (!sim->heap) {
        loading->is_whole = rtk_sim_load(sim, from, desc->same_entities, desc->losses, error);
        return loading->is_whole;
    }
    loading->has_before =
        rtk_sim_end_set_up(sim, error) && rtk_snapshot_capture(&loading->before, sim, error);
    return loading->has_before && rtk_local_of(sim->heap)->begin_unpacking(loading, error);
}

bool rtk_loading_step(rtk_loading *loading, rtk_error *error) {
    assert(!loading->is_whole && loading->done < loading->total);
    return rtk_local_of(loading->desc.sim->heap)->unpack_step(loading, error);
}

static bool tell_progress(const rtk_loading *loading, const rtk_progress *progress, rtk_error *error) {
    return progress->tell(progress->user, loading->done, loading->total) ||
           rtk_fail(error, RTK_ERROR_LIMIT, "loading was cancelled after %" PRId64 " of %" PRId64 " steps",
                    loading->done, loading->total);
}

bool rtk_loading_run(rtk_loading *loading, const rtk_progress *progress, rtk_error *error) {
    const bool tells = progress && progress->tell && !loading->is_whole;
    int64_t next_telling = INT64_MIN;
    while (!loading->is_whole) {
        if (tells && rtk_clock_now(NULL) >= next_telling) {
            if (!tell_progress(loading, progress, error)) return false;
            next_telling = rtk_clock_now(NULL) + PROGRESS_INTERVAL_NS;
        }
        if (!rtk_loading_step(loading, error)) return false;
    }
    return !tells || tell_progress(loading, progress, error);
}

void rtk_loading_end(rtk_loading *loading, bool keeps) {
    if (loading->has_before && !(keeps && loading->is_whole))
        rtk_snapshot_put_back(&loading->before, loading->desc.sim, NULL);
    loading->has_before = false;
    rtk_array_free(&loading->before.allocator, &loading->payload);
    rtk_snapshot_free(&loading->before);
}
