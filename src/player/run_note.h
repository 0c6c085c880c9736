/* What a run needs besides its recordings to go on under other code or in another process. It is in a mapped
 * file of the loader's folder, so it is up to date at a crash, and keeping it so takes no system call. */
#ifndef RETICK_SRC_RUN_NOTE_H
#define RETICK_SRC_RUN_NOTE_H

#include "base/file.h"
#include "player/attachment.h"
#include "player/playhead.h"
#include "player/seating.h"

/* Where the user is, and in which mode. */
typedef struct {
    int64_t tick;
    rtk_direction direction;
    bool wants_resume;
} rtk_moment;

/* A reload from a mark begins a timeline at that mark. The inputs before it, and the branches that do not
 * pass through it, stay in the folder as pieces that are numbered from 0, so that a later reload can still go
 * from the start. */
typedef struct {
    uint32_t earlier_pieces; /* before the timeline's own */
    bool is_from_set_up;     /* or else from the first piece's state */
} rtk_ancestry;

typedef struct {
    uint64_t seed;
    bool has_heap;
    rtk_moment moment;
    rtk_ancestry ancestry;
    rtk_marks marks;
    rtk_seating seating;
    int speed;
    int64_t final;      /* the last tick whose final effects have been heard */
    int64_t replay_end; /* as in the playhead */
} rtk_run_note;

typedef struct {
    rtk_run_note running; /* its tick is the last that is known to have run, with its events */
    rtk_run_note handed;
    bool has_run, has_handed;
    uint64_t accepted_losses;      /* as in rtk_carriage, since the last reload */
    char recording[RTK_PATH_SIZE]; /* of the running timeline */
    rtk_debugger_note debugger;
} rtk_run_notes;

/* They are zeroed if the folder had none. */
bool rtk_run_notes_open(const char *folder, rtk_run_notes **notes, rtk_error *error);
/* NULL is fine. */
void rtk_run_notes_close(rtk_run_notes *notes);

#endif
