#include "package/evolve/writeback_chains.h"

#include "base/error.h"
#include "reflect/schema/matching.h"

/* A linkage in the terms of the new package. */
typedef struct crn_relinking {
    const crn_linkage *kept;
    uint32_t forward;
    uint32_t backward;      /* may be CRN_NONE */
    const uint32_t *routes; /* of the extended schema, in which the game's types have their own indices */
    const crn_ref *next;    /* by captured object */
    uint32_t *joined_to;    /* by captured object: one more than the number of the join that took it, or 0 */
    struct crn_relinking *other;
} crn_relinking;

typedef struct crn_join {
    bool is_done;
    crn_ref first; /* null unless the list has got unknown objects */
    crn_ref last;
} crn_join;

typedef struct new_link {
    const uint32_t *routes;
    uint32_t field;
    crn_dynamic leaf;
    size_t earlier; /* of the same object, or CRN_ABSENT */
} new_link;

/* A node of the new list. */
typedef struct joined_node {
    crn_ref ref;
    bool is_unknown;
} joined_node;

bool crn_open_chains(crn_writeback *job, crn_source *source) {
    if (!source->kept.has_lost_references)
        return true;
    source->chains = crn_chains_create(job->context, source->document.package, source->plan, job->error);
    if (source->chains)
        source->joins = CRN_NEW(&job->arena, crn_join, CRN_LENGTH(&source->chains->list, crn_chain));
    return source->chains && (source->joins || crn_fail_memory(job->error));
}

/* NULL after a failure, or if the game has no such list. */
static crn_relinking *relinking_of(crn_writeback *job, crn_source *source, const crn_linkage *kept) {
    for (crn_relinking *known = job->relinkings; known; known = known->other)
        if (known->kept == kept)
            return known;
    const crn_struct_plan *plan = source->plan->objects[kept->type];
    const uint32_t type = source->types[kept->type];
    const crn_member *backward = kept->backward == CRN_NONE ? NULL : plan->fields[kept->backward].member;
    crn_relinking *links = CRN_NEW(&job->arena, crn_relinking, 1);
    if (!links)
        return (void)crn_fail_memory(job->error), NULL;
    *links = (crn_relinking){.kept = kept,
                             .forward = (uint32_t)(plan->fields[kept->forward].member - plan->live->members),
                             .backward = backward ? (uint32_t)(backward - plan->live->members) : CRN_NONE,
                             .routes = crn_node_routes(&job->arena, &job->schema, type),
                             .joined_to = CRN_NEW(&job->arena, uint32_t, job->captured.package->object_count),
                             .other = job->relinkings};
    if (!links->routes || !links->joined_to)
        return (void)crn_fail_memory(job->error), NULL;
    const crn_shape *forward = job->captured.package->schema->types[type].fields[links->forward].shape;
    if (!crn_is_reference(forward->kind) || (backward && !crn_is_reference(backward->node->kind)))
        return NULL;
    links->next = crn_read_links(&job->arena, &job->captured, links->routes, forward);
    if (links->next)
        job->relinkings = links;
    return links->next ? links : NULL;
}

typedef struct list_joiner {
    crn_writeback *job;
    crn_source *source;
    const crn_chain *chain;
    crn_relinking *links;
    uint32_t number;
    crn_map followers; /* from a captured node to the position after its old one */
    crn_buffer nodes;  /* joined_node */
} list_joiner;

static uint32_t kept_node_at(const list_joiner *joiner, uint32_t position) {
    return crn_package_index(joiner->source->document.package, joiner->chain->nodes[position].target);
}

/* The captured object of the node at a position, or CRN_NONE if the game does not have it. */
static uint32_t survivor_at(const list_joiner *joiner, uint32_t position) {
    const crn_found *found = joiner->source->objects[kept_node_at(joiner, position)];
    return found ? crn_package_index(joiner->job->captured.package, found->serial) : CRN_NONE;
}

static uint32_t captured_node(const list_joiner *joiner, crn_ref ref) {
    return crn_node_at(joiner->job->captured.package, joiner->links->routes, ref);
}

static bool is_in_this_list(const list_joiner *joiner, uint32_t node) {
    return node != CRN_NONE && joiner->links->joined_to[node] == joiner->number;
}

/* Marks the game's list. False if another join has some of it. */
static bool claim_nodes(const list_joiner *joiner, crn_ref first) {
    uint32_t node = captured_node(joiner, first);
    for (; node != CRN_NONE && !joiner->links->joined_to[node];
         node = captured_node(joiner, joiner->links->next[node]))
        joiner->links->joined_to[node] = joiner->number;
    return node == CRN_NONE || is_in_this_list(joiner, node);
}

static void add_joined(list_joiner *joiner, crn_ref ref, bool is_unknown) {
    if (ref.kind != CRN_REF_NULL)
        crn_put(&joiner->nodes, &(joined_node){ref, is_unknown}, sizeof(joined_node));
}

/* Adds the unknown nodes from a position up to the next node that is still in the list. */
static void add_unknown_run(list_joiner *joiner, size_t start) {
    for (size_t at = start;
         at < joiner->chain->count && !is_in_this_list(joiner, survivor_at(joiner, (uint32_t)at)); at++)
        if (!joiner->source->kept.was_made[kept_node_at(joiner, (uint32_t)at)])
            add_joined(joiner, crn_write_back_ref(joiner->job, joiner->source, joiner->chain->nodes[at]),
                       true);
}

static bool list_joined_nodes(list_joiner *joiner, crn_ref first) {
    for (uint32_t at = 0; at < joiner->chain->count; at++)
        if (is_in_this_list(joiner, survivor_at(joiner, at)) &&
            !crn_map_put(&joiner->followers, survivor_at(joiner, at), (size_t)at + 1))
            return crn_fail_memory(joiner->job->error);
    add_unknown_run(joiner, 0);
    const uint32_t start = captured_node(joiner, first);
    crn_ref ref = first;
    for (uint32_t node = start, left = joiner->job->captured.package->object_count; node != CRN_NONE && left;
         left--) {
        add_joined(joiner, ref, false);
        add_unknown_run(joiner, crn_map_get(&joiner->followers, node));
        ref = joiner->links->next[node];
        node = captured_node(joiner, ref) == start ? CRN_NONE : captured_node(joiner, ref);
    }
    return !joiner->nodes.failed || crn_fail_memory(joiner->job->error);
}

static void set_new_link(const list_joiner *joiner, crn_ref node, uint32_t field, crn_ref ref) {
    crn_writeback *job = joiner->job;
    /* Only what lies beyond an end can be an import, and that is one of the source's. */
    const crn_package *kept = joiner->source->document.package;
    const bool is_import = ref.kind == CRN_REF_IMPORT;
    const crn_dynamic leaf = {.ref = ref,
                              .text = is_import && ref.target < kept->import_count ? kept->imports[ref.target]
                                                                                   : CRN_NO_NAME};
    const new_link link = {joiner->links->routes, field, leaf,
                           crn_map_get(&job->links_by_serial, node.target)};
    const size_t place = CRN_LENGTH(&job->new_links, new_link);
    if (field == CRN_NONE || (is_import && !leaf.text.data))
        return;
    crn_put(&job->new_links, &link, sizeof link);
    if (job->new_links.failed || !crn_map_put(&job->links_by_serial, node.target, place))
        (void)crn_fail_memory(job->error);
}

/* What one end of the list leads to: `other_end` if it did so before, or else what it led to. */
static crn_ref beyond_the_end(const list_joiner *joiner, crn_ref kept, crn_ref other_end) {
    if (crn_node_at(joiner->source->document.package, joiner->chain->linkage->routes, kept) != CRN_NONE)
        return other_end;
    return kept.kind == CRN_REF_LOCAL ? crn_write_back_ref(joiner->job, joiner->source, kept) : kept;
}

static void link_joined_nodes(const list_joiner *joiner, crn_join *join) {
    const joined_node *nodes = CRN_ITEMS(&joiner->nodes, joined_node);
    const size_t count = CRN_LENGTH(&joiner->nodes, joined_node);
    const joined_node *last = &nodes[count - 1];
    for (const joined_node *node = nodes; node != last; node++) {
        if (!node[0].is_unknown && !node[1].is_unknown)
            continue;
        set_new_link(joiner, node[0].ref, joiner->links->forward, node[1].ref);
        set_new_link(joiner, node[1].ref, joiner->links->backward, node[0].ref);
    }
    join->first = nodes->ref;
    join->last = last->ref;
    if (!nodes->is_unknown && !last->is_unknown)
        return;
    set_new_link(joiner, last->ref, joiner->links->forward,
                 beyond_the_end(joiner, joiner->chain->after, nodes->ref));
    set_new_link(joiner, nodes->ref, joiner->links->backward,
                 beyond_the_end(joiner, joiner->chain->before, last->ref));
}

static list_joiner joiner_of(crn_writeback *job, crn_source *source, uint32_t chain) {
    const cairn_allocator *allocator = job->arena.allocator;
    list_joiner joiner = {.job = job,
                          .source = source,
                          .chain = &CRN_ITEMS(&source->chains->list, crn_chain)[chain],
                          .number = chain + 1,
                          .followers = {.allocator = allocator},
                          .nodes = {.allocator = allocator}};
    joiner.links = relinking_of(job, source, joiner.chain->linkage);
    return joiner;
}

static void join_list(list_joiner *joiner, crn_ref first) {
    crn_join *join = &joiner->source->joins[joiner->number - 1];
    join->is_done = true;
    if (joiner->links && claim_nodes(joiner, first) && list_joined_nodes(joiner, first) && joiner->nodes.size)
        link_joined_nodes(joiner, join);
    crn_map_free(&joiner->followers);
    crn_buffer_free(&joiner->nodes);
}

crn_ref crn_relink(crn_writeback *job, crn_source *source, const crn_chain_link *link, crn_ref ref) {
    const crn_join *join = &source->joins[link->chain];
    if (link->role == CRN_LINK_HEAD && !join->is_done) {
        list_joiner joiner = joiner_of(job, source, link->chain);
        join_list(&joiner, ref);
    }
    if (join->first.kind == CRN_REF_NULL || link->role == CRN_LINK_FORWARD || link->role == CRN_LINK_BACKWARD)
        return ref;
    return link->role == CRN_LINK_HEAD ? join->first : join->last;
}

/* A ring starts at its oldest node, which is the most likely to be its sentinel. */
static crn_ref first_survivor(const list_joiner *joiner) {
    for (uint32_t at = 0; at < joiner->chain->count; at++) {
        const uint32_t node = survivor_at(joiner, at);
        if (node == CRN_NONE ||
            (joiner->chain->is_ring && captured_node(joiner, joiner->links->next[node]) == CRN_NONE))
            continue;
        crn_ref ref = joiner->chain->nodes[at];
        ref.target = joiner->job->captured.package->objects[node].serial;
        return ref;
    }
    return (crn_ref){CRN_REF_NULL, 0, {NULL, 0}};
}

void crn_join_headless(crn_writeback *job, crn_source *source) {
    for (uint32_t i = 0; i < CRN_LENGTH(&source->chains->list, crn_chain) && crn_model_ok(&job->model); i++) {
        if (CRN_ITEMS(&source->chains->list, crn_chain)[i].has_head)
            continue;
        list_joiner joiner = joiner_of(job, source, i);
        if (joiner.links && first_survivor(&joiner).kind != CRN_REF_NULL)
            join_list(&joiner, first_survivor(&joiner));
    }
}

static const crn_value *with_link(crn_writeback *job, uint32_t type, const crn_value *difference,
                                  const new_link *link) {
    const crn_shape shape = crn_struct_shape(type);
    const uint32_t route = link->routes[type];
    crn_value *copy = route <= CRN_IS_THE_NODE
                          ? crn_value_copy(&job->model, &shape, difference ? difference : &crn_zero, 1)
                          : NULL;
    if (!copy)
        return difference;
    crn_item item = {link->field, CRN_NO_NAME, NULL};
    if (route == CRN_IS_THE_NODE) {
        item.value = crn_leaf_new(&job->model, link->leaf);
    } else {
        item.index = route;
        item.value = with_link(job, job->schema.types[type].fields[route].shape->detail,
                               crn_value_at(copy, route), link);
    }
    crn_value_put(copy, item);
    return copy;
}

const crn_value *crn_with_new_links(crn_writeback *job, crn_object object, const crn_value *difference) {
    for (size_t place = crn_map_get(&job->links_by_serial, object.serial); place != CRN_ABSENT;) {
        const new_link *link = &CRN_ITEMS(&job->new_links, new_link)[place];
        difference = with_link(job, object.type, difference, link);
        place = link->earlier;
    }
    return difference;
}
