#include "debugger/diff_page.h"

#include "state/diff.h"

#include <retick/branches.h>
#include <retick/random.h>

#include <stdio.h>

enum { MOST_OF_A_KIND = 40 };

void rtk_diff_page_init(rtk_diff_page *page, const rtk_allocator *allocator) {
    *page = (rtk_diff_page){.pinned.allocator = *allocator, .present.allocator = *allocator};
}

void rtk_diff_page_free(rtk_diff_page *page) {
    rtk_array_free(&page->pinned.allocator, &page->differences);
    rtk_snapshot_free(&page->pinned);
    rtk_snapshot_free(&page->present);
}

bool rtk_diff_page_pin(rtk_diff_page *page, const rtk_timeline *timeline, rtk_error *error) {
    if (!rtk_snapshot_capture(&page->pinned, rtk_timeline_sim(timeline), error)) return false;
    page->pinned_at = (rtk_time){rtk_timeline_active_branch(timeline), rtk_timeline_tick(timeline)};
    page->listed_for = 0;
    return true;
}

static bool add_difference(void *user, const rtk_difference *difference) {
    rtk_diff_page *page = user;
    return rtk_array_push(&page->pinned.allocator, &page->differences, *difference);
}

static void refresh(rtk_diff_page *page, const rtk_timeline *timeline, rtk_error *error) {
    const int64_t tick = rtk_timeline_tick(timeline);
    const uint64_t moment =
        rtk_rng_split(rtk_rng_split(rtk_timeline_get_stats(timeline).travels, (uint64_t)tick),
                      rtk_timeline_events_before(timeline, tick + 1));
    if (moment == page->listed_for) return;

    page->listed_for = moment;
    page->differences.count = 0;
    if (rtk_snapshot_view(&page->present, rtk_timeline_sim(timeline), error))
        rtk_snapshot_diff_some(&page->pinned, &page->present, MOST_OF_A_KIND, add_difference, page, error);
}

typedef struct {
    const char *place, *pinned, *present;
    rtk_color place_color, present_color;
} table_row;

static void draw_columns(const rtk_ui *ui, rtk_box box, float value_width, table_row row) {
    rtk_ui_text(ui, rtk_ui_take_right(ui, &box, value_width), RTK_ALIGN_RIGHT, row.present_color, "%s",
                row.present);
    rtk_ui_text(ui, rtk_ui_take_right(ui, &box, value_width), RTK_ALIGN_RIGHT, RTK_COLOR_DIM, "%s",
                row.pinned);
    rtk_ui_text(ui, box, RTK_ALIGN_LEFT, row.place_color, "%s", row.place);
}

static void draw_table(rtk_diff_page *page, const rtk_ui *ui, rtk_box box, rtk_selection *selection) {
    rtk_box heading = rtk_ui_take_top(ui, &box, RTK_UI_ROW);
    rtk_list list = rtk_ui_list(ui, box, page->differences.count, &page->scroll);
    const rtk_difference *differences = page->differences.items;
    float width = rtk_ui_width(ui, "pinned");
    for (size_t i = list.first; i < list.end; i++)
        width = rtk_maxf(
            width, rtk_maxf(rtk_ui_width(ui, differences[i].first), rtk_ui_width(ui, differences[i].second)));
    width -= RTK_UI_GAP;

    char limit[32];
    snprintf(limit, sizeof limit, "up to %d a kind", MOST_OF_A_KIND);
    heading.high.x = list.rest.high.x;
    draw_columns(ui, rtk_ui_inset(ui, heading, 6, 0), width,
                 (table_row){page->differences.count ? limit : "no difference", "pinned", "now",
                             RTK_COLOR_DIM, RTK_COLOR_DIM});
    for (size_t i = list.first; i < list.end; i++) {
        const rtk_difference *each = &differences[i];
        bool is_clicked;
        draw_columns(ui, rtk_ui_row(ui, &list, false, &is_clicked), width,
                     (table_row){each->place, each->first, each->second, RTK_COLOR_TEXT, RTK_COLOR_EVENT});
        if (is_clicked) rtk_select_text(selection, each->place);
    }
}

void rtk_diff_page_draw(rtk_diff_page *page, const rtk_ui *ui, rtk_box box, rtk_selection *selection,
                        rtk_error *error) {
    rtk_box top = rtk_ui_take_top(ui, &box, RTK_UI_BUTTON_ROW);
    if (rtk_ui_button(ui, &top, "Pin this tick", false)) rtk_diff_page_pin(page, selection->timeline, error);
    if (!page->pinned.regions.count) {
        rtk_ui_paragraph(ui, &box, RTK_COLOR_DIM,
                         "Pin a tick, then go to any other tick or branch to see what differs.");
        return;
    }

    rtk_ui_text(ui, top, RTK_ALIGN_RIGHT, RTK_COLOR_DIM, "pinned: tick %" PRId64 ", branch %" PRIu32,
                page->pinned_at.tick, page->pinned_at.branch);
    refresh(page, selection->timeline, error);
    draw_table(page, ui, box, selection);
}
