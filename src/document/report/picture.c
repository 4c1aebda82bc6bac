/* A chunk as a picture. */
#include <float.h>

#include "base/error.h"
#include "base/hash.h"
#include "document/core/place.h"
#include "package/tree/cells.h"
#include "package/tree/convert.h"

/* A flat part of every cell. */
typedef struct picture_column {
    const crn_shape *shape;
    size_t offset;
    size_t size;
} picture_column;

typedef struct painter {
    const crn_schema *schema;
    const crn_cells *cells;
    size_t cell_size;
    picture_column shown;
    picture_column leading; /* the leaf within `shown` that picks the colour */
} painter;

static picture_column part_of(const crn_schema *schema, picture_column whole, uint32_t index) {
    const crn_shape *shape = crn_child_shape(schema, whole.shape, index);
    if (whole.shape->kind == CRN_ARRAY)
        whole.offset += (size_t)index * shape->packed_size;
    for (uint32_t i = 0; whole.shape->kind == CRN_STRUCT && i < index; i++)
        whole.offset += crn_child_shape(schema, whole.shape, i)->packed_size;
    return (picture_column){shape, whole.offset, shape->packed_size};
}

static bool is_category(const crn_schema *schema, const crn_shape *shape) {
    return shape->kind == CRN_KEY || (crn_has_names(shape) && !schema->enums[shape->detail].is_flags);
}

/* The first enum or key, which is likely the terrain; or else the first flat part. */
static picture_column leading_part(const crn_schema *schema, picture_column whole) {
    while (!crn_is_leaf(whole.shape)) {
        const uint32_t count =
            whole.shape->kind == CRN_STRUCT ? schema->types[whole.shape->detail].field_count : 1;
        uint32_t best = CRN_NONE;
        for (uint32_t i = count; i-- > 0;) {
            const crn_shape *part = crn_child_shape(schema, whole.shape, i);
            if (part->packed_size && (best == CRN_NONE || is_category(schema, part) ||
                                      !is_category(schema, crn_child_shape(schema, whole.shape, best))))
                best = i;
        }
        whole = part_of(schema, whole, best);
    }
    return whole;
}

static uint64_t word_at(const painter *job, size_t cell) {
    return crn_load_packed(job->cells->bytes.data + cell * job->cell_size + job->leading.offset,
                           job->leading.shape->kind);
}

static void paint_greys(const painter *job, uint8_t *pixels, size_t count) {
    const crn_kind kind = job->leading.shape->kind;
    double low = DBL_MAX;
    double high = -DBL_MAX;
    for (size_t i = 0; i < count; i++) {
        const double value = crn_real_of(kind, word_at(job, i));
        low = value >= -DBL_MAX && value < low ? value : low;
        high = value <= DBL_MAX && value > high ? value : high;
    }
    for (size_t i = 0; i < count; i++) {
        /* Halved, since the range of two doubles may not be one. */
        const double part =
            high > low ? (crn_real_of(kind, word_at(job, i)) / 2 - low / 2) / (high / 2 - low / 2) : 0;
        memset(pixels + 3 * i, part >= 1 ? 255 : part > 0 ? (int)(part * 255 + 0.5) : 0, 3);
    }
}

static void paint_colours(const painter *job, uint8_t *pixels, size_t count) {
    static const uint32_t colours[] = {0x20222A, 0x8C8478, 0xD8C49A, 0x3E7CC0, 0x4E9C50, 0xC8502E,
                                       0xE0B030, 0x8E5CB4, 0x40B0B0, 0x7A4E2C, 0xD880A8, 0xA8C848,
                                       0x34487C, 0xE08840, 0x286048, 0xE0E0E0};
    for (size_t i = 0; i < count; i++) {
        const uint64_t word = word_at(job, i);
        const uint8_t *bytes = job->cells->bytes.data + i * job->cell_size + job->shown.offset;
        const uint32_t colour =
            word < CRN_COUNT(colours) ? colours[word] : (uint32_t)(word * 0x9E3779B97F4A7C15U >> 40);
        /* The rest of the cell shades it a little. */
        const uint64_t shade =
            job->shown.size > job->leading.size ? crn_hash((crn_span){bytes, job->shown.size}) : 0;
        for (size_t channel = 0; channel < 3; channel++)
            pixels[3 * i + channel] =
                (uint8_t)((colour >> (16 - 8 * channel)) ^ (shade >> (4 * channel) & 15));
    }
}

/* Finds the column by taking the rest of the path in the first cell. */
static bool choose_column(painter *job, crn_place *place, crn_span rest) {
    const crn_shape *element = place->shape->element;
    const size_t outer = CRN_LENGTH(&place->hops, crn_hop) + 1;
    job->cells = place->value->cells;
    job->cell_size = crn_cell_size(job->schema, element);
    job->shown = (picture_column){element, 0, job->cell_size};
    if (!crn_place_descend(place, crn_span_of("[0,0]")) || !crn_place_descend(place, rest))
        return false;
    for (size_t i = outer; job->shown.size && i < CRN_LENGTH(&place->hops, crn_hop); i++)
        job->shown = part_of(job->schema, job->shown, CRN_ITEMS(&place->hops, crn_hop)[i].index);
    if (!job->shown.size)
        return crn_fail(place->document->model.error, CAIRN_ERROR_TYPE,
                        "only numbers, enums and keys can be drawn");
    job->leading = leading_part(job->schema, job->shown);
    return true;
}

static void paint(crn_place *place, crn_span rest, cairn_picture *picture, crn_buffer *pixels) {
    cairn_error *error = place->document->model.error;
    painter job = {.schema = place->document->package->schema};
    const size_t count = crn_cell_count(place->value);
    if (place->shape->kind != CRN_GRID)
        crn_error_set(error, CAIRN_ERROR_TYPE, "it is not a chunk");
    else if (place->value->form == CRN_FORM_INHERITED)
        crn_fail_inherited(place);
    else if (!count)
        crn_error_set(error, CAIRN_ERROR_NOT_FOUND, "the chunk has no cells");
    else if (choose_column(&job, place, rest) && (count > SIZE_MAX / 4 || !crn_extend(pixels, 3 * count)))
        (void)crn_fail_memory(error);
    if (!pixels->data || !job.leading.shape)
        return;
    picture->width = job.cells->width;
    picture->height = job.cells->height;
    if (job.shown.shape->kind <= CRN_F64 && !crn_has_names(job.shown.shape))
        paint_greys(&job, pixels->data, count);
    else
        paint_colours(&job, pixels->data, count);
}

bool cairn_image_draw(const cairn_image *image, const char *path, cairn_picture *picture,
                      const cairn_document_options *options, cairn_error *error) {
    crn_task task;
    crn_location location;
    crn_span rest;
    crn_buffer pixels = {.allocator = &image->host.allocator};
    crn_task_begin(&task, &image->host, options, error);
    *picture = (cairn_picture){0};
    if (crn_locate(&location, &task, image, path, &rest)) {
        paint(&location.place, rest, picture, &pixels);
        crn_blame_path(&task, image, path);
    }
    crn_location_free(&location);
    return crn_task_deliver(&task, &pixels, &picture->pixels);
}
