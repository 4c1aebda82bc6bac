/* Saving and loading a graph. */
#ifndef CAIRN_SAVE_H
#define CAIRN_SAVE_H

#include <cairn/root.h>

CAIRN_BEGIN_C

#define CAIRN_KEY_SIZE 32

/* Zero is the default: text, or binary in a build that leaves text out. There, asking for text by name fails
 * with CAIRN_ERROR_UNSUPPORTED. */
typedef enum cairn_format {
#ifdef CAIRN_WITHOUT_TEXT
    CAIRN_FORMAT_TEXT = 3,
#else
    CAIRN_FORMAT_TEXT = 0,
#endif
    CAIRN_FORMAT_BINARY = 1,
    CAIRN_FORMAT_JSON = 2
} cairn_format;

/* How text spells tile chunks. */
typedef enum cairn_chunks {
    CAIRN_CHUNKS_RAW, /* bytes between the lines */
    CAIRN_CHUNKS_ROWS /* plain ASCII, a map row per line */
} cairn_chunks;

/* Bytes that the caller owns, followed by a NUL that `size` does not count. */
typedef struct cairn_buffer {
    uint8_t *data;
    size_t size;
    cairn_allocator allocator;
} cairn_buffer;

/* Frees the bytes and empties the buffer. NULL is ignored. Any thread. */
CAIRN_API void cairn_buffer_free(cairn_buffer *buffer);

typedef struct cairn_save_options {
    /* What is captured. */
    const char *package; /* default: "main" */
    /* Return false to leave an object out; pointers to it are saved as null. Not asked about roots. */
    bool (*keep_object)(void *user, cairn_type type, const void *object);
    /* Return false to leave a property out of every struct of a type; it loads as its default. */
    bool (*keep_property)(void *user, cairn_type type, const char *property);

    /* How it is written. */
    cairn_format format;
    cairn_chunks chunks;
    const char *game;         /* an id that loads can insist on */
    const char *game_version; /* any text */
    int32_t compression;      /* a zstd level from 1; 0 for none */
    const uint8_t *key;       /* CAIRN_KEY_SIZE bytes to encrypt and authenticate with */
    /* Told how much is written, from 0 to 1. */
    void (*progress)(void *user, double fraction);

    void *user;
    bool validate;    /* a capture runs the types' validators, and fails if one refuses */
    bool follow_link; /* write to the file that a symbolic link leads to, and keep the link */
    uintptr_t reserved[7];
} cairn_save_options;

typedef enum cairn_load_mode {
    CAIRN_LOAD_REPLACE, /* what the file omits is reset to its default */
    CAIRN_LOAD_PATCH    /* what the file omits is left as it is in objects that are loaded in place */
} cairn_load_mode;

/* What to do with properties, types and roots that this build does not know. */
typedef enum cairn_unknown {
    CAIRN_UNKNOWN_DEFAULT, /* reject in a hand-written file, keep otherwise */
    CAIRN_UNKNOWN_KEEP,    /* write them back on the next save of the same objects */
    CAIRN_UNKNOWN_REJECT,
    CAIRN_UNKNOWN_DROP
} cairn_unknown;

typedef enum cairn_change_kind {
    CAIRN_CHANGE_RENAMED,
    CAIRN_CHANGE_CONVERTED,
    CAIRN_CHANGE_DEFAULTED, /* the build has it and the file does not */
    CAIRN_CHANGE_UNKNOWN,   /* the file has it and the build does not */
    CAIRN_CHANGE_RETIRED,
    CAIRN_CHANGE_MIGRATED,
    CAIRN_CHANGE_PATCHED /* the baseline of a table or an array has changed since the save */
} cairn_change_kind;

/* One line of a load report. The texts last for the callback. */
typedef struct cairn_change {
    cairn_change_kind kind;
    const char *type;     /* a type or enum; NULL when the change is to a root */
    const char *property; /* a property, enum name or root; NULL when the change is to the whole type */
    const char *message;
} cairn_change;

/* Loads one saved object into a struct that already exists. */
typedef struct cairn_binding {
    const char *object; /* a root's name or an object's */
    cairn_type type;
    void *address;
} cairn_binding;

struct cairn_image;

typedef struct cairn_load_options {
    /* How the file is read. */
    const char *game;   /* refuse a file that names another game */
    const uint8_t *key; /* CAIRN_KEY_SIZE bytes; a file that is not encrypted with it is refused */
    bool refuse_edited; /* make the "edited or damaged" warning of a text file an error */
    const char *only;   /* read just this package, and no more of the file than that takes */

    /* What is made of it. */
    const char *package; /* default: "main" */
    cairn_load_mode mode;
    cairn_unknown unknown;
    bool default_missing_roots; /* a root that the file lacks gets its type's defaults, and is no error */
    const cairn_binding *bindings;
    size_t binding_count;
    const cairn_allocator *allocator; /* for loaded memory whose type or property names no other */

    /* Runs with the new state in the roots, after each type's own validator. Return cairn_refuse(...) to undo
     * the load. */
    bool (*validate)(void *user, cairn_error *error);
    /* Runs once the load cannot fail, with the old state back in the roots, for the game to free it. */
    void (*dispose)(void *user);
    /* Has Cairn free the old state instead, as cairn_free does. Every pointer root must be NULL or valid. */
    bool free_old;
    /* Told of each difference between the file's types and this build's. */
    void (*report)(void *user, const cairn_change *change);

    void *user;
    void *post_load_user; /* given to the types' post-load callbacks; default: `user` */
    /* A save of the game, whose types a hand-written file takes in place of those registered: the types of
     * its main package, or else of its first but the metadata. It is used only during the call. */
    const struct cairn_image *types;
    uintptr_t reserved[7];
} cairn_load_options;

/* Saves all that `roots` reach. The file is replaced in one step, and only once the new one is on the disk.
 * Fails on a pointer that cannot be expressed, naming its path from the root, before any file is touched.
 * CAIRN_ERROR_NOT_DURABLE is the one failure after which the new file is in place. A symbolic link at `path`
 * is replaced, unless `follow_link` is set. */
CAIRN_API bool cairn_save_file(cairn_context *context, const char *path, cairn_root roots,
                               const cairn_save_options *options, cairn_error *error);

/* The same into memory. The caller frees `saved` with cairn_buffer_free. */
CAIRN_API bool cairn_save_memory(cairn_context *context, cairn_buffer *saved, cairn_root roots,
                                 const cairn_save_options *options, cairn_error *error);

/* Loads a file of any encoding into `roots`, all or nothing. Each new object, string and array is a block of
 * its own that the game owns, and may free or grow. What the roots held before is not freed unless `dispose`
 * or `free_old` is set. Post-load callbacks run last, in the order of the objects in the file. */
CAIRN_API bool cairn_load_file(cairn_context *context, const char *path, cairn_root roots,
                               const cairn_load_options *options, cairn_error *error);
CAIRN_API bool cairn_load_memory(cairn_context *context, const void *bytes, size_t size, cairn_root roots,
                                 const cairn_load_options *options, cairn_error *error);

CAIRN_END_C

#endif
