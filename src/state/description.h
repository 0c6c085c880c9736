/* The description of a region is all that it points to but its data: its name, the name of its handles, and
 * its field table. A snapshot that may outlive its simulation keeps a copy of each. */
#ifndef RETICK_SRC_DESCRIPTION_H
#define RETICK_SRC_DESCRIPTION_H

#include <retick/sim.h>

/* Whether two tables, either of which may be NULL, are alike in every name and extent. That is stricter than
 * rtk_type_equal(), which asks whether bytes need converting. */
bool rtk_type_is_same(const rtk_type *a, const rtk_type *b);
bool rtk_description_is_same(const rtk_region *a, const rtk_region *b);

/* The room that a copy takes. The table must have been checked. */
size_t rtk_description_size(const rtk_region *region);
/* Copies it to `*room`, which is aligned for a table, points the region at the copy, and moves `*room` on. */
void rtk_description_copy(rtk_region *region, uint8_t **room);

#endif
