#include "package/live/columns.h"

void crn_copy_column(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride, size_t size,
                     size_t count) {
    if (to_stride == size && from_stride == size) {
        memcpy(to, from, count * size);
        return;
    }
#define COPY_ALL(constant) \
    CRN_PARTLY_UNROLLED \
    for (size_t i = 0; i < count; i++) \
    memcpy(to + i * to_stride, from + i * from_stride, constant)
    CRN_WITH_CONSTANT_SIZE(size, COPY_ALL);
#undef COPY_ALL
}

bool crn_is_plain_when_zero(const crn_node *node) {
    switch (node->form) {
    case CAIRN_I_FORM_STRING:
    case CAIRN_I_FORM_TEXT:
    case CAIRN_I_FORM_BYTES:
    case CAIRN_I_FORM_REF:
    case CAIRN_I_FORM_WEAK:
    case CAIRN_I_FORM_INNER:
    case CAIRN_I_FORM_KEY:
    case CAIRN_I_FORM_TYPE:
    case CAIRN_I_FORM_LINK:
    case CAIRN_I_FORM_DYNAMIC:
    case CAIRN_I_FORM_BITSET:
    case CAIRN_I_FORM_STB_ARRAY:
        return true;
    case CAIRN_I_FORM_LIST:
        return node->kind == CRN_LIST && !crn_is_computed(node);
    default:
        return node->number.size != 0;
    }
}
