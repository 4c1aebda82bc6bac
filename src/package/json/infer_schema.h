/* Works out a schema for JSON that has none, by matching it to the game's types. Each type gets version 0 and
 * just the properties that the JSON mentions, so the rest take the game's defaults. A key that the game does
 * not know gets a shape from its values. So does a value that does not fit, if a struct around it has a later
 * version and so a migration to read it; otherwise that is an error. */
#ifndef CRN_JSON_INFER_SCHEMA_H
#define CRN_JSON_INFER_SCHEMA_H

#include "package/json/reader.h"

#ifdef CAIRN_WITH_JANSSON

/* The first types of the result. */
enum {
    CRN_IMPORTED_VALUE,
    CRN_IMPORTED_LIST,
    CRN_IMPORTED_TABLE,
    CRN_IMPORTED_ENTRY,
    CRN_IMPORTED_BUILTINS
};

/* A struct around the value that is being matched. These live on the stack. */
typedef struct crn_json_enclosure {
    json_t *object;
    const crn_type *type;
    const struct crn_json_enclosure *outer;
} crn_json_enclosure;

typedef struct crn_json_inference {
    crn_json_reader *reader;
    const crn_schema *game;
    crn_schema schema; /* the result */
    /* For each type of the result. */
    struct crn_json_sighting *sightings;
    crn_dictionary *keys;
    /* For each type and enum of the game: its place in the result, plus one. */
    uint32_t *type_places, *enum_places;
    const crn_json_enclosure *enclosure;
    uint64_t depth;
    /* Only if the JSON has references: the target that is being matched, and the way from it to the value. */
    size_t owner;
    crn_buffer path;
    size_t path_start;
    crn_buffer waiting; /* size_t: targets that were referred to, and may not have been matched */
} crn_json_inference;

/* The property that a key gives. */
typedef struct crn_json_match {
    const char *name;
    const crn_field *field; /* the game's, or NULL */
    size_t index;
} crn_json_match;

/* `game` may be NULL. Follow it with crn_json_infer_free whatever happens. */
bool crn_json_infer_start(crn_json_inference *inference, crn_json_reader *reader, const crn_schema *game);
void crn_json_infer_free(crn_json_inference *inference);

/* Gives the place in the result of one of the game's types. */
bool crn_json_infer_type(crn_json_inference *inference, uint32_t game_type, uint32_t *place);
/* Notes a key of an object whose type has that place. */
bool crn_json_infer_key(crn_json_inference *inference, uint32_t type, const json_t *object, const char *key,
                        crn_json_match *match);
/* Has the property take its shape from its values after all. */
void crn_json_infer_misfit(crn_json_inference *inference, uint32_t type, crn_json_match match);

/* Completes the schema and makes it the reader's. */
bool crn_json_infer_finish(crn_json_inference *inference);

/* Turns any key into a short identifier that `taken` lacks. NULL if out of memory. */
const char *crn_json_make_name(crn_arena *arena, const char *key, const crn_dictionary *taken);

/* infer_values.c: matches a root's state to the game's type of that index, or takes it as a dynamic value for
 * CRN_NONE. Gives the node to read, and the type's index in the result. */
bool crn_json_infer_root(crn_json_inference *inference, json_t **node, uint32_t game_type, uint32_t *type);
/* After the roots: matches the objects that only references have led to. */
bool crn_json_infer_referred(crn_json_inference *inference);

/* infer_grid.c: the rows of a grid that is an array, which the reader keeps; NULL after a failure. */
json_t *crn_json_infer_rows(crn_json_inference *inference, json_t *array, const crn_shape *shape);

#endif
#endif
