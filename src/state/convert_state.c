/* Converting a whole state: regions are matched by name, sized, and then filled field by field. */
#include "state/convert_state.h"

#include "state/convert.h"
#include "state/regions.h"

static bool both_have_tables(const rtk_region *a, const rtk_region *b) {
    return !rtk_type_is_opaque(a->type) && !rtk_type_is_opaque(b->type);
}

static bool was_named(const rtk_sim *sim, uint32_t index, const char *name) {
    const size_t length = rtk_former_region_name_at(sim, index, name);
    return length && !name[length];
}

const rtk_region *rtk_saved_region(const rtk_sim *sim, uint32_t index, const rtk_snapshot *saved) {
    const rtk_region *found = rtk_snapshot_find(saved, rtk_sim_region(sim, index).name, index);
    for (size_t i = 0; i < saved->regions.count && !found; i++) {
        const rtk_region *region = &saved->regions.items[i];
        if (rtk_region_is_shared(region) && was_named(sim, index, region->name)) found = region;
    }
    return found;
}

const rtk_region *rtk_region_counterpart(const rtk_snapshot *state, const rtk_snapshot *other, size_t index) {
    const rtk_sim our_side = rtk_snapshot_as_sim(state), other_side = rtk_snapshot_as_sim(other);
    const rtk_region *found = rtk_saved_region(&other_side, (uint32_t)index, state);

    const char *name = other->regions.items[index].name;
    for (uint32_t i = 0; i < state->regions.count && !found; i++) {
        const rtk_region *region = &state->regions.items[i];
        if (region->constant || region->local_) continue;
        if (strcmp(region->name, name) == 0 || was_named(&our_side, i, name)) found = region;
    }
    return found;
}

/* The shared region of `from` that fills the region of `shape` with that name, or NULL. So may the name be.
 */
static const rtk_region *source_of(const rtk_snapshot *shape, const rtk_snapshot *from, const char *name,
                                   size_t hint) {
    const rtk_region *region = rtk_snapshot_find(shape, name, hint);
    const rtk_region *source =
        region ? rtk_region_counterpart(from, shape, (size_t)(region - shape->regions.items)) : NULL;
    return source && !source->cosmetic ? source : NULL;
}

/* The size that a region of `all` has once it holds what `from` has for it. */
static uint64_t converted_size(const rtk_snapshot *all, const rtk_snapshot *from, size_t index) {
    const rtk_region *shape = &all->regions.items[index];
    if (!rtk_region_is_shared(shape)) return 0;

    const rtk_region *source = source_of(all, from, shape->name, index);
    if (source && both_have_tables(shape, source))
        return (uint64_t)(source->size / source->type->size) * shape->type->size;
    if (source) return source->size;

    /* A new part of an old kind needs a row for each entity. */
    const rtk_region *handles = shape->type ? source_of(all, from, shape->handles, index) : NULL;
    return handles ? (uint64_t)(handles->size / sizeof(rtk_entity)) * shape->type->size : shape->size;
}

static bool size_regions(rtk_snapshot *result, const rtk_snapshot *from, rtk_error *error) {
    for (size_t i = 0; i < result->regions.count; i++) {
        rtk_region *region = &result->regions.items[i];
        const uint64_t size = converted_size(result, from, i);
        if (size > RTK_MAX_STATE || (!rtk_type_is_opaque(region->type) && size % region->type->size))
            return rtk_fail(error, RTK_ERROR_DATA, "the region %s cannot have %" PRIu64 " bytes",
                            region->name, size);
        region->size = (size_t)size;
    }
    return rtk_snapshot_allot(result, RTK_MAX_STATE, error);
}

/* How a state is converted. */
typedef struct {
    bool is_load; /* otherwise it is only to be compared */
    bool same_entities;
    rtk_losses *losses; /* may be NULL */
} manner;

static void fill_region(const rtk_region *to, const rtk_region *source, manner how) {
    if (!both_have_tables(to, source)) {
        memcpy(to->data, source->data, to->size);
        if (!rtk_type_equal(to->type, source->type))
            rtk_losses_note(how.losses, &(rtk_field_path){.name = to->name}, RTK_LOSS_TABLE);
        return;
    }

    const size_t rows = to->size / to->type->size;
    if (how.is_load)
        rtk_convert(to->type, to->data, source->type, source->data, rows, source->name, how.losses);
    else
        rtk_convert_to_compare(to->type, to->data, source->type, source->data, rows);
}

/* A kind's lists of handles go with the kind, which is named itself. */
static void note_lost_regions(const rtk_snapshot *shape, const rtk_snapshot *from, rtk_losses *losses) {
    for (size_t i = 0; i < from->regions.count; i++) {
        const rtk_region *region = &from->regions.items[i];
        if (!region->size || region->local_ || rtk_region_is_bookkeeping(region)) continue;

        const rtk_region *place = rtk_region_counterpart(shape, from, i);
        if (!place || place->cosmetic)
            rtk_losses_note(losses, &(rtk_field_path){.name = region->name},
                            place ? RTK_LOSS_COSMETIC : RTK_LOSS_REGION);
    }
}

static bool convert_state(rtk_snapshot *result, const rtk_snapshot *shape, const rtk_snapshot *from,
                          manner how, rtk_error *error) {
    if (!rtk_snapshot_copy_regions(result, shape, error) || !size_regions(result, from, error)) return false;
    if (how.losses) note_lost_regions(shape, from, how.losses);

    for (size_t i = 0; i < shape->regions.count; i++) {
        const rtk_region *to = &result->regions.items[i];
        const rtk_region *defaults = &shape->regions.items[i];
        if (!to->size) continue;

        const bool has_same_rows = defaults->data && defaults->size == to->size &&
                                   (how.same_entities || !source_of(shape, from, to->handles, i));
        if (has_same_rows)
            memcpy(to->data, defaults->data, to->size);
        else
            memset(to->data, 0, to->size);

        const rtk_region *source = source_of(shape, from, to->name, i);
        if (source) fill_region(to, source, how);
        if (!source && how.is_load && !rtk_type_is_opaque(to->type))
            rtk_fill_defaults(to->type, to->data, to->size / to->type->size);
    }
    return true;
}

bool rtk_snapshot_convert(rtk_snapshot *result, const rtk_snapshot *shape, const rtk_snapshot *from,
                          bool same_entities, rtk_error *error) {
    return convert_state(result, shape, from, (manner){.same_entities = same_entities}, error);
}

bool rtk_snapshot_install(rtk_snapshot *state, const rtk_sim *sim, rtk_error *error) {
    for (size_t i = 0; i < state->regions.count; i++) {
        const rtk_region *region = &state->regions.items[i];
        rtk_mend_bools(region->type, region->data, region->size);
    }
    return rtk_snapshot_put_back_shared(state, sim, error);
}

bool rtk_sim_load(const rtk_sim *sim, const rtk_snapshot *from, bool same_entities, rtk_losses *losses,
                  rtk_error *error) {
    const rtk_sim rest = rtk_sim_without_heap(sim);
    rtk_snapshot present = {.allocator = from->allocator};
    rtk_snapshot converted = {.allocator = from->allocator};
    bool loaded =
        rtk_snapshot_capture(&present, &rest, error) &&
        convert_state(&converted, &present, from,
                      (manner){.is_load = true, .same_entities = same_entities, .losses = losses}, error);
    if (loaded && !rtk_snapshot_install(&converted, &rest, error)) {
        rtk_snapshot_put_back(&present, &rest, NULL);
        loaded = false;
    }

    rtk_snapshot_free(&present);
    rtk_snapshot_free(&converted);
    return loaded;
}
