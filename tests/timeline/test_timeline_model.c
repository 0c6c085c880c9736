/* Seeded random walks against a model that has no checkpoints: each branch is a plain list of
 * events, with the hash of every one of its states, found by linear play. */
#include "files.h"
#include "shifting.h"

enum { MAX_TICKS = 700, MAX_EVENTS = 400, MAX_BRANCHES = 100, BASE = 1000 };

typedef struct {
    int64_t tick;
    uint32_t type, source;
    size_t size;
    _Alignas(16) uint8_t data[48];
} model_event;

typedef struct {
    bool deleted;
    int64_t end, final;
    size_t count;
    model_event events[MAX_EVENTS];
    uint64_t hashes[MAX_TICKS + 1];
} model_branch;

typedef struct {
    rtk_rng rng;
    shifting game, linear;
    test_heap heap, linear_heap;
    test_reports reports;
    rtk_timeline *timeline;
    rtk_recorder *recorder;
    int heard;
    bool listens;
    int64_t tick;
    model_branch branches[MAX_BRANCHES];
    uint32_t branch_count, active;
    int64_t linear_tick; /* where `linear` is on the active branch, or -1 */
    size_t linear_events;
} walk;

static model_branch *active(walk *w) { return &w->branches[w->active]; }
static rtk_event event_of(const model_event *event) {
    return (rtk_event){event->type, event->source, event->data, event->size};
}

/* Brings the active branch's hashes up to date. */
static void play_model(walk *w) {
    model_branch *branch = active(w);
    rtk_step step = {.error = &error};
    if (w->linear_tick < 0) {
        shifting_resize(&w->linear, 0, 0, NULL);
        w->linear = (shifting){.allocator = heap_allocator(&w->linear_heap)};
        w->linear_events = 0;
        w->linear_tick = 0;
    }
    for (;; shifting_tick(&w->linear, &step)) {
        for (step.tick = BASE + w->linear_tick;
             w->linear_events < branch->count && branch->events[w->linear_events].tick == w->linear_tick;) {
            const rtk_event event = event_of(&branch->events[w->linear_events++]);
            shifting_apply(&w->linear, &event, &step);
        }
        branch->hashes[w->linear_tick] = hash_of(shifting_sim(&w->linear));
        if (w->linear_tick == branch->end) return;
        step.tick = BASE + ++w->linear_tick;
    }
}

/* Only a failed allocation may fail a call. */
static bool succeeded(const walk *w, bool result) {
    if (!result) assert_true(w->heap.failures && error.status == RTK_ERROR_MEMORY);
    return result;
}

static bool can_fork(walk *w) { return w->tick == active(w)->end || w->branch_count < MAX_BRANCHES; }

static void fork_model(walk *w) {
    if (w->tick == active(w)->end) return;
    model_branch *branch = &w->branches[w->branch_count];
    *branch = *active(w);
    w->active = w->branch_count++;
    branch->end = w->tick;
    if (branch->final >= w->tick) branch->final = w->tick - 1;
    while (branch->count && branch->events[branch->count - 1].tick > w->tick) branch->count--;
    w->linear_tick = -1;
}

static model_event random_event(walk *w, int64_t tick) {
    model_event event = {.tick = tick};
    event.type = (uint32_t)rtk_rng_int(&w->rng, 0, RTK_MAX_EVENT_TYPES - 1);
    event.source = (uint32_t)rtk_rng_int(&w->rng, 0, RTK_MAX_SOURCES - 1);
    event.size = (size_t)rtk_rng_int(&w->rng, 0, sizeof event.data);
    for (size_t i = 0; i < event.size; i++) event.data[i] = (uint8_t)rtk_rng_bits(&w->rng);
    return event;
}

static void record(walk *w) {
    const model_event event = random_event(w, w->tick);
    if (w->tick <= active(w)->final) {
        assert_false(rtk_timeline_record(w->timeline, event_of(&event), &error));
        return;
    }
    if (!can_fork(w) || active(w)->count == MAX_EVENTS ||
        !succeeded(w, rtk_timeline_record(w->timeline, event_of(&event), &error)))
        return;
    fork_model(w);
    active(w)->events[active(w)->count++] = event;
    play_model(w);
}

static void resume(walk *w) {
    if (can_fork(w) && succeeded(w, rtk_timeline_resume(w->timeline, &error))) fork_model(w);
}

static void check(walk *w) {
    uint64_t hash;
    assert_int_equal(rtk_timeline_tick(w->timeline), BASE + w->tick);
    assert_int_equal(rtk_timeline_end(w->timeline), BASE + active(w)->end);
    if (succeeded(w, rtk_timeline_hash(w->timeline, &hash, &error)))
        assert_int_equal(hash, active(w)->hashes[w->tick]);
    const rtk_timeline_stats stats = rtk_timeline_get_stats(w->timeline);
    assert_false(stats.diverged);
    assert_true(stats.cache_bytes <= stats.budget);
    assert_int_equal(rtk_timeline_active_branch(w->timeline), w->active);
    if (!w->listens && !w->recorder)
        assert_in_range(w->heap.live - w->game.size - stats.log_bytes - stats.cache_bytes, 0, 4096);
}

static void step(walk *w) {
    for (int n = rtk_rng_int(&w->rng, 1, 40); n > 0 && w->tick < MAX_TICKS; n--) {
        if (!succeeded(w, rtk_timeline_step(w->timeline, &error))) return;
        if (++w->tick > active(w)->end) {
            active(w)->end++;
            play_model(w);
        }
        check(w);
    }
}

static void seek_to(walk *w, int64_t tick) {
    const int heard = w->heard;
    if (succeeded(w, rtk_timeline_seek(w->timeline, BASE + tick, &error))) w->tick = tick;
    assert_int_equal(w->heard, heard);
}

static void seek(walk *w) { seek_to(w, rtk_rng_int(&w->rng, 0, (int32_t)active(w)->end)); }
static void seek_end(walk *w) { seek_to(w, active(w)->end); }

static void reverse(walk *w) {
    const int stride = rtk_rng_int(&w->rng, 1, 3);
    for (int n = rtk_rng_int(&w->rng, 1, 30); n > 0 && w->tick >= stride; n--) {
        seek_to(w, w->tick - stride);
        check(w);
    }
}

static void read_log(walk *w) {
    const model_branch *branch = active(w);
    assert_int_equal(rtk_timeline_events_before(w->timeline, INT64_MAX), branch->count);
    for (size_t i = 0; i < branch->count; i++) {
        rtk_event event;
        int64_t tick;
        assert_true(rtk_timeline_event(w->timeline, i, &event, &tick));
        const model_event *expected = &branch->events[i];
        assert_true(tick == BASE + expected->tick && event.type == expected->type &&
                    event.source == expected->source);
        assert_int_equal(event.size, expected->size);
        assert_memory_equal(event.data, expected->data, event.size);
    }
}

static void seek_in_slices(walk *w) {
    int64_t target = 0;
    for (int slice = 0; slice < 6; slice++) {
        if (slice % 3 == 0) target = rtk_rng_int(&w->rng, 0, (int32_t)active(w)->end);
        if (!succeeded(w, rtk_timeline_seek_for(w->timeline, BASE + target, slice * w->game.tick_ns, &error)))
            return;
        w->tick = rtk_timeline_tick(w->timeline) - BASE;
        assert_in_range(w->tick, 0, target);
        check(w);
    }
}

static void idle(walk *w) {
    const int heard = w->heard;
    succeeded(w, rtk_timeline_idle(w->timeline, rtk_rng_int(&w->rng, 0, 200) * w->game.tick_ns, &error));
    assert_int_equal(w->heard, heard);
}

static uint32_t any_branch(walk *w) {
    return (uint32_t)rtk_rng_int(&w->rng, 0, (int32_t)w->branch_count - 1);
}

static void switch_branch(walk *w) {
    const uint32_t number = any_branch(w);
    const int64_t end = w->branches[number].end,
                  tick = w->tick <= end && number % 2 ? w->tick : rtk_rng_int(&w->rng, 0, (int32_t)end);
    const bool switched = rtk_timeline_switch(w->timeline, number, BASE + tick, &error);
    if (w->branches[number].deleted) {
        FAILS(switched, RTK_ERROR_ARGUMENT, "there is no branch");
    } else if (succeeded(w, switched)) {
        w->active = number;
        w->tick = tick;
        w->linear_tick = -1;
    }
}

static void delete_branch(walk *w) {
    const uint32_t number = any_branch(w);
    assert_int_equal(rtk_timeline_remove_branch(w->timeline, number, &error),
                     number != w->active && !w->branches[number].deleted);
    w->branches[number].deleted |= number != w->active;
    assert_int_equal(rtk_timeline_branch_count(w->timeline), w->branch_count);
    for (uint32_t i = 0; i < w->branch_count; i++) {
        rtk_branch branch;
        assert_int_equal(rtk_timeline_branch(w->timeline, i, &branch), !w->branches[i].deleted);
        if (!w->branches[i].deleted) assert_int_equal(branch.end, BASE + w->branches[i].end);
    }
}

static void finalize(walk *w) {
    const int64_t tick = rtk_rng_int(&w->rng, 0, (int32_t)active(w)->end / 3);
    OK(rtk_timeline_finalize(w->timeline, BASE + tick, &error));
    if (tick > active(w)->final) active(w)->final = tick;
}

/* Builds a few changes in the order of the log, applying them to a copy as it goes, and then hands
 * them over with the last one first. */
static void edit(walk *w) {
    enum { MOST = 4 };
    static model_branch edited;
    const model_branch *old = active(w);
    const bool as_branch = rtk_rng_int(&w->rng, 0, 3) == 0;
    if (old->count + MOST > MAX_EVENTS || w->branch_count == MAX_BRANCHES) return;
    rtk_change changes[MOST];
    model_event events[MOST];
    size_t count = 0, next = 0;
    edited = *old;
    edited.count = 0;
    const int64_t first =
        old->end - rtk_rng_int(&w->rng, 0, (int32_t)(old->end < 9 || w->tick % 2 ? old->end : 9));
    for (int64_t tick = first; count < MOST && tick <= old->end; count++) {
        while (next < old->count && old->events[next].tick < tick)
            edited.events[edited.count++] = old->events[next++];
        size_t index = 0;
        for (; next < old->count && old->events[next].tick == tick && rtk_rng_int(&w->rng, 0, 2) == 0;
             index++)
            edited.events[edited.count++] = old->events[next++];
        const bool has_event = next < old->count && old->events[next].tick == tick;
        const rtk_change_type type =
            has_event ? (rtk_change_type)rtk_rng_int(&w->rng, 0, 2) : RTK_CHANGE_INSERT;
        events[count] = random_event(w, tick);
        changes[MOST - 1 - count] =
            (rtk_change){type, BASE + tick, has_event ? index : SIZE_MAX, event_of(&events[count])};
        if (type != RTK_CHANGE_REMOVE) edited.events[edited.count++] = events[count];
        next += type != RTK_CHANGE_INSERT;
        tick = next < old->count && old->events[next].tick > tick ? old->events[next].tick : tick + 1;
    }
    while (next < old->count) edited.events[edited.count++] = old->events[next++];
    const bool done = rtk_timeline_edit(w->timeline, changes + MOST - count, count,
                                        as_branch ? RTK_EDIT_AS_BRANCH : RTK_EDIT_IN_PLACE, &error);
    if (first <= old->final) {
        assert_false(done);
    } else if (succeeded(w, done)) {
        if (as_branch) w->active = w->branch_count++;
        *active(w) = edited;
        w->linear_tick = -1;
        play_model(w);
    }
}

static void bookmark(walk *w) {
    const int64_t tick = rtk_rng_int(&w->rng, 0, (int32_t)active(w)->end);
    char name[16];
    snprintf(name, sizeof name, "%d", (int)tick);
    OK(rtk_timeline_name_branch(w->timeline, w->active, name, &error));
    if (tick % 4)
        succeeded(w, rtk_timeline_add_bookmark(w->timeline, BASE + tick, name, &error));
    else
        rtk_timeline_remove_bookmark(w->timeline, 1, NULL);
}

static void check_bookmarks(const rtk_timeline *original, const rtk_timeline *copy) {
    rtk_bookmark a, b;
    size_t i = 0;
    for (; rtk_timeline_bookmark(original, i, &a); i++) {
        assert_true(rtk_timeline_bookmark(copy, i, &b) && a.tick == b.tick);
        assert_string_equal(a.name, b.name);
        assert_int_equal(a.branch == rtk_timeline_active_branch(original),
                         b.branch == rtk_timeline_active_branch(copy));
    }
    assert_false(rtk_timeline_bookmark(copy, i, &b));
}

/* The file must verify, and have every branch of the model. */
static void check_file(walk *w, const char *path) {
    test_heap heap = {0};
    shifting game = {.allocator = heap_allocator(&heap)};
    const replay r = open_replay(
        path, (rtk_timeline_desc){.sim = shifting_sim(&game), .reporter = reporter_into(&w->reports)});
    assert_true(r.info.complete && r.info.end == BASE + active(w)->end && r.info.events == active(w)->count);
    check_bookmarks(w->timeline, r.timeline);
    OK(rtk_timeline_seek(r.timeline, r.info.end, &error));
    assert_int_equal(hash_of(shifting_sim(&game)), active(w)->hashes[active(w)->end]);
    assert_int_equal(w->reports.count, 0);
    OK(rtk_recording_verify(r.recording, &error));
    /* After an edit, a walk may never have gone to the end again, and then the file has no hashes there. */
    if (strstr(w->reports.last.message, "nothing to compare them with"))
        w->reports = (test_reports){.count = w->reports.count - 1};
    for (uint32_t i = 0; i < w->branch_count; i++) {
        rtk_branch original, copy;
        assert_int_equal(rtk_timeline_branch(r.timeline, i, &copy), !w->branches[i].deleted);
        if (!rtk_timeline_branch(w->timeline, i, &original)) continue;
        assert_true(rtk_timeline_branch(r.timeline, i, &copy) && copy.end == original.end);
        assert_string_equal(copy.name, original.name);
        OK(rtk_timeline_switch(r.timeline, i, copy.end, &error));
        assert_int_equal(hash_of(shifting_sim(&game)), w->branches[i].hashes[w->branches[i].end]);
    }

    assert_false(rtk_timeline_get_stats(r.timeline).diverged);
    assert_int_equal(w->reports.count, 0);
    close_replay(r);
    shifting_resize(&game, 0, 0, NULL);
}

static void check_files(walk *w) {
    const rtk_file_desc saved = file_at(scratch(1));
    OK(rtk_timeline_save(w->timeline, &saved, &error));
    check(w);
    OK(rtk_recorder_finish(w->recorder, &error));
    check_file(w, scratch(0));
    check_file(w, scratch(1));
}

static void count_effect(void *user, const rtk_effect *effect) {
    (void)effect;
    ((walk *)user)->heard++;
}

static void change_costs(walk *w) {
    w->game.tick_ns = INT64_C(1) << rtk_rng_int(&w->rng, 6, 20);
    w->game.capture_ns = INT64_C(1) << rtk_rng_int(&w->rng, 6, 16);
}

typedef struct {
    uint64_t seed;
    int moves;
    size_t budget, fail_at, fail_count;
    bool records;
} walk_desc;

/* Gives the number of allocations that were asked for. */
static size_t run_walk(walk_desc desc) {
    static void (*const moves[])(walk *) = {
        step,   step,          step,          step,     record,  record,   record,       record,
        resume, seek,          seek_end,      seek_end, reverse, read_log, change_costs, seek_in_slices,
        idle,   switch_branch, delete_branch, finalize, edit,    edit,     bookmark};
    walk *w = calloc(1, sizeof *w);
    assert_non_null(w);
    w->rng = desc.seed;
    w->heap.fail_at = desc.fail_at;
    w->heap.fail_count = desc.fail_count;
    w->heap.garbage = (uint8_t)desc.seed;
    w->game.allocator = heap_allocator(&w->heap);
    w->branch_count = 1;
    w->branches[0].final = -1;
    w->listens = desc.seed % 2;
    w->linear_tick = -1;
    play_model(w);
    const rtk_timeline_desc timeline = {.sim = shifting_sim(&w->game),
                                        .base_tick = BASE,
                                        .budget = desc.budget,
                                        .effects = {w->listens ? count_effect : NULL, w},
                                        .allocator = w->game.allocator,
                                        .clock = clock_at(&w->game.now),
                                        .reporter = reporter_into(&w->reports)};
    if (succeeded(w, rtk_timeline_create(&timeline, &w->timeline, &error))) {
        for (int i = 0; i < desc.moves; i++) {
            const rtk_file_desc file = file_at(scratch(0));
            if (desc.records && i == (int)(desc.seed % 3) * 50)
                OK(rtk_recorder_start(w->timeline, &file, &w->recorder, &error));
            moves[rtk_rng_int(&w->rng, 0, COUNT(moves) - 1)](w);
            check(w);
        }
        read_log(w);
        if (desc.records) check_files(w);
    }
    rtk_timeline_destroy(w->timeline);
    shifting_resize(&w->game, 0, 0, NULL);
    shifting_resize(&w->linear, 0, 0, NULL);
    assert_int_equal(w->heap.live, 0);
    const size_t calls = w->heap.calls;
    free(w);
    return calls;
}

TEST(walks_match_the_model) {
    for (uint64_t seed = 0; seed < 20; seed++) run_walk((walk_desc){.seed = seed, .moves = 400});
}

TEST(walks_match_the_model_under_starved_budgets) {
    /* From one that the state outgrows to one that holds a few dozen checkpoints. */
    static const size_t budgets[] = {16 << 10, 60 << 10, 150 << 10, 400 << 10};
    for (uint64_t seed = 0; seed < 32; seed++)
        run_walk((walk_desc){.seed = 100 + seed, .moves = 400, .budget = budgets[seed % COUNT(budgets)]});
}

TEST(walks_match_the_model_with_each_allocation_failing_in_turn) {
    for (uint64_t seed = 200; seed < 206; seed++) {
        walk_desc desc = {.seed = seed, .moves = 40, .budget = 100 << 10};
        const size_t calls = run_walk(desc);
        assert_true(calls > 50);
        for (desc.fail_at = 1; desc.fail_at <= calls; desc.fail_at++) {
            desc.fail_count = seed % 3 * 3; /* so that recovering fails too */
            run_walk(desc);
        }
    }
}

TEST(recorded_and_saved_walks_match_the_model) {
    for (uint64_t seed = 300; seed < 330; seed++)
        run_walk((walk_desc){.seed = seed, .moves = 300, .records = true});
}

RUN_TESTS(FILE_CASE(recorded_and_saved_walks_match_the_model), CASE(walks_match_the_model),
          CASE(walks_match_the_model_under_starved_budgets),
          CASE(walks_match_the_model_with_each_allocation_failing_in_turn))
