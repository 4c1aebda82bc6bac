/* zstd frames. In a build without zstd, each function fails and says so. */
#ifndef CRN_IMAGE_COMPRESSION_H
#define CRN_IMAGE_COMPRESSION_H

#include <cairn/error.h>

#include "base/buffer.h"

/* Appends one frame for each call with the same `compressor`, which starts as `{0}`. */
typedef struct crn_compressor {
    struct ZSTD_CCtx_s *state;
} crn_compressor;

bool crn_compress(crn_compressor *compressor, int32_t level, crn_span unpacked, crn_buffer *out,
                  cairn_error *error);
void crn_compressor_free(crn_compressor *compressor);

/* Fails unless the frame holds exactly `size` bytes. The caller releases the blob. */
crn_blob *crn_decompress(const cairn_allocator *allocator, crn_span frame, size_t size, cairn_error *error);

#endif
