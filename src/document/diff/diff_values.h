/* The half of the differ that looks inside one pair of objects. */
#ifndef CRN_DIFF_DIFF_VALUES_H
#define CRN_DIFF_DIFF_VALUES_H

#include "document/diff/diff.h"

/* A full value on one side, or NULL where that side has nothing. */
typedef struct crn_operand {
    const crn_shape *shape;
    const crn_value *value;
} crn_operand;

static inline bool crn_differ_goes_on(const crn_differ *differ) {
    return crn_model_ok(crn_differ_model(differ, 0)) && !(differ->stop_at_first && differ->count);
}

/* Each works at the differ's path. */
void crn_report_difference(crn_differ *differ, crn_operand before, crn_operand after);
void crn_compare_values(crn_differ *differ, crn_operand before, crn_operand after);
/* For the full values of two objects that are both lists, both tables or both cairn_values. */
void crn_compare_containers(crn_differ *differ, crn_operand before, crn_operand after);

#endif
