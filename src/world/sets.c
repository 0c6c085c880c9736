#include "world/sets.h"

enum { FIRST_PLACES = 16 };

static bool grow(const rtk_allocator *allocator, rtk_kind_map *map) {
    rtk_kind_map old = *map;
    const size_t count = RTK_MAX(2 * old.places.count, (size_t)FIRST_PLACES);
    rtk_kind_entry *places = rtk_allocate_zeroed(allocator, count * sizeof *places);
    if (!places) return false;

    map->places.items = places;
    map->places.count = map->places.capacity = count;
    for (size_t i = 0; i < old.places.count; i++)
        if (old.places.items[i].kind) *rtk_kind_map_place(map, old.places.items[i].key) = old.places.items[i];
    rtk_array_free(allocator, &old.places);
    return true;
}

bool rtk_kind_map_add(const rtk_allocator *allocator, rtk_kind_map *map, uint64_t key, rtk_kind *kind) {
    assert(!rtk_kind_map_find(map, key));
    if (2 * map->used == map->places.count && !grow(allocator, map)) return false;
    *rtk_kind_map_place(map, key) = (rtk_kind_entry){key, kind};
    map->used++;
    return true;
}
