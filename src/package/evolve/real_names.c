#include "package/evolve/real_names.h"

#include "base/error.h"
#include "package/evolve/writeback_carry.h"

#include "package/tree/baseline.h"
#include "reflect/schema/spelling.h"
#include "reflect/types/names.h"

static bool open_substitutes(crn_writeback *job, crn_source *source) {
    source->substitutes = crn_substitutes_empty(job->arena.allocator);
    bool done = true;
    for (crn_reader reader = crn_reader_of(source->kept.substitutes); done && crn_left(&reader);) {
        const crn_noted_substitute noted = crn_take_substitute(&reader);
        crn_substitutes_add(&source->substitutes, &noted);
        if (noted.substitute.remedy != CAIRN_REMEDY_PLACEHOLDER)
            continue;
        done = crn_dictionary_put(&job->sets_with_placeholders, noted.set, 0);
        job->restores_references |= noted.kind == CAIRN_CONTENT_MOUNTED || noted.kind == CAIRN_CONTENT_SYMBOL;
    }
    return (done && !source->substitutes.bytes.failed) || crn_fail_memory(job->error);
}

static crn_substitute find_kept_substitute(crn_source *source, const crn_content *content) {
    return crn_substitutes_find(&source->substitutes, content);
}

/* What the game's memory holds for a name of the same set, which may be null. False if the game lacks it. */
static bool find_value_in_game(crn_writeback *job, const crn_node *node, const crn_content *content,
                               crn_span name, uint64_t *value) {
    const bool is_index = node->form == CAIRN_I_FORM_INDEX;
    *value = is_index ? (uint64_t)node->first_name - 1 : 0;
    if (!name.data)
        return true;
    if (content->kind == CAIRN_CONTENT_MOUNTED) {
        cairn_error ignored;
        const crn_datum *datum = crn_datum_need(job->context, name, crn_error_clear(&ignored));
        *value = datum ? (uintptr_t)datum->address : 0;
        return datum != NULL;
    }
    if (!content->names) {
        const crn_class *type = crn_closure_find(job->closure, name);
        *value = type ? (uintptr_t)type->function : 0;
        return type != NULL;
    }
    if (node->names && !crn_names_refresh(node->names, job->context->operation, job->error))
        return false;
    const crn_enum_name *found = crn_names_by_name(content->names, name);
    if (found)
        *value = is_index ? crn_names_position(content->names, found) + node->first_name : found->value;
    return found != NULL;
}

static bool memory_holds(const crn_node *node, const uint8_t *address, uint64_t value) {
    const crn_number number = node->form == CAIRN_I_FORM_INDEX ? node->index : node->number;
    if (number.size)
        return ((crn_load_number(number, address) ^ value) & crn_number_mask(number)) == 0;
    if (node->kind != CRN_DYNAMIC)
        return (uintptr_t)crn_pointer_target(node, address) == value;
    cairn_value held;
    memcpy(&held, address, sizeof held);
    return value ? (uintptr_t)crn_value_target(&held) == value : held.kind == CAIRN_VALUE_NULL;
}

static crn_dynamic leaf_as_loaded(crn_writeback *job, crn_source *source, const crn_value_plan *plan,
                                  crn_dynamic leaf) {
    const crn_content content = crn_content_of_leaf(plan, &leaf);
    const crn_substitute substitute = find_kept_substitute(source, &content);
    if (substitute.remedy == CAIRN_REMEDY_NONE)
        return leaf;
    crn_dynamic loaded = {.kind = leaf.kind};
    if (crn_is_integer(plan->node->kind))
        find_value_in_game(job, plan->node, &content, substitute.name, &loaded.word);
    else if (leaf.ref.kind != CRN_REF_SENTINEL)
        loaded.text = substitute.name;
    return loaded;
}

/* The value that the extended schema gives a missing name. False, after a warning, if it has none that fits.
 */
static bool find_value_in_file(crn_writeback *job, const crn_shape *shape, const crn_content *content,
                               uint64_t *value) {
    const crn_enum *names = crn_names_of(&job->schema, shape);
    const size_t index = names ? crn_dictionary_get(&names->by_name, content->name) : CRN_ABSENT;
    if (index != CRN_ABSENT) {
        *value = names->is_flags ? crn_flag_mask(shape->kind, names->names[index].value)
                                 : names->names[index].value;
        if (crn_kind_holds(shape->kind, *value))
            return true;
    }
    crn_error_set(job->error, CAIRN_ERROR_RANGE, "%s has no room for \"%.*s\"", content->set,
                  CRN_SHOW(content->name));
    crn_give_up_value(job);
    return false;
}

/* The game's flags that the kept word had in their own right. */
static uint64_t own_flags_of(const crn_value_plan *plan, uint64_t word) {
    uint64_t own = 0;
    for (uint32_t i = 0; i < plan->file_names->count; i++) {
        const uint64_t mask = crn_flag_mask(plan->shape->kind, plan->file_names->names[i].value);
        if (plan->live_names[i] && mask && (word & mask) == mask)
            own |= crn_flag_mask(plan->node->kind, plan->live_names[i]->value);
    }
    return own;
}

static const crn_value *restore_flags(crn_writeback *job, crn_source *source, const crn_site *at) {
    const crn_node *node = at->plan->node;
    const uint64_t held = crn_load_number(node->number, at->address);
    uint64_t real = 0;
    uint64_t standing_in = 0;
    crn_saved_names names = crn_names_in_leaf(at->plan, &at->kept->leaf);
    for (crn_content lost; crn_next_saved_name(&names, &lost);) {
        const crn_substitute substitute = find_kept_substitute(source, &lost);
        uint64_t mask;
        uint64_t saved;
        if (substitute.remedy != CAIRN_REMEDY_PLACEHOLDER ||
            !find_value_in_game(job, node, &lost, substitute.name, &mask))
            continue;
        mask = crn_flag_mask(node->kind, mask);
        if ((held & mask) == mask && find_value_in_file(job, at->shape, &lost, &saved)) {
            real |= saved;
            standing_in |= mask;
        }
    }
    standing_in &= ~own_flags_of(at->plan, at->kept->leaf.word);
    return real ? crn_leaf_new(&job->model, (crn_dynamic){.word = (held & ~standing_in) | real})
                : at->difference;
}

static bool bitset_has(const crn_node *node, const uint8_t *bytes, uint64_t bit) {
    return bit / 8 < node->size && crn_mask_has(bytes, (size_t)bit);
}

static void set_bit_to(const crn_node *node, uint8_t *bytes, uint64_t bit, bool value) {
    if (bit / 8 < node->size)
        bytes[bit / 8] = (uint8_t)((bytes[bit / 8] & ~(1U << bit % 8)) | (unsigned)value << bit % 8);
}

static void list_bit(crn_writeback *job, crn_value *list, uint64_t bit) {
    crn_value_add(list, list->count, CRN_NO_NAME, crn_leaf_new(&job->model, (crn_dynamic){.word = bit}));
}

/* `shown` loses the bits that are set only as placeholders. */
static void list_real_bits(crn_writeback *job, crn_source *source, const crn_site *at, const crn_value *kept,
                           uint8_t *shown, crn_value *list) {
    const crn_value_plan *element = at->plan->element;
    const crn_node *node = at->plan->node;
    for (uint32_t i = 0; i < kept->count; i++) {
        const crn_content lost = crn_content_of_leaf(element, &kept->items[i].value->leaf);
        const crn_substitute substitute = find_kept_substitute(source, &lost);
        uint64_t bit;
        uint64_t saved;
        if (substitute.remedy != CAIRN_REMEDY_PLACEHOLDER ||
            !find_value_in_game(job, element->node, &lost, substitute.name, &bit))
            continue;
        if ((substitute.name.data && !bitset_has(node, at->address, bit)) ||
            !find_value_in_file(job, at->shape->element, &lost, &saved))
            continue;
        list_bit(job, list, saved);
        if (substitute.name.data)
            set_bit_to(node, shown, bit, false);
    }
    for (uint32_t i = 0; element->live_names && i < kept->count; i++) {
        const size_t name = crn_map_get(&element->file_names->by_value, kept->items[i].value->leaf.word);
        const crn_enum_name *own = name == CRN_ABSENT ? NULL : element->live_names[name];
        if (own)
            set_bit_to(node, shown, own->value, bitset_has(node, at->address, own->value));
    }
}

static const crn_value *restore_bitset(crn_writeback *job, crn_source *source, const crn_site *at) {
    const crn_node *node = at->plan->node;
    if (!at->plan->element || at->plan->shape->kind != CRN_LIST)
        return at->difference;
    const crn_value *kept = crn_unsealed(&source->document.model, at->kept, CRN_OPEN_WHOLLY);
    uint8_t *shown = crn_model_array(&job->model, node->size, 1);
    crn_value *list = crn_value_new(&job->model, CRN_FORM_FILLED, 8 * (uint64_t)node->size + kept->count);
    if (!shown || !list)
        return at->difference;
    list_real_bits(job, source, at, kept, memcpy(shown, at->address, node->size), list);
    if (!list->count)
        return at->difference;
    for (size_t bit = 0; bit < 8 * node->size; bit++)
        if (bitset_has(node, shown, bit))
            list_bit(job, list, bit);
    return list;
}

static const crn_value *restore_real_name(crn_writeback *job, crn_source *source, const crn_site *at) {
    const crn_node *node = at->plan->node;
    if (node->form == CAIRN_I_FORM_BITSET)
        return restore_bitset(job, source, at);
    crn_content content = crn_content_of_leaf(at->plan, &at->kept->leaf);
    if (content.saved_mask)
        return restore_flags(job, source, at);
    const crn_substitute substitute = find_kept_substitute(source, &content);
    uint64_t value;
    if (substitute.remedy != CAIRN_REMEDY_PLACEHOLDER ||
        !find_value_in_game(job, node, &content, substitute.name, &value) ||
        !memory_holds(node, at->address, value))
        return at->difference;
    crn_dynamic real = at->kept->leaf;
    if (real.ref.kind != CRN_REF_NULL)
        real.kind = at->shape->kind == CRN_DYNAMIC ? CRN_DYNAMIC_REF : CRN_DYNAMIC_NULL;
    else
        real = (crn_dynamic){.text = at->shape->kind == CRN_KEY ? content.name : CRN_NO_NAME};
    if (crn_is_integer(at->shape->kind) && !find_value_in_file(job, at->shape, &content, &real.word))
        return at->difference;
    return crn_leaf_new(&job->model, real);
}

/* The content may have come back since the load, and the game have made an entry for it. */
static bool keeps_map_entry(crn_writeback *job, crn_source *source, const crn_value_plan *plan,
                            const crn_value *key, const crn_view *view) {
    const crn_content content = crn_content_of_leaf(plan, &key->leaf);
    if (content.saved_mask || find_kept_substitute(source, &content).remedy != CAIRN_REMEDY_PLACEHOLDER)
        return false;
    uint64_t value;
    const bool is_back = find_value_in_game(job, plan->node, &content, content.name, &value);
    for (size_t i = 0; is_back && i < view->count; i++)
        if (memory_holds(plan->node, crn_view_at(view, i), value))
            return false;
    return true;
}

const crn_real_names crn_real_name_writer = {open_substitutes,   find_kept_substitute,  leaf_as_loaded,
                                             restore_real_name,  crn_restore_archetype, keeps_map_entry,
                                             crn_keep_own_values};
