#include "debugger/selection.h"

#include "inspect/handles.h"
#include "state/compare.h"
#include "state/leaves.h"
#include "state/regions.h"
#include "timeline/operations.h"

static rtk_region selected_region(const rtk_selection *selection) {
    return rtk_sim_region(selection->sim, selection->place.region);
}

static void choose(rtk_selection *selection, rtk_place place, bool has_field) {
    const rtk_place *old = &selection->place;
    const bool is_same_row = rtk_places_share_row(old, &place);
    if (is_same_row && has_field && selection->has_field && old->offset == place.offset &&
        old->text_size == place.text_size)
        return;

    if (!is_same_row || !selection->old_row.count) rtk_selection_forget_row(selection);
    selection->place = place;
    selection->has_field = has_field;
    rtk_series_stop(&selection->series);
    if (has_field) rtk_series_start(&selection->series, selection->timeline, place);
}

/* The largest kind is the likeliest to be wanted. */
static uint32_t largest_region(const rtk_sim *sim) {
    uint32_t largest = 0;
    for (uint32_t i = 0; i < rtk_sim_own_region_count(sim); i++) {
        const rtk_region region = rtk_sim_region(sim, i);
        if (!region.constant && !rtk_region_is_bookkeeping(&region) &&
            region.size > rtk_sim_region(sim, largest).size)
            largest = i;
    }
    return largest;
}

void rtk_selection_init(rtk_selection *selection, rtk_timeline *timeline, const rtk_allocator *allocator) {
    selection->timeline = timeline;
    selection->sim = rtk_timeline_sim(timeline);
    selection->allocator = allocator;
    selection->progress.state.allocator = *allocator;
    selection->place = rtk_place_in(selection->sim, largest_region(selection->sim));
    rtk_place_bind(selection->sim, &selection->place, 0);
    rtk_selection_forget_row(selection);
}

void rtk_selection_free(rtk_selection *selection) {
    rtk_series_stop(&selection->series);
    rtk_snapshot_free(&selection->progress.state);
    rtk_array_free(selection->allocator, &selection->old_row);
}

void rtk_select_row(rtk_selection *selection, uint32_t region, size_t row) {
    const bool is_same_region = region == selection->place.region;
    rtk_place place = is_same_region ? selection->place : rtk_place_in(selection->sim, region);
    rtk_place_bind(selection->sim, &place, row);
    choose(selection, place, is_same_region && selection->has_field);
    selection->is_row_news = true;
}

void rtk_select_entry(rtk_selection *selection, rtk_field_entry entry) {
    choose(selection, rtk_place_with_entry(selection->place, entry), true);
}

void rtk_select_place(rtk_selection *selection, rtk_place place, bool has_field) {
    rtk_place_find(selection->sim, &place);
    choose(selection, place, has_field);
    selection->is_row_news = selection->is_field_news = true;
}

void rtk_selection_follow(rtk_selection *selection, rtk_place target) {
    assert(selection->has_field);
    rtk_place *way = selection->way_back;
    if (selection->way_back_count == RTK_LONGEST_WAY_BACK)
        memmove(way, way + 1, --selection->way_back_count * sizeof *way);
    way[selection->way_back_count++] = selection->place;
    rtk_select_place(selection, target, false);
}

void rtk_selection_go_back(rtk_selection *selection) {
    if (selection->way_back_count)
        rtk_select_place(selection, selection->way_back[--selection->way_back_count], true);
}

static size_t field_count(const rtk_selection *selection) {
    const rtk_region region = selected_region(selection);
    return rtk_type_is_opaque(region.type) ? region.size : rtk_type_entry_count(region.type);
}

static size_t field_index(const rtk_selection *selection) {
    const rtk_type *type = selected_region(selection).type;
    size_t index;
    RTK_BISECT(index, field_count(selection), rtk_type_entry(type, index).offset < selection->place.offset);
    return index;
}

void rtk_select_next_field(rtk_selection *selection, int steps) {
    const int64_t last = (int64_t)field_count(selection) - 1,
                  wanted = selection->has_field ? (int64_t)field_index(selection) + steps : 0;
    if (last < 0) return;
    rtk_select_entry(selection,
                     rtk_type_entry(selected_region(selection).type, (size_t)RTK_CLAMP(wanted, 0, last)));
    selection->is_field_news = true;
}

bool rtk_selection_check_field(const rtk_selection *selection, rtk_error *error) {
    return selection->has_field || rtk_fail(error, RTK_ERROR_ARGUMENT, "Select a field first.");
}

bool rtk_select_text(rtk_selection *selection, const char *text) {
    rtk_place place;
    if (!rtk_place_parse(selection->sim, &text, &place, NULL)) return false;
    selection->is_row_news = rtk_place_row(selection->sim, &place) != NULL;
    selection->is_field_news = true;
    choose(selection, place, true);
    return true;
}

bool rtk_selection_has_changed(rtk_selection *selection, const rtk_node *node) {
    /* A closed array may be a whole map, which is too much to compare in each frame. */
    enum { LARGEST_COMPARED = 64 << 10 };
    if (selection->old_tick != rtk_timeline_tick(selection->timeline) - 1 || node->size > LARGEST_COMPARED)
        return false;

    const uint8_t *row = rtk_place_find(selection->sim, &selection->place);
    const bool was_present = node->offset + node->size <= selection->old_row.count;
    if (!row || !was_present) return (row != NULL) != was_present;
    return rtk_first_difference(selected_region(selection).type, node->offset, row + node->offset,
                                selection->old_row.items + node->offset, node->size) < node->size;
}

void rtk_selection_forget_row(rtk_selection *selection) {
    selection->old_tick = INT64_MIN;
    selection->progress.tick = -1;
}

void rtk_selection_remember_row(rtk_selection *selection) {
    rtk_selection_forget_row(selection);
    if (!rtk_sim_before_capture(selection->sim, NULL)) return;

    const rtk_region region = selected_region(selection);
    const uint8_t *row = rtk_place_find(selection->sim, &selection->place);
    selection->old_row.count = 0;
    if (!row || rtk_bytes_append(selection->allocator, &selection->old_row, row, rtk_row_size(&region)))
        selection->old_tick = rtk_timeline_tick(selection->timeline);
}

static bool approach(rtk_selection *selection, int64_t wanted, int64_t ns, rtk_error *error) {
    rtk_timeline *timeline = selection->timeline;
    rtk_waypoint *progress = &selection->progress;
    const bool can_go_on = progress->tick >= 0 && progress->tick <= wanted;
    if (can_go_on && !rtk_waypoint_restore(progress, timeline, error)) return false;
    if (!rtk_timeline_visit(timeline, wanted, ns, error)) return false;

    if (rtk_timeline_tick(timeline) == wanted) {
        rtk_selection_remember_row(selection);
        return true;
    }
    const bool is_kept = rtk_waypoint_capture(progress, timeline, error);
    if (!is_kept) progress->tick = -1;
    return is_kept;
}

bool rtk_selection_look_back(rtk_selection *selection, int64_t ns, rtk_error *error) {
    rtk_timeline *timeline = selection->timeline;
    const int64_t wanted = rtk_timeline_tick(timeline) - 1;
    if (wanted < rtk_timeline_base(timeline) || selection->old_tick == wanted || ns <= 0) return true;

    rtk_detour detour;
    return rtk_detour_begin(&detour, timeline, error) &&
           rtk_detour_end(&detour, approach(selection, wanted, ns, error), error);
}
