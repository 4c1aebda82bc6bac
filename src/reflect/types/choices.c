#include "reflect/types/choices.h"

#include "base/text.h"

static const char *name_of_innermost(const crn_node *node) {
    if (node->target && node->target->function)
        return node->target->options.name;
    if (node->target)
        return node->target->is_choice ? "choice" : node->target->member_list.size ? "pair" : "nothing";
    if (node->names)
        return node->names->name;
    if (crn_is_float(node->kind))
        return "float";
    return crn_is_integer(node->kind) ? "integer" : crn_kind_name(node->kind);
}

static void put_alternative_name(crn_buffer *out, crn_span innermost, size_t levels, size_t repeat) {
    crn_put(out, innermost.data, innermost.size);
    for (size_t i = 0; i < levels; i++)
        crn_put_text(out, "_list");
    if (repeat > 1)
        crn_put_format(out, "_%zu", repeat);
}

static bool is_taken_alternative(const crn_member *first, const crn_member *member, crn_span name) {
    for (const crn_member *other = first; other != member; other++)
        if (crn_span_is(name, other->options.name))
            return true;
    return false;
}

static bool name_alternative(crn_arena *arena, const crn_class *choice, crn_member *member,
                             crn_buffer *text) {
    const crn_node *node = member->node->element ? member->node->element : member->node;
    size_t levels = 0;
    for (; node->element; node = node->element)
        levels++;
    size_t repeat = 0;
    do {
        text->size = 0;
        put_alternative_name(text, crn_span_of(name_of_innermost(node)), levels, ++repeat);
    } while (!text->failed && is_taken_alternative(choice->members, member, crn_buffer_span(text)));
    member->options.name = crn_arena_text(arena, crn_buffer_span(text));
    text->size = 0;
    const char *former_names = node->target ? node->target->options.was : NULL;
    for (crn_span former; crn_next_word(&former_names, &former);) {
        crn_put_text(text, text->size ? " " : "");
        put_alternative_name(text, former, levels, repeat);
    }
    if (text->size)
        member->options.was = crn_arena_text(arena, crn_buffer_span(text));
    return member->options.name && (!text->size || member->options.was) && !text->failed;
}

bool crn_name_alternatives(crn_arena *arena, crn_class *choice) {
    crn_buffer text = {.allocator = arena->allocator};
    bool named = true;
    for (uint32_t i = 0; named && i < choice->member_count; i++)
        named = name_alternative(arena, choice, &choice->members[i], &text);
    crn_buffer_free(&text);
    return named;
}
