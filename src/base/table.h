/* The library's hash table, from a 64-bit key to a number or a pointer.
 *
 * An entry lies at the place that its key hashes to, or at the next free one after it (linear probing). The
 * table is never more than half full, so a search is short and always ends. A value of zero marks a free
 * entry, so store an index plus one. Entries are never removed one by one. */
#ifndef RETICK_SRC_TABLE_H
#define RETICK_SRC_TABLE_H

#include "base/support.h"

/* Use one member throughout a table. */
typedef union {
    uint64_t number;
    void *pointer;
    const void *const_pointer;
} rtk_table_value;

typedef struct {
    uint64_t key;
    rtk_table_value value;
} rtk_table_entry;

/* Zeroed, it is empty. */
typedef struct {
    rtk_table_entry *entries;
    size_t size;     /* the entries in use, free ones included: 0 or a power of two */
    size_t capacity; /* the entries allocated */
    size_t count;    /* of keys */
} rtk_table;

/* A table in the caller's own zeroed array, for up to half as many keys as the array has entries, which must
 * be a power of two. Add to it with rtk_table_put_in_room(), and do not free it. */
#define RTK_TABLE_IN(array) ((rtk_table){.entries = (array), .size = RTK_COUNT(array)})

/* Makes room for `count` keys in all. If memory runs out, it gives false and nothing changes. */
bool rtk_table_reserve(const rtk_allocator *allocator, rtk_table *table, size_t count);
/* Empties the table and makes room for `count` keys. It takes time in proportion to `count`, however large
 * the table once was. If memory runs out, it gives false and the table is empty. */
bool rtk_table_reset(const rtk_allocator *allocator, rtk_table *table, size_t count);
/* Empties the table, and keeps its room. */
void rtk_table_clear(rtk_table *table);
void rtk_table_free(const rtk_allocator *allocator, rtk_table *table);

/* For a key of more than 64 bits, such as a name. Its hash serves as the table's key, and a function of this
 * type says whether a value with that hash belongs to the full key `wanted`. */
typedef bool rtk_table_match(rtk_table_value value, const void *wanted);

/* The entry that has the key, or else the free one in which it belongs. `matches` may be NULL. */
RTK_INLINE rtk_table_entry *rtk_table_probe(const rtk_table *table, uint64_t key, rtk_table_match *matches,
                                            const void *wanted) {
    /* Multiplying by 2^64 over the golden ratio spreads keys that differ little. */
    for (size_t at = (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32);; at++) {
        rtk_table_entry *entry = &table->entries[at & (table->size - 1)];
        if (!entry->value.number) return entry;
        if (entry->key == key && (!matches || matches(entry->value, wanted))) return entry;
    }
}

/* The key's value, or zero if it has none. */
RTK_INLINE rtk_table_value rtk_table_get_matching(const rtk_table *table, uint64_t key,
                                                  rtk_table_match *matches, const void *wanted) {
    return table->count ? rtk_table_probe(table, key, matches, wanted)->value : (rtk_table_value){0};
}

RTK_INLINE rtk_table_value rtk_table_get(const rtk_table *table, uint64_t key) {
    return rtk_table_get_matching(table, key, NULL, NULL);
}

/* The three functions below give the address of the key's value, which lasts until the table next grows. For
 * a new key the value is zero, and the caller sets it. A key whose value is left at zero is not in the
 * table, but counts until the table is emptied. A value that has been set must not go back to zero. */

/* Room must have been reserved. */
RTK_INLINE rtk_table_value *rtk_table_put_matching(rtk_table *table, uint64_t key, rtk_table_match *matches,
                                                   const void *wanted) {
    rtk_table_entry *entry = rtk_table_probe(table, key, matches, wanted);
    entry->key = key;
    table->count += !entry->value.number;
    assert(2 * table->count <= table->size);
    return &entry->value;
}

/* Room must have been reserved. */
RTK_INLINE rtk_table_value *rtk_table_put_in_room(rtk_table *table, uint64_t key) {
    return rtk_table_put_matching(table, key, NULL, NULL);
}

/* Grows the table if need be. NULL if memory runs out. */
RTK_INLINE rtk_table_value *rtk_table_put(const rtk_allocator *allocator, rtk_table *table, uint64_t key) {
    const bool is_full = 2 * table->count == table->size;
    if (is_full && !rtk_table_reserve(allocator, table, table->count + 1)) return NULL;
    return rtk_table_put_in_room(table, key);
}

#endif
