/* Where a task's requests wait. A channel is one sort of request for one type, and a task has a
 * queue for each channel that it has ever used. Queues keep their memory, so a steady tick allocates nothing.
 */
#ifndef RETICK_SRC_QUEUE_H
#define RETICK_SRC_QUEUE_H

#include "world/sets.h"

enum { RTK_NO_CHANNEL, RTK_DESTROY_CHANNEL };

typedef struct rtk_message rtk_message;
typedef struct rtk_queue rtk_queue;
typedef struct rtk_route rtk_route;

typedef struct {
    rtk_request_ request;
    const rtk_type *type;
    size_t header_size, record_size;
    rtk_kind *kind;       /* to spawn into, add up in, or whose part this is */
    rtk_column *part;     /* to edit */
    rtk_message *message; /* to send or claim */

    /* In the write step: the queues that have records, in the order of their tasks. */
    rtk_queue *first, *last;
} rtk_channel;

typedef struct rtk_block rtk_block;

typedef struct {
    uint64_t key;
    char *record; /* NULL in an empty place */
} rtk_pending;

/* A queue's messages for one kind of receiver. */
typedef struct {
    rtk_route *route;
    uint32_t first_bucket; /* among the queue's */
} rtk_parcel;

struct rtk_queue {
    uint16_t channel;
    rtk_queue *next_of_task;    /* by rising channel */
    rtk_queue *next_on_channel; /* in the write step */
    rtk_kind *requester;        /* the task's kind */

    /* A full block is not moved, since an update may still point into it. The blocks are merged
     * when the task ends. */
    rtk_block *block;
    size_t visited;    /* bytes, for a probe */
    char *begin, *end; /* valid once the task has ended */
    /* For messages and claims: room to sort many by receiver, and where each bucket then starts. */
    rtk_bytes copy;
    RTK_ARRAY(uint32_t) starts;
    RTK_ARRAY(rtk_parcel) parcels;
    /* For edits and totals: a hash table of the records, at most half full. Empty between tasks. */
    RTK_ARRAY(rtk_pending) pending;
    size_t pending_used;
};

static inline size_t rtk_queue_bytes(const rtk_queue *queue) {
    return (size_t)((uintptr_t)queue->end - (uintptr_t)queue->begin);
}

/* The tables that a task needs only while it runs. A job uses one desk for all its tasks, and
 * each leaves it zeroed, so that none pays for channels and kinds that it does not use. */
typedef struct {
    rtk_outbox_ outboxes[RTK_MAX_CHANNELS];
    rtk_queue *queues[RTK_MAX_CHANNELS];
    uint16_t parcels[RTK_MAX_TYPES]; /* by kind, while a queue is sorted: its parcel, counting from 1 */
} rtk_desk;

void rtk_queues_free(rtk_task_ *task);
/* Where a channel's record for `key` is, or is to be put by the caller. NULL if memory ran out. */
char **rtk_queue_find(rtk_task_ *task, uint16_t channel, uint64_t key);
/* The record that is there, or NULL. `entry` is one of a running task's `queues`. */
const char *rtk_queue_record(rtk_queue *const *entry, uint64_t key);
/* Empties them, and lays them out on the desk. */
void rtk_queues_open(rtk_task_ *task, rtk_desk *desk);
/* Makes each one's records contiguous, sorts the messages, and clears the desk. */
void rtk_queues_close(rtk_task_ *task);

/* The channel of a request for a type, or RTK_NO_CHANNEL. */
uint16_t rtk_channel_of(const rtk_world *world, const rtk_type *type, rtk_request_ request);
/* Appends a record. NULL after noting why there is none. */
char *rtk_queue_push(rtk_task_ *task, uint16_t channel, const rtk_type *type, rtk_request_ request);

#endif
