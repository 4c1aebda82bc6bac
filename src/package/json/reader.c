#include "package/json/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "package/image/index_names.h"
#include "package/image/schema_codec.h"
#include "reflect/schema/path_syntax.h"

#ifdef CAIRN_WITH_JANSSON

typedef struct queued {
    json_t *node;
    crn_object object;
    bool has_id;
    size_t offset, size; /* of its record */
} queued;

void crn_json_reader_init(crn_json_reader *reader, const crn_json_tree *tree, const crn_host *host,
                          cairn_error *error) {
    const crn_buffer empty = {.allocator = &host->allocator};
    *reader = (crn_json_reader){.tree = tree,
                                .host = host,
                                .error = error,
                                .depth_left = host->limits.depth,
                                .work_left = host->limits.memory_bytes,
                                .out = empty,
                                .queue = empty,
                                .slots = empty,
                                .stand_ins = {.allocator = &host->allocator},
                                .map_keys = {.allocator = &host->allocator},
                                .targets = {empty, {.allocator = &host->allocator}},
                                .arena = {.allocator = &host->allocator}};
    crn_writer_init(&reader->writer, &host->allocator);
}

void crn_json_reader_free(crn_json_reader *reader) {
    crn_buffer_free(&reader->out);
    crn_buffer_free(&reader->queue);
    crn_buffer_free(&reader->slots);
    crn_map_free(&reader->stand_ins);
    crn_map_free(&reader->map_keys);
    crn_buffer_free(&reader->targets.list);
    crn_map_free(&reader->targets.by_node);
    crn_arena_free(&reader->arena);
    crn_writer_free(&reader->writer);
    json_decref(reader->made);
}

json_t *crn_json_keep(crn_json_reader *reader, json_t *node) {
    reader->made = reader->made ? reader->made : json_array();
    if (json_array_append_new(reader->made, node) == 0)
        return node;
    (void)crn_fail_memory(reader->error);
    return NULL;
}

bool crn_json_charge(crn_json_reader *reader, uint64_t work) {
    if (reader->out.failed || reader->queue.failed || reader->slots.failed)
        return crn_fail_memory(reader->error);
    if (work > reader->work_left)
        return crn_fail(reader->error, CAIRN_ERROR_LIMIT,
                        "the package needs more than the %" PRIu64 " bytes of memory allowed",
                        reader->host->limits.memory_bytes);
    reader->work_left -= work;
    return true;
}

bool crn_json_failed_in(const crn_json_reader *reader, const char *key) {
    crn_error_prepend_path(reader->error, crn_is_identifier(crn_span_of(key)) ? ".%s" : "[\"%s\"]", key);
    return false;
}

bool crn_json_failed_at(const crn_json_reader *reader, uint64_t index) {
    crn_error_prepend_path(reader->error, "[%" PRIu64 "]", index);
    return false;
}

static uint32_t larger(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static uint32_t largest_id(json_t *node) {
    uint32_t largest = crn_serial_of_name(crn_json_text(json_object_get(node, "$id")));
    for (size_t i = 0; i < json_array_size(node); i++)
        largest = larger(largest, largest_id(json_array_get(node, i)));
    for (void *member = json_object_iter(node); member; member = json_object_iter_next(node, member))
        largest = larger(largest, largest_id(json_object_iter_value(member)));
    return largest;
}

static bool take_run(crn_json_reader *reader, const json_t *run) {
    uint32_t first;
    uint32_t count;
    if (!crn_json_read_unsigned(reader, json_array_get(run, 0), &first) ||
        !crn_json_read_unsigned(reader, json_array_get(run, 1), &count)) {
        crn_error_append_reason(reader->error, " in \"serials\"");
        return false;
    }
    reader->next_serial = first;
    reader->serials_left = count;
    return true;
}

static bool take_serial(crn_json_reader *reader, uint32_t *serial) {
    const json_t *runs = json_object_get(reader->package, "serials");
    while (!reader->serials_left && reader->next_run < json_array_size(runs))
        if (!take_run(reader, json_array_get(runs, reader->next_run++)))
            return false;
    if (!reader->serials_left) {
        uint32_t largest =
            larger(largest_id(reader->roots), largest_id(json_object_get(reader->package, "objects")));
        for (size_t i = 0; i < CRN_LENGTH(&reader->queue, queued); i++)
            largest = larger(largest, CRN_ITEMS(&reader->queue, queued)[i].object.serial);
        reader->next_serial = (uint64_t)larger(largest, reader->writer.highest_serial) + 1;
        reader->serials_left = UINT64_MAX;
    }
    if (!reader->next_serial || reader->next_serial > CRN_LARGEST_SERIAL)
        return crn_fail(reader->error, CAIRN_ERROR_RANGE, "there is no serial for an object with no \"$id\"");
    reader->serials_left--;
    *serial = (uint32_t)reader->next_serial++;
    return true;
}

static bool read_id(crn_json_reader *reader, const json_t *node, crn_object *object) {
    crn_span name = crn_json_text(node);
    object->serial = crn_serial_of_name(name);
    if (!object->serial || object->serial > CRN_LARGEST_SERIAL)
        return crn_json_wrong(reader, node, "an object's id, such as \"Creature_17\"");
    while (name.data[--name.size] != '_') {
    }
    object->type = crn_schema_find_type(reader->schema, name);
    return object->type != CRN_NONE || crn_fail(reader->error, CAIRN_ERROR_UNKNOWN,
                                                "the package declares no type \"%.*s\"", CRN_SHOW(name));
}

static bool enqueue_to_read(crn_json_reader *reader, queued entry, crn_ref *ref) {
    crn_put(&reader->queue, &entry, sizeof entry);
    *ref = (crn_ref){CRN_REF_LOCAL, entry.object.serial, {NULL, 0}};
    return crn_json_charge(reader, sizeof entry);
}

bool crn_json_add_object(crn_json_reader *reader, json_t *node, uint32_t type, crn_ref *ref) {
    queued entry = {.node = node, .object = {0, type}};
    if (type == CRN_NONE)
        return crn_json_wrong(reader, node, "an object with an \"$id\" or a \"$ref\"");
    return take_serial(reader, &entry.object.serial) && enqueue_to_read(reader, entry, ref);
}

static bool read_target(crn_json_reader *reader, const json_t *node, crn_ref *ref) {
    const crn_span name = crn_json_text(node);
    crn_object object;
    if (name.data && memchr(name.data, ':', name.size)) {
        *ref = (crn_ref){CRN_REF_IMPORT, crn_writer_import(&reader->writer, name), {NULL, 0}};
        return true;
    }
    if (!read_id(reader, node, &object))
        return false;
    *ref = (crn_ref){CRN_REF_LOCAL, object.serial, {NULL, 0}};
    return true;
}

static bool read_json_pointer(crn_json_reader *reader, json_t *node, const json_t *target, crn_ref *ref) {
    json_t *text = json_object_get(node, target ? "$path" : "$sentinel");
    ref->kind = CRN_REF_SENTINEL;
    if (json_object_size(node) != (size_t)(target != NULL) + (text != NULL))
        return crn_fail(
            reader->error, CAIRN_ERROR_TYPE,
            "a reference has no properties of its own; set them where the object has its \"$id\"");
    if ((target && !read_target(reader, target, ref)) ||
        (text && !crn_json_read_text(reader, text, &ref->text)))
        return false;
    return !text || ref->text.size || crn_json_wrong(reader, text, "a name or a path");
}

/* Puts the way from the target's owner before the path that `ref` has. */
static bool lengthen_path(crn_json_reader *reader, const crn_json_target *target, crn_ref *ref) {
    const size_t size = target->path.size + ref->text.size;
    uint8_t *path = crn_json_charge(reader, size) ? CRN_NEW(&reader->arena, uint8_t, size) : NULL;
    if (!path)
        return crn_fail_memory(reader->error);
    memcpy(path, target->path.data, target->path.size);
    if (ref->text.size)
        memcpy(path + target->path.size, ref->text.data, ref->text.size);
    ref->text = (crn_span){path, size};
    return true;
}

static bool read_imported_ref(crn_json_reader *reader, json_t *node, uint32_t type, crn_ref *ref) {
    const size_t index = crn_json_find_target(&reader->targets, node);
    if (index == CRN_ABSENT)
        return crn_json_add_object(reader, node, type, ref);
    crn_json_target *target = crn_json_target_at(&reader->targets, index);
    for (uint32_t depth = 0; target->owner != CRN_ABSENT; depth++) {
        if (depth == reader->host->limits.depth)
            return crn_fail_depth(reader->error, depth);
        if (!lengthen_path(reader, target, ref))
            return false;
        target = crn_json_target_at(&reader->targets, target->owner);
    }
    crn_ref whole = {CRN_REF_LOCAL, target->serial, {NULL, 0}};
    if (!target->serial && !crn_json_add_object(reader, target->node, target->type, &whole))
        return false;
    target->serial = whole.target;
    *ref = (crn_ref){CRN_REF_LOCAL, whole.target, ref->text};
    return true;
}

bool crn_json_read_ref(crn_json_reader *reader, json_t *node, uint32_t type, crn_ref *ref) {
    *ref = (crn_ref){CRN_REF_NULL, 0, {NULL, 0}};
    if (json_is_null(node))
        return true;
    if (reader->in_defaults)
        return crn_fail(reader->error, CAIRN_ERROR_TYPE, "a type's defaults cannot hold a reference");
    if (reader->keys)
        return read_imported_ref(reader, node, type, ref);
    const json_t *target = json_object_get(node, "$ref");
    const json_t *id = json_object_get(node, "$id");
    if (target || json_object_get(node, "$sentinel"))
        return read_json_pointer(reader, node, target, ref);
    queued entry = {.node = node, .has_id = true};
    if (id)
        return read_id(reader, id, &entry.object) && enqueue_to_read(reader, entry, ref);
    if (!json_is_object(node) && !(json_is_array(node) && type == reader->builtins.list))
        return crn_json_wrong(reader, node, "an object or null");
    return crn_json_add_object(reader, node, type, ref);
}

static bool read_json_record(crn_json_reader *reader, queued entry) {
    const uint32_t type = entry.object.type;
    const bool has_archetype = entry.has_id && json_object_get(entry.node, "$from");
    const crn_json_baseline baseline =
        crn_json_baseline_of(has_archetype ? CRN_JSON_UNKNOWN : CRN_JSON_FRESH);
    json_t *record =
        entry.has_id && type == reader->builtins.table ? json_object_get(entry.node, "$record") : NULL;
    if (record)
        return crn_json_read_struct(reader, record, type, baseline, CRN_JSON_MEMBER);
    if (type == reader->builtins.table)
        return crn_json_read_table_record(reader, entry.node);
    if (type == reader->builtins.list && !entry.has_id)
        return crn_json_read_list_record(reader, entry.node);
    if (type == reader->builtins.value && !entry.has_id)
        return crn_json_read_value_record(reader, entry.node);
    return crn_json_read_struct(reader, entry.node, type, baseline,
                                entry.has_id ? CRN_JSON_OBJECT : CRN_JSON_MEMBER);
}

static bool failed_in_object(const crn_json_reader *reader, crn_object object) {
    crn_error_prepend_path(reader->error, "%s_%" PRIu32, reader->schema->types[object.type].name,
                           object.serial);
    return false;
}

static bool read_queue(crn_json_reader *reader) {
    for (size_t i = 0; i < CRN_LENGTH(&reader->queue, queued); i++) {
        const queued entry = CRN_ITEMS(&reader->queue, queued)[i];
        const size_t offset = reader->out.size;
        if (!read_json_record(reader, entry) || !crn_json_charge(reader, 0))
            return failed_in_object(reader, entry.object);
        CRN_ITEMS(&reader->queue, queued)[i].offset = offset;
        CRN_ITEMS(&reader->queue, queued)[i].size = reader->out.size - offset;
    }
    return true;
}

static int by_serial(const void *a, const void *b) {
    const uint32_t first = ((const queued *)a)->object.serial;
    const uint32_t second = ((const queued *)b)->object.serial;
    return (first > second) - (first < second);
}

static bool write_object(crn_json_reader *reader, const queued *entry) {
    json_t *name = entry->has_id ? json_object_get(entry->node, "$name") : NULL;
    const json_t *archetype = entry->has_id ? json_object_get(entry->node, "$from") : NULL;
    crn_extras extras = {0};
    if ((name && !crn_json_read_text(reader, name, &extras.name)) ||
        (archetype && !read_target(reader, archetype, &extras.archetype)))
        return false;
    crn_put(&reader->writer.records, reader->out.data + entry->offset, entry->size);
    crn_writer_end_object(&reader->writer, entry->object, &extras);
    return true;
}

static bool write_objects(crn_json_reader *reader) {
    queued *entries = CRN_ITEMS(&reader->queue, queued);
    const size_t count = CRN_LENGTH(&reader->queue, queued);
    if (count)
        qsort(entries, count, sizeof *entries, by_serial);
    for (size_t i = 0; i < count; i++) {
        if (i && entries[i].object.serial == entries[i - 1].object.serial)
            crn_error_set(
                reader->error, CAIRN_ERROR_SYNTAX,
                "two objects have this serial; remove the \"$id\" of a copy to make it a new object");
        if (reader->error->code != CAIRN_OK || !write_object(reader, &entries[i]))
            return failed_in_object(reader, entries[i].object);
    }
    return true;
}

bool crn_json_finish_package(crn_json_reader *reader, cairn_image *image, crn_span name) {
    if (!read_queue(reader) || !write_objects(reader))
        return false;
    crn_buffer_clear(&reader->out);
    crn_put_schema(&reader->out, reader->schema);
    crn_span bytes;
    crn_blob *blob = crn_json_charge(reader, 0)
                         ? crn_writer_finish_spelled(&reader->writer, reader->host,
                                                     crn_buffer_span(&reader->out), &bytes, reader->error)
                         : NULL;
    if (!blob)
        return false;
    crn_package package;
    const bool done = crn_package_open(&package, reader->host, bytes, NULL, reader->error) &&
                      crn_package_check(&package, reader->error) &&
                      crn_image_put(image, name, CRN_SECTION_PACKAGE, bytes, blob, reader->error);
    crn_package_close(&package);
    crn_blob_release(blob);
    return done;
}

#endif
