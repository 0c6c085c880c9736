/* A subject is a place. Of one that is a whole row, only the region and the row count. */
#include "inspect/subject.h"

#include "state/regions.h"
#include "world/probe.h"

/* Naming it. */

bool rtk_subject_parse(const rtk_sim *sim, const char *text, rtk_subject *subject, rtk_error *error) {
    rtk_place *place = &subject->place;
    rtk_node node;
    if (!rtk_place_parse_node(sim, text, place, &node, error)) return false;
    subject->is_field = node.field || rtk_node_is_value(&node);
    if (subject->is_field && !rtk_place_parse_one(sim, text, place, error)) return false;

    if (place->handles != RTK_NO_REGION && !rtk_entity_bits(place->entity))
        rtk_place_bind(sim, place, place->row);
    return true;
}

/* The kind whose rows or part the region is. NULL for any other region. */
static const rtk_kind *kind_with_rows_in(const rtk_sim *sim, uint32_t index) {
    const rtk_world *world = rtk_world_of(sim);
    if (!world) return NULL;
    const rtk_world_region *region = &world->regions.items[index];
    const bool has_rows =
        region->kind && rtk_kind_column(region->kind, region->column->type) == region->column;
    return has_rows && region->role != RTK_ROLE_CONSTANT ? region->kind : NULL;
}

rtk_entity rtk_subject_entity(const rtk_sim *sim, const rtk_subject *subject) {
    const rtk_place *place = &subject->place;
    const rtk_kind *kind = kind_with_rows_in(sim, place->region);
    if (!kind) return (rtk_entity){0};
    if (kind->lattice) return rtk_cell_handle_(kind->tag, (uint32_t)place->row);
    if (kind->role == RTK_ROLE_GLOBAL) return rtk_column_handles(&kind->handles)[0];

    if (!rtk_entity_bits(place->entity)) return (rtk_entity){0};
    return (rtk_entity){kind->tag.index | rtk_entity_slot(place->entity),
                        kind->tag.generation | rtk_entity_generation(place->entity)};
}

/* Watching it. */

static bool is_row_of(const rtk_sim *sim, const rtk_subject *subject, uint32_t region) {
    if (region == subject->place.region) return true;
    const rtk_kind *kind = kind_with_rows_in(sim, region);
    return !subject->is_field && kind && kind == kind_with_rows_in(sim, subject->place.region);
}

bool rtk_seen_rows_init(rtk_seen_rows *rows, const rtk_allocator *allocator, const rtk_sim *sim,
                        const rtk_subject *subject) {
    for (uint32_t i = 0; i < rtk_sim_own_region_count(sim); i++) {
        if (!is_row_of(sim, subject, i)) continue;
        const rtk_region region = rtk_sim_region(sim, i);
        rtk_seen_row added = {.place = subject->place, .is_field = subject->is_field, .type = region.type};
        added.place.region = i;
        if (!rtk_array_push(allocator, rows, added)) return false;

        rtk_seen_row *seen = &rows->items[rows->count - 1];
        const uint8_t *row = rtk_place_row(sim, &seen->place);
        if (row && !rtk_bytes_append(allocator, &seen->bytes, row, rtk_row_size(&region))) return false;
    }
    return true;
}

void rtk_seen_rows_free(rtk_seen_rows *rows, const rtk_allocator *allocator) {
    for (size_t i = 0; i < rows->count; i++) rtk_array_free(allocator, &rows->items[i].bytes);
    rtk_array_free(allocator, rows);
}

static size_t field_size(const rtk_place *field) {
    return field->text_size ? field->text_size : rtk_scalar_size(field->scalar);
}

static void compare_field(const rtk_place *field, const void *before, const void *after,
                          rtk_change_visitor *visit, void *user) {
    if (!rtk_samples_equal(rtk_place_in_row(field, before), rtk_place_in_row(field, after)))
        visit(user, field, before, after);
}

static void compare_rows(const rtk_seen_row *seen, const uint8_t *row, size_t size, rtk_change_visitor *visit,
                         void *user) {
    const uint8_t *old = seen->bytes.items;
    for (size_t offset = 0; offset < size; offset++) {
        if (old[offset] == row[offset]) continue;
        const bool is_padding =
            !rtk_type_is_opaque(seen->type) && !rtk_type_locate(seen->type, offset, &(rtk_leaf){0}, NULL, 0);
        if (is_padding) continue;

        const rtk_place field = rtk_place_with_entry(seen->place, rtk_type_entry_at(seen->type, offset));
        compare_field(&field, old, row, visit, user);
        offset = field.offset + field_size(&field) - 1;
    }
}

bool rtk_seen_row_update(rtk_seen_row *seen, const rtk_allocator *allocator, const void *row, size_t size,
                         rtk_change_visitor *visit, void *user) {
    uint8_t *old = seen->bytes.count ? seen->bytes.items : NULL;
    const bool keeps_its_size = old && row && size == seen->bytes.count;

    if (seen->is_field) {
        const size_t offset = seen->place.offset;
        compare_field(&seen->place, old, row, visit, user);
        if (keeps_its_size) {
            memcpy(old + offset, (const uint8_t *)row + offset, field_size(&seen->place));
            return true;
        }
    } else if (old && row) {
        if (keeps_its_size && memcmp(old, row, size) == 0) return true;
        compare_rows(seen, row, RTK_MIN(size, seen->bytes.count), visit, user);
    }

    seen->bytes.count = 0;
    return !row || rtk_bytes_append(allocator, &seen->bytes, row, size);
}
