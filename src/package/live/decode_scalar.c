/* Numbers, names and strings: reads one, has reflect/schema/conversion.c convert it, and stores it. */
#include "base/error.h"
#include "base/text.h"
#include "package/image/scalar.h"
#include "package/live/decode_elements.h"
#include "package/live/remedies.h"
#include "reflect/memory/make_managed.h"
#include "reflect/types/names.h"

bool crn_note_former_key(crn_decoder *decoder, const crn_names *names, crn_span key,
                         const crn_enum_name *name) {
    if (!names->table.former.size || crn_equal_folded(key, crn_span_of(name->name)))
        return true;
    return crn_adapted(&decoder->adaptations, CAIRN_CHANGE_RENAMED, names->name, crn_span_of(name->name),
                       "\"%s\" of %s was \"%.*s\"", name->name, names->name, CRN_SHOW(key)) ||
           crn_fail_memory(decoder->error);
}

static const crn_enum_name *find_key(crn_decoder *decoder, const crn_node *node, crn_span key) {
    if (!crn_names_refresh(node->names, decoder->context->operation, decoder->error))
        return NULL;
    const crn_enum_name *name = crn_names_need(node->names, key, decoder->hand_written, decoder->error);
    return name && crn_note_former_key(decoder, node->names, key, name) ? name : NULL;
}

static bool find_index(crn_decoder *decoder, const crn_node *node, crn_scalar *value) {
    const crn_span key = value->text;
    int64_t number;
    if (!crn_names_refresh(node->names, decoder->context->operation, decoder->error))
        return false;
    if (!crn_parse_index_number(node, key, &number)) {
        const crn_enum_name *name = find_key(decoder, node, key);
        if (!name)
            return false;
        number = (int64_t)(crn_names_position(node->names, name) + node->first_name);
    }
    const bool is_unsigned_word = !node->index.is_signed && crn_number_bits(node->index) == 64;
    *value = (crn_scalar){is_unsigned_word ? CRN_U64 : CRN_I64, (uint64_t)number, {NULL, 0}};
    return true;
}

/* The number before the first row's, which in an unsigned member wraps around unless a row has the highest.
 */
static crn_scalar index_of_no_row(const crn_node *node) {
    const uint64_t highest = crn_number_mask(node->index);
    if (!node->index.is_signed && !node->first_name && crn_names_extent(node->names) <= highest)
        return (crn_scalar){CRN_U64, highest, {NULL, 0}};
    return (crn_scalar){CRN_I64, (uint64_t)node->first_name - 1, {NULL, 0}};
}

/* A number from before the member was described as an index is taken as it is. An enum's value goes by its
 * name. Defaults hold no row, so there the game's own stays. */
static bool store_index(crn_decoder *decoder, const crn_value_plan *plan, crn_scalar value, uint8_t *to) {
    const crn_node *node = plan->node;
    const size_t named = plan->file_names ? crn_map_get(&plan->file_names->by_value, value.word) : CRN_ABSENT;
    if (named != CRN_ABSENT)
        value = (crn_scalar){CRN_KEY, 0, crn_span_of(plan->file_names->names[named].name)};
    const bool is_key = value.kind > CRN_F64;
    if (is_key && (crn_is_pending(node->names) || (!value.text.data && decoder->reads_defaults)))
        return true;
    if (is_key && !value.text.data)
        value = index_of_no_row(node);
    else if (is_key && !find_index(decoder, node, &value))
        return false;
    const crn_conversion conversion = {.target = {.kind = node->index.is_signed ? CRN_I64 : CRN_U64,
                                                  .bits = crn_number_bits(node->index),
                                                  .capacity = CRN_ANY_LENGTH}};
    if (!crn_convert_scalar(&conversion, &value, decoder->error))
        return false;
    crn_store_number(node->index, to, value.word);
    return true;
}

static bool store_name(crn_decoder *decoder, const crn_node *node, crn_span text, uint8_t *to) {
    uintptr_t address = 0;
    if (text.data && node->form == CAIRN_I_FORM_TYPE) {
        const crn_closure *closure = decoder->plan->closure;
        const crn_class *type = crn_closure_find(closure, text);
        crn_nearest nearest = {.wanted = text};
        for (uint32_t t = 0; !type && t < closure->schema.type_count; t++)
            crn_nearest_offer(&nearest, crn_span_of(closure->schema.types[t].name));
        if (!type && decoder->hand_written && nearest.best.data && nearest.distance == 0)
            type = crn_closure_find(closure, nearest.best);
        if (!type || !type->function) {
            crn_error_set(decoder->error, CAIRN_ERROR_UNKNOWN, "no registered type \"%.*s\"", CRN_SHOW(text));
            crn_nearest_suggest(&nearest, decoder->error);
            return false;
        }
        address = (uintptr_t)type->function;
    } else if (text.data && crn_is_pending(node->names)) {
        /* Not NULL, which may be what makes its slot vacant. */
        address = (uintptr_t)decoder->context->zeros;
    } else if (text.data) {
        const crn_enum_name *name = find_key(decoder, node, text);
        if (!name)
            return false;
        address = (uintptr_t)name->value;
    }
    memcpy(to, &address, sizeof address);
    return true;
}

static bool store_text(crn_decoder *decoder, const crn_node *node, crn_span text, uint8_t *to,
                       const crn_frame *frame) {
    if (node->form == CAIRN_I_FORM_STRING)
        return crn_make_string(decoder->allocations, node, to, text, frame);
    if (node->text)
        return crn_assign_text(decoder->allocations, node, to, text);
    if (node->kind == CRN_KEY)
        return store_name(decoder, node, text, to);
    if (node->form == CAIRN_I_FORM_LINK) {
        cairn_link link = {{0}, {0}};
        if (text.data && !crn_parse_link(text, &link, decoder->error))
            return false;
        memcpy(to, &link, sizeof link);
        return true;
    }
    memset(to, 0, node->size);
    if (text.size)
        memcpy(to, text.data, text.size);
    return true;
}

static bool store_dynamic(crn_decoder *decoder, const crn_node *node, crn_scalar value, uint8_t *to) {
    cairn_value made = {CAIRN_VALUE_NULL, {.integer = 0}};
    if (value.kind == CRN_BOOL) {
        made.kind = CAIRN_VALUE_BOOL;
        made.as.boolean = value.word;
    } else if (value.kind <= CRN_F64) {
        made.kind = value.kind == CRN_F64 ? CAIRN_VALUE_FLOAT : CAIRN_VALUE_INTEGER;
        memcpy(&made.as, &value.word, sizeof value.word);
    } else if (value.text.data) {
        made.kind = value.kind == CRN_BYTES ? CAIRN_VALUE_BYTES : CAIRN_VALUE_STRING;
        made.as.text.size = value.text.size;
        if (!(made.as.text.data = crn_make_text(decoder->allocations, node, value.text)))
            return false;
    }
    memcpy(to, &made, sizeof made);
    return true;
}

static bool store_coded(crn_decoder *decoder, const crn_node *node, crn_scalar value, uint8_t *to) {
    cairn_plain coded = {.text = (const char *)value.text.data, .size = value.text.size};
    if (value.kind == CRN_I64)
        coded.integer = (int64_t)value.word;
    else if (value.kind == CRN_F64)
        memcpy(&coded.real, &value.word, sizeof coded.real);
    return crn_make_coded(decoder->allocations, node, to, &coded);
}

static bool convert_for_member(const crn_decoder *decoder, const crn_value_plan *plan, crn_scalar *value) {
    const crn_node *node = plan->node;
    crn_conversion conversion = {.saved_names = plan->direct ? NULL : plan->file_names,
                                 .target = {.kind = node->kind, .capacity = CRN_ANY_LENGTH},
                                 .counterparts = plan->live_names,
                                 .any_case = decoder->hand_written};
    crn_destination *target = &conversion.target;
    target->bits = node->form == CAIRN_I_FORM_CODEC ? 64 : crn_number_bits(node->number);
    target->is_terminated = node->form == CAIRN_I_FORM_STRING || node->form == CAIRN_I_FORM_TEXT;
    if (node->form == CAIRN_I_FORM_TEXT || node->form == CAIRN_I_FORM_BYTES)
        target->capacity = node->size - target->is_terminated;
    crn_enum names;
    if (node->names && crn_is_integer(node->kind)) {
        names = crn_enum_of_names(node->names);
        target->names = &names;
    }
    return crn_convert_scalar(&conversion, value, decoder->error);
}

bool crn_store_scalar(crn_decoder *decoder, const crn_value_plan *plan, crn_scalar value, uint8_t *to,
                      const crn_frame *frame) {
    const crn_node *node = plan->node;
    if (node->form == CAIRN_I_FORM_INDEX)
        return store_index(decoder, plan, value, to);
    if (!convert_for_member(decoder, plan, &value))
        return false;
    if (node->form == CAIRN_I_FORM_DYNAMIC)
        return store_dynamic(decoder, node, value, to);
    if (node->form == CAIRN_I_FORM_CODEC)
        return store_coded(decoder, node, value, to);
    if (crn_is_stringlike(node->kind))
        return store_text(decoder, node, value.text, to, frame);
    if (node->pointer)
        node->pointer->reset(to);
    else if (crn_is_reference(node->kind))
        crn_store_pointer(to, NULL);
    else
        crn_store_number(node->number, to, value.word);
    return true;
}

/* Once a load has met missing content the rules go first, which spares it an error for each use. */
static bool store_or_remedy(crn_decoder *decoder, const crn_value_plan *plan, crn_scalar value, uint8_t *to,
                            const crn_frame *frame) {
    const crn_remedies *remedies = crn_remedies_of(decoder->context);
    if (decoder->substitutes.bytes.size)
        return remedies->store_scalar(decoder, plan, value, to, frame) ||
               (decoder->error->code == CAIRN_OK && crn_store_scalar(decoder, plan, value, to, frame));
    return crn_store_scalar(decoder, plan, value, to, frame) ||
           (remedies && decoder->error->code == CAIRN_ERROR_UNKNOWN &&
            remedies->store_scalar(decoder, plan, value, to, frame));
}

bool crn_decode_scalar(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, crn_frame *frame) {
    const crn_node *node = plan->node;
    crn_scalar value = {plan->shape->kind, 0, {NULL, 0}};
    crn_ref ref = {CRN_REF_NULL, 0, {NULL, 0}};
    if (value.kind >= CRN_STRUCT || node->kind >= CRN_STRUCT)
        return crn_mismatched(decoder, plan, frame);
    if (value.kind <= CRN_F64) {
        value.word = crn_take_scalar(&decoder->reader, value.kind);
    } else if (crn_is_stringlike(value.kind)) {
        value.text =
            value.kind == CRN_KEY ? crn_decoder_take_key(decoder) : crn_take_string(&decoder->reader);
    } else if (value.kind == CRN_DYNAMIC) {
        const crn_dynamic dynamic = crn_take_dynamic(&decoder->reader);
        value = crn_scalar_of_dynamic(&dynamic);
        ref = dynamic.ref;
    } else {
        ref = crn_decoder_take_ref(decoder);
    }
    if (decoder->error->code != CAIRN_OK)
        return false;
    if (ref.kind != CRN_REF_NULL)
        return crn_reference_converts(node->kind, ref.text.data != NULL)
                   ? crn_decode_pointer(decoder, node, ref, to, frame)
                   : crn_mismatched(decoder, plan, frame);
    if (store_or_remedy(decoder, plan, value, to, frame))
        return true;
    /* It must not go on sharing what the baseline owns. */
    if (node->traits & CRN_OWNS && !node->is_managed)
        memset(to, 0, node->size);
    return crn_bad_value(decoder, to, frame);
}
