/* The row and the field that the user is looking at, with what the row was a tick ago and a plot of the
 * field. */
#ifndef RETICK_SRC_SELECTION_H
#define RETICK_SRC_SELECTION_H

#include "inspect/series.h"
#include "state/leaves.h"

enum { RTK_LONGEST_WAY_BACK = 32 };

typedef struct {
    rtk_timeline *timeline;
    const rtk_sim *sim;
    const rtk_allocator *allocator;

    rtk_place place; /* the row, and the field if `has_field` */
    bool has_field;
    /* Set when the choice was not made in their lists, which clear these as they scroll to it. */
    bool is_row_news, is_field_news;

    /* The handles that were followed to get here, the latest last. */
    rtk_place way_back[RTK_LONGEST_WAY_BACK];
    size_t way_back_count;

    rtk_bytes old_row; /* the row at the end of `old_tick`; empty if it was absent */
    int64_t old_tick;
    rtk_waypoint progress; /* how far looking back has got, if its tick is not -1 */
    rtk_series series;     /* runs while there is a field */
} rtk_selection;

/* It must stay in place. It starts at the first row of the largest region. */
void rtk_selection_init(rtk_selection *selection, rtk_timeline *timeline, const rtk_allocator *allocator);
void rtk_selection_free(rtk_selection *selection);

/* The same field stays selected if the region is the same. */
void rtk_select_row(rtk_selection *selection, uint32_t region, size_t row);
void rtk_select_entry(rtk_selection *selection, rtk_field_entry entry);
/* Its row, and its field if `has_field`. The lists scroll to it. */
void rtk_select_place(rtk_selection *selection, rtk_place place, bool has_field);
/* Selects the row that the selected handle is of, and remembers the way back. */
void rtk_selection_follow(rtk_selection *selection, rtk_place target);
void rtk_selection_go_back(rtk_selection *selection);
/* Moves by so many fields, or to the first if there is none yet. */
void rtk_select_next_field(rtk_selection *selection, int steps);
/* False, with no change, if the text does not begin with a place. */
bool rtk_select_text(rtk_selection *selection, const char *text);

/* Fails, with words for the user, if no field is selected. */
bool rtk_selection_check_field(const rtk_selection *selection, rtk_error *error);

/* Whether the last tick changed anything in this node of the row. False too while that is not known. */
bool rtk_selection_has_changed(rtk_selection *selection, const rtk_node *node);

/* Keeps the row as it is now, for the next tick to be compared with. */
void rtk_selection_remember_row(rtk_selection *selection);
/* The past has changed. */
void rtk_selection_forget_row(rtk_selection *selection);
/* If the row of a tick ago is not known, spends about `ns` on the way there, and comes back. The next call
 * goes on from where this one stopped. */
bool rtk_selection_look_back(rtk_selection *selection, int64_t ns, rtk_error *error);

#endif
