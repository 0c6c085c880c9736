/* Encrypting and authenticating one connection's packets.
 *
 * Each end makes an X25519 key pair for the connection. The two directions' keys come from that exchange and
 * the shared key together, so a third peer that knows the shared key can neither read nor forge them. */
#ifndef RETICK_SRC_SEAL_H
#define RETICK_SRC_SEAL_H

#include <retick/transport.h>

enum { RTK_SECRET_SIZE = 32, RTK_COUNTER_SIZE = 5, RTK_SEAL_OVERHEAD = RTK_COUNTER_SIZE + 16 };

typedef struct {
    uint8_t public_key[RTK_SECRET_SIZE], private_key[RTK_SECRET_SIZE];
    uint8_t sending[RTK_SECRET_SIZE], receiving[RTK_SECRET_SIZE];
    /* Unreliable packets, then reliable ones. */
    uint64_t sent[2], newest[2];
    uint64_t seen[2]; /* a bit for the newest counter and each of those just before it */
} rtk_seal;

/* Slow on purpose, since people choose poor keys. */
bool rtk_seal_derive_secret(const char *key, uint8_t secret[static RTK_SECRET_SIZE], rtk_error *error);

void rtk_seal_begin(rtk_seal *seal);
/* False if the other's key is no good. */
bool rtk_seal_agree(rtk_seal *seal, const uint8_t *other_public_key,
                    const uint8_t secret[static RTK_SECRET_SIZE], bool is_host);

/* Writes `size` + RTK_SEAL_OVERHEAD bytes. */
void rtk_seal_wrap(rtk_seal *seal, uint8_t *sealed, const uint8_t *plain, size_t size, bool reliable);
/* Writes `size` - RTK_SEAL_OVERHEAD bytes. False if the packet is forged, damaged, repeated or too old. */
bool rtk_seal_unwrap(rtk_seal *seal, uint8_t *plain, const uint8_t *sealed, size_t size);

void rtk_seal_wipe(void *memory, size_t size);

#endif
