/* Builds a package. For each object, in rising order of serials, write its struct value to `records` and then
 * call crn_writer_end_object. Imports and roots may be added at any time. Running out of memory is reported
 * once, by crn_writer_finish. */
#ifndef CRN_IMAGE_WRITER_H
#define CRN_IMAGE_WRITER_H

#include "package/image/name_draft.h"
#include "package/image/package.h"

/* A block ends with the record that brings it to this size. */
#define CRN_BLOCK_SIZE 4096

typedef struct crn_writer {
    crn_buffer records;
    crn_buffer imports, runs, extras, roots, blocks, info;
    uint32_t import_count, object_count, extra_count, root_count, block_count;
    crn_arena import_names;
    crn_dictionary import_by_name;
    crn_name_draft names; /* for records that are written with indices */
    uint32_t run_type, run_first, run_next, serial_after_runs;
    uint32_t highest_serial; /* as raised; the objects may go higher */
    uint32_t index_after_extras;
    uint32_t first_of_block;
    size_t start_of_block;
    size_t gap; /* in `records`, before the first */
    /* The last package, if it took the memory of `records`, which comes back once nothing else holds it. */
    crn_blob *lent;
    size_t lent_capacity, lent_head_size;
} crn_writer;

void crn_writer_init(crn_writer *writer, const cairn_allocator *allocator);
/* Starts another package, keeping the memory. */
void crn_writer_reset(crn_writer *writer);
void crn_writer_free(crn_writer *writer);
/* Before the first record: a guess at the size of the schema and the packageinfo. If it is enough, and
 * `records` has the room already, they are put before the records without moving those. */
void crn_writer_leave_gap(crn_writer *writer, size_t head_size);

/* The index of "package:Object", added if it is new. */
uint32_t crn_writer_import(crn_writer *writer, crn_span name);
void crn_writer_add_root(crn_writer *writer, crn_span name, crn_ref ref);

/* The imports, roots and highest serial of a package, into a writer that has none. */
void crn_writer_copy_info(crn_writer *writer, const crn_package *package);

/* Records that serials up to this one have been given, whether or not their objects are in the package. */
static inline void crn_writer_raise_serial(crn_writer *writer, uint32_t serial) {
    if (serial > writer->highest_serial)
        writer->highest_serial = serial;
}

void crn_writer_start_run(crn_writer *writer, crn_object object);
void crn_writer_end_block(crn_writer *writer);
void crn_writer_add_extras(crn_writer *writer, const crn_extras *extras);

/* `extras` may be NULL. */
CRN_INLINE void crn_writer_end_object(crn_writer *writer, crn_object object, const crn_extras *extras) {
    if (object.serial != writer->run_next || object.type != writer->run_type)
        crn_writer_start_run(writer, object);
    writer->run_next++;
    if (extras)
        crn_writer_add_extras(writer, extras);
    writer->object_count++;
    if (writer->records.size - writer->start_of_block >= CRN_BLOCK_SIZE)
        crn_writer_end_block(writer);
}

/* Gives the package as one blob, which the caller releases. Only a reset or a free may follow. Records
 * that may spell names need crn_writer_finish_spelled instead. */
crn_blob *crn_writer_finish(crn_writer *writer, crn_span schema_bytes, crn_span *bytes, cairn_error *error);

#endif
