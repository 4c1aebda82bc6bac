#include "package/evolve/writeback_order.h"

#include "base/error.h"
#include "base/hash.h"
#include "package/tree/baseline.h"
#include "package/tree/cells.h"
#include "package/tree/sealed.h"
#include "reflect/types/names.h"

enum {
    MOST_HASHED_ELEMENTS = 64 /* of a sequence inside an element */
};

/* Sums up what the game knows of a value, alike for the kept and the captured form of it. */
typedef struct known_hasher {
    crn_model *model;
    crn_source *kept; /* NULL for a captured value */
    uint64_t sum;
    bool is_of_keys;
    crn_writeback *job;
} known_hasher;

static void mix_word(known_hasher *hasher, uint64_t word) {
    const uint64_t odd = 0x9E3779B97F4A7C15U;
    hasher->sum = (hasher->sum ^ hasher->sum >> 29 ^ word) * odd + 1;
}

static void mix_text(known_hasher *hasher, crn_span text) {
    mix_word(hasher, text.size ? crn_hash(text) : 0);
}

/* Whether a value that play has left alone is saved as it was loaded, but for a name or a serial. */
static bool is_comparable(const crn_value_plan *plan) {
    const crn_kind saved = plan->shape->kind;
    const crn_node *node = plan->node;
    if (node->form == CAIRN_I_FORM_BITSET)
        return plan->element && plan->element->direct;
    if (plan->file_names && plan->file_names->is_flags)
        return plan->direct;
    return saved == node->kind || !crn_is_leaf(plan->shape) ||
           (crn_is_integer(saved) && crn_is_integer(node->kind));
}

static void mix_leaf(known_hasher *hasher, const crn_value_plan *plan, crn_dynamic leaf) {
    crn_source *source = hasher->kept;
    const crn_dynamic saved = leaf;
    /* The keys of a map have no placeholders. */
    if (source && !hasher->is_of_keys && source->substitutes.bytes.size)
        leaf = hasher->job->real_names->as_loaded(hasher->job, source, plan, leaf);
    const size_t name =
        source && plan->live_names ? crn_map_get(&plan->file_names->by_value, saved.word) : CRN_ABSENT;
    if (name != CRN_ABSENT && plan->live_names[name])
        leaf.word = plan->live_names[name]->value;
    /* An index that is no row's has a number for its key, and a placeholder has null. */
    const bool has_key = plan->node->kind == CRN_KEY && plan->node->names && leaf.text.data;
    const crn_enum_name *key = has_key ? crn_names_by_name(plan->node->names, leaf.text) : NULL;
    if (key || (has_key && plan->node->form == CAIRN_I_FORM_INDEX))
        leaf.text = crn_span_of(key ? key->name : NULL);
    /* A pointer to a part that the game lacks was loaded as NULL, so only a key's path is worth the doubt. */
    const bool counts = leaf.ref.kind == CRN_REF_LOCAL && (!leaf.ref.text.data || hasher->is_of_keys);
    uint32_t serial = counts ? leaf.ref.target : 0;
    if (source && serial) {
        const uint32_t index = crn_package_index(source->document.package, serial);
        serial = index != CRN_NONE && source->objects[index] ? source->objects[index]->serial : 0;
    }
    mix_word(hasher, leaf.word);
    mix_word(hasher, serial);
    mix_text(hasher, leaf.text);
    mix_text(hasher, serial ? leaf.ref.text : CRN_NO_NAME);
}

static void mix_known(known_hasher *hasher, const crn_value_plan *plan, const crn_shape *shape,
                      const crn_value *value);

static void mix_field(known_hasher *hasher, const crn_struct_plan *plan, const crn_field_plan *field,
                      const crn_shape *shape, const crn_value *value) {
    const uint32_t index =
        (uint32_t)(hasher->kept ? field - plan->fields : field->member - plan->live->members);
    mix_known(hasher, &field->value, crn_child_shape(hasher->model->schema, shape, index),
              crn_child(hasher->model, shape, value, index, CRN_NO_NAME));
}

static void mix_known(known_hasher *hasher, const crn_value_plan *plan, const crn_shape *shape,
                      const crn_value *value) {
    if (value->form == CRN_FORM_INHERITED || !is_comparable(plan) || !crn_model_ok(hasher->model))
        return;
    if (crn_is_leaf(shape)) {
        mix_leaf(hasher, plan, value->leaf);
    } else if (plan->fields) {
        for (uint32_t i = 0; i < plan->fields->file->field_count; i++)
            if (plan->fields->fields[i].member && !plan->fields->fields[i].member->is_arm)
                mix_field(hasher, plan->fields, &plan->fields->fields[i], shape, value);
    } else if (plan->element && (shape->kind == CRN_ARRAY || crn_is_whole_list(shape, value))) {
        crn_element_reader elements = crn_read_elements(hasher->model, shape, value);
        for (uint32_t i = 0; i < crn_element_count(shape, value) && i < MOST_HASHED_ELEMENTS; i++)
            mix_known(hasher, plan->element, shape->element, crn_full_element(&elements, i));
    }
}

const crn_field_plan *crn_key_of_entries(const crn_value_plan *map) {
    const bool is_map = crn_is_keyed_list(map->node) && !map->node->is_fallback && map->element;
    const crn_struct_plan *entry = is_map ? map->element->fields : NULL;
    for (uint32_t i = 0; entry && i < entry->file->field_count; i++)
        if (entry->fields[i].member && entry->fields[i].offset == 0)
            return &entry->fields[i];
    return NULL;
}

/* A patch may have made a list of what the file has as an array or a grid. */
static bool has_every_element(const crn_shape *shape, const crn_value *kept) {
    if (!kept || kept->form == CRN_FORM_INHERITED)
        return false;
    return shape->kind == CRN_ARRAY || shape->kind == CRN_GRID || crn_is_whole_list(shape, kept);
}

static uint32_t count_to_pair(const crn_shape *shape, const crn_value *value) {
    return shape->kind == CRN_GRID ? crn_cell_count(value) : crn_element_count(shape, value);
}

static const crn_value *element_to_hash(const known_hasher *hasher, crn_element_reader *elements,
                                        uint32_t index) {
    const crn_shape *shape = elements->shape;
    if (!hasher->kept)
        return crn_apply(hasher->model, shape->element, crn_fresh(hasher->model, shape->element),
                         crn_listed_element(elements, index));
    return shape->kind == CRN_GRID ? crn_cell_at(hasher->model, shape, elements->value, index)
                                   : crn_full_element(elements, index);
}

static uint64_t *hash_elements(crn_writeback *job, known_hasher hasher, const crn_value_plan *plan,
                               const crn_shape *shape, const crn_value *list) {
    const uint32_t count = count_to_pair(shape, list);
    const crn_field_plan *key = crn_key_of_entries(plan);
    hasher.is_of_keys = key != NULL;
    uint64_t *sums = crn_model_array(&job->model, count, sizeof *sums);

    crn_element_reader elements = crn_read_elements(hasher.model, shape, list);
    const crn_mark mark = crn_model_mark(hasher.model);
    for (uint32_t i = 0; sums && i < count && crn_model_ok(hasher.model); i++) {
        const crn_value *element = element_to_hash(&hasher, &elements, i);
        hasher.sum = 0;
        if (key)
            mix_field(&hasher, plan->element->fields, key, shape->element, element);
        else
            mix_known(&hasher, plan->element, shape->element, element);
        sums[i] = hasher.sum;
        crn_model_reset(hasher.model);
    }
    crn_model_rewind(hasher.model, mark);
    return sums;
}

typedef struct hashed_list {
    const uint64_t *sums;
    uint32_t count;
} hashed_list;

/* Equal elements pair up in order. Gives the number of pairs. */
static uint32_t pair_equal_elements(crn_model *model, hashed_list old, hashed_list now, uint32_t *places) {
    crn_map first_free = {.allocator = &model->host->allocator};
    uint32_t *next_equal = crn_model_array(model, old.count, sizeof *next_equal);
    if (!next_equal || !crn_map_reserve(&first_free, (size_t)old.count + 1))
        return crn_fail_memory(model->error);
    for (uint32_t i = old.count; i-- > 0;) {
        next_equal[i] = (uint32_t)crn_map_get(&first_free, old.sums[i]);
        crn_map_put(&first_free, old.sums[i], i);
    }
    uint32_t paired = 0;
    for (uint32_t i = 0; i < now.count; i++) {
        places[i] = (uint32_t)crn_map_get(&first_free, now.sums[i]);
        if (places[i] == CRN_NONE)
            continue;
        paired++;
        if (next_equal[places[i]] == CRN_NONE)
            crn_map_remove(&first_free, now.sums[i]);
        else if (!crn_map_put(&first_free, now.sums[i], next_equal[places[i]]))
            (void)crn_fail_memory(model->error);
    }
    crn_map_free(&first_free);
    return paired;
}

/* A blank element that seems to have moved may as well be a new one, after an old one that was filled in. */
static bool has_moved_more_than_blanks(crn_writeback *job, const crn_value_plan *plan, const crn_shape *shape,
                                       hashed_list now, const uint32_t *places) {
    known_hasher blank = {.model = &job->model, .job = job};
    mix_known(&blank, plan->element, shape->element, crn_fresh(&job->model, shape->element));
    for (uint32_t i = 0; i < now.count; i++)
        if (places[i] != CRN_NONE && places[i] != i && now.sums[i] != blank.sum)
            return true;
    return false;
}

const uint32_t *crn_find_old_places(crn_writeback *job, crn_source *source, const crn_value_plan *plan,
                                    const crn_value *kept, const crn_shape *shape,
                                    const crn_value *difference) {
    if (!plan->element || !has_every_element(plan->shape, kept) || !crn_is_whole_list(shape, difference) ||
        job->from_zero)
        return NULL;
    const hashed_list old = {
        hash_elements(job, (known_hasher){.model = &source->document.model, .kept = source, .job = job}, plan,
                      plan->shape, kept),
        count_to_pair(plan->shape, kept)};
    const hashed_list now = {
        hash_elements(job, (known_hasher){.model = &job->model}, plan, shape, difference),
        crn_element_count(shape, difference)};
    const uint32_t shared = old.count < now.count ? old.count : now.count;
    if (!crn_model_ok(&job->model) || !shared || memcmp(old.sums, now.sums, shared * sizeof *old.sums) == 0)
        return NULL;
    uint32_t *places = crn_model_array(&job->model, now.count, sizeof *places);
    const uint32_t paired = places ? pair_equal_elements(&job->model, old, now, places) : 0;
    const crn_field_plan *key = crn_key_of_entries(plan);
    const bool goes_by_key = key && key->value.shape->kind == key->value.node->kind;
    if (!places || !crn_model_ok(&job->model))
        return NULL;

    const bool is_rearranged = paired == shared && has_moved_more_than_blanks(job, plan, shape, now, places);
    return goes_by_key || is_rearranged ? places : NULL;
}
