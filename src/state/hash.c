/* A region's hash is XXH3 of its canonical bytes, mixed with its name. A free list is hashed as the handles
 * that it stands for, so that packing it changes nothing. */
#include "state/hash.h"

#include "state/canonical.h"
#include "state/free_list.h"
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

static void begin(XXH3_state_t *state) {
    XXH3_INITSTATE(state);
    XXH3_64bits_reset(state);
}

static uint64_t finish(const XXH3_state_t *state, const rtk_region *region) {
    return rtk_hash_bytes(region->name, strlen(region->name), XXH3_64bits_digest(state));
}

static uint64_t hash_contents(const rtk_region *region) {
    if (!region->size) return 0;
    XXH3_state_t state;
    begin(&state);
    rtk_write_canonical(region->type, region->data, region->size, &(rtk_byte_sink){write_to_hash, &state});
    return finish(&state, region);
}

enum { HANDLES_PER_WAYPOINT = 1024 };

/* How many handles at the bottom of the list are sure to be those of the memo. */
static size_t unchanged_handles(const rtk_hash_memo *memo, const rtk_entity *words, size_t count) {
    size_t same = 0;
    for (size_t old_at = 0, at = 0; old_at < memo->words.count && at < count;) {
        const rtk_handle_run old = rtk_free_list_read(memo->words.items, memo->words.count, &old_at);
        const rtk_handle_run run = rtk_free_list_read(words, count, &at);
        if (!rtk_entity_equal(old.first, run.first) || old.stride != run.stride) break;
        same += RTK_MIN(old.count, run.count);
        if (old.count != run.count) break;
    }
    return same;
}

/* Hashes the handles from `skipped` on. `waypoints` is NULL, or has room for all of the list's. */
static void hash_handles(XXH3_state_t *state, const rtk_entity *words, size_t count, size_t skipped,
                         uint8_t *waypoints) {
    rtk_entity handles[HANDLES_PER_WAYPOINT];
    size_t filled = 0;
    size_t passed = skipped / HANDLES_PER_WAYPOINT;
    for (size_t at = 0; at < count;) {
        const rtk_handle_run run = rtk_free_list_read(words, count, &at);
        uint32_t place = (uint32_t)RTK_MIN(skipped, (size_t)run.count);
        for (skipped -= place; place < run.count; place++) {
            handles[filled++] = rtk_handle_run_at(run, place);
            if (filled < HANDLES_PER_WAYPOINT) continue;

            XXH3_64bits_update(state, handles, sizeof handles);
            if (waypoints) memcpy(waypoints + passed++ * sizeof *state, state, sizeof *state);
            filled = 0;
        }
    }
    if (filled) XXH3_64bits_update(state, handles, filled * sizeof *handles);
}

uint64_t rtk_free_list_hash(const rtk_region *region, rtk_hash_memo *memo, const rtk_allocator *allocator) {
    const rtk_entity *words = region->data;
    const size_t count = region->size / sizeof *words;
    const size_t length = rtk_free_list_length(words, count);
    if (length == count || length == SIZE_MAX) return hash_contents(region);

    XXH3_state_t state;
    begin(&state);
    const size_t waypoint_bytes = length / HANDLES_PER_WAYPOINT * sizeof state;
    const bool uses_memo = memo && length - count >= HANDLES_PER_WAYPOINT &&
                           rtk_array_reserve(allocator, &memo->words, count) &&
                           rtk_array_reserve(allocator, &memo->waypoints, waypoint_bytes);
    if (!uses_memo) {
        hash_handles(&state, words, count, 0, NULL);
        return finish(&state, region);
    }

    const size_t passed = unchanged_handles(memo, words, count) / HANDLES_PER_WAYPOINT;
    if (passed) memcpy(&state, memo->waypoints.items + (passed - 1) * sizeof state, sizeof state);
    hash_handles(&state, words, count, passed * HANDLES_PER_WAYPOINT, memo->waypoints.items);
    rtk_copy(memo->words.items, words, region->size);
    memo->words.count = count;
    return finish(&state, region);
}

void rtk_hash_memo_free(rtk_hash_memo *memo, const rtk_allocator *allocator) {
    rtk_array_free(allocator, &memo->words);
    rtk_array_free(allocator, &memo->waypoints);
}

uint64_t rtk_region_hash(const rtk_region *region) {
    if (region->cosmetic || region->local_) return 0;
    return region->size && rtk_region_is_free_list(region) ? rtk_free_list_hash(region, NULL, NULL)
                                                           : hash_contents(region);
}

uint64_t rtk_sim_hash_regions(const rtk_sim *sim, bool constant) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < rtk_sim_own_region_count(sim); i++) {
        const rtk_region region = rtk_sim_region(sim, i);
        if (region.constant != constant || region.cosmetic) continue;
        sum += sim->hash_region_ ? sim->hash_region_(sim->state, i) : rtk_region_hash(&region);
    }
    return sum;
}

bool rtk_sim_hash(const rtk_sim *sim, uint64_t *hash, rtk_error *error) {
    if (!rtk_sim_before_capture(sim, error)) return false;
    *hash = rtk_sim_hash_regions(sim, true) + rtk_sim_hash_regions(sim, false);
    return true;
}
