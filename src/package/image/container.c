#include "package/image/container.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/hash.h"

static const uint8_t magic[8] = {0x89, 'C', 'R', 'N', 0, '\r', '\n', 0x1A};

enum {
    HEADER_SIZE = 24,
    OLDEST_READER = 1
};

bool crn_is_container(crn_span bytes) {
    return bytes.size >= 4 && memcmp(bytes.data, magic, 4) == 0;
}

static bool cut_short(crn_input *input, cairn_error *error) {
    input->needs_more = true;
    crn_error_set(error, CAIRN_ERROR_DAMAGED, "the file is cut short");
    crn_error_at_offset(error, input->bytes.size);
    return false;
}

static bool read_header(cairn_image *image, crn_input *input, crn_reader *file, crn_span *directory,
                        cairn_error *error) {
    const uint8_t *header = crn_take(file, HEADER_SIZE);
    if (!header)
        return cut_short(input, error);
    if (memcmp(header, magic, sizeof magic) != 0)
        return crn_fail(
            error, CAIRN_ERROR_DAMAGED,
            "the header is damaged; newline conversion, as in a text-mode copy, is the likely cause");
    directory->size = (size_t)crn_load_little(header + 12, 4);
    directory->data = crn_take(file, directory->size);
    if (!directory->data)
        return cut_short(input, error);
    if (!crn_hash_matches(crn_hash_seeded(*directory, crn_load_little(header + 8, 8)),
                          crn_load_little(header + 16, 8))) {
        crn_error_set(error, CAIRN_ERROR_DAMAGED, "the header or the directory is damaged");
        crn_error_at_offset(error, sizeof magic);
        return false;
    }
    image->info.format_version = (uint32_t)crn_load_little(header + 8, 2);
    return crn_load_little(header + 10, 2) <= CAIRN_FORMAT_VERSION ||
           crn_fail(error, CAIRN_ERROR_TOO_NEW,
                    "the file has format %" PRIu32 ", and this build reads up to %d",
                    image->info.format_version, CAIRN_FORMAT_VERSION);
}

static bool read_section(cairn_image *image, crn_input *input, crn_reader *directory, crn_reader *file,
                         cairn_error *error) {
    const crn_span name = crn_take_string(directory);
    const uint64_t kind = crn_take_varint(directory);
    const uint64_t flags = crn_take_varint(directory);
    const uint64_t stored_size = crn_take_varint(directory);
    const uint64_t plain_size = crn_take_varint(directory);
    const uint64_t hash = crn_take_little(directory, 8);
    if (directory->failed || kind > UINT32_MAX || crn_image_find(image, name))
        return crn_fail(error, CAIRN_ERROR_DAMAGED, "the directory is malformed");
    if (flags > CRN_SECTION_REQUIRED || (kind != CRN_SECTION_PACKAGE && flags & CRN_SECTION_REQUIRED))
        return crn_fail(error, CAIRN_ERROR_TOO_NEW, "section \"%.*s\" needs a newer version of Cairn",
                        CRN_SHOW(name));
    const uint64_t offset = (uint64_t)(file->at - input->bytes.data);
    const crn_span stored = {crn_take(file, stored_size), (size_t)stored_size};
    if (input->only && !crn_span_is(name, input->only))
        return true;
    if (!stored.data)
        return cut_short(input, error);
    if (plain_size != stored_size || !crn_hash_matches(crn_hash(stored), hash)) {
        crn_error_set(error, CAIRN_ERROR_DAMAGED, "section \"%.*s\" is damaged: its checksum does not match",
                      CRN_SHOW(name));
        crn_error_at_offset(error, offset);
        return false;
    }
    crn_section *section = crn_image_put(image, name, (uint32_t)kind, stored, input->owner, error);
    if (section)
        section->offset = offset;
    return section != NULL;
}

bool crn_container_read(cairn_image *image, crn_input *input, cairn_error *error) {
    crn_reader file = crn_reader_of(input->bytes);
    crn_span directory_bytes;
    image->info.format = CAIRN_FORMAT_BINARY;
    if (!read_header(image, input, &file, &directory_bytes, error))
        return false;
    crn_reader directory = crn_reader_of(directory_bytes);
    if (!crn_image_set_label(image->game, crn_take_string(&directory), error) ||
        !crn_image_set_label(image->game_version, crn_take_string(&directory), error))
        return false;
    for (size_t left = crn_take_count(&directory); left; left--)
        if (!read_section(image, input, &directory, &file, error))
            return false;
    if (directory.failed)
        return crn_fail(error, CAIRN_ERROR_DAMAGED, "the directory is malformed");
    return input->only || !crn_left(&file) ||
           crn_fail(error, CAIRN_ERROR_DAMAGED, "%zu stray bytes follow the last section", crn_left(&file));
}

bool crn_container_write(const cairn_image *image, crn_output *output, const cairn_save_options *options,
                         cairn_error *error) {
    crn_buffer *out = &output->buffer;
    const size_t count = crn_section_count(image);
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += crn_section_at(image, i)->bytes.size;
    if (!output->path)
        crn_reserve(out, total + 512 + count * 100);
    crn_extend(out, HEADER_SIZE);
    crn_put_string(out, crn_span_of(options->game));
    crn_put_string(out, crn_span_of(options->game_version));
    crn_put_varint(out, count);
    for (size_t i = 0; i < count; i++) {
        const crn_section *section = crn_section_at(image, i);
        crn_put_string(out, crn_span_of(section->name));
        crn_put_varint(out, section->kind);
        crn_put_varint(out, section->kind == CRN_SECTION_PACKAGE ? CRN_SECTION_REQUIRED : 0);
        crn_put_varint(out, section->bytes.size);
        crn_put_varint(out, section->bytes.size);
        crn_put_little(out, crn_hash(section->bytes), 8);
    }
    if (out->failed)
        return crn_fail_memory(error);
    const crn_span directory = {out->data + HEADER_SIZE, out->size - HEADER_SIZE};
    const uint64_t numbers = CAIRN_FORMAT_VERSION | OLDEST_READER << 16 | (uint64_t)directory.size << 32;
    memcpy(out->data, magic, sizeof magic);
    crn_store_little(out->data + 8, numbers, 8);
    crn_store_little(out->data + 16, crn_hash_seeded(directory, numbers), 8);
    for (size_t i = 0, done = 0; i < count; i++) {
        if (!crn_output_write(output, crn_section_at(image, i)->bytes, error))
            return false;
        done += crn_section_at(image, i)->bytes.size;
        if (options->progress && total)
            options->progress(options->user, (double)done / (double)total);
    }
    return true;
}
