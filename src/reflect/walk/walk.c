#include "reflect/walk/walk.h"

#include "base/error.h"
#include "reflect/walk/prefetch.h"

#define CRN_CACHED_IDENTITIES 4096

static bool is_left_out(const crn_walk *walk, const uint8_t *address, const crn_class *type) {
    if (walk->stop_at && (crn_walk_mark(walk->stop_at, address) || crn_regions_find(walk->stop_at, address)))
        return true;
    const cairn_save_options *filter = walk->filter;
    return filter && filter->keep_object && !filter->keep_object(filter->user, type->function, address);
}

CRN_INLINE bool add_object(crn_walk *walk, crn_identity *identity, const uint8_t *address,
                           const crn_class *type, unsigned flags) {
    crn_found *found = CRN_PUSH(&walk->objects, crn_found);
    if (!found)
        return crn_fail_memory(walk->visitor.error);
    *found = (crn_found){address, identity->serial, type->id, (uint16_t)flags};
    identity->walk = walk->identities->walk;
    identity->found_as = flags & CRN_FOUND_IMPORTED ? CRN_MARK_IMPORTED : type->id;
    return true;
}

/* Of a struct and its first member, the outer one is kept. The order is total, so that two unrelated types
 * cannot take turns at one address for ever. */
static bool outranks(const crn_class *a, const crn_class *b) {
    if (a->height != b->height)
        return a->height > b->height;
    if (a->size != b->size)
        return a->size > b->size;
    return a->id < b->id;
}

/* Everything but the plain case: a new object, or one already reached as that type or a subtype. */
static CRN_NOINLINE bool reach_carefully(crn_walk *walk, const uint8_t *address, const crn_class *type,
                                         bool is_root, unsigned flags) {
    cairn_context *context = walk->visitor.context;
    const crn_identity *mark = crn_walk_mark(walk, address);
    if (mark) {
        if (mark->found_as >= CRN_MOST_CLASSES || outranks(crn_class_at(context, mark->found_as), type) ||
            (mark->found_as == type->id && !flags))
            return true;
        if (mark->found_as == type->id) {
            for (size_t i = 0; i < crn_walk_count(walk); i++)
                crn_walk_at(walk, i)->flags |= crn_walk_at(walk, i)->address == address ? (uint16_t)flags : 0;
            return true;
        }
    }
    const crn_class *real = flags & CRN_FOUND_IN_PLACE ? type : crn_real_class(walk, type, address);
    const bool imported = crn_datum_at(context, address) != NULL;
    const bool left_out = !imported && !is_root && is_left_out(walk, address, real ? real : type);
    crn_identity *identity = crn_identity_put(walk->identities, address);
    if (!identity)
        return crn_fail_memory(walk->visitor.error);
    if (imported || left_out) {
        identity->walk = walk->identities->walk;
        identity->found_as = imported ? CRN_MARK_IMPORTED : CRN_MARK_LEFT_OUT;
        return true;
    }
    walk->has_unsure |= !real;
    return add_object(walk, identity, address, real ? real : type, flags | (real ? 0U : CRN_FOUND_UNSURE));
}

static bool is_reached_as_subtype(const crn_walk *walk, const crn_identity *identity, const crn_class *type) {
    return identity->walk == walk->identities->walk && identity->found_as < CRN_MOST_CLASSES &&
           crn_is_a(crn_class_at(walk->visitor.context, identity->found_as), type);
}

CRN_INLINE bool reach(crn_walk *walk, const uint8_t *address, const crn_class *type) {
    crn_identity *identity = crn_identity_slot(walk->identities, address);
    const bool reached = identity->walk == walk->identities->walk;
    if (reached && identity->found_as == type->id)
        return true;
    if (reached || walk->picks_objects)
        return is_reached_as_subtype(walk, identity, type) || reach_carefully(walk, address, type, false, 0);
    const crn_class *real = crn_real_class(walk, type, address);
    if (!real)
        return reach_carefully(walk, address, type, false, 0);
    /* The game's callback may have changed the table. */
    if (type->real_type)
        identity = crn_identity_slot(walk->identities, address);
    if (!identity->address && !(identity = crn_identity_put(walk->identities, address)))
        return crn_fail_memory(walk->visitor.error);
    return add_object(walk, identity, address, real, 0);
}

CRN_INLINE bool reach_oldest(crn_walk *walk) {
    const size_t at = walk->pending_first++ % CRN_PENDING_EDGES;
    return reach(walk, walk->pending[at].target, walk->pending[at].type);
}

CRN_INLINE bool enqueue_edge(crn_walk *walk, const uint8_t *target, const crn_class *type) {
    /* A small table is in the cache already. It never shrinks, so references keep their order. */
    if (CRN_CAN_PREFETCH && walk->identities->capacity > CRN_CACHED_IDENTITIES) {
        crn_identity_prefetch(walk->identities, target);
        const size_t newest = walk->pending_end++ % CRN_PENDING_EDGES;
        walk->pending[newest].target = target;
        walk->pending[newest].type = type;
        if (walk->pending_end - walk->pending_first < CRN_PENDING_EDGES)
            return true;
        const size_t oldest = walk->pending_first++ % CRN_PENDING_EDGES;
        target = walk->pending[oldest].target;
        type = walk->pending[oldest].type;
    }
    return reach(walk, target, type);
}

bool crn_follow_edge(crn_visitor *visitor, const crn_node *node, const uint8_t *target, const crn_class *type,
                     const crn_frame *frame) {
    crn_walk *walk = (crn_walk *)visitor;
    if (CRN_UNLIKELY(node->form == CAIRN_I_FORM_DYNAMIC) &&
        (!type || crn_closure_type(walk->roots->closure, type) == CRN_NONE)) {
        crn_error_set(visitor->error, CAIRN_ERROR_POINTER, "it refers to %s%s that is not registered",
                      type ? "the type " : "a type", type ? type->options.name : "");
        return crn_fail_in_frame(visitor->context, frame, visitor->error);
    }
    return enqueue_edge(walk, target, type);
}

bool crn_follow_managed_edge(crn_walk *walk, const crn_node *node, const uint8_t *value) {
    const cairn_container_access *vector = node->container;
    const crn_node *owner = vector ? node->element : node;
    size_t left = vector ? vector->length(value) : 1;
    for (const uint8_t *at = vector && left ? vector->data(value) : value; left; left--, at += owner->size) {
        const crn_pointee pointee = crn_pointee_of(walk->visitor.context, owner, at);
        if (pointee.object && !enqueue_edge(walk, pointee.object, pointee.type))
            return false;
    }
    return true;
}

/* Clears `*followed` at a list whose length makes no sense. */
CRN_INLINE bool follow_edges(crn_walk *walk, const crn_class *type, const uint8_t *value, bool *followed) {
    if (crn_is_vacant(type, value))
        return true;
    for (const crn_edge *edge = type->edges.refs.first; edge != type->edges.refs.end; edge++) {
        if (edge->managed) {
            if (!CRN_FEATURE(walk->visitor.context, crn_follow_managed_edge)(walk, edge->managed,
                                                                             value + edge->offset))
                return false;
            continue;
        }
        const uint8_t *pointer = crn_load_pointer(value + edge->offset);
        if (!edge->length) {
            if (pointer && !enqueue_edge(walk, pointer, edge->target))
                return false;
            continue;
        }
        size_t count;
        if (CRN_UNLIKELY(!crn_edge_length(edge, value, &count))) {
            *followed = false;
            return true;
        }
        for (size_t i = 0; i < count; i++) {
            const uint8_t *target = crn_load_pointer(pointer + i * sizeof(void *));
            if (target && !enqueue_edge(walk, target, edge->target))
                return false;
        }
    }
    return true;
}

/* Most cells of a grid have no refs. Returns the first from `index` on that may have one. */
CRN_INLINE size_t skip_null_edges(const crn_class *type, const uint8_t *first, size_t index, size_t count) {
    const size_t size = type->size;
    for (const uint8_t *value = first + index * size; index < count; index++, value += size) {
        uintptr_t any = 0;
        CRN_PREFETCH(crn_pointer_of((uintptr_t)value + CRN_BYTES_AHEAD));
        for (const crn_edge *edge = type->edges.refs.first; edge != type->edges.refs.end; edge++)
            any |= edge->managed || edge->length ? 1 : (uintptr_t)crn_load_pointer(value + edge->offset);
        if (any)
            break;
    }
    return index;
}

bool crn_follow_edges_of_run(crn_visitor *visitor, const crn_class *type, const uint8_t *first,
                             size_t *count) {
    if (!(visitor->interest & CRN_FOLLOWS))
        return true;
    for (size_t i = 0; (i = skip_null_edges(type, first, i, *count)) < *count; i++) {
        bool followed = true;
        if (!follow_edges((crn_walk *)visitor, type, first + i * type->size, &followed))
            return false;
        if (!followed) {
            *count = i;
            break;
        }
    }
    return true;
}

static bool reach_roots(crn_walk *walk) {
    const cairn_context *context = walk->visitor.context;
    for (size_t i = 0; walk->exact && i < CRN_LENGTH(&context->data, crn_datum *); i++) {
        const crn_datum *datum = crn_datum_of(context, i);
        crn_identity *identity = crn_identity_put(walk->identities, datum->address);
        if (!identity || !add_object(walk, identity, datum->address, datum->type, CRN_FOUND_IMPORTED))
            return crn_fail_memory(walk->visitor.error);
    }
    for (size_t i = 0; i < crn_root_count(walk->roots); i++) {
        const crn_live_root *root = crn_root_at(walk->roots, i);
        const uint8_t *address = root->in_place ? root->address : crn_load_pointer(root->address);
        if (address && !reach_carefully(walk, address, root->type, root->in_place || !walk->stop_at,
                                        root->in_place ? CRN_FOUND_IN_PLACE : 0U))
            return false;
    }
    return true;
}

static bool visit_current_by_members(crn_walk *walk) {
    crn_visitor *visitor = &walk->visitor;
    const crn_found found = *crn_walk_at(walk, walk->current);
    const crn_class *type = crn_class_at(visitor->context, found.class_id);
    const unsigned interest = visitor->interest;
    if (found.flags & CRN_FOUND_IMPORTED)
        visitor->interest &= ~(unsigned)CRN_FOLLOWS;
    visitor->avoids_callbacks = walk->exact && crn_may_need_scope(walk, type);
    if (!crn_visit_struct(visitor, type, found.address, NULL))
        return crn_fail_on_route(walk, found.address);
    visitor->interest = interest;
    if (CRN_UNLIKELY(visitor->avoided)) {
        crn_walk_at(walk, walk->current)->flags |= CRN_FOUND_UNFINISHED;
        walk->has_unfinished = true;
        visitor->avoided = false;
    }
    return true;
}

CRN_INLINE bool visit_current(crn_walk *walk) {
    const crn_found found = *crn_walk_at(walk, walk->current);
    const crn_class *type = crn_class_at(walk->visitor.context, found.class_id);
    if (CRN_UNLIKELY(found.flags & CRN_FOUND_IMPORTED || !crn_edges_suffice(&walk->visitor, type)))
        return visit_current_by_members(walk);
    bool followed = true;
    return follow_edges(walk, type, found.address, &followed) && (followed || visit_current_by_members(walk));
}

static bool visit_from(crn_walk *walk, size_t first) {
    for (walk->current = first;; walk->current++) {
        while (CRN_CAN_PREFETCH && walk->current == crn_walk_count(walk) &&
               walk->pending_first != walk->pending_end)
            if (!reach_oldest(walk))
                return false;
        if (walk->current == crn_walk_count(walk))
            return true;
        if (walk->current < crn_end_of_prefetching(walk)) {
            crn_prefetch_object(walk, crn_walk_at(walk, walk->current + CRN_FAR_AHEAD));
            if (crn_walk_count(walk) > CRN_SCATTERED_OBJECTS)
                crn_prefetch_members(walk, crn_walk_at(walk, walk->current + CRN_NEAR_AHEAD), false);
        }
        if (!visit_current(walk))
            return false;
    }
}

/* An unfinished object that is inside something has been visited as a part of that. Of the others, those of
 * one class are finished in each round, since they may lead to what holds the rest. No class comes twice. */
static bool finish_objects(crn_walk *walk) {
    walk->stands_alone = CRN_NEW(&walk->arena, bool, crn_class_count(walk->visitor.context));
    if (!walk->stands_alone)
        return crn_fail_memory(walk->visitor.error);
    while (walk->has_unfinished) {
        const size_t count = crn_walk_count(walk);
        bool chosen = false;
        walk->has_unfinished = false;
        if (!crn_regions_flag_inside(walk))
            return false;
        for (walk->current = 0; walk->current < count; walk->current++) {
            crn_found *found = crn_walk_at(walk, walk->current);
            if ((found->flags & (CRN_FOUND_UNFINISHED | CRN_FOUND_INSIDE)) != CRN_FOUND_UNFINISHED)
                continue;
            walk->stands_alone[found->class_id] |= !chosen;
            chosen = true;
            if (!walk->stands_alone[found->class_id]) {
                walk->has_unfinished = true;
                continue;
            }
            found->flags ^= CRN_FOUND_UNFINISHED;
            if (!visit_current_by_members(walk))
                return false;
        }
        if (!visit_from(walk, count))
            return false;
    }
    return true;
}

static bool discover(crn_walk *walk) {
    crn_identities_start_walk(walk->identities);
    crn_buffer_clear(&walk->objects);
    walk->visitor.interest = CRN_FOLLOWS | (walk->exact ? CRN_HAS_REGION : 0U);
    walk->visitor.sequence = walk->exact ? CRN_FEATURE(walk->visitor.context, crn_regions_add) : NULL;
    return reach_roots(walk) && visit_from(walk, 0) && (!walk->has_unfinished || finish_objects(walk));
}

bool crn_walk_run(crn_walk *walk) {
    /* Only now are the roots sure to have been described. */
    walk->visitor.pointer = CRN_FEATURE(walk->visitor.context, crn_follow_edge);
    walk->visitor.edges = CRN_FEATURE(walk->visitor.context, crn_follow_edges_of_run);
    if (!crn_identities_reserve(walk->identities, 1))
        return crn_fail_memory(walk->visitor.error);
    if (walk->filter && walk->filter->keep_property && !crn_ask_filter(walk))
        return false;
    walk->picks_objects = walk->filter || walk->stop_at || walk->visitor.context->data.size;
    const bool expects_overlap = walk->roots->closure->points_inside && !walk->exact;
    walk->exact |= expects_overlap;
    if (!discover(walk))
        return false;
    if (!walk->exact && (!crn_objects_may_overlap(walk, &walk->exact) || (walk->exact && !discover(walk))))
        return false;
    const crn_region_choice choice = expects_overlap ? CRN_REGIONS_THAT_NEST : CRN_ALL_REGIONS;
    return (!walk->exact || crn_regions_finish(walk, choice)) && crn_check_subtypes(walk);
}

void crn_prefetch_to_encode(const crn_walk *walk, const crn_found *found) {
    crn_prefetch_object(walk, found + CRN_FAR_AHEAD);
    if (crn_walk_count(walk) > CRN_SCATTERED_OBJECTS) {
        crn_prefetch_members(walk, found + CRN_NEAR_AHEAD, true);
        crn_prefetch_elements(walk, found + CRN_JUST_AHEAD);
    }
}

void crn_walk_init(crn_walk *walk, cairn_context *context, const crn_roots *roots, bool remember,
                   cairn_error *error) {
    const cairn_allocator *allocator = &context->host.allocator;
    *walk = (crn_walk){.visitor = {.context = context, .error = error},
                       .roots = roots,
                       .own = crn_identities_empty(allocator),
                       .objects = crn_borrow_scratch(context, CRN_SCRATCH_OBJECTS),
                       .regions = {.allocator = allocator},
                       .arena = {.allocator = allocator}};
    walk->identities = remember ? &context->identities : &walk->own;
    crn_open_container_scope(context, &walk->containers);
}

void crn_walk_free(crn_walk *walk) {
    crn_close_container_scope(walk->visitor.context, &walk->containers);
    crn_identities_free(&walk->own);
    crn_return_scratch(walk->visitor.context, CRN_SCRATCH_OBJECTS, &walk->objects);
    crn_buffer_free(&walk->regions);
    crn_arena_free(&walk->arena);
}
