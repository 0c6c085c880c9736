/* The radius test over a query's candidates, in portable C and with vector instructions. All give
 * the same hits in the same order: they do the same operations, and fuse none. */
#ifndef RETICK_SRC_FILTER_H
#define RETICK_SRC_FILTER_H

#include <retick/query.h>

typedef struct {
    uint32_t at, end;
} rtk_run_of_rows;

typedef struct {
    const char *name;
    bool (*is_supported)(void);
    /* Fills the query with its next batch of hits. */
    void (*scan)(rtk_query_ *query);
    /* Opens a query on a circle, and scans. */
    void (*near)(rtk_query_ *query, const rtk_grid_ *grid, uint32_t self, float x, float y, float radius);
} rtk_filter;

/* Fastest first. The last is the portable one, and is always supported. */
extern const rtk_filter rtk_filters[];
extern const size_t rtk_filter_count;

const rtk_filter *rtk_best_filter(void);

#endif
