#include "package/json/printer.h"

#include <inttypes.h>

#include "base/error.h"

enum {
    FLUSH_SIZE = 1 << 16
};

static uint32_t target_of(const crn_json_printer *printer, crn_ref ref) {
    return ref.kind == CRN_REF_LOCAL ? crn_package_index(&printer->package, ref.target) : CRN_NONE;
}

static bool count_reference(void *user, const crn_shape *shape, crn_ref ref) {
    crn_json_printer *printer = user;
    const uint32_t index = target_of(printer, ref);
    (void)shape;
    if (index != CRN_NONE && printer->places[index].references < 2)
        printer->places[index].references++;
    return true;
}

static void enqueue_to_print(crn_json_printer *printer, uint32_t index) {
    if (index == CRN_NONE || printer->places[index].queued)
        return;
    printer->places[index].queued = true;
    printer->places[index].owner = printer->current;
    crn_put(&printer->queue, &index, sizeof index);
}

static bool claim_target(void *user, const crn_shape *shape, crn_ref ref) {
    if (shape->kind != CRN_WEAK && !ref.text.data)
        enqueue_to_print(user, target_of(user, ref));
    return true;
}

static size_t walk_record(crn_json_printer *printer, uint32_t index,
                          bool (*see_ref)(void *, const crn_shape *, crn_ref)) {
    const crn_package *package = &printer->package;
    crn_skipper skipper = {
        .schema = package->schema, .depth_left = UINT32_MAX, .see_ref = see_ref, .user = printer};
    crn_reader reader = crn_reader_of(package->records);
    reader.at += printer->places[index].offset;
    crn_skip_struct(&skipper, &reader, &package->schema->types[package->objects[index].type]);
    return (size_t)(reader.at - package->records.data);
}

/* Breadth first, so that each object is written at the end of its shortest path from a root. */
static void place_objects(crn_json_printer *printer) {
    const crn_package *package = &printer->package;
    for (uint32_t i = 0; i < package->object_count; i++) {
        printer->places[i + 1].offset = walk_record(printer, i, count_reference);
        if (package->extras)
            count_reference(printer, NULL, package->extras[i].archetype);
    }
    for (uint32_t i = 0; i < package->root_count; i++) {
        count_reference(printer, NULL, package->roots[i].ref);
        enqueue_to_print(printer, target_of(printer, package->roots[i].ref));
    }
    for (uint32_t done = 0, unreached = 0; done < package->object_count; done++) {
        while (done == CRN_LENGTH(&printer->queue, uint32_t))
            enqueue_to_print(printer, unreached++);
        printer->current = CRN_ITEMS(&printer->queue, uint32_t)[done];
        walk_record(printer, printer->current, claim_target);
        printer->current = CRN_NONE;
    }
}

bool crn_json_printer_open(crn_json_printer *printer, const crn_host *host, crn_span bytes,
                           crn_emitter *emitter, crn_output *output, cairn_error *error) {
    const crn_buffer empty = {.allocator = &host->allocator};
    *printer = (crn_json_printer){.emitter = emitter,
                                  .output = output,
                                  .error = error,
                                  .queue = empty,
                                  .nameless = empty,
                                  .explicit = empty,
                                  .current = CRN_NONE,
                                  .implied_left = ((uint64_t)1 << 20) + (uint64_t)bytes.size * 256,
                                  .work_left = host->limits.memory_bytes};
    crn_package *package = &printer->package;
    if (!crn_package_open(package, host, bytes, NULL, error) || !crn_package_check(package, error))
        return false;
    printer->builtins = crn_json_find_builtins(package->schema);
    printer->places = CRN_NEW(&package->arena, crn_json_place, (size_t)package->object_count + 1);
    if (!printer->places || !crn_reserve(&printer->queue, package->object_count * sizeof(uint32_t)))
        return crn_fail_memory(error);
    place_objects(printer);
    return true;
}

void crn_json_printer_close(crn_json_printer *printer) {
    crn_buffer_free(&printer->queue);
    crn_buffer_free(&printer->nameless);
    crn_buffer_free(&printer->explicit);
    crn_package_close(&printer->package);
}

bool crn_json_printer_proceed(crn_json_printer *printer, uint64_t work) {
    const cairn_limits *limits = &printer->package.host->limits;
    const crn_buffer *out = &printer->output->buffer;
    if (out->failed || printer->nameless.failed || printer->explicit.failed)
        return crn_fail_memory(printer->error);
    if (work > printer->work_left)
        return crn_fail(printer->error, CAIRN_ERROR_LIMIT,
                        "the package needs more than the %" PRIu64 " bytes of memory allowed",
                        limits->memory_bytes);
    printer->work_left -= work;
    const uint64_t most =
        limits->input_bytes < limits->memory_bytes ? limits->input_bytes : limits->memory_bytes;
    if (printer->flushed + out->size > most)
        return crn_fail(printer->error, CAIRN_ERROR_LIMIT,
                        "the JSON would be over the limit of %" PRIu64 " bytes, and could not be loaded",
                        most);
    if (out->size < FLUSH_SIZE || !printer->output->path)
        return true;
    printer->flushed += out->size;
    return crn_output_flush(printer->output, printer->error);
}

bool crn_json_printer_allow(crn_json_printer *printer, const char *what) {
    return !printer->emitter->plain ||
           crn_fail(printer->error, CAIRN_ERROR_TYPE,
                    "plain JSON cannot hold %s, though Cairn's own JSON can", what);
}
