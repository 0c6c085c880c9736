#include "app/pacer.h"

#include "base/support.h"

#define ONE_TICK (RTK_SECOND * RTK_NORMAL_SPEED)
#define LONGEST_BACKLOG (250 * RTK_MILLISECOND)

void rtk_pacer_reset(rtk_pacer *pacer, int64_t now) {
    pacer->last = now;
    pacer->owed = 0;
}

int64_t rtk_pacer_due(rtk_pacer *pacer, int64_t now, int speed) {
    const int64_t per_ns = (int64_t)pacer->rate * speed, most = ONE_TICK + LONGEST_BACKLOG * per_ns;
    const int64_t elapsed = RTK_CLAMP(now - pacer->last, 0, 10 * RTK_SECOND);
    pacer->last = now;
    pacer->owed = RTK_MIN(pacer->owed + elapsed * per_ns, most);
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
