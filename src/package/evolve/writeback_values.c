/* Walks a captured difference, the game's memory and the kept value side by side. The memory says what the
 * difference leaves out: how long a list is, which arms and slots are in use, and which pointers are NULL. */
#include "package/evolve/writeback_values.h"

#include "base/error.h"
#include "base/hash.h"
#include "package/evolve/standing.h"
#include "package/evolve/writeback_chains.h"
#include "package/evolve/writeback_order.h"
#include "package/evolve/writeback_stale.h"
#include "package/tree/baseline.h"
#include "package/tree/cells.h"
#include "package/tree/reshape.h"
#include "package/tree/sealed.h"
#include "reflect/types/indexing.h"

enum {
    MOST_REPEATED_CELLS = 1 << 16
};

static const crn_value *write_back_value(crn_writeback *job, crn_source *source, const crn_site *at);

/* Once a tag has its real name again, an arm that only its placeholder selects would contradict it. What a
 * callback reads is not known, so its arm is left for the next load to judge. */
static void drop_arms_of_placeholder(crn_writeback *job, const crn_struct_plan *plan, const crn_site *at,
                                     const crn_member *tag, crn_value *result) {
    for (uint32_t place = 0; place < plan->live->member_count; place++) {
        const crn_member *arm = &plan->live->members[place];
        if (!arm->is_arm || arm == tag || !crn_value_at(result, place) ||
            crn_value_at(at->kept, plan->field_of_member[place]))
            continue;
        if (arm->options.when)
            crn_mark_field(job, at->shape->detail, place, CRN_FACT_DOUBTFUL);
        else if (arm->options.tag->offset == tag->offset)
            crn_value_put(result, (crn_item){place, CRN_NO_NAME, NULL});
    }
}

/* The game picks a struct's baseline by the properties that are always written. */
static bool has_missing_selector(const crn_writeback *job, crn_source *source, const crn_struct_plan *plan,
                                 const crn_value *kept) {
    for (uint32_t i = 0; source->substitutes.has_placeholders && i < plan->file->field_count; i++) {
        const crn_field_plan *field = &plan->fields[i];
        const crn_value *value =
            field->member && field->member->options.always ? crn_value_at(kept, i) : NULL;
        if (value &&
            crn_substitute_of(job, source, crn_content_of_leaf(&field->value, &value->leaf)).remedy ==
                CAIRN_REMEDY_PLACEHOLDER)
            return true;
    }
    return false;
}

/* A migration records no default for a property that it adds. */
static bool lacks_recorded_default(const crn_field *field, const crn_value *recorded) {
    return (field->flags & CRN_FIELD_MIGRATED) == CRN_FIELD_MIGRATED && recorded == &crn_zero;
}

static const crn_value *write_back_struct(crn_writeback *job, crn_source *source, const crn_struct_plan *plan,
                                          crn_site at) {
    const crn_class *live = plan->live;
    const uint32_t kept_type = (uint32_t)(plan->file - source->plan->schema->types);
    const crn_type *type = &job->schema.types[at.shape->detail];
    const cairn_scope scope = {at.address, at.scope};
    const bool *left_out =
        job->walk->visitor.left_out && !job->from_zero ? job->walk->visitor.left_out[live->id] : NULL;
    const bool vacant = !job->from_zero && crn_is_vacant(live, at.address);
    const bool picks_by_placeholder = live->options.baseline && !job->from_zero && !job->in_grid &&
                                      has_missing_selector(job, source, plan, at.kept);
    crn_value *result = crn_open_site(job, &at);
    for (uint32_t i = 0; result && i < plan->file->field_count; i++) {
        const crn_field_plan *field = &plan->fields[i];
        const crn_member *member = field->member;
        const crn_value *kept = field->retired ? NULL : crn_kept_field(source, kept_type, at.kept, i);
        if (kept && !member && !vacant)
            crn_carry_unknown_field(job, source, plan, &at, field->field, kept, result);
        if (!kept || !member || (job->from_zero && lacks_recorded_default(field->field, kept)))
            continue;
        const uint32_t place = (uint32_t)(member - live->members);
        if (!(picks_by_placeholder || crn_may_gain(job, type->fields[place].shape)) ||
            (left_out && left_out[place]) || (job->from_zero && member->options.when) ||
            !crn_member_exists(member, &scope, vacant))
            continue;
        crn_site inner = {&field->value,
                          at.address + member->offset,
                          &scope,
                          kept,
                          type->fields[place].shape,
                          crn_child(&job->model, at.shape, at.baseline, place, CRN_NO_NAME),
                          crn_value_at(result, place)};
        if (picks_by_placeholder)
            inner.difference = job->real_names->keep_own_values(job, source, &inner);
        const crn_value *written = write_back_value(job, source, &inner);
        crn_value_put(result, (crn_item){place, CRN_NO_NAME, written});
        if (live->has_arms && written != inner.difference && inner.shape->kind <= CRN_KEY)
            drop_arms_of_placeholder(job, plan, &at, member, result);
    }
    return result && result->count ? result : at.difference;
}

const crn_value *crn_write_back_object(crn_writeback *job, crn_source *source, const crn_struct_plan *plan,
                                       const uint8_t *object, const crn_value *kept,
                                       const crn_value *baseline, const crn_value *difference) {
    const crn_shape shape = crn_struct_shape(crn_closure_type(job->closure, plan->live));
    return write_back_struct(job, source, plan,
                             (crn_site){NULL, object, NULL, kept, &shape, baseline, difference});
}

/* Where an element of the view was in the kept value; SIZE_MAX for a cell that is new. */
static size_t kept_index(const crn_site *at, const crn_view *view, size_t index) {
    const crn_cells *cells = at->kept->cells;
    if (!cells || at->shape->kind != CRN_GRID || view->height <= 1)
        return index;
    if (index % view->width >= cells->width || index / view->width >= cells->height)
        return SIZE_MAX;
    return index / view->width * cells->width + index % view->width;
}

/* What was loaded into an element of the view, or NULL if it is new. */
static const crn_value *kept_element(crn_element_reader *kept, const crn_site *at, const crn_view *view,
                                     size_t index) {
    const crn_shape *shape = at->plan->shape;
    index = kept_index(at, view, index);
    if (shape->kind == CRN_GRID)
        return index < crn_cell_count(at->kept) ? crn_cell_at(kept->model, shape, at->kept, (uint32_t)index)
                                                : NULL;
    const crn_value *element = crn_full_element(kept, (uint32_t)index);
    return shape->element->kind == CRN_STRUCT ? crn_unsealed(kept->model, element, CRN_OPEN_ONE_LEVEL)
                                              : element;
}

static const crn_value *write_back_element(crn_writeback *job, crn_source *source, const crn_site *at,
                                           const uint8_t *address, const crn_value *kept,
                                           const crn_value *baseline, const crn_value *difference) {
    const crn_site inner = {at->plan->element,  address,  at->scope, kept,
                            at->shape->element, baseline, difference};
    return kept ? write_back_value(job, source, &inner) : difference;
}

/* One list or array that is being written back. */
typedef struct list_site {
    const crn_site *at;
    const crn_view *view;
    const uint32_t *old_places; /* may be NULL */
    crn_element_reader kept;
    crn_element_reader captured;
} list_site;

static const crn_value *write_back_listed(crn_writeback *job, crn_source *source, list_site *list,
                                          uint32_t index) {
    crn_model *model = &job->model;
    const crn_site *at = list->at;
    const crn_value *baseline = crn_is_whole_list(at->shape, at->difference)
                                    ? crn_fresh(model, at->shape->element)
                                    : crn_child(model, at->shape, at->baseline, index, CRN_NO_NAME);
    const crn_value *kept =
        kept_element(&list->kept, at, list->view, list->old_places ? list->old_places[index] : index);
    return write_back_element(job, source, at, crn_view_at(list->view, index), kept, baseline,
                              crn_listed_element(&list->captured, index));
}

/* The entry at an index of a kept map, if the load left it out for want of its key; else NULL. */
static const crn_value *carry_lost_entry(crn_writeback *job, crn_source *source, list_site *list,
                                         uint32_t index) {
    const crn_site *at = list->at;
    const crn_value *entry = kept_element(&list->kept, at, list->view, index);
    const crn_field_plan *field = crn_key_of_entries(at->plan);
    const crn_value *key = entry
                               ? crn_child(list->kept.model, at->plan->shape->element, entry,
                                           (uint32_t)(field - at->plan->element->fields->fields), CRN_NO_NAME)
                               : &crn_zero;
    const uint32_t target = key->leaf.ref.kind == CRN_REF_LOCAL
                                ? crn_package_index(source->document.package, key->leaf.ref.target)
                                : CRN_NONE;
    const bool is_lost = target != CRN_NONE
                             ? !source->kept.was_made[target]
                             : entry && source->substitutes.has_placeholders &&
                                   job->real_names->keeps_entry(job, source, &field->value, key, list->view);
    if (!is_lost)
        return NULL;
    return crn_carry_value(job, source, at->plan->shape->element, entry, at->shape->element,
                           crn_fresh(&job->model, at->shape->element));
}

static const crn_value *write_back_long_list(crn_writeback *job, crn_source *source, list_site *list) {
    crn_element_writer result =
        crn_begin_elements(&job->model, &source->document.model, list->at->shape, job->writer);
    for (uint32_t i = 0; i < list->view->count && crn_model_ok(&job->model); i++)
        crn_add_element(&result, i, write_back_listed(job, source, list, i));
    return crn_finish_elements(&result, NULL);
}

static bool may_have_lost_entries(const crn_source *source, const crn_site *at) {
    return source->kept.has_lost_references && crn_key_of_entries(at->plan) &&
           crn_is_whole_list(at->plan->shape, at->kept);
}

static const crn_value *write_back_list(crn_writeback *job, crn_source *source, const crn_site *at,
                                        const crn_view *view) {
    crn_model *model = &job->model;
    crn_model *kept_model = &source->document.model;
    const bool regains = may_have_lost_entries(source, at);
    const uint32_t *old_places =
        crn_find_old_places(job, source, at->plan, at->kept, at->shape, at->difference);
    const crn_value *kept =
        old_places || regains ? crn_unsealed(kept_model, at->kept, CRN_OPEN_ONE_LEVEL) : at->kept;
    list_site list = {at, view, old_places, crn_read_elements(kept_model, at->plan->shape, kept),
                      crn_read_elements(model, at->shape, at->difference)};
    const bool is_whole = regains || crn_is_whole_list(at->shape, at->difference);
    const bool is_patch = !is_whole && at->shape->kind == CRN_LIST;
    if ((crn_is_sealed(at->difference) || crn_is_sealed(kept)) && !is_patch && !regains && !job->in_grid)
        return write_back_long_list(job, source, &list);
    const crn_form form = is_whole ? CRN_FORM_FILLED : is_patch ? CRN_FORM_PATCH : CRN_FORM_DIRECT;
    crn_value *result = crn_value_new(model, form, (uint64_t)view->count + (regains ? kept->count : 0));
    for (uint32_t i = 0; result && i < view->count; i++)
        crn_value_add(result, i, CRN_NO_NAME, write_back_listed(job, source, &list, i));
    for (uint32_t i = 0; result && regains && i < kept->count; i++)
        crn_value_add(result, result->count, CRN_NO_NAME, carry_lost_entry(job, source, &list, i));
    return result && result->count ? result : at->difference;
}

/* The element that a map's name stands for, which may be out of any range. False if the game has no such
 * name.
 */
static bool find_map_element(const crn_writeback *job, crn_source *source, const crn_node *node, crn_span key,
                             uint64_t *index) {
    const crn_substitute substitute = crn_substitute_of(job, source, crn_content_in(node->names, key));
    const crn_enum_name *name =
        crn_names_by_name(node->names, substitute.remedy == CAIRN_REMEDY_RENAME ? substitute.name : key);
    if (!name)
        return crn_parse_element_number(node, key, index);
    *index = crn_element_index(node, name);
    return true;
}

static bool is_entry_kept(const crn_writeback *job, crn_source *source, const crn_node *node, crn_span key) {
    const cairn_remedy remedy = crn_substitute_of(job, source, crn_content_in(node->names, key)).remedy;
    return remedy == CAIRN_REMEDY_PLACEHOLDER ||
           (remedy == CAIRN_REMEDY_NONE && key.size && crn_is_table(node->names));
}

/* What the file had for a row that its table has lost, or NULL if that cannot be carried. */
static const crn_value *carry_row(crn_writeback *job, crn_source *source, const crn_site *at,
                                  const crn_row *row) {
    const crn_member *member = at->plan->node->member;
    const crn_shape *element = at->shape->element;
    const crn_value *baseline = crn_side_of(&job->model, at->shape, at->baseline, row, 1);
    const crn_value *value =
        crn_carry_value(job, source, at->plan->shape->element, row->values[2], element, baseline);
    if (value)
        return value;
    crn_error_prepend_path(job->error, "%s.%s[%.*s]", member->owner->options.name, member->options.name,
                           CRN_SHOW(row->name));
    crn_give_up_value(job);
    return NULL;
}

/* Whether a key is a position that has since been given a name. */
static bool is_displaced(const crn_node *node, crn_span key) {
    uint64_t index;
    return !crn_names_by_name(node->names, key) && crn_parse_element_number(node, key, &index) &&
           index < UINT32_MAX && crn_element_name(node, (size_t)index);
}

const crn_value *crn_write_back_map(crn_writeback *job, crn_source *source, const crn_site *at,
                                    const crn_view *view) {
    crn_model *model = &job->model;
    const crn_node *node = at->plan->node;
    const size_t count = node->holds_bits ? 0 : view->count;
    const crn_rows rows = crn_align(model, at->shape, 0, at->difference, at->baseline, at->kept);
    crn_value *result = crn_value_new(model, CRN_FORM_DIRECT, crn_row_count(rows));
    const crn_value **kept = crn_model_array(model, count, sizeof *kept);
    if (!result || !kept)
        return at->difference;
    /* A kept element may go by a former name, so they are first sorted by the game's. */
    uint64_t index;
    for (const crn_row *row = rows.begin; row != rows.end; row++)
        if (row->values[2] && find_map_element(job, source, node, row->name, &index) && index < count &&
            !(kept[index] && is_displaced(node, row->name)))
            kept[index] = row->values[2];
    for (const crn_row *row = rows.begin; row != rows.end && crn_model_ok(model); row++) {
        const crn_value *element = row->values[0];
        const bool is_known = find_map_element(job, source, node, row->name, &index);
        if (!is_known && !element && row->values[2] && is_entry_kept(job, source, node, row->name)) {
            element = carry_row(job, source, at, row);
        } else if (is_known && index < count && kept[index] && !is_displaced(node, row->name)) {
            element = write_back_element(job, source, at, crn_view_at(view, (size_t)index), kept[index],
                                         crn_side_of(model, at->shape, at->baseline, row, 1), element);
            kept[index] = NULL;
        }
        const crn_enum_name *name = crn_names_by_name(node->names, row->name);
        crn_value_add(result, 0, name ? crn_span_of(name->name) : row->name, element);
    }
    return result->count ? result : at->difference;
}

/* One grid that is being written back. */
typedef struct grid_site {
    const crn_site *at;
    const crn_view *view;
    const crn_value *grid; /* full, as it was captured */
    crn_element_reader kept;
    crn_grid_builder builder;
    /* Cells with no entries that are alike now, and were alike before, come out alike. */
    crn_map first_by_hash;
} grid_site;

/* Cells are absolute, so each is written back as a difference from itself. */
static void write_back_cell(crn_writeback *job, crn_source *source, grid_site *site, uint32_t index) {
    crn_model *model = &job->model;
    const crn_site *at = site->at;
    const crn_shape *element = at->shape->element;
    const crn_value *cell = crn_cell_at(model, at->shape, site->grid, index);
    const crn_value *gain = write_back_element(job, source, at, crn_view_at(site->view, index),
                                               kept_element(&site->kept, at, site->view, index), cell, NULL);
    if (gain)
        crn_grid_put(&site->builder, index,
                     element->packed_size ? crn_overlay(model, element, cell, gain)
                                          : crn_apply(model, element, cell, gain));
}

/* Null unless the grid has that cell, with bytes and no entry. */
static crn_span bytes_of_plain_cell(const crn_value *grid, size_t index) {
    const size_t count = crn_cell_count(grid);
    if (index >= count || !grid->cells->bytes.size || (grid->count && crn_value_at(grid, (uint32_t)index)))
        return (crn_span){NULL, 0};
    const size_t size = grid->cells->bytes.size / count;
    return (crn_span){grid->cells->bytes.data + index * size, size};
}

static void write_back_or_repeat_cell(crn_writeback *job, crn_source *source, grid_site *site,
                                      uint32_t index) {
    const crn_site *at = site->at;
    const crn_span now = bytes_of_plain_cell(site->grid, index);
    const crn_span before = bytes_of_plain_cell(at->kept, kept_index(at, site->view, index));
    const bool is_plain = now.data && before.data;
    const uint64_t hash = is_plain ? crn_hash_seeded(now, crn_hash(before)) : 0;
    const size_t first = is_plain ? crn_map_get(&site->first_by_hash, hash) : CRN_ABSENT;
    if (first != CRN_ABSENT && crn_span_equal(now, bytes_of_plain_cell(site->grid, first)) &&
        crn_span_equal(before, bytes_of_plain_cell(at->kept, kept_index(at, site->view, first)))) {
        crn_grid_repeat(&site->builder, index, (uint32_t)first);
        return;
    }
    const size_t entries_before = site->builder.items.size;
    write_back_cell(job, source, site, index);
    const bool can_repeat = is_plain && site->builder.items.size == entries_before &&
                            site->first_by_hash.count < MOST_REPEATED_CELLS;
    if (can_repeat && !crn_map_put(&site->first_by_hash, hash, index))
        (void)crn_fail_memory(job->error);
}

static const crn_value *write_back_grid(crn_writeback *job, crn_source *source, const crn_site *at,
                                        const crn_view *view) {
    crn_model *model = &job->model;
    crn_model *kept_model = &source->document.model;
    const bool from_zero = job->from_zero;
    const bool is_flat = at->shape->element->packed_size != 0;
    const crn_value *grid = !at->difference ? at->baseline
                            : from_zero     ? at->difference
                                            : crn_apply(model, at->shape, &crn_zero, at->difference);
    grid_site site = {.at = at, .view = view, .first_by_hash = {.allocator = job->arena.allocator}};
    if (grid->form == CRN_FORM_INHERITED)
        return at->difference;
    /* A fixed array of zeros is not written at all. */
    if (!grid->cells) {
        crn_grid_begin(&site.builder, model, at->shape, (uint32_t)view->width, (uint32_t)view->height);
        grid = crn_grid_finish(&site.builder);
    }
    if (!crn_model_ok(model) || crn_cell_count(grid) != view->count)
        return at->difference;
    crn_grid_begin_copy(&site.builder, model, at->shape, grid);
    site.grid = grid;
    site.kept = crn_read_elements(kept_model, at->plan->shape, at->kept);
    const bool in_grid = job->in_grid;
    job->in_grid = true;
    job->from_zero = false;
    for (uint32_t first = 0, end; first < view->count && crn_model_ok(model); first = end) {
        end = is_flat && view->count - first > 256 ? first + 256 : (uint32_t)view->count;
        const crn_mark marks[2] = {is_flat ? crn_model_mark(model) : (crn_mark){.spent = 0},
                                   is_flat ? crn_model_mark(kept_model) : (crn_mark){.spent = 0}};
        for (uint32_t i = first; i < end; i++)
            write_back_or_repeat_cell(job, source, &site, i);
        if (is_flat) {
            crn_model_rewind(model, marks[0]);
            crn_model_rewind(kept_model, marks[1]);
        }
    }
    job->from_zero = from_zero;
    job->in_grid = in_grid;
    crn_map_free(&site.first_by_hash);
    const crn_value *result = crn_grid_finish(&site.builder);
    return crn_equal(model, at->shape, result, grid) ? at->difference
                                                     : crn_subtract_kept(job, at->shape, result, &crn_zero);
}

static const crn_value *write_back_link(crn_writeback *job, crn_source *source, const crn_site *at,
                                        const crn_chain_link *link) {
    const crn_ref now = (at->difference ? at->difference : at->baseline)->leaf.ref;
    const crn_ref wanted = CRN_FEATURE(job->context, crn_relink)(job, source, link, now);
    const bool is_same = wanted.kind == now.kind && wanted.target == now.target;
    return is_same ? at->difference : crn_leaf_new(&job->model, (crn_dynamic){.ref = wanted});
}

static bool was_left_null(crn_writeback *job, const crn_source *source, uint32_t target, crn_span path) {
    crn_standing standing = CRN_STANDING_KNOWN;
    if (path.data && !crn_standing_of_path(source->plan, source->document.package->objects[target].type, path,
                                           &standing, NULL))
        return crn_fail_memory(job->error);
    return !source->kept.was_made[target] || standing == CRN_STANDING_UNKNOWN;
}

/* Puts back a reference that the load had to leave NULL, unless the game has set it since. */
static const crn_value *write_back_reference(crn_writeback *job, crn_source *source, const crn_site *at) {
    const crn_ref ref = at->kept->leaf.ref;
    const uint32_t target =
        ref.kind == CRN_REF_LOCAL ? crn_package_index(source->document.package, ref.target) : CRN_NONE;
    if (target == CRN_NONE || job->from_zero || !source->kept.has_lost_references)
        return at->difference;
    const crn_chain_link *link = crn_find_link(source->chains, job->owner, at->plan->node->member, target);
    if (link && crn_is_reference(at->shape->kind))
        return write_back_link(job, source, at, link);
    if (!was_left_null(job, source, target, ref.text))
        return at->difference;
    cairn_value held = {CAIRN_VALUE_NULL, {.integer = 0}};
    const bool is_dynamic = at->shape->kind == CRN_DYNAMIC;
    if (is_dynamic)
        memcpy(&held, at->address, sizeof held);
    if (is_dynamic ? held.kind != CAIRN_VALUE_NULL || ref.text.data
                   : crn_pointer_target(at->plan->node, at->address) != NULL)
        return at->difference;
    const crn_ref found = crn_write_back_pointer(job, source, at->shape, ref, at->plan->node->member);
    return found.kind == CRN_REF_NULL
               ? at->difference
               : crn_leaf_new(
                     &job->model,
                     (crn_dynamic){.kind = is_dynamic ? CRN_DYNAMIC_REF : CRN_DYNAMIC_NULL, .ref = found});
}

const crn_value *crn_write_back_sequence(crn_writeback *job, crn_source *source, const crn_site *at) {
    const crn_value_plan *plan = at->plan;
    const crn_node *node = plan->node;
    crn_view view;
    const bool is_map = at->shape->kind == CRN_MAP;
    const bool has_no_defaults =
        node->form == CAIRN_I_FORM_TRAILING || node->exists || crn_is_named_from_blank(node);
    if ((plan->shape->kind == CRN_MAP) != is_map || (job->from_zero && has_no_defaults) ||
        !crn_view_of(job->context, node, at->address, at->scope, &view, job->error) ||
        (is_map ? view.is_null : !view.count && !may_have_lost_entries(source, at)))
        return at->difference;
    crn_site sequence = *at;
    sequence.baseline = crn_real_baseline(&job->model, at->shape, at->baseline);
    return is_map ? CRN_FEATURE(job->context, crn_write_back_map)(job, source, &sequence, &view)
           : at->shape->kind == CRN_GRID ? write_back_grid(job, source, &sequence, &view)
                                         : write_back_list(job, source, &sequence, &view);
}

static const crn_value *write_back_value(crn_writeback *job, crn_source *source, const crn_site *at) {
    const crn_value_plan *plan = at->plan;
    const crn_node *node = plan->node;
    if (at->kept->form == CRN_FORM_INHERITED || !crn_model_ok(&job->model))
        return at->difference;
    if (plan->fields)
        return write_back_struct(job, source, plan->fields, *at);
    const bool is_named =
        crn_is_leaf(at->shape) ? at->kept->leaf.ref.kind != CRN_REF_LOCAL : node->form == CAIRN_I_FORM_BITSET;
    if (is_named)
        return source->substitutes.has_placeholders && !job->from_zero
                   ? job->real_names->restore(job, source, at)
                   : at->difference;
    if (crn_is_leaf(at->shape))
        return write_back_reference(job, source, at);
    if (!plan->element && !node->holds_bits)
        return at->difference;
    return CRN_FEATURE(job->context, crn_write_back_sequence)(job, source, at);
}
