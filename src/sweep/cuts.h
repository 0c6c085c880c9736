/* The ways to make a script smaller. A pass is a numbered series of candidates, each of which follows from
 * its number and the best script so far, so that any worker can make any of them.
 *
 * Passes go from the end of the script to its start. A cut that succeeds then moves nothing that is still to
 * be tried, and spoils no checkpoint that is still needed. */
#ifndef RETICK_SRC_SWEEP_CUTS_H
#define RETICK_SRC_SWEEP_CUTS_H

#include "sweep/script.h"

/* What cutting has to know of a game. */
typedef struct {
    const rtk_sim *sim;
    uint32_t held_type, presence_type; /* RTK_MAX_EVENT_TYPES if it has none */
    const rtk_script *original;        /* from which new events are borrowed */
} rtk_cutter;

typedef enum {
    RTK_PASS_GROUPS,  /* drops all events of a source or a type, or zeros a field in all held input */
    RTK_PASS_TICKS,   /* cuts out `size` ticks */
    RTK_PASS_EVENTS,  /* drops `size` events */
    RTK_PASS_FIELDS,  /* zeros one field of one event */
    RTK_PASS_LEAPS,   /* at random, joins a start of the script to an ending of it */
    RTK_PASS_REWRITES /* at random, replaces a stretch with one of fewer events or ticks */
} rtk_pass_sort;

typedef struct {
    rtk_pass_sort sort;
    uint64_t count; /* of candidates */
    int64_t size;
    int64_t stride; /* from one place to the next; 0 if ticks are cut after each event */
    uint64_t seed;
} rtk_pass;

rtk_pass rtk_pass_over_groups(const rtk_cutter *cutter);
rtk_pass rtk_pass_over_ticks(const rtk_script *script, int64_t size);
rtk_pass rtk_pass_over_events(const rtk_script *script, int64_t size);
rtk_pass rtk_pass_over_fields(const rtk_cutter *cutter, const rtk_script *script);

/* False if the pass has nothing new to try at this number. */
bool rtk_pass_propose(const rtk_pass *pass, uint64_t number, const rtk_cutter *cutter, const rtk_script *best,
                      rtk_script *candidate);

#endif
