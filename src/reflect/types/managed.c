#include "reflect/types/managed.h"

#include "base/error.h"
#include "base/sort.h"

void crn_run_cleanups(crn_buffer *cleanups) {
    for (size_t i = CRN_LENGTH(cleanups, crn_cleanup); i-- > 0;) {
        const crn_cleanup cleanup = CRN_ITEMS(cleanups, crn_cleanup)[i];
        if (cleanup.run)
            cleanup.run(cleanup.address);
    }
    cleanups->size = 0;
}

bool crn_callback_failed(cairn_error *error) {
    return crn_fail_memory(error);
}

static uint8_t *aligned_zeros(crn_arena *arena, size_t size, size_t alignment, cairn_error *error) {
    uint8_t *block = crn_arena_array(arena, 1, size + alignment);
    if (!block) {
        (void)crn_fail_memory(error);
        return NULL;
    }
    return block + (0 - (uintptr_t)block) % alignment;
}

static bool construct_value(const cairn_lifetime *lifetime, uint8_t *memory, crn_buffer *cleanups,
                            cairn_error *error) {
    cleanups->failed = false;
    if (!crn_reserve(cleanups, sizeof(crn_cleanup)))
        return crn_fail_memory(error);
    if (!lifetime->construct(memory, error))
        return crn_callback_failed(error);
    crn_put(cleanups, &(crn_cleanup){lifetime->destroy, memory}, sizeof(crn_cleanup));
    return true;
}

uint8_t *crn_new_stand_in(crn_arena *arena, const crn_node *node, crn_buffer *cleanups, cairn_error *error) {
    uint8_t *value = aligned_zeros(arena, node->size, node->lifetime->alignment, error);
    for (size_t i = 0; value && i < node->part_count; i++)
        if (!construct_value(node->parts[i].lifetime, value + node->parts[i].offset, cleanups, error))
            return NULL;
    return value;
}

static void collect_parts(const crn_node *node, size_t offset, crn_buffer *parts) {
    const crn_class *type = node->form == CAIRN_I_FORM_STRUCT ? node->target : NULL;
    if (node->is_managed || (type && type->is_choice)) {
        const crn_part part = {offset, type ? type->self.lifetime : node->lifetime};
        crn_put(parts, &part, sizeof part);
    } else if (type) {
        for (uint32_t i = 0; i < type->member_count; i++)
            collect_parts(type->members[i].node, offset + type->members[i].offset, parts);
    } else if (crn_is_inline(node) && node->lifetime) {
        for (size_t i = 0; i < node->fixed_count; i++)
            collect_parts(node->element, offset + i * node->element->size, parts);
    }
}

static bool find_managed_parts(cairn_context *context, crn_node *node, cairn_error *error) {
    crn_buffer found = {.allocator = &context->host.allocator};
    collect_parts(node, 0, &found);
    const size_t count = CRN_LENGTH(&found, crn_part);
    crn_part *parts = found.failed ? NULL : CRN_NEW(&context->arena, crn_part, count);
    if (parts && count)
        memcpy(parts, found.data, found.size);
    crn_buffer_free(&found);
    if (!parts || !crn_sort(&context->host.allocator, parts, count, sizeof *parts, offsetof(crn_part, offset),
                            sizeof(size_t) == sizeof(uint32_t)))
        return crn_fail_memory(error);
    node->parts = parts;
    node->part_count = count;
    return true;
}

static uint8_t *construct_default(cairn_context *context, crn_class *owner, crn_node *node,
                                  cairn_error *error) {
    if (!find_managed_parts(context, node, error))
        return NULL;
    if (!node->lifetime->construct)
        return crn_new_stand_in(&context->arena, node, &owner->cleanups, error);
    uint8_t *value = aligned_zeros(&context->arena, node->size, node->lifetime->alignment, error);
    return value && construct_value(node->lifetime, value, &owner->cleanups, error) ? value : NULL;
}

/* What a constructor points an observer at belongs to that one object, and is no default for another. */
static void clear_observers(const crn_node *node, uint8_t *value) {
    const crn_class *type = node->form == CAIRN_I_FORM_STRUCT ? node->target : NULL;
    if (node->form == CAIRN_I_FORM_WEAK || node->form == CAIRN_I_FORM_INNER)
        memset(value, 0, node->size);
    for (uint32_t i = 0; type && i < type->member_count; i++)
        clear_observers(type->members[i].node, value + type->members[i].offset);
    for (size_t i = 0; crn_is_inline(node) && !node->element->number.size && i < node->fixed_count; i++)
        clear_observers(node->element, value + i * node->element->size);
}

/* The defaults never change, so a save need not ask about them for each object. */
static void note_default(crn_node *node, const uint8_t *value) {
    if (node->text)
        node->default_text = crn_managed_text(node, value);
    node->starts_empty =
        node->pointer ? !node->pointer->target(value) : node->container && !node->container->length(value);
}

uint8_t *crn_construct_defaults(cairn_context *context, crn_class *type, cairn_error *error) {
    uint8_t *defaults = construct_default(context, type, &type->self, error);
    if (!defaults)
        return NULL;
    clear_observers(&type->self, defaults);
    for (uint32_t i = 0; !type->is_choice && i < type->member_count; i++)
        note_default(type->members[i].node, defaults + type->members[i].offset);
    return defaults;
}

bool crn_construct_blank(cairn_context *context, crn_node *node, cairn_error *error) {
    node->blank = construct_default(context, node->member->owner, node, error);
    return node->blank != NULL;
}

static bool needs_freeing(const crn_node *node) {
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every member has a node */
    switch (node->form) {
    case CAIRN_I_FORM_STRING:
        return node->member->options.strings != CAIRN_STRINGS_BORROWED;
    case CAIRN_I_FORM_CODEC:
        return node->codec->release != NULL;
    case CAIRN_I_FORM_STRUCT:
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a struct has a target */
        for (uint32_t i = 0; !node->target->self.lifetime && i < node->target->member_count; i++)
            if (needs_freeing(node->target->members[i].node))
                return true;
        return false;
    case CAIRN_I_FORM_REF:
    case CAIRN_I_FORM_DYNAMIC:
        return true;
    case CAIRN_I_FORM_BITSET:
        return false;
    default:
        if (!node->element || node->exists)
            return false;
        return (!crn_is_inline(node) && !node->is_managed) || needs_freeing(node->element);
    }
}

static bool is_sound_container(const cairn_container_access *access) {
    const bool can_be_read = access->length && (access->data || access->element || access->list);
    return can_be_read && access->reset &&
           (!access->stage || (access->list && access->insert && access->discard));
}

static bool is_sound_pointer(const cairn_pointer_access *access) {
    return access->target && access->reset && (access->adopt || access->join) &&
           (!access->lend || access->owner_count);
}

static bool has_its_callbacks(const crn_node *node) {
    const bool is_alternative = node->member->owner->is_choice && node == node->member->node;
    if (!is_alternative && (!node->lifetime || !node->lifetime->construct || !node->lifetime->destroy))
        return false;
    if (node->form == CAIRN_I_FORM_CONTAINER)
        return node->container && is_sound_container(node->container);
    if (node->form == CAIRN_I_FORM_SMART_POINTER)
        return node->pointer && node->target && is_sound_pointer(node->pointer);
    return node->text && node->text->read && node->text->assign;
}

const char *crn_fault_of_managed(const crn_member *member) {
    const bool is_in_class = member->owner->self.lifetime != NULL;
    for (const crn_node *node = member->node; node; node = node->element) {
        const bool holds_class = node->target && node->target->self.lifetime && node->kind != CRN_WEAK;
        if (!is_in_class && (node->is_managed || holds_class))
            return "only a class with a lifetime can hold a managed value or another such class";
        if (node->is_managed && !has_its_callbacks(node))
            return "it lacks a callback that its form needs";
    }
    if (is_in_class && needs_freeing(member->node))
        return "it holds memory that only cairn_free would free, which a destructor cannot; make it a root "
               "of "
               "its own";
    return NULL;
}

bool crn_check_swappable(const crn_class *type, cairn_error *error) {
    for (size_t p = 0; p < type->self.part_count; p++) {
        const crn_part part = type->self.parts[p];
        for (uint32_t i = 0; !part.lifetime->swap && i < type->member_count; i++) {
            const crn_member *member = &type->members[i];
            if (part.offset - member->offset < member->node->size)
                return crn_fail(error, CAIRN_ERROR_DESCRIPTION,
                                "%s cannot be loaded in place, because %s cannot be moved without a copy; "
                                "give what that holds noexcept moves, or put it behind a unique_ptr",
                                type->options.name, member->options.name);
        }
    }
    return true;
}

size_t crn_base_offset(const crn_class *type, const crn_class *base) {
    if (type == base)
        return 0;
    for (uint32_t i = 0; i < type->member_count; i++) {
        const crn_member *member = &type->members[i];
        const size_t inner = member->is_base ? crn_base_offset(member->node->target, base) : CRN_ABSENT;
        if (inner != CRN_ABSENT)
            return member->offset + inner;
    }
    return CRN_ABSENT;
}

static size_t count_bases(const crn_class *type, const crn_class *base) {
    size_t count = type == base;
    for (uint32_t i = 0; i < type->member_count; i++)
        count += type->members[i].is_base ? count_bases(type->members[i].node->target, base) : 0;
    return count;
}

bool crn_check_subclasses(const crn_class *type, cairn_error *error) {
    for (size_t i = 0; i < CRN_LENGTH(&type->subtypes, crn_class *); i++) {
        const crn_class *subclass = CRN_ITEMS(&type->subtypes, crn_class *)[i];
        const size_t count = count_bases(subclass, type);
        if (count != 1)
            return crn_fail(error, CAIRN_ERROR_DESCRIPTION,
                            count ? "%s has %s as a base more than once"
                                  : "%s is a subclass of %s, but its description lacks that base",
                            subclass->options.name, type->options.name);
    }
    return true;
}
