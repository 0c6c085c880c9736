/* The code behind <retick/query.h>. The library finds hits a batch at a time, and the loop over a batch is in
 * the user's code. Nothing here is API. */
#ifndef RETICK_DETAIL_QUERY_H
#define RETICK_DETAIL_QUERY_H

#include <retick/detail/context.h>

/* A macro argument that is a type cannot be put in parentheses. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */

/* The offset of a field, which must be an rtk_vec2. */
#define RTK_POSITION_(T, field) (offsetof(T, field) + 0 * sizeof(*RTK_EXPECT_(rtk_vec2 *, &((T *)0)->field)))

/* Three loops: one that holds the query, one over batches, and one over a batch's hits, which has no call in
 * it. A `break` leaves that early, which ends the other two. */
#define RTK_EACH_HIT_(T, name, find) \
    for (rtk_query_ name##_query_, *name##_open_ = (find, &name##_query_); name##_open_; \
         name##_open_ = NULL) \
        for (rtk_cursor_ name##_cursor_ = rtk_cursor_begin_(&name##_query_); name##_cursor_.at; \
             rtk_cursor_refill_(&name##_cursor_, &name##_query_)) \
            for (const T *name; \
                 name##_cursor_.at != name##_cursor_.end && \
                 (name = (const T *)name##_cursor_.rows + rtk_hit_(name##_cursor_.at), (void)name, true); \
                 name##_cursor_.at++)

/* NOLINTEND(bugprone-macro-parentheses) */

RTK_BEGIN_

enum {
    RTK_SAMPLE_LIMIT_ = 128,
    RTK_BATCH_ = 4 * RTK_SAMPLE_LIMIT_, /* the most hits at a time */
    RTK_BATCH_SLACK_ = 32               /* how far vector code may read or write past the end */
};

/* Where a world wraps. An axis that does not has a size of 0. */
struct rtk_space_ {
    float low[3], high[3], size[3];
};

RTK_API void rtk_world_add_grid_(rtk_world *world, const rtk_type *type, size_t position, float cell);

/* Lives on the update's stack, and is filled a batch at a time. */
typedef struct {
    const rtk_grid_ *grid;
    const void *rows; /* the grid's sorted copy, which hits and candidates index */

    /* What it looks for: a box, or else a circle. */
    rtk_box box;
    bool is_box;
    bool is_dense; /* it has too many hits for the tree to help */
    rtk_vec2 point;
    float radius_squared;
    uint32_t self; /* the asking entity's index in the sorted copy, or UINT32_MAX */

    /* How far it has come. */
    uint32_t at, end;   /* the candidates left in this line of cells */
    uint32_t next_cell; /* the first of the next line */
    uint32_t cells_per_line;
    uint32_t lines_left;

    /* The batch. */
    uint32_t count;
    bool more; /* another batch may follow */
    uint32_t hits[RTK_BATCH_ + RTK_BATCH_SLACK_];
} rtk_query_;

/* The loop's place in a batch, apart from the query so that it can live in registers. `at` is NULL at the
 * end. */
typedef struct {
    const void *rows;
    const uint32_t *at, *end;
} rtk_cursor_;

/* With no grid, these find nothing. Points go as two floats, which clang handles better. */
RTK_API void rtk_query_near_(rtk_query_ *query, const rtk_grid_ *grid, uint32_t self, float x, float y,
                             float radius);
RTK_API void rtk_query_sample_(rtk_query_ *query, const rtk_grid_ *grid, uint32_t self, float x, float y,
                               float radius, uint32_t limit, uint64_t salt);
RTK_API void rtk_query_box_(rtk_query_ *query, const rtk_grid_ *grid, uint32_t self, rtk_box box);
RTK_API const void *rtk_query_nearest_(const rtk_grid_ *grid, uint32_t self, float x, float y, float radius);
RTK_API void rtk_query_continue_(rtk_query_ *query);

/* NULL after flagging a misuse. */
RTK_INLINE const rtk_grid_ *rtk_grid_of_(rtk_ctx *ctx, const rtk_type *type) {
    const rtk_port_ *port = rtk_port_of_(ctx, type);
    if (!rtk_require_(ctx, !ctx->in_handler_, RTK_MISUSE_HANDLER_READ_, type)) return NULL;
    return rtk_require_(ctx, port->as_located == type, RTK_MISUSE_NO_POSITION_, type) ? port->grid : NULL;
}

/* A kind with a grid is visited in the order of its sorted copy, so the context has the index. */
RTK_INLINE uint32_t rtk_self_in_(const rtk_ctx *ctx, const rtk_type *type) {
    return ctx->kind_ == type ? (uint32_t)ctx->index_ : UINT32_MAX;
}

RTK_INLINE void rtk_find_near_(rtk_ctx *ctx, const rtk_type *type, rtk_query_ *query, rtk_vec2 point,
                               float radius) {
    rtk_query_near_(query, rtk_grid_of_(ctx, type), rtk_self_in_(ctx, type), point.x, point.y, radius);
}

RTK_INLINE void rtk_find_sample_(rtk_ctx *ctx, const rtk_type *type, rtk_query_ *query, rtk_vec2 point,
                                 float radius, uint32_t limit) {
    const bool is_allowed = rtk_require_(ctx, limit <= RTK_SAMPLE_LIMIT_, RTK_MISUSE_NEIGHBOUR_LIMIT_, type);
    rtk_query_sample_(query, rtk_grid_of_(ctx, type), rtk_self_in_(ctx, type), point.x, point.y, radius,
                      is_allowed ? limit : 0, ctx->key_ + ctx->index_);
}

RTK_INLINE void rtk_find_in_box_(rtk_ctx *ctx, const rtk_type *type, rtk_query_ *query, rtk_box box) {
    rtk_query_box_(query, rtk_grid_of_(ctx, type), rtk_self_in_(ctx, type), box);
}

RTK_INLINE const void *rtk_find_nearest_(rtk_ctx *ctx, const rtk_type *type, rtk_vec2 point, float radius) {
    return rtk_query_nearest_(rtk_grid_of_(ctx, type), rtk_self_in_(ctx, type), point.x, point.y, radius);
}

/* Hidden from the optimiser, since gcc would vectorise the short loop over hits into slow gathers. */
RTK_INLINE size_t rtk_hit_(const uint32_t *at) {
    size_t hit = *at;
#ifdef __GNUC__
    __asm__("" : "+r"(hit));
#endif
    return hit;
}

RTK_INLINE rtk_cursor_ rtk_cursor_begin_(const rtk_query_ *query) {
    const rtk_cursor_ cursor = {query->rows, query->hits, query->hits + query->count};
    return cursor;
}

RTK_INLINE void rtk_cursor_refill_(rtk_cursor_ *cursor, rtk_query_ *query) {
    if (RTK_RARE_(query->more && cursor->at == cursor->end)) {
        rtk_query_continue_(query);
        *cursor = rtk_cursor_begin_(query);
    } else {
        cursor->at = NULL;
    }
}

RTK_END_

#endif
