/* Works out a schema for JSON that has none, by matching it to the game's types. Each type gets version 0 and
 * just the properties that the JSON mentions, so the rest take the game's defaults. A key that the game does
 * not know gets a shape from its values. So does a value that does not fit, if a struct around it has a later
 * version and so a migration to read it; otherwise that is an error. */
#ifndef CRN_JSON_INFER_SCHEMA_H
#define CRN_JSON_INFER_SCHEMA_H

#include "package/json/reader.h"

#ifdef CAIRN_WITH_JANSSON

typedef struct crn_json_inference {
    crn_json_reader *reader;
    const crn_schema *game;
    crn_schema schema; /* the result */
    /* For each type of the result. */
    struct crn_json_sighting *sightings;
    crn_dictionary *keys;
    /* For each type and enum of the game: its place in the result, plus one. */
    uint32_t *type_places, *enum_places;
} crn_json_inference;

/* `game` may be NULL. Follow it with crn_json_infer_free whatever happens. */
bool crn_json_infer_start(crn_json_inference *inference, crn_json_reader *reader, const crn_schema *game);
void crn_json_infer_free(crn_json_inference *inference);

/* Matches a root's state to the game's type of that index, or takes it as a dynamic value for CRN_NONE. Gives
 * the type's index in the result. */
bool crn_json_infer_root(crn_json_inference *inference, json_t *node, uint32_t game_type, uint32_t *type);

/* Completes the schema and makes it the reader's. */
bool crn_json_infer_finish(crn_json_inference *inference);

/* Turns any key into a short identifier that `taken` lacks. NULL if out of memory. */
const char *crn_json_make_name(crn_arena *arena, const char *key, const crn_dictionary *taken);

#endif
#endif
