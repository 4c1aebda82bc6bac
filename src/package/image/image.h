/* An image: the sections of a file, decompressed and decrypted. Every encoding reads into one and writes from
 * one. */
#ifndef CRN_IMAGE_IMAGE_H
#define CRN_IMAGE_IMAGE_H

#include <cairn/graph.h>
#include <cairn/image.h>

#include "base/buffer.h"
#include "base/host.h"
#include "reflect/schema/schema.h"

#define CRN_SECTION_PACKAGE 1
#define CRN_SECTION_ENCLOSED 2 /* a part of a text or JSON file; only the container has these */

/* Keeps the cost of inserting in order small, whatever order a file lists its sections in. */
#define CRN_MOST_SECTIONS 16384

/* Other kinds come from later versions, and are carried along unread. */
static inline bool crn_is_known_section(uint64_t kind) {
    return kind == CRN_SECTION_PACKAGE || kind == CRN_SECTION_ENCLOSED;
}

typedef struct crn_section {
    char name[CAIRN_NAME_SIZE];
    uint32_t kind;
    crn_span bytes;
    crn_blob *owner;      /* holds `bytes`; NULL while an image that lasts for one call borrows them */
    uint64_t offset;      /* of `bytes` in a plain binary file, for errors; else 0 */
    uint32_t last_serial; /* the highest that a package declares */
} crn_section;

#define CRN_LABEL_SIZE 128

struct cairn_image {
    crn_host host;
    /* The metadata package, then the main one, then the other sections by name. */
    crn_buffer sections;
    uint32_t last_serial;  /* of any of them */
    cairn_image_info info; /* its texts are not set */
    char game[CRN_LABEL_SIZE];
    char game_version[CRN_LABEL_SIZE];
    char file[256]; /* where it was read from, for errors */
    /* The text that it was parsed from, so that an error in a value can be given its line. */
    crn_span source;
    crn_blob *source_owner;
    struct crn_text_cache *text_cache; /* the context's, in an image that lasts for one call; else NULL */
};

/* For an image on the stack, which must not move. */
void crn_image_init(cairn_image *image, const crn_host *host);
void crn_image_clear(cairn_image *image);
/* For when the main package is no longer what `source` says. */
void crn_image_drop_source(cairn_image *image);

cairn_image *crn_image_new(const crn_host *host, cairn_error *error);

static inline size_t crn_section_count(const cairn_image *image) {
    return CRN_LENGTH(&image->sections, crn_section);
}

static inline const crn_section *crn_section_at(const cairn_image *image, size_t index) {
    return &CRN_ITEMS(&image->sections, crn_section)[index];
}

const crn_section *crn_image_find(const cairn_image *image, crn_span name);
/* The package of that name, or of "main" for NULL; otherwise an error that suggests the nearest. */
const crn_section *crn_image_need(const cairn_image *image, const char *name, cairn_error *error);

/* Adds or replaces a section, taking a hold of its own on `owner`. Fails on a name that is not valid. */
crn_section *crn_image_put(cairn_image *image, crn_span name, uint32_t kind, crn_span bytes, crn_blob *owner,
                           cairn_error *error);

/* Sets `game` or `game_version`. Fails if the text is too long or holds a NUL. */
bool crn_image_set_label(char label[CRN_LABEL_SIZE], crn_span text, cairn_error *error);

/* Notes the revision that a file states. Fails if `oldest_reader`, the lowest that can open it, is later than
 * this build's. */
bool crn_image_set_revision(cairn_image *image, uint32_t revision, uint32_t oldest_reader,
                            cairn_error *error);

/* What each encoding's reader is given. */
typedef struct crn_input {
    crn_span bytes;
    crn_blob *owner;                   /* holds `bytes`, or NULL if they outlast the image */
    const cairn_load_options *options; /* never NULL */
    /* If set, only this package is wanted: the reader stops after it, and `bytes` may be just the start of
     * the file. When that start is too short, the reader fails and sets `needs_more`. */
    const char *only;
    bool needs_more;
    /* The game's types, for a file that does not declare its own. May be NULL, or return NULL with or without
     * an error. `type_of_import` gives the name of the type of a mounted "package:Object", or NULL. */
    const crn_schema *(*game_types)(void *user, cairn_error *error);
    const char *(*type_of_import)(void *user, crn_span name);
    /* The name of the type that the game expects of a root, or NULL. */
    const char *(*type_of_root)(void *user, crn_span name);
    void *user;
} crn_input;

#endif
