#include "png.h"

#include <stdlib.h>
#include <string.h>

#include "files.h"
#include "terminal.h"

/* The library's own code is not for this project's linter to judge. */
#ifndef __clang_analyzer__
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

/* stb_image_write counts bytes in an int, and doubles its buffers. */
#define MOST_PIXELS ((uint64_t)1 << 27)

typedef struct destination {
    const char *path;
    bool written;
} destination;

/* It is called once, with the whole file. */
static void deliver(void *user, void *bytes, int size) {
    destination *to = user;
    to->written = write_content(to->path, bytes, (size_t)size);
}

bool write_png(const char *path, const cairn_picture *picture, uint32_t scale) {
    if ((uint64_t)picture->width * picture->height * scale * scale > MOST_PIXELS) {
        complain("the picture would have more than %lu pixels", (unsigned long)MOST_PIXELS);
        return false;
    }
    const size_t width = (size_t)picture->width * scale;
    const size_t height = (size_t)picture->height * scale;
    uint8_t *pixels = malloc(3 * width * height);
    for (size_t y = 0; pixels && y < height; y++)
        for (size_t x = 0; x < width; x++)
            memcpy(pixels + 3 * (y * width + x),
                   picture->pixels.data + 3 * (y / scale * picture->width + x / scale), 3);
    destination to = {path, false};
    if (!pixels || !stbi_write_png_to_func(deliver, &to, (int)width, (int)height, 3, pixels, 0))
        complain("out of memory");
    free(pixels);
    return to.written;
}
