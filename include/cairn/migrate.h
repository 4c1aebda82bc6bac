/* Migrations, for when the meaning of a struct's values changes. Raise the type's `.version` and add a step:
 *
 *     static bool hp_in_tenths(cairn_migration *creature, cairn_error *error) {
 *         int64_t hp;
 *         if (cairn_migration_get_integer(creature, "hp", &hp))
 *             cairn_migration_set_integer(creature, "hp", hp * 10);
 *         return true;
 *     }
 *
 *     CAIRN_TYPE(Creature, .version = 1)
 *         CAIRN_PROP(hp)
 *         CAIRN_MIGRATION(0, hp_in_tenths)
 *     CAIRN_END
 *
 * A step works on one struct of the file, wherever that is, before anything is loaded. Structs inside it have
 * already been migrated. It may run more than once on a struct, and just once for several equal ones, so it
 * must depend on nothing else and change nothing else.
 *
 * A path starts inside the struct and follows no reference: `hp`, `pos.x`, `slots[2].name`, `resist[Fire]`.
 * A property that is renamed with `.was` answers to both its names. Reading takes a name in any letter case,
 * and changing only in the exact one. docs/paths.md has the rest.
 *
 * The first failure sticks and fails the load, and every later call returns false, so a step need not check.
 * The handle, and any text that it gives, last for the call of the step. */
#ifndef CAIRN_MIGRATE_H
#define CAIRN_MIGRATE_H

#include <cairn/describe.h>

CAIRN_BEGIN_C

/* A value that the file omits because it equals the file's default is there. One that comes from a mounted
 * archetype is not: that is already this build's. */
CAIRN_API bool cairn_migration_has(cairn_migration *migration, const char *path);

/* Each returns false, and leaves `*value` alone, if the value is not there or is null. One of another kind is
 * a failure. An enum is its saved number as an integer and its name as a string; flags are
 * "Asleep|Huge|0x100", or "" for none. */
CAIRN_API bool cairn_migration_get_bool(cairn_migration *migration, const char *path, bool *value);
CAIRN_API bool cairn_migration_get_integer(cairn_migration *migration, const char *path, int64_t *value);
CAIRN_API bool cairn_migration_get_unsigned(cairn_migration *migration, const char *path, uint64_t *value);
CAIRN_API bool cairn_migration_get_float(cairn_migration *migration, const char *path, double *value);
CAIRN_API bool cairn_migration_get_string(cairn_migration *migration, const char *path, const char **value);
/* Of a list or an array. False for a list whose length is its archetype's. */
CAIRN_API bool cairn_migration_get_length(cairn_migration *migration, const char *path, size_t *length);
/* The keys of what is saved by name, or of a dynamic table: false once `index` is past the last. A map of
 * stb_ds is a list, whose elements have a `key`. */
CAIRN_API bool cairn_migration_get_key(cairn_migration *migration, const char *path, size_t index,
                                       const char **key);

/* Each makes the properties on its path that are not there, and an index equal to a list's length appends.
 * The value is converted when it is loaded: a string may name an enum's value or a key, an integer for an
 * enum is this build's number, and a float is rounded to its member's width. Text is copied, and may be NULL.
 */
CAIRN_API bool cairn_migration_set_bool(cairn_migration *migration, const char *path, bool value);
CAIRN_API bool cairn_migration_set_integer(cairn_migration *migration, const char *path, int64_t value);
CAIRN_API bool cairn_migration_set_unsigned(cairn_migration *migration, const char *path, uint64_t value);
CAIRN_API bool cairn_migration_set_float(cairn_migration *migration, const char *path, double value);
CAIRN_API bool cairn_migration_set_string(cairn_migration *migration, const char *path, const char *value);

/* A removed property takes this build's default or, if the build lacks it, is not kept as unknown data. A
 * list closes up over a removed element, and pointers to that become NULL. Removing what is not there does
 * nothing. */
CAIRN_API bool cairn_migration_remove(cairn_migration *migration, const char *path);

/* Removes a value of any shape, references included, and puts it at `to`. Pointers to it, or into it, follow.
 * Does nothing if it is not there. */
CAIRN_API bool cairn_migration_move(cairn_migration *migration, const char *from, const char *to);

CAIRN_END_C

#endif
