/* Tasks are shared evenly among jobs. A job runs its tasks one after another, all at the same desk. */
#include "world/schedule.h"

#include "world/message_sort.h"
#include "world/parallel.h"
#include "world/probe_hooks.h"
#include "world/queue.h"

enum { SMALLEST_JOB = 32 }; /* entities or messages, on average */

bool rtk_tasks_activate(rtk_world *world, rtk_tasks *tasks, size_t count, rtk_kind *kind) {
    const rtk_allocator *allocator = &world->desc.allocator;
    if (!rtk_array_reserve(allocator, tasks, count) ||
        !rtk_array_reserve(allocator, &world->active, world->active.count + count))
        return false;

    while (tasks->count < count) tasks->items[tasks->count++] = (rtk_task_){.world = world, .kind = kind};
    for (size_t i = 0; i < count; i++) world->active.items[world->active.count++] = &tasks->items[i];
    return true;
}

static void free_task(const rtk_allocator *allocator, rtk_task_ *task) {
    rtk_queues_free(task);
    rtk_table_free(allocator, &task->contests);
    rtk_array_free(allocator, &task->winners);
}

void rtk_tasks_free(const rtk_allocator *allocator, rtk_tasks *tasks) {
    for (size_t i = 0; i < tasks->count; i++) free_task(allocator, &tasks->items[i]);
    rtk_array_free(allocator, tasks);
}

rtk_task_ *rtk_task_create(rtk_world *world, rtk_kind *kind) {
    rtk_task_ *task = rtk_allocate_zeroed(&world->desc.allocator, sizeof *task);
    if (task) *task = (rtk_task_){.world = world, .kind = kind};
    return task;
}

void rtk_task_destroy(const rtk_allocator *allocator, rtk_task_ *task) {
    free_task(allocator, task);
    rtk_free(allocator, task, sizeof *task);
}

rtk_ctx rtk_ctx_at_desk(const rtk_world *world, rtk_desk *desk) {
    return (rtk_ctx){.space_ = &world->space,
                     .multiplier_ = world->port_multiplier,
                     .shift_ = world->port_shift,
                     .outboxes_ = desk->outboxes,
                     .totals_ = desk->totals,
                     .stand_ins_ = &desk->board.stand_ins,
                     .tick_ = world->header.tick,
                     .dt_ = rtk_world_dt(world)};
}

typedef struct {
    rtk_world *world;
    rtk_task_body *body;
    rtk_task_ **tasks;
    size_t task_count, job_count;
    bool is_late; /* it runs only the tasks that agree */
} task_batch;

static void run_task(const task_batch *batch, rtk_task_ *task, rtk_desk *desk, rtk_ctx *ctx) {
    task->error.status = RTK_OK;
    rtk_queues_open(task, desk);
    rtk_ctx_begin_task(ctx, task);
    batch->body(task, ctx);
    rtk_queues_close(task);
    if (task->has_messages) rtk_messages_sort(task);
}

static void clear_board(rtk_desk *desk) { memset(desk->board.leaders, 0, sizeof desk->board.leaders); }

/* Clears only the part that this world uses. */
static void clear_desk(rtk_desk *desk, const rtk_world *world) {
    memset(desk->outboxes, 0, world->channels.count * sizeof *desk->outboxes);
    memset((void *)desk->queues, 0, world->channels.count * sizeof(rtk_queue *));
    memset(desk->totals, 0, sizeof desk->totals);
    memset(desk->parcels, 0, world->kinds.count * sizeof *desk->parcels);
    clear_board(desk);
}

static void run_job(void *data, uint32_t job) {
    const task_batch *batch = data;
    rtk_desk desk_on_stack;
    rtk_desk *desk = job == 0 ? &batch->world->desk : &desk_on_stack;
    if (job != 0) clear_desk(desk, batch->world);

    rtk_ctx ctx = rtk_ctx_at_desk(batch->world, desk);
    const size_t first = batch->task_count * job / batch->job_count;
    const size_t end = batch->task_count * (job + 1) / batch->job_count;

    /* A batch's claims are all for the same round, so one task's may beat the next one's. But whether a claim
     * is allowed depends on the claimant's kind, and is checked only if it has a record. */
    const rtk_kind *claimants = NULL;
    for (size_t i = first; i < end; i++) {
        rtk_task_ *task = batch->tasks[i];
        if (task->is_late != batch->is_late) continue;
        if (claimants && claimants != task->kind) {
            clear_board(desk);
            claimants = NULL;
        }

        run_task(batch, task, desk, &ctx);
        if (task->has_claims || task->error.status != RTK_OK) claimants = task->kind;
    }
    if (claimants) clear_board(desk);
}

bool rtk_world_check_untouched(rtk_world *world, rtk_error *error) {
    if (!atomic_load(&world->changed_in_update)) return true;

    atomic_store(&world->changed_in_update, false);
    return rtk_fail(
        error, RTK_ERROR_MISUSE,
        "an update called an rtk_world_ function, which is for set-up code and events; use its context");
}

static bool check_outcome(rtk_world *world, size_t first, rtk_error *error) {
    if (!rtk_world_check_untouched(world, error)) return false;
    for (size_t i = first; i < world->active.count; i++) {
        const rtk_task_ *task = world->active.items[i];
        if (task->error.status != RTK_OK) return rtk_fail_with(error, &task->error);
    }
    return true;
}

bool rtk_tasks_run(rtk_world *world, rtk_task_body *body, size_t first, size_t work, rtk_error *error) {
    const size_t task_count = world->active.count - first;
    if (!task_count) return true;

    /* Tiny tasks share a job, unless a probe wants to shuffle them. */
    const size_t most_jobs = rtk_world_is_serial(world, work) ? 1 : work / SMALLEST_JOB + 1;
    const size_t job_count = rtk_is_watched(world) ? task_count : RTK_MIN(task_count, most_jobs);
    task_batch batch = {world, body, world->active.items + first, task_count, job_count, false};
    bool has_late_tasks = false;
    for (size_t i = 0; i < task_count; i++) has_late_tasks |= batch.tasks[i]->is_late;

    world->updating = true;
    rtk_world_run(world, run_job, &batch, (uint32_t)job_count, work);
    batch.is_late = true;
    if (has_late_tasks) rtk_world_run(world, run_job, &batch, (uint32_t)job_count, work);
    world->updating = false;
    return check_outcome(world, first, error);
}
