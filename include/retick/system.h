/** @file
 * Systems: the update functions of a world, and what they can read.
 *
 * An update runs for every entity of one kind, on any thread. It sees the world as it was when the
 * phase began, and decides only its own next state. It must depend on nothing else.
 *
 * Everything here is for use inside an update, and pointers last until it returns. Naming a type
 * that the world does not know in that role fails the tick, with a message that names it.
 */
#ifndef RETICK_SYSTEM_H
#define RETICK_SYSTEM_H

#include <retick/world_plumbing.h>

/* NOLINTBEGIN(bugprone-macro-parentheses) */

/** Makes a system of `void fn(rtk_ctx *ctx, const T *self, T *next)`. `next` starts as a copy of
 * `self`, or as an earlier system of the same phase left it. The macro expands to the loop over
 * entities, so that `fn` is inlined into it. */
#define RTK_SYSTEM(fn, T) \
    RTK_LOOP_OF_(fn) { \
        const rtk_ctx base_ = *shared_; \
        uint32_t misuse_ = 0; \
        if (filled_) { \
            RTK_UPDATE_LOOP_(fn, T, out_) \
        } else { \
            RTK_UPDATE_LOOP_(fn, T, in_) \
        } \
        return misuse_; \
    } \
    static void fn##_one_(rtk_ctx *ctx_, const void *self_, void *next_) { \
        typedef void (*signature_)(rtk_ctx *, const T *, T *); \
        RTK_EXPECT_(signature_, &fn)(ctx_, (const T *)self_, (T *)next_); \
    } \
    static const rtk_system_ fn##_system_ = {#fn, &T##_type, true, fn##_loop_, fn##_one_}

/** Makes a system of `void fn(rtk_ctx *ctx, const T *self)`, which only reads and makes requests. */
#define RTK_READER(fn, T) \
    RTK_LOOP_OF_(fn) { \
        const rtk_ctx base_ = *shared_; \
        uint32_t misuse_ = 0; \
        (void)out_, (void)filled_; \
        RTK_UNROLL_ for (size_t i_ = 0; i_ < count_; i_++) { \
            RTK_ENTER_(i_, NULL, false); \
            fn(&ctx_, (const T *)in_ + i_); \
            misuse_ |= ctx_.misuse_; \
        } \
        return misuse_; \
    } \
    static void fn##_one_(rtk_ctx *ctx_, const void *self_, void *next_) { \
        typedef void (*signature_)(rtk_ctx *, const T *); \
        (void)next_; \
        RTK_EXPECT_(signature_, &fn)(ctx_, (const T *)self_); \
    } \
    static const rtk_system_ fn##_system_ = {#fn, &T##_type, false, fn##_loop_, fn##_one_}

/** Makes the world's handler for events of type E from
 * `void fn(rtk_world *world, uint32_t source, const E *event)`. It runs alone, between ticks, and
 * changes the world directly. */
#define RTK_EVENT(fn, E) \
    static void fn##_apply_(rtk_world *world_, uint32_t source_, const void *event_) { \
        typedef void (*signature_)(rtk_world *, uint32_t, const E *); \
        RTK_EXPECT_(signature_, &fn)(world_, source_, (const E *)event_); \
    } \
    static const rtk_event_handler_ fn##_event_ = {#fn, &E##_type, fn##_apply_}

/** The global, or constant, T. */
#define rtk_global(ctx, T) ((const T *)rtk_global_(ctx, &T##_type))
/** An entity's T, which is a kind or a part; NULL if the entity is dead, nobody, or of another kind. */
#define rtk_get(ctx, T, entity) ((const T *)rtk_get_(ctx, &T##_type, entity))
/** How many entities the kind T has. */
#define rtk_count(ctx, T) rtk_count_(ctx, &T##_type)
/** All of kind T, as an array of rtk_count(). Rows are in order of spawning until one is destroyed. */
#define rtk_rows(ctx, T) ((const T *)rtk_rows_(ctx, &T##_type))
/** The entity in a row of kind T; nobody if there is no such row. */
#define rtk_entity_at(ctx, T, row) rtk_entity_at_(ctx, &T##_type, row)

/* NOLINTEND(bugprone-macro-parentheses) */

RTK_BEGIN_

/** Seconds per tick. */
RTK_INLINE float rtk_dt(const rtk_ctx *ctx) { return ctx->dt_; }
/** The tick being run. The first is 1. */
RTK_INLINE int64_t rtk_tick(const rtk_ctx *ctx) { return ctx->tick_; }
/** This entity's index in rtk_rows(). */
RTK_INLINE uint32_t rtk_row(const rtk_ctx *ctx) {
    return ctx->order_ ? ctx->order_[ctx->index_] : (uint32_t)ctx->index_;
}
/** The entity that is being updated, or that has got the message. */
RTK_INLINE rtk_entity rtk_self(const rtk_ctx *ctx) { return ctx->entities_[rtk_row(ctx)]; }

/** The entity that a pointer from a query, rtk_get() or rtk_rows() belongs to. NULL gives nobody. */
RTK_INLINE rtk_entity rtk_entity_of(const rtk_ctx *ctx, const void *row) {
    return rtk_entity_of_(ctx->task_, row);
}

/** A function of the seed, the tick, the system's name, the entity and the number of this draw. So
 * one entity's draws move no other's. Make one draw per statement; see random.h. */
RTK_INLINE uint64_t rtk_random_bits(rtk_ctx *ctx) {
    const rtk_entity self = rtk_self(ctx);
    const uint32_t draw = ctx->in_handler_ ? rtk_handler_draw_(ctx->task_, self) : ctx->draws_++;
    return rtk_rng_split(rtk_rng_split(ctx->key_, rtk_entity_bits(self)), draw);
}
/** As rtk_rng_float(). */
RTK_INLINE float rtk_random(rtk_ctx *ctx, float low, float high) {
    return rtk_bits_to_float_(rtk_random_bits(ctx), low, high);
}
/** As rtk_rng_int(). */
RTK_INLINE int32_t rtk_random_int(rtk_ctx *ctx, int32_t low, int32_t high) {
    return rtk_bits_to_int_(rtk_random_bits(ctx), low, high);
}
/** As rtk_rng_point(). */
RTK_INLINE rtk_vec2 rtk_random_point(rtk_ctx *ctx, rtk_box box) {
    const float x = rtk_random(ctx, box.low.x, box.high.x);
    return rtk_vec2_make(x, rtk_random(ctx, box.low.y, box.high.y));
}
/** A unit vector in any direction. */
RTK_INLINE rtk_vec2 rtk_random_direction(rtk_ctx *ctx) {
    return rtk_vec2_from_angle(rtk_random(ctx, -RTK_PI, RTK_PI));
}
/** True with a `probability` from 0 to 1. It is one draw. */
RTK_INLINE bool rtk_chance(rtk_ctx *ctx, float probability) { return rtk_random(ctx, 0, 1) < probability; }

/** @cond */
/* With no branch, or gcc leaves a load from the scrap inside the loop and vectorises it badly. */
RTK_INLINE const void *rtk_rows_if_(const rtk_port_ *port, bool fine, const rtk_type *type) {
    const uintptr_t scrap = (uintptr_t)type->scrap_,
                    chosen = scrap ^ ((scrap ^ (uintptr_t)port->rows) & (0 - (uintptr_t)fine));
    return (const void *)chosen; /* NOLINT(performance-no-int-to-ptr) */
}
RTK_INLINE const void *rtk_global_(rtk_ctx *ctx, const rtk_type *type) {
    const rtk_port_ *port = rtk_port_of_(ctx, type);
    return rtk_rows_if_(port, rtk_require_(ctx, port->as_global == type, RTK_MISUSE_NOT_GLOBAL_, type), type);
}
RTK_INLINE uint32_t rtk_count_(rtk_ctx *ctx, const rtk_type *type) {
    const rtk_port_ *port = rtk_port_of_(ctx, type);
    const uint32_t count = port->count;
    return rtk_require_(ctx, port->as_rows == type, RTK_MISUSE_NOT_KIND_, type) ? count : 0;
}
RTK_INLINE const void *rtk_rows_(rtk_ctx *ctx, const rtk_type *type) {
    const rtk_port_ *port = rtk_port_of_(ctx, type);
    rtk_require_(ctx, !ctx->in_handler_ || port->as_global == type, RTK_MISUSE_HANDLER_READ_, type);
    return rtk_rows_if_(port, rtk_require_(ctx, port->as_rows == type, RTK_MISUSE_NOT_KIND_, type), type);
}
RTK_INLINE rtk_entity rtk_entity_at_(rtk_ctx *ctx, const rtk_type *type, uint32_t row) {
    const rtk_entity nobody = {0, 0};
    const rtk_entity *entities = rtk_port_of_(ctx, type)->entities;
    return RTK_RARE_(row >= rtk_count_(ctx, type)) || RTK_RARE_(!entities) ? nobody : entities[row];
}
RTK_INLINE const void *rtk_get_(rtk_ctx *ctx, const rtk_type *type, rtk_entity entity) {
    const rtk_port_ *port = rtk_port_of_(ctx, type);
    /* After misuse the caller must reach its end: past a handle that it is sure of, or along a list. */
    const void *stand_in = entity.generation ? type->scrap_ : NULL;
    if (!rtk_require_(ctx, port->as_rows == type, RTK_MISUSE_NOT_KIND_, type)) return stand_in;
    if (ctx->in_handler_) {
        const bool is_self = rtk_entity_equal(entity, rtk_self(ctx));
        if (!rtk_require_(ctx, is_self || port->as_global == type, RTK_MISUSE_HANDLER_READ_, type))
            return stand_in;
        /* Also once it has destroyed itself. */
        if (is_self && port->entities == ctx->entities_)
            return (const char *)port->rows + rtk_row(ctx) * type->size;
    }
    const uint32_t row = rtk_row_of_(port->slots, port->slot_count, port->first_index, entity);
    return row < RTK_NO_ROW_ ? (const char *)port->rows + row * type->size : NULL;
}
/** @endcond */

RTK_END_
#endif
