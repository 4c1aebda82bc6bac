#include "package/image/encryption.h"

#include "base/error.h"

#ifdef CAIRN_WITH_SODIUM

#include <cairn/save.h>
#include <sodium.h>

_Static_assert(CAIRN_KEY_SIZE == crypto_aead_xchacha20poly1305_ietf_KEYBYTES, "the key's size");
_Static_assert(CRN_NONCE_SIZE == crypto_aead_xchacha20poly1305_ietf_NPUBBYTES, "the nonce's size");
_Static_assert(CRN_TAG_SIZE == crypto_aead_xchacha20poly1305_ietf_ABYTES, "the tag's size");

bool crn_cipher_start(crn_cipher *cipher, const uint8_t *key, const uint8_t *nonce, cairn_error *error) {
    if (sodium_init() < 0)
        return crn_fail(error, CAIRN_ERROR_UNSUPPORTED, "libsodium could not start");
    cipher->key = key;
    if (nonce)
        memcpy(cipher->nonce, nonce, CRN_NONCE_SIZE);
    else
        randombytes_buf(cipher->nonce, CRN_NONCE_SIZE);
    return true;
}

static crn_cipher for_message(const crn_cipher *cipher, uint64_t number) {
    crn_cipher message = *cipher;
    for (size_t i = 0; i < 8; i++)
        message.nonce[CRN_NONCE_SIZE - 8 + i] ^= (uint8_t)(number >> (8 * i));
    return message;
}

void crn_encrypt(const crn_cipher *cipher, uint64_t number, crn_span associated, crn_span clear,
                 uint8_t *out) {
    const crn_cipher message = for_message(cipher, number);
    (void)crypto_aead_xchacha20poly1305_ietf_encrypt(out, NULL, clear.data, clear.size, associated.data,
                                                     associated.size, NULL, message.nonce, message.key);
}

bool crn_decrypt(const crn_cipher *cipher, uint64_t number, crn_span associated, crn_span sealed,
                 uint8_t *out) {
    const crn_cipher message = for_message(cipher, number);
    return crypto_aead_xchacha20poly1305_ietf_decrypt(out, NULL, NULL, sealed.data, sealed.size,
                                                      associated.data, associated.size, message.nonce,
                                                      message.key) == 0;
}

#else

bool crn_cipher_start(crn_cipher *cipher, const uint8_t *key, const uint8_t *nonce, cairn_error *error) {
    (void)cipher, (void)key, (void)nonce;
    return crn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                    "encryption needs libsodium, and this build of Cairn was made without it");
}

void crn_encrypt(const crn_cipher *cipher, uint64_t number, crn_span associated, crn_span clear,
                 uint8_t *out) {
    (void)cipher, (void)number, (void)associated, (void)clear, (void)out;
}

bool crn_decrypt(const crn_cipher *cipher, uint64_t number, crn_span associated, crn_span sealed,
                 uint8_t *out) {
    (void)cipher, (void)number, (void)associated, (void)sealed, (void)out;
    return false;
}

#endif
