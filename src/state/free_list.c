/* Packing and unpacking a free list, in place. */
#include "state/free_list.h"

#include "base/support.h"
#include "state/regions.h"
#include "state/value.h"

/* A repeat has its count in the slot's bits of `index`, and its stride in `generation`. */
enum {
    COUNT_MASK = (1 << RTK_SLOT_BITS) - 1,
    GENERATION_MASK = (1 << RTK_GENERATION_BITS) - 1,
    FEWEST_REPEATED = 2
};

bool rtk_region_is_free_list(const rtk_region *region) {
    const char *suffix = strrchr(region->name, '.');
    return suffix && strcmp(suffix, ".free") == 0 && rtk_region_is_bookkeeping(region) &&
           region->type->size == sizeof(rtk_entity);
}

static bool is_repeat(const rtk_entity *words, size_t at) {
    return (words[at].index ^ words[0].index) > COUNT_MASK;
}

static rtk_handle_run run_of(rtk_entity first, rtk_entity repeat) {
    return (rtk_handle_run){first, (repeat.index & COUNT_MASK) + 1, repeat.generation};
}

/* The run that ends the first `count` words. */
static rtk_handle_run last_run(const rtk_entity *words, size_t count) {
    return is_repeat(words, count - 1) ? run_of(words[count - 2], words[count - 1])
                                       : (rtk_handle_run){words[count - 1], 1, 0};
}

rtk_handle_run rtk_free_list_read(const rtk_entity *words, size_t count, size_t *at) {
    const rtk_entity first = words[(*at)++];
    return *at < count && is_repeat(words, *at) ? run_of(first, words[(*at)++])
                                                : (rtk_handle_run){first, 1, 0};
}

static bool is_valid_run(rtk_handle_run run) {
    const int64_t last_slot =
        (int64_t)(run.first.index & COUNT_MASK) + (int64_t)(run.count - 1) * (int32_t)run.stride;
    return run.count > FEWEST_REPEATED && run.stride && last_slot >= 0 && last_slot <= COUNT_MASK &&
           (run.first.generation & GENERATION_MASK);
}

size_t rtk_free_list_length(const rtk_entity *words, size_t count) {
    size_t length = count;
    for (size_t at = 1; at < count && length <= COUNT_MASK + 1; at++) {
        if (!is_repeat(words, at)) continue;
        const rtk_handle_run run = run_of(words[at - 1], words[at]);
        if (is_repeat(words, at - 1) || !is_valid_run(run)) return SIZE_MAX;
        length += run.count - 2;
    }
    return length <= COUNT_MASK + 1 ? length : SIZE_MAX;
}

static bool continues(rtk_handle_run run, rtk_entity handle) {
    return rtk_entity_equal(rtk_handle_run_at(run, run.count), handle);
}

/* Whether `handle` could be taken into the last word. */
static bool absorb(rtk_entity *words, size_t count, rtk_entity handle) {
    if (count < 2 || is_repeat(words, count - 2) || !(handle.generation & GENERATION_MASK)) return false;
    const rtk_entity first = words[count - 2];
    rtk_entity *last = &words[count - 1];

    if (is_repeat(words, count - 1)) {
        if (!continues(run_of(first, *last), handle)) return false;
        last->index++;
        return true;
    }

    const rtk_handle_run pair = {first, 2, last->index - first.index};
    if (!continues(pair, handle) || last->generation != first.generation || !pair.stride) return false;
    *last = (rtk_entity){(~first.index & ~(uint32_t)COUNT_MASK) | FEWEST_REPEATED, pair.stride};
    return true;
}

size_t rtk_free_list_pack(rtk_entity *words, size_t packed, size_t count) {
    for (size_t at = packed; at < count; at++)
        if (!absorb(words, packed, words[at])) words[packed++] = words[at];
    return packed;
}

size_t rtk_free_list_unpack(rtk_entity *words, size_t count) {
    const size_t length = rtk_free_list_length(words, count);
    assert(length != SIZE_MAX);

    /* From the top down, so that no word is overwritten before it is read. */
    for (size_t end = length; end > count;) {
        const rtk_handle_run run = last_run(words, count);
        count -= run.count > 1 ? 2 : 1;
        for (uint32_t place = run.count; place--;) words[--end] = rtk_handle_run_at(run, place);
    }
    return length;
}

rtk_entity rtk_free_list_pop(rtk_entity *words, size_t *count) {
    assert(*count > 0);
    const rtk_handle_run run = last_run(words, *count);
    if (run.count == 1)
        --*count;
    else if (run.count - 1 == FEWEST_REPEATED)
        words[*count - 1] = rtk_handle_run_at(run, 1);
    else
        words[*count - 1].index--;
    return rtk_handle_run_at(run, run.count - 1);
}
