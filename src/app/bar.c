#include "app/bar.h"

#include "app/canvas.h"
#include "app/font.h"
#include "app/theme.h"

#include <stdio.h>

/* In units of the design. */
enum {
    HEIGHT = 54,
    TRACK_HEIGHT = 22,
    MARGIN = 14,
    BUTTON = 28,
    TEXT = 15,
    ICON = 21,
    NARROWEST = 600,
    TALL_WINDOW = 1000
};
enum { SPEED_X = 238, MODE_X = 296, MODE_WIDTH = 88 };

static const struct {
    rtk_control control;
    int x, width;
    const char *icon, *help;
} buttons[] = {{RTK_CONTROL_START, 8, BUTTON, RTK_ICON_START, "go to the start"},
               {RTK_CONTROL_STEP_BACK, 36, BUTTON, RTK_ICON_STEP_BACK, "one tick back"},
               {RTK_CONTROL_REVERSE, 64, BUTTON, RTK_ICON_REVERSE, "play backwards"},
               {RTK_CONTROL_PLAY, 92, BUTTON, RTK_ICON_PLAY, "play or pause"},
               {RTK_CONTROL_STEP_FORWARD, 120, BUTTON, RTK_ICON_STEP_FORWARD, "one tick forward"},
               {RTK_CONTROL_END, 148, BUTTON, RTK_ICON_END, "go to the end"},
               {RTK_CONTROL_SLOWER, 190, BUTTON, "-", "slower"},
               {RTK_CONTROL_FASTER, 258, BUTTON, "+", "faster"},
               {RTK_CONTROL_RESUME, MODE_X, MODE_WIDTH, "", "resume from here"}};

float rtk_bar_wanted_unit(const rtk_surface *surface) {
    return rtk_maxf(surface->density, surface->size.y / TALL_WINDOW);
}

rtk_bar rtk_bar_layout(const rtk_controls *controls) {
    const rtk_vec2 size = controls->surface.size;
    const float wanted = rtk_bar_wanted_unit(&controls->surface);
    const float unit = rtk_controls_are_hidden(controls)
                           ? 0
                           : rtk_minf(wanted, rtk_minf(size.x / NARROWEST, size.y / (3 * HEIGHT)));
    const float top = roundf(size.y - HEIGHT * unit), line = top + 13 * unit, right = unit > 0 ? size.x : -1;
    return (rtk_bar){.unit = unit,
                     .area = {{0, top}, {right, size.y}},
                     .track_area = {{0, top}, {right, top + TRACK_HEIGHT * unit}},
                     .track = {{MARGIN * unit, line - 2 * unit}, {size.x - MARGIN * unit, line + 2 * unit}},
                     .row = top + 37 * unit};
}

static rtk_box button_box(const rtk_bar *bar, size_t index) {
    const float left = (float)buttons[index].x * bar->unit, half = 12 * bar->unit;
    return (rtk_box){{left, bar->row - half},
                     {left + (float)buttons[index].width * bar->unit, bar->row + half}};
}

static size_t button_index_at(const rtk_bar *bar, rtk_vec2 point) {
    size_t index = rtk_box_contains(bar->area, point) ? 0 : RTK_COUNT(buttons);
    while (index < RTK_COUNT(buttons) && !rtk_box_contains(button_box(bar, index), point)) index++;
    return index;
}

rtk_control rtk_bar_button_at(const rtk_bar *bar, rtk_vec2 point) {
    const size_t index = button_index_at(bar, point);
    return index < RTK_COUNT(buttons) ? buttons[index].control : RTK_CONTROL_COUNT;
}

int64_t rtk_bar_tick_at(const rtk_bar *bar, const rtk_timeline *timeline, float x) {
    const float share = rtk_clamp((x - bar->track.low.x) / (bar->track.high.x - bar->track.low.x), 0, 1);
    const int64_t base = rtk_timeline_base(timeline);
    return base + llround((double)share * (double)(rtk_timeline_end(timeline) - base));
}

static float x_of_tick(const rtk_bar *bar, const rtk_timeline *timeline, int64_t tick) {
    const int64_t base = rtk_timeline_base(timeline), span = rtk_timeline_end(timeline) - base;
    return rtk_lerp(bar->track.low.x, bar->track.high.x, span ? (float)(tick - base) / (float)span : 1);
}

/* One look-up per mark, so the cost follows the bar's width and not the length of the log. */
static void draw_event_marks(const rtk_bar *bar, const rtk_timeline *timeline, rtk_canvas *canvas) {
    const float width = rtk_maxf(1, roundf(bar->unit)), bottom = bar->track.low.y - 2 * bar->unit;
    rtk_event event;
    for (int64_t tick = 0;
         rtk_timeline_event(timeline, rtk_timeline_events_before(timeline, tick), &event, &tick);) {
        const float x = floorf(x_of_tick(bar, timeline, tick));
        rtk_canvas_box(canvas, (rtk_box){{x, bottom - 4 * bar->unit}, {x + width, bottom}}, 0,
                       RTK_COLOR_EVENT);
        const int64_t next_column = rtk_bar_tick_at(bar, timeline, x + 2 * width);
        tick = RTK_MAX(tick + 1, next_column);
    }
}

static void draw_bookmarks(const rtk_bar *bar, const rtk_timeline *timeline, rtk_canvas *canvas) {
    const float top = bar->track.high.y + bar->unit, size = 4 * bar->unit;
    rtk_bookmark mark;
    for (size_t i = 0; rtk_timeline_bookmark(timeline, i++, &mark);) {
        if (mark.branch != rtk_timeline_active_branch(timeline)) continue;
        const float x = x_of_tick(bar, timeline, mark.tick);
        rtk_canvas_triangle(canvas, (rtk_vec2){x, top}, (rtk_vec2){x - size, top + 1.5f * size},
                            (rtk_vec2){x + size, top + 1.5f * size}, RTK_COLOR_BOOKMARK);
        const size_t next_column =
            rtk_timeline_bookmarks_before(timeline, rtk_bar_tick_at(bar, timeline, x + 1));
        i = RTK_MAX(i, next_column);
    }
}

static void draw_track(const rtk_controls *controls, const rtk_bar *bar, rtk_canvas *canvas) {
    const rtk_timeline *timeline = controls->timeline;
    const rtk_color color = rtk_controls_are_live(controls) ? RTK_COLOR_LIVE : RTK_COLOR_ACCENT;
    const float reached = x_of_tick(bar, timeline, rtk_timeline_tick(timeline));
    const rtk_vec2 knob = {x_of_tick(bar, timeline, rtk_controls_destination(controls)),
                           (bar->track.low.y + bar->track.high.y) / 2};
    const bool is_hot =
        controls->hold == RTK_HOLD_DRAG || rtk_box_contains(bar->track_area, controls->pointer);
    rtk_canvas_box(canvas, bar->track, 2 * bar->unit, RTK_COLOR_RAISED);
    rtk_canvas_box(canvas, (rtk_box){bar->track.low, {reached, bar->track.high.y}}, 2 * bar->unit, color);
    draw_event_marks(bar, timeline, canvas);
    draw_bookmarks(bar, timeline, canvas);
    rtk_canvas_disc(canvas, knob, (is_hot ? 7.0f : 5.5f) * bar->unit, RTK_COLOR_TEXT);
}

static void draw_buttons(const rtk_controls *controls, const rtk_bar *bar, rtk_canvas *canvas) {
    const size_t hovered = button_index_at(bar, controls->pointer);
    const float unit = bar->unit;
    for (size_t i = 0; i < RTK_COUNT(buttons); i++) {
        const rtk_box box = button_box(bar, i);
        const rtk_control control = buttons[i].control;
        const bool is_on = control == RTK_CONTROL_REVERSE && rtk_controls_motion(controls) == RTK_BACKWARD;
        if (i == hovered) rtk_canvas_box(canvas, box, 5 * unit, RTK_COLOR_RAISED);
        rtk_canvas_text(canvas, rtk_vec2_lerp(box.low, box.high, 0.5f), ICON * unit, RTK_ALIGN_CENTER,
                        controls->is_locked ? RTK_COLOR_HOVERED
                        : is_on             ? RTK_COLOR_ACCENT
                                            : RTK_COLOR_TEXT,
                        "%s",
                        control == RTK_CONTROL_PLAY && controls->direction != RTK_STILL ? RTK_ICON_PAUSE
                                                                                        : buttons[i].icon);
    }
    char speed[16];
    rtk_controls_speed_text(controls, speed, sizeof speed);
    rtk_canvas_text(canvas, (rtk_vec2){SPEED_X * unit, bar->row}, TEXT * unit, RTK_ALIGN_CENTER,
                    controls->speed == RTK_NORMAL_SPEED ? RTK_COLOR_TEXT : RTK_COLOR_ACCENT, "%s", speed);
    rtk_canvas_text(canvas, (rtk_vec2){(MODE_X + 8) * unit, bar->row}, TEXT * unit, RTK_ALIGN_LEFT,
                    rtk_controls_are_live(controls) ? RTK_COLOR_LIVE : RTK_COLOR_ACCENT, RTK_ICON_DOT " %s",
                    rtk_controls_mode_name(controls));
}

/* What the hovered button does, or else the most useful key. */
static void hint_text(const rtk_controls *controls, const rtk_bar *bar, char *text, size_t size) {
    const size_t hovered = button_index_at(bar, controls->pointer);
    const bool is_live = rtk_controls_are_live(controls), is_hovered = hovered < RTK_COUNT(buttons);
    const rtk_control control = is_hovered ? buttons[hovered].control
                                : is_live  ? RTK_CONTROL_REWIND
                                           : RTK_CONTROL_RESUME;
    const char *help = is_hovered ? buttons[hovered].help : is_live ? "hold to rewind" : "resume from here";
    char buffer[8];
    const char *key = rtk_key_name(controls, controls->keys[control], buffer);
    const int64_t began = controls->seek_began;
    if (*controls->notice)
        snprintf(text, size, "%s", controls->notice);
    else if (began != RTK_NO_TARGET && controls->target > began)
        snprintf(text, size, "%" PRId64 "%%",
                 100 * (rtk_timeline_tick(controls->timeline) - began) / (controls->target - began));
    else if (controls->hold != RTK_HOLD_NONE)
        snprintf(text, size, "%s", controls->resume_after_hold ? "let go to resume from here" : "");
    else if (*key)
        snprintf(text, size, "[%s] %s", key, help);
    else
        snprintf(text, size, "%s", is_hovered ? help : "");
    key = rtk_key_name(controls, controls->keys[RTK_CONTROL_INSPECT], buffer);
    if (*key && *text == '[' && !is_hovered)
        snprintf(text + strlen(text), size - strlen(text), "  [%s] debugger", key);
}

static void draw_status(const rtk_controls *controls, const rtk_bar *bar, rtk_canvas *canvas) {
    const float size = TEXT * bar->unit, left = (MODE_X + MODE_WIDTH + 8) * bar->unit,
                right = bar->track.high.x;
    const size_t columns = (size_t)rtk_clamp((right - left) / rtk_text_advance(size), 0, 1000);
    char position[128], hint[64];
    rtk_controls_position_text(controls, false, position, sizeof position);
    if (strlen(position) > columns) rtk_controls_position_text(controls, true, position, sizeof position);
    rtk_canvas_text(canvas, (rtk_vec2){right, bar->row}, size, RTK_ALIGN_RIGHT, RTK_COLOR_TEXT, "%s",
                    position);
    hint_text(controls, bar, hint, sizeof hint);
    if (strlen(position) + strlen(hint) + 2 <= columns)
        rtk_canvas_text(canvas, (rtk_vec2){left, bar->row}, size, RTK_ALIGN_LEFT, RTK_COLOR_DIM, "%s", hint);
}

static void draw_banner(const rtk_controls *controls, rtk_canvas *canvas) {
    const float size = TEXT * rtk_bar_wanted_unit(&controls->surface),
                half = rtk_text_advance(size) * (float)strlen(controls->notice) / 2 + size;
    const rtk_vec2 at = {controls->surface.size.x / 2, controls->surface.size.y - 2 * size};
    rtk_canvas_box(canvas, (rtk_box){{at.x - half, at.y - size}, {at.x + half, at.y + size}}, size / 2,
                   RTK_COLOR_RAISED);
    rtk_canvas_text(canvas, at, size, RTK_ALIGN_CENTER, RTK_COLOR_TEXT, "%s", controls->notice);
}

void rtk_bar_draw(const rtk_controls *controls, rtk_canvas *canvas) {
    const rtk_bar bar = rtk_bar_layout(controls);
    if (controls->is_urgent && rtk_controls_are_hidden(controls)) draw_banner(controls, canvas);
    if (!(bar.unit > 0)) return;
    rtk_canvas_box(canvas, bar.area, 0, RTK_COLOR_PANEL);
    draw_track(controls, &bar, canvas);
    draw_buttons(controls, &bar, canvas);
    draw_status(controls, &bar, canvas);
}
