/* Starting a world: checking its rules as a whole, and deriving its channels, ports and regions from them.
 * The write step goes through the channels in the order in which they are listed here. */
#include "state/local.h"
#include "world/lattice.h"
#include "world/messages.h"
#include "world/ports.h"
#include "world/regions.h"
#include "world/rules.h"
#include "world/schedule.h"
#include "world/shortcuts.h"
#include "world/trait.h"

/* NULL if no system was added to it. */
static rtk_phase *phase_of_total(const rtk_world *world, const rtk_kind *total) {
    for (size_t i = 0; i < world->phases.count; i++)
        if (world->phases.items[i].name_hash == total->total_phase && !world->phases.items[i].step)
            return &world->phases.items[i];
    return NULL;
}

static bool check_rules(const rtk_world *world, rtk_error *error) {
    size_t type_count =
        world->kinds.count + world->traits.count + world->effects.count + world->messages.count;
    for (size_t i = 0; i < world->kinds.count; i++) {
        const rtk_kind *kind = world->kinds.items[i];
        type_count += kind->parts.count;
        if (!kind->is_total) continue;

        const rtk_phase *phase = phase_of_total(world, kind);
        if (!phase || (!phase->is_ordinary && !kind->is_cosmetic))
            return rtk_fail(error, RTK_ERROR_MISUSE, "the total %s names a phase that has no system%s",
                            kind->type->name, phase ? " but cosmetic ones" : "");
    }

    if (type_count > RTK_MAX_TYPES)
        return rtk_fail(error, RTK_ERROR_LIMIT, "a world cannot have more than %d types", RTK_MAX_TYPES);
    return true;
}

/* Channels. Each function gives false if memory runs out. */

/* Its records are a header and nothing else. */
static bool add_bare_channel(rtk_world *world, rtk_channel channel, size_t header_size) {
    channel.header_size = rtk_padded_size_(header_size, 0);
    channel.record_size = channel.header_size;
    return rtk_array_push(&world->desc.allocator, &world->channels, channel);
}

/* Its records are a header and a value of its type. */
static bool add_channel(rtk_world *world, rtk_channel channel, size_t header_size) {
    channel.header_size = rtk_padded_size_(header_size, channel.type->alignment);
    channel.record_size = rtk_record_size_(header_size, channel.type->size, channel.type->alignment);
    return rtk_array_push(&world->desc.allocator, &world->channels, channel);
}

static bool add_kind_channels(rtk_world *world, rtk_kind *kind) {
    if (kind->role == RTK_ROLE_KIND) {
        const rtk_channel spawns = {RTK_SPAWN_, kind->type, .kind = kind};
        if (!add_channel(world, spawns, sizeof(rtk_spawn_header_))) return false;
    } else if (kind->role == RTK_ROLE_GLOBAL) {
        rtk_phase *phase = kind->is_total ? phase_of_total(world, kind) : NULL;
        if (phase) rtk_set_add(&phase->totals, (uint32_t)world->channels.count);
        const rtk_channel totals = {RTK_TOTAL_, kind->type, .kind = kind};
        if (!add_bare_channel(world, totals, sizeof(rtk_contribution))) return false;
    }

    kind->first_edit_channel = (uint16_t)world->channels.count;
    for (size_t i = 0; i < kind->parts.count; i++) {
        rtk_column *part = &kind->parts.items[i];
        const rtk_channel edits = {RTK_EDIT_, part->type, .kind = kind, .part = part};
        if (!add_channel(world, edits, sizeof(rtk_edit_header))) return false;
    }
    return true;
}

static bool add_message_channels(rtk_world *world, rtk_message *message) {
    const rtk_channel sends = {RTK_SEND_, message->type, .message = message};
    const rtk_channel claims = {RTK_CLAIM_, message->type, .message = message};
    message->send_channel = (uint16_t)world->channels.count;
    message->claim_channel = (uint16_t)(world->channels.count + 1);
    return add_channel(world, sends, sizeof(rtk_entity)) &&
           add_channel(world, claims, sizeof(rtk_claim_header_));
}

static void note_sorts(const rtk_world *world, rtk_channel *channel) {
    for (size_t i = 0; i < world->kinds.count; i++) {
        const rtk_kind *kind = world->kinds.items[i];
        if (channel->message ? !channel->message->routes[i] : channel->kind != kind) continue;
        channel->changes_ordinary |= !kind->is_cosmetic;
        channel->changes_cosmetic |= kind->is_cosmetic;
    }
}

static bool list_channels(rtk_world *world) {
    while (world->channels.count < RTK_FIRST_TYPED_CHANNEL)
        if (!add_bare_channel(world, (rtk_channel){0}, sizeof(rtk_entity))) return false;

    for (size_t i = 0; i < world->kinds.count; i++)
        if (!add_kind_channels(world, world->kinds.items[i])) return false;

    for (size_t i = 0; i < world->effects.count; i++) {
        const rtk_channel effects = {.request = RTK_EMIT_, .type = world->effects.items[i]};
        if (!add_channel(world, effects, sizeof(uint64_t))) return false;
    }

    for (size_t i = 0; i < world->messages.count; i++)
        if (!add_message_channels(world, world->messages.items[i])) return false;

    for (size_t i = 0; i < world->channels.count; i++) note_sorts(world, &world->channels.items[i]);
    assert(world->channels.count <= RTK_MAX_CHANNELS);
    return true;
}

/* False if memory runs out. */
static bool connect_lattices(const rtk_world *world) {
    for (size_t i = 0; i < world->phases.count; i++)
        for (size_t j = 0; j < world->phases.items[i].groups.count; j++) {
            rtk_group *group = &world->phases.items[i].groups.items[j];
            rtk_lattice *lattice = group->kind->lattice;
            if (lattice && !rtk_lattice_add_group(&world->desc.allocator, lattice, group)) return false;
        }
    return true;
}

static void enrol_kind(rtk_world *world, rtk_kind *kind, uint32_t number) {
    kind->number = number;
    if (kind->keeps_previous) rtk_set_add(&world->kinds_with_previous, number);
    if (kind->grid) rtk_set_add(&world->kinds_with_grid, number);
    if (kind->has_parent) rtk_set_add(&world->kinds_with_parent, number);
    if (kind->has_parent && kind->is_cosmetic) rtk_set_add(&world->cosmetic_kinds_with_parent, number);
    if (kind->lattice && kind->is_cosmetic) rtk_set_add(&world->cosmetic_lattices, number);

    /* These came with the kind, before it was known whether that is cosmetic. */
    if (kind->is_total) rtk_kind_note_setting(world, kind, &kind->total_phase, sizeof kind->total_phase);
    if (kind->lattice)
        rtk_kind_note_setting(world, kind, kind->lattice->view.wraps, sizeof kind->lattice->view.wraps);
}

static bool derive_tables(rtk_world *world, rtk_error *error) {
    for (uint32_t i = 0; i < world->kinds.count; i++) enrol_kind(world, world->kinds.items[i], i);
    for (size_t i = world->phases.count; i-- > 0;)
        if (world->phases.items[i].is_ordinary) world->first_ordinary_phase = &world->phases.items[i];

    rtk_shortcuts_plan(world);
    rtk_messages_connect(world);
    for (size_t i = 0; i < world->traits.count; i++)
        if (!rtk_trait_connect(&world->desc.allocator, world->traits.items[i]))
            return rtk_fail_memory(error, "the world's traits");

    if (!connect_lattices(world)) return rtk_fail_memory(error, "the world's lattices");
    if (!list_channels(world) || !rtk_ports_create(world)) return rtk_fail_memory(error, "the world's types");
    world->own_ctx = rtk_ctx_at_desk(world, &world->desk);
    world->own_task = rtk_task_create(world, NULL);
    rtk_world_note_all_changed(world);
    return (world->own_task && rtk_world_list_regions(world)) || rtk_fail_memory(error, "the world's rules");
}

bool rtk_world_start(rtk_world *world, rtk_error *error) {
    if (world->heap && !world->started)
        rtk_local_of(world->heap)->check_untouched(world->heap, rtk_world_mistake(world));
    if (world->started) return rtk_world_report_mistake(world, error);

    /* A world whose rules are incomplete must never run, so this mistake is not forgotten. */
    world->started = world->mistake.status == RTK_OK && check_rules(world, &world->mistake) &&
                     derive_tables(world, &world->mistake);
    return world->started || rtk_fail_with(error, &world->mistake);
}
