#include "reflect/types/shortcuts.h"

#include "reflect/types/class.h"

static crn_shortcut shortcut_of(const crn_member *member) {
    const crn_node *node = member->node;
    if (member->options.always || member->sentinels || member->offset > UINT32_MAX)
        return CRN_SHORTCUT_NONE;
    if (node->form == CAIRN_I_FORM_REF)
        return CRN_SHORTCUT_REF;
    if (node->form == CAIRN_I_FORM_STRING && member->options.strings == CAIRN_STRINGS_OWNED)
        return CRN_SHORTCUT_STRING;
    if (node->form == CAIRN_I_FORM_LIST && node->kind == CRN_LIST &&
        node->element->form == CAIRN_I_FORM_REF && node->width->number.size && !node->width->described &&
        !node->width->shared && !node->capacity && !member->options.reserve)
        return CRN_SHORTCUT_REF_LIST;
    const bool is_word = node->number.size == 4 && !node->number.bits &&
                         (node->kind == CRN_I32 || node->kind == CRN_U32 || node->kind == CRN_F32);
    return is_word ? CRN_SHORTCUT_WORD : CRN_SHORTCUT_NONE;
}

static void add_offset(crn_offsets *offsets, const crn_member *member) {
    if (offsets->count < CRN_MOST_PREFETCHES)
        offsets->at[offsets->count++] = (uint32_t)member->offset;
}

static void list_member(crn_shortcuts *shortcuts, const crn_member *member, size_t index) {
    const crn_node *node = member->node;
    const bool is_float = node->kind == CRN_F32;
    switch (member->shortcut) {
    case CRN_SHORTCUT_WORD:
        shortcuts->words[index] = (crn_word){(uint32_t)member->offset, node->kind == CRN_I32,
                                             is_float ? 0 : UINT8_MAX, is_float ? 4 : 0};
        return;
    case CRN_SHORTCUT_STRING:
        add_offset(&shortcuts->strings, member);
        break;
    case CRN_SHORTCUT_REF:
        add_offset(&shortcuts->refs, member);
        shortcuts->edges[shortcuts->edge_count++] = (crn_edge){member->offset, node->target, NULL};
        break;
    case CRN_SHORTCUT_REF_LIST:
        add_offset(&shortcuts->lists, member);
        shortcuts->edges[shortcuts->edge_count++] =
            (crn_edge){member->offset, node->element->target, node->width};
        break;
    case CRN_SHORTCUT_NONE:
        break;
    }
    shortcuts->groups[index / 64].others |= (uint64_t)1 << index % 64;
}

static void group_words(crn_group *group, const crn_member *members, size_t count) {
    for (size_t first = 0, end = 1; first < count; first = end++) {
        if (members[first].shortcut != CRN_SHORTCUT_WORD)
            continue;
        while (end < count && members[end].shortcut == CRN_SHORTCUT_WORD &&
               members[end].offset == members[end - 1].offset + 4)
            end++;
        for (size_t at = first; end - first < 4 && at < end; at++)
            group->ones[group->one_count++] = (uint8_t)at;
        for (size_t at = first; end - first >= 4 && at < end; at += 4)
            group->fours[group->four_count++] = (uint8_t)(at + 4 <= end ? at : end - 4);
    }
}

bool crn_find_shortcuts(crn_arena *arena, crn_class *type) {
    const size_t count = type->member_count;
    crn_shortcuts *shortcuts = &type->shortcuts;
    *shortcuts = (crn_shortcuts){.words = CRN_NEW(arena, crn_word, count),
                                 .groups = CRN_NEW(arena, crn_group, count / 64 + 1),
                                 .edges = CRN_NEW(arena, crn_edge, count)};
    if (!shortcuts->words || !shortcuts->groups || !shortcuts->edges)
        return false;
    for (size_t i = 0; i < count; i++) {
        type->members[i].shortcut = shortcut_of(&type->members[i]);
        list_member(shortcuts, &type->members[i], i);
    }
    for (size_t first = 0; first < count; first += 64)
        group_words(&shortcuts->groups[first / 64], type->members + first,
                    count - first < 64 ? count - first : 64);
    shortcuts->only_words =
        type->is_uniform && count && count <= CRN_MOST_INNER_WORDS && !shortcuts->groups[0].others;
    return true;
}
