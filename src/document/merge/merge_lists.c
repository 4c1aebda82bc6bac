/* Merging the elements of a list, or of a map that is stored as one.
 *
 * Each side is paired with the base, and each of its elements is given a slot: the place of one of the base's
 * elements, or the space before it. Going through the slots in order then interleaves the two sides. Between
 * two elements that stayed in order lies a gap, with whatever the side removed and added there. Nothing shows
 * whether such an added element is a removed one in a new state, so it may stand in for it but never takes
 * the other side's changes to it. */
#include "base/error.h"
#include "document/merge/merge_values.h"
#include "document/merge/pairing.h"

/* What one side did with an element of the base. */
typedef struct element_fate {
    uint32_t replacement; /* the new element in its place, if the gap has as many added as removed */
    uint32_t gap;         /* the first element of its gap, if that has added ones too; else CRN_NONE */
    int32_t crossings;    /* the moves that start at it, pass over it or end just before it */
} element_fate;

typedef struct list_side {
    const crn_value *list;
    crn_pairing pairing;
    element_fate *fates;
    /* These have an item for each of the side's own elements. */
    uint64_t *slots;
    uint32_t *origins; /* its partner in the base, or the element that it replaces; else CRN_NONE */
    uint32_t *twins;   /* the element that the other side added with the same identity, or CRN_NONE */
    uint32_t *landed;  /* its index in the result, or CRN_NONE */
    /* Its elements in the present slot. */
    uint32_t begin;
    uint32_t end;
} list_side;

typedef struct list_merge {
    crn_merger *merger;
    const crn_shape *shape;
    uint32_t key_field; /* if the list is a map, whose order means nothing; else CRN_NONE */
    int preferred;
    list_side sides[CRN_SIDE_COUNT];
    crn_value *result;
} list_merge;

static uint64_t slot_before(uint32_t index) {
    return 2 * (uint64_t)index;
}

static uint64_t slot_of(uint32_t index) {
    return slot_before(index) + 1;
}

static int opposite_side(int side) {
    return side == CRN_OURS ? CRN_THEIRS : CRN_OURS;
}

static const crn_value *element_at(const list_merge *job, int side, uint32_t index) {
    return index == CRN_NONE ? NULL : job->sides[side].list->items[index].value;
}

/* A map `m` of stb_ds is a list of entries, followed by a list `m_default`. */
static bool is_default_entry_of(const crn_field *field, const crn_field *map) {
    const size_t size = strlen(map->name);
    return strncmp(field->name, map->name, size) == 0 && strcmp(field->name + size, "_default") == 0 &&
           field->shape->kind == CRN_LIST && map->shape->kind == CRN_LIST;
}

static uint32_t find_key_field(const crn_schema *schema, const crn_shape *list) {
    if (list->element->kind != CRN_STRUCT || !schema->types[list->element->detail].field_count)
        return CRN_NONE;
    const uint32_t key = crn_type_find_field(&schema->types[list->element->detail], crn_span_of("key"));
    for (const crn_type *type = schema->types; type != schema->types + schema->type_count; type++) {
        for (uint32_t i = 0; i < type->field_count; i++) {
            const crn_field *field = &type->fields[i];
            for (uint32_t k = 0; field->shape == list && k < type->field_count; k++)
                if (is_default_entry_of(&type->fields[k], field) ||
                    is_default_entry_of(field, &type->fields[k]))
                    return key == CRN_NONE ? 0 : key;
        }
    }
    return CRN_NONE;
}

typedef struct unpaired_range {
    uint32_t base_begin, base_end;
    uint32_t own_begin, own_end;
} unpaired_range;

static uint32_t count_unpaired(const crn_pair *pairs, uint32_t begin, uint32_t end) {
    uint32_t count = 0;
    for (uint32_t i = begin; i < end; i++)
        count += pairs[i].partner == CRN_NONE;
    return count;
}

/* The added elements take the places of the removed ones in turn, and the last place takes all the rest. */
static void place_gap(list_side *side, unpaired_range gap) {
    const crn_pair *before = side->pairing.before;
    const uint32_t removed = count_unpaired(before, gap.base_begin, gap.base_end);
    const uint32_t added = count_unpaired(side->pairing.after, gap.own_begin, gap.own_end);
    for (uint32_t i = gap.base_begin; added && i < gap.base_end; i++)
        side->fates[i].gap = gap.base_begin;
    uint64_t slot = slot_before(removed ? gap.base_begin : gap.base_end);
    uint32_t vacant = gap.base_begin;
    for (uint32_t own = gap.own_begin; own < gap.own_end; own++) {
        const bool is_added = side->pairing.after[own].partner == CRN_NONE;
        while (vacant < gap.base_end && before[vacant].partner != CRN_NONE)
            vacant++;
        if (is_added && vacant < gap.base_end) {
            if (added == removed && !before[vacant].identity && !side->pairing.after[own].identity) {
                side->origins[own] = vacant;
                side->fates[vacant].replacement = own;
            }
            slot = slot_of(vacant++);
        }
        side->slots[own] = slot;
    }
}

static void add_crossing(list_side *side, uint32_t from, uint64_t slot) {
    const uint32_t to = (uint32_t)(slot / 2);
    side->fates[to < from ? to : from].crossings++;
    side->fates[(to > from ? to : from) + 1].crossings--;
}

/* What looks like a removal and an addition may be a move with a change, so it counts as one. */
static void count_crossings(list_side *side, uint32_t base_count) {
    for (uint32_t own = 0; own < side->list->count; own++) {
        const crn_pair *pair = &side->pairing.after[own];
        if (pair->is_moved)
            add_crossing(side, pair->partner, side->slots[own]);
        const bool is_in_place = pair->likeness_end == pair->likeness_begin + 1 &&
                                 side->slots[own] == slot_of(pair->likeness_begin);
        if (!pair->likeness_end || is_in_place)
            continue;
        add_crossing(side, pair->likeness_begin, side->slots[own]);
        add_crossing(side, pair->likeness_end - 1, side->slots[own]);
    }
    for (uint32_t i = 1; i < base_count; i++)
        side->fates[i].crossings += side->fates[i - 1].crossings;
}

static void place_elements(list_side *side, uint32_t base_count) {
    unpaired_range gap = {0, 0, 0, 0};
    for (uint32_t own = 0; own < side->list->count; own++)
        side->origins[own] = side->pairing.after[own].partner;
    for (uint32_t i = 0; i < base_count; i++) {
        const crn_pair *pair = &side->pairing.before[i];
        side->fates[i] = (element_fate){CRN_NONE, CRN_NONE, 0};
        if (pair->partner == CRN_NONE || pair->is_moved)
            continue;
        place_gap(side, (unpaired_range){gap.base_begin, i, gap.own_begin, pair->partner});
        side->slots[pair->partner] = slot_of(i);
        gap = (unpaired_range){i + 1, 0, pair->partner + 1, 0};
    }
    place_gap(side, (unpaired_range){gap.base_begin, base_count, gap.own_begin, side->list->count});
    count_crossings(side, base_count);
}

static uint32_t *new_indices(crn_model *model, uint32_t count) {
    uint32_t *indices = crn_model_array(model, count, sizeof *indices);
    for (uint32_t i = 0; indices && i < count; i++)
        indices[i] = CRN_NONE;
    return indices;
}

/* Where elements are pointed into, no decision may depend on the paths that the first pass changes. */
static crn_examiner examiner_of(const list_merge *job) {
    return (crn_examiner){.model = job->merger->model, .ignores_paths = job->merger->is_pointed_into};
}

static bool plan_side(list_merge *job, list_side *side) {
    crn_model *model = job->merger->model;
    const crn_examiner examiner = examiner_of(job);
    const crn_value *base = job->sides[CRN_BASE].list;
    const crn_list_kind kind = {job->shape->element, job->key_field,
                                job->sides[CRN_OURS].list->count != job->sides[CRN_THEIRS].list->count};
    side->pairing = crn_pair_elements(kind, (crn_list_version){&examiner, base},
                                      (crn_list_version){&examiner, side->list});
    side->fates = crn_model_array(model, (uint64_t)base->count + 2, sizeof *side->fates);
    side->slots = crn_model_array(model, side->list->count, sizeof *side->slots);
    side->origins = new_indices(model, side->list->count);
    side->twins = new_indices(model, side->list->count);
    side->landed = new_indices(model, side->list->count);
    if (crn_model_ok(model))
        place_elements(side, base->count);
    return crn_model_ok(model);
}

static uint64_t added_identity(const list_side *side, uint32_t own) {
    return side->origins[own] == CRN_NONE ? side->pairing.after[own].identity : 0;
}

static void find_twins(list_merge *job) {
    list_side *ours = &job->sides[CRN_OURS];
    list_side *theirs = &job->sides[CRN_THEIRS];
    crn_map added = {.allocator = &job->merger->task->host->allocator};
    for (uint32_t i = 0; i < ours->list->count; i++)
        if (added_identity(ours, i) && !crn_map_put(&added, added_identity(ours, i), i))
            (void)crn_fail_memory(job->merger->task->error);
    for (uint32_t i = 0; i < theirs->list->count; i++) {
        const size_t twin = crn_map_get(&added, added_identity(theirs, i));
        if (twin != CRN_ABSENT && ours->twins[twin] == CRN_NONE) {
            ours->twins[twin] = i;
            theirs->twins[i] = (uint32_t)twin;
        }
    }
    crn_map_free(&added);
}

static crn_path_sizes enter_element(const list_merge *job, uint32_t index) {
    return crn_merger_enter(job->merger, job->shape, job->result, (uint32_t[]){index, index, index},
                            CRN_NO_NAME);
}

static void conflict_at(const list_merge *job, uint32_t index, const char *message) {
    const crn_path_sizes sizes = enter_element(job, index);
    crn_conflict(job->merger, message);
    crn_merger_leave(job->merger, sizes);
}

static uint32_t append_element(list_merge *job, const crn_value *element) {
    crn_value_add(job->result, job->result->count, CRN_NO_NAME, element);
    return element ? job->result->count - 1 : CRN_NONE;
}

/* Takes one of two elements that the sides added, for both. */
static void add_once(list_merge *job, uint32_t ours, uint32_t theirs) {
    const crn_versions versions = {
        {NULL, element_at(job, CRN_OURS, ours), element_at(job, CRN_THEIRS, theirs)}};
    const crn_path_sizes sizes = enter_element(job, ours);
    const int side = crn_pick_side(job->merger, job->shape->element, versions);
    crn_merger_leave(job->merger, sizes);
    job->sides[CRN_OURS].landed[ours] = append_element(job, versions.of[side]);
    job->sides[CRN_THEIRS].landed[theirs] = job->sides[CRN_OURS].landed[ours];
}

static void add_new_element(list_merge *job, int side, uint32_t own) {
    const uint32_t twin = job->sides[side].twins[own];
    if (twin == CRN_NONE) {
        job->sides[side].landed[own] = append_element(job, element_at(job, side, own));
        return;
    }
    const uint32_t ours = side == CRN_OURS ? own : twin;
    const uint32_t theirs = side == CRN_OURS ? twin : own;
    const bool is_map = job->key_field != CRN_NONE;
    if (side != (is_map ? CRN_OURS : job->preferred))
        return;
    if (!is_map && job->sides[CRN_OURS].slots[ours] != job->sides[CRN_THEIRS].slots[theirs])
        conflict_at(job, ours, "both sides added this element, in different places");
    add_once(job, ours, theirs);
}

/* The side's version of an element of the base, or what replaces it. */
static uint32_t successor_of(const list_side *side, uint32_t index) {
    const uint32_t partner = side->pairing.before[index].partner;
    return partner != CRN_NONE ? partner : side->fates[index].replacement;
}

/* The side that says where an element goes. */
static int leading_side(const list_merge *job, uint32_t index) {
    const list_side *other = &job->sides[opposite_side(job->preferred)];
    const list_side *preferred = &job->sides[job->preferred];
    const bool follows =
        successor_of(preferred, index) == CRN_NONE ||
        (other->pairing.before[index].is_moved && !preferred->pairing.before[index].is_moved);
    return follows ? opposite_side(job->preferred) : job->preferred;
}

static bool has_touched(const list_merge *job, int side, uint32_t index) {
    const crn_pair *pair = &job->sides[side].pairing.before[index];
    return pair->is_moved ||
           !crn_versions_equal(job->merger, job->shape->element, element_at(job, CRN_BASE, index),
                               element_at(job, side, pair->partner));
}

/* Why the two sides' treatment of an element cannot be combined, whatever its values; or NULL. */
static const char *objection_to(const list_merge *job, uint32_t index) {
    for (int side = CRN_OURS; side <= CRN_THEIRS && job->key_field == CRN_NONE; side++) {
        const list_side *own = &job->sides[side];
        const list_side *other = &job->sides[opposite_side(side)];
        if (own->pairing.before[index].is_moved && other->pairing.before[index].partner == CRN_NONE)
            return "one side moved this element, and the other replaced or removed it";
        if (own->fates[index].crossings && other->fates[index].crossings)
            return "both sides moved this element or those around it";
        if (own->pairing.before[index].is_doubtful && own->fates[index].replacement == CRN_NONE &&
            has_touched(job, opposite_side(side), index))
            return side == CRN_OURS
                       ? "theirs changed or removed this element, and it is unclear which it is in ours"
                       : "ours changed or removed this element, and it is unclear which it is in theirs";
    }
    return NULL;
}

static void merge_element(list_merge *job, uint32_t index) {
    crn_merger *merger = job->merger;
    uint32_t at[CRN_SIDE_COUNT] = {index, index, index};
    bool is_paired[CRN_SIDE_COUNT] = {true, false, false};
    crn_versions versions = {{element_at(job, CRN_BASE, index), NULL, NULL}};
    for (int side = CRN_OURS; side <= CRN_THEIRS; side++) {
        const uint32_t own = successor_of(&job->sides[side], index);
        versions.of[side] = element_at(job, side, own);
        at[side] = own == CRN_NONE ? index : own;
        is_paired[side] = job->sides[side].pairing.before[index].partner != CRN_NONE;
    }
    const crn_path_sizes sizes = crn_merger_enter(merger, job->shape, job->result, at, CRN_NO_NAME);
    int winner = CRN_BASE;
    if (!is_paired[CRN_OURS] || !is_paired[CRN_THEIRS])
        winner = crn_pick_side(merger, job->shape->element, versions);
    const uint32_t landed =
        append_element(job, winner == CRN_BASE ? crn_merge_value(merger, job->shape->element, versions)
                                               : versions.of[winner]);
    crn_merger_leave(merger, sizes);
    /* A reference to an element does not pass to what replaces it. */
    for (int side = 0; side < CRN_SIDE_COUNT; side++)
        if (versions.of[side] && is_paired[side] == is_paired[winner])
            job->sides[side].landed[at[side]] = landed;
}

static void add_run(list_merge *job, int side) {
    const list_side *own = &job->sides[side];
    for (uint32_t i = own->begin; i < own->end && crn_model_ok(job->merger->model); i++) {
        if (own->origins[i] == CRN_NONE)
            add_new_element(job, side, i);
        else if (leading_side(job, own->origins[i]) == side)
            merge_element(job, own->origins[i]);
    }
}

static bool elements_agree(const list_merge *job, uint32_t ours, uint32_t theirs) {
    const crn_examiner examiner = examiner_of(job);
    const crn_shape *element = job->shape->element;
    const uint32_t origin = job->sides[CRN_OURS].origins[ours];
    if (origin != CRN_NONE || job->sides[CRN_THEIRS].origins[theirs] != CRN_NONE)
        return origin == job->sides[CRN_THEIRS].origins[theirs];
    if (!examiner.ignores_paths)
        return crn_sides_agree(job->merger, element, element_at(job, CRN_OURS, ours),
                               element_at(job, CRN_THEIRS, theirs));
    return crn_content_print(&examiner, element, element_at(job, CRN_OURS, ours)) ==
           crn_content_print(&examiner, element, element_at(job, CRN_THEIRS, theirs));
}

static bool runs_agree(const list_merge *job) {
    const list_side *ours = &job->sides[CRN_OURS];
    const list_side *theirs = &job->sides[CRN_THEIRS];
    bool agree = ours->end - ours->begin == theirs->end - theirs->begin;
    for (uint32_t i = 0; agree && i < ours->end - ours->begin; i++)
        agree = elements_agree(job, ours->begin + i, theirs->begin + i);
    return agree;
}

static void add_agreed_run(list_merge *job) {
    const list_side *ours = &job->sides[CRN_OURS];
    for (uint32_t i = 0; i < ours->end - ours->begin; i++) {
        if (ours->origins[ours->begin + i] == CRN_NONE)
            add_once(job, ours->begin + i, job->sides[CRN_THEIRS].begin + i);
        else
            merge_element(job, ours->origins[ours->begin + i]);
    }
}

/* Whether an element that neither side has may live on, changed, among what one of them added. */
static bool may_have_survived(const list_merge *job, uint32_t index, bool agree) {
    const element_fate *ours = &job->sides[CRN_OURS].fates[index];
    const element_fate *theirs = &job->sides[CRN_THEIRS].fates[index];
    if (job->key_field != CRN_NONE || (agree && ours->gap == theirs->gap))
        return false;
    if (job->sides[CRN_OURS].pairing.before[index].identity)
        return ours->gap != CRN_NONE && theirs->gap != CRN_NONE;
    return ours->gap != CRN_NONE || theirs->gap != CRN_NONE;
}

/* Whether one side put something inside a stretch that the other rewrote, where it has no certain place. */
static bool is_inserted_into_gap(const list_merge *job, uint32_t index) {
    for (int side = CRN_OURS; side <= CRN_THEIRS && index < job->sides[CRN_BASE].list->count; side++) {
        const list_side *other = &job->sides[opposite_side(side)];
        const element_fate *fate = &other->fates[index];
        if (job->sides[side].begin != job->sides[side].end && fate->gap < index &&
            !other->pairing.before[index].identity)
            return true;
    }
    return false;
}

/* Reports what is wrong with an element of the base. Returns whether its slot is the preferred side's alone.
 */
static bool judge_element(list_merge *job, uint32_t index, bool agree) {
    const char *objection = objection_to(job, index);
    const bool is_gone = successor_of(&job->sides[CRN_OURS], index) == CRN_NONE &&
                         successor_of(&job->sides[CRN_THEIRS], index) == CRN_NONE;
    const bool is_disputed = is_gone && may_have_survived(job, index, agree);
    if (is_disputed)
        objection = "both sides replaced or removed this element";
    if (objection)
        conflict_at(job, index, objection);
    return is_disputed;
}

/* Leaves out what the side added in the present slot, but not what it moved there or shares with the other.
 */
static void add_run_without_additions(list_merge *job, int side) {
    list_side *own = &job->sides[side];
    const uint32_t end = own->end;
    for (; own->begin < end; own->begin++) {
        own->end = own->begin + 1;
        if (own->origins[own->begin] != CRN_NONE || own->twins[own->begin] != CRN_NONE)
            add_run(job, side);
    }
}

static void merge_slot(list_merge *job, uint64_t slot) {
    list_side *ours = &job->sides[CRN_OURS];
    list_side *theirs = &job->sides[CRN_THEIRS];
    const uint32_t index = (uint32_t)(slot / 2);
    for (list_side *side = ours; side <= theirs; side++)
        for (side->begin = side->end; side->end < side->list->count && side->slots[side->end] == slot;)
            side->end++;
    const bool agree = runs_agree(job);
    bool is_disputed = false;
    if (slot == slot_of(index))
        is_disputed = judge_element(job, index, agree);
    else if (!agree && job->key_field == CRN_NONE && is_inserted_into_gap(job, index))
        conflict_at(job, index, "one side inserted before this element, among some that the other replaced");
    if (agree)
        add_agreed_run(job);
    for (int side = CRN_OURS; !agree && side <= CRN_THEIRS; side++) {
        if (is_disputed && side != job->preferred)
            add_run_without_additions(job, side);
        else
            add_run(job, side);
    }
}

/* Each removed element gets an index of its own that no list has, so that references to two still differ. */
static void note_landings(const list_merge *job, int side) {
    const list_side *own = &job->sides[side];
    for (uint32_t i = 0; i < own->list->count && crn_model_ok(job->merger->model); i++) {
        const uint32_t in_base = side == CRN_BASE ? i : own->pairing.after[i].partner;
        const uint32_t nowhere = CRN_LARGEST_SERIAL + (in_base < CRN_LARGEST_SERIAL ? in_base + 1 : 0);
        crn_note_move(job->merger, side, i, own->landed[i] != CRN_NONE ? own->landed[i] : nowhere);
    }
}

const crn_value *crn_merge_lists(crn_merger *merger, const crn_shape *shape, crn_versions versions) {
    const crn_value *const *lists = versions.of;
    const uint32_t base_count = lists[CRN_BASE]->count;
    list_merge job = {.merger = merger,
                      .shape = shape,
                      .key_field = find_key_field(merger->model->schema, shape),
                      .preferred =
                          merger->task->options.prefer == CAIRN_PREFER_THEIRS ? CRN_THEIRS : CRN_OURS,
                      .sides = {{.list = lists[CRN_BASE], .landed = new_indices(merger->model, base_count)},
                                {.list = lists[CRN_OURS]},
                                {.list = lists[CRN_THEIRS]}},
                      .result = crn_value_new(merger->model, CRN_FORM_FILLED,
                                              (uint64_t)lists[CRN_OURS]->count + lists[CRN_THEIRS]->count)};
    if (!plan_side(&job, &job.sides[CRN_OURS]) || !plan_side(&job, &job.sides[CRN_THEIRS]))
        return &crn_zero;
    find_twins(&job);
    for (uint64_t slot = 0; slot <= slot_before(base_count) && crn_model_ok(merger->model); slot++)
        merge_slot(&job, slot);
    for (int side = 0; side < CRN_SIDE_COUNT; side++)
        note_landings(&job, side);
    if (!job.result->count)
        job.result->form =
            lists[lists[CRN_BASE]->form == lists[CRN_OURS]->form ? CRN_THEIRS : CRN_OURS]->form;
    return job.result;
}
