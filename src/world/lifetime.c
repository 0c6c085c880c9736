/* Creating and destroying a world. */
#include "state/local.h"
#include "world/grid.h"
#include "world/lane_scratch.h"
#include "world/lattice.h"
#include "world/messages.h"
#include "world/schedule.h"
#include "world/trait.h"

bool rtk_world_create(const rtk_world_desc *desc, rtk_world **result, rtk_error *error) {
    *result = NULL;
    rtk_world *world = rtk_allocate_zeroed(&desc->allocator, sizeof *world);
    if (!world) return rtk_fail_memory(error, "the world");

    world->desc = *desc;
    world->header.seed = desc->seed;
    if (!desc->tick_rate) world->desc.tick_rate = RTK_DEFAULT_TICK_RATE;
    rtk_world_note_setting(world, "tick rate", &world->desc.tick_rate, sizeof world->desc.tick_rate);
    rtk_world_note_setting(world, "bounds", &desc->bounds, sizeof desc->bounds);

    if (!desc->jobs.run) {
        if (!rtk_pool_create(&(rtk_pool_desc){desc->threads, desc->allocator}, &world->pool, error)) {
            rtk_world_destroy(world);
            return false;
        }
        world->desc.jobs = rtk_pool_jobs(world->pool);
        world->has_one_thread = desc->threads == 1;
    }

    *result = world;
    return true;
}

static void free_phase(const rtk_allocator *allocator, rtk_phase *phase) {
    for (size_t i = 0; i < phase->groups.count; i++) {
        rtk_array_free(allocator, &phase->groups.items[i].systems);
        rtk_array_free(allocator, &phase->groups.items[i].sleep);
        rtk_tasks_free(allocator, &phase->groups.items[i].tasks);
    }
    rtk_array_free(allocator, &phase->groups);
}

static void destroy_kind(const rtk_allocator *allocator, rtk_kind *kind) {
    if (kind->mailroom) {
        for (size_t i = 0; i < kind->mailroom->tasks.count; i++)
            rtk_task_destroy(allocator, kind->mailroom->tasks.items[i]);
        rtk_mailroom_destroy(allocator, kind->mailroom);
    }
    rtk_grid_destroy(allocator, kind->grid);
    rtk_lattice_destroy(allocator, kind->lattice);
    rtk_kind_free(allocator, kind);
    rtk_free(allocator, kind, sizeof *kind);
}

void rtk_world_destroy(rtk_world *world) {
    if (!world) return;
    const rtk_allocator *allocator = &world->desc.allocator;
    rtk_pool_destroy(world->pool);
    if (world->heap) rtk_local_of(world->heap)->destroy(world->heap);
    if (world->own_task) rtk_task_destroy(allocator, world->own_task);

    for (size_t i = 0; i < world->phases.count; i++) free_phase(allocator, &world->phases.items[i]);
    for (size_t i = 0; i < world->kinds.count; i++) destroy_kind(allocator, world->kinds.items[i]);
    for (size_t i = 0; i < world->traits.count; i++) {
        rtk_grid_destroy(allocator, world->traits.items[i]->copy.grid);
        rtk_trait_destroy(allocator, world->traits.items[i]);
    }
    for (size_t i = 0; i < world->messages.count; i++)
        rtk_free(allocator, world->messages.items[i], sizeof(rtk_message));

    rtk_array_free(allocator, &world->kinds);
    rtk_array_free(allocator, &world->traits);
    rtk_table_free(allocator, &world->kinds_by_type);
    rtk_table_free(allocator, &world->kinds_by_tag);
    rtk_array_free(allocator, &world->phases);
    rtk_array_free(allocator, &world->events);
    rtk_array_free(allocator, &world->event_types);
    rtk_array_free(allocator, &world->effects);
    rtk_array_free(allocator, &world->messages);
    rtk_array_free(allocator, &world->callables);
    rtk_array_free(allocator, &world->rules.functions);

    for (size_t i = 0; i < world->regions.count; i++)
        rtk_array_free(allocator, &world->regions.items[i].set_up);
    rtk_array_free(allocator, &world->regions);
    rtk_array_free(allocator, &world->ordinary_ports);
    rtk_array_free(allocator, &world->channels);
    rtk_array_free(allocator, &world->ports);
    rtk_lane_scratch_free_all(world);
    rtk_array_free(allocator, &world->active);
    rtk_array_free(allocator, &world->editors);
    rtk_array_free(allocator, &world->ancestry);
    rtk_free(allocator, world, sizeof *world);
}
