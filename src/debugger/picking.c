#include "debugger/picking.h"

#include "state/leaves.h"
#include "state/regions.h"

/* In units of the design. */
enum { PICK_RADIUS = 24, RING_RADIUS = 13 };

static bool project(const rtk_view *view, const rtk_position_leaves *position, const void *row,
                    rtk_vec2 *pixel) {
    return view->project && position->count > 0 &&
           view->project(view->user, rtk_position_load(position, row), pixel);
}

void rtk_pick(rtk_selection *selection, const rtk_ui *ui, const rtk_view *view) {
    float least = PICK_RADIUS * ui->unit;
    uint32_t best_region = RTK_NO_REGION;
    size_t best_row = 0;
    for (uint32_t i = 0; i < rtk_sim_region_count(selection->sim); i++) {
        const rtk_region region = rtk_sim_region(selection->sim, i);
        const rtk_position_leaves position = rtk_type_position(region.type);
        for (size_t row = 0, count = position.count ? rtk_row_count(&region) : 0; row < count; row++) {
            /* A second click reaches what lies under the selected one. */
            const bool is_selected = i == selection->place.region && row == selection->place.row;
            rtk_vec2 pixel;
            if (is_selected ||
                !project(view, &position, (const uint8_t *)region.data + row * region.type->size, &pixel))
                continue;
            const float distance = rtk_vec2_distance(pixel, ui->click);
            if (!(distance < least)) continue;
            least = distance;
            best_region = i;
            best_row = row;
        }
    }
    if (best_region != RTK_NO_REGION) rtk_select_row(selection, best_region, best_row);
}

static void draw_circle(const rtk_ui *ui, rtk_vec2 center, float thickness, rtk_color color) {
    enum { SIDES = 20 };
    const float radius = RING_RADIUS * ui->unit;
    rtk_vec2 from = {center.x + radius, center.y};
    for (int side = 1; side <= SIDES; side++) {
        const rtk_vec2 to =
            rtk_vec2_step(center, rtk_vec2_from_angle(2 * RTK_PI * (float)side / SIDES), radius);
        rtk_canvas_line(ui->canvas, from, to, thickness * ui->unit, color);
        from = to;
    }
}

void rtk_draw_ring(rtk_selection *selection, const rtk_ui *ui, const rtk_view *view, rtk_box area) {
    const uint8_t *row = rtk_place_row(selection->sim, &selection->place);
    const rtk_position_leaves position =
        rtk_type_position(rtk_sim_region(selection->sim, selection->place.region).type);
    rtk_vec2 center;
    if (!row || !project(view, &position, row, &center) || !rtk_box_contains(area, center)) return;

    /* A dark edge, so that it shows on any picture. */
    draw_circle(ui, center, 5, RTK_COLOR_PANEL);
    draw_circle(ui, center, 2, RTK_COLOR_EVENT);
}
