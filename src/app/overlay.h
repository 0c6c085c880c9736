/* The debugger's overlay: a side panel and a time panel, beside the game. It exists only while it is open. */
#ifndef RETICK_SRC_OVERLAY_H
#define RETICK_SRC_OVERLAY_H

#include "app/app.h"
#include "app/ui.h"
#include "inspect/series.h"
#include "world/probe.h"

typedef enum { RTK_PAGE_STATE, RTK_PAGE_DIFF, RTK_PAGE_STATS, RTK_PAGE_HELP, RTK_PAGES } rtk_page;
typedef enum { RTK_FOCUS_NONE, RTK_FOCUS_FIND, RTK_FOCUS_VALUE } rtk_focus;

typedef struct {
    _Atomic int64_t ns; /* since the last frame that had a tick */
    double average_ns;
} rtk_timing;

struct rtk_overlay {
    rtk_app *app;
    rtk_timeline *timeline;
    const rtk_sim *sim;
    rtk_observer observer;
    rtk_ui ui;
    rtk_box side, time, game;
    rtk_page page;
    rtk_focus focus;
    char condition[RTK_PLACE_TEXT], value[RTK_VALUE_TEXT];
    rtk_error note; /* the last answer, or with a status the last complaint */

    rtk_place place; /* the selected row, and field if `has_field` */
    bool has_field;
    rtk_scroll regions, rows, fields, lines;
    rtk_bytes old_row; /* the selected row at the end of `old_tick`; empty if it was absent */
    int64_t old_tick;

    rtk_search *search;
    rtk_search_result result;
    bool is_why;

    /* The ticks in view, from the base. A `span` of 0 shows all. */
    double first, span;
    double followed; /* the current tick at the last frame */
    rtk_series series;

    rtk_snapshot pinned, view;
    rtk_time pinned_at;
    uint64_t listed_for; /* stands for the moment that `differences` are of */
    RTK_ARRAY(rtk_difference) differences;

    rtk_probe probe;
    RTK_ARRAY(rtk_timing) timings; /* by callable */
    int64_t timed_ticks;
};

/* The calls for the runner do nothing while it is closed. */
void rtk_overlay_open(rtk_app *app);
void rtk_overlay_close(rtk_app *app);
/* True if the input was for the overlay. */
bool rtk_overlay_handle(rtk_overlay *overlay, const rtk_input *input);
/* Works on a search. True if that has the frame's time. */
bool rtk_overlay_search(rtk_overlay *overlay);
/* Gives what is left of `room` for the game. */
rtk_box rtk_overlay_layout(rtk_overlay *overlay, rtk_box room);
void rtk_overlay_draw(rtk_overlay *overlay);
/* After drawing: simulates what the panels lack. */
void rtk_overlay_catch_up(rtk_overlay *overlay);
void rtk_overlay_find(rtk_overlay *overlay, const char *condition, bool last);

/* Between its parts. */
void rtk_overlay_select(rtk_overlay *overlay, rtk_place place, bool has_field);
void rtk_overlay_select_text(rtk_overlay *overlay, const char *text);
void rtk_overlay_focus(rtk_overlay *overlay, rtk_focus focus);
void rtk_overlay_why(rtk_overlay *overlay);
void rtk_overlay_edit(rtk_overlay *overlay);
void rtk_overlay_pin(rtk_overlay *overlay);
void rtk_overlay_step_field(rtk_overlay *overlay, int direction);
/* Also selects the entity at a click. */
void rtk_overlay_draw_marker(rtk_overlay *overlay);
void rtk_overlay_draw_state(rtk_overlay *overlay, rtk_box box);
void rtk_overlay_draw_diff(rtk_overlay *overlay, rtk_box box);
void rtk_overlay_draw_stats(rtk_overlay *overlay, rtk_box box);
void rtk_overlay_draw_help(rtk_overlay *overlay, rtk_box box);
void rtk_overlay_draw_time(rtk_overlay *overlay);
/* In units. */
float rtk_overlay_time_height(const rtk_overlay *overlay);
bool rtk_overlay_start_timing(rtk_overlay *overlay);

#endif
