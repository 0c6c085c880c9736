/* Reading and changing a world between ticks, or from a step. These calls return no status. A mistake is kept
 * in the world, to be reported by the event or step that made it, or else by the next tick or event, and the
 * caller gets the type's scrap value, so that it needs no check for NULL. */
#include "world/lattice.h"
#include "world/previous.h"
#include "world/trait.h"

/* Checks. */

static bool is_accessible(rtk_world *world) { return rtk_world_outside_update(world) && !world->loading; }

static rtk_kind *access_kind(rtk_world *world, const rtk_type *type) {
    if (!is_accessible(world)) return NULL;
    rtk_kind *kind = rtk_world_find_kind(world, type);
    if (!kind)
        rtk_fail(rtk_world_mistake(world), RTK_ERROR_MISUSE, "%s was never added to the world", type->name);
    return kind;
}

static const char *lone_call_noun(const rtk_world *world) { return world->alone.is_step ? "step" : "event"; }

/* For a call whose result would tell of the type's state. `kind` may be NULL. */
static rtk_kind *unless_hidden(rtk_world *world, rtk_kind *kind, const char *verb, const rtk_type *type) {
    if (!world->alone.name || !rtk_is_hidden(kind)) return kind;
    rtk_fail(rtk_world_mistake(world), RTK_ERROR_MISUSE, "the %s %s %s %s, %s", lone_call_noun(world),
             world->alone.name, verb, type->name, rtk_why_hidden(kind));
    return NULL;
}

/* For a call that gives a pointer to write through, since it could be read through too. */
static rtk_kind *unless_hidden_from_edits(rtk_world *world, rtk_kind *kind, const rtk_type *type) {
    if (!world->alone.name || !rtk_is_hidden(kind)) return kind;
    rtk_fail(rtk_world_mistake(world), RTK_ERROR_MISUSE,
             "the %s %s edits %s, %s; spawn a cosmetic entity instead, and let its rules make the change",
             lone_call_noun(world), world->alone.name, type->name, rtk_why_hidden(kind));
    return NULL;
}

/* How many of a trait's members the caller sees. `kind` may be NULL. */
static size_t visible_members(const rtk_world *world, rtk_kind *kind) {
    if (!kind) return 0;
    return world->alone.name ? rtk_ordinary_member_count(kind) : rtk_member_count(kind);
}

/* A timeline can repeat only what its ticks and events do, so the next seek would lose any other change. */
static bool begin_change(rtk_world *world, rtk_kind *kind, const char *call, const rtk_type *type) {
    if (world->timelines && !world->alone.name)
        return rtk_fail(
            rtk_world_mistake(world), RTK_ERROR_MISUSE,
            "%s of %s was refused: a world that has a timeline can be changed only by an event or a step",
            call, type->name);

    rtk_world_note_change(world, kind);
    return true;
}

static bool can_spawn_and_remove(rtk_world *world, const rtk_kind *kind, const rtk_type *type) {
    if (kind->role == RTK_ROLE_KIND && kind->type == type) return true;
    return rtk_fail(rtk_world_mistake(world), RTK_ERROR_MISUSE,
                    "%s was not added as a kind, so it cannot be spawned or destroyed", type->name);
}

/* Spawning and removing. */

static bool column_holds(const rtk_column *column, const void *pointer) {
    return (uintptr_t)pointer - (uintptr_t)column->items < column->count * column->type->size;
}

/* The kind's rows or part that `pointer` points into, or NULL. */
static const rtk_column *column_holding(const rtk_kind *kind, const void *pointer) {
    for (size_t i = 0; i < kind->parts.count; i++)
        if (column_holds(&kind->parts.items[i], pointer)) return &kind->parts.items[i];
    return column_holds(&kind->rows, pointer) ? &kind->rows : NULL;
}

/* For a spawn that is dropped. Outside a phase of systems, nothing else uses the back buffer. */
static void *spare_row(rtk_world *world, rtk_kind *kind) {
    if (rtk_column_reserve(&world->desc.allocator, &kind->back, 1))
        return memset(kind->back.items, 0, kind->type->size);

    rtk_fail_memory(rtk_world_mistake(world), kind->type->name);
    return kind->type->scrap_;
}

static void *refuse_spawn(rtk_world *world, const rtk_type *type) {
    if (!world->updating) world->spawn_was_refused = world->mistake.status != RTK_OK;
    return type->scrap_;
}

/* Gives the new row, and stores its handle in `*entity` unless that is NULL. */
static void *add_row(rtk_world *world, rtk_kind *kind, rtk_entity *entity) {
    /* `entity` may point into this very kind, which growing would move. */
    const rtk_column *holder = column_holding(kind, entity);
    const size_t offset = holder ? (size_t)((char *)entity - holder->items) : 0;
    if (!rtk_kind_reserve(&world->desc.allocator, kind, 1, rtk_world_mistake(world)))
        return refuse_spawn(world, kind->type);
    void *destination = holder ? (void *)(holder->items + offset) : entity;

    const rtk_entity added = rtk_kind_add(kind, NULL);
    rtk_previous_note_newcomer(world, kind);
    if (destination) memcpy(destination, &added, sizeof added);
    rtk_traits_lend(world, kind, (uint32_t)kind->rows.count - 1, 1, true);
    return rtk_column_at(&kind->rows, kind->rows.count - 1);
}

void *rtk_world_spawn_(rtk_world *world, const rtk_type *type, rtk_entity *entity) {
    rtk_kind *kind = access_kind(world, type);
    if (entity) {
        *entity = (rtk_entity){0};
        kind = unless_hidden(world, kind, "asks for the handle of a new", type);
    }
    if (!kind || !can_spawn_and_remove(world, kind, type) ||
        !begin_change(world, kind, "rtk_world_spawn", type))
        return refuse_spawn(world, type);

    return rtk_world_admit(world, kind, 1) ? add_row(world, kind, entity) : spare_row(world, kind);
}

void rtk_world_remove(rtk_world *world, rtk_entity entity) {
    if (!is_accessible(world)) return;
    rtk_kind *kind = rtk_world_kind_of(world, entity);
    const uint32_t row = kind ? rtk_kind_row(kind, entity) : RTK_NO_ROW_;
    if (row >= RTK_NO_ROW_) return;
    if (!can_spawn_and_remove(world, kind, kind->type) ||
        !begin_change(world, kind, "rtk_world_remove", kind->type))
        return;

    /* The last row is about to move, and may so leave the newcomers. */
    rtk_previous_fill_newcomers(kind, kind->rows.count - 1);
    rtk_kind_remove(kind, row);
}

/* Reading and editing. */

/* Whether a mistake may be why an entity was not found. The caller must then live to see the mistake
 * reported, even if it was sure of the entity. `kind` is NULL if the type is unknown. */
static bool is_missing_by_mistake(const rtk_world *world, const rtk_kind *kind, rtk_entity entity,
                                  bool will_change) {
    if (!kind) return true;
    if (world->mistake.status == RTK_OK) return false;
    if (entity.generation || !world->started) return true;

    /* A refused spawn gives nobody as its handle. But drawing often looks up nobody, and expects NULL. */
    return world->spawn_was_refused && (will_change || world->alone.name);
}

/* Call this after begin_change(), for one row or for all. */
static void lend_rows(rtk_world *world, rtk_kind *kind, uint32_t first, uint32_t count) {
    kind->order_version++; /* in step with the kind's version, since an edit moves no entity */
    if (!kind->lattice)
        rtk_traits_lend(world, kind, first, count, false);
    else if (count == 1)
        rtk_lattice_note_change(kind->lattice, first);
    else
        rtk_lattice_note_all_changed(kind->lattice);
}

static void *access_row(rtk_world *world, const rtk_type *type, rtk_entity entity, bool will_change) {
    rtk_kind *kind = access_kind(world, type);
    kind = will_change ? unless_hidden_from_edits(world, kind, type)
                       : unless_hidden(world, kind, "looks up", type);

    for (size_t i = 0, count = visible_members(world, kind); i < count; i++) {
        const rtk_member member = rtk_member_at(kind, i);
        const uint32_t row = rtk_kind_row(member.kind, entity);
        if (row >= RTK_NO_ROW_) continue;

        if (will_change && !begin_change(world, member.kind, "rtk_world_edit", type)) return type->scrap_;
        if (will_change) lend_rows(world, member.kind, row, 1);
        const rtk_column *column = rtk_kind_column(member.kind, kind->trait ? member.holder : type);
        return (char *)rtk_column_at(column, row) + member.offset;
    }
    return is_missing_by_mistake(world, kind, entity, will_change) ? type->scrap_ : NULL;
}

void *rtk_world_edit_(rtk_world *world, const rtk_type *type, rtk_entity entity) {
    return access_row(world, type, entity, true);
}

const void *rtk_world_get_(rtk_world *world, const rtk_type *type, rtk_entity entity) {
    return access_row(world, type, entity, false);
}

void *rtk_world_edit_rows_(rtk_world *world, const rtk_type *type, uint32_t *count) {
    *count = 0;
    rtk_kind *kind = unless_hidden_from_edits(world, access_kind(world, type), type);
    if (!kind) return type->scrap_;
    if (kind->trait || kind->role == RTK_ROLE_CONSTANT) {
        rtk_fail(rtk_world_mistake(world), RTK_ERROR_MISUSE, "rtk_world_edit_rows of %s was refused: %s",
                 type->name,
                 kind->trait ? "its rows are a copy; edit those of each kind" : "it is a constant");
        return type->scrap_;
    }
    if (!begin_change(world, kind, "rtk_world_edit_rows", type) || !kind->rows.count) return type->scrap_;

    *count = (uint32_t)kind->rows.count;
    lend_rows(world, kind, 0, *count);
    return rtk_kind_column(kind, type)->items;
}

void *rtk_world_cell_(rtk_world *world, const rtk_type *type, bool will_change, int32_t x, int32_t y,
                      int32_t z) {
    const rtk_kind *kind = access_kind(world, type);
    if (kind && kind->lattice && kind->rows.count)
        return access_row(world, type,
                          rtk_cell_handle_(kind->tag, rtk_lattice_row_(&kind->lattice->view, x, y, z)),
                          will_change);

    if (kind)
        rtk_fail(rtk_world_mistake(world), RTK_ERROR_MISUSE, "%s was not added as a lattice", type->name);
    return type->scrap_;
}

static rtk_kind *access_global(rtk_world *world, const rtk_type *type, bool will_change) {
    rtk_kind *kind = access_kind(world, type);
    kind =
        will_change ? unless_hidden_from_edits(world, kind, type) : unless_hidden(world, kind, "reads", type);
    if (!kind) return NULL;
    if (kind->role == RTK_ROLE_GLOBAL || (kind->role == RTK_ROLE_CONSTANT && !will_change))
        return kind->rows.count ? kind : NULL;

    rtk_fail(rtk_world_mistake(world), RTK_ERROR_MISUSE, "%s was not added as a global", type->name);
    return NULL;
}

void *rtk_world_edit_global_(rtk_world *world, const rtk_type *type) {
    rtk_kind *kind = access_global(world, type, true);
    if (!kind || !begin_change(world, kind, "rtk_world_edit_global", type)) return type->scrap_;

    lend_rows(world, kind, 0, 1);
    return rtk_kind_column(kind, type)->items;
}

const void *rtk_world_global_(rtk_world *world, const rtk_type *type) {
    rtk_kind *kind = access_global(world, type, false);
    return kind ? rtk_kind_column(kind, type)->items : type->scrap_;
}

static rtk_kind *access_all(rtk_world *world, const rtk_type *type) {
    return unless_hidden(world, access_kind(world, type), "reads", type);
}

/* As access_all(), and a trait's copy has the right handles. */
static rtk_kind *access_handles(rtk_world *world, const rtk_type *type) {
    rtk_kind *kind = access_all(world, type);
    if (!kind || !kind->trait ||
        rtk_trait_gather(&world->desc.allocator, kind->trait, visible_members(world, kind)))
        return kind;

    rtk_fail_memory(rtk_world_mistake(world), type->name);
    return NULL;
}

/* And the right rows too. */
static rtk_kind *access_rows(rtk_world *world, const rtk_type *type) {
    rtk_kind *kind = access_handles(world, type);
    if (kind && kind->trait) rtk_trait_copy_loans(kind->trait);
    return kind;
}

static rtk_census_ take_census(rtk_kind *kind, size_t member_count) {
    rtk_census_ census = {0};
    for (size_t i = 0; i < member_count; i++) {
        const rtk_kind *member = rtk_member_at(kind, i).kind;
        census.count += (uint32_t)member->rows.count;
        census.overflow += member->overflow;
    }
    return census;
}

rtk_census_ rtk_world_census_(rtk_world *world, const rtk_type *type) {
    rtk_kind *kind = access_all(world, type);
    return take_census(kind, visible_members(world, kind));
}

const void *rtk_world_rows_(rtk_world *world, const rtk_type *type) {
    rtk_kind *kind = access_rows(world, type);
    return kind ? rtk_column_rows(rtk_kind_column(kind, type)) : type->scrap_;
}

const rtk_entity *rtk_world_entities_(rtk_world *world, const rtk_type *type) {
    static const rtk_entity nobody;
    const rtk_kind *kind = access_handles(world, type);
    return kind ? rtk_column_handles(&kind->handles) : &nobody;
}

/* Drawing. */

void rtk_world_teleport(rtk_world *world, rtk_entity entity) {
    const rtk_kind *kind = is_accessible(world) ? rtk_world_kind_of(world, entity) : NULL;
    const uint32_t row = kind && kind->has_previous ? rtk_kind_row(kind, entity) : RTK_NO_ROW_;
    if (row >= RTK_NO_ROW_) return;

    kind->teleported.items[row] = 1;
    world->has_teleports = true;
}

/* This waits until someone looks, so that the entity may be moved before or after rtk_world_teleport(). */
static void apply_teleports(rtk_world *world) {
    rtk_kind *kind;
    for (size_t i = 0; (kind = rtk_kind_or_trait_at(world, i)); i++)
        if (kind->trait)
            kind->has_previous = false;
        else if (kind->has_previous)
            rtk_previous_apply_teleports(kind);
    world->has_teleports = false;
}

const void *rtk_world_previous_(rtk_world *world, const rtk_type *type) {
    rtk_kind *kind = access_rows(world, type);
    if (!kind) return type->scrap_;
    if (world->alone.is_step) {
        rtk_fail(rtk_world_mistake(world), RTK_ERROR_MISUSE,
                 "the step %s reads the previous %s, which is only for drawing", world->alone.name,
                 type->name);
        return rtk_column_rows(rtk_kind_column(kind, type));
    }
    if (world->has_teleports) apply_teleports(world);

    if (!kind->trait) {
        rtk_previous_fill_newcomers(kind, 0);
    } else if (!kind->has_previous) {
        for (size_t i = 0; i < rtk_member_count(kind); i++)
            rtk_previous_fill_newcomers(rtk_member_at(kind, i).kind, 0);
        if (!rtk_trait_gather_previous(&world->desc.allocator, kind->trait))
            rtk_fail_memory(rtk_world_mistake(world), type->name);
    }
    return rtk_column_rows(kind->has_previous && kind->type == type ? &kind->previous
                                                                    : rtk_kind_column(kind, type));
}

/* Appends a kind's rows to `order`, by slot. In that order's numbering they begin at `first_row`. */
static void list_by_slot(const rtk_kind *kind, uint32_t *order, uint32_t first_row) {
    uint32_t count = 0;
    for (size_t slot = 0; slot < kind->slots.count && count < kind->rows.count; slot++)
        if (kind->slots.items[slot].row < RTK_NO_ROW_)
            order[first_row + count++] = first_row + kind->slots.items[slot].row;

    /* A constant or a lattice has no slots. */
    for (; count < kind->rows.count; count++) order[first_row + count] = first_row + count;
}

/* Of all members, whoever asks. NULL after noting a mistake. */
static const uint32_t *stable_order(rtk_world *world, rtk_kind *kind) {
    if (kind->order_version == rtk_kind_version(kind)) return kind->order.items;
    if (!rtk_array_reserve(&world->desc.allocator, &kind->order,
                           take_census(kind, rtk_member_count(kind)).count)) {
        rtk_fail_memory(rtk_world_mistake(world), kind->type->name);
        return NULL;
    }

    uint32_t first_row = 0;
    for (size_t i = 0; i < rtk_member_count(kind); i++) {
        const rtk_kind *member = rtk_member_at(kind, i).kind;
        list_by_slot(member, kind->order.items, first_row);
        first_row += (uint32_t)member->rows.count;
    }
    kind->order_version = rtk_kind_version(kind);
    return kind->order.items;
}

uint32_t rtk_world_stable_row_(rtk_world *world, const rtk_type *type, uint32_t index) {
    rtk_kind *kind = access_all(world, type);
    if (!kind) return index;

    const size_t count =
        kind->trait ? take_census(kind, visible_members(world, kind)).count : kind->rows.count;
    const uint32_t *order = index < count ? stable_order(world, kind) : NULL;
    return order ? order[index] : index;
}

/* Effects and random numbers. */

void rtk_world_emit_(rtk_world *world, const rtk_type *type, uint64_t key, const void *value) {
    if (!is_accessible(world)) return;
    if (world->step)
        rtk_step_emit_(world->step, type, key, value);
    else
        rtk_fail(rtk_world_mistake(world), RTK_ERROR_MISUSE, "%s was emitted outside an event or a step",
                 type->name);
}

rtk_rng rtk_world_rng(const rtk_world *world, uint64_t key) {
    /* The seed is inverted, so that these streams differ from those of updates. */
    const rtk_rng tick_key = rtk_rng_split(rtk_mix(~world->header.seed), (uint64_t)world->header.tick);
    return rtk_rng_split(tick_key, key);
}
