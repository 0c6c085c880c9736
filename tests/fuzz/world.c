/* The world's loader. The input is a list of changes to a sound state: bytes overwritten, and regions
 * resized. */
#include "fuzz.h"

#include "base/wire.h"
#include "melee.h"
#include "state/convert.h"
#include "state/convert_state.h"

enum { ROOM = 4096, MOST_REGIONS = 16 };

static void tamper(rtk_snapshot *state, rtk_unpacker in) {
    static _Alignas(16) uint8_t rooms[MOST_REGIONS][ROOM];
    rtk_region *regions = state->regions.items;
    const size_t count = state->regions.count;
    require(count && count <= MOST_REGIONS);
    memset(rooms, 0, sizeof rooms);
    for (size_t i = 0; i < count; i++) {
        rtk_copy(rooms[i], regions[i].data, regions[i].size);
        regions[i].data = rooms[i];
    }
    while (in.left >= 4) {
        const uint64_t choice = rtk_get_fixed(&in, 1), at = rtk_get_fixed(&in, 2) % ROOM,
                       value = rtk_get_fixed(&in, 1);
        rtk_region *region = &regions[choice % MOST_REGIONS % count];
        if (choice < 0xc0)
            ((uint8_t *)region->data)[at % RTK_MAX(region->size, (size_t)1)] = (uint8_t)value;
        else
            region->size = value % (ROOM / region->type->size) * region->type->size;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rtk_world *world;
    require(rtk_world_create(&(rtk_world_desc){.threads = 1, .bounds = melee_box, .allocator = frugal},
                             &world, NULL));
    melee_setup(world, &(int64_t){12});
    require(rtk_world_start(world, NULL));
    for (int i = 0; i < 4; i++) require(rtk_world_tick(world, NULL));
    rtk_world_remove(world, rtk_world_entities(world, Red)[3]);
    const rtk_sim sim = rtk_world_sim(world);
    rtk_snapshot state = {.allocator = frugal};
    uint64_t before, after;
    require(rtk_sim_hash(&sim, &before, NULL) && rtk_snapshot_capture(&state, &sim, NULL));
    tamper(&state, (rtk_unpacker){.at = data, .left = size});
    if (!rtk_sim_load(&sim, &state, false, NULL, NULL))
        require(rtk_sim_hash(&sim, &after, NULL) && after == before);
    for (int i = 0; i < 3; i++) rtk_world_tick(world, NULL);
    /* Whatever was let in must stay valid. */
    require(rtk_snapshot_capture(&state, &sim, NULL) && rtk_snapshot_restore(&state, &sim, NULL));
    rtk_snapshot_free(&state);
    rtk_world_destroy(world);
    return 0;
}
