#include "state/layout.h"
#include "state/regions.h"

#include <string.h>

/* Inlined, because a distribution's shared library may be built without vector code. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Retick hashes and stores state as little-endian bytes"
#endif

uint64_t rtk_hash_bytes(const void *data, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(data, size, seed);
}

uint64_t rtk_hash_name(const char *name) { return rtk_hash_bytes(name, strlen(name), 0); }

static void write_to_hash(void *user, const void *bytes, size_t size) {
    XXH3_64bits_update(user, bytes, size);
}

uint64_t rtk_region_hash(const rtk_region *region) {
    if (!region->size) return 0;
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_64bits_reset(&state);
    rtk_write_canonical(region->type, region->data, region->size, &(rtk_byte_sink){write_to_hash, &state});
    return rtk_hash_bytes(region->name, strlen(region->name), XXH3_64bits_digest(&state));
}

uint64_t rtk_sim_hash_regions(const rtk_sim *sim, bool constant) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < rtk_sim_region_count(sim); i++) {
        const rtk_region region = rtk_sim_region(sim, i);
        if (region.constant == constant) sum += rtk_region_hash(&region);
    }
    return sum;
}

bool rtk_sim_hash(const rtk_sim *sim, uint64_t *hash, rtk_error *error) {
    if (!rtk_sim_before_capture(sim, error)) return false;
    *hash = rtk_sim_hash_regions(sim, true) + rtk_sim_hash_regions(sim, false);
    return true;
}
