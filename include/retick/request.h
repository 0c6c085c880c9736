/** @file
 * Requests: all that an update or a handler can do beyond writing itself.
 *
 * They are buffered with no synchronisation, and applied when the phase's updates are done, in this
 * order: own writes, part writes, messages and claims, totals, destroys, spawns. Within each, the order
 * is a function of the state alone.
 *
 * A request that takes a value returns a zeroed struct to fill in. It is never NULL, and lasts until
 * the update or handler returns.
 */
#ifndef RETICK_REQUEST_H
#define RETICK_REQUEST_H

#include <retick/system.h>

/** What handlers send is delivered in further rounds of the same phase. More than this many fail the tick. */
enum { RTK_MAX_ROUNDS = 8 };

/* NOLINTBEGIN(bugprone-macro-parentheses) */

/** Makes a handler of `void fn(rtk_ctx *ctx, T *self, const M *message)`, for messages and winning
 * claims of type M to an entity of kind T.
 *
 * It changes its receiver in place. It may read globals and its receiver's parts, and make requests,
 * but may not read other entities. Once it destroys its receiver, that gets no more messages. */
#define RTK_HANDLER(fn, T, M) \
    static RTK_FLATTEN_ void fn##_deliver_(const rtk_ctx *shared_, const rtk_port_ *receivers_, \
                                           const char *at_, const char *end_) { \
        typedef void (*signature_)(rtk_ctx *, T *, const M *); \
        const rtk_ctx base_ = *shared_; \
        const rtk_port_ port_ = *receivers_; \
        for (; at_ != end_; at_ += rtk_record_size_(sizeof(rtk_entity), RTK_LAYOUT_(M))) { \
            const uint32_t row_ = rtk_row_of_(port_.slots, port_.slot_count, port_.first_index, \
                                              *(const rtk_entity *)(const void *)at_); \
            if (row_ >= RTK_NO_ROW_) continue; \
            T *self_ = (T *)port_.rows + row_; \
            RTK_ENTER_(0, self_, true); \
            ctx_.index_ = row_; \
            ctx_.order_ = NULL; \
            RTK_EXPECT_(signature_, &fn) \
            (&ctx_, self_, \
             (const M *)(const void *)(at_ + rtk_header_size_(sizeof(rtk_entity), RTK_ALIGNOF_(M)))); \
            if (RTK_RARE_(ctx_.misuse_)) rtk_task_misused_(base_.task_, ctx_.misuse_, ctx_.misused_); \
        } \
    } \
    static const rtk_handler_ fn##_handler_ = {#fn, &T##_type, &M##_type, fn##_deliver_}

/** Makes a T. It exists from the next phase on. */
#define rtk_spawn(ctx, T) ((T *)rtk_spawn_(ctx, &T##_type, RTK_LAYOUT_(T), NULL))
/** As rtk_spawn(), and stores the child's handle in `*link` by the next phase; nobody, if the kind is
 * at its maximum. `link` points into `next`, or in a handler into `self`. */
#define rtk_spawn_linked(ctx, T, link) \
    ((T *)rtk_spawn_(ctx, &T##_type, RTK_LAYOUT_(T), RTK_EXPECT_(rtk_entity *, link)))

/** Sends an M to the entity `to`, whose kind must have a handler for it. A message to the dead, or
 * to nobody, is dropped. A receiver gets its messages by handler, in the order in which those were
 * added, and then in the order of sending. */
#define rtk_send(ctx, M, to) ((M *)rtk_send_(ctx, &M##_type, RTK_LAYOUT_(M), to))
/** A message of which only one is delivered, of all the claims of type M on `to` in this round: the one
 * with the highest `priority`. Ties are drawn fairly, from the seed and the tick. NaN is the lowest. */
#define rtk_claim(ctx, M, to, priority) rtk_claim_key(ctx, M, to, 0, priority)
/** As rtk_claim(), with a separate contest for each `key`, such as a tile of a global map. */
#define rtk_claim_key(ctx, M, to, key, priority) \
    ((M *)rtk_claim_(ctx, &M##_type, RTK_LAYOUT_(M), to, key, priority))
/** The handle of the global T, to send to it. */
#define rtk_global_entity(ctx, T) ((void)rtk_global(ctx, T), rtk_entity_at(ctx, T, 0))

/** This entity's part P, to change. In an update it is a pending copy, the same at each call. */
#define rtk_edit(ctx, P) ((P *)rtk_edit_seldom_((ctx)->task_, &P##_type, rtk_row(ctx)))

/** Adds `value` to a number in the global T. `field` may index an array. Integers wrap round. */
#define rtk_total_add(ctx, T, field, value) RTK_FOLD_(ctx, T, field, RTK_FOLD_ADD_, value)
/** Lowers a number in the global T to `value`, if that is less, or as far as its type goes. NaN is ignored.
 */
#define rtk_total_min(ctx, T, field, value) RTK_FOLD_(ctx, T, field, RTK_FOLD_MIN_, value)
/** As rtk_total_min(), upwards. */
#define rtk_total_max(ctx, T, field, value) RTK_FOLD_(ctx, T, field, RTK_FOLD_MAX_, value)

/** Emits an effect of type E, such as a sound. Its key is this entity. */
#define rtk_emit(ctx, E) rtk_emit_keyed(ctx, E, rtk_entity_bits(rtk_self(ctx)))
/** Emits an effect with a key of your own, for when its emitter is not what identifies it. */
#define rtk_emit_keyed(ctx, E, key) ((E *)rtk_emit_(ctx, &E##_type, RTK_LAYOUT_(E), key))

/** @cond */
#define RTK_LAYOUT_(T) sizeof(T), RTK_ALIGNOF_(T)
#define RTK_TARGET_(T, field) \
    &T##_type, #field, &((const T *)T##_type.scrap_)->field, RTK_SCALAR_OF_(T, field)
#define RTK_FOLD_(ctx, T, field, op, value) \
    (RTK_SCALAR_OF_(T, field) >= RTK_F32 \
         ? rtk_fold_real_((ctx)->task_, RTK_TARGET_(T, field), op, \
                          (double)(value) + 0 * sizeof(((T *)0)->field * 1)) \
         : rtk_fold_integer_((ctx)->task_, RTK_TARGET_(T, field), op, (int64_t)(value)))
/* NOLINTEND(bugprone-macro-parentheses) */

RTK_BEGIN_

typedef enum { RTK_FOLD_ADD_, RTK_FOLD_MIN_, RTK_FOLD_MAX_ } rtk_fold_;

/* Every record is a header, then the value, each padded to 8 bytes or to the value's alignment. */
typedef struct {
    rtk_entity parent;
    size_t link; /* an offset into the parent, or SIZE_MAX */
} rtk_spawn_header_;

typedef struct {
    rtk_entity to;
    uint64_t key;
    float priority;
    uint32_t lot;
} rtk_claim_header_;

/* Gives room for a record, or NULL after noting why there is none. */
RTK_API char *rtk_outbox_grow_(rtk_task_ *task, rtk_outbox_ *outbox, const rtk_type *type,
                               rtk_request_ request);
RTK_API void *rtk_edit_(rtk_task_ *task, const rtk_type *part, uint32_t row);
RTK_API void rtk_destroy_(rtk_task_ *task, rtk_entity entity, bool at_once);
RTK_API void rtk_fold_real_(rtk_task_ *task, const rtk_type *type, const char *text, const void *in_scrap,
                            rtk_scalar scalar, rtk_fold_ op, double value);
RTK_API void rtk_fold_integer_(rtk_task_ *task, const rtk_type *type, const char *text, const void *in_scrap,
                               rtk_scalar scalar, rtk_fold_ op, int64_t value);

/* Makes the path that does not edit the straight one. The library's side stays optimised for speed. */
RTK_SELDOM_ void *rtk_edit_seldom_(rtk_task_ *task, const rtk_type *part, uint32_t row) {
    return rtk_edit_(task, part, row);
}

RTK_INLINE size_t rtk_header_size_(size_t size, size_t alignment) {
    return alignment > 8 ? (size + 15) & ~(size_t)15 : (size + 7) & ~(size_t)7;
}
RTK_INLINE size_t rtk_record_size_(size_t header_size, size_t size, size_t alignment) {
    return rtk_header_size_(header_size, alignment) + rtk_header_size_(size, alignment);
}

RTK_INLINE void *rtk_request_record_(const rtk_ctx *ctx, const rtk_type *type, rtk_request_ request,
                                     const void *header, size_t header_size, size_t size, size_t alignment) {
    const rtk_port_ *port = rtk_port_of_(ctx, type);
    /* Outbox 0 never has room, so a type with no such role ends up in the library. */
    rtk_outbox_ *outbox = ctx->outboxes_ + (RTK_RARE_(port->type != type) ? 0 : port->channels[request]);
    char *record = outbox->at;
    if (RTK_RARE_(record == outbox->end)) record = rtk_outbox_grow_(ctx->task_, outbox, type, request);
    if (RTK_RARE_(!record)) return type->scrap_;
    outbox->at = record + rtk_record_size_(header_size, size, alignment);
    memcpy(record, header, header_size);
    return memset(record + rtk_header_size_(header_size, alignment), 0, size);
}

RTK_INLINE void *rtk_spawn_(rtk_ctx *ctx, const rtk_type *type, size_t size, size_t alignment,
                            const rtk_entity *link) {
    rtk_spawn_header_ header = {{0, 0}, SIZE_MAX};
    const size_t offset = (uintptr_t)link - (uintptr_t)ctx->next_;
    if (link && rtk_require_(ctx, ctx->next_ && offset < ctx->kind_->size, RTK_MISUSE_LINK_, type)) {
        header.parent = rtk_self(ctx);
        header.link = offset;
    }
    return rtk_request_record_(ctx, type, RTK_SPAWN_, &header, sizeof header, size, alignment);
}

RTK_INLINE void *rtk_send_(const rtk_ctx *ctx, const rtk_type *type, size_t size, size_t alignment,
                           rtk_entity to) {
    return rtk_request_record_(ctx, type, RTK_SEND_, &to, sizeof to, size, alignment);
}

RTK_INLINE void *rtk_claim_(const rtk_ctx *ctx, const rtk_type *type, size_t size, size_t alignment,
                            rtk_entity to, uint64_t key, float priority) {
    const rtk_rng lots =
        rtk_rng_split(rtk_rng_split(~ctx->key_, rtk_entity_bits(rtk_self(ctx))), rtk_entity_bits(to));
    const rtk_claim_header_ header = {to, key, rtk_maxf(-INFINITY, priority),
                                      (uint32_t)rtk_rng_split(lots, key)};
    return rtk_request_record_(ctx, type, RTK_CLAIM_, &header, sizeof header, size, alignment);
}

RTK_INLINE void *rtk_emit_(const rtk_ctx *ctx, const rtk_type *type, size_t size, size_t alignment,
                           uint64_t key) {
    return rtk_request_record_(ctx, type, RTK_EMIT_, &key, sizeof key, size, alignment);
}
/** @endcond */

/** Destroys an entity of any kind, after this phase's messages. One that is already dead is ignored. */
RTK_INLINE void rtk_destroy(const rtk_ctx *ctx, rtk_entity entity) {
    rtk_destroy_(ctx->task_, entity, ctx->in_handler_ && rtk_entity_equal(entity, rtk_self(ctx)));
}

RTK_END_
#endif
