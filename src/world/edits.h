/* Writes to parts. An update edits a pending copy, since others may be reading the part. A handler edits in
 * place, since nobody else may read its receiver. */
#ifndef RETICK_SRC_WORLD_EDITS_H
#define RETICK_SRC_WORLD_EDITS_H

#include "world/world.h"

/* Copies the active tasks' pending parts to their rows. */
bool rtk_edits_apply(rtk_world *world, rtk_error *error);

#endif
