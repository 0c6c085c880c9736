/* Reading and changing a world between ticks. */
#include "world/world.h"

bool rtk_world_settle(rtk_world *world, rtk_error *error) {
    if (world->mistake.status == RTK_OK) return true;
    rtk_fail_with(error, &world->mistake);
    world->mistake.status = RTK_OK;
    world->spawn_was_refused = false;
    return false;
}

void rtk_world_fail(rtk_world *world, const char *format, ...) {
    if (!rtk_world_outside_update(world)) return;
    va_list arguments;
    va_start(arguments, format);
    const rtk_error mistake = rtk_make_error(RTK_ERROR_DATA, format, arguments);
    va_end(arguments);
    rtk_fail_with(rtk_world_mistake(world), &mistake);
}

bool rtk_world_outside_update(rtk_world *world) {
    if (world->updating) atomic_store(&world->changed_in_update, true);
    return !world->updating;
}

rtk_kind *rtk_world_find_kind(const rtk_world *world, const rtk_type *type) {
    return rtk_kind_map_find(&world->kinds_by_type, (uintptr_t)type);
}

rtk_kind *rtk_world_kind_of(const rtk_world *world, rtk_entity entity) {
    return rtk_kind_map_find(&world->kinds_by_tag, rtk_tag_of(entity));
}

size_t rtk_world_admit(const rtk_world *world, rtk_kind *kind, size_t count) {
    const size_t room = kind->maximum - RTK_MIN((size_t)kind->maximum, kind->rows.count);
    if (!kind->has_maximum || count <= room) return count;
    kind->overflow += count - room;
    if (!kind->overflow_reported) {
        rtk_tell(&world->desc.reporter, RTK_ERROR_LIMIT,
                 "tick %" PRId64 ": %s is at its maximum of %" PRIu32 ", so spawns are being dropped",
                 world->header.tick, kind->type->name, kind->maximum);
    }
    kind->overflow_reported = true;
    return room;
}

static bool is_open(rtk_world *world) { return rtk_world_outside_update(world) && !world->loading; }

static rtk_kind *open_kind(rtk_world *world, const rtk_type *type) {
    if (!is_open(world)) return NULL;
    rtk_kind *kind = rtk_world_find_kind(world, type);
    if (!kind)
        rtk_fail(rtk_world_mistake(world), RTK_ERROR_MISUSE, "%s was never added to the world", type->name);
    return kind;
}

/* A timeline can repeat only what its events do, so the next seek would lose any other change. */
static bool begin_change(rtk_world *world, rtk_kind *kind, const char *call, const rtk_type *type) {
    if (world->timelines && !world->in_event)
        return rtk_fail(rtk_world_mistake(world), RTK_ERROR_MISUSE,
                        "%s of %s was refused: a world that has a timeline can be changed only by an event",
                        call, type->name);
    rtk_world_note_change(world, kind);
    return true;
}

static bool is_mortal(rtk_world *world, const rtk_kind *kind, const rtk_type *type) {
    return (kind->role == RTK_ROLE_KIND && kind->type == type) ||
           rtk_fail(rtk_world_mistake(world), RTK_ERROR_MISUSE,
                    "%s was not added as a kind, so it cannot be spawned or destroyed", type->name);
}

static bool holds(const rtk_column *column, const void *pointer) {
    return (uintptr_t)pointer - (uintptr_t)column->items < column->count * column->type->size;
}

/* For a spawn that is dropped. Between ticks, nothing else uses the back buffer. */
static void *spare_row(rtk_world *world, rtk_kind *kind) {
    if (rtk_column_reserve(&world->desc.allocator, &kind->back, 1))
        return memset(kind->back.items, 0, kind->type->size);
    rtk_fail_memory(rtk_world_mistake(world), kind->type->name);
    return kind->type->scrap_;
}

/* An entity that was spawned directly has no previous state but the one that its spawner gives it. */
static void give_previous(const rtk_kind *kind, size_t first) {
    first = RTK_MAX(first, kind->first_newcomer);
    if (kind->has_previous && first < kind->rows.count)
        memcpy(rtk_column_at(&kind->previous, first), rtk_column_at(&kind->rows, first),
               (kind->rows.count - first) * kind->type->size);
}

void *rtk_world_spawn_(rtk_world *world, const rtk_type *type, rtk_entity *entity) {
    rtk_kind *kind = open_kind(world, type);
    if (entity) *entity = (rtk_entity){0};
    if (!kind || !is_mortal(world, kind, type)) return type->scrap_;
    if (!begin_change(world, kind, "rtk_world_spawn", type)) {
        world->spawn_was_refused = true;
        return type->scrap_;
    }
    if (!rtk_world_admit(world, kind, 1)) return spare_row(world, kind);
    /* `entity` may point into this very kind, which growing would move. */
    const rtk_column *home = holds(&kind->rows, entity) ? &kind->rows : NULL;
    for (size_t i = 0; i < kind->parts.count; i++)
        home = holds(&kind->parts.items[i], entity) ? &kind->parts.items[i] : home;
    const size_t offset = home ? (size_t)((char *)entity - home->items) : 0;
    if (!rtk_kind_reserve(&world->desc.allocator, kind, 1, rtk_world_mistake(world))) return type->scrap_;
    kind->first_newcomer = RTK_MIN(kind->first_newcomer, kind->rows.count);
    const rtk_entity added = rtk_kind_add(kind, NULL);
    if (entity) memcpy(home ? (void *)(home->items + offset) : entity, &added, sizeof added);
    return rtk_column_at(&kind->rows, kind->rows.count - 1);
}

void rtk_world_remove(rtk_world *world, rtk_entity entity) {
    rtk_kind *kind = is_open(world) ? rtk_world_kind_of(world, entity) : NULL;
    const uint32_t row = kind ? rtk_kind_row(kind, entity) : RTK_NO_ROW_;
    if (row >= RTK_NO_ROW_ || !is_mortal(world, kind, kind->type) ||
        !begin_change(world, kind, "rtk_world_remove", kind->type))
        return;
    give_previous(kind, kind->rows.count - 1);
    rtk_kind_remove(kind, row);
}

static void *find_row(rtk_world *world, const rtk_type *type, rtk_entity entity, bool to_change) {
    rtk_kind *kind = open_kind(world, type);
    const uint32_t row = kind ? rtk_kind_row(kind, entity) : RTK_NO_ROW_;
    if (row >= RTK_NO_ROW_) {
        /* After a mistake the caller must live to see it reported, even if it was sure of the entity. */
        const bool was_misled = entity.generation ? !kind || world->mistake.status != RTK_OK
                                                  : to_change && world->spawn_was_refused && !world->in_event;
        return was_misled ? type->scrap_ : NULL;
    }
    if (to_change && !begin_change(world, kind, "rtk_world_edit", type)) return type->scrap_;
    return rtk_column_at(rtk_kind_column(kind, type), row);
}

void *rtk_world_edit_(rtk_world *world, const rtk_type *type, rtk_entity entity) {
    return find_row(world, type, entity, true);
}

const void *rtk_world_get_(rtk_world *world, const rtk_type *type, rtk_entity entity) {
    return find_row(world, type, entity, false);
}

static rtk_kind *open_global(rtk_world *world, const rtk_type *type, bool to_change) {
    rtk_kind *kind = open_kind(world, type);
    if (!kind) return NULL;
    if (kind->role == RTK_ROLE_GLOBAL || (kind->role == RTK_ROLE_CONSTANT && !to_change))
        return kind->rows.count ? kind : NULL;
    rtk_fail(rtk_world_mistake(world), RTK_ERROR_MISUSE, "%s was not added as a global", type->name);
    return NULL;
}

void *rtk_world_edit_global_(rtk_world *world, const rtk_type *type) {
    rtk_kind *kind = open_global(world, type, true);
    if (!kind || !begin_change(world, kind, "rtk_world_edit_global", type)) return type->scrap_;
    return rtk_kind_column(kind, type)->items;
}

const void *rtk_world_global_(rtk_world *world, const rtk_type *type) {
    rtk_kind *kind = open_global(world, type, false);
    return kind ? rtk_kind_column(kind, type)->items : type->scrap_;
}

rtk_view_ rtk_world_view_(rtk_world *world, const rtk_type *type) {
    rtk_kind *kind = open_kind(world, type);
    if (!kind) return (rtk_view_){.rows = type->scrap_};
    return (rtk_view_){.rows = rtk_column_rows(rtk_kind_column(kind, type)),
                       .entities = rtk_column_handles(&kind->handles),
                       .count = (uint32_t)kind->rows.count,
                       .overflow = kind->overflow};
}

const void *rtk_world_previous_(rtk_world *world, const rtk_type *type) {
    const rtk_kind *kind = open_kind(world, type);
    if (!kind || !kind->has_previous || kind->type != type) return rtk_world_view_(world, type).rows;
    give_previous(kind, 0);
    return kind->previous.items;
}

void rtk_world_emit_(rtk_world *world, const rtk_type *type, uint64_t key, const void *value) {
    if (!is_open(world)) return;
    if (world->step)
        rtk_step_emit_(world->step, type, key, value);
    else
        rtk_fail(rtk_world_mistake(world), RTK_ERROR_MISUSE, "%s was emitted outside an event", type->name);
}

rtk_rng rtk_world_rng(const rtk_world *world, uint64_t key) {
    return rtk_rng_split(rtk_rng_split(rtk_mix(~world->header.seed), (uint64_t)world->header.tick), key);
}
