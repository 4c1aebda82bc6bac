/* It reads the objects that a load would make, one at a time, as full values: an omitted value may name
 * missing content too. */
#include "package/live/survey.h"

#include "base/error.h"
#include "base/printable.h"
#include "base/text.h"
#include "package/evolve/chains.h"

#include "package/live/remedies.h"
#include "package/tree/baseline.h"
#include "package/tree/cells.h"
#include "package/tree/document.h"
#include "reflect/types/names.h"

struct crn_content_survey {
    cairn_context *context;
    const crn_load *load;
    const crn_plan *plan;
    crn_document document;
    crn_model *model;
    uint32_t object; /* CRN_NONE among the roots */
    bool in_cell;    /* where a packed value is there, though no record writes it */
    bool *is_reached;
    crn_chains *chains;  /* may be NULL */
    crn_buffer queue;    /* uint32_t */
    crn_buffer found;    /* cairn_missing, with texts in the arena */
    crn_dictionary seen; /* from a leeway, a set and a name */
    crn_buffer scratch;
    crn_arena arena;
};

static void reach_object(crn_content_survey *survey, uint32_t index) {
    if (index == CRN_NONE || survey->is_reached[index] ||
        !survey->plan->objects[survey->load->package.objects[index].type])
        return;
    survey->is_reached[index] = true;
    crn_put(&survey->queue, &index, sizeof index);
}

/* NULL if out of memory. */
static const char *keep_safe_text(crn_content_survey *survey, crn_span text) {
    const size_t room = 4 * text.size + 1;
    char *copy = CRN_NEW(&survey->arena, char, room);
    if (copy)
        crn_copy_printable(copy, room, text);
    return copy;
}

/* The place in `found` of what is in `scratch`, or CRN_ABSENT; either way it is known from now on. */
static size_t note_seen(crn_content_survey *survey, size_t place) {
    crn_span key = crn_buffer_span(&survey->scratch);
    const size_t known = crn_dictionary_get(&survey->seen, key);
    if (known != CRN_ABSENT)
        return known;
    key.data = survey->scratch.failed ? NULL : (const uint8_t *)crn_arena_text(&survey->arena, key);
    survey->found.failed |= !key.data || !crn_dictionary_put(&survey->seen, key, place);
    return CRN_ABSENT;
}

static void list_as_missing(crn_content_survey *survey, const crn_content *content, cairn_remedy remedy) {
    /* Without its leeway, for a name is listed once, with the worst that becomes of it. */
    survey->scratch.data[0] = UINT8_MAX;
    const size_t earlier = note_seen(survey, CRN_LENGTH(&survey->found, cairn_missing));
    if (survey->found.failed)
        return;
    if (earlier != CRN_ABSENT) {
        if (remedy == CAIRN_REMEDY_NONE)
            CRN_ITEMS(&survey->found, cairn_missing)[earlier].remedy = remedy;
        return;
    }
    crn_buffer_clear(&survey->scratch);
    if (survey->object != CRN_NONE)
        crn_put_object_name(&survey->scratch, &survey->load->package, survey->object);
    const cairn_missing missing = {.kind = content->kind,
                                   .set = content->set,
                                   .name = keep_safe_text(survey, content->name),
                                   .object =
                                       keep_safe_text(survey, crn_span_of(crn_buffer_text(&survey->scratch))),
                                   .remedy = remedy};
    crn_put(&survey->found, &missing, sizeof missing);
    survey->found.failed |= !missing.name || !missing.object || survey->scratch.failed;
}

static void check_content(crn_content_survey *survey, const crn_content *content, unsigned leeway) {
    const cairn_context *context = survey->context;
    const crn_closure *closure = survey->plan->closure;
    if (!content->name.data || (content->names && crn_names_by_name(content->names, content->name)))
        return;
    if (survey->load->request->hand_written)
        leeway = 0;
    crn_buffer_clear(&survey->scratch);
    crn_put_byte(&survey->scratch, (uint8_t)leeway);
    crn_put_string(&survey->scratch, crn_span_of(content->set));
    crn_put_string(&survey->scratch, content->name);
    if (note_seen(survey, 0) != CRN_ABSENT || survey->found.failed ||
        crn_content_exists(context, closure, content))
        return;
    cairn_error ignored;
    if (survey->load->request->hand_written && content->names &&
        crn_names_need(content->names, content->name, true, crn_error_clear(&ignored)))
        return;
    const crn_remedies *remedies = crn_remedies_of(context);
    const cairn_remedy remedy =
        remedies ? remedies->choose(context, closure, content, leeway).remedy : CAIRN_REMEDY_NONE;
    if (remedy != CAIRN_REMEDY_RENAME)
        list_as_missing(survey, content, remedy);
}

/* A load closes up a linked list around the objects of unknown types. `owner` is an object or a root. */
static crn_ref follow_past_unknown(crn_content_survey *survey, const crn_node *node, uint32_t owner,
                                   crn_ref ref) {
    const crn_package *package = &survey->load->package;
    const uint32_t target = ref.kind == CRN_REF_LOCAL ? crn_package_index(package, ref.target) : CRN_NONE;
    if (target == CRN_NONE || survey->plan->objects[package->objects[target].type])
        return ref;
    if (!survey->chains)
        survey->chains =
            crn_chains_create(survey->context, survey->document.package, survey->plan, survey->model->error);
    const crn_chain_link *link =
        survey->chains ? crn_find_link(survey->chains, owner, node->member, target) : NULL;
    return link ? crn_next_known(survey->chains, link) : ref;
}

static void survey_ref(crn_content_survey *survey, const crn_node *node, uint32_t owner, crn_ref ref,
                       crn_span import) {
    const crn_content content = crn_content_of_ref(node, ref, import);
    check_content(survey, &content, crn_leeway_of_pointer(node));
    ref = follow_past_unknown(survey, node, owner, ref);
    if (ref.kind == CRN_REF_LOCAL && node->kind != CRN_WEAK)
        reach_object(survey, crn_package_index(&survey->load->package, ref.target));
}

static void survey_leaf(crn_content_survey *survey, const crn_value_plan *plan, const crn_dynamic *leaf) {
    crn_names *names = plan->node->names;
    if (leaf->ref.kind != CRN_REF_NULL) {
        survey_ref(survey, plan->node, survey->object, leaf->ref, leaf->text);
        return;
    }
    const bool is_unmade = survey->load->request->missing ? crn_is_generated(names) : crn_is_pending(names);
    if (is_unmade || (names && !crn_names_refresh(names, survey->context->operation, survey->model->error)))
        return;
    crn_saved_names saved = crn_names_in_leaf(plan, leaf);
    for (crn_content content; crn_next_saved_name(&saved, &content);)
        check_content(survey, &content, CRN_MAY_DO_ANYTHING);
}

/* `written` is the part of the record that gives the full `value`, or NULL. */
static void survey_value(crn_content_survey *survey, const crn_value_plan *plan, const crn_value *value,
                         const crn_value *written);

static void survey_struct(crn_content_survey *survey, const crn_struct_plan *plan, const crn_value *value,
                          const crn_value *written) {
    const crn_shape shape = crn_struct_shape((uint32_t)(plan->file - survey->plan->schema->types));
    for (uint32_t i = 0; i < plan->file->field_count; i++) {
        const crn_field_plan *field = &plan->fields[i];
        const crn_value *own = crn_value_at(written, i);
        if (!field->member || (field->field->flags & CRN_FIELD_CONDITIONAL && !crn_value_at(value, i)))
            continue;
        const bool follows_game =
            field->member->options.follow_default || field->field->flags & CRN_FIELD_FOLLOWS;
        if (own || !follows_game || (!written && field->field->shape->packed_size && survey->in_cell))
            survey_value(survey, &field->value, crn_child(survey->model, &shape, value, i, CRN_NO_NAME), own);
    }
}

/* A row that its table has lost is unknown data, and fails no load. */
static void survey_map(crn_content_survey *survey, const crn_value_plan *plan, const crn_value *value,
                       const crn_value *written) {
    const crn_node *node = plan->node;
    if (node->kind != CRN_MAP ||
        !crn_names_refresh(node->names, survey->context->operation, survey->model->error))
        return;
    const crn_rows rows = crn_align(survey->model, plan->shape, 0, value, written, NULL);
    for (const crn_row *row = rows.begin; row != rows.end; row++) {
        const crn_content content = crn_content_in(node->names, row->name);
        const bool is_name = crn_is_entry_name(node, row->name);
        if (row->values[1] && is_name && !crn_is_table(node->names))
            check_content(survey, &content, CRN_MAY_DO_ANYTHING);
        const bool is_read =
            !is_name || crn_is_generated(node->names) ||
            crn_find_entry_name(survey->context, survey->plan->closure, node->names, row->name);
        if (is_read && plan->element && row->values[0])
            survey_value(survey, plan->element, row->values[0], row->values[1]);
    }
}

static void survey_cell(crn_content_survey *survey, const crn_value_plan *plan, const crn_value *grid,
                        uint32_t index, const crn_value *written) {
    const crn_mark mark = crn_model_mark(survey->model);
    const bool was_in_cell = survey->in_cell;
    survey->in_cell = true;
    survey_value(survey, plan->element, crn_cell_at(survey->model, plan->shape, grid, index), written);
    survey->in_cell = was_in_cell;
    crn_model_rewind(survey->model, mark);
}

/* Of the cells that have no entry, each different one is read once. */
static void survey_grid(crn_content_survey *survey, const crn_value_plan *plan, const crn_value *grid,
                        const crn_value *written) {
    const size_t size = crn_cell_size(survey->plan->schema, plan->shape->element);
    crn_dictionary seen = {.allocator = survey->arena.allocator};
    for (uint32_t i = 0; i < grid->count; i++)
        survey_cell(survey, plan, grid, grid->items[i].index, crn_value_at(written, grid->items[i].index));
    for (uint32_t i = 0; i < crn_cell_count(grid) && (size || !seen.count) && crn_model_ok(survey->model);
         i++) {
        const crn_span bytes = size ? (crn_span){grid->cells->bytes.data + i * size, size} : crn_span_of("");
        if (crn_dictionary_get(&seen, bytes) != CRN_ABSENT || crn_value_at(grid, i))
            continue;
        if (!crn_dictionary_put(&seen, bytes, 0))
            (void)crn_fail_memory(survey->model->error);
        survey_cell(survey, plan, grid, i, NULL);
    }
    crn_dictionary_free(&seen);
}

static void survey_elements(crn_content_survey *survey, const crn_value_plan *plan, const crn_value *value,
                            const crn_value *written) {
    for (uint32_t i = 0; i < value->count; i++)
        survey_value(survey, plan->element, value->items[i].value,
                     crn_value_at(written, value->items[i].index));
    if (plan->shape->kind == CRN_ARRAY && value->count < plan->shape->detail)
        survey_value(survey, plan->element, crn_unlisted(survey->model, plan->shape, value, 0), NULL);
}

void crn_survey_sequence(crn_content_survey *survey, const crn_value_plan *plan, const crn_value *value,
                         const crn_value *written) {
    const bool has_content = plan->element->node->names || !plan->element->node->number.size;
    if (plan->shape->kind == CRN_MAP)
        survey_map(survey, plan, value, written);
    else if (has_content && plan->shape->kind == CRN_GRID)
        survey_grid(survey, plan, value, written);
    else if (has_content)
        survey_elements(survey, plan, value, written);
}

static void survey_value(crn_content_survey *survey, const crn_value_plan *plan, const crn_value *value,
                         const crn_value *written) {
    if (value->form == CRN_FORM_INHERITED || !crn_model_ok(survey->model))
        return;
    if (crn_is_leaf(plan->shape))
        survey_leaf(survey, plan, &value->leaf);
    else if (plan->fields)
        survey_struct(survey, plan->fields, value, written);
    else if (plan->element)
        CRN_FEATURE(survey->context, crn_survey_sequence)(survey, plan, value, written);
}

static crn_span import_named_by(const crn_package *package, crn_ref ref) {
    return ref.kind == CRN_REF_IMPORT && ref.target < package->import_count ? package->imports[ref.target]
                                                                            : CRN_NO_NAME;
}

static void survey_object(crn_content_survey *survey) {
    const crn_package *package = &survey->load->package;
    const crn_struct_plan *plan = survey->plan->objects[package->objects[survey->object].type];
    const crn_ref archetype = crn_object_extras(&survey->document, survey->object).archetype;
    const crn_content content = crn_mounted_content(plan->live, import_named_by(package, archetype));
    check_content(survey, &content, CRN_MAY_DO_ANYTHING);
    crn_model_reset(survey->model);
    const crn_shape shape = crn_object_shape(&survey->document, survey->object);
    const crn_value *written = crn_record(&survey->document, survey->object);
    const crn_value *value =
        crn_apply(survey->model, &shape, crn_own_baseline(survey->model, shape.detail, archetype), written);
    if (crn_model_ok(survey->model))
        survey_struct(survey, plan, value, written);
}

static void survey_roots(crn_content_survey *survey) {
    const crn_load *load = survey->load;
    const cairn_load_options *options = load->request->options;
    for (size_t i = 0; i < crn_root_count(load->request->roots); i++) {
        const crn_live_root *root = crn_root_at(load->request->roots, i);
        const uint32_t found = crn_root_in_file(load, survey->plan, root);
        const crn_ref ref = found == CRN_NONE ? (crn_ref){0} : load->package.roots[found].ref;
        survey_ref(survey, &(crn_node){.kind = CRN_REF, .target = root->type}, found, ref,
                   import_named_by(&load->package, ref));
    }
    for (size_t i = 0; i < options->binding_count; i++)
        reach_object(survey, crn_bound_object(&load->package, &options->bindings[i]));
}

static const char *move_text(char **room, const char *text) {
    const size_t size = strlen(text) + 1;
    *room += size;
    return memcpy(*room - size, text, size);
}

/* The list is one block, with its texts after its items. */
static bool pack_missing(const crn_content_survey *survey, cairn_missing_list *list) {
    const cairn_missing *found = CRN_ITEMS(&survey->found, cairn_missing);
    const size_t count = CRN_LENGTH(&survey->found, cairn_missing);
    size_t size = survey->found.size;
    for (size_t i = 0; i < count; i++)
        size += strlen(found[i].set) + strlen(found[i].name) + strlen(found[i].object) + 3;
    cairn_missing *items = count ? crn_allocate(&list->allocator, size) : NULL;
    if (!items)
        return !count;
    char *room = (char *)(items + count);
    for (size_t i = 0; i < count; i++) {
        items[i] = found[i];
        items[i].set = move_text(&room, found[i].set);
        items[i].name = move_text(&room, found[i].name);
        items[i].object = move_text(&room, found[i].object);
        list->without_remedy += found[i].remedy == CAIRN_REMEDY_NONE;
    }
    list->items = items;
    list->count = count;
    return true;
}

bool crn_survey_missing(cairn_context *context, const crn_load *load, const crn_plan *plan,
                        cairn_missing_list *list, cairn_error *error) {
    const cairn_allocator *allocator = &context->host.allocator;
    const crn_buffer empty = {.allocator = allocator};
    crn_content_survey survey = {.context = context,
                                 .load = load,
                                 .plan = plan,
                                 .object = CRN_NONE,
                                 .queue = empty,
                                 .found = empty,
                                 .seen = {.allocator = allocator},
                                 .scratch = empty,
                                 .arena = {.allocator = allocator}};
    *list = (cairn_missing_list){.allocator = *allocator};
    survey.model = &survey.document.model;
    survey.is_reached = CRN_NEW(&survey.arena, bool, load->package.object_count);
    const crn_open_options known = {.known = plan->schema, .known_bytes = load->package.schema_bytes};
    if (survey.is_reached && crn_document_open(&survey.document, &context->host, load->bytes, &known, error))
        survey_roots(&survey);
    for (size_t i = 0; i < CRN_LENGTH(&survey.queue, uint32_t) && error->code == CAIRN_OK; i++) {
        survey.object = CRN_ITEMS(&survey.queue, uint32_t)[i];
        survey_object(&survey);
    }
    const bool has_all = survey.is_reached && !survey.queue.failed && !survey.found.failed;
    if (error->code == CAIRN_OK && !(has_all && pack_missing(&survey, list)))
        (void)crn_fail_memory(error);
    crn_chains_destroy(survey.chains);
    crn_document_close(&survey.document);
    crn_buffer_free(&survey.queue);
    crn_buffer_free(&survey.found);
    crn_dictionary_free(&survey.seen);
    crn_buffer_free(&survey.scratch);
    crn_arena_free(&survey.arena);
    return error->code == CAIRN_OK;
}
