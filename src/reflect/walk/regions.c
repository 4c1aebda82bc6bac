/* The address ranges of a graph: which objects lie inside others, and the path to an address. */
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

/* A bit for each 8 bytes of 256 KiB: wide enough that even a large heap has few of them. */
enum {
    PAGE_WORDS = 512
};

typedef struct page {
    uint64_t words[PAGE_WORDS];
} page;

typedef struct page_set {
    crn_buffer pages;
    crn_map by_number;
    struct {
        uintptr_t number;
        size_t index;
    } recent[512];
} page_set;

static page *page_of(page_set *set, uintptr_t number) {
    const size_t slot = number % CRN_COUNT(set->recent);
    if (set->recent[slot].number != number + 1) {
        size_t index = crn_map_get(&set->by_number, number);
        if (index == CRN_ABSENT) {
            index = CRN_LENGTH(&set->pages, page);
            page *added = CRN_PUSH(&set->pages, page);
            if (!added || !crn_map_put(&set->by_number, number, index))
                return NULL;
            memset(added, 0, sizeof *added);
        }
        set->recent[slot].number = number + 1;
        set->recent[slot].index = index;
    }
    return &CRN_ITEMS(&set->pages, page)[set->recent[slot].index];
}

bool crn_objects_may_overlap(crn_walk *walk, bool *overlap) {
    cairn_context *context = walk->visitor.context;
    page_set set = {.pages = crn_borrow_scratch(context, CRN_SCRATCH_PAGES),
                    .by_number = {.allocator = &context->host.allocator}};
    uint64_t shared = 0;
    bool enough_memory = true;
    for (size_t i = 0; enough_memory && i < crn_walk_count(walk); i++) {
        const crn_found *found = crn_walk_at(walk, i);
        const crn_class *type = crn_class_at(context, found->class_id);
        const size_t size = type->trailing ? crn_object_size(type, found->address) : type->size;
        const uintptr_t last = ((uintptr_t)found->address + size - 1) / 8;
        for (uintptr_t first = (uintptr_t)found->address / 8; enough_memory && first <= last;
             first = (first | 63) + 1) {
            page *bits = page_of(&set, first / 64 / PAGE_WORDS);
            const uint64_t covered =
                UINT64_MAX << (first % 64) & UINT64_MAX >> (last < (first | 63) ? 63 - last % 64 : 0);
            enough_memory = bits != NULL;
            if (bits) {
                shared |= bits->words[first / 64 % PAGE_WORDS] & covered;
                bits->words[first / 64 % PAGE_WORDS] |= covered;
            }
        }
    }
    crn_return_scratch(context, CRN_SCRATCH_PAGES, &set.pages);
    crn_map_free(&set.by_number);
    *overlap = shared != 0;
    return enough_memory || crn_fail_memory(walk->visitor.error);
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

static bool sort_regions(crn_walk *walk) {
    for (size_t i = 0; i < crn_walk_count(walk); i++) {
        const crn_found *found = crn_walk_at(walk, i);
        const crn_class *type = crn_class_at(walk->visitor.context, found->class_id);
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

bool crn_regions_flag_inside(crn_walk *walk) {
    if (!sort_regions(walk) || !find_inner_objects(walk))
        return false;
    crn_region *regions = CRN_ITEMS(&walk->regions, crn_region);
    size_t kept = 0;
    for (size_t i = 0; i < CRN_LENGTH(&walk->regions, crn_region); i++)
        if (regions[i].path)
            regions[kept++] = regions[i];
    walk->regions.size = kept * sizeof *regions;
    return true;
}

bool crn_regions_finish(crn_walk *walk) {
    if (!sort_regions(walk) || !find_inner_objects(walk))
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
} descent;

static bool descend_to_target(const descent *goal, const crn_node *node, const uint8_t *value, size_t offset);

static bool descend_element(const descent *goal, const crn_node *sequence, const uint8_t *first,
                            size_t offset, size_t first_index, size_t width) {
    const size_t stride = sequence->element->size;
    const crn_step step = crn_element_step(sequence, first_index + offset / stride, width);
    crn_put_step(goal->path, &step);
    return descend_to_target(goal, sequence->element, first + offset - offset % stride, offset % stride);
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
        if (descend_to_target(goal, member->node, value + member->offset, offset - member->offset))
            return true;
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
        return descend_element(goal, node, value, offset, 0,
                               node->form == CAIRN_I_FORM_TILES ? node->count : 0);
    if (goal->type)
        return false;
    if (goal->size == 1 && (node->form == CAIRN_I_FORM_TEXT || node->form == CAIRN_I_FORM_BYTES)) {
        crn_put_step(goal->path, &(crn_step){.kind = CRN_STEP_INDEX, .x = offset});
        return true;
    }
    return offset == 0 && !node->number.bits && node->number.size == goal->size;
}

bool crn_region_path(const crn_region *region, const void *address, const crn_class *type, size_t size,
                     crn_buffer *path) {
    const descent goal = {type, size, path};
    const size_t offset = (size_t)((uintptr_t)address - region->start);
    if (!region->path)
        return descend_to_target(&goal, region->node, region->owner, offset);
    crn_put_text(path, region->path);
    return descend_element(&goal, region->node, crn_pointer_of(region->start), offset, region->first_index,
                           region->width);
}
