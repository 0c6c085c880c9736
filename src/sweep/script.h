/* A script is what the shrinker makes smaller: the events of one branch, and a last tick. Its ticks count
 * from the recording's base.
 *
 * Playing it is a series of steps, each a tick or an event, numbered from 1. So one number says where a play
 * has ended. */
#ifndef RETICK_SRC_SWEEP_SCRIPT_H
#define RETICK_SRC_SWEEP_SCRIPT_H

#include <retick/sim.h>

#include "base/support.h"

typedef struct {
    int64_t tick;
    uint32_t type, source;
    size_t offset, size; /* of its payload, in the script's bytes */
    bool follows_join;   /* its source had joined when it was recorded */
} rtk_cue;

/* Give it an allocator first. */
typedef struct {
    rtk_allocator allocator;
    RTK_ARRAY(rtk_cue) cues; /* in order of tick */
    rtk_bytes payloads;
    int64_t end;
    bool is_out_of_memory; /* so it lacks some events */
} rtk_script;

void rtk_script_free(rtk_script *script);
void rtk_script_clear(rtk_script *script);
/* Copies `payload`, or with NULL makes it zeros. Gives the copy, or NULL if it is empty or memory runs out.
 */
uint8_t *rtk_script_add(rtk_script *script, rtk_cue cue, const void *payload);

static inline const uint8_t *rtk_script_payload(const rtk_script *script, const rtk_cue *cue) {
    return cue->size ? script->payloads.items + cue->offset : NULL;
}
rtk_event rtk_script_event(const rtk_script *script, size_t index);
size_t rtk_script_events_before(const rtk_script *script, int64_t tick);
/* Whether its last step is an event. */
bool rtk_script_ends_with_event(const rtk_script *script);

/* Drops all that follows a step. */
void rtk_script_end_at_step(rtk_script *script, int64_t step);
/* Fewer events, or else fewer ticks, or else fewer bytes that are not zero. */
bool rtk_script_is_smaller(const rtk_script *script, const rtk_script *than);
/* The last tick that both run with the same past. They may differ in its events. */
int64_t rtk_script_shared_tick(const rtk_script *first, const rtk_script *second);

#endif
