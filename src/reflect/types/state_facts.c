#include "reflect/types/state_facts.h"

#include "base/number.h"
#include "reflect/types/access.h"
#include "reflect/types/dependence.h"
#include "reflect/types/names.h"

/* A limit that no game could reach is not worth a file's bytes. */
static bool state_list_capacity(crn_arena *arena, crn_facts *facts, uint32_t depth, const crn_node *node) {
    const cairn_extent *length = node->height ? NULL : node->width;
    uint64_t most = crn_is_inline(node) ? node->fixed_count : UINT64_MAX;
    uint64_t countable = UINT64_MAX;
    if (length && length->number.size)
        countable = crn_number_mask(length->number) >> length->number.is_signed;
    else if (length && !length->computed)
        countable = length->constant;
    most = countable < most ? countable : most;
    return most >= INT32_MAX || crn_facts_set_number(arena, facts, depth, CRN_FACT_CAPACITY, most);
}

/* A list behind a pointer whose length never varies can be packed into a chunk's cells. */
static bool has_constant_length(const crn_node *node) {
    if (node->form != CAIRN_I_FORM_LIST || node->kind != CRN_LIST || node->exists || node->capacity)
        return false;
    const cairn_extent *length = node->width;
    return length && length->constant && !length->number.size && !length->computed && !length->named;
}

static bool is_embedded_list(const crn_node *node) {
    return node->kind == CRN_LIST &&
           (crn_is_inline(node) || node->container || node->form == CAIRN_I_FORM_BITSET ||
            node->form == CAIRN_I_FORM_ADAPTER || node->form == CAIRN_I_FORM_TRAILING);
}

static bool state_limits(crn_arena *arena, crn_facts *facts, uint32_t depth, const crn_node *node) {
    if (has_constant_length(node) &&
        !crn_facts_set_number(arena, facts, depth, CRN_FACT_USUAL_LENGTH, node->width->constant))
        return false;
    if (node->form == CAIRN_I_FORM_TILES)
        return crn_facts_set_number(arena, facts, depth, CRN_FACT_WIDTH, node->count) &&
               crn_facts_set_number(arena, facts, depth, CRN_FACT_HEIGHT, node->fixed_count / node->count);
    if (crn_is_sequence(node->kind) && node->kind != CRN_ARRAY)
        return state_list_capacity(arena, facts, depth, node);
    const bool is_narrow = crn_is_integer(node->kind) && node->number.bits % 8 != 0;
    return !is_narrow || crn_facts_set_number(arena, facts, depth, CRN_FACT_BITS, node->number.bits);
}

static bool state_tag(crn_arena *arena, crn_facts *facts, const crn_member *arm) {
    const cairn_tag *tag = arm->options.when ? NULL : arm->options.tag;
    const crn_member *chooser = tag ? crn_property_of_number(arm->owner, tag->offset, tag->number) : NULL;
    if (!chooser)
        return true;
    const crn_names *names = chooser->node->names;
    crn_buffer values = {.allocator = arena->allocator};
    for (size_t i = 0; i < tag->count; i++) {
        const crn_enum_name *name = names ? crn_names_by_value(names, (uint64_t)tag->values[i]) : NULL;
        crn_put_text(&values, i ? " " : "");
        if (name)
            crn_put_text(&values, name->name);
        else
            crn_put_signed(&values, tag->values[i]);
    }
    const char *fact = tag->is_otherwise ? CRN_FACT_TAG_EXCEPTIONS : CRN_FACT_TAG_VALUES;
    const bool stated = crn_facts_set(arena, facts, 0, CRN_FACT_TAG, chooser->options.name) &&
                        crn_facts_set(arena, facts, 0, fact, crn_buffer_text(&values)) && !values.failed;
    crn_buffer_free(&values);
    return stated;
}

static const cairn_extent *length_member_of(const crn_member *list) {
    const cairn_extent *length = list->node->height ? NULL : list->node->width;
    return length && length->number.size && !list->is_arm ? length : NULL;
}

/* Lists whose length is no property all name the first of them. */
static bool state_shared_length(crn_arena *arena, crn_facts *facts, const crn_member *list) {
    const cairn_extent *length = length_member_of(list);
    const crn_member *named =
        length ? crn_property_of_number(list->owner, length->offset, length->number) : NULL;
    for (const crn_member *other = list->owner->members; length && !named && other != list; other++)
        if (length_member_of(other) && length_member_of(other)->offset == length->offset)
            named = other;
    return !named || crn_facts_set(arena, facts, 0, CRN_FACT_LENGTH, named->options.name);
}

static bool state_side(crn_arena *arena, crn_facts *facts, const crn_member *grid, const cairn_extent *side,
                       const char *fact) {
    if (!side->number.size)
        return !side->constant || crn_facts_set_number(arena, facts, 0, fact, side->constant);
    const crn_member *named = crn_property_of_number(grid->owner, side->offset, side->number);
    return !named || crn_facts_set(arena, facts, 0, fact, named->options.name);
}

static bool state_sides(crn_arena *arena, crn_facts *facts, const crn_member *grid) {
    const crn_node *node = grid->node;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every member has a node */
    return !node->height || (state_side(arena, facts, grid, node->width, CRN_FACT_ACROSS) &&
                             state_side(arena, facts, grid, node->height, CRN_FACT_DOWN));
}

static bool has_migration_from(const crn_class *type, uint32_t version) {
    for (size_t i = 0; i < CRN_LENGTH(&type->migrations, crn_migration_step); i++)
        if (CRN_ITEMS(&type->migrations, crn_migration_step)[i].version == version)
            return true;
    return false;
}

static bool state_oldest_version(crn_arena *arena, crn_facts *facts, const crn_class *type) {
    uint32_t oldest = type->options.version;
    while (oldest && has_migration_from(type, oldest - 1))
        oldest--;
    return !oldest || crn_facts_set_number(arena, facts, 0, CRN_FACT_OLDEST_VERSION, oldest);
}

static bool state_map_facts(crn_arena *arena, crn_facts *facts, uint32_t depth, const crn_node *node) {
    const char *keyed_by = crn_is_table(node->names) ? CRN_FACT_TABLE : CRN_FACT_ENUM;
    return crn_facts_set(arena, facts, depth, keyed_by, node->names->name) &&
           (!node->holds_bits || crn_facts_set(arena, facts, depth, CRN_FACT_FORM, CRN_FORM_OF_BITS)) &&
           (!crn_lists_every_row(node) || crn_facts_set(arena, facts, depth, CRN_FACT_ROWS, "all"));
}

/* What is known of one level of a property: its value at depth 0, an element of that at 1. */
static bool state_node_facts(crn_arena *arena, crn_facts *facts, uint32_t depth, const crn_node *node) {
    if (node->kind == CRN_MAP)
        return state_map_facts(arena, facts, depth, node);
    switch (node->form) {
    case CAIRN_I_FORM_INDEX:
        return crn_facts_set(arena, facts, depth, CRN_FACT_FORM, CRN_FORM_OF_INDEX);
    case CAIRN_I_FORM_TEXT:
        return crn_facts_set_number(arena, facts, depth, CRN_FACT_CAPACITY, node->size - 1);
    case CAIRN_I_FORM_BYTES:
        return crn_facts_set_number(arena, facts, depth, CRN_FACT_CAPACITY, node->size);
    default:
        return state_limits(arena, facts, depth, node) &&
               (!is_embedded_list(node) ||
                crn_facts_set(arena, facts, depth, CRN_FACT_FORM, CRN_FORM_OF_EMBEDDED));
    }
}

static bool state_class_facts(crn_arena *arena, const crn_class *described, crn_type *type) {
    for (uint32_t i = 0; i < type->field_count; i++) {
        const crn_node *node = described->members[i].node;
        for (uint32_t depth = 0; node && depth <= CRN_DEEPEST_FACT; depth++, node = node->element)
            if (!state_node_facts(arena, &type->fields[i].facts, depth, node))
                return false;
        if (!state_tag(arena, &type->fields[i].facts, &described->members[i]) ||
            !state_sides(arena, &type->fields[i].facts, &described->members[i]) ||
            !state_shared_length(arena, &type->fields[i].facts, &described->members[i]))
            return false;
    }
    return state_oldest_version(arena, &type->facts, described);
}

static bool has_root_facts(const crn_live_root *root) {
    return root->was && root->was[0];
}

bool crn_state_facts(crn_closure *closure, const crn_roots *roots) {
    crn_schema *schema = &closure->schema;
    for (uint32_t i = 0; i < schema->type_count; i++)
        if (!state_class_facts(&schema->arena, crn_closure_class(closure, i), &schema->types[i]))
            return false;
    for (size_t i = 0; roots && i < crn_root_count(roots); i++) {
        const crn_live_root *root = crn_root_at(roots, i);
        if (!has_root_facts(root))
            continue;
        crn_facts *facts = crn_schema_add_subject(schema, CRN_SUBJECT_ROOT, root->name);
        if (!facts || !crn_facts_set(&schema->arena, facts, 0, CRN_FACT_FORMERLY, root->was))
            return false;
    }
    return true;
}

bool crn_states_these_roots(const crn_closure *closure, const crn_roots *roots) {
    const crn_schema *schema = &closure->schema;
    size_t unmatched = 0;
    if (roots && roots->naming == CRN_NAMES_IGNORED)
        return true;
    for (uint32_t i = 0; i < schema->subject_count; i++)
        unmatched += strcmp(schema->subjects[i].sort, CRN_SUBJECT_ROOT) == 0;
    for (size_t i = 0; roots && i < crn_root_count(roots); i++) {
        const crn_live_root *root = crn_root_at(roots, i);
        if (!has_root_facts(root))
            continue;
        const char *stated =
            crn_fact(crn_schema_facts(schema, CRN_SUBJECT_ROOT, root->name), 0, CRN_FACT_FORMERLY);
        if (!stated || strcmp(stated, root->was) != 0)
            return false;
        unmatched--;
    }
    return unmatched == 0;
}
