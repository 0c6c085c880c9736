/* A snapshot is a list of regions, whose bytes lie one after another in one block that is used again. */
#include "state/snapshot.h"

#include "state/description.h"
#include "state/hash.h"
#include "state/layout.h"
#include "state/regions.h"
#include "state/sim.h"

bool rtk_snapshot_create(const rtk_allocator *allocator, rtk_snapshot **result, rtk_error *error) {
    const rtk_allocator chosen = allocator ? *allocator : (rtk_allocator){0};
    rtk_snapshot *snapshot = rtk_allocate_zeroed(&chosen, sizeof *snapshot);
    *result = snapshot;
    if (!snapshot) return rtk_fail_memory(error, "a snapshot");
    snapshot->allocator = chosen;
    snapshot->keeps_descriptions = true;
    return true;
}

void rtk_snapshot_free(rtk_snapshot *snapshot) {
    rtk_array_free(&snapshot->allocator, &snapshot->regions);
    rtk_array_free(&snapshot->allocator, &snapshot->bytes);
    rtk_array_free(&snapshot->allocator, &snapshot->packed);
    rtk_array_free(&snapshot->allocator, &snapshot->descriptions);
}

void rtk_snapshot_destroy(rtk_snapshot *snapshot) {
    if (!snapshot) return;
    rtk_snapshot_free(snapshot);
    rtk_free(&snapshot->allocator, snapshot, sizeof *snapshot);
}

/* Makes room for copies of the descriptions of a simulation's regions. */
static bool reserve_descriptions(const rtk_allocator *allocator, rtk_bytes *room, const rtk_sim *sim,
                                 rtk_error *error) {
    size_t total = 1;
    for (uint32_t i = 0; i < rtk_sim_region_count(sim); i++) {
        const rtk_region region = rtk_sim_region(sim, i);
        if (region.type && !rtk_type_check(region.type, error)) return false;
        total += rtk_description_size(&region);
    }
    if (!rtk_array_reserve(allocator, room, total)) return rtk_fail_memory(error, "a snapshot");
    room->count = total;
    return true;
}

/* Points the regions at copies of their descriptions in `room`, which the snapshot takes over. */
static void keep_descriptions(rtk_snapshot *snapshot, rtk_bytes room) {
    uint8_t *at = room.items;
    for (size_t i = 0; i < snapshot->regions.count; i++)
        rtk_description_copy(&snapshot->regions.items[i], &at);
    assert(at < room.items + room.count);
    rtk_array_free(&snapshot->allocator, &snapshot->descriptions);
    snapshot->descriptions = room;
}

/* Room must have been reserved. If `is_described`, the regions keep the descriptions that they have. */
static void copy_state(rtk_snapshot *snapshot, const rtk_sim *sim, bool is_described) {
    snapshot->regions.count = rtk_sim_region_count(sim);
    snapshot->bytes.count = 0;
    snapshot->heap_identity = rtk_sim_heap_identity(sim);
    snapshot->packed_form = RTK_PACKED_NONE;
    for (uint32_t i = 0; i < snapshot->regions.count; i++) {
        const rtk_region region = rtk_sim_region(sim, i);
        rtk_region *copy = &snapshot->regions.items[i];
        if (!is_described) *copy = region;
        copy->constant = region.constant;
        copy->cosmetic = region.cosmetic;
        copy->local_ = region.local_;
        copy->size = region.constant ? 0 : region.size;
        copy->data = snapshot->bytes.items + snapshot->bytes.count;
        rtk_copy(copy->data, region.data, copy->size);
        snapshot->bytes.count += rtk_round_up(copy->size, RTK_REGION_ALIGNMENT);
    }
}

bool rtk_snapshot_capture(rtk_snapshot *snapshot, const rtk_sim *sim, rtk_error *error) {
    if (!rtk_sim_before_capture(sim, error)) return false;

    /* Descriptions are compared by content, since a new simulation may lie where a freed one did. */
    const uint32_t count = rtk_sim_region_count(sim);
    bool is_described = snapshot->descriptions.count && snapshot->regions.count == count;
    size_t total = 1;
    for (uint32_t i = 0; i < count; i++) {
        const rtk_region region = rtk_sim_region(sim, i);
        total += region.constant ? 0 : rtk_round_up(region.size, RTK_REGION_ALIGNMENT);
        is_described = is_described && rtk_description_is_same(&snapshot->regions.items[i], &region);
    }

    /* The bytes grow last, since moving them leaves the old regions pointing nowhere. */
    const rtk_allocator *allocator = &snapshot->allocator;
    rtk_bytes room = {0};
    if (snapshot->keeps_descriptions && !is_described && !reserve_descriptions(allocator, &room, sim, error))
        return false;
    if (!rtk_array_reserve(allocator, &snapshot->regions, count) ||
        !rtk_array_reserve(allocator, &snapshot->bytes, total)) {
        rtk_array_free(allocator, &room);
        return rtk_fail_memory(error, "a snapshot");
    }

    rtk_sim_expose_heap(sim);
    copy_state(snapshot, sim, is_described);
    rtk_sim_cover_heap(sim);
    if (room.count) keep_descriptions(snapshot, room);
    return true;
}

/* Checkpoints skip the pages of a heap that nothing has written, so those that are right already are left so.
 */
static void copy_changed_pages(uint8_t *to, const uint8_t *from, size_t size) {
    enum { PAGE = 4096 };
    for (size_t at = 0; at < size; at += PAGE) {
        const size_t piece = RTK_MIN(size - at, (size_t)PAGE);
        if (memcmp(to + at, from + at, piece) != 0) memcpy(to + at, from + at, piece);
    }
}

static bool overwrite(const rtk_snapshot *snapshot, const rtk_sim *sim, bool only_shared, rtk_error *error) {
    const rtk_region *regions = snapshot->regions.items;
    const uint32_t count = rtk_sim_region_count(sim);
    bool fits = snapshot->regions.count == count;
    for (uint32_t i = 0; fits && i < count; i++)
        fits = rtk_type_is_same(regions[i].type, rtk_sim_region(sim, i).type);
    if (!fits)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "the snapshot is empty, or is of another simulation");
    if (!only_shared && snapshot->heap_identity != rtk_sim_heap_identity(sim))
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "the snapshot has pointers into another heap");

    /* All sizes come first, since resizing one region may move another. */
    rtk_sim_before_restore(sim);
    for (uint32_t i = 0; i < count; i++) {
        const bool is_left = regions[i].constant || (only_shared && !rtk_region_is_shared(&regions[i]));
        assert(!is_left || !regions[i].size);
        if (!is_left && !rtk_sim_resize(sim, i, regions[i].size, error)) return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        void *to = rtk_sim_region(sim, i).data;
        if (regions[i].local_)
            copy_changed_pages(to, regions[i].data, regions[i].size);
        else
            rtk_copy(to, regions[i].data, regions[i].size);
    }
    return true;
}

bool rtk_snapshot_put_back(const rtk_snapshot *snapshot, const rtk_sim *sim, rtk_error *error) {
    return overwrite(snapshot, sim, false, error) && rtk_sim_after_restore(sim, error);
}

bool rtk_snapshot_put_back_shared(const rtk_snapshot *snapshot, const rtk_sim *sim, rtk_error *error) {
    return overwrite(snapshot, sim, true, error) && rtk_sim_run_hook(sim, sim->reset_cosmetic, error) &&
           rtk_sim_after_restore(sim, error);
}

bool rtk_snapshot_restore(const rtk_snapshot *snapshot, const rtk_sim *sim, rtk_error *error) {
    if (!rtk_sim_check_no_timeline(sim, "rtk_snapshot_restore", error) ||
        !rtk_snapshot_put_back(snapshot, sim, error))
        return false;
    rtk_sim_seal(sim);
    return true;
}

bool rtk_snapshot_view(rtk_snapshot *snapshot, const rtk_sim *sim, rtk_error *error) {
    if (!rtk_sim_before_capture(sim, error)) return false;
    if (!rtk_array_reserve(&snapshot->allocator, &snapshot->regions, rtk_sim_region_count(sim)))
        return rtk_fail_memory(error, "a snapshot");

    snapshot->descriptions.count = 0;
    snapshot->packed_form = RTK_PACKED_NONE;
    snapshot->regions.count = rtk_sim_region_count(sim);
    for (uint32_t i = 0; i < snapshot->regions.count; i++) {
        snapshot->regions.items[i] = rtk_sim_region(sim, i);
        if (snapshot->regions.items[i].constant) snapshot->regions.items[i].size = 0;
    }
    return true;
}

bool rtk_snapshot_copy_regions(rtk_snapshot *snapshot, const rtk_snapshot *from, rtk_error *error) {
    if (!rtk_array_reserve(&snapshot->allocator, &snapshot->regions, from->regions.count))
        return rtk_fail_memory(error, "a snapshot");

    snapshot->descriptions.count = 0;
    snapshot->packed_form = RTK_PACKED_NONE;
    snapshot->regions.count = from->regions.count;
    rtk_copy(snapshot->regions.items, from->regions.items, from->regions.count * sizeof(rtk_region));
    return true;
}

bool rtk_snapshot_allot(rtk_snapshot *snapshot, size_t most, rtk_error *error) {
    uint64_t total = 0;
    for (size_t i = 0; i < snapshot->regions.count; i++)
        total += rtk_round_up(snapshot->regions.items[i].size, RTK_REGION_ALIGNMENT);
    if (total > most)
        return rtk_fail(error, RTK_ERROR_LIMIT, "a state of %" PRIu64 " bytes is over the limit of %zu",
                        total, most);
    if (!rtk_array_reserve(&snapshot->allocator, &snapshot->bytes, (size_t)total + 1))
        return rtk_fail_memory(error, "a state");

    snapshot->bytes.count = 0;
    for (size_t i = 0; i < snapshot->regions.count; i++) {
        snapshot->regions.items[i].data = snapshot->bytes.items + snapshot->bytes.count;
        snapshot->bytes.count += rtk_round_up(snapshot->regions.items[i].size, RTK_REGION_ALIGNMENT);
    }
    return true;
}

static const rtk_region *find_region(const rtk_snapshot *snapshot, const char *name, size_t hint) {
    for (size_t i = 0; name && i < snapshot->regions.count; i++) {
        const rtk_region *region = &snapshot->regions.items[(hint + i) % snapshot->regions.count];
        if (!region->constant && !region->local_ && strcmp(region->name, name) == 0) return region;
    }
    return NULL;
}

const rtk_region *rtk_snapshot_find(const rtk_snapshot *snapshot, const char *name, size_t hint) {
    const rtk_region *region = find_region(snapshot, name, hint);
    return region && rtk_region_is_shared(region) ? region : NULL;
}

static rtk_region region_of_snapshot(void *snapshot, uint32_t index) {
    return ((const rtk_snapshot *)snapshot)->regions.items[index];
}

rtk_sim rtk_snapshot_as_sim(const rtk_snapshot *snapshot) {
    return (rtk_sim){.state = (void *)snapshot,
                     .region = region_of_snapshot,
                     .region_count = (uint32_t)snapshot->regions.count};
}

bool rtk_snapshot_entities(const rtk_snapshot *snapshot, size_t index, const rtk_entity **entities) {
    const rtk_region *region = &snapshot->regions.items[index];
    const rtk_region *handles = find_region(snapshot, region->handles, index);
    *entities = handles ? handles->data : NULL;
    return handles && !rtk_type_is_opaque(region->type) &&
           handles->size / sizeof(rtk_entity) == region->size / region->type->size;
}

uint64_t rtk_snapshot_hash(const rtk_snapshot *snapshot) {
    uint64_t sum = 0;
    for (size_t i = 0; i < snapshot->regions.count; i++) sum += rtk_region_hash(&snapshot->regions.items[i]);
    return sum;
}

rtk_extents rtk_snapshot_extents(const rtk_snapshot *snapshot, size_t region) {
    if (region + 1 >= snapshot->regions.count) return (rtk_extents){0};
    return rtk_region_extents(&snapshot->regions.items[region], &snapshot->regions.items[region + 1]);
}
