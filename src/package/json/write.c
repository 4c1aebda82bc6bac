/* The envelope. Its labels and the metadata package come first, so that a list of slots reads no further. */
#include "package/json/json.h"

#include <cairn/json.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "package/json/checksum.h"
#include "package/json/printer.h"

#ifdef CAIRN_WITH_JANSSON

typedef struct file_writer {
    const cairn_image *image;
    const cairn_save_options *options;
    crn_output *output;
    crn_emitter emitter;
    cairn_error *error;
} file_writer;

static bool with_package(file_writer *file, const crn_section *section,
                         bool (*print)(file_writer *file, crn_json_printer *printer)) {
    crn_json_printer printer;
    const bool done = crn_json_printer_open(&printer, &file->image->host, section->bytes, &file->emitter,
                                            file->output, file->error) &&
                      print(file, &printer);
    /* The reader does the printer's work, and some of it twice. */
    file->emitter.cost += 2 * (file->image->host.limits.memory_bytes - printer.work_left);
    crn_json_printer_close(&printer);
    return done;
}

static const crn_section *find_package(const cairn_image *image, const char *name) {
    return cairn_image_has(image, name) ? crn_image_find(image, crn_span_of(name)) : NULL;
}

static void print_labels(file_writer *file, const char *version, const char *game) {
    crn_emit_name(&file->emitter, "version");
    crn_emit_string(&file->emitter, crn_span_of(version));
    if (file->emitter.plain && !game[0])
        return;
    crn_emit_name(&file->emitter, "game");
    crn_emit_string(&file->emitter, crn_span_of(game));
}

/* Copies a slot's time of saving and game time to the top level. */
static bool print_times(file_writer *file, crn_json_printer *printer) {
    const crn_package *package = &printer->package;
    const crn_root *root = package->roots;
    if (!package->root_count || !crn_span_is(root->name, "metadata") || root->ref.kind != CRN_REF_LOCAL ||
        root->ref.text.data)
        return true;
    const uint32_t index = crn_package_index(package, root->ref.target);
    const crn_type *type = &package->schema->types[package->objects[index].type];
    crn_json_members defaults =
        crn_json_fields_of(package->schema, type, crn_json_baseline_of(CRN_JSON_FRESH));
    crn_reader record = crn_reader_of(package->records);
    record.at += printer->places[index].offset;
    const uint8_t *mask = crn_take_mask(&record, type->field_count);
    for (uint32_t i = 0; i < type->field_count; i++) {
        const crn_field *field = &type->fields[i];
        const crn_json_baseline baseline = crn_json_next_field(&defaults, type, i);
        crn_reader value =
            crn_reader_of(crn_mask_has(mask, i) ? crn_json_take_value(package->schema, &record, field->shape)
                                                : crn_json_implied(field->shape, baseline));
        if (field->shape->kind == CRN_STRING && strcmp(field->name, "timestamp") == 0)
            crn_emit_name(&file->emitter, "timestamp");
        else if (field->shape->kind == CRN_F64 && strcmp(field->name, "game_time") == 0)
            crn_emit_name(&file->emitter, "gameTime");
        else
            continue;
        if (!crn_json_print_value(printer, &value, field->shape, baseline))
            return false;
    }
    return true;
}

static bool print_roots(crn_json_printer *printer, const char *key) {
    crn_emit_name(printer->emitter, key);
    crn_emit_open(printer->emitter, '{', false);
    for (uint32_t i = 0; i < printer->package.root_count; i++) {
        crn_emit_key(printer->emitter, printer->package.roots[i].name);
        if (!crn_json_print_root(printer, &printer->package.roots[i]))
            return false;
    }
    crn_emit_close(printer->emitter, '}');
    return true;
}

/* All that follows a package's roots, and its closing brace. */
static bool print_rest(crn_json_printer *printer) {
    const crn_package *package = &printer->package;
    if (!crn_json_print_other_objects(printer))
        return false;
    if (crn_package_stated_serial(package)) {
        crn_emit_name(printer->emitter, "highestSerial");
        crn_emit_scalar(printer->emitter, CRN_U32, package->highest_serial);
    }
    if (package->import_count) {
        crn_emit_name(printer->emitter, "imports");
        crn_emit_open(printer->emitter, '[', true);
        for (uint32_t i = 0; i < package->import_count; i++) {
            crn_emit_item(printer->emitter);
            crn_emit_string(printer->emitter, package->imports[i]);
        }
        crn_emit_close(printer->emitter, ']');
    }
    if (!crn_json_print_schema(printer))
        return false;
    crn_emit_close(printer->emitter, '}');
    return true;
}

static bool print_json_package(file_writer *file, crn_json_printer *printer) {
    crn_emit_open(&file->emitter, '{', false);
    return print_roots(printer, "roots") && print_rest(printer);
}

static bool print_metadata(file_writer *file, crn_json_printer *printer) {
    if (!print_times(file, printer))
        return false;
    crn_emit_name(&file->emitter, CAIRN_METADATA_PACKAGE);
    return print_json_package(file, printer);
}

static void open_packages(file_writer *file) {
    crn_emit_name(&file->emitter, "packages");
    crn_emit_open(&file->emitter, '{', false);
}

static bool print_main(file_writer *file, crn_json_printer *printer) {
    if (!print_roots(printer, "modules"))
        return false;
    open_packages(file);
    crn_emit_name(&file->emitter, CAIRN_MAIN_PACKAGE);
    crn_emit_open(&file->emitter, '{', false);
    return print_rest(printer);
}

static bool is_other_package(const crn_section *section) {
    return section->kind == CRN_SECTION_PACKAGE && strcmp(section->name, CAIRN_MAIN_PACKAGE) != 0 &&
           strcmp(section->name, CAIRN_METADATA_PACKAGE) != 0;
}

static bool print_packages(file_writer *file) {
    const crn_section *main_package = find_package(file->image, CAIRN_MAIN_PACKAGE);
    const size_t count = crn_section_count(file->image);
    if (!main_package) {
        crn_emit_name(&file->emitter, "modules");
        crn_put_text(file->emitter.out, "{}");
        open_packages(file);
    } else if (!with_package(file, main_package, print_main)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const crn_section *section = crn_section_at(file->image, i);
        if (is_other_package(section)) {
            crn_emit_name(&file->emitter, section->name);
            if (!with_package(file, section, print_json_package))
                return false;
        }
        if (file->options->progress)
            file->options->progress(file->options->user, (double)(i + 1) / (double)count);
    }
    crn_emit_close(&file->emitter, '}');
    return true;
}

static void print_unknown_sections(file_writer *file) {
    crn_emitter *emitter = &file->emitter;
    bool opened = false;
    for (size_t i = 0; i < crn_section_count(file->image); i++) {
        const crn_section *section = crn_section_at(file->image, i);
        if (section->kind == CRN_SECTION_PACKAGE)
            continue;
        if (!opened) {
            crn_emit_name(emitter, "sections");
            crn_emit_open(emitter, '{', false);
            opened = true;
        }
        crn_emit_name(emitter, section->name);
        crn_emit_open(emitter, '{', true);
        crn_emit_name(emitter, "kind");
        crn_emit_scalar(emitter, CRN_U32, section->kind);
        crn_emit_name(emitter, "content");
        crn_emit_hex(emitter, "$bytes", section->bytes);
        crn_emit_close(emitter, '}');
    }
    if (opened)
        crn_emit_close(emitter, '}');
}

/* All that the checksum covers. */
static bool print_envelope(file_writer *file) {
    const crn_section *metadata = find_package(file->image, CAIRN_METADATA_PACKAGE);
    crn_emit_open(&file->emitter, '{', false);
    crn_emit_name(&file->emitter, "$cairn");
    crn_emit_scalar(&file->emitter, CRN_U32, CAIRN_FORMAT_REVISION);
    print_labels(file, file->options->game_version, file->options->game);
    if ((metadata && !with_package(file, metadata, print_metadata)) || !print_packages(file))
        return false;
    print_unknown_sections(file);
    return true;
}

bool crn_json_write(const cairn_image *image, crn_output *output, const cairn_save_options *options,
                    cairn_error *error) {
    file_writer file = {image, options, output, {.out = &output->buffer}, error};
    crn_hasher hasher;
    crn_output_start_hash(output, &hasher);
    const bool printed = print_envelope(&file) && crn_output_flush(output, error);
    const uint64_t hash = crn_output_end_hash(output);
    if (!printed)
        return false;
    char digits[sizeof "0123456789abcdef"];
    (void)snprintf(digits, sizeof digits, "%016" PRIx64, hash);
    crn_emit_name(&file.emitter, CRN_JSON_CHECKSUM_KEY);
    crn_emit_string(&file.emitter, crn_span_of(digits));
    crn_emit_close(&file.emitter, '}');
    crn_put_byte(&output->buffer, '\n');
    const uint32_t deepest = file.emitter.deepest;
    const bool is_deep =
        deepest > CRN_JSON_SAFE_DEPTH || deepest >= crn_json_deepest(image->host.limits.depth);
    output->reading_cost = is_deep ? UINT64_MAX : file.emitter.cost;
    return crn_output_flush(output, error);
}

static bool print_plain_roots(file_writer *file, crn_json_printer *printer) {
    const crn_package *package = &printer->package;
    const crn_root *root = package->roots;
    if (package->root_count == 1 && crn_span_is(root->name, "data") && root->ref.kind == CRN_REF_LOCAL &&
        package->objects[crn_package_index(package, root->ref.target)].type == printer->builtins.value &&
        !file->image->game_version[0])
        return crn_json_print_root(printer, root);
    const crn_section *metadata = find_package(file->image, CAIRN_METADATA_PACKAGE);
    crn_emit_open(&file->emitter, '{', false);
    print_labels(file, file->image->game_version, file->image->game);
    if ((metadata && !with_package(file, metadata, print_times)) || !print_roots(printer, "modules"))
        return false;
    crn_emit_close(&file->emitter, '}');
    return true;
}

static bool print_plain(file_writer *file, crn_json_printer *printer) {
    if (!print_plain_roots(file, printer))
        return false;
    for (uint32_t i = 0; !file->emitter.is_draft && i < printer->package.object_count; i++) {
        if (!printer->places[i].written &&
            !crn_json_printer_allow(printer, "an object that no root reaches")) {
            crn_error_in_object(file->error, &printer->package, i);
            return false;
        }
    }
    return true;
}

bool crn_json_write_plain(const cairn_image *image, crn_output *output, crn_json_purpose purpose,
                          cairn_error *error) {
    for (size_t i = 0; i < crn_section_count(image); i++)
        if (is_other_package(crn_section_at(image, i)))
            return crn_fail(error, CAIRN_ERROR_TYPE,
                            "plain JSON cannot hold the package \"%s\", though Cairn's own JSON can",
                            crn_section_at(image, i)->name);
    const crn_section *main_package = crn_image_need(image, NULL, error);
    if (!main_package)
        return false;
    const crn_emitter emitter = {
        .out = &output->buffer, .plain = true, .is_draft = purpose == CRN_JSON_TO_COMPARE};
    file_writer file = {image, NULL, output, emitter, error};
    const bool done = with_package(&file, main_package, print_plain);
    crn_put_byte(&output->buffer, '\n');
    crn_buffer_text(&output->buffer);
    return done && crn_output_flush(output, error);
}

bool cairn_image_write_plain_json(const cairn_image *image, cairn_buffer *saved, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    *saved = (cairn_buffer){0};
    crn_output output;
    const bool done = crn_output_open(&output, &image->host, NULL, error) &&
                      crn_json_write_plain(image, &output, CRN_JSON_TO_KEEP, error);
    if (done) {
        *saved = (cairn_buffer){output.buffer.data, output.buffer.size, image->host.allocator};
        output.buffer.data = NULL;
    }
    crn_output_close(&output);
    return done;
}

#endif
