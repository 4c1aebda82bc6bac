/* A piece is one package's bytes as the history stores them: a key, which stands alone, or a difference from
 * another piece, its base.
 *
 * The pieces of a series are numbered from its key, which is 0. Every CRN_STRIDE-th is a *milestone*, whose
 * base is the milestone before it, and the base of any other is the piece before it. Differences from one
 * frame to the next are the smallest, and milestones keep every piece within 14 steps of its key. A piece
 * holds its base, which therefore outlives its own frame. */
#ifndef CRN_HISTORY_PIECES_H
#define CRN_HISTORY_PIECES_H

#include "package/image/compression.h"

enum {
    CRN_STRIDE = 8,
    CRN_SERIES_LENGTH = CRN_STRIDE * CRN_STRIDE
};

typedef struct crn_piece {
    struct crn_piece *base; /* NULL for a key */
    size_t holds;
    size_t size;
    size_t plain_size;
    uint8_t number;
    uint8_t bytes[];
} crn_piece;

typedef struct crn_unpacked {
    const crn_piece *piece; /* may be NULL */
    crn_buffer bytes;
} crn_unpacked;

typedef struct crn_store {
    const cairn_allocator *allocator;
    size_t bytes; /* of all that it holds, which the owner may add to */
    crn_compressor compressor;
    crn_decompressor decompressor;
    /* The last of each sort to be packed or unpacked, which the next is likely to need. */
    crn_unpacked milestone, step;
    crn_buffer scratch;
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
