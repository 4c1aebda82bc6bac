/* A grid that is written as one flat array gets its rows from the numbers beside it. */
#include "package/json/infer_schema.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"

#ifdef CAIRN_WITH_JANSSON

typedef struct grid_side {
    const char *fact;       /* of a grid of fixed size */
    const char *given_by;   /* the fact that names its property, or states its constant */
    const char *usual_keys; /* for a side that the game does not describe */
} grid_side;

static const grid_side grid_width = {CRN_FACT_WIDTH, CRN_FACT_ACROSS, "width w columns cols size_x c_wid"};
static const grid_side grid_height = {CRN_FACT_HEIGHT, CRN_FACT_DOWN, "height h rows size_y c_hei"};

static bool is_one_of_keys(const char *keys, const char *key) {
    for (crn_span word; crn_next_word(&keys, &word);) {
        char name[CAIRN_NAME_SIZE];
        crn_copy_printable(name, sizeof name, word);
        if (crn_json_names_are_alike(name, key))
            return true;
    }
    return false;
}

/* 0 if the object has no such number. */
static uint64_t side_in_object(crn_json_reader *reader, json_t *object, const char *keys) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const json_t *node = json_object_iter_value(at);
        uint32_t side;
        if (!json_is_integer(node) || !is_one_of_keys(keys, json_object_iter_key(at)))
            continue;
        if (crn_json_read_unsigned(reader, node, &side))
            return side;
        crn_error_clear(reader->error);
    }
    return 0;
}

/* 0 if neither the game's types nor the JSON tell. */
static uint64_t find_side(const crn_json_inference *inference, const crn_shape *shape,
                          const grid_side *side) {
    const crn_json_enclosure *around = inference->enclosure;
    const char *property = crn_shape_fact(shape, side->given_by);
    uint64_t length = 0;
    if (crn_shape_number(shape, side->fact, &length) || crn_shape_number(shape, side->given_by, &length))
        return length;
    const uint32_t field = crn_type_find_field(around->type, crn_span_of(property));
    if (field != CRN_NONE) {
        length = side_in_object(inference->reader, around->object, property);
        return length ? length
                      : side_in_object(inference->reader, around->object, around->type->fields[field].was);
    }
    for (; around && !length; around = around->outer)
        length = side_in_object(inference->reader, around->object, side->usual_keys);
    return length;
}

static bool find_flat_width(const crn_json_inference *inference, const crn_shape *shape, uint64_t count,
                            uint64_t *width) {
    cairn_error *error = inference->reader->error;
    uint64_t height = find_side(inference, shape, &grid_height);
    *width = find_side(inference, shape, &grid_width);
    if (!*width && !height)
        return crn_fail(error, CAIRN_ERROR_TYPE,
                        "expected an array of rows, or a width or a height beside this flat array");
    *width = *width ? *width : count / height;
    height = height ? height : count / *width;
    if (*width <= UINT32_MAX && *width * height == count)
        return true;
    return crn_fail(error, CAIRN_ERROR_RANGE,
                    "%" PRIu64 " cells do not make a grid of %" PRIu64 " by %" PRIu64, count, *width, height);
}

static bool add_grid_row(crn_json_reader *reader, json_t *rows, const json_t *cells, size_t first,
                         size_t width) {
    json_t *row = json_array();
    bool done = json_array_append_new(rows, row) == 0;
    for (size_t x = 0; done && x < width; x++)
        done = json_array_append(row, json_array_get(cells, first + x)) == 0;
    return done || crn_fail_memory(reader->error);
}

json_t *crn_json_infer_rows(crn_json_inference *inference, json_t *array, const crn_shape *shape) {
    const uint64_t row_cost = 128;
    crn_json_reader *reader = inference->reader;
    const size_t count = json_array_size(array);
    const bool has_rows = crn_json_has_rows(reader, array, shape->element);
    uint64_t width = 1;
    if (!count)
        return array;
    if (!has_rows && !find_flat_width(inference, shape, count, &width))
        return NULL;
    json_t *rows = crn_json_charge(reader, count * sizeof array + count / width * row_cost)
                       ? crn_json_keep(reader, json_array())
                       : NULL;
    bool done = rows != NULL;
    for (size_t i = 0; done && i < count; i += (size_t)width) {
        if (has_rows)
            done = json_array_append(rows, crn_json_stand_in(reader, json_array_get(array, i))) == 0 ||
                   crn_fail_memory(reader->error);
        else
            done = add_grid_row(reader, rows, array, i, (size_t)width);
    }
    return done ? rows : NULL;
}

#endif
