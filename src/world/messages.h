/* Messages and claims. A receiving kind's slots are cut into buckets. Each sender sorts its messages
 * by bucket while they are still in its cache, and one task then delivers all of a bucket's, so
 * handlers need no lock and work on rows that are close together. */
#ifndef RETICK_SRC_MESSAGES_H
#define RETICK_SRC_MESSAGES_H

#include "world/world.h"

/* A kind that handles a message type. */
typedef struct {
    rtk_mailroom *mailroom;
    uint32_t first_bucket; /* among this message type's */
} rtk_receiver;

struct rtk_message {
    const rtk_type *type;
    uint16_t send_channel, claim_channel;
    RTK_ARRAY(rtk_receiver) receivers;
    uint32_t bucket_count;
};

typedef struct {
    const rtk_handler_ *handler;
    const rtk_message *message;
    size_t receiver; /* an index into the message's */
    uint64_t name_hash;
    uint32_t callable;
} rtk_route;

/* A kind's side of it. */
struct rtk_mailroom {
    rtk_kind *kind;
    RTK_ARRAY(rtk_route) routes; /* in the order in which the handlers were added */
    uint32_t bucket_shift, bucket_count;
    rtk_tasks rounds[RTK_MAX_ROUNDS];
};

/* False if memory runs out. */
bool rtk_messages_add_handler(rtk_world *world, rtk_kind *kind, const rtk_handler_ *handler);
void rtk_messages_free(rtk_world *world);

/* Before a phase: cuts the buckets. */
void rtk_messages_plan(rtk_world *world);
/* As a task ends. */
void rtk_messages_sort(rtk_task_ *task, const rtk_channel *channel, rtk_queue *queue);
/* Delivers what the active tasks sent, and what that causes. The delivering tasks become active too. */
bool rtk_messages_deliver(rtk_world *world, const rtk_phase *phase, rtk_error *error);

#endif
