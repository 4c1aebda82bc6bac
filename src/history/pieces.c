#include "history/pieces.h"

#include "base/error.h"

static const crn_span no_base = {NULL, 0};

void crn_store_init(crn_store *store, const cairn_allocator *allocator) {
    const crn_buffer empty = {.allocator = allocator};
    *store = (crn_store){
        .allocator = allocator, .milestone = {NULL, empty}, .step = {NULL, empty}, .scratch = empty};
}

void crn_store_free(crn_store *store) {
    crn_compressor_free(&store->compressor);
    crn_decompressor_free(&store->decompressor);
    crn_buffer_free(&store->milestone.bytes);
    crn_buffer_free(&store->step.bytes);
    crn_buffer_free(&store->scratch);
}

static crn_unpacked *hand_for(crn_store *store, const crn_piece *piece) {
    return piece->number % CRN_STRIDE ? &store->step : &store->milestone;
}

/* The bytes of a piece that is at hand, or none for NULL. */
static crn_span bytes_at_hand(crn_store *store, const crn_piece *piece) {
    return piece ? crn_buffer_span(&hand_for(store, piece)->bytes) : no_base;
}

void crn_piece_release(crn_store *store, crn_piece *piece) {
    while (piece && --piece->holds == 0) {
        crn_piece *base = piece->base;
        if (hand_for(store, piece)->piece == piece)
            hand_for(store, piece)->piece = NULL;
        store->bytes -= sizeof *piece + piece->size;
        crn_release(store->allocator, piece);
        piece = base;
    }
}

size_t crn_piece_footprint(const crn_piece *piece) {
    size_t bytes = 0;
    for (; piece; piece = piece->base)
        bytes += sizeof *piece + piece->size;
    return bytes;
}

/* ---- Unpacking ---- */

static bool unpack_into(crn_store *store, const crn_piece *piece, crn_span base, uint8_t *plain,
                        cairn_error *error) {
    if (CRN_HAS_ZSTD)
        return crn_decompress_against(&store->decompressor, store->allocator, base,
                                      (crn_span){piece->bytes, piece->size}, plain, piece->plain_size, error);
    memcpy(plain, piece->bytes, piece->size);
    return true;
}

static bool bring_to_hand(crn_store *store, const crn_piece *piece, cairn_error *error) {
    crn_unpacked *hand = hand_for(store, piece);
    if (hand->piece == piece)
        return true;
    if (piece->base && !bring_to_hand(store, piece->base, error))
        return false;
    crn_buffer_clear(&store->scratch);
    uint8_t *plain = crn_extend(&store->scratch, piece->plain_size);
    if (!plain)
        return crn_fail_memory(error);
    if (!unpack_into(store, piece, bytes_at_hand(store, piece->base), plain, error))
        return false;
    const crn_buffer spare = hand->bytes;
    *hand = (crn_unpacked){piece, store->scratch};
    store->scratch = spare;
    return true;
}

crn_blob *crn_unpack_alone(crn_store *store, const crn_piece *piece, cairn_error *error) {
    crn_blob *blob = crn_blob_create(store->allocator, piece->plain_size);
    if (blob ? unpack_into(store, piece, no_base, crn_blob_bytes(blob), error) : crn_fail_memory(error))
        return blob;
    crn_blob_release(blob);
    return NULL;
}

crn_blob *crn_unpack_in_series(crn_store *store, const crn_piece *piece, cairn_error *error) {
    if (!CRN_HAS_ZSTD)
        return crn_unpack_alone(store, piece, error);
    if (!bring_to_hand(store, piece, error))
        return NULL;
    crn_blob *blob = crn_blob_create(store->allocator, piece->plain_size);
    if (blob)
        memcpy(crn_blob_bytes(blob), bytes_at_hand(store, piece).data, piece->plain_size);
    else
        (void)crn_fail_memory(error);
    return blob;
}

/* ---- Packing ---- */

static crn_piece *pack_piece(crn_store *store, crn_piece *base, crn_span plain, cairn_error *error) {
    crn_span packed = plain; /* NOLINT(clang-analyzer-deadcode.DeadStores): for a build without zstd */
    if (CRN_HAS_ZSTD) {
        if (base && !bring_to_hand(store, base, error))
            return NULL;
        crn_buffer_clear(&store->scratch);
        if (!crn_compress_against(&store->compressor, bytes_at_hand(store, base), plain, &store->scratch,
                                  error))
            return NULL;
        packed = crn_buffer_span(&store->scratch);
    }
    crn_piece *piece = crn_allocate(store->allocator, sizeof *piece + packed.size);
    if (!piece) {
        (void)crn_fail_memory(error);
        return NULL;
    }
    *piece = (crn_piece){.base = base, .holds = 1, .size = packed.size, .plain_size = plain.size};
    memcpy(piece->bytes, packed.data, packed.size);
    if (base)
        base->holds++;
    store->bytes += sizeof *piece + packed.size;
    return piece;
}

crn_piece *crn_pack_alone(crn_store *store, crn_span plain, cairn_error *error) {
    return pack_piece(store, NULL, plain, error);
}

static crn_piece *base_after(crn_piece *previous) {
    crn_piece *base = previous;
    while ((previous->number + 1) % CRN_STRIDE == 0 && base->number % CRN_STRIDE)
        base = base->base;
    return base;
}

crn_piece *crn_pack_after(crn_store *store, crn_piece *previous, crn_span plain, cairn_error *error) {
    if (!CRN_HAS_ZSTD)
        return crn_pack_alone(store, plain, error);
    const uint8_t number = previous ? (uint8_t)((previous->number + 1) % CRN_SERIES_LENGTH) : 0;
    crn_piece *piece = pack_piece(store, number ? base_after(previous) : NULL, plain, error);
    if (!piece)
        return NULL;
    piece->number = number;
    /* With no memory for this copy, it is unpacked when it is needed. */
    crn_unpacked *hand = hand_for(store, piece);
    crn_buffer_clear(&hand->bytes);
    crn_put(&hand->bytes, plain.data, plain.size);
    hand->piece = hand->bytes.failed ? NULL : piece;
    return piece;
}
