/* The envelope of a file that Cairn wrote. */
#include "package/json/json.h"

#include <inttypes.h>

#include "package/json/checksum.h"
#include "package/json/reader.h"

#ifdef CAIRN_WITH_JANSSON

typedef struct json_file_reader {
    cairn_image *image;
    const crn_input *input;
    crn_json_reader scalars; /* for what is outside any package */
} json_file_reader;

static bool read_imports(crn_json_reader *reader) {
    const json_t *imports = json_object_get(reader->package, "imports");
    for (size_t i = 0; i < json_array_size(imports); i++) {
        const json_t *name = json_array_get(imports, i);
        if (!json_is_string(name))
            return crn_json_wrong(reader, name, "a name in \"imports\"");
        crn_writer_import(&reader->writer, crn_json_text(name));
    }
    return true;
}

static bool read_highest_serial(crn_json_reader *reader) {
    const json_t *node = json_object_get(reader->package, "highestSerial");
    uint32_t highest = 0;
    if (node && !crn_json_read_unsigned(reader, node, &highest))
        return crn_json_failed_in(reader, "highestSerial");
    if (highest > CRN_LARGEST_SERIAL)
        return crn_fail(reader->error, CAIRN_ERROR_RANGE, "\"highestSerial\" is above any serial");
    crn_writer_raise_serial(&reader->writer, highest);
    return true;
}

static bool read_root(crn_json_reader *reader, const char *name, json_t *node, bool is_dynamic) {
    crn_ref ref;
    if (!crn_is_short_name(crn_span_of(name)))
        return crn_fail(reader->error, CAIRN_ERROR_SYNTAX,
                        "a root's name must be an identifier of under %d bytes", CAIRN_NAME_SIZE);
    if (!(is_dynamic ? crn_json_add_object(reader, node, reader->builtins.value, &ref)
                     : crn_json_read_ref(reader, node, CRN_NONE, &ref)))
        return false;
    crn_writer_add_root(&reader->writer, crn_span_of(name), ref);
    return true;
}

static bool read_roots(crn_json_reader *reader) {
    const json_t *names = json_object_get(reader->package, "dynamic");
    crn_dictionary dynamic = {.allocator = &reader->host->allocator};
    bool done = json_is_object(reader->roots) ||
                crn_json_wrong(reader, reader->roots, "an object of modules or roots");
    for (size_t i = 0; done && i < json_array_size(names); i++)
        done = crn_dictionary_put(&dynamic, crn_json_text(json_array_get(names, i)), i) ||
               crn_fail_memory(reader->error);
    for (void *member = json_object_iter(reader->roots); done && member;
         member = json_object_iter_next(reader->roots, member)) {
        const char *name = json_object_iter_key(member);
        done = read_root(reader, name, json_object_iter_value(member),
                         crn_dictionary_get(&dynamic, crn_span_of(name)) != CRN_ABSENT);
        if (!done)
            crn_error_prepend_path(reader->error, "%s", name);
    }
    crn_dictionary_free(&dynamic);
    return done;
}

static bool read_objects(crn_json_reader *reader) {
    const json_t *objects = json_object_get(reader->package, "objects");
    if (objects && !json_is_array(objects))
        return crn_json_wrong(reader, objects, "an array of \"objects\"");
    for (size_t i = 0; i < json_array_size(objects); i++) {
        crn_ref ref;
        if (!crn_json_read_ref(reader, json_array_get(objects, i), CRN_NONE, &ref)) {
            crn_error_prepend_path(reader->error, "objects[%zu]", i);
            return false;
        }
    }
    return true;
}

/* Whether the section is wanted. Fails only by setting the error. */
static bool is_package_wanted(const json_file_reader *file, const char *name) {
    if (crn_image_find(file->image, crn_span_of(name)))
        return crn_fail(file->scalars.error, CAIRN_ERROR_SYNTAX, "there are two sections called \"%s\"",
                        name);
    return !file->input->only || strcmp(file->input->only, name) == 0;
}

static bool read_package(json_file_reader *file, const char *name, json_t *package, json_t *roots) {
    cairn_error *error = file->scalars.error;
    if (!is_package_wanted(file, name))
        return error->code == CAIRN_OK;
    crn_schema schema = crn_schema_empty(&file->image->host.allocator);
    crn_json_reader reader;
    crn_json_reader_init(&reader, file->scalars.tree, &file->image->host, error);
    reader.work_left = file->scalars.work_left;
    reader.package = package;
    reader.roots = roots;
    const bool done = crn_json_read_schema(&reader, package, &schema) && read_imports(&reader) &&
                      read_highest_serial(&reader) && read_roots(&reader) && read_objects(&reader) &&
                      crn_json_finish_package(&reader, file->image, crn_span_of(name));
    if (!done && strcmp(name, CAIRN_MAIN_PACKAGE) != 0)
        crn_error_prepend_path(error, error->path[0] ? "%s:" : "%s", name);
    file->scalars.work_left = reader.work_left;
    crn_json_reader_free(&reader);
    crn_schema_free(&schema);
    return done;
}

static bool read_json_section(json_file_reader *file, const char *name, const json_t *node) {
    crn_json_reader *reader = &file->scalars;
    uint32_t kind;
    crn_span content;
    if (!is_package_wanted(file, name))
        return reader->error->code == CAIRN_OK;
    if (!crn_json_read_unsigned(reader, json_object_get(node, "kind"), &kind) ||
        !crn_json_read_text(reader, json_object_get(node, "content"), &content))
        return false;
    if (kind == CRN_SECTION_PACKAGE)
        return crn_fail(reader->error, CAIRN_ERROR_TYPE, "a package belongs in \"packages\"");
    if (crn_is_known_section(kind))
        return crn_fail(reader->error, CAIRN_ERROR_TYPE,
                        "kind %" PRIu32 " is for the binary container's own use", kind);
    crn_blob *blob = crn_blob_create(&reader->host->allocator, content.size);
    if (!blob)
        return crn_fail_memory(reader->error);
    if (content.size)
        memcpy(crn_blob_bytes(blob), content.data, content.size);
    content.data = crn_blob_bytes(blob);
    const bool done =
        crn_image_put(file->image, crn_span_of(name), kind, content, blob, reader->error) != NULL;
    crn_blob_release(blob);
    return done;
}

static bool read_label(json_file_reader *file, const json_t *top, const char *key,
                       char label[CRN_LABEL_SIZE]) {
    json_t *node = json_object_get(top, key);
    crn_span text;
    if (!node || (crn_json_read_text(&file->scalars, node, &text) &&
                  crn_image_set_label(label, text, file->scalars.error)))
        return true;
    crn_error_prepend_path(file->scalars.error, "%s", key);
    return false;
}

static bool read_head(json_file_reader *file, const json_t *top) {
    cairn_image *image = file->image;
    cairn_error *error = file->scalars.error;
    uint32_t revision;
    if (!crn_json_read_unsigned(&file->scalars, json_object_get(top, "$cairn"), &revision)) {
        crn_error_prepend_path(error, "$cairn");
        return false;
    }
    if (!crn_image_set_revision(image, revision, revision, error))
        return false;
    const json_t *version = json_object_get(top, "version");
    if (!version || json_is_null(version))
        return crn_fail(error, CAIRN_ERROR_SYNTAX, "the save has no \"version\"");
    return read_label(file, top, "version", image->game_version) &&
           read_label(file, top, "game", image->game);
}

static bool read_envelope(json_file_reader *file, const json_t *top) {
    json_t *metadata = json_object_get(top, CAIRN_METADATA_PACKAGE);
    json_t *modules = json_object_get(top, "modules");
    json_t *packages = json_object_get(top, "packages");
    json_t *sections = json_object_get(top, "sections");
    const char *name;
    json_t *member;
    if (!read_head(file, top) || (metadata && !read_package(file, CAIRN_METADATA_PACKAGE, metadata,
                                                            json_object_get(metadata, "roots"))))
        return false;
    if (json_object_size(modules) && !json_object_get(packages, CAIRN_MAIN_PACKAGE))
        return crn_fail(file->scalars.error, CAIRN_ERROR_SYNTAX,
                        "the modules' types, in packages.main, are missing");
    json_object_foreach(packages, name, member) {
        if (!read_package(file, name, member,
                          strcmp(name, CAIRN_MAIN_PACKAGE) == 0 ? modules : json_object_get(member, "roots")))
            return false;
    }
    json_object_foreach(sections, name, member) {
        if (!read_json_section(file, name, member)) {
            crn_error_prepend_path(file->scalars.error, "sections.%s", name);
            return false;
        }
    }
    return true;
}

static bool report_json_edit(cairn_image *image, const crn_input *input, crn_json_checksum found,
                             cairn_error *error) {
    cairn_error warning;
    cairn_error *report = input->options->refuse_edited ? error : crn_error_clear(&warning);
    image->info.edited = true;
    crn_error_set(report, CAIRN_ERROR_DAMAGED, "the file was edited or damaged: %s",
                  found == CRN_CHECKSUM_FAILS ? "its closing checksum does not match"
                                              : "it does not end with its \"" CRN_JSON_CHECKSUM_KEY "\"");
    if (report == error)
        return false;
    crn_error_in_file(&warning, image->file);
    crn_warn(&image->host, &warning);
    return true;
}

static bool check_json_checksum(cairn_image *image, const crn_input *input, cairn_error *error) {
    if (input->only && strcmp(input->only, CAIRN_METADATA_PACKAGE) == 0)
        return true; /* the rest may not have been read */
    const crn_json_checksum found = crn_json_test_checksum(input->bytes);
    const bool needs_none = image->info.revision < CRN_FIRST_REVISION_WITH_JSON_CHECKSUM;
    if (found == CRN_CHECKSUM_HOLDS || (found == CRN_CHECKSUM_MISSING && needs_none))
        return true;
    return report_json_edit(image, input, found, error);
}

/* A revision or a size that is too great may be damage like any other. */
static void doubt_json_refusal(cairn_image *image, const crn_input *input, cairn_error *error) {
    if (input->options->refuse_edited &&
        (error->code == CAIRN_ERROR_TOO_NEW || error->code == CAIRN_ERROR_LIMIT) &&
        crn_json_test_checksum(input->bytes) == CRN_CHECKSUM_FAILS)
        (void)report_json_edit(image, input, CRN_CHECKSUM_FAILS, crn_error_clear(error));
}

static bool has_lost_its_mark(const json_t *top) {
    return json_object_get(top, CRN_JSON_CHECKSUM_KEY) && json_object_get(top, "modules") &&
           json_object_get(top, "packages");
}

bool crn_json_read(cairn_image *image, crn_input *input, cairn_error *error) {
    crn_json_tree tree;
    image->info.format = CAIRN_FORMAT_JSON;
    bool done = crn_json_parse(&tree, &image->host, input, error);
    if (done && json_object_get(tree.root, "$cairn")) {
        json_file_reader file = {.image = image, .input = input};
        crn_json_reader_init(&file.scalars, &tree, &image->host, error);
        done = read_envelope(&file, tree.root) && check_json_checksum(image, input, error);
        crn_json_reader_free(&file.scalars);
    } else if (done && has_lost_its_mark(tree.root)) {
        done = crn_fail(error, CAIRN_ERROR_DAMAGED,
                        "the file has the keys of Cairn's own JSON, but no \"$cairn\"");
    } else if (done) {
        done = crn_json_import(image, input, &tree, error);
    }
    doubt_json_refusal(image, input, error);
    json_decref(tree.root);
    return done;
}

#endif
