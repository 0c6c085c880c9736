/* Opening a row of a sweep. Its run is played again in a worker, as the sweep played it but with a recorder,
 * and the program then opens that recording as it would any other. */
#ifndef RETICK_SRC_SWEEP_ROW_H
#define RETICK_SRC_SWEEP_ROW_H

#include "sweep/game.h"

#include <stdio.h>

/* Sets the game's flags as the row has them, and turns `options` into those of a replay that opens at its
 * tick. Their texts last until the next call. */
bool rtk_row_open(const rtk_game *game, rtk_options *options, rtk_error *error);

/* Prints a line with the command that opens a run's last row. */
void rtk_row_print_command(FILE *stream, const rtk_game *game, uint64_t run);

#endif
