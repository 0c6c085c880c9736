/* Making traits, and gathering their copies. */
#include "world/trait.h"

#include "state/walk.h"
#include "world/grid.h"

#include <stdlib.h>

/* Making. */

rtk_trait *rtk_trait_create(rtk_world *world, const rtk_type *type) {
    const rtk_allocator *allocator = &world->desc.allocator;
    if (!rtk_array_reserve(allocator, &world->traits, world->traits.count + 1)) return NULL;
    rtk_trait *trait = rtk_allocate_zeroed(allocator, sizeof *trait);
    if (!trait) return NULL;

    rtk_kind_init(&trait->copy, type, RTK_ROLE_TRAIT);
    trait->copy.trait = trait;
    world->traits.items[world->traits.count++] = trait;

    rtk_table_value *entry = rtk_table_put(allocator, &world->kinds_by_type, (uintptr_t)type);
    if (!entry) return NULL;
    entry->pointer = &trait->copy;
    return trait;
}

void rtk_trait_destroy(const rtk_allocator *allocator, rtk_trait *trait) {
    rtk_kind_free(allocator, &trait->copy);
    rtk_array_free(allocator, &trait->members);
    rtk_array_free(allocator, &trait->ports);
    rtk_array_free(allocator, &trait->places);
    rtk_free(allocator, trait, sizeof *trait);
}

size_t rtk_count_embedded(const rtk_type *type, const rtk_type *trait, size_t *offset) {
    *offset = 0;
    if (type == trait) return 1;

    size_t total = 0;
    rtk_walk walk;
    for (rtk_walk_table(&walk, type); rtk_walk_next(&walk);) {
        if (walk.scalar != RTK_STRUCT || walk.field->nested != trait) continue;
        total += rtk_walk_copies(&walk) * rtk_field_length(walk.field);
        *offset = walk.offset;
    }
    return total;
}

size_t rtk_ordinary_member_count(rtk_kind *kind) {
    size_t count = rtk_member_count(kind);
    while (count && rtk_member_at(kind, count - 1).kind->is_cosmetic) count--;
    return count;
}

static int compare_members(const void *left, const void *right) {
    const rtk_kind *a = ((const rtk_member *)left)->kind, *b = ((const rtk_member *)right)->kind;
    return a->is_cosmetic != b->is_cosmetic ? a->is_cosmetic - b->is_cosmetic : rtk_compare_kinds(a, b);
}

void rtk_trait_sort_members(rtk_trait *trait) {
    if (!trait->members.count) return;
    qsort(trait->members.items, trait->members.count, sizeof(rtk_member), compare_members);
    trait->gathered_version = trait->copy.order_version = 0;
}

bool rtk_trait_add_member(const rtk_allocator *allocator, rtk_trait *trait, rtk_member member) {
    member.loan_end = (uint32_t)member.kind->rows.count; /* set-up may hold a pointer to any */
    if (!rtk_array_push(allocator, &trait->members, member)) return false;
    rtk_trait_sort_members(trait);
    return true;
}

bool rtk_trait_connect(const rtk_allocator *allocator, rtk_trait *trait) {
    const size_t count = trait->members.count;
    assert(count <= UINT8_MAX);
    if (!rtk_array_reserve(allocator, &trait->ports, count + 1)) return false;
    trait->ports.count = count + 1;
    memset(trait->ports.items, 0, trait->ports.count * sizeof(rtk_port_));
    memset(trait->first_members, (int)count, sizeof trait->first_members);
    memset(trait->first_ordinary_members, (int)count, sizeof trait->first_ordinary_members);

    const size_t first_cosmetic = rtk_ordinary_member_count(&trait->copy);
    for (size_t i = count; i-- > 0;) {
        rtk_member *member = &trait->members.items[(first_cosmetic + i) % count];
        member->port = &trait->ports.items[i];
        member->port->type = trait->copy.type;
        member->port->as_global = member->kind->role == RTK_ROLE_GLOBAL ? trait->copy.type : NULL;

        const uint32_t top_byte = member->kind->tag.index >> RTK_SLOT_BITS;
        trait->first_members[top_byte] = (uint8_t)i;
        if (!member->kind->is_cosmetic) trait->first_ordinary_members[top_byte] = (uint8_t)i;
        if (!rtk_array_push(allocator, &member->kind->memberships, member)) return false;
    }
    return true;
}

/* Gathering. */

uint64_t rtk_kind_version(const rtk_kind *kind) {
    if (!kind->trait) return 1 + kind->changes;

    uint64_t version = 0;
    for (size_t i = 0; i < kind->trait->members.count; i++)
        version += 1 + kind->trait->members.items[i].kind->changes;
    return version;
}

/* Copies what lies at `offset` in the rows of `from` between `begin` and `end`. In `to`, the row 0 of `from`
 * belongs at `first_row`. */
static void copy_slices(const rtk_column *to, size_t first_row, const rtk_column *from, size_t offset,
                        size_t begin, size_t end) {
    if (begin >= end) return;

    const size_t size = to->type->size;
    const size_t stride = from->type->size;
    const char *source = from->items + offset;
    char *destination = rtk_column_at(to, first_row);
    for (size_t row = begin; row < end; row++)
        rtk_copy_row(destination + row * size, source + row * stride, size);
}

/* False if memory runs out. */
static bool append_slices(const rtk_allocator *allocator, rtk_column *to, const rtk_column *from,
                          size_t offset) {
    if (!from->count) return true;
    if (!rtk_column_reserve(allocator, to, to->count + from->count)) return false;

    to->count += from->count;
    copy_slices(to, to->count - from->count, from, offset, 0, from->count);
    return true;
}

bool rtk_trait_gather(const rtk_allocator *allocator, rtk_trait *trait, size_t member_count) {
    rtk_kind *copy = &trait->copy;
    const uint64_t version = rtk_kind_version(copy);
    if (trait->gathered_version == version && trait->gathered_members == member_count) return true;

    copy->rows.count = copy->handles.count = 0;
    trait->gathered_members = 0;
    copy->copy_is_stale = true;
    copy->has_previous = false;
    for (size_t i = 0; i < member_count; i++) {
        const rtk_member *member = &trait->members.items[i];
        const rtk_column *rows = rtk_kind_column(member->kind, member->holder);
        if (!append_slices(allocator, &copy->rows, rows, member->offset) ||
            !append_slices(allocator, &copy->handles, &member->kind->handles, 0))
            return false;
    }

    trait->gathered_version = version;
    trait->gathered_members = member_count;
    return true;
}

bool rtk_trait_gather_previous(const rtk_allocator *allocator, rtk_trait *trait) {
    rtk_kind *copy = &trait->copy;
    copy->previous.count = 0;
    for (size_t i = 0; i < trait->gathered_members; i++) {
        const rtk_member *member = &trait->members.items[i];
        rtk_kind *kind = member->kind;
        const rtk_column *rows =
            kind->has_previous && !trait->is_part ? &kind->previous : rtk_kind_column(kind, member->holder);
        if (!append_slices(allocator, &copy->previous, rows, member->offset)) return false;
    }

    copy->has_previous = true;
    return true;
}

/* Lets each entity find itself in the grid, so that its own queries can leave it out. */
static bool list_places(const rtk_allocator *allocator, rtk_trait *trait) {
    const size_t count = trait->copy.rows.count;
    if (!rtk_array_reserve(allocator, &trait->places, count + 1)) return false;
    for (uint32_t i = 0; i < count; i++) trait->places.items[trait->copy.grid->order[i]] = i;

    const uint32_t *places = trait->places.items;
    for (size_t i = 0; i < trait->gathered_members; i++) {
        trait->members.items[i].port->places = places;
        places += trait->members.items[i].kind->rows.count;
    }
    return true;
}

bool rtk_trait_index(const rtk_world *world, rtk_trait *trait) {
    rtk_kind *copy = &trait->copy;
    if (!copy->grid) return true;

    /* All rules share the grid, so a cosmetic entity in it would change what ordinary ones find. */
    const size_t member_count = rtk_is_hidden(copy) ? trait->members.count : rtk_ordinary_member_count(copy);
    if (!rtk_trait_gather(&world->desc.allocator, trait, member_count)) return false;
    if (!copy->copy_is_stale) return true;

    copy->copy_is_stale = !rtk_grid_refresh(world, copy) || !list_places(&world->desc.allocator, trait);
    return !copy->copy_is_stale;
}

/* Loans. */

static void lend(rtk_trait *trait, rtk_member *member, uint32_t begin, uint32_t end, bool is_new) {
    const bool is_only = is_new || !member->loan_end;
    member->loan_begin = is_only ? begin : RTK_MIN(member->loan_begin, begin);
    member->loan_end = is_only ? end : RTK_MAX(member->loan_end, end);
    if (is_new) return;

    /* An edit has raised the version by one, but moves no entity. What was up to date stays so. */
    trait->gathered_version++;
    trait->copy.order_version++;
}

void rtk_traits_lend(rtk_world *world, const rtk_kind *kind, uint32_t first, uint32_t count, bool is_new) {
    for (size_t i = 0; i < world->traits.count; i++) {
        rtk_trait *trait = world->traits.items[i];
        for (size_t j = 0; j < trait->members.count; j++)
            if (trait->members.items[j].kind == kind)
                lend(trait, &trait->members.items[j], first, first + count, is_new);
    }
    world->has_loans = true;
}

void rtk_traits_end_loans(rtk_world *world) {
    for (size_t i = 0; world->has_loans && i < world->traits.count; i++) {
        rtk_trait *trait = world->traits.items[i];
        for (size_t j = 0; j < trait->members.count; j++) trait->members.items[j].loan_end = 0;
        trait->gathered_version = 0;
    }
    world->has_loans = false;
}

void rtk_trait_copy_loans(rtk_trait *trait) {
    size_t first_row = 0;
    for (size_t i = 0; i < trait->gathered_members; i++) {
        const rtk_member *member = &trait->members.items[i];
        const rtk_column *rows = rtk_kind_column(member->kind, member->holder);
        copy_slices(&trait->copy.rows, first_row, rows, member->offset, member->loan_begin,
                    RTK_MIN((size_t)member->loan_end, rows->count));
        if (member->loan_end) trait->copy.has_previous = false;
        first_row += rows->count;
    }
}
