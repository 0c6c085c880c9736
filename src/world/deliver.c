/* Running handlers, a round at a time. */
#include "world/messages.h"
#include "world/probe.h"

enum { SENDERS_AHEAD = 2, WARMED_BYTES = 1024 };

typedef struct {
    const char *at, *end;
} records;

/* What one sender has on a channel for `count` buckets. */
static records mail_from(const rtk_task_ *sender, uint16_t channel, uint32_t bucket, uint32_t count) {
    const rtk_queue *queue = &sender->queues[channel];
    if (queue->begin == queue->end) return (records){0};
    return (records){queue->begin + queue->starts.items[bucket],
                     queue->begin + queue->starts.items[bucket + count]};
}

static size_t count_mail(const rtk_world *world, uint16_t channel, uint32_t bucket, uint32_t buckets) {
    size_t bytes = 0;
    for (size_t i = 0; i < world->senders.count; i++) {
        const records mail = mail_from(world->senders.items[i], channel, bucket, buckets);
        bytes += (size_t)((uintptr_t)mail.end - (uintptr_t)mail.at);
    }
    return bytes / world->channels.items[channel].record_size;
}

static uint32_t first_bucket(const rtk_route *route) {
    return route->message->receivers.items[route->receiver].first_bucket;
}

/* The place of the contest that `claim` is in, in a table that is at most half full. */
static const rtk_claim_header_ **contest_of(const rtk_task_ *task, const rtk_claim_header_ *claim) {
    for (size_t at = (size_t)rtk_rng_split(rtk_entity_bits(claim->to), claim->key);; at++) {
        const rtk_claim_header_ **best = &task->contests.items[at & (task->contests.count - 1)];
        if (!*best || (rtk_entity_equal((*best)->to, claim->to) && (*best)->key == claim->key)) return best;
    }
}

static bool beats(const rtk_claim_header_ *claim, const rtk_claim_header_ *best) {
    return !best || claim->priority > best->priority ||
           (claim->priority == best->priority && claim->lot > best->lot);
}

/* Rewrites the winning claims as messages, in the order in which they were made. */
static records settle_claims(rtk_task_ *task, const rtk_message *message, uint32_t bucket) {
    const rtk_world *world = task->world;
    const rtk_channel *claims = &world->channels.items[message->claim_channel],
                      *sends = &world->channels.items[message->send_channel];
    const size_t count = count_mail(world, message->claim_channel, bucket, 1);
    if (!count) return (records){0};
    size_t places = 16;
    while (places < 2 * count) places *= 2;
    if (!rtk_array_reserve(&world->desc.allocator, &task->contests, places) ||
        !rtk_array_reserve(&world->desc.allocator, &task->winners, places / 2 * sends->record_size)) {
        rtk_fail_memory(rtk_task_error(task), "claims");
        return (records){0};
    }
    task->contests.count = places;
    memset((void *)task->contests.items, 0, places * rtk_array_item_size(&task->contests));
    char *begin = (char *)task->winners.items, *end = begin;
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < world->senders.count; i++)
            for (records mail = mail_from(world->senders.items[i], message->claim_channel, bucket, 1);
                 mail.at != mail.end; mail.at += claims->record_size) {
                const rtk_claim_header_ *claim = (const void *)mail.at, **best = contest_of(task, claim);
                if (pass == 0 && beats(claim, *best)) *best = claim;
                if (pass == 0 || claim != *best) continue;
                if (world->probe && world->probe->won) world->probe->won(world->probe->user, claims, claim);
                memcpy(end, &claim->to, sizeof claim->to);
                memcpy(end + sends->header_size, mail.at + claims->header_size, message->type->size);
                end += sends->record_size;
            }
    return (records){begin, end};
}

/* `channel` is the one that they came by. */
static void deliver(const rtk_ctx *ctx, const rtk_route *route, uint16_t channel, records mail) {
    const rtk_world *world = ctx->task_->world;
    const rtk_port_ *port = rtk_port_for(world, ctx->kind_);
    if (!world->probe) {
        route->handler->deliver(ctx, port, mail.at, mail.end);
        return;
    }
    const size_t size = world->channels.items[route->message->send_channel].record_size,
                 piece = world->probe->one_by_one ? size : (size_t)(mail.end - mail.at);
    for (; mail.at != mail.end; mail.at += piece) {
        rtk_call call = {ctx->task_,
                         route->callable,
                         ctx,
                         .count = piece / size,
                         .channel = &world->channels.items[channel],
                         .record = mail.at};
        rtk_probe_before(world->probe, &call);
        route->handler->deliver(ctx, port, mail.at, mail.at + piece);
        rtk_probe_after(world->probe, &call);
    }
}

/* Receivers come in no order. Where most of their cache lines will be needed, fetching all in order is
 * faster. */
static void warm_receivers(const rtk_task_ *task, size_t messages) {
    const rtk_kind *kind = task->kind;
    const size_t step = RTK_MAX(RTK_CACHE_LINE / kind->type->size, (size_t)1),
                 end = RTK_MIN((size_t)task->first + task->count, kind->slots.count);
    if (messages < (end - task->first) / step) return;
    for (size_t slot = task->first; slot < end; slot += step)
        if (kind->slots.items[slot].row < RTK_NO_ROW_)
            rtk_prefetch(rtk_column_at(&kind->rows, kind->slots.items[slot].row));
}

/* One sender's mail for a bucket is too short for the processor to see it coming. */
static void warm_mail(records mail) {
    const size_t size = RTK_MIN((size_t)((uintptr_t)mail.end - (uintptr_t)mail.at), (size_t)WARMED_BYTES);
    for (size_t at = 0; at < size; at += RTK_CACHE_LINE) rtk_prefetch_to_read(mail.at + at);
}

static void deliver_sends(const rtk_ctx *ctx, const rtk_route *route, uint32_t bucket) {
    const rtk_world *world = ctx->task_->world;
    const uint16_t channel = route->message->send_channel;
    warm_receivers(ctx->task_, count_mail(world, channel, bucket, 1));
    for (size_t i = 0; i < world->senders.count; i++) {
        if (i + SENDERS_AHEAD < world->senders.count)
            warm_mail(mail_from(world->senders.items[i + SENDERS_AHEAD], channel, bucket, 1));
        const records mail = mail_from(world->senders.items[i], channel, bucket, 1);
        if (mail.at != mail.end) deliver(ctx, route, channel, mail);
    }
}

static void deliver_bucket(void *tasks, uint32_t index) {
    rtk_task_ *task = ((rtk_task_ **)tasks)[index];
    const rtk_world *world = task->world;
    const rtk_mailroom *mailroom = task->kind->mailroom;
    rtk_ctx ctx = rtk_task_begin(task);
    task->draws.count = 0;
    for (const rtk_route *route = mailroom->routes.items;
         route < mailroom->routes.items + mailroom->routes.count; route++) {
        const uint32_t bucket = first_bucket(route) + (task->first >> mailroom->bucket_shift);
        task->running = route->handler->name;
        ctx.key_ = rtk_rng_split(world->round_key, route->name_hash);
        deliver_sends(&ctx, route, bucket);

        const records winners = settle_claims(task, route->message, bucket);
        if (winners.at != winners.end) deliver(&ctx, route, route->message->claim_channel, winners);
    }
    rtk_queues_close(task);
}

/* A receiver's draws run on from one message to the next. They are counted only once someone draws. */
uint32_t rtk_handler_draw_(rtk_task_ *task, rtk_entity self) {
    if (!task->draws.count) {
        if (!rtk_array_reserve(&task->world->desc.allocator, &task->draws, task->count))
            return rtk_fail_memory(rtk_task_error(task), "a handler's random numbers");
        memset(task->draws.items, 0, task->count * sizeof(uint32_t));
        task->draws.count = task->count;
    }
    return task->draws.items[(self.index & RTK_SLOT_MASK) - task->first]++;
}

/* Gives the first route that has mail, if any, and adds up how much there is. */
static const rtk_route *survey(const rtk_world *world, const rtk_mailroom *mailroom, size_t *work) {
    const rtk_route *first = NULL;
    for (size_t i = 0; i < mailroom->routes.count; i++) {
        const rtk_route *route = &mailroom->routes.items[i];
        const size_t count =
            count_mail(world, route->message->send_channel, first_bucket(route), mailroom->bucket_count) +
            count_mail(world, route->message->claim_channel, first_bucket(route), mailroom->bucket_count);
        if (count && !first) first = route;
        *work += count;
    }
    return first;
}

static bool deliver_to(rtk_world *world, rtk_role role, int round, rtk_error *error) {
    const size_t first = world->active.count;
    size_t work = 0;
    for (size_t i = 0; i < world->kinds.count; i++) {
        rtk_kind *kind = world->kinds.items[i];
        rtk_mailroom *mailroom = kind->mailroom;
        const rtk_route *route = mailroom && kind->role == role ? survey(world, mailroom, &work) : NULL;
        if (!route) continue;
        if (round == RTK_MAX_ROUNDS)
            return rtk_fail(error, RTK_ERROR_LIMIT, "handlers were still sending %s to %s after %d rounds",
                            route->message->type->name, kind->type->name, RTK_MAX_ROUNDS);
        if (!rtk_world_activate(world, &mailroom->rounds[round], mailroom->bucket_count, kind))
            return rtk_fail_memory(error, "delivering messages");
        for (uint32_t bucket = 0; bucket < mailroom->bucket_count; bucket++) {
            mailroom->rounds[round].items[bucket].first = bucket << mailroom->bucket_shift;
            mailroom->rounds[round].items[bucket].count = 1U << mailroom->bucket_shift;
        }
        kind->moved = true;
    }
    /* Any handler may read a global, so those change last, and one at a time. */
    return rtk_world_run_tasks(world, deliver_bucket, first, role == RTK_ROLE_GLOBAL ? 0 : work, error);
}

bool rtk_messages_deliver(rtk_world *world, const rtk_phase *phase, rtk_error *error) {
    size_t seen = 0;
    for (int round = 0;; round++) {
        world->senders.count = 0;
        for (; seen < world->active.count; seen++)
            if (world->active.items[seen]->has_messages &&
                !rtk_array_push(&world->desc.allocator, &world->senders, world->active.items[seen]))
                return rtk_fail_memory(error, "delivering messages");
        if (!world->senders.count) return true;
        world->round_key = rtk_rng_split(rtk_rng_split(world->tick_key, phase->name_hash), (uint64_t)round);
        rtk_probe_stage(world, phase, RTK_DELIVERING);
        if (!deliver_to(world, RTK_ROLE_KIND, round, error)) return false;
        rtk_probe_stage(world, phase, RTK_DELIVERED);
        if (!deliver_to(world, RTK_ROLE_GLOBAL, round, error)) return false;
    }
}
