/* A simulation that makes a checkpoint's life hard: many regions, one that grows, shrinks and moves,
 * one that is constant, and one that lives outside its region until it is asked for. */
#ifndef RETICK_TESTS_SHIFTING_H
#define RETICK_TESTS_SHIFTING_H

#include "support.h"

enum { SHIFTING_WORDS = 21, SHIFTING_LARGEST = 40000, SHIFTING_REGIONS = SHIFTING_WORDS + 3 };

typedef struct {
    uint64_t words[SHIFTING_WORDS];
    uint64_t foreign, foreign_serialised;
    uint8_t *bytes;
    size_t size;
    rtk_allocator allocator;
    int64_t now, tick_ns, capture_ns;
} shifting;

static inline rtk_region shifting_region(void *state, uint32_t index) {
    static const char names[] = "abcdefghijklmnopqrstuvwxyz";
    static char level[] = "never changes";
    shifting *self = state;
    if (index == 0) return (rtk_region){"level", level, sizeof level, .constant = true};
    if (index == 1) return (rtk_region){"foreign", &self->foreign_serialised, sizeof(uint64_t)};
    if (index == SHIFTING_REGIONS - 1) return (rtk_region){"bytes", self->bytes, self->size};
    return (rtk_region){names + index, &self->words[index - 2], sizeof(uint64_t)};
}

static inline bool shifting_resize(void *state, uint32_t index, size_t size, rtk_error *failure) {
    (void)index;
    shifting *self = state;
    if (size == self->size) return true;
    uint8_t *bytes = self->allocator.resize(self->allocator.user, self->bytes, self->size, size);
    if (size && !bytes) return rtk_fail(failure, RTK_ERROR_MEMORY, "out of memory for the bytes");
    if (size > self->size) memset(bytes + self->size, 0, size - self->size);
    self->bytes = bytes;
    self->size = size;
    return true;
}

static inline void shifting_stir(shifting *self, uint64_t with, const rtk_step *step) {
    static const int32_t sizes[] = {0, 1, 255, 256, 257, 3000, 16384, 16385, SHIFTING_LARGEST};
    rtk_rng rng = self->foreign = rtk_rng_split(self->foreign, with);
    static const rtk_type ripple = {.name = "Ripple", .size = sizeof rng};
    if (rng % 3 == 0) rtk_step_emit_(step, &ripple, rng % 4, &rng);
    self->words[self->foreign % SHIFTING_WORDS] += with;
    if (rtk_rng_int(&rng, 0, 24) == 0 &&
        !shifting_resize(self, 0, (size_t)sizes[rtk_rng_int(&rng, 0, 8)], step->error))
        return;
    for (int i = 0; self->size && i < 6; i++) {
        uint8_t *byte = &self->bytes[rtk_rng_bits(&rng) % self->size];
        self->foreign += *byte;
        *byte = (uint8_t)(rng >> 20);
    }
}

static inline void shifting_tick(void *state, const rtk_step *step) {
    shifting *self = state;
    self->now += self->tick_ns;
    shifting_stir(self, (uint64_t)step->tick, step);
}

static inline void shifting_apply(void *state, const rtk_event *event, const rtk_step *step) {
    uint64_t digest = (uint64_t)step->tick << 24 | event->type << 8 | event->source;
    for (size_t i = 0; i < event->size; i++)
        digest = rtk_rng_split(digest, ((const uint8_t *)event->data)[i]);
    if (event->size % 8 == 0) assert_int_equal((uintptr_t)event->data % (event->size % 16 ? 8 : 16), 0);
    shifting_stir(state, digest, step);
}

static inline bool shifting_before_capture(void *state, rtk_error *failure) {
    (void)failure;
    shifting *self = state;
    self->now += self->capture_ns;
    self->foreign_serialised = self->foreign;
    return true;
}

static inline bool shifting_after_restore(void *state, rtk_error *failure) {
    (void)failure;
    ((shifting *)state)->foreign = ((shifting *)state)->foreign_serialised;
    return true;
}

static inline rtk_sim shifting_sim(shifting *self) {
    return (rtk_sim){.state = self,
                     .tick = shifting_tick,
                     .apply = shifting_apply,
                     .region_count = SHIFTING_REGIONS,
                     .region = shifting_region,
                     .resize = shifting_resize,
                     .before_capture = shifting_before_capture,
                     .after_restore = shifting_after_restore};
}

#endif
