/* Content that a save names and the game no longer has, after a patch or with a mod turned off: a row of a
 * table, a name of an enum, a symbol, a registered type, or a mounted object, be it pointed at or an
 * archetype.
 *
 *     cairn_if_missing(cairn, &(cairn_content_rule){.set = "terrains", .remedy = CAIRN_REMEDY_PLACEHOLDER,
 *                                                    .replacement = "rubble"}, &error);
 *
 * A load that meets some for which there is no rule fails, and its error lists all of it. */
#ifndef CAIRN_CONTENT_H
#define CAIRN_CONTENT_H

#include <cairn/image.h>

CAIRN_BEGIN_C

typedef enum cairn_remedy {
    CAIRN_REMEDY_NONE,        /* the load fails */
    CAIRN_REMEDY_RENAME,      /* it is the replacement now, for good */
    CAIRN_REMEDY_PLACEHOLDER, /* the replacement, or null, stands in, and saves write the real name back */
    CAIRN_REMEDY_NULL         /* it is gone for good */
} cairn_remedy;

typedef struct cairn_content_rule {
    /* A table, an enum or a symbol list, as files call it. For a mounted object, the type that is pointed at
     * or spawned; for CAIRN_TYPE_REF, "types". NULL for any. */
    const char *set;
    /* A key, a name or `package:Object`. A final `*` matches the rest, and NULL matches all. */
    const char *name;
    cairn_remedy remedy;
    const char *replacement; /* in the same set */
    uintptr_t reserved[4];
} cairn_content_rule;

/* Adds a rule for all later loads, copying its texts. Of those that fit, the one with the most exact name
 * counts, then one with a set, then the latest. A renaming needs a whole name, and a placeholder other than
 * null a set. Only renamings apply to mounted and hand-written files. Rules last until cairn_forget_types. */
CAIRN_API bool cairn_if_missing(cairn_context *context, const cairn_content_rule *rule, cairn_error *error);

typedef enum cairn_content_kind {
    CAIRN_CONTENT_ROW,
    CAIRN_CONTENT_ENUM_NAME,
    CAIRN_CONTENT_SYMBOL,
    CAIRN_CONTENT_TYPE,
    CAIRN_CONTENT_MOUNTED
} cairn_content_kind;

/* The texts are safe to print. */
typedef struct cairn_missing {
    cairn_content_kind kind;
    const char *set;
    const char *name;
    const char *object;  /* the first that uses it, such as Level_1 */
    cairn_remedy remedy; /* what a load would do: a placeholder, null or nothing */
    uintptr_t reserved[3];
} cairn_missing;

typedef struct cairn_missing_list {
    const cairn_missing *items;
    size_t count;
    size_t without_remedy; /* a load fails unless this is 0 */
    cairn_allocator allocator;
} cairn_missing_list;

/* Lists what cairn_restore would find missing, and makes and changes nothing: only the roots' names and types
 * count. Migrations run on a copy. The keys of a table that the load itself generates are not checked. The
 * caller frees the list, which is empty after a failure. */
CAIRN_API bool cairn_find_missing(cairn_context *context, const cairn_image *image, cairn_root roots,
                                  const cairn_load_options *options, cairn_missing_list *list,
                                  cairn_error *error);
CAIRN_API void cairn_missing_list_free(cairn_missing_list *list);

CAIRN_END_C

#endif
