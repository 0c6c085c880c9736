/* Joining a game that has a heap, on the network of network.h. The arena's history lives in a list on the
 * heap, and the state has only a copy, so a peer with a wrong heap parts from the model. */
#include "net/session_data.h"
#include "network.h"

enum { PEERS = 3, ALL_PEERS = (1 << PEERS) - 1, KEPT_NOTES = 5 };

typedef struct note {
    struct note *next;
    uint64_t history;
} note;

static rtk_heap *heaps[PEERS];
static rtk_sim plain;
static bool refuses_to_save;

static void write_down(rtk_heap *heap, uint64_t history) {
    note *newest = rtk_heap_malloc(heap, sizeof *newest);
    *newest = (note){rtk_heap_root(heap), history};
    rtk_heap_set_root(heap, newest);

    note *last = newest;
    for (int count = 1; count < KEPT_NOTES && last->next; count++) last = last->next;
    rtk_heap_free(heap, last->next);
    last->next = NULL;
}

static uint64_t history_of(const peer *machine) {
    return ((const note *)rtk_heap_root(heaps[machine->index]))->history;
}

static void tick(void *state, const rtk_step *step) {
    peer *machine = state;
    machine->state.history = history_of(machine);
    plain.tick(state, step);
    write_down(heaps[machine->index], machine->state.history);
}

static void apply(void *state, const rtk_event *event, const rtk_step *step) {
    peer *machine = state;
    machine->state.history = history_of(machine);
    plain.apply(state, event, step);
    write_down(heaps[machine->index], machine->state.history);
}

static bool save(void *user, rtk_heap *heap, rtk_error *problem) {
    const uint64_t history = history_of(user);
    rtk_heap_write(heap, &history, sizeof history);
    return !refuses_to_save || rtk_fail(problem, RTK_ERROR_GAME, "the ink is dry");
}

static bool load(void *user, rtk_heap *heap, const void *data, size_t size, rtk_error *problem) {
    (void)user;
    uint64_t history;
    if (size != sizeof history) return rtk_fail(problem, RTK_ERROR_DATA, "not a history");
    memcpy(&history, data, size);
    write_down(heap, history);
    return true;
}

/* No heap lies where another does, so one that sent an address would send its own. */
static void check_for_addresses(test_packet *packet) {
    const uintptr_t page = (uintptr_t)rtk_heap_root(heaps[packet->from]) >> 16;
    for (size_t at = 0; sizeof page == 8 && at + 6 <= packet->size; at++)
        assert_memory_not_equal(packet->data + at, &page, 6);
}

/* `serialisers` has a bit for each peer whose heap has `save` and `load`. */
static network *new_match(uint64_t seed, unsigned serialisers) {
    network *net = new_network(seed);
    net->loss = 10;
    net->jitter = 10 * RTK_MILLISECOND;
    net->peers[0].desc.wait_for = 1;
    net->peers[0].desc.seats = PEERS;
    plain = arena_sim(net->peers);

    for (peer *machine = net->peers; machine < net->peers + PEERS; machine++) {
        rtk_sim *sim = &machine->desc.timeline.sim;
        const bool has_serialiser = serialisers >> machine->index & 1;
        const rtk_heap_desc desc = {.reserve = 8 << 20,
                                    .save = has_serialiser ? save : NULL,
                                    .load = has_serialiser ? load : NULL,
                                    .user = machine};
        OK(rtk_heap_create(&desc, &heaps[machine->index], &error));
        write_down(heaps[machine->index], 0);
        sim->heap = heaps[machine->index];
        sim->tick = tick;
        sim->apply = apply;
        machine->tamper = check_for_addresses;
    }
    return net;
}

static void end_match(network *net) {
    free_network(net);
    for (int i = 0; i < PEERS; i++) rtk_heap_destroy(heaps[i]);
}

TEST(guests_join_at_the_start_and_late_and_again) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        network *net = new_match(seed, seed % 2 ? ALL_PEERS : 0);
        start_match(net, 2, 600);
        run_for(net, 2 * RTK_SECOND);
        start_peer(net, 2);
        run_for(net, 2 * RTK_SECOND);
        assert_int_equal(stats_of(&net->peers[2]).player, 2);

        stop_peer(net, 1, true);
        run_for(net, RTK_SECOND);
        start_peer(net, 1);
        finish_and_check(net, 600);
        assert_int_equal(stats_of(&net->peers[1]).player, 1);
        end_match(net);
    }
}

/* Peer 1 is replaying the host's first seconds when this returns. */
static network *begin_slow_join(int64_t seconds, int64_t tick_ms) {
    network *net = new_match(7, 0);
    net->peers[1].tick_ns = tick_ms * RTK_MILLISECOND;
    start_peer(net, 0);
    run_for(net, seconds * RTK_SECOND);
    start_peer(net, 1);
    while (!stats_of(&net->peers[1]).is_replaying) run_for(net, 1);
    return net;
}

TEST(a_replay_may_outlast_every_time_limit_and_holds_nobody_up) {
    network *net = begin_slow_join(20, 150);
    peer *host = &net->peers[0], *guest = &net->peers[1];
    const int64_t began = net->now;
    const uint64_t sent = stats_of(host).sent;

    for (float progress = 0; stats_of(guest).is_replaying; run_for(net, RTK_SECOND / 10)) {
        assert_true(stats_of(guest).progress >= progress && stats_of(guest).progress < 1);
        progress = stats_of(guest).progress;
        const rtk_peer seen = player_seen_by(host, 1);
        assert_true(seen.progress <= progress && seen.progress > progress - 0.1f);
        assert_true(guest->state.tick == 0 && history_of(guest) == 0 && !stats_of(host).stalled);
    }
    assert_string_equal(guest->outcome.message, "");
    assert_true(net->now - began > 170 * RTK_SECOND && tick_of(host) >= 60 * (net->now / RTK_SECOND) - 2);
    assert_true(stats_of(host).sent - sent < 100000);

    /* It gains so slowly that catching up, too, takes longer than a guest is usually given. */
    guest->tick_ns = 7 * RTK_MILLISECOND;
    const int64_t arrived = net->now;
    for (; stats_of(guest).player != 1; run_for(net, RTK_SECOND)) {
        assert_string_equal(guest->outcome.message, "");
        assert_true(net->now - arrived < 600 * RTK_SECOND);
    }
    assert_true(net->now - arrived > 150 * RTK_SECOND);

    OK(rtk_session_leave(host->session, &error));
    run_to_the_end(net);
    assert_int_equal(stats_of(guest).ending, RTK_ENDING_HOST_LEFT);
    check_against_offline(net, guest);
    end_match(net);
}

TEST(a_replay_that_ends_early_leaves_the_guests_state) {
    static const rtk_ending endings[] = {RTK_ENDING_LEFT, RTK_ENDING_HOST_LEFT, RTK_ENDING_REFUSED};
    for (size_t i = 0; i < COUNT(endings); i++) {
        network *net = begin_slow_join(3, 10);
        peer *guest = &net->peers[1];
        run_for(net, RTK_SECOND / 4);
        if (endings[i] == RTK_ENDING_LEFT) OK(rtk_session_leave(guest->session, &error));
        if (endings[i] == RTK_ENDING_HOST_LEFT) stop_peer(net, 0, true);
        if (endings[i] == RTK_ENDING_REFUSED) guest->flips_at = 150;
        run_for(net, 4 * RTK_SECOND);

        assert_int_equal(stats_of(guest).ending, endings[i]);
        assert_true(guest->state.tick == 0 && history_of(guest) == 0 && !stats_of(guest).is_replaying);
        if (endings[i] == RTK_ENDING_REFUSED) assert_contains(guest->outcome.message, "history");
        end_match(net);
    }
}

TEST(a_guest_that_has_load_still_replays_a_past_over_frames_and_checks_it) {
    network *net = new_match(3, 1 << 1);
    peer *guest = &net->peers[1];
    guest->tick_ns = 10 * RTK_MILLISECOND;
    guest->flips_at = 150;
    start_peer(net, 0);
    run_for(net, 3 * RTK_SECOND);
    start_peer(net, 1);
    run_for(net, RTK_SECOND);
    assert_true(stats_of(guest).is_replaying);

    run_for(net, 6 * RTK_SECOND);
    assert_int_equal(stats_of(guest).ending, RTK_ENDING_REFUSED);
    assert_int_equal(history_of(guest), 0);
    end_match(net);
}

TEST(a_welcome_keeps_no_copy_of_the_heap) {
    enum { BALLAST = 3 << 20 };
    size_t peaks[2];
    for (int has_ballast = 0; has_ballast < 2; has_ballast++) {
        network *net = new_match(4, 0);
        for (int i = 0; i < 2; i++) {
            net->peers[i].desc.timeline.budget = 0;
            if (has_ballast) assert_non_null(rtk_heap_malloc(heaps[i], BALLAST));
        }
        start_match(net, 2, 200);
        finish_and_check(net, 200);
        peaks[has_ballast] = net->peers[0].heap.peak;
        end_match(net);
    }

    /* The detour to the confirmed tick needs one copy, to come back. */
    assert_in_range(peaks[1], 1, peaks[0] + BALLAST * 3 / 2);
}

TEST(another_seed_or_a_failed_save_refuses_only_that_guest) {
    network *net = new_match(1, ALL_PEERS);
    net->peers[0].desc.seed = net->peers[2].desc.seed = 99;
    refuses_to_save = true;
    start_match(net, 3, 200);
    run_for(net, RTK_SECOND);
    refuses_to_save = false;

    assert_true(stats_of(&net->peers[1]).constants_differ && stats_of(&net->peers[1]).seed == 99);
    assert_contains(net->peers[1].outcome.message, "another seed");
    assert_contains(net->peers[2].outcome.message, "the ink is dry");
    stop_peer(net, 1, true), stop_peer(net, 2, true);
    finish_and_check(net, 200);
    end_match(net);
}

TEST(a_desync_names_the_field_of_the_digest) {
    for (int has_serialiser = 0; has_serialiser < 2; has_serialiser++) {
        network *net = new_match(2, has_serialiser ? ALL_PEERS : 0);
        net->peers[1].flips_at = 120;
        start_match(net, 2, 300);
        run_to_the_end(net);
        assert_contains(net->peers[0].divergence.message, "tick 120");
        assert_contains(net->peers[0].divergence.message, "history is");
        assert_contains(net->peers[1].outcome.message, "history is");
        end_match(net);
    }
}

/* With no events, one part of a stream spans all that the guest has missed. */
TEST(a_guest_with_long_frames_catches_up_with_a_quiet_match) {
    network *net = begin_slow_join(10, 1000);
    peer *guest = &net->peers[1];
    net->peers[0].session->desc.input = NULL;
    while (stats_of(guest).is_replaying) run_for(net, RTK_SECOND);
    assert_true(tick_of(net->peers) > RTK_HASH_HISTORY + 4096);

    guest->tick_ns = 0;
    run_for(net, 30 * RTK_SECOND);
    assert_string_equal(guest->outcome.message, "");
    assert_int_equal(stats_of(guest).player, 1);
    end_match(net);
}

RUN_TESTS(CASE(a_guest_with_long_frames_catches_up_with_a_quiet_match),
          CASE(guests_join_at_the_start_and_late_and_again),
          CASE(a_replay_may_outlast_every_time_limit_and_holds_nobody_up),
          CASE(a_replay_that_ends_early_leaves_the_guests_state),
          CASE(a_guest_that_has_load_still_replays_a_past_over_frames_and_checks_it),
          CASE(a_welcome_keeps_no_copy_of_the_heap),
          CASE(another_seed_or_a_failed_save_refuses_only_that_guest),
          CASE(a_desync_names_the_field_of_the_digest))
