/* A table's state and existing arrays. Their rows are the game's own memory, so each is saved before it is
 * overwritten. A row that the file omits and that still equals its baseline is not touched at all. */
#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "package/live/decode_named.h"
#include "reflect/memory/baseline.h"
#include "reflect/types/indexing.h"
#include "reflect/walk/existing.h"

/* What it means that the file omits a row. */
typedef enum omitted_row {
    OMITTED_IS_BLANK,     /* it had its type's defaults */
    OMITTED_IS_UNCHANGED, /* it was as in the baseline, from which the listed ones differ too */
    OMITTED_IS_NEW,       /* the table did not have it */
    OMITTED_WITH_PROPERTY /* the file says nothing of any row */
} omitted_row;

typedef struct row_loader {
    crn_entry_reader entries;
    const crn_baseline *baseline; /* may be NULL */
    omitted_row omitted;
    const uint8_t *blank;  /* as the file means it */
    const uint8_t **saved; /* the old bytes of each run of rows, if all have been saved at once */
    size_t run;
    size_t defaulted_count; /* of new rows that have no baseline */
    const char *first_defaulted;
} row_loader;

static bool fail_at_array(const row_loader *rows) {
    const crn_decoder *decoder = rows->entries.decoder;
    return crn_fail_in_frame(decoder->context, rows->entries.frame.up, decoder->error);
}

static const uint8_t *claim_rows(crn_decoder *decoder, const crn_view *view, size_t first, size_t count) {
    uint8_t *saved = crn_arena_array(&decoder->passing.arena, count, view->stride);
    crn_undo *undo = saved ? CRN_PUSH(&decoder->undo, crn_undo) : NULL;
    if (!undo) {
        (void)crn_fail_memory(decoder->error);
        return NULL;
    }
    uint8_t *address = crn_view_at(view, first);
    memcpy(saved, address, count * view->stride);
    *undo = (crn_undo){.address = address, .saved = saved, .element = view->node->element, .count = count};
    return saved;
}

static bool claim_all_rows(row_loader *rows) {
    crn_decoder *decoder = rows->entries.decoder;
    const crn_view *view = &rows->entries.view;
    if (rows->saved || !view->count)
        return true;
    rows->run = crn_view_run(view);
    rows->saved = CRN_NEW(&decoder->passing.arena, const uint8_t *, view->count / rows->run);
    if (!rows->saved)
        return crn_fail_memory(decoder->error);
    for (size_t i = 0; i < view->count / rows->run; i++) {
        rows->saved[i] = claim_rows(decoder, view, i * rows->run, rows->run);
        if (!rows->saved[i])
            return false;
    }
    return true;
}

/* Gives the current row the bytes of `base`, or leaves it as it is for NULL. Returns its baseline. */
static const uint8_t *start_row(const row_loader *rows, const uint8_t *base) {
    crn_decoder *decoder = rows->entries.decoder;
    const crn_view *view = &rows->entries.view;
    const size_t index = rows->entries.frame.index;
    const uint8_t *saved = rows->saved ? rows->saved[index / rows->run] + index % rows->run * view->stride
                                       : claim_rows(decoder, view, index, 1);
    if (!saved || !base || decoder->patches)
        return saved;
    crn_copy_described(view->node->element, crn_view_at(view, index), base);
    return base;
}

static bool stands_by_itself(const crn_member *member) {
    const crn_node *node = member->node;
    return !member->owner->has_arms && !member->owner->has_dependents && !node->width && !node->capacity;
}

/* What the current row starts from in a file that had no baseline. A property that the file does not know is
 * the data's to give, if the game has a baseline now. NULL if out of memory. */
static const uint8_t *blank_of_row(const row_loader *rows) {
    const crn_entry_reader *entries = &rows->entries;
    const crn_struct_plan *fields = entries->plan->element->fields;
    const uint8_t *remembered =
        rows->baseline ? crn_baseline_row(rows->baseline, entries->frame.index) : NULL;
    uint8_t *blank = NULL;
    /* A default that cannot be converted is known by its address. */
    if (entries->decoder->poisons.size)
        return rows->blank;
    for (uint32_t i = 0; fields && remembered && i < fields->live->member_count; i++) {
        const crn_member *member = &fields->live->members[i];
        if (fields->field_of_member[i] != CRN_NONE || !stands_by_itself(member))
            continue;
        if (!blank) {
            blank = crn_arena_array(&entries->decoder->passing.arena, 1, entries->view.stride);
            if (!blank) {
                (void)crn_fail_memory(entries->decoder->error);
                return NULL;
            }
            memcpy(blank, rows->blank, entries->view.stride);
        }
        crn_copy_described(member->node, blank + member->offset, remembered + member->offset);
    }
    return blank ? blank : rows->blank;
}

static bool read_row(crn_entry_reader *entries) {
    const row_loader *rows = (const row_loader *)entries;
    const size_t index = entries->frame.index;
    const uint8_t *was =
        rows->omitted == OMITTED_IS_UNCHANGED ? crn_baseline_row(rows->baseline, index) : NULL;
    const uint8_t *start = was ? was : blank_of_row(rows);
    const uint8_t *base = start ? start_row(rows, start) : NULL;
    crn_decoder *decoder = entries->decoder;
    const bool inherits = decoder->inherits;
    decoder->inherits = was || decoder->patches;
    const bool done = base && crn_decode_value(decoder, entries->plan->element,
                                               crn_view_at(&entries->view, index), base, &entries->frame);
    decoder->inherits = inherits;
    return done;
}

static bool reset_row(row_loader *rows, const uint8_t *to_what) {
    crn_entry_reader *entries = &rows->entries;
    const uint8_t *base = start_row(rows, to_what);
    return base &&
           crn_decode_absent(entries->decoder, NULL, entries->view.node->element,
                             crn_view_at(&entries->view, entries->frame.index), base, &entries->frame);
}

/* What the game's own `.baseline` callback gives for the current row, or NULL. */
static const uint8_t *entry_of_row(const row_loader *rows) {
    const crn_node *element = rows->entries.view.node->element;
    const uint8_t *row = crn_view_at(&rows->entries.view, rows->entries.frame.index);
    if (element->form != CAIRN_I_FORM_STRUCT || !element->target->options.baseline ||
        crn_is_vacant(element->target, row))
        return NULL;
    const uint8_t *entry = crn_call_baseline(element->target, row);
    return entry == row ? NULL : entry;
}

static bool note_new_row(row_loader *rows, const char *what_it_takes) {
    crn_decoder *decoder = rows->entries.decoder;
    const crn_node *node = rows->entries.view.node;
    const char *key = crn_element_name(node, rows->entries.frame.index)->name;
    return crn_adapted(&decoder->adaptations, CAIRN_CHANGE_DEFAULTED, node->names->name, crn_span_of(key),
                       "\"%s\" of %s is not in the file, and %s", key, node->names->name, what_it_takes) ||
           crn_fail_memory(decoder->error);
}

static bool default_new_row(row_loader *rows, const uint8_t *blank) {
    if (!rows->defaulted_count++)
        rows->first_defaulted = crn_element_name(rows->entries.view.node, rows->entries.frame.index)->name;
    return note_new_row(rows, "takes its type's defaults") && reset_row(rows, blank);
}

static bool reset_new_row(row_loader *rows, const uint8_t *was) {
    const crn_node *node = rows->entries.view.node;
    if (was)
        return note_new_row(rows, "takes its baseline") && reset_row(rows, was);
    if (crn_is_generated(node->names) && rows->entries.decoder->has_generated)
        return note_new_row(rows, "stays as it was generated") && reset_row(rows, NULL);
    return default_new_row(rows, node->element->blank);
}

static bool reset_omitted_row(row_loader *rows) {
    const crn_decoder *decoder = rows->entries.decoder;
    const crn_view *view = &rows->entries.view;
    const crn_node *element = view->node->element;
    const size_t index = rows->entries.frame.index;
    /* What an unused row owns is freed with the old state. */
    if (crn_is_unused_row(view, index))
        return !(element->traits & (CRN_OWNS | CRN_FOLLOWS)) || reset_row(rows, element->blank);
    if (decoder->patches)
        return !(element->traits & CRN_OWNS) || reset_row(rows, NULL);
    const uint8_t *remembered = rows->baseline ? crn_baseline_row(rows->baseline, index) : NULL;
    if (rows->omitted == OMITTED_IS_UNCHANGED)
        return reset_row(rows, remembered);
    const uint8_t *entry = entry_of_row(rows);
    const uint8_t *was = remembered ? remembered : entry;
    if (rows->omitted == OMITTED_WITH_PROPERTY || (rows->omitted == OMITTED_IS_NEW && decoder->hand_written))
        return reset_row(rows, was ? was : element->blank);
    /* A row that has an entry is always written, so only a new one can be missing. */
    if (rows->omitted == OMITTED_IS_NEW || (entry && view->node->kind == CRN_MAP))
        return reset_new_row(rows, was);
    const uint8_t *blank = blank_of_row(rows);
    if (blank && remembered && view->node->kind == CRN_MAP && crn_rows_differ(element, remembered, blank))
        return default_new_row(rows, blank);
    return blank && reset_row(rows, blank);
}

static bool warn_of_defaulted_rows(const row_loader *rows) {
    crn_decoder *decoder = rows->entries.decoder;
    const char *why = rows->baseline ? "the file does not say whether they are new"
                                     : "cairn_set_baseline would give them the data's values";
    return crn_adapted_doubtfully(&decoder->adaptations,
                                  "rows of %s that the file lacks take their type's defaults (%zu, first "
                                  "\"%s\"); %s",
                                  rows->entries.view.node->names->name, rows->defaulted_count,
                                  rows->first_defaulted, why) ||
           crn_fail_memory(decoder->error);
}

static bool reset_omitted_rows(row_loader *rows) {
    crn_entry_reader *entries = &rows->entries;
    const bool passes_unchanged =
        rows->omitted == OMITTED_IS_UNCHANGED && entries->view.node->kind == CRN_LIST;
    for (size_t index = 0;; index++) {
        if (passes_unchanged)
            index = crn_next_changed_row(rows->baseline, &entries->view, index);
        if (index >= entries->view.count)
            break;
        entries->frame.index = index;
        if (!crn_was_given(entries, index) && !reset_omitted_row(rows))
            return false;
    }
    return !rows->defaulted_count || warn_of_defaulted_rows(rows);
}

static bool length_has_changed(const row_loader *rows, uint64_t saved) {
    const crn_view *view = &rows->entries.view;
    crn_error_set(rows->entries.decoder->error, CAIRN_ERROR_RANGE,
                  "its length has changed: it was saved with %" PRIu64 " elements, and the game's has %zu%s",
                  saved, view->count, view->is_null ? ", because it has not been made" : "");
    return fail_at_array(rows);
}

static bool read_whole_array(row_loader *rows, uint64_t count) {
    if (count != rows->entries.view.count)
        return length_has_changed(rows, count);
    rows->omitted = OMITTED_IS_BLANK;
    if (!claim_all_rows(rows))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!crn_read_entry(&rows->entries, i))
            return false;
    return true;
}

static bool read_numbered_rows(row_loader *rows) {
    crn_decoder *decoder = rows->entries.decoder;
    uint64_t next = 0;
    for (size_t left = crn_take_count(&decoder->reader); left; left--) {
        const uint64_t index = crn_take_index(&decoder->reader, &next, UINT32_MAX);
        if (decoder->reader.failed)
            return crn_malformed(decoder, rows->entries.frame.up);
        if (index >= rows->entries.view.count) {
            crn_error_set(decoder->error, CAIRN_ERROR_RANGE,
                          "index %" PRIu64 " is out of range for %zu elements", index,
                          rows->entries.view.count);
            return fail_at_array(rows);
        }
        if (!crn_read_entry(&rows->entries, (size_t)index))
            return false;
    }
    return true;
}

/* A chunk that was saved before the array was described as existing. It is read into a grid of its own. */
static bool read_chunk_into_rows(row_loader *rows) {
    crn_entry_reader *entries = &rows->entries;
    crn_decoder *decoder = entries->decoder;
    const crn_view *view = &entries->view;
    if (view->node->element->traits & ~(unsigned)CRN_HAS_TARGET)
        return crn_mismatched(decoder, entries->plan, entries->frame.up);
    /* The log keeps the node for as long as the load lasts. */
    crn_node *grid = CRN_NEW(&decoder->passing.arena, crn_node, 1);
    cairn_extent *sides = CRN_NEW(&decoder->passing.arena, cairn_extent, 2);
    if (!grid || !sides)
        return crn_fail_memory(decoder->error);
    sides[0].constant = view->width;
    sides[1].constant = view->height;
    *grid = (crn_node){.form = CAIRN_I_FORM_GRID,
                       .kind = CRN_GRID,
                       .size = sizeof(void *),
                       .element = view->node->element,
                       .member = view->node->member,
                       .width = &sides[0],
                       .height = &sides[1]};
    crn_value_plan plan = *entries->plan;
    plan.node = grid;
    uint8_t cells[sizeof(void *)] = {0};
    decoder->allocations = &decoder->passing;
    const bool done = crn_decode_grid(decoder, &plan, cells, entries->frame.up);
    decoder->allocations = &decoder->lasting;
    if (!done || !claim_all_rows(rows))
        return false;
    if (!crn_load_pointer(cells))
        return !view->count || length_has_changed(rows, 0);
    for (size_t i = 0; i < view->count; i++)
        crn_copy_described(grid->element, crn_view_at(view, i), crn_load_pointer(cells) + i * view->stride);
    return true;
}

/* A stamp is a length, a colon and a digest. The file has one for each array of the property that had a
 * baseline. */
static bool check_stamps(const row_loader *rows, const char *stamps) {
    crn_decoder *decoder = rows->entries.decoder;
    const crn_node *node = rows->entries.view.node;
    const crn_member *member = node->member;
    const char *own = rows->baseline->stamp;
    const size_t length_size = strcspn(own, ":");
    if (crn_has_word(stamps, crn_span_of(own)))
        return true;
    bool has_length = node->kind == CRN_MAP;
    const char *left = stamps;
    for (crn_span stamp; crn_next_word(&left, &stamp);)
        has_length |= stamp.size > length_size && memcmp(stamp.data, own, length_size + 1) == 0;
    if (!has_length) {
        const crn_span saved = {(const uint8_t *)stamps, strcspn(stamps, ":")};
        crn_error_set(decoder->error, CAIRN_ERROR_RANGE,
                      "its length has changed: it was saved with %.*s elements, and the game's has %.*s",
                      CRN_SHOW(saved), (int)length_size, own);
        return fail_at_array(rows);
    }
    return crn_adapted(&decoder->adaptations, CAIRN_CHANGE_PATCHED, member->owner->options.name,
                       crn_span_of(member->options.name),
                       "the baseline of %s.%s has changed since the save, and shows wherever play had not",
                       member->owner->options.name, member->options.name) ||
           crn_fail_memory(decoder->error);
}

/* For a file that lists only some rows. */
static bool learn_what_is_omitted(row_loader *rows) {
    const crn_value_plan *plan = rows->entries.plan;
    const char *stamps = crn_fact_in_file(plan, CRN_FACT_BASELINE);
    if (!stamps) {
        const bool by_name = plan->shape->kind == CRN_MAP && rows->entries.view.node->kind == CRN_MAP;
        rows->omitted = by_name && crn_fact_in_file(plan, CRN_FACT_ROWS) ? OMITTED_IS_NEW : OMITTED_IS_BLANK;
        return true;
    }
    rows->omitted = OMITTED_IS_UNCHANGED;
    if (rows->baseline)
        return check_stamps(rows, stamps);
    crn_error_set(rows->entries.decoder->error, CAIRN_ERROR_NOT_FOUND,
                  "the file holds only what differs from a baseline; call cairn_set_baseline once the data "
                  "or the map is loaded");
    return fail_at_array(rows);
}

static bool read_listed_rows(row_loader *rows) {
    crn_entry_reader *entries = &rows->entries;
    crn_decoder *decoder = entries->decoder;
    const crn_shape *shape = entries->plan->shape;
    const crn_node *node = entries->view.node;
    if (!entries->plan->element || (shape->kind == CRN_MAP && !node->names))
        return crn_mismatched(decoder, entries->plan, entries->frame.up);
    rows->blank = crn_blank(decoder, entries->plan->element);
    if (!rows->blank)
        return false;
    if (shape->kind == CRN_GRID)
        return read_chunk_into_rows(rows);
    if (shape->kind == CRN_MAP)
        return learn_what_is_omitted(rows) && crn_read_named_entries(entries) && reset_omitted_rows(rows);
    const uint64_t head = shape->kind == CRN_LIST ? crn_take_varint(&decoder->reader) : CRN_LIST_PATCH;
    if (head != CRN_LIST_PATCH)
        return read_whole_array(rows, head == CRN_LIST_NULL ? 0 : head - CRN_LIST_FIRST_COUNT);
    if (shape->kind == CRN_ARRAY && shape->detail != entries->view.count && node->kind == CRN_LIST)
        return length_has_changed(rows, shape->detail);
    return learn_what_is_omitted(rows) && read_numbered_rows(rows) && reset_omitted_rows(rows);
}

static bool reset_all_rows(row_loader *rows) {
    rows->omitted = rows->baseline ? OMITTED_IS_UNCHANGED : OMITTED_WITH_PROPERTY;
    return reset_omitted_rows(rows);
}

/* Whether the member is in memory that was there before the load. */
static bool is_in_old_memory(const crn_decoder *decoder, const crn_node *node, const crn_frame *frame) {
    for (; frame && node->form != CAIRN_I_FORM_TABLE_STATE; frame = frame->up) {
        if (frame->sequence && frame->sequence->exists)
            node = frame->sequence;
        else if (frame->sequence && !crn_is_inline(frame->sequence))
            return false;
    }
    return node->form == CAIRN_I_FORM_TABLE_STATE || decoder->in_place;
}

static bool load_rows(crn_decoder *decoder, const crn_value_plan *plan, const crn_node *node, uint8_t *to,
                      crn_frame *up) {
    row_loader rows = {.entries = {.decoder = decoder, .plan = plan, .read = read_row}};
    crn_view *view = &rows.entries.view;
    if (!crn_view_of(decoder->context, node, to, &up->scope, view, decoder->error) ||
        (node->layout != CAIRN_GRID_FLAT && !crn_check_rows(view, decoder->error)))
        return crn_fail_in_frame(decoder->context, up, decoder->error);
    rows.baseline = crn_baseline_of(decoder->context, view, to);
    bool done = crn_open_entries(&rows.entries, up);
    rows.entries.frame.base = rows.entries.frame.scope;
    /* The game may write anywhere in the old state while it disposes of it. */
    done = done && (!decoder->disposes || claim_all_rows(&rows));
    done = done && (plan ? read_listed_rows(&rows) : reset_all_rows(&rows));
    crn_close_entries(&rows.entries);
    return done;
}

static bool is_null_list(const crn_decoder *decoder, const crn_value_plan *plan) {
    crn_reader ahead = decoder->reader;
    return plan->shape->kind == CRN_LIST && crn_take_varint(&ahead) == CRN_LIST_NULL;
}

static bool is_left_alone(const crn_decoder *decoder, const crn_node *node) {
    return crn_is_pending(node->names) || (decoder->leaves_tables && node->form == CAIRN_I_FORM_TABLE_STATE);
}

bool crn_decode_existing(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, crn_frame *up) {
    const crn_node *node = plan->node;
    if (decoder->reads_defaults || is_left_alone(decoder, node))
        return crn_decoder_skip(decoder, plan->shape, up);
    if (is_in_old_memory(decoder, node, up))
        return load_rows(decoder, plan, node, to, up);
    if (is_null_list(decoder, plan))
        return crn_decoder_skip(decoder, plan->shape, up);
    crn_error_set(decoder->error, CAIRN_ERROR_ARGUMENT,
                  "it is an existing array, so the struct that has it must be loaded in place or be bound");
    return crn_fail_in_frame(decoder->context, up, decoder->error);
}

static bool reset_found(void *user, const crn_node *node, uint8_t *value, crn_frame *frame) {
    crn_decoder *decoder = user;
    return is_left_alone(decoder, node) || !is_in_old_memory(decoder, node, frame) ||
           load_rows(decoder, NULL, node, value, frame);
}

bool crn_reset_existing(crn_decoder *decoder, const crn_node *node, uint8_t *to, crn_frame *frame) {
    return decoder->reads_defaults || crn_each_existing(node, to, frame, reset_found, decoder);
}
