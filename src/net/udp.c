/* The transport on ENet. */
#include <retick/random.h>
#include <retick/transport.h>

#include "base/support.h"
#include "state/number.h"

#include <enet/enet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* Apart, so that no input waits behind a lost piece of state. */
enum { RELIABLE_CHANNEL, UNRELIABLE_CHANNEL, CHANNELS };
enum { ON_PURPOSE = 1, MOST_WAITING = 1 << 20, MOST_DELAYED = 1 << 14, NAME_SIZE = 256 };
/* The session has shorter ones of its own. */
enum { TIMEOUT_MS = 30000, LINGER_MS = 1500 };

typedef struct {
    int64_t due;
    uint32_t peer;
    ENetPacket *packet;
} delayed;

struct rtk_udp {
    rtk_udp_desc desc;
    ENetAddress address;
    ENetHost *host;
    ENetPacket *delivered;
    RTK_ARRAY(delayed) queue; /* by the time that they are due */
    int64_t last_reliable[RTK_MAX_PEERS];
    bool is_closed[RTK_MAX_PEERS]; /* by this end */
    rtk_rng rng;
};

static bool parse_address(const char *text, bool is_host, ENetAddress *address, rtk_error *error) {
    const char *colon = strrchr(text, ':'), *digits = colon ? colon + 1 : text;
    char name[NAME_SIZE] = "127.0.0.1";
    int64_t port;
    if (!rtk_integer_parse(digits, !is_host, UINT16_MAX, &port) ||
        (colon ? colon == text || colon - text >= NAME_SIZE : !is_host))
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "\"%s\" is not %s", text,
                        is_host ? "PORT or ADDRESS:PORT" : "ADDRESS:PORT");
    if (colon) snprintf(name, sizeof name, "%.*s", (int)(colon - text), text);
    address->port = (uint16_t)port;
    return enet_address_set_host(address, name) == 0 ||
           rtk_fail(error, RTK_ERROR_SYSTEM, "cannot find the IPv4 address of %s", name);
}

static bool open_socket(rtk_udp *udp, rtk_error *error) {
    const char *host = udp->desc.host;
    if (!parse_address(host ? host : udp->desc.join, host != NULL, &udp->address, error)) return false;
    const ENetAddress own = {rtk_udp_is_loopback(udp) ? ENET_HOST_TO_NET_32(0x7f000001) : ENET_HOST_ANY, 0};
    udp->host = enet_host_create(host ? &udp->address : &own, host ? RTK_MAX_PEERS : 1, CHANNELS, 0, 0);
    if (!udp->host)
        return rtk_fail(error, RTK_ERROR_SYSTEM, "cannot listen on %s: %s", host ? host : "any port",
                        strerror(errno));
    udp->host->maximumPacketSize = RTK_MAX_PACKET;
    udp->host->maximumWaitingData = MOST_WAITING;
    if (host) udp->address.port = udp->host->address.port;
    return host || enet_host_connect(udp->host, &udp->address, CHANNELS, 0) ||
           rtk_fail_memory(error, "a connection");
}

bool rtk_udp_create(const rtk_udp_desc *desc, rtk_udp **result, rtk_error *error) {
    *result = NULL;
    if (!desc->host == !desc->join || desc->loss_percent >= 100 || desc->lag_ns < 0 ||
        desc->lag_ns > 10 * RTK_SECOND)
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "a socket needs one of host and join, a loss under 100%%, and a lag of at most 10 s");
    if (enet_initialize() != 0) return rtk_fail(error, RTK_ERROR_SYSTEM, "cannot start the network");
    rtk_udp *udp = rtk_allocate_zeroed(&desc->allocator, sizeof *udp);
    if (!udp) {
        enet_deinitialize();
        return rtk_fail_memory(error, "a socket");
    }
    udp->desc = *desc;
    udp->rng = (uint64_t)rtk_clock_now(NULL);
    if (open_socket(udp, error))
        *result = udp;
    else
        rtk_udp_destroy(udp);
    return *result != NULL;
}

static bool is_closing(const ENetHost *host) {
    for (size_t i = 0; i < host->peerCount; i++)
        if (host->peers[i].state == ENET_PEER_STATE_DISCONNECTING) return true;
    return false;
}

/* A goodbye that is lost would leave the other end waiting, so it is repeated until it is heard. */
static void linger(ENetHost *host) {
    const int64_t end = rtk_clock_now(NULL) + LINGER_MS * RTK_MILLISECOND;
    for (ENetEvent event;
         is_closing(host) && rtk_clock_now(NULL) < end && enet_host_service(host, &event, 5) >= 0;)
        enet_packet_destroy(event.packet);
}

void rtk_udp_destroy(rtk_udp *udp) {
    if (!udp) return;
    if (udp->host) linger(udp->host);
    for (size_t i = 0; i < udp->queue.count; i++) enet_packet_destroy(udp->queue.items[i].packet);
    enet_packet_destroy(udp->delivered);
    enet_host_destroy(udp->host);
    enet_deinitialize();
    rtk_array_free(&udp->desc.allocator, &udp->queue);
    rtk_free(&udp->desc.allocator, udp, sizeof *udp);
}

uint16_t rtk_udp_port(const rtk_udp *udp) { return udp->address.port; }
bool rtk_udp_is_loopback(const rtk_udp *udp) { return ENET_NET_TO_HOST_32(udp->address.host) >> 24 == 127; }

static void forget(rtk_udp *udp, uint32_t peer) {
    size_t kept = 0;
    for (size_t i = 0; i < udp->queue.count; i++)
        if (udp->queue.items[i].peer == peer)
            enet_packet_destroy(udp->queue.items[i].packet);
        else
            udp->queue.items[kept++] = udp->queue.items[i];
    udp->queue.count = kept;
}

static void hand_over(const rtk_udp *udp, uint32_t peer, ENetPacket *packet) {
    const enet_uint8 channel =
        packet->flags & ENET_PACKET_FLAG_RELIABLE ? RELIABLE_CHANNEL : UNRELIABLE_CHANNEL;
    if (enet_peer_send(&udp->host->peers[peer], channel, packet) != 0) enet_packet_destroy(packet);
}

static void send_packet(void *user, uint32_t peer, const void *data, size_t size, bool reliable) {
    rtk_udp *udp = user;
    int64_t due = rtk_clock_now(NULL) + udp->desc.lag_ns;
    /* A reliable packet that is lost comes a round trip later. */
    for (; (uint32_t)rtk_rng_int(&udp->rng, 0, 99) < udp->desc.loss_percent; due += 2 * udp->desc.lag_ns)
        if (!reliable) return;
    if (reliable) due = udp->last_reliable[peer] = RTK_MAX(due, udp->last_reliable[peer]);
    ENetPacket *packet =
        enet_packet_create(data, size, reliable ? ENET_PACKET_FLAG_RELIABLE : ENET_PACKET_FLAG_UNSEQUENCED);
    if (!packet) return;
    if (!udp->desc.lag_ns) {
        hand_over(udp, peer, packet);
    } else if (udp->queue.count < MOST_DELAYED &&
               rtk_array_reserve(&udp->desc.allocator, &udp->queue, udp->queue.count + 1)) {
        size_t at;
        RTK_BISECT(at, udp->queue.count, udp->queue.items[at].due <= due);
        rtk_array_insert(&udp->queue, at, ((delayed){due, peer, packet}));
    } else {
        enet_packet_destroy(packet);
    }
}

static void flush(void *user) {
    rtk_udp *udp = user;
    const int64_t now = rtk_clock_now(NULL);
    size_t sent = 0;
    for (; sent < udp->queue.count && udp->queue.items[sent].due <= now; sent++)
        hand_over(udp, udp->queue.items[sent].peer, udp->queue.items[sent].packet);
    if (sent)
        memmove(udp->queue.items, udp->queue.items + sent, (udp->queue.count -= sent) * sizeof(delayed));
    enet_host_flush(udp->host);
}

static bool poll_event(void *user, rtk_delivery *delivery) {
    rtk_udp *udp = user;
    ENetEvent event;
    enet_packet_destroy(udp->delivered);
    udp->delivered = NULL;
    do {
        if (enet_host_service(udp->host, &event, 0) <= 0) return false;
    } while (event.type == ENET_EVENT_TYPE_DISCONNECT && udp->is_closed[event.peer - udp->host->peers]);
    *delivery = (rtk_delivery){.peer = (uint32_t)(event.peer - udp->host->peers)};
    if (event.type == ENET_EVENT_TYPE_CONNECT) {
        udp->is_closed[delivery->peer] = false;
        /* By default ENet drops unreliable packets when the round trip varies, as it does with frames. */
        enet_peer_throttle_configure(event.peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                     ENET_PEER_PACKET_THROTTLE_SCALE, 0);
        enet_peer_timeout(event.peer, 0, TIMEOUT_MS, TIMEOUT_MS);
    } else if (event.type == ENET_EVENT_TYPE_RECEIVE) {
        udp->delivered = event.packet;
        *delivery =
            (rtk_delivery){RTK_PEER_SENT, delivery->peer, event.packet->data, event.packet->dataLength};
    } else {
        delivery->type = event.data == ON_PURPOSE ? RTK_PEER_CLOSED : RTK_PEER_LOST;
        forget(udp, delivery->peer);
    }
    return true;
}

static void close_peer(void *user, uint32_t peer) {
    rtk_udp *udp = user;
    forget(udp, peer);
    udp->is_closed[peer] = true;
    enet_peer_disconnect(&udp->host->peers[peer], ON_PURPOSE);
}

rtk_transport rtk_udp_transport(rtk_udp *udp) {
    return (rtk_transport){poll_event, send_packet, close_peer,
                           flush,      udp,         .is_public = !rtk_udp_is_loopback(udp)};
}
