/** @file
 * Many runs of one game: a sweep over seeds and settings on all cores, any row of it opened again, and a
 * recording shrunk to what matters. The runner does all this by itself. A program with its own loop makes one
 * call, between rtk_flags_parse() and opening its window.
 */
#ifndef RETICK_SWEEP_H
#define RETICK_SWEEP_H

#include <retick/flags.h>
#include <retick/player.h>

RTK_BEGIN_

/** Carries out the options under "Many runs" in `desc`. True if it has done so or refused to, and the program
 * should end with the exit status in `status`. False if the program should go on to make its player, which is
 * when there are no such options, and also for `row`: the options and the game's flags then open that row.
 *
 * main() is not run again for each run, so only the game's callbacks may work values out from its flags. The
 * program is started anew for two runs, and the sweep is refused if they differ.
 *
 * Runs are played in forked processes, so call it before starting any thread. `usage` has the flags that
 * `vary` may name, and may be NULL. The arguments of main() tell this sweep's file from another's, and go
 * into the command that opens a row; they may be 0 and NULL. The reporter in `desc` hears of what fails. */
RTK_API bool rtk_sweep_take_over(rtk_player_desc *desc, const rtk_usage *usage, int argc, char **argv,
                                 int *status);

RTK_END_
#endif
