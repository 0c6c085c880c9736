#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dl_iterate_phdr() */
#endif
#include "sweep/crash_place.h"

#include "base/support.h"

#include <signal.h>

#ifdef __GLIBC__
#include <execinfo.h>
#include <link.h>

enum { MOST_FRAMES = 32 };
static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};

/* A signal handler has no argument to bring these. */
static struct {
    volatile uint64_t *place;
    uintptr_t base, size; /* of the program in memory */
    uintptr_t start;      /* of its first segment, from `base` */
    struct sigaction old_actions[RTK_COUNT(fatal_signals)];
} watch;

/* The first object is the program. */
static int locate_program(struct dl_phdr_info *object, size_t size, void *user) {
    (void)size;
    (void)user;
    watch.base = object->dlpi_addr;
    watch.start = UINTPTR_MAX;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD) continue;
        watch.start = RTK_MIN(watch.start, segment->p_vaddr);
        watch.size = RTK_MAX(watch.size, segment->p_vaddr + segment->p_memsz);
    }
    return 1;
}

/* The handler's own frames come first, up to the one that it returns to. */
static void note_place(int number, siginfo_t *details, void *context) {
    (void)context;
    void *frames[MOST_FRAMES];
    const int count = backtrace(frames, MOST_FRAMES);
    int frame = 0;
    while (frame < count && frames[frame] != __builtin_return_address(0)) frame++;

    while (++frame < count) {
        const uintptr_t offset = (uintptr_t)frames[frame] - watch.base;
        if (offset < watch.start || offset >= watch.size) continue;
        *watch.place = offset;
        break;
    }

    /* A fault happens again on returning, so a sanitizer or the game's own handler sees it as it was. */
    for (size_t i = 0; i < RTK_COUNT(fatal_signals); i++)
        sigaction(fatal_signals[i], &watch.old_actions[i], NULL);
    if (details->si_code <= 0 || number == SIGTRAP) raise(number);
}

void rtk_crash_place_watch(volatile uint64_t *shared) {
    watch.place = shared;
    dl_iterate_phdr(locate_program, NULL);

    /* The first backtrace() loads a library, which a signal handler must not do. */
    void *frame;
    backtrace(&frame, 1);

    const struct sigaction action = {.sa_sigaction = note_place, .sa_flags = SA_SIGINFO};
    for (size_t i = 0; i < RTK_COUNT(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, &watch.old_actions[i]);
}
#else
void rtk_crash_place_watch(volatile uint64_t *shared) { *shared = 0; }
#endif
