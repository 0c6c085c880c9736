/* A range of addresses that never moves, and gets its memory as it is needed. */
#ifndef RETICK_SRC_HEAP_ADDRESSES_H
#define RETICK_SRC_HEAP_ADDRESSES_H

#include "base/support.h"

/* What the start is aligned to at the least, and the unit of the sizes. */
enum { RTK_ADDRESS_UNIT = 1 << 16 };

/* Zeroed, it can be released. */
typedef struct {
    uint8_t *start;
    size_t size;
    size_t usable; /* the bytes from the start that have memory, which is zero at first */
    void *mapping;
    size_t mapping_size;
} rtk_addresses;

bool rtk_addresses_reserve(rtk_addresses *range, size_t size);
void rtk_addresses_release(rtk_addresses *range);
/* Makes at least `size` bytes usable. False if the range is smaller, or the system has no memory. */
bool rtk_addresses_extend(rtk_addresses *range, size_t size);

#endif
