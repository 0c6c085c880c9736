/* Tasks: setting them up, running them, and hearing how they failed. */
#include "world/world.h"

bool rtk_world_activate(rtk_world *world, rtk_tasks *tasks, size_t count) {
    const rtk_allocator *allocator = &world->desc.allocator;
    if (!rtk_array_reserve(allocator, tasks, count) ||
        !rtk_array_reserve(allocator, &world->active, world->active.count + count))
        return false;
    while (tasks->count < count) tasks->items[tasks->count++] = (rtk_task_){.world = world};
    for (size_t i = 0; i < count; i++) world->active.items[world->active.count++] = &tasks->items[i];
    return true;
}

bool rtk_world_run_tasks(rtk_world *world, rtk_job *job, size_t first, size_t work, rtk_error *error) {
    if (first == world->active.count) return true;
    rtk_ports_refresh(world);
    world->updating = true;
    rtk_world_run(world, job, world->active.items + first, (uint32_t)(world->active.count - first), work);
    world->updating = false;
    if (atomic_load(&world->changed_in_update)) {
        atomic_store(&world->changed_in_update, false);
        return rtk_fail(
            error, RTK_ERROR_MISUSE,
            "an update called an rtk_world_ function, which is for set-up code and events; use its context");
    }
    for (size_t i = first; i < world->active.count; i++)
        if (world->active.items[i]->error.status != RTK_OK)
            return rtk_fail_with(error, &world->active.items[i]->error);
    return true;
}

rtk_ctx rtk_task_begin(rtk_task_ *task, const rtk_kind *kind) {
    const rtk_world *world = task->world;
    task->error.status = RTK_OK;
    return (rtk_ctx){.task_ = task,
                     .ports_ = world->ports.items,
                     .multiplier_ = world->multiplier,
                     .shift_ = world->shift,
                     .kind_ = kind->type,
                     .entities_ = rtk_column_handles(&kind->handles),
                     .tick_ = world->tick,
                     .dt_ = 1.0f / (float)world->desc.tick_rate};
}

void rtk_task_report_misuse(rtk_task_ *task, uint32_t misuse, const rtk_type *type) {
    static const char *const complaints[][2] = {
        [RTK_MISUSE_NOT_GLOBAL_] = {"reads", "as a global, but it was not added as one"},
        [RTK_MISUSE_NOT_KIND_] = {"reads", "as a kind, but it was not added as one"},
        [RTK_MISUSE_NO_POSITION_] = {"searches for",
                                     "by place, but it was not added as a kind with a position"},
        [RTK_MISUSE_NEIGHBOUR_LIMIT_] = {"limits a search for", "to more than RTK_MAX_NEIGHBOURS"}};
    rtk_fail(rtk_task_error(task), RTK_ERROR_MISUSE, "%s %s %s %s", task->running->name,
             complaints[misuse][0], type->name, complaints[misuse][1]);
}
