#include "package/image/spell_names.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/hash.h"

typedef struct name_speller {
    const crn_package *package;
    crn_buffer *out;
    const uint8_t *copied; /* everything before this is in `out` */
    crn_buffer path;
} name_speller;

static bool is_spelled_too_long(const name_speller *job) {
    return job->out->size > job->package->host->limits.memory_bytes;
}

static void spell_named_value(void *user, crn_reader *reader, crn_kind kind) {
    name_speller *job = user;
    const uint8_t *start = reader->at;
    const crn_indexed_ref taken =
        kind == CRN_KEY ? (crn_indexed_ref){.ref.text = crn_take_indexed_key(reader, &job->package->names)}
                        : crn_take_indexed_ref(reader, &job->package->names);
    crn_ref ref = taken.ref;
    if (!ref.text.data)
        return;
    if (taken.number_plus_one) {
        crn_buffer_clear(&job->path);
        crn_put_whole_path(&job->path, ref.text, taken.number_plus_one);
        ref.text = crn_buffer_span(&job->path);
        job->out->failed |= job->path.failed;
    }
    crn_put(job->out, job->copied, (size_t)(start - job->copied));
    if (kind == CRN_KEY)
        crn_put_string(job->out, ref.text);
    else
        crn_put_ref(job->out, ref);
    job->copied = reader->at;
    if (job->out->failed || is_spelled_too_long(job))
        crn_reader_fail(reader);
}

bool crn_spell_block(const crn_package *package, crn_span block, uint32_t first, uint32_t count,
                     crn_buffer *out, cairn_error *error) {
    name_speller job = {package, out, block.data, {.allocator = out->allocator}};
    crn_skipper skipper = {.schema = package->schema,
                           .depth_left = package->host->limits.depth,
                           .take_named = spell_named_value,
                           .user = &job};
    crn_reader reader = crn_reader_of(block);
    for (uint32_t i = first; i < first + count; i++) {
        if (!crn_skip_struct(&skipper, &reader, &package->schema->types[package->objects[i].type]))
            break;
        const uint8_t *end = i + 1 == first + count ? reader.end : reader.at;
        crn_put(out, job.copied, (size_t)(end - job.copied));
        job.copied = end;
    }
    crn_buffer_free(&job.path);
    if (out->failed)
        return crn_fail_memory(error);
    if (skipper.too_deep)
        return !crn_skipper_explain(&skipper, error);
    return !is_spelled_too_long(&job) ||
           crn_fail(error, CAIRN_ERROR_LIMIT,
                    "the package needs more than the %" PRIu64 " bytes of memory allowed",
                    package->host->limits.memory_bytes);
}

bool crn_spell_package(crn_package *package, cairn_error *error) {
    if (!package->names.count)
        return true;
    crn_buffer *out = &package->spelled;
    const uint8_t *stored = package->records.data;
    uint32_t first = 0;
    crn_reserve(out, package->records.size + package->records.size / 2);
    for (crn_block *block = package->blocks; block != package->blocks + package->block_count; block++) {
        const crn_span bytes = {stored, block->size};
        const size_t start = out->size;
        const bool is_intact = crn_hash_matches(crn_hash(bytes), block->hash);
        if (!crn_spell_block(package, bytes, first, block->count, out, error))
            return false;
        stored += block->size;
        first += block->count;
        block->size = out->size - start;
        const uint64_t hash = crn_hash((crn_span){out->data + start, block->size});
        block->hash = is_intact ? hash : ~hash;
    }
    package->records = crn_buffer_span(out);
    package->names.count = 0;
    return true;
}
