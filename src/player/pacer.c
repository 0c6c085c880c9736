#include "player/pacer.h"

#include "base/support.h"

#define ONE_TICK (RTK_SECOND * RTK_NORMAL_SPEED)
#define LONGEST_BACKLOG (250 * RTK_MILLISECOND)

void rtk_pacer_reset(rtk_pacer *pacer, int64_t now) {
    pacer->last = now;
    pacer->owed = pacer->jitter = 0;
}

/* Where a frame takes about one tick, jitter would make some frames run none and others two. So such a frame
 * counts as exactly one, and the difference is put aside. Only what exceeds half a tick is counted, so the
 * rate stays true, and a display that drifts gains or loses one tick at a time. Times are in ticks times
 * RTK_SECOND. */
static int64_t even_out(rtk_pacer *pacer, int64_t elapsed) {
    const int64_t half_a_tick = RTK_SECOND / 2, excess = elapsed - RTK_SECOND;
    if (excess <= -half_a_tick || excess >= half_a_tick) return elapsed;

    const int64_t total = pacer->jitter + excess;
    pacer->jitter = RTK_CLAMP(total, -half_a_tick, half_a_tick);
    return RTK_SECOND + total - pacer->jitter;
}

int64_t rtk_pacer_due(rtk_pacer *pacer, int64_t now, int speed) {
    int64_t elapsed = RTK_CLAMP(now - pacer->last, 0, 10 * RTK_SECOND) * pacer->rate;
    if (pacer->evens_out_jitter) elapsed = even_out(pacer, elapsed);
    pacer->last = now;

    const int64_t most = ONE_TICK + LONGEST_BACKLOG * pacer->rate * speed;
    pacer->owed = RTK_MIN(pacer->owed + elapsed * speed, most);
    return pacer->owed / ONE_TICK;
}

void rtk_pacer_take(rtk_pacer *pacer, int64_t ticks) {
    pacer->owed = RTK_MAX(pacer->owed - ticks * ONE_TICK, 0);
}

float rtk_pacer_fraction(const rtk_pacer *pacer) {
    return (float)RTK_MIN(pacer->owed, ONE_TICK) / (float)ONE_TICK;
}

int64_t rtk_pacer_deadline(const rtk_pacer *pacer, int speed) {
    const int64_t per_ns = (int64_t)pacer->rate * speed;
    return pacer->last + (ONE_TICK - pacer->owed + per_ns - 1) / per_ns;
}
