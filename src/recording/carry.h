/* Carrying a run's inputs to new rules. A replay repeats what a file's rules did, and compares hashes. Here
 * the rules are expected to differ, so only the log and perhaps a first state are taken. */
#ifndef RETICK_SRC_CARRY_H
#define RETICK_SRC_CARRY_H

#include <retick/recording.h>

#include "state/diff.h"
#include "timeline/operations.h"

/* A part of a timeline. */
typedef struct {
    rtk_log_part part;
    /* States to compare the new rules with: that of each tick from its base on, for up to 4,096 ticks, 25 ms
     * or 16 MiB, and then as much again of later checkpoints. */
    bool has_states;
} rtk_piece;

/* Writes the state at the piece's base and its log, with no hashes, to a new file. It does not wait for the
 * disk. The timeline ends up where it was. */
bool rtk_timeline_save_piece(rtk_timeline *timeline, const rtk_file_desc *desc, rtk_piece piece,
                             rtk_error *error);

/* As rtk_recorder_start(), for a timeline at its base whose log these rules have yet to run. None of it is
 * run here. Each tick is hashed when it is first left. */
bool rtk_recorder_start_ahead(rtk_timeline *timeline, const rtk_file_desc *desc, rtk_recorder **recorder,
                              rtk_error *error);

typedef struct {
    /* Each begins where the active branch of the one before it ends. */
    rtk_recording *const *pieces;
    size_t count;
    bool loads_state;  /* of the first piece, whatever its constants were. Otherwise the simulation's stays */
    int64_t least_end; /* the log is made to reach this tick */
    int64_t
        safe_end; /* the last tick that is known not to crash, even the one before the base; or INT64_MAX */
    /* Optional: new rules that would lose a recorded input are refused, unless this stands for the same
     * losses. It is then set so, and a second try succeeds. */
    uint64_t *accepted_losses;
} rtk_carriage;

/* Makes a timeline with the pieces' events, branches and bookmarks, at its base. Its reporter hears of what
 * is lost. It does not need the files afterwards. */
bool rtk_timeline_carry(const rtk_carriage *carriage, const rtk_timeline_desc *desc, rtk_timeline **timeline,
                        rtk_error *error);

/* The last tick at or before `tick` whose state the file has, or -1. */
int64_t rtk_recording_last_state(const rtk_recording *recording, int64_t tick);
/* Compares such a state, as the first, with the simulation's. */
bool rtk_recording_compare_state(rtk_recording *recording, int64_t tick, const rtk_sim *sim,
                                 rtk_difference_summary *summary, rtk_error *error);

#endif
