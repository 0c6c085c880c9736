/* The overlay's State page, and picking in the game's view. */
#include "app/overlay.h"

#include "state/regions.h"

#include <stdio.h>

enum { REGION_WIDTH = 150, LIST_ROWS = 8, PICK_RADIUS = 24, MARKER_RADIUS = 13, VALUE_WIDTH = 130 };

/* A vector is two. */
static size_t leaves_in(const rtk_field *field);

static size_t leaf_count(const rtk_type *type) {
    size_t count = 0;
    for (size_t i = 0; i < type->field_count; i++) count += leaves_in(&type->fields[i]);
    return count;
}

static size_t leaves_in(const rtk_field *field) {
    return field->size / rtk_field_stride(field) *
           (field->scalar == RTK_STRUCT ? leaf_count(field->nested)
            : field->scalar == RTK_VEC2 ? 2
                                        : 1);
}

static rtk_leaf leaf_at(const rtk_type *type, size_t index) {
    if (rtk_type_is_opaque(type)) return (rtk_leaf){RTK_U8, index};
    const rtk_field *field = type->fields;
    for (; index >= leaves_in(field); field++) index -= leaves_in(field);
    const rtk_scalar scalar = field->scalar == RTK_VEC2 ? RTK_F32 : field->scalar;
    if (scalar != RTK_STRUCT) return (rtk_leaf){scalar, field->offset + index * rtk_scalar_size(scalar)};
    const size_t each = RTK_MAX(leaf_count(field->nested), (size_t)1);
    rtk_leaf leaf = leaf_at(field->nested, index % each);
    leaf.offset += field->offset + index / each * field->nested->size;
    return leaf;
}

static size_t leaves_of(const rtk_region *region) {
    return rtk_type_is_opaque(region->type) ? region->size : leaf_count(region->type);
}

static void select_leaf(rtk_overlay *overlay, rtk_leaf leaf) {
    rtk_place place = overlay->place;
    place.offset = leaf.offset;
    place.scalar = leaf.scalar;
    rtk_overlay_select(overlay, place, true);
}

void rtk_overlay_step_field(rtk_overlay *overlay, int direction) {
    const rtk_region region = rtk_sim_region(overlay->sim, overlay->place.region);
    const size_t count = leaves_of(&region);
    size_t index;
    RTK_BISECT(index, count, leaf_at(region.type, index).offset < overlay->place.offset);
    if (!count) return;
    index = overlay->has_field ? (size_t)RTK_CLAMP((int64_t)index + direction, 0, (int64_t)count - 1) : 0;
    overlay->fields.reveal = index + 1;
    select_leaf(overlay, leaf_at(region.type, index));
}

/* The same field stays selected, if there is one. */
static void select_row(rtk_overlay *overlay, uint32_t region, size_t row) {
    const bool is_same = region == overlay->place.region;
    rtk_place place = is_same ? overlay->place : rtk_place_in(overlay->sim, region);
    rtk_place_bind(overlay->sim, &place, row);
    rtk_overlay_select(overlay, place, is_same && overlay->has_field);
    overlay->rows.reveal = row + 1;
}

/* The vector named "position", or else the first. */
static const rtk_field *position_field(const rtk_type *type) {
    const rtk_field *found = NULL;
    for (size_t i = 0; type && i < type->field_count; i++)
        if (type->fields[i].scalar == RTK_VEC2 && (!found || strcmp(type->fields[i].name, "position") == 0))
            found = &type->fields[i];
    return found;
}

static rtk_vec2 pixel_of(const rtk_overlay *overlay, const uint8_t *row, const rtk_field *field) {
    rtk_vec2 position;
    memcpy(&position, row + field->offset, sizeof position);
    return rtk_vec2_step(overlay->app->origin, position, overlay->app->scale);
}

static void pick(rtk_overlay *overlay) {
    float least = PICK_RADIUS * overlay->ui.unit;
    uint32_t best = RTK_NO_REGION;
    size_t best_row = 0;
    for (uint32_t i = 0; i < rtk_sim_region_count(overlay->sim); i++) {
        const rtk_region region = rtk_sim_region(overlay->sim, i);
        const rtk_field *field = position_field(region.type);
        for (size_t row = 0, count = field ? rtk_row_count(&region) : 0; row < count; row++) {
            const float distance = rtk_vec2_distance(
                pixel_of(overlay, (const uint8_t *)region.data + row * region.type->size, field),
                overlay->ui.click);
            /* A second click reaches what lies under the selected one. */
            if (!(distance < least) || (i == overlay->place.region && row == overlay->place.row)) continue;
            least = distance;
            best = i;
            best_row = row;
        }
    }
    if (best == RTK_NO_REGION) return;
    select_row(overlay, best, best_row);
    overlay->page = RTK_PAGE_STATE;
}

void rtk_overlay_draw_marker(rtk_overlay *overlay) {
    enum { SIDES = 20 };
    const rtk_ui *ui = &overlay->ui;
    if (rtk_ui_clicked(ui, overlay->game)) pick(overlay);
    const uint8_t *row = rtk_place_row(overlay->sim, &overlay->place);
    const rtk_field *field = position_field(rtk_sim_region(overlay->sim, overlay->place.region).type);
    if (!row || !field) return;
    const rtk_vec2 center = pixel_of(overlay, row, field);
    for (int i = 0; i < 2 * SIDES && rtk_box_contains(overlay->game, center); i++)
        rtk_canvas_line(ui->canvas,
                        rtk_vec2_step(center, rtk_vec2_from_angle(2 * RTK_PI * (float)i / SIDES),
                                      MARKER_RADIUS * ui->unit),
                        rtk_vec2_step(center, rtk_vec2_from_angle(2 * RTK_PI * (float)(i + 1) / SIDES),
                                      MARKER_RADIUS * ui->unit),
                        (i < SIDES ? 5.0f : 2.0f) * ui->unit, i < SIDES ? RTK_COLOR_PANEL : RTK_COLOR_EVENT);
}

static bool is_listed(const rtk_overlay *overlay, uint32_t index) {
    const rtk_region region = rtk_sim_region(overlay->sim, index);
    return !rtk_region_is_bookkeeping(&region);
}

static void draw_regions(rtk_overlay *overlay, rtk_box box) {
    const rtk_ui *ui = &overlay->ui;
    size_t count = 0, position = 0;
    for (uint32_t i = 0; i < rtk_sim_region_count(overlay->sim); i++) {
        count += is_listed(overlay, i);
        if (i == overlay->place.region && overlay->rows.reveal) overlay->regions.reveal = count;
    }
    rtk_list list = rtk_ui_list(ui, box, count, &overlay->regions);
    for (uint32_t i = 0; i < rtk_sim_region_count(overlay->sim) && position < list.end; i++) {
        if (!is_listed(overlay, i) || position++ < list.first) continue;
        const rtk_region region = rtk_sim_region(overlay->sim, i);
        bool clicked;
        rtk_box row = rtk_ui_row(ui, &list, i == overlay->place.region, &clicked);
        char rows[24];
        const int digits = snprintf(rows, sizeof rows, "%zu", rtk_row_count(&region));
        if (region.handles || rtk_row_count(&region) != 1)
            rtk_ui_text(ui, rtk_ui_take_right(ui, &row, rtk_ui_width(ui, (size_t)digits) - RTK_UI_GAP),
                        RTK_ALIGN_RIGHT, RTK_COLOR_DIM, "%s", rows);
        rtk_ui_text(ui, row, RTK_ALIGN_LEFT, RTK_COLOR_TEXT, "%s", region.name);
        if (clicked) select_row(overlay, i, 0);
    }
}

static void row_name(const rtk_place *place, char text[static RTK_VALUE_TEXT]) {
    if (rtk_entity_bits(place->entity))
        rtk_entity_text(place->entity, text);
    else
        snprintf(text, RTK_VALUE_TEXT, "[%zu]", place->row);
}

/* Beside each row is its value of the selected field, or else of the first. */
static void draw_rows(rtk_overlay *overlay, rtk_box box) {
    const rtk_ui *ui = &overlay->ui;
    const rtk_region region = rtk_sim_region(overlay->sim, overlay->place.region);
    const size_t selected = rtk_place_row(overlay->sim, &overlay->place) ? overlay->place.row : SIZE_MAX;
    const rtk_leaf leaf = overlay->has_field ? (rtk_leaf){overlay->place.scalar, overlay->place.offset}
                                             : leaf_at(region.type, 0);
    rtk_list list = rtk_ui_list(ui, box, rtk_row_count(&region), &overlay->rows);
    for (size_t i = list.first; i < list.end; i++) {
        bool clicked;
        char text[RTK_VALUE_TEXT];
        rtk_place place = overlay->place;
        rtk_place_bind(overlay->sim, &place, i);
        row_name(&place, text);
        rtk_box row = rtk_ui_row(ui, &list, i == selected, &clicked);
        rtk_ui_text(ui, rtk_ui_take_left(ui, &row, rtk_ui_width(ui, strlen(text))), RTK_ALIGN_LEFT,
                    RTK_COLOR_TEXT, "%s", text);
        if (leaf.offset >= rtk_row_size(&region)) continue;
        rtk_value_text(rtk_value_load(leaf.scalar,
                                      (const uint8_t *)region.data + i * rtk_row_size(&region) + leaf.offset),
                       text);
        rtk_ui_text(ui, row, RTK_ALIGN_RIGHT, RTK_COLOR_DIM, "%s", text);
        if (clicked) select_row(overlay, place.region, i);
    }
}

static void draw_field(rtk_overlay *overlay, rtk_list *list, const rtk_region *region, const uint8_t *data,
                       rtk_leaf leaf) {
    const rtk_ui *ui = &overlay->ui;
    const rtk_place place = {.offset = leaf.offset, .scalar = leaf.scalar};
    const bool is_selected = overlay->has_field && leaf.offset == overlay->place.offset,
               knows_old = overlay->old_tick == overlay->timeline->at.tick - 1;
    const rtk_sample now = rtk_place_in_row(&place, data),
                     old = rtk_place_in_row(
                         &place, leaf.offset < overlay->old_row.count ? overlay->old_row.items : NULL);
    const bool has_changed = knows_old && !rtk_samples_equal(now, old);
    char path[RTK_PLACE_TEXT], text[RTK_VALUE_TEXT] = "";
    bool clicked;
    rtk_box row = rtk_ui_row(ui, list, is_selected, &clicked);
    if (rtk_type_is_opaque(region->type))
        snprintf(path, sizeof path, ".[%zu]", leaf.offset);
    else
        rtk_type_locate(region->type, leaf.offset, &leaf, path, sizeof path);
    if (now.is_present) rtk_value_text(now.value, text);
    const rtk_box value = rtk_ui_take_right(ui, &row, rtk_maxf(VALUE_WIDTH, rtk_ui_width(ui, strlen(text))));
    if (is_selected && overlay->focus == RTK_FOCUS_VALUE)
        rtk_ui_field(ui,
                     (rtk_box){{value.low.x, value.low.y - 2 * ui->unit},
                               {value.high.x + 6 * ui->unit, value.high.y + 2 * ui->unit}},
                     overlay->value, "", true);
    else
        rtk_ui_text(ui, value, RTK_ALIGN_RIGHT, has_changed ? RTK_COLOR_EVENT : RTK_COLOR_TEXT, "%s", text);
    if (has_changed)
        rtk_canvas_box(ui->canvas,
                       (rtk_box){{row.low.x - 5 * ui->unit, row.low.y + 3 * ui->unit},
                                 {row.low.x - 3 * ui->unit, row.high.y - 3 * ui->unit}},
                       0, RTK_COLOR_EVENT);
    rtk_ui_text(ui, row, RTK_ALIGN_LEFT, RTK_COLOR_TEXT, "%s", path + 1);
    if (clicked) select_leaf(overlay, leaf);
}

void rtk_overlay_draw_state(rtk_overlay *overlay, rtk_box box) {
    const rtk_ui *ui = &overlay->ui;
    rtk_box lists = rtk_ui_take_top(ui, &box, LIST_ROWS * RTK_UI_ROW + 4);
    draw_regions(overlay, rtk_ui_take_left(ui, &lists, REGION_WIDTH));
    rtk_ui_take_left(ui, &lists, RTK_UI_GAP);
    draw_rows(overlay, lists);

    const rtk_region region = rtk_sim_region(overlay->sim, overlay->place.region);
    const uint8_t *data = rtk_place_row(overlay->sim, &overlay->place);
    rtk_box title = rtk_ui_inset(ui, rtk_ui_take_top(ui, &box, 32), 0, 3),
            buttons = rtk_ui_take_right(ui, &title, rtk_ui_width(ui, 4) * 2);
    char name[RTK_VALUE_TEXT] = "";
    if (region.handles || rtk_row_count(&region) != 1) row_name(&overlay->place, name);
    rtk_ui_text(ui, title, RTK_ALIGN_LEFT, data ? RTK_COLOR_ACCENT : RTK_COLOR_DIM, "%s%s%s", region.name,
                name, data ? "" : " is absent");
    const bool why = rtk_ui_button(ui, &buttons, "Why?", false),
               edit = rtk_ui_button(ui, &buttons, "Edit", overlay->focus == RTK_FOCUS_VALUE);
    rtk_list list = rtk_ui_list(ui, box, leaves_of(&region), &overlay->fields);
    for (size_t i = list.first; i < list.end; i++)
        draw_field(overlay, &list, &region, data, leaf_at(region.type, i));
    if (why) rtk_overlay_why(overlay);
    if (edit) rtk_overlay_edit(overlay);
}
