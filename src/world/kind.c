#include "world/kind.h"

#include "state/free_list.h"

enum { SPARSE = 8 }; /* slots to an entity, from which it pays to visit only the living */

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
    rtk_array_free(allocator, &kind->listed);
    rtk_hash_memo_free(&kind->free_hash, allocator);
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
           rtk_array_reserve(allocator, &kind->listed, (count + 63) / 64) &&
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

RTK_INLINE rtk_entity issue_handle(rtk_kind *kind) {
    rtk_entity *free = rtk_column_handles(&kind->free);
    if (kind->free.count > kind->packed) return free[--kind->free.count];
    if (kind->free.count == kind->retired)
        return (rtk_entity){kind->tag.index | (uint32_t)kind->slots.count++, kind->tag.generation | 1};

    const rtk_entity entity = rtk_free_list_pop(free, &kind->free.count);
    kind->packed = kind->free.count;
    return entity;
}

rtk_entity rtk_kind_add(rtk_kind *kind, const void *value) {
    const rtk_entity entity = issue_handle(kind);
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

/* The slot goes to the bottom of the free list, and the handle that lay there to the top. */
RTK_OUT_OF_LINE static void retire(rtk_kind *kind, uint32_t index) {
    rtk_entity *free = rtk_column_handles(&kind->free);
    const rtk_entity retired = {index, kind->tag.generation};
    const size_t top = rtk_free_list_unpack(free, kind->free.count);
    free[top] = top > kind->retired ? free[kind->retired] : retired;
    free[kind->retired++] = retired;
    kind->free.count = top + 1;
    kind->packed = kind->retired;
}

void rtk_kind_remove(rtk_kind *kind, uint32_t row) {
    rtk_entity *handles = rtk_column_handles(&kind->handles);
    const rtk_entity entity = handles[row], last = handles[--kind->handles.count];
    handles[row] = last;
    rtk_slot_ *moved = &kind->slots.items[last.index & RTK_SLOT_MASK];
    moved->row = row;
    kind->slots.items[entity.index & RTK_SLOT_MASK].row = UINT32_MAX;
    fill_with_last(&kind->rows, row);
    for (size_t i = 0; i < kind->parts.count; i++) fill_with_last(&kind->parts.items[i], row);
    if (kind->has_previous) fill_with_last(&kind->previous, row);
    kind->moved = true;

    if (RTK_RARE_((entity.generation & RTK_GENERATION_MASK) == RTK_GENERATION_MASK))
        retire(kind, entity.index);
    else
        rtk_column_handles(&kind->free)[kind->free.count++] =
            (rtk_entity){entity.index, entity.generation + 1};
}

void rtk_kind_pack_free_list(rtk_kind *kind) {
    kind->free.count = rtk_free_list_pack(rtk_column_handles(&kind->free), kind->packed, kind->free.count);
    kind->packed = kind->free.count;
}

void rtk_kind_vacate(rtk_kind *kind) {
    if (kind->handles.count > kind->slots.count / SPARSE) return;
    for (size_t row = 0; row < kind->handles.count; row++)
        kind->slots.items[rtk_column_handles(&kind->handles)[row].index & RTK_SLOT_MASK].row = UINT32_MAX;
    kind->vacated = kind->slots.count;
}

/* Sets the bits of `count` slots in a row, a word at a time. False if one was set already. */
static bool list_slots(rtk_kind *kind, uint32_t first, uint32_t count) {
    while (count) {
        const uint32_t here = RTK_MIN(count, 64 - first % 64);
        const uint64_t bits = (here < 64 ? (UINT64_C(1) << here) - 1 : UINT64_MAX) << first % 64;
        if (kind->listed.items[first / 64] & bits) return false;
        kind->listed.items[first / 64] |= bits;
        first += here;
        count -= here;
    }
    return true;
}

static bool list_run(rtk_kind *kind, rtk_handle_run run) {
    const uint32_t first = run.first.index ^ kind->tag.index,
                   last = rtk_handle_run_at(run, run.count - 1).index ^ kind->tag.index;
    if (!rtk_kind_owns(kind, run.first) || RTK_MAX(first, last) >= kind->slots.count) return false;
    if (run.stride == 1 || run.stride == UINT32_MAX) return list_slots(kind, RTK_MIN(first, last), run.count);
    for (uint32_t place = 0; place < run.count; place++)
        if (!list_slots(kind, first + place * run.stride, 1)) return false;
    return true;
}

/* False if the free list names a slot twice, or has a retired one anywhere but at the bottom. */
static bool list_free_slots(rtk_kind *kind) {
    if (kind->slots.count) memset(kind->listed.items, 0, (kind->slots.count + 63) / 64 * sizeof(uint64_t));
    kind->retired = 0;
    for (size_t at = 0; at < kind->free.count;) {
        const rtk_handle_run run = rtk_free_list_read(rtk_column_handles(&kind->free), kind->free.count, &at);
        if (!list_run(kind, run) || (run.first.generation == kind->tag.generation && ++kind->retired != at))
            return false;
    }
    return true;
}

/* False if a living entity's slot is free, or is another's. */
static bool fill_slots(rtk_kind *kind) {
    const rtk_entity *handles = rtk_column_handles(&kind->handles), tag = kind->tag;
    const uint64_t *listed = kind->listed.items;
    rtk_slot_ *slots = kind->slots.items;
    const size_t slot_count = kind->slots.count, count = kind->handles.count;
    for (size_t row = 0; row < count; row++) {
        const uint32_t slot = handles[row].index ^ tag.index,
                       generation = handles[row].generation ^ tag.generation;
        if (slot >= slot_count || generation - 1 >= RTK_GENERATION_MASK || slots[slot].row != UINT32_MAX ||
            (listed[slot / 64] >> slot % 64 & 1))
            return false;
        slots[slot] = (rtk_slot_){(uint32_t)row, handles[row].generation};
    }
    return true;
}

bool rtk_kind_rebuild(const rtk_allocator *allocator, rtk_kind *kind, rtk_error *error) {
    const size_t count = kind->rows.count, vacated = kind->vacated;
    kind->vacated = 0;
    const char *name = kind->type->name;
    kind->moved = true;
    kind->has_previous = false;
    if (kind->role == RTK_ROLE_CONSTANT) return true;
    for (const rtk_column *part = kind->parts.items; part && part < kind->parts.items + kind->parts.count;
         part++)
        if (part->count != count)
            return rtk_fail(error, RTK_ERROR_DATA, "the state has %zu rows of %s, but %zu of its part %s",
                            count, name, part->count, part->type->name);

    const size_t free_slots = rtk_free_list_length(rtk_column_handles(&kind->free), kind->free.count);
    if (free_slots == SIZE_MAX)
        return rtk_fail(error, RTK_ERROR_DATA, "the state has a repeated or foreign handle in the kind %s",
                        name);
    const size_t slot_count = count + free_slots;
    if (kind->handles.count != count || slot_count > RTK_MAX_ENTITIES)
        return rtk_fail(error, RTK_ERROR_DATA,
                        "the state has %zu rows of %s, but %zu handles and %zu free slots", count, name,
                        kind->handles.count, free_slots);
    if (!reserve_slots(allocator, kind, slot_count)) return rtk_fail_memory(error, "a kind's handles");

    kind->slots.count = slot_count;
    kind->packed = kind->free.count;
    if (slot_count > vacated)
        memset(kind->slots.items + vacated, 0xff, (slot_count - vacated) * sizeof(rtk_slot_));
    return (list_free_slots(kind) && fill_slots(kind)) ||
           rtk_fail(error, RTK_ERROR_DATA, "the state has a repeated or foreign handle in the kind %s", name);
}
