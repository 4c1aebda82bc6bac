/* The game's side of Cairn: data files, slots, levels that are not loaded, and the console. */
#ifndef DUNGEON_SAVE_H
#define DUNGEON_SAVE_H

#include "game.h"

typedef struct SaveSettings {
    const char *data;           /* the folder of data files */
    const char **mods;          /* the names of those that are on; an stb_ds array */
    const char *config;         /* NULL for the storage.json in that folder, if there is one */
    const char *saves;          /* NULL for what the configuration says */
    const cairn_format *format; /* the same */
} SaveSettings;

/* `game` must stay where it is until close_game, which is due even after a failure. */
bool open_game(Game *game, const SaveSettings *settings, cairn_error *error);
void close_game(Game *game);

/* The results come to game->notify, from cairn_storage_update or finish_requests. */
void request_save(Game *game, const char *slot);
void request_load(Game *game, const char *slot);
/* Waits for them all. Returns whether nothing has failed so far. */
bool finish_requests(Game *game);

void name_package(char name[CAIRN_NAME_SIZE], int32_t depth);
/* Moves a level into its package and frees it. After a failure it is still the caller's. */
bool unload_level(Game *game, Level *level, cairn_error *error);
/* The caller frees the result. Its package stays until it is dropped. */
Level *load_level(Game *game, const char *package, cairn_error *error);
bool has_package(Game *game, const char *package);
void drop_package(Game *game, const char *package);
void free_level(Game *game, Level *level);
/* Frees the player and every level, loaded or not. */
void free_world(Game *game);

/* Cairn's debug command. A change that the rules cannot live with is undone, but an object whose last pointer
 * is overwritten is never freed. The caller frees the buffer. */
bool run_command(Game *game, const char *line, cairn_buffer *answer, cairn_error *error);
bool complete_command(Game *game, const char *line, cairn_buffer *candidates, cairn_error *error);

#endif
