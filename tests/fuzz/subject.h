/* A game with a type of every shape, and the same state on every platform. */
#ifndef TESTS_FUZZ_SUBJECT_H
#define TESTS_FUZZ_SUBJECT_H

#include "compat/release_1_game.h"
#include "shapes/every_shape.h"

/* It points into itself, so it must stay where it was started. */
typedef struct subject {
    cairn_context *cairn;
    Cave *cave;
    EveryShape *shapes;
    cairn_root each_root[3];
    cairn_root roots;
} subject;

/* Makes the context and leaves the roots empty. */
void start_subject(subject *game, const cairn_context_options *options);

void fill_subject(subject *game);

/* Frees whatever the roots hold, and the context. */
void end_subject(subject *game);

#endif
