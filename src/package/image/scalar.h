/* Between dynamic values as files have them, and the scalars that conversion works on. */
#ifndef CRN_IMAGE_SCALAR_H
#define CRN_IMAGE_SCALAR_H

#include "package/image/values.h"
#include "reflect/schema/conversion.h"

/* A dynamic integer is signed. So what a migration makes of a larger one is bytes: this mark, and the
 * number's eight, lowest first. */
#define CRN_UNSIGNED_MARK "\0cairn unsigned"
#define CRN_MARKED_UNSIGNED_SIZE (sizeof CRN_UNSIGNED_MARK + 8)

static inline bool crn_is_marked_unsigned(const crn_dynamic *dynamic) {
    return dynamic->kind == CRN_DYNAMIC_BYTES && dynamic->text.size == CRN_MARKED_UNSIGNED_SIZE &&
           memcmp(dynamic->text.data, CRN_UNSIGNED_MARK, sizeof CRN_UNSIGNED_MARK) == 0;
}

/* A reference gives null. */
static inline crn_scalar crn_scalar_of_dynamic(const crn_dynamic *dynamic) {
    static const crn_kind kinds[] = {CRN_DYNAMIC, CRN_BOOL, CRN_I64, CRN_F64, CRN_STRING, CRN_BYTES};
    if (dynamic->kind == CRN_DYNAMIC_REF)
        return (crn_scalar){.kind = CRN_DYNAMIC};
    if (crn_is_marked_unsigned(dynamic)) {
        crn_reader number = crn_reader_of((crn_span){dynamic->text.data + sizeof CRN_UNSIGNED_MARK, 8});
        return (crn_scalar){.kind = CRN_U64, .word = crn_take_little(&number, 8)};
    }
    return (crn_scalar){kinds[dynamic->kind], dynamic->word, dynamic->text};
}

/* For a scalar that has been converted to CRN_DYNAMIC. */
static inline crn_dynamic crn_dynamic_of_scalar(crn_scalar value) {
    static const crn_dynamic_kind kinds[CRN_KIND_COUNT] = {[CRN_BOOL] = CRN_DYNAMIC_BOOL,
                                                           [CRN_I64] = CRN_DYNAMIC_INTEGER,
                                                           [CRN_F64] = CRN_DYNAMIC_FLOAT,
                                                           [CRN_STRING] = CRN_DYNAMIC_STRING,
                                                           [CRN_BYTES] = CRN_DYNAMIC_BYTES};
    return (crn_dynamic){.kind = kinds[value.kind], .word = value.word, .text = value.text};
}

#endif
