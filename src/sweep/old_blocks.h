/* The blocks that a program has from malloc() as a sweep begins. Whatever a run keeps for the next must be in
 * one of these or in a static, or be reached from there. */
#ifndef RETICK_SRC_SWEEP_OLD_BLOCKS_H
#define RETICK_SRC_SWEEP_OLD_BLOCKS_H

#include "base/support.h"

enum { RTK_MOST_OLD_BLOCKS = 2048 };

typedef struct {
    uintptr_t begin, end;
} rtk_address_span;

typedef struct {
    bool is_known; /* false if there are too many, or some that cannot be found */
    size_t count;
    rtk_address_span spans[RTK_MOST_OLD_BLOCKS];
} rtk_old_blocks;

/* Call it before the sweep allocates anything. */
void rtk_old_blocks_list(rtk_old_blocks *blocks);

#endif
