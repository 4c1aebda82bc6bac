/* The binary file: a header, a directory, and the sections' bytes in the directory's order.
 *
 *   8 bytes  89 'C' 'R' 'N' 00 0D 0A 1A
 *   u16      format version      u16  oldest reader that can open it      u32  size of the directory
 *   u64      XXH3 of the directory, seeded with the 8 bytes before this
 *   directory: string game, string game version, varint count, and for each section:
 *              string name, varints kind, flags, stored size and plain size, u64 XXH3 of the stored bytes
 */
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

bool crn_container_read(cairn_image *image, crn_input *input, cairn_error *error);

/* `options` has the game's id and version filled in. */
bool crn_container_write(const cairn_image *image, crn_output *output, const cairn_save_options *options,
                         cairn_error *error);

#endif
