/* Whether a run has left traces in its process that the next run could see, so that a worker is used again
 * only where that gives the rows of runs alone. */
#ifndef RETICK_SRC_SWEEP_TRACES_H
#define RETICK_SRC_SWEEP_TRACES_H

#include <retick/base.h>

/* Digests the statics of the program and of its own libraries, the stack from `callers_frame` up to main(),
 * and the states of rand(), random() and drand48(). False where that cannot be done, or costs more than a
 * fork. */
bool rtk_traces_digest(const void *callers_frame, uint64_t *digest);

#endif
