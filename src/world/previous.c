/* Copying rows into a kind's `previous` column. kind.c keeps that in step as entities come and go. */
#include "world/previous.h"

#include "world/parallel.h"
#include "world/task.h"
#include "world/trait.h"

enum { COPY_JOBS = 32, COPIES_PER_UPDATE = 64 /* rows that are copied in the time of one update */ };

static void copy_rows(const rtk_kind *kind, size_t first, size_t end) {
    memcpy(rtk_column_at(&kind->previous, first), rtk_column_at(&kind->rows, first),
           (end - first) * kind->type->size);
}

static void copy_share(void *data, uint32_t job) {
    const rtk_kind *kind = data;
    copy_rows(kind, kind->rows.count * job / COPY_JOBS, kind->rows.count * (job + 1) / COPY_JOBS);
}

bool rtk_previous_capture(const rtk_world *world, rtk_kind *kind, bool shown, rtk_error *error) {
    kind->has_previous = false;
    kind->first_newcomer = SIZE_MAX;
    /* A trait's past moves on too, even in a tick that changes none of its members. */
    for (size_t i = 0; kind->memberships.count && i < world->traits.count; i++)
        world->traits.items[i]->copy.has_previous = false;
    if (!kind->keeps_previous || !shown || !kind->rows.count) return true;

    if (!rtk_column_reserve(&world->desc.allocator, &kind->previous, kind->rows.count) ||
        !rtk_column_reserve(&world->desc.allocator, &kind->teleported, kind->rows.count))
        return rtk_fail_memory(error, "the previous tick");
    kind->previous.count = kind->teleported.count = kind->rows.count;
    memset(kind->teleported.items, 0, kind->rows.count);
    kind->has_previous = true;

    rtk_world_run(world, copy_share, kind, COPY_JOBS, kind->rows.count / COPIES_PER_UPDATE);
    return true;
}

/* No lock is needed, since a row belongs to one task. */
void rtk_teleport_(rtk_task_ *task, uint32_t row) {
    if (task->kind->has_previous) task->kind->teleported.items[row] = 1;
}

void rtk_previous_apply_teleports(const rtk_kind *kind) {
    assert(kind->has_previous);
    const char *flags = kind->teleported.items;
    for (size_t row = 0; row < kind->rows.count; row++) {
        const char *found = memchr(flags + row, 1, kind->rows.count - row);
        if (!found) return;
        row = (size_t)(found - flags);
        copy_rows(kind, row, row + 1);
    }
}

/* Later phases would move a step's newcomers out of the last rows, so those count as having jumped. */
void rtk_previous_note_newcomer(const rtk_world *world, rtk_kind *kind) {
    const size_t row = kind->rows.count - 1;
    if (!world->alone.is_step)
        kind->first_newcomer = RTK_MIN(kind->first_newcomer, row);
    else if (kind->has_previous)
        kind->teleported.items[row] = 1;
}

void rtk_previous_fill_newcomers(const rtk_kind *kind, size_t first_row) {
    const size_t first = RTK_MAX(first_row, kind->first_newcomer);
    if (kind->has_previous && first < kind->rows.count) copy_rows(kind, first, kind->rows.count);
}

static void set_aside(rtk_kind *kind) {
    kind->before_detour.has_previous = kind->has_previous;
    kind->before_detour.first_newcomer = kind->first_newcomer;
    kind->has_previous = false;
}

/* The counts differ if the way back has failed, or if the rules are not deterministic. */
static void take_up_again(rtk_kind *kind) {
    kind->has_previous = kind->before_detour.has_previous && kind->previous.count == kind->rows.count;
    kind->first_newcomer = kind->before_detour.first_newcomer;
}

void rtk_previous_note_detour(void *state, bool begins) {
    rtk_world *world = state;
    assert(begins || world->detours > 0);
    const bool is_outermost = begins ? world->detours++ == 0 : --world->detours == 0;
    if (!is_outermost) return;

    uint32_t number;
    for (rtk_number_set kinds = world->kinds_with_previous; rtk_set_take(&kinds, &number);)
        (begins ? set_aside : take_up_again)(world->kinds.items[number]);
}
