/* The digest in a stamp depends on no address, order of rows or byte order. A value that is zero adds nothing
 * to it, so a new property does not pass for a change to the data. */
#include "package/live/settle_baseline.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/hash.h"
#include "package/live/encode.h"
#include "reflect/types/indexing.h"

typedef struct settler {
    crn_encoder reader;
    const crn_baseline *others;
} settler;

static bool settle_value(settler *job, const crn_node *node, uint8_t *value, crn_frame *frame,
                         uint64_t *digest);

static uint64_t digest_with_name(crn_span name, uint64_t digest) {
    return crn_hash_seeded(name, digest);
}

static uint64_t digest_with_number(uint64_t number, uint64_t digest) {
    uint8_t bytes[8];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(number >> 8 * i);
    return crn_hash_seeded((crn_span){bytes, sizeof bytes}, digest);
}

/* One more than the index of the element that holds an address, or 0. */
static uint64_t place_among(const crn_baseline *first, const uint8_t *target) {
    for (const crn_baseline *baseline = first; baseline; baseline = baseline->next) {
        const crn_node *node = baseline->node;
        const size_t offset = (uintptr_t)target - (uintptr_t)baseline->start;
        const bool is_one_block = node->form != CAIRN_I_FORM_TABLE_STATE && node->layout != CAIRN_GRID_ROWS;
        if (is_one_block && offset < baseline->count * node->element->size)
            return offset / node->element->size + 1;
    }
    return 0;
}

static uint64_t settle_pointer(const settler *job, const crn_node *node, uint8_t *value) {
    const cairn_context *context = job->reader.context;
    const uint8_t *target = crn_load_pointer(value);
    if (!target)
        return 0;
    const crn_names *sentinels = node->member->sentinels;
    const crn_enum_name *sentinel = sentinels ? crn_names_by_value(sentinels, (uintptr_t)target) : NULL;
    const crn_datum *datum = crn_datum_at(context, target);
    if (sentinel || datum)
        return digest_with_name(crn_span_of(sentinel ? sentinel->name : datum->name), 0);
    uint64_t place = place_among(job->others, target);
    if (!place)
        place = place_among(crn_first_baseline(context), target);
    if (!place)
        crn_store_pointer(value, NULL);
    return place;
}

static uint64_t settle_dynamic(uint8_t *value) {
    cairn_value held;
    uint64_t word = 0;
    memcpy(&held, value, sizeof held);
    if (crn_value_target(&held))
        memset(value, 0, sizeof held);
    else if (held.kind == CAIRN_VALUE_STRING || held.kind == CAIRN_VALUE_BYTES)
        word = digest_with_name((crn_span){(const uint8_t *)held.as.text.data, held.as.text.size}, 0);
    else if (held.kind == CAIRN_VALUE_BOOL)
        word = held.as.boolean;
    else if (held.kind != CAIRN_VALUE_NULL)
        memcpy(&word, &held.as, sizeof word);
    return word;
}

static bool digest_scalar(settler *job, const crn_node *node, const uint8_t *value, uint64_t *digest) {
    crn_span text;
    if (node->kind <= CRN_F64) {
        if (!crn_read_scalar(&job->reader, node, value, digest))
            return false;
        const crn_enum_name *name = node->names ? crn_names_by_value(node->names, *digest) : NULL;
        if (name)
            *digest = digest_with_name(crn_span_of(name->name), 0);
        return true;
    }
    if (!crn_read_text(&job->reader, node, value, &text))
        return false;
    *digest = text.size ? digest_with_name(text, 0) : 0;
    return true;
}

static bool settle_struct(settler *job, const crn_class *type, uint8_t *value, crn_frame *up,
                          uint64_t *digest) {
    crn_frame frame = crn_struct_frame(up, value, value);
    const bool vacant = crn_is_vacant(type, value);
    for (uint32_t i = 0; i < type->member_count; i++) {
        const crn_member *member = &type->members[i];
        uint64_t part = 0;
        frame.member = member;
        if (!crn_member_exists(member, &frame.scope, vacant))
            continue;
        if (!settle_value(job, member->node, value + member->offset, &frame, &part))
            return false;
        *digest += part ? digest_with_name(crn_span_of(member->options.name), part) : 0;
    }
    return true;
}

static uint64_t digest_element(const crn_node *sequence, size_t index, uint64_t part) {
    crn_numeral numeral;
    if (sequence->kind != CRN_MAP)
        return digest_with_number(index, part);
    if (!sequence->holds_bits)
        return digest_with_name(crn_spell_element(sequence, index, &numeral), part);
    const size_t bits_in_element = 8 * sequence->element->size;
    uint64_t digest = 0;
    for (size_t bit = 0; bit < bits_in_element; bit++)
        if (part >> bit & 1)
            digest +=
                digest_with_name(crn_spell_element(sequence, index * bits_in_element + bit, &numeral), 1);
    return digest;
}

static bool settle_elements(settler *job, const crn_view *view, crn_frame *up, uint64_t *digest) {
    const crn_node *node = view->node;
    for (crn_frame frame = crn_sequence_frame(up, node, view->width); frame.index < view->count;
         frame.index++) {
        uint64_t part = 0;
        if (node->exists && crn_is_unused_row(view, frame.index))
            continue;
        if (!settle_value(job, node->element, crn_view_at(view, frame.index), &frame, &part))
            return false;
        /* A row counts for being there. */
        if (part || node->exists)
            *digest += digest_element(node, frame.index, part);
    }
    return true;
}

static bool settle_value(settler *job, const crn_node *node, uint8_t *value, crn_frame *frame,
                         uint64_t *digest) {
    const cairn_context *context = job->reader.context;
    if (node->exists)
        return true;
    if (node->kind == CRN_STRUCT)
        return settle_struct(job, node->target, value, frame, digest);
    crn_view view;
    if (node->form == CAIRN_I_FORM_BITSET) {
        *digest = crn_is_zero(value, node->size) ? 0 : digest_with_name((crn_span){value, node->size}, 0);
    } else if (node->element) {
        if (!crn_view_of(context, node, value, &frame->scope, &view, job->reader.error))
            return crn_fail_in_frame(context, frame, job->reader.error);
        return settle_elements(job, &view, frame, digest);
    } else if (crn_is_reference(node->kind)) {
        *digest = settle_pointer(job, node, value);
    } else if (node->kind == CRN_DYNAMIC) {
        *digest = settle_dynamic(value);
    } else if (!digest_scalar(job, node, value, digest)) {
        return crn_fail_in_frame(context, frame, job->reader.error);
    }
    return true;
}

/* Covers the described bytes of a struct with as few words as it can. */
static bool find_words(crn_baseline *baseline, const crn_class *type) {
    const size_t word_size = sizeof(uint64_t);
    baseline->words = CRN_NEW(&baseline->arena, crn_row_word, type->size / word_size + 1);
    for (size_t at = 0; baseline->words && at < type->size;) {
        if (!type->mask[at]) {
            at++;
            continue;
        }
        crn_row_word *word = &baseline->words[baseline->word_count++];
        word->offset = at + word_size <= type->size ? at : type->size - word_size;
        memcpy(&word->mask, type->mask + word->offset, word_size);
        at += word_size;
    }
    return baseline->words != NULL;
}

static bool pack_words(crn_baseline *baseline) {
    const crn_node *element = baseline->node->element;
    if (baseline->keys || element->form != CAIRN_I_FORM_STRUCT || element->size < sizeof(uint64_t) ||
        element->traits & CRN_OWNS)
        return true;
    if (!find_words(baseline, element->target))
        return false;
    baseline->packed =
        crn_arena_array(&baseline->arena, baseline->count, baseline->word_count * sizeof(uint64_t));
    uint64_t *packed = baseline->packed;
    for (size_t row = 0; packed && row < baseline->count; row++)
        for (size_t i = 0; i < baseline->word_count; i++)
            memcpy(packed++, baseline->rows + row * element->size + baseline->words[i].offset,
                   sizeof *packed);
    return packed != NULL;
}

bool crn_settle_baseline(cairn_context *context, const crn_closure *closure, crn_baseline *baseline,
                         const crn_baseline *others, crn_frame *up, cairn_error *error) {
    settler job = {{.context = context,
                    .error = error,
                    .closure = closure,
                    .path = {.allocator = &context->host.allocator}},
                   others};
    const crn_view copy = {.node = baseline->node,
                           .first = baseline->rows,
                           .count = baseline->count,
                           .width = baseline->width,
                           .stride = baseline->node->element->size};
    uint64_t digest = 0;
    const bool settled = settle_elements(&job, &copy, up, &digest);
    crn_buffer_free(&job.reader.path);
    if (baseline->width && baseline->width != baseline->count)
        (void)snprintf(baseline->stamp, sizeof baseline->stamp, "%zux%zu:%016" PRIx64, baseline->width,
                       baseline->count / baseline->width, digest);
    else
        (void)snprintf(baseline->stamp, sizeof baseline->stamp, "%zu:%016" PRIx64, baseline->count, digest);
    return settled && (pack_words(baseline) || crn_fail_memory(error));
}
