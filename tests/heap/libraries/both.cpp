// Rewinds two libraries on one heap, while it uses their templates for itself. It prints a sum of their
// results, which is the same if it is built with PLAIN, and so with no heap and no rewind.
extern "C" {
#include "ledger.h"
}
#include "roster.hpp"

#include <retick/retick.h>

#include <cstdio>
#include <cstdlib>

enum { TICKS = 120 };
static std::vector<uint64_t> seen;

static void tick(void *state, const rtk_step *step) {
    const uint64_t value = rtk_mix(uint64_t(step->tick));
    const uint64_t sum = ledger_add(value) + roster_add(value) + Member().worth();
    *static_cast<uint64_t *>(state) = sum + roster_changes() + roster_describe().append(99, '.').size();
    if (seen.size() < size_t(step->tick)) seen.push_back(*static_cast<uint64_t *>(state));
}

#ifdef PLAIN
static void play(uint64_t *state) {
    for (rtk_step step = {}; step.tick++ < TICKS;) tick(state, &step);
}
#else
extern "C" rtk_globals ledger_globals, people;
static rtk_error error;

static void require(bool holds) {
    if (holds) return;
    std::printf("The rewind has failed. %s\n", error.message);
    std::exit(1);
}

static void play(uint64_t *state) {
    const rtk_heap_desc heap_desc = {};
    rtk_timeline_desc desc = {};
    desc.sim.state = state;
    desc.sim.size = sizeof *state;
    desc.sim.tick = tick;
    require(rtk_heap_create(&heap_desc, &desc.sim.heap, &error));
    rtk_heap_adopt(desc.sim.heap, &ledger_globals);
    rtk_heap_adopt(desc.sim.heap, &people);

    rtk_timeline *timeline;
    require(rtk_timeline_create(&desc, &timeline, &error));
    for (int i = 0; i < TICKS; i++) require(rtk_timeline_step(timeline, &error));
    for (size_t i = 0; i < TICKS; i++) {
        const size_t back = i * 49 % TICKS;
        require(rtk_timeline_seek(timeline, int64_t(back), &error) && rtk_timeline_step(timeline, &error));
        require(*state == seen[back] && roster_changes() == back + 1);
        require(roster_describe().append(99, '.').size() > 99); // as in drawing
    }
    rtk_timeline_destroy(timeline);
    rtk_heap_destroy(desc.sim.heap);
}
#endif

#ifdef OWN_OPERATORS
void *operator new(size_t size) { return std::malloc(size); }
void operator delete(void *block) noexcept { std::free(block); }
#endif

int main(int argc, char **) {
    if (argc > 1) ledger_add(1); // too early
    uint64_t state = 0, sum = 0;
    play(&state);
    for (const uint64_t value : seen) sum = sum * 31 + value;
    std::printf("sum %llu\n", static_cast<unsigned long long>(sum));
}
