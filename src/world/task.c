/* Tasks: setting them up, running them, and hearing how they failed. */
#include "world/grid.h"
#include "world/world.h"

enum { SMALLEST_JOB = 32 }; /* entities or messages, on average */

bool rtk_world_activate(rtk_world *world, rtk_tasks *tasks, size_t count, rtk_kind *kind) {
    const rtk_allocator *allocator = &world->desc.allocator;
    if (!rtk_array_reserve(allocator, tasks, count) ||
        !rtk_array_reserve(allocator, &world->active, world->active.count + count))
        return false;
    while (tasks->count < count) tasks->items[tasks->count++] = (rtk_task_){.world = world, .kind = kind};
    for (size_t i = 0; i < count; i++) world->active.items[world->active.count++] = &tasks->items[i];
    return true;
}

void rtk_tasks_free(const rtk_world *world, rtk_tasks *tasks) {
    const rtk_allocator *allocator = &world->desc.allocator;
    for (size_t i = 0; i < tasks->count; i++) {
        rtk_task_ *task = &tasks->items[i];
        rtk_queues_free(task);
        rtk_array_free(allocator, &task->draws);
        rtk_array_free(allocator, &task->contests);
        rtk_array_free(allocator, &task->winners);
    }
    rtk_array_free(allocator, tasks);
}

static rtk_ctx context_of(rtk_task_ *task) {
    const rtk_world *world = task->world;
    const rtk_kind *kind = task->kind;
    return (rtk_ctx){.task_ = task,
                     .ports_ = world->ports.items,
                     .multiplier_ = world->multiplier,
                     .shift_ = world->shift,
                     .kind_ = kind->type,
                     .entities_ = rtk_column_handles(&kind->handles),
                     .outboxes_ = task->outboxes,
                     .tick_ = world->header.tick,
                     .dt_ = 1.0f / (float)world->desc.tick_rate};
}

/* Tasks, shared evenly among jobs. */
typedef struct {
    rtk_world *world;
    rtk_task_body *body;
    rtk_task_ **tasks;
    size_t task_count, job_count;
} shift;

static void run_at(rtk_desk *desk, const shift *all, uint32_t job) {
    const size_t end = all->task_count * (job + 1) / all->job_count;
    for (size_t i = all->task_count * job / all->job_count; i < end; i++) {
        rtk_task_ *task = all->tasks[i];
        task->error.status = RTK_OK;
        rtk_queues_open(task, desk);
        all->body(task, context_of(task));
        rtk_queues_close(task);
    }
}

static void run_share(void *data, uint32_t job) {
    const shift *all = data;
    rtk_world *world = all->world;
    rtk_desk spare;
    if (job) {
        memset(spare.outboxes, 0, world->channels.count * sizeof *spare.outboxes);
        memset((void *)spare.queues, 0, world->channels.count * sizeof(rtk_queue *));
        memset(spare.parcels, 0, world->kinds.count * sizeof *spare.parcels);
    }
    run_at(job ? &spare : &world->desk, all, job);
}

bool rtk_world_run_tasks(rtk_world *world, rtk_task_body *body, size_t first, size_t work, rtk_error *error) {
    const size_t count = world->active.count - first;
    if (!count) return true;

    /* Tiny tasks share a job, unless a probe wants to shuffle them. */
    shift all = {world, body, world->active.items + first, count,
                 world->probe ? count : RTK_MIN(count, work / SMALLEST_JOB + 1)};
    world->updating = true;
    rtk_world_run(world, run_share, &all, (uint32_t)all.job_count, work);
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

void rtk_task_misused_(rtk_task_ *task, uint32_t misuse, const rtk_type *type) {
    static const char *const complaints[][2] = {
        [RTK_MISUSE_NOT_GLOBAL_] = {"reads", "as a global, but it was not added as one"},
        [RTK_MISUSE_NOT_KIND_] = {"reads", "as a kind, but it was not added as one"},
        [RTK_MISUSE_NO_POSITION_] = {"searches for",
                                     "by place, but it was not added as a kind with a position"},
        [RTK_MISUSE_NEIGHBOUR_LIMIT_] = {"limits a search for", "to more than RTK_MAX_NEIGHBOURS"},
        [RTK_MISUSE_HANDLER_READ_] = {"reads another entity's",
                                      "in a handler, which sees only its receiver and the globals"},
        [RTK_MISUSE_LINK_] = {"links a new", "to a handle that is not in the struct that it writes"}};
    rtk_fail(rtk_task_error(task), RTK_ERROR_MISUSE, "%s %s %s %s", task->running, complaints[misuse][0],
             type->name, complaints[misuse][1]);
}

/* The row that `pointer` lies in, or `count` or more. */
static size_t row_in(const void *rows, size_t size, const void *pointer) {
    return ((uintptr_t)pointer - (uintptr_t)rows) / size;
}

static size_t row_in_kind(const rtk_kind *kind, const void *pointer) {
    const size_t count = kind->handles.count;
    size_t row = kind->grid && !kind->moved ? row_in(kind->grid->rows, kind->type->size, pointer) : count;
    if (row < count) return kind->grid->order[row];
    row = row_in(kind->rows.items, kind->type->size, pointer);
    for (size_t i = 0; row >= count && i < kind->parts.count; i++)
        row = row_in(kind->parts.items[i].items, kind->parts.items[i].type->size, pointer);
    return row;
}

static const rtk_entity *handle_in(const rtk_kind *kind, const void *pointer) {
    const size_t row = row_in_kind(kind, pointer);
    return row < kind->handles.count ? &rtk_column_handles(&kind->handles)[row] : NULL;
}

rtk_entity rtk_entity_of_(rtk_task_ *task, const void *pointer) {
    const rtk_kind **recent = task->pointed_at;
    for (size_t i = 0; pointer && i < RTK_RECENT_KINDS && recent[i]; i++) {
        const rtk_entity *handle = handle_in(recent[i], pointer);
        if (handle) return *handle;
    }

    for (size_t i = 0; pointer && i < task->world->kinds.count; i++) {
        const rtk_entity *handle = handle_in(task->world->kinds.items[i], pointer);
        if (!handle) continue;
        memmove((void *)(recent + 1), (const void *)recent, (RTK_RECENT_KINDS - 1) * sizeof(rtk_kind *));
        recent[0] = task->world->kinds.items[i];
        return *handle;
    }
    if (pointer)
        rtk_fail(rtk_task_error(task), RTK_ERROR_MISUSE,
                 "%s asks for the entity of a pointer that is not into the frozen world", task->running);
    return (rtk_entity){0};
}
