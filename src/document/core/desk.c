#include "document/core/desk.h"

#include "base/error.h"

/* The bytes of tree from which an object is worth keeping. */
#define LARGE_TREE ((uint64_t)1 << 18)

static void drop_document(const crn_desk *desk, crn_document **slot) {
    if (*slot)
        crn_document_close(*slot);
    crn_release(&desk->task->host->allocator, *slot);
    *slot = NULL;
}

crn_document *crn_desk_open(crn_desk *desk, const crn_section *section) {
    const cairn_allocator *allocator = &desk->task->host->allocator;
    if (!desk->documents) {
        desk->documents =
            crn_allocate_array(allocator, crn_section_count(desk->image), sizeof *desk->documents);
        desk->document_count = desk->documents ? crn_section_count(desk->image) : 0;
    }
    crn_document **slot = desk->documents ? &desk->documents[crn_desk_slot(desk, section)] : NULL;
    if (slot && *slot)
        return *slot;
    if (slot)
        *slot = crn_allocate(allocator, sizeof **slot);
    if (!slot || !*slot) {
        (void)crn_fail_memory(desk->task->error);
        return NULL;
    }
    if (!crn_task_open(desk->task, *slot, desk->image, section))
        drop_document(desk, slot);
    return *slot;
}

const crn_value *crn_desk_value(crn_desk *desk, crn_document *document, uint32_t object) {
    if (desk->held_document == document && desk->held_object == object)
        return desk->held_value;
    const crn_value *value = crn_effective(document, object);
    if (document->model.spent < LARGE_TREE || !crn_model_ok(&document->model))
        return value;
    crn_arena_free(&desk->held_trees);
    desk->held_trees = crn_model_mark(&document->model).arena;
    desk->held_document = document;
    desk->held_object = object;
    desk->held_value = value;
    return value;
}

void crn_desk_clear(crn_desk *desk) {
    for (size_t i = 0; i < desk->document_count; i++)
        drop_document(desk, &desk->documents[i]);
    if (desk->documents)
        crn_release(&desk->task->host->allocator, desk->documents);
    crn_arena_free(&desk->held_trees);
    *desk = (crn_desk){.task = desk->task, .image = desk->image};
}
