/* Changing all that a tick's result must not depend on. */
#include "world/grid.h"
#include "world/messages.h"
#include "world/probe.h"

static bool relocate(const rtk_allocator *allocator, rtk_column *column) {
    const size_t size = column->capacity * column->type->size;
    if (!size) return true;
    char *moved = rtk_resize(allocator, NULL, 0, size);
    if (!moved) return false;
    memcpy(moved, column->items, column->count * column->type->size);
    rtk_free(allocator, column->items, size);
    column->items = moved;
    return true;
}

bool rtk_world_relocate(rtk_world *world) {
    const rtk_allocator *allocator = &world->desc.allocator;
    bool fine = true;
    for (size_t i = 0; fine && i < world->kinds.count; i++) {
        rtk_kind *kind = world->kinds.items[i];
        kind->back.count = 0;
        fine = relocate(allocator, &kind->rows) && relocate(allocator, &kind->back) &&
               (!kind->grid || rtk_grid_relocate(allocator, kind->grid));
        for (size_t j = 0; fine && j < kind->parts.count; j++)
            fine = relocate(allocator, &kind->parts.items[j]);
        kind->moved = true;
    }
    return fine;
}

static void poison_spare(const rtk_column *column, size_t used, uint8_t byte) {
    if (column->capacity > used)
        memset(rtk_column_at(column, used), byte, (column->capacity - used) * column->type->size);
}

static void poison_tasks(const rtk_tasks *tasks, uint8_t byte) {
    for (size_t i = 0; i < tasks->count; i++) rtk_queues_poison(&tasks->items[i], byte);
}

void rtk_world_poison(rtk_world *world, uint8_t byte) {
    for (size_t i = 0; i < world->kinds.count; i++) {
        rtk_kind *kind = world->kinds.items[i];
        poison_spare(&kind->rows, kind->rows.count, byte);
        poison_spare(&kind->back, 0, byte);
        for (size_t j = 0; j < kind->parts.count; j++)
            poison_spare(&kind->parts.items[j], kind->rows.count, byte);
        if (kind->grid && kind->grid->rows)
            memset(kind->grid->rows, byte, kind->grid->capacity * kind->type->size);
        for (int round = 0; kind->mailroom && round < RTK_MAX_ROUNDS; round++)
            poison_tasks(&kind->mailroom->rounds[round], byte);
        kind->moved = true;
    }
    for (size_t i = 0; i < world->phases.count; i++)
        for (size_t j = 0; j < world->phases.items[i].groups.count; j++)
            poison_tasks(&world->phases.items[i].groups.items[j].tasks, byte);
}
