#include "reflect/memory/teardown.h"

#include "base/error.h"
#include "reflect/types/containers.h"
#include "reflect/walk/visit.h"

enum {
    DESTRUCTORS_ON_STACK = 64
};

typedef struct doomed_object {
    const uint8_t *address;
    const crn_class *type;
    size_t depth; /* the longest chain of owners that leads to it */
} doomed_object;

typedef struct shared_fate {
    size_t owners_left;
    size_t depth;
} shared_fate;

typedef struct teardown {
    crn_visitor visitor;
    crn_buffer *resets;
    crn_buffer doomed; /* each after all its owners */
    crn_buffer fates;
    crn_map fate_by_object;
    size_t depth;
} teardown;

/* Counts one owner off. NULL if out of memory. */
static shared_fate *drop_owner(teardown *job, const uint8_t *object, size_t owner_count) {
    size_t index = crn_map_get(&job->fate_by_object, (uintptr_t)object);
    if (index == CRN_ABSENT) {
        index = CRN_LENGTH(&job->fates, shared_fate);
        crn_put(&job->fates, &(shared_fate){owner_count, 0}, sizeof(shared_fate));
        if (job->fates.failed || !crn_map_put(&job->fate_by_object, (uintptr_t)object, index))
            return NULL;
    }
    shared_fate *shared = &CRN_ITEMS(&job->fates, shared_fate)[index];
    shared->owners_left--;
    if (shared->depth <= job->depth)
        shared->depth = job->depth + 1;
    return shared;
}

static bool needs_reset(const teardown *job, const cairn_pointer_access *access, size_t owner_count) {
    if (job->depth == 0)
        return access->is_plain;
    /* A shared object may be much deeper than this owner, and so pass the round depth. */
    return job->depth % DESTRUCTORS_ON_STACK == 0 || (owner_count > 1 && job->depth > DESTRUCTORS_ON_STACK);
}

static bool meet_owner(crn_visitor *visitor, const crn_node *node, const uint8_t *value) {
    teardown *job = (teardown *)visitor;
    const cairn_pointer_access *access = node->pointer;
    const crn_pointee pointee = crn_pointee_of(visitor->context, node, value);
    if (!pointee.target)
        return true;
    const size_t owner_count = access->lend ? access->owner_count(value) : 1;
    if (needs_reset(job, access, owner_count))
        crn_put(job->resets, &(crn_cleanup){access->reset, crn_writable(value)}, sizeof(crn_cleanup));
    if (!(pointee.type->self.traits & CRN_FOLLOWS))
        return true;
    const shared_fate sole = {0, job->depth + 1};
    const shared_fate *shared = access->lend ? drop_owner(job, pointee.object, owner_count) : &sole;
    if (shared && !shared->owners_left)
        crn_put(&job->doomed, &(doomed_object){pointee.object, pointee.type, shared->depth},
                sizeof(doomed_object));
    return shared || crn_fail_memory(visitor->error);
}

bool crn_plan_teardown(cairn_context *context, const crn_class *type, const uint8_t *object,
                       crn_buffer *resets, cairn_error *error) {
    const crn_buffer empty = {.allocator = &context->host.allocator};
    cairn_error problem;
    teardown job = {.visitor = {.context = context,
                                .error = &problem,
                                .interest = CRN_FOLLOWS,
                                .smart_pointer = meet_owner},
                    .resets = resets,
                    .doomed = empty,
                    .fates = empty,
                    .fate_by_object = {.allocator = empty.allocator}};
    crn_container_scope scope;
    crn_open_container_scope(context, &scope);
    crn_put(&job.doomed, &(doomed_object){object, type, 0}, sizeof(doomed_object));
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < CRN_LENGTH(&job.doomed, doomed_object); i++) {
        const doomed_object next = CRN_ITEMS(&job.doomed, doomed_object)[i];
        job.depth = next.depth;
        crn_error_clear(&problem);
        /* An old state that could not be saved can still be destroyed. */
        has_memory = crn_visit_struct(&job.visitor, next.type, next.address, NULL) ||
                     problem.code != CAIRN_ERROR_MEMORY;
    }
    has_memory = has_memory && !job.doomed.failed && !resets->failed;
    crn_close_container_scope(context, &scope);
    crn_buffer_free(&job.doomed);
    crn_buffer_free(&job.fates);
    crn_map_free(&job.fate_by_object);
    return has_memory || crn_fail_memory(error);
}
