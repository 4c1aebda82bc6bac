/* What the queries of a listing share. */
#ifndef CRN_LISTING_LISTING_H
#define CRN_LISTING_LISTING_H

#include "document/listing/parts.h"

/* What a value of some type may hold, at any depth. */
typedef enum crn_holding {
    CRN_HOLDS_LINK = 1,
    CRN_HOLDS_GRID = 2
} crn_holding;

/* What is worked out about a package when it is first needed. */
typedef struct crn_package_notes {
    uint8_t *holdings; /* by type */
    uint32_t *holders; /* by object; see route.c */
} crn_package_notes;

struct cairn_listing {
    cairn_image *image;
    cairn_error error;
    crn_task task;
    crn_location location;
    crn_package_notes *notes; /* by section */
    /* Of the call in progress. */
    const cairn_query *query;
    cairn_cursor cursor;
    uint64_t given;
    /* The baseline of the place's object, which lasts as the place's trees do; NULL until it is needed. */
    const crn_value *baseline;
    /* Of the node that is being made. */
    crn_buffer texts;
    crn_buffer choices;
};

static inline bool crn_listing_is_full(const cairn_listing *listing) {
    return listing->query->most && listing->given >= listing->query->most;
}

/* Moves the place to an object of the location's package, or along a path. */
static inline bool crn_listing_visit(cairn_listing *listing, uint32_t object) {
    listing->baseline = NULL;
    return crn_place_visit(&listing->location.place, object);
}

static inline bool crn_listing_follow(cairn_listing *listing, const char *path) {
    listing->baseline = NULL;
    return crn_location_follow(&listing->location, path, NULL);
}

static inline crn_package_notes *crn_listing_notes(const cairn_listing *listing) {
    return &listing->notes[crn_desk_slot(&listing->location.desk, listing->location.section)];
}

#endif
