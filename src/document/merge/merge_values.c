#include "document/merge/merge_values.h"

#include "base/error.h"
#include "document/core/print.h"
#include "document/merge/evidence.h"
#include "package/tree/baseline.h"
#include "package/tree/cells.h"
#include "package/tree/dynamic.h"

int crn_conflict(crn_merger *merger, const char *message) {
    crn_buffer *name = &merger->name;
    const crn_buffer *path = &merger->sides[CRN_OURS].path;
    const size_t size = name->size;
    crn_put(name, path->data, path->size);
    const char *text = crn_buffer_text(name);
    if (name->failed || path->failed)
        (void)crn_fail_memory(merger->task->error);
    if (!merger->notes_moves)
        crn_task_report(merger->task, CAIRN_FINDING_CONFLICT, text, "%s", message);
    name->size = size;
    return merger->task->options.prefer == CAIRN_PREFER_THEIRS ? CRN_THEIRS : CRN_OURS;
}

static int conflict_of_values(crn_merger *merger, const crn_shape *shape, crn_versions versions) {
    crn_buffer message = {.allocator = merger->name.allocator};
    for (int side = CRN_OURS; side <= CRN_THEIRS; side++) {
        crn_put_text(&message, side == CRN_OURS ? "ours " : ", theirs ");
        crn_put_text(&message, versions.of[side] ? "has " : "removed it");
        if (versions.of[side])
            crn_show_briefly(&merger->sides[side].mapped, &message, shape, versions.of[side]);
    }
    const int preferred = crn_conflict(merger, crn_buffer_text(&message));
    crn_buffer_free(&message);
    return preferred;
}

/* The object that a side added, if the value is a reference to an anonymous one. */
static uint32_t new_anonymous(const crn_merger *merger, int side, const crn_value *value) {
    const crn_ref ref = value->leaf.ref;
    const uint32_t found =
        ref.kind == CRN_REF_LOCAL && !ref.text.data ? crn_find_subject(merger, ref.target) : CRN_NONE;
    if (found == CRN_NONE || merger->subjects[found].at[CRN_BASE] != CRN_NONE)
        return CRN_NONE;
    const uint32_t index = merger->subjects[found].at[side];
    return index != CRN_NONE && crn_is_anonymous(&merger->sides[side].original, index) ? index : CRN_NONE;
}

bool crn_versions_equal(const crn_merger *merger, const crn_shape *shape, const crn_value *a,
                        const crn_value *b) {
    return a && b ? crn_equal(merger->model, shape, a, b) : a == b;
}

bool crn_sides_agree(crn_merger *merger, const crn_shape *shape, const crn_value *ours,
                     const crn_value *theirs) {
    if (crn_versions_equal(merger, shape, ours, theirs))
        return true;
    const uint32_t first = ours ? new_anonymous(merger, CRN_OURS, ours) : CRN_NONE;
    const uint32_t second = theirs ? new_anonymous(merger, CRN_THEIRS, theirs) : CRN_NONE;
    return first != CRN_NONE && second != CRN_NONE && crn_differ_same(&merger->across, first, second);
}

/* The side whose value is the result, or CRN_BASE if both changed it differently. */
static int outright_winner(crn_merger *merger, const crn_shape *shape, crn_versions versions) {
    if (crn_versions_equal(merger, shape, versions.of[CRN_BASE], versions.of[CRN_THEIRS]))
        return CRN_OURS;
    if (crn_versions_equal(merger, shape, versions.of[CRN_BASE], versions.of[CRN_OURS]))
        return CRN_THEIRS;
    return crn_sides_agree(merger, shape, versions.of[CRN_OURS], versions.of[CRN_THEIRS]) ? CRN_OURS
                                                                                          : CRN_BASE;
}

int crn_pick_side(crn_merger *merger, const crn_shape *shape, crn_versions versions) {
    const int winner = outright_winner(merger, shape, versions);
    return winner != CRN_BASE ? winner : conflict_of_values(merger, shape, versions);
}

crn_path_sizes crn_merger_enter(crn_merger *merger, const crn_shape *shape, const crn_value *parent,
                                const uint32_t indices[CRN_SIDE_COUNT], crn_span name) {
    crn_path_sizes sizes;
    for (int side = 0; side < CRN_SIDE_COUNT; side++) {
        sizes.of[side] = merger->sides[side].path.size;
        if (side == CRN_OURS || merger->notes_moves)
            crn_put_child_step(&merger->sides[side].path, merger->model->schema, shape, parent, indices[side],
                               name);
    }
    return sizes;
}

void crn_merger_leave(crn_merger *merger, crn_path_sizes sizes) {
    for (int side = 0; side < CRN_SIDE_COUNT; side++)
        merger->sides[side].path.size = sizes.of[side];
}

static uint64_t firm_label(const crn_merger *merger, const crn_shape *shape, const crn_value *element) {
    const crn_examiner examiner = {.model = merger->model, .ignores_paths = true};
    const crn_clues clues = crn_gather_clues(&examiner, shape, element, CRN_NONE);
    return clues.strongest >= CRN_CLUE_CHOICE ? crn_label_of(clues, &(crn_map){0}) : 0;
}

/* An array's elements go by their index. But games shift them along and refill them, so an element whose
 * label has changed may be another one. */
static bool may_be_refilled(const crn_merger *merger, const crn_shape *array, crn_versions elements) {
    if ((array->kind != CRN_ARRAY && array->kind != CRN_LIST) || array->element->kind != CRN_STRUCT)
        return false;
    const uint64_t label = firm_label(merger, array->element, elements.of[CRN_BASE]);
    return label != firm_label(merger, array->element, elements.of[CRN_OURS]) ||
           label != firm_label(merger, array->element, elements.of[CRN_THEIRS]);
}

static const crn_value *merge_child(crn_merger *merger, const crn_shape *shape, const crn_value *parent,
                                    const crn_row *row, crn_versions children) {
    const crn_path_sizes sizes =
        crn_merger_enter(merger, shape, parent, (uint32_t[]){row->index, row->index, row->index}, row->name);
    const crn_shape *part = crn_child_shape(merger->model->schema, shape, row->index);
    const crn_value *child = may_be_refilled(merger, shape, children)
                                 ? children.of[crn_pick_side(merger, part, children)]
                                 : crn_merge_value(merger, part, children);
    crn_merger_leave(merger, sizes);
    return child;
}

static const crn_value *merge_rest(crn_merger *merger, const crn_shape *shape, crn_versions versions) {
    const crn_value *const *of = versions.of;
    if (shape->kind != CRN_ARRAY)
        return of[CRN_BASE]->rest == of[CRN_OURS]->rest ? of[CRN_THEIRS]->rest : of[CRN_OURS]->rest;
    crn_versions rests;
    for (int side = 0; side < CRN_SIDE_COUNT; side++)
        rests.of[side] = crn_unlisted(merger->model, shape, of[side], 0);
    return crn_merge_value(merger, shape->element, rests);
}

static const crn_value *merge_rows(crn_merger *merger, const crn_shape *shape, crn_versions versions) {
    crn_model *model = merger->model;
    static const int order[CRN_SIDE_COUNT] = {CRN_OURS, CRN_THEIRS, CRN_BASE};
    const crn_rows rows = crn_align(
        model, shape, shape->kind == CRN_STRUCT ? model->schema->types[shape->detail].field_count : 0,
        versions.of[order[0]], versions.of[order[1]], versions.of[order[2]]);
    crn_value *result =
        crn_value_new(model, shape->kind == CRN_LIST ? CRN_FORM_PATCH : CRN_FORM_DIRECT, crn_row_count(rows));
    if (!result)
        return &crn_zero;
    result->rest = merge_rest(merger, shape, versions);
    for (const crn_row *row = rows.begin; row != rows.end && crn_model_ok(model); row++) {
        crn_versions children;
        for (int i = 0; i < CRN_SIDE_COUNT; i++) {
            const crn_value *parent = versions.of[order[i]];
            const bool is_absent =
                !row->values[i] && !parent->rest && crn_is_arm(model->schema, shape, row->index);
            children.of[order[i]] = is_absent ? NULL : crn_side_of(model, shape, parent, row, i);
        }
        crn_value_add(result, row->index, row->name, merge_child(merger, shape, result, row, children));
    }
    if (shape->kind == CRN_STRUCT && crn_model_ok(model))
        crn_reconcile_lengths(merger, shape, versions, result);
    return result;
}

/* Whether their cell is known from its bytes alone to be the base's. */
static bool cell_is_untouched(const crn_cells *base, const crn_cells *theirs, size_t size, uint32_t index) {
    return size && memcmp(base->bytes.data + index * size, theirs->bytes.data + index * size, size) == 0;
}

static const crn_value *merge_grids(crn_merger *merger, const crn_shape *shape, crn_versions versions) {
    crn_model *model = merger->model;
    const crn_cells *base = versions.of[CRN_BASE]->cells;
    const crn_cells *theirs = versions.of[CRN_THEIRS]->cells;
    const size_t size = crn_palettes_equal(base, theirs) ? shape->element->packed_size : 0;
    crn_grid_builder builder;
    crn_grid_begin_copy(&builder, model, shape, versions.of[CRN_OURS]);
    for (uint32_t i = 0; i < crn_cell_count(versions.of[CRN_BASE]) && crn_model_ok(model); i++) {
        if (cell_is_untouched(base, theirs, size, i) ||
            (!base->bytes.size && !crn_model_spend(model, sizeof(crn_value))))
            continue;
        const crn_mark mark = crn_model_mark(model);
        const bool is_same =
            crn_equal(model, shape->element, crn_cell_at(model, shape, versions.of[CRN_BASE], i),
                      crn_cell_at(model, shape, versions.of[CRN_THEIRS], i));
        crn_model_rewind(model, mark);
        if (is_same)
            continue;
        crn_versions cells;
        for (int side = 0; side < CRN_SIDE_COUNT; side++)
            cells.of[side] = crn_cell_at(model, shape, versions.of[side], i);
        crn_grid_put(&builder, i,
                     merge_child(merger, shape, versions.of[CRN_OURS], &(crn_row){.index = i}, cells));
    }
    return crn_grid_finish(&builder);
}

/* Whether all three versions have parts that correspond. */
static bool is_divisible(const crn_shape *shape, crn_versions versions) {
    const crn_value *base = versions.of[CRN_BASE];
    bool divisible = base && !crn_is_leaf(shape);
    for (int side = 0; divisible && side < CRN_SIDE_COUNT; side++) {
        const crn_value *value = versions.of[side];
        if (value && shape->kind == CRN_GRID)
            divisible = value->cells && value->cells->width == base->cells->width &&
                        value->cells->height == base->cells->height;
        else
            divisible = value && (shape->kind != CRN_LIST ||
                                  (value->rest == &crn_inherited) == (base->rest == &crn_inherited));
    }
    return divisible;
}

const crn_value *crn_merge_value(crn_merger *merger, const crn_shape *shape, crn_versions versions) {
    const bool divisible = is_divisible(shape, versions);
    const bool is_whole_list =
        divisible && shape->kind == CRN_LIST && versions.of[CRN_BASE]->rest != &crn_inherited;
    /* Moves are noted where lists are merged, so the first pass takes no short cut above one. */
    const bool must_descend = merger->notes_moves && divisible && shape->kind != CRN_GRID;
    const int winner = must_descend ? CRN_BASE : outright_winner(merger, shape, versions);
    if (winner != CRN_BASE)
        return versions.of[winner];
    if (!divisible)
        return versions.of[conflict_of_values(merger, shape, versions)];
    if (shape->kind == CRN_GRID)
        return merge_grids(merger, shape, versions);
    return is_whole_list ? crn_merge_lists(merger, shape, versions) : merge_rows(merger, shape, versions);
}

static const crn_value *merge_entry(crn_merger *merger, const crn_shape *shape, const crn_row *row) {
    const crn_value *const entries[CRN_SIDE_COUNT] = {row->values[2], row->values[0], row->values[1]};
    const crn_value *any = row->values[0];
    for (int i = 1; !any && i < CRN_SIDE_COUNT; i++)
        any = row->values[i];
    crn_buffer *path = &merger->sides[CRN_OURS].path;
    const size_t size = path->size;
    crn_versions values;
    for (int side = 0; side < CRN_SIDE_COUNT; side++)
        values.of[side] = entries[side] ? crn_entry_part(entries[side], CRN_VALUE_FIELD) : NULL;
    crn_put_entry_step(path, any, row->index);
    const crn_value *value =
        crn_merge_value(merger, crn_child_shape(merger->model->schema, shape, CRN_VALUE_FIELD), values);
    path->size = size;
    crn_value *entry = value ? crn_value_copy(merger->model, shape, any, 1) : NULL;
    if (entry)
        crn_value_put(entry, (crn_item){CRN_VALUE_FIELD, CRN_NO_NAME, value});
    return entry;
}

const crn_value *crn_merge_table(crn_merger *merger, const crn_shape *shape, crn_versions versions) {
    crn_model *model = merger->model;
    const crn_value *keyed[CRN_SIDE_COUNT];
    crn_versions tags;
    for (int side = 0; side < CRN_SIDE_COUNT; side++) {
        keyed[side] = crn_entries_by_key(model, NULL, crn_entry_part(versions.of[side], CRN_CONTENT_FIELD));
        tags.of[side] = crn_child(model, shape, versions.of[side], CRN_TAG_FIELD, CRN_NO_NAME);
    }
    const crn_rows rows =
        crn_align(model, &crn_keyed_shape, 0, keyed[CRN_OURS], keyed[CRN_THEIRS], keyed[CRN_BASE]);
    crn_value *entries = crn_value_new(model, CRN_FORM_FILLED, crn_row_count(rows));
    crn_value *table = crn_value_new(model, CRN_FORM_DIRECT, 2);
    if (!entries || !table)
        return &crn_zero;
    const crn_shape *entry = crn_child_shape(model->schema, shape, CRN_CONTENT_FIELD)->element;
    for (const crn_row *row = rows.begin; row != rows.end && crn_model_ok(model); row++)
        crn_value_add(entries, entries->count, CRN_NO_NAME, merge_entry(merger, entry, row));
    crn_value_add(table, CRN_CONTENT_FIELD, CRN_NO_NAME, entries);
    crn_value_add(table, CRN_TAG_FIELD, CRN_NO_NAME,
                  merge_child(merger, shape, table, &(crn_row){.index = CRN_TAG_FIELD}, tags));
    return table;
}
