/* One game with its storage in a temporary folder, and a record of what storage has said. */
#ifndef TESTS_STORAGE_FIXTURE_H
#define TESTS_STORAGE_FIXTURE_H

#include "game.h"
#include "support/support.h"

#define STORAGE_SUITE(name) TestSuite(name, .fini = close_game, .timeout = TEST_TIMEOUT)

extern cairn_context *cairn;
extern cairn_bus *bus;
extern cairn_storage *storage;
extern small_game game;
extern int64_t clock_seconds;

typedef struct storage_record {
    char topics[4096]; /* each without "storage:", and followed by a space */
    int endings;       /* complete and failed messages */
    char slot[CAIRN_SLOT_NAME_SIZE];
    char timestamp[32];
    char version[32];
    bool used_backup;
    bool was_edited;
    cairn_error error; /* these six are of the last ending */
    int warnings;
    cairn_error warning;
} storage_record;

extern storage_record heard;

/* The encodings that this build has. */
extern const cairn_format formats[];
extern const size_t format_count;

/* The system's files, as on a network share that answers ENOTSUP to each sync. They are quick, too. */
cairn_files files_that_do_not_sync(void);

/* Optional, before open_game. */
void open_context(cairn_context_options options);

/* Replaces the storage with one that is synchronous unless it has a task runner. Its roots are the game's,
 * unless `options.bus` is set. */
void open_game(cairn_storage_options options);
void close_game(void);

/* Plays to a turn and saves. */
void save_at(int turn, const char *slot);
void autosave_at(int turn);
/* Loads and returns the turn. */
int turn_in(const char *slot);

const char *save_file(const char *name);
/* The names in the save folder, sorted, each followed by a space. */
const char *folder_listing(void);

void flip_byte(const char *path, size_t offset);
void cut_in_half(const char *path);
/* The two texts have the same length. */
void edit_file(const char *path, const char *from, const char *to);

/* Gives an edited text file the checksum that a build which meant it would have written. */
void reseal_text(const char *path);

#endif
