#include "document/listing/targets.h"

#include "base/error.h"
#include "package/tree/dynamic.h"

crn_listed_target crn_target_of_ref(const cairn_listing *listing, crn_ref ref) {
    crn_document *document = listing->location.place.document;
    return (crn_listed_target){listing->location.section, document, crn_target_of(document, ref), ref.text};
}

static crn_listed_target target_of_link(cairn_listing *listing, crn_span link) {
    crn_listed_target target = {.object = CRN_NONE};
    const uint8_t *colon = link.size ? memchr(link.data, ':', link.size) : NULL;
    const size_t length = colon ? (size_t)(colon - link.data) : 0;
    target.section = colon ? crn_image_find(listing->image, (crn_span){link.data, length}) : NULL;
    if (target.section && target.section->kind == CRN_SECTION_PACKAGE)
        target.document = crn_desk_open(&listing->location.desk, target.section);
    if (!target.document)
        return target;
    const crn_package *package = target.document->package;
    const crn_span name = {colon + 1, link.size - length - 1};
    const crn_root *root = crn_find_root(package, name);
    target.object = root ? crn_target_of(target.document, root->ref) : crn_package_find(package, name);
    target.inside = root ? root->ref.text : CRN_NO_NAME;
    return target;
}

crn_listed_target crn_target_of_place(cairn_listing *listing) {
    const crn_place *place = &listing->location.place;
    return place->shape->kind == CRN_LINK ? target_of_link(listing, place->value->leaf.text)
                                          : crn_target_of_ref(listing, place->value->leaf.ref);
}

static uint8_t holdings_of_shape(const uint8_t *holdings, const crn_shape *shape) {
    unsigned found = 0;
    for (; crn_is_sequence(shape->kind); shape = shape->element)
        found |= shape->kind == CRN_GRID ? CRN_HOLDS_GRID : 0;
    if (shape->kind == CRN_LINK)
        found |= CRN_HOLDS_LINK;
    return (uint8_t)(shape->kind == CRN_STRUCT ? found | holdings[shape->detail] : found);
}

/* Each pass reaches one level deeper, and no value is deeper than the limit. */
static void find_holdings(uint8_t *holdings, const crn_schema *schema, uint32_t depth_limit) {
    bool grew = true;
    for (uint32_t pass = 0; grew && pass <= depth_limit; pass++) {
        grew = false;
        for (uint32_t type = 0; type < schema->type_count; type++) {
            const uint8_t before = holdings[type];
            for (uint32_t field = 0; field < schema->types[type].field_count; field++)
                holdings[type] |= holdings_of_shape(holdings, schema->types[type].fields[field].shape);
            grew |= holdings[type] != before;
        }
    }
}

bool crn_object_may_hold(cairn_listing *listing, uint32_t object, crn_holding holding) {
    const crn_package *package = listing->location.place.document->package;
    crn_package_notes *notes = crn_listing_notes(listing);
    if (!notes->holdings) {
        notes->holdings = crn_allocate_array(&package->host->allocator, package->schema->type_count, 1);
        if (!notes->holdings)
            return crn_fail_memory(&listing->error);
        find_holdings(notes->holdings, package->schema, package->host->limits.depth);
    }
    return notes->holdings[package->objects[object].type] & holding;
}
