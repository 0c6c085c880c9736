/* A list of effects with copies of their payloads, usually in order of time.
 *
 * Effects are added at the back and dropped from either end. Dropping from the front only moves an index,
 * until more than half of the list is dead. Room is reserved beforehand, so that adding cannot fail. */
#ifndef RETICK_SRC_TIMELINE_EFFECT_LIST_H
#define RETICK_SRC_TIMELINE_EFFECT_LIST_H

#include <retick/type.h>

#include "base/support.h"

/* Orders all that happens: the tick, then how many of its events have begun. */
typedef uint64_t rtk_moment;
static inline rtk_moment rtk_moment_at(int64_t tick, size_t events) {
    return (uint64_t)tick << 32 | (uint32_t)events;
}
static inline int64_t rtk_moment_tick(rtk_moment moment) { return (int64_t)(moment >> 32); }

typedef struct {
    const rtk_type *type;
    uint64_t key, id;
    rtk_moment moment;
    size_t payload;  /* an offset */
    bool is_matched; /* it is the same effect as one in another list */
} rtk_noted_effect;

typedef struct {
    RTK_ARRAY(rtk_noted_effect) effects;
    rtk_bytes payloads;
    size_t first; /* those before it are dead */
} rtk_effect_list;

enum { RTK_EFFECT_ALIGNMENT = 16 };

/* The room that a payload takes in a list. */
static inline size_t rtk_effect_payload_size(const rtk_type *type) {
    return rtk_round_up(RTK_MAX(type->size, (size_t)1), RTK_EFFECT_ALIGNMENT);
}

/* Makes room for `count` more effects, whose payloads take `bytes`. */
static inline bool rtk_effect_list_reserve(const rtk_allocator *allocator, rtk_effect_list *list,
                                           size_t count, size_t bytes) {
    return rtk_array_reserve(allocator, &list->effects, list->effects.count + count) &&
           rtk_array_reserve(allocator, &list->payloads, list->payloads.count + bytes);
}

static inline void rtk_effect_list_clear(rtk_effect_list *list) {
    list->effects.count = 0;
    list->payloads.count = 0;
    list->first = 0;
}

/* The index of the first effect after `moment`. */
static inline size_t rtk_effect_list_count_through(const rtk_effect_list *list, rtk_moment moment) {
    size_t count;
    RTK_BISECT(count, list->effects.count,
               count < list->first || list->effects.items[count].moment <= moment);
    return count;
}

/* What the payloads from `index` on take. */
static inline size_t rtk_effect_list_payloads_from(const rtk_effect_list *list, size_t index) {
    return index < list->effects.count ? list->payloads.count - list->effects.items[index].payload : 0;
}

/* What the effects from `index` on take, with their payloads. */
static inline size_t rtk_effect_list_size_from(const rtk_effect_list *list, size_t index) {
    return (list->effects.count - index) * sizeof(rtk_noted_effect) +
           rtk_effect_list_payloads_from(list, index);
}

static inline size_t rtk_effect_list_allocated(const rtk_effect_list *list) {
    return list->effects.capacity * sizeof(rtk_noted_effect) + list->payloads.capacity;
}

/* Room must have been reserved for these two. The new effect is not matched. */
void rtk_effect_list_append(rtk_effect_list *list, rtk_noted_effect effect, const void *payload);
void rtk_effect_list_copy(rtk_effect_list *to, const rtk_effect_list *from, size_t index);

void rtk_effect_list_drop_after(rtk_effect_list *list, rtk_moment moment);
void rtk_effect_list_drop_before(rtk_effect_list *list, size_t first);

/* Moves a list that has more room than growing explains to memory of just its size, if that can be had. */
void rtk_effect_list_shrink(const rtk_allocator *allocator, rtk_effect_list *list);
void rtk_effect_list_free(const rtk_allocator *allocator, rtk_effect_list *list);

#endif
