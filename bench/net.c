/* The netplay rows. Real sessions, over a link in memory with a fixed delay, on a simulated clock. */
#include "workloads.h"

#include "pong/rules.h"

#include <stdlib.h>

#define TICK_NS (RTK_SECOND / 60 + 1)
enum { QUEUE = 4096 };

typedef struct {
    int64_t due;
    rtk_delivery delivery;
    uint8_t data[RTK_MAX_PACKET];
} packet;

typedef struct match match;

typedef struct {
    match *match;
    uint32_t index; /* 0 hosts */
    rtk_world *world;
    rtk_session *session;
    packet inbox[QUEUE];
    size_t posted, taken;
} peer;

struct match {
    int64_t now, delay;
    uint32_t count;
    peer peers[RTK_MAX_PLAYERS];
};

static void post(peer *from, uint32_t other, rtk_delivery_type type, const void *data, size_t size) {
    peer *to = &from->match->peers[from->index ? 0 : other + 1];
    packet *p = &to->inbox[to->posted++ % QUEUE];
    p->due = from->match->now + from->match->delay;
    p->delivery = (rtk_delivery){type, from->index ? from->index - 1 : 0, p->data, size};
    if (size) memcpy(p->data, data, size);
}

static void send_packet(void *user, uint32_t other, const void *data, size_t size, bool reliable) {
    (void)reliable;
    post(user, other, RTK_PEER_SENT, data, size);
}

static void close_link(void *user, uint32_t other) { post(user, other, RTK_PEER_CLOSED, NULL, 0); }

static bool poll_inbox(void *user, rtk_delivery *delivery) {
    peer *self = user;
    if (self->taken == self->posted || self->inbox[self->taken % QUEUE].due > self->match->now) return false;
    *delivery = self->inbox[self->taken++ % QUEUE].delivery;
    return true;
}

static int64_t read_clock(void *user) { return ((const match *)user)->now; }
static void check_note(void *user, const rtk_error *note) {
    (void)user;
    bench_error = *note;
    bench_check(note->status == RTK_OK);
}

static match *start_match(uint32_t count, int64_t delay, rtk_world *(*make_world)(void),
                          void (*input)(void *, uint32_t, int64_t)) {
    match *m = calloc(1, sizeof *m);
    if (!m) abort();
    m->delay = delay;
    m->count = count;
    for (uint32_t i = 0; i < count; i++) {
        peer *p = &m->peers[i];
        p->match = m;
        p->index = i;
        p->world = make_world();
        const rtk_session_desc desc = {
            .transport = {poll_inbox, send_packet, close_link, NULL, p},
            .is_host = !i,
            .key = "bench",
            .program = "bench",
            .timeline = {.sim = rtk_world_sim(p->world), .clock = {read_clock, m}, .reporter = {check_note}},
            .input = input,
            .user = p,
            .seats = count,
            .wait_for = count};
        bench_check(rtk_session_create(&desc, &p->session, &bench_error));
        if (!i) continue;
        post(p, 0, RTK_PEER_CONNECTED, NULL, 0);
        post(m->peers, i - 1, RTK_PEER_CONNECTED, NULL, 0);
    }
    return m;
}

/* Gives the host's time, in milliseconds. */
static double run_frame(match *m) {
    m->now += TICK_NS;
    for (uint32_t i = 1; i < m->count; i++)
        bench_check(rtk_session_advance(m->peers[i].session, &bench_error));
    const int64_t start = rtk_clock_now(NULL);
    bench_check(rtk_session_advance(m->peers->session, &bench_error));
    return (double)(rtk_clock_now(NULL) - start) / 1e6;
}

static void end_match(match *m) {
    for (uint32_t i = 0; i < m->count; i++) {
        rtk_session_destroy(m->peers[i].session);
        rtk_world_destroy(m->peers[i].world);
    }
    free(m);
}

static rtk_world *new_flock(void) { return retick_boids((scene_desc){.count = 10000}).state; }

/* Something new in every tick, so that every frame rolls back. */
static void wave(void *user, uint32_t player, int64_t tick) {
    const peer *p = user;
    const rtk_sim sim = rtk_world_sim(p->world);
    bench_check(rtk_session_record(p->session, rtk_sim_event(&sim, Wave, player, &(Wave){(uint32_t)tick}),
                                   &bench_error));
}

/* The baseline runs the same nine ticks of the same flock, from a snapshot that is not timed. */
static void report_rollback(void) {
    enum { DEPTH = 8, WARM_UP = 240, FRAMES = 300 };
    match *m = start_match(2, (DEPTH - 1) * TICK_NS, new_flock, wave);
    const rtk_timeline *timeline = rtk_session_timeline(m->peers->session);
    const bench_scene bare = retick_boids((scene_desc){.count = 10000});
    const rtk_sim sim = rtk_world_sim(bare.state);
    rtk_snapshot *snapshot;
    bench_check(rtk_snapshot_create(NULL, &snapshot, &bench_error));
    double ms[2] = {0, 0};
    int64_t bare_tick = 0;
    for (int frame = 0; frame < WARM_UP; frame++) run_frame(m);
    for (int frame = 0; frame < FRAMES; frame++) {
        for (; bare_tick < rtk_timeline_tick(timeline) - DEPTH; bare_tick++) bare.tick(bare.state);
        ms[0] += run_frame(m) / FRAMES;
        bench_check(rtk_snapshot_capture(snapshot, &sim, &bench_error));
        const int64_t start = rtk_clock_now(NULL);
        for (int i = 0; i <= DEPTH; i++) bare.tick(bare.state);
        ms[1] += (double)(rtk_clock_now(NULL) - start) / 1e6 / FRAMES;
        bench_agree(bare.digest(m->peers->world), bare.digest(bare.state));
        bench_agree(rtk_session_get_stats(m->peers->session).rollback, DEPTH);
        bench_check(rtk_snapshot_restore(snapshot, &sim, &bench_error));
    }
    bench_report(ms[0], ms[1], "ms/frame");
    rtk_snapshot_destroy(snapshot);
    bare.destroy(bare.state);
    end_match(m);
}

static void steer_paddle(void *user, uint32_t player, int64_t tick) {
    const peer *p = user;
    const rtk_sim sim = rtk_world_sim(p->world);
    Stick now, before;
    pong_game().autoplay(1, player, tick, &now);
    pong_game().autoplay(1, player, tick - 1, &before);
    if (now.move != before.move)
        bench_check(rtk_session_record(p->session, rtk_sim_event(&sim, Stick, player, &now), &bench_error));
}

/* What a guest sends and receives, and beside that the host. */
static void report_bytes(uint32_t players, rtk_world *(*make_world)(void),
                         void (*input)(void *, uint32_t, int64_t), const char *name) {
    static const char *const ways[] = {"sent", "received"};
    for (int way = 0; way < 2; way++) {
        if (!bench_wants("net.%s.%s.p%u", ways[way], name, (unsigned)players)) continue;
        match *m = start_match(players, 75 * RTK_MILLISECOND, make_world, input);
        double bytes[2] = {0, 0};
        for (int second = -5; second < 60; second++) {
            for (int frame = 0; frame < 60; frame++) run_frame(m);
            for (int i = 0; second >= 0 && i < 2; i++) {
                const rtk_session_stats stats = rtk_session_get_stats(m->peers[1 - i].session);
                bytes[i] += (way ? stats.received_per_second : stats.sent_per_second) / 60.0;
            }
        }
        bench_report(bytes[0], bytes[1], "bytes/s of a guest, and of the host");
        end_match(m);
    }
}

static rtk_world *new_handful(void) { return retick_boids((scene_desc){.count = 10}).state; }

void bench_net(void) {
    if (bench_wants("net.rollback")) report_rollback();
    for (uint32_t players = 2; players <= RTK_MAX_PLAYERS; players *= 4) {
        report_bytes(players, new_pong, steer_paddle, "calm");
        report_bytes(players, new_handful, wave, "busy");
    }
}
