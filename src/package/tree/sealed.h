/* Going through a long list or array one element at a time, so that only one is ever a tree. */
#ifndef CRN_TREE_SEALED_H
#define CRN_TREE_SEALED_H

#include "package/tree/codec.h"

typedef struct crn_element_reader {
    crn_model *model;
    const crn_shape *shape;
    const crn_value *value;
    crn_reader bytes;
    uint32_t left;
    uint64_t next; /* the index of the element that `bytes` is at */
} crn_element_reader;

/* `value` need not be sealed, and may be NULL. Elements must be asked for in rising order. */
crn_element_reader crn_read_elements(crn_model *model, const crn_shape *shape, const crn_value *value);
/* Of a difference: what it lists at that index, or NULL. */
const crn_value *crn_listed_element(crn_element_reader *reader, uint32_t index);
/* Of a full value: the full element, or NULL past the end. */
const crn_value *crn_full_element(crn_element_reader *reader, uint32_t index);

/* Of a list that lists every element, or an array. */
uint32_t crn_element_count(const crn_shape *shape, const crn_value *value);

static inline bool crn_is_whole_list(const crn_shape *shape, const crn_value *value) {
    return shape->kind == CRN_LIST && value &&
           (value->form == CRN_FORM_FILLED || value->form == CRN_FORM_SEALED);
}

/* Builds the sealed difference of a whole list or of an array. Each element that is added takes with it all
 * the trees that the two models have gained since the beginning. */
typedef struct crn_element_writer {
    crn_model *models[2];
    crn_mark marks[2];
    const crn_shape *shape;
    crn_writer *imports;
    crn_buffer bytes;
    uint32_t count;
    uint32_t next;
} crn_element_writer;

/* The result lives in `model`. `imports` is as for crn_encode. */
crn_element_writer crn_begin_elements(crn_model *model, crn_model *source, const crn_shape *shape,
                                      crn_writer *imports);
/* `difference` may be NULL. */
void crn_add_element(crn_element_writer *writer, uint32_t index, const crn_value *difference);
/* `references` must know the imports, if the result is to be read. */
const crn_value *crn_finish_elements(crn_element_writer *writer, const crn_references *references);

/* Adds a package's imports to a writer that has none, so that its bytes can be copied there as they are. */
void crn_keep_imports(const crn_package *package, crn_writer *writer);

#endif
