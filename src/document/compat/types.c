/* What has changed between two types, or two enums, that a load would pair. */
#include <inttypes.h>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "document/compat/comparison.h"
#include "package/tree/convert.h"
#include "reflect/schema/rule_rank.h"

bool crn_first_time(crn_comparison *job, const char *sort, const char *first, const char *second) {
    crn_buffer_clear(&job->text);
    crn_put_format(&job->text, "%s %s %s", sort, first, second);
    const crn_span subject = crn_buffer_span(&job->text);
    if (job->text.failed)
        return crn_fail_memory(job->task.error);
    if (crn_dictionary_get(&job->done, subject) != CRN_ABSENT)
        return false;
    const char *copy = crn_arena_text(&job->arena, subject);
    return (copy && crn_dictionary_put(&job->done, crn_span_of(copy), 0)) || crn_fail_memory(job->task.error);
}

static const char *path_of_part(crn_comparison *job, const char *owner, const char *part) {
    crn_buffer_clear(&job->path);
    crn_put_format(&job->path, "%s.%s", owner, part);
    return crn_buffer_text(&job->path);
}

static cairn_finding_kind finding_of_loss(crn_liability liability) {
    return liability == CRN_MIGRATION_ANSWERS ? CAIRN_FINDING_NOTE : CAIRN_FINDING_BREAKING;
}

/* Two types that are being compared. */
typedef struct type_pair {
    crn_comparison *job;
    const crn_type *old;
    const crn_type *new;
    crn_liability liability;
} type_pair;

static void report_shape(const type_pair *pair, const char *path, const crn_shape *old,
                         const crn_shape *new) {
    static const char *const outcomes[] = {[CRN_SAFE] = "holds every old value",
                                           [CRN_UNJUDGED] = "cannot be judged: ",
                                           [CRN_BREAKS] = "does not hold every old value: "};
    crn_comparison *job = pair->job;
    const crn_judgement judgement = crn_judge_shape(job, old, new, pair->liability);
    const cairn_finding_kind kind =
        judgement.verdict == CRN_BREAKS ? finding_of_loss(pair->liability) : CAIRN_FINDING_NOTE;
    crn_buffer_clear(&job->text);
    crn_put_shape(&job->text, job->old, old);
    const size_t middle = job->text.size;
    crn_put_shape(&job->text, job->new, new);
    const char *both = crn_buffer_text(&job->text);
    if (job->text.failed)
        (void)crn_fail_memory(job->task.error);
    else if (job->text.size != 2 * middle || memcmp(both, both + middle, middle) != 0)
        crn_task_report(&job->task, kind, path, "changes from %.*s to %s, which %s%s", (int)middle, both,
                        both + middle, outcomes[judgement.verdict], judgement.reason);
    else if (judgement.verdict != CRN_SAFE)
        crn_task_report(&job->task, kind, path, "%s%s", outcomes[judgement.verdict], judgement.reason);
}

/* The property that a fact of `field` names, or CRN_NONE. */
static uint32_t field_named_by(const crn_type *type, const crn_field *field, const char *fact) {
    const char *name = crn_fact(&field->facts, 0, fact);
    return name ? crn_type_find_field(type, crn_span_of(name)) : CRN_NONE;
}

/* The number that a tag's value, which is a name or a number, stands for. `names` may be NULL. */
static bool read_tag_value(const crn_enum *names, crn_span text, crn_scalar *value) {
    int64_t number = 0;
    const uint32_t name = names ? crn_roll_find(crn_roll_of_enum(names), text) : CRN_NONE;
    const bool is_number = name == CRN_NONE && crn_parse_signed(text, &number) == CRN_NUMBER_OK;
    *value =
        (crn_scalar){.kind = CRN_I64, .word = name == CRN_NONE ? (uint64_t)number : names->names[name].value};
    return is_number || name != CRN_NONE;
}

/* Whether a value of a tag chooses `arm`. `names` are the tag's, or NULL. */
static bool chooses_arm(const crn_enum *names, uint64_t value, const crn_field *arm) {
    const char *exceptions = crn_fact(&arm->facts, 0, CRN_FACT_TAG_EXCEPTIONS);
    const char *listed = exceptions ? exceptions : crn_fact(&arm->facts, 0, CRN_FACT_TAG_VALUES);
    crn_scalar wanted;
    for (crn_span word; crn_next_word(&listed, &word);)
        if (read_tag_value(names, word, &wanted) && wanted.word == value)
            return !exceptions;
    return exceptions != NULL;
}

typedef struct arm_pair {
    const crn_field *old;
    const crn_field *new;
    crn_conversion tag;
} arm_pair;

/* Whether a value of the old tag chose the arm, and loads as one that does not. */
static bool loses_arm(const arm_pair *arms, crn_span value) {
    cairn_error ignored;
    crn_scalar loaded;
    /* A value that does not load at all is reported for the tag. */
    return read_tag_value(arms->tag.saved_names, value, &loaded) &&
           chooses_arm(arms->tag.saved_names, loaded.word, arms->old) &&
           crn_convert_scalar(&arms->tag, &loaded, crn_error_clear(&ignored)) &&
           !chooses_arm(arms->tag.target.names, loaded.word, arms->new);
}

/* A value at which the arm is lost, or else an empty span. */
static crn_span find_lost_value(const arm_pair *arms) {
    const char *values = crn_fact(&arms->old->facts, 0, CRN_FACT_TAG_VALUES);
    const crn_enum *names = values ? NULL : arms->tag.saved_names;
    for (uint32_t i = 0; names && i < names->count; i++)
        if (loses_arm(arms, crn_span_of(names->names[i].name)))
            return crn_span_of(names->names[i].name);
    const char *suspects = values ? values : crn_fact(&arms->new->facts, 0, CRN_FACT_TAG_EXCEPTIONS);
    if (!suspects)
        return crn_span_of("any other value");
    for (crn_span value; crn_next_word(&suspects, &value);)
        if (loses_arm(arms, value))
            return value;
    return crn_span_of("");
}

static void compare_arms(const type_pair *pair, const char *path, const crn_field *old,
                         const crn_field *new) {
    crn_task *task = &pair->job->task;
    const cairn_finding_kind loss = finding_of_loss(pair->liability);
    if (!(new->flags &CRN_FIELD_CONDITIONAL))
        return;
    if (!(old->flags & CRN_FIELD_CONDITIONAL)) {
        crn_task_report(task, loss, path, "becomes an arm, and old saves may have it where it is not in use");
        return;
    }
    const uint32_t old_tag = field_named_by(pair->old, old, CRN_FACT_TAG);
    const uint32_t new_tag = field_named_by(pair->new, new, CRN_FACT_TAG);
    if (old_tag == CRN_NONE || new_tag == CRN_NONE) {
        crn_task_report(task, CAIRN_FINDING_NOTE, path,
                        "cannot be judged: the files do not both say when it is in use");
        return;
    }
    if (crn_field_partner(pair->old, old_tag, pair->new) != new_tag) {
        crn_task_report(task, loss, path, "is chosen by %s, and was by %s", pair->new->fields[new_tag].name,
                        pair->old->fields[old_tag].name);
        return;
    }
    const crn_conversion tag = {
        .saved_names = crn_names_of(pair->job->old, pair->old->fields[old_tag].shape),
        .target = {.kind = CRN_I64,
                   .bits = 64,
                   .names = crn_names_of(pair->job->new, pair->new->fields[new_tag].shape)}};
    const crn_span lost = find_lost_value(&(arm_pair){old, new, tag});
    if (lost.size)
        crn_task_report(task, loss, path, "is no longer in use when %s is %.*s",
                        pair->new->fields[new_tag].name, CRN_SHOW(lost));
}

/* The property that stands for all those whose length is that of `field`. */
static uint32_t length_group_of(const crn_type *type, uint32_t field) {
    const uint32_t other = field_named_by(type, &type->fields[field], CRN_FACT_LENGTH);
    return other == CRN_NONE ? field : other;
}

static void compare_lengths(const type_pair *pair, const char *path, uint32_t old, uint32_t new) {
    const uint32_t group = length_group_of(pair->new, new);
    for (uint32_t other = 0; group != new && pair->job->old_states_facts &&other < pair->new->field_count;
         other++) {
        const bool is_earlier = other < new || other == group;
        const uint32_t before = is_earlier && length_group_of(pair->new, other) == group
                                    ? crn_field_partner(pair->new, other, pair->old)
                                    : CRN_NONE;
        if (before == CRN_NONE || length_group_of(pair->old, before) == length_group_of(pair->old, old))
            continue;
        /* What was only carried gives way. */
        if (crn_is_carried(&pair->old->fields[before].facts) || crn_is_carried(&pair->old->fields[old].facts))
            continue;
        crn_task_report(&pair->job->task, finding_of_loss(pair->liability), path,
                        "comes to share its length with %s, which old saves do not",
                        pair->new->fields[other].name);
        return;
    }
}

static uint64_t largest_count(const crn_schema *schema, const crn_shape *count) {
    const unsigned bits = crn_stated_destination(schema, count).bits - crn_is_signed(count->kind);
    return bits >= 31 ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
}

/* A new list is given the length of the old ones beside it. */
static void compare_new_field(const type_pair *pair, uint32_t index) {
    const crn_field *new = &pair->new->fields[index];
    const char *path = path_of_part(pair->job, pair->new->name, new->name);
    const uint64_t room = crn_most_elements(new->shape);
    uint64_t needed = 0;
    for (uint32_t other = 0; crn_is_sequence(new->shape->kind) && other < pair->new->field_count; other++) {
        const uint32_t before = length_group_of(pair->new, other) == length_group_of(pair->new, index)
                                    ? crn_field_partner(pair->new, other, pair->old)
                                    : CRN_NONE;
        const crn_shape *shape = before == CRN_NONE ? NULL : pair->old->fields[before].shape;
        if (!shape)
            continue;
        const uint64_t most =
            crn_is_sequence(shape->kind) ? crn_most_elements(shape) : largest_count(pair->job->old, shape);
        needed = !needed || most < needed ? most : needed;
    }
    if (needed <= room)
        crn_task_report(&pair->job->task, CAIRN_FINDING_NOTE, path, "is new");
    else if (pair->job->old_states_facts)
        crn_task_report(
            &pair->job->task, finding_of_loss(pair->liability), path,
            "is new, and has room for %" PRIu64 " elements where old saves may have a greater length", room);
    else
        crn_task_report(&pair->job->task, CAIRN_FINDING_NOTE, path,
                        "cannot be judged: it is new, and the older file records no limit to its length");
}

static void compare_old_field(const type_pair *pair, uint32_t index) {
    crn_task *task = &pair->job->task;
    const crn_field *old = &pair->old->fields[index];
    const char *path = path_of_part(pair->job, pair->old->name, old->name);
    const uint32_t partner = crn_field_partner(pair->old, index, pair->new);
    if (partner == CRN_NONE) {
        if (crn_field_is_retired(pair->new->retired, old))
            crn_task_report(task, CAIRN_FINDING_NOTE, path, "is retired");
        else if (crn_is_carried(&old->facts))
            crn_task_report(task, CAIRN_FINDING_NOTE, path, "is unknown data to both builds");
        else
            crn_task_report(task, finding_of_loss(pair->liability), path,
                            "is gone, and is neither renamed nor retired");
        return;
    }
    const crn_field *new = &pair->new->fields[partner];
    if (strcmp(old->name, new->name) != 0)
        crn_task_report(task, CAIRN_FINDING_NOTE, path, "is renamed to %s", new->name);
    report_shape(pair, path, old->shape, new->shape);
    compare_arms(pair, path, old, new);
    compare_lengths(pair, path, index, partner);
}

static void compare_versions(crn_comparison *job, const crn_type *old, const crn_type *new) {
    uint64_t oldest = 0;
    crn_fact_number(&new->facts, 0, CRN_FACT_OLDEST_VERSION, &oldest);
    if (new->version == old->version)
        return;
    const bool migrates = new->version > old->version &&oldest <= old->version;
    const char *refusal = new->version < old->version ? "old saves are refused" : "a migration is missing";
    crn_task_report(&job->task, migrates ? CAIRN_FINDING_NOTE : CAIRN_FINDING_BREAKING, old->name,
                    "goes from version %" PRIu32 " to %" PRIu32 ", so %s", old->version, new->version,
                    migrates ? "the game's migration answers for its changes" : refusal);
}

static void compare_types(crn_comparison *job, crn_met_pair met) {
    type_pair pair = {job, &job->old->types[met.old], &job->new->types[met.new], met.liability};
    const crn_type *old = pair.old;
    compare_versions(job, old, pair.new);
    if (pair.new->version > old->version)
        pair.liability = CRN_MIGRATION_ANSWERS;
    if (crn_type_counterpart(job->old, met.old, job->new) == met.new) {
        if (strcmp(old->name, pair.new->name) != 0)
            crn_task_report(&job->task, CAIRN_FINDING_NOTE, old->name, "is renamed to %s", pair.new->name);
        if (old->base != CRN_NONE &&
            !crn_schema_is_a(job->new, met.new, crn_type_counterpart(job->old, old->base, job->new)))
            crn_task_report(&job->task, CAIRN_FINDING_BREAKING, old->name, "no longer extends %s",
                            job->old->types[old->base].name);
    }
    if (old->flags & CRN_TYPE_INSTANCED && !(pair.new->flags &CRN_TYPE_INSTANCED))
        crn_task_report(&job->task, CAIRN_FINDING_BREAKING, old->name,
                        "no longer has a `.baseline`, from which old saves take what they omit");
    for (uint32_t i = 0; i < old->field_count; i++)
        compare_old_field(&pair, i);
    for (uint32_t i = 0; i < pair.new->field_count; i++)
        if (crn_field_partner(pair.new, i, old) == CRN_NONE)
            compare_new_field(&pair, i);
}

/* Whether the newer game says what is to become of a name that one of its enums lacks. */
static bool has_remedy(const crn_comparison *job, const char *set, const char *name) {
    const crn_facts *rules = crn_schema_facts(job->new, CRN_SUBJECT_CONTENT, CRN_SUBJECT_OF_RULES);
    size_t best_rank = 1;
    bool remedies = false;
    for (uint32_t i = 0; i < rules->count; i++) {
        const char *text = crn_fact_at(rules, i)->value;
        crn_span effect, rule_set, pattern;
        if (!crn_next_word(&text, &effect) || !crn_next_word(&text, &rule_set) ||
            !crn_next_word(&text, &pattern))
            continue;
        const size_t rank = crn_rank_of_rule(crn_span_is(rule_set, "*") ? CRN_NO_NAME : rule_set, pattern,
                                             crn_span_of(set), crn_span_of(name));
        if (rank >= best_rank) {
            best_rank = rank;
            remedies = crn_span_is(effect, CRN_RULE_REMEDIES);
        }
    }
    return remedies;
}

static void compare_enums(crn_comparison *job, crn_met_pair met) {
    const crn_enum *old = &job->old->enums[met.old];
    const crn_enum *new = &job->new->enums[met.new];
    const char *carried =
        crn_fact(crn_schema_facts(job->old, CRN_SUBJECT_ENUM, old->name), 0, CRN_FACT_CARRIED);
    for (uint32_t i = 0; i < old->count; i++) {
        const char *path = path_of_part(job, old->name, old->names[i].name);
        const uint32_t counterpart = crn_enum_counterpart(old, i, new);
        if (counterpart == CRN_NONE && crn_has_word(carried, crn_span_of(old->names[i].name)))
            crn_task_report(&job->task, CAIRN_FINDING_NOTE, path, "is unknown to both builds");
        else if (counterpart == CRN_NONE && has_remedy(job, new->name, old->names[i].name))
            crn_task_report(&job->task, CAIRN_FINDING_NOTE, path, "is gone, and the game has a rule for it");
        else if (counterpart == CRN_NONE)
            crn_task_report(&job->task, finding_of_loss(met.liability), path, "is gone, and is not renamed");
        else if (strcmp(old->names[i].name, new->names[counterpart].name) != 0)
            crn_task_report(&job->task, CAIRN_FINDING_NOTE, path, "is renamed to %s",
                            new->names[counterpart].name);
    }
}

/* A pair that a migration answers for in one place may have nobody to answer for it in another, so those come
 * last. */
static void compare_pairs_under(crn_comparison *job, crn_liability liability) {
    for (size_t i = 0; i < CRN_LENGTH(&job->pairs, crn_met_pair) && crn_task_ok(&job->task); i++) {
        const crn_met_pair met = CRN_ITEMS(&job->pairs, crn_met_pair)[i];
        if (met.liability != liability)
            continue;
        if (met.is_enum &&
            crn_first_time(job, "enums", job->old->enums[met.old].name, job->new->enums[met.new].name))
            compare_enums(job, met);
        if (!met.is_enum &&
            crn_first_time(job, "types", job->old->types[met.old].name, job->new->types[met.new].name))
            compare_types(job, met);
    }
}

void crn_compare_pairs(crn_comparison *job) {
    compare_pairs_under(job, CRN_LOADER_ANSWERS);
    compare_pairs_under(job, CRN_MIGRATION_ANSWERS);
    crn_buffer_clear(&job->pairs);
}
