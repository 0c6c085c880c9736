/* Seeded walks over every operation of a timeline, with refusals, failing ticks and failing allocations. A
 * plain model keeps each branch whole. Recorders start at any moment, and their files are opened again and
 * again as a crash would leave them. */
#include "counter.h"
#include "files.h"

#include <string.h>

enum { WALKS = 80, MOVES = 150, BASE = 1000, MOST_BRANCHES = MOVES + 1, MOST_EVENTS = 3 * MOVES };

typedef struct {
    int64_t tick;
    int32_t amount;
} model_event;

typedef struct {
    bool exists;
    rtk_branch about;
    int64_t final;
    model_event events[MOST_EVENTS];
    size_t count;
} model_branch;

typedef struct {
    uint64_t random;
    counter_game game;
    model_branch branches[MOST_BRANCHES];
    uint32_t branch_count, active;
    int64_t tick;
    int32_t next_amount;
    rtk_recorder *recorder;
    bool only_final;
} walk;

static int64_t pick(walk *w, int64_t low, int64_t high) {
    w->random = rtk_rng_split(w->random, 1);
    return low + (int64_t)(w->random % (uint64_t)(high - low + 1));
}

static model_branch *active(walk *w) { return &w->branches[w->active]; }

/* Often the present or the end, where the special cases are. */
static int64_t pick_tick(walk *w, const model_branch *branch) {
    const int64_t end = branch->about.end, choice = pick(w, 0, 5);
    return choice == 0 ? end : choice == 1 && w->tick <= end ? w->tick : pick(w, BASE, end);
}

static size_t events_through(const model_branch *branch, int64_t tick) {
    size_t count = 0;
    while (count < branch->count && branch->events[count].tick <= tick) count++;
    return count;
}

static Counter state_at(const model_branch *branch, int64_t last) {
    counter_game game = {0};
    size_t next = 0;
    for (int64_t tick = BASE; tick <= last; tick++) {
        const rtk_step step = {.tick = tick};
        if (tick > BASE) counter_tick(&game, &step);
        for (; next < branch->count && branch->events[next].tick == tick; next++)
            counter_apply(&game, &(rtk_event){.data = &branch->events[next].amount, .size = 4}, &step);
    }
    return game.state;
}

static void fork_model(walk *w, int64_t tick, int64_t end) {
    model_branch *made = &w->branches[w->branch_count];
    *made = *active(w);
    made->about = (rtk_branch){.parent = w->active, .fork = tick, .end = end};
    made->count = events_through(made, end);
    if (made->final >= tick) made->final = tick - 1;
    w->active = w->branch_count++;
}

static void resume_model(walk *w) {
    if (w->tick < active(w)->about.end) fork_model(w, w->tick, w->tick);
}

/* The moves. Each changes the model only if the timeline accepts it. */

static void step(walk *w) {
    for (int64_t left = pick(w, 1, pick(w, 0, 3) ? 5 : 90);
         left-- && rtk_timeline_step(w->game.timeline, NULL);)
        if (++w->tick > active(w)->about.end) active(w)->about.end = w->tick;
}

static void record(walk *w) {
    const int32_t amount = ++w->next_amount;
    const rtk_event event = {.type = pick(w, 0, 3) ? EVENT_ADD : EVENT_FAIL, .data = &amount, .size = 4};
    if (!rtk_timeline_record(w->game.timeline, event, NULL)) return;
    assert_int_equal(event.type, EVENT_ADD);
    resume_model(w);
    active(w)->events[active(w)->count++] = (model_event){w->tick, amount};
}

static void travel(walk *w) {
    const int64_t tick = pick_tick(w, active(w));
    if (rtk_timeline_seek(w->game.timeline, tick, NULL)) w->tick = tick;
    if (!pick(w, 0, 3)) rtk_timeline_idle(w->game.timeline, RTK_MILLISECOND, NULL);
}

static void resume(walk *w) {
    if (rtk_timeline_resume(w->game.timeline, NULL)) resume_model(w);
}

static void edit(walk *w) {
    const int32_t amount = ++w->next_amount;
    const rtk_edit_mode mode = pick(w, 0, 2) ? RTK_EDIT_IN_PLACE : RTK_EDIT_AS_BRANCH;
    rtk_change change = {RTK_CHANGE_INSERT, pick_tick(w, active(w)), 0, {.data = &amount, .size = 4}};
    if (active(w)->count && pick(w, 0, 1)) {
        change.type = pick(w, 0, 1) ? RTK_CHANGE_REMOVE : RTK_CHANGE_REPLACE;
        change.tick = active(w)->events[pick(w, 0, (int64_t)active(w)->count - 1)].tick;
    }
    if (change.tick <= w->tick && !pick(w, 0, 3)) change.event.type = EVENT_FAIL;
    if (!rtk_timeline_edit(w->game.timeline, &change, 1, mode, NULL)) return;

    if (mode == RTK_EDIT_AS_BRANCH) fork_model(w, change.tick, active(w)->about.end);
    model_branch *branch = active(w);
    const size_t at = events_through(branch, change.tick - 1), gone = change.type != RTK_CHANGE_INSERT,
                 added = change.type != RTK_CHANGE_REMOVE;
    memmove(branch->events + at + added, branch->events + at + gone,
            (branch->count - at - gone) * sizeof(model_event));
    branch->count += added - gone;
    if (added) branch->events[at] = (model_event){change.tick, amount};
}

static uint32_t pick_branch(walk *w) { return (uint32_t)pick(w, 0, w->branch_count - 1); }

static void switch_branch(walk *w) {
    const uint32_t number = pick_branch(w);
    const int64_t tick = pick_tick(w, &w->branches[number]);
    if (!rtk_timeline_switch(w->game.timeline, number, tick, NULL)) return;
    w->active = number;
    w->tick = tick;
}

static void remove_branch(walk *w) {
    const uint32_t number = pick_branch(w);
    if (rtk_timeline_remove_branch(w->game.timeline, number, NULL)) w->branches[number].exists = false;
}

static void name_branch(walk *w) {
    const uint32_t number = pick_branch(w);
    char name[RTK_NAME_SIZE];
    snprintf(name, sizeof name, "%047d", ++w->next_amount);
    if (rtk_timeline_name_branch(w->game.timeline, number, name, NULL))
        memcpy(w->branches[number].about.name, name, sizeof name);
}

/* test_bookmarks.c has a model of these. Here a file's are compared with the timeline's. */
static void mark(walk *w) {
    char name[RTK_NAME_SIZE];
    snprintf(name, sizeof name, "%d", ++w->next_amount);
    if (pick(w, 0, 3))
        rtk_timeline_add_bookmark(w->game.timeline, pick_tick(w, active(w)), name, NULL);
    else
        rtk_timeline_remove_bookmark(w->game.timeline, (size_t)pick(w, 0, 9), NULL);
}

static void finalize(walk *w) {
    const int64_t tick = pick_tick(w, active(w));
    if ((w->only_final || !pick(w, 0, 5)) && rtk_timeline_finalize(w->game.timeline, tick, NULL) &&
        tick > active(w)->final)
        active(w)->final = tick;
}

static void make_a_move(walk *w) {
    static void (*const moves[])(walk *) = {
        step, step, step, record, record,        record,        travel,        travel,      resume,
        edit, edit, mark, mark,   switch_branch, switch_branch, remove_branch, name_branch, finalize};
    counter_game *game = &w->game;
    if (!pick(w, 0, 5)) game->failing_tick = pick(w, 0, 1) ? w->tick + 1 : w->tick + pick(w, -40, 40);
    if (!pick(w, 0, 15)) game->heap.fail_at = game->heap.calls + (size_t)pick(w, 1, 4);
    moves[pick(w, 0, COUNT(moves) - 1)](w);
    game->failing_tick = 0;
    game->heap.fail_at = 0;

    uint64_t hash;
    OK(rtk_timeline_hash(game->timeline, &hash, &error));
    const Counter expected = state_at(active(w), w->tick);
    assert_int_equal(rtk_timeline_tick(game->timeline), w->tick);
    assert_memory_equal(&game->state, &expected, sizeof expected);
}

/* The checks of a file. */

static void check_events(const rtk_timeline *timeline, const model_branch *branch, int64_t first,
                         int64_t last) {
    const size_t skipped = events_through(branch, first - 1), count = events_through(branch, last) - skipped;
    assert_int_equal(rtk_timeline_events_before(timeline, INT64_MAX), count);
    for (size_t i = 0; i < count; i++) {
        rtk_event event;
        int64_t tick;
        assert_true(rtk_timeline_event(timeline, i, &event, &tick));
        assert_int_equal(tick, branch->events[skipped + i].tick);
        assert_int_equal(*(const int32_t *)event.data, branch->events[skipped + i].amount);
    }
}

static void check_bookmarks(const rtk_timeline *timeline, const rtk_timeline *original) {
    const size_t count = rtk_timeline_bookmarks_before(original, INT64_MAX);
    assert_int_equal(rtk_timeline_bookmarks_before(timeline, INT64_MAX), count);
    for (size_t i = 0; i < count; i++) {
        rtk_bookmark got = {0}, expected = {0};
        assert_true(rtk_timeline_bookmark(timeline, i, &got) &&
                    rtk_timeline_bookmark(original, i, &expected));
        assert_string_equal(got.name, expected.name);
        assert_int_equal(got.tick, expected.tick);
        assert_int_equal(got.branch, expected.branch);
    }
}

static void check_branches(walk *w, rtk_timeline *timeline, bool is_complete) {
    assert_int_equal(rtk_timeline_branch_count(timeline), w->branch_count);
    assert_int_equal(rtk_timeline_active_branch(timeline), w->active);
    check_bookmarks(timeline, w->game.timeline);
    for (uint32_t i = 0; i < w->branch_count; i++) {
        const model_branch *expected = &w->branches[i];
        rtk_branch got;
        assert_int_equal(rtk_timeline_branch(timeline, i, &got), expected->exists);
        if (!expected->exists) continue;
        assert_string_equal(got.name, expected->about.name);
        assert_int_equal(got.parent, expected->about.parent);
        assert_int_equal(got.fork, expected->about.fork);
        /* A crash may lose a second of ticks that had no event. */
        assert_in_range(expected->about.end - got.end, 0, is_complete || i != w->active ? 0 : 61);
        OK(rtk_timeline_switch(timeline, i, BASE, &error));
        check_events(timeline, expected, BASE, INT64_MAX);
    }
    OK(rtk_timeline_switch(timeline, w->active, BASE, &error));
}

static void check_file(walk *w, const char *path, const rtk_file_desc *how, bool is_complete) {
    counter_game game = {0};
    const replay r = open_replay(path, counter_desc(&game));
    const model_branch *branch = active(w);
    assert_int_equal(r.info.complete, is_complete);
    if (!how->only_final && !how->last_ticks) {
        check_branches(w, r.timeline, is_complete);
    } else if (is_complete) {
        const int64_t end = how->only_final ? branch->final : branch->about.end;
        assert_int_equal(r.info.end, end < BASE ? BASE : end);
        check_events(r.timeline, branch, r.info.base + (r.info.base > BASE), end);
    }

    /* First by way of the keyframes, and then through every hash. */
    seek(r.timeline, r.info.end);
    const Counter sought = game.state, expected = state_at(branch, r.info.end);
    if (!how->only_final || (is_complete && branch->final >= BASE))
        assert_memory_equal(&sought, &expected, sizeof expected);
    OK(rtk_recording_verify(r.recording, &error));
    close_replay(r);
}

static void check_crash(walk *w) {
    static uint8_t bytes[1 << 20];
    write_file(scratch(1), bytes, read_file(scratch(0), bytes, sizeof bytes));
    check_file(w, scratch(1), &(rtk_file_desc){.only_final = w->only_final}, false);
}

static void check_save(walk *w) {
    rtk_file_desc file = file_at(scratch(2));
    file.only_final = !pick(w, 0, 3);
    file.last_ticks = pick(w, 0, 2) ? 0 : pick(w, 1, 100);
    remove(file.path); /* or the file system may hurry the new contents to disk */
    OK(rtk_timeline_save(w->game.timeline, &file, &error));
    check_file(w, file.path, &file, true);
    if (file.only_final || file.last_ticks) return;

    /* A replay's tree has another shape, and its hashes are copied from its file. */
    counter_game game = {0};
    const replay r = open_replay(file.path, counter_desc(&game));
    file.path = scratch(1);
    remove(file.path);
    OK(rtk_timeline_save(r.timeline, &file, &error));
    close_replay(r);
    check_file(w, file.path, &file, true);
}

static void finish_recording(walk *w) {
    if (!w->recorder) return;
    if (w->game.reports.count) {
        /* It ran out of memory and said so, once. What it wrote until then must open. */
        rtk_recording *recording;
        assert_int_equal(w->game.reports.count, 1);
        FAILS(rtk_recorder_finish(w->recorder, &error), RTK_ERROR_MEMORY, "out of memory");
        OK(rtk_recording_open(scratch(0), NULL, &recording, &error));
        rtk_recording_close(recording);
    } else {
        OK(rtk_recorder_finish(w->recorder, &error));
        check_file(w, scratch(0), &(rtk_file_desc){.only_final = w->only_final}, true);
    }
    w->game.reports.count = 0;
    w->recorder = NULL;
    remove(scratch(0));
}

static void take_a_walk(walk *w) {
    rtk_timeline_desc desc = counter_desc(&w->game);
    rtk_file_desc file = file_at(scratch(0));
    desc.base_tick = BASE;
    file.only_final = w->only_final;
    OK(rtk_timeline_create(&desc, &w->game.timeline, &error));
    for (int move = 0; move < MOVES; move++) {
        if (!w->recorder && !pick(w, 0, 19))
            OK(rtk_recorder_start(w->game.timeline, &file, &w->recorder, &error));
        make_a_move(w);
        if (w->game.reports.count || !pick(w, 0, 99)) finish_recording(w);
        if (w->recorder && !pick(w, 0, 5)) check_crash(w);
        if (!pick(w, 0, 49)) check_save(w);
    }
    finish_recording(w);
    counter_finish(&w->game);
}

static void take_walks(bool only_final) {
    static walk w;
    for (uint64_t seed = 1; seed <= WALKS; seed++) {
        memset(&w, 0, sizeof w);
        w.random = seed;
        w.only_final = only_final;
        w.game.tick_ns = seed % 2 ? 1000 : 20 * RTK_MILLISECOND; /* slow ticks make many keyframes */
        w.tick = BASE;
        w.branch_count = 1;
        w.branches[0] = (model_branch){true, {.fork = BASE, .end = BASE}, .final = BASE - 1};
        take_a_walk(&w);
    }
}

/* No test here loses power, and thousands of files would wait for the disk. */
int fsync(int fd) { return fd < 0 ? -1 : 0; }

TEST(whatever_a_timeline_accepts_or_refuses_its_recording_has_and_verifies) { take_walks(false); }
TEST(so_does_a_recording_of_only_what_is_final) { take_walks(true); }

RUN_TESTS(FILE_CASE(whatever_a_timeline_accepts_or_refuses_its_recording_has_and_verifies),
          FILE_CASE(so_does_a_recording_of_only_what_is_final))
