#include "network.h"

RTK_TYPE(Move, buttons, jump);
RTK_TYPE(Arena, history, tick, held, present);
static const rtk_type chat_type = {.name = "Chat"};
static const rtk_type *const event_types[] = {
    [EVENT_MOVE] = &Move_type, [EVENT_PRESENCE] = &rtk_presence_type, [EVENT_CHAT] = &chat_type};

#define FRAME_NS (8 * RTK_MILLISECOND)

static void tick(void *state, const rtk_step *step) {
    peer *p = state;
    p->state.tick = (int32_t)step->tick;
    for (int i = 0; i < RTK_MAX_PLAYERS; i++)
        p->state.history = rtk_rng_split(p->state.history, p->state.held[i] + 256U * p->state.present[i]);
    p->state.history ^= step->tick == p->flips_at;
}

static void apply(void *state, const rtk_event *event, const rtk_step *step) {
    Arena *arena = state;
    if (event->type == EVENT_MOVE) arena->held[event->source] = ((const Move *)event->data)->buttons;
    if (event->type == EVENT_PRESENCE)
        arena->present[event->source] = ((const rtk_presence *)event->data)->joined;
    arena->history = rtk_rng_split(arena->history, (uint64_t)step->tick << 24 | event->size << 12 |
                                                       event->type << 8 | event->source);
}

rtk_sim arena_sim(peer *p) {
    return (rtk_sim){.state = p,
                     .size = sizeof p->state,
                     .type = &Arena_type,
                     .tick = tick,
                     .apply = apply,
                     .event_types = event_types,
                     .event_type_count = COUNT(event_types)};
}

/* Gives how many. Now and then a player says as much as a tick can take. */
static size_t true_inputs(const network *net, uint32_t player, int64_t at, rtk_event events[2], Move *move) {
    static const uint8_t chat[RTK_MAX_TICK_BYTES - 2 * 8 - sizeof(Move)];
    const uint64_t bits = rtk_rng_split(rtk_rng_split(net->seed, player), (uint64_t)at);
    size_t count = 0;
    *move = (Move){(uint8_t)bits, bits >> 8 & 1};
    if ((bits >> 16) % (uint64_t)net->calm == 0)
        events[count++] = (rtk_event){EVENT_MOVE, player, move, sizeof *move};
    if ((bits >> 40) % 97 == 0)
        events[count++] = (rtk_event){EVENT_CHAT, player, chat, bits % 3 ? bits % 40 : sizeof chat};
    return count;
}

static void input(void *user, uint32_t player, int64_t at) {
    peer *p = user;
    rtk_event events[2];
    Move move;
    for (size_t i = 0, count = true_inputs(p->net, player, at, events, &move); i < count; i++)
        if (!rtk_session_record(p->session, events[i], &p->outcome)) assert_true(p->heap.failures);
}

static void post(peer *to, const parcel *p) {
    if (to->waiting == to->room)
        to->inbox = realloc(to->inbox, (to->room = 2 * to->room + 16) * sizeof(parcel));
    if (!to->inbox) abort();
    to->inbox[to->waiting++] = *p;
}

static int64_t delay(network *net) {
    return net->lag + (int64_t)(rtk_rng_bits(&net->rng) % (uint64_t)(net->jitter + 1));
}
static bool happens(network *net, int32_t percent) { return rtk_rng_int(&net->rng, 0, 99) < percent; }

static void transmit(peer *from, uint32_t other, rtk_delivery_type type, const void *data, size_t size,
                     bool reliable) {
    network *net = from->net;
    peer *guest = from->index ? from : &net->peers[other + 1], *to = from->index ? net->peers : guest;
    parcel *p = &from->last_sent;
    assert_true(size <= RTK_MAX_PACKET);
    *p = (parcel){net->now + delay(net), type, from->index, guest->connection, size};
    if (size) memcpy(p->data, data, size);
    if (from->tamper && size) from->tamper(p);
    if (from->is_mute || !guest->is_connected) return;
    for (; happens(net, net->loss); p->due += 2 * net->lag)
        if (!reliable) return;
    int64_t *last = &guest->last_reliable[from == guest];
    if (reliable) p->due = *last = p->due > *last ? p->due : *last + 1;
    post(to, p);
    p->due = net->now + 2 * delay(net);
    if (!reliable && happens(net, net->duplication)) post(to, p);
}

static void send_packet(void *user, uint32_t other, const void *data, size_t size, bool reliable) {
    transmit(user, other, RTK_PEER_SENT, data, size, reliable);
}
static void close_connection(void *user, uint32_t other) {
    transmit(user, other, RTK_PEER_CLOSED, NULL, 0, true);
}

static bool poll_inbox(void *user, rtk_delivery *delivery) {
    peer *p = user;
    for (;;) {
        size_t first = 0;
        for (size_t i = 1; i < p->waiting; i++) first = p->inbox[i].due < p->inbox[first].due ? i : first;
        if (!p->waiting || p->inbox[first].due > p->net->now) return false;
        p->delivered = p->inbox[first];
        p->inbox[first] = p->inbox[--p->waiting];
        const parcel *got = &p->delivered;
        *delivery = (rtk_delivery){got->type, p->index ? 0 : got->from - 1, got->data, got->size};
        if (got->connection == p->net->peers[p->index ? p->index : got->from].connection) return true;
    }
}

static int64_t read_clock(void *user) {
    const peer *p = user;
    return (int64_t)((double)p->net->now * p->pace) + 1000 * RTK_SECOND * p->index;
}

static void hear(void *user, const rtk_error *problem) {
    peer *p = user;
    if (problem->status == RTK_ERROR_DIVERGENCE) p->divergence = *problem;
    if (problem->status == RTK_OK) return;
    p->reports.count++;
    p->reports.last = *problem;
}

static void note_evidence(void *user) { ((peer *)user)->evidence++; }

network *new_network(uint64_t seed) {
    network *net = calloc(1, sizeof *net);
    if (!net) abort();
    net->rng = net->seed = seed;
    net->lag = 20 * RTK_MILLISECOND;
    net->calm = 8;
    for (uint32_t i = 0; i < MOST_PEERS; i++) {
        peer *p = &net->peers[i];
        *p = (peer){.net = net, .index = i, .pace = 1, .flips_at = -1};
        p->desc = (rtk_session_desc){.transport = {poll_inbox, send_packet, close_connection, NULL, p},
                                     .is_host = !i,
                                     .program = "arena",
                                     .timeline = {.sim = arena_sim(p),
                                                  .budget = 1 << 20,
                                                  .allocator = heap_allocator(&p->heap),
                                                  .clock = {read_clock, p},
                                                  .reporter = {hear, p}},
                                     .input = input,
                                     .desynced = note_evidence,
                                     .user = p,
                                     .held_input = &Move_type};
    }
    return net;
}

void start_peer(network *net, uint32_t index) {
    peer *p = &net->peers[index];
    p->connection = ++net->connections;
    p->is_connected = true;
    p->is_mute = false;
    p->outcome = (rtk_error){0};
    if (!rtk_session_create(&p->desc, &p->session, &p->outcome) || !index) return;
    transmit(p, 0, RTK_PEER_CONNECTED, NULL, 0, true);
    transmit(net->peers, index - 1, RTK_PEER_CONNECTED, NULL, 0, true);
    /* Each end is connected before it hears the other. */
    p->last_reliable[0] = p->last_reliable[1] =
        p->last_reliable[0] > p->last_reliable[1] ? p->last_reliable[0] : p->last_reliable[1];
}

void stop_peer(network *net, uint32_t index, bool politely) {
    peer *p = &net->peers[index];
    p->is_mute = !politely;
    rtk_session_destroy(p->session);
    p->session = NULL;
    assert_int_equal(p->heap.live, 0);
}

void free_network(network *net) {
    for (uint32_t i = 0; i < MOST_PEERS; i++) stop_peer(net, i, false);
    for (uint32_t i = 0; i < MOST_PEERS; i++) free(net->peers[i].inbox);
    free(net);
}

void inject(network *net, uint32_t from, const void *data, size_t size) {
    transmit(&net->peers[from], 0, RTK_PEER_SENT, data, size, true);
}

/* Gives whether any peer goes on. */
static bool run_frame(network *net) {
    bool goes_on = false;
    net->now += FRAME_NS;
    for (peer *p = net->peers; p < net->peers + MOST_PEERS; p++) {
        if (!p->session || stats_of(p).phase == RTK_SESSION_ENDED) continue;
        if (!p->is_frozen) rtk_session_advance(p->session, &p->outcome);
        goes_on = true;
    }
    return goes_on;
}

void run_for(network *net, int64_t ns) {
    for (const int64_t end = net->now + ns; net->now < end;) run_frame(net);
}

void run_to_the_end(network *net) {
    for (const int64_t end = net->now + 600 * RTK_SECOND; run_frame(net);) assert_true(net->now < end);
}

static void apply_offline(peer *offline, rtk_event event, int64_t at) {
    apply(offline, &event, &(rtk_step){.tick = at});
}

void check_against_offline(const network *net, const peer *p) {
    const rtk_timeline *log = rtk_session_timeline(net->peers[0].session);
    static peer offline;
    int64_t first_input[RTK_MAX_PLAYERS] = {0};
    offline = (peer){.flips_at = -1};
    for (int64_t at = 0; at <= tick_of(p); at++) {
        if (at) tick(&offline, &(rtk_step){.tick = at});
        for (uint32_t seat = 0; seat < RTK_MAX_PLAYERS; seat++) {
            rtk_event event, events[2];
            int64_t when;
            Move move;
            for (size_t i = rtk_timeline_events_before(log, at);
                 rtk_timeline_event(log, i, &event, &when) && when == at; i++) {
                if (event.type != EVENT_PRESENCE || event.source != seat) continue;
                if (offline.state.present[seat])
                    apply_offline(&offline, (rtk_event){EVENT_MOVE, seat, &(Move){0}, sizeof move}, at);
                apply_offline(&offline, event, at);
                first_input[seat] = -1;
            }
            if (!offline.state.present[seat]) continue;
            /* A player's input counts from when it hears of its seat, which the log shows. */
            const size_t count = true_inputs(net, seat, at, events, &move);
            for (size_t i = rtk_timeline_events_before(log, at);
                 first_input[seat] < 0 && rtk_timeline_event(log, i, &event, &when) && when == at; i++)
                if (event.source == seat && event.type != EVENT_PRESENCE) first_input[seat] = at;
            for (size_t i = 0; first_input[seat] >= 0 && i < count; i++)
                apply_offline(&offline, events[i], at);
        }
    }
    assert_int_equal(hash_of(arena_sim((peer *)p)), hash_of(arena_sim(&offline)));
}

size_t count_events(const peer *p, uint32_t type, uint32_t source) {
    rtk_event event;
    int64_t tick;
    size_t count = 0;
    for (size_t i = 0; rtk_timeline_event(rtk_session_timeline(p->session), i, &event, &tick); i++)
        count += event.type == type && event.source == source;
    return count;
}
