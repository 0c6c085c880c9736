/* A stretch of time laid along a row of pixels, and the marks on it. The bar and the overlay's time panel
 * share it. */
#ifndef RETICK_SRC_TRACK_H
#define RETICK_SRC_TRACK_H

#include <retick/branches.h>
#include <retick/math.h>

typedef struct {
    float left, width;  /* in pixels */
    double first, span; /* in ticks */
} rtk_track;

/* These two hold their result to the track. */
float rtk_track_x(const rtk_track *track, double tick);
double rtk_track_tick(const rtk_track *track, float x);
bool rtk_track_shows(const rtk_track *track, int64_t tick);

/* Walks over the active branch's events or bookmarks that the track shows, but only one in each `gap` pixels.
 * So drawing costs what the track is wide, however long the timeline is. Start with `from` at 0. */
bool rtk_track_next_event(const rtk_track *track, const rtk_timeline *timeline, float gap, int64_t *from,
                          float *x);
bool rtk_track_next_bookmark(const rtk_track *track, const rtk_timeline *timeline, float gap, int64_t *from,
                             float *x, rtk_bookmark *bookmark);

#endif
