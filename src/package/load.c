/* Loading and mounting: read a file into an image, then restore one of its packages. */
#include <cairn/data.h>

#include "base/error.h"
#include "base/text.h"
#include "package/encoding.h"
#include "package/live/encode.h"
#include "package/live/restore.h"

/* Bytes in memory, or a file if `path` is set. */
typedef struct load_origin {
    const char *path;
    crn_span bytes;
    bool is_file;
} load_origin;

/* What a reader may ask about the game. */
typedef struct asked_game {
    cairn_context *context;
    const crn_roots *roots;   /* may be NULL */
    const cairn_image *types; /* from the options; may be NULL */
    crn_package lender;       /* the package of `types` whose schema is used, once it has been asked for */
    bool is_lent;
} asked_game;

static const crn_schema *borrowed_types(asked_game *asked, cairn_error *error) {
    const cairn_image *save = asked->types;
    /* The main package comes first, but for the metadata. */
    const char *name = cairn_image_package(save, cairn_image_has(save, CAIRN_METADATA_PACKAGE) ? 1 : 0);
    if (!name)
        crn_error_set(error, CAIRN_ERROR_NOT_FOUND, "there is no package");
    else if (!asked->lender.host)
        asked->is_lent = crn_package_open(&asked->lender, &asked->context->host,
                                          crn_image_find(save, crn_span_of(name))->bytes, NULL, error);
    if (asked->is_lent)
        return asked->lender.schema;
    crn_error_append_reason(error, ", in the save that gives the types");
    return NULL;
}

static const crn_schema *game_types(void *user, cairn_error *error) {
    asked_game *asked = user;
    if (asked->types)
        return borrowed_types(asked, error);
    crn_closure *closure = crn_closure_of(asked->context, asked->roots, true, error);
    return closure && crn_record_defaults(asked->context, closure, error) ? &closure->schema : NULL;
}

static const char *type_of_import(void *user, crn_span name) {
    cairn_error ignored;
    const crn_datum *datum =
        crn_datum_need(((const asked_game *)user)->context, name, crn_error_clear(&ignored));
    return datum ? datum->type->options.name : NULL;
}

static const char *type_of_root(void *user, crn_span name) {
    const crn_roots *roots = ((const asked_game *)user)->roots;
    for (size_t i = 0; i < crn_root_count(roots); i++) {
        const crn_live_root *root = crn_root_at(roots, i);
        if (crn_span_is(name, root->name) || crn_has_word(root->was, name) ||
            (crn_root_count(roots) == 1 && root->name_is_implied && crn_span_is(name, "data")))
            return root->type->options.name;
    }
    return NULL;
}

static bool read_image(cairn_context *context, const crn_roots *roots, cairn_image *image, load_origin from,
                       crn_blob *owner, const cairn_load_options *options, cairn_error *error) {
    asked_game asked = {.context = context, .roots = roots, .types = options->types};
    crn_input input = {.bytes = from.bytes,
                       .owner = owner,
                       .options = options,
                       .only = options->only,
                       .game_types = game_types,
                       .type_of_import = type_of_import,
                       .type_of_root = asked.roots && crn_root_count(asked.roots) ? type_of_root : NULL,
                       .user = &asked};
    if (from.is_file ? !from.path : !from.bytes.data)
        return crn_fail(error, CAIRN_ERROR_ARGUMENT, "the %s NULL", from.is_file ? "path is" : "bytes are");
    const bool done = from.is_file ? crn_image_decode_file(image, from.path, &input, error)
                                   : crn_image_decode(image, &input, error);
    crn_package_close(&asked.lender);
    return done;
}

static void locate_in_source(const crn_restore_request *request, cairn_error *error) {
    crn_image_locate(request->source,
                     request->options->package ? request->options->package : CAIRN_MAIN_PACKAGE, error);
}

/* All null for a load. */
typedef struct restore_purpose {
    const char *mount_as;
    cairn_missing_list *missing;
} restore_purpose;

static bool restore_package(cairn_context *context, const cairn_image *image, const crn_roots *roots,
                            const cairn_load_options *options, restore_purpose purpose, cairn_error *error) {
    const char *mount_as = purpose.mount_as;
    const crn_section *section = crn_image_need(image, options->package, error);
    if (!section)
        return false;
    /* New objects must not take serials that links into the other packages still use. */
    const uint32_t last = mount_as ? 0 : image->last_serial;
    /* A callback may replace the package in the image. */
    crn_blob *held = crn_blob_retain(section->owner);
    const crn_restore_request request = {.roots = roots,
                                         .bytes = section->bytes,
                                         .options = options,
                                         .hand_written = image->info.hand_written,
                                         .mount_as = mount_as,
                                         .locate = locate_in_source,
                                         .source = image,
                                         .missing = purpose.missing};
    const bool done = crn_restore(context, &request, error);
    if (done && !purpose.missing && last > context->identities.last_serial)
        context->identities.last_serial = last;
    crn_blob_release(held);
    return done;
}

static bool load(cairn_context *context, load_origin from, cairn_root roots, const cairn_load_options *given,
                 cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    const cairn_load_options options = given ? *given : (cairn_load_options){0};
    crn_roots opened;
    cairn_image image;
    crn_image_init_for_call(&image, context);
    const bool done = crn_roots_open(context, roots, CRN_NAMES_GIVEN, &opened, error) &&
                      read_image(context, &opened, &image, from, NULL, &options, error) &&
                      restore_package(context, &image, &opened, &options, (restore_purpose){0}, error);
    crn_image_clear(&image);
    crn_buffer_free(&opened.list);
    return done;
}

bool cairn_load_file(cairn_context *context, const char *path, cairn_root roots,
                     const cairn_load_options *options, cairn_error *error) {
    return load(context, (load_origin){.path = path, .is_file = true}, roots, options, error);
}

bool cairn_load_memory(cairn_context *context, const void *bytes, size_t size, cairn_root roots,
                       const cairn_load_options *options, cairn_error *error) {
    return load(context, (load_origin){.bytes = {bytes, size}}, roots, options, error);
}

/* Plain JSON says nothing of its types, so it is read again now that the roots are known. */
static bool restore_import(cairn_context *context, const cairn_image *image, const crn_roots *roots,
                           const cairn_load_options *options, restore_purpose purpose, cairn_error *error) {
    cairn_image typed;
    crn_image_init(&typed, &context->host);
    memcpy(typed.file, image->file, sizeof typed.file);
    const bool done = read_image(context, roots, &typed, (load_origin){.bytes = image->source}, NULL,
                                 &(cairn_load_options){0}, error) &&
                      restore_package(context, &typed, roots, options, purpose, error);
    crn_image_clear(&typed);
    return done;
}

static bool restore_image(cairn_context *context, const cairn_image *image, cairn_root roots,
                          const cairn_load_options *given, restore_purpose purpose, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    const cairn_load_options options = given ? *given : (cairn_load_options){0};
    const bool is_import = image->info.format == CAIRN_FORMAT_JSON && image->source.data &&
                           (!options.package || strcmp(options.package, CAIRN_MAIN_PACKAGE) == 0);
    crn_roots opened;
    const bool done = crn_roots_open(context, roots, CRN_NAMES_GIVEN, &opened, error) &&
                      (is_import ? restore_import(context, image, &opened, &options, purpose, error)
                                 : restore_package(context, image, &opened, &options, purpose, error));
    crn_buffer_free(&opened.list);
    return done;
}

bool cairn_restore(cairn_context *context, const cairn_image *image, cairn_root roots,
                   const cairn_load_options *options, cairn_error *error) {
    return restore_image(context, image, roots, options, (restore_purpose){0}, error);
}

bool cairn_find_missing(cairn_context *context, const cairn_image *image, cairn_root roots,
                        const cairn_load_options *options, cairn_missing_list *list, cairn_error *error) {
    *list = (cairn_missing_list){0};
    return restore_image(context, image, roots, options, (restore_purpose){.missing = list}, error);
}

static cairn_image *read_new_image(cairn_context *context, load_origin from, const cairn_load_options *given,
                                   cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    const cairn_load_options options = given ? *given : (cairn_load_options){0};
    cairn_image *image = crn_image_new(&context->host, error);
    /* The image outlasts the call, so it needs bytes of its own. */
    crn_blob *copy =
        image && from.bytes.data ? crn_blob_create(&context->host.allocator, from.bytes.size) : NULL;
    if (copy)
        from.bytes.data = memcpy(crn_blob_bytes(copy), from.bytes.data, from.bytes.size);
    const bool done = image && (copy || !from.bytes.data || crn_fail_memory(error)) &&
                      read_image(context, NULL, image, from, copy, &options, error);
    crn_blob_release(copy);
    if (!done)
        cairn_image_destroy(image);
    return done ? image : NULL;
}

cairn_image *cairn_image_read_file(cairn_context *context, const char *path,
                                   const cairn_load_options *options, cairn_error *error) {
    return read_new_image(context, (load_origin){.path = path, .is_file = true}, options, error);
}

cairn_image *cairn_image_read_memory(cairn_context *context, const void *bytes, size_t size,
                                     const cairn_load_options *options, cairn_error *error) {
    return read_new_image(context, (load_origin){.bytes = {bytes, size}}, options, error);
}

static bool mount(cairn_context *context, const char *package, load_origin from,
                  const cairn_load_options *given, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    if (!crn_is_short_name(crn_span_of(package)))
        return crn_fail(error, CAIRN_ERROR_ARGUMENT,
                        "a package's name must be an identifier of under %d bytes", CAIRN_NAME_SIZE);
    cairn_load_options options = {0};
    if (given)
        options = (cairn_load_options){.game = given->game,
                                       .key = given->key,
                                       .refuse_edited = given->refuse_edited,
                                       .unknown = given->unknown,
                                       .report = given->report,
                                       .user = given->user,
                                       .types = given->types};
    CRN_INSTALL(context, crn_bind_mount);
    CRN_INSTALL(context, crn_commit_mount);
    context->operation++;
    const crn_roots none = {.closure = crn_closure_of(context, NULL, true, error)};
    cairn_image image;
    crn_image_init(&image, &context->host);
    const bool done =
        none.closure && read_image(context, NULL, &image, from, NULL, &options, error) &&
        restore_package(context, &image, &none, &options, (restore_purpose){.mount_as = package}, error);
    crn_image_clear(&image);
    return done;
}

bool cairn_mount_file(cairn_context *context, const char *package, const char *path,
                      const cairn_load_options *options, cairn_error *error) {
    return mount(context, package, (load_origin){.path = path, .is_file = true}, options, error);
}

bool cairn_mount_memory(cairn_context *context, const char *package, const void *bytes, size_t size,
                        const cairn_load_options *options, cairn_error *error) {
    return mount(context, package, (load_origin){.bytes = {bytes, size}}, options, error);
}
