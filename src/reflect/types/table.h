/* What a name list holds besides its names when it is a table. A table's rows are the game's, and may change
 * between calls, so each operation goes through them afresh: see crn_names_refresh. */
#ifndef CRN_TYPES_TABLE_H
#define CRN_TYPES_TABLE_H

#include <cairn/extend.h>

#include "base/buffer.h"

typedef struct crn_table {
    /* The rows come from `next` and `key`, from `list`, or else from `rows`. */
    void (*list)(cairn_rows *rows);
    const void *(*next)(const void *row);
    const char *(*key)(const void *row, char *scratch);
    const void *(*rows)(size_t *count);
    size_t row_size;
    struct crn_names *leader; /* the table or enum whose keys it has */
    cairn_table_options options;
    bool is_generated; /* by some type */
    bool is_pending;   /* a load has yet to generate it, so its keys cannot be looked up */

    /* The listing. A row's position counts the unused rows before it, and its place among the names does not.
     */
    uint64_t listed_in;
    uint32_t listing; /* goes up each time that the rows have to be listed anew */
    bool is_whole;
    const void *first_row;
    crn_arena keys;
    crn_buffer positions; /* uint32_t, by place */
    crn_buffer places;    /* uint32_t, by position; CRN_NONE for an unused row */
    crn_buffer former;    /* crn_former_key */
    bool (*refresh)(struct crn_names *names, uint64_t operation, cairn_error *error);
} crn_table;

typedef struct crn_former_key {
    const char *key;
    size_t place;
} crn_former_key;

/* What CAIRN_GENERATES says. */
typedef struct crn_generator {
    struct crn_names *table;
    bool (*generate)(const void *object, cairn_error *error);
    void (*undo)(void); /* may be NULL */
    struct {
        bool generate, undo;
    } takes_user;
    void *user;
    struct crn_generator *next;
} crn_generator;

static inline bool crn_table_is_nameless(const crn_table *table) {
    return table->rows && !table->leader;
}

#endif
