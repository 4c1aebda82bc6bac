/* An image is a file's content in memory: named packages, each an immutable snapshot with no pointers into
 * the game. Use one to keep several levels in a file, or to capture now and write on another thread.
 *
 * An image copies the allocator, file layer, limits and warning callback of its context and does not refer to
 * it afterwards. It belongs to one thread at a time, which need not be the context's. */
#ifndef CAIRN_IMAGE_H
#define CAIRN_IMAGE_H

#include <cairn/save.h>

CAIRN_BEGIN_C

#define CAIRN_MAIN_PACKAGE "main"
#define CAIRN_METADATA_PACKAGE "metadata" /* always first in a file, so that it can be read alone */

typedef struct cairn_image cairn_image;

/* What the file that an image was read from was like. The texts belong to the image. */
typedef struct cairn_image_info {
    cairn_format format;
    cairn_chunks chunks;
    uint32_t format_version;
    const char *game; /* empty when there is none */
    const char *game_version;
    bool compressed;
    bool encrypted;
    bool edited;       /* text whose closing hash does not match */
    bool hand_written; /* text with no header */
    uint32_t revision; /* of the format; see CAIRN_FORMAT_REVISION */
    uintptr_t reserved[4];
} cairn_image_info;

/* Each of these returns an image that the caller destroys. A copy shares the packages' bytes, so it is cheap,
 * and it may go to another thread. Reading uses the first group of load options, and takes the types that a
 * hand-written file leaves out from those registered. */
CAIRN_API cairn_image *cairn_image_create(cairn_context *context, cairn_error *error);
CAIRN_API cairn_image *cairn_image_copy(const cairn_image *image, cairn_error *error);
CAIRN_API cairn_image *cairn_image_read_file(cairn_context *context, const char *path,
                                             const cairn_load_options *options, cairn_error *error);
CAIRN_API cairn_image *cairn_image_read_memory(cairn_context *context, const void *bytes, size_t size,
                                               const cairn_load_options *options, cairn_error *error);
/* NULL is ignored. */
CAIRN_API void cairn_image_destroy(cairn_image *image);

/* Write every package, as cairn_save_file and cairn_save_memory do, by the second group of save options. The
 * game's id and version default to the image's own. */
CAIRN_API bool cairn_image_write_file(const cairn_image *image, const char *path,
                                      const cairn_save_options *options, cairn_error *error);
CAIRN_API bool cairn_image_write_memory(const cairn_image *image, cairn_buffer *saved,
                                        const cairn_save_options *options, cairn_error *error);

/* Adds or replaces the package `options->package` with a snapshot of `roots`. The others are not touched. */
CAIRN_API bool cairn_capture(cairn_context *context, cairn_image *image, cairn_root roots,
                             const cairn_save_options *options, cairn_error *error);

/* Loads the package `options->package` as cairn_load_file would. The image keeps the package. */
CAIRN_API bool cairn_restore(cairn_context *context, const cairn_image *image, cairn_root roots,
                             const cairn_load_options *options, cairn_error *error);

CAIRN_API cairn_image_info cairn_image_get_info(const cairn_image *image);

/* The name of the package at `index`, or NULL past the last. It lasts until the image changes. */
CAIRN_API const char *cairn_image_package(const cairn_image *image, size_t index);
CAIRN_API bool cairn_image_has(const cairn_image *image, const char *package);
/* Returns whether the package was there. */
CAIRN_API bool cairn_image_remove(cairn_image *image, const char *package);

CAIRN_END_C

#endif
