/* What the player has, as meanings by place, whichever build knows them. */
#ifndef TESTS_LIFETIME_MODEL_H
#define TESTS_LIFETIME_MODEL_H

#include "lifetime/game.h"

/* All of it is compared as bytes, so it has no padding. */
typedef struct spot {
    int body;    /* its id */
    int place;   /* in the body; or one of those below */
    int element; /* its key, or 0 */
    int leaf;    /* of a part, or ITSELF */
} spot;

enum {
    ITSELF = -1,          /* for a part: it is there, and this is whether it is vacant */
    BODY_ITSELF = PLACES, /* the kind that it was spawned from, or 0 */
    BODY_COUNT,
    BODY_TAG
};

typedef struct belonging {
    int meaning;
    bool is_inherited; /* from the body's archetype, as that is at the next load */
    int least;         /* of an inherited count: the room that changed elements need */
} belonging;

typedef struct holding {
    spot key;
    belonging value;
} holding;

typedef struct listed_thing {
    int id;
    bool is_modded;
} listed_thing;

typedef struct model {
    holding *holdings;    /* a map of stb_ds */
    listed_thing *things; /* an array, in the order of the list */
    property recorded[TYPE_COUNT]
                     [PLACES]; /* as the last build that knew each had it; NOT_YET if the file lacks it */
} model;

/* What a save of the running session should hold, given what it loaded. */
model model_after_play(model *loaded);

/* Whether the session has just what it should of a save. It prints the first difference. The model of the
 * save becomes that of the load. */
bool session_matches(model *saved, model *loaded);

void free_model(model *it);

#endif
