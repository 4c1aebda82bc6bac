#include "reflect/walk.h"

#include "base/error.h"
#include "reflect/describe.h"

const crn_class *crn_real_class(const crn_walk *walk, const crn_class *type, const void *object) {
    if (!type->real_type)
        return type;
    const crn_class *real = crn_find_class(walk->visitor.context, type->real_type(object));
    return real && crn_is_a(real, type) && crn_closure_type(walk->roots->closure, real) != CRN_NONE ? real
                                                                                                    : NULL;
}

static bool is_left_out(const crn_walk *walk, const uint8_t *address, const crn_class *type) {
    if (walk->stop_at && (crn_walk_mark(walk->stop_at, address) || crn_regions_find(walk->stop_at, address)))
        return true;
    const cairn_save_options *filter = walk->filter;
    return filter && filter->keep_object && !filter->keep_object(filter->user, type->function, address);
}

static bool add_object(crn_walk *walk, crn_identity *identity, const uint8_t *address, const crn_class *type,
                       unsigned flags) {
    crn_found *found = CRN_PUSH(&walk->objects, crn_found);
    if (!found)
        return crn_fail_memory(walk->visitor.error);
    *found = (crn_found){address, identity->serial, type->id, (uint16_t)flags};
    identity->walk = walk->identities->walk;
    identity->found_as = flags & CRN_FOUND_IMPORTED ? CRN_MARK_IMPORTED : type->id;
    return true;
}

/* Everything but the plain case: a new object of a simple type, or one already reached as the same type. */
static CRN_NOINLINE bool reach_carefully(crn_walk *walk, const uint8_t *address, const crn_class *type,
                                         bool is_root, unsigned flags) {
    cairn_context *context = walk->visitor.context;
    const crn_identity *mark = crn_walk_mark(walk, address);
    if (mark) {
        /* Of a struct and its first member, keep the outer one. */
        if (mark->found_as >= CRN_MOST_CLASSES ||
            crn_class_at(context, mark->found_as)->height > type->height ||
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
    return add_object(walk, identity, address, real ? real : type, flags | (real ? 0U : CRN_FOUND_UNSURE));
}

CRN_INLINE bool reach_oldest(crn_walk *walk) {
    const size_t at = walk->pending_first++ % CRN_PENDING_EDGES;
    const uint8_t *address = walk->pending[at].target;
    const crn_class *type = walk->pending[at].type;
    crn_identity *identity = crn_identity_slot(walk->identities, address);
    const bool reached = identity->walk == walk->identities->walk;
    if (reached && identity->found_as == type->id)
        return true;
    if (reached || type->real_type || walk->filter || walk->stop_at || walk->visitor.context->data.size)
        return reach_carefully(walk, address, type, false, 0);
    if (!identity->address && !(identity = crn_identity_put(walk->identities, address)))
        return crn_fail_memory(walk->visitor.error);
    return add_object(walk, identity, address, type, 0);
}

static bool follow(crn_visitor *visitor, const crn_node *node, const uint8_t *target, const crn_class *type,
                   const crn_frame *frame) {
    crn_walk *walk = (crn_walk *)visitor;
    if (CRN_UNLIKELY(node->form == CAIRN_I_FORM_DYNAMIC) &&
        (!type || crn_closure_type(walk->roots->closure, type) == CRN_NONE)) {
        crn_error_set(visitor->error, CAIRN_ERROR_POINTER, "it refers to %s%s that is not registered",
                      type ? "the type " : "a type", type ? type->options.name : "");
        return crn_fail_in_frame(visitor->context, frame, visitor->error);
    }
    crn_identity_prefetch(walk->identities, target);
    const size_t at = walk->pending_end++ % CRN_PENDING_EDGES;
    walk->pending[at].target = target;
    walk->pending[at].type = type;
    return walk->pending_end - walk->pending_first < CRN_PENDING_EDGES || reach_oldest(walk);
}

static bool add_roots(crn_walk *walk) {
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

static bool discover(crn_walk *walk) {
    const size_t lookahead = 8;
    crn_visitor *visitor = &walk->visitor;
    crn_identities_start_walk(walk->identities);
    crn_buffer_clear(&walk->objects);
    visitor->sequence = walk->exact ? crn_regions_add : NULL;
    if (!add_roots(walk))
        return false;
    for (walk->current = 0;; walk->current++) {
        while (walk->current == crn_walk_count(walk) && walk->pending_first != walk->pending_end)
            if (!reach_oldest(walk))
                return false;
        if (walk->current == crn_walk_count(walk))
            return true;
        if (walk->current + lookahead < crn_walk_count(walk))
            CRN_PREFETCH(crn_walk_at(walk, walk->current + lookahead)->address);
        const crn_found found = *crn_walk_at(walk, walk->current);
        visitor->interest =
            (found.flags & CRN_FOUND_IMPORTED ? 0U : CRN_FOLLOWS) | (walk->exact ? CRN_HAS_REGION : 0U);
        if (!crn_visit_struct(visitor, crn_class_at(visitor->context, found.class_id), found.address, NULL))
            return crn_fail_on_route(walk, found.address);
    }
}

static bool check_subtypes(const crn_walk *walk) {
    for (size_t i = 0; i < crn_walk_count(walk); i++) {
        const crn_found *found = crn_walk_at(walk, i);
        if ((found->flags & (CRN_FOUND_UNSURE | CRN_FOUND_IN_PLACE)) != CRN_FOUND_UNSURE)
            continue;
        cairn_context *context = walk->visitor.context;
        const crn_class *declared = crn_class_at(context, found->class_id);
        const cairn_type real = declared->real_type(found->address);
        cairn_error ignored;
        const crn_class *named = real ? crn_describe(context, real, crn_error_begin(NULL, &ignored)) : NULL;
        if (named)
            crn_error_set(walk->visitor.error, CAIRN_ERROR_POINTER,
                          "its type %s is not a known subtype of %s: it needs CAIRN_BASE, and CAIRN_SUBTYPE "
                          "or cairn_register",
                          named->options.name, declared->options.name);
        crn_error_set(walk->visitor.error, CAIRN_ERROR_POINTER, "it is an unknown subtype of %s",
                      declared->options.name);
        return crn_fail_on_route(walk, found->address);
    }
    return true;
}

static bool ask_filter(crn_walk *walk) {
    const cairn_save_options *filter = walk->filter;
    const crn_closure *closure = walk->roots->closure;
    if (!filter || !filter->keep_property)
        return true;
    const bool **left_out = CRN_NEW(&walk->arena, const bool *, crn_class_count(walk->visitor.context));
    for (uint32_t t = 0; left_out && t < closure->schema.type_count; t++) {
        const crn_class *type = crn_closure_class(closure, t);
        bool *members = CRN_NEW(&walk->arena, bool, type->member_count);
        if (!members)
            return false;
        for (uint32_t m = 0; type->function && m < type->member_count; m++)
            members[m] = !filter->keep_property(filter->user, type->function, type->members[m].options.name);
        left_out[type->id] = members;
    }
    return (walk->visitor.left_out = left_out) != NULL;
}

bool crn_walk_run(crn_walk *walk) {
    if (!crn_identities_reserve(walk->identities, 1) || !ask_filter(walk))
        return crn_fail_memory(walk->visitor.error);
    walk->exact |= walk->roots->closure->points_inside;
    if (!discover(walk))
        return false;
    if (!walk->exact && (!crn_objects_may_overlap(walk, &walk->exact) || (walk->exact && !discover(walk))))
        return false;
    return (!walk->exact || crn_regions_settle(walk)) && check_subtypes(walk);
}

void crn_walk_init(crn_walk *walk, cairn_context *context, const crn_roots *roots, bool remember,
                   cairn_error *error) {
    const cairn_allocator *allocator = &context->host.allocator;
    *walk = (crn_walk){.visitor = {.context = context, .error = error, .pointer = follow},
                       .roots = roots,
                       .own = crn_identities_empty(allocator),
                       .objects = crn_borrow_scratch(context, CRN_SCRATCH_OBJECTS),
                       .regions = {.allocator = allocator},
                       .arena = {.allocator = allocator}};
    walk->identities = remember ? &context->identities : &walk->own;
}

void crn_walk_free(crn_walk *walk) {
    crn_identities_free(&walk->own);
    crn_return_scratch(walk->visitor.context, CRN_SCRATCH_OBJECTS, &walk->objects);
    crn_buffer_free(&walk->regions);
    crn_arena_free(&walk->arena);
}
