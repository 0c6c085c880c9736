/* The overlay's time panel: lanes for events, checkpoints and branches, and the plot. Ticks count from the
 * base. */
#include "app/overlay.h"

#include "state/number.h"

#include <stdio.h>

enum { LABEL_WIDTH = 84, RULER = 18, LANE = 15, PLOT = 84, MOST_BRANCHES = 5, NARROWEST_SPAN = 16 };

typedef struct {
    rtk_overlay *overlay;
    const rtk_ui *ui;
    const rtk_event_log *log;
    float left, width;
    double first, span;
} axis;

static float x_of(const axis *a, double tick) {
    return a->left + a->width * rtk_clamp((float)((tick - a->first) / a->span), 0, 1);
}
static double tick_at(const axis *a, float x) {
    return a->first + a->span * (double)rtk_clamp((x - a->left) / a->width, 0, 1);
}
static bool shows(const axis *a, int64_t tick) {
    return (double)tick >= a->first && (double)tick <= a->first + a->span;
}

/* The active branch, and those nearest to it in number. */
static size_t list_branches(const rtk_event_log *log, uint32_t numbers[static MOST_BRANCHES]) {
    enum { FURTHEST = 1000 };
    size_t count = 0;
    for (int64_t step = 0; count < MOST_BRANCHES && step < FURTHEST; step++) {
        const int64_t number = log->active + (step % 2 ? -(step + 1) / 2 : step / 2);
        if (number < 0 || number >= (int64_t)log->branches.count || !log->branches.items[number].tip)
            continue;
        if (step % 2) memmove(numbers + 1, numbers, count * sizeof *numbers);
        numbers[step % 2 ? 0 : count] = (uint32_t)number;
        count++;
    }
    return count;
}

float rtk_overlay_time_height(const rtk_overlay *overlay) {
    uint32_t numbers[MOST_BRANCHES];
    return (float)(RULER + LANE * (2 + list_branches(&overlay->timeline->log, numbers)) +
                   (overlay->has_field ? PLOT : 0) + RTK_UI_GAP);
}

static void mark(const axis *a, rtk_box lane, float from, float to, rtk_color color) {
    rtk_canvas_box(a->ui->canvas,
                   (rtk_box){{floorf(from), lane.low.y},
                             {rtk_maxf(to, floorf(from) + rtk_maxf(1, roundf(a->ui->unit))), lane.high.y}},
                   0, color);
}

/* Gives the lane beside its label. */
static rtk_box take_lane(const axis *a, rtk_box *box, const char *label, rtk_color color) {
    rtk_box lane = rtk_ui_take_top(a->ui, box, LANE);
    rtk_ui_text(a->ui, rtk_ui_take_left(a->ui, &lane, LABEL_WIDTH), RTK_ALIGN_LEFT, color, "%s", label);
    return lane;
}

static void draw_ruler(const axis *a, rtk_box lane) {
    const int64_t base = a->overlay->timeline->desc.base_tick;
    const double least = a->span * 90 * a->ui->unit / a->width;
    int64_t step = 1;
    for (int i = 0; (double)step < least; i++) step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    for (int64_t tick = ((int64_t)ceil(a->first) + base + step - 1) / step * step - base; shows(a, tick);
         tick += step) {
        const float x = x_of(a, (double)tick);
        mark(a, rtk_ui_inset(a->ui, lane, 0, 3), x, x, RTK_COLOR_HOVERED);
        if (x + 70 * a->ui->unit < lane.high.x)
            rtk_ui_text(a->ui, (rtk_box){{x + 4 * a->ui->unit, lane.low.y}, lane.high}, RTK_ALIGN_LEFT,
                        RTK_COLOR_DIM, "%" PRId64, base + tick);
    }
}

/* One look-up for each column, so the cost does not follow the length of the log. */
static void draw_events(const axis *a, rtk_box lane) {
    for (int64_t tick = (int64_t)ceil(a->first);
         shows(a, tick = rtk_log_tick_of(a->log, rtk_log_count_before(a->log, tick)));) {
        const float x = x_of(a, (double)tick);
        mark(a, rtk_ui_inset(a->ui, lane, 0, 3), x, x, RTK_COLOR_EVENT);
        tick = RTK_MAX(tick + 1, (int64_t)tick_at(a, x + 2 * a->ui->unit));
    }
    rtk_bookmark bookmark;
    for (size_t i = 0; rtk_timeline_bookmark(a->overlay->timeline, i, &bookmark); i++) {
        const int64_t tick = bookmark.tick - a->overlay->timeline->desc.base_tick;
        const float x = x_of(a, (double)tick), size = 5 * a->ui->unit;
        if (bookmark.branch != a->log->active || !shows(a, tick)) continue;
        rtk_canvas_triangle(a->ui->canvas, (rtk_vec2){x, lane.high.y}, (rtk_vec2){x - size, lane.low.y},
                            (rtk_vec2){x + size, lane.low.y}, RTK_COLOR_BOOKMARK);
        rtk_ui_text(a->ui, (rtk_box){{x + 2 * size, lane.low.y}, lane.high}, RTK_ALIGN_LEFT,
                    RTK_COLOR_BOOKMARK, "%s", bookmark.name);
    }
}

static void draw_checkpoints(const axis *a, rtk_box lane) {
    for (int64_t tick = RTK_MIN((int64_t)(a->first + a->span), rtk_log_active(a->log)->end); tick >= 0;) {
        tick = rtk_cache_nearest(&a->overlay->timeline->cache, tick).tick;
        if (!shows(a, tick)) break;
        const float x = x_of(a, (double)tick);
        mark(a, rtk_ui_inset(a->ui, lane, 0, 4), x, x_of(a, (double)tick + 0.9), RTK_COLOR_DIM);
        tick = RTK_MIN(tick - 1, (int64_t)tick_at(a, x - a->ui->unit));
    }
}

static void draw_branches(const axis *a, rtk_box *box, const uint32_t *numbers, size_t count) {
    const float top = box->low.y, pitch = roundf(LANE * a->ui->unit);
    for (size_t i = 0; i < count; i++) {
        const rtk_log_branch *branch = &a->log->branches.items[numbers[i]];
        const bool is_active = numbers[i] == a->log->active;
        const rtk_color color = is_active ? RTK_COLOR_ACCENT : RTK_COLOR_HOVERED;
        char label[RTK_NAME_SIZE];
        snprintf(label, sizeof label, "branch %" PRIu32, numbers[i]);
        const rtk_box lane = take_lane(a, box, *branch->name ? branch->name : label,
                                       is_active ? RTK_COLOR_ACCENT : RTK_COLOR_DIM);
        const float from = x_of(a, (double)branch->fork);
        mark(a, rtk_ui_inset(a->ui, lane, 0, 5), from, x_of(a, (double)branch->end), color);
        for (size_t parent = 0; parent < i && shows(a, branch->fork); parent++)
            if (numbers[parent] == branch->parent)
                mark(a, (rtk_box){{0, top + pitch * ((float)parent + 0.5f)}, {0, lane.low.y + pitch / 2}},
                     from, from, color);
        if (rtk_ui_clicked(a->ui, lane)) a->overlay->app->controls.wanted_branch = numbers[i];
    }
}

static void draw_plot(const axis *a, rtk_box box) {
    const rtk_ui *ui = a->ui;
    const rtk_series *series = &a->overlay->series;
    const int64_t end = RTK_MIN((int64_t)(a->first + a->span), rtk_log_active(a->log)->end);
    const rtk_bucket all = rtk_series_range(series, (int64_t)a->first, end);
    rtk_box labels = rtk_ui_take_left(ui, &box, LABEL_WIDTH);
    char name[RTK_PLACE_TEXT];
    rtk_canvas_box(ui->canvas, box, 0, RTK_COLOR_SUNKEN);
    rtk_place_text(a->overlay->sim, &a->overlay->place, name);
    rtk_ui_text(ui, rtk_ui_inset(ui, rtk_ui_take_top(ui, &box, LANE + 2), 4, 0), RTK_ALIGN_LEFT,
                RTK_COLOR_TEXT, "%s", name);
    if (!(all.low <= all.high)) return;
    rtk_ui_take_top(ui, &labels, LANE - 4);
    rtk_ui_text(ui, rtk_ui_take_top(ui, &labels, LANE), RTK_ALIGN_LEFT, RTK_COLOR_DIM, "%s",
                rtk_real_general((double)all.high, 5).text);
    rtk_ui_text(ui, rtk_ui_take_bottom(ui, &labels, LANE), RTK_ALIGN_LEFT, RTK_COLOR_DIM, "%s",
                rtk_real_general((double)all.low, 5).text);
    box = rtk_ui_inset(ui, box, 0, 4);
    const float thick = rtk_maxf(1, roundf(ui->unit)),
                scale = all.high > all.low ? (box.high.y - box.low.y) / (all.high - all.low) : 0;
    for (int column = 0; (float)column * thick < a->width; column++) {
        /* With the tick before, so that the columns join up. */
        const float x = a->left + (float)column * thick;
        const int64_t from = (int64_t)tick_at(a, x - thick), to = (int64_t)tick_at(a, x + thick);
        const rtk_bucket range = rtk_series_range(series, from, RTK_MIN(to, end));
        if (to <= end && range.low <= range.high)
            mark(a,
                 (rtk_box){{0, box.high.y - (range.high - all.low) * scale - thick},
                           {0, box.high.y - (range.low - all.low) * scale + thick}},
                 x, x, RTK_COLOR_BOOKMARK);
    }
}

/* The wheel zooms about the pointer, and the view follows the current tick. */
static void set_view(axis *a, double whole, double tick) {
    rtk_overlay *overlay = a->overlay;
    a->span = overlay->span > 0 ? overlay->span : whole;
    a->first = overlay->first;
    if (a->ui->wheel != 0 && rtk_box_contains(overlay->time, a->ui->pointer)) {
        const double pivot = tick_at(a, a->ui->pointer.x),
                     span = RTK_MAX(a->span * pow(0.75, a->ui->wheel), (double)NARROWEST_SPAN);
        a->first = pivot - (pivot - a->first) * span / a->span;
        a->span = span;
    } else if (tick != overlay->followed && (tick < a->first || tick > a->first + a->span)) {
        a->first = tick - a->span / 2;
    }
    a->span = RTK_MIN(a->span, whole);
    overlay->followed = tick;
    overlay->first = a->first = RTK_CLAMP(a->first, 0, whole - a->span);
    overlay->span = a->span < whole ? a->span : 0;
}

void rtk_overlay_draw_time(rtk_overlay *overlay) {
    const rtk_ui *ui = &overlay->ui;
    rtk_controls *controls = &overlay->app->controls;
    rtk_box box = overlay->time;
    rtk_canvas_box(ui->canvas, box, 0, RTK_COLOR_PANEL);
    rtk_canvas_box(ui->canvas, rtk_ui_take_top(ui, &box, 1), 0, RTK_COLOR_RAISED);
    box = rtk_ui_inset(ui, box, RTK_UI_GAP, 2);
    rtk_box lanes = box;
    rtk_ui_take_left(ui, &lanes, LABEL_WIDTH);
    axis a = {overlay, ui, &overlay->timeline->log, lanes.low.x, rtk_maxf(1, lanes.high.x - lanes.low.x),
              0,       1};
    uint32_t numbers[MOST_BRANCHES];
    const size_t count = list_branches(a.log, numbers);
    const int64_t base = overlay->timeline->desc.base_tick, tick = rtk_controls_destination(controls) - base;
    int64_t whole = NARROWEST_SPAN;
    for (size_t i = 0; i < count; i++) whole = RTK_MAX(whole, a.log->branches.items[numbers[i]].end);
    set_view(&a, (double)whole, (double)tick);

    rtk_box ruler = rtk_ui_take_top(ui, &box, RULER);
    rtk_ui_text(ui, rtk_ui_take_left(ui, &ruler, LABEL_WIDTH), RTK_ALIGN_LEFT, RTK_COLOR_DIM, "tick");
    draw_ruler(&a, ruler);
    draw_events(&a, take_lane(&a, &box, "events", RTK_COLOR_DIM));
    draw_checkpoints(&a, take_lane(&a, &box, "cached", RTK_COLOR_DIM));
    draw_branches(&a, &box, numbers, count);
    if (overlay->has_field) draw_plot(&a, rtk_ui_inset(ui, box, 0, 2));
    if (shows(&a, tick)) mark(&a, lanes, x_of(&a, (double)tick), 0, RTK_COLOR_TEXT);
    if (!rtk_ui_dragged(ui, lanes)) return;
    controls->wanted_tick = base + llround(tick_at(&a, ui->pointer.x));
    if (ui->clicked || RTK_MIN(controls->wanted_tick, rtk_timeline_end(overlay->timeline)) != base + tick)
        rtk_controls_seek(controls, controls->wanted_tick);
}
