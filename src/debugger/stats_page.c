#include "debugger/stats_page.h"

#include "base/support.h"
#include "controls/match_news.h"
#include "player/attachment.h"
#include "state/number.h"
#include "state/regions.h"

#include <stdarg.h>
#include <stdio.h>

#define KIB 1024.0
#define MIB (KIB * KIB)

/* A name and a figure, over a bar that fills `share` of the row. */
RTK_PRINTF_(5, 6)
static void draw_figure(const rtk_ui *ui, rtk_box row, const char *name, double share, const char *format,
                        ...) {
    char figure[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(figure, sizeof figure, format, arguments);
    va_end(arguments);

    rtk_box bar = rtk_ui_inset(ui, row, 0, 2);
    bar.high.x = rtk_lerp(bar.low.x, bar.high.x, rtk_clamp((float)share, 0, 1));
    rtk_canvas_box(ui->canvas, bar, 0, RTK_COLOR_SELECTED);

    row = rtk_ui_inset(ui, row, 4, 0);
    rtk_ui_text(ui, rtk_ui_take_right(ui, &row, rtk_ui_width(ui, figure)), RTK_ALIGN_RIGHT, RTK_COLOR_TEXT,
                "%s", figure);
    rtk_ui_text(ui, row, RTK_ALIGN_LEFT, RTK_COLOR_TEXT, "%s", name);
}

static rtk_box next_row(const rtk_ui *ui, rtk_box *box) { return rtk_ui_take_top(ui, box, RTK_UI_ROW); }

static void draw_heading(const rtk_ui *ui, rtk_box *box, const char *text) {
    rtk_ui_text(ui, rtk_ui_take_top(ui, box, RTK_UI_BUTTON_ROW), RTK_ALIGN_LEFT, RTK_COLOR_ACCENT, "%s",
                text);
}

/* The players, and the host. Their bars, and those of the match, are full at half a second. */
static void draw_peers(const rtk_ui *ui, rtk_box *box, const rtk_player *player) {
    rtk_peer peers[RTK_MAX_PEERS];
    const uint32_t count = rtk_player_get_peers(player, peers);
    uint32_t spectators = 0;
    for (const rtk_peer *peer = peers; peer < peers + count; peer++) {
        spectators += peer->seat < 0;
        if (peer->seat < 0 && !peer->is_host) continue;

        const rtk_news title = rtk_peer_title(peer), condition = rtk_peer_condition(peer);
        if (*condition.text)
            draw_figure(ui, next_row(ui, box), title.text, 0, "%s", condition.text);
        else
            draw_figure(ui, next_row(ui, box), title.text, 2.0 * (double)peer->ping_ns / (double)RTK_SECOND,
                        "%d ms", (int)(peer->ping_ns / RTK_MILLISECOND));
    }
    if (spectators) draw_figure(ui, next_row(ui, box), "spectators", 0, "%" PRIu32, spectators);
}

static void draw_match(const rtk_ui *ui, rtk_box *box, const rtk_session_stats *match, uint32_t tick_rate) {
    draw_heading(ui, box, "Match");
    draw_figure(ui, next_row(ui, box), "ping", 2.0 * (double)match->ping_ns / (double)RTK_SECOND, "%d ms",
                (int)(match->ping_ns / RTK_MILLISECOND));
    draw_figure(ui, next_row(ui, box), "input delay", 2.0 * match->input_delay / tick_rate,
                "%" PRIu32 " ticks", match->input_delay);
    draw_figure(ui, next_row(ui, box), "deepest rollback", 2.0 * match->rollback / tick_rate,
                "%" PRIu32 " ticks", match->rollback);
    draw_figure(ui, next_row(ui, box), "bytes a second", 0, "%" PRIu32 " out, %" PRIu32 " in",
                match->sent_per_second, match->received_per_second);
}

static void draw_heap(const rtk_ui *ui, rtk_box *box, rtk_heap *heap) {
    size_t used, reserve;
    rtk_local_of(heap)->measure(heap, &used, &reserve);
    draw_figure(ui, next_row(ui, box), "heap", (double)used / (double)reserve, "%s of %s MiB",
                rtk_real_fixed((double)used / MIB, 1).text, rtk_real_fixed((double)reserve / MIB, 1).text);
}

static void draw_history(const rtk_ui *ui, rtk_box *box, const rtk_timeline *timeline, uint32_t tick_rate) {
    const rtk_sim *sim = rtk_timeline_sim(timeline);
    const rtk_timeline_stats stats = rtk_timeline_get_stats(timeline);
    const double cached = (double)stats.cache_bytes, budget = (double)stats.budget,
                 tick_ns = (double)stats.tick_ns;
    draw_heading(ui, box, "History");
    draw_figure(ui, next_row(ui, box), "checkpoints", cached / budget, "%s of %.0f MiB",
                rtk_real_fixed(cached / MIB, 1).text, budget / MIB);
    draw_figure(ui, next_row(ui, box), "log", 0, "%zu events, %s KiB",
                rtk_timeline_events_before(timeline, INT64_MAX),
                rtk_real_fixed((double)stats.log_bytes / KIB, 1).text);
    draw_figure(ui, next_row(ui, box), "state", 0, "%s KiB",
                rtk_real_fixed((double)rtk_sim_size(sim) / KIB, 1).text);
    if (sim->heap) draw_heap(ui, box, sim->heap);
    draw_figure(ui, next_row(ui, box), "a tick", tick_ns * tick_rate / (double)RTK_SECOND, "%s ms",
                rtk_real_fixed(tick_ns / (double)RTK_MILLISECOND, 3).text);
}

void rtk_stats_page_draw(rtk_profile_panel *profile, const rtk_ui *ui, rtk_box box, rtk_player *player) {
    const rtk_player_status status = rtk_player_get_status(player);
    if (status.match) {
        draw_match(ui, &box, status.match, status.tick_rate);
        draw_peers(ui, &box, player);
    }
    draw_history(ui, &box, rtk_player_timeline(player), status.tick_rate);
    rtk_profile_panel_draw(profile, ui, box, player);
}
