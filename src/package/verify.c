/* Whether an image would load: the calls of verify.h. */
#include <cairn/verify.h>

#include <inttypes.h>

#include "base/error.h"
#include "base/text.h"
#include "package/encoding.h"
#include "package/image/package.h"
#include "package/image/schema_codec.h"
#include "reflect/schema/matching.h"
#include "reflect/types/closure.h"

/* Follow it with crn_package_close whatever happens. */
static bool open_named_package(crn_package *package, const cairn_image *image, const char *name,
                               cairn_error *error) {
    const crn_section *section = crn_image_need(image, name, error);
    *package = (crn_package){0};
    return section && crn_package_open(package, &image->host, section->bytes, NULL, error);
}

static bool verify_package(const cairn_image *image, const char *name, cairn_error *error) {
    crn_package package;
    const bool intact =
        open_named_package(&package, image, name, error) && crn_package_check(&package, error);
    crn_package_close(&package);
    if (!intact)
        crn_image_locate(image, name, error);
    return intact;
}

bool cairn_image_verify(const cairn_image *image, const char *package, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    if (package)
        return verify_package(image, package, error);
    for (size_t i = 0; i < crn_section_count(image); i++) {
        const crn_section *section = crn_section_at(image, i);
        if (section->kind == CRN_SECTION_PACKAGE && !verify_package(image, section->name, error))
            return false;
    }
    return true;
}

/* ---- Age ---- */

/* The distinct schemas of an image's packages. Levels mostly share one, however many there are. */
typedef struct schema_set {
    crn_dictionary seen;
    crn_buffer schemas; /* crn_schema * */
    crn_arena arena;
} schema_set;

static bool add_schema_of(schema_set *set, const crn_host *host, crn_span package, cairn_error *error) {
    crn_reader reader = crn_reader_of(package);
    const crn_span bytes = crn_take_string(&reader);
    if (crn_dictionary_get(&set->seen, bytes) != CRN_ABSENT)
        return true;
    crn_schema *schema = CRN_NEW(&set->arena, crn_schema, 1);
    crn_schema **place = schema ? CRN_PUSH(&set->schemas, crn_schema *) : NULL;
    if (!place)
        return crn_fail_memory(error);
    *place = schema;
    *schema = crn_schema_empty(&host->allocator);
    if (!crn_dictionary_put(&set->seen, bytes, 0))
        return crn_fail_memory(error);
    return crn_schema_decode(schema, bytes, host->limits.depth, error);
}

static schema_set empty_schema_set(const cairn_allocator *allocator) {
    return (schema_set){{.allocator = allocator}, {.allocator = allocator}, {.allocator = allocator}};
}

static size_t schema_count(const schema_set *set) {
    return CRN_LENGTH(&set->schemas, crn_schema *);
}

static void free_schema_set(schema_set *set) {
    for (size_t i = 0; i < schema_count(set); i++)
        crn_schema_free(CRN_ITEMS(&set->schemas, crn_schema *)[i]);
    crn_buffer_free(&set->schemas);
    crn_dictionary_free(&set->seen);
    crn_arena_free(&set->arena);
}

/* The highest version that any of the schemas gives to a type of `from`, or CRN_NONE if none has it. */
static uint32_t highest_version(const schema_set *set, const crn_schema *from, uint32_t type) {
    uint32_t highest = CRN_NONE;
    for (size_t i = 0; i < schema_count(set); i++) {
        const crn_schema *schema = CRN_ITEMS(&set->schemas, crn_schema *)[i];
        const uint32_t found = crn_type_counterpart(from, type, schema);
        if (found != CRN_NONE && (highest == CRN_NONE || schema->types[found].version > highest))
            highest = schema->types[found].version;
    }
    return highest;
}

/* The main package of `known` has every type that a load of one could meet. Of other packages, the game may
 * have made none yet. */
static bool verify_versions(const crn_schema *schema, const char *package, const schema_set *known,
                            cairn_error *error) {
    const bool is_main = strcmp(package, CAIRN_MAIN_PACKAGE) == 0;
    for (uint32_t i = 0; i < schema->type_count; i++) {
        const crn_type *type = &schema->types[i];
        const uint32_t highest = type->version ? highest_version(known, schema, i) : 0;
        if (highest == CRN_NONE ? !is_main : type->version > highest)
            return crn_fail(error, CAIRN_ERROR_TOO_NEW, "package \"%s\" has version %" PRIu32 " of %s",
                            package, type->version, type->name);
    }
    return true;
}

bool cairn_image_verify_age(const cairn_image *image, const cairn_image *current, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    if (image->info.revision > CAIRN_FORMAT_REVISION)
        return crn_fail(error, CAIRN_ERROR_TOO_NEW, "the file has revision %" PRIu32 " of the format",
                        image->info.revision);
    schema_set known = empty_schema_set(&image->host.allocator);
    schema_set found = empty_schema_set(&image->host.allocator);
    for (size_t i = 0; error->code == CAIRN_OK && i < crn_section_count(current); i++)
        if (crn_section_at(current, i)->kind == CRN_SECTION_PACKAGE)
            (void)add_schema_of(&known, &image->host, crn_section_at(current, i)->bytes, error);
    for (size_t i = 0; error->code == CAIRN_OK && i < crn_section_count(image); i++) {
        const crn_section *section = crn_section_at(image, i);
        const size_t before = schema_count(&found);
        if (section->kind != CRN_SECTION_PACKAGE ||
            !add_schema_of(&found, &image->host, section->bytes, error))
            continue;
        if (schema_count(&found) > before)
            (void)verify_versions(CRN_ITEMS(&found.schemas, crn_schema *)[before], section->name, &known,
                                  error);
    }
    free_schema_set(&known);
    free_schema_set(&found);
    return error->code == CAIRN_OK;
}

/* ---- Roots ---- */

/* NULL unless the root is a whole object of the package. */
static const crn_type *saved_type_of_root(const crn_package *package, uint32_t root) {
    const crn_ref ref = package->roots[root].ref;
    if (ref.kind != CRN_REF_LOCAL || ref.text.data)
        return NULL;
    return &package->schema->types[package->objects[crn_package_index(package, ref.target)].type];
}

/* A lone root whose name is implied loads a lone root of its type under any name. Plain JSON has no types. */
static bool takes_lone_root(const cairn_image *image, const crn_package *package, const crn_roots *roots) {
    if (crn_root_count(roots) != 1 || !crn_root_at(roots, 0)->name_is_implied || package->root_count != 1)
        return false;
    if (image->info.format == CAIRN_FORMAT_JSON && image->source.data)
        return image->game_version[0] != '\0';
    const crn_type *saved = saved_type_of_root(package, 0);
    const crn_class *type = saved ? crn_closure_find(roots->closure, crn_span_of(saved->name)) : NULL;
    return type && crn_is_a(type, crn_root_at(roots, 0)->type);
}

static bool shares_root_name(const crn_package *package, const crn_roots *roots) {
    for (size_t i = 0; i < crn_root_count(roots); i++)
        for (uint32_t saved = 0; saved < package->root_count; saved++)
            if (crn_answers_to(crn_root_at(roots, i)->name, crn_root_at(roots, i)->was,
                               package->roots[saved].name))
                return true;
    return false;
}

bool cairn_image_verify_roots(cairn_context *context, const cairn_image *image, cairn_root roots,
                              cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    crn_roots opened;
    crn_package package = {0};
    if (crn_roots_open(context, roots, CRN_NAMES_GIVEN, &opened, error) &&
        open_named_package(&package, image, NULL, error) && !shares_root_name(&package, &opened) &&
        !takes_lone_root(image, &package, &opened)) {
        crn_error_set(error, CAIRN_ERROR_NOT_FOUND,
                      "this is not a saved game: it has none of the game's roots");
        crn_error_in_file(error, image->file);
    }
    crn_package_close(&package);
    crn_buffer_free(&opened.list);
    return error->code == CAIRN_OK;
}

/* ---- Rehearsing ---- */

static cairn_type described_type_called(const cairn_context *context, const crn_type *saved) {
    for (size_t i = 0; saved && i < crn_class_count(context); i++) {
        const crn_class *type = crn_class_at(context, i);
        if (type->function && crn_answers_to(type->options.name, type->options.was, crn_span_of(saved->name)))
            return type->function;
    }
    return NULL;
}

static bool verify_imports(const cairn_context *context, const crn_package *package, cairn_error *error) {
    for (uint32_t i = 0; i < package->import_count; i++)
        if (!crn_datum_need(context, package->imports[i], error))
            return false;
    return true;
}

/* A refusal is how a load is undone. */
static bool end_rehearsal(void *has_passed, cairn_error *error) {
    *(bool *)has_passed = true;
    return cairn_refuse(error, "it was only a rehearsal");
}

static bool rehearse_package(cairn_context *context, const cairn_image *image, const char *name,
                             const crn_package *package, crn_arena *arena, cairn_error *error) {
    cairn_root *roots = CRN_NEW(arena, cairn_root, package->root_count);
    void **objects = CRN_NEW(arena, void *, package->root_count);
    if (!roots || !objects)
        return crn_fail_memory(error);
    size_t count = 0;
    for (uint32_t i = 0; i < package->root_count; i++) {
        const cairn_type type = described_type_called(context, saved_type_of_root(package, i));
        const char *root = crn_arena_text(arena, package->roots[i].name);
        if (!root)
            return crn_fail_memory(error);
        if (type)
            roots[count++] =
                cairn_root_of(root, type, (const void *)&objects[i], CAIRN_ROOT_IS_POINTER, false);
    }
    if (!count)
        return verify_imports(context, package, error);
    bool has_passed = false;
    const cairn_load_options options = {
        .package = name, .unknown = CAIRN_UNKNOWN_DROP, .validate = end_rehearsal, .user = &has_passed};
    (void)cairn_restore(context, image, cairn_roots(roots, count), &options, error);
    if (has_passed)
        crn_error_clear(error);
    return has_passed;
}

bool cairn_image_rehearse(cairn_context *context, const cairn_image *image, const char *package,
                          cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    crn_arena arena = {.allocator = &context->host.allocator};
    crn_package opened;
    const bool loads = open_named_package(&opened, image, package, error) &&
                       rehearse_package(context, image, package, &opened, &arena, error);
    crn_package_close(&opened);
    crn_arena_free(&arena);
    if (!loads)
        crn_error_in_file(error, image->file);
    return loads;
}
