#include "history/registry.h"

typedef struct history_registry {
    crn_attachment attachment;
    crn_listing *first;
} history_registry;

static history_registry *registry_of(const cairn_context *context) {
    return (history_registry *)context->attachments[CRN_ATTACHED_HISTORIES];
}

void crn_unlist_history(crn_listing *listing) {
    if (!listing->link)
        return;
    *listing->link = listing->next;
    if (listing->next)
        listing->next->link = listing->link;
    listing->link = NULL;
}

static void destroy_registry(crn_attachment *attachment, cairn_context *context) {
    for (crn_listing *listing = ((history_registry *)attachment)->first; listing; listing = listing->next)
        listing->link = NULL;
    crn_release(&context->host.allocator, attachment);
}

bool crn_list_history(cairn_context *context, crn_listing *listing) {
    if (listing->link)
        return true;
    history_registry *registry = registry_of(context);
    if (!registry) {
        registry = crn_allocate(&context->host.allocator, sizeof *registry);
        if (!registry)
            return false;
        *registry = (history_registry){{destroy_registry}, NULL};
        context->attachments[CRN_ATTACHED_HISTORIES] = &registry->attachment;
    }
    listing->next = registry->first;
    listing->link = &registry->first;
    if (listing->next)
        listing->next->link = &listing->next;
    registry->first = listing;
    return true;
}

static bool shares_a_root(const crn_listing *listing, const crn_roots *roots) {
    const cairn_root *own = listing->roots.address;
    for (size_t i = 0; i < listing->roots.count; i++)
        for (size_t j = 0; j < crn_root_count(roots); j++)
            if (own[i].address == crn_root_at(roots, j)->address)
                return true;
    return false;
}

cairn_history *crn_find_history(const cairn_context *context, const crn_roots *roots) {
    const history_registry *registry = registry_of(context);
    for (const crn_listing *listing = registry ? registry->first : NULL; listing; listing = listing->next)
        if (shares_a_root(listing, roots))
            return listing->history;
    return NULL;
}
