#include "package/image/image.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "package/image/package.h"

void crn_image_init(cairn_image *image, const crn_host *host) {
    *image = (cairn_image){
        .host = *host, .info = {.format_version = CAIRN_FORMAT_VERSION, .revision = CAIRN_FORMAT_REVISION}};
    image->sections.allocator = &image->host.allocator;
}

void crn_image_clear(cairn_image *image) {
    for (size_t i = 0; i < crn_section_count(image); i++)
        crn_blob_release(crn_section_at(image, i)->owner);
    crn_buffer_free(&image->sections);
    image->last_serial = 0;
    crn_image_drop_source(image);
}

void crn_image_drop_source(cairn_image *image) {
    crn_blob_release(image->source_owner);
    image->source_owner = NULL;
    image->source = (crn_span){NULL, 0};
}

cairn_image *crn_image_new(const crn_host *host, cairn_error *error) {
    cairn_image *image = crn_allocate(&host->allocator, sizeof *image);
    if (image)
        crn_image_init(image, host);
    else
        (void)crn_fail_memory(error);
    return image;
}

cairn_image *cairn_image_create(cairn_context *context, cairn_error *error) {
    cairn_error spare;
    return crn_image_new(crn_context_host(context), crn_error_begin(error, &spare));
}

cairn_image *cairn_image_copy(const cairn_image *image, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    cairn_image *copy = crn_image_new(&image->host, error);
    if (!copy)
        return NULL;
    *copy = *image;
    copy->sections = (crn_buffer){.allocator = &copy->host.allocator};
    crn_blob_retain(copy->source_owner);
    crn_put(&copy->sections, image->sections.data, image->sections.size);
    for (size_t i = 0; i < crn_section_count(copy); i++)
        crn_blob_retain(crn_section_at(copy, i)->owner);
    if (!copy->sections.failed)
        return copy;
    cairn_image_destroy(copy);
    (void)crn_fail_memory(error);
    return NULL;
}

void cairn_image_destroy(cairn_image *image) {
    if (!image)
        return;
    const cairn_allocator allocator = image->host.allocator;
    crn_image_clear(image);
    crn_release(&allocator, image);
}

static int rank_of(crn_span name) {
    return crn_span_is(name, CAIRN_METADATA_PACKAGE) ? 0 : crn_span_is(name, CAIRN_MAIN_PACKAGE) ? 1 : 2;
}

static bool comes_before(crn_span a, crn_span b) {
    if (rank_of(a) != rank_of(b))
        return rank_of(a) < rank_of(b);
    const int order = a.size && b.size ? memcmp(a.data, b.data, a.size < b.size ? a.size : b.size) : 0;
    return order ? order < 0 : a.size < b.size;
}

/* Where the section of that name is, or would go. */
static size_t section_index(const cairn_image *image, crn_span name) {
    size_t low = 0;
    for (size_t high = crn_section_count(image); low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (comes_before(crn_span_of(crn_section_at(image, middle)->name), name))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const crn_section *crn_image_find(const cairn_image *image, crn_span name) {
    const size_t place = section_index(image, name);
    const bool found =
        place < crn_section_count(image) && crn_span_is(name, crn_section_at(image, place)->name);
    return found ? crn_section_at(image, place) : NULL;
}

const crn_section *crn_image_need(const cairn_image *image, const char *name, cairn_error *error) {
    crn_nearest nearest = {.wanted = crn_span_of(name ? name : CAIRN_MAIN_PACKAGE)};
    const crn_section *section = crn_image_find(image, nearest.wanted);
    if (section && section->kind == CRN_SECTION_PACKAGE)
        return section;
    for (size_t i = 0; i < crn_section_count(image); i++)
        crn_nearest_offer(&nearest, crn_span_of(crn_section_at(image, i)->name));
    crn_error_set(error, CAIRN_ERROR_NOT_FOUND, "no package \"%.*s\"", CRN_SHOW(nearest.wanted));
    crn_nearest_suggest(&nearest, error);
    crn_error_in_file(error, image->file);
    return NULL;
}

static uint32_t last_serial_of_section(const crn_section *section) {
    return section->kind == CRN_SECTION_PACKAGE ? crn_package_last_serial(section->bytes) : 0;
}

/* After a section that had the serial `lost` has been replaced or removed. */
static void update_last_serial(cairn_image *image, uint32_t lost, uint32_t gained) {
    if (gained >= image->last_serial) {
        image->last_serial = gained;
    } else if (lost == image->last_serial) {
        image->last_serial = 0;
        for (size_t i = 0; i < crn_section_count(image); i++)
            if (crn_section_at(image, i)->last_serial > image->last_serial)
                image->last_serial = crn_section_at(image, i)->last_serial;
    }
}

crn_section *crn_image_put(cairn_image *image, crn_span name, uint32_t kind, crn_span bytes, crn_blob *owner,
                           cairn_error *error) {
    const size_t count = crn_section_count(image);
    const size_t place = section_index(image, name);
    const bool is_new = !crn_image_find(image, name);
    if (!crn_is_short_name(name)) {
        crn_error_set(error, CAIRN_ERROR_ARGUMENT,
                      "the package name \"%.*s\" is not an identifier of under %d bytes", CRN_SHOW(name),
                      CAIRN_NAME_SIZE);
        return NULL;
    }
    if (is_new && count == CRN_MOST_SECTIONS) {
        crn_error_set(error, CAIRN_ERROR_LIMIT, "a file holds at most %d packages", CRN_MOST_SECTIONS);
        return NULL;
    }
    if (is_new && !CRN_PUSH(&image->sections, crn_section)) {
        image->sections.failed = false;
        (void)crn_fail_memory(error);
        return NULL;
    }
    crn_section *section = CRN_ITEMS(&image->sections, crn_section) + place;
    crn_section filled = {.kind = kind, .bytes = bytes, .owner = crn_blob_retain(owner)};
    memcpy(filled.name, name.data, name.size);
    /* A lone package has no others whose serials a load must keep clear of, so it is not read until then. */
    if (count + is_new > 1)
        filled.last_serial = last_serial_of_section(&filled);
    if (is_new && count == 1) {
        crn_section *lone = CRN_ITEMS(&image->sections, crn_section);
        image->last_serial = lone->last_serial = last_serial_of_section(lone);
    }
    const uint32_t lost = is_new ? 0 : section->last_serial;
    if (is_new)
        memmove(section + 1, section, (count - place) * sizeof *section);
    else
        crn_blob_release(section->owner);
    *section = filled;
    update_last_serial(image, lost, filled.last_serial);
    return section;
}

bool crn_image_set_label(char label[CRN_LABEL_SIZE], crn_span text, cairn_error *error) {
    if (text.size >= CRN_LABEL_SIZE || (text.size && memchr(text.data, 0, text.size)))
        return crn_fail(error, CAIRN_ERROR_RANGE,
                        "a game's id and version must each be text of under %d bytes", CRN_LABEL_SIZE);
    if (text.size)
        memmove(label, text.data, text.size);
    label[text.size] = '\0';
    return true;
}

bool crn_image_set_revision(cairn_image *image, uint32_t revision, uint32_t oldest_reader,
                            cairn_error *error) {
    image->info.revision = revision;
    if (oldest_reader <= CAIRN_FORMAT_REVISION)
        return true;
    return crn_fail(error, CAIRN_ERROR_TOO_NEW,
                    "the file has revision %" PRIu32 " of the format, and this build reads up to %d",
                    revision, CAIRN_FORMAT_REVISION);
}

cairn_image_info cairn_image_get_info(const cairn_image *image) {
    cairn_image_info info = image->info;
    info.game = image->game;
    info.game_version = image->game_version;
    return info;
}

const char *cairn_image_package(const cairn_image *image, size_t index) {
    for (size_t i = 0; i < crn_section_count(image); i++)
        if (crn_section_at(image, i)->kind == CRN_SECTION_PACKAGE && index-- == 0)
            return crn_section_at(image, i)->name;
    return NULL;
}

bool cairn_image_has(const cairn_image *image, const char *package) {
    const crn_section *section = crn_image_find(image, crn_span_of(package));
    return section && section->kind == CRN_SECTION_PACKAGE;
}

bool cairn_image_remove(cairn_image *image, const char *package) {
    if (!cairn_image_has(image, package))
        return false;
    const size_t place = section_index(image, crn_span_of(package));
    crn_section *section = CRN_ITEMS(&image->sections, crn_section) + place;
    const uint32_t lost = section->last_serial;
    crn_blob_release(section->owner);
    memmove(section, section + 1, (crn_section_count(image) - place - 1) * sizeof *section);
    image->sections.size -= sizeof *section;
    update_last_serial(image, lost, 0);
    if (!cairn_image_has(image, CAIRN_MAIN_PACKAGE))
        crn_image_drop_source(image);
    return true;
}
