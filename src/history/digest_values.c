/* Structs, and the values that have no elements. What is zero or null comes to words of 0. */
#include "base/error.h"
#include "base/hash.h"
#include "history/digest.h"
#include "reflect/types/names.h"

uint64_t crn_fold_words(crn_digester *job, size_t start) {
    if (job->words.failed)
        return 0;
    const uint64_t hash = crn_hash((crn_span){job->words.data + start, job->words.size - start});
    job->words.size = start;
    return hash;
}

static bool read_text_word(crn_digester *job, const crn_node *node, const uint8_t *value, uint64_t *word) {
    crn_span text;
    if (!crn_read_text(&job->reader, node, value, &text))
        return false;
    const bool is_never_null =
        node->form == CAIRN_I_FORM_TEXT || node->form == CAIRN_I_FORM_BYTES || node->text;
    *word = !text.data || (is_never_null && !text.size) ? 0 : crn_hash(text);
    return true;
}

static bool digest_key(crn_digester *job, const crn_node *node, const uint8_t *value) {
    const uint64_t key = node->form == CAIRN_I_FORM_INDEX ? crn_load_number(node->index, value)
                                                          : (uintptr_t)crn_load_pointer(value);
    const uint64_t spread = (key + (uintptr_t)node) * 0x9E3779B97F4A7C15U;
    crn_recent_key *recent = &job->recent_keys[(spread >> 40) % CRN_RECENT_KEYS];
    if (CRN_UNLIKELY(job->reads_baseline) && crn_is_generated(node->names))
        job->is_changeable = true;
    if (recent->node != node || recent->value != key) {
        *recent = (crn_recent_key){node, key, 0};
        if (!read_text_word(job, node, value, &recent->word))
            return false;
    }
    crn_digest_word(job, recent->word);
    return true;
}

static bool digest_dynamic(crn_digester *job, const uint8_t *value) {
    cairn_value held;
    memcpy(&held, value, sizeof held);
    if (held.kind > CAIRN_VALUE_OBJECT)
        return crn_fail(job->reader.error, CAIRN_ERROR_RANGE, "%d is not a kind of value", (int)held.kind);
    const uint8_t *target = crn_value_target(&held);
    if (target) {
        const cairn_type type = crn_type_of_target(job->reader.context, &held);
        crn_digest_word(job, CAIRN_VALUE_OBJECT);
        return crn_digest_target(job, target, crn_find_class(job->reader.context, type), 0, true);
    }
    uint64_t word = 0;
    if (held.kind == CAIRN_VALUE_BOOL)
        word = held.as.boolean;
    else if (held.kind == CAIRN_VALUE_INTEGER || held.kind == CAIRN_VALUE_FLOAT)
        memcpy(&word, &held.as, sizeof word);
    else if (held.kind == CAIRN_VALUE_STRING || held.kind == CAIRN_VALUE_BYTES)
        word = crn_hash((crn_span){(const uint8_t *)held.as.text.data, held.as.text.size});
    crn_digest_word(job, held.kind <= CAIRN_VALUE_BYTES ? held.kind : CAIRN_VALUE_NULL);
    crn_digest_word(job, word);
    return true;
}

static bool digest_leaf(crn_digester *job, const crn_node *node, const uint8_t *value) {
    if (crn_is_reference(node->kind))
        return crn_digest_pointer(job, node, value);
    if (node->kind == CRN_KEY)
        return digest_key(job, node, value);
    if (node->kind == CRN_LINK)
        return crn_digest_link(job, node, value);
    if (node->kind == CRN_DYNAMIC)
        return digest_dynamic(job, value);
    uint64_t word = 0;
    bool is_read = true;
    if (node->form == CAIRN_I_FORM_BITSET)
        word = crn_is_zero(value, node->size) ? 0 : crn_hash((crn_span){value, node->size});
    else if (node->kind <= CRN_F64)
        is_read = crn_read_scalar(&job->reader, node, value, &word);
    else
        is_read = read_text_word(job, node, value, &word);
    crn_digest_word(job, word);
    return is_read;
}

bool crn_digest_value(crn_digester *job, const crn_node *node, const uint8_t *value, crn_frame *frame) {
    if (node->kind == CRN_STRUCT)
        return crn_digest_struct(job, node->target, value, frame);
    if (node->kind > CRN_STRUCT && node->form != CAIRN_I_FORM_BITSET)
        return crn_digest_sequence(job, node, value, frame);
    return digest_leaf(job, node, value) || crn_fail_in_frame(job->reader.context, frame, job->reader.error);
}

static bool digest_member(crn_digester *job, const crn_member *member, crn_frame *frame) {
    frame->member = member;
    if (member->is_arm) {
        const bool is_active = crn_arm_is_active(member, &frame->scope);
        job->is_changeable |= member->options.when != NULL;
        crn_digest_word(job, is_active);
        if (!is_active)
            return true;
    }
    return crn_digest_value(job, member->node, (const uint8_t *)frame->scope.owner + member->offset, frame);
}

/* What is left in a vacant slot does not count, since a load need not bring it back. */
static bool digest_vacant(crn_digester *job, const crn_class *type, crn_frame *frame) {
    for (uint32_t i = 0; i < type->member_count; i++)
        if (type->members[i].options.when_vacant && !digest_member(job, &type->members[i], frame))
            return false;
    return true;
}

bool crn_digest_struct(crn_digester *job, const crn_class *type, const uint8_t *value, crn_frame *up) {
    crn_frame frame = crn_struct_frame(up, value, value);
    if (frame.depth > job->reader.context->host.limits.depth)
        return crn_fail_too_deep(job->reader.context, job->reader.error);
    if (type->options.vacant) {
        const bool is_vacant = crn_is_vacant(type, value);
        crn_digest_word(job, !is_vacant);
        if (is_vacant)
            return digest_vacant(job, type, &frame);
    }
    const crn_recipe *recipe = crn_recipe_of(&job->book, type);
    if (!recipe)
        return crn_fail_memory(job->reader.error);
    for (const crn_ingredient *next = recipe->first; next != recipe->end; next++) {
        if (next->reading == CRN_READ_MEMBER) {
            if (!digest_member(job, next->member, &frame))
                return false;
            continue;
        }
        uint8_t *words = crn_extend(&job->words, next->count * CRN_DIGEST_WORD);
        if (!words)
            return crn_fail_memory(job->reader.error);
        crn_spread_numbers(next->reading, words, value + next->offset, next->count,
                           (crn_stride){0, CRN_DIGEST_WORD});
    }
    return true;
}
