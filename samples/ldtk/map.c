/* All the save code that the map needs. */
#include "map.h"

CAIRN_TYPE(Field)
    CAIRN_PROP(name)
    CAIRN_PROP(type)
    CAIRN_PROP(value)
    CAIRN_LIST(targets, target_count, CAIRN_OF_REF(Entity))
CAIRN_END

/* A file holds only what differs from the defaults. */
static const Entity default_entity = {.width = 16, .height = 16};

CAIRN_TYPE(Entity, .defaults = &default_entity)
    CAIRN_PROP(kind)
    CAIRN_PROP(iid)
    CAIRN_PROP(x)
    CAIRN_PROP(y)
    CAIRN_PROP(width)
    CAIRN_PROP(height)
    CAIRN_LIST(fields, field_count, CAIRN_OF_STRUCT(Field))
CAIRN_END

CAIRN_TYPE(Layer)
    CAIRN_PROP(name)
    CAIRN_PROP(width)
    CAIRN_PROP(height)
    CAIRN_GRID(tiles, width, height, CAIRN_OF_VALUE)
    CAIRN_LIST(entities, entity_count, CAIRN_OF_REF(Entity))
CAIRN_END

CAIRN_TYPE(Level)
    CAIRN_PROP(name)
    CAIRN_PROP(x)
    CAIRN_PROP(y)
    CAIRN_LIST(layers, layer_count, CAIRN_OF_STRUCT(Layer))
CAIRN_END

CAIRN_TYPE(Map)
    CAIRN_LIST(levels, level_count, CAIRN_OF_REF(Level))
CAIRN_END
