/* What a migration can change. Each change first makes sure that the schema has a place for it. */
#include <cairn/migrate.h>
#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "package/evolve/migration.h"
#include "package/tree/baseline.h"
#include "package/tree/cells.h"
#include "package/tree/convert.h"
#include "package/tree/reshape.h"
#include "reflect/schema/path_step.h"
#include "reflect/types/access.h"

static const crn_shape dynamic_shape = {.kind = CRN_DYNAMIC, .detail = CRN_NONE};

typedef struct migration_change {
    crn_migrator *job;
    crn_map *rooms;
    const char *path;
    crn_route route;
    crn_held held; /* with no value, it is a removal */
} migration_change;

/* Ends the attempt, whose trees no longer fit the schema. */
static const crn_value *start_again(crn_migrator *job, bool changed) {
    job->reshaped = changed && crn_model_ok(&job->model);
    if (changed)
        crn_error_set(job->error, CAIRN_ERROR_CANCELLED, "the schema has changed");
    else
        (void)crn_fail_memory(job->error);
    return &crn_zero;
}

static const crn_value *refuse_change(const migration_change *edit, const char *reason) {
    crn_error_set(edit->job->error, CAIRN_ERROR_TYPE, "%s cannot be changed: %s", edit->path, reason);
    return &crn_zero;
}

static const char *keep_built_text(crn_migrator *job, crn_buffer *text) {
    const char *copy = text->failed ? NULL : crn_arena_text(&job->schema.arena, crn_buffer_span(text));
    crn_buffer_free(text);
    return copy;
}

static bool retire(crn_migrator *job, crn_type *type, const char *name) {
    crn_buffer list = {.allocator = job->schema.arena.allocator};
    crn_put_format(&list, "%s%s%s", type->retired ? type->retired : "", type->retired ? " " : "", name);
    return (type->retired = keep_built_text(job, &list)) != NULL;
}

static const crn_class *class_of(const crn_node *node) {
    return node && node->kind == CRN_STRUCT ? node->target : NULL;
}

/* The type for a new struct: the one that stands for `live`, or else an empty one. */
static uint32_t type_for(crn_migrator *job, const crn_class *live) {
    crn_schema *schema = &job->schema;
    for (uint32_t t = 0; live && t < schema->type_count; t++)
        if (t < job->plan->schema->type_count ? job->plan->objects[t] && job->plan->objects[t]->live == live
                                              : strcmp(schema->types[t].name, live->options.name) == 0)
            return t;
    crn_buffer text = {.allocator = schema->arena.allocator};
    if (live)
        crn_put_text(&text, live->options.name);
    else
        crn_put_format(&text, "cairn_migrated_%" PRIu32, schema->type_count);
    const char *name = keep_built_text(job, &text);
    crn_type *all = crn_schema_grow(schema, schema->types, schema->type_count, 1, sizeof *all);
    if (!name || !all)
        return CRN_NONE;
    all[schema->type_count] =
        (crn_type){.name = name, .version = live ? live->options.version : 0, .base = CRN_NONE};
    schema->types = all;
    return schema->type_count++;
}

/* A shape for what the steps from `depth` on lead through; NULL if out of memory. */
static crn_shape *shape_for(const migration_change *edit, size_t depth, const crn_node *node) {
    const bool is_last = depth == edit->route.count;
    crn_shape *shape =
        crn_schema_grow(&edit->job->schema, is_last ? edit->held.shape : &dynamic_shape, 1, 0, sizeof *shape);
    if (!shape || is_last)
        return shape;
    if (edit->route.steps[depth].kind == CRN_STEP_NAME) {
        *shape = crn_struct_shape(type_for(edit->job, class_of(node)));
        return shape->detail == CRN_NONE ? NULL : shape;
    }
    shape->kind = edit->route.steps[depth].kind == CRN_STEP_KEY ? CRN_MAP : CRN_LIST;
    shape->element = shape_for(edit, depth + 1, node ? node->element : NULL);
    return shape->element ? shape : NULL;
}

static bool same_shape(const crn_shape *a, const crn_shape *b) {
    const bool has_detail = crn_is_integer(a->kind) || a->kind == CRN_STRUCT || a->kind == CRN_ARRAY;
    return a->kind == b->kind && (!has_detail || a->detail == b->detail) &&
           (!crn_is_sequence(a->kind) || same_shape(a->element, b->element));
}

/* Whether a value of this shape can take the change, whose steps from `depth` on lie inside it. */
static bool can_take(const migration_change *edit, size_t depth, const crn_shape *shape) {
    if (depth == edit->route.count)
        return !edit->held.value || same_shape(shape, edit->held.shape) ||
               (crn_is_leaf(shape) && crn_is_leaf(edit->held.shape));
    const crn_step_kind step = edit->route.steps[depth].kind;
    /* Cells that are structs have a type to migrate them, and bare numbers and keys have none. */
    if (shape->kind == CRN_GRID)
        return (step == CRN_STEP_CELL || step == CRN_STEP_INDEX) && crn_is_leaf(shape->element) &&
               edit->held.value;
    return step == CRN_STEP_NAME ? shape->kind == CRN_STRUCT
           : step == CRN_STEP_KEY
               ? shape->kind == CRN_MAP
               : step == CRN_STEP_INDEX && (shape->kind == CRN_ARRAY || shape->kind == CRN_LIST);
}

static bool add_field(const migration_change *edit, size_t depth, uint32_t owner, const crn_node *node) {
    crn_schema *schema = &edit->job->schema;
    const crn_field field = {crn_arena_text(&schema->arena, edit->route.steps[depth].name),
                             NULL,
                             CRN_FIELD_MIGRATED,
                             shape_for(edit, depth + 1, node),
                             {NULL, 0}};
    crn_type *type = &schema->types[owner];
    crn_field *all = crn_schema_grow(schema, type->fields, type->field_count, 1, sizeof *all);
    if (!all || !field.name || !field.shape)
        return false;
    all[type->field_count++] = field;
    type->fields = all;
    return true;
}

/* Moves a field out of the way of one with its name and another shape. */
static bool replace_field(crn_migrator *job, crn_type *type, uint32_t index) {
    crn_field *field = &type->fields[index];
    crn_buffer name = {.allocator = job->schema.arena.allocator};
    crn_put_format(&name, CRN_REPLACED_PREFIX "%" PRIu32, index);
    field->was = field->name;
    return (field->name = keep_built_text(job, &name)) && retire(job, type, field->name);
}

static const crn_value *put(const migration_change *edit, size_t depth, crn_shape *shape,
                            const crn_value *value, const crn_node *node);

/* A node with room for one more item. A long one is copied once, and not for each change. */
static crn_value *changeable(const migration_change *edit, const crn_shape *shape, const crn_value *value) {
    const uint32_t fewest_remembered = 32;
    crn_model *model = &edit->job->model;
    if (value->count < fewest_remembered)
        return crn_value_copy(model, shape, value, 1);
    const size_t room = crn_map_get(edit->rooms, (uintptr_t)value);
    if (room != CRN_ABSENT && room > value->count)
        return crn_pointer_of((uintptr_t)value);
    crn_value *copy = crn_value_copy(model, shape, value, value->count / 2);
    if (copy && !crn_map_put(edit->rooms, (uintptr_t)copy, (size_t)value->count + value->count / 2))
        (void)crn_fail_memory(model->error);
    return copy;
}

static const crn_value *with_child(const migration_change *edit, const crn_shape *shape,
                                   const crn_value *value, crn_item item) {
    crn_value *copy = changeable(edit, shape, value);
    if (copy)
        crn_value_put(copy, item);
    return copy ? copy : &crn_zero;
}

static const crn_value *put_field(const migration_change *edit, size_t depth, const crn_shape *shape,
                                  const crn_value *value, const crn_node *node) {
    crn_migrator *job = edit->job;
    crn_type *type = &job->schema.types[shape->detail];
    const crn_span name = edit->route.steps[depth].name;
    const crn_member *member = crn_member_called(class_of(node), name);
    uint32_t index = crn_replaced_field(type, value, name);
    index = index != CRN_NONE ? index : crn_migration_field(type, class_of(node), name);
    node = member ? member->node : NULL;
    if (index == CRN_NONE)
        return start_again(job, add_field(edit, depth, shape->detail, node));
    crn_field *field = &type->fields[index];
    const crn_value *child = crn_child(&job->model, shape, value, index, CRN_NO_NAME);
    const bool is_last = depth + 1 == edit->route.count;
    if (depth == 0 && child == &crn_inherited && !can_take(edit, 1, field->shape)) {
        if (index >= job->plan->schema->types[shape->detail].field_count)
            return refuse_change(edit, "a migration has already given it another shape");
        return start_again(job, replace_field(job, type, index) && add_field(edit, 0, shape->detail, node));
    }
    if (is_last && (field->flags & CRN_FIELD_MIGRATED) != CRN_FIELD_MIGRATED) {
        field->flags |= CRN_FIELD_MIGRATED;
        return start_again(job, true);
    }
    if (is_last && !edit->held.value && !crn_has_word(type->retired, crn_span_of(field->name)))
        return start_again(job, retire(job, type, field->name));
    /* A cell has no way to leave out a packed value, and a dynamic one is not packed. */
    if (is_last && !edit->held.value && crn_kind_size(field->shape->kind)) {
        *field->shape = dynamic_shape;
        return start_again(job, true);
    }
    return with_child(edit, shape, value,
                      (crn_item){index, CRN_NO_NAME, put(edit, depth + 1, field->shape, child, node)});
}

static const crn_value *without_element(const migration_change *edit, const crn_shape *shape,
                                        const crn_value *list, uint32_t index) {
    crn_value *copy = changeable(edit, shape, list);
    for (uint32_t i = index; copy && i + 1 < list->count; i++)
        copy->items[i].value = list->items[i + 1].value;
    if (copy)
        copy->count--;
    return copy ? copy : &crn_zero;
}

static const crn_value *put_element(const migration_change *edit, size_t depth, const crn_shape *shape,
                                    const crn_value *value, const crn_node *node) {
    static const crn_value empty_list = {.form = CRN_FORM_FILLED};
    crn_model *model = &edit->job->model;
    const crn_step *step = &edit->route.steps[depth];
    const bool is_list = shape->kind == CRN_LIST;
    if (is_list && (value->form == CRN_FORM_DIRECT || value->form == CRN_FORM_INHERITED))
        value = &empty_list;
    const bool is_whole = value->form == CRN_FORM_FILLED;
    const uint64_t room = shape->kind == CRN_ARRAY ? shape->detail
                          : is_whole               ? (uint64_t)value->count + 1
                                                   : UINT32_MAX;
    if (step->kind == CRN_STEP_INDEX && step->x >= room)
        return refuse_change(edit, "the index is out of range");
    const uint32_t index = step->kind == CRN_STEP_INDEX ? (uint32_t)step->x : 0;
    if (is_whole && !edit->held.value && depth + 1 == edit->route.count)
        return without_element(edit, shape, value, index);
    const crn_value *child = is_whole && index == value->count
                                 ? &crn_inherited
                                 : crn_child(model, shape, value, index, step->name);
    return with_child(edit, shape, value,
                      (crn_item){index, step->name,
                                 put(edit, depth + 1, shape->element, child, node ? node->element : NULL)});
}

/* Once its cells are dynamic values, none is packed, so each is an item like a list's. */
static const crn_value *put_cell(const migration_change *edit, size_t depth, const crn_shape *shape,
                                 const crn_value *grid, const crn_node *node) {
    if (shape->element->kind != CRN_DYNAMIC) {
        *shape->element = dynamic_shape;
        return start_again(edit->job, true);
    }
    uint64_t index;
    if (!grid->cells || crn_step_position(&edit->route.steps[depth], crn_cell_count(grid), grid->cells->width,
                                          &index) != CRN_STEP_FITS)
        return refuse_change(edit, "the cell is out of range");
    const crn_value *cell = put(edit, depth + 1, shape->element, &crn_zero, node ? node->element : NULL);
    return with_child(edit, shape, grid, (crn_item){(uint32_t)index, CRN_NO_NAME, cell});
}

static const crn_value *set_leaf(const migration_change *edit, crn_shape *shape, const crn_node *node) {
    if (shape->kind != CRN_DYNAMIC) {
        *shape = dynamic_shape;
        return start_again(edit->job, true);
    }
    crn_dynamic leaf = crn_leaf_as_dynamic(edit->job, edit->held.shape, edit->held.value);
    /* A callback computes in doubles, and a load refuses one that a float cannot hold exactly. */
    const double real = crn_real_of(CRN_F64, leaf.word);
    if (leaf.kind == CRN_DYNAMIC_FLOAT && node && node->kind == CRN_F32 && real >= -0x1.fffffep127 &&
        real <= 0x1.fffffep127) {
        const volatile float narrow = (float)real;
        const double rounded = narrow;
        memcpy(&leaf.word, &rounded, sizeof rounded);
    }
    return crn_leaf_new(&edit->job->model, leaf);
}

static const crn_value *put(const migration_change *edit, size_t depth, crn_shape *shape,
                            const crn_value *value, const crn_node *node) {
    if (!can_take(edit, depth, shape))
        return refuse_change(edit, shape->kind == CRN_GRID
                                       ? "it is in a chunk, whose cells take their own type's migration"
                                       : "the file has a value of another shape there; remove that first");
    if (depth < edit->route.count && shape->kind == CRN_GRID)
        return put_cell(edit, depth, shape, value, node);
    if (depth < edit->route.count)
        return shape->kind == CRN_STRUCT ? put_field(edit, depth, shape, value, node)
                                         : put_element(edit, depth, shape, value, node);
    if (!edit->held.value)
        return &crn_inherited;
    return shape->kind != CRN_DYNAMIC && same_shape(shape, edit->held.shape) ? edit->held.value
                                                                             : set_leaf(edit, shape, node);
}

static bool apply(cairn_migration *migration, const char *path, crn_held held) {
    const migration_change edit = {migration->job, &migration->rooms, path,
                                   crn_migration_route(migration, path), held};
    const crn_value *value =
        edit.route.count ? put(&edit, 0, &migration->shape, migration->value, &migration->live->self) : NULL;
    if (!value || !crn_model_ok(&migration->job->model))
        return false;
    migration->value = value;
    return true;
}

static bool set(cairn_migration *migration, const char *path, crn_dynamic leaf) {
    return apply(migration, path,
                 (crn_held){&dynamic_shape, crn_leaf_new(&migration->job->model, leaf), false});
}

bool cairn_migration_set_bool(cairn_migration *migration, const char *path, bool value) {
    return set(migration, path, (crn_dynamic){.kind = CRN_DYNAMIC_BOOL, .word = value});
}

bool cairn_migration_set_integer(cairn_migration *migration, const char *path, int64_t value) {
    return set(migration, path, (crn_dynamic){.kind = CRN_DYNAMIC_INTEGER, .word = (uint64_t)value});
}

bool cairn_migration_set_unsigned(cairn_migration *migration, const char *path, uint64_t value) {
    const crn_shape shape = {.kind = CRN_U64, .detail = CRN_NONE};
    return set(migration, path,
               crn_leaf_as_dynamic(migration->job, &shape, &(crn_value){.leaf = {.word = value}}));
}

bool cairn_migration_set_float(cairn_migration *migration, const char *path, double value) {
    crn_dynamic leaf = {.kind = CRN_DYNAMIC_FLOAT};
    memcpy(&leaf.word, &value, sizeof value);
    return set(migration, path, leaf);
}

bool cairn_migration_set_string(cairn_migration *migration, const char *path, const char *value) {
    return set(migration, path,
               (crn_dynamic){.kind = value ? CRN_DYNAMIC_STRING : CRN_DYNAMIC_NULL,
                             .text = crn_model_text(&migration->job->model, crn_span_of(value))});
}

static void note_closing_up(cairn_migration *migration, const char *path) {
    const crn_route route = crn_migration_file_route(migration, path);
    const crn_held list =
        crn_migration_find(migration, (crn_route){route.steps, route.count ? route.count - 1 : 0});
    if (!list.value || list.shape->kind != CRN_LIST || list.value->form != CRN_FORM_FILLED)
        return;
    migration->job->has_moved = true;
    crn_close_up_trails(migration, route);
}

bool cairn_migration_remove(cairn_migration *migration, const char *path) {
    const crn_held held = crn_migration_find(migration, crn_migration_route(migration, path));
    if (held.value && held.is_shared)
        return crn_fail(migration->job->error, CAIRN_ERROR_TYPE,
                        "%s is inside a dynamic value, which can only be removed whole", path);
    if (held.value)
        note_closing_up(migration, path);
    return held.value ? apply(migration, path, (crn_held){&dynamic_shape, NULL, false})
                      : crn_model_ok(&migration->job->model);
}

/* Pointers follow even where the value is an archetype's, which has already been moved in the game's data. */
bool cairn_migration_move(cairn_migration *migration, const char *from, const char *to) {
    const crn_held held = crn_migration_find(migration, crn_migration_route(migration, from));
    migration->job->has_moved = true;
    const crn_route origin =
        migration->trails.count ? crn_migration_file_route(migration, from) : (crn_route){0};
    crn_lift_trails(migration, origin);
    const bool moved =
        held.value ? (held.is_shared || cairn_migration_remove(migration, from)) && apply(migration, to, held)
                   : crn_model_ok(&migration->job->model);
    if (moved && migration->trails.count)
        crn_set_down_trails(migration, origin.count, crn_migration_file_route(migration, to));
    return moved;
}
