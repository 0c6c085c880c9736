/* A world behind the simulation interface. */
#include "world/probe.h"

#include "state/regions.h"

#include <stdio.h>

static const rtk_field header_fields[] = {
    {.name = "seed", .scalar = RTK_U64, .offset = offsetof(rtk_world_header, seed), .size = 8},
    {.name = "tick", .scalar = RTK_I64, .offset = offsetof(rtk_world_header, tick), .size = 8}};
static const rtk_type header_type = {.name = "world",
                                     .size = sizeof(rtk_world_header),
                                     .alignment = 8,
                                     .fields = header_fields,
                                     .field_count = RTK_COUNT(header_fields)};

static bool add_region(rtk_world *world, const char *owner, const char *part, rtk_column *column,
                       rtk_role role) {
    rtk_world_region region = {.column = column, .role = role};
    snprintf(region.name, sizeof region.name, "%s%s%s", owner, *part ? "." : "", part);
    return rtk_array_push(&world->desc.allocator, &world->regions, region);
}

static bool add_regions_of(rtk_world *world, rtk_kind *kind) {
    const char *name = kind->type->name;
    const size_t first = world->regions.count;
    bool added = add_region(world, name, "", &kind->rows, kind->role);
    for (size_t i = 0; added && i < kind->parts.count; i++)
        added = add_region(world, name, kind->parts.items[i].type->name, &kind->parts.items[i], kind->role);
    if (added && kind->has_maximum)
        added = add_region(world, name, "overflow", &kind->overflow_column, RTK_ROLE_GLOBAL);
    if (!added || kind->role != RTK_ROLE_KIND) return added;
    for (size_t i = first; i <= first + kind->parts.count; i++)
        world->regions.items[i].handles = world->regions.count;
    if (!add_region(world, name, "handles", &kind->handles, kind->role) ||
        !add_region(world, name, "free", &kind->free, kind->role))
        return false;
    world->regions.items[world->regions.count - 1].free_list_of = kind;
    return true;
}

bool rtk_world_list_regions(rtk_world *world) {
    world->header_column = (rtk_column){.type = &header_type, .items = (char *)&world->header, .count = 1};
    bool listed = add_region(world, "world", "header", &world->header_column, RTK_ROLE_GLOBAL);
    for (size_t i = 0; listed && i < world->kinds.count; i++)
        listed = add_regions_of(world, world->kinds.items[i]);
    return listed;
}

static rtk_region get_region(void *state, uint32_t index) {
    const rtk_world *world = state;
    const rtk_world_region *region = &world->regions.items[index];
    const rtk_column *column = region->column;
    if (region->free_list_of && !world->loading) rtk_kind_pack_free_list(region->free_list_of);
    return (rtk_region){.name = region->name,
                        .data = column->items,
                        .size = column->count * column->type->size,
                        .type = column->type,
                        .constant = region->role == RTK_ROLE_CONSTANT,
                        .handles = region->handles ? world->regions.items[region->handles].name : NULL};
}

static uint64_t hash_region(void *state, uint32_t index) {
    const rtk_world *world = state;
    const rtk_region region = get_region(state, index);
    rtk_kind *kind = world->regions.items[index].free_list_of;
    return kind ? rtk_free_list_hash(&region, &kind->free_hash, &world->desc.allocator)
                : rtk_region_hash(&region);
}

static bool resize(void *state, uint32_t index, size_t size, rtk_error *error) {
    rtk_world *world = state;
    const rtk_world_region *region = &world->regions.items[index];
    const size_t count = size / region->column->type->size;
    if (size % region->column->type->size || count > RTK_MAX_ENTITIES ||
        (region->role != RTK_ROLE_KIND && count != region->column->count))
        return rtk_fail(error, RTK_ERROR_DATA, "the region %s cannot have %zu bytes", region->name, size);
    world->loading = true;
    if (region->role == RTK_ROLE_KIND && !rtk_column_reserve(&world->desc.allocator, region->column, count))
        return rtk_fail_memory(error, region->name);
    region->column->count = count;
    return true;
}

static bool check_started(const rtk_world *world, rtk_error *error) {
    if (world->started) return true;
    return world->mistake.status != RTK_OK
               ? rtk_fail_with(error, &world->mistake)
               : rtk_fail(error, RTK_ERROR_MISUSE, "the world has not been started");
}

static bool check_ready(rtk_world *world, rtk_error *error) {
    if (!rtk_world_outside_update(world))
        return rtk_fail(error, RTK_ERROR_MISUSE, "an update cannot run its own world");
    if (world->loading)
        return rtk_fail(error, RTK_ERROR_DATA, "the world has no valid state: the last restore failed");
    return check_started(world, error);
}

static bool before_capture(void *state, rtk_error *error) { return check_ready(state, error); }

static void before_restore(void *state) {
    rtk_world *world = state;
    for (size_t i = 0; !world->loading && i < world->kinds.count; i++) {
        rtk_kind_pack_free_list(world->kinds.items[i]);
        rtk_kind_vacate(world->kinds.items[i]);
    }
    world->loading = true;
}

static bool after_restore(void *state, rtk_error *error) {
    rtk_world *world = state;
    world->loading = true;
    if (world->header.tick < 0 || world->header.tick > INT64_MAX / 2)
        return rtk_fail(error, RTK_ERROR_DATA, "the state's tick, %" PRId64 ", is out of range",
                        world->header.tick);
    for (size_t i = 0; i < world->kinds.count; i++)
        if (!rtk_kind_rebuild(&world->desc.allocator, world->kinds.items[i], error)) return false;
    world->loading = false;
    return true;
}

static bool attach(void *state, int64_t *tick, rtk_error *error) {
    rtk_world *world = state;
    if (!check_ready(world, error)) return false;
    if (*tick == 0) *tick = world->header.tick;
    world->timelines++;
    return true;
}

static void detach(void *state) {
    rtk_world *world = state;
    assert(world->timelines > 0);
    world->timelines--;
}

/* A mistake in the event fails the event. One from before must neither fail it nor change what it does. */
static void apply_event(rtk_world *world, const rtk_event *event, rtk_error *error) {
    rtk_error earlier;
    const bool had_mistake = !rtk_world_settle(world, &earlier);

    world->in_event = true;
    world->events.items[event->type]->apply(world, event->source, event->data);
    world->in_event = false;
    rtk_world_settle(world, error);

    if (had_mistake) world->mistake = earlier;
}

/* With no event, runs a tick. A step that is not shown repeats the past for a seek or a tool, and leaves a
 * waiting mistake to the game's next step. */
static void run_step(void *state, const rtk_event *event, const rtk_step *step) {
    rtk_world *world = state;
    if (!check_ready(world, step->error) || (step->shown && !rtk_world_settle(world, step->error))) return;

    world->header.tick = step->tick;
    world->step = step;
    if (event)
        apply_event(world, event, step->error);
    else
        rtk_world_advance(world, step);
    world->step = NULL;
}

static void tick(void *state, const rtk_step *step) { run_step(state, NULL, step); }

rtk_world *rtk_world_of(const rtk_sim *sim) { return sim->tick == tick ? sim->state : NULL; }

bool rtk_world_tick(rtk_world *world, rtk_error *error) {
    if (rtk_world_outside_update(world) && world->timelines)
        return rtk_fail(
            error, RTK_ERROR_MISUSE,
            "rtk_world_tick was refused: a world that has a timeline is ticked by rtk_timeline_step");

    rtk_error outcome;
    outcome.status = RTK_OK;
    const rtk_step step = {
        .tick = world->header.tick + 1, .error = &outcome, .shown = true, .effects = &world->desc.effects};
    rtk_sim_step(&(rtk_sim){.state = world, .tick = tick}, NULL, &step);
    return outcome.status == RTK_OK || rtk_fail_with(error, &outcome);
}

rtk_sim rtk_world_sim(rtk_world *world) {
    return (rtk_sim){.state = world,
                     .tick = tick,
                     .apply = world->events.count ? run_step : NULL,
                     .event_types = world->event_types.items,
                     .event_type_count = (uint32_t)world->event_types.count,
                     .region_count = (uint32_t)world->regions.count,
                     .region = get_region,
                     .resize = resize,
                     .before_capture = before_capture,
                     .after_restore = after_restore,
                     .attach = attach,
                     .detach = detach,
                     .before_restore = before_restore,
                     .hash_region_ = hash_region,
                     .rules_ = &world->rules};
}
