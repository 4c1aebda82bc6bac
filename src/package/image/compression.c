#include "package/image/compression.h"

#include "base/error.h"

#ifdef CAIRN_WITH_ZSTD

#include <inttypes.h>

#include <zstd.h>
#include <zstd_errors.h>

/* Only a zstd that is linked statically may be given an allocator. The build says so with zstd's own macro.
 */
#ifdef ZSTD_STATIC_LINKING_ONLY

static void *allocate_for_zstd(void *allocator, size_t size) {
    return crn_allocate(allocator, size);
}

static void release_for_zstd(void *allocator, void *block) {
    crn_release(allocator, block);
}

static ZSTD_customMem memory_of(const cairn_allocator *allocator) {
    return (ZSTD_customMem){allocate_for_zstd, release_for_zstd, (void *)allocator};
}

static ZSTD_CCtx *create_compressor(const cairn_allocator *allocator) {
    return ZSTD_createCCtx_advanced(memory_of(allocator));
}

static ZSTD_DCtx *create_decompressor(const cairn_allocator *allocator) {
    return ZSTD_createDCtx_advanced(memory_of(allocator));
}

#else

static ZSTD_CCtx *create_compressor(const cairn_allocator *allocator) {
    (void)allocator;
    return ZSTD_createCCtx();
}

static ZSTD_DCtx *create_decompressor(const cairn_allocator *allocator) {
    (void)allocator;
    return ZSTD_createDCtx();
}

#endif

static bool fail_with(size_t result, cairn_code code, const char *action, cairn_error *error) {
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return crn_fail_memory(error);
    return crn_fail(error, code, "cannot %s: %s", action, ZSTD_getErrorName(result));
}

bool crn_compress(crn_compressor *compressor, int32_t level, crn_span unpacked, crn_buffer *out,
                  cairn_error *error) {
    if (level < 1 || level > ZSTD_maxCLevel())
        return crn_fail(error, CAIRN_ERROR_ARGUMENT, "the compression level is %" PRId32 ", not from 0 to %d",
                        level, ZSTD_maxCLevel());
    if (!compressor->state)
        compressor->state = create_compressor(out->allocator);
    const size_t room = ZSTD_compressBound(unpacked.size);
    if (!compressor->state || !crn_reserve(out, room))
        return crn_fail_memory(error);
    const size_t size = ZSTD_compressCCtx(compressor->state, out->data + out->size, room, unpacked.data,
                                          unpacked.size, level);
    if (ZSTD_isError(size))
        return fail_with(size, CAIRN_ERROR_LIMIT, "compress", error);
    out->size += size;
    return true;
}

void crn_compressor_free(crn_compressor *compressor) {
    if (compressor->state)
        (void)ZSTD_freeCCtx(compressor->state);
}

crn_blob *crn_decompress(const cairn_allocator *allocator, crn_span frame, size_t size, cairn_error *error) {
    /* zstd's densest block turns 4 bytes into 128 KiB, so a larger claim is false. */
    const size_t best_ratio = 32768;
    if (size / best_ratio > frame.size || ZSTD_getFrameContentSize(frame.data, frame.size) != size) {
        crn_error_set(error, CAIRN_ERROR_DAMAGED, "the compressed bytes do not have the size stated");
        return NULL;
    }
    ZSTD_DCtx *state = create_decompressor(allocator);
    crn_blob *blob = state ? crn_blob_create(allocator, size) : NULL;
    const size_t made =
        blob ? ZSTD_decompressDCtx(state, crn_blob_bytes(blob), size, frame.data, frame.size) : 0;
    (void)ZSTD_freeDCtx(state);
    if (blob && made == size)
        return blob;
    (void)(blob ? fail_with(made, CAIRN_ERROR_DAMAGED, "decompress", error) : crn_fail_memory(error));
    crn_blob_release(blob);
    return NULL;
}

/* A quick level forgets what lies far back, so a large base needs the search for long matches. */
static size_t reach_over(ZSTD_CCtx *state, size_t distance) {
    const int quick_window_log = 19;
    const int largest_window_log = ZSTD_cParam_getBounds(ZSTD_c_windowLog).upperBound;
    int window_log = quick_window_log;
    while (window_log < largest_window_log && distance >> window_log)
        window_log++;
    if (window_log == quick_window_log)
        return 0;
    const size_t result = ZSTD_CCtx_setParameter(state, ZSTD_c_windowLog, window_log);
    return ZSTD_isError(result) ? result
                                : ZSTD_CCtx_setParameter(state, ZSTD_c_enableLongDistanceMatching, 1);
}

bool crn_compress_against(crn_compressor *compressor, crn_span base, crn_span unpacked, crn_buffer *out,
                          cairn_error *error) {
    if (!compressor->state)
        compressor->state = create_compressor(out->allocator);
    const int level = 3; /* level 1 loses its place in the base too often, and is hardly quicker */
    ZSTD_CCtx *state = compressor->state;
    const size_t room = ZSTD_compressBound(unpacked.size);
    if (!state || !crn_reserve(out, room))
        return crn_fail_memory(error);
    size_t result = ZSTD_CCtx_reset(state, ZSTD_reset_session_and_parameters);
    if (!ZSTD_isError(result))
        result = ZSTD_CCtx_setParameter(state, ZSTD_c_compressionLevel, level);
    if (!ZSTD_isError(result) && base.size)
        result = reach_over(state, base.size + unpacked.size);
    if (!ZSTD_isError(result))
        result = ZSTD_CCtx_refPrefix(state, base.data, base.size);
    if (!ZSTD_isError(result))
        result = ZSTD_compress2(state, out->data + out->size, room, unpacked.data, unpacked.size);
    if (ZSTD_isError(result))
        return fail_with(result, CAIRN_ERROR_LIMIT, "compress", error);
    out->size += result;
    return true;
}

bool crn_decompress_against(crn_decompressor *decompressor, const cairn_allocator *allocator, crn_span base,
                            crn_span frame, uint8_t *unpacked, size_t size, cairn_error *error) {
    if (!decompressor->state)
        decompressor->state = create_decompressor(allocator);
    if (!decompressor->state)
        return crn_fail_memory(error);
    size_t result = ZSTD_DCtx_refPrefix(decompressor->state, base.data, base.size);
    if (!ZSTD_isError(result))
        result = ZSTD_decompressDCtx(decompressor->state, unpacked, size, frame.data, frame.size);
    return result == size || fail_with(result, CAIRN_ERROR_DAMAGED, "decompress", error);
}

void crn_decompressor_free(crn_decompressor *decompressor) {
    (void)ZSTD_freeDCtx(decompressor->state);
}

#else

static bool zstd_is_missing(cairn_error *error) {
    return crn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                    "compression needs zstd, and this build of Cairn was made without it");
}

bool crn_compress(crn_compressor *compressor, int32_t level, crn_span unpacked, crn_buffer *out,
                  cairn_error *error) {
    (void)compressor, (void)level, (void)unpacked, (void)out;
    return zstd_is_missing(error);
}

void crn_compressor_free(crn_compressor *compressor) {
    (void)compressor;
}

crn_blob *crn_decompress(const cairn_allocator *allocator, crn_span frame, size_t size, cairn_error *error) {
    (void)allocator, (void)frame, (void)size;
    (void)zstd_is_missing(error);
    return NULL;
}

bool crn_compress_against(crn_compressor *compressor, crn_span base, crn_span unpacked, crn_buffer *out,
                          cairn_error *error) {
    (void)compressor, (void)base, (void)unpacked, (void)out;
    return zstd_is_missing(error);
}

bool crn_decompress_against(crn_decompressor *decompressor, const cairn_allocator *allocator, crn_span base,
                            crn_span frame, uint8_t *unpacked, size_t size, cairn_error *error) {
    (void)decompressor, (void)allocator, (void)base, (void)frame, (void)unpacked, (void)size;
    return zstd_is_missing(error);
}

void crn_decompressor_free(crn_decompressor *decompressor) {
    (void)decompressor;
}

#endif
