/* The state as a tree of items, for callers who name them by text. The root's children are the regions, a
 * region's are its rows, and below a row come the nodes of its field table. */
#include <retick/inspect.h>

#include "inspect/handles.h"
#include "inspect/position.h"
#include "inspect/row_listing.h"
#include "state/regions.h"

#include <stdio.h>

/* An item, with what it takes to go on to its children. */
typedef struct {
    enum { AT_ROOT, AT_ROWS, AT_NODE } level;
    rtk_place place;
    rtk_node node;
    char name[RTK_PLACE_TEXT];
} cursor;

static cursor at_row(const rtk_sim *sim, rtk_place place) {
    const rtk_region region = rtk_sim_region(sim, place.region);
    cursor at = {.level = AT_NODE, .place = place, .node = rtk_row_node(&region)};
    rtk_place_row_text(sim, &place, at.name);
    return at;
}

static cursor at_region(const rtk_sim *sim, uint32_t index) {
    const rtk_region region = rtk_sim_region(sim, index);
    if (!rtk_region_has_rows(&region)) return at_row(sim, rtk_place_in(sim, index));
    cursor at = {.level = AT_ROWS, .place = rtk_place_in(sim, index)};
    snprintf(at.name, sizeof at.name, "%s", region.name);
    return at;
}

static bool parse(const rtk_sim *sim, const char *text, cursor *at, rtk_error *error) {
    *at = (cursor){.level = AT_ROOT};
    if (!rtk_sim_before_capture(sim, error)) return false;
    if (!text || !*text) return true;

    const char *rest = text;
    uint32_t region = 0;
    if (!rtk_region_parse(sim, &rest, &region, error)) return false;
    if (!*rest) {
        *at = at_region(sim, region);
        return true;
    }

    at->level = AT_NODE;
    snprintf(at->name, sizeof at->name, "%s", text);
    return rtk_place_parse_node(sim, text, &at->place, &at->node, error) &&
           (rtk_place_find(sim, &at->place) ||
            rtk_fail(error, RTK_ERROR_ARGUMENT, "there is no %s at this tick", text));
}

static size_t child_count(const rtk_sim *sim, const cursor *at) {
    if (at->level == AT_NODE) return rtk_node_child_count(&at->node);
    if (at->level == AT_ROWS) {
        const rtk_region region = rtk_sim_region(sim, at->place.region);
        return rtk_row_count(&region);
    }

    size_t count = 0;
    for (uint32_t i = 0; i < rtk_sim_own_region_count(sim); i++) count += rtk_sim_lists_region(sim, i);
    return count;
}

static cursor child_of(const rtk_sim *sim, cursor at, size_t index) {
    if (at.level == AT_ROOT) {
        uint32_t region = 0;
        for (size_t passed = 0; !rtk_sim_lists_region(sim, region) || passed++ < index;) region++;
        return at_region(sim, region);
    }
    if (at.level == AT_ROWS) {
        rtk_place_bind(sim, &at.place, index);
        return at_row(sim, at.place);
    }

    char label[RTK_NODE_LABEL];
    rtk_node_child_label(&at.node, index, label);
    strncat(at.name, label, sizeof at.name - 1 - strlen(at.name));
    at.node = rtk_node_child(&at.node, index);
    return at;
}

static void describe_value(const rtk_sim *sim, rtk_field_entry entry, const uint8_t *row, rtk_item *item) {
    if (entry.text_size) {
        item->type = RTK_ITEM_TEXT;
    } else if (entry.scalar == RTK_ENTITY) {
        rtk_entity entity;
        rtk_place target;
        memcpy(&entity, row + entry.offset, sizeof entity);
        item->type = RTK_ITEM_HANDLE;
        if (!rtk_place_of_entity(sim, entity, &target)) return;
        rtk_place_row_text(sim, &target, item->text);
        if (rtk_place_find(sim, &target)) rtk_place_row_text(sim, &target, item->target);
    } else {
        item->type = RTK_ITEM_NUMBER;
        item->number = rtk_value_real(rtk_value_load(entry.scalar, row + entry.offset));
    }
}

static void describe(const rtk_sim *sim, cursor at, rtk_item *item) {
    *item = (rtk_item){.type = RTK_ITEM_STRUCT, .child_count = child_count(sim, &at)};
    memcpy(item->place, at.name, sizeof item->place);
    if (at.level == AT_ROOT) return;
    if (at.level == AT_ROWS) {
        item->type = RTK_ITEM_ARRAY;
        item->columns = rtk_sim_extents(sim, at.place.region).width;
        snprintf(item->text, sizeof item->text, "[%zu]", item->child_count);
        return;
    }

    const uint8_t *row = rtk_place_find(sim, &at.place);
    assert(row);
    rtk_node_spell(&at.node, row, item->text, sizeof item->text);
    item->columns = rtk_node_columns(&at.node);
    if (at.node.is_array) item->type = RTK_ITEM_ARRAY;
    if (rtk_node_is_value(&at.node)) describe_value(sim, rtk_node_entry(&at.node), row, item);

    at.place.offset = rtk_node_entry(&at.node).offset;
    item->has_position = rtk_place_position(sim, &at.place, &item->position);
}

bool rtk_sim_read(const rtk_sim *sim, const char *place, rtk_item *item, rtk_error *error) {
    cursor at;
    if (!parse(sim, place, &at, error)) return false;
    describe(sim, at, item);
    return true;
}

bool rtk_sim_read_child(const rtk_sim *sim, const char *place, size_t index, rtk_item *item,
                        rtk_error *error) {
    cursor at;
    if (!parse(sim, place, &at, error)) return false;
    const size_t count = child_count(sim, &at);
    if (index >= count)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "%s has %zu children, so none has the index %zu",
                        *at.name ? at.name : "the state", count, index);
    describe(sim, child_of(sim, at, index), item);
    return true;
}

/* Listing. */

static bool parse_order(rtk_row_listing *listing, const rtk_sim *sim, const char *text, rtk_error *error) {
    if (!rtk_place_parse_within(sim, listing->region, &text, &listing->key, error)) return false;
    if (*text) return rtk_fail(error, RTK_ERROR_ARGUMENT, "did not expect \"%s\"", text);

    const rtk_place rows = rtk_place_in(sim, listing->region);
    const rtk_region region = rtk_sim_region(sim, listing->region);
    listing->is_sorted = true;
    return (rtk_place_rows_of(&listing->key) == rtk_place_rows_of(&rows) &&
            (listing->key.is_any_row || !rtk_region_has_rows(&region))) ||
           rtk_fail(error, RTK_ERROR_ARGUMENT, "the order must be a field that each %s has", region.name);
}

static bool parse_listing(rtk_row_listing *listing, const rtk_sim *sim, const rtk_list_desc *desc,
                          rtk_error *error) {
    const char *kind = desc->kind;
    if (!kind || !*kind) return rtk_fail(error, RTK_ERROR_ARGUMENT, "a list needs a kind");
    if (!rtk_region_parse(sim, &kind, &listing->region, error)) return false;
    if (*kind) return rtk_fail(error, RTK_ERROR_ARGUMENT, "did not expect \"%s\"", kind);

    listing->is_descending = desc->descending;
    return rtk_condition_parse_for(&listing->condition, sim, listing->region, desc->condition, error) &&
           (!desc->order || parse_order(listing, sim, desc->order, error));
}

bool rtk_sim_list(const rtk_sim *sim, const rtk_list_desc *desc, rtk_item_visitor *visit, void *user,
                  rtk_error *error) {
    rtk_row_listing listing = {.allocator = &desc->allocator};
    if (!rtk_sim_before_capture(sim, error) || !parse_listing(&listing, sim, desc, error)) return false;
    rtk_row_listing_restart(&listing);
    const bool is_listed_whole = rtk_row_listing_work(&listing, sim, SIZE_MAX, error);

    rtk_place place = rtk_place_in(sim, listing.region);
    for (size_t i = 0; i < rtk_row_listing_count(&listing); i++) {
        rtk_item item;
        rtk_row_listing_bind(&listing, i, &place);
        describe(sim, at_row(sim, place), &item);
        if (!visit(user, &item)) break;
    }
    rtk_row_listing_free(&listing);
    return is_listed_whole;
}
