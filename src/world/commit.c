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

static void write_parts_of_task(void *data, uint32_t index) {
    const rtk_world *world = data;
    for (const rtk_queue *queue = world->editors.items[index]->first_queue; queue;
         queue = queue->next_of_task) {
        const rtk_channel *channel = &world->channels.items[queue->channel];
        for (const char *record = queue->begin; channel->part && record != queue->end;
             record += channel->record_size)
            memcpy(rtk_column_at(channel->part, ((const rtk_edit_header *)(const void *)record)->row),
                   record + channel->header_size, channel->type->size);
    }
}

static size_t count_edits(const rtk_world *world, const rtk_task_ *task) {
    size_t count = 0;
    for (const rtk_queue *queue = task->first_queue; queue; queue = queue->next_of_task) {
        const rtk_channel *channel = &world->channels.items[queue->channel];
        if (channel->part) count += rtk_queue_bytes(queue) / channel->record_size;
    }
    return count;
}

static bool write_parts(rtk_world *world, rtk_error *error) {
    size_t work = 0;
    world->editors.count = 0;
    for (size_t i = 0; i < world->active.count; i++) {
        rtk_task_ *task = world->active.items[i];
        const size_t edits = task->has_requests ? count_edits(world, task) : 0;
        if (edits && !rtk_array_push(&world->desc.allocator, &world->editors, task))
            return rtk_fail_memory(error, "requests");
        work += edits;
    }
    rtk_world_run(world, write_parts_of_task, world, (uint32_t)world->editors.count, work);
    return true;
}

/* Links the queues that have requests to their channels, and adds those to `busy`. False if there are none.
 */
static bool gather_requests(const rtk_world *world, rtk_number_set *busy) {
    bool found = false;
    for (size_t i = 0; i < world->active.count; i++) {
        const rtk_task_ *task = world->active.items[i];
        found |= task->has_requests;
        for (rtk_queue *queue = task->has_requests ? task->first_queue : NULL; queue;
             queue = queue->next_of_task) {
            rtk_channel *channel = &world->channels.items[queue->channel];
            if (channel->message || queue->begin == queue->end) continue;
            *(channel->first ? &channel->last->next_on_channel : &channel->first) = queue;
            channel->last = queue;
            queue->next_on_channel = NULL;
            rtk_set_add(busy, queue->channel);
        }
    }
    return found;
}

static size_t count_records(const rtk_channel *channel) {
    size_t bytes = 0;
    for (const rtk_queue *queue = channel->first; queue; queue = queue->next_on_channel)
        bytes += rtk_queue_bytes(queue);
    return bytes / channel->record_size;
}

RTK_OUT_OF_LINE static bool destroy_all(rtk_world *world, rtk_error *error) {
    for (const rtk_queue *queue = world->channels.items[RTK_DESTROY_CHANNEL].first; queue;
         queue = queue->next_on_channel) {
        rtk_kind *own = queue->requester;
        const size_t own_count = own->rows.count;
        for (const rtk_entity *entity = (const void *)queue->begin; entity != (const void *)queue->end;
             entity++) {
            rtk_kind *kind = rtk_kind_owns(own, *entity) ? own : rtk_world_kind_of(world, *entity);
            const uint32_t row = kind ? rtk_kind_row(kind, *entity) & ~RTK_NO_ROW_ : 0;
            if (!kind || row >= kind->rows.count ||
                !rtk_entity_equal(rtk_column_handles(&kind->handles)[row], *entity))
                continue;
            if (kind->role != RTK_ROLE_KIND)
                return rtk_fail(error, RTK_ERROR_MISUSE, "%s destroys %s, which is a global", own->type->name,
                                kind->type->name);
            rtk_kind_remove(kind, row);
            if (kind != own) rtk_world_note_change(world, kind);
        }
        if (own->rows.count != own_count) rtk_world_note_change(world, own);
    }
    return true;
}

static void link_child(rtk_world *world, rtk_kind *kind, const rtk_spawn_header_ *header, rtk_entity child) {
    const uint32_t row = rtk_kind_row(kind, header->parent);
    if (row < RTK_NO_ROW_ && header->link + sizeof child <= kind->type->size)
        memcpy((char *)rtk_column_at(&kind->rows, row) + header->link, &child, sizeof child);
    rtk_world_note_change(world, kind);
}

RTK_OUT_OF_LINE static bool spawn_all(rtk_world *world, const rtk_channel *channel, rtk_error *error) {
    rtk_kind *kind = channel->kind;
    size_t room = rtk_world_admit(world, kind, count_records(channel));
    if (!rtk_kind_reserve(&world->desc.allocator, kind, room, error)) return false;
    rtk_world_note_change(world, kind);

    for (const rtk_queue *queue = channel->first; queue; queue = queue->next_on_channel)
        for (const char *record = queue->begin, *end = queue->end; record != end;
             record += channel->record_size) {
            const rtk_spawn_header_ *header = (const void *)record;
            const rtk_entity child =
                room ? (room--, rtk_kind_add(kind, record + channel->header_size)) : (rtk_entity){0};
            if (header->link != SIZE_MAX) link_child(world, queue->requester, header, child);
        }
    return true;
}

static void emit_all(const rtk_world *world, const rtk_channel *channel) {
    for (const rtk_queue *queue = channel->first; world->step->effects && queue;
         queue = queue->next_on_channel)
        for (const char *record = queue->begin; record != queue->end; record += channel->record_size)
            rtk_step_emit_(world->step, channel->type, *(const uint64_t *)(const void *)record,
                           record + channel->header_size);
}

static bool destroy_spawn_and_emit(rtk_world *world, const rtk_phase *phase, rtk_number_set busy,
                                   rtk_error *error) {
    if (!destroy_all(world, error)) return false;
    rtk_probe_stage(world, phase, RTK_DESTROYED);

    for (uint32_t number; rtk_set_take(&busy, &number);) {
        const rtk_channel *channel = &world->channels.items[number];
        if (number == RTK_DESTROY_CHANNEL) continue;
        if (channel->request == RTK_SPAWN_ && !spawn_all(world, channel, error)) return false;
        if (channel->request == RTK_EMIT_) emit_all(world, channel);
    }
    return true;
}

bool rtk_world_commit(rtk_world *world, const rtk_phase *phase, rtk_error *error) {
    if (!write_parts(world, error) || !rtk_messages_deliver(world, phase, error)) return false;
    rtk_number_set busy = phase->totals;
    const bool has_requests = gather_requests(world, &busy);

    uint32_t number;
    for (rtk_number_set left = busy; rtk_set_take(&left, &number);)
        if (world->channels.items[number].request == RTK_TOTAL_)
            rtk_totals_apply(world, phase, &world->channels.items[number]);
    rtk_probe_stage(world, phase, RTK_TOTALLED);

    const bool applied = !has_requests || destroy_spawn_and_emit(world, phase, busy, error);
    while (rtk_set_take(&busy, &number)) world->channels.items[number].first = NULL;
    return applied;
}
