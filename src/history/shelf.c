#include "history/shelf.h"

#include "base/error.h"

void crn_shelving_init(crn_shelving *shelving, crn_store *store, const crn_host *host) {
    *shelving = (crn_shelving){.store = store};
    crn_image_init(&shelving->opened, host);
}

void crn_shelving_free(crn_shelving *shelving) {
    crn_image_clear(&shelving->opened);
}

void crn_swap_packages(cairn_image *first, cairn_image *second) {
    const crn_buffer sections = first->sections;
    first->sections = second->sections;
    second->sections = sections;
    first->sections.allocator = &first->host.allocator;
    second->sections.allocator = &second->host.allocator;
}

static size_t size_of_shelf(size_t count) {
    return sizeof(crn_shelf) + count * sizeof(crn_shelved);
}

size_t crn_shelf_footprint(const crn_shelf *shelf) {
    size_t bytes = shelf ? size_of_shelf(shelf->count) : 0;
    for (size_t i = 0; shelf && i < shelf->count; i++)
        bytes += crn_piece_footprint(shelf->packages[i].piece);
    return bytes;
}

void crn_shelf_release(crn_shelving *shelving, crn_shelf *shelf) {
    if (!shelf || --shelf->holds)
        return;
    if (shelving->open == shelf) {
        shelving->open = NULL;
        crn_image_clear(&shelving->opened);
    }
    for (size_t i = 0; i < shelf->count; i++)
        crn_piece_release(shelving->store, shelf->packages[i].piece);
    shelving->store->bytes -= size_of_shelf(shelf->count);
    crn_release(shelving->store->allocator, shelf);
}

static bool can_be_shelved(const crn_shelving *shelving, const crn_section *section) {
    return section->kind == CRN_SECTION_PACKAGE && strcmp(section->name, shelving->own_package) != 0 &&
           strcmp(section->name, CAIRN_METADATA_PACKAGE) != 0;
}

static crn_piece *open_piece_of(const crn_shelving *shelving, const crn_section *opened) {
    return shelving->open->packages[opened - crn_section_at(&shelving->opened, 0)].piece;
}

static bool add_section(cairn_image *image, const crn_section *section, cairn_error *error) {
    return crn_image_put(image, crn_span_of(section->name), section->kind, section->bytes, section->owner,
                         error);
}

/* Takes the sections of `packages`, which is left with the old ones. */
static void leave_open(crn_shelving *shelving, crn_shelf *shelf, cairn_image *packages) {
    shelving->open = shelf;
    crn_swap_packages(&shelving->opened, packages);
}

/* ---- Filling ---- */

static bool is_open_already(const crn_shelving *shelving, const cairn_image *image) {
    size_t count = 0;
    for (size_t i = 0; i < crn_section_count(image); i++) {
        const crn_section *section = crn_section_at(image, i);
        if (!can_be_shelved(shelving, section))
            continue;
        if (count == crn_section_count(&shelving->opened))
            return false;
        const crn_section *opened = crn_section_at(&shelving->opened, count++);
        if (opened->bytes.data != section->bytes.data || strcmp(opened->name, section->name) != 0)
            return false;
    }
    return count == crn_section_count(&shelving->opened);
}

static crn_piece *piece_for(crn_shelving *shelving, const crn_section *section, cairn_error *error) {
    const crn_section *opened = crn_image_find(&shelving->opened, crn_span_of(section->name));
    if (!opened ||
        (opened->bytes.data != section->bytes.data && !crn_span_equal(opened->bytes, section->bytes)))
        return crn_pack_alone(shelving->store, section->bytes, error);
    crn_piece *piece = open_piece_of(shelving, opened);
    piece->holds++;
    return piece;
}

static crn_shelf *fill_shelf(crn_shelving *shelving, const cairn_image *packages, cairn_error *error) {
    const size_t count = crn_section_count(packages);
    crn_shelf *shelf = crn_allocate_array(shelving->store->allocator, 1, size_of_shelf(count));
    if (!shelf) {
        (void)crn_fail_memory(error);
        return NULL;
    }
    shelf->holds = 1;
    shelf->count = count;
    shelving->store->bytes += size_of_shelf(count);
    for (size_t i = 0; i < count; i++) {
        const crn_section *section = crn_section_at(packages, i);
        memcpy(shelf->packages[i].name, section->name, sizeof section->name);
        shelf->packages[i].piece = piece_for(shelving, section, error);
        if (!shelf->packages[i].piece) {
            crn_shelf_release(shelving, shelf);
            return NULL;
        }
    }
    return shelf;
}

bool crn_shelve(crn_shelving *shelving, const cairn_image *image, crn_shelf **shelf, cairn_error *error) {
    *shelf = NULL;
    if (!image)
        return true;
    if (is_open_already(shelving, image)) {
        *shelf = shelving->open;
        if (*shelf)
            (*shelf)->holds++;
        return true;
    }
    cairn_image packages;
    crn_image_init(&packages, &shelving->opened.host);
    bool done = true;
    for (size_t i = 0; done && i < crn_section_count(image); i++)
        if (can_be_shelved(shelving, crn_section_at(image, i)))
            done = add_section(&packages, crn_section_at(image, i), error);
    if (done && crn_section_count(&packages)) {
        *shelf = fill_shelf(shelving, &packages, error);
        done = *shelf != NULL;
    }
    if (done)
        leave_open(shelving, *shelf, &packages);
    crn_image_clear(&packages);
    return done;
}

/* ---- Opening ---- */

static bool add_shelved(crn_shelving *shelving, const crn_shelved *shelved, cairn_image *packages,
                        cairn_error *error) {
    const crn_span name = crn_span_of(shelved->name);
    const crn_section *opened = crn_image_find(&shelving->opened, name);
    if (opened && open_piece_of(shelving, opened) == shelved->piece)
        return add_section(packages, opened, error);
    crn_blob *blob = crn_unpack_alone(shelving->store, shelved->piece, error);
    const bool done =
        blob && crn_image_put(packages, name, CRN_SECTION_PACKAGE,
                              (crn_span){crn_blob_bytes(blob), shelved->piece->plain_size}, blob, error);
    crn_blob_release(blob);
    return done;
}

static bool open_shelf(crn_shelving *shelving, crn_shelf *shelf, cairn_error *error) {
    cairn_image packages;
    crn_image_init(&packages, &shelving->opened.host);
    bool done = true;
    for (size_t i = 0; done && shelf && i < shelf->count; i++)
        done = add_shelved(shelving, &shelf->packages[i], &packages, error);
    if (done)
        leave_open(shelving, shelf, &packages);
    crn_image_clear(&packages);
    return done;
}

bool crn_unshelve(crn_shelving *shelving, crn_shelf *shelf, cairn_image *image, cairn_error *error) {
    if (shelf != shelving->open && !open_shelf(shelving, shelf, error))
        return false;
    for (size_t i = crn_section_count(image); i-- > 0;) {
        const crn_section section = *crn_section_at(image, i);
        if (can_be_shelved(shelving, &section) && !cairn_image_has(&shelving->opened, section.name))
            cairn_image_remove(image, section.name);
    }
    for (size_t i = 0; i < crn_section_count(&shelving->opened); i++)
        if (!add_section(image, crn_section_at(&shelving->opened, i), error))
            return false;
    return true;
}
