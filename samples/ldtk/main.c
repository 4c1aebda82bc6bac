/* Packs an LDtk map into a Cairn file, or counts what such a file holds. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "map.h"

static const char usage[] = "usage: ldtk_pack MAP.ldtk OUT [--binary]   pack a map\n"
                            "       ldtk_pack --stats FILE              count what a packed map holds\n";

typedef struct Figures {
    size_t entities, refs, tiles;
    int64_t tile_sum;
} Figures;

static void count_layer(const Layer *layer, Figures *figures) {
    for (size_t i = 0; layer->tiles && i < (size_t)layer->width * (size_t)layer->height; i++) {
        figures->tiles++;
        figures->tile_sum += layer->tiles[i];
    }
    for (size_t i = 0; i < layer->entity_count; i++) {
        const Entity *entity = layer->entities[i];
        figures->entities += entity != NULL;
        for (size_t f = 0; entity && f < entity->field_count; f++)
            for (size_t t = 0; t < entity->fields[f].target_count; t++)
                figures->refs += entity->fields[f].targets[t] != NULL;
    }
}

static void print_figures(const Map *map) {
    Figures figures = {0};
    for (size_t i = 0; i < map->level_count; i++)
        for (size_t l = 0; map->levels[i] && l < map->levels[i]->layer_count; l++)
            count_layer(&map->levels[i]->layers[l], &figures);
    printf("levels=%zu entities=%zu refs=%zu tiles=%zu tile_sum=%" PRId64 "\n", map->level_count,
           figures.entities, figures.refs, figures.tiles, figures.tile_sum);
}

static void print_problem(void *user, const cairn_error *problem) {
    (void)user;
    (void)fprintf(stderr, "ldtk_pack: %s\n", problem->message);
}

/* With no `out`, `in` is a packed map. */
static bool run(const char *in, const char *out, cairn_format format) {
    cairn_context *cairn = cairn_context_create(&(cairn_context_options){.warn = print_problem});
    if (!cairn)
        return false;
    Map map = {0};
    const cairn_root root = CAIRN_IN_PLACE(Map, map);
    cairn_error error;
    const bool done =
        out ? import_map(in, &map, &error) &&
                  cairn_save_file(cairn, out, root, &(cairn_save_options){.format = format}, &error)
            : cairn_load_file(cairn, in, root, NULL, &error);
    if (done)
        print_figures(&map);
    else
        print_problem(NULL, &error);
    cairn_free(cairn, root, NULL);
    cairn_context_destroy(cairn);
    return done;
}

int main(int argc, char **argv) {
    const char *paths[2] = {NULL, NULL};
    size_t path_count = 0;
    bool binary = false;
    bool stats = false;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0)
            return fputs(usage, stdout) < 0;
        if (strcmp(argv[i], "--version") == 0)
            return printf("ldtk_pack %s\n", cairn_version()) < 0;
        if (strcmp(argv[i], "--binary") == 0)
            binary = true;
        else if (strcmp(argv[i], "--stats") == 0)
            stats = true;
        else if (argv[i][0] != '-' && path_count < 2)
            paths[path_count++] = argv[i];
        else
            path_count = 3;
    }
    if (path_count != (stats ? 1U : 2U) || (stats && binary)) {
        (void)fputs(usage, stderr);
        return 2;
    }
    return run(paths[0], paths[1], binary ? CAIRN_FORMAT_BINARY : CAIRN_FORMAT_TEXT) ? 0 : 1;
}
