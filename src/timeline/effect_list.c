/* Adds effects to a list, drops them, and gives back its memory. */
#include "timeline/effect_list.h"

void rtk_effect_list_append(rtk_effect_list *list, rtk_noted_effect effect, const void *payload) {
    assert(list->effects.count < list->effects.capacity);
    effect.payload = list->payloads.count;
    effect.is_matched = false;

    rtk_copy(list->payloads.items + effect.payload, payload, effect.type->size);
    list->payloads.count += rtk_effect_payload_size(effect.type);
    list->effects.items[list->effects.count++] = effect;
}

void rtk_effect_list_copy(rtk_effect_list *to, const rtk_effect_list *from, size_t index) {
    const rtk_noted_effect *effect = &from->effects.items[index];
    rtk_effect_list_append(to, *effect, from->payloads.items + effect->payload);
}

void rtk_effect_list_drop_after(rtk_effect_list *list, rtk_moment moment) {
    const size_t kept = rtk_effect_list_count_through(list, moment);
    list->payloads.count -= rtk_effect_list_payloads_from(list, kept);
    list->effects.count = kept;
}

void rtk_effect_list_drop_before(rtk_effect_list *list, size_t first) {
    list->first = first;
    const bool is_mostly_dead =
        2 * rtk_effect_list_size_from(list, first) < rtk_effect_list_size_from(list, 0);
    if (!is_mostly_dead) return;

    const size_t count = list->effects.count - first;
    const size_t live_bytes = rtk_effect_list_payloads_from(list, first);
    const size_t dead_bytes = list->payloads.count - live_bytes;
    memmove(list->payloads.items, list->payloads.items + dead_bytes, live_bytes);
    for (size_t i = 0; i < count; i++) {
        list->effects.items[i] = list->effects.items[first + i];
        list->effects.items[i].payload -= dead_bytes;
    }

    list->effects.count = count;
    list->payloads.count = live_bytes;
    list->first = 0;
}

void rtk_effect_list_shrink(const rtk_allocator *allocator, rtk_effect_list *list) {
    /* Growing leaves up to 2.5 times the room that is in use. */
    if (2 * rtk_effect_list_allocated(list) <= 5 * rtk_effect_list_size_from(list, list->first)) return;

    const size_t count = list->effects.count - list->first;
    rtk_effect_list tight = {0};
    if (count) {
        const bool reserved = rtk_effect_list_reserve(allocator, &tight, count,
                                                      rtk_effect_list_payloads_from(list, list->first));
        if (!reserved || !tight.effects.items || !tight.payloads.items) {
            rtk_effect_list_free(allocator, &tight);
            return;
        }
    }

    for (size_t i = 0; i < count; i++) rtk_effect_list_copy(&tight, list, list->first + i);
    rtk_effect_list_free(allocator, list);
    *list = tight;
}

void rtk_effect_list_free(const rtk_allocator *allocator, rtk_effect_list *list) {
    rtk_array_free(allocator, &list->effects);
    rtk_array_free(allocator, &list->payloads);
    list->first = 0;
}
