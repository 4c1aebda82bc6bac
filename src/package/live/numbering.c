#include "package/live/numbering.h"

#include "base/error.h"
#include "base/sort.h"

static bool give_serial(crn_walk *walk, crn_found *found, uint32_t serial) {
    found->serial = serial;
    crn_identity_slot(walk->identities, found->address)->serial = serial;
    return serial <= CRN_LARGEST_SERIAL;
}

static uint32_t own_serial_of(const crn_walk *walk, const crn_found *found) {
    return crn_own_serial(crn_class_at(walk->visitor.context, found->class_id), found->address);
}

typedef enum serial_claim {
    CLAIM_BY_ADDRESS,
    CLAIM_BY_LAST_SAVE_OR_LOAD,
    CLAIM_BY_OWN_ID
} serial_claim;

static serial_claim claim_of(const crn_walk *walk, const crn_census *census, const crn_found *found) {
    if (own_serial_of(walk, found))
        return CLAIM_BY_OWN_ID;
    return crn_census_has(census, found->address, found->serial) ? CLAIM_BY_LAST_SAVE_OR_LOAD
                                                                 : CLAIM_BY_ADDRESS;
}

/* Of objects that share a serial, the first with the strongest claim keeps it. Returns whether any lost
 * theirs. */
static bool drop_repeated_serials(crn_walk *walk, const crn_census *census) {
    bool dropped = false;
    crn_found *keeper = NULL;
    for (size_t i = 0; i < crn_walk_count(walk); i++) {
        crn_found *found = crn_walk_at(walk, i);
        if (!keeper || found->serial != keeper->serial) {
            keeper = found;
            continue;
        }
        dropped = true;
        if (claim_of(walk, census, found) > claim_of(walk, census, keeper)) {
            keeper->serial = 0;
            keeper = found;
        } else {
            found->serial = 0;
        }
    }
    return dropped;
}

/* A walk with identities of its own numbers objects by their place alone. */
static void take_own_serials(crn_walk *walk) {
    const crn_closure *closure = walk->roots->closure;
    bool has_ids = false;
    for (uint32_t t = 0; walk->identities != &walk->own && t < closure->schema.type_count; t++)
        has_ids |= crn_closure_class(closure, t)->options.id != NULL;
    for (size_t i = 0; has_ids && i < crn_walk_count(walk); i++) {
        const uint32_t own = own_serial_of(walk, crn_walk_at(walk, i));
        if (own)
            give_serial(walk, crn_walk_at(walk, i), own);
        if (own > walk->identities->last_serial)
            walk->identities->last_serial = own;
    }
}

/* Numbers run out only after a file has claimed the last ones. Then all objects get new ones. */
static void renumber_all(crn_walk *walk) {
    for (size_t i = 0; i < crn_walk_count(walk); i++)
        give_serial(walk, crn_walk_at(walk, i), (uint32_t)i + 1);
    walk->identities->last_serial = (uint32_t)crn_walk_count(walk);
}

/* Returns whether the serials then rise. */
static bool number_newcomers(crn_walk *walk) {
    const size_t count = crn_walk_count(walk);
    const size_t lookahead = 16;
    size_t i = 0;
    for (uint32_t last = 0; i < count && crn_walk_at(walk, i)->serial > last; i++)
        last = crn_walk_at(walk, i)->serial;
    bool ascending = true;
    for (; i < count; i++) {
        crn_found *found = crn_walk_at(walk, i);
        if (!found->serial && i + lookahead < count)
            crn_identity_prefetch(walk->identities, found[lookahead].address);
        if (!found->serial && !give_serial(walk, found, ++walk->identities->last_serial)) {
            renumber_all(walk);
            return true;
        }
        ascending &= i == 0 || found[-1].serial < found->serial;
    }
    return ascending;
}

bool crn_number_objects(crn_walk *walk, const crn_census *census) {
    take_own_serials(walk);
    while (!number_newcomers(walk)) {
        if (!crn_sort(walk->objects.allocator, walk->objects.data, crn_walk_count(walk), sizeof(crn_found),
                      offsetof(crn_found, serial), true))
            return crn_fail_memory(walk->visitor.error);
        if (!drop_repeated_serials(walk, census))
            break;
    }
    return true;
}

static void drop_name(const crn_walk *walk, crn_note *note) {
    cairn_error warning;
    crn_error_set(crn_error_clear(&warning), CAIRN_ERROR_CONFLICT,
                  "two objects are called \"%s\", and the one that was named last keeps the name; call "
                  "cairn_forget for a named object that the game frees itself",
                  note->name);
    note->name = NULL;
    crn_warn(&walk->visitor.context->host, &warning);
}

bool crn_drop_repeated_names(const crn_walk *walk) {
    const crn_identities *identities = walk->identities;
    crn_note *notes = CRN_ITEMS(&identities->notes, crn_note);
    crn_map holders = {.allocator = walk->objects.allocator};
    bool done = true;
    for (size_t i = 0; done && identities->has_names && i < crn_walk_count(walk); i++) {
        const crn_found *found = crn_walk_at(walk, i);
        crn_note *note =
            crn_note_find(identities, found->address, crn_class_at(walk->visitor.context, found->class_id));
        if (!note || !note->name)
            continue;
        const size_t holder = crn_map_get(&holders, (uintptr_t)note->name);
        if (holder != CRN_ABSENT && notes[holder].named_in > note->named_in) {
            drop_name(walk, note);
            continue;
        }
        done = crn_map_put(&holders, (uintptr_t)note->name, (size_t)(note - notes));
        if (done && holder != CRN_ABSENT)
            drop_name(walk, &notes[holder]);
    }
    crn_map_free(&holders);
    return done || crn_fail_memory(walk->visitor.error);
}
