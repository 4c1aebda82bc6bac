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

CAIRN_END_C

#endif
