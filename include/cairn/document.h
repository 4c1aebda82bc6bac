/* Reading, editing, comparing and repairing saves with none of the game's code: what the `cairn` tool does.
 *
 * A path starts at a root or an object, perhaps after `package:`, and goes through references and links:
 * `player.items[2].name`, `Level_1.tiles[3,4].light`, `data["two words"]`. Values are spelled as in a text
 * file. All text that comes out is UTF-8 with control characters escaped, so it is safe to print. */
#ifndef CAIRN_DOCUMENT_H
#define CAIRN_DOCUMENT_H

#include <cairn/graph.h>
#include <cairn/image.h>

CAIRN_BEGIN_C

typedef enum cairn_finding_kind {
    CAIRN_FINDING_CHANGED,
    CAIRN_FINDING_ADDED,
    CAIRN_FINDING_REMOVED,
    CAIRN_FINDING_CONFLICT, /* of a merge */
    CAIRN_FINDING_BREAKING, /* a change of types that would lose data */
    CAIRN_FINDING_LOST,     /* what a salvage could not keep */
    CAIRN_FINDING_NOTE      /* worth knowing, and no failure */
} cairn_finding_kind;

/* One line of a report. The texts last for the callback. */
typedef struct cairn_finding {
    cairn_finding_kind kind;
    const char *path; /* empty when it is about the whole file */
    const char *message;
    /* The values in a difference, cut short if they are long; NULL where there is none. */
    const char *before;
    const char *after;
} cairn_finding;

typedef enum cairn_preference {
    CAIRN_PREFER_NEITHER, /* a conflict fails the merge */
    CAIRN_PREFER_OURS,
    CAIRN_PREFER_THEIRS
} cairn_preference;

typedef struct cairn_document_options {
    /* Where paths start (default: "main"), or the only package to work on (default: all). */
    const char *package;
    cairn_preference prefer;
    void (*report)(void *user, const cairn_finding *finding);
    /* Told how much of a check, diff or merge is done, from 0 to 1. */
    void (*progress)(void *user, double fraction);
    void *user;
    /* For a diff. The first pairs objects by their places in the graph and not by their serials, as two
     * peers' states need, or saves from either side of a cairn_forget_all. The second stops at one
     * difference. */
    bool by_place;
    bool first_only;
    uintptr_t reserved[7];
} cairn_document_options;

/* Checks every checksum and record, and that each reference has a target of the right type. */
CAIRN_API bool cairn_image_check(const cairn_image *image, const cairn_document_options *options,
                                 cairn_error *error);

/* Gives the value at `path`, with the file's defaults and archetypes applied. A value that comes from the
 * game's data, and so is not in the file, fails with CAIRN_ERROR_NOT_FOUND. The caller frees `value`. */
CAIRN_API bool cairn_image_get(const cairn_image *image, const char *path, cairn_buffer *value,
                               const cairn_document_options *options, cairn_error *error);

/* Changes the value at `path`. A string may go without its quotes. */
CAIRN_API bool cairn_image_set(cairn_image *image, const char *path, const char *value,
                               const cairn_document_options *options, cairn_error *error);

/* The same for a whole file, which keeps its encoding, compression, encryption, comments and layout, and is
 * replaced in one step. `options` says how to read it, and its `package` is where paths start. The caller
 * frees `edited`. */
CAIRN_API bool cairn_edit_file(cairn_context *context, const char *file, const char *path, const char *value,
                               const cairn_load_options *options, cairn_error *error);
CAIRN_API bool cairn_edit_memory(cairn_context *context, const void *bytes, size_t size, const char *path,
                                 const char *value, cairn_buffer *edited, const cairn_load_options *options,
                                 cairn_error *error);

/* Reports each value that differs. Slot metadata is compared only if `package` names it. A failure returns
 * CAIRN_INCOMPARABLE. */
CAIRN_API cairn_comparison cairn_image_diff(const cairn_image *before, const cairn_image *after,
                                            const cairn_document_options *options, cairn_error *error);

/* Makes an image, which the caller destroys, with the changes that both sides made to `base`, and with our
 * slot metadata. It reports every conflict, and then fails with CAIRN_ERROR_CONFLICT unless `prefer` is set.
 */
CAIRN_API cairn_image *cairn_image_merge(const cairn_image *base, const cairn_image *ours,
                                         const cairn_image *theirs, const cairn_document_options *options,
                                         cairn_error *error);

/* Reports how the types of `newer` differ from those of `older`. Fails with CAIRN_ERROR_CONFLICT if a save of
 * the older types could lose data, or be refused, in a game with the newer. */
CAIRN_API bool cairn_image_compatible(const cairn_image *older, const cairn_image *newer,
                                      const cairn_document_options *options, cairn_error *error);

/* Makes an image, which the caller destroys, of what is intact in a damaged binary or text file, and reports
 * what is lost. Fails if nothing can be kept. `reading` gives the key. */
CAIRN_API cairn_image *cairn_image_salvage(cairn_context *context, const void *bytes, size_t size,
                                           const cairn_load_options *reading,
                                           const cairn_document_options *options, cairn_error *error);

/* A summary for people to read, whose layout may change: metadata, packages, and which types and properties
 * take the bytes. The caller frees `text`. */
CAIRN_API bool cairn_image_summary(const cairn_image *image, cairn_buffer *text,
                                   const cairn_document_options *options, cairn_error *error);

/* The objects and their references in Graphviz's DOT language. The caller frees `text`. */
CAIRN_API bool cairn_image_graph(const cairn_image *image, cairn_buffer *text,
                                 const cairn_document_options *options, cairn_error *error);

typedef struct cairn_picture {
    uint32_t width;
    uint32_t height;
    cairn_buffer pixels; /* red, green and blue bytes for each cell, in rows */
} cairn_picture;

/* Draws the chunk at `path`, or one property of its cells, as in `level.tiles.light`. Plain numbers become
 * greys, and anything else gets a colour for each value. The caller frees `picture->pixels`. */
CAIRN_API bool cairn_image_draw(const cairn_image *image, const char *path, cairn_picture *picture,
                                const cairn_document_options *options, cairn_error *error);

typedef enum cairn_usage_kind {
    CAIRN_USAGE_PACKAGE,  /* all of it, which the next three sorts divide; `count` is its objects */
    CAIRN_USAGE_SCHEMA,   /* the declarations of `count` types */
    CAIRN_USAGE_INDEX,    /* the packageinfo, which names `count` objects */
    CAIRN_USAGE_TYPE,     /* the records of `count` objects */
    CAIRN_USAGE_PROPERTY, /* within the type before it: the `count` records that write one property */
    CAIRN_USAGE_UNKNOWN   /* a section that a later version wrote, whose name is in `package` */
} cairn_usage_kind;

/* Only Cairn makes these, and later versions add to the end. The texts last for the callback. */
typedef struct cairn_usage {
    cairn_usage_kind kind;
    const char *package;
    const char *name; /* of the type or the property; otherwise empty */
    uint64_t count;
    uint64_t bytes; /* in the binary encoding, before compression */
} cairn_usage;

/* Tells `found`, with the options' `user`, what takes the bytes: each package, then its types from the
 * largest, each followed by its properties from the largest, then its schema and its index. */
CAIRN_API bool cairn_image_usage(const cairn_image *image,
                                 void (*found)(void *user, const cairn_usage *usage),
                                 const cairn_document_options *options, cairn_error *error);

/* ---- Listings: what a viewer or an editor is built on ----
 *
 *     cairn_listing *listing = cairn_listing_create(image, &error);
 *     cairn_query query = {.kind = CAIRN_QUERY_PARTS, .subject = "player", .found = add_row, .most = 50};
 *     cairn_cursor cursor = {0};
 *     cairn_listing_query(listing, &query, &cursor, &error);    and again, until cursor.finished
 *
 * Later versions add to the end of each enum here, so have a plain way to show a value that you do not know.
 */

/* An image as it was at one moment, with its packages kept open, so that a query costs about what it gives.
 * It belongs to one thread at a time. */
typedef struct cairn_listing cairn_listing;

/* The caller destroys the result, which does not refer to `image` afterwards and does not see its changes.
 * Destroying NULL does nothing. */
CAIRN_API cairn_listing *cairn_listing_create(const cairn_image *image, cairn_error *error);
CAIRN_API void cairn_listing_destroy(cairn_listing *listing);

/* A dynamic value has the kind of what it holds. */
typedef enum cairn_node_kind {
    CAIRN_NODE_NOTHING, /* a dynamic value that is null or not in the file */
    CAIRN_NODE_BOOL,
    CAIRN_NODE_INTEGER,
    CAIRN_NODE_FLOAT,
    CAIRN_NODE_ENUM,
    CAIRN_NODE_FLAGS,
    CAIRN_NODE_STRING,
    CAIRN_NODE_BYTES,
    CAIRN_NODE_KEY,
    CAIRN_NODE_LINK,
    CAIRN_NODE_REFERENCE,
    CAIRN_NODE_STRUCT,
    CAIRN_NODE_LIST, /* or an array, or a dynamic list */
    CAIRN_NODE_MAP,  /* or a dynamic table */
    CAIRN_NODE_GRID
} cairn_node_kind;

/* What a node's `name` and `index` are. */
typedef enum cairn_node_role {
    CAIRN_ROLE_PART,   /* the last step of its path, as `.hp` or `[2]`, and its place in its parent */
    CAIRN_ROLE_OBJECT, /* an object's name, and its place among those of its package */
    CAIRN_ROLE_ROOT    /* the same of a root */
} cairn_node_role;

typedef enum cairn_node_state {
    CAIRN_STATE_DEFAULT,  /* as its object's archetype, or else its type's defaults, have it */
    CAIRN_STATE_CHANGED,  /* it differs from those, or the file has the value and lacks them */
    CAIRN_STATE_INHERITED /* not in the file: it comes from the game's data */
} cairn_node_state;

/* One value. Only Cairn makes these, and later versions add to the end. All that it points to lasts for the
 * callback. */
typedef struct cairn_node {
    cairn_node_kind kind;
    cairn_node_role role;
    cairn_node_state state;
    /* Starts at the object that holds it, so it stays short, and is the same however the value was reached.
     * Every function here takes it, if the options name no other package than "main". */
    const char *path;
    const char *package;
    const char *name;
    uint64_t index;
    const char *type;  /* as text files spell it, such as "list ref Item" */
    const char *value; /* on one line, and cut short if it is long */
    /* Each of these four is NULL where there is none. */
    const char *baseline;  /* what a changed value with no parts would otherwise be */
    const char *archetype; /* of the object that holds it, as `Chief` or `monsters:Orc` */
    const char *target;    /* the path that a reference or a link leads to, if that is in the file */
    const char *preview;   /* the `value` of that target, if it is a whole object and a small one */
    uint64_t part_count;   /* 0 for a reference or a link, although CAIRN_QUERY_PARTS goes through them */
    uint32_t width;        /* of a grid */
    uint32_t height;
    const char *const *choices; /* the names of an enum or of flags */
    size_t choice_count;
    /* All of a string, of bytes, or of a grid of u8 such as a thumbnail; else NULL. It is not escaped. */
    const uint8_t *bytes;
    size_t size;
} cairn_node;

typedef enum cairn_query_kind {
    /* The subject is a path. */
    CAIRN_QUERY_VALUE, /* that one node */
    /* Its properties, elements, entries or cells, or those of its target. Of a list or a map that is partly
     * inherited, those that the file has. */
    CAIRN_QUERY_PARTS,
    /* A shortest way to it: a root, and then a part of each node in turn. It starts at the subject's object
     * if no root reaches that within CAIRN_LONGEST_ROUTE references. */
    CAIRN_QUERY_ROUTE,
    /* The numbers, enums and keys in the cells of that grid, each with a `path` for cairn_image_draw, the
     * steps after the cell as its `name`, and the value of the first cell. */
    CAIRN_QUERY_LAYERS,
    /* The subject is a package, or NULL for "main". */
    CAIRN_QUERY_ROOTS,   /* what each root leads to */
    CAIRN_QUERY_OBJECTS, /* by rising serial */
    /* The rest are searches, which go through the objects of every package. */
    /* The roots, references and links that lead to or into the value at a path, and an object's heirs. */
    CAIRN_QUERY_REFERRERS,
    /* The objects and parts whose name or value contains the subject, in either case of ASCII letters.
     * `hp=7` also finds each `hp` that is 7, or that is text and contains it. Cells that are packed, and
     * elements that an array leaves at their default, are passed over. */
    CAIRN_QUERY_MATCHES,
    CAIRN_QUERY_GRIDS /* those that have cells; it takes no subject */
} cairn_query_kind;

#define CAIRN_LONGEST_ROUTE 64

typedef struct cairn_query {
    cairn_query_kind kind;
    const char *subject;
    /* It must not use the listing. */
    void (*found)(void *user, const cairn_node *node);
    void *user;
    /* One call gives at most `most` nodes, and a search looks at no more than `effort` objects, so that its
     * caller can draw a frame or give up. Zero is no limit. */
    uint64_t most;
    uint64_t effort;
    uintptr_t reserved[6];
} cairn_query;

/* How far a query has come. Start from zero, and keep it to that one query and listing. */
typedef struct cairn_cursor {
    uint64_t index;  /* of the next node. Except in a search, set it to go straight to another. */
    uint64_t total;  /* of nodes; in a search, of those found so far */
    double progress; /* from 0 to 1 */
    bool finished;
    uint64_t internal[4];
} cairn_cursor;

/* Gives the next nodes of a query. With a NULL cursor it gives the first. After a failure the cursor is as it
 * was, although some nodes may have been given, and the listing can still be used. */
CAIRN_API bool cairn_listing_query(cairn_listing *listing, const cairn_query *query, cairn_cursor *cursor,
                                   cairn_error *error);

CAIRN_END_C

#endif
