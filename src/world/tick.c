/* A tick: for each phase, index the frozen world, run the updates, and apply what they wrote. A step is a
 * phase of its own; see alone.h. */
#include "world/tick.h"

#include "world/alone.h"
#include "world/commit.h"
#include "world/grid.h"
#include "world/lattice_refresh.h"
#include "world/messages.h"
#include "world/parallel.h"
#include "world/plan.h"
#include "world/ports.h"
#include "world/previous.h"
#include "world/probe_hooks.h"
#include "world/rebuild.h"
#include "world/schedule.h"
#include "world/trait.h"
#include "world/update.h"

/* False if memory runs out. */
static bool build_grids(rtk_world *world, const rtk_phase *phase) {
    if (!rtk_may_use(phase->uses, RTK_USE_GRIDS_)) {
        for (size_t i = 0; i < phase->groups.count; i++) {
            const rtk_group *group = &phase->groups.items[i];
            if (group->is_in_cell_order && !rtk_grid_refresh(world, group->kind)) return false;
        }
        return true;
    }

    uint32_t number;
    for (rtk_number_set kinds = world->kinds_with_grid; rtk_set_take(&kinds, &number);)
        if (!rtk_grid_refresh(world, world->kinds.items[number])) return false;
    for (size_t i = 0; i < world->traits.count; i++)
        if (!rtk_trait_index(world, world->traits.items[i])) return false;
    return true;
}

/* Brings what updates see of the changed kinds up to date. */
static void show_changed_kinds(rtk_world *world) {
    for (uint32_t number; rtk_set_take(&world->changed, &number);) {
        rtk_kind *kind = world->kinds.items[number];
        if (kind->lattice) rtk_lattice_refresh(world, kind);
        rtk_ports_refresh(world, kind);
        if (kind->mailroom) rtk_mailroom_cut_buckets(kind->mailroom);
    }
}

/* What the updates wrote becomes the kind's rows. */
static void swap_buffers(rtk_world *world, rtk_kind *kind) {
    const rtk_column written = kind->back;
    kind->back = kind->rows;
    kind->rows.items = written.items;
    kind->rows.capacity = written.capacity;

    rtk_world_note_change(world, kind);
    rtk_ports_refresh(world, kind); /* for the handlers */
}

/* Tasks serve to share out work, and to order requests. On one thread, a group that makes none needs no
 * tasks. */
static bool skips_tasks(const rtk_group *group, bool is_serial) { return is_serial && group->can_skip_tasks; }

/* These may write in place, so they come after the tasks. */
static bool run_without_tasks(rtk_world *world, const rtk_phase *phase, rtk_error *error) {
    rtk_task_ *task = world->own_task;
    task->error.status = RTK_OK;
    world->updating = true;
    rtk_update_without_tasks(world, phase);
    world->updating = false;
    return rtk_world_check_untouched(world, error) &&
           (task->error.status == RTK_OK || rtk_fail_with(error, &task->error));
}

static bool run_as_tasks(rtk_world *world, const rtk_phase *phase, bool is_serial, size_t work,
                         rtk_error *error) {
    for (size_t i = 0; i < phase->groups.count; i++) {
        rtk_group *group = &phase->groups.items[i];
        if (!skips_tasks(group, is_serial) && !rtk_group_plan(world, phase, group))
            return rtk_fail_memory(error, "a phase");
    }

    rtk_probe_stage(world, phase, RTK_INDEXED);
    const bool ran = rtk_tasks_run(world, rtk_task_update, 0, work, error);
    if (ran) rtk_probe_stage(world, phase, RTK_UPDATED);

    for (size_t i = 0; i < phase->groups.count; i++) {
        const rtk_group *group = &phase->groups.items[i];
        const rtk_placement placement = rtk_placement_of(world, group);
        if (rtk_is_in_place(placement) && !skips_tasks(group, is_serial))
            rtk_world_note_change(world, group->kind);
    }
    return ran;
}

static bool run_updates(rtk_world *world, const rtk_phase *phase, rtk_error *error) {
    const size_t work = rtk_phase_work(phase);
    const bool is_serial = !rtk_is_watched(world) && rtk_world_is_serial(world, work);
    world->active.count = 0;
    if (!world->probe && is_serial && phase->groups_that_skip_tasks == phase->groups.count)
        return run_without_tasks(world, phase, error);

    if (!run_as_tasks(world, phase, is_serial, work, error)) return false;
    if (is_serial && phase->groups_that_skip_tasks) {
        if (!run_without_tasks(world, phase, error)) return false;
        rtk_probe_stage(world, phase, RTK_UPDATED);
    }

    for (size_t i = 0; i < phase->groups.count; i++) {
        const rtk_group *group = &phase->groups.items[i];
        if (rtk_placement_of(world, group) == RTK_TO_BACK_BUFFER && group->kind->rows.count)
            swap_buffers(world, group->kind);
    }
    return true;
}

/* After a failed write step: brings back the entities that handlers had marked as destroyed. The rebuild has
 * all the memory that it needs. */
static void revive_marked_entities(rtk_world *world) {
    for (size_t i = 0; i < world->kinds.count; i++) {
        rtk_kind_pack_free_list(world->kinds.items[i]);
        rtk_kind_rebuild(&world->desc.allocator, world->kinds.items[i], NULL);
    }
    rtk_world_note_all_changed(world);
}

static bool run_phase(rtk_world *world, const rtk_phase *phase, rtk_error *error) {
    if (phase->step) return rtk_world_run_step(world, phase, error);

    show_changed_kinds(world);
    if (phase->needs_grids && !build_grids(world, phase)) return rtk_fail_memory(error, "a spatial index");
    if (!run_updates(world, phase, error)) return false;

    if (!rtk_world_commit(world, phase, error)) {
        revive_marked_entities(world);
        return false;
    }
    if (RTK_RARE_(world->heap) && !rtk_world_check_heap(world, error)) return false;
    rtk_probe_stage(world, phase, RTK_SPAWNED);
    return true;
}

bool rtk_world_advance(rtk_world *world, const rtk_step *step) {
    world->tick_key = rtk_rng_split(rtk_mix(world->header.seed), (uint64_t)world->header.tick);

    world->own_ctx.tick_ = world->header.tick;
    world->ticks_run++;

    uint32_t number;
    for (rtk_number_set kinds = world->kinds_with_previous; rtk_set_take(&kinds, &number);)
        if (!rtk_previous_capture(world, world->kinds.items[number], step->shown, step->error)) return false;

    for (size_t i = 0; i < world->phases.count; i++) {
        const rtk_phase *phase = &world->phases.items[i];
        rtk_error cause;
        if (run_phase(world, phase, &cause)) continue;

        /* What this tick's systems did to the heap must not fail the next. */
        if (world->heap) rtk_world_check_heap(world, NULL);
        return rtk_fail(step->error, cause.status, "tick %" PRId64 ", phase %s: %s", world->header.tick,
                        phase->name, cause.message);
    }

    for (rtk_number_set kinds = world->kinds_with_previous; rtk_set_take(&kinds, &number);)
        if (world->kinds.items[number]->has_previous)
            rtk_previous_apply_teleports(world->kinds.items[number]);
    return true;
}
