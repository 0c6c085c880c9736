#include "world/kind.h"

#include "state/regions.h"

static const rtk_field overflow_field = {.name = "dropped", .scalar = RTK_U64, .size = sizeof(uint64_t)};
static const rtk_type overflow_type = {.name = "overflow",
                                       .size = sizeof(uint64_t),
                                       .alignment = 8,
                                       .fields = &overflow_field,
                                       .field_count = 1};

bool rtk_column_reserve(const rtk_allocator *allocator, rtk_column *column, size_t count) {
    return count <= column->capacity ||
           rtk_array_grow(allocator, &column->items, &column->capacity, count, column->type->size);
}

static void free_column(const rtk_allocator *allocator, const rtk_column *column) {
    if (column->capacity) rtk_free(allocator, column->items, column->capacity * column->type->size);
}

void rtk_kind_init(rtk_kind *kind, const rtk_type *type, rtk_role role) {
    const uint64_t name = rtk_hash_name(type->name);
    const rtk_column rows = {.type = type}, handles = {.type = &rtk_handle_type};
    *kind =
        (rtk_kind){.type = type,
                   .role = role,
                   .tag = {(uint32_t)name & ~(uint32_t)RTK_SLOT_MASK,
                           (uint32_t)(name >> 32) & ~(uint32_t)RTK_GENERATION_MASK},
                   .rows = rows,
                   .handles = handles,
                   .free = handles,
                   .back = rows,
                   .previous = rows,
                   .overflow_column = {.type = &overflow_type, .items = (char *)&kind->overflow, .count = 1},
                   .moved = true};
}

void rtk_kind_free(const rtk_allocator *allocator, rtk_kind *kind) {
    free_column(allocator, &kind->rows);
    free_column(allocator, &kind->handles);
    free_column(allocator, &kind->free);
    free_column(allocator, &kind->back);
    free_column(allocator, &kind->previous);
    for (size_t i = 0; i < kind->parts.count; i++) free_column(allocator, &kind->parts.items[i]);
    rtk_array_free(allocator, &kind->parts);
    rtk_array_free(allocator, &kind->slots);
}

rtk_column *rtk_kind_column(rtk_kind *kind, const rtk_type *type) {
    for (size_t i = 0; i < kind->parts.count; i++)
        if (kind->parts.items[i].type == type) return &kind->parts.items[i];
    return kind->type == type ? &kind->rows : NULL;
}

bool rtk_kind_add_part(const rtk_allocator *allocator, rtk_kind *kind, const rtk_type *type) {
    rtk_column part = {.type = type, .count = kind->rows.count};
    if (!rtk_array_reserve(allocator, &kind->parts, kind->parts.count + 1) ||
        !rtk_column_reserve(allocator, &part, part.count))
        return false;
    if (part.items) memset(part.items, 0, part.count * type->size);
    kind->parts.items[kind->parts.count++] = part;
    return true;
}

/* Any slot may come to be free, so removal never allocates. */
static bool reserve_slots(const rtk_allocator *allocator, rtk_kind *kind, size_t count) {
    return rtk_array_reserve(allocator, &kind->slots, count) &&
           rtk_column_reserve(allocator, &kind->free, count);
}

bool rtk_kind_reserve(const rtk_allocator *allocator, rtk_kind *kind, size_t extra, rtk_error *error) {
    const size_t count = kind->rows.count + extra;
    if (count + kind->retired > RTK_MAX_ENTITIES)
        return rtk_fail(error, RTK_ERROR_LIMIT, "the kind %s cannot have more than %d entities",
                        kind->type->name, RTK_MAX_ENTITIES);
    bool parts_fit = true;
    for (size_t i = 0; i < kind->parts.count; i++)
        parts_fit &= rtk_column_reserve(allocator, &kind->parts.items[i], count);
    return (parts_fit && rtk_column_reserve(allocator, &kind->rows, count) &&
            rtk_column_reserve(allocator, &kind->handles, count) &&
            (!kind->has_previous || rtk_column_reserve(allocator, &kind->previous, count)) &&
            reserve_slots(allocator, kind, count + kind->retired)) ||
           rtk_fail(error, RTK_ERROR_MEMORY, "out of memory for %zu entities of the kind %s", count,
                    kind->type->name);
}

static void append(rtk_column *column, const void *value) {
    void *row = rtk_column_at(column, column->count++);
    if (value)
        rtk_copy_row(row, value, column->type->size);
    else
        memset(row, 0, column->type->size);
}

rtk_entity rtk_kind_add(rtk_kind *kind, const void *value) {
    const rtk_entity entity =
        kind->free.count > kind->retired
            ? rtk_column_handles(&kind->free)[--kind->free.count]
            : (rtk_entity){kind->tag.index | (uint32_t)kind->slots.count++, kind->tag.generation | 1};
    kind->slots.items[entity.index & RTK_SLOT_MASK] =
        (rtk_slot_){(uint32_t)kind->rows.count, entity.generation};
    rtk_column_handles(&kind->handles)[kind->handles.count++] = entity;
    append(&kind->rows, value);
    for (size_t i = 0; i < kind->parts.count; i++) append(&kind->parts.items[i], NULL);
    if (kind->has_previous) append(&kind->previous, value);
    kind->moved = true;
    return entity;
}

static void fill_with_last(rtk_column *column, uint32_t row) {
    if (row != --column->count)
        rtk_copy_row(rtk_column_at(column, row), rtk_column_at(column, column->count), column->type->size);
}

void rtk_kind_remove(rtk_kind *kind, uint32_t row) {
    rtk_entity *handles = rtk_column_handles(&kind->handles), *free = rtk_column_handles(&kind->free);
    const rtk_entity entity = handles[row], last = handles[--kind->handles.count];
    handles[row] = last;
    rtk_slot_ *moved = &kind->slots.items[last.index & RTK_SLOT_MASK];
    moved->row = row;
    kind->slots.items[entity.index & RTK_SLOT_MASK].row = UINT32_MAX;
    fill_with_last(&kind->rows, row);
    for (size_t i = 0; i < kind->parts.count; i++) fill_with_last(&kind->parts.items[i], row);
    if (kind->has_previous) fill_with_last(&kind->previous, row);
    kind->moved = true;

    const size_t top = kind->free.count++;
    free[top] = (rtk_entity){entity.index, entity.generation + 1};
    if ((entity.generation & RTK_GENERATION_MASK) == RTK_GENERATION_MASK) {
        free[top] = free[kind->retired];
        free[kind->retired++] = (rtk_entity){entity.index, kind->tag.generation};
    }
}

/* Each slot must be named exactly once. `seen` slots have a generation, or a row, that is not 0. */
static bool fill_slots(rtk_kind *kind, const rtk_column *column, size_t first, size_t end, bool living,
                       bool retired) {
    const rtk_entity *handles = rtk_column_handles(column), tag = kind->tag;
    rtk_slot_ *slots = kind->slots.items;
    const size_t slot_count = kind->slots.count;
    for (size_t i = first; i < end; i++) {
        const uint32_t slot = handles[i].index ^ tag.index,
                       generation = handles[i].generation ^ tag.generation;
        if (slot >= slot_count || generation > RTK_GENERATION_MASK || (generation == 0) != retired ||
            (slots[slot].row | slots[slot].generation))
            return false;
        slots[slot] = (rtk_slot_){living ? (uint32_t)i : UINT32_MAX, handles[i].generation};
    }
    return true;
}

bool rtk_kind_rebuild(const rtk_allocator *allocator, rtk_kind *kind, rtk_error *error) {
    const size_t count = kind->rows.count, slot_count = count + kind->free.count;
    const char *name = kind->type->name;
    kind->moved = true;
    kind->has_previous = false;
    if (kind->role == RTK_ROLE_CONSTANT) return true;
    for (const rtk_column *part = kind->parts.items; part && part < kind->parts.items + kind->parts.count;
         part++)
        if (part->count != count)
            return rtk_fail(error, RTK_ERROR_DATA, "the state has %zu rows of %s, but %zu of its part %s",
                            count, name, part->count, part->type->name);
    if (kind->handles.count != count || slot_count > RTK_MAX_ENTITIES)
        return rtk_fail(error, RTK_ERROR_DATA,
                        "the state has %zu rows of %s, but %zu handles and %zu free slots", count, name,
                        kind->handles.count, kind->free.count);
    if (!reserve_slots(allocator, kind, slot_count)) return rtk_fail_memory(error, "a kind's handles");
    kind->slots.count = slot_count;
    if (slot_count) memset(kind->slots.items, 0, slot_count * sizeof(rtk_slot_));
    kind->retired = 0;
    while (kind->retired < kind->free.count &&
           rtk_column_handles(&kind->free)[kind->retired].generation == kind->tag.generation)
        kind->retired++;
    return (fill_slots(kind, &kind->handles, 0, count, true, false) &&
            fill_slots(kind, &kind->free, 0, kind->retired, false, true) &&
            fill_slots(kind, &kind->free, kind->retired, kind->free.count, false, false)) ||
           rtk_fail(error, RTK_ERROR_DATA, "the state has a repeated or foreign handle in the kind %s", name);
}
