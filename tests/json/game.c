#include "game.h"

#include <cairn/json.h>
#include <stdio.h>
#include <stdlib.h>

CAIRN_ENUM_TYPE(Terrain)
    CAIRN_NAME(WALL, .name = "Wall", .was = "Rock")
    CAIRN_NAME(FLOOR, .name = "Floor")
    CAIRN_NAME(DEEP_WATER, .name = "DeepWater")
CAIRN_END

CAIRN_FLAGS_TYPE(Status)
    CAIRN_NAME(ASLEEP, .name = "Asleep")
    CAIRN_NAME(HASTED, .name = "Hasted")
CAIRN_END

CAIRN_TYPE(Point)
    CAIRN_PROP(x)
    CAIRN_PROP(y)
CAIRN_END

CAIRN_TYPE(Tile)
    CAIRN_ENUM(terrain, Terrain)
    CAIRN_PROP(light)
CAIRN_END

CAIRN_TYPE(Item, .defaults = &(const Item){.weight = 1})
    CAIRN_PROP(name)
    CAIRN_PROP(weight)
    CAIRN_REF(inside, Item)
CAIRN_END

CAIRN_TYPE(Level)
    CAIRN_GRID(tiles, width, height, CAIRN_OF_STRUCT(Tile))
    CAIRN_REF(visitor, Player)
CAIRN_END

static const Player default_player = {
    .hp = 10, .max_hp = 10, .speed = 1.5F, .pos = {1, 2}, .stats = {8, 8, 8}};

CAIRN_TYPE(Player, .defaults = &default_player)
    CAIRN_PROP(name)
    CAIRN_PROP(hp, .was = "health")
    CAIRN_PROP(max_hp)
    CAIRN_PROP(gold)
    CAIRN_FLAGS(status, Status)
    CAIRN_PROP(seed)
    CAIRN_PROP(speed)
    CAIRN_PROP(score)
    CAIRN_STRUCT(pos, Point)
    CAIRN_ARRAY(stats, CAIRN_OF_VALUE)
    CAIRN_LIST(bag, bag_count, CAIRN_OF_REF(Item))
    CAIRN_WEAK(wielded, Item)
    CAIRN_REF(level, Level)
    CAIRN_DYNAMIC(notes)
    CAIRN_RETIRED("cheats")
CAIRN_END

cairn_context *context;
Player *player;
Level *level;
cairn_value data;
cairn_error warning;

static void note_warning(void *user, const cairn_error *given) {
    (void)user;
    warning = *given;
}

void start_game(void) {
    context = cairn_context_create(&(cairn_context_options){.warn = note_warning});
}

void end_game(void) {
    cairn_free(context, CAIRN_ROOTS(GAME, DATA), NULL);
    cairn_context_destroy(context);
}

void write_json(const char *path, const char *text) {
    char *copy = strdup(text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    write_file(path, copy, strlen(copy));
    free(copy);
}

bool load_json(const char *text, cairn_root roots) {
    const char *path = temp_path("save.json");
    write_json(path, text);
    return cairn_load_file(context, path, roots, &(cairn_load_options){.free_old = true}, &error);
}

bool load_player(const char *state) {
    char text[1024];
    (void)snprintf(text, sizeof text, "{'version': '0.1.0', 'modules': {'level': null, 'player': %s}}",
                   state);
    return load_json(text, GAME);
}

static const char *squeeze(cairn_buffer *json) {
    static char text[1 << 14];
    size_t size = 0;
    bool in_string = false;
    cr_assert_lt(json->size, sizeof text);
    for (const char *at = (const char *)json->data; *at; at++) {
        in_string ^= *at == '"';
        if (in_string || (*at != ' ' && *at != '\n'))
            text[size++] = (char)(*at == '"' ? '\'' : *at);
    }
    text[size] = '\0';
    cairn_buffer_free(json);
    return text;
}

const char *saved_json(cairn_root roots) {
    const cairn_save_options options = {.format = CAIRN_FORMAT_JSON, .game = "caves", .game_version = "1.2"};
    cairn_buffer json;
    ASSERT_OK(cairn_save_memory(context, &json, roots, &options, &error));
    return squeeze(&json);
}

const char *plain_json(const cairn_image *image) {
    cairn_buffer json;
    return cairn_image_write_plain_json(image, &json, &error) ? squeeze(&json) : NULL;
}
