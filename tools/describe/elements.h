/* From a C type to the element that describes it, where the type or a rule is enough to tell. */
#ifndef DESCRIBE_ELEMENTS_H
#define DESCRIBE_ELEMENTS_H

#include "job.h"

typedef enum Verdict {
    VERDICT_OPEN,
    VERDICT_DESCRIBED,
    VERDICT_SKIPPED
} Verdict;

typedef struct Element {
    Verdict verdict;
    const char *text;    /* such as CAIRN_OF_ARRAY(CAIRN_OF_VALUE) */
    const char *options; /* each with a comma before it */
    Rule *rule;          /* that decided it, if one did */
    Type *mentioned;     /* otherwise the struct or enum in it, if there is one */
    CXType innermost;    /* where the verdict was reached */
    unsigned arrays;     /* around that */
} Element;

/* `type` is that of the member or variable, or a part of it. */
Element element_for(Job *job, CXType type, CXCursor declaration);

/* Reaches what it mentions, since it is going into the output. */
void use_element(Job *job, const Element *element);

const char *in_arrays(const char *element, unsigned arrays);

/* The shortest macro for a member with that element. */
const char *property_for(const char *member, const char *element, const char *options);
const char *property_for_field(Job *job, CXCursor field, const char *member, const Element *element);
const char *skip_for(CXCursor field, const char *member);

/* Whether a load could not write to it. */
bool is_read_only(CXType type);

#endif
