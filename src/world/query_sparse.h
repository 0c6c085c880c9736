/* Queries on a sparse grid. Each fills the query with its first batch. */
#ifndef RETICK_SRC_WORLD_QUERY_SPARSE_H
#define RETICK_SRC_WORLD_QUERY_SPARSE_H

#include "world/grid.h"

void rtk_sparse_near(rtk_query_ *query, const rtk_grid_ *grid, uint32_t self, rtk_place_ point, float radius);
void rtk_sparse_box(rtk_query_ *query, const rtk_grid_ *grid, uint32_t self, rtk_place_ low, rtk_place_ high);

/* For a ball with more than a batch of hits: replaces the batch with at least `limit` hits from all over it.
 */
void rtk_sparse_comb(rtk_query_ *query, uint32_t limit, uint32_t salt);

#endif
