#include "controls/track.h"

#include "base/support.h"

float rtk_track_x(const rtk_track *track, double tick) {
    const float share = track->span > 0 ? (float)((tick - track->first) / track->span) : 1;
    return track->left + track->width * rtk_clamp(share, 0, 1);
}

double rtk_track_tick(const rtk_track *track, float x) {
    return track->first + track->span * (double)rtk_clamp((x - track->left) / track->width, 0, 1);
}

bool rtk_track_shows(const rtk_track *track, int64_t tick) {
    return (double)tick >= track->first && (double)tick <= track->first + track->span;
}

static int64_t first_shown(const rtk_track *track, int64_t from) {
    return RTK_MAX(from, (int64_t)ceil(track->first));
}

/* False if the mark lies beyond the track. */
static bool place_mark(const rtk_track *track, int64_t tick, float gap, int64_t *from, float *x) {
    *x = rtk_track_x(track, (double)tick);
    *from = RTK_MAX(tick + 1, (int64_t)rtk_track_tick(track, *x + gap));
    return rtk_track_shows(track, tick);
}

bool rtk_track_next_event(const rtk_track *track, const rtk_timeline *timeline, float gap, int64_t *from,
                          float *x) {
    rtk_event event;
    int64_t tick;
    return rtk_timeline_event(timeline, rtk_timeline_events_before(timeline, first_shown(track, *from)),
                              &event, &tick) &&
           place_mark(track, tick, gap, from, x);
}

bool rtk_track_next_bookmark(const rtk_track *track, const rtk_timeline *timeline, float gap, int64_t *from,
                             float *x, rtk_bookmark *bookmark) {
    size_t index = rtk_timeline_bookmarks_before(timeline, first_shown(track, *from));
    while (rtk_timeline_bookmark(timeline, index++, bookmark))
        if (bookmark->branch == rtk_timeline_active_branch(timeline))
            return place_mark(track, bookmark->tick, gap, from, x);
    return false;
}
