/* Creating a world and adding its rules. */
#include "base/float_mode.h"
#include "state/regions.h"
#include "world/grid.h"
#include "world/messages.h"

#include <stdio.h>

enum { MAX_ALIGNMENT = 16 };

/* `owner` tells the setting from the same value elsewhere. */
static void note_setting(rtk_world *world, const char *owner, const void *value, size_t size) {
    const uint64_t so_far = rtk_hash_bytes(owner, strlen(owner), world->rules.settings);
    world->rules.settings = rtk_hash_bytes(value, size, so_far);
}

static bool note_function(rtk_world *world, uintptr_t function) {
    return rtk_array_push(&world->desc.allocator, &world->rules.functions, function);
}

bool rtk_world_create(const rtk_world_desc *desc, rtk_world **result, rtk_error *error) {
    *result = NULL;
    rtk_world *world = rtk_allocate_zeroed(&desc->allocator, sizeof *world);
    if (!world) return rtk_fail_memory(error, "the world");
    world->desc = *desc;
    world->header.seed = desc->seed;
    if (!desc->tick_rate) world->desc.tick_rate = RTK_DEFAULT_TICK_RATE;
    note_setting(world, "tick rate", &world->desc.tick_rate, sizeof world->desc.tick_rate);
    note_setting(world, "bounds", &desc->bounds, sizeof desc->bounds);

    if (!desc->jobs.run) {
        if (!rtk_pool_create(&(rtk_pool_desc){desc->threads, desc->allocator}, &world->pool, error)) {
            rtk_world_destroy(world);
            return false;
        }
        world->desc.jobs = rtk_pool_jobs(world->pool);
    }
    *result = world;
    return true;
}

static void free_phase(const rtk_world *world, rtk_phase *phase) {
    const rtk_allocator *allocator = &world->desc.allocator;
    for (size_t i = 0; i < phase->groups.count; i++) {
        rtk_array_free(allocator, &phase->groups.items[i].rules);
        rtk_tasks_free(world, &phase->groups.items[i].tasks);
    }
    rtk_array_free(allocator, &phase->groups);
}

void rtk_world_destroy(rtk_world *world) {
    if (!world) return;
    const rtk_allocator *allocator = &world->desc.allocator;
    rtk_pool_destroy(world->pool);
    rtk_messages_free(world);
    for (size_t i = 0; i < world->phases.count; i++) free_phase(world, &world->phases.items[i]);
    for (size_t i = 0; i < world->kinds.count; i++) {
        rtk_kind *kind = world->kinds.items[i];
        rtk_grid_destroy(allocator, kind->grid);
        rtk_kind_free(allocator, kind);
        rtk_free(allocator, kind, sizeof *kind);
    }
    rtk_array_free(allocator, &world->kinds);
    rtk_array_free(allocator, &world->phases);
    rtk_array_free(allocator, &world->events);
    rtk_array_free(allocator, &world->event_types);
    rtk_array_free(allocator, &world->regions);
    rtk_array_free(allocator, &world->ports);
    rtk_array_free(allocator, &world->effects);
    rtk_array_free(allocator, &world->channels);
    rtk_array_free(allocator, &world->callables);
    rtk_array_free(allocator, &world->rules.functions);
    rtk_array_free(allocator, &world->active);
    rtk_array_free(allocator, &world->editors);
    rtk_array_free(allocator, &world->kinds_by_type.places);
    rtk_array_free(allocator, &world->kinds_by_tag.places);
    rtk_free(allocator, world, sizeof *world);
}

static bool may_add(rtk_world *world, const char *name) {
    if (!rtk_world_outside_update(world) || world->mistake.status != RTK_OK) return false;
    if (world->started)
        return rtk_fail(&world->mistake, RTK_ERROR_MISUSE, "%s was added after the world had started", name);
    return (*name && strlen(name) < RTK_MAX_NAME) ||
           rtk_fail(&world->mistake, RTK_ERROR_LIMIT, "the name \"%s\" must have 1 to %d bytes", name,
                    RTK_MAX_NAME - 1);
}

static bool may_add_type(rtk_world *world, const rtk_type *type) {
    if (!may_add(world, type->name) || !rtk_type_check(type, &world->mistake)) return false;
    return (type->size && type->alignment <= MAX_ALIGNMENT) ||
           rtk_fail(&world->mistake, RTK_ERROR_LIMIT, "%s must have a size, and an alignment of at most %d",
                    type->name, MAX_ALIGNMENT);
}

static void out_of_memory(rtk_world *world) { rtk_fail_memory(&world->mistake, "the world's rules"); }

static bool is_new(rtk_world *world, const rtk_type *type) {
    return !rtk_world_find_kind(world, type) ||
           rtk_fail(&world->mistake, RTK_ERROR_MISUSE, "%s was added twice, as a kind, a global or a part",
                    type->name);
}

static bool is_distinct(rtk_world *world, const rtk_kind *kind) {
    const rtk_kind *other = rtk_world_kind_of(world, kind->tag);
    return !other ||
           rtk_fail(&world->mistake, RTK_ERROR_LIMIT, "the names %s and %s hash alike in handles; rename one",
                    other->type->name, kind->type->name);
}

static rtk_kind *add_kind(rtk_world *world, const rtk_type *type, rtk_role role) {
    if (!may_add_type(world, type) || !is_new(world, type)) return NULL;
    rtk_kind blank;
    rtk_kind_init(&blank, type, role);
    if (!is_distinct(world, &blank)) return NULL;
    rtk_kind *kind = rtk_array_reserve(&world->desc.allocator, &world->kinds, world->kinds.count + 1)
                         ? rtk_allocate_zeroed(&world->desc.allocator, sizeof *kind)
                         : NULL;
    if (!kind) {
        out_of_memory(world);
        return NULL;
    }
    rtk_kind_init(kind, type, role);
    size_t at;
    RTK_BISECT(at, world->kinds.count, strcmp(world->kinds.items[at]->type->name, type->name) < 0);
    rtk_array_insert(&world->kinds, at, kind);
    if (rtk_kind_map_add(&world->desc.allocator, &world->kinds_by_type, (uintptr_t)type, kind) &&
        rtk_kind_map_add(&world->desc.allocator, &world->kinds_by_tag, rtk_tag_of(kind->tag), kind))
        return kind;
    out_of_memory(world);
    return NULL;
}

void rtk_world_add_kind_(rtk_world *world, const rtk_type *type) { add_kind(world, type, RTK_ROLE_KIND); }

void rtk_world_add_global_(rtk_world *world, const rtk_type *type) {
    rtk_kind *kind = add_kind(world, type, RTK_ROLE_GLOBAL);
    if (kind && rtk_kind_reserve(&world->desc.allocator, kind, 1, &world->mistake)) rtk_kind_add(kind, NULL);
}

/* `user` names what needs the kind. */
static rtk_kind *added_kind(rtk_world *world, const rtk_type *type, const char *user) {
    if (!may_add(world, user)) return NULL;
    rtk_kind *kind = rtk_world_find_kind(world, type);
    if (kind && kind->type == type && kind->role != RTK_ROLE_CONSTANT) return kind;
    rtk_fail(&world->mistake, RTK_ERROR_MISUSE, "%s needs %s to be added first, as a kind or a global", user,
             type->name);
    return NULL;
}

void rtk_world_add_constant_(rtk_world *world, const rtk_type *type, const void *rows, size_t count) {
    rtk_kind *kind = add_kind(world, type, RTK_ROLE_CONSTANT);
    if (kind && (!rows || !count || count > INT32_MAX))
        rtk_fail(&world->mistake, RTK_ERROR_ARGUMENT,
                 "the constant %s needs an address, and 1 to 2^31 - 1 rows", type->name);
    else if (kind)
        kind->rows = (rtk_column){.type = type, .items = (char *)rows, .count = count};
}

void rtk_world_add_part_(rtk_world *world, const rtk_type *type, const rtk_type *part) {
    rtk_kind *kind = added_kind(world, type, part->name);
    if (kind && may_add_type(world, part) && is_new(world, part) &&
        !(rtk_kind_add_part(&world->desc.allocator, kind, part) &&
          rtk_kind_map_add(&world->desc.allocator, &world->kinds_by_type, (uintptr_t)part, kind)))
        out_of_memory(world);
}

void rtk_world_add_effect_(rtk_world *world, const rtk_type *type) {
    for (size_t i = 0; i < world->effects.count; i++)
        if (world->effects.items[i] == type) return;
    if (may_add_type(world, type) && !rtk_array_push(&world->desc.allocator, &world->effects, type))
        out_of_memory(world);
}

void rtk_world_set_maximum_(rtk_world *world, const rtk_type *type, uint32_t maximum) {
    rtk_kind *kind = added_kind(world, type, "a maximum");
    if (!kind) return;
    kind->has_maximum = true;
    kind->maximum = maximum;
    note_setting(world, type->name, &maximum, sizeof maximum);
}

void rtk_world_add_handler_(rtk_world *world, const rtk_handler_ *handler) {
    rtk_kind *kind = added_kind(world, handler->kind, handler->name);
    if (!kind || !may_add_type(world, handler->message)) return;
    for (size_t i = 0; kind->mailroom && i < kind->mailroom->routes.count; i++) {
        const rtk_handler_ *other = kind->mailroom->routes.items[i].handler;
        if (other->message != handler->message) continue;
        rtk_fail(&world->mistake, RTK_ERROR_MISUSE, "%s has two handlers for %s, %s and %s", kind->type->name,
                 handler->message->name, other->name, handler->name);
        return;
    }
    if (!note_function(world, (uintptr_t)handler->deliver) || !rtk_messages_add_handler(world, kind, handler))
        out_of_memory(world);
}

void rtk_world_add_grid_(rtk_world *world, const rtk_type *type, size_t position, float cell) {
    rtk_kind *kind = added_kind(world, type, "a grid");
    if (!kind) return;
    note_setting(world, type->name, &position, sizeof position);
    note_setting(world, type->name, &cell, sizeof cell);

    /* The cells decide the order of neighbours, so their size must round as in a tick. */
    const rtk_float_mode callers = rtk_float_mode_enter();
    if (kind->grid)
        rtk_fail(&world->mistake, RTK_ERROR_MISUSE, "%s has a position already", type->name);
    else
        rtk_grid_create(world, kind, position, cell, &world->mistake);
    rtk_float_mode_restore(callers);
}

void rtk_world_keep_previous_(rtk_world *world, const rtk_type *type) {
    rtk_kind *kind = added_kind(world, type, "keeping the previous tick");
    if (kind) kind->keeps_previous = true;
}

static rtk_phase *phase_named(rtk_world *world, const char *name) {
    for (size_t i = 0; i < world->phases.count; i++)
        if (strcmp(world->phases.items[i].name, name) == 0) return &world->phases.items[i];
    rtk_phase phase = {.name_hash = rtk_hash_name(name)};
    snprintf(phase.name, sizeof phase.name, "%s", name);
    if (!rtk_array_push(&world->desc.allocator, &world->phases, phase)) return NULL;
    return &world->phases.items[world->phases.count - 1];
}

void rtk_world_add_total_(rtk_world *world, const char *phase_name, const rtk_type *type) {
    rtk_world_add_global_(world, type);
    rtk_kind *kind = added_kind(world, type, phase_name);
    if (!kind) return;
    kind->is_total = true;
    kind->total_phase = rtk_hash_name(phase_name);
    note_setting(world, type->name, &kind->total_phase, sizeof kind->total_phase);
}

static bool check_totals(rtk_world *world) {
    for (size_t i = 0; i < world->kinds.count; i++) {
        const rtk_kind *kind = world->kinds.items[i];
        bool has_phase = !kind->is_total;
        for (size_t j = 0; j < world->phases.count; j++)
            has_phase |= world->phases.items[j].name_hash == kind->total_phase;
        if (!has_phase)
            return rtk_fail(&world->mistake, RTK_ERROR_MISUSE,
                            "the total %s names a phase that has no system", kind->type->name);
    }
    return true;
}

static rtk_group *group_for(rtk_world *world, rtk_phase *phase, rtk_kind *kind) {
    for (size_t i = 0; i < phase->groups.count; i++)
        if (phase->groups.items[i].kind == kind) return &phase->groups.items[i];
    if (!rtk_array_push(&world->desc.allocator, &phase->groups, ((rtk_group){.kind = kind}))) return NULL;
    return &phase->groups.items[phase->groups.count - 1];
}

void rtk_world_add_system_(rtk_world *world, const char *phase_name, const rtk_system_ *system) {
    rtk_kind *kind = added_kind(world, system->kind, system->name);
    if (!kind || !may_add(world, phase_name)) return;
    rtk_phase *phase = phase_named(world, phase_name);
    rtk_group *group = phase ? group_for(world, phase, kind) : NULL;
    /* With the phase's name, so that a system that runs in two phases draws different numbers. */
    const rtk_rule rule = {.system = system,
                           .callable = (uint32_t)world->callables.count,
                           .name_hash =
                               rtk_rng_split(rtk_hash_name(phase_name), rtk_hash_name(system->name))};
    for (size_t i = 0; group && i < group->rules.count; i++)
        if (group->rules.items[i].name_hash == rule.name_hash) {
            rtk_fail(&world->mistake, RTK_ERROR_MISUSE, "the phase %s has two systems named %s", phase_name,
                     system->name);
            return;
        }

    note_setting(world, "system", &rule.name_hash, sizeof rule.name_hash);
    if (group && note_function(world, (uintptr_t)system->loop) &&
        rtk_array_push(&world->desc.allocator, &world->callables, ((rtk_callable){system->name, false})) &&
        rtk_array_push(&world->desc.allocator, &group->rules, rule))
        group->writes |= system->writes;
    else
        out_of_memory(world);
}

void rtk_world_add_event_(rtk_world *world, const rtk_event_handler_ *handler) {
    if (!may_add_type(world, handler->type)) return;
    for (size_t i = 0; i < world->events.count; i++)
        if (strcmp(world->events.items[i]->type->name, handler->type->name) == 0) {
            rtk_fail(&world->mistake, RTK_ERROR_MISUSE, "the event %s has two handlers, %s and %s",
                     handler->type->name, world->events.items[i]->name, handler->name);
            return;
        }
    if (!note_function(world, (uintptr_t)handler->apply) ||
        !rtk_array_push(&world->desc.allocator, &world->events, handler) ||
        !rtk_array_push(&world->desc.allocator, &world->event_types, handler->type))
        out_of_memory(world);
}

bool rtk_world_start(rtk_world *world, rtk_error *error) {
    if (world->started) return rtk_world_settle(world, error);
    if (world->mistake.status == RTK_OK && check_totals(world) && rtk_ports_create(world) &&
        !rtk_world_list_regions(world))
        out_of_memory(world);
    world->started = world->mistake.status == RTK_OK;
    /* A world whose rules are incomplete must never run, so this mistake is not forgotten. */
    return world->started || rtk_fail_with(error, &world->mistake);
}
