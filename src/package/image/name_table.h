/* A package stores each key, sentinel and path of its records once, in a table, and the records have indices.
 *
 *   a key        index: 0 for null, or the name's position plus one
 *   a sentinel   varint 3, index
 *   a path       varint 1, a plain reference, index, and a varint: 0, or one more than a number that belongs
 *                after the name's last `[`. So every element of an array shares one name, such as ".slots[]".
 *
 * A package with no table spells them where they stand, as defaults and roots always do. Only saves and loads
 * deal in indices: all other code reads and writes the spelled form, which spell_names.h and index_names.h
 * convert. */
#ifndef CRN_IMAGE_NAME_TABLE_H
#define CRN_IMAGE_NAME_TABLE_H

#include "base/map.h"
#include "package/image/values.h"

#define CRN_LARGEST_PATH_NUMBER 999999999U
#define CRN_MOST_PATH_DIGITS 9

typedef struct crn_name_table {
    const crn_span *names;
    uint32_t count;
} crn_name_table;

typedef struct crn_indexed_ref {
    crn_ref ref;              /* its text is the table's name */
    uint32_t number_plus_one; /* 0 if the name is the whole path */
} crn_indexed_ref;

crn_span crn_take_indexed_key(crn_reader *reader, const crn_name_table *table);
crn_indexed_ref crn_take_indexed_ref(crn_reader *reader, const crn_name_table *table);
/* Has a skipper pass over records that use the table, if it is not empty. */
void crn_skip_with_names(crn_skipper *skipper, crn_name_table *table);
/* As a skipper's `take_named`, for records that are being written with indices and so need no checks. */
void crn_pass_written_name(void *unused, crn_reader *reader, crn_kind kind);
/* Just after the last `[`, or 0 if there is none. */
size_t crn_place_of_path_number(crn_span path);
/* The name with the number put back. */
void crn_put_whole_path(crn_buffer *out, crn_span name, uint32_t number_plus_one);

#endif
