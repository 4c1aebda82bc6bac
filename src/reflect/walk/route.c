/* Finds the way from a root to an object, for an error. The walk keeps no record of that, so this searches
 * the graph again. */
#include "base/error.h"
#include "reflect/walk/walk.h"

typedef struct stop {
    const uint8_t *address;
    const crn_class *type;
    size_t parent; /* a stop, or CRN_ABSENT for a root */
    size_t root;
    size_t distance;
} stop;

typedef struct search {
    crn_visitor visitor;
    const crn_walk *walk;
    crn_buffer stops;
    crn_map seen;
    size_t current;
    const uint8_t *wanted;
} search;

static stop *stop_at(const search *route, size_t index) {
    return &CRN_ITEMS(&route->stops, stop)[index];
}

static bool add_stop(search *route, stop next) {
    if (crn_map_get(&route->seen, (uintptr_t)next.address) != CRN_ABSENT)
        return true;
    const size_t index = CRN_LENGTH(&route->stops, stop);
    crn_put(&route->stops, &next, sizeof next);
    return !route->stops.failed && crn_map_put(&route->seen, (uintptr_t)next.address, index);
}

static void visit_stop(search *route, size_t index) {
    const stop at = *stop_at(route, index);
    route->visitor.avoids_callbacks = route->walk->exact && crn_may_need_scope(route->walk, at.type);
    crn_visit_struct(&route->visitor, at.type, at.address, NULL);
}

static bool see_pointer(crn_visitor *visitor, const crn_node *node, const uint8_t *target,
                        const crn_class *type, const crn_frame *frame) {
    (void)node;
    (void)frame;
    search *route = (search *)visitor;
    const crn_identity *mark = crn_walk_mark(route->walk, target);
    if (!type || (mark && mark->found_as >= CRN_MOST_CLASSES))
        return true;
    const stop *parent = stop_at(route, route->current);
    type = mark ? crn_class_at(visitor->context, mark->found_as) : type;
    return add_stop(route, (stop){target, type, route->current, parent->root, parent->distance + 1});
}

static bool name_step(crn_visitor *visitor, const crn_node *node, const uint8_t *target,
                      const crn_class *type, const crn_frame *frame) {
    (void)node;
    (void)type;
    const search *route = (search *)visitor;
    return target != route->wanted || crn_fail_in_frame(visitor->context, frame, route->walk->visitor.error);
}

static void name_route(search *route, size_t last) {
    const size_t shown = 100; /* steps at each end: more than an error has room for */
    const size_t length = stop_at(route, last)->distance;
    route->visitor.pointer = name_step;
    for (const stop *child = stop_at(route, last); child->parent != CRN_ABSENT;
         child = stop_at(route, child->parent)) {
        route->wanted = child->address;
        if (child->distance < shown || length - child->distance < shown)
            visit_stop(route, child->parent);
    }
    crn_error_prepend_path(route->walk->visitor.error, "%s",
                           crn_root_at(route->walk->roots, stop_at(route, last)->root)->name);
}

bool crn_fail_on_route(const crn_walk *walk, const void *object) {
    if (walk->visitor.error->code == CAIRN_ERROR_MEMORY)
        return false;
    cairn_context *context = walk->visitor.context;
    cairn_error ignored;
    search route = {.visitor = {.context = context,
                                .error = crn_error_clear(&ignored),
                                .interest = CRN_FOLLOWS,
                                .left_out = walk->visitor.left_out,
                                .pointer = see_pointer},
                    .walk = walk,
                    .stops = {.allocator = &context->host.allocator},
                    .seen = {.allocator = &context->host.allocator}};
    for (size_t i = 0; i < crn_root_count(walk->roots); i++) {
        const crn_live_root *root = crn_root_at(walk->roots, i);
        const uint8_t *address = root->in_place ? root->address : crn_load_pointer(root->address);
        const crn_class *real = address && !root->in_place ? crn_real_class(walk, root->type, address) : NULL;
        if (address)
            add_stop(&route, (stop){address, real ? real : root->type, CRN_ABSENT, i, 0});
    }
    for (; crn_map_get(&route.seen, (uintptr_t)object) == CRN_ABSENT &&
           route.current < CRN_LENGTH(&route.stops, stop);
         route.current++)
        visit_stop(&route, route.current);
    if (crn_map_get(&route.seen, (uintptr_t)object) != CRN_ABSENT)
        name_route(&route, crn_map_get(&route.seen, (uintptr_t)object));
    crn_buffer_free(&route.stops);
    crn_map_free(&route.seen);
    return false;
}
