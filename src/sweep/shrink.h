/* The option `shrink`: writing a smaller recording that ends in the same way as the replay.
 *
 *   shrink.c     the command: what the replay does, progress, and the file
 *   shrinker.c   the search
 *   cuts.c       its candidates
 *   stage.c      playing and writing one
 *   script.c     what one is */
#ifndef RETICK_SRC_SWEEP_SHRINK_H
#define RETICK_SRC_SWEEP_SHRINK_H

#include "sweep/game.h"

/* Gives the exit status. The game's reporter hears of progress, and of what fails. */
int rtk_shrink(const rtk_game *game, const rtk_options *options);

#endif
