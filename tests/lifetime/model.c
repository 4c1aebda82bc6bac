#include "lifetime/model.h"

#include <stb_ds.h>
#include <stdio.h>
#include <string.h>

static void hold(model *it, spot where, int meaning) {
    const belonging value = {.meaning = meaning};
    hmput(it->holdings, where, value);
}

/* NULL if there is none. It lasts until the next is added. */
static belonging *held(model *it, spot where) {
    const ptrdiff_t index = hmgeti(it->holdings, where);
    return index < 0 ? NULL : &it->holdings[index].value;
}

static int meaning_at(model *it, spot where) {
    const belonging *value = held(it, where);
    return value ? value->meaning : 0;
}

static spot of_body(int body, int place) {
    return (spot){body, place, 0, ITSELF};
}

static owner_type type_at(spot where) {
    return where.body ? THING : WORLD;
}

/* ---- Looking at the running session ---- */

static void observe_slot(model *seen, Body *body, spot where, shape form) {
    Slot *slot = &body->slots[where.place - LEAVES];
    if (is_arm(form) && body->tag == where.place)
        hold(seen, where,
             form != TAGGED_STRING ? body->arm.number
             : body->arm.string    ? body->arm.string[0] - '0'
                                   : 0);
    for (where.element = 1; follows_count(form) && where.element <= body->count; where.element++)
        hold(seen, where, slot->as.numbers ? slot->as.numbers[where.element - 1] : 0);
    for (where.element = 1; form == BITSET_BY_ROW && where.element < MOST_NAMES; where.element++)
        if (has_name(&now.game, TABLE_ROWS, where.element))
            hold(seen, where, has_row_bit(slot, where.element));
    element elements[LONG_LIST + ROOM];
    for (int i = list_elements(slot, form, elements); i-- > 0;) {
        const Part *part = elements[i].part;
        hold(seen, (spot){where.body, where.place, elements[i].key, ITSELF}, part->is_vacant);
        for (int leaf = 0; leaf < LEAVES && !part->is_vacant; leaf++)
            if (has_property(&now.game, PART, leaf))
                hold(seen, (spot){where.body, where.place, elements[i].key, leaf},
                     read_leaf(&part->leaves[leaf], &now.game.properties[PART][leaf]));
    }
}

static void observe_body(model *seen, Body *body, int id) {
    const owner_type type = id ? THING : WORLD;
    int kind = MOST_NAMES - 1;
    while (kind && (!now.archetypes[kind] || cairn_archetype_of(now.cairn, body) != now.archetypes[kind]))
        kind--;
    hold(seen, of_body(id, BODY_ITSELF), kind);
    hold(seen, of_body(id, BODY_COUNT), body->count);
    hold(seen, of_body(id, BODY_TAG), body->tag);
    for (int place = 0; place < PLACES; place++) {
        const property *it = &now.game.properties[type][place];
        if (has_property(&now.game, type, place) && place < LEAVES)
            hold(seen, of_body(id, place), read_leaf(&body->leaves[place], it));
        else if (has_property(&now.game, type, place))
            observe_slot(seen, body, of_body(id, place), it->shape);
    }
}

static model observe_world(void) {
    model seen = {0};
    observe_body(&seen, now.world, 0);
    for (Thing *thing = now.world->first; thing; thing = thing->next) {
        observe_body(&seen, thing, thing->id);
        arrput(seen.things, ((listed_thing){thing->id, thing->is_modded}));
    }
    return seen;
}

/* Each has the id of its kind. */
static model observe_archetypes(void) {
    static Body copy;
    model seen = {0};
    for (int kind = 1; kind < MOST_NAMES; kind++) {
        if (!now.archetypes[kind])
            continue;
        copy = *now.archetypes[kind];
        observe_body(&seen, &copy, kind);
    }
    return seen;
}

/* ---- What a build can see of a model ---- */

static bool is_hidden_thing(const model *it, int id) {
    for (ptrdiff_t i = 0; i < arrlen(it->things); i++)
        if (it->things[i].id == id)
            return it->things[i].is_modded && !now.game.has_mod;
    return false;
}

/* Of a leaf, or else of its container. */
static shape shape_at(const model *it, spot where) {
    if (where.place >= PLACES)
        return INT32;
    const owner_type type = where.leaf == ITSELF ? type_at(where) : PART;
    const int place = where.leaf == ITSELF ? where.place : where.leaf;
    return has_property(&now.game, type, place) ? now.game.properties[type][place].shape
                                                : it->recorded[type][place].shape;
}

static shape container_at(const model *it, spot where) {
    return shape_at(it, of_body(where.body, where.place));
}

static bool is_hidden_meaning(const model *it, shape form, int meaning) {
    if (!meaning)
        return false;
    if (roster_of(form) != ROSTER_COUNT)
        return !has_name(&now.game, roster_of(form), meaning);
    if (form == INNER)
        return is_hidden_thing(it, meaning / LEAVES) || !has_property(&now.game, THING, meaning % LEAVES);
    return (form == REF || form == WEAK) && is_hidden_thing(it, meaning);
}

static bool is_in_known_place(const model *it, spot where) {
    return !is_hidden_thing(it, where.body) &&
           (where.place >= PLACES || has_property(&now.game, type_at(where), where.place));
}

static bool has_known_key(const model *it, spot where) {
    const shape form = container_at(it, where);
    if (form == ARRAY_BY_ROW || form == BITSET_BY_ROW || form == TABLE_STATE)
        return has_name(&now.game, TABLE_ROWS, where.element);
    return form != MAP_BY_THING || !is_hidden_thing(it, where.element);
}

static bool is_in_sight(const model *it, spot where) {
    return is_in_known_place(it, where) && has_known_key(it, where) &&
           (where.leaf == ITSELF || has_property(&now.game, PART, where.leaf));
}

/* ---- Saving ---- */

static bool is_retired(owner_type type, int place) {
    return place >= 0 && place < PLACES && now.game.properties[type][place].presence == RETIRED;
}

static bool is_alive(model *next, int id) {
    return held(next, of_body(id, BODY_ITSELF)) != NULL;
}

/* Whether something that the build cannot see is still there after its play. */
static bool survives(model *loaded, model *next, spot where) {
    const shape form = container_at(loaded, where);
    if (!is_alive(next, where.body) || is_retired(type_at(where), where.place) ||
        is_retired(PART, where.leaf))
        return false;
    /* A build cannot ask the callbacks of another, so it is left to the next load to drop these. */
    if (form == CHOSEN_NUMBER || form == COMPUTED_LIST)
        return true;
    if (is_arm(form))
        return meaning_at(next, of_body(where.body, BODY_TAG)) == where.place;
    if (follows_count(form))
        return where.element <= meaning_at(next, of_body(where.body, BODY_COUNT));
    if (form == MAP_BY_THING && !is_alive(next, where.element))
        return false;
    if (!is_in_known_place(loaded, where) || !has_known_key(loaded, where))
        return true;
    const belonging *part = held(next, (spot){where.body, where.place, where.element, ITSELF});
    return part && !part->meaning;
}

/* A mod's things stay after the nearest of their predecessors that is still there. */
static void keep_hidden_things(model *loaded, model *next) {
    ptrdiff_t place = 0;
    for (ptrdiff_t i = 0; i < arrlen(loaded->things); i++) {
        const listed_thing thing = loaded->things[i];
        if (is_hidden_thing(loaded, thing.id)) {
            arrput(next->things, thing);
            memmove(&next->things[place + 1], &next->things[place],
                    (size_t)(arrlen(next->things) - 1 - place) * sizeof thing);
            next->things[place] = thing;
            hold(next, of_body(thing.id, BODY_ITSELF), 0);
        }
        for (ptrdiff_t at = 0; at < arrlen(next->things); at++)
            place = next->things[at].id == thing.id ? at + 1 : place;
    }
    for (ptrdiff_t i = 0; i < hmlen(loaded->holdings); i++) {
        const holding old = loaded->holdings[i];
        if (old.key.place >= PLACES && is_hidden_thing(loaded, old.key.body))
            hold(next, old.key, old.value.meaning);
    }
}

static void keep_what_is_hidden(model *loaded, model *next) {
    keep_hidden_things(loaded, next);
    for (ptrdiff_t i = 0; i < hmlen(loaded->holdings); i++) {
        holding old = loaded->holdings[i];
        const shape form = shape_at(loaded, old.key);
        const int target = form == INNER ? old.value.meaning / LEAVES : old.value.meaning;
        const bool points = form >= REF && form <= INNER;
        if (points &&
            (!is_alive(next, target) || (form == INNER && is_retired(THING, old.value.meaning % LEAVES))))
            old.value.meaning = 0;
        const belonging *seen = held(next, old.key);
        const bool stood_in = seen && !seen->meaning && is_hidden_meaning(loaded, form, old.value.meaning);
        if (stood_in || (!is_in_sight(loaded, old.key) && survives(loaded, next, old.key)))
            hmput(next->holdings, old.key, old.value);
    }
}

static spot in_archetype(model *it, spot where) {
    where.body = meaning_at(it, of_body(where.body, BODY_ITSELF));
    return where;
}

/* What equals the archetype's is inherited, except that a tag goes with its arm, and a count with its lists.
 */
static void find_what_is_inherited(model *next) {
    model kinds = observe_archetypes();
    for (ptrdiff_t i = 0; i < hmlen(next->holdings); i++) {
        holding *it = &next->holdings[i];
        const belonging *original = held(&kinds, in_archetype(next, it->key));
        it->value.is_inherited =
            original && it->key.place != BODY_ITSELF && original->meaning == it->value.meaning;
    }
    for (int round = 0; round < 2; round++) {
        for (ptrdiff_t i = 0; i < hmlen(next->holdings); i++) {
            holding *it = &next->holdings[i];
            const shape form = container_at(next, it->key);
            belonging *tag = held(next, of_body(it->key.body, BODY_TAG));
            belonging *count = held(next, of_body(it->key.body, BODY_COUNT));
            if (is_arm(form))
                tag->is_inherited = it->value.is_inherited = tag->is_inherited && it->value.is_inherited;
            if (form == COMPUTED_LIST || (form == SHARED_LIST && round == 0 && !count->is_inherited))
                it->value.is_inherited = false;
            if (form == SHARED_LIST && round == 1 && !it->value.is_inherited) {
                count->least = it->key.element > count->least ? it->key.element : count->least;
                count->is_inherited &= !now.game.describes_count[THING];
            }
        }
    }
    free_model(&kinds);
}

/* A number that the file has a default for is settled in every body, even by a build that does not know it.
 */
static void settle_defaults(model *next) {
    for (ptrdiff_t i = -1; i < arrlen(next->things); i++) {
        const int body = i < 0 ? 0 : next->things[i].id;
        for (int place = 0; place < LEAVES; place++) {
            const property *it = &next->recorded[body ? THING : WORLD][place];
            if (it->presence == PRESENT && !held(next, of_body(body, place)) &&
                !meaning_at(next, of_body(body, BODY_ITSELF)))
                hold(next, of_body(body, place), it->usual);
        }
    }
}

model model_after_play(model *loaded) {
    model next = observe_world();
    for (int type = 0; type < TYPE_COUNT; type++) {
        for (int place = 0; place < PLACES; place++) {
            const bool is_current =
                has_property(&now.game, (owner_type)type, place) || is_retired((owner_type)type, place);
            next.recorded[type][place] =
                is_current ? now.game.properties[type][place] : loaded->recorded[type][place];
        }
    }
    find_what_is_inherited(&next);
    keep_what_is_hidden(loaded, &next);
    settle_defaults(&next);
    return next;
}

/* ---- Loading ---- */

static bool has_parts_of_its_own(shape form) {
    return (form >= COUNTED && form <= CHUNK) || form == GRID || form == ROWS || form == MAP_BY_THING ||
           form == MAP_BY_STRING;
}

static int expected_meaning(model *saved, model *kinds, spot where) {
    const belonging *value = held(saved, where);
    const belonging *original = held(kinds, in_archetype(saved, where));
    if (value && !value->is_inherited)
        return is_hidden_meaning(saved, shape_at(saved, where), value->meaning) ? 0 : value->meaning;
    if (original)
        return value && value->least > original->meaning ? value->least : original->meaning;
    if (where.leaf != ITSELF)
        return now.game.properties[PART][where.leaf].usual;
    if (where.place >= LEAVES)
        return !value && has_parts_of_its_own(container_at(saved, where)) ? -1 : 0;
    return now.game.properties[type_at(where)][where.place].usual;
}

static bool differs(model *saved, spot where, const char *what, int found, int expected) {
    (void)printf("body %d, place %d (shape %d), element %d, leaf %d (shape %d): %s %d, not %d\n", where.body,
                 where.place, (int)container_at(saved, where), where.element, where.leaf,
                 (int)shape_at(saved, where), what, found, expected);
    return false;
}

static bool things_match(const model *saved) {
    const Thing *previous = NULL;
    const Thing *thing = now.world->first;
    bool same = true;
    for (ptrdiff_t i = 0; same && i < arrlen(saved->things); i++) {
        if (is_hidden_thing(saved, saved->things[i].id))
            continue;
        same = thing && thing->id == saved->things[i].id && thing->prev == previous;
        previous = thing;
        thing = same ? thing->next : NULL;
    }
    if (same && !thing && now.world->last == previous)
        return true;
    (void)printf("the list of things differs\n");
    return false;
}

static bool holdings_match(model *saved, model *seen, model *kinds) {
    for (ptrdiff_t i = 0; i < hmlen(seen->holdings); i++) {
        const holding found = seen->holdings[i];
        if (found.value.meaning != expected_meaning(saved, kinds, found.key))
            return differs(saved, found.key, "it is", found.value.meaning,
                           expected_meaning(saved, kinds, found.key));
    }
    for (ptrdiff_t i = 0; i < hmlen(saved->holdings); i++) {
        const spot where = saved->holdings[i].key;
        if (is_in_sight(saved, where) && has_parts_of_its_own(container_at(saved, where)) &&
            !held(seen, where))
            return differs(saved, where, "its presence is", 0, 1);
    }
    return true;
}

bool session_matches(model *saved, model *loaded) {
    if (!things_match(saved))
        return false;
    model seen = observe_world();
    model kinds = observe_archetypes();
    const bool same = holdings_match(saved, &seen, &kinds);
    free_model(&seen);
    free_model(&kinds);
    free_model(loaded);
    memcpy(loaded->recorded, saved->recorded, sizeof saved->recorded);
    for (ptrdiff_t i = 0; i < hmlen(saved->holdings); i++)
        hmput(loaded->holdings, saved->holdings[i].key, saved->holdings[i].value);
    for (ptrdiff_t i = 0; i < arrlen(saved->things); i++)
        arrput(loaded->things, saved->things[i]);
    return same;
}

void free_model(model *it) {
    hmfree(it->holdings);
    arrfree(it->things);
}
