/* Messages and claims. A receiving kind's slots are cut into buckets. Each sender sorts its messages
 * by bucket while they are still in its cache, and one task then delivers all of a bucket's, so
 * handlers need no lock and work on rows that are close together. */
#ifndef RETICK_SRC_MESSAGES_H
#define RETICK_SRC_MESSAGES_H

#include "world/world.h"

struct rtk_message {
    const rtk_type *type;
    uint16_t send_channel, claim_channel;
    uint16_t
        routes[RTK_MAX_TYPES]; /* by kind: which of its mailroom's, counting from 1; 0 if it has no handler */
};

/* One sender's records for a route: bucket b runs from starts[b] to starts[b + 1]. */
typedef struct {
    const char *records;
    const uint32_t *starts;
} rtk_mail;

/* In the order of the senders. */
typedef RTK_ARRAY(rtk_mail) rtk_inbox;

/* The way from a message type to one kind's handler. */
struct rtk_route {
    const rtk_handler_ *handler;
    rtk_message *message;
    rtk_mailroom *mailroom;
    uint64_t name_hash;
    uint32_t callable;
    rtk_inbox sends, claims; /* of this round */
};

/* A kind's side of it. */
struct rtk_mailroom {
    rtk_kind *kind;
    RTK_ARRAY(rtk_route) routes; /* in the order in which the handlers were added */
    uint32_t bucket_shift, bucket_count;
    rtk_tasks rounds[RTK_MAX_ROUNDS];
};

/* False if memory runs out. */
bool rtk_messages_add_handler(rtk_world *world, rtk_kind *kind, const rtk_handler_ *handler);
/* As the world starts, once its kinds have their numbers. */
void rtk_messages_connect(const rtk_world *world);
void rtk_messages_free(rtk_world *world);

/* Before a phase: cuts the buckets. */
void rtk_messages_plan(rtk_mailroom *mailroom);
/* As a task ends. */
void rtk_messages_sort(rtk_task_ *task, const rtk_channel *channel, rtk_queue *queue);
/* Delivers what the active tasks sent, and what that causes. The delivering tasks become active too. */
bool rtk_messages_deliver(rtk_world *world, const rtk_phase *phase, rtk_error *error);

#endif
