/* zstd frames. In a build without zstd, each function fails and says so. */
#ifndef CRN_IMAGE_COMPRESSION_H
#define CRN_IMAGE_COMPRESSION_H

#include <cairn/error.h>

#include "base/buffer.h"

#ifdef CAIRN_WITH_ZSTD
#define CRN_HAS_ZSTD 1
#else
#define CRN_HAS_ZSTD 0
#endif

/* Appends one frame for each call with the same `compressor`, which starts as `{0}`. */
typedef struct crn_compressor {
    struct ZSTD_CCtx_s *state;
} crn_compressor;

bool crn_compress(crn_compressor *compressor, int32_t level, crn_span unpacked, crn_buffer *out,
                  cairn_error *error);
void crn_compressor_free(crn_compressor *compressor);

/* Fails unless the frame holds exactly `size` bytes. The caller releases the blob. */
crn_blob *crn_decompress(const cairn_allocator *allocator, crn_span frame, size_t size, cairn_error *error);

/* Quick frames that stay in memory, and may refer to `base`: bytes that both ends have, or none. A compressor
 * serves either this or crn_compress. A decompressor starts as `{0}` too. */
typedef struct crn_decompressor {
    struct ZSTD_DCtx_s *state;
} crn_decompressor;

bool crn_compress_against(crn_compressor *compressor, crn_span base, crn_span unpacked, crn_buffer *out,
                          cairn_error *error);
bool crn_decompress_against(crn_decompressor *decompressor, const cairn_allocator *allocator, crn_span base,
                            crn_span frame, uint8_t *unpacked, size_t size, cairn_error *error);
void crn_decompressor_free(crn_decompressor *decompressor);

#endif
