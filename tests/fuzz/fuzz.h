/* What the fuzz targets share. */
#ifndef RETICK_TESTS_FUZZ_H
#define RETICK_TESTS_FUZZ_H

#include <retick/retick.h>

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Refuses what the fuzzer would take for running out of memory. */
static inline void *frugal_resize(void *user, void *memory, size_t old_size, size_t new_size) {
    (void)user, (void)old_size;
    if (new_size) return new_size > 1 << 24 ? NULL : realloc(memory, new_size);
    free(memory);
    return NULL;
}
static const rtk_allocator frugal = {frugal_resize, NULL};

static inline void ignore(void *user, const rtk_error *problem) { (void)user, (void)problem; }
static const rtk_reporter deaf = {ignore, NULL};

static inline void require(bool condition) {
    if (!condition) abort();
}

#endif
