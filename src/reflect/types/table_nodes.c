#include "reflect/types/table_nodes.h"

#include "reflect/types/names.h"

static void make_index(crn_node *node) {
    node->form = CAIRN_I_FORM_INDEX;
    node->kind = CRN_KEY;
    node->index = node->number;
    node->number = (crn_number){0};
}

static void qualify_sequence(crn_node *node, const crn_qualifiers *qualifiers) {
    node->holds_bits = qualifiers->indexed == CAIRN_I_INDEXES_BITS;
    node->exists = qualifiers->exists || node->form == CAIRN_I_FORM_TABLE_STATE;
    /* A list of an enum's values cannot name a table's rows. */
    if (node->form == CAIRN_I_FORM_BITSET && crn_is_table(node->names)) {
        node->form = CAIRN_I_FORM_ARRAY;
        node->holds_bits = true;
    }
    if (qualifiers->names || node->holds_bits)
        node->kind = CRN_MAP;
    else if (qualifiers->exists)
        node->kind = CRN_LIST;
    if (node->form == CAIRN_I_FORM_TABLE_STATE && crn_table_is_nameless(&node->names->table))
        node->kind = CRN_LIST;
    if (node->kind != CRN_MAP || (node->form != CAIRN_I_FORM_ARRAY && node->form != CAIRN_I_FORM_ENUM_ARRAY))
        return;
    const bool has_defaults_by_name = !crn_is_table(node->names) && !node->holds_bits && !node->exists;
    node->form = has_defaults_by_name ? CAIRN_I_FORM_ENUM_ARRAY : CAIRN_I_FORM_ARRAY;
}

void crn_qualify_node(crn_node *node, const crn_qualifiers *qualifiers) {
    node->first_name = qualifiers->first_name;
    if (crn_is_sequence(node->kind)) {
        qualify_sequence(node, qualifiers);
        return;
    }
    node->exists = qualifiers->exists;
    if (node->number.size && node->names && crn_is_table(node->names))
        make_index(node);
}

static bool has_member_length(const crn_node *node) {
    return (node->width && node->width->described) || (node->height && node->height->described);
}

static bool is_plain_sequence(const crn_node *node) {
    return crn_is_inline(node) || node->form == CAIRN_I_FORM_LIST || node->form == CAIRN_I_FORM_GRID ||
           node->form == CAIRN_I_FORM_TABLE_STATE;
}

static const char *fault_of_existing(const crn_node *node) {
    const crn_member *member = node->member;
    if (!is_plain_sequence(node))
        return "only a list, an array or a grid can be an existing one";
    if (node->form == CAIRN_I_FORM_TABLE_STATE)
        return NULL;
    if (node != member->node || member->is_arm)
        return "an existing array cannot be an element or an arm; put it in a struct";
    if (node->capacity || member->options.reserve || member->options.chunk)
        return "an existing array takes no `.capacity`, `.reserve` or `.chunk`";
    if (has_member_length(node))
        return "a load never changes the length of an existing array, so that cannot be a property";
    return NULL;
}

static const char *fault_of_named(const crn_node *node) {
    const bool is_one_row = node->form != CAIRN_I_FORM_GRID && node->form != CAIRN_I_FORM_TILES;
    const bool can_be_named = (is_plain_sequence(node) && is_one_row) ||
                              node->form == CAIRN_I_FORM_STB_ARRAY || node->form == CAIRN_I_FORM_ADAPTER;
    if (!can_be_named)
        return "only an array or a list can be saved by name";
    if (node->form != CAIRN_I_FORM_ENUM_ARRAY && node->names->kind != CAIRN_I_ENUM_NAMES &&
        !crn_is_table(node->names))
        return "only a table or an enum can index it";
    if (has_member_length(node))
        return "its names decide its length, so that cannot be a property";
    if (node->holds_bits && (node->exists || node->element->kind == CRN_BOOL))
        return "a bitset is made of integers, and cannot be an existing array";
    return NULL;
}

const char *crn_fault_of_table_node(const crn_node *node) {
    const char *fault = node->exists ? fault_of_existing(node) : NULL;
    if (!fault && node->kind == CRN_MAP)
        fault = fault_of_named(node);
    if (!fault && node->first_name && node->form != CAIRN_I_FORM_INDEX && !node->holds_bits)
        fault = "only an index into a table can count from another number than 0";
    return fault;
}

bool crn_give_named_length(crn_arena *arena, crn_node *node) {
    if (node->form != CAIRN_I_FORM_LIST || node->width)
        return true;
    cairn_extent *extent = CRN_NEW(arena, cairn_extent, 1);
    if (extent)
        extent->named = node;
    node->width = extent;
    return extent != NULL;
}

static bool is_same_member(const cairn_extent *a, const cairn_extent *b) {
    return a && a->number.size && b->number.size && a->offset == b->offset;
}

bool crn_is_loaders_length(const crn_class *type, const cairn_extent *extent) {
    for (uint32_t i = 0; i < type->member_count; i++) {
        const crn_node *node = type->members[i].node;
        if (node->exists && (is_same_member(node->width, extent) || is_same_member(node->height, extent)))
            return true;
    }
    return false;
}
