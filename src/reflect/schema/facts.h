/* Facts are what a schema says of a type, a property, a root or a table beyond what it takes to read values:
 * that a text holds 31 bytes, or that an enum keys an array. Each is a name and a text. Every encoding and
 * every tool carries those that it does not know, so a new one needs no new revision of the format. */
#ifndef CRN_SCHEMA_FACTS_H
#define CRN_SCHEMA_FACTS_H

#include <cairn/error.h>

#include "base/buffer.h"

#define CRN_FACT_CAPACITY "capacity" /* the most bytes of text, or elements, that the game can load */
#define CRN_FACT_ENUM "enum"         /* of a map: the enum whose names are its keys */
#define CRN_FACT_TABLE "table"       /* of a map: the table whose keys are its keys */
#define CRN_FACT_FORMERLY "formerly" /* of a root: its former names, with spaces between */
#define CRN_FACT_BITS "bits"         /* of an integer that has fewer than its kind */
#define CRN_FACT_WIDTH "width"       /* of a grid of fixed size */
#define CRN_FACT_HEIGHT "height"
#define CRN_FACT_ACROSS "across"      /* of any other grid: the property that is its width, or the constant */
#define CRN_FACT_DOWN "down"          /* and the same for its height */
#define CRN_FACT_USUAL_LENGTH "usual" /* of a list: the length at which it is packed into a chunk's cell */
#define CRN_FACT_LENGTH "length"      /* of a list: the property that is, or that shares, its length */
#define CRN_FACT_TAG "tag"            /* of an arm: the property that chooses it */
#define CRN_FACT_TAG_VALUES "is"      /* and the names or numbers that do, with spaces between */
#define CRN_FACT_TAG_EXCEPTIONS "not" /* or else the only ones that do not */
#define CRN_FACT_OLDEST_VERSION \
    "oldest"                       /* of a type: the first that its migrations lead on from, if not 0 \
                                    */
#define CRN_FACT_CARRIED "carried" /* of a property or a type: the build that wrote it did not know it */
/* Of a table's state or an existing array: its rows are differences from what the game remembers. */
#define CRN_FACT_BASELINE "baseline"
#define CRN_FACT_ROWS \
    "rows" /* of a map: "all" if, without a baseline, it lists even those that are blank \
            */

#define CRN_FACT_FORM "form"
#define CRN_FORM_OF_INDEX "index"       /* a key of which the game holds the position */
#define CRN_FORM_OF_BITS "bits"         /* a map that is a bitset */
#define CRN_FORM_OF_EMBEDDED "embedded" /* a list that is behind no pointer, for which null means empty */
/* Of a property: a build that only carried it has dropped what went stale. */
#define CRN_FACT_PRUNED "pruned"
/* Of an arm: a placeholder may have been what chose it. */
#define CRN_FACT_DOUBTFUL "doubtful"
#define CRN_FACT_COUNT "count" /* of a nameless table: its rows */

/* The rules for missing content, each a fact named by this and its number. The value is one of the two words,
 * a space, the set or a star, a space, and the pattern of names. */
#define CRN_FACT_RULE "rule"
#define CRN_RULE_REMEDIES "remedy"
#define CRN_RULE_REFUSES "none"
#define CRN_SUBJECT_CONTENT "content"
#define CRN_SUBJECT_OF_RULES "missing"
/* Of that sort too: CRN_FACT_CARRIED if some values were only kept, which may be structs of known types. */
#define CRN_SUBJECT_OF_UNKNOWN "unknown"

#define CRN_SUBJECT_ROOT "root"
#define CRN_SUBJECT_ENUM "enum" /* whose CRN_FACT_CARRIED lists names */
#define CRN_SUBJECT_TABLE "table"

enum {
    CRN_MOST_FACTS = 64,  /* in one list */
    CRN_DEEPEST_FACT = 32 /* the largest `depth` */
};

typedef struct crn_stated_fact {
    const char *name;
    const char *value;
    uint32_t depth; /* 0 if it is about a property's value, 1 if about an element of that, and so on */
    const struct crn_stated_fact *previous;
} crn_stated_fact;

/* A list that is never changed, only added to, so copies may share it. All zero is empty. */
typedef struct crn_facts {
    const crn_stated_fact *last;
    uint32_t count;
} crn_facts;

/* Facts about something that has no other place in a schema. */
typedef struct crn_fact_subject {
    const char *sort; /* such as CRN_SUBJECT_ROOT */
    const char *name;
    crn_facts facts;
} crn_fact_subject;

/* The value, or NULL if the fact is not stated. */
const char *crn_fact(const crn_facts *facts, uint32_t depth, const char *name);
/* False if the fact is not stated, or is not a decimal number. */
bool crn_fact_number(const crn_facts *facts, uint32_t depth, const char *name, uint64_t *number);
bool crn_facts_equal(const crn_facts *a, const crn_facts *b);
/* What a build carried without knowing it may no longer agree with what that build changed. */
static inline bool crn_is_carried(const crn_facts *facts) {
    return crn_fact(facts, 0, CRN_FACT_CARRIED) != NULL;
}

static inline bool crn_may_be_stale(const crn_facts *facts) {
    return crn_is_carried(facts) || crn_fact(facts, 0, CRN_FACT_DOUBTFUL);
}

/* In the order in which they were stated. */
const crn_stated_fact *crn_fact_at(const crn_facts *facts, uint32_t index);

/* Each of these states a fact that the list lacks, copying the texts to the arena. False if out of memory. */
bool crn_facts_set(crn_arena *arena, crn_facts *facts, uint32_t depth, const char *name, const char *value);
bool crn_facts_set_number(crn_arena *arena, crn_facts *facts, uint32_t depth, const char *name,
                          uint64_t number);
/* `spelling` is as crn_put_fact_name writes it. Neither span holds a NUL. */
bool crn_facts_set_spelled(crn_arena *arena, crn_facts *facts, crn_span spelling, crn_span value);
/* States those of `from` on which `facts` is silent. */
bool crn_facts_adopt(crn_arena *arena, crn_facts *facts, const crn_facts *from);

/* The name after one `element.` for each level of depth, which is how every encoding spells it. */
void crn_put_fact_name(crn_buffer *out, const crn_stated_fact *fact);

/* Checks the names, and that there are not too many. */
bool crn_facts_check(const crn_facts *facts, cairn_error *error);

#endif
