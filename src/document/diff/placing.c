#include "document/diff/placing.h"

#include "base/error.h"
#include "base/sort.h"
#include "document/diff/likeness.h"
#include "package/tree/convert.h"
#include "package/tree/dynamic.h"

enum {
    LONGEST_OBJECT_PATH = 120
};

/* Objects by index; CRN_NONE for an element of a list that is anything else. */
typedef struct object_row {
    uint32_t *objects;
    uint32_t count;
} object_row;

typedef struct place_offer {
    const char *path; /* may be NULL */
    uint32_t targets[2];
    object_row lists[2];
    uint32_t shortness; /* of the lists, to sort by */
} place_offer;

static bool fail_placing(const crn_differ *differ) {
    return crn_fail_memory(crn_differ_model(differ, 0)->error);
}

bool crn_placing_open(crn_differ *differ) {
    const crn_schema *first = crn_differ_package(differ, 0)->schema;
    const crn_buffer empty = {.allocator = differ->arena.allocator};
    crn_placing *placing = differ->placing = CRN_NEW(&differ->arena, crn_placing, 1);
    if (!placing)
        return fail_placing(differ);
    placing->order = empty;
    for (size_t rank = 0; rank < CRN_OFFER_RANKS; rank++)
        placing->offers[rank] = empty;
    for (int side = 0; side < 2; side++)
        placing->standings[side] =
            CRN_NEW(&differ->arena, uint8_t, crn_differ_package(differ, side)->object_count);
    placing->counterparts = CRN_NEW(&differ->arena, uint32_t, first->type_count);
    differ->paths = CRN_NEW(&differ->arena, const char *, crn_differ_package(differ, 0)->object_count);
    if (!placing->standings[0] || !placing->standings[1] || !placing->counterparts || !differ->paths)
        return fail_placing(differ);
    for (uint32_t i = 0; i < first->type_count; i++)
        placing->counterparts[i] =
            differ->same_schema ? i : crn_type_counterpart(first, i, crn_differ_package(differ, 1)->schema);
    crn_document *const documents[2] = {differ->sides[0].document, differ->sides[1].document};
    return crn_survey_both(placing->surveys, documents, &differ->arena);
}

void crn_placing_close(crn_placing *placing) {
    if (!placing)
        return;
    for (size_t rank = 0; rank < CRN_OFFER_RANKS; rank++)
        crn_buffer_free(&placing->offers[rank]);
    crn_buffer_free(&placing->order);
    crn_buffer_free(&placing->surveys[0].hops);
    crn_buffer_free(&placing->surveys[1].hops);
}

static const crn_surveyed *surveyed_at(const crn_differ *differ, int side, uint32_t object) {
    return &differ->placing->surveys[side].objects[object];
}

static bool is_unpaired(const crn_differ *differ, int side, uint32_t object) {
    return object != CRN_NONE && differ->sides[side].partners[object] == CRN_NONE;
}

static uint32_t common_type_of(const crn_differ *differ, int side, uint32_t object) {
    const uint32_t type = crn_differ_package(differ, side)->objects[object].type;
    return side ? type : differ->placing->counterparts[type];
}

static void add_to_order(const crn_differ *differ, uint32_t before, uint32_t after) {
    crn_put(&differ->placing->order, &(crn_placed){{before, after}}, sizeof(crn_placed));
    if (differ->placing->order.failed)
        (void)fail_placing(differ);
}

static bool pair_in_place(crn_differ *differ, uint32_t before, uint32_t after, const char *path) {
    if (!is_unpaired(differ, 0, before) || !is_unpaired(differ, 1, after) ||
        common_type_of(differ, 0, before) != common_type_of(differ, 1, after))
        return false;
    differ->sides[0].partners[before] = after;
    differ->sides[1].partners[after] = before;
    differ->paths[before] = path;
    add_to_order(differ, before, after);
    return true;
}

const char *crn_keep_short_path(crn_differ *differ) {
    const uint32_t current = differ->placing->current.objects[0];
    /* From an object that goes by its name, a chain's next member is better called by its own. */
    if (differ->path.size > LONGEST_OBJECT_PATH ||
        (differ->placing->is_final && current != CRN_NONE && !differ->paths[current]))
        return NULL;
    const char *path = crn_arena_text(&differ->arena, crn_buffer_span(&differ->path));
    if (!path || differ->path.failed)
        (void)fail_placing(differ);
    return path;
}

/* ---- Offering ---- */

static void add_offer(const crn_differ *differ, crn_offer_rank rank, place_offer offer) {
    crn_put(&differ->placing->offers[rank], &offer, sizeof offer);
    if (differ->placing->offers[rank].failed)
        (void)fail_placing(differ);
}

static bool is_in_chain(const crn_surveyed *object) {
    return object->ahead != CRN_NONE || object->behind != CRN_NONE;
}

void crn_offer_targets(crn_differ *differ, const uint32_t targets[2], const crn_shape *shape) {
    if (!is_unpaired(differ, 0, targets[0]) || !is_unpaired(differ, 1, targets[1]))
        return;
    const crn_surveyed *first = surveyed_at(differ, 0, targets[0]);
    const crn_surveyed *second = surveyed_at(differ, 1, targets[1]);
    const place_offer offer = {.path = crn_keep_short_path(differ), .targets = {targets[0], targets[1]}};
    if (shape->kind == CRN_WEAK || first->is_listed || second->is_listed)
        add_offer(differ, CRN_OFFER_STRAY, offer);
    else if (is_in_chain(first) || is_in_chain(second))
        add_offer(differ, CRN_OFFER_CHAIN, offer);
    else
        pair_in_place(differ, targets[0], targets[1], offer.path);
}

static uint32_t whole_target(const crn_differ *differ, int side, const crn_value *value) {
    return value->leaf.ref.text.data ? CRN_NONE
                                     : crn_target_of(differ->sides[side].document, value->leaf.ref);
}

static bool has_whole_target(const crn_differ *differ, int side, const crn_value *list) {
    for (uint32_t i = 0; i < list->count; i++)
        if (whole_target(differ, side, list->items[i].value) != CRN_NONE)
            return true;
    return false;
}

bool crn_offer_lists(crn_differ *differ, const crn_shape *element, const crn_value *const lists[2]) {
    if (!crn_is_leaf(element) ||
        !(has_whole_target(differ, 0, lists[0]) || has_whole_target(differ, 1, lists[1])))
        return false;
    place_offer offer = {.path = crn_keep_short_path(differ)};
    for (int side = 0; side < 2; side++) {
        object_row *row = &offer.lists[side];
        *row = (object_row){CRN_NEW(&differ->arena, uint32_t, lists[side]->count), lists[side]->count};
        if (!row->objects)
            return !fail_placing(differ);
        for (uint32_t i = 0; i < row->count; i++)
            row->objects[i] = whole_target(differ, side, lists[side]->items[i].value);
    }
    offer.shortness = UINT32_MAX - lists[0]->count;
    add_offer(differ, element->kind == CRN_WEAK ? CRN_OFFER_WEAK_LIST : CRN_OFFER_LIST, offer);
    return true;
}

/* ---- Settling ---- */

static crn_lineup line_up(const crn_differ *differ, int side, object_row row) {
    crn_candidate *members = crn_model_array(crn_differ_model(differ, 0), row.count, sizeof *members);
    for (uint32_t i = 0; members && i < row.count; i++) {
        const uint32_t object = row.objects[i];
        if (is_unpaired(differ, side, object))
            members[i] = (crn_candidate){surveyed_at(differ, side, object)->print,
                                         surveyed_at(differ, side, object)->sketch,
                                         common_type_of(differ, side, object)};
        else if (object != CRN_NONE)
            members[i].print = 1 + (uint64_t)(side ? differ->sides[1].partners[object] : object);
    }
    return (crn_lineup){members, members ? row.count : 0};
}

static const uint32_t *match_rows(const crn_differ *differ, const object_row rows[2]) {
    crn_model *model = crn_differ_model(differ, 0);
    crn_model_reset(model);
    const crn_lineup before = line_up(differ, 0, rows[0]);
    return crn_match_by_likeness(model, before, line_up(differ, 1, rows[1]));
}

/* With `alone`, no list will report them, so they take their own turns. */
static void drop_unpaired(const crn_differ *differ, const object_row rows[2], bool alone) {
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < rows[side].count; i++) {
            const uint32_t object = rows[side].objects[i];
            if (!is_unpaired(differ, side, object))
                continue;
            differ->placing->standings[side][object] = CRN_STANDS_DROPPED;
            if (alone)
                add_to_order(differ, side ? CRN_NONE : object, side ? object : CRN_NONE);
        }
    }
}

static void settle_lists(crn_differ *differ, const place_offer *offer) {
    const uint32_t *matches = match_rows(differ, offer->lists);
    for (uint32_t i = 0; matches && i < offer->lists[0].count; i++) {
        const uint32_t before = offer->lists[0].objects[i];
        if (matches[i] == CRN_NONE ||
            !pair_in_place(differ, before, offer->lists[1].objects[matches[i]], NULL) || !offer->path)
            continue;
        crn_buffer_clear(&differ->path);
        crn_put_text(&differ->path, offer->path);
        crn_put_step(&differ->path, &(crn_step){.kind = CRN_STEP_INDEX, .x = matches[i]});
        differ->paths[before] = crn_keep_short_path(differ);
    }
    drop_unpaired(differ, offer->lists, false);
}

static bool may_join_row(const crn_differ *differ, int side, uint32_t object) {
    return is_unpaired(differ, side, object) && differ->placing->standings[side][object] == CRN_STANDS_FREE;
}

/* The part of an object's chain that has not been lined up yet. A ring starts at the object. */
static object_row chain_around(crn_differ *differ, int side, uint32_t entry) {
    uint8_t *standings = differ->placing->standings[side];
    uint32_t first = entry;
    uint32_t count = 0;
    for (uint32_t at = entry; may_join_row(differ, side, at);
         at = surveyed_at(differ, side, at)->ahead, count++)
        standings[at] = CRN_STANDS_IN_CHAIN;
    for (; count && may_join_row(differ, side, surveyed_at(differ, side, first)->behind); count++) {
        first = surveyed_at(differ, side, first)->behind;
        standings[first] = CRN_STANDS_IN_CHAIN;
    }
    uint32_t *objects = CRN_NEW(&differ->arena, uint32_t, count);
    for (uint32_t i = 0; objects && i < count; i++, first = surveyed_at(differ, side, first)->ahead)
        objects[i] = first;
    if (!objects)
        (void)fail_placing(differ);
    return (object_row){objects, objects ? count : 0};
}

/* `from_end` gives the pairs their turns from the last to the first. */
static void settle_rows(crn_differ *differ, const object_row rows[2], bool from_end) {
    const uint32_t *matches = match_rows(differ, rows);
    for (uint32_t turn = 0; matches && turn < rows[0].count; turn++) {
        const uint32_t i = from_end ? rows[0].count - 1 - turn : turn;
        if (matches[i] != CRN_NONE)
            pair_in_place(differ, rows[0].objects[i], rows[1].objects[matches[i]], NULL);
    }
    drop_unpaired(differ, rows, true);
}

static void settle_targets(crn_differ *differ, const place_offer *offer) {
    const uint32_t *targets = offer->targets;
    const bool has_chain =
        is_in_chain(surveyed_at(differ, 0, targets[0])) || is_in_chain(surveyed_at(differ, 1, targets[1]));
    if (!has_chain || !may_join_row(differ, 0, targets[0]) || !may_join_row(differ, 1, targets[1])) {
        pair_in_place(differ, targets[0], targets[1], offer->path);
        return;
    }
    const object_row rows[2] = {chain_around(differ, 0, targets[0]), chain_around(differ, 1, targets[1])};
    settle_rows(differ, rows, surveyed_at(differ, 0, targets[0])->ahead == CRN_NONE);
}

/* Of the lists that an object is in, the longest is likeliest to be its owner's. */
static void put_long_lists_first(const crn_differ *differ) {
    crn_placing *placing = differ->placing;
    const crn_buffer *offers = &placing->offers[CRN_OFFER_LIST];
    const size_t count = CRN_LENGTH(offers, place_offer);
    if (placing->settled[CRN_OFFER_LIST] < placing->sorted_lists || placing->sorted_lists == count)
        return;
    if (!crn_sort(offers->allocator, CRN_ITEMS(offers, place_offer) + placing->sorted_lists,
                  count - placing->sorted_lists, sizeof(place_offer), offsetof(place_offer, shortness), true))
        (void)fail_placing(differ);
    placing->sorted_lists = count;
}

static bool settle_best_offer(crn_differ *differ) {
    crn_placing *placing = differ->placing;
    put_long_lists_first(differ);
    for (size_t rank = 0; rank < CRN_OFFER_RANKS; rank++) {
        if (placing->settled[rank] == CRN_LENGTH(&placing->offers[rank], place_offer))
            continue;
        const place_offer offer = CRN_ITEMS(&placing->offers[rank], place_offer)[placing->settled[rank]++];
        if (offer.lists[0].objects)
            settle_lists(differ, &offer);
        else
            settle_targets(differ, &offer);
        return true;
    }
    return false;
}

/* ---- Objects that no root reaches, as in a data file, have no place. They go by name, then by order. ----
 */

static bool is_placeless(const crn_differ *differ, int side, uint32_t object) {
    return object != CRN_NONE && may_join_row(differ, side, object) &&
           !surveyed_at(differ, side, object)->is_reachable;
}

static void pair_placeless_by_name(crn_differ *differ) {
    const crn_package *first = crn_differ_package(differ, 0);
    for (uint32_t i = 0; first->extras && i < first->object_count; i++) {
        if (!first->extras[i].name.data || !is_placeless(differ, 0, i))
            continue;
        const uint32_t namesake = crn_package_find(crn_differ_package(differ, 1), first->extras[i].name);
        if (is_placeless(differ, 1, namesake))
            pair_in_place(differ, i, namesake, NULL);
    }
}

static void pair_placeless_in_order(crn_differ *differ) {
    object_row rows[2];
    for (int side = 0; side < 2; side++) {
        const uint32_t count = crn_differ_package(differ, side)->object_count;
        rows[side] = (object_row){CRN_NEW(&differ->arena, uint32_t, count), 0};
        if (!rows[side].objects) {
            (void)fail_placing(differ);
            return;
        }
        for (uint32_t i = 0; i < count; i++)
            if (is_placeless(differ, side, i))
                rows[side].objects[rows[side].count++] = i;
    }
    settle_rows(differ, rows, false);
}

bool crn_placing_reach(crn_differ *differ, size_t index) {
    crn_placing *placing = differ->placing;
    while (index >= CRN_LENGTH(&placing->order, crn_placed) && crn_model_ok(crn_differ_model(differ, 0))) {
        placing->current = (crn_placed){{CRN_NONE, CRN_NONE}};
        if (settle_best_offer(differ))
            continue;
        if (placing->has_offered_rest)
            return false;
        if (placing->has_offered_names)
            pair_placeless_in_order(differ);
        else
            pair_placeless_by_name(differ);
        placing->has_offered_rest = placing->has_offered_names;
        placing->has_offered_names = true;
    }
    return crn_model_ok(crn_differ_model(differ, 0));
}
