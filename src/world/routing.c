/* Which handler a message goes to, and into which bucket. */
#include "state/regions.h"
#include "world/messages.h"

/* Part of the determinism contract, since buckets fix the order of the handlers' own requests. */
enum { MAX_BUCKETS = 32, SMALLEST_BUCKET_SHIFT = 9 };
enum { SORTED_ON_STACK = 16384 }; /* bytes */

static rtk_message *message_for(rtk_world *world, const rtk_type *type) {
    const rtk_allocator *allocator = &world->desc.allocator;
    for (size_t i = 0; i < world->messages.count; i++)
        if (world->messages.items[i]->type == type) return world->messages.items[i];
    if (!rtk_array_reserve(allocator, &world->messages, world->messages.count + 1)) return NULL;
    rtk_message *message = rtk_allocate_zeroed(allocator, sizeof *message);
    if (!message) return NULL;
    message->type = type;
    return world->messages.items[world->messages.count++] = message;
}

bool rtk_messages_add_handler(rtk_world *world, rtk_kind *kind, const rtk_handler_ *handler) {
    const rtk_allocator *allocator = &world->desc.allocator;
    rtk_message *message = message_for(world, handler->message);
    if (!kind->mailroom) kind->mailroom = rtk_allocate_zeroed(allocator, sizeof *kind->mailroom);
    if (!message || !kind->mailroom) return false;
    kind->mailroom->kind = kind;
    const rtk_route route = {handler, message, message->receivers.count, rtk_hash_name(handler->name),
                             (uint32_t)world->callables.count};
    return rtk_array_push(allocator, &world->callables, ((rtk_callable){handler->name, true})) &&
           rtk_array_push(allocator, &message->receivers, ((rtk_receiver){.mailroom = kind->mailroom})) &&
           rtk_array_push(allocator, &kind->mailroom->routes, route);
}

void rtk_messages_free(rtk_world *world) {
    const rtk_allocator *allocator = &world->desc.allocator;
    for (size_t i = 0; i < world->kinds.count; i++) {
        rtk_mailroom *mailroom = world->kinds.items[i]->mailroom;
        if (!mailroom) continue;
        for (int round = 0; round < RTK_MAX_ROUNDS; round++) rtk_tasks_free(world, &mailroom->rounds[round]);
        rtk_array_free(allocator, &mailroom->routes);
        rtk_free(allocator, mailroom, sizeof *mailroom);
    }
    for (size_t i = 0; i < world->messages.count; i++) {
        rtk_array_free(allocator, &world->messages.items[i]->receivers);
        rtk_free(allocator, world->messages.items[i], sizeof(rtk_message));
    }
    rtk_array_free(allocator, &world->messages);
}

void rtk_messages_plan(rtk_world *world) {
    for (size_t i = 0; i < world->messages.count; i++) {
        rtk_message *message = world->messages.items[i];
        message->bucket_count = 0;
        for (size_t j = 0; j < message->receivers.count; j++) {
            rtk_mailroom *mailroom = message->receivers.items[j].mailroom;
            const size_t last_slot = RTK_MAX(mailroom->kind->slots.count, (size_t)1) - 1;
            mailroom->bucket_shift = SMALLEST_BUCKET_SHIFT;
            while (last_slot >> mailroom->bucket_shift >= MAX_BUCKETS) mailroom->bucket_shift++;
            mailroom->bucket_count = (uint32_t)(last_slot >> mailroom->bucket_shift) + 1;
            message->receivers.items[j].first_bucket = message->bucket_count;
            message->bucket_count += mailroom->bucket_count;
        }
    }
}

/* What has no receiver goes into a last bucket, which is never delivered. */
static uint32_t find_bucket(rtk_task_ *task, const rtk_message *message, rtk_entity to) {
    for (size_t i = 0; i < message->receivers.count; i++) {
        const rtk_mailroom *mailroom = message->receivers.items[i].mailroom;
        const uint32_t bucket = (to.index & RTK_SLOT_MASK) >> mailroom->bucket_shift;
        if (rtk_kind_owns(mailroom->kind, to))
            return bucket < mailroom->bucket_count ? message->receivers.items[i].first_bucket + bucket
                                                   : message->bucket_count;
    }
    const rtk_kind *kind = to.generation ? rtk_world_kind_of(task->world, to) : NULL;
    if (kind)
        rtk_fail(rtk_task_error(task), RTK_ERROR_MISUSE, "%s sends %s to %s, which has no handler for it",
                 task->kind->type->name, message->type->name, kind->type->name);
    return message->bucket_count;
}

/* The usual receiver, in registers. */
typedef struct {
    rtk_entity tag;
    uint32_t shift, slot_limit;
} shortcut;

RTK_INLINE uint32_t bucket_of(rtk_task_ *task, const rtk_message *message, shortcut first,
                              const char *record) {
    const rtk_entity to = *(const rtk_entity *)(const void *)record;
    const uint32_t slot = to.index ^ first.tag.index;
    if (RTK_RARE_(slot >= first.slot_limit || (to.generation ^ first.tag.generation) > RTK_GENERATION_MASK))
        return find_bucket(task, message, to);
    return slot >> first.shift;
}

/* A stable counting sort. `starts` arrives zeroed, and bucket b ends up from starts[b] to starts[b + 1]. */
RTK_INLINE void sort_records(rtk_task_ *task, const rtk_message *message, rtk_queue *queue, char *copy,
                             size_t size) {
    const rtk_mailroom *mailroom = message->receivers.items->mailroom;
    const shortcut first = {mailroom->kind->tag, mailroom->bucket_shift,
                            mailroom->bucket_count << mailroom->bucket_shift};
    const size_t bytes = (size_t)(queue->end - queue->begin);
    const char *begin = memcpy(copy, queue->begin, bytes), *end = begin + bytes;

    uint32_t *starts = queue->starts.items;
    char *sorted = queue->begin;
    for (const char *record = begin; record != end; record += size)
        starts[bucket_of(task, message, first, record) + 2] += (uint32_t)size;
    for (uint32_t bucket = 0; bucket < message->bucket_count; bucket++)
        starts[bucket + 2] += starts[bucket + 1];
    for (const char *record = begin; record != end; record += size) {
        uint32_t *cursor = &starts[bucket_of(task, message, first, record) + 1];
        const uint32_t at = *cursor;
        *cursor = at + (uint32_t)size;
        rtk_copy_row(sorted + at, record, size);
    }
}

void rtk_messages_sort(rtk_task_ *task, const rtk_channel *channel, rtk_queue *queue) {
    const rtk_allocator *allocator = &task->world->desc.allocator;
    const size_t size = (size_t)(queue->end - queue->begin), start_count = channel->message->bucket_count + 3;
    /* The stack is in the cache already. A queue's own copy has room to spare, so that a steady load soon
     * stops allocating. */
    _Alignas(16) char on_stack[SORTED_ON_STACK];
    if ((size > RTK_MAX(sizeof on_stack, queue->copy.capacity) &&
         !rtk_array_reserve(allocator, &queue->copy, 2 * size)) ||
        !rtk_array_reserve(allocator, &queue->starts, start_count)) {
        rtk_fail_memory(rtk_task_error(task), "messages");
        return;
    }
    memset(queue->starts.items, 0, start_count * sizeof(uint32_t));
    char *copy = size > sizeof on_stack ? (char *)queue->copy.items : on_stack;
    if (channel->record_size == 16)
        sort_records(task, channel->message, queue, copy, 16);
    else
        sort_records(task, channel->message, queue, copy, channel->record_size);
}
