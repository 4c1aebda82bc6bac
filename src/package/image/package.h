/* A package in its binary form: a schema, the packageinfo, and one record per object.
 *
 *   string  schema       u64  its XXH3
 *   string  packageinfo  u64  its XXH3
 *   the records, in the order of their serials; each is a struct value
 *
 * The packageinfo lists imports, objects, given names, archetypes, roots, and the blocks that the records are
 * grouped in, each with a hash so that damage can be located. It ends with the highest serial ever given, if
 * no object has it, and the name table, if there are names. The bytes follow from the content alone, which is
 * what lets the other encodings convert back to exactly the same ones. */
#ifndef CRN_IMAGE_PACKAGE_H
#define CRN_IMAGE_PACKAGE_H

#include "base/host.h"
#include "package/image/name_table.h"
#include "reflect/schema/path_syntax.h"

typedef struct crn_object {
    uint32_t serial;
    uint32_t type;
} crn_object;

/* What few objects have. */
typedef struct crn_extras {
    crn_span name;     /* null unless one was given */
    crn_ref archetype; /* null, or a whole local or imported object of the same type */
} crn_extras;

typedef struct crn_root {
    crn_span name;
    crn_ref ref;
} crn_root;

typedef struct crn_block {
    uint32_t count; /* of records */
    size_t size;
    uint64_t hash;
} crn_block;

/* A view of a package's bytes, which it borrows. */
typedef struct crn_package {
    const crn_host *host;
    crn_span schema_bytes;
    const crn_schema *schema;
    uint32_t import_count;
    uint32_t object_count;
    uint32_t root_count;
    uint32_t block_count;
    uint32_t highest_serial; /* that was ever given: at least the last object's */
    crn_span *imports;       /* each "package:Object" */
    crn_object *objects;
    crn_extras *extras; /* one per object, or NULL if none has any */
    crn_root *roots;
    crn_block *blocks;
    crn_span records;
    crn_name_table names; /* empty unless `records` has indices */
    crn_buffer spelled;
    /* Both as the bytes have them, spelled or not. */
    crn_span stored_records;
    crn_name_table stored_names;
    bool has_local_archetypes;
    crn_dictionary by_name; /* given names */
    uint32_t *by_serial;    /* from the first serial on, when serials have gaps but are dense enough */
    bool consecutive;
    crn_schema decoded;
    crn_arena arena;
} crn_package;

typedef struct crn_open_options {
    /* A schema that the caller already holds, used in place of decoding if the package's bytes are these. */
    const crn_schema *known;
    crn_span known_bytes;
    uint64_t known_hash;        /* of those, or 0 to have it worked out */
    bool allow_missing_records; /* for salvage: `records` may be shorter than the blocks say */
    bool keeps_indices;         /* otherwise the records are spelled, unless some may be missing */
} crn_open_options;

/* Checks the schema and the packageinfo, archetype cycles included, but not the records. `options` may be
 * NULL. Follow it with crn_package_close whatever happens. */
bool crn_package_open(crn_package *package, const crn_host *host, crn_span bytes,
                      const crn_open_options *options, cairn_error *error);
void crn_package_close(crn_package *package);

/* Checks every block's hash, every record, and that each reference has a target of the right type. */
bool crn_package_check(const crn_package *package, cairn_error *error);

uint32_t crn_package_search(const crn_package *package, uint32_t serial);

/* Each gives an index into `objects`, or CRN_NONE. A name is a given one or Type_serial. */
CRN_INLINE uint32_t crn_package_index(const crn_package *package, uint32_t serial) {
    if (!package->consecutive)
        return crn_package_search(package, serial);
    const uint32_t index = serial - package->objects[0].serial;
    return index < package->object_count ? index : CRN_NONE;
}

/* The highest serial if a file has to state it, because no object has it; else 0. */
uint32_t crn_package_stated_serial(const crn_package *package);

uint32_t crn_package_find(const crn_package *package, crn_span name);

/* The highest serial that a package's bytes declare, found without checking them; 0 if there is none. */
uint32_t crn_package_last_serial(crn_span bytes);

/* Whether some object was given the name that this type and serial make. */
bool crn_package_gives_name(const crn_package *package, const char *type, uint32_t serial);
/* Type_17, or Type__17 if `reserved`. */
void crn_put_serial_name(crn_buffer *out, const char *type, uint32_t serial, bool reserved);
/* For a printer that makes names by itself: puts Type__17 in the extras of each object that is called so
 * because another was given Type_17. The extras are then unfit to be written to a package. */
bool crn_package_spell_out_names(crn_package *package, cairn_error *error);

/* No two objects of a package get the same name, and crn_package_find leads back from it. */
void crn_put_object_name(crn_buffer *out, const crn_package *package, uint32_t index);
void crn_error_in_object(cairn_error *error, const crn_package *package, uint32_t index);

#endif
