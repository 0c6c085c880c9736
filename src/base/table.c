/* Growing and emptying a hash table. Searching is inline, in the header. */
#include "base/table.h"

enum { SMALLEST_SIZE = 16 };

/* The size at which `count` keys fill no more than half. 0 if no memory could hold that. */
static size_t size_for(size_t count) {
    if (count > SIZE_MAX / 4 / sizeof(rtk_table_entry)) return 0;
    size_t size = SMALLEST_SIZE;
    while (size < 2 * count) size *= 2;
    return size;
}

/* Entries with one key may belong to different full keys, so moving them must merge none. */
static bool matches_nothing(rtk_table_value value, const void *wanted) {
    (void)value;
    (void)wanted;
    return false;
}

bool rtk_table_reserve(const rtk_allocator *allocator, rtk_table *table, size_t count) {
    if (count <= table->size / 2) return true;

    const size_t size = size_for(count);
    rtk_table_entry *entries = size ? rtk_allocate_zeroed(allocator, size * sizeof *entries) : NULL;
    if (!entries) return false;

    rtk_table grown = {.entries = entries, .size = size, .capacity = size};
    for (size_t i = 0; i < table->size; i++) {
        const rtk_table_entry entry = table->entries[i];
        if (entry.value.number)
            *rtk_table_put_matching(&grown, entry.key, matches_nothing, NULL) = entry.value;
    }

    rtk_table_free(allocator, table);
    *table = grown;
    return true;
}

bool rtk_table_reset(const rtk_allocator *allocator, rtk_table *table, size_t count) {
    const size_t size = size_for(count);
    if (!size || size > table->capacity) {
        rtk_table_free(allocator, table);
        return rtk_table_reserve(allocator, table, count);
    }

    table->size = size;
    table->count = 0;
    memset(table->entries, 0, size * sizeof *table->entries);
    return true;
}

void rtk_table_clear(rtk_table *table) {
    if (table->count) memset(table->entries, 0, table->size * sizeof *table->entries);
    table->count = 0;
}

void rtk_table_free(const rtk_allocator *allocator, rtk_table *table) {
    rtk_free(allocator, table->entries, table->capacity * sizeof *table->entries);
    *table = (rtk_table){0};
}
