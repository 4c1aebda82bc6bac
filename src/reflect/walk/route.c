/* Finds the way from a root to an object, for an error. The walk keeps no record of that, so this searches
 * the graph again. */
#include <inttypes.h>

#include "base/error.h"
#include "reflect/walk/walk.h"

enum {
    LONGEST_ROUTE = 6,  /* in references; beyond it an object is named */
    LONGEST_PERIOD = 4, /* of steps that repeat, as through a list's cells */
    FEWEST_REPEATS = 3,
    LONGEST_PLACE = 80 /* in bytes, give or take a step */
};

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
    crn_buffer step;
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

/* A step is the path from one object to the next, such as ".next" or ".items[2]". */
static bool name_step(crn_visitor *visitor, const crn_node *node, const uint8_t *target,
                      const crn_class *type, const crn_frame *frame) {
    (void)node;
    (void)type;
    search *route = (search *)visitor;
    if (target != route->wanted)
        return true;
    crn_put_frame(&route->step, frame);
    return false;
}

/* The steps from the root to a stop. Equal steps share their text. NULL if out of memory. */
static const char **list_steps(search *route, size_t last, crn_arena *arena) {
    const char **steps = CRN_NEW(arena, const char *, stop_at(route, last)->distance + 1);
    crn_dictionary known = {.allocator = arena->allocator};
    route->visitor.pointer = name_step;
    for (const stop *child = stop_at(route, last); steps && child->parent != CRN_ABSENT;
         child = stop_at(route, child->parent)) {
        route->wanted = child->address;
        crn_buffer_clear(&route->step);
        visit_stop(route, child->parent);
        const size_t at = child->distance - 1;
        const size_t twin = crn_dictionary_get(&known, crn_buffer_span(&route->step));
        steps[at] = twin == CRN_ABSENT ? crn_arena_text(arena, crn_buffer_span(&route->step)) : steps[twin];
        if (!steps[at] || !crn_dictionary_put(&known, crn_span_of(steps[at]), at))
            steps = NULL;
    }
    crn_dictionary_free(&known);
    return steps;
}

/* Writes the steps from `first` that repeat, as "(.next x 500)", or else that one step. Returns how many. */
static size_t put_run(crn_buffer *out, const char *const *steps, size_t first, size_t count) {
    for (size_t period = 1; period <= LONGEST_PERIOD; period++) {
        size_t end = first + period;
        while (end < count && steps[end] == steps[end - period])
            end++;
        const size_t repeats = (end - first) / period;
        if (repeats < FEWEST_REPEATS)
            continue;
        crn_put_format(out, "(");
        for (size_t i = 0; i < period; i++)
            crn_put_format(out, "%s", steps[first + i]);
        crn_put_format(out, " x %zu)", repeats);
        return repeats * period;
    }
    crn_put_format(out, "%s", steps[first]);
    return 1;
}

/* Too deep for a path, so the path is the object's name, and the reason gains its place in brief. */
static void name_deep_object(const search *route, const stop *object, const char *const *steps) {
    const crn_walk *walk = route->walk;
    cairn_error *error = walk->visitor.error;
    const char *type = object->type->options.name;
    const crn_identity *mark = crn_walk_mark(walk, object->address);
    const crn_note *note = crn_note_find(walk->identities, object->address, object->type);
    if (note && note->name)
        crn_error_prepend_path(error, "%s", note->name);
    else if (mark && mark->serial)
        crn_error_prepend_path(error, "%s_%" PRIu32, type, mark->serial);
    else
        crn_error_prepend_path(error, "%s", type);

    crn_buffer place = {.allocator = route->stops.allocator};
    size_t done = 0;
    while (done < object->distance && place.size < LONGEST_PLACE)
        done += put_run(&place, steps, done, object->distance);
    crn_error_append_reason(error, "; this %s is at %s%s", type, crn_root_at(walk->roots, object->root)->name,
                            crn_buffer_text(&place));
    if (done < object->distance)
        crn_error_append_reason(error, " and %zu references further", object->distance - done);
    crn_buffer_free(&place);
}

static void name_route(search *route, size_t last) {
    const stop object = *stop_at(route, last);
    cairn_error *error = route->walk->visitor.error;
    crn_arena arena = {.allocator = route->stops.allocator};
    const char **steps = list_steps(route, last, &arena);
    if (steps && object.distance > LONGEST_ROUTE) {
        name_deep_object(route, &object, steps);
    } else if (steps) {
        for (size_t i = object.distance; i-- > 0;)
            crn_error_prepend_path(error, "%s", steps[i]);
        crn_error_prepend_path(error, "%s", crn_root_at(route->walk->roots, object.root)->name);
    }
    crn_arena_free(&arena);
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
                    .step = {.allocator = &context->host.allocator},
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
    crn_buffer_free(&route.step);
    crn_buffer_free(&route.stops);
    crn_map_free(&route.seen);
    return false;
}
