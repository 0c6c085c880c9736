/* An unchanged TML program with a bug for --check to find: from tick 40 on it reads a static counter. */
#include "tml.h"

static struct { int32_t ticks, luck; } state;

static void simulate(tml_evt event) {
    static int32_t calls;
    state.ticks = event.pay.tick;
    if (state.ticks >= 40) state.luck = ++calls;
}

static void draw(int travelling) { (void)travelling; }

static int record(SDL_Event *event, tml_evt *recorded) {
    (void)event, (void)recorded;
    return TML_RET_NONE;
}

int main(void) {
    tml_loop(60, sizeof state, &state, simulate, draw, record, NULL);
    return 0;
}
