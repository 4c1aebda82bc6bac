#include "package/image/package.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"
#include "package/image/schema_codec.h"
#include "package/image/spell_names.h"
#include "reflect/schema/path_syntax.h"

uint32_t crn_package_search(const crn_package *package, uint32_t serial) {
    const crn_object *objects = package->objects;
    uint32_t count = package->object_count;
    if (!count || serial < objects[0].serial || serial > objects[count - 1].serial)
        return CRN_NONE;
    if (package->by_serial)
        return package->by_serial[serial - objects[0].serial] - 1;
    uint32_t low = 0;
    for (; count > 1; count -= count / 2)
        low += objects[low + count / 2].serial <= serial ? count / 2 : 0;
    return objects[low].serial == serial ? low : CRN_NONE;
}

uint32_t crn_package_find(const crn_package *package, crn_span name) {
    const uint32_t given = (uint32_t)crn_dictionary_get(&package->by_name, name);
    const uint32_t index = given != CRN_NONE ? given : crn_package_index(package, crn_serial_of_name(name));
    if (given != CRN_NONE || index == CRN_NONE)
        return index;
    const crn_type *type = &package->schema->types[package->objects[index].type];
    return crn_name_fits_type(name, type->name, type->was) ? index : CRN_NONE;
}

static bool is_free_name(const crn_package *package, crn_span name) {
    return crn_is_object_name(name) && crn_dictionary_get(&package->by_name, name) == CRN_ABSENT;
}

bool crn_package_gives_name(const crn_package *package, const char *type, uint32_t serial) {
    char name[CAIRN_NAME_SIZE];
    const int size = package->by_name.count ? snprintf(name, sizeof name, "%s_%" PRIu32, type, serial) : 0;
    return size > 0 && size < CAIRN_NAME_SIZE &&
           crn_dictionary_get(&package->by_name, crn_span_of(name)) != CRN_ABSENT;
}

uint32_t crn_package_last_serial(crn_span bytes) {
    crn_reader whole = crn_reader_of(bytes);
    crn_take_string(&whole);
    crn_take(&whole, 8);
    crn_reader info = crn_reader_of(crn_take_string(&whole));
    for (size_t imports = crn_take_count(&info); imports; imports--)
        crn_take_string(&info);
    uint64_t last = 0;
    for (uint64_t left = crn_take_varint(&info); left && !info.failed; crn_take_varint(&info)) {
        last += crn_take_varint(&info);
        const uint64_t length = crn_take_varint(&info);
        last += length;
        left -= length < left ? length : left;
    }
    for (size_t extras = crn_take_count(&info); extras; extras--) {
        crn_take_varint(&info);
        crn_take_string(&info);
        crn_take_ref(&info);
    }
    for (size_t roots = crn_take_count(&info); roots; roots--) {
        crn_take_string(&info);
        crn_take_ref(&info);
    }
    for (size_t blocks = crn_take_count(&info); blocks; blocks--) {
        crn_take_varint(&info);
        crn_take_varint(&info);
        crn_take(&info, 8);
    }
    const uint64_t stated = crn_take_varint(&info);
    last = stated ? stated : last;
    return last <= CRN_LARGEST_SERIAL ? (uint32_t)last : 0;
}

static uint32_t serial_of_last_object(const crn_package *package) {
    return package->object_count ? package->objects[package->object_count - 1].serial : 0;
}

uint32_t crn_package_stated_serial(const crn_package *package) {
    return package->highest_serial > serial_of_last_object(package) ? package->highest_serial : 0;
}

void crn_put_object_name(crn_buffer *out, const crn_package *package, uint32_t index) {
    const crn_object object = package->objects[index];
    const char *type = package->schema->types[object.type].name;
    if (package->extras && package->extras[index].name.data)
        crn_put(out, package->extras[index].name.data, package->extras[index].name.size);
    else
        crn_put_serial_name(out, type, object.serial, crn_package_gives_name(package, type, object.serial));
}

void crn_put_serial_name(crn_buffer *out, const char *type, uint32_t serial, bool reserved) {
    crn_put_text(out, type);
    crn_put_text(out, reserved ? "__" : "_");
    crn_put_unsigned(out, serial);
}

bool crn_package_spell_out_names(crn_package *package, cairn_error *error) {
    crn_buffer name = {.allocator = &package->host->allocator};
    bool done = true;
    for (uint32_t i = 0; done && package->by_name.count && i < package->object_count; i++) {
        const crn_span given = package->extras[i].name;
        const uint32_t serial = crn_serial_of_name(given);
        const uint32_t other = serial ? crn_package_index(package, serial) : CRN_NONE;
        if (other == CRN_NONE || package->extras[other].name.data ||
            !crn_is_made_name(given, package->schema->types[package->objects[other].type].name, serial))
            continue;
        crn_buffer_clear(&name);
        crn_put_object_name(&name, package, other);
        const char *copy = name.failed ? NULL : crn_arena_text(&package->arena, crn_buffer_span(&name));
        package->extras[other].name = crn_span_of(copy);
        done = copy != NULL;
    }
    crn_buffer_free(&name);
    return done || crn_fail_memory(error);
}

void crn_error_in_object(cairn_error *error, const crn_package *package, uint32_t index) {
    crn_buffer name = {.allocator = &package->host->allocator};
    crn_put_object_name(&name, package, index);
    crn_error_prepend_path(error, "%s", crn_buffer_text(&name));
    crn_buffer_free(&name);
}

typedef struct opener {
    crn_package *package;
    crn_reader reader;
    cairn_error *error;
} opener;

static bool malformed_package(const opener *in, const char *part) {
    return crn_fail(in->error, CAIRN_ERROR_DAMAGED, "the packageinfo's list of %s is malformed", part);
}

static void *new_package_array(opener *in, uint64_t count, size_t size) {
    const uint64_t limit = in->package->host->limits.memory_bytes;
    if (count >= CRN_LARGEST_SERIAL || count * size > limit) {
        crn_error_set(in->error, CAIRN_ERROR_LIMIT,
                      "the package needs more than the %" PRIu64 " bytes of memory allowed", limit);
        return NULL;
    }
    void *items = crn_arena_array(&in->package->arena, (size_t)count, size);
    if (!items)
        (void)crn_fail_memory(in->error);
    return items;
}

static bool take_imports(opener *in) {
    crn_package *package = in->package;
    const size_t count = crn_take_count(&in->reader);
    package->imports = new_package_array(in, count, sizeof(crn_span));
    if (!package->imports)
        return false;
    package->import_count = (uint32_t)count;
    crn_dictionary seen = {.allocator = &package->host->allocator};
    bool valid = count < 2 || crn_dictionary_reserve(&seen, count) || crn_fail_memory(in->error);
    for (size_t i = 0; valid && i < count; i++) {
        const crn_span name = package->imports[i] = crn_take_string(&in->reader);
        const uint8_t *colon = name.data ? memchr(name.data, ':', name.size) : NULL;
        const size_t before = colon ? (size_t)(colon - name.data) : 0;
        valid = (colon && crn_is_short_name((crn_span){name.data, before}) &&
                 crn_is_identifier((crn_span){colon + 1, name.size - before - 1}) &&
                 crn_dictionary_get(&seen, name) == CRN_ABSENT) ||
                malformed_package(in, "imports");
        if (valid && count > 1)
            crn_dictionary_put(&seen, name, i);
    }
    crn_dictionary_free(&seen);
    return valid;
}

static bool index_serials(opener *in) {
    crn_package *package = in->package;
    if (!package->object_count)
        return true;
    const uint32_t first = package->objects[0].serial;
    const uint32_t span = package->objects[package->object_count - 1].serial - first + 1;
    package->consecutive = span == package->object_count;
    if (package->consecutive || span / 4 > package->object_count)
        return true;
    package->by_serial = new_package_array(in, span, sizeof(uint32_t));
    for (uint32_t i = 0; package->by_serial && i < package->object_count; i++)
        package->by_serial[package->objects[i].serial - first] = i + 1;
    return package->by_serial != NULL;
}

/* Objects come in runs of one type with consecutive serials. */
static bool take_object_runs(opener *in, uint64_t most) {
    crn_package *package = in->package;
    const uint64_t count = crn_take_varint(&in->reader);
    if (count > most)
        return malformed_package(in, "objects");
    package->objects = new_package_array(in, count, sizeof(crn_object));
    if (!package->objects)
        return false;
    package->object_count = (uint32_t)count;
    uint64_t next = 1;
    for (uint32_t filled = 0; filled < count;) {
        const uint64_t first = crn_take_index(&in->reader, &next, (uint64_t)CRN_LARGEST_SERIAL + 1);
        const uint64_t length = crn_take_varint(&in->reader);
        const uint64_t type = crn_take_varint(&in->reader);
        if (in->reader.failed || !length || length > count - filled ||
            length - 1 > CRN_LARGEST_SERIAL - first || type >= package->schema->type_count)
            return malformed_package(in, "objects");
        crn_object *const objects = package->objects + filled;
        for (uint32_t i = 0; i < (uint32_t)length; i++)
            objects[i] = (crn_object){(uint32_t)first + i, (uint32_t)type};
        filled += (uint32_t)length;
        next = first + length;
    }
    return index_serials(in);
}

static bool has_target(const crn_package *package, crn_ref ref) {
    if (ref.kind == CRN_REF_LOCAL)
        return crn_package_index(package, ref.target) != CRN_NONE;
    return ref.kind != CRN_REF_IMPORT || ref.target < package->import_count;
}

static bool take_object_extras(opener *in) {
    crn_package *package = in->package;
    const size_t count = crn_take_count(&in->reader);
    if (count && !(package->extras = new_package_array(in, package->object_count, sizeof(crn_extras))))
        return false;
    uint64_t next = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t index = (size_t)crn_take_index(&in->reader, &next, package->object_count);
        const crn_span name = crn_take_string(&in->reader);
        const crn_ref archetype = crn_take_ref(&in->reader);
        if (in->reader.failed || archetype.text.data || !has_target(package, archetype))
            return malformed_package(in, "archetypes");
        if (name.data && !is_free_name(package, name))
            return crn_fail(in->error, CAIRN_ERROR_DAMAGED,
                            "the object name \"%.*s\" is invalid or used twice", CRN_SHOW(name));
        if (name.data && !crn_dictionary_put(&package->by_name, name, index))
            return crn_fail_memory(in->error);
        package->extras[index] = (crn_extras){name, archetype};
        package->has_local_archetypes |= archetype.kind == CRN_REF_LOCAL;
    }
    return true;
}

static bool check_archetypes(opener *in) {
    const crn_package *package = in->package;
    if (!package->has_local_archetypes)
        return true;
    /* Each object is stamped by the first chain that passes it, so all chains together take linear time. */
    uint32_t *stamps = new_package_array(in, package->object_count, sizeof(uint32_t));
    for (uint32_t start = 0; stamps && start < package->object_count; start++) {
        for (uint32_t at = start; !stamps[at] && package->extras[at].archetype.kind == CRN_REF_LOCAL;) {
            stamps[at] = start + 1;
            const uint32_t parent = crn_package_index(package, package->extras[at].archetype.target);
            if (stamps[parent] == start + 1 || package->objects[parent].type != package->objects[at].type) {
                crn_error_set(in->error, CAIRN_ERROR_TYPE, "%s",
                              stamps[parent] == start + 1 ? "its archetypes form a cycle"
                                                          : "its archetype has another type");
                crn_error_in_object(in->error, package, at);
                return false;
            }
            at = parent;
        }
    }
    return stamps != NULL;
}

static bool take_roots(opener *in) {
    crn_package *package = in->package;
    const size_t count = crn_take_count(&in->reader);
    package->roots = new_package_array(in, count, sizeof(crn_root));
    if (!package->roots)
        return false;
    package->root_count = (uint32_t)count;
    crn_dictionary seen = {.allocator = &package->host->allocator};
    bool valid = count < 2 || crn_dictionary_reserve(&seen, count) || crn_fail_memory(in->error);
    for (size_t i = 0; valid && i < count; i++) {
        crn_root *root = &package->roots[i];
        root->name = crn_take_string(&in->reader);
        root->ref = crn_take_ref(&in->reader);
        valid = (crn_is_short_name(root->name) && root->ref.kind != CRN_REF_SENTINEL &&
                 has_target(package, root->ref) && crn_dictionary_get(&seen, root->name) == CRN_ABSENT) ||
                malformed_package(in, "roots");
        if (valid && count > 1)
            crn_dictionary_put(&seen, root->name, i);
    }
    crn_dictionary_free(&seen);
    return valid;
}

static bool take_block_table(opener *in, bool allow_missing) {
    crn_package *package = in->package;
    const size_t count = crn_take_count(&in->reader);
    package->blocks = new_package_array(in, count, sizeof(crn_block));
    if (!package->blocks)
        return false;
    package->block_count = (uint32_t)count;
    uint64_t records_left = package->object_count;
    uint64_t bytes_left = allow_missing ? SIZE_MAX / 2 : package->records.size;
    for (size_t i = 0; i < count; i++) {
        const uint64_t records = crn_take_varint(&in->reader);
        const uint64_t size = crn_take_varint(&in->reader);
        if (!records || records > records_left || size > bytes_left)
            return malformed_package(in, "blocks");
        package->blocks[i] = (crn_block){(uint32_t)records, (size_t)size, crn_take_little(&in->reader, 8)};
        records_left -= records;
        bytes_left -= size;
    }
    if (in->reader.failed || records_left || (bytes_left && !allow_missing))
        return malformed_package(in, "blocks");
    return true;
}

static bool take_highest_serial(opener *in) {
    crn_package *package = in->package;
    package->highest_serial = serial_of_last_object(package);
    if (!crn_left(&in->reader))
        return true;
    const uint64_t stated = crn_take_varint(&in->reader);
    if (stated ? stated <= package->highest_serial || stated > CRN_LARGEST_SERIAL : !crn_left(&in->reader))
        return crn_fail(in->error, CAIRN_ERROR_DAMAGED, "the packageinfo's highest serial is malformed");
    if (stated)
        package->highest_serial = (uint32_t)stated;
    return true;
}

static bool take_name_table(opener *in) {
    if (!crn_left(&in->reader))
        return true;
    const size_t count = crn_take_count(&in->reader);
    crn_span *names = new_package_array(in, count, sizeof *names);
    if (!names)
        return false;
    bool valid = count > 0;
    for (size_t i = 0; valid && i < count; i++) {
        names[i] = crn_take_string(&in->reader);
        valid = names[i].data != NULL;
    }
    if (!valid || crn_left(&in->reader))
        return malformed_package(in, "names");
    in->package->names = (crn_name_table){names, (uint32_t)count};
    in->package->stored_names = in->package->names;
    return true;
}

/* Takes the hash that follows a part, and compares it with the part's own. */
static bool check_part(crn_reader *reader, crn_span part, uint64_t hash, const char *name,
                       cairn_error *error) {
    const uint64_t stored = crn_take_little(reader, 8);
    return (!reader->failed && part.data && crn_hash_matches(hash, stored)) ||
           crn_fail(error, CAIRN_ERROR_DAMAGED, "the %s is damaged", name);
}

bool crn_package_open(crn_package *package, const crn_host *host, crn_span bytes,
                      const crn_open_options *options, cairn_error *error) {
    const crn_open_options given = options ? *options : (crn_open_options){0};
    *package = (crn_package){.host = host,
                             .spelled = {.allocator = &host->allocator},
                             .by_name = {.allocator = &host->allocator},
                             .decoded = crn_schema_empty(&host->allocator),
                             .arena = {.allocator = &host->allocator}};
    crn_reader whole = crn_reader_of(bytes);
    const crn_span schema = package->schema_bytes = crn_take_string(&whole);
    const bool known = given.known && crn_span_equal(given.known_bytes, schema);
    if (!check_part(&whole, schema, known && given.known_hash ? given.known_hash : crn_hash(schema), "schema",
                    error))
        return false;
    const crn_span info = crn_take_string(&whole);
    if (!check_part(&whole, info, crn_hash(info), "packageinfo", error))
        return false;
    package->records = (crn_span){whole.at, crn_left(&whole)};
    package->stored_records = package->records;
    package->schema = known ? given.known : &package->decoded;
    if (!known && !crn_schema_decode(&package->decoded, package->schema_bytes, host->limits.depth, error))
        return false;
    opener in = {package, crn_reader_of(info), error};
    /* A record takes at least a byte, and a block's entry of at least 10 bytes covers at most 4096. */
    const uint64_t most = given.allow_missing_records ? (uint64_t)info.size * 410 : package->records.size;
    return take_imports(&in) && take_object_runs(&in, most) && take_object_extras(&in) &&
           check_archetypes(&in) && take_roots(&in) && take_block_table(&in, given.allow_missing_records) &&
           take_highest_serial(&in) && take_name_table(&in) &&
           (given.keeps_indices || given.allow_missing_records || crn_spell_package(package, error));
}

void crn_package_close(crn_package *package) {
    crn_buffer_free(&package->spelled);
    crn_dictionary_free(&package->by_name);
    if (package->schema == &package->decoded)
        crn_schema_free(&package->decoded);
    crn_arena_free(&package->arena);
}

/* Only its spelling, which is all that can be known of a path into an import. */
static bool check_path(const opener *in, crn_ref ref) {
    return ref.kind == CRN_REF_SENTINEL ||
           crn_path_check_steps(ref.text, &in->package->host->allocator, in->error);
}

static bool check_reference(void *user, const crn_shape *shape, crn_ref ref) {
    const opener *in = user;
    const crn_package *package = in->package;
    if (!has_target(package, ref))
        return crn_fail(in->error, CAIRN_ERROR_POINTER,
                        "it refers to an object that the package does not declare");
    if (ref.text.data)
        return check_path(in, ref);
    if (ref.kind != CRN_REF_LOCAL || shape->kind == CRN_DYNAMIC)
        return true;
    const crn_type *types = package->schema->types;
    const uint32_t type = package->objects[crn_package_index(package, ref.target)].type;
    return crn_schema_is_a(package->schema, type, shape->detail) ||
           crn_fail(in->error, CAIRN_ERROR_TYPE, "a reference to a %s points at a %s",
                    types[shape->detail].name, types[type].name);
}

bool crn_package_check(const crn_package *package, cairn_error *error) {
    crn_package view = *package;
    opener in = {.package = &view, .error = error};
    crn_skipper skipper = {.schema = package->schema,
                           .depth_left = package->host->limits.depth,
                           .see_ref = check_reference,
                           .user = &in,
                           .strict = &package->host->allocator};
    crn_reader rest = crn_reader_of(package->records);
    uint32_t index = 0;
    for (const crn_block *block = package->blocks; block != package->blocks + package->block_count; block++) {
        const crn_span bytes = {crn_take(&rest, block->size), block->size};
        crn_reader reader = crn_reader_of(bytes);
        bool valid = (bytes.data && crn_hash_matches(crn_hash(bytes), block->hash)) ||
                     crn_fail(error, CAIRN_ERROR_DAMAGED,
                              "the block of %" PRIu32 " records from here is damaged", block->count);
        for (uint32_t left = block->count; valid && left; left--) {
            valid =
                crn_skip_struct(&skipper, &reader, &package->schema->types[package->objects[index].type]) &&
                (left > 1 || !crn_left(&reader));
            index += valid;
        }
        if (valid)
            continue;
        if (!crn_skipper_explain(&skipper, error))
            crn_error_set(error, CAIRN_ERROR_DAMAGED, "its record is malformed");
        crn_error_in_object(error, package, index);
        return false;
    }
    for (const crn_root *root = package->roots; root != package->roots + package->root_count; root++) {
        if (!check_path(&in, root->ref)) {
            crn_error_prepend_path(error, "%.*s", CRN_SHOW(root->name));
            return false;
        }
    }
    return true;
}
