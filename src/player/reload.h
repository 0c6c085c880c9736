/* The steps by which a run passes from one version of a game's code to the next. See loader.h. */
#ifndef RETICK_SRC_RELOAD_H
#define RETICK_SRC_RELOAD_H

#include "player/player.h"

/* Whether new code starts from the state at the mark. A heap holds pointers into the old code, so it cannot.
 */
static inline bool rtk_player_reloads_from_mark(const rtk_player *player, const rtk_run_note *note) {
    return note->marks.is_set && !note->has_heap && !player->simulation.sim.heap;
}

/* In hand_over.c. At the end of a frame, asks the loader for its wish and answers it. */
void rtk_player_serve_loader(rtk_player *player);

/* In take_up.c. */

/* Makes the simulation and its timeline, at the base, and aims the playhead at the run's tick. */
bool rtk_player_take_up(rtk_player *player, rtk_error *error);
/* Runs all the inputs and a few more ticks, and makes the run over. */
void rtk_player_run_trial(rtk_player *player);
/* In the first frame: undoes any wish of the game's start, and any new future that it has begun. */
void rtk_player_end_start(rtk_player *player);
/* After each slice of the way to that tick. `failure` is NULL unless the slice has failed. */
void rtk_player_follow_catching_up(rtk_player *player, const rtk_error *failure);

#endif
