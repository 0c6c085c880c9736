/* The inside of a snapshot. */
#ifndef RETICK_SRC_SNAPSHOT_H
#define RETICK_SRC_SNAPSHOT_H

#include <retick/snapshot.h>

#include "base/support.h"
#include "state/cells.h"

/* How a heap's state is packed. Files have these numbers. */
typedef enum { RTK_PACKED_NONE, RTK_PACKED_PAST, RTK_PACKED_SAVE } rtk_packed_form;

struct rtk_snapshot {
    rtk_allocator allocator;
    /* As the simulation gave them, but pointing into `bytes`. Constant ones are empty. */
    RTK_ARRAY(rtk_region) regions;
    rtk_bytes bytes;
    uint64_t heap_identity; /* of the one heap that its local regions may be put back into */
    /* What stands for those regions elsewhere; see packed_local.h. Whatever sets the regions drops it. */
    rtk_packed_form packed_form;
    rtk_bytes packed;
    /* One that a user made may outlive its simulation, so its regions point to copies of their names and
     * tables. One that is a member of something else borrows them, and must not. */
    bool keeps_descriptions;
    rtk_bytes descriptions; /* empty unless the regions point into it */
};

/* Of each region within `bytes`. */
enum { RTK_REGION_ALIGNMENT = 16 };

/* The most that a state from outside may have. */
#define RTK_MAX_STATE ((size_t)1 << 30)

/* For one that is a member of something else. */
void rtk_snapshot_free(rtk_snapshot *snapshot);

/* As rtk_snapshot_restore(), but also under a timeline, which the caller must leave consistent. */
bool rtk_snapshot_put_back(const rtk_snapshot *snapshot, const rtk_sim *sim, rtk_error *error);
/* For a snapshot whose cosmetic regions are empty, since it came from outside. The simulation resets those.
 */
bool rtk_snapshot_put_back_shared(const rtk_snapshot *snapshot, const rtk_sim *sim, rtk_error *error);

/* As capturing, but the regions point at the simulation's own bytes, so it lasts until those change. */
bool rtk_snapshot_view(rtk_snapshot *snapshot, const rtk_sim *sim, rtk_error *error);
/* The list alone. Change the sizes, and then allot. */
bool rtk_snapshot_copy_regions(rtk_snapshot *snapshot, const rtk_snapshot *from, rtk_error *error);
/* Gives each region bytes of its own, unless they would be more than `most`. */
bool rtk_snapshot_allot(rtk_snapshot *snapshot, size_t most, rtk_error *error);

/* A shared region. NULL if there is none, as for a NULL name. The search starts at the index `hint`. */
const rtk_region *rtk_snapshot_find(const rtk_snapshot *snapshot, const char *name, size_t hint);
/* A simulation that cannot run, whose regions are the snapshot's. Places can be looked up in it. */
rtk_sim rtk_snapshot_as_sim(const rtk_snapshot *snapshot);
/* False unless the region at `index` has a handle for each row. */
bool rtk_snapshot_entities(const rtk_snapshot *snapshot, size_t index, const rtk_entity **entities);
rtk_extents rtk_snapshot_extents(const rtk_snapshot *snapshot, size_t region);
/* Of the shared regions. */
uint64_t rtk_snapshot_hash(const rtk_snapshot *snapshot);

#endif
