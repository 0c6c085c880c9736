/* Snapshots of the state, as trees of shared, reference-counted blocks. A snapshot costs only the
 * blocks that differ from the one it was compared with; any snapshot can be released at any time,
 * and each restores in one pass. */
#ifndef RETICK_SRC_STORE_H
#define RETICK_SRC_STORE_H

#include <retick/sim.h>

#include "timeline/write_watch.h"

typedef struct {
    rtk_allocator allocator;
    RTK_ARRAY(uint8_t *) slabs; /* blocks, then their reference counts; kept until the end */
    uint32_t slab_blocks_log2;  /* log2 of the blocks in a slab */
    uint32_t next_fresh;        /* the first block that was never used */
    uint32_t free_list;         /* linked through the reference counts; 0 ends it */
    size_t used, limit;         /* in blocks */
    size_t snapshots;
    size_t newly_used; /* the blocks that the latest capture took */

    /* A large heap equals the mirror, the tree that it was last captured as or restored from, wherever it has
     * not been written since. The store holds a reference to that tree. */
    rtk_write_watch watch;
    uint32_t mirror;
    size_t mirror_size;     /* 0 if there is none */
    const uint8_t *watched; /* the heap's bytes, during a walk that can rely on the watch */
} rtk_store;

/* The most blocks that a snapshot of the present state can take. */
size_t rtk_store_worst_case(const rtk_sim *sim);

/* Sizes the slabs for a store of about `bytes`. */
void rtk_store_init(rtk_store *store, const rtk_allocator *allocator, size_t bytes);
void rtk_store_free(rtk_store *store);
size_t rtk_store_bytes_for(const rtk_store *store, size_t blocks);
void rtk_store_set_limit(rtk_store *store, size_t bytes);
size_t rtk_store_allocated(const rtk_store *store);

/* Shares what equals the snapshot `previous`, which may be 0. Gives 0 if blocks or memory run out. */
uint32_t rtk_store_capture(rtk_store *store, const rtk_sim *sim, uint32_t previous);
void rtk_store_release(rtk_store *store, uint32_t snapshot);
bool rtk_store_restore(rtk_store *store, uint32_t snapshot, const rtk_sim *sim, rtk_error *error);

/* If the state differs from the snapshot in more than padding, names the first such place. */
bool rtk_store_differs(const rtk_store *store, uint32_t snapshot, const rtk_sim *sim, char *place,
                       size_t place_size);

#endif
