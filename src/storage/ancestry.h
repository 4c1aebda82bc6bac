/* A save's place in the tree of all the saves of one game.
 *
 * A stretch is the play between a load, or a new game, and the next. It has a random id, and its saves are
 * numbered from 1. A save's ancestry lists the stretches that led to it, each with the number of the save at
 * which the path leaves it, so it grows with loads and not with saves. The first stretch names the game and
 * is always kept. When the list is full the second is dropped, which can only turn an ancestor into a fork.
 *
 * A save that settles a conflict lists the stretches of every side. A stretch's id starts with a mark and a
 * hash of the device that played it, so the ancestry also shows where play moved to another device. The mark
 * tells a detour too: a stretch that starts from an earlier save, although the player did not choose to go
 * back. */
#ifndef CRN_STORAGE_ANCESTRY_H
#define CRN_STORAGE_ANCESTRY_H

#include <cairn/error.h>

#define CRN_MOST_STRETCHES 64
#define CRN_STRETCH_TEXT_SIZE sizeof "0123456789abcdef:18446744073709551615"
#define CRN_ANCESTRY_TEXT_SIZE (CRN_MOST_STRETCHES * CRN_STRETCH_TEXT_SIZE)

typedef struct crn_stretch {
    uint64_t id;
    uint64_t saves;
} crn_stretch;

/* All zero is a new game. */
typedef struct crn_ancestry {
    crn_stretch stretches[CRN_MOST_STRETCHES];
    size_t count;
    bool is_continuing; /* the last stretch began in this storage, so no other can add to it */
    bool next_is_detour;
} crn_ancestry;

/* The text is words of the form id:saves, in hexadecimal and decimal. Anything else gives a new game. */
void crn_ancestry_parse(crn_ancestry *ancestry, const char *text);
void crn_ancestry_print(const crn_ancestry *ancestry, char text[CRN_ANCESTRY_TEXT_SIZE]);
void crn_stretch_print(crn_stretch stretch, char text[CRN_STRETCH_TEXT_SIZE]);

/* The id of the first stretch, or 0. */
uint64_t crn_playthrough_of(const char *text);
/* The last stretch, which names the save itself; all zero if there is none. */
crn_stretch crn_tip_of(const char *text);

/* Whether the save that `tip` names is among those that the ancestry lists. */
bool crn_ancestry_has(const crn_ancestry *ancestry, crn_stretch tip);

/* Adds the stretches of `other`. The next save is still of the same playthrough, and follows all of them. */
void crn_ancestry_merge(crn_ancestry *ancestry, const crn_ancestry *other);

/* `device` may be empty. */
bool crn_ancestry_add_save(crn_ancestry *ancestry, const char *device, cairn_error *error);

uint16_t crn_device_hash(const char *device);
bool crn_names_a_device(crn_stretch stretch);
bool crn_is_detour(crn_stretch stretch);
/* False if the stretch does not say. */
bool crn_is_other_devices(crn_stretch stretch, const char *device);

#endif
