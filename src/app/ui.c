#include "app/ui.h"

#include "app/canvas.h"

#include <stdarg.h>
#include <stdio.h>

enum { SCROLL_BAR = 9, ROWS_PER_NOTCH = 3 };

static float advance(const rtk_ui *ui) { return rtk_maxf(1, rtk_text_advance(RTK_UI_TEXT * ui->unit)); }
static size_t columns(const rtk_ui *ui, rtk_box box) {
    return (size_t)rtk_clamp((box.high.x - box.low.x) / advance(ui), 0, 250);
}
static float pixels(const rtk_ui *ui, float size, float room) {
    return rtk_clamp(roundf(size * ui->unit), 0, rtk_maxf(room, 0));
}

rtk_box rtk_ui_take_top(const rtk_ui *ui, rtk_box *box, float size) {
    rtk_box strip = *box;
    strip.high.y = box->low.y += pixels(ui, size, box->high.y - box->low.y);
    return strip;
}

rtk_box rtk_ui_take_bottom(const rtk_ui *ui, rtk_box *box, float size) {
    rtk_box strip = *box;
    strip.low.y = box->high.y -= pixels(ui, size, box->high.y - box->low.y);
    return strip;
}

rtk_box rtk_ui_take_left(const rtk_ui *ui, rtk_box *box, float size) {
    rtk_box strip = *box;
    strip.high.x = box->low.x += pixels(ui, size, box->high.x - box->low.x);
    return strip;
}

rtk_box rtk_ui_take_right(const rtk_ui *ui, rtk_box *box, float size) {
    rtk_box strip = *box;
    strip.low.x = box->high.x -= pixels(ui, size, box->high.x - box->low.x);
    return strip;
}

rtk_box rtk_ui_inset(const rtk_ui *ui, rtk_box box, float x, float y) {
    const rtk_vec2 by = {pixels(ui, x, (box.high.x - box.low.x) / 2),
                         pixels(ui, y, (box.high.y - box.low.y) / 2)};
    return (rtk_box){rtk_vec2_add(box.low, by), rtk_vec2_sub(box.high, by)};
}

float rtk_ui_width(const rtk_ui *ui, size_t characters) {
    return (float)characters * advance(ui) / ui->unit + 2 * RTK_UI_GAP;
}

void rtk_ui_text(const rtk_ui *ui, rtk_box box, rtk_align align, rtk_color color, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const size_t room = columns(ui, box);
    if (box.high.y - box.low.y < (RTK_UI_TEXT - 3) * ui->unit || !room) return;
    /* Both ends of a name say more than its middle. */
    if (strlen(text) > room) {
        memmove(text + room / 2, text + strlen(text) - (room - room / 2), room - room / 2 + 1);
        text[room / 2] = '~';
    }
    const float x = rtk_lerp(box.low.x, box.high.x,
                             align == RTK_ALIGN_LEFT     ? 0
                             : align == RTK_ALIGN_CENTER ? 0.5f
                                                         : 1);
    rtk_canvas_text(ui->canvas, (rtk_vec2){x, (box.low.y + box.high.y) / 2}, RTK_UI_TEXT * ui->unit, align,
                    color, "%s", text);
}

void rtk_ui_paragraph(const rtk_ui *ui, rtk_box *box, rtk_color color, const char *text) {
    const size_t room = columns(ui, *box);
    while (*text && room) {
        size_t length = RTK_MIN(strlen(text), room), space = length;
        while (space && text[space] && text[space] != ' ') space--;
        if (space) length = space;
        rtk_ui_text(ui, rtk_ui_take_top(ui, box, RTK_UI_ROW - 2), RTK_ALIGN_LEFT, color, "%.*s", (int)length,
                    text);
        text += length + (text[length] == ' ');
    }
}

bool rtk_ui_button(const rtk_ui *ui, rtk_box *row, const char *label, bool is_on) {
    const rtk_box box = rtk_ui_inset(ui, rtk_ui_take_left(ui, row, rtk_ui_width(ui, strlen(label))), 2, 2);
    rtk_canvas_box(ui->canvas, box, 4 * ui->unit,
                   is_on                                ? RTK_COLOR_SELECTED
                   : rtk_box_contains(box, ui->pointer) ? RTK_COLOR_HOVERED
                                                        : RTK_COLOR_RAISED);
    rtk_ui_text(ui, box, RTK_ALIGN_CENTER, RTK_COLOR_TEXT, "%s", label);
    return rtk_ui_clicked(ui, box);
}

bool rtk_ui_field(const rtk_ui *ui, rtk_box box, const char *text, const char *hint, bool has_focus) {
    box = rtk_ui_inset(ui, box, 2, 2);
    rtk_canvas_box(ui->canvas, box, 4 * ui->unit, has_focus ? RTK_COLOR_ACCENT : RTK_COLOR_RAISED);
    rtk_canvas_box(ui->canvas, rtk_ui_inset(ui, box, 1, 1), 3 * ui->unit, RTK_COLOR_SUNKEN);
    const rtk_box inner = rtk_ui_inset(ui, box, 6, 0);
    const size_t length = strlen(text) + has_focus, hidden = length - RTK_MIN(length, columns(ui, inner));
    rtk_ui_text(ui, inner, RTK_ALIGN_LEFT, length ? RTK_COLOR_TEXT : RTK_COLOR_DIM, "%s%s",
                length ? text + RTK_MIN(hidden, strlen(text)) : hint, has_focus ? "_" : "");
    return rtk_ui_clicked(ui, box);
}

static void scroll_bar(const rtk_ui *ui, rtk_box track, size_t count, size_t visible, rtk_scroll *scroll) {
    const float height = track.high.y - track.low.y,
                thumb = rtk_clamp(height * (float)visible / (float)count, 16 * ui->unit, height - 1);
    if (rtk_ui_dragged(ui, track))
        scroll->first =
            (size_t)((double)rtk_clamp((ui->pointer.y - track.low.y - thumb / 2) / (height - thumb), 0, 1) *
                     (double)(count - visible));
    const float top = track.low.y + (height - thumb) * (float)scroll->first / (float)(count - visible);
    rtk_canvas_box(ui->canvas,
                   rtk_ui_inset(ui, (rtk_box){{track.low.x, top}, {track.high.x, top + thumb}}, 2, 1),
                   2 * ui->unit, RTK_COLOR_DIM);
}

rtk_list rtk_ui_list(const rtk_ui *ui, rtk_box box, size_t count, rtk_scroll *scroll) {
    const size_t visible = RTK_MIN(
        count,
        (size_t)rtk_clamp((box.high.y - box.low.y) / rtk_maxf(1, roundf(RTK_UI_ROW * ui->unit)), 0, 500));
    rtk_canvas_box(ui->canvas, box, 4 * ui->unit, RTK_COLOR_SUNKEN);
    int64_t first = (int64_t)scroll->first -
                    (rtk_box_contains(box, ui->pointer) ? rtk_to_int(ui->wheel * ROWS_PER_NOTCH) : 0);
    if (scroll->reveal)
        first = RTK_CLAMP(first, (int64_t)scroll->reveal - (int64_t)visible, (int64_t)scroll->reveal - 1);
    scroll->reveal = 0;
    scroll->first = (size_t)RTK_CLAMP(first, 0, (int64_t)(count - visible));
    if (visible && visible < count)
        scroll_bar(ui, rtk_ui_take_right(ui, &box, SCROLL_BAR), count, visible, scroll);
    return (rtk_list){box, scroll->first, scroll->first + visible};
}

rtk_box rtk_ui_row(const rtk_ui *ui, rtk_list *list, bool is_selected, bool *clicked) {
    rtk_box row = rtk_ui_take_top(ui, &list->rest, RTK_UI_ROW);
    const rtk_box own = {row.low, {row.high.x, row.high.y - 0.5f}};
    if (is_selected || (clicked && rtk_box_contains(own, ui->pointer)))
        rtk_canvas_box(ui->canvas, row, 3 * ui->unit, is_selected ? RTK_COLOR_SELECTED : RTK_COLOR_RAISED);
    if (clicked) *clicked = rtk_ui_clicked(ui, own);
    return rtk_ui_inset(ui, row, 6, 0);
}
