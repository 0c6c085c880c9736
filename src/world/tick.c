/* A tick: for each phase, index the frozen world, run the updates, and apply what they wrote. */
#include "base/float_mode.h"
#include "world/grid.h"
#include "world/messages.h"
#include "world/probe.h"

/* A kind is split into at most this many tasks, of at least this many entities. Both are part of
 * the determinism contract, since they fix the order in which requests are merged. */
enum { MAX_TASKS = 128, SMALLEST_TASK = 256 };
enum { COPY_JOBS = 32 };

typedef struct {
    rtk_job *job;
    void *data;
} dispatch;

/* A game's own job system may run its threads in any floating-point mode. */
static void run_in_rules_mode(void *data, uint32_t index) {
    const dispatch *call = data;
    const rtk_float_mode own = rtk_float_mode_enter();
    call->job(call->data, index);
    rtk_float_mode_restore(own);
}

void rtk_world_run(const rtk_world *world, rtk_job *job, void *data, uint32_t count, size_t work) {
    const rtk_probe *probe = world->probe;
    const rtk_jobs *jobs = probe && probe->jobs.run ? &probe->jobs : &world->desc.jobs;
    if (count < 2 || !work || (work < RTK_SMALL_WORK && jobs == &world->desc.jobs) ||
        (probe && probe->one_by_one)) {
        for (uint32_t i = 0; i < count; i++) job(data, i);
        return;
    }
    dispatch call = {.job = job, .data = data};
    jobs->run(jobs->user, run_in_rules_mode, &call, count);
}

static void copy_previous(void *data, uint32_t index) {
    const rtk_kind *kind = data;
    const size_t first = kind->rows.count * index / COPY_JOBS,
                 end = kind->rows.count * (index + 1) / COPY_JOBS;
    memcpy(rtk_column_at(&kind->previous, first), rtk_column_at(&kind->rows, first),
           (end - first) * kind->type->size);
}

static bool keep_previous(const rtk_world *world, rtk_kind *kind, bool shown, rtk_error *error) {
    kind->has_previous = false;
    kind->first_newcomer = SIZE_MAX;
    if (!kind->keeps_previous || !shown || !kind->rows.count) return true;
    if (!rtk_column_reserve(&world->desc.allocator, &kind->previous, kind->rows.count))
        return rtk_fail_memory(error, "the previous tick");
    kind->previous.count = kind->rows.count;
    kind->has_previous = true;
    rtk_world_run(world, copy_previous, kind, COPY_JOBS, kind->rows.count / 64);
    return true;
}

static bool plan_group(rtk_world *world, rtk_group *group) {
    const rtk_allocator *allocator = &world->desc.allocator;
    const size_t rows = group->kind->rows.count;
    const size_t each = RTK_MAX(rtk_round_up((rows + MAX_TASKS - 1) / MAX_TASKS, 64), (size_t)SMALLEST_TASK);
    const size_t count = (rows + each - 1) / each;
    if (group->writes && !rtk_column_reserve(allocator, &group->kind->back, rows)) return false;
    if (!rtk_world_activate(world, &group->tasks, count, group->kind)) return false;
    for (size_t i = 0; i < count; i++) {
        rtk_task_ *task = &group->tasks.items[i];
        task->group = group;
        task->first = (uint32_t)(i * each);
        task->count = (uint32_t)RTK_MIN(each, rows - i * each);
    }
    for (size_t i = 0; i < group->rules.count; i++)
        group->rules.items[i].key = rtk_rng_split(world->tick_key, group->rules.items[i].name_hash);
    return true;
}

static void flip(rtk_world *world, rtk_kind *kind) {
    const rtk_column written = kind->back;
    kind->back = kind->rows;
    kind->rows.items = written.items;
    kind->rows.capacity = written.capacity;
    rtk_world_note_change(world, kind);
    rtk_ports_refresh(world, kind);
}

/* Brings what updates see of the changed kinds up to date. */
static bool prepare_kinds(rtk_world *world) {
    for (uint32_t number; rtk_set_take(&world->changed, &number);) {
        rtk_kind *kind = world->kinds.items[number];
        if (!rtk_grid_refresh(world, kind)) return false;
        rtk_ports_refresh(world, kind);
        if (kind->mailroom) rtk_messages_plan(kind->mailroom);
    }
    return true;
}

static bool run_phase(rtk_world *world, const rtk_phase *phase, rtk_error *error) {
    if (!prepare_kinds(world)) return rtk_fail_memory(error, "a spatial index");
    size_t work = 0;
    world->active.count = 0;
    for (size_t i = 0; i < phase->groups.count; i++) {
        if (!plan_group(world, &phase->groups.items[i])) return rtk_fail_memory(error, "a phase");
        work += phase->groups.items[i].kind->rows.count;
    }
    rtk_probe_stage(world, phase, RTK_INDEXED);
    if (!rtk_world_run_tasks(world, rtk_task_update, 0, work, error)) return false;
    rtk_probe_stage(world, phase, RTK_UPDATED);
    for (size_t i = 0; i < phase->groups.count; i++)
        if (phase->groups.items[i].writes && phase->groups.items[i].kind->rows.count)
            flip(world, phase->groups.items[i].kind);
    if (rtk_world_commit(world, phase, error)) {
        rtk_probe_stage(world, phase, RTK_SPAWNED);
        return true;
    }
    /* Brings back the entities that handlers had marked as destroyed. It has all the memory it needs. */
    for (size_t i = 0; i < world->kinds.count; i++) {
        rtk_kind_pack_free_list(world->kinds.items[i]);
        rtk_kind_rebuild(&world->desc.allocator, world->kinds.items[i], NULL);
    }
    return false;
}

bool rtk_world_advance(rtk_world *world, const rtk_step *step) {
    world->tick_key = rtk_rng_split(rtk_mix(world->header.seed), (uint64_t)world->header.tick);
    for (size_t i = 0; i < world->kinds.count; i++) {
        rtk_set_add(&world->changed, (uint32_t)i); /* anything may have happened since the last tick */
        if (!keep_previous(world, world->kinds.items[i], step->shown, step->error)) return false;
    }
    for (size_t i = 0; i < world->phases.count; i++) {
        const rtk_phase *phase = &world->phases.items[i];
        rtk_error cause;
        if (!run_phase(world, phase, &cause))
            return rtk_fail(step->error, cause.status, "tick %" PRId64 ", phase %s: %s", world->header.tick,
                            phase->name, cause.message);
    }
    return true;
}
