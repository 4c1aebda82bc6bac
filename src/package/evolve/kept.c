#include "package/evolve/kept.h"

#include <cairn/image.h>
#include <stdio.h>

/* A blob has this, a byte for each object, a byte for each root, the package, and its substitutes. */
typedef struct kept_head {
    size_t size;
    size_t substitutes_size;
    size_t object_count;
    size_t root_count;
    bool has_lost_references;
} kept_head;

typedef struct neighbour {
    char package[CAIRN_NAME_SIZE];
    char root[CAIRN_NAME_SIZE];
    crn_blob *kept;
} neighbour;

typedef struct neighbours {
    crn_attachment attachment;
    crn_buffer list;
} neighbours;

crn_kept crn_kept_of(crn_blob *origin) {
    kept_head sizes;
    memcpy(&sizes, crn_blob_bytes(origin), sizeof sizes);
    uint8_t *objects = crn_blob_bytes(origin) + sizeof sizes;
    uint8_t *roots = objects + sizes.object_count;
    return (crn_kept){{roots + sizes.root_count, sizes.size},
                      {roots + sizes.root_count + sizes.size, sizes.substitutes_size},
                      objects,
                      roots,
                      sizes.has_lost_references};
}

static void destroy_neighbours(crn_attachment *attachment, cairn_context *context) {
    crn_buffer *list = &((neighbours *)attachment)->list;
    for (size_t i = 0; i < CRN_LENGTH(list, neighbour); i++)
        crn_blob_release(CRN_ITEMS(list, neighbour)[i].kept);
    crn_buffer_free(list);
    crn_release(&context->host.allocator, attachment);
}

static crn_buffer *neighbours_of(const cairn_context *context) {
    neighbours *all = (neighbours *)context->attachments[CRN_ATTACHED_KEPT];
    return all ? &all->list : NULL;
}

bool crn_reserve_kept_roots(cairn_context *context, size_t count) {
    if (!neighbours_of(context)) {
        neighbours *all = crn_allocate(&context->host.allocator, sizeof *all);
        if (!all)
            return false;
        *all = (neighbours){{destroy_neighbours}, {.allocator = &context->host.allocator}};
        context->attachments[CRN_ATTACHED_KEPT] = &all->attachment;
    }
    neighbours_of(context)->failed = false;
    return crn_reserve(neighbours_of(context), count * sizeof(neighbour));
}

static neighbour *find_neighbour(const cairn_context *context, const char *package, const char *root) {
    const crn_buffer *list = neighbours_of(context);
    for (size_t i = 0; list && i < CRN_LENGTH(list, neighbour); i++) {
        neighbour *entry = &CRN_ITEMS(list, neighbour)[i];
        if (strcmp(entry->root, root) == 0 &&
            strcmp(entry->package, package ? package : CAIRN_MAIN_PACKAGE) == 0)
            return entry;
    }
    return NULL;
}

crn_blob *crn_kept_beside(const cairn_context *context, const char *package, const crn_live_root *root) {
    const neighbour *entry = root->name_is_implied ? NULL : find_neighbour(context, package, root->name);
    return entry ? entry->kept : NULL;
}

crn_blob *crn_kept_create(const cairn_allocator *allocator, const crn_package *package, crn_span bytes,
                          crn_span substitutes, bool has_lost_references) {
    const kept_head sizes = {bytes.size, substitutes.size, package->object_count, package->root_count,
                             has_lost_references};
    const size_t flag_count = sizes.object_count + sizes.root_count;
    crn_blob *kept = crn_blob_create(allocator, sizeof sizes + flag_count + sizes.size + substitutes.size);
    if (!kept)
        return NULL;
    uint8_t *start = crn_blob_bytes(kept);
    memcpy(start, &sizes, sizeof sizes);
    memset(start + sizeof sizes, 0, flag_count);
    memcpy(start + sizeof sizes + flag_count, bytes.data, sizes.size);
    if (substitutes.size)
        memcpy(start + sizeof sizes + flag_count + sizes.size, substitutes.data, substitutes.size);
    return kept;
}

void crn_commit_kept_roots(cairn_context *context, const crn_loaded_roots *loaded) {
    const char *package = loaded->package;
    const bool has_roots = loaded->kept != NULL;
    /* A `dispose` callback may have had the context forget everything, the room in this list included. */
    const size_t count = crn_root_count(loaded->roots);
    crn_buffer *list = !has_roots || crn_reserve_kept_roots(context, count) ? neighbours_of(context) : NULL;
    for (size_t i = 0; list && i < count; i++) {
        const crn_live_root *root = crn_root_at(loaded->roots, i);
        neighbour *entry = find_neighbour(context, package, root->name);
        if (entry) {
            crn_blob_release(entry->kept);
            list->size -= sizeof *entry;
            memmove(entry, list->data + list->size, sizeof *entry);
        }
        if (!has_roots)
            continue;
        crn_note *note = crn_note_find(&context->identities, loaded->values[i], NULL);
        if (note)
            note->was_root = true;
        if (root->name_is_implied || !(entry = CRN_PUSH(list, neighbour)))
            continue;
        (void)snprintf(entry->package, sizeof entry->package, "%s", package ? package : CAIRN_MAIN_PACKAGE);
        memcpy(entry->root, root->name, sizeof entry->root);
        entry->kept = crn_blob_retain(loaded->kept);
    }
}
