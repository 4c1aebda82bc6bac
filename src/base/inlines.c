/* The one copy of each CRN_SHARED_INLINE function, for the calls that are not inlined. */
#include "base/span.h"
#include "base/wire.h"

/* NOLINTBEGIN(readability-redundant-declaration): `extern` is what makes the copy */

extern inline unsigned crn_lowest_bit(uint64_t word);
extern inline unsigned crn_highest_bit(uint64_t word);

extern inline crn_span crn_span_of(const char *text);
extern inline bool crn_span_equal(crn_span a, crn_span b);
extern inline bool crn_span_is(crn_span span, const char *text);

extern inline bool crn_reserve(crn_buffer *buffer, size_t more);
extern inline void *crn_extend(crn_buffer *buffer, size_t size);
extern inline void crn_put(crn_buffer *buffer, const void *bytes, size_t size);
extern inline void crn_put_byte(crn_buffer *buffer, uint8_t byte);
extern inline void crn_put_text(crn_buffer *buffer, const char *text);

extern inline uint64_t crn_load_little(const uint8_t *bytes, size_t size);
extern inline void crn_store_little(uint8_t *bytes, uint64_t word, size_t size);
extern inline uint64_t crn_zigzag(int64_t value);
extern inline int64_t crn_unzigzag(uint64_t word);
extern inline int64_t crn_sign_extend(uint64_t word, unsigned bits);
extern inline size_t crn_store_varint(uint8_t *out, uint64_t value);
extern inline void crn_put_varint(crn_buffer *buffer, uint64_t value);
extern inline void crn_put_little(crn_buffer *buffer, uint64_t word, size_t size);
extern inline void crn_put_string(crn_buffer *buffer, crn_span text);
extern inline size_t crn_left(const crn_reader *reader);
extern inline void crn_reader_fail(crn_reader *reader);
extern inline const uint8_t *crn_take(crn_reader *reader, uint64_t size);
extern inline uint64_t crn_take_little(crn_reader *reader, size_t size);
extern inline uint64_t crn_take_varint(crn_reader *reader);
extern inline size_t crn_take_count(crn_reader *reader);
extern inline crn_span crn_take_string(crn_reader *reader);

/* NOLINTEND(readability-redundant-declaration) */
