#include "state/regions.h"

#include "base/float_mode.h"
#include "base/support.h"
#include "state/place.h"

#include <stdio.h>

rtk_region rtk_sim_region(const rtk_sim *sim, uint32_t index) {
    if (sim->region) return sim->region(sim->state, index);
    return (rtk_region){.name = sim->type ? sim->type->name : "state",
                        .data = sim->state,
                        .size = sim->size,
                        .type = sim->type};
}

bool rtk_sim_resize(const rtk_sim *sim, uint32_t index, size_t size, rtk_error *error) {
    const rtk_region region = rtk_sim_region(sim, index);
    if (region.size == size) return true;
    if (sim->resize && !sim->resize(sim->state, index, size, error)) return false;
    return rtk_sim_region(sim, index).size == size ||
           rtk_fail(error, RTK_ERROR_DATA, "the region %s has %zu bytes and cannot take %zu", region.name,
                    region.size, size);
}

void rtk_sim_step(const rtk_sim *sim, const rtk_event *event, const rtk_step *step) {
    const rtk_float_mode callers = rtk_float_mode_enter();
    if (!event)
        sim->tick(sim->state, step);
    else if (event->type < RTK_MAX_EVENT_TYPES)
        sim->apply(sim->state, event, step);
    else if (event->type == RTK_EVENT_SET)
        rtk_sim_apply_setting(sim, event, step->error);
    rtk_float_mode_restore(callers);
}

bool rtk_sim_run_hook(const rtk_sim *sim, bool (*hook)(void *state, rtk_error *error), rtk_error *error) {
    if (!hook) return true;
    const rtk_float_mode callers = rtk_float_mode_enter();
    const bool succeeded = hook(sim->state, error);
    rtk_float_mode_restore(callers);
    return succeeded;
}

/* A bit for the hash of each name so far, so that names seldom need to be compared. */
typedef struct {
    uint8_t bits[4096];
} name_filter;

static bool may_have_seen(name_filter *seen, const char *name) {
    const size_t bit = (size_t)(rtk_hash_name(name) % (8 * sizeof seen->bits));
    const bool was_set = seen->bits[bit / 8] >> bit % 8 & 1;
    seen->bits[bit / 8] |= (uint8_t)(1U << bit % 8);
    return was_set;
}

static bool check_region(const rtk_sim *sim, uint32_t index, name_filter *seen, rtk_error *error) {
    const rtk_region region = rtk_sim_region(sim, index);
    if (!region.name || !*region.name)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "region %" PRIu32 " has no name", index);
    if (region.size && !region.data)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "the region %s has a size but no address", region.name);
    if (region.type && !rtk_type_check(region.type, error)) return false;
    if (!rtk_type_is_opaque(region.type) && region.size % region.type->size)
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "the region %s has %zu bytes, which is not a whole number of %s", region.name,
                        region.size, region.type->name);
    if (!may_have_seen(seen, region.name)) return true;
    for (uint32_t i = 0; i < index; i++)
        if (strcmp(rtk_sim_region(sim, i).name, region.name) == 0)
            return rtk_fail(error, RTK_ERROR_ARGUMENT, "two regions are named %s", region.name);
    return true;
}

static bool check_types(const rtk_type *const *types, uint32_t count, const char *role, rtk_error *error) {
    for (uint32_t i = 0; i < count; i++) {
        if (!types || !types[i])
            return rtk_fail(error, RTK_ERROR_ARGUMENT, "%s type %" PRIu32 " is NULL", role, i);
        if (!rtk_type_check(types[i], error)) return false;
        for (uint32_t j = 0; j < i; j++)
            if (strcmp(types[j]->name, types[i]->name) == 0)
                return rtk_fail(error, RTK_ERROR_ARGUMENT, "two %s types are named %s", role, types[i]->name);
    }
    return true;
}

bool rtk_sim_check(const rtk_sim *sim, rtk_error *error) {
    if (!sim->tick) return rtk_fail(error, RTK_ERROR_ARGUMENT, "the simulation has no tick function");
    if (!rtk_sim_before_capture(sim, error)) return false;
    if (sim->region ? sim->size || !sim->region_count : !sim->size)
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "the simulation needs either a size, or a region function and a region count");
    name_filter seen = {0};
    for (uint32_t i = 0; i < rtk_sim_region_count(sim); i++)
        if (!check_region(sim, i, &seen, error)) return false;
    return check_types(sim->event_types, sim->event_type_count, "event", error);
}

bool rtk_sim_check_event(const rtk_sim *sim, const rtk_event *event, rtk_error *error) {
    if (event->data && !event->source && rtk_setting_read(event, &(const char *){0}, &(rtk_value){0}))
        return true;
    if (!sim->apply)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "the simulation has no apply function for events");
    if (event->type >= (sim->event_type_count ? sim->event_type_count : RTK_MAX_EVENT_TYPES))
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "the event's type (%" PRIu32 ") is not one of the simulation's", event->type);
    if (event->source >= RTK_MAX_SOURCES)
        return rtk_fail(error, RTK_ERROR_LIMIT, "the event's source %" PRIu32 " is over the limit of %d",
                        event->source, RTK_MAX_SOURCES - 1);
    if (event->size > RTK_MAX_PAYLOAD)
        return rtk_fail(error, RTK_ERROR_LIMIT, "a payload of %zu bytes is over the limit of %d", event->size,
                        RTK_MAX_PAYLOAD);
    if (event->size && !event->data)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "the event has a size but no data");
    const rtk_type *type = rtk_sim_event_type(sim, event->type);
    if (type && type->size && type->size != event->size)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "a %s event takes %zu bytes, not %zu", type->name,
                        type->size, event->size);
    return true;
}

rtk_event rtk_sim_event_(const rtk_sim *sim, const rtk_type *type, uint32_t source, const void *value) {
    rtk_event event = {.type = RTK_MAX_EVENT_TYPES, .source = source, .data = value, .size = type->size};
    for (uint32_t i = 0; i < sim->event_type_count; i++)
        if (sim->event_types[i] == type) event.type = i;
    return event;
}

void rtk_step_emit_(const rtk_step *step, const rtk_type *type, uint64_t key, const void *value) {
    if (step->effects && step->effects->hear)
        step->effects->hear(step->effects->user,
                            &(rtk_effect){.type = type, .key = key, .data = value, .tick = step->tick});
}

size_t rtk_sim_size(const rtk_sim *sim) {
    size_t size = 0;
    for (uint32_t i = 0; i < rtk_sim_region_count(sim); i++) {
        const rtk_region region = rtk_sim_region(sim, i);
        if (!region.constant) size += region.size;
    }
    return size;
}

static const rtk_field handle_field = {.name = "entity", .scalar = RTK_ENTITY, .size = sizeof(rtk_entity)};
const rtk_type rtk_handle_type = {.name = "rtk_handle",
                                  .size = sizeof(rtk_entity),
                                  .alignment = 4,
                                  .fields = &handle_field,
                                  .field_count = 1};

bool rtk_region_is_bookkeeping(const rtk_region *region) {
    return region->type && strcmp(region->type->name, rtk_handle_type.name) == 0;
}

void rtk_region_name_place(const rtk_region *region, rtk_entity entity, size_t offset, char *text,
                           size_t text_size) {
    char path[128], label[RTK_VALUE_TEXT];
    rtk_entity_text(entity, label);
    rtk_leaf leaf;
    if (rtk_type_is_opaque(region->type) || !rtk_type_locate(region->type, offset, &leaf, path, sizeof path))
        snprintf(text, text_size, "offset %zu of %s", offset, region->name);
    else if (entity.generation)
        snprintf(text, text_size, "%s%s%s", region->name, label, path);
    else if (region->size > region->type->size)
        snprintf(text, text_size, "%s[%zu]%s", region->name, offset / region->type->size, path);
    else
        snprintf(text, text_size, "%s%s", region->name, path);
}
