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
    const rtk_route route = {handler, message, kind->mailroom, rtk_hash_name(handler->name),
                             .callable = (uint32_t)world->callables.count};
    return rtk_array_push(allocator, &world->callables, ((rtk_callable){handler->name, true})) &&
           rtk_array_push(allocator, &kind->mailroom->routes, route);
}

void rtk_messages_connect(const rtk_world *world) {
    for (size_t number = 0; number < world->kinds.count; number++) {
        const rtk_mailroom *mailroom = world->kinds.items[number]->mailroom;
        for (size_t i = 0; mailroom && i < mailroom->routes.count; i++)
            mailroom->routes.items[i].message->routes[number] = (uint16_t)(i + 1);
    }
}

void rtk_messages_free(rtk_world *world) {
    const rtk_allocator *allocator = &world->desc.allocator;
    for (size_t i = 0; i < world->kinds.count; i++) {
        rtk_mailroom *mailroom = world->kinds.items[i]->mailroom;
        if (!mailroom) continue;
        for (int round = 0; round < RTK_MAX_ROUNDS; round++) rtk_tasks_free(world, &mailroom->rounds[round]);
        for (size_t j = 0; j < mailroom->routes.count; j++) {
            rtk_array_free(allocator, &mailroom->routes.items[j].sends);
            rtk_array_free(allocator, &mailroom->routes.items[j].claims);
        }
        rtk_array_free(allocator, &mailroom->routes);
        rtk_free(allocator, mailroom, sizeof *mailroom);
    }
    for (size_t i = 0; i < world->messages.count; i++)
        rtk_free(allocator, world->messages.items[i], sizeof(rtk_message));
    rtk_array_free(allocator, &world->messages);
}

void rtk_messages_plan(rtk_mailroom *mailroom) {
    const size_t last_slot = RTK_MAX(mailroom->kind->slots.count, (size_t)1) - 1;
    mailroom->bucket_shift = SMALLEST_BUCKET_SHIFT;
    while (last_slot >> mailroom->bucket_shift >= MAX_BUCKETS) mailroom->bucket_shift++;
    mailroom->bucket_count = (uint32_t)(last_slot >> mailroom->bucket_shift) + 1;
}

/* A queue numbers its own buckets. The first takes what has no receiver, and is never delivered. Each kind of
 * receiver gets its run of buckets, a parcel, when it is first met. */
enum { LOST_BUCKET, FIRST_BUCKET, SPARE_STARTS = 2 };

static bool add_buckets(const rtk_task_ *task, rtk_queue *queue, size_t count) {
    if (!rtk_array_reserve(&task->world->desc.allocator, &queue->starts, queue->starts.count + count))
        return false;
    memset(queue->starts.items + queue->starts.count, 0, count * sizeof(uint32_t));
    queue->starts.count += count;
    return true;
}

/* NULL if nobody can receive it. Any error is noted. */
static const rtk_parcel *parcel_for(rtk_task_ *task, const rtk_message *message, rtk_queue *queue,
                                    rtk_entity to) {
    const rtk_kind *kind = rtk_world_kind_of(task->world, to);
    if (!kind) return NULL;
    if (task->parcels[kind->number]) return &queue->parcels.items[task->parcels[kind->number] - 1];

    if (!message->routes[kind->number]) {
        if (to.generation)
            rtk_fail(rtk_task_error(task), RTK_ERROR_MISUSE, "%s sends %s to %s, which has no handler for it",
                     task->kind->type->name, message->type->name, kind->type->name);
        return NULL;
    }

    /* Once memory has run out, no parcel is added, so that both passes of the sort agree. */
    const rtk_parcel parcel = {&kind->mailroom->routes.items[message->routes[kind->number] - 1],
                               (uint32_t)queue->starts.count - SPARE_STARTS};
    if (task->error.status != RTK_OK || !add_buckets(task, queue, kind->mailroom->bucket_count) ||
        !rtk_array_push(&task->world->desc.allocator, &queue->parcels, parcel)) {
        rtk_fail_memory(rtk_task_error(task), "messages");
        return NULL;
    }
    task->parcels[kind->number] = (uint16_t)queue->parcels.count;
    return &queue->parcels.items[queue->parcels.count - 1];
}

typedef struct {
    rtk_task_ *task;
    const rtk_message *message;
    rtk_queue *queue;
} sorting;

RTK_OUT_OF_LINE static uint32_t find_bucket(const sorting *job, const char *record) {
    const rtk_entity to = *(const rtk_entity *)(const void *)record;
    const rtk_parcel *parcel = parcel_for(job->task, job->message, job->queue, to);
    if (!parcel) return LOST_BUCKET;
    const rtk_mailroom *mailroom = parcel->route->mailroom;
    const uint32_t bucket = (to.index & RTK_SLOT_MASK) >> mailroom->bucket_shift;
    return bucket < mailroom->bucket_count ? parcel->first_bucket + bucket : LOST_BUCKET;
}

/* The first parcel's receiver, which is usually the only one, in registers. */
typedef struct {
    rtk_entity tag;
    uint32_t shift, slot_limit;
} shortcut;

static shortcut shortcut_of(const sorting *job, size_t size) {
    const rtk_queue *queue = job->queue;
    for (const char *record = queue->begin; record != queue->end && !queue->parcels.count; record += size)
        find_bucket(job, record);
    if (!queue->parcels.count) return (shortcut){0};
    const rtk_mailroom *mailroom = queue->parcels.items->route->mailroom;
    return (shortcut){mailroom->kind->tag, mailroom->bucket_shift,
                      mailroom->bucket_count << mailroom->bucket_shift};
}

/* `*starts` follows the queue's, which a new parcel may move. */
RTK_INLINE size_t bucket_of(const sorting *job, shortcut first, const char *record, uint32_t **starts) {
    const rtk_entity to = *(const rtk_entity *)(const void *)record;
    const uint32_t slot = to.index ^ first.tag.index;
    if (!RTK_RARE_(slot >= first.slot_limit || (to.generation ^ first.tag.generation) > RTK_GENERATION_MASK))
        return FIRST_BUCKET + (size_t)(slot >> first.shift);
    const size_t bucket = find_bucket(job, record);
    *starts = job->queue->starts.items;
    return bucket;
}

/* A stable counting sort. Bucket b ends up from starts[b] to starts[b + 1]. */
RTK_INLINE void sort_records(const sorting *job, char *copy, size_t size) {
    const rtk_queue *queue = job->queue;
    const shortcut first = shortcut_of(job, size);
    const size_t bytes = rtk_queue_bytes(queue);
    const char *begin = memcpy(copy, queue->begin, bytes), *end = begin + bytes;

    uint32_t *starts = queue->starts.items;
    for (const char *record = begin; record != end; record += size) {
        const size_t bucket = bucket_of(job, first, record, &starts);
        starts[bucket + SPARE_STARTS] += (uint32_t)size;
    }
    for (size_t i = SPARE_STARTS; i < queue->starts.count; i++) starts[i] += starts[i - 1];

    char *sorted = queue->begin;
    for (const char *record = begin; record != end; record += size) {
        const size_t bucket = bucket_of(job, first, record, &starts);
        const uint32_t at = starts[bucket + 1];
        starts[bucket + 1] = at + (uint32_t)size;
        rtk_copy_row(sorted + at, record, size);
    }
}

void rtk_messages_sort(rtk_task_ *task, const rtk_channel *channel, rtk_queue *queue) {
    const size_t size = rtk_queue_bytes(queue);
    /* The stack is in the cache already. A queue's own copy has room to spare, so that a steady load soon
     * stops allocating. */
    _Alignas(16) char on_stack[SORTED_ON_STACK];
    queue->starts.count = 0;
    if ((size > RTK_MAX(sizeof on_stack, queue->copy.capacity) &&
         !rtk_array_reserve(&task->world->desc.allocator, &queue->copy, 2 * size)) ||
        !add_buckets(task, queue, FIRST_BUCKET + SPARE_STARTS)) {
        rtk_fail_memory(rtk_task_error(task), "messages");
        return;
    }

    const sorting job = {task, channel->message, queue};
    char *copy = size > sizeof on_stack ? (char *)queue->copy.items : on_stack;
    if (channel->record_size == 16)
        sort_records(&job, copy, 16);
    else
        sort_records(&job, copy, channel->record_size);
    for (size_t i = 0; i < queue->parcels.count; i++)
        task->parcels[queue->parcels.items[i].route->mailroom->kind->number] = 0;
}
