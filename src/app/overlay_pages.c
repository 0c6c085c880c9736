/* The overlay's Diff, Stats and Help pages. */
#include "app/overlay.h"

#include "state/number.h"
#include "state/regions.h"

#include <stdio.h>

enum { LINE = 26, KEY_WIDTH = 110, MOST_OF_A_KIND = 40 };

void rtk_overlay_pin(rtk_overlay *overlay) {
    if (!rtk_snapshot_capture(&overlay->pinned, overlay->sim, &overlay->note)) return;
    overlay->pinned_at = (rtk_time){overlay->timeline->log.active, rtk_timeline_tick(overlay->timeline)};
    overlay->listed_for = 0;
    overlay->page = RTK_PAGE_DIFF;
}

static bool list_difference(void *user, const rtk_difference *difference) {
    rtk_overlay *overlay = user;
    return rtk_array_push(&overlay->app->desc.allocator, &overlay->differences, *difference);
}

static void refresh_differences(rtk_overlay *overlay) {
    const rtk_timeline *timeline = overlay->timeline;
    const uint64_t moment =
        rtk_rng_split(rtk_rng_split(timeline->travels, (uint64_t)timeline->at.tick), timeline->at.events);
    if (moment == overlay->listed_for) return;
    overlay->listed_for = moment;
    overlay->differences.count = 0;
    if (rtk_snapshot_view(&overlay->view, overlay->sim, &overlay->note))
        rtk_snapshot_diff_some(&overlay->pinned, &overlay->view, MOST_OF_A_KIND, list_difference, overlay,
                               &overlay->note);
}

static void draw_columns(const rtk_ui *ui, rtk_box row, const char *const texts[3], size_t widest,
                         rtk_color color) {
    const float width = rtk_ui_width(ui, widest) - RTK_UI_GAP;
    rtk_ui_text(ui, rtk_ui_take_right(ui, &row, width), RTK_ALIGN_RIGHT,
                color == RTK_COLOR_DIM ? color : RTK_COLOR_EVENT, "%s", texts[2]);
    rtk_ui_text(ui, rtk_ui_take_right(ui, &row, width), RTK_ALIGN_RIGHT, RTK_COLOR_DIM, "%s", texts[1]);
    rtk_ui_text(ui, row, RTK_ALIGN_LEFT, color, "%s", texts[0]);
}

void rtk_overlay_draw_diff(rtk_overlay *overlay, rtk_box box) {
    const rtk_ui *ui = &overlay->ui;
    rtk_box line = rtk_ui_take_top(ui, &box, LINE);
    if (rtk_ui_button(ui, &line, "Pin this tick", false)) rtk_overlay_pin(overlay);
    if (!overlay->pinned.regions.count) {
        rtk_ui_paragraph(ui, &box, RTK_COLOR_DIM,
                         "Pin a tick, then go to any other tick or branch to see what differs.");
        return;
    }
    refresh_differences(overlay);
    rtk_ui_text(ui, line, RTK_ALIGN_RIGHT, RTK_COLOR_DIM, "pinned: tick %" PRId64 ", branch %" PRIu32,
                overlay->pinned_at.tick, overlay->pinned_at.branch);
    char count[48];
    snprintf(count, sizeof count, overlay->differences.count ? "up to %d a kind" : "no difference",
             MOST_OF_A_KIND);
    const rtk_box heading = rtk_ui_inset(ui, rtk_ui_take_top(ui, &box, RTK_UI_ROW), 6, 0);
    rtk_list list = rtk_ui_list(ui, box, overlay->differences.count, &overlay->lines);
    size_t widest = strlen("pinned");
    for (size_t i = list.first; i < list.end; i++)
        widest = RTK_MAX(widest, RTK_MAX(strlen(overlay->differences.items[i].first),
                                         strlen(overlay->differences.items[i].second)));
    draw_columns(ui, (rtk_box){heading.low, {list.rest.high.x - 6 * ui->unit, heading.high.y}},
                 (const char *[]){count, "pinned", "now"}, widest, RTK_COLOR_DIM);
    for (size_t i = list.first; i < list.end; i++) {
        const rtk_difference *difference = &overlay->differences.items[i];
        bool clicked;
        draw_columns(ui, rtk_ui_row(ui, &list, false, &clicked),
                     (const char *[]){difference->place, difference->first, difference->second}, widest,
                     RTK_COLOR_TEXT);
        if (clicked) rtk_overlay_select_text(overlay, difference->place);
    }
}

static void start_clock(void *user, rtk_call *call) {
    (void)user;
    call->note = rtk_clock_now(NULL);
}

static void stop_clock(void *user, rtk_call *call) {
    const rtk_overlay *overlay = user;
    atomic_fetch_add(&overlay->timings.items[call->callable].ns, rtk_clock_now(NULL) - call->note);
}

bool rtk_overlay_start_timing(rtk_overlay *overlay) {
    rtk_world *world = rtk_world_of(overlay->sim);
    if (!world) return true;
    if (!rtk_array_reserve(&overlay->app->desc.allocator, &overlay->timings, world->callables.count))
        return false;
    while (overlay->timings.count < world->callables.count)
        overlay->timings.items[overlay->timings.count++] = (rtk_timing){0};
    overlay->probe = (rtk_probe){.before = start_clock, .after = stop_clock, .user = overlay};
    world->probe = &overlay->probe;
    return true;
}

static void draw_figure(const rtk_ui *ui, rtk_box row, const char *name, double share, const char *text) {
    rtk_box bar = rtk_ui_inset(ui, row, 0, 2);
    bar.high.x = rtk_lerp(bar.low.x, bar.high.x, rtk_clamp((float)share, 0, 1));
    rtk_canvas_box(ui->canvas, bar, 0, RTK_COLOR_SELECTED);
    row = rtk_ui_inset(ui, row, 4, 0);
    rtk_ui_text(ui, rtk_ui_take_right(ui, &row, rtk_ui_width(ui, strlen(text))), RTK_ALIGN_RIGHT,
                RTK_COLOR_TEXT, "%s", text);
    rtk_ui_text(ui, row, RTK_ALIGN_LEFT, RTK_COLOR_TEXT, "%s", name);
}

static void draw_heading(const rtk_ui *ui, rtk_box *box, const char *text) {
    rtk_ui_text(ui, rtk_ui_take_top(ui, box, LINE), RTK_ALIGN_LEFT, RTK_COLOR_ACCENT, "%s", text);
}

static void draw_history(const rtk_overlay *overlay, rtk_box *box) {
    const rtk_ui *ui = &overlay->ui;
    const rtk_timeline_stats stats = rtk_timeline_get_stats(overlay->timeline);
    const double mib = 1 << 20;
    char text[64];
    draw_heading(ui, box, "History");
    snprintf(text, sizeof text, "%s of %.0f MiB", rtk_real_fixed((double)stats.cache_bytes / mib, 1).text,
             (double)stats.budget / mib);
    draw_figure(ui, rtk_ui_take_top(ui, box, RTK_UI_ROW), "checkpoints",
                (double)stats.cache_bytes / (double)stats.budget, text);
    snprintf(text, sizeof text, "%zu events, %s KiB", rtk_log_count(&overlay->timeline->log),
             rtk_real_fixed((double)stats.log_bytes / 1024, 1).text);
    draw_figure(ui, rtk_ui_take_top(ui, box, RTK_UI_ROW), "log", 0, text);
    snprintf(text, sizeof text, "%s KiB", rtk_real_fixed((double)rtk_sim_size(overlay->sim) / 1024, 1).text);
    draw_figure(ui, rtk_ui_take_top(ui, box, RTK_UI_ROW), "state", 0, text);
    snprintf(text, sizeof text, "%s ms", rtk_real_fixed((double)stats.tick_ns / 1e6, 3).text);
    draw_figure(ui, rtk_ui_take_top(ui, box, RTK_UI_ROW), "a tick",
                (double)stats.tick_ns * overlay->app->run.tick_rate / 1e9, text);
}

static void draw_match(const rtk_overlay *overlay, rtk_box *box) {
    const rtk_ui *ui = &overlay->ui;
    const rtk_session_stats *match = &overlay->app->match;
    char text[64];
    draw_heading(ui, box, "Match");
    snprintf(text, sizeof text, "%d ms", (int)(match->ping_ns / RTK_MILLISECOND));
    draw_figure(ui, rtk_ui_take_top(ui, box, RTK_UI_ROW), "ping", (double)match->ping_ns / 5e8, text);
    snprintf(text, sizeof text, "%" PRIu32 " ticks", match->rollback);
    draw_figure(ui, rtk_ui_take_top(ui, box, RTK_UI_ROW), "deepest rollback",
                2.0 * match->rollback / overlay->app->run.tick_rate, text);
    snprintf(text, sizeof text, "%" PRIu32 " out, %" PRIu32 " in", match->sent_per_second,
             match->received_per_second);
    draw_figure(ui, rtk_ui_take_top(ui, box, RTK_UI_ROW), "bytes a second", 0, text);
}

void rtk_overlay_draw_stats(rtk_overlay *overlay, rtk_box box) {
    const rtk_ui *ui = &overlay->ui;
    const rtk_world *world = rtk_world_of(overlay->sim);
    if (overlay->app->run.session) draw_match(overlay, &box);
    draw_history(overlay, &box);
    if (!world) return;
    double total = 1;
    for (size_t i = 0; i < overlay->timings.count; i++) {
        rtk_timing *timing = &overlay->timings.items[i];
        const double ticks = (double)overlay->timed_ticks;
        if (ticks > 0)
            timing->average_ns += ((double)atomic_exchange(&timing->ns, 0) / ticks - timing->average_ns) *
                                  (timing->average_ns > 0 ? ticks / (ticks + 30) : 1);
        total += timing->average_ns;
    }
    overlay->timed_ticks = 0;
    draw_heading(ui, &box, "Systems and handlers, per tick, on all cores");
    rtk_list list = rtk_ui_list(ui, box, overlay->timings.count, &overlay->lines);
    for (size_t i = list.first; i < list.end; i++) {
        char text[48];
        snprintf(text, sizeof text, "%s us",
                 rtk_real_fixed(overlay->timings.items[i].average_ns / 1000, 1).text);
        draw_figure(ui, rtk_ui_row(ui, &list, false, NULL), world->callables.items[i].name,
                    overlay->timings.items[i].average_ns / total, text);
    }
}

void rtk_overlay_draw_help(rtk_overlay *overlay, rtk_box box) {
    static const struct {
        const char *keys; /* NULL for those of the controls */
        rtk_control first, second;
        const char *help;
        rtk_key key; /* one that follows the layout, after `keys` */
    } lines[] = {
        {NULL, RTK_CONTROL_INSPECT, RTK_CONTROL_COUNT, .help = "close this"},
        {NULL, RTK_CONTROL_PLAY, RTK_CONTROL_COUNT, .help = "pause or play"},
        {NULL, RTK_CONTROL_REWIND, RTK_CONTROL_FORWARD, .help = "hold to go back or forward"},
        {NULL, RTK_CONTROL_STEP_BACK, RTK_CONTROL_STEP_FORWARD, .help = "one tick"},
        {NULL, RTK_CONTROL_REVERSE, RTK_CONTROL_COUNT, .help = "play backwards"},
        {NULL, RTK_CONTROL_SLOWER, RTK_CONTROL_FASTER, .help = "speed"},
        {NULL, RTK_CONTROL_START, RTK_CONTROL_END, .help = "the first or last tick"},
        {NULL, RTK_CONTROL_RESUME, RTK_CONTROL_COUNT, .help = "start a new future here"},
        {NULL, RTK_CONTROL_BOOKMARK, RTK_CONTROL_COUNT, .help = "add or remove a bookmark"},
        {NULL, RTK_CONTROL_PREVIOUS_BOOKMARK, RTK_CONTROL_NEXT_BOOKMARK, .help = "go to a bookmark"},
        {NULL, RTK_CONTROL_PREVIOUS_BRANCH, RTK_CONTROL_NEXT_BRANCH, .help = "an older or newer branch"},
        {"wheel", .help = "scroll a list, or zoom time"},
        {"click", .help = "in a lane or the plot: go there"},
        {"", .help = ""},
        {"", .help = "While the game is not live:"},
        {"click", .help = "in the game: pick an entity"},
        {"Up  Down", .help = "select a field, and plot it"},
        {"", .key = RTK_KEY_W, .help = "why: go to its last change"},
        {"", .key = RTK_KEY_E, .help = "edit it; Enter records that"},
        {"", .key = RTK_KEY_F, .help = "find; Delete clears the text"},
        {"", .key = RTK_KEY_P, .help = "pin this tick, for Diff"},
        {"Tab  ", .key = RTK_KEY_H, .help = "the next page; this one"},
        {"Esc", .help = "stop typing or searching"}};
    const rtk_ui *ui = &overlay->ui;
    const rtk_key *keys = overlay->app->controls.keys;
    rtk_list list = rtk_ui_list(ui, box, RTK_COUNT(lines), &overlay->lines);
    for (size_t i = list.first; i < list.end; i++) {
        rtk_box row = rtk_ui_row(ui, &list, false, NULL);
        const rtk_box left =
            rtk_ui_take_left(ui, &row, lines[i].keys && !*lines[i].keys && !lines[i].key ? 0 : KEY_WIDTH);
        char buffers[2][8];
        rtk_ui_text(ui, left, RTK_ALIGN_LEFT, RTK_COLOR_ACCENT, lines[i].key ? "%s%s" : "%s  %s",
                    lines[i].keys ? lines[i].keys
                                  : rtk_key_name(&overlay->app->controls, keys[lines[i].first], buffers[0]),
                    lines[i].key ? rtk_key_name(&overlay->app->controls, lines[i].key, buffers[1])
                    : lines[i].keys || lines[i].second == RTK_CONTROL_COUNT
                        ? ""
                        : rtk_key_name(&overlay->app->controls, keys[lines[i].second], buffers[1]));
        rtk_ui_text(ui, row, RTK_ALIGN_LEFT, RTK_COLOR_TEXT, "%s", lines[i].help);
    }
}
