/* Full values as text for people. */
#ifndef CRN_CORE_PRINT_H
#define CRN_CORE_PRINT_H

#include "package/tree/document.h"

/* Prints every part of a value, and dynamic lists and tables in place of their names. What is not in the file
 * is `(inherited)`, or `...` among other parts. */
void crn_show_value(crn_document *document, crn_buffer *out, const crn_shape *shape, const crn_value *value);

/* The same on one line of a length that suits a report. */
void crn_show_briefly(crn_document *document, crn_buffer *out, const crn_shape *shape,
                      const crn_value *value);

/* A reference of the packageinfo as a value, whose shape is crn_any_ref. */
crn_value crn_value_of_ref(const crn_document *document, crn_ref ref);
extern const crn_shape crn_any_ref;

#endif
