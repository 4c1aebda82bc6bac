/* The world as it was loaded: copies of tables and existing arrays, which cairn_set_baseline makes. A save
 * holds the rows that differ from the copy, and a load resets the others to it. */
#ifndef CRN_MEMORY_BASELINE_H
#define CRN_MEMORY_BASELINE_H

#include "reflect/memory/make.h"

/* Eight bytes of a row, of which `mask` has the described bits. */
typedef struct crn_row_word {
    size_t offset;
    uint64_t mask;
} crn_row_word;

typedef enum crn_sum_state {
    CRN_SUM_UNKNOWN,
    CRN_SUM_KNOWN,
    CRN_SUM_CHANGEABLE /* the rows' share depends on more than their bytes */
} crn_sum_state;

typedef struct crn_baseline {
    const crn_node *node;
    const uint8_t *holder; /* the member that has the array; NULL for a table's state */
    const uint8_t *start;  /* of the array when it was copied */
    size_t count;
    size_t width;
    char stamp[64]; /* its length, a colon and a digest of its values: how a file knows it */
    /* A row owns its strings and lists, and has no pointer to anything that play or a load could free. */
    uint8_t *rows;
    const char **keys; /* by row, for a node of the kind CRN_MAP; NULL for an unused one */
    crn_dictionary by_key;
    /* The described words of every row side by side, so that finding changes reads little. */
    crn_row_word *words;
    size_t word_count;
    uint64_t *packed;
    /* crn_scan_for_change, which a game that sets no baseline then does not link. */
    size_t (*scan)(const struct crn_baseline *baseline, const crn_view *view, size_t index);
    crn_buffer made; /* crn_made: what the rows own */
    crn_arena arena;
    struct crn_baseline *next;
    /* The rows' share of cairn_digest, which works it out on first use. */
    crn_sum_state sum_state;
    uint64_t sum;
} crn_baseline;

typedef struct crn_baselines {
    crn_attachment attachment;
    crn_baseline *first;
} crn_baselines;

static inline crn_baseline *crn_first_baseline(const cairn_context *context) {
    const crn_baselines *all = (const crn_baselines *)context->attachments[CRN_ATTACHED_BASELINES];
    return all ? all->first : NULL;
}

/* The baseline of the array that `holder` has. NULL if there is none, or if the game has since put another
 * array there or given the table a row that the baseline lacks. A generated table has none, since it is
 * made anew for each game. */
const crn_baseline *crn_baseline_of(const cairn_context *context, const crn_view *view,
                                    const uint8_t *holder);

/* False once its table, which must have been refreshed, has gained a row. */
bool crn_has_every_row(const crn_baseline *baseline);

/* What row `index` of the view was. NULL for an unused row of a table. */
const uint8_t *crn_baseline_row(const crn_baseline *baseline, size_t index);

/* The same for one row alone, whatever has become of the others. NULL if it has no baseline. */
const uint8_t *crn_remembered_row(const cairn_context *context, const crn_view *view, const uint8_t *holder,
                                  size_t index);

/* Whether any described bit differs. */
bool crn_rows_differ(const crn_node *element, const uint8_t *row, const uint8_t *was);

/* The first row from `index` on that may differ from its baseline, or the view's count. */
static inline size_t crn_next_changed_row(const crn_baseline *baseline, const crn_view *view, size_t index) {
    return baseline->scan(baseline, view, index);
}

size_t crn_scan_for_change(const crn_baseline *baseline, const crn_view *view, size_t index);

/* Whether a view's row is one that a save and a load pass over. */
bool crn_is_unused_row(const crn_view *view, size_t index);

#endif
