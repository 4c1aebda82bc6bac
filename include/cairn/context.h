/* The context owns what Cairn remembers between calls: described types, object identities, mounted data and
 * unknown data that is waiting to be written back. */
#ifndef CAIRN_CONTEXT_H
#define CAIRN_CONTEXT_H

#include <cairn/error.h>
#include <cairn/files.h>

CAIRN_BEGIN_C

typedef struct cairn_context cairn_context;
typedef struct cairn_builder cairn_builder;
typedef struct cairn_arena cairn_arena;
typedef struct cairn_checks cairn_checks;

/* A described struct: the function that CAIRN_TYPE defines. Get one with CAIRN_TYPE_OF. */
typedef void (*cairn_type)(cairn_builder *builder);

/* `allocate` returns NULL or memory aligned as malloc's is. `release` is never given NULL, and may itself be
 * NULL for an allocator that frees in bulk. */
typedef struct cairn_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *block);
    void *user;
} cairn_allocator;

/* Input over a limit is refused with CAIRN_ERROR_LIMIT. */
typedef struct cairn_limits {
    uint64_t input_bytes;  /* one file, also once decompressed; 4 GiB */
    uint64_t memory_bytes; /* memory produced by one load; 4 GiB */
    uint32_t depth;        /* values nested in values; 256. Chains of references have no limit. */
    uint32_t errors;       /* errors reported for one hand-written file; 20 */
    uintptr_t reserved[4];
} cairn_limits;

typedef struct cairn_context_options {
    /* For Cairn's own memory, and for loaded memory unless a load, type or property names another. Images
     * use it from whichever thread holds them. Default: malloc and free. */
    cairn_allocator allocator;
    const cairn_files *files; /* copied; default: cairn_system_files() */
    cairn_limits limits;
    /* Told of what did not stop a call, and of each error after the first in a hand-written file. */
    void (*warn)(void *user, const cairn_error *warning);
    void *user; /* for `warn`, and for a description's callbacks that are given with CAIRN_WITH_USER */
    /* Set it to cairn_development_checks while the game is being written. */
    const cairn_checks *(*checks)(void);
    uintptr_t reserved[7];
} cairn_context_options;

/* For the option `checks`. Saves and loads then tell `warn`, once for each property, of descriptions that are
 * valid and probably wrong: a forgotten member or meaning, a weak pointer that is saved as null, a rename
 * that lacks its `.was`, a ref to several elements, an array with two owners, and owned memory that is not on
 * the heap. They slow a save down. */
CAIRN_API const cairn_checks *cairn_development_checks(void);

/* Returns NULL when out of memory. The caller destroys the result. */
CAIRN_API cairn_context *cairn_context_create(const cairn_context_options *options);

/* Frees the context with its mounted data and borrowed strings. Loaded objects stay the game's. NULL is
 * ignored. */
CAIRN_API void cairn_context_destroy(cairn_context *context);

/* Makes a type known by name. The types of roots, and all that they mention, are found without this; it is
 * needed for types that only a data file, a dynamic value or CAIRN_TYPE_REF names, and for subtypes that
 * their base does not list. Fails if the description is invalid or its name is taken. */
CAIRN_API bool cairn_register(cairn_context *context, cairn_type type, cairn_error *error);

/* Drops all descriptions, and with them identities, mounts and kept unknown data. Call it before unloading
 * the code that holds a description. */
CAIRN_API void cairn_forget_types(cairn_context *context);

/* An arena gives a load its memory in a few large blocks, all freed by cairn_arena_destroy. Creation returns
 * NULL when out of memory. The arena does not refer to the context afterwards, and owns its allocator.
 * Destroying NULL does nothing. */
CAIRN_API cairn_arena *cairn_arena_create(cairn_context *context);
CAIRN_API const cairn_allocator *cairn_arena_allocator(cairn_arena *arena);
CAIRN_API void cairn_arena_destroy(cairn_arena *arena);

/* The version of the library that is linked, as static text. Any thread. */
CAIRN_API const char *cairn_version(void);

CAIRN_END_C

#endif
