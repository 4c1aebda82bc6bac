/* Looking a name up as people type it: exactly, then in another letter case, then as a former name. The
 * inexact forms of a set of names are indexed the first time that one is needed. */
#include "package/text/parser.h"

#define AMBIGUOUS ((size_t)CRN_NONE - 1)
#define RETIRED ((size_t)CRN_NONE - 2)

typedef enum alias_tier {
    TIER_INDEXED, /* marks the set itself */
    TIER_FOLDED,
    TIER_FORMER
} alias_tier;

crn_name_list crn_names_of_types(const crn_schema *schema) {
    return (crn_name_list){"type",
                           schema->types,
                           sizeof(crn_type),
                           offsetof(crn_type, was),
                           schema->type_count,
                           &schema->type_by_name,
                           NULL};
}

crn_name_list crn_names_of_enums(const crn_schema *schema) {
    return (crn_name_list){
        "enum", schema->enums, sizeof(crn_enum), 0, schema->enum_count, &schema->enum_by_name, NULL};
}

crn_name_list crn_names_of_fields(const crn_type *type) {
    return (crn_name_list){"property",        type->fields,   sizeof(crn_field), offsetof(crn_field, was),
                           type->field_count, &type->by_name, type->retired};
}

crn_name_list crn_names_of_values(const crn_enum *names) {
    return (crn_name_list){
        "name",          names->names, sizeof(crn_enum_name), offsetof(crn_enum_name, was), names->count,
        &names->by_name, NULL};
}

static const char *text_at(const crn_name_list *names, uint32_t index, size_t offset) {
    const char *text;
    memcpy((void *)&text, (const uint8_t *)names->items + index * names->item_size + offset, sizeof text);
    return text;
}

static crn_span alias_key(crn_buffer *key, const crn_name_list *names, alias_tier tier, crn_span name) {
    key->size = 0;
    crn_put(key, (const void *)&names->exact, sizeof names->exact);
    crn_put_byte(key, (uint8_t)tier);
    for (size_t i = 0; i < name.size; i++)
        crn_put_byte(key, name.data[i] >= 'A' && name.data[i] <= 'Z' ? (uint8_t)(name.data[i] | 0x20)
                                                                     : name.data[i]);
    return crn_buffer_span(key);
}

static bool add_alias(crn_parser *parser, crn_span key, size_t index) {
    const size_t known = crn_dictionary_get(&parser->aliases, key);
    key.data = (const uint8_t *)crn_arena_text(&parser->arena, key);
    return key.data && crn_dictionary_put(&parser->aliases, key,
                                          known == CRN_ABSENT || known == index ? index : AMBIGUOUS);
}

static bool index_aliases(crn_parser *parser, const crn_name_list *names, crn_buffer *key) {
    const crn_span mark = alias_key(key, names, TIER_INDEXED, (crn_span){NULL, 0});
    if (crn_dictionary_get(&parser->aliases, mark) != CRN_ABSENT)
        return true;
    bool done = add_alias(parser, mark, 0);
    const char *retired = names->retired;
    for (crn_span word; done && crn_next_word(&retired, &word);)
        done = add_alias(parser, alias_key(key, names, TIER_FORMER, word), RETIRED);
    for (uint32_t i = 0; done && i < names->count; i++) {
        done = add_alias(parser, alias_key(key, names, TIER_FOLDED, crn_span_of(text_at(names, i, 0))), i);
        const char *was = names->was_offset ? text_at(names, i, names->was_offset) : NULL;
        for (crn_span word; done && crn_next_word(&was, &word);)
            done = add_alias(parser, alias_key(key, names, TIER_FORMER, word), i);
    }
    return done;
}

static size_t find_alias(crn_parser *parser, const crn_name_list *names, crn_span name) {
    crn_buffer key = {.allocator = parser->arena.allocator};
    const bool indexed = index_aliases(parser, names, &key);
    size_t index = crn_dictionary_get(&parser->aliases, alias_key(&key, names, TIER_FOLDED, name));
    if (index == CRN_ABSENT)
        index = crn_dictionary_get(&parser->aliases, alias_key(&key, names, TIER_FORMER, name));
    if (!indexed || key.failed) {
        (void)crn_parse_out_of_memory(parser);
        index = CRN_ABSENT;
    }
    crn_buffer_free(&key);
    return index;
}

uint32_t crn_find_name(crn_parser *parser, const crn_name_list *names, crn_span name) {
    size_t index = crn_dictionary_get(names->exact, name);
    if (index == CRN_ABSENT)
        index = find_alias(parser, names, name);
    return index < names->count ? (uint32_t)index : CRN_NONE;
}

bool crn_is_retired(crn_parser *parser, const crn_name_list *names, crn_span name) {
    return find_alias(parser, names, name) == RETIRED;
}

static CRN_NOINLINE void explain_miss(crn_parser *parser, const crn_name_list *names, crn_span name,
                                      const char *owner) {
    const bool ambiguous = find_alias(parser, names, name) == AMBIGUOUS;
    if (parser->problem.error.code != CAIRN_OK)
        return;
    cairn_error *error = crn_problem_at(parser, name.data);
    if (ambiguous) {
        crn_error_set(error, CAIRN_ERROR_UNKNOWN,
                      "\"%.*s\" could be more than one %s; write it in its exact letter case", CRN_SHOW(name),
                      names->noun);
        return;
    }
    crn_error_set(error, CAIRN_ERROR_UNKNOWN, "%s%sno %s \"%.*s\"", owner ? owner : "", owner ? " has " : "",
                  names->noun, CRN_SHOW(name));
    for (size_t i = 1; i < name.size; i++) {
        if (name.data[i - 1] == 0xC2 && name.data[i] == 0xA0) {
            crn_error_append_reason(error, "; it holds a no-break space");
            break;
        }
    }
    crn_nearest nearest = {.wanted = name};
    for (uint32_t i = 0; i < names->count; i++)
        crn_nearest_offer(&nearest, crn_span_of(text_at(names, i, 0)));
    crn_nearest_suggest(&nearest, error);
}

uint32_t crn_need_name(crn_parser *parser, const crn_name_list *names, crn_span name, const char *owner) {
    const uint32_t index = crn_find_name(parser, names, name);
    if (index == CRN_NONE)
        explain_miss(parser, names, name, owner);
    return index;
}
