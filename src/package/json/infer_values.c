/* The first pass of an import: fits each value to the shape that the game has for it. */
#include "package/json/infer_schema.h"

#include "base/number.h"
#include "reflect/schema/path_syntax.h"

#ifdef CAIRN_WITH_JANSSON

/* References can have one value fitted many times, so each time counts as this much memory. */
#define REPEATED_FIT_COST 64

/* In a grid's columns, each scalar is an array, which is left for the reader to check. */
typedef enum json_layout {
    AS_VALUE,
    AS_COLUMNS
} json_layout;

static bool fit_value(crn_json_inference *inference, json_t *node, const crn_shape *shape, json_layout form);

static bool fit_child(crn_json_inference *inference, json_t *node, const crn_shape *shape, json_layout form,
                      crn_step step) {
    const size_t length = inference->path.size;
    if (inference->reader->has_references)
        crn_put_step(&inference->path, &step);
    const bool fits = fit_value(inference, node, shape, form);
    inference->path.size = length;
    return fits;
}

static bool fit_member(crn_json_inference *inference, uint32_t type, const char *key, json_layout form) {
    const crn_json_enclosure *around = inference->enclosure;
    cairn_error *error = inference->reader->error;
    crn_json_match match;
    if (!crn_json_infer_key(inference, type, around->object, key, &match))
        return false;
    if (!match.field && form == AS_COLUMNS)
        return crn_fail(error, CAIRN_ERROR_UNKNOWN, "%s has no such property", around->type->name);
    if (!match.field || fit_child(inference, json_object_get(around->object, key), match.field->shape, form,
                                  (crn_step){.kind = CRN_STEP_NAME, .name = crn_span_of(match.name)}))
        return true;
    if (!around->type->version || form == AS_COLUMNS || error->code == CAIRN_ERROR_MEMORY ||
        error->code == CAIRN_ERROR_LIMIT)
        return false;
    crn_json_infer_misfit(inference, type, match);
    crn_error_clear(error);
    return true;
}

static bool fit_struct(crn_json_inference *inference, json_t *node, uint32_t game_type, json_layout form) {
    crn_json_reader *reader = inference->reader;
    uint32_t type;
    if (!crn_json_infer_type(inference, game_type, &type))
        return false;
    if (type == CRN_IMPORTED_VALUE)
        return true;
    if (type == CRN_IMPORTED_LIST ? !json_is_array(node) : !json_is_object(node))
        return crn_json_wrong(reader, node, type == CRN_IMPORTED_LIST ? "an array" : "an object");
    if (type < CRN_IMPORTED_BUILTINS)
        return true;
    if (json_object_get(node, "$ref") && form == AS_VALUE)
        return crn_fail(reader->error, CAIRN_ERROR_TYPE, "a \"$ref\" cannot have properties beside it");
    const crn_json_enclosure around = {node, &inference->game->types[game_type], inference->enclosure};
    const bool kept_rows = reader->keeps_rows;
    bool fits = true;
    inference->enclosure = &around;
    reader->keeps_rows = kept_rows || around.type->version;
    for (void *at = json_object_iter(node); fits && at; at = json_object_iter_next(node, at))
        fits = fit_member(inference, type, json_object_iter_key(at), form) ||
               crn_json_failed_in(reader, json_object_iter_key(at));
    inference->enclosure = around.outer;
    reader->keeps_rows = kept_rows;
    return fits;
}

/* CRN_ABSENT if out of memory. */
static size_t need_target(crn_json_reader *reader, json_t *node, uint32_t game_type) {
    crn_json_targets *targets = &reader->targets;
    const size_t known = crn_json_find_target(targets, node);
    const size_t added = crn_json_target_count(targets);
    if (known != CRN_ABSENT)
        return known;
    const crn_json_target target = {.node = node, .game_type = game_type, .owner = CRN_ABSENT};
    crn_put(&targets->list, &target, sizeof target);
    if (!targets->list.failed && crn_map_put(&targets->by_node, (uintptr_t)node, added))
        return added;
    (void)crn_fail_memory(reader->error);
    return CRN_ABSENT;
}

/* The first place that embeds an object is the one that its references lead to. Any other gets a copy. */
static bool note_embedded(crn_json_inference *inference, json_t *node, uint32_t game_type) {
    crn_json_reader *reader = inference->reader;
    const size_t index = need_target(reader, node, game_type);
    if (index == CRN_ABSENT || inference->path.failed)
        return crn_fail_memory(reader->error);
    crn_json_target *target = crn_json_target_at(&reader->targets, index);
    if (target->owner != CRN_ABSENT || index == inference->owner)
        return true;
    const crn_span path = {inference->path.data + inference->path_start,
                           inference->path.size - inference->path_start};
    target->path = (crn_span){(const uint8_t *)crn_arena_text(&reader->arena, path), path.size};
    target->owner = inference->owner;
    target->is_fitted = target->is_held = true;
    return target->path.data ? crn_json_charge(reader, path.size) : crn_fail_memory(reader->error);
}

static bool fit_target(crn_json_inference *inference, size_t index) {
    crn_json_target *target = crn_json_target_at(&inference->reader->targets, index);
    const size_t owner = inference->owner;
    const size_t path_start = inference->path_start;
    if (target->is_fitted)
        return true;
    target->is_fitted = true;
    inference->owner = index;
    inference->path_start = inference->path.size;
    const bool fits = fit_struct(inference, target->node, target->game_type, AS_VALUE);
    inference->owner = owner;
    inference->path_start = path_start;
    return fits;
}

/* An object takes the most derived of the types that point at it. */
static bool agree_on_type(const crn_json_inference *inference, crn_json_target *target, uint32_t wanted) {
    const crn_schema *game = inference->game;
    if (target->owner != CRN_ABSENT || crn_schema_is_a(game, target->game_type, wanted))
        return true;
    if (!crn_schema_is_a(game, wanted, target->game_type))
        return crn_fail(inference->reader->error, CAIRN_ERROR_TYPE, "it points at a %s, not a %s",
                        game->types[target->game_type].name, game->types[wanted].name);
    target->game_type = wanted;
    target->is_fitted = false;
    return true;
}

/* `written` is the node before it was adapted. What a reference leads to waits its turn, so that the
 * recursion never follows the graph. */
static bool fit_pointer(crn_json_inference *inference, json_t *written, json_t *node,
                        const crn_shape *shape) {
    crn_json_reader *reader = inference->reader;
    const bool is_weak = shape->kind == CRN_WEAK;
    if (json_is_null(node))
        return true;
    if (shape->detail == CRN_NONE || (is_weak && (written == node || !reader->has_references)))
        return crn_json_wrong(reader, node,
                              shape->detail == CRN_NONE
                                  ? "null, since JSON cannot tell this target's type"
                                  : "null, or a \"$ref\" to this weak pointer's target");
    if (!reader->has_references)
        return fit_struct(inference, node, shape->detail, AS_VALUE);
    const size_t index = need_target(reader, node, shape->detail);
    if (index == CRN_ABSENT ||
        !agree_on_type(inference, crn_json_target_at(&reader->targets, index), shape->detail))
        return false;
    crn_json_target_at(&reader->targets, index)->is_held |= !is_weak;
    if (!is_weak && !crn_json_referred_id(reader, written).data)
        return fit_target(inference, index);
    crn_put(&inference->waiting, &index, sizeof index);
    return !inference->waiting.failed || crn_fail_memory(reader->error);
}

/* Every element of an array, or every value of an object. */
static bool fit_all(crn_json_inference *inference, json_t *node, const crn_shape *element, json_layout form) {
    for (size_t i = 0; i < json_array_size(node); i++)
        if (!fit_child(inference, json_array_get(node, i), element, form,
                       (crn_step){.kind = CRN_STEP_INDEX, .x = i}))
            return crn_json_failed_at(inference->reader, i);
    for (void *at = json_object_iter(node); at; at = json_object_iter_next(node, at)) {
        crn_step step = {.kind = CRN_STEP_INDEX};
        const crn_span key = crn_span_of(json_object_iter_key(at));
        if (crn_parse_unsigned(key, &step.x) != CRN_NUMBER_OK)
            step = (crn_step){.kind = CRN_STEP_KEY, .name = key};
        if (!fit_child(inference, json_object_iter_value(at), element, form, step))
            return crn_json_failed_in(inference->reader, json_object_iter_key(at));
    }
    return true;
}

static bool fit_rows(crn_json_inference *inference, const json_t *rows, const crn_shape *element) {
    crn_json_reader *reader = inference->reader;
    const size_t width = json_array_size(json_array_get(rows, 0));
    for (size_t y = 0; y < json_array_size(rows); y++) {
        const json_t *row = json_array_get(rows, y);
        bool fits = (json_is_array(row) && json_array_size(row) == width) ||
                    crn_json_wrong(reader, row, "a row as long as the first");
        for (size_t x = 0; fits && x < width; x++)
            fits = fit_child(inference, json_array_get(row, x), element, AS_VALUE,
                             (crn_step){.kind = CRN_STEP_CELL, .x = x, .y = y}) ||
                   crn_json_failed_at(reader, x);
        if (!fits)
            return crn_json_failed_at(reader, y);
    }
    return true;
}

static bool fit_grid(crn_json_inference *inference, json_t *node, const crn_shape *shape) {
    crn_json_reader *reader = inference->reader;
    json_t *cells = json_object_get(node, "cells");
    if (json_object_get(node, "width"))
        return (!cells || fit_value(inference, cells, shape->element, AS_COLUMNS) ||
                crn_json_failed_in(reader, "cells")) &&
               (fit_all(inference, json_object_get(node, "rest"), shape->element, AS_VALUE) ||
                crn_json_failed_in(reader, "rest"));
    if (!json_is_array(node))
        return json_is_null(node) || crn_json_wrong(reader, node, "an array of rows");
    json_t *rows = crn_json_infer_rows(inference, node, shape);
    return rows && fit_rows(inference, rows, shape->element) &&
           crn_json_set_stand_in(reader, node, json_incref(rows));
}

static bool has_only_indices(json_t *node, uint64_t limit) {
    uint64_t index;
    for (void *at = json_object_iter(node); at; at = json_object_iter_next(node, at))
        if (crn_parse_unsigned(crn_span_of(json_object_iter_key(at)), &index) != CRN_NUMBER_OK ||
            index >= limit)
            return false;
    return json_is_object(node);
}

static bool is_pair(const crn_schema *game, const crn_shape *shape) {
    const crn_type *type = shape->kind == CRN_STRUCT ? &game->types[shape->detail] : NULL;
    return type && type->field_count == 2 && strcmp(type->fields[0].name, "key") == 0 &&
           strcmp(type->fields[1].name, "value") == 0;
}

static bool fit_array_or_list(crn_json_inference *inference, json_t *node, const crn_shape *shape,
                              json_layout form) {
    crn_json_reader *reader = inference->reader;
    const bool is_fixed = shape->kind == CRN_ARRAY;
    if (!is_fixed && json_is_object(node) && is_pair(inference->game, shape->element) &&
        !(node = crn_json_as_pairs(reader, node)))
        return false;
    if (is_fixed && json_array_size(node) > shape->detail)
        return crn_json_too_long(reader, node, shape);
    if (!json_is_array(node) && !has_only_indices(node, is_fixed ? shape->detail : 0) && !json_is_null(node))
        return crn_json_wrong(reader, node, "an array");
    return fit_all(inference, node, shape->element, form);
}

static bool fit_nested(crn_json_inference *inference, json_t *written, const crn_shape *shape,
                       json_layout form) {
    crn_json_reader *reader = inference->reader;
    json_t *node = form == AS_COLUMNS ? written : crn_json_adapt(reader, written, shape);
    if (!node)
        return false;
    switch (shape->kind) {
    case CRN_REF:
    case CRN_WEAK:
        return fit_pointer(inference, written, node, shape);
    case CRN_STRUCT:
        if (reader->has_references && node != written && !note_embedded(inference, node, shape->detail))
            return false;
        return fit_struct(inference, node, shape->detail, form);
    case CRN_GRID:
        return fit_grid(inference, node, shape);
    case CRN_MAP:
        return json_is_object(node) ? fit_all(inference, node, shape->element, form)
                                    : crn_json_wrong(reader, node, "an object");
    default:
        return fit_array_or_list(inference, node, shape, form);
    }
}

static bool fit_leaf(crn_json_reader *reader, json_t *node, const crn_shape *shape) {
    /* The reader will warn, if the value is still wanted then. */
    const bool has_warned = reader->warned_of_null;
    reader->warned_of_null = true;
    const bool fits = crn_json_read_value(reader, node, shape, crn_json_baseline_of(CRN_JSON_UNKNOWN));
    reader->warned_of_null = has_warned;
    reader->out.size = 0;
    return fits;
}

static bool fit_value(crn_json_inference *inference, json_t *node, const crn_shape *shape, json_layout form) {
    crn_json_reader *reader = inference->reader;
    const uint32_t limit = reader->host->limits.depth;
    if (reader->has_references && !crn_json_charge(reader, REPEATED_FIT_COST))
        return false;
    if (shape->kind == CRN_DYNAMIC)
        return true;
    if (shape->kind < CRN_REF)
        return form == AS_COLUMNS || fit_leaf(reader, node, shape);
    /* The JSON is no deeper than the limit, and a map makes two levels of one. Only a struct that embeds a
     * reference to itself goes further. */
    if (inference->depth > 2 * (uint64_t)limit)
        return crn_fail_depth(reader->error, limit);
    inference->depth++;
    const bool fits = fit_nested(inference, node, shape, form);
    inference->depth--;
    return fits;
}

bool crn_json_infer_root(crn_json_inference *inference, json_t **node, uint32_t game_type, uint32_t *type) {
    const crn_shape pointer = {.kind = CRN_REF, .detail = game_type};
    json_t *written = *node;
    *type = CRN_IMPORTED_VALUE;
    if (game_type == CRN_NONE)
        return true;
    if (!crn_json_infer_type(inference, game_type, type))
        return false;
    if (*type == CRN_IMPORTED_VALUE)
        return true;
    *node = crn_json_adapt(inference->reader, written, &pointer);
    return *node && fit_pointer(inference, written, *node, &pointer);
}

static void warn_of_unheld_target(const crn_json_inference *inference) {
    const crn_json_targets *targets = &inference->reader->targets;
    for (size_t i = 0; i < crn_json_target_count(targets); i++) {
        const crn_json_target *target = crn_json_target_at(targets, i);
        cairn_error warning;
        if (target->is_held)
            continue;
        crn_error_set(crn_error_clear(&warning), CAIRN_ERROR_POINTER,
                      "the JSON has a %s that only weak pointers lead to, so they load as NULL",
                      inference->game->types[target->game_type].name);
        crn_warn(inference->reader->host, &warning);
        return;
    }
}

bool crn_json_infer_referred(crn_json_inference *inference) {
    const crn_json_reader *reader = inference->reader;
    for (size_t i = 0; i < CRN_LENGTH(&inference->waiting, size_t); i++) {
        const size_t index = CRN_ITEMS(&inference->waiting, size_t)[i];
        if (fit_target(inference, index))
            continue;
        const uint32_t type = crn_json_target_at(&reader->targets, index)->game_type;
        crn_error_prepend_path(reader->error, "a %s with an \"$id\"", inference->game->types[type].name);
        return false;
    }
    warn_of_unheld_target(inference);
    return true;
}

#endif
