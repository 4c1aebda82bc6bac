#include "package/image/container.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/wire.h"
#include "package/image/compression.h"
#include "package/image/encryption.h"

static const uint8_t magic[8] = {0x89, 'C', 'R', 'N', 0, '\r', '\n', 0x1A};
static const crn_span null_span = {NULL, 0};

enum {
    HEADER_HASH_OFFSET = 16,
    HEADER_SIZE = 24,
    OLDEST_READER = 2,
    CIPHER_XCHACHA = 1,
    KNOWN_FLAGS = CRN_SECTION_REQUIRED | CRN_SECTION_COMPRESSED | CRN_SECTION_ENCRYPTED
};

/* A line of the directory. */
typedef struct directory_entry {
    crn_span name;
    uint64_t kind;
    uint64_t flags;
    uint64_t stored_size;
    uint64_t content_size;
    uint64_t hash;
} directory_entry;

static const char *enclosed_name(cairn_format format) {
    return format == CAIRN_FORMAT_JSON ? "json" : "text";
}

/* What the directory's tag vouches for, given the file up to that tag. It leaves out the header's hash, which
 * covers the tag. */
static bool put_authenticated(crn_buffer *out, crn_span start, cairn_error *error) {
    crn_put(out, start.data, HEADER_HASH_OFFSET);
    crn_put(out, start.data + HEADER_SIZE, start.size - HEADER_SIZE);
    return !out->failed || crn_fail_memory(error);
}

/* ---- Reading ---- */

typedef struct container_reader {
    cairn_image *image;
    crn_input *input;
    crn_reader file;
    crn_cipher cipher;
    uint64_t content_total;
    void (*damaged)(void *user, const cairn_error *problem);
    void *user;
} container_reader;

bool crn_is_container(crn_span bytes) {
    return bytes.size >= 4 && memcmp(bytes.data, magic, 4) == 0;
}

bool crn_container_refuse_unencrypted(cairn_error *error) {
    return crn_fail(error, CAIRN_ERROR_KEY, "a key was given, but the file is not encrypted");
}

static bool cut_short(crn_input *input, cairn_error *error) {
    input->needs_more = true;
    crn_error_set(error, CAIRN_ERROR_DAMAGED, "the file is cut short");
    crn_error_at_offset(error, input->bytes.size);
    return false;
}

static bool malformed_container(cairn_error *error) {
    return crn_fail(error, CAIRN_ERROR_DAMAGED, "the directory is malformed");
}

static bool read_header(container_reader *in, crn_span *directory, cairn_error *error) {
    const uint8_t *header = crn_take(&in->file, HEADER_SIZE);
    if (!header)
        return cut_short(in->input, error);
    if (memcmp(header, magic, sizeof magic) != 0)
        return crn_fail(
            error, CAIRN_ERROR_DAMAGED,
            "the header is damaged; newline conversion, as in a text-mode copy, is the likely cause");
    directory->size = (size_t)crn_load_little(header + 12, 4);
    directory->data = crn_take(&in->file, directory->size);
    if (!directory->data)
        return cut_short(in->input, error);
    if (!crn_hash_matches(crn_hash_seeded(*directory, crn_load_little(header + 8, 8)),
                          crn_load_little(header + HEADER_HASH_OFFSET, 8))) {
        crn_error_set(error, CAIRN_ERROR_DAMAGED, "the header or the directory is damaged");
        crn_error_at_offset(error, sizeof magic);
        return false;
    }
    return crn_image_set_revision(in->image, (uint32_t)crn_load_little(header + 8, 2),
                                  (uint32_t)crn_load_little(header + 10, 2), error);
}

static directory_entry take_entry(crn_reader *directory) {
    directory_entry line;
    line.name = crn_take_string(directory);
    line.kind = crn_take_varint(directory);
    line.flags = crn_take_varint(directory);
    line.stored_size = crn_take_varint(directory);
    line.content_size = crn_take_varint(directory);
    line.hash = crn_take_little(directory, 8);
    return line;
}

/* The directory's hash has matched by now, so a tag that does not is the key's fault and not damage. */
static bool read_cipher(container_reader *in, crn_reader *rest, cairn_error *error) {
    const uint8_t *key = in->input->options->key;
    const uint64_t cipher = crn_left(rest) ? crn_take_varint(rest) : 0;
    if (rest->failed)
        return malformed_container(error);
    if (!cipher)
        return !key || crn_container_refuse_unencrypted(error);
    if (cipher != CIPHER_XCHACHA)
        return crn_fail(error, CAIRN_ERROR_TOO_NEW, "the file's encryption needs a newer version of Cairn");
    if (crn_left(rest) != CRN_NONCE_SIZE + CRN_TAG_SIZE)
        return malformed_container(error);
    if (!key)
        return crn_fail(error, CAIRN_ERROR_KEY, "the file is encrypted, and no key was given");
    const crn_span tag = {rest->at + CRN_NONCE_SIZE, CRN_TAG_SIZE};
    const crn_span start = {in->input->bytes.data, (size_t)(tag.data - in->input->bytes.data)};
    crn_buffer vouched = {.allocator = &in->image->host.allocator};
    uint8_t no_bytes[1];
    in->image->info.encrypted =
        crn_cipher_start(&in->cipher, key, rest->at, error) && put_authenticated(&vouched, start, error) &&
        (crn_decrypt(&in->cipher, 0, crn_buffer_span(&vouched), tag, no_bytes) ||
         crn_fail(error, CAIRN_ERROR_KEY, "the key is wrong, or the file was altered on purpose"));
    crn_buffer_free(&vouched);
    return in->image->info.encrypted;
}

static bool check_entry(container_reader *in, const directory_entry *line, cairn_error *error) {
    cairn_image_info *info = &in->image->info;
    if (line->flags > KNOWN_FLAGS ||
        (!crn_is_known_section(line->kind) && line->flags & CRN_SECTION_REQUIRED))
        return crn_fail(error, CAIRN_ERROR_TOO_NEW, "section \"%.*s\" needs a newer version of Cairn",
                        CRN_SHOW(line->name));
    const uint64_t overhead = info->encrypted ? CRN_TAG_SIZE : 0;
    const bool compressed = line->flags & CRN_SECTION_COMPRESSED;
    if (line->kind > UINT32_MAX || crn_image_find(in->image, line->name) ||
        info->encrypted != ((line->flags & CRN_SECTION_ENCRYPTED) != 0) || line->stored_size < overhead ||
        (!compressed && line->content_size != line->stored_size - overhead))
        return malformed_container(error);
    info->compressed |= compressed;
    if (line->kind != CRN_SECTION_ENCLOSED || info->format != CAIRN_FORMAT_BINARY)
        return true;
    const bool is_json = crn_span_is(line->name, enclosed_name(CAIRN_FORMAT_JSON));
    info->format = is_json ? CAIRN_FORMAT_JSON : CAIRN_FORMAT_TEXT;
    return crn_span_is(line->name, enclosed_name(info->format)) || malformed_container(error);
}

static bool is_section_wanted(const crn_input *input, const directory_entry *line) {
    if (line->kind == CRN_SECTION_ENCLOSED && input->only)
        return strcmp(input->only, CAIRN_METADATA_PACKAGE) != 0;
    return !input->only || crn_span_is(line->name, input->only);
}

static bool count_content(container_reader *in, uint64_t size, cairn_error *error) {
    const uint64_t limit = in->image->host.limits.input_bytes;
    if (size > limit - in->content_total || size >= SIZE_MAX / 2)
        return crn_fail(error, CAIRN_ERROR_LIMIT,
                        "the file would be over the limit of %" PRIu64 " bytes once decompressed", limit);
    in->content_total += size;
    return true;
}

/* Decrypts and decompresses. The caller releases the blob, which has `line->plain_size` bytes. */
static crn_blob *unpack_section(container_reader *in, const directory_entry *line, uint64_t number,
                                crn_span stored, cairn_error *error) {
    const cairn_allocator *allocator = &in->image->host.allocator;
    crn_blob *decrypted = NULL;
    if (!count_content(in, line->content_size, error))
        return NULL;
    if (line->flags & CRN_SECTION_ENCRYPTED) {
        decrypted = crn_blob_create(allocator, stored.size - CRN_TAG_SIZE);
        if (!decrypted || !crn_decrypt(&in->cipher, number, null_span, stored, crn_blob_bytes(decrypted))) {
            (void)(decrypted ? crn_fail(error, CAIRN_ERROR_DAMAGED, "section \"%.*s\" is not authentic",
                                        CRN_SHOW(line->name))
                             : crn_fail_memory(error));
            crn_blob_release(decrypted);
            return NULL;
        }
        stored = (crn_span){crn_blob_bytes(decrypted), stored.size - CRN_TAG_SIZE};
    }
    if (!(line->flags & CRN_SECTION_COMPRESSED))
        return decrypted;
    crn_blob *content = crn_decompress(allocator, stored, (size_t)line->content_size, error);
    crn_blob_release(decrypted);
    return content;
}

static bool check_stored(container_reader *in, const directory_entry *line, crn_span stored,
                         cairn_error *error) {
    if (stored.size != line->stored_size)
        return cut_short(in->input, error);
    if (crn_hash_matches(crn_hash(stored), line->hash))
        return true;
    crn_error_set(error, CAIRN_ERROR_DAMAGED, "section \"%.*s\" is damaged: its checksum does not match",
                  CRN_SHOW(line->name));
    crn_error_at_offset(error, (uint64_t)(stored.data - in->input->bytes.data));
    return false;
}

static bool read_stored_section(container_reader *in, const directory_entry *line, uint64_t number,
                                cairn_error *error) {
    const size_t left = crn_left(&in->file);
    const crn_span stored = {in->file.at, line->stored_size < left ? (size_t)line->stored_size : left};
    const uint64_t offset = (uint64_t)(stored.data - in->input->bytes.data);
    const bool is_packed = line->flags & (CRN_SECTION_COMPRESSED | CRN_SECTION_ENCRYPTED);
    in->file.at += stored.size;
    if (!is_section_wanted(in->input, line))
        return true;
    if (!check_stored(in, line, stored, error)) {
        if (!in->damaged)
            return false;
        if (stored.size != line->stored_size)
            crn_error_append_reason(error, ", and section \"%.*s\" with it", CRN_SHOW(line->name));
        in->damaged(in->user, error);
        crn_error_clear(error);
        if (is_packed || !stored.size)
            return true;
    }
    crn_blob *unpacked = is_packed ? unpack_section(in, line, number, stored, error) : NULL;
    if (is_packed && !unpacked) {
        crn_error_at_offset(error, offset);
        return false;
    }
    const crn_span content =
        unpacked ? (crn_span){crn_blob_bytes(unpacked), (size_t)line->content_size} : stored;
    crn_section *section = crn_image_put(in->image, line->name, (uint32_t)line->kind, content,
                                         unpacked ? unpacked : in->input->owner, error);
    crn_blob_release(unpacked);
    if (section && !is_packed)
        section->offset = offset;
    return section != NULL;
}

bool crn_container_salvage(cairn_image *image, crn_input *input,
                           void (*damaged)(void *user, const cairn_error *problem), void *user,
                           cairn_error *error) {
    container_reader in = {.image = image,
                           .input = input,
                           .file = crn_reader_of(input->bytes),
                           .damaged = damaged,
                           .user = user};
    crn_span directory_bytes;
    image->info.format = CAIRN_FORMAT_BINARY;
    if (!read_header(&in, &directory_bytes, error))
        return false;
    crn_reader directory = crn_reader_of(directory_bytes);
    if (!crn_image_set_label(image->game, crn_take_string(&directory), error) ||
        !crn_image_set_label(image->game_version, crn_take_string(&directory), error))
        return false;
    const size_t count = crn_take_count(&directory);
    crn_reader rest = directory;
    for (size_t i = 0; i < count; i++)
        (void)take_entry(&rest);
    if (!read_cipher(&in, &rest, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        const directory_entry line = take_entry(&directory);
        if (!check_entry(&in, &line, error) || !read_stored_section(&in, &line, (uint64_t)i + 1, error))
            return false;
    }
    return input->only || damaged || !crn_left(&in.file) ||
           crn_fail(error, CAIRN_ERROR_DAMAGED, "%zu stray bytes follow the last section",
                    crn_left(&in.file));
}

bool crn_container_read(cairn_image *image, crn_input *input, cairn_error *error) {
    return crn_container_salvage(image, input, NULL, NULL, error);
}

/* The first part has a name of its own, and the image has the others in their order. */
static crn_blob *join_enclosed(const cairn_image *image, const crn_section *first, crn_span *joined) {
    size_t size = 0;
    for (size_t i = 0; i < crn_section_count(image); i++)
        size +=
            crn_section_at(image, i)->kind == CRN_SECTION_ENCLOSED ? crn_section_at(image, i)->bytes.size : 0;
    *joined = first ? first->bytes : null_span;
    if (first && first->owner && joined->size == size)
        return crn_blob_retain(first->owner);
    crn_blob *blob = crn_blob_create(&image->host.allocator, size);
    if (!blob)
        return NULL;
    uint8_t *bytes = crn_blob_bytes(blob);
    if (first)
        memcpy(bytes, first->bytes.data, first->bytes.size);
    for (size_t i = 0; i < crn_section_count(image); i++) {
        const crn_section *part = crn_section_at(image, i);
        if (part == first || part->kind != CRN_SECTION_ENCLOSED)
            continue;
        memcpy(bytes + joined->size, part->bytes.data, part->bytes.size);
        joined->size += part->bytes.size;
    }
    joined->data = bytes;
    return blob;
}

bool crn_container_take_enclosed(cairn_image *image, const crn_input *outer, crn_input *inner,
                                 cairn_error *error) {
    const bool wants_copy = outer->only && strcmp(outer->only, CAIRN_METADATA_PACKAGE) == 0;
    if (image->info.format == CAIRN_FORMAT_BINARY || wants_copy)
        return false;
    const crn_section *first = crn_image_find(image, crn_span_of(enclosed_name(image->info.format)));
    *inner = *outer;
    inner->owner =
        join_enclosed(image, first && first->kind == CRN_SECTION_ENCLOSED ? first : NULL, &inner->bytes);
    crn_image_clear(image);
    return inner->owner || crn_fail_memory(error);
}

/* ---- Writing ---- */

typedef struct container_writer {
    const crn_section *sections;
    size_t count;
    const cairn_save_options *options;
    crn_output *output;
    crn_cipher cipher;
    crn_compressor compressor;
    /* Compressed or encrypted sections wait here, since the directory goes first and has their hashes. */
    crn_buffer packed;
    size_t work; /* in bytes: each is counted once when it is packed, or else when it is written */
    size_t work_done;
} container_writer;

static bool packs(const cairn_save_options *options) {
    return options->compression || options->key;
}

static void report_written(container_writer *out, size_t bytes) {
    out->work_done += bytes;
    if (out->options->progress && out->work)
        out->options->progress(out->options->user, (double)out->work_done / (double)out->work);
}

static bool pack_section(container_writer *out, uint64_t number, crn_span *bytes, cairn_error *error) {
    const cairn_save_options *options = out->options;
    crn_buffer *packed = &out->packed;
    const size_t start = packed->size;
    if (!options->compression)
        crn_put(packed, bytes->data, bytes->size);
    else if (!crn_compress(&out->compressor, options->compression, *bytes, packed, error))
        return false;
    const size_t size = packed->size - start;
    if (options->key && crn_extend(packed, CRN_TAG_SIZE) && !packed->failed)
        crn_encrypt(&out->cipher, number, null_span, (crn_span){packed->data + start, size},
                    packed->data + start);
    if (packed->failed)
        return crn_fail_memory(error);
    report_written(out, bytes->size);
    *bytes = (crn_span){packed->data + start, packed->size - start};
    return true;
}

static bool put_entry(container_writer *out, size_t index, cairn_error *error) {
    const crn_section *section = &out->sections[index];
    crn_buffer *directory = &out->output->buffer;
    crn_span stored = section->bytes;
    if (packs(out->options) && !pack_section(out, (uint64_t)index + 1, &stored, error))
        return false;
    crn_put_string(directory, crn_span_of(section->name));
    crn_put_varint(directory, section->kind);
    crn_put_varint(directory, (crn_is_known_section(section->kind) ? CRN_SECTION_REQUIRED : 0U) |
                                  (out->options->compression ? CRN_SECTION_COMPRESSED : 0U) |
                                  (out->options->key ? CRN_SECTION_ENCRYPTED : 0U));
    crn_put_varint(directory, stored.size);
    crn_put_varint(directory, section->bytes.size);
    crn_put_little(directory, crn_hash(stored), 8);
    return true;
}

/* Fills the room that was left for the tag, at the end of `head`. */
static bool sign_directory(const container_writer *out, crn_buffer *head, cairn_error *error) {
    const crn_span start = {head->data, head->size - CRN_TAG_SIZE};
    crn_buffer vouched = {.allocator = head->allocator};
    const bool done = put_authenticated(&vouched, start, error);
    if (done)
        crn_encrypt(&out->cipher, 0, crn_buffer_span(&vouched), (crn_span){start.data, 0},
                    head->data + start.size);
    crn_buffer_free(&vouched);
    return done;
}

static bool put_head(container_writer *out, cairn_error *error) {
    const cairn_save_options *options = out->options;
    crn_buffer *head = &out->output->buffer;
    crn_extend(head, HEADER_SIZE);
    crn_put_string(head, crn_span_of(options->game));
    crn_put_string(head, crn_span_of(options->game_version));
    crn_put_varint(head, out->count);
    for (size_t i = 0; i < out->count; i++)
        if (!put_entry(out, i, error))
            return false;
    if (options->key) {
        crn_put_varint(head, CIPHER_XCHACHA);
        crn_put(head, out->cipher.nonce, CRN_NONCE_SIZE);
        crn_extend(head, CRN_TAG_SIZE);
    }
    if (head->failed)
        return crn_fail_memory(error);
    const crn_span directory = {head->data + HEADER_SIZE, head->size - HEADER_SIZE};
    const uint64_t numbers = CAIRN_FORMAT_REVISION | OLDEST_READER << 16 | (uint64_t)directory.size << 32;
    memcpy(head->data, magic, sizeof magic);
    crn_store_little(head->data + 8, numbers, 8);
    if (options->key && !sign_directory(out, head, error))
        return false;
    crn_store_little(head->data + HEADER_HASH_OFFSET, crn_hash_seeded(directory, numbers), 8);
    return true;
}

static bool put_sections(container_writer *out, cairn_error *error) {
    if (packs(out->options))
        return crn_output_write(out->output, crn_buffer_span(&out->packed), error);
    for (size_t i = 0; i < out->count; i++) {
        if (!crn_output_write(out->output, out->sections[i].bytes, error))
            return false;
        report_written(out, out->sections[i].bytes.size);
    }
    return true;
}

static bool write_container(const crn_section *sections, size_t count, crn_output *output,
                            const cairn_save_options *options, cairn_error *error) {
    container_writer out = {.sections = sections,
                            .count = count,
                            .options = options,
                            .output = output,
                            .packed = {.allocator = output->buffer.allocator}};
    for (size_t i = 0; i < count; i++)
        out.work += sections[i].bytes.size;
    if (!output->path && !packs(options))
        crn_reserve(&output->buffer, out.work + 512 + count * 100);
    const bool done = (!options->key || crn_cipher_start(&out.cipher, options->key, NULL, error)) &&
                      put_head(&out, error) && put_sections(&out, error);
    crn_compressor_free(&out.compressor);
    crn_buffer_free(&out.packed);
    return done;
}

bool crn_container_write(const cairn_image *image, crn_output *output, const cairn_save_options *options,
                         cairn_error *error) {
    return write_container(CRN_ITEMS(&image->sections, crn_section), crn_section_count(image), output,
                           options, error);
}

static void add_enclosed(crn_buffer *sections, const char *name, crn_span bytes) {
    crn_section section = {.kind = CRN_SECTION_ENCLOSED, .bytes = bytes};
    memcpy(section.name, name, strlen(name) + 1);
    crn_put(sections, &section, sizeof section);
}

/* The offset of the first line after `from` that starts so, or the size of the text. */
static size_t find_line_after(crn_span text, size_t from, const char *start) {
    const size_t size = strlen(start);
    for (const uint8_t *end; (end = memchr(text.data + from, '\n', text.size - from)) != NULL;) {
        from = (size_t)(end - text.data) + 1;
        if (text.size - from >= size && memcmp(text.data + from, start, size) == 0)
            return from;
    }
    return text.size;
}

/* Goes by how Cairn lays the two encodings out. A wrong place does no harm, since a reader joins the parts.
 */
static size_t find_package_start(crn_span text, size_t from, cairn_format format, const char *name) {
    char line[CAIRN_NAME_SIZE + 16];
    if (format == CAIRN_FORMAT_JSON && strcmp(name, CAIRN_MAIN_PACKAGE) == 0)
        return find_line_after(text, from, "  \"modules\"");
    (void)snprintf(line, sizeof line, format == CAIRN_FORMAT_JSON ? "    \"%s\": {" : "package %s\n", name);
    /* A module is indented as a package is, and may have its name. */
    const bool is_before_packages = format == CAIRN_FORMAT_JSON && memcmp(text.data + from, "    ", 4) != 0;
    return find_line_after(text, is_before_packages ? find_line_after(text, from, "  \"packages\"") : from,
                           line);
}

bool crn_container_enclose(const cairn_image *image, crn_span encoded, crn_output *output,
                           const cairn_save_options *options, cairn_error *error) {
    const crn_section *metadata = crn_image_find(image, crn_span_of(CAIRN_METADATA_PACKAGE));
    const char *first_name = enclosed_name(options->format);
    const char *name = first_name;
    crn_buffer sections = {.allocator = &image->host.allocator};
    size_t start = 0;
    if (metadata)
        crn_put(&sections, metadata, sizeof *metadata);
    /* The first package stays with the header, and one that cannot have a section stays with the one before.
     */
    for (size_t i = 1; i < crn_section_count(image) && i + 1 < CRN_MOST_SECTIONS; i++) {
        const crn_section *next = crn_section_at(image, i);
        if (next->kind != CRN_SECTION_PACKAGE || strcmp(next->name, first_name) == 0)
            continue;
        const size_t end = find_package_start(encoded, start, options->format, next->name);
        if (end == encoded.size)
            break;
        add_enclosed(&sections, name, (crn_span){encoded.data + start, end - start});
        name = next->name;
        start = end;
    }
    add_enclosed(&sections, name, (crn_span){encoded.data + start, encoded.size - start});
    const bool done = sections.failed
                          ? crn_fail_memory(error)
                          : write_container(CRN_ITEMS(&sections, crn_section),
                                            CRN_LENGTH(&sections, crn_section), output, options, error);
    crn_buffer_free(&sections);
    return done;
}
