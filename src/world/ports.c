/* The table through which updates find a type, with no search and no call, and the channels that it
 * leads to. */
#include "world/messages.h"

enum { TRIES_PER_SIZE = 200 };

static bool add_channel(rtk_world *world, rtk_channel channel, size_t header_size, size_t size,
                        size_t alignment) {
    channel.header_size = rtk_header_size_(header_size, alignment);
    channel.record_size = rtk_record_size_(header_size, size, alignment);
    return rtk_array_push(&world->desc.allocator, &world->channels, channel);
}

static bool add_typed_channel(rtk_world *world, rtk_channel channel, size_t header_size) {
    return add_channel(world, channel, header_size, channel.type->size, channel.type->alignment);
}

static bool add_channels_of(rtk_world *world, rtk_kind *kind) {
    for (size_t i = 0; kind->is_total && i < world->phases.count; i++)
        if (world->phases.items[i].name_hash == kind->total_phase)
            rtk_set_add(&world->phases.items[i].totals, (uint32_t)world->channels.count);

    bool added = true;
    if (kind->role == RTK_ROLE_KIND)
        added = add_typed_channel(world, (rtk_channel){RTK_SPAWN_, kind->type, .kind = kind},
                                  sizeof(rtk_spawn_header_));
    if (kind->role == RTK_ROLE_GLOBAL)
        added = add_channel(world, (rtk_channel){RTK_TOTAL_, kind->type, .kind = kind},
                            sizeof(rtk_contribution), 0, 0);
    for (size_t i = 0; added && i < kind->parts.count; i++) {
        rtk_column *part = &kind->parts.items[i];
        added = add_typed_channel(world, (rtk_channel){RTK_EDIT_, part->type, .kind = kind, .part = part},
                                  sizeof(rtk_edit_header));
    }
    return added;
}

static bool list_channels(rtk_world *world) {
    bool added = true;
    while (added && world->channels.count <= RTK_DESTROY_CHANNEL)
        added = add_channel(world, (rtk_channel){0}, sizeof(rtk_entity), 0, 0);
    for (size_t i = 0; added && i < world->kinds.count; i++)
        added = add_channels_of(world, world->kinds.items[i]);
    for (size_t i = 0; added && i < world->effects.count; i++)
        added = add_typed_channel(world, (rtk_channel){.request = RTK_EMIT_, .type = world->effects.items[i]},
                                  sizeof(uint64_t));
    for (size_t i = 0; added && i < world->messages.count; i++) {
        rtk_message *message = world->messages.items[i];
        message->send_channel = (uint16_t)world->channels.count;
        message->claim_channel = (uint16_t)(world->channels.count + 1);
        added = add_typed_channel(world, (rtk_channel){RTK_SEND_, message->type, .message = message},
                                  sizeof(rtk_entity)) &&
                add_typed_channel(world, (rtk_channel){RTK_CLAIM_, message->type, .message = message},
                                  sizeof(rtk_claim_header_));
    }
    return added;
}

static bool claim_port(const rtk_world *world, const rtk_type *type) {
    rtk_port_ *port = rtk_port_for(world, type);
    if (!port->type) port->type = type;
    return port->type == type;
}

static bool fill_ports(const rtk_world *world) {
    memset(world->ports.items, 0, world->ports.count * sizeof(rtk_port_));
    for (size_t i = 0; i < world->kinds.count; i++)
        if (!claim_port(world, world->kinds.items[i]->type)) return false;
    for (size_t i = RTK_DESTROY_CHANNEL + 1; i < world->channels.count; i++) {
        const rtk_channel *channel = &world->channels.items[i];
        if (!claim_port(world, channel->type)) return false;
        rtk_port_for(world, channel->type)->channels[channel->request] = (uint16_t)i;
    }
    return true;
}

static bool find_perfect_hash(rtk_world *world) {
    rtk_rng rng = 0;
    for (uint32_t bits = 3;; bits++) {
        world->ports.count = (size_t)1 << bits;
        if (!rtk_array_reserve(&world->desc.allocator, &world->ports, world->ports.count)) return false;
        world->shift = 64 - bits;
        for (int i = 0; i < TRIES_PER_SIZE; i++) {
            world->multiplier = rtk_rng_bits(&rng) | 1;
            if (fill_ports(world)) return true;
        }
    }
}

bool rtk_ports_create(rtk_world *world) {
    size_t types = world->kinds.count + world->effects.count + world->messages.count;
    for (size_t i = 0; i < world->kinds.count; i++) types += world->kinds.items[i]->parts.count;
    if (types > RTK_MAX_TYPES)
        return rtk_fail(&world->mistake, RTK_ERROR_LIMIT, "a world cannot have more than %d types",
                        RTK_MAX_TYPES);

    for (uint32_t i = 0; i < world->kinds.count; i++) world->kinds.items[i]->number = i;
    rtk_messages_connect(world);
    return (list_channels(world) && find_perfect_hash(world)) ||
           rtk_fail_memory(&world->mistake, "the world's types");
}

uint16_t rtk_channel_of(const rtk_world *world, const rtk_type *type, rtk_request_ request) {
    const rtk_port_ *port = rtk_port_for(world, type);
    return port->type == type ? port->channels[request] : RTK_NO_CHANNEL;
}

static rtk_port_ *show_column(const rtk_world *world, const rtk_kind *kind, const rtk_column *column) {
    rtk_port_ *port = rtk_port_for(world, column->type);
    port->as_rows = column->type;
    port->rows = rtk_column_rows(column);
    port->entities = rtk_column_handles(&kind->handles);
    port->slots = kind->slots.items;
    port->count = (uint32_t)column->count;
    port->slot_count = (uint32_t)kind->slots.count;
    port->first_index = kind->tag.index;
    return port;
}

void rtk_ports_refresh(const rtk_world *world, const rtk_kind *kind) {
    rtk_port_ *port = show_column(world, kind, &kind->rows);
    port->as_global = kind->role == RTK_ROLE_KIND ? NULL : kind->type;
    port->as_located = kind->grid ? kind->type : NULL;
    port->grid = kind->grid;
    for (size_t i = 0; i < kind->parts.count; i++) show_column(world, kind, &kind->parts.items[i]);
}
