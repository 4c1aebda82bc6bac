/* Data files: hand-written packages that the context holds read-only. A pointer to one of their objects is
 * saved as its name, `package:Object`, and an object spawned from one is saved as its differences. */
#ifndef CAIRN_DATA_H
#define CAIRN_DATA_H

#include <cairn/save.h>

CAIRN_BEGIN_C

/* Loads every object of a file under the name `package`. Its types must be registered, and the packages that
 * it refers to mounted. Of the options, `game`, `key`, `refuse_edited`, `unknown` and `report` apply. The
 * first error goes to `error` and the rest to the context's warning callback.
 *
 * Mounting a name again reloads it: objects keep their addresses and take the new values. One that the file
 * no longer has keeps its old values, with a warning. The context owns the objects until it is destroyed. */
CAIRN_API bool cairn_mount_file(cairn_context *context, const char *package, const char *path,
                                const cairn_load_options *options, cairn_error *error);
CAIRN_API bool cairn_mount_memory(cairn_context *context, const char *package, const void *bytes, size_t size,
                                  const cairn_load_options *options, cairn_error *error);

/* The mounted object called `package:Object`, which must be a `type` unless that is NULL. */
CAIRN_API const void *cairn_data_find(cairn_context *context, const char *name, cairn_type type,
                                      cairn_error *error);

/* The object at `index` among those of one type (or of any, for NULL) in one package (or in all, for NULL),
 * in the order in which they were first mounted. NULL past the last. */
CAIRN_API const void *cairn_data_at(cairn_context *context, const char *package, cairn_type type,
                                    size_t index);

/* The `package:Object` name of a mounted object, or NULL for any other address. The context owns it. */
CAIRN_API const char *cairn_data_name(const cairn_context *context, const void *object);

/* Makes an object that the game owns from a mounted one, with its own strings and arrays and the same
 * references. Saves hold what differs from the archetype; the rest comes from the data as it is at load. */
CAIRN_API void *cairn_spawn(cairn_context *context, const void *archetype, cairn_error *error);

/* The mounted object that `object` was spawned from, or NULL. */
CAIRN_API const void *cairn_archetype_of(const cairn_context *context, const void *object);

CAIRN_END_C

#endif
