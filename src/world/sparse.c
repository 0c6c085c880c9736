/* Making a sparse grid's keys, sorting them, and building its pyramid. Each takes time in proportion to the
 * number of entities, however far apart they are. */
#include "world/sparse.h"

#include "state/value.h"

enum { LOW_BITS_PER_AXIS = 21, LOW_BYTES = 8, KEY_BYTES = LOW_BYTES + RTK_KEY_ROW_SHIFT / 8 };

_Static_assert(RTK_SLOT_BITS <= RTK_LANE_BITS * (RTK_PYRAMID_LEVELS + 1), "the pyramid holds any kind");
_Static_assert(RTK_SLOT_BITS <= 64 - RTK_KEY_ROW_SHIFT, "a key holds any row");

/* Keys. */

/* Cells are counted outwards from 0, with the side in the top bit. From 2^24 on, where floats skip whole
 * numbers, each float is a cell. NaN falls into the first. */
static uint32_t cell_number(float coordinate, float inverse_cell_size) {
    const float cells = rtk_maxf(0, fabsf(coordinate) * inverse_cell_size);
    const uint32_t side = coordinate < 0 && inverse_cell_size > 0 ? UINT32_C(1) << 31 : 0;
    if (cells < 0x1p24f) return side | (uint32_t)(int32_t)cells;

    const uint32_t bits_of_2_to_24 = 0x4b800000;
    uint32_t bits;
    memcpy(&bits, &cells, sizeof bits);
    return side | (bits - bits_of_2_to_24 + (UINT32_C(1) << 24));
}

/* Moves each of the lowest 21 bits to three times its place. */
static uint64_t spread(uint32_t number) {
    uint64_t bits = number & ((UINT32_C(1) << LOW_BITS_PER_AXIS) - 1);
    bits = (bits | bits << 32) & UINT64_C(0x001f00000000ffff);
    bits = (bits | bits << 16) & UINT64_C(0x001f0000ff0000ff);
    bits = (bits | bits << 8) & UINT64_C(0x100f00f00f00f00f);
    bits = (bits | bits << 4) & UINT64_C(0x10c30c30c30c30c3);
    return (bits | bits << 2) & UINT64_C(0x1249249249249249);
}

rtk_cell_key rtk_cell_key_of(const float position[3], float inverse_cell_size, uint32_t row) {
    rtk_cell_key key = {0, (uint64_t)row << RTK_KEY_ROW_SHIFT};
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t number = cell_number(position[axis], inverse_cell_size);
        key.low |= spread(number) << axis;
        if (number >> LOW_BITS_PER_AXIS) key.high |= spread(number >> LOW_BITS_PER_AXIS) << axis;
    }
    return key;
}

/* Sorting, a byte at a time from the least. Bytes in which all keys agree are skipped, and most are such. */

static uint8_t byte_of(const rtk_cell_key *key, uint32_t byte) {
    return (uint8_t)((byte < LOW_BYTES ? key->low : key->high) >> byte % LOW_BYTES * 8);
}

static void sort_by_byte(const rtk_cell_key *from, rtk_cell_key *to, uint32_t count, uint32_t byte) {
    uint32_t cursors[UINT8_MAX + 1] = {0};
    for (uint32_t i = 0; i < count; i++) cursors[byte_of(&from[i], byte)]++;

    uint32_t total = 0;
    for (size_t value = 0; value < RTK_COUNT(cursors); value++) {
        const uint32_t with_value = cursors[value];
        cursors[value] = total;
        total += with_value;
    }

    for (uint32_t i = 0; i < count; i++) to[cursors[byte_of(&from[i], byte)]++] = from[i];
}

const rtk_cell_key *rtk_cell_keys_sort(rtk_cell_key *keys, rtk_cell_key *spare, uint32_t count) {
    rtk_cell_key differing = {0, 0};
    for (uint32_t i = 1; i < count; i++) {
        differing.low |= keys[i].low ^ keys[0].low;
        differing.high |= keys[i].high ^ keys[0].high;
    }

    for (uint32_t byte = 0; byte < KEY_BYTES; byte++) {
        if (!byte_of(&differing, byte)) continue;
        sort_by_byte(keys, spare, count, byte);
        rtk_cell_key *sorted = spare;
        spare = keys;
        keys = sorted;
    }
    return keys;
}

/* The pyramid. */

static uint32_t groups_of(uint32_t count) { return (count + RTK_LANES - 1) / RTK_LANES; }

static void build_box(const rtk_pyramid *pyramid, const float *const coordinates[3], uint32_t level,
                      uint32_t item) {
    const uint32_t first = item * RTK_LANES, lane = item % RTK_LANES;
    const uint32_t count = RTK_MIN(pyramid->counts[level - 1] - first, (uint32_t)RTK_LANES);
    const rtk_boxes *below = level > 1 ? rtk_pyramid_boxes(pyramid, level - 1, first) : NULL;
    rtk_boxes *boxes = rtk_pyramid_boxes(pyramid, level, item - lane);
    if (!lane) *boxes = (rtk_boxes){0}; /* queries read the lanes that stay unused too */

    for (int axis = 0; axis < 3; axis++) {
        const float *lows = below ? below->low[axis] : coordinates[axis] + first;
        const float *highs = below ? below->high[axis] : lows;
        float low = INFINITY, high = -INFINITY;
        for (uint32_t i = 0; i < count; i++) {
            low = rtk_minf(low, lows[i]);
            high = rtk_maxf(high, highs[i]);
        }
        boxes->low[axis][lane] = low;
        boxes->high[axis][lane] = high;
    }
}

bool rtk_pyramid_build(const rtk_allocator *allocator, rtk_pyramid *pyramid,
                       const float *const coordinates[3], uint32_t count) {
    uint32_t total = 0;
    pyramid->counts[0] = count;
    for (pyramid->top = 0; count > RTK_LANES; total += groups_of(count)) {
        count = groups_of(count);
        pyramid->top++;
        pyramid->counts[pyramid->top] = count;
        pyramid->starts[pyramid->top] = total;
    }
    if (!rtk_array_reserve(allocator, &pyramid->boxes, total)) return false;

    for (uint32_t level = 1; level <= pyramid->top; level++)
        for (uint32_t item = 0; item < pyramid->counts[level]; item++)
            build_box(pyramid, coordinates, level, item);
    return true;
}
