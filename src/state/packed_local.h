/* Moving a state that has local regions to another process, or to another heap. Their bytes cannot go, so the
 * heap packs something that stands for them: what the game's `save` writes, or else its past, which is the
 * steps since set-up. Everything here also works on a simulation with no heap. */
#ifndef RETICK_SRC_PACKED_LOCAL_H
#define RETICK_SRC_PACKED_LOCAL_H

#include "base/wire.h"
#include "state/local.h"
#include "state/losses.h"
#include "state/sim.h"
#include "state/snapshot.h"

static inline bool rtk_sim_replays_its_past(const rtk_sim *sim) {
    return sim->heap && rtk_local_of(sim->heap)->keeps_past;
}

/* Fills `state->packed` from the simulation, which must be in that state. `tick` is the one that the reader
 * will take it to be of. */
static inline bool rtk_snapshot_pack_local(rtk_snapshot *state, const rtk_sim *sim, int64_t tick,
                                           rtk_error *error) {
    return !sim->heap || rtk_local_of(sim->heap)->pack(sim, tick, state, error);
}

typedef struct {
    const rtk_sim *sim;
    int64_t tick; /* as it was packed with */
    /* The rest is optional. The first two are as for rtk_sim_load(). */
    bool same_entities;
    rtk_losses *losses;
    rtk_event_converter *convert; /* for the events of a past that another build wrote */
    void *user;
} rtk_loading_desc;

/* A place in a past. */
typedef struct {
    rtk_unpacker rest;
    int64_t tick;        /* of the last step */
    uint64_t ticks_left; /* that come before `rest` */
} rtk_past_cursor;

/* A state from outside on its way into a simulation. Zeroed, it can be ended. */
typedef struct rtk_loading {
    rtk_loading_desc desc;
    const rtk_snapshot *from;

    bool is_whole;
    int64_t done, total; /* steps of a past */
    /* Once it is whole: set if the past has led to another shared state than `from` has. The simulation then
     * holds what it has led to, since only that fits the heap. */
    rtk_error difference;

    bool has_before;
    rtk_snapshot before; /* the simulation as it was */
    rtk_past_cursor cursor;
    rtk_bytes payload; /* room to align an event's */
} rtk_loading;

/* Only a past leaves anything to do after this. `from` and the simulation must stay in place until the end.
 */
bool rtk_loading_begin(rtk_loading *loading, const rtk_snapshot *from, const rtk_loading_desc *desc,
                       rtk_error *error);
/* Runs one tick or event of a loading that is not whole. */
bool rtk_loading_step(rtk_loading *loading, rtk_error *error);
/* Runs all that are left. `progress` may be NULL. */
bool rtk_loading_run(rtk_loading *loading, const rtk_progress *progress, rtk_error *error);
/* Call it whatever has failed. Unless the loading is whole and `keeps` is set, a simulation with a heap is
 * put back as it was. One without is changed only by a beginning that succeeds. */
void rtk_loading_end(rtk_loading *loading, bool keeps);

#endif
