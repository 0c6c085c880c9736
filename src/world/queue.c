#include "world/messages.h"
#include "world/probe.h"

enum { FIRST_RECORDS = 16, FIRST_PLACES = 32 };

struct rtk_block {
    rtk_block *older; /* which is full */
    size_t size;
    _Alignas(16) char records[];
};

/* With a cache line to spare, since other threads write whatever lies behind it. */
#define QUEUE_SIZE (sizeof(rtk_queue) + RTK_CACHE_LINE)

static void free_blocks(const rtk_allocator *allocator, rtk_block *block) {
    for (rtk_block *older; block; block = older) {
        older = block->older;
        rtk_free(allocator, block, sizeof *block + block->size);
    }
}

void rtk_queues_free(rtk_task_ *task) {
    const rtk_allocator *allocator = &task->world->desc.allocator;
    for (rtk_queue *queue = task->first_queue, *next; queue; queue = next) {
        next = queue->next_of_task;
        free_blocks(allocator, queue->block);
        rtk_array_free(allocator, &queue->copy);
        rtk_array_free(allocator, &queue->starts);
        rtk_array_free(allocator, &queue->parcels);
        rtk_array_free(allocator, &queue->pending);
        rtk_free(allocator, queue, QUEUE_SIZE);
    }
}

void rtk_queues_open(rtk_task_ *task, rtk_desk *desk) {
    task->outboxes = desk->outboxes;
    task->queues = desk->queues;
    task->parcels = desk->parcels;
    for (rtk_queue *queue = task->first_queue; queue; queue = queue->next_of_task) {
        rtk_block *block = queue->block;
        queue->visited = 0;
        desk->queues[queue->channel] = queue;
        if (block)
            desk->outboxes[queue->channel] = (rtk_outbox_){block->records, block->records + block->size};
    }
}

static void fail_for_memory(rtk_task_ *task) {
    rtk_fail(rtk_task_error(task), RTK_ERROR_MEMORY, "out of memory for the requests of %s", task->running);
}

/* Makes it if need be. NULL if memory runs out. */
static rtk_queue *queue_for(rtk_task_ *task, uint16_t channel) {
    if (task->queues[channel]) return task->queues[channel];
    rtk_queue *queue = rtk_allocate_zeroed(&task->world->desc.allocator, QUEUE_SIZE);
    if (!queue) {
        fail_for_memory(task);
        return NULL;
    }

    rtk_queue **link = &task->first_queue;
    while (*link && (*link)->channel < channel) link = &(*link)->next_of_task;
    *queue = (rtk_queue){.channel = channel, .next_of_task = *link, .requester = task->kind};
    return *link = task->queues[channel] = queue;
}

static rtk_block *new_block(rtk_task_ *task, size_t size, rtk_block *older) {
    rtk_block *block = size < UINT32_MAX / 2
                           ? rtk_resize(&task->world->desc.allocator, NULL, 0, sizeof *block + size)
                           : NULL;
    if (block) {
        block->older = older;
        block->size = size;
    } else {
        fail_for_memory(task);
    }
    return block;
}

char *rtk_outbox_grow_(rtk_task_ *task, rtk_outbox_ *outbox, const rtk_type *type, rtk_request_ request) {
    static const char *const complaints[RTK_REQUESTS_][2] = {
        [RTK_SPAWN_] = {"spawns", "which was not added as a kind"},
        [RTK_SEND_] = {"sends", "which nothing handles"},
        [RTK_CLAIM_] = {"claims with", "which nothing handles"},
        [RTK_EDIT_] = {"edits", "which was not added as a part of its kind"},
        [RTK_TOTAL_] = {"adds up in", "which was not added as a global or a total"},
        [RTK_EMIT_] = {"emits", "which was not added as an effect"}};
    const uint16_t channel = (uint16_t)(outbox - task->outboxes);
    if (channel == RTK_NO_CHANNEL) {
        rtk_fail(rtk_task_error(task), RTK_ERROR_MISUSE, "%s %s %s, %s", task->running,
                 complaints[request][0], type->name, complaints[request][1]);
        return NULL;
    }
    rtk_queue *queue = queue_for(task, channel);
    if (!queue) return NULL;
    const size_t record_size = task->world->channels.items[channel].record_size;
    const size_t first_size = record_size > 4096 ? record_size : FIRST_RECORDS * record_size;
    rtk_block *block = new_block(task, queue->block ? 2 * queue->block->size : first_size, queue->block);
    if (!block) return NULL;
    queue->block = block;
    *outbox = (rtk_outbox_){block->records, block->records + block->size};
    return outbox->at;
}

char *rtk_queue_push(rtk_task_ *task, uint16_t channel, const rtk_type *type, rtk_request_ request) {
    rtk_outbox_ *outbox = &task->outboxes[channel];
    char *record = outbox->at != outbox->end ? outbox->at : rtk_outbox_grow_(task, outbox, type, request);
    if (record) outbox->at = record + task->world->channels.items[channel].record_size;
    return record;
}

static rtk_pending *place_of(const rtk_queue *queue, uint64_t key) {
    for (size_t at = (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32);; at++) {
        rtk_pending *place = &queue->pending.items[at & (queue->pending.count - 1)];
        if (!place->record || place->key == key) return place;
    }
}

static bool grow_pending(const rtk_allocator *allocator, rtk_queue *queue) {
    rtk_queue old = *queue;
    const size_t count = RTK_MAX(2 * old.pending.count, (size_t)FIRST_PLACES);
    rtk_pending *places = rtk_allocate_zeroed(allocator, count * sizeof *places);
    if (!places) return false;
    queue->pending.items = places;
    queue->pending.count = queue->pending.capacity = count;
    for (size_t i = 0; i < old.pending.count; i++)
        if (old.pending.items[i].record) *place_of(queue, old.pending.items[i].key) = old.pending.items[i];
    rtk_array_free(allocator, &old.pending);
    return true;
}

char **rtk_queue_find(rtk_task_ *task, uint16_t channel, uint64_t key) {
    rtk_queue *queue = queue_for(task, channel);
    if (!queue) return NULL;
    if (2 * queue->pending_used == queue->pending.count &&
        !grow_pending(&task->world->desc.allocator, queue)) {
        fail_for_memory(task);
        return NULL;
    }
    rtk_pending *place = place_of(queue, key);
    place->key = key;
    queue->pending_used += !place->record;
    return &place->record;
}

const char *rtk_queue_record(rtk_queue *const *entry, uint64_t key) {
    const rtk_queue *queue = *entry;
    return queue && queue->pending_used ? place_of(queue, key)->record : NULL;
}

/* Leaves one block, with room for as much again. If that fails, so does the tick, and records are lost. */
static void merge_blocks(rtk_task_ *task, rtk_queue *queue, char **end) {
    rtk_block *latest = queue->block;
    const size_t last = (size_t)(*end - latest->records);
    size_t used = last;
    for (const rtk_block *block = latest->older; block; block = block->older) used += block->size;
    rtk_block *merged = new_block(task, 2 * used, NULL);
    if (!merged) {
        free_blocks(&task->world->desc.allocator, latest->older);
        latest->older = NULL;
        return;
    }
    *end = merged->records + used;
    for (const rtk_block *block = latest; block; block = block->older) {
        const size_t size = block == latest ? last : block->size;
        used -= size;
        memcpy(merged->records + used, block->records, size);
    }
    free_blocks(&task->world->desc.allocator, latest);
    queue->block = merged;
}

void rtk_queues_close(rtk_task_ *task) {
    task->has_requests = task->has_messages = false;
    for (rtk_queue *queue = task->first_queue; queue; queue = queue->next_of_task) {
        const rtk_channel *channel = &task->world->channels.items[queue->channel];
        queue->end = task->outboxes[queue->channel].at;
        task->outboxes[queue->channel] = (rtk_outbox_){0};
        task->queues[queue->channel] = NULL;

        if (queue->block && queue->block->older) merge_blocks(task, queue, &queue->end);
        queue->begin = queue->block ? queue->block->records : NULL;
        if (queue->pending_used) memset(queue->pending.items, 0, queue->pending.count * sizeof(rtk_pending));
        queue->pending_used = queue->parcels.count = 0;
        if (!queue->begin || queue->begin == queue->end) continue;
        if (channel->message) rtk_messages_sort(task, channel, queue);
        *(channel->message ? &task->has_messages : &task->has_requests) = true;
    }
}

/* Gives the bytes up to `end`, in this block and the older ones. */
static size_t visit_block(const rtk_block *block, const char *end, size_t skipped, const rtk_channel *channel,
                          rtk_request_visitor *visit, void *user) {
    const rtk_block *older = block->older;
    const size_t before =
                     older ? visit_block(older, older->records + older->size, skipped, channel, visit, user)
                           : 0,
                 size = (size_t)(end - block->records);
    for (size_t at = skipped > before ? skipped - before : 0; at < size; at += channel->record_size)
        visit(user, channel, block->records + at);
    return before + size;
}

void rtk_task_visit_requests(rtk_task_ *task, rtk_request_visitor *visit, void *user) {
    for (rtk_queue *queue = task->first_queue; queue; queue = queue->next_of_task)
        if (queue->block)
            queue->visited = visit_block(queue->block, task->outboxes[queue->channel].at, queue->visited,
                                         &task->world->channels.items[queue->channel], visit, user);
}

void rtk_queues_poison(const rtk_task_ *task, uint8_t byte) {
    for (const rtk_queue *queue = task->first_queue; queue; queue = queue->next_of_task)
        if (queue->block) memset(queue->block->records, byte, queue->block->size);
}
