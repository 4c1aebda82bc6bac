/* A game as release 2 let it be written, with all that revision 2 of the format adds. */
#ifndef TESTS_COMPAT_RELEASE_2_GAME_H
#define TESTS_COMPAT_RELEASE_2_GAME_H

#include <cairn/cairn.h>

/* Each edition loads the files of the first two. */
typedef enum Edition {
    WITH_MOD,
    WITHOUT_MOD, /* lacks a breed, a terrain, a god, two properties, a type and a root */
    PATCHED,     /* has the mod, and its tables are reordered, renamed and edited */
    EDITION_COUNT
} Edition;

/* Reads the edition's data, makes a context and sets the baseline. One game runs at a time. */
cairn_context *start_game(Edition wanted);
void end_game(cairn_context *cairn);

cairn_root game_roots(void);
/* Those of a level that is kept as a package of its own. */
cairn_root vault_roots(void);

/* Brings a new game WITH_MOD to the one state that every golden file holds. */
void play(cairn_context *cairn);

/* Ends the program unless the game is in that state, as its edition sees it. It reads the structs themselves,
 * and then their digest. */
void check_game(cairn_context *cairn);
void check_vault(void);

/* From release_2_calls.c: the rest of release 2's API, with `folder` to write in. */
void use_other_calls(const char *folder);

const char *join(const char *folder, const char *name, char path[CAIRN_PATH_SIZE]);

#endif
