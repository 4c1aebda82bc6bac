#include "package/evolve/chains.h"

#include "base/error.h"
#include "package/evolve/chain_links.h"
#include "package/tree/reshape.h"
#include "reflect/types/access.h"

enum {
    MOST_CHAINED_TYPES = 128 /* each may take a pass over the package */
};

/* Where a node is in its list. */
typedef struct node_place {
    crn_ref ref;    /* by which something points at it */
    uint32_t chain; /* CRN_NONE unless the list has an unknown object */
    uint32_t position;
    bool has_predecessor;
    bool has_successor;
    bool is_placed;
    bool is_in_ring;
} node_place;

/* What the values of one property have shown of it. */
typedef enum property_sign {
    LEADS_A_LIST = 1, /* of more than one node */
    MISSES_A_START = 2,
    MISSES_AN_END = 4
} property_sign;

typedef struct chain_finder {
    crn_chains *chains;
    cairn_error *error;
    crn_map
        fields; /* from the shape of a pointer to the address of its crn_field_plan, if the game knows it */
    crn_link_survey survey;
    const crn_linkage *linkages;
    size_t linkage_count;
    /* Of one linkage at a time. */
    const crn_linkage *linkage;
    const crn_ref *forward;
    const crn_ref *backward;
    node_place *places;
    crn_map signs;
} chain_finder;

static uint64_t site_of_link(uint32_t owner, const crn_member *member, uint32_t target) {
    const uint64_t odd = 0x9E3779B97F4A7C15U;
    return (uint64_t)(uintptr_t)member * odd ^ ((uint64_t)owner << 32 | target);
}

const crn_chain_link *crn_find_link(const crn_chains *chains, uint32_t owner, const crn_member *member,
                                    uint32_t target) {
    const size_t place = crn_map_get(&chains->by_site, site_of_link(owner, member, target));
    return place == CRN_ABSENT ? NULL : &CRN_ITEMS(&chains->links, crn_chain_link)[place];
}

static bool has_known_type(const crn_chains *chains, uint32_t object) {
    return chains->plan->objects[chains->package->objects[object].type] != NULL;
}

crn_ref crn_next_known(const crn_chains *chains, const crn_chain_link *link) {
    const crn_chain *chain = &CRN_ITEMS(&chains->list, crn_chain)[link->chain];
    const bool goes_forward = link->role == CRN_LINK_FORWARD || link->role == CRN_LINK_HEAD;
    const crn_ref end = goes_forward ? chain->after : chain->before;
    const bool wraps = crn_node_at(chains->package, chain->linkage->routes, end) != CRN_NONE;
    for (uint32_t steps = 0, at = link->position; steps < chain->count; steps++) {
        if (has_known_type(chains, crn_package_index(chains->package, chain->nodes[at].target)))
            return chain->nodes[at];
        if (!wraps && at == (goes_forward ? chain->count - 1 : 0))
            break;
        at = (goes_forward ? at + 1 : at + chain->count - 1) % chain->count;
    }
    return wraps ? (crn_ref){CRN_REF_NULL, 0, {NULL, 0}} : end;
}

static const crn_field_plan *field_of_pointer(const chain_finder *finder, const crn_shape *shape) {
    const size_t address = crn_map_get(&finder->fields, (uintptr_t)shape);
    return address == CRN_ABSENT ? NULL : crn_pointer_of(address);
}

static const crn_shape *shape_of_link(const chain_finder *finder, uint32_t field) {
    const crn_type *type = &finder->chains->package->schema->types[finder->survey.type];
    return field == CRN_NONE ? NULL : type->fields[field].shape;
}

static uint32_t node_after(const chain_finder *finder, uint32_t node) {
    return crn_node_at(finder->chains->package, finder->survey.routes, finder->forward[node]);
}

/* Lists the chain from `start` on, if it has an unknown object. */
static bool trace_chain(chain_finder *finder, uint32_t start) {
    crn_chains *chains = finder->chains;
    crn_chain chain = {.linkage = finder->linkage, .is_ring = finder->places[start].has_predecessor};
    bool has_unknown = false;
    for (uint32_t at = start; at != CRN_NONE && !finder->places[at].is_placed; at = node_after(finder, at)) {
        finder->places[at].is_placed = true;
        finder->places[at].is_in_ring = chain.is_ring;
        finder->places[at].position = chain.count++;
        has_unknown |= !has_known_type(chains, at);
        chain.after = finder->forward[at];
    }
    if (!has_unknown)
        return true;
    chain.nodes = CRN_NEW(&chains->arena, crn_ref, chain.count);
    if (finder->backward)
        chain.before = finder->backward[start];
    for (uint32_t i = 0, at = start; chain.nodes && i < chain.count; i++, at = node_after(finder, at)) {
        chain.nodes[i] = finder->places[at].ref;
        finder->places[at].chain = (uint32_t)CRN_LENGTH(&chains->list, crn_chain);
    }
    crn_put(&chains->list, &chain, sizeof chain);
    return (chain.nodes && !chains->list.failed) || crn_fail_memory(finder->error);
}

static const crn_node_pointer *pointers_end(const chain_finder *finder) {
    const crn_buffer *pointers = &finder->survey.pointers;
    return CRN_ITEMS(pointers, crn_node_pointer) + CRN_LENGTH(pointers, crn_node_pointer);
}

static const crn_node_pointer *pointers_begin(const chain_finder *finder) {
    return CRN_ITEMS(&finder->survey.pointers, crn_node_pointer);
}

/* A pointer of another type may lead to some other part of the same object. */
static bool leads_to_the_node(const chain_finder *finder, const crn_node_pointer *pointer) {
    const crn_schema *schema = finder->chains->package->schema;
    const uint32_t linked = shape_of_link(finder, finder->linkage->forward)->detail;
    if (!pointer->ref.text.data)
        return crn_schema_is_a(schema, finder->chains->package->objects[pointer->target].type, linked);
    return !pointer->shape ||
           (pointer->shape->detail != CRN_NONE && crn_schema_is_a(schema, pointer->shape->detail, linked));
}

static bool trace_chains(chain_finder *finder) {
    const crn_package *package = finder->chains->package;
    for (uint32_t i = 0; i < package->object_count; i++)
        finder->places[i] =
            (node_place){.ref = {CRN_REF_LOCAL, package->objects[i].serial, {NULL, 0}}, .chain = CRN_NONE};
    for (const crn_node_pointer *pointer = pointers_begin(finder); pointer != pointers_end(finder); pointer++)
        if (leads_to_the_node(finder, pointer))
            finder->places[pointer->target].ref = pointer->ref;
    for (uint32_t i = 0; i < package->object_count; i++) {
        finder->places[i].has_successor = node_after(finder, i) != CRN_NONE;
        if (finder->places[i].has_successor)
            finder->places[node_after(finder, i)].has_predecessor = true;
    }
    for (int rings = 0; rings < 2; rings++)
        for (uint32_t i = 0; i < package->object_count; i++)
            if (crn_node_at(package, finder->survey.routes, finder->places[i].ref) == i &&
                finder->places[i].has_predecessor == rings && !trace_chain(finder, i))
                return false;
    return true;
}

static uint64_t property_of_pointer(const crn_node_pointer *pointer) {
    return pointer->shape ? (uint64_t)(uintptr_t)pointer->shape : (uint64_t)pointer->owner << 1 | 1;
}

static unsigned signs_of(const chain_finder *finder, const crn_node_pointer *pointer) {
    const size_t signs = crn_map_get(&finder->signs, property_of_pointer(pointer));
    return signs == CRN_ABSENT ? 0 : (unsigned)signs;
}

static bool gather_signs(chain_finder *finder) {
    crn_map_clear(&finder->signs);
    for (const crn_node_pointer *pointer = pointers_begin(finder); pointer != pointers_end(finder);
         pointer++) {
        const node_place *place = &finder->places[pointer->target];
        unsigned signs = signs_of(finder, pointer);
        signs |= place->has_successor ? LEADS_A_LIST | MISSES_AN_END : 0U;
        signs |= place->has_predecessor && !place->is_in_ring ? MISSES_A_START : 0U;
        if (!crn_map_put(&finder->signs, property_of_pointer(pointer), signs))
            return crn_fail_memory(finder->error);
    }
    return true;
}

static const char *name_of_pointer(chain_finder *finder, const crn_node_pointer *pointer) {
    const crn_package *package = finder->chains->package;
    if (!pointer->shape) {
        const char *copy = crn_arena_text(finder->survey.arena, package->roots[pointer->owner].name);
        return copy || crn_fail_memory(finder->error) ? copy : "";
    }
    const crn_type *owner = &package->schema->types[package->objects[pointer->owner].type];
    const bool is_global = owner->field_count == 1 && strcmp(owner->fields[0].name, "value") == 0;
    return is_global ? owner->name : field_of_pointer(finder, pointer->shape)->field->name;
}

static bool is_some_link(const chain_finder *finder, const crn_shape *shape) {
    for (size_t i = 0; shape && i < finder->linkage_count; i++)
        if (shape == shape_of_link(finder, finder->linkages[i].forward) ||
            shape == shape_of_link(finder, finder->linkages[i].backward))
            return true;
    return false;
}

static bool is_owned_by_node(const chain_finder *finder, const crn_node_pointer *pointer) {
    return pointer->shape &&
           finder->survey.routes[finder->chains->package->objects[pointer->owner].type] <= CRN_IS_THE_NODE;
}

/* In rising order of likelihood. */
typedef enum head_rank {
    NO_HEAD,
    HEAD_IN_A_NODE, /* such as a bag's contents */
    HEAD_ELSEWHERE,
    HEAD_BY_NAME,
    HEAD_IN_A_SENTINEL,
    HEAD_RANK_COUNT
} head_rank;

static head_rank rank_as_head(chain_finder *finder, const crn_node_pointer *pointer) {
    if (pointer->shape == shape_of_link(finder, finder->linkage->forward) &&
        !is_owned_by_node(finder, pointer))
        return HEAD_IN_A_SENTINEL;
    const unsigned signs = signs_of(finder, pointer);
    if (is_some_link(finder, pointer->shape) || signs & MISSES_A_START)
        return NO_HEAD;
    const char *name = name_of_pointer(finder, pointer);
    if (crn_is_name_of_head(name))
        return HEAD_BY_NAME;
    if (pointer->shape && (pointer->shape->kind != CRN_REF || !(signs & LEADS_A_LIST)))
        return NO_HEAD;
    if (crn_is_name_of_tail(name))
        return NO_HEAD;
    return is_owned_by_node(finder, pointer) ? HEAD_IN_A_NODE : HEAD_ELSEWHERE;
}

static bool is_tail(chain_finder *finder, const crn_node_pointer *pointer) {
    if (is_some_link(finder, pointer->shape))
        return pointer->shape == shape_of_link(finder, finder->linkage->backward);
    return !(signs_of(finder, pointer) & MISSES_AN_END) && !is_owned_by_node(finder, pointer) &&
           crn_is_name_of_tail(name_of_pointer(finder, pointer));
}

static bool add_link(chain_finder *finder, const crn_node_pointer *pointer, crn_link_role role) {
    crn_chains *chains = finder->chains;
    const node_place *place = &finder->places[pointer->target];
    const crn_member *member = pointer->shape ? field_of_pointer(finder, pointer->shape)->member : NULL;
    const size_t index = CRN_LENGTH(&chains->links, crn_chain_link);
    crn_put(&chains->links, &(crn_chain_link){role, place->chain, place->position}, sizeof(crn_chain_link));
    return (!chains->links.failed &&
            crn_map_put(&chains->by_site, site_of_link(pointer->owner, member, pointer->target), index)) ||
           crn_fail_memory(finder->error);
}

/* The chain of a pointer's target, if the game knows the pointer and it has no role yet. */
static crn_chain *chain_without_link(const chain_finder *finder, const crn_node_pointer *pointer) {
    const crn_field_plan *field = pointer->shape ? field_of_pointer(finder, pointer->shape) : NULL;
    const uint32_t chain = finder->places[pointer->target].chain;
    if (chain == CRN_NONE || (pointer->shape && !(field && has_known_type(finder->chains, pointer->owner))) ||
        !leads_to_the_node(finder, pointer) ||
        crn_find_link(finder->chains, pointer->owner, field ? field->member : NULL, pointer->target))
        return NULL;
    return &CRN_ITEMS(&finder->chains->list, crn_chain)[chain];
}

static bool assign_heads(chain_finder *finder, head_rank rank) {
    for (const crn_node_pointer *pointer = pointers_begin(finder); pointer != pointers_end(finder);
         pointer++) {
        crn_chain *chain = chain_without_link(finder, pointer);
        if (!chain || chain->has_head || rank_as_head(finder, pointer) != rank)
            continue;
        chain->has_head = true;
        chain->head_owner = pointer->shape ? pointer->owner : CRN_NONE;
        chain->head_root = pointer->shape ? CRN_NONE : pointer->owner;
        if (!add_link(finder, pointer, CRN_LINK_HEAD))
            return false;
    }
    return true;
}

static bool assign_roles(chain_finder *finder) {
    for (int rank = HEAD_RANK_COUNT - 1; rank > NO_HEAD; rank--)
        if (!assign_heads(finder, (head_rank)rank))
            return false;
    for (const crn_node_pointer *pointer = pointers_begin(finder); pointer != pointers_end(finder);
         pointer++) {
        const crn_chain *chain = chain_without_link(finder, pointer);
        const bool in_node = chain && is_owned_by_node(finder, pointer);
        bool added = true;
        if (in_node && pointer->shape == shape_of_link(finder, finder->linkage->forward))
            added = add_link(finder, pointer, CRN_LINK_FORWARD);
        else if (in_node && pointer->shape == shape_of_link(finder, finder->linkage->backward))
            added = add_link(finder, pointer, CRN_LINK_BACKWARD);
        else if (chain && chain->has_head && !chain->is_ring && is_tail(finder, pointer))
            added = add_link(finder, pointer, CRN_LINK_TAIL);
        if (!added)
            return false;
    }
    return true;
}

static bool follow_linkage(chain_finder *finder, const crn_linkage *linkage) {
    crn_link_survey *survey = &finder->survey;
    finder->linkage = linkage;
    finder->forward = crn_read_links(survey->arena, survey->document, survey->routes,
                                     shape_of_link(finder, linkage->forward));
    finder->backward = linkage->backward == CRN_NONE
                           ? NULL
                           : crn_read_links(survey->arena, survey->document, survey->routes,
                                            shape_of_link(finder, linkage->backward));
    finder->places = CRN_NEW(survey->arena, node_place, survey->document->package->object_count);
    if (!finder->places)
        return crn_fail_memory(finder->error);
    return finder->error->code == CAIRN_OK && trace_chains(finder) && gather_signs(finder) &&
           assign_roles(finder);
}

static bool has_unknown_node(const crn_chains *chains, const uint32_t *routes) {
    for (uint32_t i = 0; i < chains->package->object_count; i++)
        if (!has_known_type(chains, i) && routes[chains->package->objects[i].type] <= CRN_IS_THE_NODE)
            return true;
    return false;
}

static void find_chains_of_type(chain_finder *finder, crn_document *document, uint32_t type) {
    crn_chains *chains = finder->chains;
    const uint32_t *routes = crn_node_routes(&chains->arena, chains->package->schema, type);
    crn_linkage *linkages = CRN_NEW(&chains->arena, crn_linkage, CRN_MOST_LINKAGES);
    if (!routes || !linkages)
        (void)crn_fail_memory(finder->error);
    if (!routes || !linkages || !has_unknown_node(chains, routes))
        return;
    crn_arena passing = {.allocator = chains->arena.allocator};
    finder->survey = (crn_link_survey){document, &passing, type, routes, {.allocator = passing.allocator}, 0};
    finder->linkages = linkages;
    finder->linkage_count = 0;
    if (crn_survey_pointers(&finder->survey) && finder->survey.pointers.size)
        finder->linkage_count = crn_find_linkages(&finder->survey, linkages);
    for (size_t i = 0; i < finder->linkage_count && finder->error->code == CAIRN_OK; i++)
        if (field_of_pointer(finder, shape_of_link(finder, linkages[i].forward)))
            follow_linkage(finder, &linkages[i]);
    crn_buffer_free(&finder->survey.pointers);
    crn_arena_free(&passing);
    finder->survey.arena = NULL;
}

static void list_known_pointers(chain_finder *finder) {
    const crn_buffer *structs = &finder->chains->plan->structs;
    for (size_t i = 0; i < CRN_LENGTH(structs, crn_struct_plan *); i++) {
        const crn_struct_plan *pair = CRN_ITEMS(structs, crn_struct_plan *)[i];
        for (uint32_t f = 0; f < pair->file->field_count; f++) {
            const crn_shape *shape = crn_innermost(pair->file->fields[f].shape);
            if (pair->fields[f].member && crn_is_reference(shape->kind) &&
                !crn_map_put(&finder->fields, (uintptr_t)shape, (uintptr_t)&pair->fields[f]))
                (void)crn_fail_memory(finder->error);
        }
    }
}

bool crn_find_chains(crn_chains *chains, cairn_error *error) {
    const crn_schema *schema = chains->package->schema;
    const crn_map empty = {.allocator = chains->arena.allocator};
    chain_finder finder = {.chains = chains, .error = error, .fields = empty, .signs = empty};
    crn_document document;
    if (crn_document_view(&document, chains->package, error))
        list_known_pointers(&finder);
    for (uint32_t t = 0, tried = 0; t < schema->type_count && tried < MOST_CHAINED_TYPES; t++) {
        if (error->code != CAIRN_OK || !chains->plan->objects[t] || !crn_can_be_chained(schema, t))
            continue;
        find_chains_of_type(&finder, &document, t);
        tried++;
    }
    crn_document_close(&document);
    crn_map_free(&finder.fields);
    crn_map_free(&finder.signs);
    return error->code == CAIRN_OK;
}

crn_chains *crn_chains_create(const cairn_context *context, const crn_package *package, const crn_plan *plan,
                              cairn_error *error) {
    const cairn_allocator *allocator = &package->host->allocator;
    crn_chains *chains = crn_allocate(allocator, sizeof *chains);
    if (!chains)
        return (void)crn_fail_memory(error), NULL;
    *chains = (crn_chains){.package = package,
                           .plan = plan,
                           .list = {.allocator = allocator},
                           .links = {.allocator = allocator},
                           .by_site = {.allocator = allocator},
                           .arena = {.allocator = allocator}};
    if (!CRN_IS_INSTALLED(context, crn_find_chains) || CRN_FEATURE(context, crn_find_chains)(chains, error))
        return chains;
    crn_chains_destroy(chains);
    return NULL;
}

void crn_chains_destroy(crn_chains *chains) {
    if (!chains)
        return;
    const cairn_allocator *allocator = chains->arena.allocator;
    crn_buffer_free(&chains->list);
    crn_buffer_free(&chains->links);
    crn_map_free(&chains->by_site);
    crn_arena_free(&chains->arena);
    crn_release(allocator, chains);
}
