/* One number over the active branch's time, for a plot. It learns from every tick that anyone simulates.
 */
#ifndef RETICK_SRC_SERIES_H
#define RETICK_SRC_SERIES_H

#include "state/place.h"
#include "timeline/operations.h"

enum { RTK_SERIES_BUCKETS = 1 << 14 };

/* Of the ticks that share a bucket. `low` is above `high` if there was no number in any. */
typedef struct {
    float low, high;
    uint32_t known; /* how many of its first ticks are in it */
} rtk_bucket;

typedef struct {
    rtk_timeline *timeline;
    rtk_observer observer;
    rtk_place place;
    uint32_t branch;
    int64_t base; /* the first tick of the first bucket */
    int bucket_ticks_log2;
    rtk_bucket buckets[RTK_SERIES_BUCKETS];
    struct {
        rtk_snapshot state;
        int64_t tick; /* of the state, or -1 if there is none */
        int64_t goal; /* the first tick that was unknown then */
    } progress;       /* where filling has got to */
} rtk_series;

/* It must stay in place until it is stopped. */
void rtk_series_start(rtk_series *series, rtk_timeline *timeline, rtk_place place);
/* A zeroed one is fine. */
void rtk_series_stop(rtk_series *series);

/* Spends about `ns` on the unknown ticks from `first` to `last`, and puts the timeline back. */
bool rtk_series_fill(rtk_series *series, int64_t first, int64_t last, int64_t ns, rtk_error *error);
/* The range of the values from `first` to `last`, a bucket at a time. */
rtk_bucket rtk_series_range(const rtk_series *series, int64_t first, int64_t last);

#endif
