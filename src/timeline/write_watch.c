/* A userfaultfd in its asynchronous mode protects the pages, and the PAGEMAP_SCAN ioctl lists those that have
 * lost their protection. See PAGEMAP_SCAN(2const). */
#include "timeline/write_watch.h"

#if defined(__linux__) && !defined(__ANDROID__)
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's interface, which older headers lack. */
enum { USER_MODE_ONLY = 1, FEATURE_UNPOPULATED = 1 << 13, FEATURE_ASYNCHRONOUS = 1 << 15 };
enum { SCAN_PROTECTS = 1, SCAN_CHECKS_MODE = 2, PAGE_WRITTEN = 2 };
typedef struct {
    uint64_t start, end, categories;
} page_run;
typedef struct {
    uint64_t size, flags, start, end, walk_end, runs, run_count, most_pages;
    uint64_t inverted, required, any_of, reported;
} scan_request;
#define SCAN_PAGES _IOWR('f', 16, scan_request)

enum { RUNS_PER_CALL = 256, MOST_SCANS_UNPROTECTED = 64 };

static void close_files(rtk_write_watch *watch) {
    if (watch->stage == RTK_WATCH_OPEN && watch->fault_file >= 0) close(watch->fault_file);
    if (watch->stage == RTK_WATCH_OPEN && watch->page_file >= 0) close(watch->page_file);
    watch->stage = RTK_WATCH_REFUSED;
}

static bool open_files(rtk_write_watch *watch) {
    watch->stage = RTK_WATCH_OPEN;
    watch->process = getpid();
    watch->fault_file = (int)syscall(SYS_userfaultfd, O_CLOEXEC | USER_MODE_ONLY);
    watch->page_file = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);

    struct uffdio_api api = {.api = UFFD_API, .features = FEATURE_UNPOPULATED | FEATURE_ASYNCHRONOUS};
    return watch->fault_file >= 0 && watch->page_file >= 0 && ioctl(watch->fault_file, UFFDIO_API, &api) == 0;
}

static size_t whole_pages(size_t size) { return rtk_round_up(size, (size_t)sysconf(_SC_PAGESIZE)); }

/* It fails if another watch has these pages, and after a fork, where the files still mean the parent's. */
static bool cover(rtk_write_watch *watch, const void *start, size_t size) {
    if (watch->stage == RTK_WATCH_UNOPENED && !open_files(watch)) return false;
    if (watch->stage != RTK_WATCH_OPEN || watch->process != getpid()) return false;
    if (size <= watch->registered) return true;

    watch->registered = whole_pages(size);
    struct uffdio_register request = {.range = {(uintptr_t)start, watch->registered},
                                      .mode = UFFDIO_REGISTER_MODE_WP};
    return ioctl(watch->fault_file, UFFDIO_REGISTER, &request) == 0;
}

static void mark(rtk_write_watch *watch, size_t from, size_t to) {
    const size_t end = RTK_MIN((to + RTK_WATCH_UNIT - 1) / RTK_WATCH_UNIT, 64 * watch->written.count);
    for (size_t unit = from / RTK_WATCH_UNIT; unit < end; unit++)
        watch->written.items[unit / 64] |= UINT64_C(1) << unit % 64;
}

/* Marks and counts the written pages. */
static bool walk_pages(rtk_write_watch *watch, const void *start, size_t size, uint64_t flags) {
    page_run runs[RUNS_PER_CALL] = {{0}};
    const uint64_t base = (uintptr_t)start;
    scan_request request = {.size = sizeof request,
                            .flags = flags | SCAN_CHECKS_MODE,
                            .start = base,
                            .end = base + whole_pages(size),
                            .runs = (uintptr_t)runs,
                            .run_count = RUNS_PER_CALL,
                            .required = PAGE_WRITTEN,
                            .reported = PAGE_WRITTEN};

    watch->count = 0;
    for (; request.start < request.end; request.start = request.walk_end) {
        const int count = ioctl(watch->page_file, SCAN_PAGES, &request);
        if (count < 0 || request.walk_end <= request.start) return false;
        for (int i = 0; i < count; i++) {
            mark(watch, (size_t)(runs[i].start - base), (size_t)(runs[i].end - base));
            watch->count += (size_t)(runs[i].end - runs[i].start);
        }
    }
    return true;
}

bool rtk_write_watch_scan(rtk_write_watch *watch, const rtk_allocator *allocator, const void *start,
                          size_t size, size_t known_size) {
    const size_t words = (size / RTK_WATCH_STRETCH + 1) * RTK_WORDS_PER_STRETCH;
    if (watch->stage == RTK_WATCH_REFUSED || !rtk_array_reserve(allocator, &watch->written, words))
        return false;
    watch->written.count = words;
    memset(watch->written.items, 0, words * sizeof(uint64_t));

    const bool is_first = watch->stage == RTK_WATCH_UNOPENED;
    if (!cover(watch, start, size) || !walk_pages(watch, start, size, 0)) {
        close_files(watch);
        return false;
    }
    mark(watch, RTK_MIN(size, known_size), words * 64 * RTK_WATCH_UNIT);
    if (!watch->scans++ && !is_first) watch->first_count = watch->count;
    return true;
}

/* The first scan finds what is always being written. Protecting pays once as much again has gathered. */
void rtk_write_watch_settle(rtk_write_watch *watch, const void *start, size_t size) {
    if (watch->count <= 2 * watch->first_count && watch->scans < MOST_SCANS_UNPROTECTED) return;
    watch->scans = 0;
    if (!walk_pages(watch, start, size, SCAN_PROTECTS)) close_files(watch);
}

#else
static void close_files(rtk_write_watch *watch) { (void)watch; }

bool rtk_write_watch_scan(rtk_write_watch *watch, const rtk_allocator *allocator, const void *start,
                          size_t size, size_t known_size) {
    (void)watch, (void)allocator, (void)start, (void)size, (void)known_size;
    return false;
}

void rtk_write_watch_settle(rtk_write_watch *watch, const void *start, size_t size) {
    (void)watch, (void)start, (void)size;
}
#endif

void rtk_write_watch_free(rtk_write_watch *watch, const rtk_allocator *allocator) {
    close_files(watch);
    rtk_array_free(allocator, &watch->written);
}
