/* Whether a run has left traces in its process that the next run could see, so that a worker is used again
 * only where that gives the rows of runs alone. */
#ifndef RETICK_SRC_SWEEP_TRACES_H
#define RETICK_SRC_SWEEP_TRACES_H

#include "sweep/old_blocks.h"

/* Where the program keeps things, besides its statics. */
typedef struct {
    const void *callers_frame; /* the stack above this is the program's */
    rtk_old_blocks blocks;
} rtk_program_memory;

/* Digests the statics of the program and of its own libraries, its stack and its blocks,
 * and the states of rand(), random() and drand48(). False where that cannot be done, or costs more than a
 * fork. */
bool rtk_traces_digest(const rtk_program_memory *memory, uint64_t *digest);

#endif
