/* The entities of one kind: dense rows, and the handles that lead to them.
 *
 * A handle has 24 bits of slot, 20 of generation, and a 20-bit hash of the kind's name. A slot whose
 * generations are used up is retired, so no handle is issued twice. */
#ifndef RETICK_SRC_KIND_H
#define RETICK_SRC_KIND_H

#include <retick/world.h>

#include "base/support.h"
#include "state/regions.h"
#include "state/value.h"

/* Keeps a hot loop and the code around it from competing for registers. */
#define RTK_OUT_OF_LINE __attribute__((noinline))

enum { RTK_SLOT_MASK = (1 << RTK_SLOT_BITS) - 1, RTK_GENERATION_MASK = (1 << RTK_GENERATION_BITS) - 1 };

typedef struct {
    const rtk_type *type;
    char *items;
    size_t count, capacity;
} rtk_column;

typedef enum { RTK_ROLE_KIND, RTK_ROLE_GLOBAL, RTK_ROLE_CONSTANT } rtk_role;

typedef struct rtk_mailroom rtk_mailroom;

typedef struct rtk_kind {
    const rtk_type *type;
    rtk_role role;
    rtk_entity tag;  /* the name's bits in each half of a handle */
    uint32_t number; /* its place among the kinds, once the world has started */
    bool has_maximum, is_total;
    uint32_t maximum;
    uint64_t total_phase; /* the hash of its name */
    rtk_mailroom *mailroom;

    /* State. A constant has only rows, and does not own them. */
    rtk_column rows, handles;
    RTK_ARRAY(rtk_column) parts; /* row for row */
    uint64_t overflow;
    rtk_column overflow_column;
    /* The handles to issue next, last first. At the bottom lie the retired slots, with generation 0.
     * The first `packed` words are as state/free_list.h describes. Those above are plain handles, which wait
     * to be packed until someone looks at the state, so that a slot that is soon reused never is. */
    rtk_column free;

    /* Derived. */
    size_t retired, packed; /* retired <= packed <= free.count */
    rtk_hash_memo free_hash;
    RTK_ARRAY(rtk_slot_) slots;
    size_t vacated;             /* during a restore: this many slots are known to have no row */
    RTK_ARRAY(uint64_t) listed; /* during a restore: a bit for each slot that is in the free list */
    rtk_column back;            /* what a phase writes, before it changes places with `rows` */
    rtk_column previous;        /* rows a tick ago, while `has_previous` */
    size_t first_newcomer;      /* rows from here on were spawned directly since the tick */
    bool keeps_previous, has_previous, overflow_reported;
    rtk_grid_ *grid;
    bool moved; /* the grid no longer reflects the rows */
} rtk_kind;

/* A copy that the compiler need not call out for at the sizes that rows usually have. */
static inline void rtk_copy_row(void *to, const void *from, size_t size) {
    if (size >= 16 && size <= 32) {
        memcpy(to, from, 16);
        if (size > 16) memcpy((char *)to + size - 16, (const char *)from + size - 16, 16);
    } else if (size >= 8 && size < 16) {
        memcpy(to, from, 8);
        memcpy((char *)to + size - 8, (const char *)from + size - 8, 8);
    } else {
        memcpy(to, from, size);
    }
}

static inline void *rtk_column_at(const rtk_column *column, size_t row) {
    return column->items + row * column->type->size;
}
/* Never NULL, so that users may add a count of 0 to it. */
static inline void *rtk_column_rows(const rtk_column *column) {
    return column->items ? column->items : column->type->scrap_;
}
static inline rtk_entity *rtk_column_handles(const rtk_column *column) { return (void *)column->items; }
bool rtk_column_reserve(const rtk_allocator *allocator, rtk_column *column, size_t count);

void rtk_kind_init(rtk_kind *kind, const rtk_type *type, rtk_role role);
void rtk_kind_free(const rtk_allocator *allocator, rtk_kind *kind);

/* The bits that all handles of one kind share. */
static inline uint64_t rtk_tag_of(rtk_entity entity) {
    return (uint64_t)(entity.index >> RTK_SLOT_BITS) << 32 | entity.generation >> RTK_GENERATION_BITS;
}
static inline bool rtk_kind_owns(const rtk_kind *kind, rtk_entity entity) {
    return (entity.index ^ kind->tag.index) <= RTK_SLOT_MASK &&
           (entity.generation ^ kind->tag.generation) <= RTK_GENERATION_MASK;
}
/* RTK_NO_ROW_ or more if the entity is not a living one of this kind. */
static inline uint32_t rtk_kind_row(const rtk_kind *kind, rtk_entity entity) {
    return rtk_row_of_(kind->slots.items, (uint32_t)kind->slots.count, kind->tag.index, entity);
}

/* The column of the kind's own type, or of one of its parts; NULL for any other type. */
rtk_column *rtk_kind_column(rtk_kind *kind, const rtk_type *type);
bool rtk_kind_add_part(const rtk_allocator *allocator, rtk_kind *kind, const rtk_type *type);

/* Makes sure that `extra` calls of rtk_kind_add, and any of rtk_kind_remove, cannot fail. */
bool rtk_kind_reserve(const rtk_allocator *allocator, rtk_kind *kind, size_t extra, rtk_error *error);
/* `value` NULL means zeros. */
rtk_entity rtk_kind_add(rtk_kind *kind, const void *value);
/* The last row takes the place of the removed one. */
void rtk_kind_remove(rtk_kind *kind, uint32_t row);

void rtk_kind_pack_free_list(rtk_kind *kind);

/* Optional, before the state columns are overwritten: spares the rebuild a pass over many dead slots. */
void rtk_kind_vacate(rtk_kind *kind);
/* After the state columns were overwritten: validates them, and derives the rest. */
bool rtk_kind_rebuild(const rtk_allocator *allocator, rtk_kind *kind, rtk_error *error);

#endif
