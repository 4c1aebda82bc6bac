/* Numbers, names and strings, with every conversion that loses nothing. */
#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "package/live/decode.h"
#include "reflect/types/names.h"

/* A value between the file and the game. Strings of every sort have the kind CRN_STRING or CRN_BYTES, and a
 * dynamic value that is null has CRN_DYNAMIC. */
typedef struct scalar {
    crn_kind kind;
    uint64_t word;
    crn_span text;
} scalar;

static bool is_negative(scalar value) {
    return crn_is_signed(value.kind) && value.word >> 63;
}

static double real_of(scalar value) {
    const uint32_t half = (uint32_t)value.word;
    float single;
    double real;
    memcpy(&single, &half, sizeof single);
    memcpy(&real, &value.word, sizeof real);
    return value.kind == CRN_F32 ? (double)single : real;
}

static bool loses(const crn_decoder *decoder, scalar value, const char *target) {
    crn_buffer text = {.allocator = &decoder->context->host.allocator};
    if (value.kind == CRN_F32)
        crn_put_f32(&text, (uint32_t)value.word);
    else if (value.kind == CRN_F64)
        crn_put_f64(&text, value.word);
    else if (value.kind <= CRN_U64)
        crn_put_format(&text, "%s%" PRIu64, is_negative(value) ? "-" : "",
                       is_negative(value) ? 0 - value.word : value.word);
    else
        crn_put_format(&text, value.text.data ? "\"%.*s\"" : "null%.*s", CRN_SHOW(value.text));
    crn_error_set(decoder->error, value.kind <= CRN_F64 ? CAIRN_ERROR_RANGE : CAIRN_ERROR_TYPE,
                  "%s does not fit in %s", crn_buffer_text(&text), target);
    crn_buffer_free(&text);
    return false;
}

static bool to_integer(scalar *value) {
    if (!crn_is_float(value->kind))
        return value->kind <= CRN_U64;
    const double real = real_of(*value);
    if (!(real >= -9223372036854775808.0 && real < 18446744073709551616.0))
        return false;
    const scalar whole = real < 0 ? (scalar){CRN_I64, (uint64_t)(int64_t)real, {NULL, 0}}
                                  : (scalar){CRN_U64, (uint64_t)real, {NULL, 0}};
    if ((real < 0 ? (double)(int64_t)whole.word : (double)whole.word) != real)
        return false;
    *value = whole;
    return true;
}

/* The bits of the same number as an f32 or an f64, if there is one. */
static bool to_float(scalar value, crn_kind kind, uint64_t *bits) {
    *bits = value.word;
    if (value.kind == kind || value.kind > CRN_F64)
        return value.kind == kind;
    const double real = crn_is_float(value.kind) ? real_of(value)
                        : is_negative(value)     ? (double)(int64_t)value.word
                                                 : (double)value.word;
    const float single = (float)real;
    uint32_t half;
    memcpy(&half, &single, sizeof half);
    memcpy(bits, &real, sizeof *bits);
    *bits = kind == CRN_F32 ? half : *bits;
    scalar back = {kind, *bits, {NULL, 0}};
    if (crn_is_float(value.kind))
        return real_of(back) == real || real != real;
    return to_integer(&back) && back.word == value.word;
}

static bool rename_value(const crn_decoder *decoder, const crn_value_plan *plan, scalar *value) {
    const crn_enum *file = plan->file_names;
    const size_t exact = crn_map_get(&file->by_value, value->word);
    uint64_t unnamed = value->word;
    uint64_t word = 0;
    for (size_t i = file->is_flags ? 0 : exact; i < file->count && (file->is_flags || i == exact); i++) {
        const uint64_t mask = file->names[i].value;
        if (file->is_flags && (!mask || (value->word & mask) != mask))
            continue;
        if (plan->live_names[i]) {
            word |= plan->live_names[i]->value;
            unnamed &= ~mask;
        }
    }
    for (size_t i = file->is_flags ? 0 : exact; i < file->count && (file->is_flags || i == exact); i++) {
        const uint64_t mask = file->names[i].value;
        if (!plan->live_names[i] && (!file->is_flags || ((value->word & mask) == mask && unnamed & mask)))
            return crn_names_need(plan->node->names, crn_span_of(file->names[i].name), false,
                                  decoder->error) != NULL;
    }
    if (file->is_flags || exact != CRN_ABSENT)
        *value = (scalar){plan->node->kind, word | unnamed, {NULL, 0}};
    return true;
}

/* A name or, for flags, any number of names and decimal numbers between bars. */
static bool read_names(const crn_decoder *decoder, const crn_node *node, scalar *value) {
    const bool is_flags = node->names->kind == CAIRN_I_FLAG_NAMES;
    crn_span left = value->text;
    *value = (scalar){node->kind, 0, {NULL, 0}};
    for (bool more = left.size || !is_flags; more;) {
        const uint8_t *bar = is_flags && left.size ? memchr(left.data, '|', left.size) : NULL;
        const crn_span word = {left.data, bar ? (size_t)(bar - left.data) : left.size};
        uint64_t number = 0;
        size_t digits = 0;
        for (; is_flags && digits < word.size && crn_is_digit(word.data[digits]) &&
               number <= (UINT64_MAX - (uint64_t)(word.data[digits] - '0')) / 10;
             digits++)
            number = number * 10 + (uint64_t)(word.data[digits] - '0');
        if (!digits || digits != word.size) {
            const crn_enum_name *name =
                crn_names_need(node->names, word, decoder->hand_written, decoder->error);
            if (!name)
                return false;
            number = name->value;
        }
        value->word |= number;
        more = bar != NULL;
        left = (crn_span){left.data + word.size + more, left.size - word.size - more};
    }
    return true;
}

static bool store_integer(const crn_decoder *decoder, const crn_value_plan *plan, scalar value, uint8_t *to) {
    const crn_node *node = plan->node;
    if (plan->file_names && plan->live_names && !plan->direct && !rename_value(decoder, plan, &value))
        return false;
    if (value.text.data && node->names && !read_names(decoder, node, &value))
        return false;
    /* A flag in the top bit of an int is a negative constant. */
    if (node->names && node->names->kind == CAIRN_I_FLAG_NAMES && value.word >> 31 == UINT64_MAX >> 31 &&
        node->size == 4)
        value.word &= UINT32_MAX;
    const crn_number number = node->kind == CRN_BOOL ? (crn_number){1, 0, 1, false} : node->number;
    if (!to_integer(&value) || !crn_number_holds(number, value.word, is_negative(value))) {
        char target[40];
        (void)snprintf(target, sizeof target, node->kind == CRN_BOOL ? "a bool" : "%u %ssigned bits",
                       crn_number_bits(number), number.is_signed ? "" : "un");
        return loses(decoder, value, target);
    }
    crn_store_number(node->number, to, value.word);
    return true;
}

static bool store_name(const crn_decoder *decoder, const crn_node *node, crn_span text, uint8_t *to) {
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
    } else if (text.data) {
        const crn_enum_name *name =
            crn_names_refresh(node->names, decoder->context->operation, decoder->error)
                ? crn_names_need(node->names, text, decoder->hand_written, decoder->error)
                : NULL;
        if (!name)
            return false;
        address = (uintptr_t)name->value;
    }
    memcpy(to, &address, sizeof address);
    return true;
}

static bool store_text(crn_decoder *decoder, const crn_node *node, crn_span text, uint8_t *to,
                       const crn_frame *frame) {
    const bool terminated = node->form == CAIRN_I_FORM_STRING || node->form == CAIRN_I_FORM_TEXT;
    if (terminated && text.size && memchr(text.data, 0, text.size))
        return crn_fail(decoder->error, CAIRN_ERROR_RANGE, "a C string cannot hold a NUL");
    if (node->form == CAIRN_I_FORM_STRING)
        return crn_make_string(decoder->allocations, node, to, text, frame);
    if (node->kind == CRN_KEY)
        return store_name(decoder, node, text, to);
    if (node->form == CAIRN_I_FORM_LINK) {
        cairn_link link = {{0}, {0}};
        if (text.data && !crn_parse_link(text, &link, decoder->error))
            return false;
        memcpy(to, &link, sizeof link);
        return true;
    }
    if (text.size > node->size - terminated)
        return crn_fail(decoder->error, CAIRN_ERROR_RANGE,
                        "\"%.*s\" has %zu bytes, and there is room for %zu", CRN_SHOW(text), text.size,
                        node->size - terminated);
    memset(to, 0, node->size);
    if (text.size)
        memcpy(to, text.data, text.size);
    return true;
}

static bool store_dynamic(crn_decoder *decoder, const crn_node *node, scalar value, uint8_t *to) {
    cairn_value made = {CAIRN_VALUE_NULL, {.integer = 0}};
    if (value.kind == CRN_BOOL) {
        made.kind = CAIRN_VALUE_BOOL;
        made.as.boolean = value.word;
    } else if (value.kind <= CRN_F64) {
        if (value.kind == CRN_U64 && value.word >> 63)
            return loses(decoder, value, "64 signed bits");
        made.kind = crn_is_float(value.kind) ? CAIRN_VALUE_FLOAT : CAIRN_VALUE_INTEGER;
        if (crn_is_float(value.kind))
            to_float(value, CRN_F64, &value.word);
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

static bool store_coded(crn_decoder *decoder, const crn_node *node, scalar value, uint8_t *to) {
    cairn_plain coded = {.text = (const char *)value.text.data, .size = value.text.size};
    uint64_t bits = 0;
    const bool fits = node->kind == CRN_F64 ? to_float(value, CRN_F64, &bits)
                      : node->kind == CRN_I64
                          ? to_integer(&value) && (is_negative(value) || !(value.word >> 63))
                          : value.kind > CRN_F64;
    coded.integer = node->kind == CRN_I64 ? (int64_t)value.word : 0;
    memcpy(&coded.real, &bits, sizeof bits);
    return fits ? crn_make_coded(decoder->allocations, node, to, &coded) : loses(decoder, value, "its codec");
}

static bool store(crn_decoder *decoder, const crn_value_plan *plan, scalar value, uint8_t *to,
                  const crn_frame *frame) {
    const crn_node *node = plan->node;
    if (node->form == CAIRN_I_FORM_DYNAMIC)
        return store_dynamic(decoder, node, value, to);
    const size_t name = plan->file_names && crn_is_stringlike(node->kind)
                            ? crn_map_get(&plan->file_names->by_value, value.word)
                            : CRN_ABSENT;
    if (name != CRN_ABSENT)
        value = (scalar){CRN_STRING, 0, crn_span_of(plan->file_names->names[name].name)};
    if (node->form == CAIRN_I_FORM_CODEC)
        return store_coded(decoder, node, value, to);
    if (node->kind <= CRN_U64)
        return store_integer(decoder, plan, value, to);
    uint64_t bits;
    if (crn_is_float(node->kind) && to_float(value, node->kind, &bits)) {
        crn_store_number(node->number, to, bits);
        return true;
    }
    if (value.kind > CRN_F64 && crn_is_stringlike(node->kind))
        return store_text(decoder, node, value.text, to, frame);
    if (value.kind > CRN_F64 && !value.text.data && crn_is_reference(node->kind)) {
        crn_store_pointer(to, NULL);
        return true;
    }
    char target[24];
    (void)snprintf(target, sizeof target, "this %s", crn_kind_name(node->kind));
    return loses(decoder, value, target);
}

bool crn_decode_scalar(crn_decoder *decoder, const crn_value_plan *plan, uint8_t *to, crn_frame *frame) {
    static const crn_kind dynamic_kinds[] = {CRN_DYNAMIC, CRN_BOOL,  CRN_I64,    CRN_F64,
                                             CRN_STRING,  CRN_BYTES, CRN_DYNAMIC};
    const crn_node *node = plan->node;
    scalar value = {plan->shape->kind, 0, {NULL, 0}};
    crn_ref ref = {CRN_REF_NULL, 0, {NULL, 0}};
    if (value.kind >= CRN_STRUCT || node->kind >= CRN_STRUCT)
        return crn_mismatched(decoder, plan, frame);
    if (value.kind <= CRN_F64) {
        value.word = crn_take_scalar(&decoder->reader, value.kind);
    } else if (crn_is_stringlike(value.kind)) {
        value.text = crn_take_string(&decoder->reader);
    } else if (value.kind == CRN_DYNAMIC) {
        const crn_dynamic dynamic = crn_take_dynamic(&decoder->reader);
        value = (scalar){dynamic_kinds[dynamic.kind], dynamic.word, dynamic.text};
        ref = dynamic.ref;
    } else {
        ref = crn_take_ref(&decoder->reader);
    }
    if (ref.kind != CRN_REF_NULL)
        return crn_is_reference(node->kind) || (node->kind == CRN_DYNAMIC && !ref.text.data)
                   ? crn_decode_pointer(decoder, node, ref, to, frame)
                   : crn_mismatched(decoder, plan, frame);
    if (store(decoder, plan, value, to, frame))
        return true;
    /* It must not go on sharing what the baseline owns. */
    if (node->traits & CRN_OWNS)
        memset(to, 0, node->size);
    return crn_bad_value(decoder, to, frame);
}
