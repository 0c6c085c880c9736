/* A program that is built with AddressSanitizer, whether or not the library is. It makes the mistake that its
 * first argument names, at the time that its second names. */
#include <retick/retick.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 21 };

typedef struct {
    char *first, *freed, *shrunk, *moved_from, *latest;
    void *outside; /* from the C library */
} blocks;

static rtk_heap *heap;
static const char *mistake, *moment;

static void err_if_it_is(const char *now) {
    if (strcmp(now, moment) != 0) return;
    const blocks *all = rtk_heap_root(heap);
    const struct {
        const char *name;
        const volatile char *byte;
    } places[] = {{"overrun", all->first + SIZE}, {"underrun", all->first - 1}, {"freed", all->freed},
                  {"shrunk", all->shrunk + SIZE}, {"moved", all->moved_from},   {"far", all->latest + 20000}};

    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        if (strcmp(mistake, places[i].name) != 0) continue;
        fprintf(stderr, "reading %p\n", (const void *)places[i].byte);
        (void)*places[i].byte;
    }
}

static void set_up(void) {
    blocks *all = rtk_heap_malloc(heap, sizeof *all);
    rtk_heap_set_root(heap, all);
    all->first = rtk_heap_malloc(heap, SIZE);
    all->freed = rtk_heap_malloc(heap, 100);
    all->moved_from = rtk_heap_malloc(heap, 200);
    all->shrunk = rtk_heap_realloc(heap, rtk_heap_malloc(heap, 3000), SIZE);
    all->latest = rtk_heap_realloc(heap, all->moved_from, 4000);
    all->outside = malloc(12345);
    rtk_heap_free(heap, all->freed);
}

/* Later ticks use all the bytes that are out of bounds in the first, and free a block that it has. */
static void tick(void *state, const rtk_step *step) {
    blocks *all = rtk_heap_root(heap);
    ++*(int *)state;
    if (step->tick == 1) err_if_it_is("tick");
    if (step->tick == 5) all->first = rtk_heap_realloc(heap, all->first, SIZE + 1);
    if (step->tick == 6) rtk_heap_free(heap, all->shrunk);
    if (step->tick > 6)
        all->latest = memset(rtk_heap_malloc(heap, step->tick * 100 - 600), 1, step->tick * 100 - 600);
}

static void play(void) {
    static int ticks;
    const rtk_sim sim = {.state = &ticks, .size = sizeof ticks, .tick = tick, .heap = heap};
    rtk_timeline *timeline;
    rtk_snapshot *snapshot;
    if (!rtk_timeline_create(&(rtk_timeline_desc){.sim = sim}, &timeline, NULL)) abort();
    err_if_it_is("checkpoint");

    for (int i = 0; i < 100; i++)
        if (!rtk_timeline_step(timeline, NULL)) abort();
    if (!rtk_snapshot_create(NULL, &snapshot, NULL) || !rtk_snapshot_capture(snapshot, &sim, NULL)) abort();
    if (!rtk_timeline_seek(timeline, 0, NULL)) abort();
    const blocks *all = rtk_heap_root(heap);
    if (all->shrunk[SIZE - 1]) abort();
    err_if_it_is("seek");

    rtk_timeline_destroy(timeline);
    if (!rtk_snapshot_restore(snapshot, &sim, NULL) || all->latest[0] != 1) abort();
    rtk_snapshot_destroy(snapshot);
}

int main(int argc, char **argv) {
    if (argc != 3 || !rtk_heap_create(&(rtk_heap_desc){0}, &heap, NULL)) return 2;
    mistake = argv[1];
    moment = argv[2];
    set_up();
    err_if_it_is("set-up");
    play();
    if (strcmp(mistake, "leak") == 0) rtk_heap_destroy(heap);
    return 0;
}
