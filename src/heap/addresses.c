/* Where addresses have 64 bits, a range starts at a multiple of 4 GiB. The low 32 bits of a pointer into it,
 * which libraries such as Lua hash, are then the same in every process. */
#include "heap/addresses.h"

#if UINTPTR_MAX > UINT32_MAX
#define ALIGNMENT ((size_t)1 << 32)
#else
#define ALIGNMENT ((size_t)RTK_ADDRESS_UNIT)
#endif

#if defined(_WIN32)
#include <windows.h>

static void *map(size_t size) { return VirtualAlloc(NULL, size, MEM_RESERVE, PAGE_NOACCESS); }
static void unmap(void *start, size_t size) {
    (void)size;
    VirtualFree(start, 0, MEM_RELEASE);
}
static bool make_usable(void *start, size_t size) {
    return VirtualAlloc(start, size, MEM_COMMIT, PAGE_READWRITE) != NULL;
}

#elif defined(__EMSCRIPTEN__)
#include <stdlib.h>

static void *map(size_t size) { return malloc(size); }
static void unmap(void *start, size_t size) {
    (void)size;
    free(start);
}
static bool make_usable(void *start, size_t size) { return memset(start, 0, size) != NULL; }

#else
#include <sys/mman.h>

static void *map(size_t size) {
    void *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start == MAP_FAILED ? NULL : start; /* NOLINT(performance-no-int-to-ptr) */
}
static void unmap(void *start, size_t size) { munmap(start, size); }
static bool make_usable(void *start, size_t size) { return !mprotect(start, size, PROT_READ | PROT_WRITE); }
#endif

bool rtk_addresses_reserve(rtk_addresses *range, size_t size) {
    size = rtk_round_up(size, RTK_ADDRESS_UNIT);
    uint8_t *mapping = map(size + ALIGNMENT);
    if (!mapping) return false;

    *range = (rtk_addresses){.start = mapping + (-(uintptr_t)mapping & (ALIGNMENT - 1)),
                             .size = size,
                             .mapping = mapping,
                             .mapping_size = size + ALIGNMENT};
    return true;
}

void rtk_addresses_release(rtk_addresses *range) {
    if (range->mapping) unmap(range->mapping, range->mapping_size);
    *range = (rtk_addresses){0};
}

bool rtk_addresses_extend(rtk_addresses *range, size_t size) {
    if (size <= range->usable) return true;
    if (size > range->size) return false;

    /* Growing by a share of what there is keeps the calls to the system few. */
    const size_t wanted = rtk_round_up(RTK_MAX(size, range->usable + range->usable / 4), RTK_ADDRESS_UNIT);
    const size_t usable = RTK_MIN(wanted, range->size);
    if (!make_usable(range->start + range->usable, usable - range->usable)) return false;
    range->usable = usable;
    return true;
}
