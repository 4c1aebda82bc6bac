/* JSON that Cairn did not write: an envelope of modules, or any other document as the root `data`. */
#include "package/json/infer_schema.h"

#include "base/text.h"

#ifdef CAIRN_WITH_JANSSON

#define DOCUMENT_ROOT "data"
#define LEFTOVER_ROOT "envelope" /* holds the envelope's keys that mean nothing to Cairn */
#define METADATA_TYPE "SlotMetadata"

typedef struct imported_module {
    const char *name;
    json_t *state;
    uint32_t type; /* CRN_NONE for a null pointer */
} imported_module;

typedef struct importer {
    cairn_image *image;
    const crn_input *input;
    crn_json_reader reader;
    crn_json_inference inference;
    crn_buffer modules;
    crn_dictionary names;
    bool has_lone_module;
} importer;

static const char *type_of_imported_root(const importer *in, const char *name) {
    return in->input->type_of_root ? in->input->type_of_root(in->input->user, crn_span_of(name)) : NULL;
}

/* A described global is a struct whose one property is `value`, and JSON has just that value. */
static bool wrap_global(importer *in, const crn_type *type, json_t **state) {
    if (type->field_count != 1 || strcmp(type->fields[0].name, "value") != 0 ||
        strcmp(type->name, CRN_VALUE_TYPE) == 0 || json_object_get(*state, "value"))
        return true;
    *state = crn_json_keep(&in->reader, json_pack("{sO}", "value", *state));
    return *state != NULL;
}

static bool add_module(importer *in, const char *key, json_t *state) {
    const crn_schema *game = in->inference.game;
    imported_module added = {crn_json_make_name(&in->reader.arena, key, &in->names), state, CRN_NONE};
    if (!added.name || !crn_dictionary_put(&in->names, crn_span_of(added.name), 0))
        return crn_fail_memory(in->reader.error);
    const char *wanted = type_of_imported_root(in, added.name);
    /* A lone root whose name is implied loads a lone module of any name, as it does a document. */
    wanted = !wanted && in->has_lone_module ? type_of_imported_root(in, DOCUMENT_ROOT) : wanted;
    const uint32_t type = crn_schema_find_type(game, crn_span_of(wanted));
    const bool is_typed = type != CRN_NONE && strcmp(game->types[type].name, CRN_VALUE_TYPE) != 0;
    if (!is_typed || !json_is_null(state))
        if ((is_typed && !wrap_global(in, &game->types[type], &added.state)) ||
            !crn_json_infer_root(&in->inference, &added.state, type, &added.type))
            return false;
    crn_put(&in->modules, &added, sizeof added);
    return !in->modules.failed || crn_fail_memory(in->reader.error);
}

static bool is_label(const json_t *node) {
    return json_is_string(node) || json_is_integer(node);
}

static bool is_understood(const char *key, const json_t *node) {
    if (strcmp(key, "timestamp") == 0)
        return json_is_string(node);
    if (strcmp(key, "gameTime") == 0)
        return json_is_integer(node);
    return strcmp(key, "modules") == 0 || strcmp(key, "version") == 0 ||
           (strcmp(key, "game") == 0 && is_label(node));
}

static void warn_of_leftover(const importer *in, const char *key, const json_t *node) {
    cairn_error warning;
    crn_json_expected(in->reader.tree, node, strcmp(key, "gameTime") == 0 ? "a number" : "a string",
                      crn_error_clear(&warning));
    crn_error_append_reason(&warning, "; it is kept in the module \"" LEFTOVER_ROOT "\"");
    crn_error_prepend_path(&warning, "%s", key);
    crn_error_in_file(&warning, in->image->file);
    crn_warn(in->reader.host, &warning);
}

static bool add_envelope(importer *in, json_t *top) {
    const char *key;
    json_t *member;
    json_t *modules = json_object_get(top, "modules");
    in->has_lone_module = json_object_size(modules) == 1;
    json_object_foreach(modules, key, member) {
        if (!add_module(in, key, member)) {
            crn_json_failed_in(&in->reader, key);
            crn_error_prepend_path(in->reader.error, "modules");
            return false;
        }
    }
    in->has_lone_module = false;
    json_t *leftovers = crn_json_keep(&in->reader, json_object());
    if (!leftovers)
        return false;
    json_object_foreach(top, key, member) {
        if (is_understood(key, member))
            continue;
        if (crn_has_word("game timestamp gameTime", crn_span_of(key)) && !json_is_null(member))
            warn_of_leftover(in, key, member);
        if (json_object_set(leftovers, key, member) != 0)
            return crn_fail_memory(in->reader.error);
    }
    return !json_object_size(leftovers) || add_module(in, LEFTOVER_ROOT, leftovers);
}

static bool add_document(importer *in, json_t *top) {
    const char *wanted = type_of_imported_root(in, DOCUMENT_ROOT);
    const bool has_modules = json_is_object(json_object_get(top, "modules"));
    if (in->input->type_of_root && (!wanted || (has_modules && strcmp(wanted, CRN_VALUE_TYPE) != 0)))
        return crn_fail(in->reader.error, CAIRN_ERROR_SYNTAX, "the save has no %s",
                        has_modules                                 ? "\"version\""
                        : is_label(json_object_get(top, "version")) ? "object of \"modules\""
                                                                    : "\"version\" and no \"modules\"");
    if (add_module(in, DOCUMENT_ROOT, top))
        return true;
    crn_error_prepend_path(in->reader.error, DOCUMENT_ROOT);
    return false;
}

/* A dynamic value is an object even when it is null. */
static bool add_root_object(crn_json_reader *reader, const imported_module *root, crn_ref *ref) {
    return root->type == CRN_IMPORTED_VALUE ? crn_json_add_object(reader, root->state, root->type, ref)
                                            : crn_json_read_ref(reader, root->state, root->type, ref);
}

/* Modules that were serialized one by one each number their objects from the start. */
static bool read_all_marks(crn_json_reader *reader, json_t *top, bool is_envelope) {
    json_t *modules = is_envelope ? json_object_get(top, "modules") : NULL;
    for (void *at = json_object_iter(modules); at; at = json_object_iter_next(modules, at))
        if (!crn_json_read_marks(reader, json_object_iter_value(at)))
            return false;
    return crn_json_read_marks(reader, top);
}

static bool build_main(importer *in) {
    if (!crn_json_infer_referred(&in->inference) || !crn_json_infer_finish(&in->inference))
        return false;
    for (size_t i = 0; i < CRN_LENGTH(&in->modules, imported_module); i++) {
        const imported_module *added = CRN_ITEMS(&in->modules, imported_module) + i;
        crn_ref ref = {CRN_REF_NULL, 0, {NULL, 0}};
        if (added->type != CRN_NONE && !add_root_object(&in->reader, added, &ref))
            return false;
        crn_writer_add_root(&in->reader.writer, crn_span_of(added->name), ref);
    }
    return crn_json_finish_package(&in->reader, in->image, crn_span_of(CAIRN_MAIN_PACKAGE));
}

static bool import_main(cairn_image *image, const crn_input *input, const crn_json_tree *tree,
                        bool is_envelope, cairn_error *error) {
    const crn_schema *game =
        input->type_of_root && input->game_types ? input->game_types(input->user, error) : NULL;
    if (error->code != CAIRN_OK)
        return false;
    const cairn_allocator *allocator = &image->host.allocator;
    importer in = {.image = image,
                   .input = input,
                   .modules = {.allocator = allocator},
                   .names = {.allocator = allocator}};
    crn_json_reader_init(&in.reader, tree, &image->host, error);
    const bool done = crn_json_infer_start(&in.inference, &in.reader, game) &&
                      (!game || read_all_marks(&in.reader, tree->root, is_envelope)) &&
                      (is_envelope ? add_envelope(&in, tree->root) : add_document(&in, tree->root)) &&
                      build_main(&in);
    crn_json_infer_free(&in.inference);
    crn_json_reader_free(&in.reader);
    crn_buffer_free(&in.modules);
    crn_dictionary_free(&in.names);
    return done;
}

static bool build_metadata(crn_json_reader *reader, cairn_image *image, json_t *state) {
    crn_shape shapes[] = {{.kind = CRN_STRING, .detail = CRN_NONE}, {.kind = CRN_F64, .detail = CRN_NONE}};
    crn_field fields[] = {{.name = "timestamp", .shape = &shapes[0]},
                          {.name = "game_time", .shape = &shapes[1]}};
    crn_type type = {
        .name = METADATA_TYPE, .base = CRN_NONE, .field_count = CRN_COUNT(fields), .fields = fields};
    crn_schema schema = {.arena = {.allocator = &image->host.allocator}, .type_count = 1, .types = &type};
    crn_ref ref;
    reader->schema = &schema;
    reader->builtins = CRN_JSON_NO_BUILTINS;
    bool done = crn_schema_finish(&schema, image->host.limits.depth, reader->error) &&
                crn_json_add_object(reader, state, 0, &ref);
    if (done)
        crn_writer_add_root(&reader->writer, crn_span_of("metadata"), ref);
    done = done && crn_json_finish_package(reader, image, crn_span_of(CAIRN_METADATA_PACKAGE));
    reader->schema = NULL;
    crn_schema_free(&schema);
    return done;
}

static bool import_metadata(cairn_image *image, const crn_json_tree *tree, cairn_error *error) {
    json_t *timestamp = json_object_get(tree->root, "timestamp");
    json_t *game_time = json_object_get(tree->root, "gameTime");
    json_t *state =
        json_pack("{sO*sO*}", "timestamp", is_understood("timestamp", timestamp) ? timestamp : NULL,
                  "game_time", is_understood("gameTime", game_time) ? game_time : NULL);
    crn_json_reader reader;
    crn_json_reader_init(&reader, tree, &image->host, error);
    const bool done = state ? build_metadata(&reader, image, state) : crn_fail_memory(error);
    crn_json_reader_free(&reader);
    json_decref(state);
    return done;
}

static bool import_label(const crn_json_tree *tree, const char *key, char label[CRN_LABEL_SIZE],
                         cairn_error *error) {
    const json_t *node = json_object_get(tree->root, key);
    return crn_image_set_label(
        label, json_is_integer(node) ? crn_json_number(tree, node) : crn_json_text(node), error);
}

static bool is_import_wanted(const crn_input *input, const char *package) {
    return !input->only || strcmp(input->only, package) == 0;
}

bool crn_json_import(cairn_image *image, const crn_input *input, const crn_json_tree *tree,
                     cairn_error *error) {
    const bool is_envelope = json_is_object(json_object_get(tree->root, "modules")) &&
                             is_label(json_object_get(tree->root, "version"));
    if (tree->depth > image->host.limits.depth)
        return crn_fail_depth(error, image->host.limits.depth);
    if (is_envelope &&
        (!import_label(tree, "version", image->game_version, error) ||
         !import_label(tree, "game", image->game, error) ||
         (is_import_wanted(input, CAIRN_METADATA_PACKAGE) && !import_metadata(image, tree, error))))
        return false;
    if (!is_import_wanted(input, CAIRN_MAIN_PACKAGE))
        return true;
    /* With no roots to match yet, the modules are dynamic values, and a restore imports the text again. */
    if (!input->type_of_root) {
        image->source = input->bytes;
        image->source_owner = crn_blob_retain(input->owner);
    }
    return import_main(image, input, tree, is_envelope, error);
}

#endif
