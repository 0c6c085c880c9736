/* A heap's side of state/packed_local.h. */
#ifndef RETICK_SRC_HEAP_PACKING_H
#define RETICK_SRC_HEAP_PACKING_H

#include "state/packed_local.h"

bool rtk_heap_pack(const rtk_sim *sim, int64_t tick, rtk_snapshot *state, rtk_error *error);
bool rtk_heap_begin_unpacking(rtk_loading *loading, rtk_error *error);
bool rtk_heap_unpack_step(rtk_loading *loading, rtk_error *error);

#endif
