/* The write step: applying a phase's requests. */
#include "world/messages.h"
#include "world/probe.h"

void rtk_destroy_(rtk_task_ *task, rtk_entity entity, bool at_once) {
    char *record = rtk_queue_push(task, RTK_DESTROY_CHANNEL, NULL, RTK_SPAWN_);
    if (record) memcpy(record, &entity, sizeof entity);
    /* This task alone delivers to the entity. Its row stays readable below the mark. */
    if (at_once) task->kind->slots.items[entity.index & RTK_SLOT_MASK].row |= RTK_NO_ROW_;
}

void *rtk_edit_(rtk_task_ *task, const rtk_type *part, uint32_t row) {
    uint16_t number = rtk_channel_of(task->world, part, RTK_EDIT_);
    const rtk_channel *channel = &task->world->channels.items[number];
    if (channel->kind != task->kind) number = RTK_NO_CHANNEL;
    if (number != RTK_NO_CHANNEL && !task->group) return rtk_column_at(channel->part, row);

    char **place = rtk_queue_find(task, number, row);
    if (!place) return part->scrap_;
    if (*place) return *place + channel->header_size;
    *place = rtk_queue_push(task, number, part, RTK_EDIT_);
    if (!*place) return part->scrap_;
    memcpy(*place, &(rtk_edit_header){row}, sizeof(rtk_edit_header));
    return memcpy(*place + channel->header_size, rtk_column_at(channel->part, row), part->size);
}

static bool list_requesters(rtk_world *world, rtk_error *error) {
    world->requesters.count = 0;
    for (size_t i = 0; i < world->active.count; i++)
        if (world->active.items[i]->has_requests &&
            !rtk_array_push(&world->desc.allocator, &world->requesters, world->active.items[i]))
            return rtk_fail_memory(error, "requests");
    return true;
}

static size_t count_records(const rtk_world *world, size_t channel) {
    size_t bytes = 0;
    for (size_t i = 0; i < world->requesters.count; i++) {
        const rtk_queue *queue = &world->requesters.items[i]->queues[channel];
        bytes += (size_t)((uintptr_t)queue->end - (uintptr_t)queue->begin);
    }
    return bytes / world->channels.items[channel].record_size;
}

static void write_parts_of_task(void *data, uint32_t index) {
    const rtk_world *world = data;
    for (size_t i = 0; i < world->channels.count; i++) {
        const rtk_channel *channel = &world->channels.items[i];
        const rtk_queue *queue = &world->requesters.items[index]->queues[i];
        for (const char *record = queue->begin; channel->part && record != queue->end;
             record += channel->record_size)
            memcpy(rtk_column_at(channel->part, ((const rtk_edit_header *)(const void *)record)->row),
                   record + channel->header_size, channel->type->size);
    }
}

static void write_parts(rtk_world *world) {
    size_t work = 0;
    for (size_t i = 0; i < world->channels.count; i++)
        if (world->channels.items[i].part) work += count_records(world, i);
    if (work) rtk_world_run(world, write_parts_of_task, world, (uint32_t)world->requesters.count, work);
}

static bool destroy_all(const rtk_world *world, rtk_error *error) {
    for (size_t i = 0; i < world->requesters.count; i++) {
        const rtk_task_ *task = world->requesters.items[i];
        const rtk_queue *queue = &task->queues[RTK_DESTROY_CHANNEL];
        for (const rtk_entity *entity = (const void *)queue->begin; entity != (const void *)queue->end;
             entity++) {
            rtk_kind *kind =
                rtk_kind_owns(task->kind, *entity) ? task->kind : rtk_world_kind_of(world, *entity);
            const uint32_t row = kind ? rtk_kind_row(kind, *entity) & ~RTK_NO_ROW_ : 0;
            if (!kind || row >= kind->rows.count ||
                !rtk_entity_equal(rtk_column_handles(&kind->handles)[row], *entity))
                continue;
            if (kind->role != RTK_ROLE_KIND)
                return rtk_fail(error, RTK_ERROR_MISUSE, "%s destroys %s, which is a global",
                                task->kind->type->name, kind->type->name);
            rtk_kind_remove(kind, row);
        }
    }
    return true;
}

static void link_child(rtk_kind *kind, const rtk_spawn_header_ *header, rtk_entity child) {
    const uint32_t row = rtk_kind_row(kind, header->parent);
    if (row < RTK_NO_ROW_ && header->link + sizeof child <= kind->type->size)
        memcpy((char *)rtk_column_at(&kind->rows, row) + header->link, &child, sizeof child);
    kind->moved = true;
}

static bool spawn_all(rtk_world *world, size_t number, rtk_error *error) {
    const rtk_channel *channel = &world->channels.items[number];
    rtk_kind *kind = channel->kind;
    size_t room = rtk_world_admit(world, kind, count_records(world, number));
    if (!rtk_kind_reserve(&world->desc.allocator, kind, room, error)) return false;
    for (size_t i = 0; i < world->requesters.count; i++) {
        const rtk_task_ *task = world->requesters.items[i];
        for (const char *record = task->queues[number].begin, *end = task->queues[number].end; record != end;
             record += channel->record_size) {
            const rtk_spawn_header_ *header = (const void *)record;
            const rtk_entity child =
                room ? (room--, rtk_kind_add(kind, record + channel->header_size)) : (rtk_entity){0};
            if (header->link != SIZE_MAX) link_child(task->kind, header, child);
        }
    }
    return true;
}

static void emit_all(const rtk_world *world, size_t number) {
    const rtk_channel *channel = &world->channels.items[number];
    for (size_t i = 0; world->step->effects && i < world->requesters.count; i++) {
        const rtk_queue *queue = &world->requesters.items[i]->queues[number];
        for (const char *record = queue->begin; record != queue->end; record += channel->record_size)
            rtk_step_emit_(world->step, channel->type, *(const uint64_t *)(const void *)record,
                           record + channel->header_size);
    }
}

bool rtk_world_commit(rtk_world *world, const rtk_phase *phase, rtk_error *error) {
    if (!list_requesters(world, error)) return false;
    write_parts(world);
    if (!rtk_messages_deliver(world, phase, error) || !list_requesters(world, error)) return false;
    for (size_t i = 0; i < world->channels.count; i++)
        if (world->channels.items[i].request == RTK_TOTAL_) rtk_totals_apply(world, phase, (uint16_t)i);
    rtk_probe_stage(world, phase, RTK_TOTALLED);
    if (!world->requesters.count) return true;
    if (!destroy_all(world, error)) return false;
    rtk_probe_stage(world, phase, RTK_DESTROYED);
    for (size_t i = RTK_DESTROY_CHANNEL + 1; i < world->channels.count; i++) {
        if (world->channels.items[i].request == RTK_SPAWN_ && !spawn_all(world, i, error)) return false;
        if (world->channels.items[i].request == RTK_EMIT_) emit_all(world, i);
    }
    return true;
}
