/* Random moves, each of which leaves the game's own state consistent. */
#include <stb_ds.h>

#include "lifetime/game.h"
#include "support/check.h"

static int last_serial;

int new_serial(void) {
    return ++last_serial;
}

void forget_serials(void) {
    last_serial = 0;
}

static owner_type type_of_body(const Body *body) {
    return body->id ? THING : WORLD;
}

static int thing_count(void) {
    int count = 0;
    for (const Thing *thing = now.world->first; thing; thing = thing->next)
        count++;
    return count;
}

/* NULL, for the world, as often as any one thing. */
static Thing *any_thing(void) {
    Thing *thing = now.world->first;
    for (int steps = roll(thing_count() + 1); steps; steps--)
        thing = thing->next;
    return thing;
}

static void edit_leaf(Leaf *leaves, owner_type type) {
    const int place = roll(LEAVES);
    const property *it = &now.game.properties[type][place];
    if (has_property(&now.game, type, place))
        write_leaf(&leaves[place], it, random_meaning(it));
}

static void change_count(Body *body) {
    const owner_type type = type_of_body(body);
    const int old = body->count;
    if (now.style == EDITS_AND_APPENDS)
        body->count += old < MOST_SHARED;
    else
        body->count -= old > 0;
    for (int place = LEAVES; place < PLACES; place++) {
        if (!has_property(&now.game, type, place) || !follows_count(now.game.properties[type][place].shape))
            continue;
        int **numbers = &body->slots[place - LEAVES].as.numbers;
        int *resized = session_memory((size_t)body->count * sizeof(int));
        for (int i = 0; *numbers && i < old && i < body->count; i++)
            resized[i] = (*numbers)[i];
        *numbers = resized;
    }
}

/* Lists that run side by side are matched up by the first, so its elements change only where that is no
 * doubt.
 */
static void edit_shared_list(Body *body, int place) {
    int **numbers = &body->slots[place - LEAVES].as.numbers;
    if (!*numbers)
        *numbers = session_memory((size_t)body->count * sizeof(int));
    if (body->count)
        (*numbers)[roll(body->count)] = new_serial() + LARGE;
}

static void choose_arm(Body *body, int place, shape form) {
    body->tag = roll(6) ? place : 0;
    body->arm.string = NULL;
    if (body->tag && form == TAGGED_STRING)
        body->arm.string = session_text((char[]){(char)('0' + roll(10)), '\0'});
    else if (body->tag)
        body->arm.number = roll(10);
}

static void use_slot(Body *body, int place) {
    const shape form = now.game.properties[type_of_body(body)][place].shape;
    Slot *slot = &body->slots[place - LEAVES];
    element elements[LONG_LIST + ROOM];
    const int count = list_elements(slot, form, elements);
    if (is_arm(form)) {
        choose_arm(body, place, form);
    } else if (follows_count(form) && roll(2)) {
        change_count(body);
    } else if (follows_count(form)) {
        edit_shared_list(body, place);
    } else if (!count || !roll(3)) {
        change_container(slot, form);
    } else if (now.style != REARRANGES || form > CHUNK) {
        Part *part = elements[roll(count)].part;
        for (int edits = 0; edits < LEAVES / 2 && !part->is_vacant; edits++)
            edit_leaf(part->leaves, PART);
    }
}

static void add_thing(void) {
    const int kind = name_at(&now.game, KINDS, roll(name_count(&now.game, KINDS)));
    Thing *thing = NULL;
    if (roll(3)) {
        thing = session_memory(sizeof(ModThing));
        *thing = now.usual_bodies[THING];
        thing->is_modded = now.game.has_mod && roll(2);
        cairn_forget(now.cairn, thing);
    } else {
        thing = cairn_spawn(now.cairn, now.archetypes[kind], &error);
        CHECK(thing);
    }
    thing->id = new_serial();
    remember_body(thing);
    thing->next = any_thing();
    Thing **back = thing->next ? &thing->next->prev : &now.world->last;
    thing->prev = *back;
    *back = thing;
    *(thing->prev ? &thing->prev->next : &now.world->first) = thing;
}

static void clear_pointers(Leaf *leaves, owner_type type, const Thing *gone) {
    for (int place = 0; place < LEAVES; place++) {
        const property *it = &now.game.properties[type][place];
        if (!has_property(&now.game, type, place) || it->shape < REF)
            continue;
        if (read_leaf(&leaves[place], it) / (it->shape == INNER ? LEAVES : 1) == gone->id)
            write_leaf(&leaves[place], it, 0);
    }
}

static void forget_thing(Body *body, Thing *gone) {
    const owner_type type = type_of_body(body);
    clear_pointers(body->leaves, type, gone);
    for (int place = LEAVES; place < PLACES; place++) {
        if (!has_property(&now.game, type, place))
            continue;
        const shape form = now.game.properties[type][place].shape;
        Slot *slot = &body->slots[place - LEAVES];
        element elements[LONG_LIST + ROOM];
        if (form == MAP_BY_THING && slot->as.by_thing)
            (void)hmdel(slot->as.by_thing, gone);
        for (int i = list_elements(slot, form, elements); i-- > 0;)
            if (!elements[i].part->is_vacant)
                clear_pointers(elements[i].part->leaves, PART, gone);
    }
}

static void remove_thing(Thing *gone) {
    forget_thing(now.world, gone);
    for (Thing *thing = now.world->first; thing; thing = thing->next)
        forget_thing(thing, gone);
    *(gone->prev ? &gone->prev->next : &now.world->first) = gone->next;
    *(gone->next ? &gone->next->prev : &now.world->last) = gone->prev;
    cairn_forget(now.cairn, gone);
}

void make_a_move(void) {
    Thing *thing = roll(4) ? any_thing() : NULL;
    Body *body = thing ? thing : now.world;
    const int move = roll(24);
    const int place = LEAVES + roll(SLOTS);
    if (move < 2 && thing_count() < MOST_THINGS / 2 && now.body_count < MOST_BODIES)
        add_thing();
    else if (move == 2 && thing)
        remove_thing(thing);
    else if (move < 9)
        edit_leaf(body->leaves, type_of_body(body));
    else if (has_property(&now.game, type_of_body(body), place))
        use_slot(body, place);
}
