/* What the inline parts of an update need to know of a world. Nothing here is API.
 *
 * Two things keep a system's loop vectorisable. The context is a local whose address never reaches
 * the library, so it lives in registers. And reads make no call, not even to report misuse: they
 * set a flag, which the library looks into once the loop is over. */
#ifndef RETICK_WORLD_PLUMBING_H
#define RETICK_WORLD_PLUMBING_H

#include <retick/random.h>
#include <retick/sim.h>

#include <string.h>

RTK_BEGIN_

typedef struct rtk_world rtk_world;
typedef struct rtk_ctx rtk_ctx;
typedef struct rtk_task_ rtk_task_;
typedef struct rtk_grid_ rtk_grid_;

typedef enum {
    RTK_MISUSE_NONE_,
    RTK_MISUSE_NOT_GLOBAL_,
    RTK_MISUSE_NOT_KIND_,
    RTK_MISUSE_NO_POSITION_,
    RTK_MISUSE_NEIGHBOUR_LIMIT_,
    RTK_MISUSE_HANDLER_READ_,
    RTK_MISUSE_LINK_
} rtk_misuse_;

typedef enum {
    RTK_SPAWN_,
    RTK_SEND_,
    RTK_CLAIM_,
    RTK_EDIT_,
    RTK_TOTAL_,
    RTK_EMIT_,
    RTK_REQUESTS_
} rtk_request_;

/* The room that is left for a task's requests of one sort: a whole number of records. */
typedef struct {
    char *at, *end;
} rtk_outbox_;

/* Where a handle leads. `row` is RTK_NO_ROW_ or more if nobody lives there. */
typedef struct {
    uint32_t row, generation;
} rtk_slot_;
#define RTK_NO_ROW_ UINT32_C(0x80000000)

/* What an update can see of one type. Ports are found by a perfect hash of the table's address; that
 * is only a look-up, and no result depends on it. */
typedef struct {
    const rtk_type *type;
    uint16_t channels[RTK_REQUESTS_]; /* indices of outboxes; 0 where the type has no such role */
    /* Each is the type if it plays that role, and otherwise NULL. */
    const rtk_type *as_global, *as_rows, *as_located;
    const void *rows;
    const rtk_entity *entities;
    const rtk_slot_ *slots;
    const rtk_grid_ *grid;
    uint32_t count, slot_count, first_index;
} rtk_port_;

struct rtk_ctx {
    rtk_task_ *task_;
    const rtk_port_ *ports_;
    uint64_t multiplier_;
    uint32_t shift_;
    const rtk_type *kind_;
    const rtk_entity *entities_;
    const uint32_t *order_; /* the rows in visiting order; NULL if that is their own order */
    size_t index_;          /* in visiting order */
    rtk_rng key_;           /* from the seed, the tick and the system's name */
    int64_t tick_;
    float dt_;
    uint32_t draws_;
    uint32_t misuse_; /* an rtk_misuse_ */
    const rtk_type *misused_;
    rtk_outbox_ *outboxes_;
    const void *next_; /* what the update or handler writes, if anything */
    bool in_handler_;
};

typedef struct {
    const char *name;
    const rtk_type *kind;
    bool writes;
    /* `out` starts as a copy of `in`, unless an earlier system has filled it. Non-zero on misuse. */
    uint32_t (*loop)(const rtk_ctx *base, const void *in, void *out, size_t count, bool filled);
    /* One entity, in place: for structs too large for the stack, and to find out what was misused. */
    void (*one)(rtk_ctx *ctx, const void *self, void *next);
} rtk_system_;

typedef struct {
    const char *name;
    const rtk_type *kind, *message;
    void (*deliver)(const rtk_ctx *base, const rtk_port_ *receivers, const char *records, const char *end);
} rtk_handler_;

typedef struct {
    const char *name;
    const rtk_type *type;
    void (*apply)(rtk_world *world, uint32_t source, const void *event);
} rtk_event_handler_;

RTK_API void rtk_task_misused_(rtk_task_ *task, uint32_t misuse, const rtk_type *type);
RTK_API uint32_t rtk_handler_draw_(rtk_task_ *task, rtk_entity self);
RTK_API rtk_entity rtk_entity_of_(rtk_task_ *task, const void *row);

RTK_INLINE const rtk_port_ *rtk_port_of_(const rtk_ctx *ctx, const rtk_type *type) {
    return &ctx->ports_[(uint64_t)(uintptr_t)type * ctx->multiplier_ >> ctx->shift_];
}

RTK_INLINE bool rtk_require_(rtk_ctx *ctx, bool fine, rtk_misuse_ misuse, const rtk_type *type) {
    ctx->misuse_ = fine ? ctx->misuse_ : (uint32_t)misuse;
    ctx->misused_ = fine ? ctx->misused_ : type;
    return fine;
}

RTK_INLINE uint32_t rtk_row_of_(const rtk_slot_ *slots, uint32_t slot_count, uint32_t first_index,
                                rtk_entity entity) {
    const uint32_t slot = entity.index - first_index;
    return slot < slot_count && slots[slot].generation == entity.generation ? slots[slot].row : RTK_NO_ROW_;
}

RTK_END_

/* Locals end in an underscore, so that they cannot hide the function that the user names. */
/* A macro argument that is a type cannot be put in parentheses. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */

#define RTK_ENTER_(i, written, is_handler) \
    rtk_ctx ctx_ = base_; \
    ctx_.index_ = base_.index_ + (i); \
    ctx_.next_ = written; \
    ctx_.in_handler_ = is_handler; \
    ctx_.draws_ = ctx_.misuse_ = 0

/* gcc vectorises this only if `next` is a local that is stored once. */
#define RTK_UPDATE_LOOP_(fn, T, source) \
    for (size_t i_ = 0; i_ < count_; i_++) { \
        T next_ = ((const T *)(source))[i_]; \
        RTK_ENTER_(i_, &next_, false); \
        fn(&ctx_, (const T *)in_ + i_, &next_); \
        ((T *)out_)[i_] = next_; \
        misuse_ |= ctx_.misuse_; \
    }

#define RTK_LOOP_OF_(fn) \
    static RTK_FLATTEN_ uint32_t fn##_loop_(const rtk_ctx *shared_, const void *__restrict in_, \
                                            void *__restrict out_, size_t count_, bool filled_)

/* NOLINTEND(bugprone-macro-parentheses) */
#endif
