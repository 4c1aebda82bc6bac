#include "package/evolve/kept.h"

#include <cairn/image.h>
#include <stdio.h>

/* A blob has this, a byte for each object, a byte for each root, and the package. */
typedef struct kept_head {
    size_t size;
    size_t object_count;
    size_t root_count;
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
    const uint8_t *objects = crn_blob_bytes(origin) + sizeof sizes;
    const uint8_t *roots = objects + sizes.object_count;
    return (crn_kept){{roots + sizes.root_count, sizes.size}, objects, roots};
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

static bool reserve_neighbours(cairn_context *context, size_t more) {
    if (!neighbours_of(context)) {
        neighbours *all = crn_allocate(&context->host.allocator, sizeof *all);
        if (!all)
            return false;
        *all = (neighbours){{destroy_neighbours}, {.allocator = &context->host.allocator}};
        context->attachments[CRN_ATTACHED_KEPT] = &all->attachment;
    }
    neighbours_of(context)->failed = false;
    return crn_reserve(neighbours_of(context), more * sizeof(neighbour));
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

bool crn_reserve_kept(crn_load *load) {
    cairn_context *context = load->decoder.context;
    const crn_package *package = &load->package;
    const size_t root_count = crn_root_count(load->request->roots);
    if (load->decoder.rejects_unknown || load->request->options->unknown == CAIRN_UNKNOWN_DROP ||
        !(load->decoder.plan->has_unknown || load->has_unknown_roots || load->has_unmade_objects))
        return true;
    const kept_head sizes = {load->bytes.size, package->object_count, package->root_count};
    load->kept = crn_blob_create(&context->host.allocator,
                                 sizeof sizes + sizes.object_count + sizes.root_count + sizes.size);
    if (!load->kept)
        return false;
    uint8_t *objects = (uint8_t *)memcpy(crn_blob_bytes(load->kept), &sizes, sizeof sizes) + sizeof sizes;
    uint8_t *roots = memset(objects + sizes.object_count, 1, sizes.root_count);
    for (uint32_t i = 0; i < package->object_count; i++)
        objects[i] = load->decoder.slots[i].address != NULL;
    for (size_t i = 0; i < root_count; i++)
        if (load->root_in_file[i] != CRN_NONE)
            roots[load->root_in_file[i]] = 0;
    memcpy(roots + sizes.root_count, load->bytes.data, sizes.size);
    return !load->has_unknown_roots || reserve_neighbours(context, root_count);
}

void crn_commit_kept(const crn_load *load) {
    cairn_context *context = load->decoder.context;
    const char *package = load->request->options->package;
    const bool has_roots = load->kept && load->has_unknown_roots;
    /* A `dispose` callback may have had the context forget everything, the room in this list included. */
    const size_t count = crn_root_count(load->request->roots);
    crn_buffer *list = !has_roots || reserve_neighbours(context, count) ? neighbours_of(context) : NULL;
    for (size_t i = 0; list && i < count; i++) {
        const crn_live_root *root = crn_root_at(load->request->roots, i);
        neighbour *entry = find_neighbour(context, package, root->name);
        if (entry) {
            crn_blob_release(entry->kept);
            list->size -= sizeof *entry;
            memmove(entry, list->data + list->size, sizeof *entry);
        }
        if (!has_roots)
            continue;
        crn_note *note = crn_note_find(&context->identities, load->root_values[i], NULL);
        if (note)
            note->was_root = true;
        if (root->name_is_implied || !(entry = CRN_PUSH(list, neighbour)))
            continue;
        (void)snprintf(entry->package, sizeof entry->package, "%s", package ? package : CAIRN_MAIN_PACKAGE);
        memcpy(entry->root, root->name, sizeof entry->root);
        entry->kept = crn_blob_retain(load->kept);
    }
}
