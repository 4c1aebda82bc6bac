/* One breadth-first pass over a package's records notes the holder of each object: the first that was seen to
 * refer to the whole of it. Owners come first, so that a creature is found on its level, and not as the
 * target of another. A route is then the chain of holders, and only those are decoded. */
#include "document/listing/route.h"

#include "base/error.h"
#include "document/listing/node.h"
#include "package/tree/dynamic.h"

/* In `holders`, where any other number is an object's index plus HELD_BY_OBJECT. */
enum {
    HELD_BY_NOTHING,
    HELD_BY_ROOT,
    HELD_BY_OBJECT
};

typedef struct holder_search {
    crn_document *document;
    uint32_t *holders;
    uint32_t *queue;
    uint32_t queued;
    uint32_t holder;
    bool takes_weak;
} holder_search;

static uint32_t whole_target_of(const crn_document *document, crn_ref ref) {
    return ref.text.data ? CRN_NONE : crn_target_of(document, ref);
}

static bool note_holder(void *user, const crn_shape *shape, crn_ref ref) {
    holder_search *search = user;
    const uint32_t target = whole_target_of(search->document, ref);
    const bool is_weak = shape && shape->kind == CRN_WEAK;
    if (target != CRN_NONE && search->holders[target] == HELD_BY_NOTHING &&
        (search->takes_weak || !is_weak)) {
        search->holders[target] = search->holder;
        search->queue[search->queued++] = target;
    }
    return true;
}

static void follow_queue(holder_search *search) {
    const uint32_t count = search->document->package->object_count;
    for (uint32_t i = 0; i < search->queued && search->queued < count; i++) {
        search->holder = search->queue[i] + HELD_BY_OBJECT;
        crn_see_refs(search->document, search->queue[i], note_holder, search);
    }
}

/* NULL after a failure. */
static const uint32_t *holders_of_package(cairn_listing *listing) {
    crn_package_notes *notes = crn_listing_notes(listing);
    if (notes->holders)
        return notes->holders;
    crn_document *document = listing->location.place.document;
    const crn_package *package = document->package;
    const cairn_allocator *allocator = &package->host->allocator;
    holder_search search = {.document = document,
                            .holders = crn_allocate_array(allocator, package->object_count, sizeof(uint32_t)),
                            .queue = crn_allocate_array(allocator, package->object_count, sizeof(uint32_t)),
                            .holder = HELD_BY_ROOT};
    if (search.holders && search.queue) {
        for (uint32_t i = 0; i < package->root_count; i++)
            note_holder(&search, NULL, package->roots[i].ref);
        follow_queue(&search);
        search.takes_weak = true;
        follow_queue(&search);
    } else {
        (void)crn_fail_memory(&listing->error);
    }
    crn_release(allocator, search.queue);
    if (crn_task_ok(&listing->task))
        notes->holders = search.holders;
    else
        crn_release(allocator, search.holders);
    return notes->holders;
}

typedef struct route_walk {
    cairn_listing *listing;
    uint32_t chain[CAIRN_LONGEST_ROUTE + 1]; /* from the subject's object back to a root's */
    uint32_t length;
    bool starts_at_root;
    uint32_t sought;
    bool takes_weak;
} route_walk;

static void find_chain(route_walk *walk, const uint32_t *holders, uint32_t object) {
    walk->chain[walk->length++] = object;
    while (holders[object] >= HELD_BY_OBJECT && walk->length < CRN_COUNT(walk->chain))
        object = walk->chain[walk->length++] = holders[object] - HELD_BY_OBJECT;
    walk->starts_at_root = holders[object] == HELD_BY_ROOT;
    if (!walk->starts_at_root)
        walk->length = 1;
}

/* Counts a node of the route, and says whether this call is to give it. */
static bool is_due(cairn_listing *listing) {
    return listing->cursor.total++ == listing->cursor.index && !crn_listing_is_full(listing) &&
           crn_task_ok(&listing->task);
}

static void give_route_start(const route_walk *walk) {
    cairn_listing *listing = walk->listing;
    crn_place *place = &listing->location.place;
    if (!is_due(listing) || !crn_listing_visit(listing, walk->chain[walk->length - 1]) ||
        !crn_place_unwrap(place))
        return;
    if (!walk->starts_at_root) {
        crn_give_as_object(listing);
        return;
    }
    uint32_t root = 0;
    while (whole_target_of(place->document, place->document->package->roots[root].ref) != place->object)
        root++;
    crn_give_as_root(listing, root);
}

/* Gives each part on the way from the place's object to the place. */
static void give_steps(cairn_listing *listing, bool is_first_object) {
    crn_place *place = &listing->location.place;
    const crn_place end = *place;
    const size_t hop_count = crn_hop_count(place);
    /* The node before stands for the value of a global that starts the route, and of any cairn_value. */
    const bool is_unwrapped = hop_count && CRN_ITEMS(&place->hops, crn_hop)->index == CRN_CONTENT_FIELD &&
                              (is_first_object ? crn_is_wrapper(place->document, place->object)
                                               : place->object_shape.detail == place->document->value_type);
    for (size_t at = is_unwrapped; at < hop_count;) {
        at += crn_part_step_at(place, at).hop_count;
        crn_place_retreat(place, at);
        if (is_due(listing))
            crn_give_place(listing);
        *place = end;
    }
}

static bool is_not_sought(void *user) {
    const route_walk *walk = user;
    const crn_place *place = &walk->listing->location.place;
    return whole_target_of(place->document, place->value->leaf.ref) != walk->sought ||
           (place->shape->kind == CRN_WEAK && !walk->takes_weak);
}

static bool go_to_reference(route_walk *walk, uint32_t holder, uint32_t target) {
    crn_place *place = &walk->listing->location.place;
    walk->sought = target;
    walk->takes_weak = false;
    if (crn_listing_visit(walk->listing, holder) && crn_walk_parts(place, is_not_sought, walk)) {
        walk->takes_weak = true;
        crn_walk_parts(place, is_not_sought, walk);
    }
    return crn_task_ok(&walk->listing->task);
}

void crn_list_route(cairn_listing *listing) {
    const uint32_t *holders =
        crn_listing_follow(listing, listing->query->subject) ? holders_of_package(listing) : NULL;
    if (!holders)
        return;
    route_walk walk = {.listing = listing};
    find_chain(&walk, holders, listing->location.place.object);
    listing->cursor.total = 0;
    give_route_start(&walk);
    for (uint32_t i = walk.length - 1; i > 0 && go_to_reference(&walk, walk.chain[i], walk.chain[i - 1]); i--)
        give_steps(listing, i == walk.length - 1);
    if (crn_task_ok(&listing->task) && crn_listing_follow(listing, listing->query->subject))
        give_steps(listing, walk.length == 1);
}
