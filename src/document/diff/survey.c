#include "document/diff/survey.h"

#include "base/error.h"
#include "base/hash.h"
#include "document/diff/alignment.h"
#include "package/tree/dynamic.h"

/* ---- Reading each object ---- */

typedef struct surveyor {
    crn_graph_survey *survey;
    crn_document *document;
    uint32_t object;
} surveyor;

static uint64_t any_target(void *user, crn_ref ref) {
    (void)user, (void)ref;
    return 0;
}

static uint64_t print_without_targets(const crn_value *value) {
    return crn_fingerprint(&(crn_sequence){NULL, any_target, NULL}, value);
}

/* The type at the end of an object's chain of bases. */
static uint32_t root_type_of(const crn_package *package, uint32_t object) {
    uint32_t type = package->objects[object].type;
    while (package->schema->types[type].base != CRN_NONE)
        type = package->schema->types[type].base;
    return type;
}

/* Marks what the elements of a sequence refer to, at any depth. */
static void gather_from_elements(const surveyor *job, const crn_shape *shape, const crn_value *value) {
    for (uint32_t i = 0; i < value->count; i++) {
        const crn_value *child = value->items[i].value;
        const crn_shape *child_shape =
            crn_child_shape(job->document->model.schema, shape, value->items[i].index);
        const uint32_t target = crn_target_of(job->document, child->leaf.ref);
        if (!crn_is_leaf(child_shape))
            gather_from_elements(job, child_shape, child);
        if (target == CRN_NONE)
            continue;
        job->survey->objects[job->object].has_refs = true;
        if (shape->kind == CRN_STRUCT || child_shape->kind == CRN_WEAK || child->leaf.ref.text.data)
            continue;
        job->survey->objects[target].is_held = true;
        job->survey->objects[target].is_listed |= shape->kind == CRN_LIST;
    }
}

static void survey_pointer(const surveyor *job, const crn_type *type, const crn_field *field, crn_ref ref) {
    const crn_package *package = job->document->package;
    const uint32_t target = crn_target_of(job->document, ref);
    if (target == CRN_NONE)
        return;
    job->survey->objects[job->object].has_refs = true;
    if (root_type_of(package, target) != root_type_of(package, job->object))
        return;
    const uint64_t property = crn_hash_seeded(crn_span_of(field->name), crn_hash(crn_span_of(type->name)));
    const crn_chain_hop hop = {crn_hash_seeded(ref.text, property), target, field->shape->kind == CRN_WEAK};
    crn_put(&job->survey->hops, &hop, sizeof hop);
}

/* `position` counts the properties of the object and of its embedded structs that come before. */
static void gather_from_struct(const surveyor *job, const crn_shape *shape, const crn_value *value,
                               uint32_t position) {
    const uint32_t spacing = 7; /* so that the parts of neighbouring structs seldom share a byte */
    const crn_type *type = &job->document->model.schema->types[shape->detail];
    for (uint32_t i = 0; i < value->count; i++) {
        const crn_item *item = &value->items[i];
        const crn_field *field = &type->fields[item->index];
        if (field->shape->kind == CRN_STRUCT) {
            gather_from_struct(job, field->shape, item->value,
                               (position + item->index + 1) * spacing + type->field_count);
            continue;
        }
        const uint64_t print = print_without_targets(item->value);
        uint8_t *byte = &job->survey->objects[job->object].sketch[(position + item->index) % CRN_SKETCH_SIZE];
        if (print)
            *byte = (uint8_t)(*byte + 1 + print % UINT8_MAX);
        if (crn_is_leaf(field->shape))
            survey_pointer(job, type, field, item->value->leaf.ref);
        else
            gather_from_elements(job, field->shape, item->value);
    }
}

static void gather_from_object(const surveyor *job) {
    crn_document *document = job->document;
    crn_surveyed *object = &job->survey->objects[job->object];
    const crn_shape shape = crn_object_shape(document, job->object);
    crn_model_reset(&document->model);
    const crn_value *value = crn_effective(document, job->object);
    object->print = crn_hash_seeded(crn_span_of(document->model.schema->types[shape.detail].name),
                                    print_without_targets(value));
    object->ahead = object->behind = CRN_NONE;
    object->first_hop = (uint32_t)CRN_LENGTH(&job->survey->hops, crn_chain_hop);
    gather_from_struct(job, &shape, value, 0);
    object->hop_count = (uint32_t)CRN_LENGTH(&job->survey->hops, crn_chain_hop) - object->first_hop;
}

/* ---- What the roots reach ---- */

typedef struct reach_search {
    const crn_document *document;
    crn_surveyed *objects;
    uint32_t *queue;
    uint32_t count;
} reach_search;

static bool mark_reachable(void *user, const crn_shape *shape, crn_ref ref) {
    reach_search *search = user;
    const uint32_t target = crn_target_of(search->document, ref);
    (void)shape;
    if (target != CRN_NONE && !search->objects[target].is_reachable) {
        search->objects[target].is_reachable = true;
        search->queue[search->count++] = target;
    }
    return true;
}

static bool survey_side(crn_graph_survey *survey, crn_document *document, crn_arena *arena) {
    const crn_package *package = document->package;
    survey->objects = CRN_NEW(arena, crn_surveyed, package->object_count);
    reach_search search = {document, survey->objects, CRN_NEW(arena, uint32_t, package->object_count), 0};
    if (!search.objects || !search.queue)
        return crn_fail_memory(document->model.error);
    for (uint32_t i = 0; i < package->object_count && crn_model_ok(&document->model); i++)
        gather_from_object(&(surveyor){survey, document, i});
    for (uint32_t i = 0; i < package->root_count; i++)
        mark_reachable(&search, NULL, package->roots[i].ref);
    for (uint32_t i = 0; i < search.count; i++)
        survey->objects[search.queue[i]].is_held = true;
    for (uint32_t i = 0; i < search.count && crn_model_ok(&document->model); i++)
        crn_see_refs(document, search.queue[i], mark_reachable, &search);
    return survey->hops.failed ? crn_fail_memory(document->model.error) : crn_model_ok(&document->model);
}

/* ---- Chains ---- */

/* In place of a way's count of hops, once it has been seen to lead twice to one object. */
#define WAY_IS_SHARED (CRN_ABSENT - 1)

static bool joins_chain(const crn_graph_survey *survey, const crn_chain_hop *hop) {
    return !hop->is_weak && !survey->objects[hop->target].is_held;
}

static bool count_ways(const crn_graph_survey *survey, crn_map *counts) {
    const size_t hop_count = CRN_LENGTH(&survey->hops, crn_chain_hop);
    crn_map seen = {.allocator = counts->allocator};
    bool counted = crn_map_reserve(&seen, hop_count + 1);
    for (size_t i = 0; counted && i < hop_count; i++) {
        const crn_chain_hop *hop = &CRN_ITEMS(&survey->hops, crn_chain_hop)[i];
        size_t count = crn_map_get(counts, hop->way);
        if (crn_map_get(&seen, hop->way + hop->target) != CRN_ABSENT)
            count = WAY_IS_SHARED;
        else if (count != WAY_IS_SHARED)
            count = (count == CRN_ABSENT ? 0 : count) + joins_chain(survey, hop);
        counted = crn_map_put(&seen, hop->way + hop->target, 0) && crn_map_put(counts, hop->way, count);
    }
    crn_map_free(&seen);
    return counted;
}

static void drop_shared_ways(crn_graph_survey *survey, uint32_t object_count, const crn_map *counts) {
    for (uint32_t i = 0; i < object_count; i++) {
        crn_surveyed *object = &survey->objects[i];
        crn_chain_hop *hops = CRN_ITEMS(&survey->hops, crn_chain_hop);
        uint32_t kept = 0;
        for (uint32_t h = 0; h < object->hop_count; h++)
            if (crn_map_get(counts, hops[object->first_hop + h].way) != WAY_IS_SHARED)
                hops[object->first_hop + kept++] = hops[object->first_hop + h];
        object->hop_count = kept;
    }
}

/* Of the ways that an object is on, its chain follows the commonest. */
typedef struct way_choice {
    uint64_t way;
    size_t count;
} way_choice;

static void offer_way(way_choice *choice, uint64_t way, size_t count) {
    if (count > choice->count || (count == choice->count && way < choice->way))
        *choice = (way_choice){way, count};
}

static bool link_chains(crn_graph_survey *survey, uint32_t object_count, const crn_map *counts) {
    way_choice *choices = crn_allocate_array(counts->allocator, object_count, sizeof *choices);
    if (!choices)
        return false;
    for (uint32_t i = 0; i < object_count; i++) {
        for (uint32_t h = 0; h < survey->objects[i].hop_count; h++) {
            const crn_chain_hop *hop = &crn_hops_of(survey, i)[h];
            if (!joins_chain(survey, hop))
                continue;
            offer_way(&choices[i], hop->way, crn_map_get(counts, hop->way));
            offer_way(&choices[hop->target], hop->way, crn_map_get(counts, hop->way));
        }
    }
    for (uint32_t i = 0; i < object_count; i++) {
        const uint32_t next = choices[i].count ? crn_follow_hop(survey, i, choices[i].way) : CRN_NONE;
        if (next == CRN_NONE || survey->objects[next].is_held || choices[next].way != choices[i].way)
            continue;
        survey->objects[i].ahead = next;
        survey->objects[next].behind = i;
    }
    crn_release(counts->allocator, choices);
    return true;
}

bool crn_survey_both(crn_graph_survey surveys[2], crn_document *const documents[2], crn_arena *arena) {
    surveys[0] = surveys[1] = (crn_graph_survey){.hops = {.allocator = arena->allocator}};
    if (!survey_side(&surveys[0], documents[0], arena) || !survey_side(&surveys[1], documents[1], arena))
        return false;
    crn_map counts = {.allocator = arena->allocator};
    bool done = count_ways(&surveys[0], &counts) && count_ways(&surveys[1], &counts);
    for (int side = 0; done && side < 2; side++) {
        drop_shared_ways(&surveys[side], documents[side]->package->object_count, &counts);
        done = link_chains(&surveys[side], documents[side]->package->object_count, &counts);
    }
    crn_map_free(&counts);
    return done || crn_fail_memory(documents[0]->model.error);
}

uint32_t crn_follow_hop(const crn_graph_survey *survey, uint32_t object, uint64_t way) {
    for (uint32_t i = 0; i < survey->objects[object].hop_count; i++)
        if (crn_hops_of(survey, object)[i].way == way)
            return crn_hops_of(survey, object)[i].target;
    return CRN_NONE;
}
