#include "reflect/types/describe.h"

#include "base/error.h"
#include "base/text.h"
#include "reflect/types/access.h"
#include "reflect/types/choices.h"
#include "reflect/types/dependence.h"
#include "reflect/types/managed.h"
#include "reflect/types/names.h"

static bool invalid(const crn_member *member, const char *why, cairn_error *error) {
    crn_error_set(error, CAIRN_ERROR_DESCRIPTION, "%s", why);
    crn_error_prepend_path(error, "%s.%s", member->owner->options.name, member->options.name);
    return false;
}

static crn_member *end_of_members(const crn_class *type) {
    return type->member_count ? type->members + type->member_count : type->members;
}

/* Each of some names with the suffix of a default entry; NULL if out of memory. */
static const char *names_of_fallback(cairn_context *context, const char *names) {
    crn_buffer list = {.allocator = &context->host.allocator};
    for (crn_span name; crn_next_word(&names, &name);)
        crn_put_format(&list, "%s%.*s" CRN_FALLBACK_SUFFIX, list.size ? " " : "", (int)name.size,
                       (const char *)name.data);
    const char *copy = list.failed ? NULL : crn_arena_text(&context->arena, crn_buffer_span(&list));
    crn_buffer_free(&list);
    return copy;
}

/* Gives each map of stb_ds a second property for the entry that `hmdefault` sets. */
static bool add_fallbacks(cairn_context *context, crn_class *type) {
    const size_t count = CRN_LENGTH(&type->member_list, crn_member);
    for (size_t i = 0; i < count; i++) {
        crn_member member = CRN_ITEMS(&type->member_list, crn_member)[i];
        if (!crn_is_stb_map(member.node))
            continue;
        const char *name = names_of_fallback(context, member.options.name);
        const char *was = member.options.was ? names_of_fallback(context, member.options.was) : NULL;
        crn_node *nodes = CRN_NEW(&context->arena, crn_node, 2);
        if (!name || !nodes || (member.options.was && !was))
            return false;
        nodes[0] = *member.node;
        nodes[1] = *member.node->element;
        nodes[0].element = &nodes[1];
        nodes[0].is_fallback = true;
        member.node = nodes;
        member.options.name = name;
        member.options.was = was;
        member.options.chunk = member.options.always = false;
        crn_put(&type->member_list, &member, sizeof member);
    }
    return !type->member_list.failed;
}

static bool check_former_member_names(const crn_class *type, const crn_member *member, cairn_error *error) {
    if (crn_has_word(type->retired, crn_span_of(member->options.name)))
        return invalid(member, "it is both a property and retired", error);
    crn_span former;
    for (const char *list = member->options.was; crn_next_word(&list, &former);)
        for (const crn_member *other = type->members; other != end_of_members(type); other++)
            if (crn_span_is(former, other->options.name) ||
                (other != member && crn_has_word(other->options.was, former))) {
                invalid(member, "its former name", error);
                crn_error_append_reason(error, " \"%.*s\" also belongs to the property %s", CRN_SHOW(former),
                                        other->options.name);
                return false;
            }
    return true;
}

/* Replaces an extent by a copy that knows whether anything else uses its member. */
static bool adopt_extent(cairn_context *context, const crn_node *user, const cairn_extent **extent) {
    cairn_extent *copy = *extent ? CRN_NEW(&context->arena, cairn_extent, 1) : NULL;
    if (!copy)
        return !*extent;
    *copy = **extent;
    copy->shared = user != user->member->node;
    const crn_class *type = user->member->owner;
    for (const crn_member *member = type->members; copy->number.size && member != end_of_members(type);
         member++) {
        copy->described |=
            member->offset <= copy->offset && copy->offset < member->offset + member->node->size;
        for (const crn_node *node = member->node; node; node = node->element) {
            const cairn_extent *const others[] = {node->width, node->height};
            for (size_t i = 0; i < CRN_COUNT(others); i++)
                copy->shared |= others[i] && others[i] != *extent && others[i]->number.size &&
                                others[i]->offset == copy->offset;
        }
    }
    copy->is_loaders = crn_is_loaders_length(type, copy);
    copy->shared |= copy->is_loaders;
    copy->described |= copy->is_loaders && !user->exists;
    *extent = copy;
    if (extent == &user->capacity && copy->computed) {
        copy->least_seen = CRN_NEW(&context->arena, size_t, 1);
        return copy->least_seen != NULL;
    }
    return true;
}

static bool complete_node(cairn_context *context, crn_member *member, crn_node *node, cairn_error *error) {
    const bool is_outermost = node == member->node;
    node->member = member;
    node->capacity = is_outermost ? member->options.capacity : NULL;
    if (crn_is_inline(node))
        node->fixed_count = node->size / node->element->size;
    if (is_outermost && member->options.chunk && !node->exists) {
        if (!node->element || node->kind == CRN_MAP || node->form == CAIRN_I_FORM_BITSET ||
            crn_is_stb_map(node))
            return invalid(member, "only an array or a list can be a chunk", error);
        node->kind = CRN_GRID;
    }
    if (node->capacity && node->form != CAIRN_I_FORM_LIST)
        return invalid(member, "a capacity is for a list behind a pointer", error);
    if (node->form == CAIRN_I_FORM_CODEC &&
        (!node->codec || node->codec->size != node->size || !node->codec->encode || !node->codec->decode))
        return invalid(member, "its codec needs `encode`, `decode` and the member's `size`", error);
    if (node->form == CAIRN_I_FORM_ADAPTER &&
        (!node->adapter || !node->adapter->length || !node->adapter->element || !node->adapter->resize))
        return invalid(member, "its adapter needs `length`, `element` and `resize`", error);
    if (node->form == CAIRN_I_FORM_TRAILING) {
        if (member->owner->trailing || member->is_arm)
            return invalid(member, "a type has at most one trailing array, which cannot be an arm", error);
        member->owner->trailing = member;
    }
    if (node->form == CAIRN_I_FORM_INNER)
        context->inner_sizes |= (unsigned)node->count;
    if (!adopt_extent(context, node, &node->width) || !adopt_extent(context, node, &node->height) ||
        !adopt_extent(context, node, &node->capacity) || !crn_give_named_length(&context->arena, node))
        return crn_fail_memory(error);
    if (crn_fault_of_table_node(node))
        return invalid(member, crn_fault_of_table_node(node), error);
    member->owner->reads_ahead |= node->capacity && node->capacity->described;
    return true;
}

/* Gives an arm with CAIRN_OTHERWISE the values that select its rivals. */
static bool complete_otherwise(cairn_context *context, crn_member *arm, cairn_error *error) {
    const crn_class *type = arm->owner;
    cairn_tag *tag = CRN_NEW(&context->arena, cairn_tag, 1);
    if (!tag)
        return crn_fail_memory(error);
    *tag = *arm->options.tag;
    for (const crn_member *rival = type->members; rival != end_of_members(type); rival++) {
        const cairn_tag *own = rival->options.tag;
        if (rival == arm || !rival->is_arm || !crn_share_bits(arm, rival))
            continue;
        if (rival->options.when || own->is_otherwise || own->offset != tag->offset ||
            own->number.shift != tag->number.shift)
            return invalid(
                arm, "with CAIRN_OTHERWISE, each other arm needs a CAIRN_IS of that tag, and no `.when`",
                error);
        int64_t *values = CRN_NEW(&context->arena, int64_t, tag->count + own->count);
        if (!values)
            return crn_fail_memory(error);
        memcpy(values, tag->values, tag->count * sizeof *values);
        memcpy(values + tag->count, own->values, own->count * sizeof *values);
        tag->values = values;
        tag->count += own->count;
    }
    arm->options.tag = tag;
    return tag->count || invalid(arm, "CAIRN_OTHERWISE needs another arm over the same bytes", error);
}

static bool complete_members(cairn_context *context, crn_class *type, cairn_error *error) {
    if (!add_fallbacks(context, type))
        return crn_fail_memory(error);
    type->members = CRN_ITEMS(&type->member_list, crn_member);
    type->member_count = (uint32_t)CRN_LENGTH(&type->member_list, crn_member);
    type->self = (crn_node){.form = CAIRN_I_FORM_STRUCT,
                            .kind = CRN_STRUCT,
                            .size = type->size,
                            .target = type,
                            .lifetime = type->self.lifetime};
    if (type->is_choice && !CRN_FEATURE(context, crn_name_alternatives)(&context->arena, type))
        return crn_fail_memory(error);
    type->notable = CRN_NEW(&context->arena, const crn_member *, type->member_count);
    if (!type->notable)
        return crn_fail_memory(error);
    for (crn_member *member = type->members; member != end_of_members(type); member++) {
        if (!crn_is_identifier(crn_span_of(member->options.name)))
            return invalid(member, "it needs a `.name` that is an identifier", error);
        if (!check_former_member_names(type, member, error))
            return false;
        crn_node *node = member->node;
        do {
            if (!complete_node(context, member, node, error))
                return false;
        } while ((node = node->element));
        if (member->options.tag && member->options.tag->is_otherwise &&
            !complete_otherwise(context, member, error))
            return false;
        type->has_arms |= member->is_arm;
    }
    type->has_dependents = crn_has_dependents(type);
    type->reads_ahead |= type->options.baseline != NULL;
    type->is_uniform =
        !type->has_arms && !type->is_choice && !type->options.vacant && !type->options.baseline;
    return true;
}

/* Copies the bytes that embedded structs give, `defaults` or `mask`, to their places in a value. */
static void spread(const crn_node *node, uint8_t *value, bool mask) {
    if (mask && (node->exists || node->is_managed))
        return;
    if (node->form == CAIRN_I_FORM_STRUCT) {
        const uint8_t *bytes = mask ? node->target->mask : node->target->defaults;
        for (size_t i = 0; i < node->size; i++)
            value[i] |= bytes[i];
    } else if (crn_is_inline(node)) {
        for (size_t i = 0; i < node->fixed_count; i++)
            spread(node->element, value + i * node->element->size, mask);
    } else if (mask && crn_bitfield_of(node).bits) {
        crn_store_number(crn_bitfield_of(node), value, UINT64_MAX);
    } else if (mask) {
        memset(value, 0xFF, node->size);
    }
}

static void mask_extents(const crn_node *node, uint8_t *mask) {
    for (; node; node = node->element) {
        const cairn_extent *const extents[] = {node->width, node->height, node->capacity};
        for (size_t i = 0; i < CRN_COUNT(extents); i++)
            if (extents[i] && !extents[i]->is_loaders)
                memset(mask + extents[i]->offset, 0xFF, extents[i]->number.size);
    }
}

static const crn_node *innermost(const crn_node *node) {
    while (crn_is_inline(node))
        node = node->element;
    return node;
}

/* Embedded classes first. C has made sure that no struct embeds itself. */
static bool complete_class(cairn_context *context, crn_class *type, cairn_error *error) {
    if (type->height)
        return true;
    for (const crn_member *member = type->members;
         CRN_IS_INSTALLED(context, crn_fault_of_managed) && member != end_of_members(type); member++) {
        const char *fault = CRN_FEATURE(context, crn_fault_of_managed)(member);
        if (fault)
            return invalid(member, fault, error);
    }
    uint8_t *defaults = type->self.lifetime
                            ? CRN_FEATURE(context, crn_construct_defaults)(context, type, error)
                            : crn_arena_array(&context->arena, 1, type->size);
    uint8_t *mask = crn_arena_array(&context->arena, 1, type->size);
    if (!defaults || !mask)
        return crn_fail_memory(error);
    if (type->options.defaults)
        memcpy(defaults, type->options.defaults, type->size);
    uint32_t height = 1;
    for (const crn_member *member = type->members; member != end_of_members(type); member++) {
        const crn_node *inner = innermost(member->node);
        if (inner->form == CAIRN_I_FORM_STRUCT) {
            if (!complete_class(context, inner->target, error))
                return false;
            height = inner->target->height >= height ? inner->target->height + 1 : height;
            if (!type->options.defaults && !type->options.init && !type->self.lifetime && !member->is_arm)
                spread(member->node, defaults + member->offset, false);
        }
        type->holds_existing |=
            member->node->exists || (inner->form == CAIRN_I_FORM_STRUCT && inner->target->holds_existing);
        spread(member->node, mask + member->offset, true);
        mask_extents(member->node, mask);
    }
    if (type->options.init)
        crn_call_init(type, defaults);
    type->self.blank = type->defaults = defaults;
    type->mask = mask;
    for (type->mask_end = type->size; type->mask_end >= 8 && crn_is_zero(mask + type->mask_end - 8, 8);)
        type->mask_end -= 8;
    for (type->mask_start = 0;
         type->mask_start + 8 <= type->mask_end && crn_is_zero(mask + type->mask_start, 8);)
        type->mask_start += 8;
    type->is_uniform &= !type->holds_existing;
    type->is_plain_block = !type->trailing && !type->options.construct && !type->options.destruct &&
                           !type->options.allocator && !type->self.lifetime;
    type->real_type = type->options.real_type;
    if (!type->real_type && type->base) {
        type->real_type = type->base->real_type;
        type->takes_user.real_type = type->base->takes_user.real_type;
    }
    type->height = height;
    return true;
}

static bool make_blank_element(cairn_context *context, crn_node *node) {
    if (node->size > context->zeros_size || !context->zeros) {
        const size_t size = node->size < 256 ? 256 : node->size;
        const uint8_t *zeros = crn_arena_array(&context->arena, 1, size);
        if (!zeros)
            return false;
        context->zeros = zeros;
        context->zeros_size = size;
    }
    node->blank = node->form == CAIRN_I_FORM_STRUCT ? node->target->defaults : context->zeros;
    if (node->form == CAIRN_I_FORM_STRUCT || node->lifetime || innermost(node)->form != CAIRN_I_FORM_STRUCT ||
        (node == node->member->node && !node->member->is_arm))
        return true;
    uint8_t *blank = crn_arena_array(&context->arena, 1, node->size);
    if (blank)
        spread(node, blank, false);
    return (node->blank = blank) != NULL;
}

static bool is_described(const crn_class *type, const cairn_tag *tag) {
    const uint64_t bits = crn_load_native(type->mask + tag->offset, tag->number.size) >> tag->number.shift;
    return (~bits & crn_number_mask(tag->number)) == 0;
}

/* Without these checks a save would read one arm as another, or make a file that cannot be loaded. */
static bool check_arms(const crn_class *type, const crn_member *member, cairn_error *error) {
    if (member->options.tag && !is_described(type, member->options.tag))
        return invalid(member, "its tag must be a property too", error);
    for (const crn_member *other = type->members; other != member && !member->node->is_fallback; other++) {
        if (!crn_share_bits(member, other) || (member->is_arm && other->is_arm) ||
            (crn_bitfield_of(member->node).size && crn_bitfield_of(other->node).size))
            continue;
        invalid(member, "it shares its bytes with", error);
        crn_error_append_reason(error, " %s, so each needs a `.tag` or a `.when`", other->options.name);
        return false;
    }
    return true;
}

/* stb_ds compares the first bytes of an entry, and for a string map takes them for a `char *`. */
static bool has_sound_key(const crn_node *map) {
    const crn_class *entry = map->element->target;
    for (const crn_member *key = entry->members; key != end_of_members(entry); key++)
        if (key->offset == 0 && key->node->size == map->count && !key->is_arm)
            return map->form == CAIRN_I_FORM_STB_MAP || key->node->form == CAIRN_I_FORM_STRING;
    return false;
}

/* A base that knows its real type is never mistaken for the whole object. */
static bool is_known_base(const crn_member *member) {
    const crn_class *type = member->owner;
    return member->node->form == CAIRN_I_FORM_STRUCT && member->node->target == type->base &&
           member->offset == 0 && type->real_type;
}

static bool link_class(cairn_context *context, crn_class *type, cairn_error *error) {
    if (!make_blank_element(context, &type->self))
        return crn_fail_memory(error);
    for (const crn_member *member = type->members; member != end_of_members(type); member++)
        if (!type->self.lifetime && !check_arms(type, member, error))
            return false;
    for (const crn_member *member = type->members; member != end_of_members(type); member++) {
        for (crn_node *node = member->node; node; node = node->element) {
            if (!make_blank_element(context, node))
                return crn_fail_memory(error);
            if (node->lifetime && node != member->node &&
                !CRN_FEATURE(context, crn_construct_blank)(context, node, error))
                return false;
            if (node->form == CAIRN_I_FORM_STRUCT && node->target->trailing)
                return invalid(member, "a type with trailing storage cannot be embedded", error);
            if (crn_is_stb_map(node) && !has_sound_key(node))
                return invalid(member, "a map's key must be its entry's first member, and a property", error);
            if (node->form == CAIRN_I_FORM_STRUCT && !(node == member->node && is_known_base(member)))
                node->target->embedded = true;
            else if (node->form != CAIRN_I_FORM_STRUCT && node->target)
                node->target->targeted = true;
        }
    }
    for (size_t i = 0; i < CRN_LENGTH(&type->migrations, crn_migration_step); i++)
        if (CRN_ITEMS(&type->migrations, crn_migration_step)[i].version >= type->options.version)
            return crn_fail(
                error, CAIRN_ERROR_DESCRIPTION,
                "%s has a migration that would never run: its `.version` must be above every step's",
                type->options.name);
    if (type->self.lifetime && !CRN_FEATURE(context, crn_check_subclasses)(type, error))
        return false;
    if (type->subtypes.size && !type->real_type)
        return crn_fail(error, CAIRN_ERROR_DESCRIPTION, "%s has subtypes, so it needs a `.real_type`",
                        type->options.name);
    for (size_t i = 0; i < CRN_LENGTH(&type->subtypes, crn_class *); i++) {
        const crn_class *subtype = CRN_ITEMS(&type->subtypes, crn_class *)[i];
        if (!type->self.lifetime && !crn_is_a(subtype, type))
            return crn_fail(error, CAIRN_ERROR_DESCRIPTION,
                            "%s is listed as a subtype of %s, but has no such CAIRN_BASE",
                            subtype->options.name, type->options.name);
    }
    return true;
}

static unsigned traits_of(const cairn_context *context, crn_node *node) {
    unsigned traits = node->element ? traits_of(context, node->element) : 0;
    if (node->element && !crn_is_inline(node) && node->form != CAIRN_I_FORM_BITSET)
        traits |= CRN_OWNS | (traits & CRN_HAS_TARGET ? CRN_HAS_REGION : 0U);
    if (node->exists)
        traits |= CRN_OWNS | CRN_HOLDS_EXISTING;
    switch (node->form) {
    case CAIRN_I_FORM_STRUCT:
        traits = node->target->self.traits;
        break;
    case CAIRN_I_FORM_REF:
        traits = CRN_FOLLOWS;
        break;
    case CAIRN_I_FORM_WEAK:
    case CAIRN_I_FORM_INNER:
        traits = CRN_POINTS;
        break;
    case CAIRN_I_FORM_DYNAMIC:
        traits = CRN_FOLLOWS | CRN_OWNS;
        break;
    case CAIRN_I_FORM_SMART_POINTER:
        traits = CRN_OWNS | (node->kind == CRN_REF ? CRN_FOLLOWS : CRN_POINTS);
        break;
    case CAIRN_I_FORM_STRING:
    case CAIRN_I_FORM_MANAGED_TEXT:
    case CAIRN_I_FORM_CODEC:
    case CAIRN_I_FORM_COUNTED:
        traits |= CRN_OWNS;
        break;
    case CAIRN_I_FORM_BITSET:
        traits = 0;
        break;
    case CAIRN_I_FORM_TEXT:
    case CAIRN_I_FORM_BYTES:
        traits = context->inner_sizes & 1 ? CRN_HAS_TARGET : 0U;
        break;
    default:
        traits |= !node->number.bits && context->inner_sizes & node->number.size ? CRN_HAS_TARGET : 0U;
    }
    return node->traits = traits;
}

/* Lists can make types recursive, so this repeats until nothing changes. */
void crn_derive_traits(cairn_context *context) {
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t id = crn_class_count(context); id-- > 0;) {
            crn_class *type = crn_class_at(context, id);
            const bool held_target = type->holds_target;
            unsigned traits = 0;
            type->notable_count = 0;
            for (const crn_member *member = type->members; member != end_of_members(type); member++) {
                traits |= traits_of(context, member->node);
                type->holds_target |=
                    is_known_base(member) ? type->base->holds_target : member->node->traits & CRN_HAS_TARGET;
                if (member->node->traits)
                    type->notable[type->notable_count++] = member;
            }
            traits |= type->targeted ? CRN_HAS_TARGET : 0U;
            changed = changed || traits != type->self.traits || type->holds_target != held_target;
            type->self.traits = traits;
        }
    }
    for (size_t id = 0; id < crn_class_count(context); id++)
        if (crn_class_at(context, id)->leaves.all)
            crn_list_edges(crn_class_at(context, id));
}

void crn_undescribe(cairn_context *context, size_t first_class, size_t first_names) {
    for (size_t id = first_class; id < crn_class_count(context); id++) {
        crn_class *type = crn_class_at(context, id);
        crn_map_remove(&context->by_function, (uintptr_t)type->function);
        crn_run_cleanups(&type->cleanups);
        crn_buffer_free(&type->cleanups);
        crn_buffer_free(&type->member_list);
        crn_buffer_free(&type->skips);
        crn_buffer_free(&type->subtypes);
        crn_buffer_free(&type->migrations);
    }
    for (size_t i = first_names; i < CRN_LENGTH(&context->names, crn_names *); i++) {
        crn_names *names = CRN_ITEMS(&context->names, crn_names *)[i];
        crn_map_remove(&context->by_function, (uintptr_t)names->function);
        crn_names_free(names);
    }
    context->classes.size = first_class * sizeof(crn_class *);
    context->names.size = first_names * sizeof(crn_names *);
}

static bool flatten_classes(cairn_context *context, size_t first, cairn_error *error) {
    crn_derive_traits(context);
    for (size_t id = first; id < crn_class_count(context); id++) {
        crn_class *type = crn_class_at(context, id);
        if (!crn_list_leaves(&context->arena, type, context->zeros) ||
            !crn_reserve_edges(&context->arena, type))
            return crn_fail_memory(error);
        crn_list_edges(type);
    }
    return true;
}

static bool describe_from(cairn_context *context, size_t first, cairn_error *error) {
    for (size_t id = first; id < crn_class_count(context) && error->code == CAIRN_OK; id++) {
        cairn_builder builder = {.context = context, .error = error, .type = crn_class_at(context, id)};
        if (builder.type->function)
            builder.type->function(&builder);
        crn_release(&context->host.allocator, builder.instance);
    }
    for (size_t id = first; id < crn_class_count(context) && error->code == CAIRN_OK; id++)
        complete_members(context, crn_class_at(context, id), error);
    for (size_t id = first; id < crn_class_count(context) && error->code == CAIRN_OK; id++)
        complete_class(context, crn_class_at(context, id), error);
    for (size_t id = first; id < crn_class_count(context) && error->code == CAIRN_OK; id++)
        link_class(context, crn_class_at(context, id), error);
    return error->code == CAIRN_OK && flatten_classes(context, first, error);
}

crn_class *crn_describe(cairn_context *context, cairn_type type, cairn_error *error) {
    crn_class *described = type ? crn_find_class(context, type) : NULL;
    if (described)
        return described;
    if (!type) {
        crn_error_set(error, CAIRN_ERROR_ARGUMENT, "the type is NULL");
        return NULL;
    }
    const size_t first_class = crn_class_count(context);
    const size_t first_names = CRN_LENGTH(&context->names, crn_names *);
    described = crn_builder_class(&(cairn_builder){.context = context, .error = error}, type);
    if (!describe_from(context, first_class, error)) {
        crn_undescribe(context, first_class, first_names);
        return NULL;
    }
    return described;
}
