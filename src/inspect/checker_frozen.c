/* The trial finds a changed byte by comparing with a snapshot. To name its writer, the tick then runs again
 * one entity at a time, with a look at that byte after each call.
 *
 * Queries give pointers into a grid's sorted copy of the rows, so that copy is frozen too. Of a lattice, only
 * the copy is. */
#include "inspect/checker_frozen.h"

#include "inspect/naming.h"
#include "state/compare.h"
#include "state/leaves.h"
#include "state/regions.h"
#include "state/sim.h"
#include "world/grid.h"
#include "world/lattice.h"

#include <stdio.h>

/* Finding the byte. */

static void check_row(rtk_checker *checker, uint32_t region, size_t row, const uint8_t *frozen,
                      const uint8_t *live) {
    rtk_frozen_write *write = &checker->frozen_write;
    if (write->column) return;
    const rtk_type *type = rtk_sim_region(checker->sim, region).type;
    const size_t offset = rtk_first_difference(type, 0, frozen, live, type->size);
    if (offset == type->size) return;

    write->column = checker->world->regions.items[region].column;
    write->offset = row * type->size + offset;

    rtk_leaf leaf = {RTK_U8, offset};
    if (!rtk_type_is_opaque(type)) rtk_type_locate(type, offset, &leaf, NULL, 0);
    rtk_place place = rtk_place_in(checker->sim, region);
    place.offset = leaf.offset;
    rtk_place_bind(checker->sim, &place, row);
    rtk_place_text(checker->sim, &place, write->place);
    rtk_value_text(rtk_value_load(leaf.scalar, frozen + leaf.offset), write->old_value);
    rtk_value_text(rtk_value_load(leaf.scalar, live + leaf.offset), write->new_value);
}

static void check_rows(rtk_checker *checker, uint32_t region, const rtk_region *frozen) {
    const uint8_t *frozen_rows = frozen->data;
    const uint8_t *live_rows = rtk_sim_region(checker->sim, region).data;
    if (!frozen->size || memcmp(frozen_rows, live_rows, frozen->size) == 0) return;

    const size_t row_size = frozen->type->size;
    for (size_t row = 0; row < frozen->size / row_size; row++)
        check_row(checker, region, row, frozen_rows + row * row_size, live_rows + row * row_size);
}

static void check_grid_copy(rtk_checker *checker, uint32_t region, const rtk_region *frozen) {
    const rtk_kind *kind = rtk_world_find_kind(checker->world, frozen->type);
    if (!kind || !kind->grid || kind->copy_is_stale || kind->type != frozen->type) return;

    const size_t row_size = frozen->type->size;
    const size_t row_count = frozen->size / row_size;
    for (size_t i = 0; i < row_count; i++) {
        const size_t row = kind->grid->order[i];
        const uint8_t *frozen_row = (const uint8_t *)frozen->data + row * row_size;
        const uint8_t *copy = (const uint8_t *)kind->grid->rows + i * row_size;
        if (memcmp(frozen_row, copy, row_size) != 0) check_row(checker, region, row, frozen_row, copy);
    }
}

static const uint8_t *frozen_cell(const rtk_lattice *lattice, size_t row) {
    const size_t line = row / lattice->shape.width, height = lattice->shape.height;
    return (const uint8_t *)rtk_lattice_frozen(lattice, (int32_t)(row % lattice->shape.width),
                                               (int32_t)(line % height), (int32_t)(line / height));
}

static void check_lattice_copy(rtk_checker *checker, uint32_t region, const rtk_region *frozen) {
    const rtk_lattice *lattice = checker->world->regions.items[region].kind->lattice;
    const size_t size = frozen->type->size, width = lattice->shape.width;
    const uint8_t *cells = frozen->data;

    for (size_t first = 0; first * size < frozen->size; first += width) {
        if (memcmp(cells + first * size, frozen_cell(lattice, first), width * size) == 0) continue;
        for (size_t row = first; row < first + width; row++)
            check_row(checker, region, row, cells + row * size, frozen_cell(lattice, row));
    }
}

void rtk_checker_check_frozen(rtk_checker *checker, const rtk_phase *phase, const rtk_snapshot *frozen,
                              rtk_stage since) {
    assert(since == RTK_INDEXED || since == RTK_DELIVERING);
    if (checker->frozen_write.column) return;
    checker->frozen_write.phase = phase;
    checker->frozen_write.stage = since;

    /* Region 0 is the header, whose tick has moved on. */
    for (uint32_t i = 1; i < checker->world->regions.count; i++) {
        const rtk_role role = checker->world->regions.items[i].role;
        const rtk_region *region = &frozen->regions.items[i];
        if (since == RTK_DELIVERING) {
            if (role == RTK_ROLE_GLOBAL) check_rows(checker, i, region);
        } else if (role == RTK_ROLE_LATTICE) {
            check_lattice_copy(checker, i, region);
        } else {
            check_rows(checker, i, region);
            check_grid_copy(checker, i, region);
        }
    }
}

/* Naming its writer. */

typedef struct {
    const rtk_checker *checker;
    const uint8_t *byte;         /* NULL except during the stage in which it changes */
    const uint8_t *byte_in_grid; /* the same as `byte` if no grid has a copy */
    uint8_t frozen_value;
    bool has_writer;
    char writer[2 * RTK_PLACE_TEXT];
} watchpoint;

/* NULL if no grid has a copy of the byte. */
static const uint8_t *find_in_grid(const rtk_world *world, const rtk_frozen_write *write) {
    const rtk_column *column = write->column;
    const rtk_kind *kind = rtk_world_find_kind(world, column->type);
    if (write->stage != RTK_INDEXED || !kind || !kind->grid || kind->copy_is_stale || column != &kind->rows)
        return NULL;

    const size_t row_size = column->type->size;
    for (size_t i = 0; i < column->count; i++)
        if (kind->grid->order[i] == write->offset / row_size)
            return (const uint8_t *)kind->grid->rows + i * row_size + write->offset % row_size;
    return NULL;
}

static void set_watchpoint(void *user, const rtk_phase *phase, rtk_stage stage) {
    watchpoint *watch = user;
    const rtk_frozen_write *write = &watch->checker->frozen_write;
    const rtk_column *column = write->column;
    watch->byte = NULL;
    if (watch->has_writer || phase != write->phase || stage != write->stage) return;
    if (write->offset >= column->count * column->type->size) return;

    const rtk_kind *kind = rtk_world_find_kind(watch->checker->world, column->type);
    const size_t size = column->type->size;
    watch->byte = kind && kind->lattice
                      ? frozen_cell(kind->lattice, write->offset / size) + write->offset % size
                      : (const uint8_t *)column->items + write->offset;
    watch->frozen_value = *watch->byte;
    const uint8_t *copy = find_in_grid(watch->checker->world, write);
    watch->byte_in_grid = copy ? copy : watch->byte;
}

static void check_watchpoint(void *user, rtk_call *call) {
    watchpoint *watch = user;
    if (!watch->byte) return;
    if (*watch->byte == watch->frozen_value && *watch->byte_in_grid == watch->frozen_value) return;

    char entity[RTK_PLACE_TEXT];
    rtk_entity_name(watch->checker->sim, rtk_call_entity(call), entity);
    snprintf(watch->writer, sizeof watch->writer, "the %s %s, for %s,", call->channel ? "handler" : "system",
             watch->checker->world->callables.items[call->callable].name, entity);
    watch->byte = NULL;
    watch->has_writer = true;
}

void rtk_checker_report_frozen_write(rtk_checker *checker, const rtk_step *step) {
    const rtk_frozen_write *write = &checker->frozen_write;
    assert(write->column);

    watchpoint watch = {.checker = checker, .writer = "a system"};
    const rtk_probe probe = {.one_by_one = true,
                             .needs_frozen_rows = true,
                             .after = check_watchpoint,
                             .stage_reached = set_watchpoint,
                             .user = &watch};
    const rtk_probe *usual_probe = checker->world->probe;
    checker->world->probe = &probe;
    rtk_sim_step(checker->sim, NULL, step);
    checker->world->probe = usual_probe;

    rtk_fail(rtk_checker_finding(checker), RTK_ERROR_DIVERGENCE,
             "tick %" PRId64 ", phase %s: %s writes to the frozen world: %s went from %s to %s",
             checker->tick, write->phase->name, watch.writer, write->place, write->old_value,
             write->new_value);
}
