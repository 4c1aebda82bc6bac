#include "document/diff/diff_values.h"

#include "base/error.h"
#include "document/core/print.h"
#include "document/diff/alignment.h"
#include "document/diff/pairing.h"
#include "document/diff/place_references.h"
#include "document/diff/placing.h"
#include "package/tree/baseline.h"
#include "package/tree/cells.h"
#include "package/tree/convert.h"
#include "package/tree/dynamic.h"

static bool is_finding_places(const crn_differ *differ) {
    return differ->placing && !differ->placing->is_final;
}

static const char *print_side(crn_differ *differ, int side, crn_operand operand) {
    crn_diff_side *at = &differ->sides[side];
    crn_buffer_clear(&at->text);
    if (!operand.value)
        return NULL;
    /* A serial would mean another object on the other side. */
    const char *place = differ->placing ? crn_place_of_target(differ, side, operand.value->leaf.ref) : NULL;
    if (place) {
        crn_put_text(&at->text, place);
        return crn_buffer_text(&at->text);
    }
    const crn_mark mark = crn_model_mark(&at->document->model);
    crn_show_briefly(at->document, &at->text, operand.shape, operand.value);
    crn_model_rewind(&at->document->model, mark);
    return crn_buffer_text(&at->text);
}

void crn_report_difference(crn_differ *differ, crn_operand before, crn_operand after) {
    if (!crn_differ_goes_on(differ) || is_finding_places(differ))
        return;
    differ->count++;
    if (!differ->options || !differ->options->report)
        return;
    cairn_finding finding = {!before.value  ? CAIRN_FINDING_ADDED
                             : !after.value ? CAIRN_FINDING_REMOVED
                                            : CAIRN_FINDING_CHANGED,
                             crn_buffer_text(&differ->path), NULL, print_side(differ, 0, before),
                             print_side(differ, 1, after)};
    crn_buffer *message = &differ->message;
    crn_buffer_clear(message);
    crn_put_text(message, finding.before ? finding.before : "");
    crn_put_text(message, finding.before && finding.after ? " -> " : "");
    crn_put_text(message, finding.after ? finding.after : "");
    finding.message = crn_buffer_text(message);
    if (message->failed || differ->path.failed || differ->sides[0].text.failed ||
        differ->sides[1].text.failed)
        (void)crn_fail_memory(crn_differ_model(differ, 0)->error);
    if (crn_model_ok(crn_differ_model(differ, 0)))
        differ->options->report(differ->options->user, &finding);
}

static bool targets_agree(crn_differ *differ, crn_ref before, crn_ref after) {
    const crn_document *first = differ->sides[0].document;
    const crn_document *second = differ->sides[1].document;
    const uint32_t targets[2] = {crn_target_of(first, before), crn_target_of(second, after)};
    if (targets[0] == CRN_NONE || targets[1] == CRN_NONE)
        return false;
    if (differ->sides[0].partners[targets[0]] == targets[1])
        return true;
    return !differ->is_exact && crn_is_anonymous(first, targets[0]) && crn_is_anonymous(second, targets[1]) &&
           crn_pair_here(differ, targets[0], targets[1]);
}

static bool leaves_agree(crn_differ *differ, crn_operand before, crn_operand after) {
    crn_dynamic leaf = after.value->leaf;
    const crn_ref refs[2] = {before.value->leaf.ref, leaf.ref};
    if (differ->placing && (refs[0].kind == CRN_REF_LOCAL || refs[1].kind == CRN_REF_LOCAL))
        return crn_references_agree_by_place(differ, after.shape, refs);
    if (differ->placing && before.shape->kind == CRN_LINK && after.shape->kind == CRN_LINK)
        return crn_links_agree_by_place(differ, (crn_span[]){before.value->leaf.text, leaf.text});
    if (leaf.ref.kind == CRN_REF_LOCAL) {
        if (!targets_agree(differ, before.value->leaf.ref, leaf.ref))
            return false;
        leaf.ref.target = before.value->leaf.ref.target;
    }
    const bool is_named = crn_has_names(before.shape) || crn_has_names(after.shape);
    if (leaf.ref.kind == CRN_REF_LOCAL ||
        (before.shape->kind == after.shape->kind && (differ->same_schema || !is_named)))
        return crn_leaves_equal(&before.value->leaf, &leaf);
    return strcmp(print_side(differ, 0, before), print_side(differ, 1, after)) == 0;
}

/* Compares the children that `row` names, of which either may be missing. */
static void compare_children(crn_differ *differ, crn_operand parent, int side, const crn_row *row,
                             crn_operand before, crn_operand after) {
    const size_t size = differ->path.size;
    crn_put_child_step(&differ->path, crn_differ_model(differ, side)->schema, parent.shape, parent.value,
                       row->index, row->name);
    crn_compare_values(differ, before, after);
    differ->path.size = size;
}

static crn_operand field_of(crn_differ *differ, int side, crn_operand parent, uint32_t index) {
    crn_model *model = crn_differ_model(differ, side);
    if (index == CRN_NONE || (crn_is_arm(model->schema, parent.shape, index) && !parent.value->rest &&
                              !crn_value_at(parent.value, index)))
        return (crn_operand){NULL, NULL};
    return (crn_operand){crn_child_shape(model->schema, parent.shape, index),
                         crn_child(model, parent.shape, parent.value, index, CRN_NO_NAME)};
}

static void compare_structs(crn_differ *differ, crn_operand before, crn_operand after) {
    const crn_type *old = &crn_differ_model(differ, 0)->schema->types[before.shape->detail];
    const crn_type *new = &crn_differ_model(differ, 1)->schema->types[after.shape->detail];
    crn_model_spend(crn_differ_model(differ, 0), (uint64_t) new->field_count * 8);
    for (uint32_t i = 0; i < new->field_count &&crn_differ_goes_on(differ); i++) {
        const uint32_t match = differ->same_schema ? i : crn_field_partner(new, i, old);
        const crn_operand sides[2] = {field_of(differ, 0, before, match), field_of(differ, 1, after, i)};
        const bool plainly_equal = differ->same_schema && sides[0].value && sides[1].value &&
                                   sides[0].shape->kind < CRN_LINK &&
                                   sides[0].value->form == sides[1].value->form &&
                                   crn_leaves_equal(&sides[0].value->leaf, &sides[1].value->leaf);
        if (!plainly_equal)
            compare_children(differ, after, 1, &(crn_row){.index = i}, sides[0], sides[1]);
    }
    for (uint32_t i = 0; !differ->same_schema && i < old->field_count; i++)
        if (crn_field_partner(old, i, new) == CRN_NONE)
            compare_children(differ, before, 0, &(crn_row){.index = i}, field_of(differ, 0, before, i),
                             (crn_operand){NULL, NULL});
}

static crn_operand element_of(crn_differ *differ, int side, crn_operand parent, const crn_row *row) {
    if (parent.shape->kind == CRN_ARRAY && row->index >= parent.shape->detail)
        return (crn_operand){NULL, NULL};
    return (crn_operand){parent.shape->element,
                         crn_side_of(crn_differ_model(differ, side), parent.shape, parent.value, row, side)};
}

static void compare_rows(crn_differ *differ, crn_operand before, crn_operand after) {
    crn_model *model = crn_differ_model(differ, 0);
    const crn_rows rows = crn_align(model, before.shape, 0, before.value, after.value, NULL);
    uint32_t unlisted = 0;
    for (const crn_row *row = rows.begin; row != rows.end && crn_differ_goes_on(differ); row++) {
        compare_children(differ, after, 1, row, element_of(differ, 0, before, row),
                         element_of(differ, 1, after, row));
        unlisted += unlisted == row->index;
    }
    /* The elements that neither side lists are all alike, so the first stands for them. */
    const crn_row first = {.index = unlisted};
    if (before.shape->kind == CRN_ARRAY && unlisted < before.shape->detail && unlisted < after.shape->detail)
        compare_children(differ, after, 1, &first, element_of(differ, 0, before, &first),
                         element_of(differ, 1, after, &first));
}

static uint64_t ignore_target(void *user, crn_ref ref) {
    (void)user;
    (void)ref;
    return 0;
}

/* An anonymous object goes by its own content, and any other by its index on the first side. */
static uint64_t identify(void *user, crn_ref ref) {
    crn_diff_side *side = user;
    const uint32_t index = crn_target_of(side->document, ref);
    const crn_differ *differ = side->differ;
    if (is_finding_places(differ) && index != CRN_NONE && side->partners[index] == CRN_NONE)
        return differ->placing->surveys[side - differ->sides].objects[index].print;
    if (index == CRN_NONE || differ->placing || !crn_is_anonymous(side->document, index)) {
        const bool is_first = side == side->differ->sides;
        if (is_first || index == CRN_NONE)
            return index;
        return side->partners[index] != CRN_NONE ? side->partners[index] : ~(uint64_t)index;
    }
    if (!side->prints[index]) {
        const crn_mark mark = crn_model_mark(&side->document->model);
        side->prints[index] =
            crn_fingerprint(&(crn_sequence){NULL, ignore_target, NULL}, crn_record(side->document, index)) |
            1;
        crn_model_rewind(&side->document->model, mark);
    }
    return side->prints[index];
}

static crn_operand item_of(crn_operand list, uint32_t index) {
    return (crn_operand){list.shape->element,
                         index < list.value->count ? list.value->items[index].value : NULL};
}

/* NULL if they go by position. */
static const uint32_t *match_lists(crn_differ *differ, crn_operand before, crn_operand after) {
    if (differ->is_exact)
        return NULL;
    if (differ->match_elements)
        return differ->match_elements(differ->matcher, before.shape->element, before.value, after.value);
    return crn_match_elements(crn_differ_model(differ, 0), before.shape->element,
                              &(crn_sequence){before.value, identify, &differ->sides[0]},
                              &(crn_sequence){after.value, identify, &differ->sides[1]});
}

static void compare_lists(crn_differ *differ, crn_operand before, crn_operand after) {
    if (is_finding_places(differ) &&
        crn_offer_lists(differ, after.shape->element, (const crn_value *[]){before.value, after.value}))
        return;
    const uint32_t *matches = match_lists(differ, before, after);
    uint32_t next = 0;
    for (uint32_t i = 0; i <= before.value->count && crn_differ_goes_on(differ); i++) {
        const uint32_t match = i == before.value->count ? after.value->count : matches ? matches[i] : i;
        for (; match < CRN_DISPLACED && next < match; next++)
            compare_children(differ, after, 1, &(crn_row){.index = next}, item_of(before, CRN_NONE),
                             item_of(after, next));
        next += match < CRN_DISPLACED;
        compare_children(differ, after, 1, &(crn_row){.index = match < CRN_DISPLACED ? match : i},
                         item_of(before, i), item_of(after, match));
    }
}

static void compare_cell(crn_differ *differ, crn_operand before, crn_operand after, uint32_t x, uint32_t y) {
    const crn_operand grids[2] = {before, after};
    crn_operand cells[2];
    for (int side = 0; side < 2; side++) {
        crn_model *model = crn_differ_model(differ, side);
        crn_model_reset(model);
        cells[side] =
            (crn_operand){grids[side].shape->element, crn_cell_at(model, grids[side].shape, grids[side].value,
                                                                  y * grids[side].value->cells->width + x)};
    }
    compare_children(differ, after, 1, &(crn_row){.index = y * after.value->cells->width + x}, cells[0],
                     cells[1]);
}

static void compare_grids(crn_differ *differ, crn_operand before, crn_operand after) {
    const crn_cells *a = before.value->cells;
    const crn_cells *b = after.value->cells;
    if (a->width != b->width || a->height != b->height)
        crn_report_difference(differ, before, after);
    const uint32_t width = a->width < b->width ? a->width : b->width;
    const uint32_t height = !width ? 0 : a->height < b->height ? a->height : b->height;
    const size_t size =
        differ->same_schema && crn_palettes_equal(a, b) ? before.shape->element->packed_size : 0;
    /* Cells with no flat part take no bytes in a file, so it can claim any number of them. */
    if (!a->bytes.size &&
        !crn_model_spend(crn_differ_model(differ, 0), (uint64_t)width * height * sizeof(crn_value)))
        return;
    const crn_mark marks[2] = {crn_model_mark(crn_differ_model(differ, 0)),
                               crn_model_mark(crn_differ_model(differ, 1))};
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++)
            if ((!size || memcmp(a->bytes.data + ((size_t)y * a->width + x) * size,
                                 b->bytes.data + ((size_t)y * b->width + x) * size, size) != 0) &&
                crn_differ_goes_on(differ))
                compare_cell(differ, before, after, x, y);
    crn_model_rewind(crn_differ_model(differ, 0), marks[0]);
    crn_model_rewind(crn_differ_model(differ, 1), marks[1]);
}

void crn_compare_values(crn_differ *differ, crn_operand before, crn_operand after) {
    if (before.value == after.value && (!before.value || before.value == &crn_inherited ||
                                        (differ->same_schema && before.value == &crn_zero)))
        return;
    if (!before.value || !after.value || before.value->form != after.value->form ||
        (before.shape->kind != after.shape->kind &&
         !(crn_is_leaf(before.shape) && crn_is_leaf(after.shape)))) {
        crn_report_difference(differ, before, after);
    } else if (crn_is_leaf(before.shape)) {
        if (!leaves_agree(differ, before, after))
            crn_report_difference(differ, before, after);
    } else if (before.shape->kind == CRN_STRUCT) {
        compare_structs(differ, before, after);
    } else if (before.value->cells) {
        compare_grids(differ, before, after);
    } else if (before.value->form == CRN_FORM_FILLED) {
        compare_lists(differ, before, after);
    } else {
        compare_rows(differ, before, after);
    }
}

static void compare_entries(crn_differ *differ, crn_operand before, crn_operand after) {
    crn_model *model = crn_differ_model(differ, 0);
    const crn_shape *dynamic = crn_child_shape(model->schema, before.shape->element, CRN_KEY_FIELD);
    const crn_rows rows = crn_align(model, &crn_keyed_shape, 0,
                                    crn_entries_by_key(model, differ->sides[0].document, before.value),
                                    crn_entries_by_key(model, differ->sides[1].document, after.value), NULL);
    const size_t size = differ->path.size;
    for (const crn_row *row = rows.begin; row != rows.end && crn_differ_goes_on(differ); row++) {
        crn_put_entry_step(&differ->path, row->values[row->values[1] != NULL], row->index);
        for (uint32_t part = row->values[0] && row->values[1] ? CRN_KEY_FIELD : CRN_VALUE_FIELD;
             part <= CRN_VALUE_FIELD; part++)
            crn_compare_values(
                differ, (crn_operand){dynamic, row->values[0] ? crn_entry_part(row->values[0], part) : NULL},
                (crn_operand){dynamic, row->values[1] ? crn_entry_part(row->values[1], part) : NULL});
        differ->path.size = size;
    }
}

void crn_compare_containers(crn_differ *differ, crn_operand before, crn_operand after) {
    const crn_document *document = differ->sides[0].document;
    const crn_operand contents[2] = {field_of(differ, 0, before, CRN_CONTENT_FIELD),
                                     field_of(differ, 1, after, CRN_CONTENT_FIELD)};
    if (!contents[0].value || !contents[1].value || before.shape->detail == document->value_type) {
        crn_compare_values(differ, contents[0], contents[1]);
    } else if (before.shape->detail == document->list_type) {
        compare_lists(differ, contents[0], contents[1]);
    } else {
        compare_entries(differ, contents[0], contents[1]);
        compare_children(differ, after, 1, &(crn_row){.index = CRN_TAG_FIELD},
                         field_of(differ, 0, before, CRN_TAG_FIELD),
                         field_of(differ, 1, after, CRN_TAG_FIELD));
    }
}
