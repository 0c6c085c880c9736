/* Turns elapsed time into ticks that are due, with no drift at any rate. */
#ifndef RETICK_SRC_PACER_H
#define RETICK_SRC_PACER_H

#include <retick/base.h>

enum { RTK_MAX_TICK_RATE = 100000 };

/* Speeds are in eighths of real time. */
enum { RTK_SLOWEST = 1, RTK_NORMAL_SPEED = 8, RTK_FASTEST = 128 };

typedef struct {
    uint32_t rate;
    bool evens_out_jitter; /* for a loop that a display paces, not one that sleeps until the deadline */
    int64_t last;          /* the time of the last call */
    int64_t owed;          /* in ticks times RTK_SECOND times RTK_NORMAL_SPEED */
    int64_t jitter;        /* time that has passed and was not counted, in ticks times RTK_SECOND */
} rtk_pacer;

void rtk_pacer_reset(rtk_pacer *pacer, int64_t now);
/* How many ticks are due. Time lost beyond a quarter of a second is not made up. */
int64_t rtk_pacer_due(rtk_pacer *pacer, int64_t now, int speed);
void rtk_pacer_take(rtk_pacer *pacer, int64_t ticks);
/* How much of the next tick's time has passed, up to 1. */
float rtk_pacer_fraction(const rtk_pacer *pacer);
/* When the next tick falls due. */
int64_t rtk_pacer_deadline(const rtk_pacer *pacer, int speed);

#endif
