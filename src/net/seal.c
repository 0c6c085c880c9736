#include "net/seal.h"

#include <retick/session.h>

#include "base/support.h"

#include <sodium.h>

enum { GUESS_PASSES = 2, GUESS_BYTES = 16 << 20, WINDOW = 64 };

static bool start_sodium(rtk_error *error) {
    return sodium_init() >= 0 || rtk_fail(error, RTK_ERROR_SYSTEM, "cannot start libsodium");
}

bool rtk_session_make_key(char key[RTK_SESSION_KEY_SIZE], rtk_error *error) {
    static const char letters[] = "23456789abcdefghijkmnpqrstuvwxyz";
    if (!start_sodium(error)) return false;
    for (int i = 0; i < RTK_SESSION_KEY_SIZE - 1; i++)
        key[i] = (char)(i % 6 == 5 ? '-' : letters[randombytes_uniform(sizeof letters - 1)]);
    key[RTK_SESSION_KEY_SIZE - 1] = 0;
    return true;
}

bool rtk_seal_derive_secret(const char *key, uint8_t secret[static RTK_SECRET_SIZE], rtk_error *error) {
    static const uint8_t salt[crypto_pwhash_SALTBYTES] = "Retick session";
    return start_sodium(error) &&
           (crypto_pwhash(secret, RTK_SECRET_SIZE, key, strlen(key), salt, GUESS_PASSES, GUESS_BYTES,
                          crypto_pwhash_ALG_ARGON2ID13) == 0 ||
            rtk_fail_memory(error, "the key"));
}

void rtk_seal_begin(rtk_seal *seal) {
    *seal = (rtk_seal){0};
    crypto_kx_keypair(seal->public_key, seal->private_key);
}

bool rtk_seal_agree(rtk_seal *seal, const uint8_t *other_public_key,
                    const uint8_t secret[static RTK_SECRET_SIZE], bool is_host) {
    uint8_t keys[2][crypto_kx_SESSIONKEYBYTES];
    const bool agreed = (is_host ? crypto_kx_server_session_keys : crypto_kx_client_session_keys)(
                            keys[0], keys[1], seal->public_key, seal->private_key, other_public_key) == 0;
    if (agreed) {
        crypto_generichash(seal->receiving, RTK_SECRET_SIZE, keys[0], sizeof keys[0], secret,
                           RTK_SECRET_SIZE);
        crypto_generichash(seal->sending, RTK_SECRET_SIZE, keys[1], sizeof keys[1], secret, RTK_SECRET_SIZE);
    }
    sodium_memzero(keys, sizeof keys);
    sodium_memzero(seal->private_key, sizeof seal->private_key);
    return agreed;
}

/* The counter is the nonce. Its lowest bit says which sort of packet it counts; 2^39 of them last for
 * centuries. */
void rtk_seal_wrap(rtk_seal *seal, uint8_t *sealed, const uint8_t *plain, size_t size, bool reliable) {
    uint8_t nonce[crypto_aead_chacha20poly1305_ietf_NPUBBYTES] = {0};
    memcpy(nonce, &(uint64_t){++seal->sent[reliable] << 1 | reliable}, RTK_COUNTER_SIZE);
    memcpy(sealed, nonce, RTK_COUNTER_SIZE);
    crypto_aead_chacha20poly1305_ietf_encrypt(sealed + RTK_COUNTER_SIZE, NULL, plain, size, NULL, 0, NULL,
                                              nonce, seal->sending);
}

bool rtk_seal_unwrap(rtk_seal *seal, uint8_t *plain, const uint8_t *sealed, size_t size) {
    uint8_t nonce[crypto_aead_chacha20poly1305_ietf_NPUBBYTES] = {0};
    uint64_t counter = 0;
    if (size < RTK_SEAL_OVERHEAD) return false;
    memcpy(&counter, memcpy(nonce, sealed, RTK_COUNTER_SIZE), RTK_COUNTER_SIZE);
    uint64_t *newest = &seal->newest[counter & 1], *seen = &seal->seen[counter & 1];
    counter >>= 1;
    if ((counter <= *newest && (*newest - counter >= WINDOW || *seen >> (*newest - counter) & 1)) ||
        crypto_aead_chacha20poly1305_ietf_decrypt(plain, NULL, NULL, sealed + RTK_COUNTER_SIZE,
                                                  size - RTK_COUNTER_SIZE, NULL, 0, nonce,
                                                  seal->receiving) != 0)
        return false;
    if (counter > *newest) {
        *seen = counter - *newest < WINDOW ? *seen << (counter - *newest) : 0;
        *newest = counter;
    }
    *seen |= UINT64_C(1) << (*newest - counter);
    return true;
}

void rtk_seal_wipe(void *memory, size_t size) { sodium_memzero(memory, size); }
