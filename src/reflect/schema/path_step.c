#include "reflect/schema/path_step.h"

crn_step_fit crn_step_position(const crn_step *step, uint64_t count, uint64_t width, uint64_t *position) {
    *position = step->x;
    if (step->kind == CRN_STEP_INDEX)
        return step->x < count ? CRN_STEP_FITS : CRN_STEP_OUTSIDE;
    if (step->kind != CRN_STEP_CELL)
        return CRN_STEP_WRONG_SORT;
    if (step->x >= width || step->y >= count / width)
        return CRN_STEP_OUTSIDE;
    *position = step->y * width + step->x;
    return CRN_STEP_FITS;
}

bool crn_step_is_table_key(const crn_step *step, crn_span text, const uint64_t *integer) {
    if (step->kind == CRN_STEP_INDEX)
        return integer && *integer == step->x;
    return step->name.data && text.data && crn_span_equal(text, step->name);
}
