/* A heap that a world owns. The world opens it for events and steps, and never for systems. */
#include "heap/heap_data.h"
#include "world/rules.h"

rtk_heap *rtk_world_add_heap(rtk_world *world, const rtk_heap_desc *desc) {
    if (!rtk_world_may_add(world, "a heap")) return NULL;
    if (world->heap) {
        rtk_fail(&world->mistake, RTK_ERROR_MISUSE, "a world can have only one heap");
        return NULL;
    }

    if (rtk_heap_create(desc, &world->heap, &world->mistake)) world->heap->local.is_in_world = true;
    return world->heap;
}

rtk_heap *rtk_world_heap(const rtk_world *world) { return world->heap; }
