/* Save slots for a whole game: backups, autosaves, background writing and metadata.
 *
 *     cairn_storage *storage = cairn_storage_create(cairn, &(cairn_storage_options){
 *         .game = "dungeon", .roots = CAIRN_ROOTS(CAIRN_ROOT(Player, player), CAIRN_IN_PLACE(World, world)),
 *     }, &error);
 *     cairn_storage_load(storage, "hero", &error);
 *     while (playing)
 *         cairn_storage_update(storage, seconds_since_last_frame);
 *     cairn_storage_save(storage, "hero", &error);
 *     cairn_storage_destroy(storage);
 *
 * Saves and loads run one at a time, in the order in which they were asked for, and each ends in exactly one
 * complete or failed message. A storage belongs to its context's thread, where all its callbacks run. Its
 * worker uses the context's allocator and file layer, and nothing else of the game's.
 *
 * A slot's name is UTF-8 that is a valid file name on every system; NULL means CAIRN_QUICKSAVE. */
#ifndef CAIRN_STORAGE_H
#define CAIRN_STORAGE_H

#include <cairn/bus.h>
#include <cairn/image.h>

CAIRN_BEGIN_C

#define CAIRN_QUICKSAVE "quicksave"
#define CAIRN_SLOT_NAME_SIZE 128
#define CAIRN_PATH_SIZE 1024
#define CAIRN_OFF (-1) /* for an option whose zero means its default */

typedef struct cairn_storage cairn_storage;

/* ---- Metadata ---- */

typedef struct cairn_slot_field {
    const char *name;
    const char *value;
} cairn_slot_field;

/* What the game says about a save, for its menus. */
typedef struct cairn_slot_details {
    const char *description;
    double game_time; /* in seconds */
    const uint8_t *thumbnail;
    size_t thumbnail_size;
    const cairn_slot_field *fields;
    size_t field_count;
    uintptr_t reserved[4];
} cairn_slot_details;

/* Only Cairn makes these, and later versions add to the end. No text is NULL; what a file lacks is empty. */
struct cairn_slot {
    const char *name;
    const char *path;      /* of the file that this describes, which may be a backup */
    const char *timestamp; /* ISO 8601 in UTC, such as 2031-05-17T08:30:00Z */
    uint64_t sequence;     /* higher than that of every save that was in the folder before it */
    bool is_autosave;
    bool is_backup;   /* `path` is not the slot's own file; if that is damaged, `problem` says how */
    bool is_readable; /* if not, `problem` says why, and only the name and the path are filled in */
    const char *problem;
    const char *game;
    const char *game_version;
    uint32_t format_version;
    cairn_format format;
    const char *ancestry; /* for cairn_slot_relation */
    cairn_slot_details details;
    uint32_t revision;       /* of the format; see CAIRN_FORMAT_REVISION */
    cairn_code problem_code; /* of `problem` */
    bool is_edited; /* its checksum fails; known only once the whole file is read, as in a load's messages */

    const char *device; /* that wrote it */
    bool is_from_this_device;
    bool is_settled; /* cairn_storage_settle wrote it */
    /* The other sides of a conflict: saves with progress that this one lacks. The slot owns them. A side that
     * is a slot itself, as an autosave or a sync tool's copy is, is listed too, and has `conflict_of`. */
    const cairn_slot *const *conflicts;
    size_t conflict_count;
    const char *conflict_of;
};

typedef struct cairn_slot_list {
    cairn_slot **slots; /* the newest first */
    size_t count;
    cairn_allocator allocator;
} cairn_slot_list;

/* Both ignore NULL, and may outlive the storage. Any thread. */
CAIRN_API void cairn_slot_free(cairn_slot *slot);
CAIRN_API void cairn_slot_list_free(cairn_slot_list *list);

/* The value of a custom field, which the slot owns, or NULL. Any thread. */
CAIRN_API const char *cairn_slot_find_field(const cairn_slot *slot, const char *name);

typedef enum cairn_relation {
    CAIRN_RELATION_SAME,
    CAIRN_RELATION_ANCESTOR,   /* the second was played on from the first, and can replace it */
    CAIRN_RELATION_DESCENDANT, /* the first was played on from the second */
    CAIRN_RELATION_FORK,       /* each has progress that the other lacks: ask the player */
    CAIRN_RELATION_UNRELATED   /* separate games, or a file with no ancestry */
} cairn_relation;

/* What `first` is to `second`. No clock is involved. Any thread. */
CAIRN_API cairn_relation cairn_slot_relation(const cairn_slot *first, const cairn_slot *second);

/* ---- Creating ---- */

typedef enum cairn_batch_edge {
    CAIRN_BATCH_BEGIN,
    CAIRN_BATCH_END
} cairn_batch_edge;

typedef struct cairn_storage_options {
    /* What is saved: these roots, each a module that is always ready, and the modules that join the bus. The
     * roots are copied; the variables that they name, and the bus, must outlive the storage. A root that a
     * slot lacks loads as its defaults, so use cairn_root_was after renaming a variable. */
    cairn_root roots;
    cairn_bus *bus;
    const char *game; /* an id; another game's save is refused */
    const char *game_version;
    const uint8_t *key; /* CAIRN_KEY_SIZE bytes to encrypt with */
    bool free_old;      /* a load frees the state that it replaces, as in cairn_load_options */
    cairn_unknown unknown;

    /* What storage.json can set. Times are in the seconds that cairn_storage_update is given. */
    const char *save_path;    /* made when first needed; "data/saves/" */
    double autosave_interval; /* 300, or CAIRN_OFF */
    int32_t max_autosaves;    /* 3 */
    int32_t backups;          /* of each slot; 3, or CAIRN_OFF */
    double dirty_delay;       /* the quiet time after cairn_storage_mark_dirty; 5 */
    double collect_timeout;   /* how long a module may take to answer; 5 */
    cairn_format format;
    cairn_chunks chunks;
    int32_t compression; /* a zstd level from 1; 0 for none */
    bool synchronous;    /* use no thread: cairn_storage_update does the work itself */
    bool save_on_exit;   /* cairn_storage_shutdown makes an autosave */
    bool refuse_edited;  /* treat a text or JSON slot that was edited as damaged */

    /* Gets every message that storage sends, before the bus does: for a game with no bus, or with its own. */
    cairn_handler handler;
    /* Runs just before each capture. `details` comes with the seconds that storage has counted; what it is
     * given to point to must last until the call to storage that ran it returns. */
    void (*describe)(void *user, const char *slot, cairn_slot_details *details);
    /* One printable line for each thing done or failed. Warnings go to the context's callback. */
    void (*log)(void *user, const char *line);
    /* Seconds since 1970 in UTC, for timestamps and names. Default: the system's clock. */
    int64_t (*now)(void *user);
    /* In place of a thread of Cairn's: call `task(argument)` exactly once, on any thread, at any time. If
     * storage must wait for a task that has not started, it does the work itself. */
    void (*run_task)(void *user, void (*task)(void *argument), void *argument);
    void *user; /* for these callbacks, and for the types' post_load */

    /* As in cairn_load_options and cairn_save_options. The allocator is copied. */
    const cairn_allocator *allocator;
    bool (*keep_object)(void *user, cairn_type type, const void *object);
    bool (*keep_property)(void *user, cairn_type type, const char *property);

    /* Rotate autosaves within each playthrough, and keep those of this many; 0 rotates them all as one. */
    int32_t playthroughs;
    /* This computer's id, which conflicts show to the player: text of under 128 bytes, or "" for none. Giving
     * one sets `synced`. The default is made from the machine and the user's account, and is stored nowhere.
     */
    const char *device;
    /* Another program syncs the folder, so each slot gets a copy that no other device can replace. Storage
     * sets it by itself once it sees another device's save. */
    bool synced;
    bool validate_saves; /* the types' and the modules' validators can refuse a save */
    /* Brackets each group of changes to the folder, as Steam's Begin- and EndFileWriteBatch want. */
    void (*write_batch)(void *user, cairn_batch_edge edge);
    uintptr_t reserved[5];
} cairn_storage_options;

/* Sets the options that a storage.json names, and leaves the others. If it has a savePath, the text goes in
 * `save_path`, which `options` then points to. Needs Jansson. */
CAIRN_API bool cairn_storage_read_config(cairn_context *context, const char *path,
                                         cairn_storage_options *options, char save_path[CAIRN_PATH_SIZE],
                                         cairn_error *error);

/* Writes where this user's saves of `game` belong on this system, without making the folder. Any thread. */
CAIRN_API bool cairn_user_save_path(const char *game, char path[CAIRN_PATH_SIZE], cairn_error *error);

/* Copies the options with their texts and key, and touches no file. Fails on a value that is out of range or
 * that this build lacks a library for. The caller destroys the result before the context. */
CAIRN_API cairn_storage *cairn_storage_create(cairn_context *context, const cairn_storage_options *options,
                                              cairn_error *error);

/* Lets a save that is being written finish, and fails all other requests with CAIRN_ERROR_CANCELLED. It reads
 * no root. Not for handlers. NULL is ignored. */
CAIRN_API void cairn_storage_destroy(cairn_storage *storage);

/* ---- Saving and loading now ----
 *
 * These finish all earlier requests, do their work on this thread whether or not the game is marked safe, and
 * send the usual messages. A module that does not answer at once fails the save. From a callback they fail
 * with CAIRN_ERROR_CONFLICT: make a request there.
 *
 * No call can wait for a browser. There, true means that a save has been handed over, and its message comes
 * from a later call, once the browser has committed it. If it could not, there is a warning too. */

/* CAIRN_ERROR_NOT_DURABLE is the one failure after which the new file is in place. If the slot has another
 * device's progress that this game never loaded, that is kept as a conflict, with a warning. */
CAIRN_API bool cairn_storage_save(cairn_storage *storage, const char *slot, cairn_error *error);
/* Succeeds with a warning when the file is damaged and a backup is not, and when the slot has a conflict. */
CAIRN_API bool cairn_storage_load(cairn_storage *storage, const char *slot, cairn_error *error);
/* Loads just the file that was listed, such as a backup or a side of a conflict, and changes no file. */
CAIRN_API bool cairn_storage_load_file(cairn_storage *storage, const cairn_slot *file, cairn_error *error);
/* Finishes every request. Fails with the error of the first that failed. */
CAIRN_API bool cairn_storage_flush(cairn_storage *storage, cairn_error *error);
/* Flushes, then makes an autosave if `save_on_exit` is set. Call it before the game frees its state. */
CAIRN_API bool cairn_storage_shutdown(cairn_storage *storage, cairn_error *error);

/* ---- Saving and loading from frame to frame ---- */

/* Each queues a request for cairn_storage_update, as the two request topics do, and returns its number. One
 * that cannot be queued, as with a bad name, gets its failed message before the call returns; if the
 * handler of that message keeps retrying, it soon gets 0 and no message. */
CAIRN_API uint64_t cairn_storage_request_save(cairn_storage *storage, const char *slot);
CAIRN_API uint64_t cairn_storage_request_load(cairn_storage *storage, const char *slot);
CAIRN_API uint64_t cairn_storage_request_autosave(cairn_storage *storage);

/* Call it once a frame. It advances the game time and the timers, captures or restores the game when a
 * request has come that far, and sends the results. From a callback it does nothing. Nothing is autosaved
 * while every root is a NULL pointer; a game with roots in place gives it 0 seconds on its title screen. */
CAIRN_API void cairn_storage_update(cairn_storage *storage, double seconds);

/* Seconds, or CAIRN_OFF. They count from the last save or load. */
CAIRN_API bool cairn_storage_set_autosave_interval(cairn_storage *storage, double seconds,
                                                   cairn_error *error);

/* Sends CAIRN_TOPIC_SLOT_CHANGED if that is due. cairn_storage_update looks every five seconds; call this
 * when the game wakes or gets the focus. It does nothing unless the storage is idle. */
CAIRN_API void cairn_storage_check_slot(cairn_storage *storage);

/* While the game is not safe, cairn_storage_update neither captures nor restores it. It starts safe. */
CAIRN_API void cairn_storage_set_safe(cairn_storage *storage, bool safe);

/* Asks for an autosave once `dirty_delay` has passed with no further call, and after six times that delay at
 * the latest. Any save or load clears the mark. */
CAIRN_API void cairn_storage_mark_dirty(cairn_storage *storage);

typedef enum cairn_activity {
    CAIRN_ACTIVITY_IDLE,
    CAIRN_ACTIVITY_WAITING, /* for the next update, or for a safe point */
    CAIRN_ACTIVITY_COLLECTING,
    CAIRN_ACTIVITY_WRITING,
    CAIRN_ACTIVITY_READING
} cairn_activity;

CAIRN_API cairn_activity cairn_storage_activity(const cairn_storage *storage);
/* How far the current write or read has come, from 0 to 1. */
CAIRN_API double cairn_storage_progress(const cairn_storage *storage);

/* ---- The game in progress ---- */

/* The game's other packages, such as levels that are not loaded: use cairn_capture and cairn_restore on it,
 * with any name but "main" and "metadata". Every save includes them. A load replaces the image, from
 * validation on, and so does a new game, so ask for it each time. The storage owns it. */
CAIRN_API cairn_image *cairn_storage_packages(cairn_storage *storage);

/* Call it before building a new game in a process that has played one. It drops the other packages, the
 * ancestry, the game time and the timers, and calls cairn_forget_all. Requests that are not being written yet
 * are cancelled, so that the new game never lands in the old one's slot. Not for callbacks. */
CAIRN_API bool cairn_storage_new_game(cairn_storage *storage, cairn_error *error);

/* For hot reload: storage's own state, which is its timers, game time, ancestry and other packages, as bytes
 * that another storage can take over. The caller frees them. Both fail unless the storage is idle. */
CAIRN_API bool cairn_storage_get_state(cairn_storage *storage, cairn_buffer *state, cairn_error *error);
CAIRN_API bool cairn_storage_set_state(cairn_storage *storage, const void *state, size_t size,
                                       cairn_error *error);

/* ---- Slots ---- */

/* Writes a random UUID, to name a slot by. Any thread. */
CAIRN_API bool cairn_slot_generate_name(char name[CAIRN_SLOT_NAME_SIZE], cairn_error *error);

/* Makes a valid name of any text, such as a hero's name. A valid one is left as it is. Any thread. */
CAIRN_API void cairn_slot_name_from_text(char name[CAIRN_SLOT_NAME_SIZE], const char *text);

/* Whether the slot is there, in whatever condition. */
CAIRN_API bool cairn_storage_has(cairn_storage *storage, const char *slot);

/* The caller frees each result. The list is empty if there is no folder yet, and has the slots that cannot be
 * read last. `latest` reads whole files until it has the newest that is intact, or fails with
 * CAIRN_ERROR_NOT_FOUND; the others read only the start of each. `info_of_file` takes any path. */
CAIRN_API bool cairn_storage_list(cairn_storage *storage, cairn_slot_list *list, cairn_error *error);
CAIRN_API cairn_slot *cairn_storage_latest(cairn_storage *storage, cairn_error *error);
CAIRN_API cairn_slot *cairn_storage_info(cairn_storage *storage, const char *slot, cairn_error *error);
CAIRN_API cairn_slot *cairn_storage_info_of_file(cairn_storage *storage, const char *path,
                                                 cairn_error *error);

/* The slot's backups, the newest first, even if the slot itself is gone. The caller frees the list. */
CAIRN_API bool cairn_storage_list_backups(cairn_storage *storage, const char *slot, cairn_slot_list *list,
                                          cairn_error *error);

/* Neither of these two touches the game: load the slot afterwards. Both wait for a save that is being
 * written, keep what they replace as a backup, and fail with CAIRN_ERROR_CONFLICT if the chosen file has
 * changed since it was listed.
 *
 * Makes a listed backup its slot's save, and the newest in the folder. */
CAIRN_API bool cairn_storage_restore_backup(cairn_storage *storage, const cairn_slot *backup,
                                            cairn_error *error);
/* Ends the conflict of a listed slot. `winner` is that slot or one of its `conflicts`. The result has the
 * winner's game, descends from every side, and is the newest save: in the slot, or for an autosave in a new
 * one. A side that has arrived since the listing stays a conflict. */
CAIRN_API bool cairn_storage_settle(cairn_storage *storage, const cairn_slot *slot, const cairn_slot *winner,
                                    cairn_error *error);

/* These wait for a save that is being written. Renaming and copying fail with CAIRN_ERROR_CONFLICT if `to`
 * exists; a rename takes the backups along, and a copy does not. Deleting removes the backups too, and
 * cancels the saves that are queued for the slot. */
CAIRN_API bool cairn_storage_rename(cairn_storage *storage, const char *from, const char *to,
                                    cairn_error *error);
CAIRN_API bool cairn_storage_copy(cairn_storage *storage, const char *from, const char *to,
                                  cairn_error *error);
CAIRN_API bool cairn_storage_delete(cairn_storage *storage, const char *slot, cairn_error *error);

/* The slot as text with its chunks in rows, whatever its encoding. The caller frees `text`. */
CAIRN_API bool cairn_storage_dump(cairn_storage *storage, const char *slot, cairn_buffer *text,
                                  cairn_error *error);

/* ---- Saves from and to elsewhere ---- */

/* Checks the save at `path`, and writes it to a slot as the newest save. What the slot had is kept as a
 * backup or a conflict. If `slot` is NULL, it makes a new one that is named after the file. It does not touch
 * the game. The caller frees the result. */
CAIRN_API cairn_slot *cairn_storage_import(cairn_storage *storage, const char *path, const char *slot,
                                           cairn_error *error);

/* Outside a browser's page, these two fail with CAIRN_ERROR_UNSUPPORTED. Call them just after a click or a
 * key, or the browser may ignore them.
 *
 * Downloads a listed file, such as a slot or a backup, as NAME.cairn. */
CAIRN_API bool cairn_storage_download(cairn_storage *storage, const cairn_slot *file, cairn_error *error);
/* Opens the browser's dialog for choosing files. cairn_storage_update imports each into a new slot, and sends
 * CAIRN_TOPIC_UPLOAD_COMPLETE or CAIRN_TOPIC_UPLOAD_FAILED. If the player cancels, nothing is sent. */
CAIRN_API bool cairn_storage_upload(cairn_storage *storage, cairn_error *error);

/* ---- Settings ---- */

/* A file that players may edit: text with no header and no checksum, whose folder is made if need be. A file
 * that cannot be read is first copied to PATH.damaged, so that one typo does not cost a player the rest. */
CAIRN_API bool cairn_save_settings(cairn_context *context, const char *path, cairn_root roots,
                                   cairn_error *error);
/* As cairn_load_file, but with no file the roots get their defaults, and so does a root that the file lacks.
 * What this build does not know is kept, unless the options say otherwise. */
CAIRN_API bool cairn_load_settings(cairn_context *context, const char *path, cairn_root roots,
                                   const cairn_load_options *options, cairn_error *error);

CAIRN_END_C

#endif
