#include "document/core/place.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"
#include "package/tree/dynamic.h"
#include "package/tree/step.h"

void crn_place_init(crn_place *place, crn_document *document, const cairn_allocator *allocator) {
    *place = (crn_place){.document = document,
                         .shape = &place->object_shape,
                         .value = &crn_zero,
                         .hops = {.allocator = allocator},
                         .scratch = {.allocator = allocator}};
}

void crn_place_free(crn_place *place) {
    crn_buffer_free(&place->hops);
    crn_buffer_free(&place->scratch);
}

void crn_place_start(crn_place *place, uint32_t object, const crn_value *value) {
    place->object = object;
    place->object_shape = crn_object_shape(place->document, object);
    place->shape = &place->object_shape;
    place->value = value;
    place->hops.size = 0;
}

void crn_put_hops(crn_buffer *out, const crn_place *place) {
    for (size_t i = 0; i < CRN_LENGTH(&place->hops, crn_hop); i++) {
        const crn_hop *hop = &CRN_ITEMS(&place->hops, crn_hop)[i];
        crn_put_child_step(out, place->document->package->schema, hop->shape, hop->parent, hop->index,
                           hop->name);
    }
}

static cairn_error *error_of(const crn_place *place) {
    return place->document->model.error;
}

bool crn_fail_inherited(const crn_place *place) {
    crn_ref archetype;
    crn_flat_record(place->document, place->object, &archetype);
    if (archetype.kind == CRN_REF_IMPORT)
        return crn_fail(error_of(place), CAIRN_ERROR_NOT_FOUND,
                        "the value is not in the file: it comes from the archetype %.*s",
                        CRN_SHOW(place->document->package->imports[archetype.target]));
    return crn_fail(error_of(place), CAIRN_ERROR_NOT_FOUND,
                    "the value is not in the file: it comes from a table of the game's");
}

bool crn_place_hop(crn_place *place, crn_item child) {
    crn_model *model = &place->document->model;
    const crn_hop step = {place->shape, place->value, child.index, crn_model_text(model, child.name)};
    crn_put(&place->hops, &step, sizeof step);
    place->value = child.value ? child.value : crn_child_at(model, step.shape, step.parent, child);
    place->shape = crn_child_shape(model->schema, step.shape, child.index);
    return place->hops.failed ? crn_fail_memory(model->error) : crn_model_ok(model);
}

static bool hop(crn_place *place, uint32_t index, crn_span name) {
    return crn_place_hop(place, (crn_item){index, name, NULL});
}

void crn_place_retreat(crn_place *place, size_t hop_count) {
    if (hop_count >= crn_hop_count(place))
        return;
    place->shape = CRN_ITEMS(&place->hops, crn_hop)[hop_count].shape;
    place->value = CRN_ITEMS(&place->hops, crn_hop)[hop_count].parent;
    place->hops.size = hop_count * sizeof(crn_hop);
}

static bool wrong_step(const crn_place *place, const char *advice) {
    crn_buffer type = {.allocator = place->hops.allocator};
    crn_put_shape(&type, place->document->package->schema, place->shape);
    crn_error_set(error_of(place), CAIRN_ERROR_TYPE, "it has the type %s, %s", crn_buffer_text(&type),
                  advice);
    crn_buffer_free(&type);
    return false;
}

static bool lacks(const crn_place *place, const char *owner, const char *sort, const crn_nearest *nearest) {
    crn_error_set(error_of(place), CAIRN_ERROR_NOT_FOUND, "%s has no %s \"%.*s\"", owner, sort,
                  CRN_SHOW(nearest->wanted));
    crn_nearest_suggest(nearest, error_of(place));
    return false;
}

static bool step_to_field(crn_place *place, const crn_step *step) {
    const crn_schema *schema = place->document->package->schema;
    const crn_type *type = &schema->types[place->shape->detail];
    if (step->kind != CRN_STEP_NAME)
        return wrong_step(place, "which takes a .name");
    const uint32_t field = crn_roll_find_typed(crn_roll_of_fields(type), step->name);
    if (field == CRN_NONE) {
        lacks(place, type->name, "property", &(crn_nearest){.wanted = step->name});
        crn_roll_suggest(crn_roll_of_fields(type), step->name, error_of(place));
        return false;
    }
    if (crn_is_arm(schema, place->shape, field) && !place->value->rest && !crn_value_at(place->value, field))
        return crn_fail(error_of(place), CAIRN_ERROR_POINTER,
                        "\"%s\" is an arm of a union that is not in use", type->fields[field].name);
    return hop(place, field, CRN_NO_NAME);
}

/* The place must be inside a property. */
static crn_origin origin_of_place(const crn_place *place) {
    const crn_hop *last = &CRN_ITEMS(&place->hops, crn_hop)[CRN_LENGTH(&place->hops, crn_hop) - 1];
    const crn_hop *hop = last;
    while (hop->shape->kind != CRN_STRUCT)
        hop--;
    return (crn_origin){hop->shape->detail, hop->index, (uint32_t)(last - hop)};
}

static bool refuse_element(const crn_place *place, const crn_step *step, crn_step_fit fit) {
    const crn_kind kind = place->shape->kind;
    const crn_value *value = place->value;
    if (kind == CRN_MAP && step->name.data) {
        crn_nearest nearest = {.wanted = step->name};
        for (uint32_t i = 0; i < value->count; i++)
            crn_nearest_offer(&nearest, value->items[i].name);
        return lacks(place, "it", "element", &nearest);
    }
    if (fit == CRN_STEP_WRONG_SORT && kind == CRN_MAP)
        return wrong_step(place, "which takes a [name]");
    if (fit == CRN_STEP_WRONG_SORT)
        return wrong_step(place, kind == CRN_GRID ? "which takes [x,y]" : "which takes an [index]");
    if (kind == CRN_GRID)
        return crn_fail(error_of(place), CAIRN_ERROR_RANGE, "that cell is outside its %" PRIu32 " x %" PRIu32,
                        value->cells->width, value->cells->height);
    if (step->y)
        return wrong_step(place, "which has one row");
    return crn_fail(error_of(place), CAIRN_ERROR_RANGE,
                    "it has no element %" PRIu64 ": its length is %" PRIu32, step->x,
                    kind == CRN_ARRAY ? place->shape->detail : value->count);
}

static bool take_tree_step(crn_place *place, const crn_step *step) {
    const crn_kind kind = place->shape->kind;
    if (kind == CRN_STRUCT)
        return step_to_field(place, step);
    if (place->value->form == CRN_FORM_INHERITED && (kind == CRN_GRID || !crn_is_sequence(kind)))
        return crn_fail_inherited(place);
    if (!crn_is_sequence(kind))
        return wrong_step(place, "which has no parts");
    if (kind == CRN_GRID && !place->value->cells)
        return crn_fail(error_of(place), CAIRN_ERROR_NOT_FOUND, "it is null");
    crn_item element;
    const crn_step_fit fit = crn_find_element(&place->document->model, origin_of_place(place), place->shape,
                                              place->value, step, &element);
    place->wanted_index = step->x;
    return fit == CRN_STEP_FITS ? hop(place, element.index, element.name) : refuse_element(place, step, fit);
}

bool crn_place_descend(crn_place *place, crn_span path) {
    crn_step step;
    while (path.size)
        if (!crn_path_take_step(&path, &step, &place->scratch, error_of(place)) ||
            !take_tree_step(place, &step))
            return false;
    return true;
}

bool crn_place_visit(crn_place *place, uint32_t object) {
    crn_model_reset(&place->document->model);
    crn_place_start(place, object,
                    place->desk ? crn_desk_value(place->desk, place->document, object)
                                : crn_effective(place->document, object));
    return crn_model_ok(&place->document->model);
}

static bool follow_ref(crn_place *place, crn_ref ref) {
    const crn_package *package = place->document->package;
    const uint32_t target = crn_target_of(place->document, ref);
    if (ref.kind == CRN_REF_IMPORT)
        return crn_fail(error_of(place), CAIRN_ERROR_NOT_FOUND, "it refers to %.*s, which is not in the file",
                        CRN_SHOW(package->imports[ref.target]));
    if (target == CRN_NONE)
        return crn_fail(error_of(place), CAIRN_ERROR_NOT_FOUND, "%s",
                        ref.kind == CRN_REF_NULL ? "it is null" : "it points at no object");
    if (!crn_place_visit(place, target) || !crn_place_descend(place, ref.text))
        return false;
    return ref.text.data || place->object_shape.detail != place->document->value_type ||
           hop(place, CRN_CONTENT_FIELD, CRN_NO_NAME);
}

static bool step_into_table(crn_place *place, const crn_step *step) {
    const crn_value *entries = crn_entry_part(place->value, CRN_CONTENT_FIELD);
    const crn_item *entry = crn_find_entry(entries, step);
    if (entry)
        return hop(place, CRN_CONTENT_FIELD, CRN_NO_NAME) && hop(place, entry->index, CRN_NO_NAME) &&
               hop(place, CRN_VALUE_FIELD, CRN_NO_NAME);
    if (!step->name.data)
        return crn_fail(error_of(place), CAIRN_ERROR_NOT_FOUND, "the table has no such key");
    const crn_type *type = &place->document->package->schema->types[place->shape->detail];
    if (step->kind == CRN_STEP_NAME && crn_type_find_field(type, step->name) != CRN_NONE)
        return step_to_field(place, step);
    crn_nearest nearest = {.wanted = step->name};
    for (uint32_t i = 0; i < entries->count; i++)
        crn_nearest_offer(&nearest, crn_entry_part(entries->items[i].value, CRN_KEY_FIELD)->leaf.text);
    return lacks(place, "the table", "key", &nearest);
}

/* A map has its default entry beside. */
bool crn_is_wrapper(const crn_document *document, uint32_t object) {
    const crn_type *type = &document->package->schema->types[document->package->objects[object].type];
    const bool has_fallback = type->field_count == 2 && strcmp(type->fields[1].name, "value_default") == 0;
    return (type->field_count == 1 || has_fallback) && strcmp(type->fields[0].name, "value") == 0;
}

bool crn_place_unwrap(crn_place *place) {
    return place->hops.size || !crn_is_wrapper(place->document, place->object) ||
           hop(place, CRN_CONTENT_FIELD, CRN_NO_NAME);
}

bool crn_place_enter(crn_place *place) {
    /* A reference to a cairn_value leads to a dynamic value, which may be a reference in its turn. */
    for (int turns = 0; turns < 2; turns++) {
        const bool refers =
            crn_is_reference(place->shape->kind) || place->value->leaf.kind == CRN_DYNAMIC_REF;
        if (place->value->form != CRN_FORM_DIRECT || !refers)
            break;
        if (!follow_ref(place, place->value->leaf.ref))
            return false;
    }
    return true;
}

/* Takes a step that may go through a reference, or into a dynamic list or table. */
static bool take_far_step(crn_place *place, const crn_step *step) {
    const crn_document *document = place->document;
    const crn_type *type = &document->package->schema->types[place->object_shape.detail];
    const bool names_field = step->kind == CRN_STEP_NAME && crn_type_find_field(type, step->name) != CRN_NONE;
    if (!names_field && !crn_place_unwrap(place))
        return false;
    if (!crn_place_enter(place))
        return false;
    if (!place->hops.size && place->shape->detail == document->table_type)
        return step_into_table(place, step);
    if (!place->hops.size && place->shape->detail == document->list_type && !step->name.data &&
        !hop(place, CRN_CONTENT_FIELD, CRN_NO_NAME))
        return false;
    return take_tree_step(place, step);
}

typedef struct start_search {
    crn_case_match match;
    crn_nearest nearest;
} start_search;

static void offer_start(start_search *search, crn_span candidate, uint32_t index) {
    crn_case_match_offer(&search->match, candidate, index);
    crn_nearest_offer(&search->nearest, candidate);
}

static bool lacks_start(crn_place *place, const char *package_name, crn_nearest *nearest) {
    const crn_package *package = place->document->package;
    const uint32_t numbered = crn_package_index(package, crn_serial_of_name(nearest->wanted));
    if (numbered == CRN_NONE)
        return lacks(place, package_name, "root or object", nearest);
    crn_buffer_clear(&place->scratch);
    crn_put_object_name(&place->scratch, package, numbered);
    const char *meant = crn_buffer_text(&place->scratch);
    if (place->scratch.failed)
        return crn_fail_memory(error_of(place));
    return crn_fail(error_of(place), CAIRN_ERROR_NOT_FOUND,
                    "%s has no object \"%.*s\" (did you mean \"%s\"?)", package_name,
                    CRN_SHOW(nearest->wanted), meant);
}

const crn_root *crn_find_root(const crn_package *package, crn_span name) {
    for (uint32_t i = 0; i < package->root_count; i++)
        if (crn_span_equal(package->roots[i].name, name))
            return &package->roots[i];
    return NULL;
}

static bool find_start(crn_place *place, crn_span name, const char *package_name) {
    const crn_package *package = place->document->package;
    const crn_root *root = crn_find_root(package, name);
    if (root)
        return follow_ref(place, root->ref);
    const uint32_t object = crn_package_find(package, name);
    if (object != CRN_NONE)
        return crn_place_visit(place, object);
    start_search search = {{.wanted = name}, {.wanted = name}};
    for (uint32_t i = 0; i < package->root_count; i++)
        offer_start(&search, package->roots[i].name, i);
    for (uint32_t i = 0; package->extras && i < package->object_count; i++)
        if (package->extras[i].name.data)
            offer_start(&search, package->extras[i].name, package->root_count + i);
    if (!crn_case_matched(&search.match))
        return lacks_start(place, package_name, &search.nearest);
    if (search.match.index < package->root_count)
        return follow_ref(place, package->roots[search.match.index].ref);
    return crn_place_visit(place, search.match.index - package->root_count);
}

void crn_location_init(crn_location *location, const crn_task *task, const cairn_image *image) {
    *location = (crn_location){.desk = {.task = task, .image = image}};
    crn_place_init(&location->place, NULL, &task->host->allocator);
    location->place.desk = &location->desk;
}

bool crn_location_open(crn_location *location, const crn_section *section) {
    location->section = section;
    location->place.document = crn_desk_open(&location->desk, section);
    return location->place.document != NULL;
}

/* `start` is `name` or `package:name`. */
static bool start_location(crn_location *location, crn_span start) {
    const crn_task *task = location->desk.task;
    const cairn_image *image = location->desk.image;
    const uint8_t *colon = start.size ? memchr(start.data, ':', start.size) : NULL;
    const size_t skipped = colon ? (size_t)(colon - start.data) + 1 : 0;
    char package[2 * CAIRN_NAME_SIZE];
    crn_copy_printable(package, sizeof package, (crn_span){start.data, colon ? skipped - 1 : 0});
    const crn_section *section = crn_image_need(image, colon ? package : task->options.package, task->error);
    if (!section)
        return false;
    /* A link's text may lie in a tree that is about to be dropped. */
    char name[4 * CAIRN_NAME_SIZE];
    crn_copy_printable(name, sizeof name, (crn_span){start.data + skipped, start.size - skipped});
    if (!crn_location_open(location, section))
        return false;
    (void)snprintf(package, sizeof package, "the package %s", section->name);
    return find_start(&location->place, crn_span_of(name), package);
}

bool crn_location_follow(crn_location *location, const char *path, crn_span *rest) {
    const crn_task *task = location->desk.task;
    crn_place *place = &location->place;
    crn_span left = crn_trimmed(crn_span_of(path));
    const crn_span start = crn_path_take_start(&left);
    if (!start.size)
        return crn_fail(task->error, CAIRN_ERROR_SYNTAX,
                        "a path starts with the name of a root or an object");
    bool found = start_location(location, start);
    size_t reached = start.size;
    crn_buffer key = {.allocator = &task->host->allocator};
    while (found && left.size && !(rest && place->shape->kind == CRN_GRID)) {
        crn_step step;
        reached = (size_t)(left.data - start.data);
        found = crn_path_take_step(&left, &step, &key, task->error);
        if (found && place->shape->kind == CRN_LINK && place->value->form == CRN_FORM_DIRECT)
            found = place->value->leaf.text.size ? start_location(location, place->value->leaf.text)
                                                 : crn_fail(task->error, CAIRN_ERROR_NOT_FOUND, "it is null");
        found = found && take_far_step(place, &step);
    }
    crn_buffer_free(&key);
    found = found && crn_place_unwrap(place);
    if (rest)
        *rest = left;
    if (!found && !task->error->path[0])
        crn_error_prepend_path(task->error, "%.*s", (int)(reached < 1000 ? reached : 1000),
                               (const char *)start.data);
    if (!found)
        crn_error_in_file(task->error, location->desk.image->file);
    return found;
}

bool crn_locate(crn_location *location, const crn_task *task, const cairn_image *image, const char *path,
                crn_span *rest) {
    crn_location_init(location, task, image);
    return crn_location_follow(location, path, rest);
}

void crn_blame_path(const crn_task *task, const cairn_image *image, const char *path) {
    if (crn_task_ok(task))
        return;
    if (!task->error->path[0] || task->error->path[0] == '.' || task->error->path[0] == '[')
        crn_error_prepend_path(task->error, "%s", path);
    crn_error_in_file(task->error, image->file);
}

void crn_location_free(crn_location *location) {
    crn_place_free(&location->place);
    crn_desk_clear(&location->desk);
}
