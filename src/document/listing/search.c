#include "document/listing/search.h"

#include "base/error.h"
#include "base/text.h"
#include "document/listing/node.h"
#include "document/listing/targets.h"
#include "package/tree/cells.h"
#include "package/tree/dynamic.h"
#include "reflect/schema/spelling.h"

/* Where a search goes on from, in a cursor's `internal`. A package's first stop is its roots, and the others
 * are its objects. */
enum {
    SEARCH_SECTION,
    SEARCH_STOP,
    SEARCH_HITS_AT_STOP
};

typedef struct listing_search listing_search;

struct listing_search {
    cairn_listing *listing;
    bool (*wants_root)(listing_search *search, const crn_root *root); /* optional */
    bool (*may_want_object)(listing_search *search, uint32_t object); /* optional; saves decoding it */
    bool (*wants_place)(listing_search *search);
    uint64_t hits; /* at this stop */
    /* What is looked for. */
    crn_listed_target target;
    crn_span text;
    crn_span name, value; /* the sides of `text`, if it is like `hp=7` */
    crn_buffer scratch;
};

/* Whether this hit is one that an earlier call has not given. */
static bool count_hit(listing_search *search) {
    return ++search->hits > search->listing->cursor.internal[SEARCH_HITS_AT_STOP];
}

static bool search_place(void *user) {
    listing_search *search = user;
    cairn_listing *listing = search->listing;
    if (crn_is_between_parts(&listing->location.place) || !search->wants_place(search) || !count_hit(search))
        return true;
    return crn_give_place(listing) && !crn_listing_is_full(listing);
}

/* Returns whether it came to the end of the stop. */
static bool search_stop(listing_search *search, uint64_t stop) {
    cairn_listing *listing = search->listing;
    const crn_package *package = listing->location.place.document->package;
    search->hits = 0;
    if (stop) {
        const uint32_t object = (uint32_t)(stop - 1);
        if (search->may_want_object && !search->may_want_object(search, object))
            return true;
        return crn_listing_visit(listing, object) &&
               crn_walk_parts(&listing->location.place, search_place, search);
    }
    for (uint32_t i = 0; search->wants_root && i < package->root_count; i++)
        if (search->wants_root(search, &package->roots[i]) && count_hit(search) &&
            (!crn_give_root_itself(listing, i) || crn_listing_is_full(listing)))
            return false;
    return true;
}

/* By bytes, since objects can be counted only in a package that is open. */
static double search_progress(const cairn_listing *listing, double of_section) {
    double done = 0;
    double whole = 0;
    for (size_t i = 0; i < crn_section_count(listing->image); i++) {
        const double size = (double)crn_section_at(listing->image, i)->bytes.size;
        if (i == listing->cursor.internal[SEARCH_SECTION])
            done = whole + size * of_section;
        whole += size;
    }
    return done / whole;
}

static void run_search(listing_search *search) {
    cairn_listing *listing = search->listing;
    uint64_t *at = listing->cursor.internal;
    uint64_t effort = listing->query->effort ? listing->query->effort : UINT64_MAX;
    for (; at[SEARCH_SECTION] < crn_section_count(listing->image);
         at[SEARCH_SECTION]++, at[SEARCH_STOP] = 0) {
        const crn_section *section = crn_section_at(listing->image, (size_t)at[SEARCH_SECTION]);
        if (section->kind != CRN_SECTION_PACKAGE)
            continue;
        if (!crn_location_open(&listing->location, section))
            return;
        const uint64_t stops = (uint64_t)listing->location.place.document->package->object_count + 1;
        for (; effort && at[SEARCH_STOP] < stops; effort--, at[SEARCH_STOP]++, at[SEARCH_HITS_AT_STOP] = 0) {
            if (!search_stop(search, at[SEARCH_STOP]) || !crn_task_ok(&listing->task)) {
                at[SEARCH_HITS_AT_STOP] = search->hits;
                break;
            }
        }
        if (at[SEARCH_STOP] < stops) {
            listing->cursor.progress = search_progress(listing, (double)at[SEARCH_STOP] / (double)stops);
            crn_task_locate(&listing->task, listing->image, section);
            return;
        }
    }
    listing->cursor.finished = true;
    listing->cursor.progress = 1;
}

static void search_listing(listing_search *search) {
    search->scratch.allocator = &search->listing->task.host->allocator;
    run_search(search);
    search->listing->cursor.total = search->listing->cursor.index;
    if (search->scratch.failed)
        (void)crn_fail_memory(&search->listing->error);
    crn_buffer_free(&search->scratch);
}

/* ---- Referrers ---- */

static bool leads_to_sought(const listing_search *search, crn_listed_target found) {
    const crn_span steps = search->target.inside;
    if (found.object != search->target.object || found.section != search->target.section)
        return false;
    if (!steps.size)
        return true;
    if (found.inside.size < steps.size || memcmp(found.inside.data, steps.data, steps.size) != 0)
        return false;
    return found.inside.size == steps.size || !crn_is_name_byte(found.inside.data[steps.size]);
}

static bool root_refers(listing_search *search, const crn_root *root) {
    return leads_to_sought(search, crn_target_of_ref(search->listing, root->ref));
}

static bool is_other_serial(void *user, const crn_shape *shape, crn_ref ref) {
    (void)shape;
    return ref.kind != CRN_REF_LOCAL || ref.target != *(const uint32_t *)user;
}

static bool object_may_refer(listing_search *search, uint32_t object) {
    crn_document *document = search->listing->location.place.document;
    if (crn_object_may_hold(search->listing, object, CRN_HOLDS_LINK))
        return true;
    if (document != search->target.document)
        return false;
    uint32_t serial = document->package->objects[search->target.object].serial;
    return crn_object_extras(document, object).archetype.kind == CRN_REF_LOCAL ||
           !crn_see_refs(document, object, is_other_serial, &serial);
}

static bool place_refers(listing_search *search) {
    const crn_place *place = &search->listing->location.place;
    if (place->hops.size)
        return leads_to_sought(search, crn_target_of_place(search->listing));
    const crn_ref archetype = crn_object_extras(place->document, place->object).archetype;
    return leads_to_sought(search, crn_target_of_ref(search->listing, archetype));
}

void crn_list_referrers(cairn_listing *listing) {
    crn_place *place = &listing->location.place;
    if (!crn_listing_follow(listing, listing->query->subject))
        return;
    /* What points at a global points at the object around its value. */
    const size_t hop_count = crn_hop_count(place);
    crn_buffer steps = {.allocator = &listing->task.host->allocator};
    crn_put_hops(&steps, place);
    crn_place_retreat(place, 0);
    if (crn_place_unwrap(place) && hop_count == 1 && crn_hop_count(place) == 1)
        steps.size = 0;
    if (steps.failed)
        (void)crn_fail_memory(&listing->error);
    const crn_listed_target target = {listing->location.section, place->document, place->object,
                                      crn_buffer_span(&steps)};
    if (crn_task_ok(&listing->task))
        search_listing(
            &(listing_search){listing, root_refers, object_may_refer, place_refers, .target = target});
    crn_buffer_free(&steps);
}

/* ---- Matches ---- */

static bool contains_folded(crn_span text, crn_span wanted) {
    if (!text.data || !wanted.size)
        return text.data != NULL;
    for (size_t at = 0; at + wanted.size <= text.size; at++)
        if ((text.data[at] | 0x20) == (wanted.data[0] | 0x20) &&
            crn_equal_folded((crn_span){text.data + at, wanted.size}, wanted))
            return true;
    return false;
}

static bool root_matches(listing_search *search, const crn_root *root) {
    return contains_folded(root->name, search->text);
}

/* A value that is not text, as it is spelled. Null for one that has parts, or that shows as its parts. */
static crn_span spell_for_search(listing_search *search, const crn_place *place) {
    static const crn_kind of_dynamic[] = {CRN_DYNAMIC, CRN_BOOL,    CRN_I64,    CRN_F64,
                                          CRN_DYNAMIC, CRN_DYNAMIC, CRN_DYNAMIC};
    const crn_dynamic *leaf = &place->value->leaf;
    const crn_shape *shape = place->shape;
    const crn_package *package = place->document->package;
    const crn_kind kind = shape->kind == CRN_DYNAMIC ? of_dynamic[leaf->kind] : shape->kind;
    const uint32_t target = crn_target_of(place->document, leaf->ref);
    search->scratch.size = 0;
    if (kind <= CRN_F64)
        crn_put_word(&search->scratch, kind,
                     crn_has_names(shape) ? &package->schema->enums[shape->detail] : NULL, leaf->word);
    else if (target != CRN_NONE && !crn_is_anonymous(place->document, target))
        crn_put_object_name(&search->scratch, package, target);
    else
        return CRN_NO_NAME;
    return crn_buffer_span(&search->scratch);
}

static bool object_matches(listing_search *search, const crn_place *place) {
    if (crn_is_anonymous(place->document, place->object))
        return false;
    search->scratch.size = 0;
    crn_put_object_name(&search->scratch, place->document->package, place->object);
    return contains_folded(crn_buffer_span(&search->scratch), search->text);
}

/* A global's value goes by the name of its root. */
static bool is_at_sought_root(const listing_search *search, const crn_place *place) {
    const crn_package *package = place->document->package;
    for (const crn_root *root = package->roots; root != package->roots + package->root_count; root++)
        if (crn_equal_folded(root->name, search->name) &&
            crn_target_of(place->document, root->ref) == place->object)
            return true;
    return false;
}

static bool place_matches(listing_search *search) {
    const crn_place *place = &search->listing->location.place;
    if (!place->hops.size)
        return object_matches(search, place);
    if (place->value->form == CRN_FORM_INHERITED)
        return false;
    const bool is_wrapped = crn_hop_count(place) == 1 && crn_is_wrapper(place->document, place->object);
    const crn_span name = is_wrapped ? CRN_NO_NAME : crn_part_name(place);
    const crn_span text = place->value->leaf.text;
    if (contains_folded(name, search->text) || contains_folded(text, search->text))
        return true;
    if (!search->name.size)
        return contains_folded(spell_for_search(search, place), search->text);
    if (is_wrapped ? !is_at_sought_root(search, place) : !crn_equal_folded(name, search->name))
        return false;
    const crn_span spelled = spell_for_search(search, place);
    return spelled.data ? crn_equal_folded(spelled, search->value) : contains_folded(text, search->value);
}

void crn_list_matches(cairn_listing *listing) {
    listing_search search = {listing, root_matches, NULL, place_matches,
                             .text = crn_trimmed(crn_span_of(listing->query->subject))};
    const uint8_t *equals = memchr(search.text.data, '=', search.text.size);
    if (equals) {
        const size_t length = (size_t)(equals - search.text.data);
        search.name = crn_trimmed((crn_span){search.text.data, length});
        search.value = crn_trimmed((crn_span){equals + 1, search.text.size - length - 1});
    }
    const crn_span value = search.value;
    if (value.size >= 2 && value.data[0] == '"' && value.data[value.size - 1] == '"')
        search.value = (crn_span){value.data + 1, value.size - 2};
    search_listing(&search);
}

/* ---- Grids ---- */

static bool object_may_have_grid(listing_search *search, uint32_t object) {
    return crn_object_may_hold(search->listing, object, CRN_HOLDS_GRID);
}

static bool place_has_cells(listing_search *search) {
    return crn_cell_count(search->listing->location.place.value) != 0;
}

void crn_list_grids(cairn_listing *listing) {
    search_listing(
        &(listing_search){listing, .may_want_object = object_may_have_grid, .wants_place = place_has_cells});
}
