/* The stage plays scripts: on the simulation of a replay, from its base or from a checkpoint of the best
 * script, under the condition or the checker of the options.
 *
 * A worker may play anything. The process that tends the workers runs only steps that one has survived. */
#ifndef RETICK_SRC_SWEEP_STAGE_H
#define RETICK_SRC_SWEEP_STAGE_H

#include <retick/recording.h>

#include "inspect/condition.h"
#include "state/snapshot.h"
#include "sweep/game.h"
#include "sweep/script.h"
#include "sweep/symptom.h"
#include "sweep/work.h"

enum { RTK_STAGE_CHECKPOINTS = 128 };

typedef struct {
    rtk_snapshot state; /* after the tick, and before its events */
    int64_t tick;
} rtk_stage_checkpoint;

typedef struct {
    const rtk_game *game;
    rtk_instance instance; /* its player has no timeline while the stage is open */
    rtk_sim sim;
    rtk_recording_info file;

    bool has_condition;
    rtk_condition condition;
    bool checks;
    bool checks_to_the_finish; /* each play starts at the base, and ends with rtk_checker_finish() */

    rtk_stage_checkpoint checkpoints[RTK_STAGE_CHECKPOINTS]; /* the first is the base */
    size_t checkpoint_count;
    int64_t spacing;
    size_t budget;
} rtk_stage;

/* How a play has ended. */
typedef struct {
    rtk_symptom symptom;
    int64_t step;
    rtk_error words; /* the same for people */
} rtk_play;

/* Opens the replay of the options, and gives its active branch as a script. That runs the events of its first
 * tick. Close the stage even if this fails. */
bool rtk_stage_open(rtk_stage *stage, const rtk_game *game, const rtk_options *options, rtk_script *script,
                    rtk_error *error);
void rtk_stage_close(rtk_stage *stage);

/* Drops the checkpoints after `tick`. */
void rtk_stage_forget_after(rtk_stage *stage, int64_t tick);
/* Takes those that are missing, before the script's last tick. */
bool rtk_stage_rehearse(rtk_stage *stage, const rtk_script *script, rtk_error *error);

/* In a worker: plays from the last checkpoint at or before `shared_tick`. */
void rtk_stage_play(rtk_stage *stage, const rtk_script *script, int64_t shared_tick, rtk_worker *worker);
/* What came of a job that did that, or nothing. */
rtk_play rtk_play_of(const rtk_job_result *result);

/* Replaces a file with the script, or leaves it as it was. If the last step `is_fatal` it is not run, and the
 * file is incomplete, as a crash in that step leaves one. A replay then steps into it, and a window opens
 * before it. */
bool rtk_stage_write(rtk_stage *stage, const rtk_script *script, bool is_fatal, const char *path,
                     rtk_error *error);

#endif
