/* Making a kind whole again after a restore has overwritten its state. The state may come from a file, so
 * nothing in it is trusted: every slot must turn out to be either free or one living entity's, exactly once.
 */
#ifndef RETICK_SRC_WORLD_REBUILD_H
#define RETICK_SRC_WORLD_REBUILD_H

#include "world/kind.h"

/* Optional, before the state is overwritten: spares the rebuild a pass over many dead slots. */
void rtk_kind_vacate(rtk_kind *kind);

/* After the state was overwritten: validates it, and derives the slots from it. */
bool rtk_kind_rebuild(const rtk_allocator *allocator, rtk_kind *kind, rtk_error *error);

#endif
