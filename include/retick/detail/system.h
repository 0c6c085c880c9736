/* The code behind <retick/system.h>: the loops that its macros expand to, and the inline reads. Nothing here
 * is API. Locals in the macros end in an underscore, so that they cannot hide the function that the user
 * names. */
#ifndef RETICK_DETAIL_SYSTEM_H
#define RETICK_DETAIL_SYSTEM_H

#include <retick/detail/context.h>

/* A macro argument that is a type cannot be put in parentheses. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */

/* Declares `ctx_`, the context for one call, from the loop's `base_`. */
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

/* A trait is updated in place, inside rows of another size. */
#define RTK_TRAIT_LOOP_(fn, T) \
    const size_t stride_ = base_.kind_->size; \
    for (size_t i_ = 0, at_ = base_.offset_; i_ < count_; i_++, at_ += stride_) { \
        RTK_ENTER_(i_, (char *)out_ + i_ * stride_, false); \
        fn(&ctx_, (const T *)(const void *)((const char *)in_ + at_), (T *)(void *)((char *)out_ + at_)); \
        misuse_ |= ctx_.misuse_; \
    }

#define RTK_LOOP_OF_(fn) \
    static RTK_FLATTEN_ uint32_t fn##_loop_(const rtk_ctx *shared_, const void *__restrict in_, \
                                            void *__restrict out_, size_t count_, bool filled_)

/* Each of these defines a loop, a function for one entity, and the rtk_system_ that names them. */
#define RTK_SYSTEM_(fn, T) \
    RTK_LOOP_OF_(fn) { \
        const rtk_ctx base_ = *shared_; \
        uint32_t misuse_ = 0; \
        if (base_.kind_ != &T##_type) { \
            RTK_TRAIT_LOOP_(fn, T) \
        } else if (filled_) { \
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

#define RTK_READER_(fn, T) \
    RTK_LOOP_OF_(fn) { \
        const rtk_ctx base_ = *shared_; \
        uint32_t misuse_ = 0; \
        const size_t stride_ = base_.kind_->size; \
        (void)out_, (void)filled_; \
        RTK_UNROLL_ for (size_t i_ = 0; i_ < count_; i_++) { \
            RTK_ENTER_(i_, NULL, false); \
            fn(&ctx_, (const T *)(const void *)((const char *)in_ + base_.offset_ + i_ * stride_)); \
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

#define RTK_EVENT_(fn, E) \
    static void fn##_apply_(rtk_world *world_, uint32_t source_, const void *event_) { \
        typedef void (*signature_)(rtk_world *, uint32_t, const E *); \
        RTK_EXPECT_(signature_, &fn)(world_, source_, (const E *)event_); \
    } \
    static const rtk_event_handler_ fn##_event_ = {#fn, &E##_type, fn##_apply_}

/* NOLINTEND(bugprone-macro-parentheses) */

RTK_BEGIN_

/* The port's rows if that is allowed, and otherwise the type's scrap. With no branch, or gcc leaves a load
 * from the scrap inside the loop and vectorises it badly. */
RTK_INLINE const void *rtk_rows_if_(const rtk_port_ *port, bool is_allowed, const rtk_type *type) {
    const uintptr_t scrap = (uintptr_t)type->scrap_;
    const uintptr_t mask = 0 - (uintptr_t)is_allowed;
    const uintptr_t chosen = scrap ^ ((scrap ^ (uintptr_t)port->rows) & mask);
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
    size_t row_size = type->size;
    if (RTK_RARE_(port->as_rows != type)) {
        if (!rtk_require_(ctx, port->as_trait == type, RTK_MISUSE_NOT_KIND_, type)) return stand_in;
        port = rtk_member_of_(port, entity);
        row_size = port->row_size;
    }

    if (ctx->in_handler_) {
        const bool is_self = rtk_entity_equal(entity, rtk_self_(ctx));
        if (!rtk_require_(ctx, is_self || port->as_global == type, RTK_MISUSE_HANDLER_READ_, type))
            return stand_in;
        /* Also once it has destroyed itself. */
        if (is_self && port->entities == ctx->entities_)
            return (const char *)port->rows + rtk_row_(ctx) * row_size;
    }

    const uint32_t row = rtk_row_of_(port->slots, port->slot_count, port->first_index, entity);
    return row < RTK_NO_ROW_ ? (const char *)port->rows + row * row_size : NULL;
}

RTK_INLINE uint64_t rtk_random_bits_(rtk_ctx *ctx) {
    const rtk_entity self = rtk_self_(ctx);
    const uint32_t draw = ctx->in_handler_ ? rtk_handler_draw_(ctx->task_, self) : ctx->draws_++;
    return rtk_rng_split(rtk_rng_split(ctx->key_, rtk_entity_bits(self)), draw);
}

RTK_END_

#endif
