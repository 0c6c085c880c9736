/* Running handlers, a round at a time. */
#include "world/messages.h"
#include "world/probe.h"

enum { SENDERS_AHEAD = 2, WARMED_BYTES = 1024 };

typedef struct {
    const char *at, *end;
} records;

static records mail_from(const rtk_inbox *inbox, size_t sender, uint32_t bucket) {
    const rtk_mail *mail = &inbox->items[sender];
    return (records){mail->records + mail->starts[bucket], mail->records + mail->starts[bucket + 1]};
}

/* In `buckets` buckets, from `bucket` on. */
static size_t count_mail(const rtk_inbox *inbox, const rtk_channel *channel, uint32_t bucket,
                         uint32_t buckets) {
    size_t bytes = 0;
    for (size_t i = 0; i < inbox->count; i++)
        bytes += inbox->items[i].starts[bucket + buckets] - inbox->items[i].starts[bucket];
    return bytes ? bytes / channel->record_size : 0;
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
static records settle_claims(rtk_task_ *task, const rtk_route *route, uint32_t bucket) {
    const rtk_message *message = route->message;
    const rtk_world *world = task->world;
    const rtk_channel *claims = &world->channels.items[message->claim_channel],
                      *sends = &world->channels.items[message->send_channel];
    const size_t count = count_mail(&route->claims, claims, bucket, 1);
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
        for (size_t i = 0; i < route->claims.count; i++)
            for (records mail = mail_from(&route->claims, i, bucket); mail.at != mail.end;
                 mail.at += claims->record_size) {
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
    const rtk_inbox *inbox = &route->sends;
    warm_receivers(ctx->task_, count_mail(inbox, &world->channels.items[channel], bucket, 1));
    for (size_t i = 0; i < inbox->count; i++) {
        if (i + SENDERS_AHEAD < inbox->count) warm_mail(mail_from(inbox, i + SENDERS_AHEAD, bucket));
        const records mail = mail_from(inbox, i, bucket);
        if (mail.at != mail.end) deliver(ctx, route, channel, mail);
    }
}

static void deliver_bucket(rtk_task_ *task, rtk_ctx ctx) {
    const rtk_world *world = task->world;
    const rtk_mailroom *mailroom = task->kind->mailroom;
    const uint32_t bucket = task->first >> mailroom->bucket_shift;
    task->draws.count = 0;
    for (const rtk_route *route = mailroom->routes.items;
         route < mailroom->routes.items + mailroom->routes.count; route++) {
        if (!route->sends.count && !route->claims.count) continue;
        task->running = route->handler->name;
        ctx.key_ = rtk_rng_split(world->round_key, route->name_hash);
        deliver_sends(&ctx, route, bucket);

        const records winners = settle_claims(task, route, bucket);
        if (winners.at != winners.end) deliver(&ctx, route, route->message->claim_channel, winners);
    }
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
        const size_t count = count_mail(&route->sends, &world->channels.items[route->message->send_channel],
                                        0, mailroom->bucket_count) +
                             count_mail(&route->claims, &world->channels.items[route->message->claim_channel],
                                        0, mailroom->bucket_count);
        if (count && !first) first = route;
        *work += count;
    }
    return first;
}

static bool deliver_to(rtk_world *world, rtk_number_set receivers, rtk_role role, int round,
                       rtk_error *error) {
    const size_t first = world->active.count;
    size_t work = 0;
    for (uint32_t number; rtk_set_take(&receivers, &number);) {
        rtk_kind *kind = world->kinds.items[number];
        rtk_mailroom *mailroom = kind->mailroom;
        const rtk_route *route = kind->role == role ? survey(world, mailroom, &work) : NULL;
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
        rtk_world_note_change(world, kind);
    }
    /* Any handler may read a global, so those change last, and one at a time. */
    return rtk_world_run_tasks(world, deliver_bucket, first, role == RTK_ROLE_GLOBAL ? 0 : work, error);
}

/* Puts a task's parcels into their routes' inboxes, and adds those kinds to `receivers`. */
static bool post(const rtk_world *world, const rtk_task_ *sender, rtk_number_set *receivers) {
    for (const rtk_queue *queue = sender->first_queue; queue; queue = queue->next_of_task)
        for (size_t i = 0; i < queue->parcels.count; i++) {
            const rtk_parcel *parcel = &queue->parcels.items[i];
            rtk_route *route = parcel->route;
            rtk_inbox *inbox =
                queue->channel == route->message->send_channel ? &route->sends : &route->claims;
            const rtk_mail mail = {queue->begin, queue->starts.items + parcel->first_bucket};
            if (!rtk_array_push(&world->desc.allocator, inbox, mail)) return false;
            rtk_set_add(receivers, route->mailroom->kind->number);
        }
    return true;
}

static void empty_inboxes(const rtk_world *world, rtk_number_set receivers) {
    for (uint32_t number; rtk_set_take(&receivers, &number);) {
        const rtk_mailroom *mailroom = world->kinds.items[number]->mailroom;
        for (size_t i = 0; i < mailroom->routes.count; i++)
            mailroom->routes.items[i].sends.count = mailroom->routes.items[i].claims.count = 0;
    }
}

static bool run_round(rtk_world *world, const rtk_phase *phase, int round, const rtk_number_set *receivers,
                      rtk_error *error) {
    world->round_key = rtk_rng_split(rtk_rng_split(world->tick_key, phase->name_hash), (uint64_t)round);
    rtk_probe_stage(world, phase, RTK_DELIVERING);
    if (!deliver_to(world, *receivers, RTK_ROLE_KIND, round, error)) return false;
    rtk_probe_stage(world, phase, RTK_DELIVERED);
    return deliver_to(world, *receivers, RTK_ROLE_GLOBAL, round, error);
}

bool rtk_messages_deliver(rtk_world *world, const rtk_phase *phase, rtk_error *error) {
    size_t seen = 0;
    for (int round = 0;; round++) {
        while (seen < world->active.count && !world->active.items[seen]->has_messages) seen++;
        if (seen == world->active.count) return true;

        rtk_number_set receivers = {0};
        bool fine = true;
        for (; fine && seen < world->active.count; seen++)
            fine = post(world, world->active.items[seen], &receivers) ||
                   rtk_fail_memory(error, "delivering messages");
        fine = fine && run_round(world, phase, round, &receivers, error);
        empty_inboxes(world, receivers);
        if (!fine) return false;
    }
}
