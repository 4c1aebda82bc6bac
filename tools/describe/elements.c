#include "elements.h"

static bool has_typedef(CXType type, const char *name) {
    do {
        if (type.kind == CXType_Typedef && equal(name_of(clang_getTypeDeclaration(type)), name))
            return true;
    } while (unwrap(&type));
    return false;
}

/* These are `int` on some platforms and `long` on others, and files must not differ by platform. */
static bool needs_widening(CXType type) {
    static const char *const names[] = {"size_t",       "ssize_t",       "ptrdiff_t",    "intptr_t",
                                        "uintptr_t",    "time_t",        "off_t",        "clock_t",
                                        "int_fast16_t", "uint_fast16_t", "int_fast32_t", "uint_fast32_t"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (has_typedef(type, names[i]))
            return true;
    return false;
}

/* The outermost typedef that has a rule. */
static Rule *rule_by_name(const Job *job, CXType type) {
    do {
        const char *name = type.kind == CXType_Typedef ? name_of(clang_getTypeDeclaration(type)) : "";
        EACH (Rule, rule, job->rules) {
            if (rule->typedef_name && equal(rule->typedef_name, name))
                return rule;
        }
    } while (unwrap(&type));
    return NULL;
}

static bool fits_loosely(const Rule *rule, CXType type) {
    if (rule->type.kind == CXType_IncompleteArray && is_array(type))
        return equal(exact_key(element_of(rule->type)), exact_key(element_of(type)));
    /* A `const char *` is often a literal, and freeing one crashes. */
    const bool is_string = kind_of(type) == CXType_Pointer && is_plain_char(target_of(type));
    return !is_string && equal(exact_key(rule->type), loose_key(type));
}

static Rule *rule_for(Job *job, CXType type, CXCursor declaration) {
    Rule *named = rule_by_name(job, type);
    if (named || (is_array(type) && rule_by_name(job, element_of(type))))
        return named;
    const char *char_name = name_for_char(&job->catalog, type, text_before_name(declaration));
    EACH (Rule, rule, job->rules) {
        if (!rule->typedef_name && is_for_char_name(rule, char_name) &&
            clang_equalTypes(rule->type, clang_getCanonicalType(type)))
            return rule;
    }
    EACH (Rule, rule, job->rules) {
        if (!rule->typedef_name && is_for_char_name(rule, char_name) && fits_loosely(rule, type))
            return rule;
    }
    return NULL;
}

bool is_read_only(CXType type) {
    const CXType canonical = clang_getCanonicalType(type);
    return clang_isConstQualifiedType(canonical) || clang_isVolatileQualifiedType(canonical);
}

static Element by_rule(Rule *rule) {
    if (equal(rule->call->name, "CAIRN_SKIP_EVERY"))
        return (Element){.verdict = VERDICT_SKIPPED, .rule = rule};
    Element element = {
        .verdict = VERDICT_DESCRIBED, .text = rule->call->arguments[1], .options = "", .rule = rule};
    for (ptrdiff_t i = 2; i < arrlen(rule->call->arguments); i++)
        element.options = format("%s, %s", element.options, rule->call->arguments[i]);
    return element;
}

static Element known(const char *text, Type *mentioned) {
    return (Element){.verdict = VERDICT_DESCRIBED, .text = text, .options = "", .mentioned = mentioned};
}

static Element by_type(const Job *job, CXType type) {
    Type *declared = type_of(&job->catalog, type);
    if (has_typedef(type, "cairn_type"))
        return known("CAIRN_OF_TYPE_REF", NULL);
    if (is_integer(type) || kind_of(type) == CXType_Float || kind_of(type) == CXType_Double) {
        Element number = known("CAIRN_OF_VALUE", NULL);
        number.options = needs_widening(type) ? ", .wide = true" : "";
        return number;
    }
    if (!declared || !declared->name)
        return (Element){.verdict = VERDICT_OPEN};
    if (is_enum(declared))
        return known(format("CAIRN_OF_ENUM(%s)", declared->name), declared);
    if (equal(declared->name, "cairn_link"))
        return known("CAIRN_OF_LINK", NULL);
    if (equal(declared->name, "cairn_value"))
        return known("CAIRN_OF_DYNAMIC", NULL);
    /* The members of the system's structs differ between platforms. */
    const bool is_foreign = is_from_system(declared->cursor) && !starts_with(declared->name, "cairn_");
    if (is_foreign && !declared->block && !declared->is_elsewhere)
        return (Element){.verdict = VERDICT_OPEN};
    return known(format("CAIRN_OF_STRUCT(%s)", declared->name), declared);
}

static bool is_plain_array(const Job *job, CXType type) {
    if (kind_of(type) != CXType_ConstantArray || clang_getArraySize(clang_getCanonicalType(type)) == 0)
        return false;
    return !is_plain_char(element_of(type)) || rule_by_name(job, element_of(type));
}

Element element_for(Job *job, CXType type, CXCursor declaration) {
    Rule *rule = rule_for(job, type, declaration);
    const bool is_unsized = is_array(type) && clang_getArraySize(clang_getCanonicalType(type)) <= 0;
    Element element = {.verdict = VERDICT_OPEN};
    const bool is_skipped = rule && equal(rule->call->name, "CAIRN_SKIP_EVERY");
    if (is_unsized || (is_read_only(type) && !is_skipped)) {
        element.verdict = VERDICT_OPEN;
    } else if (rule) {
        element = by_rule(rule);
    } else if (is_plain_array(job, type)) {
        element = element_for(job, element_of(type), declaration);
        element.arrays++;
        element.text = element.text ? in_arrays(element.text, 1) : NULL;
        return element;
    } else {
        element = by_type(job, type);
    }
    element.innermost = type;
    return element;
}

void use_element(Job *job, const Element *element) {
    if (element->mentioned)
        reach(job, element->mentioned);
    if (element->rule && !element->rule->is_used) {
        element->rule->is_used = true;
        reach_from(job, element->rule->call);
    }
}

const char *in_arrays(const char *element, unsigned arrays) {
    for (unsigned i = 0; i < arrays; i++)
        element = format("CAIRN_OF_ARRAY(%s)", element);
    return element;
}

const char *property_for(const char *member, const char *element, const char *options) {
    static const char *const abbreviated =
        "BYTES INNER TYPE_REF LINK DYNAMIC ENUM BITSET STRUCT REF WEAK KEY "
        "SYMBOL CODEC ARRAY TILES STB_ARRAY ENUM_ARRAY INDEX ARRAY_BY BITSET_BY";
    if (equal(element, "CAIRN_OF_VALUE"))
        return format("CAIRN_PROP(%s%s)", member, options);
    const char *rest = end_of_word(element);
    const char *sort = starts_with(element, "CAIRN_OF_") ? slice(element + strlen("CAIRN_OF_"), rest) : "";
    if (!*sort || !has_word(abbreviated, sort) || (*rest && *rest != '('))
        return format("CAIRN_FIELD(%s, %s%s)", member, element, options);
    if (!*rest)
        return format("CAIRN_%s(%s%s)", sort, member, options);
    return format("CAIRN_%s(%s, %s%s)", sort, member, trimmed(rest + 1, rest + strlen(rest) - 1), options);
}

const char *property_for_field(Job *job, CXCursor field, const char *member, const Element *element) {
    const Type *declared = type_of(&job->catalog, clang_getCursorType(field));
    const char *property = property_for(member, element->text, element->options);
    if (!clang_Cursor_isBitField(field)) {
        const bool is_flags =
            declared && declared->block && equal(declared->block->head->name, "CAIRN_FLAGS_TYPE");
        return is_flags && !element->rule ? format("CAIRN_FLAGS%s", end_of_word(property)) : property;
    }
    if (starts_with(property, "CAIRN_PROP("))
        return format("CAIRN_BITS%s", end_of_word(property));
    if (starts_with(property, "CAIRN_INDEX("))
        return format("CAIRN_INDEX_BITS%s", end_of_word(property));
    return starts_with(property, "CAIRN_ENUM(") ? format("CAIRN_ENUM_BITS%s", end_of_word(property))
                                                : property;
}

const char *skip_for(CXCursor field, const char *member) {
    return format(clang_Cursor_isBitField(field) ? "CAIRN_SKIP_BITS(%s)" : "CAIRN_SKIP(%s)", member);
}
