/* Where a task's requests wait. A channel is one sort of request for one type, and each task has a
 * queue for each channel. Queues keep their memory, so a steady tick allocates nothing. */
#ifndef RETICK_SRC_QUEUE_H
#define RETICK_SRC_QUEUE_H

#include "world/kind.h"

enum { RTK_NO_CHANNEL, RTK_DESTROY_CHANNEL };

typedef struct rtk_message rtk_message;

typedef struct {
    rtk_request_ request;
    const rtk_type *type;
    size_t header_size, record_size;
    rtk_kind *kind;       /* to spawn into, add up in, or whose part this is */
    rtk_column *part;     /* to edit */
    rtk_message *message; /* to send or claim */
} rtk_channel;

typedef struct rtk_block rtk_block;

typedef struct {
    uint64_t key;
    char *record; /* NULL in an empty place */
} rtk_pending;

typedef struct {
    /* A full block is not moved, since an update may still point into it. The blocks are merged
     * when the task ends. */
    rtk_block *block;
    size_t visited;    /* bytes, for a probe */
    char *begin, *end; /* valid once the task has ended */
    /* For messages and claims: room to sort many by receiver, and where each bucket then starts. */
    rtk_bytes copy;
    RTK_ARRAY(uint32_t) starts;
    /* For edits and totals: a hash table of the records, at most half full. Empty between tasks. */
    RTK_ARRAY(rtk_pending) pending;
    size_t pending_used;
} rtk_queue;

bool rtk_queues_create(rtk_task_ *task);
void rtk_queues_free(rtk_task_ *task);
/* Where a channel's record for `key` is, or is to be put by the caller. NULL if memory ran out. */
char **rtk_queue_find(rtk_task_ *task, uint16_t channel, uint64_t key);
/* The record that is there, or NULL. */
const char *rtk_queue_record(const rtk_queue *queue, uint64_t key);
/* Empties them. */
void rtk_queues_open(rtk_task_ *task);
/* Makes each one's records contiguous, and sorts the messages. */
void rtk_queues_close(rtk_task_ *task);

/* The channel of a request for a type, or RTK_NO_CHANNEL. */
uint16_t rtk_channel_of(const rtk_world *world, const rtk_type *type, rtk_request_ request);
/* Appends a record. NULL after noting why there is none. */
char *rtk_queue_push(rtk_task_ *task, uint16_t channel, const rtk_type *type, rtk_request_ request);

#endif
