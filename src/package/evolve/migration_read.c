/* What a migration can ask. */
#include <cairn/migrate.h>
#include <inttypes.h>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "package/evolve/migration.h"
#include "package/evolve/migration_values.h"
#include "package/image/scalar.h"
#include "package/tree/baseline.h"
#include "package/tree/cells.h"
#include "package/tree/convert.h"
#include "package/tree/dynamic.h"
#include "package/tree/sealed.h"
#include "package/tree/step.h"
#include "reflect/types/names.h"

/* Gives the number of steps, which is 0 after any failure. They last as the trees do. */
static size_t split_path(crn_model *model, const char *path, crn_step **steps) {
    const crn_span given = crn_trimmed(crn_span_of(path));
    if (!given.size)
        crn_error_set(model->error, CAIRN_ERROR_ARGUMENT, "a path is empty");
    uint8_t *text = crn_model_array(model, given.size + 1, 1);
    *steps = crn_model_array(model, given.size / 2 + 2, sizeof **steps);
    if (!given.size || !text || !*steps)
        return 0;
    text[0] = '.';
    memcpy(text + 1, given.data, given.size);
    crn_buffer scratch = {.allocator = &model->host->allocator};
    crn_span left = {text, given.size + 1};
    crn_step *step = *steps;
    for (; left.size && crn_path_take_step(&left, step, &scratch, model->error); step++)
        step->name = crn_model_text(model, step->name);
    crn_buffer_free(&scratch);
    return crn_model_ok(model) ? (size_t)(step - *steps) : 0;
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

static const crn_value *container_value(crn_migrator *job, uint32_t index) {
    job->old.references.seals = false;
    const crn_value *value = crn_effective(&job->old, index);
    job->old.references.seals = true;
    return value;
}

/* The elements or entries behind a dynamic value, or NULL. */
static const crn_value *items_of(crn_migrator *job, crn_held held, uint32_t type) {
    const crn_ref ref = held.value->leaf.ref;
    const uint32_t index = ref.kind == CRN_REF_LOCAL && held.shape->kind == CRN_DYNAMIC
                               ? crn_package_index(job->old.package, ref.target)
                               : CRN_NONE;
    if (index == CRN_NONE || job->old.package->objects[index].type != type)
        return NULL;
    return crn_entry_part(container_value(job, index), CRN_CONTENT_FIELD);
}

/* A migration may be there to change nothing but a name's letter case, so one that writes or removes must not
 * be taken to mean another spelling. */
typedef enum name_strictness {
    EXACT_CASE,
    ANY_CASE,
    EXACT_AND_RESPELLED /* as the file has it */
} name_strictness;

typedef struct migration_walker {
    crn_migrator *job;
    name_strictness strictness;
    crn_held held;
    crn_origin origin;
    const crn_node *node; /* what the game now has there, or NULL */
} migration_walker;

static uint32_t field_named(const migration_walker *walker, const crn_type *type, const crn_class *live,
                            crn_span name) {
    const uint32_t replaced = crn_replaced_field(type, walker->held.value, name);
    return replaced != CRN_NONE ? replaced : crn_migration_field(type, live, name);
}

/* For a name that neither the file nor the game has as it is written. */
static crn_span name_in_proper_case(const crn_type *type, const crn_class *live, crn_span name) {
    const uint32_t member = live ? crn_roll_find_typed(crn_roll_of_members(live), name) : CRN_NONE;
    if (member != CRN_NONE)
        return crn_span_of(live->members[member].options.name);
    const uint32_t field = crn_roll_find_typed(crn_roll_of_fields(type), name);
    return field == CRN_NONE ? name : crn_span_of(type->fields[field].name);
}

static void step_into_struct(migration_walker *walker, crn_span name) {
    crn_model *model = &walker->job->model;
    crn_held *held = &walker->held;
    const crn_type *type = &model->schema->types[held->shape->detail];
    const crn_class *live = walker->node && walker->node->kind == CRN_STRUCT ? walker->node->target : NULL;
    uint32_t field = field_named(walker, type, live, name);
    if (field == CRN_NONE && walker->strictness == ANY_CASE) {
        name = name_in_proper_case(type, live, name);
        field = field_named(walker, type, live, name);
    }
    if (field == CRN_NONE ||
        (crn_is_arm(model->schema, held->shape, field) && !crn_value_at(held->value, field))) {
        held->value = NULL;
        return;
    }
    const crn_member *member = crn_member_called(live, name);
    walker->node = member ? member->node : NULL;
    walker->origin = (crn_origin){held->shape->detail, field, 0};
    held->value = crn_child(model, held->shape, held->value, field, CRN_NO_NAME);
    held->shape = type->fields[field].shape;
}

static void step_into_property(migration_walker *walker, crn_step *step) {
    step_into_struct(walker, step->name);
    if (!walker->held.value || walker->strictness != EXACT_AND_RESPELLED)
        return;
    const crn_field *field = &walker->job->schema.types[walker->origin.type].fields[walker->origin.field];
    if (!is_replaced(field))
        step->name = crn_span_of(field->name);
}

/* The game's name for an element of an array that goes by an enum, as this map spells it. Null if the game
 * has no such name. */
static crn_span key_in_file(const migration_walker *walker, crn_span name) {
    const crn_value *map = walker->held.value;
    const bool has_enum = walker->node && walker->node->kind == CRN_MAP && !crn_is_table(walker->node->names);
    const crn_enum_name *live = has_enum ? crn_names_by_name(walker->node->names, name) : NULL;
    for (uint32_t i = 0; live && !crn_value_named(map, name) && i < map->count; i++)
        if (crn_answers_to(live->name, live->was, map->items[i].name))
            return map->items[i].name;
    return live ? name : CRN_NO_NAME;
}

/* Also respells the step as the file would, for a change that is to be made there. */
static void step_into_sequence(migration_walker *walker, crn_step *step) {
    crn_model *model = &walker->job->model;
    crn_held *held = &walker->held;
    const bool is_key = held->shape->kind == CRN_MAP && step->name.data;
    const crn_span known = is_key ? key_in_file(walker, step->name) : CRN_NO_NAME;
    if (is_key)
        *step = (crn_step){.kind = CRN_STEP_KEY, .name = known.data ? known : step->name};
    crn_item element;
    bool fits =
        crn_find_element(model, walker->origin, held->shape, held->value, step, &element) == CRN_STEP_FITS;
    if (is_key && (known.data || walker->strictness != ANY_CASE))
        fits = fits && crn_span_equal(element.name, step->name);
    if (fits && held->shape->kind != CRN_GRID)
        *step = (crn_step){element.name.data ? CRN_STEP_KEY : CRN_STEP_INDEX, element.name, element.index, 0};
    held->value = fits ? crn_child_at(model, held->shape, held->value, element) : NULL;
    held->shape = held->shape->element;
    walker->origin.depth++;
    walker->node = walker->node ? walker->node->element : NULL;
}

/* Moves to the object behind a dynamic list or table. */
static bool enter_container(migration_walker *walker) {
    crn_migrator *job = walker->job;
    const uint32_t index = crn_target_of(&job->old, walker->held.value->leaf.ref);
    if (index == CRN_NONE || !crn_is_container_type(&job->old, job->old.package->objects[index].type))
        return false;
    crn_shape *shape = crn_model_array(&job->model, 1, sizeof *shape);
    if (!shape)
        return false;
    *shape = crn_object_shape(&job->old, index);
    walker->held = (crn_held){shape, container_value(job, index), true};
    walker->node = NULL;
    return true;
}

static void step_into_dynamic(migration_walker *walker, crn_step *step) {
    crn_held *held = &walker->held;
    const crn_shape *dynamic = held->shape;
    if (!enter_container(walker)) {
        held->value = NULL;
        return;
    }
    const bool is_table = held->shape->detail == walker->job->old.table_type;
    const crn_item *entry =
        is_table ? crn_find_entry(crn_entry_part(held->value, CRN_CONTENT_FIELD), step) : NULL;
    const crn_type *type = &walker->job->model.schema->types[held->shape->detail];
    if (entry) {
        *held = (crn_held){dynamic, crn_entry_part(entry->value, CRN_VALUE_FIELD), true};
    } else if (held->shape->detail == walker->job->old.list_type && !step->name.data) {
        step_into_struct(walker, crn_span_of(type->fields[CRN_CONTENT_FIELD].name));
        step_into_sequence(walker, step);
    } else if (step->kind == CRN_STEP_NAME && crn_type_find_field(type, step->name) != CRN_NONE) {
        step_into_struct(walker, step->name);
    } else {
        held->value = NULL;
    }
}

static crn_held follow_steps(cairn_migration *migration, crn_step *steps, size_t count,
                             name_strictness strictness) {
    migration_walker walker = {.job = migration->job,
                               .strictness = strictness,
                               .held = {&migration->shape, count ? migration->value : NULL, false},
                               .node = &migration->live->self};
    crn_held *held = &walker.held;
    for (size_t i = 0; held->value && i < count; i++) {
        crn_unseal_for_step(walker.job, held->shape, held->value);
        if (!crn_model_ok(&walker.job->model))
            return (crn_held){held->shape, NULL, false};
        if (held->shape->kind == CRN_DYNAMIC)
            step_into_dynamic(&walker, &steps[i]);
        else if (held->shape->kind == CRN_STRUCT && steps[i].kind == CRN_STEP_NAME)
            step_into_property(&walker, &steps[i]);
        else if (crn_is_sequence(held->shape->kind))
            step_into_sequence(&walker, &steps[i]);
        else
            held->value = NULL;
        if (!crn_model_ok(&walker.job->model) || (held->value && held->value->form == CRN_FORM_INHERITED))
            held->value = NULL;
    }
    return *held;
}

static crn_route route_of(cairn_migration *migration, const char *path, name_strictness strictness) {
    crn_step *steps;
    const size_t count = split_path(&migration->job->model, path, &steps);
    follow_steps(migration, steps, count, strictness);
    return (crn_route){steps, crn_model_ok(&migration->job->model) ? count : 0};
}

crn_route crn_migration_route(cairn_migration *migration, const char *path) {
    return route_of(migration, path, EXACT_CASE);
}

crn_route crn_migration_file_route(cairn_migration *migration, const char *path) {
    return route_of(migration, path, EXACT_AND_RESPELLED);
}

crn_held crn_migration_find(cairn_migration *migration, crn_route route) {
    return follow_steps(migration, route.steps, route.count, EXACT_CASE);
}

static crn_held find_held(cairn_migration *migration, const char *path) {
    crn_step *steps;
    const size_t count = split_path(&migration->job->model, path, &steps);
    return follow_steps(migration, steps, count, ANY_CASE);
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
    *length = kind == CRN_GRID ? crn_cell_count(held.value)
                               : crn_element_count(held.shape, items ? items : held.value);
    return true;
}

static crn_span key_of_entry(crn_model *model, const crn_value *entry) {
    const crn_dynamic key = crn_entry_part(entry, CRN_KEY_FIELD)->leaf;
    uint8_t digits[CRN_NUMBER_ROOM];
    if (key.kind == CRN_DYNAMIC_INTEGER)
        return crn_model_text(
            model, (crn_span){digits, (size_t)(crn_store_signed(digits, (int64_t)key.word) - digits)});
    return key.kind == CRN_DYNAMIC_STRING ? crn_model_text(model, key.text) : CRN_NO_NAME;
}

bool cairn_migration_get_key(cairn_migration *migration, const char *path, size_t index, const char **key) {
    crn_migrator *job = migration->job;
    const crn_held held = find_held(migration, path);
    if (!held.value || (held.shape->kind == CRN_DYNAMIC && held.value->leaf.kind == CRN_DYNAMIC_NULL))
        return false;
    const crn_value *entries = items_of(job, held, job->old.table_type);
    if (!entries && held.shape->kind != CRN_MAP)
        return is_not(migration, path, "a map");
    if (index >= (entries ? entries : held.value)->count)
        return false;
    const crn_span name = entries ? key_of_entry(&job->model, entries->items[index].value)
                                  : crn_model_text(&job->model, held.value->items[index].name);
    if (!name.data)
        return is_not(migration, path, "a map with names or whole numbers for keys");
    *key = (const char *)name.data;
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
    if (crn_is_marked_unsigned(&leaf))
        return crn_fail(migration->job->error, CAIRN_ERROR_RANGE,
                        "%" PRIu64
                        " is too large for a migration's 64 signed bits; use cairn_migration_get_unsigned",
                        crn_scalar_of_dynamic(&leaf).word);
    const double real = crn_real_of(CRN_F64, leaf.word);
    if (leaf.kind == CRN_DYNAMIC_FLOAT && real >= -0x1p63 && real < 0x1p63 && (double)(int64_t)real == real)
        *value = (int64_t)real;
    else if (leaf.kind == CRN_DYNAMIC_INTEGER || leaf.kind == CRN_DYNAMIC_BOOL)
        *value = (int64_t)leaf.word;
    else
        return is_not(migration, path, "a whole number");
    return true;
}

bool cairn_migration_get_unsigned(cairn_migration *migration, const char *path, uint64_t *value) {
    crn_dynamic leaf;
    if (!get_leaf(migration, path, false, &leaf) || leaf.kind == CRN_DYNAMIC_NULL)
        return false;
    const crn_conversion conversion = {.target = {.kind = CRN_U64, .bits = 64}};
    crn_scalar number = crn_scalar_of_dynamic(&leaf);
    cairn_error refusal;
    if (number.kind > CRN_F64 || !crn_convert_scalar(&conversion, &number, crn_error_clear(&refusal)))
        return is_not(migration, path, "a whole number from 0 up");
    *value = number.word;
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
    const crn_scalar number = crn_scalar_of_dynamic(&leaf);
    if (number.kind > CRN_F64)
        return is_not(migration, path, "a number");
    *value = crn_real_of(number.kind, number.word);
    return true;
}

bool cairn_migration_get_string(cairn_migration *migration, const char *path, const char **value) {
    crn_dynamic leaf;
    if (!get_leaf(migration, path, true, &leaf) || leaf.kind == CRN_DYNAMIC_NULL)
        return false;
    if (!crn_is_stringlike(crn_scalar_of_dynamic(&leaf).kind))
        return is_not(migration, path, "a string or a name");
    const crn_span copy = crn_model_text(&migration->job->model, leaf.text);
    if (copy.data)
        *value = (const char *)copy.data;
    return copy.data != NULL;
}
