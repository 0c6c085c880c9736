/* The inside of a snapshot. */
#ifndef RETICK_SRC_SNAPSHOT_H
#define RETICK_SRC_SNAPSHOT_H

#include <retick/snapshot.h>

#include "base/support.h"

struct rtk_snapshot {
    rtk_allocator allocator;
    /* As the simulation gave them, but pointing into `bytes`. Constant ones are empty. */
    RTK_ARRAY(rtk_region) regions;
    rtk_bytes bytes;
};

/* For one that is a member of something else. */
void rtk_snapshot_free(rtk_snapshot *snapshot);

#endif
