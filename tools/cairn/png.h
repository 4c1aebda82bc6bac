#ifndef TOOL_PNG_H
#define TOOL_PNG_H

#include <cairn/document.h>

/* Draws each pixel as a square with sides of `scale`. If it fails, it has said why. */
bool write_png(const char *path, const cairn_picture *picture, uint32_t scale);

#endif
