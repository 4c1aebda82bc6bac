#include "reflect/memory/make_managed.h"

#include "base/error.h"
#include "base/remarks.h"
#include "reflect/memory/allocate.h"

typedef struct staged_elements {
    const crn_node *node;
    uint8_t *container;
    size_t cleanup; /* that holds them */
    uint32_t object;
    bool is_inserted;
} staged_elements;

/* Comes before making anything, so that logging it cannot fail. */
CRN_INLINE bool prepare_cleanup(crn_allocation_log *allocations, uint64_t size) {
    return crn_spend(allocations, size + sizeof(crn_cleanup)) &&
           (crn_reserve(&allocations->cleanups, sizeof(crn_cleanup)) || crn_fail_memory(allocations->error));
}

CRN_INLINE void log_cleanup(crn_allocation_log *allocations, void (*run)(void *address), void *address) {
    crn_buffer *cleanups = &allocations->cleanups;
    memcpy(cleanups->data + cleanups->size, &(crn_cleanup){run, address}, sizeof(crn_cleanup));
    cleanups->size += sizeof(crn_cleanup);
}

uint8_t *crn_make_stand_in(crn_allocation_log *allocations, const crn_node *node) {
    if (!crn_spend(allocations, node->size))
        return NULL;
    return crn_new_stand_in(&allocations->arena, node, &allocations->cleanups, allocations->error);
}

CRN_INLINE bool prepare_object(crn_allocation_log *allocations, const crn_class *type) {
    if (!type->self.lifetime || !type->self.lifetime->create)
        return crn_fail(allocations->error, CAIRN_ERROR_TYPE, "a %s cannot be constructed",
                        type->options.name);
    return prepare_cleanup(allocations, type->size);
}

uint8_t *crn_make_managed_object(crn_allocation_log *allocations, const crn_class *type) {
    if (!prepare_object(allocations, type))
        return NULL;
    uint8_t *object = type->self.lifetime->create(allocations->error);
    if (object)
        log_cleanup(allocations, type->self.lifetime->dispose, object);
    else
        (void)crn_callback_failed(allocations->error);
    return object;
}

/* An object's owner is logged before the owners in it, so undoing the log destroys one object at a time. */
uint8_t *crn_make_owned_object(crn_allocation_log *allocations, const crn_node *owner, uint8_t *to,
                               const crn_class *type, size_t offset) {
    const cairn_pointer_access *access = owner->pointer;
    const cairn_lifetime *lifetime = type->self.lifetime;
    if (!prepare_object(allocations, type))
        return NULL;
    uint8_t *object = access->adopt ? lifetime->create(allocations->error)
                                    : lifetime->create_shared(access->join, to, offset, allocations->error);
    if (!object) {
        (void)crn_callback_failed(allocations->error);
        return NULL;
    }
    if (access->adopt)
        access->adopt(to, object + offset);
    log_cleanup(allocations, access->reset, to);
    return object;
}

bool crn_join_owner(crn_allocation_log *allocations, const crn_node *node, uint8_t *to,
                    const cairn_pointer_access *first_access, const uint8_t *first, uint8_t *target) {
    if (!prepare_cleanup(allocations, 0))
        return false;
    first_access->lend(first, node->pointer->join, to, target);
    log_cleanup(allocations, node->pointer->reset, to);
    return true;
}

bool crn_assign_text(crn_allocation_log *allocations, const crn_node *node, uint8_t *to, crn_span text) {
    return crn_spend(allocations, text.size) &&
           (node->text->assign(to, text.data ? (const char *)text.data : "", text.size, allocations->error) ||
            crn_callback_failed(allocations->error));
}

static bool stage_elements(crn_allocation_log *allocations, crn_view *view, uint8_t *to) {
    const crn_node *node = view->node;
    cairn_error *error = allocations->error;
    if (!node->container->reset(to, 0, error))
        return crn_callback_failed(error);
    if (!view->count)
        return true;
    void **elements = prepare_cleanup(allocations, (uint64_t)view->count * sizeof(void *))
                          ? crn_list_anew(allocations->context, node, to, view->count, error)
                          : NULL;
    void *staged = elements ? node->container->stage(view->count, elements, error) : NULL;
    if (!staged)
        return crn_callback_failed(error);
    const staged_elements entry = {node, to, CRN_LENGTH(&allocations->cleanups, crn_cleanup),
                                   allocations->object, false};
    log_cleanup(allocations, node->container->discard, staged);
    crn_put(&allocations->staged, &entry, sizeof entry);
    view->handle = (uint8_t *)elements;
    return !allocations->staged.failed || crn_fail_memory(error);
}

bool crn_make_contained(crn_allocation_log *allocations, crn_view *view, uint8_t *to, crn_frame *frame) {
    const crn_node *node = view->node;
    const cairn_container_access *access = node->container;
    if (access->most && view->count > access->most)
        return crn_fail(allocations->error, CAIRN_ERROR_RANGE, "its %zu elements do not fit in %zu",
                        view->count, access->most);
    if (!crn_spend(allocations, (uint64_t)view->count * view->stride))
        return false;
    if (view->count && !frame->sequence && node->member->owner->is_choice)
        frame->has_chosen = true;
    if (access->stage)
        return stage_elements(allocations, view, to);
    if (!access->reset(to, view->count, allocations->error))
        return crn_callback_failed(allocations->error);
    if (!view->count)
        return true;
    crn_contents contents;
    if (!crn_contents_of(allocations->context, node, to, &contents, allocations->error))
        return false;
    view->first = contents.first;
    view->handle = contents.handle;
    return contents.count == view->count ||
           crn_fail(allocations->error, CAIRN_ERROR_RANGE, "its container cannot be given %zu elements",
                    view->count);
}

static crn_cleanup *cleanup_of_staged(const crn_allocation_log *allocations, const staged_elements *entry) {
    return &CRN_ITEMS(&allocations->cleanups, crn_cleanup)[entry->cleanup];
}

/* The last first, because a key may hold a container that was staged after the key's own. */
bool crn_insert_staged(crn_allocation_log *allocations) {
    cairn_error *error = allocations->error;
    for (size_t i = CRN_LENGTH(&allocations->staged, staged_elements); i-- > 0;) {
        staged_elements *entry = &CRN_ITEMS(&allocations->staged, staged_elements)[i];
        if (entry->is_inserted)
            break;
        entry->is_inserted = true;
        const cairn_insertion result = entry->node->container->insert(
            entry->container, cleanup_of_staged(allocations, entry)->address, error);
        if (result == CAIRN_INSERTED)
            continue;
        if (result == CAIRN_KEY_REPEATED)
            crn_error_set(error, CAIRN_ERROR_RANGE,
                          "two of its entries have the same key" CRN_REMARK_CONTRADICTION);
        allocations->object = entry->object;
        (void)crn_callback_failed(error);
        crn_error_prepend_path(error, ".%s", entry->node->member->options.name);
        return false;
    }
    return true;
}

void crn_discard_staged(crn_allocation_log *allocations) {
    for (size_t i = 0; i < CRN_LENGTH(&allocations->staged, staged_elements); i++) {
        crn_cleanup *cleanup =
            cleanup_of_staged(allocations, &CRN_ITEMS(&allocations->staged, staged_elements)[i]);
        cleanup->run(cleanup->address);
        cleanup->run = NULL;
    }
    allocations->staged.size = 0;
}
