/* Between positions in memory and the names that files use for them: for an integer that is a row's
 * position, and for an array or a bitset that a table or an enum indexes. A table must have been refreshed.
 *
 * A position that has no name goes by its number: in decimal for an enum, and after a `#` for a table, whose
 * keys may be numbers themselves. */
#ifndef CRN_TYPES_INDEXING_H
#define CRN_TYPES_INDEXING_H

#include "reflect/types/names.h"

struct crn_frame;

/* Room for the spelling of any position. */
typedef struct crn_numeral {
    char text[24];
} crn_numeral;

/* The name of an element of a sequence of the kind CRN_MAP, or of a bit; NULL if it has none. */
const crn_enum_name *crn_element_name(const crn_node *sequence, size_t index);
/* The opposite, which may be out of any range. */
uint64_t crn_element_index(const crn_node *sequence, const crn_enum_name *name);

/* The name or, written into `numeral`, the number. */
crn_span crn_spell_element(const crn_node *sequence, size_t index, crn_numeral *numeral);
/* False if `text` is not the number of an element, or that of an unused row which is in use now. */
bool crn_parse_element_number(const crn_node *sequence, crn_span text, uint64_t *index);

/* Whether a file without a baseline has every row of a sequence, so that one which it lacks is a new one.
 * That matters for a table's state, and for an array whose defaults are not blank. */
bool crn_lists_every_row(const crn_node *sequence);

/* Whether the value at `frame` has the same place in an archetype or a remembered row, if its object has one.
 */
bool crn_has_place_in_baseline(const struct crn_frame *frame);

/* Whether a sequence that is saved by name has as many elements in any baseline, unless it is NULL there. */
bool crn_can_inherit_by_name(const crn_node *sequence);

/* How many elements a sequence needs for every name. */
uint64_t crn_elements_needed(const crn_node *sequence);

/* `word` is the value of a node of the form CAIRN_I_FORM_INDEX. */
crn_span crn_spell_index(const crn_node *node, uint64_t word, crn_numeral *numeral);
/* Whether `text` is the number of no row. */
bool crn_parse_index_number(const crn_node *node, crn_span text, int64_t *number);

#endif
