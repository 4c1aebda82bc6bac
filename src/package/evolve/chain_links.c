/* Which pointers of a type to its own kind are the links of a list.
 *
 * No two nodes have the same successor. Of the properties that keep to that, those that are called something
 * like `next` are links. Failing those, it is the first ref that is all that keeps some node in the save, or
 * that another property mirrors. */
#include "package/evolve/chain_links.h"

#include "base/error.h"
#include "base/text.h"
#include "package/tree/reshape.h"

#define ROUTE_NOT_YET_KNOWN (CRN_NONE - 3)

static uint32_t route_in(const crn_schema *schema, uint32_t *routes, uint32_t type, uint32_t depth_left) {
    if (routes[type] != ROUTE_NOT_YET_KNOWN)
        return routes[type];
    routes[type] = CRN_HAS_NO_NODE;
    uint32_t route = CRN_HAS_NO_NODE;
    for (uint32_t i = 0; depth_left && i < schema->types[type].field_count; i++) {
        const crn_shape *shape = schema->types[type].fields[i].shape;
        const crn_shape *inner = crn_innermost(shape);
        const uint32_t inside = inner->kind == CRN_STRUCT
                                    ? route_in(schema, routes, inner->detail, depth_left - 1)
                                    : CRN_HAS_NO_NODE;
        const bool is_single = inner == shape && inside != CRN_HAS_MANY_NODES && route == CRN_HAS_NO_NODE &&
                               !(schema->types[type].fields[i].flags & CRN_FIELD_CONDITIONAL);
        if (inside != CRN_HAS_NO_NODE)
            route = is_single ? i : CRN_HAS_MANY_NODES;
    }
    return routes[type] = route;
}

const uint32_t *crn_node_routes(crn_arena *arena, const crn_schema *schema, uint32_t node_type) {
    const uint32_t deepest_node = 32;
    uint32_t *routes = CRN_NEW(arena, uint32_t, schema->type_count);
    for (uint32_t t = 0; routes && t < schema->type_count; t++)
        routes[t] = t == node_type ? CRN_IS_THE_NODE : ROUTE_NOT_YET_KNOWN;
    for (uint32_t t = 0; routes && t < schema->type_count; t++)
        route_in(schema, routes, t, deepest_node);
    return routes;
}

static bool is_node(const crn_package *package, const uint32_t *routes, uint32_t object) {
    return routes[package->objects[object].type] <= CRN_IS_THE_NODE;
}

uint32_t crn_node_at(const crn_package *package, const uint32_t *routes, crn_ref ref) {
    const uint32_t index = ref.kind == CRN_REF_LOCAL ? crn_package_index(package, ref.target) : CRN_NONE;
    return index != CRN_NONE && is_node(package, routes, index) ? index : CRN_NONE;
}

typedef struct link_reader {
    const crn_shape *field;
    crn_ref *link;
} link_reader;

static bool see_link(void *user, const crn_shape *shape, crn_ref ref) {
    const link_reader *reader = user;
    if (shape == reader->field)
        *reader->link = ref;
    return true;
}

crn_ref *crn_read_links(crn_arena *arena, crn_document *document, const uint32_t *routes,
                        const crn_shape *field) {
    const crn_package *package = document->package;
    crn_ref *links = CRN_NEW(arena, crn_ref, package->object_count);
    if (!links)
        (void)crn_fail_memory(document->model.error);
    for (uint32_t i = 0; links && i < package->object_count; i++)
        if (is_node(package, routes, i))
            crn_see_refs(document, i, see_link, &(link_reader){field, &links[i]});
    return crn_model_ok(&document->model) ? links : NULL;
}

static bool see_node_pointer(void *user, const crn_shape *shape, crn_ref ref) {
    crn_link_survey *survey = user;
    const crn_package *package = survey->document->package;
    const crn_node_pointer pointer = {survey->owner, shape, ref, crn_node_at(package, survey->routes, ref)};
    if (pointer.target != CRN_NONE)
        crn_put(&survey->pointers, &pointer, sizeof pointer);
    return true;
}

bool crn_survey_pointers(crn_link_survey *survey) {
    const crn_package *package = survey->document->package;
    for (survey->owner = 0; survey->owner < package->root_count; survey->owner++)
        see_node_pointer(survey, NULL, package->roots[survey->owner].ref);
    for (survey->owner = 0; survey->owner < package->object_count; survey->owner++)
        crn_see_refs(survey->document, survey->owner, see_node_pointer, survey);
    if (survey->pointers.failed)
        (void)crn_fail_memory(survey->document->model.error);
    return crn_model_ok(&survey->document->model);
}

static bool points_at_own_kind(const crn_schema *schema, uint32_t type, const crn_field *field) {
    return crn_is_reference(field->shape->kind) && field->shape->detail != CRN_NONE &&
           !(field->flags & CRN_FIELD_CONDITIONAL) && crn_schema_is_a(schema, type, field->shape->detail);
}

bool crn_can_be_chained(const crn_schema *schema, uint32_t type) {
    for (uint32_t i = 0; i < schema->types[type].field_count; i++)
        if (points_at_own_kind(schema, type, &schema->types[type].fields[i]))
            return true;
    return false;
}

static bool name_contains(const char *name, const char *word) {
    const crn_span wanted = crn_span_of(word);
    for (size_t left = strlen(name); left >= wanted.size; left--, name++)
        if (crn_equal_folded((crn_span){(const uint8_t *)name, wanted.size}, wanted))
            return true;
    return false;
}

bool crn_is_name_of_head(const char *name) {
    return name_contains(name, "head") || name_contains(name, "first");
}

bool crn_is_name_of_tail(const char *name) {
    return name_contains(name, "tail") || name_contains(name, "last");
}

enum {
    MOST_CANDIDATES = 16
};

typedef struct link_candidate {
    const crn_ref *links;
    uint32_t field;
    bool keeps_a_node; /* that nothing else does */
} link_candidate;

/* False if two nodes have the same successor. `keepers` counts the refs to each object. */
static bool examine_candidate(const crn_link_survey *survey, const uint32_t *keepers, uint8_t *is_taken,
                              link_candidate *candidate) {
    const crn_package *package = survey->document->package;
    memset(is_taken, 0, package->object_count);
    for (uint32_t i = 0; i < package->object_count; i++) {
        const uint32_t next = crn_node_at(package, survey->routes, candidate->links[i]);
        if (next == CRN_NONE)
            continue;
        if (is_taken[next])
            return false;
        is_taken[next] = 1;
        candidate->keeps_a_node |= keepers[next] == 1;
    }
    return true;
}

static size_t list_candidates(const crn_link_survey *survey, link_candidate candidates[MOST_CANDIDATES]) {
    const crn_package *package = survey->document->package;
    const crn_type *type = &package->schema->types[survey->type];
    uint32_t *keepers = CRN_NEW(survey->arena, uint32_t, package->object_count);
    uint8_t *is_taken = CRN_NEW(survey->arena, uint8_t, package->object_count);
    if (!keepers || !is_taken)
        return crn_fail_memory(survey->document->model.error);
    for (size_t i = 0; i < CRN_LENGTH(&survey->pointers, crn_node_pointer); i++) {
        const crn_node_pointer *pointer = &CRN_ITEMS(&survey->pointers, crn_node_pointer)[i];
        keepers[pointer->target] += !pointer->shape || pointer->shape->kind != CRN_WEAK;
    }
    size_t count = 0;
    for (uint32_t i = 0, tried = 0; i < type->field_count && tried < MOST_CANDIDATES; i++) {
        if (!points_at_own_kind(package->schema, survey->type, &type->fields[i]))
            continue;
        tried++;
        candidates[count] = (link_candidate){
            crn_read_links(survey->arena, survey->document, survey->routes, type->fields[i].shape), i, false};
        if (!candidates[count].links)
            return 0;
        count += examine_candidate(survey, keepers, is_taken, &candidates[count]);
    }
    return count;
}

static bool mirrors(const crn_link_survey *survey, const link_candidate *forward,
                    const link_candidate *backward) {
    const crn_package *package = survey->document->package;
    const char *name = package->schema->types[survey->type].fields[backward->field].name;
    bool has_evidence = name_contains(name, "prev");
    for (uint32_t i = 0; i < package->object_count; i++) {
        const uint32_t next = crn_node_at(package, survey->routes, forward->links[i]);
        if (next != CRN_NONE && crn_node_at(package, survey->routes, backward->links[next]) != i)
            return false;
        has_evidence |= next != CRN_NONE;
    }
    return has_evidence;
}

static crn_linkage linkage_by(const crn_link_survey *survey, const link_candidate *candidates, size_t count,
                              size_t forward) {
    crn_linkage linkage = {survey->type, candidates[forward].field, CRN_NONE, survey->routes};
    for (size_t i = 0; i < count && linkage.backward == CRN_NONE; i++)
        if (i != forward && mirrors(survey, &candidates[forward], &candidates[i]))
            linkage.backward = candidates[i].field;
    return linkage;
}

size_t crn_find_linkages(const crn_link_survey *survey, crn_linkage linkages[CRN_MOST_LINKAGES]) {
    const crn_field *fields = survey->document->package->schema->types[survey->type].fields;
    link_candidate candidates[MOST_CANDIDATES];
    const size_t count = list_candidates(survey, candidates);
    size_t found = 0;
    for (size_t i = 0; i < count && found < CRN_MOST_LINKAGES; i++) {
        const char *name = fields[candidates[i].field].name;
        if (name_contains(name, "next") || name_contains(name, "sibling"))
            linkages[found++] = linkage_by(survey, candidates, count, i);
    }
    for (size_t i = 0; i < count && !found; i++) {
        const crn_field *field = &fields[candidates[i].field];
        linkages[0] = linkage_by(survey, candidates, count, i);
        found = field->shape->kind == CRN_REF && !name_contains(field->name, "prev") &&
                (candidates[i].keeps_a_node || linkages[0].backward != CRN_NONE);
    }
    return found;
}
