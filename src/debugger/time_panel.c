#include "debugger/time_panel.h"

#include "controls/track.h"
#include "state/number.h"
#include "timeline/operations.h"

#include <stdio.h>

/* In units of the design. */
enum { LABEL_WIDTH = 84, RULER_HEIGHT = 18, LANE_HEIGHT = 15, PLOT_HEIGHT = 84, RULER_SPACING = 90 };
enum { MOST_BRANCHES = 5, NARROWEST_SPAN = 16 };

/* The active branch and those nearest to it in number, in order. */
typedef struct {
    uint32_t numbers[MOST_BRANCHES];
    rtk_branch branches[MOST_BRANCHES];
    size_t count;
} branch_list;

typedef struct {
    const rtk_ui *ui;
    const rtk_timeline *timeline;
    rtk_track track;
} picture;

static branch_list list_branches(const rtk_timeline *timeline) {
    enum { FURTHEST = 500 };
    const int64_t active = rtk_timeline_active_branch(timeline);
    int64_t oldest = active;
    rtk_branch branch;
    size_t count = 1;
    for (int64_t distance = 1; distance < FURTHEST && count < MOST_BRANCHES; distance++) {
        if (distance <= active && rtk_timeline_branch(timeline, (uint32_t)(active - distance), &branch)) {
            oldest = active - distance;
            count++;
        }
        count +=
            count < MOST_BRANCHES && rtk_timeline_branch(timeline, (uint32_t)(active + distance), &branch);
    }

    branch_list list = {.count = 0};
    for (uint32_t number = (uint32_t)oldest; list.count < count; number++)
        if (rtk_timeline_branch(timeline, number, &list.branches[list.count]))
            list.numbers[list.count++] = number;
    return list;
}

float rtk_time_panel_height(const rtk_selection *selection) {
    const size_t lanes = 2 + list_branches(selection->timeline).count;
    return (float)(RULER_HEIGHT + LANE_HEIGHT * lanes + (selection->has_field ? PLOT_HEIGHT : 0) +
                   RTK_UI_GAP);
}

static float thin_line(const rtk_ui *ui) { return rtk_maxf(1, roundf(ui->unit)); }
static float x_of(const picture *scene, int64_t tick) { return rtk_track_x(&scene->track, (double)tick); }

static int64_t last_in_view(const picture *scene) {
    return RTK_MIN((int64_t)(scene->track.first + scene->track.span), rtk_timeline_end(scene->timeline));
}

/* As high as the lane, and at least a thin line wide. */
static void draw_mark(const picture *scene, rtk_box lane, float from, float to, rtk_color color) {
    const float left = floorf(from), right = rtk_maxf(to, left + thin_line(scene->ui));
    rtk_canvas_box(scene->ui->canvas, (rtk_box){{left, lane.low.y}, {right, lane.high.y}}, 0, color);
}

/* Takes a lane off the top of the box, and gives the part beside its label. */
static rtk_box take_lane(const rtk_ui *ui, rtk_box *box, float height, const char *label, rtk_color color) {
    rtk_box lane = rtk_ui_take_top(ui, box, height);
    rtk_ui_text(ui, rtk_ui_take_left(ui, &lane, LABEL_WIDTH), RTK_ALIGN_LEFT, color, "%s", label);
    return lane;
}

static void draw_ruler(const picture *scene, rtk_box lane) {
    const rtk_ui *ui = scene->ui;
    const double least_step = scene->track.span * RULER_SPACING * ui->unit / scene->track.width;
    int64_t step = 1; /* 1, 2, 5, 10, 20... */
    for (int i = 0; (double)step < least_step; i++) step = i % 3 == 1 ? step / 2 * 5 : step * 2;

    const int64_t first = ((int64_t)ceil(scene->track.first) + step - 1) / step * step;
    for (int64_t tick = first; rtk_track_shows(&scene->track, tick); tick += step) {
        const float x = x_of(scene, tick);
        draw_mark(scene, rtk_ui_inset(ui, lane, 0, 3), x, x, RTK_COLOR_HOVERED);
        if (x + 70 * ui->unit < lane.high.x)
            rtk_ui_text(ui, (rtk_box){{x + 4 * ui->unit, lane.low.y}, lane.high}, RTK_ALIGN_LEFT,
                        RTK_COLOR_DIM, "%" PRId64, tick);
    }
}

static void draw_events(const picture *scene, rtk_box lane) {
    const rtk_ui *ui = scene->ui;
    float x;
    for (int64_t from = 0; rtk_track_next_event(&scene->track, scene->timeline, 2 * ui->unit, &from, &x);)
        draw_mark(scene, rtk_ui_inset(ui, lane, 0, 3), x, x, RTK_COLOR_EVENT);

    const float size = 5 * ui->unit;
    rtk_bookmark bookmark;
    for (int64_t from = 0;
         rtk_track_next_bookmark(&scene->track, scene->timeline, size, &from, &x, &bookmark);) {
        rtk_canvas_triangle(ui->canvas, (rtk_vec2){x, lane.high.y}, (rtk_vec2){x - size, lane.low.y},
                            (rtk_vec2){x + size, lane.low.y}, RTK_COLOR_BOOKMARK);
        rtk_ui_text(ui, (rtk_box){{x + 2 * size, lane.low.y}, lane.high}, RTK_ALIGN_LEFT, RTK_COLOR_BOOKMARK,
                    "%s", bookmark.name);
    }
}

/* From right to left, with one look-up for each column. */
static void draw_checkpoints(const picture *scene, rtk_box lane) {
    const rtk_track *track = &scene->track;
    for (int64_t tick = last_in_view(scene); tick >= rtk_timeline_base(scene->timeline);) {
        tick = rtk_timeline_nearest_checkpoint(scene->timeline, tick);
        if (!rtk_track_shows(track, tick)) break;
        const float x = x_of(scene, tick);
        draw_mark(scene, rtk_ui_inset(scene->ui, lane, 0, 4), x, rtk_track_x(track, (double)tick + 0.9),
                  RTK_COLOR_DIM);
        tick = RTK_MIN(tick - 1, (int64_t)rtk_track_tick(track, x - scene->ui->unit));
    }
}

/* Gives the branch whose lane was clicked, or else the active one. */
static uint32_t draw_branches(const picture *scene, rtk_box *box, const branch_list *list) {
    const rtk_ui *ui = scene->ui;
    const uint32_t active = rtk_timeline_active_branch(scene->timeline);
    uint32_t clicked = active;
    float middles[MOST_BRANCHES];
    for (size_t i = 0; i < list->count; i++) {
        const rtk_branch *branch = &list->branches[i];
        const bool is_active = list->numbers[i] == active;
        char number[24];
        snprintf(number, sizeof number, "branch %" PRIu32, list->numbers[i]);
        const rtk_box lane = take_lane(ui, box, LANE_HEIGHT, *branch->name ? branch->name : number,
                                       is_active ? RTK_COLOR_ACCENT : RTK_COLOR_DIM);
        if (rtk_ui_clicked(ui, lane)) clicked = list->numbers[i];

        const rtk_color color = is_active ? RTK_COLOR_ACCENT : RTK_COLOR_HOVERED;
        const float fork = x_of(scene, branch->fork);
        draw_mark(scene, rtk_ui_inset(ui, lane, 0, 5), fork, x_of(scene, branch->end), color);
        middles[i] = (lane.low.y + lane.high.y) / 2;
        for (size_t parent = 0; parent < i; parent++)
            if (list->numbers[parent] == branch->parent && rtk_track_shows(&scene->track, branch->fork))
                draw_mark(scene, (rtk_box){{0, middles[parent]}, {0, middles[i]}}, fork, fork, color);
    }
    return clicked;
}

static rtk_bucket plotted_range(const rtk_selection *selection, int64_t first, int64_t last) {
    return rtk_series_range(&selection->series, first, last);
}

/* Each column spans the values of its ticks, and of those just before, so that the columns join up. */
static void draw_curve(const picture *scene, rtk_box box, const rtk_selection *selection, rtk_bucket all) {
    const rtk_track *track = &scene->track;
    const float thickness = thin_line(scene->ui),
                scale = all.high > all.low ? (box.high.y - box.low.y) / (all.high - all.low) : 0;
    for (int column = 0; (float)column * thickness < track->width; column++) {
        const float x = track->left + (float)column * thickness;
        const int64_t from = (int64_t)rtk_track_tick(track, x - thickness),
                      to = (int64_t)rtk_track_tick(track, x + thickness);
        if (to > last_in_view(scene)) break;
        const rtk_bucket range = plotted_range(selection, from, to);
        const float top = box.high.y - (range.high - all.low) * scale,
                    bottom = box.high.y - (range.low - all.low) * scale;
        if (range.low <= range.high)
            draw_mark(scene, (rtk_box){{0, top - thickness}, {0, bottom + thickness}}, x, x,
                      RTK_COLOR_BOOKMARK);
    }
}

static void draw_plot(const picture *scene, rtk_box box, const rtk_selection *selection) {
    const rtk_ui *ui = scene->ui;
    rtk_box labels = rtk_ui_take_left(ui, &box, LABEL_WIDTH);
    char name[RTK_PLACE_TEXT];
    rtk_place_text(selection->sim, &selection->place, name);
    rtk_canvas_box(ui->canvas, box, 0, RTK_COLOR_SUNKEN);
    rtk_ui_text(ui, rtk_ui_inset(ui, rtk_ui_take_top(ui, &box, LANE_HEIGHT + 2), 4, 0), RTK_ALIGN_LEFT,
                RTK_COLOR_TEXT, "%s", name);

    const rtk_bucket all = plotted_range(selection, (int64_t)scene->track.first, last_in_view(scene));
    if (!(all.low <= all.high)) return;
    rtk_ui_take_top(ui, &labels, LANE_HEIGHT - 4);
    rtk_ui_text(ui, rtk_ui_take_top(ui, &labels, LANE_HEIGHT), RTK_ALIGN_LEFT, RTK_COLOR_DIM, "%s",
                rtk_real_general((double)all.high, 5).text);
    rtk_ui_text(ui, rtk_ui_take_bottom(ui, &labels, LANE_HEIGHT), RTK_ALIGN_LEFT, RTK_COLOR_DIM, "%s",
                rtk_real_general((double)all.low, 5).text);
    draw_curve(scene, rtk_ui_inset(ui, box, 0, 4), selection, all);
}

/* `whole` is a track over all the listed branches. The wheel zooms about the pointer, and the view follows
 * `tick`. */
static rtk_track move_view(rtk_time_panel *panel, rtk_track whole, float wheel, float pointer_x,
                           int64_t tick) {
    rtk_track view = whole;
    if (panel->span > 0) {
        view.first = panel->first;
        view.span = panel->span;
    }
    if (wheel != 0) {
        const double pivot = rtk_track_tick(&view, pointer_x),
                     span = RTK_MAX(view.span * pow(0.75, wheel), (double)NARROWEST_SPAN);
        view.first = pivot - (pivot - view.first) * span / view.span;
        view.span = span;
    } else if (tick != panel->followed && !rtk_track_shows(&view, tick)) {
        view.first = (double)tick - view.span / 2;
    }

    view.span = RTK_MIN(view.span, whole.span);
    view.first = RTK_CLAMP(view.first, whole.first, whole.first + whole.span - view.span);
    *panel = (rtk_time_panel){
        .first = view.first, .span = view.span < whole.span ? view.span : 0, .followed = tick};
    return view;
}

static rtk_track whole_track(rtk_box lanes, const rtk_timeline *timeline, const branch_list *list) {
    const int64_t base = rtk_timeline_base(timeline);
    int64_t span = NARROWEST_SPAN;
    for (size_t i = 0; i < list->count; i++) span = RTK_MAX(span, list->branches[i].end - base);
    return (rtk_track){lanes.low.x, rtk_maxf(1, lanes.high.x - lanes.low.x), (double)base, (double)span};
}

void rtk_time_panel_draw(rtk_time_panel *panel, const rtk_ui *ui, rtk_box box, rtk_player *player,
                         const rtk_selection *selection) {
    const float wheel = rtk_box_contains(box, ui->pointer) ? ui->wheel : 0;
    rtk_canvas_box(ui->canvas, box, 0, RTK_COLOR_PANEL);
    rtk_canvas_box(ui->canvas, rtk_ui_take_top(ui, &box, 1), 0, RTK_COLOR_RAISED);
    box = rtk_ui_inset(ui, box, RTK_UI_GAP, 2);
    rtk_box lanes = box;
    rtk_ui_take_left(ui, &lanes, LABEL_WIDTH);

    const rtk_timeline *timeline = selection->timeline;
    const branch_list list = list_branches(timeline);
    const int64_t tick = rtk_player_get_status(player).tick;
    const picture scene = {ui, timeline,
                           move_view(panel, whole_track(lanes, timeline, &list), wheel, ui->pointer.x, tick)};

    draw_ruler(&scene, take_lane(ui, &box, RULER_HEIGHT, "tick", RTK_COLOR_DIM));
    draw_events(&scene, take_lane(ui, &box, LANE_HEIGHT, "events", RTK_COLOR_DIM));
    draw_checkpoints(&scene, take_lane(ui, &box, LANE_HEIGHT, "cached", RTK_COLOR_DIM));
    const uint32_t branch = draw_branches(&scene, &box, &list);
    if (selection->has_field) draw_plot(&scene, rtk_ui_inset(ui, box, 0, 2), selection);
    if (rtk_track_shows(&scene.track, tick)) draw_mark(&scene, lanes, x_of(&scene, tick), 0, RTK_COLOR_TEXT);

    const int64_t pointed = llround(rtk_track_tick(&scene.track, ui->pointer.x));
    if (rtk_ui_dragged(ui, lanes) && (ui->clicked || RTK_MIN(pointed, rtk_timeline_end(timeline)) != tick))
        rtk_player_switch(player, branch, pointed);
}

bool rtk_time_panel_fill_plot(const rtk_time_panel *panel, rtk_selection *selection, int64_t ns,
                              rtk_error *error) {
    const int64_t last = panel->span > 0 ? (int64_t)(panel->first + panel->span) + 1 : INT64_MAX;
    return !selection->has_field ||
           rtk_series_fill(&selection->series, (int64_t)panel->first, last, ns, error);
}
