#include "package/evolve/migration_trails.h"

#include "base/error.h"
#include "base/sort.h"
#include "package/evolve/migration_values.h"
#include "package/tree/baseline.h"
#include "package/tree/cells.h"
#include "package/tree/sealed.h"
#include "reflect/schema/matching.h"

typedef struct trail_book {
    crn_migrator *job;
    crn_buffer trails;     /* crn_trail */
    crn_dictionary places; /* from a reference's bytes to its trail */
    crn_buffer text;
    crn_arena *arena;
} trail_book;

static crn_span spell_reference(trail_book *book, crn_ref ref) {
    crn_buffer_clear(&book->text);
    crn_put_ref(&book->text, ref);
    if (book->text.failed)
        (void)crn_fail_memory(book->job->error);
    return crn_buffer_span(&book->text);
}

static crn_span keep_in_book(trail_book *book, crn_span bytes) {
    const char *copy = bytes.data ? crn_arena_text(book->arena, bytes) : NULL;
    if (bytes.data && !copy)
        (void)crn_fail_memory(book->job->error);
    return (crn_span){(const uint8_t *)copy, copy ? bytes.size : 0};
}

/* A path that does not parse is left for the loader to refuse. */
static bool parse_trail(trail_book *book, crn_span path, crn_trail *trail) {
    size_t most = 0;
    for (size_t i = 0; i < path.size; i++)
        most += path.data[i] == '.' || path.data[i] == '[';
    trail->steps = CRN_NEW(book->arena, crn_step, most);
    cairn_error fault;
    crn_error_clear(&fault);
    for (; trail->steps && path.size && trail->count < most; trail->count++) {
        crn_step *step = &trail->steps[trail->count];
        if (!crn_path_take_step(&path, step, &book->text, &fault))
            break;
        step->name = keep_in_book(book, step->name);
    }
    if (!trail->steps || fault.code == CAIRN_ERROR_MEMORY)
        return crn_fail_memory(book->job->error);
    return !path.size && fault.code == CAIRN_OK;
}

static bool see_trail(void *user, const crn_shape *shape, crn_ref ref) {
    trail_book *book = user;
    const crn_package *package = book->job->old.package;
    const uint32_t object =
        ref.kind == CRN_REF_LOCAL && ref.text.data ? crn_package_index(package, ref.target) : CRN_NONE;
    (void)shape;
    if (object == CRN_NONE || !book->job->is_affected[package->objects[object].type] ||
        crn_dictionary_get(&book->places, spell_reference(book, ref)) != CRN_ABSENT)
        return true;
    crn_trail trail = {.key = object, .spelling = keep_in_book(book, crn_buffer_span(&book->text))};
    if (!crn_model_ok(&book->job->model) || !parse_trail(book, ref.text, &trail))
        return crn_model_ok(&book->job->model);
    crn_put(&book->trails, &trail, sizeof trail);
    return (!book->trails.failed && crn_dictionary_put(&book->places, trail.spelling, 0)) ||
           crn_fail_memory(book->job->error);
}

/* Which child of the old value a step leads to, or CRN_NONE. A map's go by their place in it. */
static uint32_t child_for_step(const crn_migrator *job, const crn_shape *shape, const crn_value *value,
                               const crn_step *step) {
    if (shape->kind == CRN_STRUCT)
        return crn_roll_find(crn_roll_of_fields(&job->old.package->schema->types[shape->detail]), step->name);
    if (shape->kind == CRN_MAP) {
        uint32_t place = 0;
        while (place < value->count && !crn_span_equal(value->items[place].name, step->name))
            place++;
        return place;
    }
    const uint64_t index = value->cells ? step->y * value->cells->width + step->x : step->x;
    return index < (value->cells ? crn_cell_count(value) : CRN_NONE) ? (uint32_t)index : CRN_NONE;
}

static const crn_value *old_child(crn_element_reader *parent, uint32_t child) {
    crn_model *model = parent->model;
    const crn_shape *shape = parent->shape;
    const crn_value *value = parent->value;
    if (shape->kind == CRN_STRUCT)
        return crn_child(model, shape, value, child, CRN_NO_NAME);
    if (shape->kind == CRN_MAP)
        return child < value->count ? value->items[child].value : crn_unlisted(model, shape, value, 0);
    if (shape->kind == CRN_GRID)
        return value->cells ? crn_cell_at(model, shape, value, child) : NULL;
    const crn_value *element = crn_full_element(parent, child);
    return element || value->rest != &crn_inherited ? element : &crn_inherited;
}

static bool sort_trails(const crn_migrator *job, crn_trails trails) {
    return trails.count < 2 ||
           crn_sort(&job->model.host->allocator, trails.first, trails.count, sizeof(crn_trail),
                    offsetof(crn_trail, key), true) ||
           crn_fail_memory(job->error);
}

/* Takes those that have the key of the first. */
static crn_trails take_group(crn_trails *trails) {
    crn_trails group = {trails->first, 0, trails->depth + 1};
    while (group.count < trails->count && group.first[group.count].key == group.first->key)
        group.count++;
    trails->first += group.count;
    trails->count -= group.count;
    return group;
}

static void follow_trails(crn_migrator *job, const crn_shape *shape, const crn_value *value,
                          crn_trails trails);

/* Nothing else has the trees of such an element, so they can go at once. */
static void follow_into_sealed(crn_migrator *job, crn_element_reader *parent, uint32_t index,
                               crn_trails trails) {
    const crn_mark marks[] = {crn_model_mark(&job->old.model), crn_model_mark(&job->model)};
    follow_trails(job, parent->shape->element, old_child(parent, index), trails);
    crn_model_rewind(&job->model, marks[1]);
    crn_model_rewind(&job->old.model, marks[0]);
}

static void follow_trails(crn_migrator *job, const crn_shape *shape, const crn_value *value,
                          crn_trails trails) {
    if (!value || !crn_holds_migrated(job, shape) || trails.depth > job->model.host->limits.depth)
        return;
    for (crn_trail *trail = trails.first; trail != trails.first + trails.count; trail++)
        trail->key = trail->count > trails.depth
                         ? child_for_step(job, shape, value, &trail->steps[trails.depth])
                         : CRN_NONE;
    sort_trails(job, trails);
    crn_element_reader parent = crn_read_elements(&job->old.model, shape, value);
    for (crn_trails left = trails; left.count && left.first->key != CRN_NONE && crn_model_ok(&job->model);) {
        const uint32_t child = left.first->key;
        if (crn_is_sealed(value))
            follow_into_sealed(job, &parent, child, take_group(&left));
        else
            follow_trails(job, crn_child_shape(job->old.package->schema, shape, child),
                          old_child(&parent, child), take_group(&left));
    }
    if (shape->kind == CRN_STRUCT && job->classes[shape->detail] && crn_model_ok(&job->model))
        crn_migrate_struct(job, shape, value, trails);
}

/* Returns whether any has changed. */
static bool trace_trails(trail_book *book) {
    crn_migrator *job = book->job;
    const crn_package *package = job->old.package;
    for (uint32_t i = 0; i < package->root_count; i++)
        see_trail(book, NULL, package->roots[i].ref);
    for (uint32_t i = 0; i < package->object_count && crn_model_ok(&job->model); i++)
        crn_see_refs(&job->old, i, see_trail, book);
    const crn_trails all = {CRN_ITEMS(&book->trails, crn_trail), CRN_LENGTH(&book->trails, crn_trail), 0};
    sort_trails(job, all);
    for (crn_trails left = all; left.count && crn_model_ok(&job->model);) {
        const uint32_t object = left.first->key;
        const crn_shape shape = crn_object_shape(&job->old, object);
        crn_trails group = take_group(&left);
        group.depth = 0;
        crn_model_reset(&job->old.model);
        crn_model_reset(&job->model);
        follow_trails(job, &shape, crn_own_value(&job->old, object), group);
    }
    bool has_changed = false;
    for (size_t i = 0; i < all.count; i++) {
        has_changed |= all.first[i].fate != CRN_TRAIL_STAYS;
        crn_dictionary_put(&book->places, all.first[i].spelling, i);
    }
    return has_changed && crn_model_ok(&job->model);
}

static crn_ref redirected(trail_book *book, crn_ref ref) {
    const size_t place = crn_dictionary_get(&book->places, spell_reference(book, ref));
    const crn_trail *trail = place == CRN_ABSENT ? NULL : &CRN_ITEMS(&book->trails, crn_trail)[place];
    if (!trail || trail->fate == CRN_TRAIL_STAYS)
        return ref;
    if (trail->fate == CRN_TRAIL_IS_LOST)
        return (crn_ref){CRN_REF_NULL, 0, {NULL, 0}};
    crn_buffer_clear(&book->text);
    for (size_t i = 0; i < trail->count; i++)
        crn_put_step(&book->text, &trail->steps[i]);
    if (book->text.failed)
        (void)crn_fail_memory(book->job->error);
    ref.text = crn_buffer_span(&book->text);
    return ref;
}

/* Copies a record, with other bytes in place of some references. */
typedef struct record_copier {
    trail_book *book;
    crn_reader reader;
    const uint8_t *copied; /* up to here */
    crn_buffer *out;
} record_copier;

static bool replace_reference(void *user, const crn_shape *shape, crn_ref ref) {
    record_copier *copier = user;
    (void)shape;
    if (ref.kind != CRN_REF_LOCAL || !ref.text.data)
        return true;
    const crn_span spelling = spell_reference(copier->book, ref);
    const size_t passed = (size_t)(copier->reader.at - copier->copied);
    if (spelling.size > passed ||
        memcmp(copier->reader.at - spelling.size, spelling.data, spelling.size) != 0)
        return true;
    crn_put(copier->out, copier->copied, passed - spelling.size);
    crn_put_ref(copier->out, redirected(copier->book, ref));
    copier->copied = copier->reader.at;
    return true;
}

static crn_blob *copy_redirected(trail_book *book, crn_document *document, crn_span *bytes) {
    const crn_package *package = document->package;
    crn_writer writer;
    crn_writer_init(&writer, &package->host->allocator);
    crn_keep_imports(package, &writer);
    for (uint32_t i = 0; i < package->object_count && crn_model_ok(&document->model); i++) {
        const crn_span record = crn_record_bytes(document, i);
        if (!record.data)
            break;
        record_copier copier = {book, crn_reader_of(record), record.data, &writer.records};
        crn_skipper skipper = {.schema = package->schema,
                               .depth_left = package->host->limits.depth,
                               .see_ref = replace_reference,
                               .user = &copier};
        crn_skip_struct(&skipper, &copier.reader, &package->schema->types[package->objects[i].type]);
        crn_put(&writer.records, copier.copied, (size_t)(record.data + record.size - copier.copied));
        const crn_extras extras = crn_object_extras(document, i);
        crn_writer_end_object(&writer, package->objects[i], &extras);
    }
    crn_writer_raise_serial(&writer, package->highest_serial);
    for (uint32_t i = 0; i < package->root_count; i++)
        crn_writer_add_root(&writer, package->roots[i].name, redirected(book, package->roots[i].ref));
    return crn_finish_package(&document->model, &writer, package->schema_bytes, bytes);
}

crn_blob *crn_redirect_moved(crn_migrator *job, crn_blob *migrated, crn_span *bytes) {
    const cairn_allocator *allocator = &job->model.host->allocator;
    crn_arena arena = {.allocator = allocator};
    trail_book book = {
        job, {.allocator = allocator}, {.allocator = allocator}, {.allocator = allocator}, &arena};
    job->trail_arena = &arena;
    crn_blob *result = NULL;
    crn_document document = {0};
    if (!trace_trails(&book))
        result = crn_model_ok(&job->model) ? crn_blob_retain(migrated) : NULL;
    else if (crn_document_open(&document, job->model.host, *bytes, NULL, job->error))
        result = copy_redirected(&book, &document, bytes);
    job->trail_arena = NULL;
    crn_document_close(&document);
    crn_blob_release(migrated);
    crn_buffer_free(&book.trails);
    crn_buffer_free(&book.text);
    crn_dictionary_free(&book.places);
    crn_arena_free(&arena);
    return result;
}
