/* The binary file: a header, a directory, and the sections' stored bytes in the directory's order.
 *
 *   8 bytes  89 'C' 'R' 'N' 00 0D 0A 1A
 *   u16      format version      u16  oldest reader that can open it      u32  size of the directory
 *   u64      XXH3 of the directory, seeded with the 8 bytes before this as a u64
 *   directory: string game, string game version, varint count, and for each section:
 *              string name, varints kind, flags, stored size and plain size, u64 XXH3 of the stored bytes;
 *              then, if any bytes are left, varint cipher. For cipher 0 (none) the rest is ignored. For
 *              cipher 1 the rest is a random nonce of 24 bytes and a tag of 16. Any other is too new.
 *
 * Kind 1 is a package. Kind 2 is a part of a text or JSON file: it is how those encodings are compressed and
 * encrypted, and only a copy of the metadata package comes with it. The first is named "text" or "json", and
 * each later one after the package that it starts with, so that damage costs only that package. Both
 * kinds have the required flag. Other kinds are carried along unless they have it, and an unknown flag is too
 * new.
 *
 * A section's plain bytes are first compressed, as one zstd frame that states its size, and then encrypted.
 *
 * Cipher 1 is XChaCha20-Poly1305 under the game's key. With it every section has the encrypted flag, and
 * without it none has. Message n uses the directory's nonce with n, as a u64, XORed into its last 8 bytes.
 * Message 0 is empty, has the directory's tag, and has as associated data the first 16 bytes of the file and
 * then the directory up to that tag. Message n, from 1, is the nth section, with no associated data, stored
 * as its ciphertext and then its tag. So no section can be changed, moved, dropped or taken from another
 * file. The directory itself, with the game's id and the sections' names and sizes, is not secret. */
#ifndef CRN_IMAGE_CONTAINER_H
#define CRN_IMAGE_CONTAINER_H

#include "base/file.h"
#include "package/image/image.h"

typedef enum crn_section_flag {
    CRN_SECTION_REQUIRED = 1, /* a reader that does not know the kind must refuse the file */
    CRN_SECTION_COMPRESSED = 2,
    CRN_SECTION_ENCRYPTED = 4
} crn_section_flag;

/* Whether the bytes start as a binary file does, even one that newline conversion has damaged. */
bool crn_is_container(crn_span bytes);

/* Follow a success with crn_container_take_enclosed. */
bool crn_container_read(cairn_image *image, crn_input *input, cairn_error *error);

/* Reads what it can of a file whose directory is whole, and tells `damaged` of each section that is not. Such
 * a section is kept as far as it goes if it is stored plain, and is otherwise left out. */
bool crn_container_salvage(cairn_image *image, crn_input *input,
                           void (*damaged)(void *user, const cairn_error *problem), void *user,
                           cairn_error *error);

/* If the container held a text or JSON file, empties the image of sections and makes `inner` the input that
 * reads that file into it. The caller releases `inner->owner`. False with no error if it held none. */
bool crn_container_take_enclosed(cairn_image *image, const crn_input *outer, crn_input *inner,
                                 cairn_error *error);

/* The failure for a file that is not encrypted although a key was given. */
bool crn_container_refuse_unencrypted(cairn_error *error);

/* For both, `options` has the game's id and version filled in. `encoded` is the image in `options->format`.
 */
bool crn_container_write(const cairn_image *image, crn_output *output, const cairn_save_options *options,
                         cairn_error *error);
bool crn_container_enclose(const cairn_image *image, crn_span encoded, crn_output *output,
                           const cairn_save_options *options, cairn_error *error);

#endif
