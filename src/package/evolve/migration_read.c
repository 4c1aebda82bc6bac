/* What a migration can ask. */
#include <cairn/migrate.h>

#include "base/error.h"
#include "base/text.h"
#include "package/evolve/migration.h"
#include "package/tree/baseline.h"
#include "package/tree/cells.h"
#include "package/tree/convert.h"

crn_route crn_migration_route(cairn_migration *migration, const char *path) {
    crn_model *model = &migration->job->model;
    crn_buffer scratch = {.allocator = &model->host->allocator};
    const size_t size = path ? strlen(path) : 0;
    uint8_t *text = crn_model_array(model, size + 1, 1);
    crn_step *steps = crn_model_array(model, size / 2 + 2, sizeof *steps);
    size_t count = 0;
    if (!size)
        crn_error_set(model->error, CAIRN_ERROR_ARGUMENT, "a path is empty");
    if (!size || !text || !steps)
        return (crn_route){NULL, 0};
    text[0] = '.';
    memcpy(text + 1, path, size); /* NOLINT(bugprone-not-null-terminated-result): it becomes a span */
    for (crn_span left = {text, size + 1};
         left.size && crn_path_take_step(&left, &steps[count], &scratch, model->error); count++)
        steps[count].name = crn_model_text(model, steps[count].name);
    crn_buffer_free(&scratch);
    return (crn_route){steps, crn_model_ok(model) ? count : 0};
}

static bool is_replaced(const crn_field *field) {
    return strncmp(field->name, CRN_REPLACED_PREFIX, sizeof CRN_REPLACED_PREFIX - 1) == 0;
}

uint32_t crn_replaced_field(const crn_type *type, const crn_value *value, crn_span name) {
    for (uint32_t i = 0; i < value->count; i++) {
        const crn_field *field = &type->fields[value->items[i].index];
        if (value->items[i].value != &crn_inherited && is_replaced(field) && crn_has_word(field->was, name))
            return value->items[i].index;
    }
    return CRN_NONE;
}

uint32_t crn_migration_field(const crn_type *type, const crn_class *live, crn_span name) {
    const crn_member *member = crn_member_called(live, name);
    uint32_t found = crn_type_find_field(type, name);
    for (uint32_t i = 0; found == CRN_NONE && i < type->field_count; i++) {
        const crn_field *field = &type->fields[i];
        if (!is_replaced(field) && (crn_has_word(field->was, name) ||
                                    (member && crn_member_called(live, crn_span_of(field->name)) == member)))
            found = i;
    }
    return found;
}

/* The elements or entries behind a dynamic value, or NULL. */
static const crn_value *items_of(crn_migrator *job, crn_held held, uint32_t type) {
    const crn_ref ref = held.value->leaf.ref;
    const uint32_t index = ref.kind == CRN_REF_LOCAL && held.shape->kind == CRN_DYNAMIC
                               ? crn_package_index(job->old.package, ref.target)
                               : CRN_NONE;
    if (index == CRN_NONE || job->old.package->objects[index].type != type)
        return NULL;
    return crn_value_at(crn_effective(&job->old, index), 0);
}

static const crn_value *step_into_dynamic(crn_migrator *job, crn_held held, const crn_step *step) {
    if (step->kind == CRN_STEP_INDEX)
        return step->x < UINT32_MAX ? crn_value_at(items_of(job, held, job->old.list_type), (uint32_t)step->x)
                                    : NULL;
    const crn_value *entries = step->name.data ? items_of(job, held, job->old.table_type) : NULL;
    for (uint32_t i = 0; entries && i < entries->count; i++) {
        const crn_value *key = crn_value_at(entries->items[i].value, 0);
        const crn_value *value = crn_value_at(entries->items[i].value, 1);
        if (key && key->leaf.kind == CRN_DYNAMIC_STRING && crn_span_equal(key->leaf.text, step->name))
            return value ? value : &crn_zero;
    }
    return NULL;
}

static crn_held step_into_struct(crn_model *model, crn_held held, crn_span name, const crn_node *node) {
    const crn_type *type = &model->schema->types[held.shape->detail];
    uint32_t field = crn_replaced_field(type, held.value, name);
    if (field == CRN_NONE)
        field = crn_migration_field(type, node && node->kind == CRN_STRUCT ? node->target : NULL, name);
    if (field == CRN_NONE ||
        (crn_is_arm(model->schema, held.shape, field) && !crn_value_at(held.value, field)))
        return (crn_held){NULL, NULL, false};
    return (crn_held){type->fields[field].shape, crn_child(model, held.shape, held.value, field, CRN_NO_NAME),
                      false};
}

static const crn_value *step_into_sequence(crn_model *model, crn_held held, const crn_step *step) {
    const crn_shape *shape = held.shape;
    const crn_cells *cells = held.value->cells;
    if (shape->kind == CRN_MAP && step->kind == CRN_STEP_KEY)
        return crn_child(model, shape, held.value, 0, step->name);
    if (cells && !step->name.data && step->x < cells->width && step->y < cells->height)
        return crn_cell_at(model, shape, held.value, (uint32_t)(step->y * cells->width + step->x));
    if (step->kind != CRN_STEP_INDEX || step->x >= UINT32_MAX)
        return NULL;
    if (shape->kind == CRN_ARRAY && step->x < shape->detail)
        return crn_child(model, shape, held.value, (uint32_t)step->x, CRN_NO_NAME);
    return shape->kind == CRN_LIST ? crn_value_at(held.value, (uint32_t)step->x) : NULL;
}

crn_held crn_migration_find(cairn_migration *migration, crn_route route) {
    crn_migrator *job = migration->job;
    const crn_node *node = &migration->live->self;
    crn_held held = {&migration->shape, route.count ? migration->value : NULL, false};
    for (size_t i = 0; held.value && i < route.count; i++) {
        const crn_step *step = &route.steps[i];
        if (held.shape->kind == CRN_DYNAMIC) {
            held = (crn_held){held.shape, step_into_dynamic(job, held, step), true};
        } else if (held.shape->kind == CRN_STRUCT && step->kind == CRN_STEP_NAME) {
            held = step_into_struct(&job->model, held, step->name, node);
            const crn_member *member = node ? crn_member_called(node->target, step->name) : NULL;
            node = member ? member->node : NULL;
        } else {
            held = (crn_held){held.shape->element, step_into_sequence(&job->model, held, step), false};
            node = node ? node->element : NULL;
        }
        if (!crn_model_ok(&job->model) || (held.value && held.value->form == CRN_FORM_INHERITED))
            held.value = NULL;
    }
    return held;
}

static crn_held find_held(cairn_migration *migration, const char *path) {
    return crn_migration_find(migration, crn_migration_route(migration, path));
}

static bool is_not(const cairn_migration *migration, const char *path, const char *what) {
    return crn_fail(migration->job->error, CAIRN_ERROR_TYPE, "%s is not %s", path, what);
}

bool cairn_migration_has(cairn_migration *migration, const char *path) {
    return find_held(migration, path).value != NULL;
}

bool cairn_migration_get_length(cairn_migration *migration, const char *path, size_t *length) {
    const crn_held held = find_held(migration, path);
    if (!held.value || held.value->form == CRN_FORM_PATCH)
        return false;
    const crn_kind kind = held.shape->kind;
    const crn_value *items = items_of(migration->job, held, migration->job->old.list_type);
    const bool may_be_list = kind == CRN_DYNAMIC && (held.value->leaf.kind == CRN_DYNAMIC_REF ||
                                                     held.value->leaf.kind == CRN_DYNAMIC_NULL);
    if (kind != CRN_ARRAY && kind != CRN_LIST && kind != CRN_GRID && !may_be_list)
        return is_not(migration, path, "a list");
    *length = kind == CRN_ARRAY  ? held.shape->detail
              : kind == CRN_GRID ? crn_cell_count(held.value)
              : items            ? items->count
                                 : held.value->count;
    return true;
}

/* An enum counts as a number unless `by_name`. What is not a single value comes back as a reference. */
static bool get_leaf(cairn_migration *migration, const char *path, bool by_name, crn_dynamic *leaf) {
    const crn_held held = find_held(migration, path);
    if (!held.value)
        return false;
    const crn_shape number = {.kind = held.shape->kind, .detail = CRN_NONE};
    *leaf = crn_is_leaf(held.shape) && !crn_is_reference(held.shape->kind)
                ? crn_leaf_as_dynamic(migration->job, by_name ? held.shape : &number, held.value)
                : (crn_dynamic){.kind = CRN_DYNAMIC_REF};
    return crn_model_ok(&migration->job->model);
}

bool cairn_migration_get_integer(cairn_migration *migration, const char *path, int64_t *value) {
    crn_dynamic leaf;
    if (!get_leaf(migration, path, false, &leaf) || leaf.kind == CRN_DYNAMIC_NULL)
        return false;
    const double real = crn_real_of(CRN_F64, leaf.word);
    if (leaf.kind == CRN_DYNAMIC_FLOAT && real >= -0x1p63 && real < 0x1p63 && (double)(int64_t)real == real)
        *value = (int64_t)real;
    else if (leaf.kind == CRN_DYNAMIC_INTEGER || leaf.kind == CRN_DYNAMIC_BOOL)
        *value = (int64_t)leaf.word;
    else
        return is_not(migration, path, "a whole number");
    return true;
}

bool cairn_migration_get_bool(cairn_migration *migration, const char *path, bool *value) {
    crn_dynamic leaf;
    if (!get_leaf(migration, path, false, &leaf) || leaf.kind == CRN_DYNAMIC_NULL)
        return false;
    if (leaf.kind > CRN_DYNAMIC_INTEGER || leaf.word > 1)
        return is_not(migration, path, "a bool");
    *value = leaf.word != 0;
    return true;
}

bool cairn_migration_get_float(cairn_migration *migration, const char *path, double *value) {
    crn_dynamic leaf;
    if (!get_leaf(migration, path, false, &leaf) || leaf.kind == CRN_DYNAMIC_NULL)
        return false;
    if (leaf.kind > CRN_DYNAMIC_FLOAT)
        return is_not(migration, path, "a number");
    *value = crn_real_of(leaf.kind == CRN_DYNAMIC_FLOAT ? CRN_F64 : CRN_I64, leaf.word);
    return true;
}

bool cairn_migration_get_string(cairn_migration *migration, const char *path, const char **value) {
    crn_dynamic leaf;
    if (!get_leaf(migration, path, true, &leaf) || leaf.kind == CRN_DYNAMIC_NULL)
        return false;
    if (leaf.kind != CRN_DYNAMIC_STRING && leaf.kind != CRN_DYNAMIC_BYTES)
        return is_not(migration, path, "a string or a name");
    const crn_span copy = crn_model_text(&migration->job->model, leaf.text);
    if (copy.data)
        *value = (const char *)copy.data;
    return copy.data != NULL;
}
