/* Trails as data: a list of paths with an index by key. Nothing here knows a simulation, so trails outlive
 * the code that made them. */
#include "inspect/trails.h"

#include "base/wire.h"
#include "timeline/operations.h"

#include <stdio.h>

rtk_trails *rtk_trails_allocate(const rtk_allocator *allocator, int64_t first) {
    rtk_trails *trails = rtk_allocate_zeroed(allocator, sizeof *trails);
    if (trails) *trails = (rtk_trails){.allocator = *allocator, .first = first, .last = first - 1};
    return trails;
}

void rtk_trails_free(rtk_trails *trails) {
    assert(!trails->run);
    const rtk_allocator allocator = trails->allocator;
    for (size_t i = 0; i < trails->paths.count; i++)
        rtk_array_free(&allocator, &trails->paths.items[i].points);
    rtk_array_free(&allocator, &trails->paths);
    rtk_table_free(&allocator, &trails->indices);
    rtk_free(&allocator, trails, sizeof *trails);
}

rtk_path *rtk_trails_add(rtk_trails *trails, uint64_t key, const char *name) {
    assert(trails->paths.count < RTK_MOST_TRAILS && !rtk_trails_find(trails, key));
    if (!rtk_table_reserve(&trails->allocator, &trails->indices, trails->paths.count + 1) ||
        !rtk_array_push(&trails->allocator, &trails->paths, ((rtk_path){.key = key, .first = trails->first})))
        return NULL;

    rtk_table_put_in_room(&trails->indices, key)->number = trails->paths.count;
    rtk_path *path = &trails->paths.items[trails->paths.count - 1];
    snprintf(path->name, sizeof path->name, "%s", name);
    return path;
}

/* Reading. */

bool rtk_trails_are_done(const rtk_trails *trails) { return !trails->run; }

void rtk_trails_span(const rtk_trails *trails, int64_t *first, int64_t *last) {
    *first = trails->first;
    *last = trails->last;
}

bool rtk_trails_get(const rtk_trails *trails, size_t index, rtk_trail *trail) {
    if (index >= trails->paths.count) return false;
    const rtk_path *path = &trails->paths.items[index];
    *trail = (rtk_trail){path->name, path->first, path->points.items, path->points.count,
                         .is_selected = index == 0 && trails->has_selection};
    return true;
}

/* NULL if the trail is not there at that tick. */
static const rtk_vec3 *point_at(const rtk_trail *trail, int64_t tick) {
    const bool is_there = tick >= trail->first && tick - trail->first < (int64_t)trail->count;
    return is_there ? &trail->points[tick - trail->first] : NULL;
}

static bool is_same_number(float a, float b) { return a == b || (a != a && b != b); }

static bool is_same_point(const rtk_vec3 *a, const rtk_vec3 *b) {
    if (!a || !b) return a == b;
    return is_same_number(a->x, b->x) && is_same_number(a->y, b->y) && is_same_number(a->z, b->z);
}

/* Most pairs never part, and their bytes show that quickly. */
static bool are_same_bytes(const rtk_trail *a, const rtk_trail *b, int64_t last) {
    if (a->first != b->first || last < a->first) return false;
    const size_t ticks = (size_t)(last + 1 - a->first), count = RTK_MIN(a->count, ticks);
    return count && count == RTK_MIN(b->count, ticks) &&
           memcmp((const void *)a->points, (const void *)b->points, count * sizeof *a->points) == 0;
}

int64_t rtk_trails_compare(const rtk_trails *trails, size_t index, const rtk_trails *others,
                           rtk_trail *other) {
    rtk_trail own;
    *other = (rtk_trail){.name = ""};
    if (!rtk_trails_get(trails, index, &own)) return -1;

    const rtk_path *match = rtk_trails_find(others, trails->paths.items[index].key);
    if (match) rtk_trails_get(others, (size_t)(match - others->paths.items), other);
    if (!match && others->is_partial) return -1;

    const int64_t last = RTK_MIN(trails->last, others->last);
    if (are_same_bytes(&own, other, last)) return -1;
    for (int64_t tick = RTK_MAX(trails->first, others->first); tick <= last; tick++)
        if (!is_same_point(point_at(&own, tick), point_at(other, tick))) return tick;
    return -1;
}

/* Bytes: a header, and then each path's header, name and points. Every number has eight bytes. */

static const char signature[8] = {'R', 'T', 'K', 'T', 'R', 'A', 'I', 'L'};
enum { HAS_SELECTION = 1, IS_PARTIAL = 2 };

/* Gives the offset after them. With no `bytes` it only counts. */
static size_t put_bytes(uint8_t *bytes, size_t offset, const void *data, size_t size) {
    if (bytes) rtk_copy(bytes + offset, data, size);
    return offset + size;
}

static size_t pack(const rtk_trails *trails, uint8_t *bytes) {
    const uint64_t header[] = {(uint64_t)trails->first, (uint64_t)(trails->last + 1 - trails->first),
                               (trails->has_selection ? HAS_SELECTION : 0) |
                                   (trails->is_partial ? IS_PARTIAL : 0),
                               trails->paths.count};
    size_t size = put_bytes(bytes, 0, signature, sizeof signature);
    size = put_bytes(bytes, size, header, sizeof header);

    for (size_t i = 0; i < trails->paths.count; i++) {
        const rtk_path *path = &trails->paths.items[i];
        const uint64_t numbers[] = {path->key, (uint64_t)(path->first - trails->first), path->points.count};
        size = put_bytes(bytes, size, numbers, sizeof numbers);
        size = put_bytes(bytes, size, path->name, strlen(path->name) + 1);
        size = put_bytes(bytes, size, path->points.items, path->points.count * sizeof(rtk_vec3));
    }
    return size;
}

size_t rtk_trails_to_bytes(const rtk_trails *trails, void *bytes, size_t capacity) {
    const size_t size = pack(trails, NULL);
    return size <= capacity ? pack(trails, bytes) : size;
}

static int64_t get_number(rtk_unpacker *in, int64_t most) {
    const uint64_t number = rtk_get_fixed(in, sizeof number);
    in->failed |= number > (uint64_t)most;
    return in->failed ? 0 : (int64_t)number;
}

/* False only if memory runs out. */
static bool unpack_path(rtk_trails *trails, rtk_unpacker *in) {
    const int64_t ticks = trails->last + 1 - trails->first;
    const uint64_t key = rtk_get_fixed(in, sizeof key);
    const int64_t delay = get_number(in, ticks);
    const size_t count = (size_t)get_number(in, ticks - delay);
    const char *name = rtk_get_text(in, RTK_PLACE_TEXT);
    const uint8_t *points = rtk_get_bytes(in, count * sizeof(rtk_vec3));
    in->failed |= rtk_trails_find(trails, key) != NULL;
    if (in->failed) return true;

    rtk_path *path = rtk_trails_add(trails, key, name);
    if (!path || !rtk_array_reserve(&trails->allocator, &path->points, count)) return false;
    path->first += delay;
    path->points.count = count;
    rtk_copy(path->points.items, points, count * sizeof(rtk_vec3));
    return true;
}

static bool unpack(rtk_trails *trails, rtk_unpacker *in, rtk_error *error) {
    const uint8_t *opening = rtk_get_bytes(in, sizeof signature);
    in->failed |= !opening || memcmp(opening, signature, sizeof signature) != 0;
    trails->first = get_number(in, RTK_MAX_BASE_TICK + UINT32_MAX);
    trails->last = trails->first + get_number(in, RTK_LONGEST_TRAIL + 1) - 1;
    const int64_t flags = get_number(in, HAS_SELECTION | IS_PARTIAL);
    trails->has_selection = flags & HAS_SELECTION;
    trails->is_partial = flags & IS_PARTIAL;

    for (int64_t left = get_number(in, RTK_MOST_TRAILS); left > 0; left--)
        if (!unpack_path(trails, in)) return rtk_fail_memory(error, "trails");
    return rtk_unpacked_all(in) ||
           rtk_fail(error, RTK_ERROR_ARGUMENT, "the bytes are not trails, or are damaged");
}

bool rtk_trails_from_bytes(const void *bytes, size_t size, const rtk_allocator *allocator,
                           rtk_trails **result, rtk_error *error) {
    rtk_trails *trails = *result = rtk_trails_allocate(allocator ? allocator : &(rtk_allocator){0}, 0);
    if (!trails) return rtk_fail_memory(error, "trails");
    if (unpack(trails, &(rtk_unpacker){.at = bytes, .left = size}, error)) return true;

    rtk_trails_free(trails);
    *result = NULL;
    return false;
}
