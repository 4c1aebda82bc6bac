/* The decisions that are still to be made, each with lines to choose from. */
#ifndef DESCRIBE_QUESTIONS_H
#define DESCRIBE_QUESTIONS_H

#include "elements.h"

/* A member, or a variable if it has no owner. */
typedef struct Subject {
    const Type *owner;
    const char *path;
    CXCursor cursor;
} Subject;

void ask_about_element(Job *job, const Subject *subject, const Element *element);
/* `whole` is the union's path, which is empty if it has none. */
void ask_about_arm(Job *job, const Subject *arm, CXCursor of_union, const char *whole);
/* Its owner's block lacks CAIRN_REST. */
void ask_about_unlisted(Job *job, const Subject *subject);
/* Another member has the name that it would have in files. */
void ask_about_name(Job *job, const Subject *subject, const Element *element);

void print_questions(const Job *job);

#endif
