#include "reflect/memory/release.h"

#include "base/error.h"
#include "reflect/memory/clones.h"
#include "reflect/memory/made.h"
#include "reflect/walk/prefetch.h"

typedef struct lister {
    crn_visitor visitor;
    crn_buffer *made;
    crn_map seen;           /* the blocks in `made`, since two members may share one */
    crn_address_set *plain; /* may be NULL */
} lister;

static bool list_made(lister *all, const crn_node *node, const void *address) {
    crn_put(all->made, &(crn_made){crn_writable(address), node}, sizeof(crn_made));
    return !all->made->failed || crn_fail_memory(all->visitor.error);
}

static bool needs_only_release(const crn_node *node) {
    return !node->stb && (node->member || !node->target->options.destruct) &&
           !crn_allocator_of(node, NULL, false);
}

static CRN_NOINLINE bool list_with_node(lister *all, const crn_node *node, const void *block) {
    const uint64_t *word = all->plain ? crn_address_word(all->plain, (uintptr_t)block) : NULL;
    if (all->plain && !word)
        return crn_fail_memory(all->visitor.error);
    const bool is_listed_as_plain =
        word && (uintptr_t)block % CRN_ADDRESS_GRAIN == 0 && *word & crn_address_bit((uintptr_t)block);
    if (is_listed_as_plain || crn_map_get(&all->seen, (uintptr_t)block) != CRN_ABSENT)
        return true;
    return crn_map_put(&all->seen, (uintptr_t)block, 0) ? list_made(all, node, block)
                                                        : crn_fail_memory(all->visitor.error);
}

/* For an address that the set can hold. */
CRN_INLINE bool list_plain(lister *all, uintptr_t block) {
    if (CRN_UNLIKELY(all->seen.count) && crn_map_get(&all->seen, block) != CRN_ABSENT)
        return true;
    uint64_t *word = crn_address_word(all->plain, block);
    if (!word)
        return crn_fail_memory(all->visitor.error);
    *word |= crn_address_bit(block);
    return true;
}

CRN_INLINE bool list_once(lister *all, const crn_node *node, const void *block) {
    if (!block)
        return true;
    if (all->plain && (uintptr_t)block % CRN_ADDRESS_GRAIN == 0 && needs_only_release(node))
        return list_plain(all, (uintptr_t)block);
    return list_with_node(all, node, block);
}

static bool list_blocks_of_run(crn_visitor *visitor, const crn_class *type, const uint8_t *first,
                               size_t *count) {
    const crn_edge_list blocks = type->edges.blocks;
    const size_t offered = *count;
    const size_t size = type->size;
    for (size_t i = 0; i < offered; i++) {
        const uint8_t *value = first + i * size;
        CRN_PREFETCH(crn_pointer_of((uintptr_t)value + (offered > 1 ? CRN_BYTES_AHEAD : 0)));
        if (crn_is_vacant(type, value))
            continue;
        for (const crn_edge *edge = blocks.first; edge != blocks.end; edge++) {
            const uintptr_t block = (uintptr_t)crn_load_pointer(value + edge->offset);
            size_t length;
            if (block % CRN_ADDRESS_GRAIN || (edge->length && !crn_edge_length(edge, value, &length))) {
                *count = i;
                return true;
            }
            if (block && !list_plain((lister *)visitor, block))
                return false;
        }
    }
    return true;
}

bool crn_list_sequence(crn_visitor *visitor, const crn_view *view, const uint8_t *value,
                       const crn_frame *frame) {
    (void)frame;
    lister *all = (lister *)visitor;
    const crn_node *node = view->node;
    if (node->form == CAIRN_I_FORM_TRAILING || node->is_fallback)
        return true;
    if (node->form == CAIRN_I_FORM_ADAPTER)
        return !node->adapter->release || list_made(all, node, value);
    /* The rows of an existing array are not freed, but cleared of what is. */
    const bool is_cleared =
        node->form == CAIRN_I_FORM_TABLE_STATE || (node->exists && node->element->traits & CRN_MAY_DANGLE);
    for (size_t i = 0; is_cleared && i < view->count; i++)
        if (!list_made(all, node, crn_view_at(view, i)))
            return false;
    if (node->exists)
        return true;
    const size_t parts = node->layout == CAIRN_GRID_ROWS
                             ? view->height
                             : node->layout == CAIRN_GRID_ROWS_IN_BLOCK && view->height;
    if (!list_once(all, node, crn_load_pointer(value)))
        return false;
    for (size_t i = 0; i < parts; i++)
        if (!list_once(all, node, crn_load_pointer(view->handle + i * sizeof(void *))))
            return false;
    return true;
}

static bool list_leaf(crn_visitor *visitor, const crn_node *node, const uint8_t *value,
                      const crn_frame *frame) {
    lister *all = (lister *)visitor;
    if (node->form == CAIRN_I_FORM_CODEC)
        return !node->codec->release || crn_is_zero(value, node->size) || list_made(all, node, value);
    if (node->form == CAIRN_I_FORM_DYNAMIC) {
        cairn_value dynamic;
        memcpy(&dynamic, value, sizeof dynamic);
        return (dynamic.kind != CAIRN_VALUE_STRING && dynamic.kind != CAIRN_VALUE_BYTES) ||
               list_once(all, node, dynamic.as.text.data);
    }
    const char *text = (const char *)crn_load_pointer(value);
    const cairn_strings policy = node->member->options.strings;
    return policy == CAIRN_STRINGS_BORROWED || crn_is_map_key(frame) ||
           (policy == CAIRN_STRINGS_MIXED && text == crn_default_string(node)) || list_once(all, node, text);
}

static lister new_lister(cairn_context *context, crn_buffer *made, cairn_error *error) {
    return (lister){.visitor = {.context = context,
                                .error = error,
                                .interest = CRN_OWNS,
                                .sequence = CRN_FEATURE(context, crn_list_sequence),
                                .owner = list_leaf},
                    .made = made,
                    .seen = {.allocator = made->allocator}};
}

void crn_owned_open(crn_owned *owned, cairn_context *context) {
    crn_address_set_open(&owned->plain, crn_borrow_scratch(context, CRN_SCRATCH_OWNED));
    owned->made = (crn_buffer){.allocator = &context->host.allocator};
}

void crn_owned_close(crn_owned *owned, cairn_context *context) {
    crn_buffer pages = crn_address_set_close(&owned->plain);
    crn_return_scratch(context, CRN_SCRATCH_OWNED, &pages);
    crn_buffer_free(&owned->made);
}

CRN_INLINE bool list_blocks_of_object(lister *all, const crn_class *type, const uint8_t *object) {
    if (!(type->self.traits & CRN_OWNS))
        return true;
    size_t done = crn_edges_suffice(&all->visitor, type);
    if (done && !list_blocks_of_run(&all->visitor, type, object, &done))
        return false;
    return done || crn_visit_struct(&all->visitor, type, object, NULL);
}

bool crn_list_owned(const crn_walk *walk, crn_owned *owned) {
    lister all = new_lister(walk->visitor.context, &owned->made, walk->visitor.error);
    all.plain = &owned->plain;
    all.visitor.spares_clones_tables = walk->visitor.spares_clones_tables;
    all.visitor.edges = list_blocks_of_run;
    const size_t count = crn_walk_count(walk);
    bool listed = true;
    for (size_t i = 0; listed && i < count; i++) {
        const crn_found *found = crn_walk_at(walk, i);
        const crn_class *type = crn_found_class(walk, found);
        if (i + CRN_NEAR_AHEAD < count &&
            crn_found_class(walk, found + CRN_NEAR_AHEAD)->self.traits & CRN_OWNS)
            crn_prefetch_object(walk, found + CRN_NEAR_AHEAD);
        listed =
            (found->flags & CRN_FOUND_IN_PLACE || list_once(&all, &type->self, found->address)) &&
            (list_blocks_of_object(&all, type, found->address) || crn_fail_on_route(walk, found->address));
    }
    crn_map_free(&all.seen);
    return listed;
}

static void forget_walked(const crn_walk *walk) {
    crn_identities *identities = &walk->visitor.context->identities;
    const size_t count = crn_walk_count(walk);
    for (size_t i = 0; i < count; i++) {
        if (i + CRN_NEAR_AHEAD < count && identities->capacity)
            crn_identity_prefetch(identities, crn_walk_at(walk, i + CRN_NEAR_AHEAD)->address);
        crn_identities_forget(identities, crn_walk_at(walk, i)->address);
    }
}

void crn_release_listed(const crn_walk *walk, crn_owned *owned, const cairn_allocator *allocator) {
    cairn_context *context = walk->visitor.context;
    forget_walked(walk);
    crn_release_made(context, &owned->made, allocator, false);
    crn_address_set_release_each(&owned->plain, allocator);
    for (size_t i = 0; i < crn_walk_count(walk); i++) {
        const crn_found *found = crn_walk_at(walk, i);
        if (found->flags & CRN_FOUND_IN_PLACE)
            crn_copy_described(&crn_class_at(context, found->class_id)->self, crn_writable(found->address),
                               context->zeros);
    }
}

static bool check_freeable(const crn_roots *roots, cairn_error *error) {
    for (size_t i = 0; i < crn_root_count(roots); i++)
        if (crn_root_at(roots, i)->type->self.lifetime)
            return crn_fail(error, CAIRN_ERROR_ARGUMENT, "a %s is freed by its destructor",
                            crn_root_at(roots, i)->type->options.name);
    return true;
}

bool cairn_free(cairn_context *context, cairn_root roots, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    crn_roots opened = {0};
    crn_walk walk;
    crn_owned owned;
    crn_owned_open(&owned, context);
    /* The context's table most likely has the objects already, and they are about to leave it. */
    crn_walk_init(&walk, context, &opened, true, error);
    const bool has_clones = context->identities.has_clones;
    crn_walk tables;
    if (has_clones)
        crn_walk_init(&tables, context, &opened, false, error);
    const bool listed = crn_roots_open(context, roots, CRN_NAMES_IGNORED, &opened, error) &&
                        (!has_clones || crn_spare_tables(&walk, &tables)) && check_freeable(&opened, error) &&
                        crn_walk_run(&walk) && crn_list_owned(&walk, &owned);
    /* A root's pointer may be inside an object that is about to go. */
    for (size_t i = 0; listed && i < crn_root_count(&opened); i++)
        if (!crn_root_at(&opened, i)->in_place)
            crn_store_pointer(crn_root_at(&opened, i)->address, NULL);
    if (listed)
        crn_release_listed(&walk, &owned, &context->host.allocator);
    crn_owned_close(&owned, context);
    if (has_clones)
        crn_walk_free(&tables);
    crn_walk_free(&walk);
    crn_buffer_free(&opened.list);
    return listed;
}

static bool list_child(crn_visitor *visitor, const crn_node *node, const uint8_t *target,
                       const crn_class *type, const crn_frame *frame) {
    (void)frame;
    if (!type || !node->member->options.owned)
        return true;
    const crn_class *real =
        type->real_type ? crn_find_class(visitor->context, crn_call_real_type(type, target)) : NULL;
    return list_once((lister *)visitor, real ? &real->self : &type->self, target);
}

/* Memory on the stack, then the context's. What a constructor made can be freed only once it is listed, so
 * for all but large ones the listing must not be able to fail. */
typedef struct nearby_memory {
    const cairn_allocator *overflow;
    size_t used;
    uint64_t words[768];
} nearby_memory;

static void *allocate_nearby(void *user, size_t size) {
    nearby_memory *memory = user;
    const size_t words = size / sizeof(uint64_t) + 1;
    if (words > CRN_COUNT(memory->words) - memory->used)
        return crn_allocate(memory->overflow, size);
    memory->used += words;
    return &memory->words[memory->used - words];
}

static void release_nearby(void *user, void *block) {
    const nearby_memory *memory = user;
    if ((uintptr_t)block - (uintptr_t)memory->words >= sizeof memory->words)
        crn_release(memory->overflow, block);
}

bool crn_release_constructed(cairn_context *context, const crn_class *type, uint8_t *object,
                             cairn_error *error) {
    nearby_memory memory;
    memory.overflow = &context->host.allocator;
    memory.used = 0;
    const cairn_allocator allocator = {allocate_nearby, release_nearby, &memory};
    crn_buffer made = {.allocator = &allocator};
    lister all = new_lister(context, &made, error);
    all.visitor.interest |= CRN_FOLLOWS;
    all.visitor.pointer = list_child;
    bool listed = list_once(&all, &type->self, object);
    for (size_t i = 0; listed && i < CRN_LENGTH(&made, crn_made); i++) {
        const crn_made next = CRN_ITEMS(&made, crn_made)[i];
        listed = next.node->member || crn_visit_struct(&all.visitor, next.node->target, next.address, NULL);
    }
    if (listed) {
        crn_buffer children = {.data = made.data + sizeof(crn_made), .size = made.size - sizeof(crn_made)};
        crn_release_made(context, &children, &context->host.allocator, false);
        crn_copy_described(&type->self, object, context->zeros);
    } else if (type->options.destruct) {
        /* The destructor is the only way left to free what the constructor made. It runs again, on zeros,
         * when the load is undone. */
        crn_call_destruct(type, object);
        memset(object, 0, type->size);
    }
    crn_map_free(&all.seen);
    crn_buffer_free(&made);
    return listed;
}
