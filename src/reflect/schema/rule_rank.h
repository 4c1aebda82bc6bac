/* Which of the rules for missing content counts. A load and `compat` both ask here. */
#ifndef CRN_SCHEMA_RULE_RANK_H
#define CRN_SCHEMA_RULE_RANK_H

#include "base/span.h"

/* 0 if a rule does not fit a name in a set. A longer pattern ranks higher, a whole name above any pattern,
 * and between equals a rule with a set. `rule_set` is null for any, and `pattern` is not empty. */
static inline size_t crn_rank_of_rule(crn_span rule_set, crn_span pattern, crn_span set, crn_span name) {
    if (rule_set.data && !crn_span_equal(rule_set, set))
        return 0;
    const size_t stem = pattern.size - 1;
    size_t rank = 0;
    if (crn_span_equal(name, pattern))
        rank = name.size + 2;
    else if (pattern.data[stem] == '*' && name.size >= stem &&
             crn_span_equal((crn_span){name.data, stem}, (crn_span){pattern.data, stem}))
        rank = pattern.size;
    return rank ? 2 * rank + (rule_set.data != NULL) : 0;
}

#endif
