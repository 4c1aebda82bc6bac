/* XChaCha20-Poly1305 for the numbered messages of one file. */
#ifndef CRN_IMAGE_ENCRYPTION_H
#define CRN_IMAGE_ENCRYPTION_H

#include <cairn/error.h>

#include "base/span.h"

#define CRN_NONCE_SIZE 24
#define CRN_TAG_SIZE 16

typedef struct crn_cipher {
    const uint8_t *key;
    uint8_t nonce[CRN_NONCE_SIZE];
} crn_cipher;

/* Takes a file's nonce, or makes a random one for NULL. Fails in a build without libsodium, and then neither
 * function below may be called. */
bool crn_cipher_start(crn_cipher *cipher, const uint8_t *key, const uint8_t *nonce, cairn_error *error);

/* Writes `plain.size` bytes and then a tag to `out`, which may be `plain.data`. */
void crn_encrypt(const crn_cipher *cipher, uint64_t number, crn_span associated, crn_span clear,
                 uint8_t *out);

/* Writes the bytes that come before the tag to `out`, if the message is authentic. */
bool crn_decrypt(const crn_cipher *cipher, uint64_t number, crn_span associated, crn_span sealed,
                 uint8_t *out);

#endif
