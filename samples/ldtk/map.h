/* A map of the LDtk level editor, as plain structs. */
#ifndef LDTK_MAP_H
#define LDTK_MAP_H

#include <cairn/cairn.h>

typedef struct Entity Entity;

/* A field holds one value or several. References become pointers; anything else stays as its JSON text. */
typedef struct Field {
    char *name;
    char *type;
    char *value;
    Entity **targets;
    size_t target_count;
} Field;

struct Entity {
    char *kind;
    char *iid;
    int32_t x, y;
    int32_t width, height;
    Field *fields;
    size_t field_count;
};

typedef struct Layer {
    char *name;
    int32_t width, height;
    int32_t *tiles; /* NULL unless it is an IntGrid layer */
    Entity **entities;
    size_t entity_count;
} Layer;

typedef struct Level {
    char *name;
    int32_t x, y;
    Layer *layers;
    size_t layer_count;
} Level;

typedef struct Map {
    Level **levels;
    size_t level_count;
} Map;

CAIRN_DECLARE(Map);

/* Reads an .ldtk file into an empty map. After a failure, what was read so far is still there to be freed. */
bool import_map(const char *path, Map *map, cairn_error *error);

#endif
