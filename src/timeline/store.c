/* A region is a radix tree. Level 0 is its bytes; a block above holds the numbers of 64 blocks
 * below. Block 0 is all zeros at every level, so memory that was never written costs nothing.
 *
 * A capture walks the state beside the tree of a previous snapshot. Where the bytes are equal it shares that
 * block, and where all of a block's children are shared it shares the block too.
 *
 * A large heap is mostly cold, so there both capturing and restoring skip what has not been written. */
#include "timeline/store.h"

#include "state/compare.h"
#include "state/layout.h"
#include "state/place.h"
#include "state/regions.h"

#include <stdio.h>

enum {
    BLOCK_SIZE = 256,
    FANOUT = BLOCK_SIZE / 4,
    FANOUT_LOG2 = 6,
    REGIONS_PER_HEADER = 20,
    MAX_SLAB_BLOCKS_LOG2 = 8,
    LOOK_AHEAD = 8, /* in leaves */
    LEAVES_PER_UNIT = RTK_WATCH_UNIT / BLOCK_SIZE,
    LEAST_WATCHED_SIZE = 4 << 20
};
_Static_assert(RTK_WATCH_STRETCH == BLOCK_SIZE * FANOUT * FANOUT, "a stretch is a tree of level 2");
#define NO_BLOCK UINT32_MAX

/* A snapshot is a chain of these. Constant regions are listed as empty. */
typedef struct {
    uint64_t sizes[REGIONS_PER_HEADER];
    uint32_t roots[REGIONS_PER_HEADER];
    uint32_t next;
} header;
_Static_assert(sizeof(header) <= BLOCK_SIZE, "a header is one block");

typedef struct {
    uint32_t block;
    int level;
} tree;

/* Blocks, which are handed out from slabs. */

static void *block_at(const rtk_store *store, uint32_t block) {
    return store->slabs.items[block >> store->slab_blocks_log2] +
           (size_t)(block & ((1U << store->slab_blocks_log2) - 1)) * BLOCK_SIZE;
}

static uint32_t *references(const rtk_store *store, uint32_t block) {
    void *counts = store->slabs.items[block >> store->slab_blocks_log2] +
                   ((size_t)BLOCK_SIZE << store->slab_blocks_log2);
    return (uint32_t *)counts + (block & ((1U << store->slab_blocks_log2) - 1));
}

static size_t slab_bytes(const rtk_store *store) {
    return (BLOCK_SIZE + sizeof(uint32_t)) << store->slab_blocks_log2;
}
/* With its entry in a table that may be half empty, and copied while it grows. */
static size_t slab_cost(const rtk_store *store) { return slab_bytes(store) + 4 * sizeof(uint8_t *); }

/* The bytes that a block of this level covers. */
static uint64_t span(int level) { return (uint64_t)BLOCK_SIZE << (FANOUT_LOG2 * level); }

static int root_level(uint64_t size) {
    int level = 0;
    while (span(level) < size) level++;
    return level;
}

size_t rtk_store_worst_case(const rtk_sim *sim) {
    const uint32_t count = rtk_sim_region_count(sim);
    size_t blocks = (count + REGIONS_PER_HEADER - 1) / REGIONS_PER_HEADER;
    for (uint32_t i = 0; i < count; i++) {
        const rtk_region region = rtk_sim_region(sim, i);
        for (int level = root_level(region.size); level >= 0 && !region.constant; level--)
            blocks += (size_t)((region.size + span(level) - 1) / span(level));
    }
    return blocks;
}

void rtk_store_init(rtk_store *store, const rtk_allocator *allocator, size_t bytes) {
    *store = (rtk_store){.allocator = *allocator, .slab_blocks_log2 = 2};
    while (store->slab_blocks_log2 < MAX_SLAB_BLOCKS_LOG2 && bytes / slab_bytes(store) > 256)
        store->slab_blocks_log2++;
}

void rtk_store_free(rtk_store *store) {
    for (size_t i = 0; i < store->slabs.count; i++)
        rtk_free(&store->allocator, store->slabs.items[i], slab_bytes(store));
    rtk_array_free(&store->allocator, &store->slabs);
    rtk_write_watch_free(&store->watch, &store->allocator);
}

size_t rtk_store_bytes_for(const rtk_store *store, size_t blocks) {
    return ((blocks >> store->slab_blocks_log2) + 1) * slab_cost(store); /* one more block is the zeros */
}

void rtk_store_set_limit(rtk_store *store, size_t bytes) {
    const size_t blocks = bytes / slab_cost(store) << store->slab_blocks_log2;
    store->limit = RTK_MIN(blocks, (size_t)(NO_BLOCK - 1));
}

size_t rtk_store_allocated(const rtk_store *store) {
    return store->slabs.count * slab_bytes(store) + store->slabs.capacity * sizeof(uint8_t *);
}

static bool add_slab(rtk_store *store) {
    if (!rtk_array_reserve(&store->allocator, &store->slabs, store->slabs.count + 1)) return false;
    uint8_t *slab = rtk_resize(&store->allocator, NULL, 0, slab_bytes(store));
    if (slab) store->slabs.items[store->slabs.count++] = slab;
    return slab != NULL;
}

/* A block with one reference, which holds `data` and then zeros. NO_BLOCK if there is no room. */
static uint32_t new_block(rtk_store *store, const void *data, size_t size) {
    uint32_t block = store->free_list;
    if (block) {
        store->free_list = *references(store, block);
    } else {
        block = store->next_fresh;
        if (block >= store->limit) return NO_BLOCK;
        const bool needs_slab = block >> store->slab_blocks_log2 == store->slabs.count;
        if (needs_slab && !add_slab(store)) return NO_BLOCK;
        store->next_fresh++;
    }

    uint8_t *bytes = block_at(store, block);
    if (size == BLOCK_SIZE) {
        memcpy(bytes, data, BLOCK_SIZE);
    } else {
        memset(bytes, 0, BLOCK_SIZE);
        rtk_copy(bytes, data, size);
    }
    *references(store, block) = 1;
    store->used++;
    store->newly_used++;
    return block;
}

static void free_block(rtk_store *store, uint32_t block) {
    assert(block && store->used > 0);
    *references(store, block) = store->free_list;
    store->free_list = block;
    store->used--;
}

static void retain(rtk_store *store, uint32_t block) {
    if (block) ++*references(store, block);
}

static void release(rtk_store *store, uint32_t block, int level) {
    if (!block || --*references(store, block)) return;
    free_block(store, block);

    const uint32_t *children = block_at(store, block);
    /* Backwards, so that the free list hands them out in their old order, which prefetches well. */
    for (int i = FANOUT - 1; level && i >= 0; i--) release(store, children[i], level - 1);
}

/* Watching a heap. */

/* If the region is a large heap's bytes, finds out which may differ from the mirror, and sets `watched`. */
static bool begin_watched_walk(rtk_store *store, const rtk_sim *sim, uint32_t index,
                               const rtk_region *region) {
    const bool is_large_heap = index == rtk_sim_own_region_count(sim) && region->size >= LEAST_WATCHED_SIZE;
    if (is_large_heap && rtk_write_watch_scan(&store->watch, &store->allocator, region->data, region->size,
                                              store->mirror_size))
        store->watched = region->data;
    return store->watched != NULL;
}

/* A bit for each leaf of the tree of level 1 at `data`: whether its bytes may differ from the mirror's. */
static uint64_t written_leaves(const rtk_store *store, const uint8_t *data) {
    if (!store->watched) return UINT64_MAX;
    const size_t first = (size_t)(data - store->watched) / RTK_WATCH_UNIT;
    const uint64_t units = store->watch.written.items[first / 64] >> first % 64;

    uint64_t leaves = 0;
    for (int unit = 0; unit < FANOUT / LEAVES_PER_UNIT; unit++)
        if (units >> unit & 1) leaves |= ((UINT64_C(1) << LEAVES_PER_UNIT) - 1) << unit * LEAVES_PER_UNIT;
    return leaves;
}

/* Whether the bytes under a tree of this level, which begin at `data`, are known to equal the mirror's. */
static bool is_unwritten(const rtk_store *store, const uint8_t *data, int level) {
    if (!store->watched || level > 2) return false;
    if (level == 1) return !written_leaves(store, data);

    const size_t stretch = (size_t)(data - store->watched) / RTK_WATCH_STRETCH;
    for (size_t word = 0; word < RTK_WORDS_PER_STRETCH; word++)
        if (store->watch.written.items[stretch * RTK_WORDS_PER_STRETCH + word]) return false;
    return true;
}

static tree mirror_tree(const rtk_store *store) {
    return (tree){store->mirror, root_level(store->mirror_size)};
}

static void set_mirror(rtk_store *store, uint32_t root, size_t size) {
    retain(store, root);
    release(store, store->mirror, root_level(store->mirror_size));
    store->mirror = root;
    store->mirror_size = size;
}

/* Capturing. */

/* Gives `previous` itself, not retained, if the bytes equal it; otherwise a new block, or NO_BLOCK. */
static uint32_t capture_leaf(rtk_store *store, const uint8_t *data, size_t size, uint32_t previous) {
    return memcmp(data, block_at(store, previous), size) == 0 ? previous : new_block(store, data, size);
}

/* Before reading the leaf at `index`. Recycled blocks lie anywhere, so the processor cannot guess them.
 * Inline, since gcc drops a call to a function that only prefetches. */
RTK_INLINE void look_ahead(const rtk_store *store, const uint32_t *leaves, size_t index) {
    for (size_t i = index ? index + LOOK_AHEAD : 1; i <= index + LOOK_AHEAD && i < FANOUT; i++)
        for (size_t offset = 0; offset < BLOCK_SIZE; offset += RTK_CACHE_LINE)
            rtk_prefetch_to_read((const uint8_t *)block_at(store, leaves[i]) + offset);
}

/* The same, where only the leaves with a bit in `to_read` will be read. */
RTK_INLINE void look_ahead_among(const rtk_store *store, const uint32_t *leaves, size_t index,
                                 uint64_t to_read) {
    if (to_read >> index >> LOOK_AHEAD & 1) look_ahead(store, leaves, index);
}

/* As capture_leaf(), for a tree above level 0. `previous` is lower than `level` if the region has grown. */
static uint32_t capture_tree(rtk_store *store, const uint8_t *data, size_t size, int level, tree previous) {
    if (previous.level == level && is_unwritten(store, data, level)) return previous.block;

    uint32_t old[FANOUT] = {previous.block};
    uint32_t children[FANOUT] = {0};
    if (previous.level == level) memcpy(old, block_at(store, previous.block), BLOCK_SIZE);

    const size_t child_span = (size_t)span(level - 1);
    const uint64_t to_read = level == 1 && previous.level == 1 ? written_leaves(store, data) : UINT64_MAX;
    size_t count = 0;
    bool succeeded = true;
    for (size_t offset = 0; succeeded && offset < size; offset += child_span) {
        if (level == 1) look_ahead_among(store, old, count, to_read);
        if (!(to_read >> count & 1)) {
            children[count] = old[count];
            count++;
            continue;
        }

        const size_t piece = RTK_MIN(child_span, size - offset);
        const tree below = {old[count], count ? level - 1 : RTK_MIN(previous.level, level - 1)};
        children[count] = level == 1 ? capture_leaf(store, data + offset, piece, below.block)
                                     : capture_tree(store, data + offset, piece, level - 1, below);
        succeeded = children[count] != NO_BLOCK;
        count += succeeded;
    }

    if (succeeded && previous.level == level && memcmp(children, old, BLOCK_SIZE) == 0) return previous.block;

    /* A new block takes a reference to each shared child. If there is none, the new children are freed. */
    const uint32_t block = succeeded ? new_block(store, children, BLOCK_SIZE) : NO_BLOCK;
    for (size_t i = 0; i < count; i++) {
        if (block != NO_BLOCK && children[i] == old[i]) retain(store, children[i]);
        if (block == NO_BLOCK && children[i] != old[i]) release(store, children[i], level - 1);
    }
    return block;
}

/* Gives a root that the caller owns, or NO_BLOCK. */
static uint32_t capture_region(rtk_store *store, const rtk_region *region, tree previous) {
    const int level = root_level(region->size);

    /* If the region has shrunk, only the start of the old tree matters. */
    for (; previous.level > level; previous.level--)
        previous.block = *(const uint32_t *)block_at(store, previous.block);
    const uint32_t root = level ? capture_tree(store, region->data, region->size, level, previous)
                                : capture_leaf(store, region->data, region->size, previous.block);
    if (root == previous.block) retain(store, root);
    return root;
}

/* As capture_region(), beside the mirror if there is one. */
static uint32_t capture_watched(rtk_store *store, const rtk_region *region, tree previous) {
    const uint32_t root = capture_region(store, region, store->mirror_size ? mirror_tree(store) : previous);
    store->watched = NULL;
    if (root == NO_BLOCK) return root;

    set_mirror(store, root, region->size);
    rtk_write_watch_settle(&store->watch, region->data, region->size);
    return root;
}

static uint32_t capture_regions(rtk_store *store, const rtk_sim *sim, uint32_t previous) {
    const bool has_zero_block = store->next_fresh > 0;
    if (!has_zero_block && new_block(store, NULL, 0) == NO_BLOCK) return 0;

    uint32_t snapshot = 0;
    uint32_t *link = &snapshot; /* where the next header of the chain is noted */
    header *current = NULL;
    const header *old = NULL;
    bool succeeded = true;
    store->snapshots++;
    store->newly_used = 0;
    rtk_sim_expose_heap(sim);
    for (uint32_t i = 0; succeeded && i < rtk_sim_region_count(sim); i++) {
        const uint32_t slot = i % REGIONS_PER_HEADER;
        if (!slot) {
            const uint32_t block = new_block(store, NULL, 0);
            succeeded = block != NO_BLOCK;
            if (!succeeded) break;
            *link = block;
            current = block_at(store, block);
            link = &current->next;
            old = block_at(store, old ? old->next : previous);
        }

        const rtk_region region = rtk_sim_region(sim, i);
        if (region.constant || !region.size) continue;
        const tree before = {old->roots[slot], root_level(old->sizes[slot])};
        const uint32_t root = begin_watched_walk(store, sim, i, &region)
                                  ? capture_watched(store, &region, before)
                                  : capture_region(store, &region, before);
        succeeded = root != NO_BLOCK;
        current->roots[slot] = succeeded ? root : 0;
        current->sizes[slot] = region.size;
    }
    rtk_sim_cover_heap(sim);

    if (!succeeded) rtk_store_release(store, snapshot);
    return succeeded ? snapshot : 0;
}

uint32_t rtk_store_capture(rtk_store *store, const rtk_sim *sim, uint32_t previous) {
    const uint32_t snapshot = capture_regions(store, sim, previous);
    if (snapshot || !store->mirror || *references(store, store->mirror) > 1) return snapshot;

    /* The mirror has outlived its snapshot, and takes room that is needed. */
    set_mirror(store, 0, 0);
    return capture_regions(store, sim, previous);
}

void rtk_store_release(rtk_store *store, uint32_t snapshot) {
    while (snapshot) {
        const header *current = block_at(store, snapshot);
        for (int i = REGIONS_PER_HEADER - 1; i >= 0; i--)
            release(store, current->roots[i], root_level(current->sizes[i]));
        free_block(store, snapshot);
        snapshot = current->next;
    }
    store->snapshots--;
}

/* Restoring and comparing. */

/* For the indices 0, 1, 2 and so on in turn. `*link` starts as the snapshot, and follows its chain. */
static tree region_tree(const rtk_store *store, uint32_t *link, uint32_t index, size_t *size) {
    const header *current = block_at(store, *link);
    const uint32_t slot = index % REGIONS_PER_HEADER;
    if (slot == REGIONS_PER_HEADER - 1) *link = current->next;
    *size = (size_t)current->sizes[slot];
    return (tree){current->roots[slot], root_level(*size)};
}

static void restore_tree(const rtk_store *store, tree from, uint8_t *data, size_t size) {
    if (!from.level) {
        rtk_copy(data, block_at(store, from.block), size);
        return;
    }

    const uint32_t *child = block_at(store, from.block);
    const size_t child_span = (size_t)span(from.level - 1);
    size_t offset = 0;
    for (; from.level == 1 && size - offset >= BLOCK_SIZE; offset += BLOCK_SIZE) {
        look_ahead(store, child - offset / BLOCK_SIZE, offset / BLOCK_SIZE);
        memcpy(data + offset, block_at(store, *child++), BLOCK_SIZE);
    }
    for (; offset < size; offset += child_span)
        restore_tree(store, (tree){*child++, from.level - 1}, data + offset,
                     RTK_MIN(child_span, size - offset));
}

/* Writes only the leaves that differ, so that the rest stay unwritten. `mirrors` may be NULL. */
static void restore_leaves(const rtk_store *store, const uint32_t *leaves, const uint32_t *mirrors,
                           uint8_t *data, size_t size) {
    uint64_t to_read = mirrors ? written_leaves(store, data) : UINT64_MAX;
    for (int i = 0; mirrors && i < FANOUT; i++) to_read |= (uint64_t)(leaves[i] != mirrors[i]) << i;

    for (size_t i = 0, offset = 0; offset < size; i++, offset += BLOCK_SIZE) {
        look_ahead_among(store, leaves, i, to_read);
        if (!(to_read >> i & 1)) continue;
        const void *bytes = block_at(store, leaves[i]);
        const size_t piece = RTK_MIN((size_t)BLOCK_SIZE, size - offset);
        if (memcmp(data + offset, bytes, piece) != 0) memcpy(data + offset, bytes, piece);
    }
}

/* As restore_tree(), above level 0. `mirror` is the mirror's block at the same place, or NO_BLOCK. */
static void restore_watched(const rtk_store *store, tree from, uint32_t mirror, uint8_t *data, size_t size) {
    if (from.block == mirror && is_unwritten(store, data, from.level)) return;

    const uint32_t *children = block_at(store, from.block);
    const uint32_t *mirrors = mirror == NO_BLOCK ? NULL : block_at(store, mirror);
    if (from.level <= 1) {
        restore_leaves(store, children, mirrors, data, size);
        return;
    }

    const size_t child_span = (size_t)span(from.level - 1);
    for (size_t i = 0, offset = 0; offset < size; i++, offset += child_span)
        restore_watched(store, (tree){children[i], from.level - 1}, mirrors ? mirrors[i] : NO_BLOCK,
                        data + offset, RTK_MIN(child_span, size - offset));
}

static void restore_region(rtk_store *store, const rtk_sim *sim, uint32_t index, tree from, size_t size) {
    const rtk_region region = rtk_sim_region(sim, index);
    if (!begin_watched_walk(store, sim, index, &region)) {
        restore_tree(store, from, region.data, size);
        return;
    }

    const tree mirror = mirror_tree(store);
    restore_watched(store, from, mirror.level == from.level ? mirror.block : NO_BLOCK, region.data, size);
    store->watched = NULL;
    set_mirror(store, from.block, size);
}

bool rtk_store_restore(rtk_store *store, uint32_t snapshot, const rtk_sim *sim, rtk_error *error) {
    size_t size;
    rtk_sim_before_restore(sim);

    /* All sizes come first, since resizing one region may move another. */
    for (uint32_t i = 0, link = snapshot; i < rtk_sim_region_count(sim); i++) {
        region_tree(store, &link, i, &size);
        if (!rtk_sim_region(sim, i).constant && !rtk_sim_resize(sim, i, size, error)) return false;
    }
    for (uint32_t i = 0, link = snapshot; i < rtk_sim_region_count(sim); i++) {
        const tree from = region_tree(store, &link, i, &size);
        restore_region(store, sim, i, from, size);
    }
    return rtk_sim_after_restore(sim, error);
}

/* The offset of the first difference in the part of the region that `from` covers, or SIZE_MAX. */
static size_t find_difference(const rtk_store *store, tree from, const rtk_region *region, size_t start) {
    const size_t size = (size_t)RTK_MIN(span(from.level), region->size - start);
    if (!from.level) {
        const size_t first = rtk_first_difference(region->type, start, (const uint8_t *)region->data + start,
                                                  block_at(store, from.block), size);
        return first < size ? start + first : SIZE_MAX;
    }

    const uint32_t *child = block_at(store, from.block);
    size_t found = SIZE_MAX;
    for (size_t offset = 0; found == SIZE_MAX && offset < size; offset += (size_t)span(from.level - 1)) {
        if (from.level == 1) look_ahead(store, child - offset / BLOCK_SIZE, offset / BLOCK_SIZE);
        found = find_difference(store, (tree){*child++, from.level - 1}, region, start + offset);
    }
    return found;
}

bool rtk_store_differs(const rtk_store *store, uint32_t snapshot, const rtk_sim *sim, char *place,
                       size_t place_size) {
    for (uint32_t i = 0, link = snapshot; i < rtk_sim_region_count(sim); i++) {
        size_t size;
        const tree from = region_tree(store, &link, i, &size);
        const rtk_region region = rtk_sim_region(sim, i);
        if (!rtk_region_is_shared(&region)) continue;
        if (region.size != size) {
            snprintf(place, place_size, "the size of %s", region.name);
            return true;
        }

        const size_t offset = size ? find_difference(store, from, &region, 0) : SIZE_MAX;
        if (offset == SIZE_MAX) continue;
        rtk_region_name_place(&region, rtk_sim_extents(sim, i), (rtk_entity){0}, offset, place, place_size);
        return true;
    }
    return false;
}
