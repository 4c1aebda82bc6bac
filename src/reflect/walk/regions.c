/* The address ranges of a graph: which objects lie inside others, and the path to an address. */
#include "base/address_set.h"
#include "base/error.h"
#include "base/sort.h"
#include "reflect/walk/walk.h"

size_t crn_object_size(const crn_class *type, const uint8_t *object) {
    const crn_member *trailing = type->trailing;
    if (!trailing)
        return type->size;
    const uint64_t count = crn_extent_value(trailing->node->width, &(cairn_scope){object, NULL});
    const size_t end =
        trailing->offset + (count > UINT32_MAX ? 0 : (size_t)count) * trailing->node->element->size;
    return end > type->size ? end : type->size;
}

static bool has_region(const crn_class *type, crn_region_choice choice) {
    return choice == CRN_ALL_REGIONS || type->embedded || type->holds_target;
}

static CRN_NOINLINE bool cover_objects(const crn_walk *walk, bool has_regions, crn_address_set *set,
                                       bool *overlap) {
    crn_class *const *const classes = CRN_ITEMS(&walk->visitor.context->classes, crn_class *);
    bool shared = false;
    const crn_found *found = CRN_ITEMS(&walk->objects, crn_found);
    for (size_t left = crn_walk_count(walk); left; left--, found++) {
        const crn_class *type = classes[found->class_id];
        if (has_regions && has_region(type, CRN_REGIONS_THAT_NEST))
            continue;
        const size_t size = CRN_UNLIKELY(type->trailing) ? crn_object_size(type, found->address) : type->size;
        if (!crn_address_set_cover(set, (uintptr_t)found->address, size, &shared))
            return false;
    }
    *overlap = shared;
    return true;
}

/* Whether the objects that have no regions may overlap each other, or those that there are. */
static bool check_overlap(crn_walk *walk, bool has_regions, bool *overlap) {
    cairn_context *context = walk->visitor.context;
    crn_address_set set;
    crn_address_set_open(&set, crn_borrow_scratch(context, CRN_SCRATCH_PAGES));
    bool enough_memory = true;
    bool nested = false;
    for (size_t i = 0; has_regions && enough_memory && i < CRN_LENGTH(&walk->regions, crn_region); i++) {
        const crn_region *region = &CRN_ITEMS(&walk->regions, crn_region)[i];
        enough_memory = crn_address_set_cover(&set, (uintptr_t)region->start, region->size, &nested);
    }
    bool shared = false;
    enough_memory = enough_memory && cover_objects(walk, has_regions, &set, &shared);
    crn_buffer pages = crn_address_set_close(&set);
    crn_return_scratch(context, CRN_SCRATCH_PAGES, &pages);
    *overlap = shared;
    return enough_memory || crn_fail_memory(walk->visitor.error);
}

bool crn_objects_may_overlap(crn_walk *walk, bool *overlap) {
    return check_overlap(walk, false, overlap);
}

bool crn_regions_add(crn_visitor *visitor, const crn_view *view, const uint8_t *value,
                     const crn_frame *frame) {
    (void)value;
    crn_walk *walk = (crn_walk *)visitor;
    if (!view->count || !(view->node->element->traits & CRN_HAS_TARGET) ||
        view->node->form == CAIRN_I_FORM_TRAILING || crn_is_inline(view->node))
        return true;
    crn_buffer text = crn_borrow_scratch(visitor->context, CRN_SCRATCH_PAGES);
    crn_put_frame(&text, frame);
    const char *path = text.failed ? NULL : crn_arena_text(&walk->arena, crn_buffer_span(&text));
    crn_return_scratch(visitor->context, CRN_SCRATCH_PAGES, &text);
    const size_t run = crn_view_run(view);
    for (size_t i = 0; i < view->count; i += run) {
        const crn_region region = {(uintptr_t)crn_view_at(view, i),
                                   run * view->stride,
                                   crn_walk_at(walk, walk->current)->address,
                                   view->node,
                                   walk->current,
                                   path,
                                   i,
                                   view->width};
        crn_put(&walk->regions, &region, sizeof region);
    }
    return (path && !walk->regions.failed) || crn_fail_memory(visitor->error);
}

/* Of two regions with one start, the one that could hold the other comes first. */
static bool encloses(const crn_region *a, const crn_region *b) {
    if (a->size != b->size)
        return a->size > b->size;
    return !b->path && (a->path || a->node->target->height > b->node->target->height);
}

static bool sort_regions(crn_walk *walk, crn_region_choice choice) {
    for (size_t i = 0; i < crn_walk_count(walk); i++) {
        const crn_found *found = crn_walk_at(walk, i);
        const crn_class *type = crn_class_at(walk->visitor.context, found->class_id);
        if (!has_region(type, choice))
            continue;
        const crn_region region = {(uintptr_t)found->address,
                                   crn_object_size(type, found->address),
                                   found->address,
                                   &type->self,
                                   i,
                                   NULL,
                                   0,
                                   0};
        crn_put(&walk->regions, &region, sizeof region);
    }
    crn_region *regions = CRN_ITEMS(&walk->regions, crn_region);
    const size_t count = CRN_LENGTH(&walk->regions, crn_region);
    if (walk->regions.failed || !crn_sort(walk->regions.allocator, regions, count, sizeof *regions,
                                          offsetof(crn_region, start), false))
        return crn_fail_memory(walk->visitor.error);
    for (size_t i = 1; i < count; i++) {
        for (crn_region *at = regions + i; at != regions && at->start == at[-1].start && encloses(at, at - 1);
             at--) {
            const crn_region outer = *at;
            *at = at[-1];
            at[-1] = outer;
        }
    }
    return true;
}

static bool find_inner_objects(crn_walk *walk) {
    const crn_region *regions = CRN_ITEMS(&walk->regions, crn_region);
    for (size_t i = 1, outer = 0; i < CRN_LENGTH(&walk->regions, crn_region); i++) {
        const uint64_t end = regions[outer].start + regions[outer].size;
        if (regions[i].start + regions[i].size <= end) {
            if (!regions[i].path)
                crn_walk_at(walk, regions[i].object)->flags |= CRN_FOUND_INSIDE;
        } else if (regions[i].start < end && !(regions[i].path && regions[outer].path)) {
            const crn_region *object = regions[i].path ? &regions[outer] : &regions[i];
            const crn_region *other = regions[i].path ? &regions[i] : &regions[outer];
            crn_error_set(walk->visitor.error, CAIRN_ERROR_POINTER, "this %s overlaps %s %s",
                          object->node->target->options.name, other->path ? "the array" : "a",
                          other->path ? other->path + 1 : other->node->target->options.name);
            return crn_fail_on_route(walk, object->owner);
        } else {
            outer = i;
        }
    }
    return true;
}

/* Leaves those of sequences. */
static void drop_object_regions(crn_walk *walk) {
    crn_region *regions = CRN_ITEMS(&walk->regions, crn_region);
    size_t kept = 0;
    for (size_t i = 0; i < CRN_LENGTH(&walk->regions, crn_region); i++)
        if (regions[i].path)
            regions[kept++] = regions[i];
    walk->regions.size = kept * sizeof *regions;
}

bool crn_regions_flag_inside(crn_walk *walk) {
    if (!sort_regions(walk, CRN_ALL_REGIONS) || !find_inner_objects(walk))
        return false;
    drop_object_regions(walk);
    return true;
}

static bool choose_regions(crn_walk *walk, crn_region_choice choice) {
    const size_t sequences = CRN_LENGTH(&walk->regions, crn_region);
    if (!sort_regions(walk, choice))
        return false;
    bool overlap = false;
    const bool has_all = CRN_LENGTH(&walk->regions, crn_region) == sequences + crn_walk_count(walk);
    if (!has_all && !check_overlap(walk, true, &overlap))
        return false;
    if (!overlap)
        return true;
    drop_object_regions(walk);
    return sort_regions(walk, CRN_ALL_REGIONS);
}

bool crn_regions_finish(crn_walk *walk, crn_region_choice choice) {
    if (!choose_regions(walk, choice) || !find_inner_objects(walk))
        return false;
    crn_region *regions = CRN_ITEMS(&walk->regions, crn_region);
    size_t kept = 0;
    for (size_t i = 0; i < CRN_LENGTH(&walk->regions, crn_region); i++)
        if (!(crn_walk_at(walk, regions[i].object)->flags & CRN_FOUND_INSIDE) &&
            (!kept || regions[i].start + regions[i].size > regions[kept - 1].start + regions[kept - 1].size))
            regions[kept++] = regions[i];
    walk->regions.size = kept * sizeof *regions;
    kept = 0;
    for (size_t i = 0; i < crn_walk_count(walk); i++) {
        const crn_found found = *crn_walk_at(walk, i);
        crn_identity *mark = found.flags & CRN_FOUND_INSIDE ? crn_walk_mark(walk, found.address) : NULL;
        if (mark && mark->found_as == found.class_id)
            mark->walk = 0;
        if (!(found.flags & (CRN_FOUND_INSIDE | CRN_FOUND_IMPORTED)))
            *crn_walk_at(walk, kept++) = found;
    }
    walk->objects.size = kept * sizeof(crn_found);
    return true;
}

const crn_region *crn_regions_find(const crn_walk *walk, const void *address) {
    const crn_region *region = CRN_ITEMS(&walk->regions, crn_region);
    size_t count = CRN_LENGTH(&walk->regions, crn_region);
    for (; count > 1; count -= count / 2)
        region += region[count / 2].start <= (uintptr_t)address ? count / 2 : 0;
    return count && (uintptr_t)address - region->start < region->size ? region : NULL;
}

typedef struct descent {
    const crn_class *type;
    size_t size;
    crn_buffer *path;
    crn_element_run *run;
    crn_path_doubts *doubts;
} descent;

static bool descend_to_target(const descent *goal, const crn_node *node, const uint8_t *value, size_t offset);

/* Elements of a sequence that lie in a row. `size` is 0 if it is not known. */
typedef struct element_row {
    const crn_node *sequence;
    const uint8_t *first;
    size_t size;
    size_t first_index;
    size_t width;
} element_row;

static bool descend_element(const descent *goal, element_row row, size_t offset) {
    const crn_node *element = row.sequence->element;
    const size_t stride = element->size;
    const crn_step step = crn_element_step(row.sequence, row.first_index + offset / stride, row.width);
    crn_put_step(goal->path, &step);
    const bool is_target = goal->type && element->form == CAIRN_I_FORM_STRUCT && offset % stride == 0 &&
                           crn_is_a(element->target, goal->type);
    if (is_target && step.kind == CRN_STEP_INDEX && row.sequence->kind != CRN_MAP && row.size <= UINT32_MAX)
        *goal->run =
            (crn_element_run){(uintptr_t)row.first, (uint32_t)row.size, (uint32_t)stride, row.first_index};
    return descend_to_target(goal, element, row.first + offset - offset % stride, offset % stride);
}

/* An optional, a variant or a small vector has its elements inside it. */
static bool descend_into_container(const descent *goal, const crn_node *node, const uint8_t *value,
                                   size_t offset) {
    const size_t count = node->container->length(value);
    const uint8_t *first = count && node->container->data ? node->container->data(value) : NULL;
    const size_t distance = (size_t)((uintptr_t)value + offset - (uintptr_t)first);
    return first && distance < count * node->element->size &&
           descend_element(goal, (element_row){node, first, 0, 0, 0}, distance);
}

static bool takes_way_through(crn_path_doubts *doubts, const crn_member *member) {
    if (member->options.when && doubts->arms_to_pass) {
        doubts->arms_to_pass--;
        return false;
    }
    doubts->has_chosen_arm |= member->options.when != NULL;
    doubts->is_conditional |= member->is_arm || member->owner->options.vacant;
    for (const crn_node *node = member->node; node; node = node->element)
        doubts->is_conditional |= node->width != NULL;
    return true;
}

static bool descend_struct(const descent *goal, const crn_class *type, const uint8_t *value, size_t offset) {
    const size_t mark = goal->path->size;
    for (uint32_t i = 0; i < type->notable_count; i++) {
        const crn_member *member = type->notable[i];
        /* A callback could look at outer structs, which are not known here. Any arm gives the same address.
         */
        if (offset < member->offset ||
            (member != type->trailing && offset - member->offset >= member->node->size) ||
            (member->is_arm && !member->options.when &&
             !crn_arm_is_active(member, &(cairn_scope){value, NULL})))
            continue;
        crn_put_byte(goal->path, '.');
        crn_put_text(goal->path, member->options.name);
        if (descend_to_target(goal, member->node, value + member->offset, offset - member->offset) &&
            takes_way_through(goal->doubts, member))
            return true;
        *goal->run = (crn_element_run){0};
        goal->path->size = mark;
    }
    return false;
}

static bool descend_to_target(const descent *goal, const crn_node *node, const uint8_t *value,
                              size_t offset) {
    if (node->form == CAIRN_I_FORM_STRUCT)
        return (offset == 0 && goal->type && crn_is_a(node->target, goal->type)) ||
               descend_struct(goal, node->target, value, offset);
    if (crn_is_inline(node) || node->form == CAIRN_I_FORM_TRAILING)
        return descend_element(goal,
                               (element_row){node, value, crn_is_inline(node) ? node->size : 0, 0,
                                             node->form == CAIRN_I_FORM_TILES ? node->count : 0},
                               offset);
    if (node->container)
        return descend_into_container(goal, node, value, offset);
    if (goal->type)
        return false;
    if (goal->size == 1 && (node->form == CAIRN_I_FORM_TEXT || node->form == CAIRN_I_FORM_BYTES)) {
        crn_put_step(goal->path, &(crn_step){.kind = CRN_STEP_INDEX, .x = offset});
        return true;
    }
    return offset == 0 && !node->number.bits && node->number.size == goal->size;
}

bool crn_region_path_and_run(const crn_region *region, const void *address, const crn_class *type,
                             size_t size, crn_buffer *path, crn_element_run *run, crn_path_doubts *doubts) {
    const descent goal = {type, size, path, run, doubts};
    const size_t offset = (size_t)((uintptr_t)address - region->start);
    *run = (crn_element_run){0};
    if (!region->path)
        return descend_to_target(&goal, region->node, region->owner, offset);
    crn_put_text(path, region->path);
    const element_row row = {region->node, crn_pointer_of(region->start), region->size, region->first_index,
                             region->width};
    return descend_element(&goal, row, offset);
}

bool crn_region_path(const crn_region *region, const void *address, const crn_class *type, size_t size,
                     crn_buffer *path) {
    crn_element_run run;
    return crn_region_path_and_run(region, address, type, size, path, &run, &(crn_path_doubts){0});
}
