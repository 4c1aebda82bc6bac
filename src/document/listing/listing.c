/* A listing's life, and the queries whose nodes can be counted beforehand. */
#include "base/error.h"
#include "document/listing/node.h"
#include "document/listing/route.h"
#include "document/listing/search.h"
#include "document/listing/targets.h"
#include "package/tree/cells.h"

cairn_listing *cairn_listing_create(const cairn_image *image, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    cairn_image *copy = cairn_image_copy(image, error);
    if (!copy)
        return NULL;
    const cairn_allocator *allocator = &copy->host.allocator;
    cairn_listing *listing = crn_allocate_array(allocator, 1, sizeof *listing);
    crn_package_notes *notes = crn_allocate_array(allocator, crn_section_count(copy), sizeof *notes);
    if (!listing || !notes) {
        crn_release(allocator, listing);
        crn_release(allocator, notes);
        cairn_image_destroy(copy);
        (void)crn_fail_memory(error);
        return NULL;
    }
    listing->image = copy;
    listing->notes = notes;
    listing->texts.allocator = listing->choices.allocator = allocator;
    crn_task_begin(&listing->task, &copy->host, NULL, &listing->error);
    crn_location_init(&listing->location, &listing->task, copy);
    return listing;
}

void cairn_listing_destroy(cairn_listing *listing) {
    if (!listing)
        return;
    cairn_image *image = listing->image;
    const cairn_allocator *allocator = &image->host.allocator;
    for (size_t i = 0; i < crn_section_count(image); i++) {
        crn_release(allocator, listing->notes[i].holdings);
        crn_release(allocator, listing->notes[i].holders);
    }
    crn_location_free(&listing->location);
    crn_buffer_free(&listing->texts);
    crn_buffer_free(&listing->choices);
    crn_release(allocator, listing->notes);
    crn_release(allocator, listing);
    cairn_image_destroy(image);
}

static bool has_more_to_give(const cairn_listing *listing) {
    return listing->cursor.index < listing->cursor.total && !crn_listing_is_full(listing) &&
           crn_task_ok(&listing->task);
}

static void list_value(cairn_listing *listing) {
    listing->cursor.total = 1;
    if (crn_listing_follow(listing, listing->query->subject) && has_more_to_give(listing))
        crn_give_place(listing);
}

static bool go_to_target(cairn_listing *listing, crn_listed_target target) {
    return crn_location_open(&listing->location, target.section) &&
           crn_listing_visit(listing, target.object) &&
           crn_place_descend(&listing->location.place, target.inside);
}

/* Follows the subject, and then any reference or link there that stays in the file. */
static bool go_through_subject(cairn_listing *listing) {
    crn_place *place = &listing->location.place;
    if (!crn_listing_follow(listing, listing->query->subject))
        return false;
    const crn_listed_target target = crn_target_of_place(listing);
    if (target.object == CRN_NONE)
        return crn_task_ok(&listing->task);
    if (!go_to_target(listing, target))
        return false;
    if (place->hops.size || place->object_shape.detail != place->document->value_type)
        return true;
    /* A cairn_value stands for what it holds. */
    if (!crn_place_unwrap(place))
        return false;
    const crn_listed_target held = crn_target_of_place(listing);
    return held.object == CRN_NONE || go_to_target(listing, held);
}

static void list_subject_parts(cairn_listing *listing) {
    crn_place *place = &listing->location.place;
    if (!go_through_subject(listing))
        return;
    const size_t depth = crn_hop_count(place);
    listing->cursor.total = crn_count_parts(place);
    while (has_more_to_give(listing) && crn_enter_part(place, (uint32_t)listing->cursor.index) &&
           crn_give_place(listing))
        crn_place_retreat(place, depth);
}

static void list_layers_within(cairn_listing *listing, size_t cell_hop) {
    crn_place *place = &listing->location.place;
    if (crn_is_leaf(place->shape)) {
        if (listing->cursor.total++ == listing->cursor.index && !crn_listing_is_full(listing))
            crn_give_as_layer(listing, cell_hop);
        return;
    }
    const size_t depth = crn_hop_count(place);
    const uint32_t count = crn_count_parts(place);
    for (uint32_t i = 0; i < count && crn_enter_part(place, i); i++) {
        if (place->shape->packed_size)
            list_layers_within(listing, cell_hop);
        crn_place_retreat(place, depth);
    }
}

static void list_layers(cairn_listing *listing) {
    crn_place *place = &listing->location.place;
    if (!crn_listing_follow(listing, listing->query->subject))
        return;
    if (place->shape->kind != CRN_GRID) {
        crn_error_set(&listing->error, CAIRN_ERROR_TYPE, "it is not a chunk");
        return;
    }
    const size_t cell_hop = crn_hop_count(place);
    const crn_shape *element = place->shape->element;
    listing->cursor.total = 0;
    if (crn_cell_count(place->value) && (element->packed_size || element->kind == CRN_STRUCT) &&
        crn_enter_part(place, 0))
        list_layers_within(listing, cell_hop);
}

/* NULL after a failure. */
static const crn_package *open_subject(cairn_listing *listing) {
    const crn_section *section = crn_image_need(listing->image, listing->query->subject, &listing->error);
    return section && crn_location_open(&listing->location, section)
               ? listing->location.place.document->package
               : NULL;
}

static void list_roots(cairn_listing *listing) {
    const crn_package *package = open_subject(listing);
    if (!package)
        return;
    for (listing->cursor.total = package->root_count; has_more_to_give(listing);) {
        const uint32_t root = (uint32_t)listing->cursor.index;
        const crn_listed_target target = crn_target_of_ref(listing, package->roots[root].ref);
        if (target.object == CRN_NONE)
            crn_give_root_itself(listing, root);
        else if (go_to_target(listing, target) && crn_place_unwrap(&listing->location.place))
            crn_give_as_root(listing, root);
    }
    crn_task_locate(&listing->task, listing->image, listing->location.section);
}

static void list_objects(cairn_listing *listing) {
    const crn_package *package = open_subject(listing);
    if (!package)
        return;
    for (listing->cursor.total = package->object_count; has_more_to_give(listing);)
        if (crn_listing_visit(listing, (uint32_t)listing->cursor.index) &&
            crn_place_unwrap(&listing->location.place))
            crn_give_as_object(listing);
    crn_task_locate(&listing->task, listing->image, listing->location.section);
}

typedef enum subject_sort {
    SUBJECT_IS_PATH,
    SUBJECT_IS_TEXT,
    SUBJECT_IS_OPTIONAL
} subject_sort;

static const struct query_rule {
    void (*run)(cairn_listing *listing);
    subject_sort subject;
    bool is_search;
} query_rules[] = {
    [CAIRN_QUERY_VALUE] = {list_value, SUBJECT_IS_PATH, false},
    [CAIRN_QUERY_PARTS] = {list_subject_parts, SUBJECT_IS_PATH, false},
    [CAIRN_QUERY_ROUTE] = {crn_list_route, SUBJECT_IS_PATH, false},
    [CAIRN_QUERY_LAYERS] = {list_layers, SUBJECT_IS_PATH, false},
    [CAIRN_QUERY_ROOTS] = {list_roots, SUBJECT_IS_OPTIONAL, false},
    [CAIRN_QUERY_OBJECTS] = {list_objects, SUBJECT_IS_OPTIONAL, false},
    [CAIRN_QUERY_REFERRERS] = {crn_list_referrers, SUBJECT_IS_PATH, true},
    [CAIRN_QUERY_MATCHES] = {crn_list_matches, SUBJECT_IS_TEXT, true},
    [CAIRN_QUERY_GRIDS] = {crn_list_grids, SUBJECT_IS_OPTIONAL, true},
};

static bool run_query(cairn_listing *listing, const cairn_query *query) {
    cairn_cursor *cursor = &listing->cursor;
    if (!query || !query->found)
        return crn_fail(&listing->error, CAIRN_ERROR_ARGUMENT, "the query has no callback");
    if ((size_t)query->kind >= CRN_COUNT(query_rules))
        return crn_fail(&listing->error, CAIRN_ERROR_UNSUPPORTED, "%d is not a kind of query in this version",
                        (int)query->kind);
    const struct query_rule *rule = &query_rules[query->kind];
    if (!query->subject && rule->subject != SUBJECT_IS_OPTIONAL)
        return crn_fail(&listing->error, CAIRN_ERROR_ARGUMENT, "the query has no subject");
    rule->run(listing);
    if (!rule->is_search) {
        cursor->finished = cursor->index >= cursor->total;
        cursor->progress = cursor->finished ? 1 : (double)cursor->index / (double)cursor->total;
    }
    if (rule->subject == SUBJECT_IS_PATH)
        crn_blame_path(&listing->task, listing->image, query->subject);
    return crn_task_ok(&listing->task);
}

bool cairn_listing_query(cairn_listing *listing, const cairn_query *query, cairn_cursor *cursor,
                         cairn_error *error) {
    crn_error_clear(&listing->error);
    listing->query = query;
    listing->cursor = cursor ? *cursor : (cairn_cursor){0};
    listing->given = 0;
    const bool done = run_query(listing, query);
    const cairn_code code = listing->error.code;
    if (error)
        *error = listing->error;
    if (done && cursor)
        *cursor = listing->cursor;
    /* A failure in the midst of decoding may have left half of a tree in what the documents remember. */
    if (code != CAIRN_OK && code != CAIRN_ERROR_NOT_FOUND && code != CAIRN_ERROR_SYNTAX) {
        crn_location_free(&listing->location);
        crn_location_init(&listing->location, &listing->task, listing->image);
    }
    return done;
}
