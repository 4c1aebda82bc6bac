/* Looking at a running game: its types, its values by path, and a debug command for its console.
 *
 * A path starts at a root, an object's name or a mounted `package:Object`, and goes through references:
 * `player.items[2].name`, `level.tiles[3,4].light`, `resist[Fire]`, `data["two words"]`. Values are spelled
 * as in text files. Every cairn_buffer here is the caller's to free, and its text is safe to print. */
#ifndef CAIRN_INSPECT_H
#define CAIRN_INSPECT_H

#include <cairn/save.h>

CAIRN_BEGIN_C

typedef struct cairn_property_info {
    const char *name;
    const char *type; /* as text files spell it, such as "list ref Item" */
    size_t offset;
    size_t size;
} cairn_property_info;

typedef struct cairn_type_info {
    const char *name;
    cairn_type type; /* NULL for the entries of a map */
    size_t size;
    uint32_t version;
    size_t property_count;
    const cairn_property_info *properties;
} cairn_type_info;

/* Calls `found` for each type that is registered or that `roots` could reach. What it is given lasts for the
 * call. */
CAIRN_API bool cairn_list_types(cairn_context *context, cairn_root roots,
                                void (*found)(void *user, const cairn_type_info *type), void *user,
                                cairn_error *error);

/* The value at a path, on one line with no newline. A reference is shown as the name of its target. */
CAIRN_API bool cairn_get(cairn_context *context, cairn_root roots, const char *path, cairn_buffer *value,
                         cairn_error *error);

/* Sets one number, name, string or reference; the last takes `null` or a path. An owned string that it
 * replaces is freed, and an object is not, even if that was the last pointer to it. It refuses mounted data,
 * a map's keys, and a change to a length, a tag or a subtype. */
CAIRN_API bool cairn_set(cairn_context *context, cairn_root roots, const char *path, const char *value,
                         cairn_error *error);

/* Runs one line of the debug command; `help` lists what it does. Each line of the answer ends in a newline. A
 * command that fails changes nothing. */
CAIRN_API bool cairn_command(cairn_context *context, cairn_root roots, const char *line, cairn_buffer *answer,
                             cairn_error *error);

/* The lines that complete the last word of `line`, each followed by a newline. There may be none. */
CAIRN_API bool cairn_complete(cairn_context *context, cairn_root roots, const char *line,
                              cairn_buffer *candidates, cairn_error *error);

CAIRN_END_C

#endif
