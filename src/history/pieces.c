#include "history/pieces.h"

#include "base/error.h"

static const crn_span no_base = {NULL, 0};

void crn_store_init(crn_store *store, const cairn_allocator *allocator) {
    *store = (crn_store){.allocator = allocator, .packed = {.allocator = allocator}};
    for (size_t i = 0; i < CRN_COUNT(store->unpacked); i++)
        store->unpacked[i].bytes.allocator = allocator;
}

void crn_store_free(crn_store *store) {
    crn_compressor_free(&store->compressor);
    crn_decompressor_free(&store->decompressor);
    for (size_t i = 0; i < CRN_COUNT(store->unpacked); i++)
        crn_buffer_free(&store->unpacked[i].bytes);
    crn_buffer_free(&store->packed);
}

void crn_piece_release(crn_store *store, crn_piece *piece) {
    while (piece && --piece->holds == 0) {
        crn_piece *base = piece->base;
        if (store->unpacked[piece->depth].piece == piece)
            store->unpacked[piece->depth].piece = NULL;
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

/* Leaves the piece's bytes in `unpacked`, at its depth. */
static bool bring_to_hand(crn_store *store, const crn_piece *piece, cairn_error *error) {
    crn_unpacked *unpacked = &store->unpacked[piece->depth];
    if (unpacked->piece == piece)
        return true;
    if (piece->base && !bring_to_hand(store, piece->base, error))
        return false;
    unpacked->piece = NULL;
    crn_buffer_clear(&unpacked->bytes);
    uint8_t *plain = crn_extend(&unpacked->bytes, piece->plain_size);
    if (!plain)
        return crn_fail_memory(error);
    if (!unpack_into(store, piece, piece->base ? crn_buffer_span(&unpacked[-1].bytes) : no_base, plain,
                     error))
        return false;
    unpacked->piece = piece;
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
        memcpy(crn_blob_bytes(blob), store->unpacked[piece->depth].bytes.data, piece->plain_size);
    else
        (void)crn_fail_memory(error);
    return blob;
}

/* ---- Packing ---- */

static crn_piece *pack_piece(crn_store *store, crn_piece *base, crn_span plain, cairn_error *error) {
    crn_span packed = plain;
    if (CRN_HAS_ZSTD) {
        crn_buffer_clear(&store->packed);
        if ((base && !bring_to_hand(store, base, error)) ||
            !crn_compress_against(&store->compressor,
                                  base ? crn_buffer_span(&store->unpacked[base->depth].bytes) : no_base,
                                  plain, &store->packed, error))
            return NULL;
        packed = crn_buffer_span(&store->packed);
    }
    crn_piece *piece = crn_allocate(store->allocator, sizeof *piece + packed.size);
    if (!piece) {
        (void)crn_fail_memory(error);
        return NULL;
    }
    *piece = (crn_piece){.base = base,
                         .holds = 1,
                         .size = packed.size,
                         .plain_size = plain.size,
                         .depth = base ? (uint8_t)(base->depth + 1) : 0};
    memcpy(piece->bytes, packed.data, packed.size);
    if (base)
        base->holds++;
    store->bytes += sizeof *piece + packed.size;
    return piece;
}

crn_piece *crn_pack_alone(crn_store *store, crn_span plain, cairn_error *error) {
    return pack_piece(store, NULL, plain, error);
}

/* A difference that is nearly as large as its key means that the game has moved on, as to another level. */
static bool ends_series(const crn_piece *piece) {
    const crn_piece *key = piece;
    while (key->base)
        key = key->base;
    return piece->number + 1 == CRN_KEY_PERIOD || (piece != key && piece->size > key->size / 4 * 3);
}

static crn_piece *base_after(crn_piece *previous) {
    const unsigned number = previous->number + 1U;
    unsigned unit = CRN_FANOUT;
    while (number % unit == 0)
        unit *= CRN_FANOUT;
    crn_piece *base = previous;
    while (base->number != number - number % unit)
        base = base->base;
    return base;
}

crn_piece *crn_pack_after(crn_store *store, crn_piece *previous, crn_span plain, cairn_error *error) {
    if (!CRN_HAS_ZSTD)
        return crn_pack_alone(store, plain, error);
    crn_piece *base = previous && !ends_series(previous) ? base_after(previous) : NULL;
    crn_piece *piece = pack_piece(store, base, plain, error);
    if (!piece)
        return NULL;
    piece->number = base ? (uint8_t)(previous->number + 1) : 0;
    if (piece->number % CRN_FANOUT)
        return piece;
    /* It will be a base. With no memory for this copy, it is unpacked then. */
    crn_unpacked *unpacked = &store->unpacked[piece->depth];
    crn_buffer_clear(&unpacked->bytes);
    crn_put(&unpacked->bytes, plain.data, plain.size);
    unpacked->piece = unpacked->bytes.failed ? NULL : piece;
    return piece;
}
