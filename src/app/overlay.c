/* The overlay's life, its input, and what it asks of the timeline. */
#include "app/overlay.h"

#include "app/bar.h"
#include "state/regions.h"

#include <stdio.h>

enum { SIDE_WIDTH = 410, LEAST_WIDTH = 820, LEAST_HEIGHT = 560, LINE = 26, NOTE_HEIGHT = 76 };
#define SEARCH_NS (25 * RTK_MILLISECOND)
#define CATCH_UP_NS (8 * RTK_MILLISECOND)

static void remember_row(void *user) {
    rtk_overlay *overlay = user;
    const uint8_t *row =
        rtk_sim_before_capture(overlay->sim, NULL) ? rtk_place_row(overlay->sim, &overlay->place) : NULL;
    const rtk_region region = rtk_sim_region(overlay->sim, overlay->place.region);
    overlay->old_row.count = 0;
    const bool kept = !row || rtk_bytes_append(&overlay->app->desc.allocator, &overlay->old_row, row,
                                               rtk_row_size(&region));
    overlay->old_tick = kept ? overlay->timeline->at.tick : INT64_MIN;
}

static void leaving(void *user) {
    rtk_overlay *overlay = user;
    overlay->timed_ticks++;
    if (rtk_controls_motion(&overlay->app->controls) == RTK_FORWARD && !overlay->timeline->detours)
        remember_row(overlay);
}

static void stop_search(rtk_overlay *overlay) {
    rtk_search_destroy(overlay->search);
    overlay->search = NULL;
}

static void changed(void *user, const rtk_operation *operation, int64_t reached) {
    (void)reached;
    rtk_overlay *overlay = user;
    if (operation->type > RTK_OP_SWITCH) return;
    if (operation->type == RTK_OP_SWITCH || operation->tick <= overlay->old_tick)
        overlay->old_tick = INT64_MIN;
    stop_search(overlay);
}

void rtk_overlay_open(rtk_app *app) {
    if (app->overlay) return;
    const rtk_allocator *allocator = &app->desc.allocator;
    rtk_overlay *overlay = app->overlay = rtk_allocate_zeroed(allocator, sizeof *overlay);
    if (!overlay) {
        rtk_fail_memory(rtk_run_error(&app->run), "the overlay");
        return;
    }
    overlay->app = app;
    overlay->timeline = app->run.timeline;
    overlay->sim = rtk_timeline_sim(overlay->timeline);
    overlay->pinned.allocator = overlay->view.allocator = *allocator;
    overlay->observer = (rtk_observer){.changed = changed, .leaving = leaving, .user = overlay};
    rtk_log_observe(&overlay->timeline->log, &overlay->observer);
    /* The largest kind is the likeliest to be wanted. */
    uint32_t largest = 0;
    for (uint32_t i = 0; i < rtk_sim_region_count(overlay->sim); i++) {
        const rtk_region region = rtk_sim_region(overlay->sim, i);
        if (!region.constant && !rtk_region_is_bookkeeping(&region) &&
            region.size > rtk_sim_region(overlay->sim, largest).size)
            largest = i;
    }
    rtk_place place = rtk_place_in(overlay->sim, largest);
    rtk_place_bind(overlay->sim, &place, 0);
    rtk_overlay_select(overlay, place, false);
    if (!rtk_overlay_start_timing(overlay)) rtk_fail_memory(rtk_run_error(&app->run), "the overlay");
}

void rtk_overlay_close(rtk_app *app) {
    rtk_overlay *overlay = app->overlay;
    const rtk_allocator *allocator = &app->desc.allocator;
    if (!overlay) return;
    rtk_overlay_focus(overlay, RTK_FOCUS_NONE);
    if (rtk_world_of(overlay->sim)) rtk_world_of(overlay->sim)->probe = NULL;
    rtk_log_forget_observer(&overlay->timeline->log, &overlay->observer);
    stop_search(overlay);
    rtk_series_stop(&overlay->series);
    rtk_snapshot_free(&overlay->pinned);
    rtk_snapshot_free(&overlay->view);
    rtk_array_free(allocator, &overlay->old_row);
    rtk_array_free(allocator, &overlay->differences);
    rtk_array_free(allocator, &overlay->timings);
    rtk_free(allocator, overlay, sizeof *overlay);
    app->overlay = NULL;
}

void rtk_overlay_focus(rtk_overlay *overlay, rtk_focus focus) {
    const bool has_changed = !focus != !overlay->focus;
    overlay->focus = focus;
    if (has_changed) rtk_app_ask_for_text(overlay->app);
}

void rtk_overlay_select(rtk_overlay *overlay, rtk_place place, bool has_field) {
    const rtk_place *old = &overlay->place;
    const bool same_row =
        old->region == place.region && old->row == place.row && rtk_place_is_of(old, place.entity);
    if (same_row && has_field && overlay->has_field && old->offset == place.offset) return;
    if (!same_row || !overlay->old_row.count) overlay->old_tick = INT64_MIN;
    overlay->place = place;
    overlay->has_field = has_field;
    if (overlay->focus == RTK_FOCUS_VALUE) rtk_overlay_focus(overlay, RTK_FOCUS_NONE);
    rtk_series_stop(&overlay->series);
    if (has_field) rtk_series_start(&overlay->series, overlay->timeline, place);
}

void rtk_overlay_select_text(rtk_overlay *overlay, const char *text) {
    rtk_place place;
    if (!rtk_place_parse(overlay->sim, &text, &place, NULL)) return;
    const bool is_there = rtk_place_row(overlay->sim, &place) != NULL;
    rtk_overlay_select(overlay, place, true);
    overlay->page = RTK_PAGE_STATE;
    overlay->rows.reveal = is_there ? place.row + 1 : 0;
    rtk_overlay_step_field(overlay, 0);
}

static bool may_travel(rtk_overlay *overlay) {
    return !overlay->app->controls.is_locked ||
           rtk_fail(&overlay->note, RTK_ERROR_MISUSE, "Travel and editing are off during a match.");
}

static void start_search(rtk_overlay *overlay, rtk_search_desc desc) {
    stop_search(overlay);
    if (!may_travel(overlay) ||
        !rtk_search_create(overlay->timeline, &desc, &overlay->search, &overlay->note))
        return;
    rtk_controls_seek(&overlay->app->controls, rtk_timeline_tick(overlay->timeline));
    overlay->app->controls.target = RTK_NO_TARGET;
    overlay->result = (rtk_search_result){0};
    overlay->is_why = desc.why != NULL;
}

void rtk_overlay_find(rtk_overlay *overlay, const char *condition, bool last) {
    if (!overlay) return;
    if (condition != overlay->condition)
        snprintf(overlay->condition, sizeof overlay->condition, "%s", condition);
    start_search(overlay, (rtk_search_desc){.condition = condition, .last = last});
}

static bool has_field(rtk_overlay *overlay) {
    return overlay->has_field || rtk_fail(&overlay->note, RTK_ERROR_ARGUMENT, "Select a field first.");
}

void rtk_overlay_why(rtk_overlay *overlay) {
    char place[RTK_PLACE_TEXT];
    rtk_place_text(overlay->sim, &overlay->place, place);
    if (has_field(overlay)) start_search(overlay, (rtk_search_desc){.why = place});
}

void rtk_overlay_edit(rtk_overlay *overlay) {
    if (!has_field(overlay) || !may_travel(overlay)) return;
    rtk_controls_play(&overlay->app->controls, RTK_STILL);
    overlay->value[0] = 0;
    overlay->page = RTK_PAGE_STATE;
    rtk_overlay_focus(overlay, RTK_FOCUS_VALUE);
}

static void set_value(rtk_overlay *overlay) {
    char place[RTK_PLACE_TEXT];
    rtk_place_text(overlay->sim, &overlay->place, place);
    const bool is_final = overlay->timeline->at.tick <= rtk_log_active(&overlay->timeline->log)->final;
    if ((is_final && !rtk_run_resume(&overlay->app->run)) ||
        !rtk_timeline_set(overlay->timeline, place, overlay->value, &overlay->note))
        return;
    rtk_controls_take_over(&overlay->app->controls);
    rtk_fail(&overlay->note, RTK_OK, "Set %s to %s, as an event at tick %" PRId64 ".", place, overlay->value,
             rtk_timeline_tick(overlay->timeline));
}

static void tell_result(rtk_overlay *overlay) {
    const rtk_search_result *result = &overlay->result;
    if (overlay->is_why && result->found)
        rtk_fail(&overlay->note, RTK_OK, "At tick %" PRId64 ", %s went from %s to %s by %s.", result->tick,
                 result->place, result->cause.before, result->cause.after,
                 result->cause.type ? result->cause.text : "something that did not happen again");
    else if (overlay->is_why)
        rtk_fail(&overlay->note, RTK_OK, "%s has not changed since the start.", result->place);
    else if (result->found)
        rtk_fail(&overlay->note, RTK_OK, "It holds at tick %" PRId64 "%s%s.", result->tick,
                 *result->place ? ", for " : "", result->place);
    else
        rtk_fail(&overlay->note, RTK_OK, "It holds at no tick of this branch.");
    if (result->found) rtk_overlay_select_text(overlay, result->place);
}

bool rtk_overlay_search(rtk_overlay *overlay) {
    if (!overlay || !overlay->search) return false;
    rtk_app *app = overlay->app;
    if (app->controls.target != RTK_NO_TARGET || rtk_controls_motion(&app->controls) != RTK_STILL) {
        stop_search(overlay);
        return false;
    }
    if (app->left_at == RTK_UNSET) app->left_at = rtk_timeline_tick(overlay->timeline);
    const bool fine = rtk_search_run(overlay->search, SEARCH_NS, &overlay->result, &overlay->note);
    if (!fine || overlay->result.done) stop_search(overlay);
    if (fine && overlay->result.done) tell_result(overlay);
    return true;
}

static void type(rtk_overlay *overlay, const rtk_input *input) {
    const bool is_find = overlay->focus == RTK_FOCUS_FIND;
    char *text = is_find ? overlay->condition : overlay->value;
    size_t length = strlen(text);
    if (input->type == RTK_INPUT_TEXT)
        snprintf(text + length, (is_find ? sizeof overlay->condition : sizeof overlay->value) - length, "%s",
                 input->text);
    if (input->type != RTK_INPUT_KEY || !input->down) return;
    while (input->key == RTK_KEY_BACKSPACE && length && (text[--length] & 0xc0) == 0x80) continue;
    text[input->key == RTK_KEY_DELETE ? 0 : length] = 0;
    if (input->key == RTK_KEY_ENTER || input->key == RTK_KEY_ESCAPE)
        rtk_overlay_focus(overlay, RTK_FOCUS_NONE);
    if (input->key == RTK_KEY_ENTER && is_find) rtk_overlay_find(overlay, text, false);
    if (input->key == RTK_KEY_ENTER && !is_find) set_value(overlay);
}

/* A text field gets its focus as the key comes up, or that key's letter would be its first. */
static bool press(rtk_overlay *overlay, const rtk_input *input) {
    const bool is_press = input->down && !input->repeat;
    switch (input->key) {
    case RTK_KEY_UP:
    case RTK_KEY_DOWN:
        if (input->down) rtk_overlay_step_field(overlay, input->key == RTK_KEY_UP ? -1 : 1);
        return true;
    case RTK_KEY_F:
        if (!input->down) rtk_overlay_focus(overlay, RTK_FOCUS_FIND);
        return true;
    case RTK_KEY_E:
        if (!input->down) rtk_overlay_edit(overlay);
        return true;
    case RTK_KEY_W:
        if (is_press) rtk_overlay_why(overlay);
        return true;
    case RTK_KEY_P:
        if (is_press) rtk_overlay_pin(overlay);
        return true;
    case RTK_KEY_TAB:
    case RTK_KEY_H:
        if (is_press)
            overlay->page = input->key == RTK_KEY_H ? RTK_PAGE_HELP : (overlay->page + 1) % RTK_PAGES;
        return true;
    case RTK_KEY_ESCAPE: stop_search(overlay); return true;
    default: return false;
    }
}

bool rtk_overlay_handle(rtk_overlay *overlay, const rtk_input *input) {
    if (!overlay) return false;
    rtk_ui *ui = &overlay->ui;
    rtk_controls *controls = &overlay->app->controls;
    if (input->type == RTK_INPUT_WHEEL) ui->wheel += input->wheel;
    if (input->type == RTK_INPUT_KEY && input->key == RTK_KEY_MOUSE_LEFT) {
        const bool is_ours = rtk_box_contains(overlay->side, input->pointer) ||
                             rtk_box_contains(overlay->time, input->pointer) ||
                             (rtk_box_contains(overlay->game, input->pointer) &&
                              (!rtk_controls_are_live(controls) || overlay->app->match.player < 0));
        ui->is_held = input->down && is_ours;
        if (!ui->is_held) return false;
        ui->clicked = true;
        ui->click = controls->pointer = input->pointer;
        rtk_overlay_focus(overlay, RTK_FOCUS_NONE);
        return true;
    }
    if (overlay->focus && (input->type == RTK_INPUT_TEXT || input->type == RTK_INPUT_KEY)) {
        type(overlay, input);
        return input->type == RTK_INPUT_TEXT || input->key != controls->keys[RTK_CONTROL_INSPECT];
    }
    /* In live play the keys are the game's. */
    return input->type == RTK_INPUT_WHEEL ||
           (input->type == RTK_INPUT_KEY && !rtk_controls_are_live(controls) && press(overlay, input));
}

rtk_box rtk_overlay_layout(rtk_overlay *overlay, rtk_box room) {
    if (!overlay) return room;
    const rtk_surface *surface = &overlay->app->controls.surface;
    overlay->ui.unit =
        rtk_maxf(0.1f, rtk_minf(rtk_bar_wanted_unit(surface),
                                rtk_minf(surface->size.x / LEAST_WIDTH, surface->size.y / LEAST_HEIGHT)));
    overlay->side = rtk_ui_take_right(&overlay->ui, &room, SIDE_WIDTH);
    overlay->time = rtk_ui_take_bottom(&overlay->ui, &room, rtk_overlay_time_height(overlay));
    return overlay->game = room;
}

static void draw_find(rtk_overlay *overlay, rtk_box row) {
    const rtk_ui *ui = &overlay->ui;
    rtk_box buttons = rtk_ui_take_right(ui, &row, rtk_ui_width(ui, 5) + rtk_ui_width(ui, 4));
    if (rtk_ui_field(ui, row, overlay->condition, "Find, as in Kind.field > 9",
                     overlay->focus == RTK_FOCUS_FIND))
        rtk_overlay_focus(overlay, RTK_FOCUS_FIND);
    if (rtk_ui_button(ui, &buttons, "First", false)) rtk_overlay_find(overlay, overlay->condition, false);
    if (rtk_ui_button(ui, &buttons, "Last", false)) rtk_overlay_find(overlay, overlay->condition, true);
}

static void draw_note(const rtk_overlay *overlay, rtk_box box) {
    const rtk_ui *ui = &overlay->ui;
    rtk_ui_take_top(ui, &box, RTK_UI_GAP);
    if (!overlay->search) {
        rtk_ui_paragraph(ui, &box, overlay->note.status == RTK_OK ? RTK_COLOR_BOOKMARK : RTK_COLOR_LIVE,
                         overlay->note.message);
        return;
    }
    rtk_ui_text(ui, rtk_ui_take_top(ui, &box, RTK_UI_ROW), RTK_ALIGN_LEFT, RTK_COLOR_TEXT,
                "Searching: %.0f%%. Esc stops.", (double)(100 * overlay->result.progress));
    rtk_box track = rtk_ui_take_top(ui, &box, 4);
    rtk_canvas_box(ui->canvas, track, 0, RTK_COLOR_RAISED);
    track.high.x = rtk_lerp(track.low.x, track.high.x, overlay->result.progress);
    rtk_canvas_box(ui->canvas, track, 0, RTK_COLOR_ACCENT);
}

void rtk_overlay_draw(rtk_overlay *overlay) {
    static const char *const names[RTK_PAGES] = {"State", "Diff", "Stats", "Help"};
    static void (*const pages[RTK_PAGES])(rtk_overlay *, rtk_box) = {
        rtk_overlay_draw_state, rtk_overlay_draw_diff, rtk_overlay_draw_stats, rtk_overlay_draw_help};
    if (!overlay || !rtk_sim_before_capture(overlay->sim, rtk_run_error(&overlay->app->run))) return;
    rtk_ui *ui = &overlay->ui;
    ui->canvas = overlay->app->canvas;
    ui->pointer = overlay->app->controls.pointer;
    rtk_overlay_draw_marker(overlay);
    rtk_overlay_draw_time(overlay);
    rtk_canvas_box(ui->canvas, overlay->side, 0, RTK_COLOR_PANEL);
    rtk_box box = overlay->side;
    rtk_canvas_box(ui->canvas, rtk_ui_take_left(ui, &box, 1), 0, RTK_COLOR_RAISED);
    box = rtk_ui_inset(ui, box, RTK_UI_GAP, RTK_UI_GAP / 2.0f);
    rtk_box tabs = rtk_ui_take_top(ui, &box, LINE);
    for (rtk_page page = 0; page < RTK_PAGES; page++)
        if (rtk_ui_button(ui, &tabs, names[page], page == overlay->page)) overlay->page = page;
    draw_find(overlay, rtk_ui_take_top(ui, &box, LINE));
    rtk_ui_take_top(ui, &box, RTK_UI_GAP / 2.0f);
    const rtk_box note = rtk_ui_take_bottom(ui, &box, overlay->page == RTK_PAGE_HELP ? 0 : NOTE_HEIGHT);
    pages[overlay->page](overlay, box);
    draw_note(overlay, note);
    ui->clicked = false;
    ui->wheel = 0;
}

static void look_one_tick_back(rtk_overlay *overlay) {
    rtk_timeline *timeline = overlay->timeline;
    const int64_t wanted = timeline->at.tick - 1;
    rtk_error *error = rtk_run_error(&overlay->app->run);
    rtk_detour detour;
    if (wanted < 0 || overlay->old_tick == wanted || !rtk_detour_begin(&detour, timeline, error)) return;
    const bool fine = rtk_timeline_travel(timeline, wanted, CATCH_UP_NS, error);
    if (fine && timeline->at.tick == wanted) remember_row(overlay);
    rtk_detour_end(&detour, fine, error);
}

void rtk_overlay_catch_up(rtk_overlay *overlay) {
    if (!overlay || overlay->search || overlay->app->controls.target != RTK_NO_TARGET ||
        overlay->app->controls.is_locked)
        return;
    const bool is_still = rtk_controls_motion(&overlay->app->controls) == RTK_STILL;
    if (is_still && overlay->page == RTK_PAGE_STATE) look_one_tick_back(overlay);
    if (overlay->series.timeline)
        rtk_series_fill(&overlay->series, (int64_t)overlay->first,
                        overlay->span > 0 ? (int64_t)(overlay->first + overlay->span) + 1 : INT64_MAX,
                        is_still ? 2 * CATCH_UP_NS : CATCH_UP_NS / 4, rtk_run_error(&overlay->app->run));
}
