/* Whether every value of one shape can be loaded as another. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "document/compat/comparison.h"
#include "package/tree/convert.h"
#include "package/tree/reshape.h"

#define NO_LIMIT UINT64_MAX

typedef struct shape_judge {
    crn_comparison *job;
    crn_liability liability;
    crn_judgement judgement;
} shape_judge;

/* The gravest finding stands, and of equals the first. */
static CAIRN_I_PRINTF(3, 4) void pronounce(shape_judge *judge, crn_verdict verdict, const char *format, ...) {
    if (verdict <= judge->judgement.verdict)
        return;
    judge->judgement.verdict = verdict;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(judge->judgement.reason, sizeof judge->judgement.reason, format, arguments);
    va_end(arguments);
}

void crn_meet_pair(crn_comparison *job, crn_met_pair pair) {
    crn_put(&job->pairs, &pair, sizeof pair);
    if (job->pairs.failed)
        (void)crn_fail_memory(job->task.error);
}

bool crn_still_is_a(const crn_comparison *job, uint32_t old, uint32_t new) {
    const uint32_t same = old == CRN_NONE ? CRN_NONE : crn_type_counterpart(job->old, old, job->new);
    return crn_schema_is_a(job->new, same, new);
}

static uint64_t stated_limit(const crn_shape *shape, const char *fact) {
    uint64_t limit;
    return crn_shape_number(shape, fact, &limit) ? limit : NO_LIMIT;
}

static void judge_limit(shape_judge *judge, uint64_t old, uint64_t new, const char *unit) {
    if (old <= new)
        return;
    if (old != NO_LIMIT)
        pronounce(judge, CRN_BREAKS, "it had room for %" PRIu64 " %s, and has for %" PRIu64, old, unit, new);
    else if (judge->job->old_states_facts)
        pronounce(judge, CRN_BREAKS, "it had room for any number of %s, and has for %" PRIu64, unit, new);
    else
        pronounce(judge, CRN_UNJUDGED, "it has room for %" PRIu64 " %s, and the older file records no limit",
                  new, unit);
}

static void try_scalar(shape_judge *judge, const crn_conversion *conversion, crn_scalar value) {
    cairn_error refusal;
    if (crn_convert_scalar(conversion, &value, crn_error_clear(&refusal)))
        return;
    /* A name that is gone is reported once for its enum, and not for each property. */
    if (refusal.code != CAIRN_ERROR_UNKNOWN || !conversion->saved_names)
        pronounce(judge, CRN_BREAKS, "%s", refusal.reason);
}

static void try_names(shape_judge *judge, const crn_conversion *conversion, crn_kind kind) {
    const crn_enum *names = conversion->saved_names;
    const uint64_t kept_bits = kind == CRN_U32 ? UINT32_MAX : UINT64_MAX;
    uint64_t all = 0;
    for (uint32_t i = 0; i < names->count; i++) {
        const uint64_t word = names->names[i].value & kept_bits;
        if (!crn_kind_holds(kind, word))
            continue;
        try_scalar(judge, conversion, (crn_scalar){.kind = kind, .word = word});
        all |= word;
    }
    if (!names->is_flags)
        return;
    try_scalar(judge, conversion, (crn_scalar){.kind = kind, .word = 0});
    try_scalar(judge, conversion, (crn_scalar){.kind = kind, .word = all});
}

static void try_extremes(shape_judge *judge, const crn_conversion *conversion, crn_destination old) {
    const unsigned magnitude_bits = old.kind == CRN_BOOL ? 1 : old.bits - crn_is_signed(old.kind);
    const uint64_t largest = magnitude_bits ? UINT64_MAX >> (64 - magnitude_bits) : 0;
    try_scalar(judge, conversion, (crn_scalar){.kind = old.kind, .word = largest});
    if (crn_is_signed(old.kind))
        try_scalar(judge, conversion, (crn_scalar){.kind = old.kind, .word = ~largest});
}

/* Each converts only if every value of its kind does. */
static crn_scalar awkward_value(crn_kind kind) {
    static const uint32_t f32_tenth = 0x3DCCCCCD;
    static const uint64_t f64_tenth = 0x3FB999999999999A;
    static const uint8_t nul[] = {0};
    switch (kind) {
    case CRN_F32:
        return (crn_scalar){.kind = kind, .word = f32_tenth};
    case CRN_F64:
        return (crn_scalar){.kind = kind, .word = f64_tenth};
    case CRN_BYTES:
        return (crn_scalar){.kind = kind, .text = {nul, sizeof nul}};
    case CRN_LINK:
        return (crn_scalar){.kind = kind, .text = crn_span_of("some:link")};
    default:
        return (crn_scalar){.kind = kind, .text = crn_span_of("any text")};
    }
}

static void judge_key(shape_judge *judge, const crn_shape *old, const crn_shape *new) {
    if (old->kind == CRN_KEY && strcmp(old->table, new->table) == 0)
        return;
    if (old->kind == CRN_KEY || crn_has_names(old))
        pronounce(judge, CRN_UNJUDGED, "each old name must be a key of %s", new->table);
    else
        pronounce(judge, CRN_BREAKS, "not all text is a key of %s", new->table);
}

static void judge_scalar(shape_judge *judge, const crn_shape *old, const crn_shape *new) {
    const crn_destination before = crn_stated_destination(judge->job->old, old);
    crn_conversion conversion = {.saved_names = before.names,
                                 .target = crn_stated_destination(judge->job->new, new)};
    if (crn_is_integer(old->kind) && !before.names && crn_shape_has_form(new, CRN_FORM_OF_INDEX)) {
        pronounce(judge, CRN_UNJUDGED,
                  "old numbers are taken as positions, so %s must keep its order for them", new->table);
        return;
    }
    if (before.names && conversion.target.names)
        crn_meet_pair(judge->job, (crn_met_pair){old->detail, new->detail, true, judge->liability});
    if (crn_is_stringlike(old->kind) && crn_is_stringlike(new->kind)) {
        judge_limit(judge, stated_limit(old, CRN_FACT_CAPACITY), stated_limit(new, CRN_FACT_CAPACITY),
                    "bytes");
        conversion.target.capacity = CRN_ANY_LENGTH;
    }
    if (crn_is_integer(old->kind) && old->kind == new->kind && !before.names &&
        !judge->job->old_states_facts) {
        judge_limit(judge, stated_limit(old, CRN_FACT_BITS), stated_limit(new, CRN_FACT_BITS), "bits");
    } else if (before.names) {
        try_names(judge, &conversion, old->kind);
    } else if (old->kind <= CRN_U64) {
        try_extremes(judge, &conversion, before);
    } else if (old->kind == CRN_DYNAMIC) {
        try_scalar(judge, &conversion, awkward_value(CRN_F64));
        try_scalar(judge, &conversion, awkward_value(CRN_STRING));
    } else {
        try_scalar(judge, &conversion, awkward_value(old->kind));
    }
    if (new->kind == CRN_KEY)
        judge_key(judge, old, new);
}

static bool are_related(const crn_schema *schema, uint32_t first, uint32_t second) {
    return crn_schema_is_a(schema, first, second) || crn_schema_is_a(schema, second, first);
}

/* Whether anything but a weak pointer can lead to a struct of the type in the new build. */
static bool can_be_owned(const crn_comparison *job, uint32_t target) {
    const crn_package *package = job->newer->package;
    for (uint32_t i = 0; i < package->object_count; i++)
        if (are_related(job->new, package->objects[i].type, target))
            return true;
    for (uint32_t t = 0; t < job->new->type_count; t++) {
        for (uint32_t f = 0; f < job->new->types[t].field_count; f++) {
            const crn_shape *shape = crn_innermost(job->new->types[t].fields[f].shape);
            const bool owns = shape->kind == CRN_REF || shape->kind == CRN_STRUCT;
            if (shape->kind == CRN_DYNAMIC || (owns && are_related(job->new, shape->detail, target)))
                return true;
        }
    }
    return false;
}

static void judge_reference(shape_judge *judge, const crn_shape *old, const crn_shape *new) {
    const crn_comparison *job = judge->job;
    if (old->detail != CRN_NONE && judge->liability == CRN_LOADER_ANSWERS)
        job->is_pointed_at[old->detail] = true;
    if (!crn_reference_converts(new->kind, false))
        pronounce(judge, CRN_BREAKS, "a reference is no %s", crn_kind_name(new->kind));
    else if (new->kind != CRN_DYNAMIC && !crn_still_is_a(job, old->detail, new->detail))
        pronounce(judge, CRN_BREAKS, "its targets have another type");
    else if (old->kind == CRN_REF && new->kind == CRN_WEAK && !can_be_owned(job, new->detail))
        pronounce(judge, CRN_BREAKS, "nothing else leads to its targets");
    else if (old->kind == CRN_REF && new->kind == CRN_WEAK)
        pronounce(judge, CRN_UNJUDGED, "something else must lead to each of its targets");
}

uint64_t crn_most_elements(const crn_shape *shape) {
    if (shape->kind == CRN_ARRAY)
        return shape->detail;
    const uint64_t width = stated_limit(shape, CRN_FACT_WIDTH);
    const uint64_t height = stated_limit(shape, CRN_FACT_HEIGHT);
    if (width <= UINT32_MAX && height <= UINT32_MAX)
        return width * height;
    return stated_limit(shape, CRN_FACT_CAPACITY);
}

static void judge_map_keys(shape_judge *judge, const crn_shape *old, const crn_shape *new) {
    crn_comparison *job = judge->job;
    const uint32_t old_enum = crn_keying_enum(job->old, old);
    const uint32_t new_enum = crn_keying_enum(job->new, new);
    const char *old_table = crn_shape_fact(old, CRN_FACT_TABLE);
    const char *new_table = crn_shape_fact(new, CRN_FACT_TABLE);
    if (old_enum != CRN_NONE && new_enum != CRN_NONE)
        crn_meet_pair(job, (crn_met_pair){old_enum, new_enum, true, judge->liability});
    else if (new_enum != CRN_NONE)
        pronounce(judge, CRN_UNJUDGED, "each old key must be a name of %s", job->new->enums[new_enum].name);
    else if (new_table && (!old_table || strcmp(old_table, new_table) != 0))
        pronounce(judge, CRN_UNJUDGED, "each old key must be a key of %s", new_table);
}

/* A bitset that is saved by name takes one that was saved as bytes, or as a list of an enum's names. */
static void judge_bits(shape_judge *judge, const crn_shape *old, const crn_shape *new) {
    crn_comparison *job = judge->job;
    const uint32_t names = crn_keying_enum(job->new, new);
    if (old->kind == CRN_MAP && old->element->kind == CRN_BOOL)
        judge_map_keys(judge, old, new);
    else if (old->kind == CRN_BYTES)
        pronounce(judge, CRN_UNJUDGED,
                  "old bits go by position, so their names must keep their order for them");
    else if (old->kind != CRN_LIST || !crn_has_names(old->element))
        pronounce(judge, CRN_BREAKS, "no %s becomes a bitset", crn_kind_name(old->kind));
    else if (names != CRN_NONE)
        crn_meet_pair(job, (crn_met_pair){old->element->detail, names, true, judge->liability});
    else
        pronounce(judge, CRN_UNJUDGED, "each old name must be a key of its table");
}

static void judge_extent(shape_judge *judge, const crn_shape *old, const crn_shape *new) {
    if (crn_shape_fact(old, CRN_FACT_BASELINE) && !crn_shape_fact(new, CRN_FACT_BASELINE))
        pronounce(judge, CRN_UNJUDGED, "old saves need cairn_set_baseline, and the newer was made without");
    if (old->kind == CRN_MAP) {
        judge_map_keys(judge, old, new);
    } else if (new->kind == CRN_MAP && crn_shape_fact(new, CRN_FACT_TABLE)) {
        pronounce(judge, CRN_UNJUDGED, "old elements go by position, so %s must keep its order for them",
                  crn_shape_fact(new, CRN_FACT_TABLE));
    } else if (old->kind == CRN_GRID && stated_limit(new, CRN_FACT_WIDTH) != NO_LIMIT) {
        judge_limit(judge, stated_limit(old, CRN_FACT_WIDTH), stated_limit(new, CRN_FACT_WIDTH), "columns");
        judge_limit(judge, stated_limit(old, CRN_FACT_HEIGHT), stated_limit(new, CRN_FACT_HEIGHT), "rows");
    } else if (crn_most_elements(old) == NO_LIMIT && new->kind == CRN_ARRAY) {
        pronounce(judge, CRN_BREAKS, "it has room for %" PRIu32 " elements", new->detail);
    } else {
        judge_limit(judge, crn_most_elements(old), crn_most_elements(new), "elements");
    }
}

crn_judgement crn_judge_shape(crn_comparison *job, const crn_shape *old, const crn_shape *new,
                              crn_liability liability) {
    shape_judge judge = {job, liability, {CRN_SAFE, ""}};
    for (; crn_sequence_converts(old->kind, new->kind) && !crn_shape_has_form(new, CRN_FORM_OF_BITS);
         old = old->element, new = new->element)
        judge_extent(&judge, old, new);
    if (new->kind == CRN_MAP && crn_shape_has_form(new, CRN_FORM_OF_BITS))
        judge_bits(&judge, old, new);
    else if (old->kind == CRN_STRUCT && new->kind == CRN_STRUCT)
        crn_meet_pair(job, (crn_met_pair){old->detail, new->detail, false, liability});
    else if (!crn_is_leaf(old) || !crn_is_leaf(new))
        pronounce(&judge, CRN_BREAKS, "no %s becomes a %s", crn_kind_name(old->kind),
                  crn_kind_name(new->kind));
    else if (crn_is_reference(old->kind))
        judge_reference(&judge, old, new);
    else
        judge_scalar(&judge, old, new);
    return judge.judgement;
}
