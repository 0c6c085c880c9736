/* Bookmarks against a plain list, and the shape of their trees. */
#include "counter.h"
#include "timeline/core.h"

#include <string.h>

enum { TICKS = 40, MOVES = 400, MANY = 20000 };

typedef struct {
    uint64_t random;
    rtk_timeline *timeline;
    rtk_bookmark marks[MOVES];
    size_t count;
    /* For each tick of each branch, the branch that first ran it. Two share a tick if these are equal. */
    uint32_t makers[MOVES + 1][TICKS + 1];
} model;

static uint32_t pick(model *m, size_t count) {
    m->random = rtk_rng_split(m->random, 1);
    return (uint32_t)(m->random % count);
}

static bool exists(const model *m, uint32_t branch) {
    return rtk_timeline_branch(m->timeline, branch, &(rtk_branch){0});
}

static void add_mark(model *m, int serial) {
    rtk_bookmark mark = {.tick = pick(m, TICKS + 1), .branch = rtk_timeline_active_branch(m->timeline)};
    snprintf(mark.name, sizeof mark.name, "%d", serial);
    OK(rtk_timeline_add_bookmark(m->timeline, mark.tick, mark.name, &error));
    size_t at = m->count++;
    for (; at && m->marks[at - 1].tick > mark.tick; at--) m->marks[at] = m->marks[at - 1];
    m->marks[at] = mark;
}

static void remove_from_model(model *m, size_t index) {
    memmove(m->marks + index, m->marks + index + 1, (--m->count - index) * sizeof *m->marks);
}

static void add_branch(model *m) {
    const uint32_t from = rtk_timeline_active_branch(m->timeline),
                   made = rtk_timeline_branch_count(m->timeline), fork = pick(m, TICKS);
    seek(m->timeline, fork);
    OK(rtk_timeline_resume(m->timeline, &error));
    step_to(m->timeline, TICKS);
    for (uint32_t tick = 0; tick <= TICKS; tick++)
        m->makers[made][tick] = tick <= fork ? m->makers[from][tick] : made;
}

static void remove_branch(model *m, uint32_t branch) {
    if (!rtk_timeline_remove_branch(m->timeline, branch, NULL)) return;
    const uint32_t count = rtk_timeline_branch_count(m->timeline);
    for (size_t i = m->count; i--;) {
        rtk_bookmark *mark = &m->marks[i];
        uint32_t heir = 0;
        while (heir < count &&
               (!exists(m, heir) || m->makers[heir][mark->tick] != m->makers[mark->branch][mark->tick]))
            heir++;
        mark->branch = heir;
        if (heir == count) remove_from_model(m, i);
    }
}

static void compare(const model *m) {
    const uint32_t active = rtk_timeline_active_branch(m->timeline);
    assert_int_equal(rtk_timeline_bookmarks_before(m->timeline, INT64_MAX), m->count);
    assert_int_equal(rtk_timeline_bookmarks_before(m->timeline, INT64_MIN), 0);
    for (size_t i = 0; i < m->count; i++) {
        rtk_bookmark got;
        assert_true(rtk_timeline_bookmark(m->timeline, i, &got) && exists(m, got.branch));
        assert_string_equal(got.name, m->marks[i].name);
        const uint32_t maker = m->makers[m->marks[i].branch][got.tick];
        assert_int_equal(m->makers[got.branch][got.tick], maker);
        assert_int_equal(got.branch == active, m->makers[active][got.tick] == maker);
        if (!i || m->marks[i - 1].tick < got.tick)
            assert_int_equal(rtk_timeline_bookmarks_before(m->timeline, got.tick), i);
    }
}

TEST(bookmarks_keep_their_order_and_last_as_long_as_a_branch_has_their_tick) {
    static model m;
    for (uint64_t seed = 1; seed <= 20; seed++) {
        counter_game game = {0};
        m = (model){.random = seed, .timeline = counter_start(&game)};
        step_to(m.timeline, TICKS);
        for (int move = 0; move < MOVES; move++) {
            const uint32_t choice = pick(&m, 12), branch = pick(&m, rtk_timeline_branch_count(m.timeline));
            const size_t index = pick(&m, m.count + 1);
            if (choice == 0) add_branch(&m);
            if (choice == 1) rtk_timeline_switch(m.timeline, branch, 0, NULL);
            if (choice == 2 && rtk_timeline_remove_bookmark(m.timeline, index, NULL))
                remove_from_model(&m, index);
            if (choice >= 3 && choice < 7) remove_branch(&m, branch);
            if (choice >= 7) add_mark(&m, move);
            compare(&m);
        }
        counter_finish(&game);
    }
}

static int depth_below(const rtk_bookmarks *marks, int tree, uint32_t node) {
    if (!node) return 0;
    const uint32_t *children = marks->nodes.items[node - 1].links[tree].children;
    const int earlier = depth_below(marks, tree, children[0]), later = depth_below(marks, tree, children[1]);
    return 1 + RTK_MAX(earlier, later);
}

/* Every operation takes steps in proportion to the depth, which is at most 2.41 log2(MANY). */
static void assert_shallow(const rtk_bookmarks *marks) {
    assert_in_range(depth_below(marks, 0, marks->root), 1, 34);
    assert_in_range(depth_below(marks, 1, marks->groups.items[0].root), 1, 34);
}

TEST(the_trees_stay_shallow_in_any_order) {
    for (int order = 0; order < 4; order++) {
        counter_game game = {0};
        rtk_timeline *timeline = counter_start(&game);
        step_to(timeline, MANY);
        for (int i = 0; i < MANY; i++) {
            const int ticks[] = {i, MANY - i, 7, i % 2 ? i / 2 : MANY - i / 2};
            OK(rtk_timeline_add_bookmark(timeline, ticks[order], "", &error));
        }
        assert_shallow(&timeline->log.bookmarks);
        for (int i = 0; i < MANY / 4; i++) OK(rtk_timeline_remove_bookmark(timeline, 0, &error));
        assert_shallow(&timeline->log.bookmarks);
        counter_finish(&game);
    }
}

TEST(a_deleted_branch_passes_on_many_bookmarks_without_moving_them) {
    counter_game game = {0};
    rtk_timeline *timeline = counter_start(&game);
    step_to(timeline, 2);
    for (int i = 0; i < 1000; i++) OK(rtk_timeline_add_bookmark(timeline, 0, "", &error));
    for (uint32_t branch = 0; branch < 100; branch++) {
        seek(timeline, 1);
        OK(rtk_timeline_resume(timeline, &error) && rtk_timeline_step(timeline, &error));
        OK(rtk_timeline_add_bookmark(timeline, 1, "", &error));
        OK(rtk_timeline_remove_branch(timeline, branch, &error));
        assert_int_equal(rtk_log_active(&timeline->log)->bookmark_group, 1);
    }
    assert_int_equal(rtk_timeline_bookmarks_before(timeline, 2), 1100);
    counter_finish(&game);
}

RUN_TESTS(CASE(bookmarks_keep_their_order_and_last_as_long_as_a_branch_has_their_tick),
          CASE(the_trees_stay_shallow_in_any_order),
          CASE(a_deleted_branch_passes_on_many_bookmarks_without_moving_them))
