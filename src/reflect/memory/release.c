#include "reflect/memory/release.h"

#include "base/error.h"
#include "reflect/memory/made.h"

typedef struct lister {
    crn_visitor visitor;
    crn_buffer *made;
    crn_map seen; /* two members may share a block */
} lister;

static bool list(lister *all, const crn_node *node, const void *address) {
    crn_put(all->made, &(crn_made){crn_writable(address), node}, sizeof(crn_made));
    return !all->made->failed || crn_fail_memory(all->visitor.error);
}

static bool list_once(lister *all, const crn_node *node, const void *block) {
    if (!block || crn_map_get(&all->seen, (uintptr_t)block) != CRN_ABSENT)
        return true;
    return crn_map_put(&all->seen, (uintptr_t)block, 0) ? list(all, node, block)
                                                        : crn_fail_memory(all->visitor.error);
}

static bool list_sequence(crn_visitor *visitor, const crn_view *view, const uint8_t *value,
                          const crn_frame *frame) {
    (void)frame;
    lister *all = (lister *)visitor;
    const crn_node *node = view->node;
    if (node->form == CAIRN_I_FORM_TRAILING || node->is_fallback)
        return true;
    if (node->form == CAIRN_I_FORM_ADAPTER)
        return !node->adapter->release || list(all, node, value);
    /* The rows of an existing array are not freed, but cleared of what is. */
    const bool is_cleared =
        node->form == CAIRN_I_FORM_TABLE_STATE || (node->exists && node->element->traits & CRN_MAY_DANGLE);
    for (size_t i = 0; is_cleared && i < view->count; i++)
        if (!list(all, node, crn_view_at(view, i)))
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
        return !node->codec->release || crn_is_zero(value, node->size) || list(all, node, value);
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
    return (lister){{.context = context,
                     .error = error,
                     .interest = CRN_OWNS,
                     .sequence = list_sequence,
                     .owner = list_leaf},
                    made,
                    {.allocator = made->allocator}};
}

bool crn_list_owned(const crn_walk *walk, crn_buffer *made) {
    lister all = new_lister(walk->visitor.context, made, walk->visitor.error);
    bool listed = true;
    for (size_t i = 0; listed && i < crn_walk_count(walk); i++) {
        const crn_found *found = crn_walk_at(walk, i);
        const crn_class *type = crn_class_at(walk->visitor.context, found->class_id);
        listed = (found->flags & CRN_FOUND_IN_PLACE || list(&all, &type->self, found->address)) &&
                 (crn_visit_struct(&all.visitor, type, found->address, NULL) ||
                  crn_fail_on_route(walk, found->address));
    }
    crn_map_free(&all.seen);
    return listed;
}

void crn_release_listed(const crn_walk *walk, crn_buffer *made, const cairn_allocator *allocator) {
    cairn_context *context = walk->visitor.context;
    for (size_t i = 0; i < crn_walk_count(walk); i++)
        crn_identities_forget(&context->identities, crn_walk_at(walk, i)->address);
    crn_release_made(context, made, allocator, false);
    for (size_t i = 0; i < crn_walk_count(walk); i++) {
        const crn_found *found = crn_walk_at(walk, i);
        if (found->flags & CRN_FOUND_IN_PLACE)
            crn_copy_described(&crn_class_at(context, found->class_id)->self, crn_writable(found->address),
                               context->zeros);
    }
}

bool cairn_free(cairn_context *context, cairn_root roots, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    crn_roots opened = {0};
    crn_walk walk;
    crn_buffer made = {.allocator = &context->host.allocator};
    crn_walk_init(&walk, context, &opened, false, error);
    const bool listed = crn_roots_open(context, roots, CRN_NAMES_IGNORED, &opened, error) &&
                        crn_walk_run(&walk) && crn_list_owned(&walk, &made);
    /* A root's pointer may be inside an object that is about to go. */
    for (size_t i = 0; listed && i < crn_root_count(&opened); i++)
        if (!crn_root_at(&opened, i)->in_place)
            crn_store_pointer(crn_root_at(&opened, i)->address, NULL);
    if (listed)
        crn_release_listed(&walk, &made, &context->host.allocator);
    crn_buffer_free(&made);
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
