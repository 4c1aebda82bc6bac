/* A whole image as text: the header, each package with its types, packageinfo and objects, and the hash. */
#include "base/error.h"
#include "base/text.h"
#include "package/image/schema_codec.h"
#include "package/text/printer.h"

typedef struct file_printer {
    crn_printer printer;
    crn_text_cache *cache;
    const cairn_save_options *options;
    size_t done; /* of the sections' bytes, before the one being printed */
    size_t total;
} file_printer;

static void report_progress(const file_printer *file, size_t of_section) {
    if (file->options->progress && file->total)
        file->options->progress(file->options->user, (double)(file->done + of_section) / (double)file->total);
}

static CRN_COLD CRN_NOINLINE bool fill_types(const crn_printer *outer, crn_text_types *types,
                                             crn_span bytes) {
    const crn_host *host = outer->scope.host;
    if (!crn_schema_decode(&types->schema, bytes, host->limits.depth, outer->error))
        return false;
    /* A default's chunk is always in rows, so that the text of the types depends on no option. */
    crn_printer printer = {.scope = {.host = host, .schema = &types->schema},
                           .out = &types->text,
                           .depth_left = host->limits.depth,
                           .indent = 2,
                           .rows = true,
                           .error = outer->error};
    crn_print_types(&printer);
    crn_put(&types->bytes, bytes.data, bytes.size);
    types->printed = true;
    return crn_printer_check(&printer) && crn_text_types_plan(types, outer->error);
}

static const crn_text_types *types_of(file_printer *file, crn_span package) {
    crn_reader reader = crn_reader_of(package);
    const crn_span bytes = crn_take_string(&reader);
    for (size_t i = 0; i < CRN_COUNT(file->cache->entries); i++) {
        const crn_text_types *known = file->cache->entries[i];
        if (known && known->printed && crn_span_equal(crn_buffer_span(&known->bytes), bytes))
            return known;
    }
    crn_text_types *types = crn_text_types_new(file->cache->allocator);
    if (types ? !fill_types(&file->printer, types, bytes) : !crn_fail_memory(file->printer.error)) {
        crn_text_types_free(types);
        return NULL;
    }
    crn_text_cache_add(file->cache, types);
    return types;
}

/* `Creature_1 type=Creature` after `opening`, which is a literal of up to eight bytes. */
CRN_INLINE void print_heading(crn_printer *printer, const char *opening, crn_object object, crn_span name) {
    crn_buffer *out = printer->out;
    const crn_text_type *plan = &printer->plans[object.type];
    if (CRN_UNLIKELY(name.data)) {
        crn_put_text(out, opening);
        crn_put_unless_word(out, name, CRN_LINE_KEYWORDS);
        crn_put(out, plan->tail.data, plan->tail.size);
    } else if (crn_reserve(out, 8 + plan->stem.size + CRN_NUMBER_ROOM + plan->tail.size)) {
        const size_t opening_size = strlen(opening);
        uint8_t *at = memcpy(out->data + out->size, opening, opening_size);
        at = crn_store_unsigned(crn_store_label(at + opening_size, plan->stem), object.serial);
        out->size = (size_t)(crn_store_label(at, plan->tail) - out->data);
    }
}

static bool print_packageinfo(crn_printer *printer, const crn_package *package) {
    crn_buffer *out = printer->out;
    crn_put_text(out, "packageinfo");
    if (crn_package_stated_serial(package)) {
        crn_put_text(out, " highest=");
        crn_put_unsigned(out, package->highest_serial);
    }
    for (uint32_t i = 0; i < package->import_count; i++) {
        crn_put_text(out, "\n  import ");
        crn_put(out, package->imports[i].data, package->imports[i].size);
    }
    for (uint32_t i = 0; i < package->object_count; i++) {
        const crn_span name = package->extras ? package->extras[i].name : (crn_span){NULL, 0};
        print_heading(printer, "\n  ", package->objects[i], name);
        if (name.data) {
            crn_put_text(out, " serial=");
            crn_put_unsigned(out, package->objects[i].serial);
        }
        if (crn_printer_pace(printer) && !crn_printer_check(printer))
            return false;
    }
    for (uint32_t i = 0; i < package->root_count; i++) {
        crn_put_text(out, "\n  root ");
        crn_put(out, package->roots[i].name.data, package->roots[i].name.size);
        crn_put_byte(out, '=');
        crn_print_ref(printer, package->roots[i].ref);
    }
    crn_put_text(out, "\nend\n");
    return crn_printer_check(printer);
}

static bool print_objects(file_printer *file, const crn_package *package) {
    static const crn_extras none = {{NULL, 0}, {CRN_REF_NULL, 0, {NULL, 0}}};
    crn_printer *printer = &file->printer;
    crn_buffer *out = printer->out;
    printer->in = crn_reader_of(package->records);
    for (uint32_t i = 0; i < package->object_count; i++) {
        const crn_extras *extras = package->extras ? &package->extras[i] : &none;
        print_heading(printer, "\nobject ", package->objects[i], extras->name);
        if (extras->archetype.kind != CRN_REF_NULL) {
            crn_put_text(out, " from=");
            crn_print_ref(printer, extras->archetype);
        }
        crn_put_byte(out, '\n');
        crn_print_fields(printer, &printer->plans[package->objects[i].type]);
        crn_put_text(out, "end\n");
        if (CRN_UNLIKELY(printer->in.failed || out->failed) && !crn_printer_check(printer)) {
            if (printer->error->code != CAIRN_ERROR_IO)
                crn_error_in_object(printer->error, package, i);
            return false;
        }
        if (crn_printer_pace(printer))
            report_progress(file, package->records.size - crn_left(&printer->in));
    }
    if (crn_left(&printer->in))
        crn_reader_fail(&printer->in);
    return crn_printer_check(printer);
}

/* Guesses the size of a package's text, to spare the buffer the steps by which it would grow. */
static void reserve_for(const crn_printer *printer, const crn_package *package, const crn_text_types *types) {
    const uint64_t guess =
        types->text.size + (uint64_t)package->records.size * 5 / 4 + (uint64_t)package->object_count * 128;
    const size_t most = printer->sink->path ? 2 * CRN_FLUSH_SIZE : (size_t)1 << 28;
    crn_reserve(printer->out, guess < most ? (size_t)guess : most);
}

static bool print_package(file_printer *file, const crn_section *section) {
    crn_printer *printer = &file->printer;
    const crn_text_types *types = types_of(file, section->bytes);
    if (!types)
        return false;
    const crn_open_options known = {.known = &types->schema, .known_bytes = crn_buffer_span(&types->bytes)};
    crn_package package;
    bool done = crn_package_open(&package, printer->scope.host, section->bytes, &known, printer->error) &&
                crn_package_spell_out_names(&package, printer->error);
    if (done) {
        printer->scope.schema = &types->schema;
        printer->scope.package = &package;
        printer->plans = types->plans;
        reserve_for(printer, &package, types);
        crn_put(printer->out, types->text.data, types->text.size);
        done = print_packageinfo(printer, &package) && print_objects(file, &package);
        printer->scope.package = NULL;
    }
    crn_package_close(&package);
    return done;
}

static bool print_section(file_printer *file, const crn_section *section, bool alone) {
    crn_buffer *out = file->printer.out;
    crn_put_byte(out, '\n');
    if (section->kind != CRN_SECTION_PACKAGE) {
        crn_put_format(out, "section %s kind=%lu ", section->name, (unsigned long)section->kind);
        crn_put_quoted(out, section->bytes);
        crn_put_byte(out, '\n');
        return true;
    }
    if (!alone || strcmp(section->name, CAIRN_MAIN_PACKAGE) != 0) {
        crn_put_text(out, "package ");
        crn_put_text(out, section->name);
        crn_put_text(out, "\n\n");
    }
    return print_package(file, section);
}

static void print_header(crn_buffer *out, const cairn_save_options *options) {
    crn_put_text(out, "cairn ");
    crn_put_unsigned(out, CAIRN_FORMAT_REVISION);
    if (options->game[0] || options->game_version[0]) {
        crn_put_text(out, "\ngame ");
        crn_put_quoted(out, crn_span_of(options->game));
    }
    if (options->game_version[0]) {
        crn_put_text(out, " version=");
        crn_put_quoted(out, crn_span_of(options->game_version));
    }
    crn_put_byte(out, '\n');
}

static bool print_file(file_printer *file, const cairn_image *image) {
    crn_printer *printer = &file->printer;
    const size_t count = crn_section_count(image);
    for (size_t i = 0; i < count; i++)
        file->total += crn_section_at(image, i)->bytes.size;

    crn_put_text(&printer->path, "  ");
    print_header(printer->out, file->options);
    for (size_t i = 0; i < count; i++) {
        if (!print_section(file, crn_section_at(image, i), count == 1))
            return false;
        file->done += crn_section_at(image, i)->bytes.size;
        report_progress(file, 0);
    }
    crn_put_byte(printer->out, '\n');
    crn_printer_flush(printer);
    const uint64_t hash = crn_output_end_hash(printer->sink);
    crn_put_text(printer->out, "end cairn ");
    crn_print_hash(printer->out, hash);
    crn_put_byte(printer->out, '\n');
    return crn_printer_check(printer);
}

bool crn_text_write(const cairn_image *image, crn_output *output, const cairn_save_options *options,
                    cairn_error *error) {
    crn_text_cache own = {.allocator = &image->host.allocator};
    crn_hasher hasher;
    crn_output_start_hash(output, &hasher);
    file_printer file = {.printer = {.scope = {.host = &image->host},
                                     .out = &output->buffer,
                                     .sink = output,
                                     .path = {.allocator = &image->host.allocator},
                                     .depth_left = image->host.limits.depth,
                                     .indent = 2,
                                     .rows = options->chunks == CAIRN_CHUNKS_ROWS,
                                     .error = error},
                         .cache = image->text_cache ? image->text_cache : &own,
                         .options = options};
    const bool done = print_file(&file, image);
    output->hasher = NULL;
    crn_buffer_free(&file.printer.path);
    crn_text_cache_free(&own);
    return done;
}
