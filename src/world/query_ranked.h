/* The queries whose hits come nearest first. */
#ifndef RETICK_SRC_WORLD_QUERY_RANKED_H
#define RETICK_SRC_WORLD_QUERY_RANKED_H

#include "world/grid.h"

/* Fills a ray's query with its next batch. */
void rtk_ray_continue(rtk_query_ *query);

#endif
