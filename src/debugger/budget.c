#include "debugger/budget.h"

#include "base/support.h"

/* A frame is to stay under 2 ms, and the difference is for what cannot be foreseen. */
#define FRAME_NS (RTK_MILLISECOND * 17 / 10)
/* A shorter slice is not worth the way there and back. */
#define SHORTEST_SLICE_NS (RTK_MILLISECOND / 5)

/* Until an overrun has been seen, it expects a long one. */
rtk_budget rtk_budget_make(const rtk_clock *clock) {
    return (rtk_budget){.clock = clock, .overrun_ns = FRAME_NS * 2 / 3};
}

void rtk_budget_note_drawing(rtk_budget *budget, int64_t start) {
    budget->last_drawing_ns = budget->drawing_ns;
    budget->drawing_ns = rtk_clock_now(budget->clock) - start;
}

void rtk_budget_begin_work(rtk_budget *budget) { budget->work_start = rtk_clock_now(budget->clock); }

static int64_t choose_slice(const rtk_budget *budget, int others) {
    const int64_t worked_ns = budget->slice_start - budget->work_start;
    const int64_t left_ns = FRAME_NS - budget->drawing_ns - worked_ns;
    for (int sharers = others + 1; sharers > 0; sharers--) {
        const int64_t ns = left_ns / sharers - budget->overrun_ns;
        if (ns >= SHORTEST_SLICE_NS) return ns;
    }

    /* Work must end even if no slice ever fits. It can wait out one slow drawing, such as a pick's. */
    const bool is_drawing_slow = budget->drawing_ns > budget->last_drawing_ns + SHORTEST_SLICE_NS;
    return worked_ns < SHORTEST_SLICE_NS && !is_drawing_slow ? SHORTEST_SLICE_NS : 0;
}

int64_t rtk_budget_begin_slice(rtk_budget *budget, int others) {
    budget->slice_start = rtk_clock_now(budget->clock);
    budget->slice_ns = choose_slice(budget, others);
    return budget->slice_ns;
}

/* A longer overrun counts at once, and a shorter one by degrees. Work that ends early tells nothing. */
void rtk_budget_end_slice(rtk_budget *budget) {
    const int64_t overrun_ns = rtk_clock_now(budget->clock) - budget->slice_start - budget->slice_ns;
    if (!budget->slice_ns || overrun_ns < 0) return;
    budget->overrun_ns = RTK_MIN(RTK_MAX(overrun_ns, (budget->overrun_ns + overrun_ns) / 2), FRAME_NS);
}
