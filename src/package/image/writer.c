#include "package/image/writer.h"

#include "base/error.h"
#include "base/hash.h"

enum {
    BUFFER_COUNT = 7
};

static crn_buffer *buffer_at(crn_writer *writer, size_t index) {
    static const uint16_t offsets[BUFFER_COUNT] = {
        offsetof(crn_writer, records), offsetof(crn_writer, imports), offsetof(crn_writer, runs),
        offsetof(crn_writer, extras),  offsetof(crn_writer, roots),   offsetof(crn_writer, blocks),
        offsetof(crn_writer, info)};
    return (crn_buffer *)(void *)((uint8_t *)writer + offsets[index]);
}

void crn_writer_init(crn_writer *writer, const cairn_allocator *allocator) {
    *writer = (crn_writer){.import_names = {.allocator = allocator},
                           .import_by_name = {.allocator = allocator},
                           .names = crn_name_draft_empty(allocator)};
    for (size_t i = 0; i < BUFFER_COUNT; i++)
        buffer_at(writer, i)->allocator = allocator;
    crn_writer_reset(writer);
}

void crn_writer_leave_gap(crn_writer *writer, size_t head_size) {
    if (CRN_BLOB_HEADER + head_size < writer->records.capacity)
        writer->records.size = writer->start_of_block = writer->gap = CRN_BLOB_HEADER + head_size;
}

void crn_writer_reset(crn_writer *writer) {
    uint8_t *returned = crn_blob_reclaim(writer->lent);
    writer->lent = NULL;
    if (returned) {
        writer->records.data = returned;
        writer->records.capacity = writer->lent_capacity;
    }
    for (size_t i = 0; i < BUFFER_COUNT; i++)
        crn_buffer_clear(buffer_at(writer, i));
    crn_arena_reset(&writer->import_names);
    crn_dictionary_free(&writer->import_by_name);
    crn_name_draft_reset(&writer->names);
    writer->import_count = writer->object_count = writer->extra_count = writer->root_count = 0;
    writer->block_count = writer->index_after_extras = writer->first_of_block = 0;
    writer->start_of_block = writer->gap = 0;
    if (returned)
        crn_writer_leave_gap(writer, writer->lent_head_size);
    writer->highest_serial = 0;
    writer->run_type = CRN_NONE;
    writer->run_first = writer->run_next = writer->serial_after_runs = 1;
}

void crn_writer_free(crn_writer *writer) {
    crn_blob_release(writer->lent);
    writer->lent = NULL;
    for (size_t i = 0; i < BUFFER_COUNT; i++)
        crn_buffer_free(buffer_at(writer, i));
    crn_arena_free(&writer->import_names);
    crn_dictionary_free(&writer->import_by_name);
    crn_name_draft_free(&writer->names);
}

uint32_t crn_writer_import(crn_writer *writer, crn_span name) {
    const size_t known = crn_dictionary_get(&writer->import_by_name, name);
    if (known != CRN_ABSENT)
        return (uint32_t)known;
    const crn_span copy = {(const uint8_t *)crn_arena_text(&writer->import_names, name), name.size};
    if (!copy.data || !crn_dictionary_put(&writer->import_by_name, copy, writer->import_count))
        writer->imports.failed = true;
    crn_put_string(&writer->imports, name);
    return writer->import_count++;
}

void crn_writer_add_root(crn_writer *writer, crn_span name, crn_ref ref) {
    crn_put_string(&writer->roots, name);
    crn_put_ref(&writer->roots, ref);
    writer->root_count++;
}

void crn_writer_copy_info(crn_writer *writer, const crn_package *package) {
    crn_writer_raise_serial(writer, package->highest_serial);
    for (uint32_t i = 0; i < package->import_count; i++)
        crn_writer_import(writer, package->imports[i]);
    for (uint32_t i = 0; i < package->root_count; i++)
        crn_writer_add_root(writer, package->roots[i].name, package->roots[i].ref);
}

void crn_writer_start_run(crn_writer *writer, crn_object object) {
    if (writer->run_next != writer->run_first) {
        crn_put_varint(&writer->runs, writer->run_first - writer->serial_after_runs);
        crn_put_varint(&writer->runs, writer->run_next - writer->run_first);
        crn_put_varint(&writer->runs, writer->run_type);
        writer->serial_after_runs = writer->run_next;
    }
    writer->run_type = object.type;
    writer->run_first = writer->run_next = object.serial;
}

void crn_writer_add_extras(crn_writer *writer, const crn_extras *extras) {
    if (!extras->name.data && extras->archetype.kind == CRN_REF_NULL)
        return;
    crn_put_varint(&writer->extras, writer->object_count - writer->index_after_extras);
    crn_put_string(&writer->extras, extras->name);
    crn_put_ref(&writer->extras, extras->archetype);
    writer->index_after_extras = writer->object_count + 1;
    writer->extra_count++;
}

void crn_writer_end_block(crn_writer *writer) {
    if (writer->first_of_block == writer->object_count || writer->records.failed)
        return;
    const crn_span bytes = {writer->records.data + writer->start_of_block,
                            writer->records.size - writer->start_of_block};
    crn_put_varint(&writer->blocks, writer->object_count - writer->first_of_block);
    crn_put_varint(&writer->blocks, bytes.size);
    crn_put_little(&writer->blocks, crn_hash(bytes), 8);
    writer->block_count++;
    writer->first_of_block = writer->object_count;
    writer->start_of_block = writer->records.size;
}

static void put_list(crn_buffer *out, uint32_t count, const crn_buffer *items) {
    crn_put_varint(out, count);
    crn_put(out, items->data, items->size);
}

/* The package is `head` followed by `records`. */
static bool seal(crn_writer *writer, crn_span schema_bytes, crn_span *head, cairn_error *error) {
    crn_writer_start_run(writer, (crn_object){0, CRN_NONE});
    crn_writer_end_block(writer);
    crn_buffer *out = &writer->info;
    crn_buffer_clear(out);
    crn_put_string(out, schema_bytes);
    crn_put_little(out, crn_hash(schema_bytes), 8);
    const size_t position = out->size;
    crn_put_byte(out, 0);
    put_list(out, writer->import_count, &writer->imports);
    put_list(out, writer->object_count, &writer->runs);
    put_list(out, writer->extra_count, &writer->extras);
    put_list(out, writer->root_count, &writer->roots);
    put_list(out, writer->block_count, &writer->blocks);
    const uint32_t stated_serial =
        writer->highest_serial >= writer->serial_after_runs ? writer->highest_serial : 0;
    if (stated_serial || crn_name_draft_count(&writer->names))
        crn_put_varint(out, stated_serial);
    if (crn_name_draft_count(&writer->names))
        crn_put_name_table(out, &writer->names);
    out->failed |= writer->names.listed.failed;
    if (!out->failed) {
        const crn_span info = {out->data + position + 1, out->size - position - 1};
        const uint64_t hash = crn_hash(info);
        crn_patch_varint(out, position, (uint64_t)info.size + 1);
        crn_put_little(out, hash, 8);
    }
    for (size_t i = 0; i < BUFFER_COUNT; i++)
        if (buffer_at(writer, i)->failed)
            return crn_fail_memory(error);
    *head = crn_buffer_span(out);
    return true;
}

/* Puts a blob's header and `head` before the records, where they lie, so that they are never in memory twice.
 * They move only if the gap is too small. */
static crn_blob *lend_records(crn_writer *writer, crn_span head, crn_span *bytes) {
    crn_buffer *records = &writer->records;
    const size_t needed = CRN_BLOB_HEADER + head.size;
    const size_t lack = needed > writer->gap ? needed - writer->gap : 0;
    const size_t size = records->size - writer->gap;
    if (!crn_reserve(records, lack))
        return NULL;
    uint8_t *first = records->data + writer->gap + lack;
    if (lack)
        memmove(first, first - lack, size);
    bytes->data = memcpy(first - head.size, head.data, head.size);
    writer->lent = crn_blob_adopt(records->allocator, records->data, records->size + lack - CRN_BLOB_HEADER);
    writer->lent_capacity = records->capacity;
    writer->lent_head_size = head.size + head.size / 16;
    *records = (crn_buffer){.allocator = records->allocator};
    return crn_blob_retain(writer->lent);
}

static crn_blob *copy_records(const crn_writer *writer, crn_span head, crn_span *bytes) {
    crn_blob *blob = crn_blob_create(writer->records.allocator, bytes->size);
    if (blob) {
        bytes->data = memcpy(crn_blob_bytes(blob), head.data, head.size);
        memcpy(crn_blob_bytes(blob) + head.size, crn_buffer_span(&writer->records).data + writer->gap,
               bytes->size - head.size);
    }
    return blob;
}

crn_blob *crn_writer_finish(crn_writer *writer, crn_span schema_bytes, crn_span *bytes, cairn_error *error) {
    crn_span head;
    if (!seal(writer, schema_bytes, &head, error))
        return NULL;
    crn_span package = {NULL, head.size + writer->records.size - writer->gap};
    /* A small package must not hold on to the memory that a large one left. */
    const bool lends = package.size > writer->records.capacity / 2 && package.size > head.size;
    crn_blob *blob = lends ? lend_records(writer, head, &package) : copy_records(writer, head, &package);
    if (!blob)
        return (void)crn_fail_memory(error), NULL;
    *bytes = package;
    return blob;
}
