/* A piece is one package's bytes as the history stores them: a key, which stands alone, or a difference from
 * another piece, its base.
 *
 * The pieces after a key are numbered from 1. Written in base CRN_FANOUT, a number less its lowest digit that
 * is not 0 is that of the base. So any piece is at most CRN_DEEPEST_PIECE differences from its key, and most
 * are close in time to their bases. A piece holds its base, which therefore outlives its own frame. */
#ifndef CRN_HISTORY_PIECES_H
#define CRN_HISTORY_PIECES_H

#include "package/image/compression.h"

enum {
    CRN_FANOUT = 8,
    CRN_DEEPEST_PIECE = 2,
    CRN_KEY_PERIOD = CRN_FANOUT * CRN_FANOUT
};

typedef struct crn_piece {
    struct crn_piece *base; /* NULL for a key */
    size_t holds;
    size_t size;
    size_t plain_size;
    uint8_t number;
    uint8_t depth;
    uint8_t bytes[];
} crn_piece;

/* The last piece of one depth to be packed or unpacked, which the next is likely to need. */
typedef struct crn_unpacked {
    const crn_piece *piece; /* may be NULL */
    crn_buffer bytes;
} crn_unpacked;

typedef struct crn_store {
    const cairn_allocator *allocator;
    size_t bytes; /* of all that it holds, which the owner may add to */
    crn_compressor compressor;
    crn_decompressor decompressor;
    crn_unpacked unpacked[CRN_DEEPEST_PIECE + 1];
    crn_buffer packed;
} crn_store;

void crn_store_init(crn_store *store, const cairn_allocator *allocator);
/* Once every piece is released. */
void crn_store_free(crn_store *store);

/* Each gives a piece that the caller releases. The second continues a series, after `previous` or, for NULL,
 * from a new key. */
crn_piece *crn_pack_alone(crn_store *store, crn_span plain, cairn_error *error);
crn_piece *crn_pack_after(crn_store *store, crn_piece *previous, crn_span plain, cairn_error *error);

/* A blob of `plain_size` bytes, which the caller releases. */
crn_blob *crn_unpack_alone(crn_store *store, const crn_piece *piece, cairn_error *error);
crn_blob *crn_unpack_in_series(crn_store *store, const crn_piece *piece, cairn_error *error);

/* NULL is ignored. */
void crn_piece_release(crn_store *store, crn_piece *piece);

/* What a piece and its bases add to the store's bytes. */
size_t crn_piece_footprint(const crn_piece *piece);

#endif
