/* Adding a world's rules: the functions behind the `add` macros. They return no status. The first mistake is
 * kept in the world, makes every later call do nothing, and is reported by rtk_world_start(). */
#include "world/rules.h"

#include "state/hash.h"
#include "world/lattice.h"
#include "world/messages.h"
#include "world/trait.h"

#include <stdio.h>

enum { MAX_ALIGNMENT = 16 };

/* Checks. Each notes the mistake when it gives false or NULL. */

bool rtk_world_may_add(rtk_world *world, const char *name) {
    if (!rtk_world_outside_update(world) || world->mistake.status != RTK_OK) return false;
    if (world->started)
        return rtk_fail(&world->mistake, RTK_ERROR_MISUSE, "%s was added after the world had started", name);
    if (!*name || strlen(name) >= RTK_MAX_NAME)
        return rtk_fail(&world->mistake, RTK_ERROR_LIMIT, "the name \"%s\" must have 1 to %d bytes", name,
                        RTK_MAX_NAME - 1);
    return true;
}

static bool may_add_type(rtk_world *world, const rtk_type *type) {
    if (!rtk_world_may_add(world, type->name) || !rtk_type_check(type, &world->mistake)) return false;
    if (!type->size || type->alignment > MAX_ALIGNMENT)
        return rtk_fail(&world->mistake, RTK_ERROR_LIMIT,
                        "%s must have a size, and an alignment of at most %d", type->name, MAX_ALIGNMENT);
    return true;
}

/* For a type that is to have rows. */
static bool may_add_rows(rtk_world *world, const rtk_type *type) {
    if (!may_add_type(world, type)) return false;
    if (rtk_world_find_kind(world, type))
        return rtk_fail(&world->mistake, RTK_ERROR_MISUSE,
                        "%s was added twice, as a kind, a global, a trait or a part", type->name);
    return true;
}

static bool has_unique_tag(rtk_world *world, const rtk_type *type) {
    const rtk_kind *other = rtk_world_kind_of(world, rtk_kind_tag(type));
    if (other)
        return rtk_fail(&world->mistake, RTK_ERROR_LIMIT,
                        "the names %s and %s hash alike in handles; rename one", other->type->name,
                        type->name);
    return true;
}

/* The rules that a trait already has would pass a later kind by. */
static bool has_no_added_trait(rtk_world *world, const rtk_type *type) {
    for (size_t i = 0; i < world->traits.count; i++) {
        const rtk_trait *trait = world->traits.items[i];
        size_t offset;
        if (!trait->is_part && rtk_count_embedded(type, trait->copy.type, &offset))
            return rtk_fail(&world->mistake, RTK_ERROR_MISUSE, "%s must be added before its trait %s",
                            type->name, trait->copy.type->name);
    }
    return true;
}

/* `found` is what rtk_world_find_kind() gives for the type. */
static bool is_part(const rtk_kind *found, const rtk_type *type) {
    return found->trait ? found->trait->is_part : found->type != type;
}

rtk_kind *rtk_world_require_kind(rtk_world *world, const rtk_type *type, const char *needed_by) {
    if (!rtk_world_may_add(world, needed_by)) return NULL;
    rtk_kind *kind = rtk_world_find_kind(world, type);
    if (kind && !is_part(kind, type) && kind->role != RTK_ROLE_CONSTANT) {
        for (size_t i = 0; i < rtk_member_count(kind); i++) rtk_member_at(kind, i).kind->has_rules = true;
        return kind;
    }

    rtk_fail(&world->mistake, RTK_ERROR_MISUSE,
             "%s needs %s to be added first, as a kind, a global or a trait", needed_by, type->name);
    return NULL;
}

rtk_kind *rtk_world_require_entities(rtk_world *world, const rtk_type *type, const char *needed_by) {
    rtk_kind *kind = rtk_world_require_kind(world, type, needed_by);
    if (!kind || !kind->lattice) return kind;

    rtk_fail(&world->mistake, RTK_ERROR_MISUSE, "%s cannot have %s, since it is a lattice", type->name,
             needed_by);
    return NULL;
}

/* Kinds, and their settings. */

void rtk_kind_note_setting(rtk_world *world, const rtk_kind *kind, const void *value, size_t size) {
    if (!rtk_is_hidden(kind)) rtk_world_note_setting(world, kind->type->name, value, size);
}

/* False if memory runs out. */
static bool index_kind(rtk_world *world, rtk_table *table, uint64_t key, rtk_kind *kind) {
    rtk_table_value *entry = rtk_table_put(&world->desc.allocator, table, key);
    if (!entry) return false;

    assert(!entry->pointer);
    entry->pointer = kind;
    return true;
}

/* NULL if memory runs out. */
static rtk_kind *create_kind(rtk_world *world, const rtk_type *type, rtk_role role) {
    const rtk_allocator *allocator = &world->desc.allocator;
    if (!rtk_array_reserve(allocator, &world->kinds, world->kinds.count + 1)) return NULL;
    rtk_kind *kind = rtk_allocate_zeroed(allocator, sizeof *kind);
    if (!kind) return NULL;
    rtk_kind_init(kind, type, role);

    size_t place;
    RTK_BISECT(place, world->kinds.count, rtk_compare_kinds(world->kinds.items[place], kind) < 0);
    rtk_array_insert(&world->kinds, place, kind);

    const bool indexed = index_kind(world, &world->kinds_by_type, (uintptr_t)type, kind) &&
                         index_kind(world, &world->kinds_by_tag, rtk_tag_of(kind->tag), kind);
    return indexed ? kind : NULL;
}

static void fail_for_memory(rtk_world *world) { rtk_fail_memory(&world->mistake, "the world's rules"); }

static bool can_have_traits(rtk_role role) { return role == RTK_ROLE_KIND || role == RTK_ROLE_GLOBAL; }

static rtk_kind *add_kind(rtk_world *world, const rtk_type *type, rtk_role role) {
    if (!may_add_rows(world, type) || !has_unique_tag(world, type)) return NULL;
    if (can_have_traits(role) && !has_no_added_trait(world, type)) return NULL;
    rtk_kind *kind = create_kind(world, type, role);
    if (!kind) fail_for_memory(world);
    return kind;
}

void rtk_world_add_kind_(rtk_world *world, const rtk_type *type) { add_kind(world, type, RTK_ROLE_KIND); }

void rtk_world_add_global_(rtk_world *world, const rtk_type *type) {
    rtk_kind *kind = add_kind(world, type, RTK_ROLE_GLOBAL);
    if (kind && rtk_kind_reserve(&world->desc.allocator, kind, 1, &world->mistake)) rtk_kind_add(kind, NULL);
}

void rtk_world_add_total_(rtk_world *world, const char *phase_name, const rtk_type *type) {
    rtk_world_add_global_(world, type);
    if (!rtk_world_may_add(world, phase_name)) return;

    rtk_kind *kind = rtk_world_find_kind(world, type);
    kind->is_total = true;
    kind->total_phase = rtk_hash_name(phase_name);
}

void rtk_world_add_constant_(rtk_world *world, const rtk_type *type, const void *rows, size_t count) {
    rtk_kind *kind = add_kind(world, type, RTK_ROLE_CONSTANT);
    if (!kind) return;

    if (!rows || !count || count > INT32_MAX)
        rtk_fail(&world->mistake, RTK_ERROR_ARGUMENT,
                 "the constant %s needs an address, and 1 to 2^31 - 1 rows", type->name);
    else
        kind->rows = (rtk_column){.type = type, .items = (char *)rows, .count = count};
}

void rtk_world_add_lattice_(rtk_world *world, const rtk_type *type, const rtk_lattice_desc *desc) {
    rtk_kind *kind = add_kind(world, type, RTK_ROLE_LATTICE);
    rtk_lattice_desc full = *desc;
    full.depth = RTK_MAX(full.depth, 1);
    full.reach = RTK_MAX(full.reach, 1);
    if (kind) rtk_lattice_create(&world->desc.allocator, kind, &full, &world->mistake);
}

void rtk_world_set_cosmetic_(rtk_world *world, const rtk_type *type) {
    if (!rtk_world_may_add(world, type->name)) return;

    rtk_kind *kind = rtk_world_find_kind(world, type);
    if (!kind || kind->trait || kind->type != type)
        rtk_fail(&world->mistake, RTK_ERROR_MISUSE,
                 "to be cosmetic, %s must be added first, as a kind, a global, a constant or a lattice",
                 type->name);
    else if (kind->has_rules)
        rtk_fail(&world->mistake, RTK_ERROR_MISUSE,
                 "%s must be made cosmetic before any rule for it is added", type->name);
    else
        kind->is_cosmetic = true;

    for (size_t i = 0; i < world->traits.count; i++) rtk_trait_sort_members(world->traits.items[i]);
}

/* Makes a kind a member of the trait, if it embeds that. */
static bool offer_trait(rtk_world *world, rtk_trait *trait, rtk_kind *kind) {
    rtk_member member = {.kind = kind, .holder = kind->type};
    const size_t count = rtk_count_embedded(kind->type, trait->copy.type, &member.offset);
    if (!count || !can_have_traits(kind->role)) return true;
    if (count > 1)
        return rtk_fail(&world->mistake, RTK_ERROR_MISUSE,
                        "%s has the trait %s %zu times, and may have it once", kind->type->name,
                        trait->copy.type->name, count);

    return rtk_trait_add_member(&world->desc.allocator, trait, member) ||
           rtk_fail_memory(&world->mistake, "the world's traits");
}

void rtk_world_add_trait_(rtk_world *world, const rtk_type *type) {
    if (!may_add_rows(world, type)) return;
    rtk_trait *trait = rtk_trait_create(world, type);
    if (!trait) {
        fail_for_memory(world);
        return;
    }

    for (size_t i = 0; i < world->kinds.count; i++)
        if (!offer_trait(world, trait, world->kinds.items[i])) return;
    if (!trait->members.count)
        rtk_fail(&world->mistake, RTK_ERROR_MISUSE,
                 "the trait %s needs a kind that embeds it to be added first", type->name);
}

/* A part becomes a trait when a second kind gets it. `owner` is its first kind, or that trait's copy. False
 * if memory runs out. */
static bool share_part(rtk_world *world, const rtk_type *part, rtk_kind *owner, rtk_kind *kind) {
    const rtk_allocator *allocator = &world->desc.allocator;
    rtk_trait *trait = owner->trait;
    if (!trait) {
        trait = rtk_trait_create(world, part);
        if (!trait || !rtk_trait_add_member(allocator, trait, (rtk_member){.kind = owner, .holder = part}))
            return false;
        trait->is_part = true;
    }
    return rtk_trait_add_member(allocator, trait, (rtk_member){.kind = kind, .holder = part});
}

static void add_part(rtk_world *world, rtk_kind *kind, const rtk_type *part) {
    rtk_kind *owner = rtk_world_find_kind(world, part);
    const bool is_shared = owner && is_part(owner, part) && !rtk_kind_column(kind, part);
    if (!is_shared && !may_add_rows(world, part)) return;

    const bool added = rtk_kind_add_part(&world->desc.allocator, kind, part) &&
                       (is_shared ? share_part(world, part, owner, kind)
                                  : index_kind(world, &world->kinds_by_type, (uintptr_t)part, kind));
    if (!added) fail_for_memory(world);
}

void rtk_world_add_part_(rtk_world *world, const rtk_type *type, const rtk_type *part) {
    rtk_kind *kind = rtk_world_require_entities(world, type, part->name);
    for (size_t i = 0; kind && i < rtk_member_count(kind) && world->mistake.status == RTK_OK; i++)
        add_part(world, rtk_member_at(kind, i).kind, part);
}

void rtk_world_set_maximum_(rtk_world *world, const rtk_type *type, uint32_t maximum) {
    rtk_kind *kind = rtk_world_require_entities(world, type, "a maximum");
    if (!kind) return;
    if (kind->trait) {
        rtk_fail(&world->mistake, RTK_ERROR_MISUSE,
                 "the trait %s cannot have a maximum; give each kind its own", type->name);
        return;
    }

    kind->has_maximum = true;
    kind->maximum = maximum;
    rtk_kind_note_setting(world, kind, &maximum, sizeof maximum);
}

void rtk_world_add_parent_(rtk_world *world, const rtk_type *type, size_t offset) {
    rtk_kind *kind = rtk_world_require_entities(world, type, "a parent");
    for (size_t i = 0; kind && i < rtk_member_count(kind); i++) {
        const rtk_member member = rtk_member_at(kind, i);
        if (member.kind->has_parent || member.kind->role != RTK_ROLE_KIND) {
            rtk_fail(&world->mistake, RTK_ERROR_MISUSE, "%s cannot get a parent, since it %s",
                     member.kind->type->name, member.kind->has_parent ? "has one already" : "is a global");
            return;
        }

        member.kind->has_parent = true;
        member.kind->parent_offset = member.offset + offset;
        const uint64_t setting = member.kind->parent_offset;
        rtk_kind_note_setting(world, member.kind, &setting, sizeof setting);
    }
}

void rtk_world_keep_previous_(rtk_world *world, const rtk_type *type) {
    rtk_kind *kind = rtk_world_require_kind(world, type, "keeping the previous tick");
    for (size_t i = 0; kind && i < rtk_member_count(kind); i++)
        rtk_member_at(kind, i).kind->keeps_previous = true;
}

/* Systems, steps, handlers, events and effects. */

/* Makes a function part of the identity of the rules. False if memory runs out. */
static bool note_function(rtk_world *world, uintptr_t function) {
    return rtk_array_push(&world->desc.allocator, &world->rules.functions, function);
}

static rtk_phase *find_phase(const rtk_world *world, const char *name) {
    for (size_t i = 0; i < world->phases.count; i++)
        if (strcmp(world->phases.items[i].name, name) == 0) return &world->phases.items[i];
    return NULL;
}

/* Messages and tools know a step by its name alone. */
static void fail_for_step_name(rtk_world *world, const char *name) {
    rtk_fail(&world->mistake, RTK_ERROR_MISUSE, "the step %s has the name of another step or phase", name);
}

/* NULL if memory runs out. */
static rtk_phase *find_or_add_phase(rtk_world *world, const char *name) {
    rtk_phase *found = find_phase(world, name);
    if (found) return found;

    rtk_phase phase = {.name_hash = rtk_hash_name(name)};
    snprintf(phase.name, sizeof phase.name, "%s", name);
    if (!rtk_array_push(&world->desc.allocator, &world->phases, phase)) return NULL;
    return &world->phases.items[world->phases.count - 1];
}

/* Moves a phase that was cosmetic so far behind all ordinary ones, whose order is thus that in which ordinary
 * systems mention them. Gives its new place. */
static rtk_phase *make_phase_ordinary(rtk_world *world, rtk_phase *phase) {
    rtk_phase *place = phase;
    for (rtk_phase *later = phase; later != world->phases.items + world->phases.count; later++)
        if (later->is_ordinary) place = later;

    const rtk_phase moved = *phase;
    memmove(phase, phase + 1, (size_t)(place - phase) * sizeof *phase);
    *place = moved;
    place->is_ordinary = true;
    return place;
}

/* NULL if memory runs out. */
static rtk_group *find_or_add_group(rtk_world *world, const char *phase_name, rtk_kind *kind) {
    rtk_phase *phase = find_or_add_phase(world, phase_name);
    if (!phase) return NULL;
    if (!kind->is_cosmetic && !phase->is_ordinary) phase = make_phase_ordinary(world, phase);

    for (size_t i = 0; i < phase->groups.count; i++)
        if (phase->groups.items[i].kind == kind) return &phase->groups.items[i];

    if (!rtk_array_push(&world->desc.allocator, &phase->groups, ((rtk_group){.kind = kind}))) return NULL;
    return &phase->groups.items[phase->groups.count - 1];
}

static bool has_system(const rtk_group *group, uint64_t name_hash) {
    for (size_t i = 0; i < group->systems.count; i++)
        if (group->systems.items[i].name_hash == name_hash) return true;
    return false;
}

/* Makes a system or a handler of `kind`, or with none a step, the last of the world's callables. */
static bool add_callable(rtk_world *world, const rtk_kind *kind, rtk_callable callable, uintptr_t function) {
    const bool is_noted = rtk_is_hidden(kind) || note_function(world, function);
    if (is_noted && rtk_array_push(&world->desc.allocator, &world->callables, callable)) return true;
    fail_for_memory(world);
    return false;
}

static bool add_to_phase(rtk_world *world, const char *phase_name, rtk_kind *kind, rtk_phase_system entry) {
    rtk_group *group = find_or_add_group(world, phase_name, kind);
    if (group && has_system(group, entry.name_hash))
        return rtk_fail(&world->mistake, RTK_ERROR_MISUSE, "the phase %s has two systems named %s",
                        phase_name, entry.system->name);
    if (!group || !rtk_array_push(&world->desc.allocator, &group->systems, entry)) {
        fail_for_memory(world);
        return false;
    }

    group->writes |= entry.system->writes;
    return true;
}

void rtk_world_add_system_(rtk_world *world, const char *phase_name, const rtk_system_ *system) {
    rtk_kind *kind = rtk_world_require_kind(world, system->kind, system->name);
    if (!kind || !rtk_world_may_add(world, phase_name)) return;
    const rtk_phase *phase = find_phase(world, phase_name);
    if (phase && phase->step) {
        fail_for_step_name(world, phase_name);
        return;
    }

    /* With the phase's name, so that a system that runs in two phases draws different numbers. */
    const uint64_t name_hash = rtk_rng_split(rtk_hash_name(phase_name), rtk_hash_name(system->name));
    rtk_phase_system entry = {
        .system = system, .callable = (uint32_t)world->callables.count, .name_hash = name_hash};
    rtk_kind_note_setting(world, kind, &name_hash, sizeof name_hash);
    if (!add_callable(world, kind, (rtk_callable){.name = system->name}, (uintptr_t)system->plain)) return;

    for (size_t i = 0; i < rtk_member_count(kind); i++) {
        const rtk_member member = rtk_member_at(kind, i);
        entry.offset = member.offset;
        if (!add_to_phase(world, phase_name, member.kind, entry)) return;
    }
}

void rtk_world_add_step_(rtk_world *world, const char *name, void (*step)(rtk_world *world, int64_t tick)) {
    if (!rtk_world_may_add(world, name)) return;
    if (!step) {
        rtk_fail(&world->mistake, RTK_ERROR_ARGUMENT, "the step %s has no function", name);
        return;
    }
    if (find_phase(world, name)) {
        fail_for_step_name(world, name);
        return;
    }

    rtk_phase *phase = find_or_add_phase(world, name);
    if (!phase) {
        fail_for_memory(world);
        return;
    }
    phase->step = step;
    phase->step_callable = (uint32_t)world->callables.count;
    phase->is_ordinary = true;
    rtk_world_note_setting(world, "step", &phase->name_hash, sizeof phase->name_hash);
    add_callable(world, NULL, (rtk_callable){.name = name}, (uintptr_t)step);
}

static const rtk_handler_ *find_handler(const rtk_kind *kind, const rtk_type *message) {
    if (!kind->mailroom) return NULL;
    for (size_t i = 0; i < kind->mailroom->routes.count; i++) {
        const rtk_handler_ *handler = kind->mailroom->routes.items[i].handler;
        if (handler->message == message) return handler;
    }
    return NULL;
}

void rtk_world_add_handler_(rtk_world *world, const rtk_handler_ *handler) {
    rtk_kind *kind = rtk_world_require_kind(world, handler->kind, handler->name);
    if (!kind || !may_add_type(world, handler->message)) return;

    const rtk_callable callable = {.name = handler->name, .is_handler = true};
    if (!add_callable(world, kind, callable, (uintptr_t)handler->deliver)) return;

    for (size_t i = 0; i < rtk_member_count(kind) && world->mistake.status == RTK_OK; i++) {
        const rtk_member member = rtk_member_at(kind, i);
        const rtk_handler_ *other = find_handler(member.kind, handler->message);
        if (other)
            rtk_fail(&world->mistake, RTK_ERROR_MISUSE, "%s has two handlers for %s, %s and %s",
                     member.kind->type->name, handler->message->name, other->name, handler->name);
        else if (!rtk_messages_add_handler(world, member.kind, member.offset, handler))
            fail_for_memory(world);
    }
}

void rtk_world_add_event_(rtk_world *world, const rtk_event_handler_ *handler) {
    if (!may_add_type(world, handler->type)) return;
    for (size_t i = 0; i < world->events.count; i++) {
        const rtk_event_handler_ *other = world->events.items[i];
        if (strcmp(other->type->name, handler->type->name) != 0) continue;
        rtk_fail(&world->mistake, RTK_ERROR_MISUSE, "the event %s has two handlers, %s and %s",
                 handler->type->name, other->name, handler->name);
        return;
    }

    const bool added = note_function(world, (uintptr_t)handler->apply) &&
                       rtk_array_push(&world->desc.allocator, &world->events, handler) &&
                       rtk_array_push(&world->desc.allocator, &world->event_types, handler->type);
    if (!added) fail_for_memory(world);
}

void rtk_world_add_effect_(rtk_world *world, const rtk_type *type) {
    for (size_t i = 0; i < world->effects.count; i++)
        if (world->effects.items[i] == type) return;
    if (!may_add_type(world, type)) return;

    if (!rtk_array_push(&world->desc.allocator, &world->effects, type)) fail_for_memory(world);
}
