/* Carrying state from one build's field tables to another's, by name. Wherever a function takes `losses`, it
 * notes there each value that it cannot carry, unless that is NULL. */
#ifndef RETICK_SRC_CONVERT_H
#define RETICK_SRC_CONVERT_H

#include "state/losses.h"
#include "state/snapshot.h"

/* Structs: convert.c. */

/* Whether every value of `part` has a place in `whole`, with the same type. */
bool rtk_type_covers(const rtk_type *whole, const rtk_type *part);
/* Whether the bytes of one are the bytes of the other. Either may be NULL. */
bool rtk_type_equal(const rtk_type *a, const rtk_type *b);

/* Fills the fields that both tables have, in `rows` structs, and leaves the rest of `to` alone. A number
 * whose type has changed becomes the nearest one. `name` is what `losses` calls the structs. */
void rtk_convert(const rtk_type *to_type, void *to, const rtk_type *from_type, const void *from, size_t rows,
                 const char *name, rtk_losses *losses);

/* Makes every bool 0 or 1, since C may do anything with another value. */
void rtk_mend_bools(const rtk_type *type, void *data, size_t size);

/* Whole states: convert_state.c. */

/* Makes `result` the state `from`, in the regions and tables of `shape`. What `from` lacks is taken from
 * `shape`: for entities only if `same_entities` and their number agrees, and otherwise it is zero. */
bool rtk_snapshot_convert(rtk_snapshot *result, const rtk_snapshot *shape, const rtk_snapshot *from,
                          bool same_entities, rtk_error *error);

/* Restores a state from outside, which has the simulation's shape. */
bool rtk_snapshot_install(rtk_snapshot *state, const rtk_sim *sim, rtk_error *error);

/* Converts and installs. If that fails, the simulation is as it was. */
bool rtk_sim_load_noting_losses(const rtk_sim *sim, const rtk_snapshot *from, bool same_entities,
                                rtk_losses *losses, rtk_error *error);

/* The same, for a state whose tables are known to be the simulation's. */
static inline bool rtk_sim_load(const rtk_sim *sim, const rtk_snapshot *from, bool same_entities,
                                rtk_error *error) {
    return rtk_sim_load_noting_losses(sim, from, same_entities, NULL, error);
}

#endif
