/* A save's place in the tree of all the saves of one game.
 *
 * A stretch is the play between a load, or a new game, and the next. It has a random id, and its saves are
 * numbered from 1. A save's ancestry lists the stretches that led to it, each with the number of the save at
 * which the path leaves it, so it grows with loads and not with saves. The first stretch names the game and
 * is always kept. When the list is full the second is dropped, which can only turn an ancestor into a fork.
 */
#ifndef CRN_STORAGE_ANCESTRY_H
#define CRN_STORAGE_ANCESTRY_H

#include <cairn/error.h>

#define CRN_MOST_STRETCHES 64
#define CRN_ANCESTRY_TEXT_SIZE (CRN_MOST_STRETCHES * sizeof "0123456789abcdef:18446744073709551615")

typedef struct crn_stretch {
    uint64_t id;
    uint64_t saves;
} crn_stretch;

/* All zero is a new game. */
typedef struct crn_ancestry {
    crn_stretch stretches[CRN_MOST_STRETCHES];
    size_t count;
    bool is_continuing; /* the last stretch began in this storage, so no other can add to it */
} crn_ancestry;

/* The text is words of the form id:saves, in hexadecimal and decimal. Anything else gives a new game. */
void crn_ancestry_parse(crn_ancestry *ancestry, const char *text);
void crn_ancestry_print(const crn_ancestry *ancestry, char text[CRN_ANCESTRY_TEXT_SIZE]);

bool crn_ancestry_add_save(crn_ancestry *ancestry, cairn_error *error);

#endif
