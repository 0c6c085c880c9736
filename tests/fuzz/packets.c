/* The packet parser, at either end of a match that is under way. The input is a list of moves: a packet of
 * its own, a change to the next real packet, or a wait. */
#include "fuzz.h"

#include "network.h"
#include "base/wire.h"

static struct {
    size_t at;
    uint8_t mask;
    size_t skip;
} change;

static void tamper(parcel *p) {
    if (!change.mask || change.skip--) return;
    p->data[change.at % p->size] ^= change.mask;
    change.mask = 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rtk_unpacker in = {.at = data, .left = size};
    const uint64_t setting = rtk_get_fixed(&in, 1);
    const uint32_t villain = setting & 1; /* the host or the guest */
    network *net = new_network(1);
    net->calm = 2;
    net->lag = 10 * RTK_MILLISECOND;
    net->peers[villain].tamper = tamper;
    net->peers[1].flips_at = setting & 2 ? 9 : -1;
    net->peers[0].desc.seats = 3;
    net->peers[0].desc.wait_for = 1;
    change.mask = 0;
    start_peer(net, 0);
    start_peer(net, 1);
    run_for(net, (int64_t)(setting >> 2) * 4 * RTK_MILLISECOND);
    for (int moves = 0; in.left && !in.failed && moves < 24; moves++) {
        const size_t move = rtk_get_fixed(&in, 1), length = RTK_MIN(move / 4 * (move % 4 ? 1 : 19), in.left);
        if (move % 4 < 2) inject(net, villain, rtk_get_bytes(&in, length), length);
        if (move % 4 == 2) {
            change.skip = move / 64;
            change.at = rtk_get_fixed(&in, 1);
            change.mask = (uint8_t)rtk_get_fixed(&in, 1);
        }
        run_for(net, (move % 4 == 3 ? 40 : 8) * RTK_MILLISECOND);
    }
    run_for(net, 60 * RTK_MILLISECOND);
    /* Nothing that a guest sends may end the host's match. */
    require(!villain || net->peers[0].outcome.status == RTK_OK);
    free_network(net);
    return 0;
}
