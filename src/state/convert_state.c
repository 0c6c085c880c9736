/* Converting a whole state: regions are matched by name, sized, and then filled field by field. */
#include "state/convert_state.h"

#include "state/convert.h"
#include "state/regions.h"

static bool both_have_tables(const rtk_region *a, const rtk_region *b) {
    return !rtk_type_is_opaque(a->type) && !rtk_type_is_opaque(b->type);
}

/* The size that the region `shape` has once it holds what `from` has for it. */
static uint64_t converted_size(const rtk_region *shape, const rtk_snapshot *from, size_t index) {
    if (shape->constant) return shape->size;

    const rtk_region *source = rtk_snapshot_find(from, shape->name, index);
    if (source && both_have_tables(shape, source))
        return (uint64_t)(source->size / source->type->size) * shape->type->size;
    if (source) return source->size;

    /* A new part of an old kind needs a row for each entity. */
    const rtk_region *handles = shape->type ? rtk_snapshot_find(from, shape->handles, index) : NULL;
    return handles ? (uint64_t)(handles->size / sizeof(rtk_entity)) * shape->type->size : shape->size;
}

static bool size_regions(rtk_snapshot *result, const rtk_snapshot *from, rtk_error *error) {
    for (size_t i = 0; i < result->regions.count; i++) {
        rtk_region *region = &result->regions.items[i];
        const uint64_t size = converted_size(region, from, i);
        if (size > RTK_MAX_STATE || (!rtk_type_is_opaque(region->type) && size % region->type->size))
            return rtk_fail(error, RTK_ERROR_DATA, "the region %s cannot have %" PRIu64 " bytes",
                            region->name, size);
        region->size = (size_t)size;
    }
    return rtk_snapshot_allot(result, RTK_MAX_STATE, error);
}

static void fill_region(const rtk_region *to, const rtk_region *source, rtk_losses *losses) {
    if (both_have_tables(to, source)) {
        rtk_convert(to->type, to->data, source->type, source->data, to->size / to->type->size, to->name,
                    losses);
        return;
    }
    memcpy(to->data, source->data, to->size);
    if (!rtk_type_equal(to->type, source->type))
        rtk_losses_note(losses, &(rtk_field_path){.name = to->name}, RTK_LOSS_TABLE);
}

/* A kind's lists of handles go with the kind, which is named itself. */
static void note_lost_regions(const rtk_snapshot *shape, const rtk_snapshot *from, rtk_losses *losses) {
    for (size_t i = 0; i < from->regions.count; i++) {
        const rtk_region *region = &from->regions.items[i];
        if (region->size && !rtk_region_is_bookkeeping(region) && !rtk_snapshot_find(shape, region->name, i))
            rtk_losses_note(losses, &(rtk_field_path){.name = region->name}, RTK_LOSS_REGION);
    }
}

static bool convert_state(rtk_snapshot *result, const rtk_snapshot *shape, const rtk_snapshot *from,
                          bool same_entities, rtk_losses *losses, rtk_error *error) {
    if (!rtk_snapshot_copy_regions(result, shape, error) || !size_regions(result, from, error)) return false;
    if (losses) note_lost_regions(shape, from, losses);

    for (size_t i = 0; i < shape->regions.count; i++) {
        const rtk_region *to = &result->regions.items[i];
        const rtk_region *defaults = &shape->regions.items[i];
        if (!to->size) continue;

        const bool has_same_rows = defaults->data && defaults->size == to->size &&
                                   (same_entities || !rtk_snapshot_find(from, to->handles, i));
        if (has_same_rows)
            memcpy(to->data, defaults->data, to->size);
        else
            memset(to->data, 0, to->size);

        const rtk_region *source = rtk_snapshot_find(from, to->name, i);
        if (source) fill_region(to, source, losses);
    }
    return true;
}

bool rtk_snapshot_convert(rtk_snapshot *result, const rtk_snapshot *shape, const rtk_snapshot *from,
                          bool same_entities, rtk_error *error) {
    return convert_state(result, shape, from, same_entities, NULL, error);
}

bool rtk_snapshot_install(rtk_snapshot *state, const rtk_sim *sim, rtk_error *error) {
    for (size_t i = 0; i < state->regions.count; i++) {
        const rtk_region *region = &state->regions.items[i];
        rtk_mend_bools(region->type, region->data, region->size);
    }
    return rtk_snapshot_put_back(state, sim, error);
}

bool rtk_sim_load(const rtk_sim *sim, const rtk_snapshot *from, bool same_entities, rtk_losses *losses,
                  rtk_error *error) {
    rtk_snapshot present = {.allocator = from->allocator};
    rtk_snapshot converted = {.allocator = from->allocator};
    bool loaded = rtk_snapshot_capture(&present, sim, error) &&
                  convert_state(&converted, &present, from, same_entities, losses, error);
    if (loaded && !rtk_snapshot_install(&converted, sim, error)) {
        rtk_snapshot_put_back(&present, sim, NULL);
        loaded = false;
    }

    rtk_snapshot_free(&present);
    rtk_snapshot_free(&converted);
    return loaded;
}
