/* The inside of a heap. A file of this folder uses only those after it:
 *
 *     in_world       a heap that a world owns
 *     heap           making one, its regions, and the steps in which it may change
 *     packing        moving its state to another process
 *     past           the steps since set-up, which stand for its bytes there
 *     globals        variables that rewind with it
 *     blocks         the public allocator, which refuses what would not rewind
 *     arena          the allocator itself
 *     chunks         how its bytes are laid out
 *     sanitizer      what AddressSanitizer is told of them
 *     addresses      the memory under that */
#ifndef RETICK_SRC_HEAP_DATA_H
#define RETICK_SRC_HEAP_DATA_H

#include <retick/heap.h>

#include "base/os.h"
#include "base/wire.h"
#include "heap/arena.h"
#include "state/local.h"
#include "state/snapshot.h"

#include <setjmp.h>

typedef enum {
    RTK_HEAP_IN_SET_UP,
    RTK_HEAP_OPEN,  /* inside a tick or an event */
    RTK_HEAP_CLOSED /* between those */
} rtk_heap_stage;

/* Globals, as one heap has them. */
typedef struct {
    rtk_globals *globals;
    void *kept;        /* its values, while the variables hold another heap's */
    rtk_heap *earlier; /* the next heap that has them too, in order of their last turns */
} rtk_adoption;

struct rtk_heap {
    rtk_local local; /* first, for rtk_local_of() */
    rtk_heap_stage stage;
    rtk_arena arena;
    rtk_heap_desc desc;
    RTK_ARRAY(rtk_adoption) adoptions;
    rtk_snapshot blank;  /* the local regions before set-up, if that may run again */
    rtk_snapshot origin; /* the whole state as set-up left it */
    rtk_packer past;     /* its recent part */
    RTK_ARRAY(struct rtk_past_block *) past_blocks; /* the rest, of every branch so far */
    rtk_packer *saving;                             /* for rtk_heap_write(), while `save` runs */

    rtk_error mistake; /* the first since the last was reported */
    jmp_buf *way_out;  /* of the call in hand */

    /* While the heap is closed, blocks come from here, on any thread. The lock also guards `mistake` then. */
    rtk_arena scratch;
    rtk_monitor lock;
};

/* Where to note a mistake: NULL if there is one already. */
static inline rtk_error *rtk_heap_mistake(rtk_heap *heap) {
    return heap->mistake.status == RTK_OK ? &heap->mistake : NULL;
}

#endif
