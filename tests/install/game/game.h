/* The structs are plain C, so that C and C++ files can share them. */
#ifndef GAME_H
#define GAME_H

#include <cairn/cairn.h>

typedef struct Hero {
    char name[16];
    int32_t gold;
    struct Hero *companion;
} Hero;

CAIRN_DECLARE(Hero);

#endif
