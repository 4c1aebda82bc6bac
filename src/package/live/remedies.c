/* Keeping the rules, and choosing among them. */
#include "package/live/remedies.h"

#include "base/error.h"
#include "package/evolve/real_names.h"

enum {
    LONGEST_CHAIN_OF_RULES = 16
};

/* 0 if it does not fit. A longer pattern ranks higher, and a whole name above any pattern. */
static size_t rank_of_rule(const cairn_content_rule *rule, const crn_content *content) {
    const crn_span name = content->name;
    const char *pattern = rule->name ? rule->name : "*";
    const size_t size = strlen(pattern);
    if (rule->set && strcmp(rule->set, content->set) != 0)
        return 0;
    size_t rank = 0;
    if (crn_span_is(name, pattern))
        rank = name.size + 2;
    else if (pattern[size - 1] == '*' && name.size >= size - 1 && memcmp(name.data, pattern, size - 1) == 0)
        rank = size;
    return rank ? 2 * rank + (rule->set != NULL) : 0;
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
