/* The binary form of values. Takers report a malformed value through the reader's `failed`.
 *
 *   bool, unsigned   varint                  signed    zigzag varint
 *   f32, f64         little-endian bits      string, bytes, key, link   crn_put_string
 *   struct           mask, then the values of the fields whose bits are set
 *   array            entries
 *   list             varint 0 for null; 1, then entries that patch the baseline; or count + 2, then elements
 *   map              count, then a string and a value for each name that differs from the baseline; a name
 *                    that the baseline lacks starts as a list's element does
 *   grid             what grid.h describes, then (unless it is null or its element is flat) entries that
 *                    hold what the cells do not
 *   entries          count, then for each the number of indices passed over since the last, and a value
 */
#ifndef CRN_IMAGE_VALUES_H
#define CRN_IMAGE_VALUES_H

#include "package/image/grid.h"

enum {
    CRN_LIST_NULL = 0,
    CRN_LIST_PATCH = 1,
    CRN_LIST_FIRST_COUNT = 2
};

/* A bool or a number as a word: integers sign-extended, floats as their bits. */
CRN_INLINE uint64_t crn_take_scalar(crn_reader *reader, crn_kind kind) {
    if (crn_is_float(kind))
        return kind == CRN_F32 ? crn_take_little(reader, 4) : crn_take_little(reader, 8);
    const uint64_t word = crn_take_varint(reader);
    return crn_is_signed(kind) ? (uint64_t)crn_unzigzag(word) : word;
}

CRN_INLINE void crn_put_scalar(crn_buffer *out, crn_kind kind, uint64_t word) {
    if (kind == CRN_F32)
        crn_put_little(out, word, 4);
    else if (kind == CRN_F64)
        crn_put_little(out, word, 8);
    else
        crn_put_varint(out, crn_is_signed(kind) ? crn_zigzag((int64_t)word) : word);
}

/* Gives the index of the next entry, which must be below `limit`. Start `*next` at 0. */
static inline uint64_t crn_take_index(crn_reader *reader, uint64_t *next, uint64_t limit) {
    const uint64_t passed = crn_take_varint(reader);
    if (passed >= limit - *next) {
        crn_reader_fail(reader);
        return 0;
    }
    *next += passed + 1;
    return *next - 1;
}

typedef enum crn_ref_kind {
    CRN_REF_NULL,
    CRN_REF_LOCAL,   /* `target` is a serial */
    CRN_REF_IMPORT,  /* `target` is an index into the package's imports */
    CRN_REF_SENTINEL /* `text` names a magic value */
} crn_ref_kind;

typedef struct crn_ref {
    crn_ref_kind kind;
    uint32_t target;
    crn_span text; /* for a reference into its target, a path such as ".monsters[17]"; else null */
} crn_ref;

/* An even varint is twice a serial, or null. An odd one is 1 (then a plain reference and a path), 3 (then a
 * sentinel's name), or 5 plus twice an import's index. */
enum {
    CRN_HEAD_OF_PATH = 1,
    CRN_HEAD_OF_SENTINEL = 3,
    CRN_HEAD_OF_FIRST_IMPORT = 5
};

void crn_put_ref(crn_buffer *out, crn_ref ref);
crn_ref crn_finish_ref(crn_reader *reader, uint64_t head);

CRN_INLINE crn_ref crn_take_ref(crn_reader *reader) {
    const uint64_t head = crn_take_varint(reader);
    if (CRN_UNLIKELY(head & ~((uint64_t)UINT32_MAX << 1)))
        return crn_finish_ref(reader, head);
    return (crn_ref){head ? CRN_REF_LOCAL : CRN_REF_NULL, (uint32_t)(head >> 1), {NULL, 0}};
}

/* These numbers are in files, as a varint before the payload. */
typedef enum crn_dynamic_kind {
    CRN_DYNAMIC_NULL,
    CRN_DYNAMIC_BOOL,    /* `word` */
    CRN_DYNAMIC_INTEGER, /* `word`, as an i64 */
    CRN_DYNAMIC_FLOAT,   /* `word`, as an f64 */
    CRN_DYNAMIC_STRING,  /* `text`, never null */
    CRN_DYNAMIC_BYTES,   /* `text`, never null */
    CRN_DYNAMIC_REF      /* `ref`, a whole object: a list, a table or a struct */
} crn_dynamic_kind;

typedef struct crn_dynamic {
    crn_dynamic_kind kind;
    uint64_t word;
    crn_span text;
    crn_ref ref;
} crn_dynamic;

void crn_put_dynamic(crn_buffer *out, const crn_dynamic *value);
crn_dynamic crn_take_dynamic(crn_reader *reader);

/* Walks over values without keeping them. */
typedef struct crn_skipper {
    const crn_schema *schema;
    uint32_t depth_left;
    /* Optional. `shape` is a ref, weak or dynamic. Returning false fails the reader. */
    bool (*see_ref)(void *user, const crn_shape *shape, crn_ref ref);
    /* Optional. Takes each key, ref and weak pointer in the skipper's place, as a name table requires. */
    void (*take_named)(void *user, crn_reader *reader, crn_kind kind);
    void *user;
    /* If set, the rules that passing over a value does not need are checked too: those for chunks' cells,
     * links and the names of maps. The last takes memory. */
    const cairn_allocator *strict;
    /* What failed the reader, where there is more to say than that the value is malformed. */
    bool too_deep;
    bool out_of_memory;
    const char *fault;
} crn_skipper;

/* After a failure, sets the error if the skipper has more to say. Returns whether it had. */
bool crn_skipper_explain(const crn_skipper *skipper, cairn_error *error);

/* Both check the structure and the ranges of integers, and return whether the reader is still good. */
bool crn_skip_value(crn_skipper *skipper, crn_reader *reader, const crn_shape *shape);
bool crn_skip_struct(crn_skipper *skipper, crn_reader *reader, const crn_type *type);

/* Takes a struct's mask; NULL if it is cut short or names a field that the type lacks. */
CRN_INLINE const uint8_t *crn_take_mask(crn_reader *reader, size_t field_count) {
    const size_t size = crn_mask_size(field_count);
    const uint8_t *mask = crn_take(reader, size);
    if (mask && mask[size - 1] >> (field_count - 8 * (size - 1)) == 0)
        return mask;
    crn_reader_fail(reader);
    return NULL;
}

static inline bool crn_mask_has(const uint8_t *mask, size_t field) {
    return (mask[field / 8] >> (field % 8)) & 1;
}

#endif
