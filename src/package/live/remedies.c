/* Keeping the rules, and choosing among them. */
#include "package/live/remedies.h"

#include <stdio.h>

#include "base/error.h"
#include "package/evolve/real_names.h"
#include "reflect/schema/rule_rank.h"

enum {
    LONGEST_CHAIN_OF_RULES = 16
};

static size_t rank_of_rule(const cairn_content_rule *rule, const crn_content *content) {
    return crn_rank_of_rule(crn_span_of(rule->set), crn_span_of(rule->name ? rule->name : "*"),
                            crn_span_of(content->set), content->name);
}

static const cairn_content_rule *best_rule(const crn_remedies *remedies, const crn_content *content) {
    const cairn_content_rule *best = NULL;
    size_t best_rank = 1;
    for (size_t i = 0; i < CRN_LENGTH(&remedies->rules, cairn_content_rule); i++) {
        const cairn_content_rule *rule = &CRN_ITEMS(&remedies->rules, cairn_content_rule)[i];
        const size_t rank = rank_of_rule(rule, content);
        if (rank >= best_rank) {
            best = rule;
            best_rank = rank;
        }
    }
    return best;
}

/* A replacement may be missing too. Once a placeholder has stood in, the real name is kept whatever follows.
 */
static crn_substitute choose_substitute(const cairn_context *context, const crn_closure *closure,
                                        const crn_content *content, unsigned leeway) {
    const crn_substitute none = {CAIRN_REMEDY_NONE, {NULL, 0}};
    crn_substitute chosen = none;
    crn_content next = *content;
    for (int steps = 0; next.name.data && !crn_content_exists(context, closure, &next); steps++) {
        const cairn_content_rule *rule = best_rule(crn_remedies_of(context), &next);
        if (!rule || rule->remedy == CAIRN_REMEDY_NONE || steps == LONGEST_CHAIN_OF_RULES)
            return none;
        if (chosen.remedy != CAIRN_REMEDY_PLACEHOLDER)
            chosen.remedy = rule->remedy;
        chosen.name = next.name = crn_span_of(rule->replacement);
    }
    return crn_if_allowed(chosen, leeway);
}

/* Only an enum's names are in a schema for `compat` to miss, so the rules for other sets are left out. */
static bool state_rules(const crn_remedies *remedies, crn_closure *closure) {
    crn_schema *schema = &closure->schema;
    crn_buffer value = {.allocator = schema->arena.allocator};
    bool stated = true;
    for (size_t i = 0; stated && schema->enum_count && i < CRN_LENGTH(&remedies->rules, cairn_content_rule);
         i++) {
        const cairn_content_rule *rule = &CRN_ITEMS(&remedies->rules, cairn_content_rule)[i];
        if (rule->set && crn_schema_find_enum(schema, crn_span_of(rule->set)) == CRN_NONE)
            continue;
        char name[32];
        (void)snprintf(name, sizeof name, CRN_FACT_RULE "%u", (unsigned)i + 1);
        crn_facts *facts = crn_schema_add_subject(schema, CRN_SUBJECT_CONTENT, CRN_SUBJECT_OF_RULES);
        if (facts && (facts->count == CRN_MOST_FACTS || crn_fact(facts, 0, name)))
            continue;
        crn_buffer_clear(&closure->schema_bytes);
        crn_buffer_clear(&value);
        crn_put_format(&value, "%s %s %s",
                       rule->remedy == CAIRN_REMEDY_NONE ? CRN_RULE_REFUSES : CRN_RULE_REMEDIES,
                       rule->set ? rule->set : "*", rule->name ? rule->name : "*");
        stated =
            facts && crn_facts_set(&schema->arena, facts, 0, name, crn_buffer_text(&value)) && !value.failed;
    }
    crn_buffer_free(&value);
    return stated;
}

static void destroy_remedies(crn_attachment *attachment, cairn_context *context) {
    crn_buffer_free(&((crn_remedies *)attachment)->rules);
    crn_release(&context->host.allocator, attachment);
}

static crn_remedies *attach_remedies(cairn_context *context) {
    crn_remedies *remedies = (crn_remedies *)context->attachments[CRN_ATTACHED_REMEDIES];
    if (remedies)
        return remedies;
    remedies = crn_allocate(&context->host.allocator, sizeof *remedies);
    if (!remedies)
        return NULL;
    *remedies = (crn_remedies){.attachment = {destroy_remedies},
                               .rules = {.allocator = &context->host.allocator},
                               .real_names = &crn_real_name_writer,
                               .state = state_rules,
                               .choose = choose_substitute};
    crn_install_decoding_remedies(remedies);
    context->attachments[CRN_ATTACHED_REMEDIES] = &remedies->attachment;
    return remedies;
}

/* NULL if it is sound. */
static const char *fault_of_rule(const cairn_content_rule *rule) {
    if (!rule)
        return "is NULL";
    if ((unsigned)rule->remedy > CAIRN_REMEDY_NULL)
        return "has no such remedy";
    if ((rule->set && !*rule->set) || (rule->name && !*rule->name) ||
        (rule->replacement && !*rule->replacement))
        return "has an empty text; use NULL";
    if (rule->replacement && (rule->remedy == CAIRN_REMEDY_NONE || rule->remedy == CAIRN_REMEDY_NULL))
        return "has a replacement, and so needs CAIRN_REMEDY_RENAME or CAIRN_REMEDY_PLACEHOLDER";
    if (rule->remedy == CAIRN_REMEDY_PLACEHOLDER && rule->replacement && !rule->set)
        return "has a placeholder, and so needs a set";
    if (rule->remedy == CAIRN_REMEDY_RENAME &&
        (!rule->replacement || !rule->name || rule->name[strlen(rule->name) - 1] == '*'))
        return "is a renaming, and so needs a whole name and a replacement";
    return NULL;
}

static bool intern_rule_text(cairn_context *context, const char **text) {
    if (!*text)
        return true;
    *text = crn_intern(context, crn_span_of(*text));
    return *text != NULL;
}

bool cairn_if_missing(cairn_context *context, const cairn_content_rule *rule, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    if (fault_of_rule(rule))
        return crn_fail(error, CAIRN_ERROR_ARGUMENT, "the rule for missing content %s", fault_of_rule(rule));
    cairn_content_rule kept = *rule;
    crn_remedies *remedies = attach_remedies(context);
    if (!remedies || !intern_rule_text(context, &kept.set) || !intern_rule_text(context, &kept.name) ||
        !intern_rule_text(context, &kept.replacement))
        return crn_fail_memory(error);
    remedies->rules.failed = false;
    crn_put(&remedies->rules, &kept, sizeof kept);
    return !remedies->rules.failed || crn_fail_memory(error);
}
