/* From LDtk's JSON to the structs. */
#include <stdlib.h>
#include <string.h>

#include "map.h"
#include "project.h"

typedef struct Importer {
    const char *path;
    cairn_error *error;
    json_t *entity_by_iid; /* addresses, as integers */
    bool links;            /* the second pass, once every entity exists */
} Importer;

static bool out_of_memory(const Importer *in) {
    return cairn_refuse(in->error, "%s: out of memory", in->path);
}

/* Whatever json_unpack_ex found missing or of the wrong type. */
static bool malformed(const Importer *in, const char *what, const json_error_t *problem) {
    return cairn_refuse(in->error, "%s: %s is not as LDtk writes it: %s", in->path, what, problem->text);
}

static bool link_field(const Importer *in, json_t *value, Field *field) {
    const size_t count = json_is_array(value) ? json_array_size(value) : 1;
    if (!(field->targets = calloc(count + 1, sizeof(Entity *))))
        return out_of_memory(in);
    for (; field->target_count < count; field->target_count++) {
        const json_t *reference = json_is_array(value) ? json_array_get(value, field->target_count) : value;
        const char *iid = json_string_value(json_object_get(reference, "entityIid"));
        const json_t *address = iid ? json_object_get(in->entity_by_iid, iid) : NULL;
        if (!address && !json_is_null(reference))
            return cairn_refuse(in->error,
                                "%s: the field %s refers to the entity %s, which is not in the map", in->path,
                                field->name, iid ? iid : "with no id");
        field->targets[field->target_count] =
            (Entity *)(intptr_t)json_integer_value(address); /* NOLINT(performance-no-int-to-ptr) */
    }
    return true;
}

static bool import_field(const Importer *in, json_t *json, Field *field) {
    const char *name, *type;
    json_t *value;
    json_error_t problem;
    if (json_unpack_ex(json, &problem, 0, "{s:s, s:s, s:o}", "__identifier", &name, "__type", &type,
                       "__value", &value))
        return malformed(in, "a field", &problem);
    const bool refers = strcmp(type, "EntityRef") == 0 || strcmp(type, "Array<EntityRef>") == 0;
    if (in->links)
        return !refers || link_field(in, value, field);
    *field = (Field){strdup(name), strdup(type),
                     refers ? NULL : json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT), NULL, 0};
    return (field->name && field->type && (refers || field->value)) || out_of_memory(in);
}

static bool import_entity(const Importer *in, json_t *json, Entity **place) {
    const char *kind, *iid;
    int x, y, width, height;
    json_t *fields;
    json_error_t problem;
    if (json_unpack_ex(json, &problem, 0, "{s:s, s:s, s:[ii], s:i, s:i, s:o}", "__identifier", &kind, "iid",
                       &iid, "px", &x, &y, "width", &width, "height", &height, "fieldInstances", &fields))
        return malformed(in, "an entity", &problem);
    if (!in->links) {
        if (json_object_get(in->entity_by_iid, iid))
            return cairn_refuse(in->error, "%s: two entities have the id %s", in->path, iid);
        Entity *entity = *place = malloc(sizeof *entity);
        if (entity)
            *entity = (Entity){strdup(kind),
                               strdup(iid),
                               x,
                               y,
                               width,
                               height,
                               calloc(json_array_size(fields) + 1, sizeof(Field)),
                               0};
        if (!entity || !entity->kind || !entity->iid || !entity->fields ||
            json_object_set_new(in->entity_by_iid, iid, json_integer((intptr_t)entity)))
            return out_of_memory(in);
        entity->field_count = json_array_size(fields);
    }
    for (size_t i = 0; i < (*place)->field_count; i++)
        if (!import_field(in, json_array_get(fields, i), &(*place)->fields[i]))
            return false;
    return true;
}

static bool import_tiles(const Importer *in, const json_t *cells, Layer *layer) {
    const size_t count = json_array_size(cells);
    if (count && (layer->width < 0 || (int64_t)count != (int64_t)layer->width * layer->height))
        return cairn_refuse(in->error, "%s: the layer %s has %zu cells, not %d by %d", in->path, layer->name,
                            count, layer->width, layer->height);
    if (count && !(layer->tiles = calloc(count, sizeof *layer->tiles)))
        return out_of_memory(in);
    for (size_t i = 0; i < count; i++) {
        const json_t *cell = json_array_get(cells, i);
        layer->tiles[i] = (int32_t)json_integer_value(cell);
        if (!json_is_integer(cell) || layer->tiles[i] != json_integer_value(cell))
            return cairn_refuse(in->error, "%s: cell %zu of the layer %s is not a 32-bit integer", in->path,
                                i, layer->name);
    }
    return true;
}

static bool import_layer(const Importer *in, json_t *json, Layer *layer) {
    const char *name;
    int width, height;
    json_t *cells, *entities;
    json_error_t problem;
    if (json_unpack_ex(json, &problem, 0, "{s:s, s:i, s:i, s:o, s:o}", "__identifier", &name, "__cWid",
                       &width, "__cHei", &height, "intGridCsv", &cells, "entityInstances", &entities))
        return malformed(in, "a layer", &problem);
    if (!in->links) {
        *layer = (Layer){
            strdup(name), width, height, NULL, calloc(json_array_size(entities) + 1, sizeof(Entity *)), 0};
        if (!layer->name || !layer->entities)
            return out_of_memory(in);
        layer->entity_count = json_array_size(entities);
        if (!import_tiles(in, cells, layer))
            return false;
    }
    for (size_t i = 0; i < layer->entity_count; i++)
        if (!import_entity(in, json_array_get(entities, i), &layer->entities[i]))
            return false;
    return true;
}

static bool import_level(const Importer *in, json_t *json, Level **place) {
    const char *name;
    int x, y;
    json_t *layers;
    json_error_t problem;
    if (json_unpack_ex(json, &problem, 0, "{s:s, s:i, s:i, s:o}", "identifier", &name, "worldX", &x, "worldY",
                       &y, "layerInstances", &layers))
        return malformed(in, "a level", &problem);
    if (!json_is_array(layers))
        return cairn_refuse(in->error, "%s: the level %s has no layers, and names no file that has them",
                            in->path, name);
    if (!in->links) {
        Level *level = *place = malloc(sizeof *level);
        if (level)
            *level = (Level){strdup(name), x, y, calloc(json_array_size(layers) + 1, sizeof(Layer)), 0};
        if (!level || !level->name || !level->layers)
            return out_of_memory(in);
        level->layer_count = json_array_size(layers);
    }
    for (size_t i = 0; *place && i < (*place)->layer_count; i++)
        if (!import_layer(in, json_array_get(layers, i), &(*place)->layers[i]))
            return false;
    return true;
}

static bool import_levels(Importer *in, const json_t *levels, Map *map) {
    if (!in->entity_by_iid || !(map->levels = calloc(json_array_size(levels) + 1, sizeof(Level *))))
        return out_of_memory(in);
    map->level_count = json_array_size(levels);
    for (int pass = 0; pass < 2; pass++) {
        in->links = pass == 1;
        for (size_t i = 0; i < map->level_count; i++)
            if (!import_level(in, json_array_get(levels, i), &map->levels[i]))
                return false;
    }
    return true;
}

bool import_map(const char *path, Map *map, cairn_error *error) {
    json_t *levels = read_levels(path, error);
    Importer in = {path, error, json_object(), false};
    const bool done = levels && import_levels(&in, levels, map);
    json_decref(in.entity_by_iid);
    json_decref(levels);
    return done;
}
