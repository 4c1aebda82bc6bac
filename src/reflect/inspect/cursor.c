#include "reflect/inspect/cursor.h"

#include <stdio.h>

#include "base/error.h"
#include "base/text.h"
#include "reflect/memory/baseline.h"
#include "reflect/schema/path_step.h"
#include "reflect/types/names.h"
#include "reflect/walk/resolve.h"
#include "reflect/walk/search.h"

bool crn_inspector_open(crn_inspector *inspector, cairn_context *context, cairn_root roots,
                        cairn_error *error) {
    const crn_buffer empty = {.allocator = &context->host.allocator};
    *inspector = (crn_inspector){.context = context,
                                 .error = error,
                                 .out = empty,
                                 .scratch = empty,
                                 .arena = {.allocator = empty.allocator}};
    crn_walk_init(&inspector->walk, context, &inspector->roots, false, error);
    inspector->walk.exact = true;
    return crn_roots_open(context, roots, CRN_NAMES_IGNORED, &inspector->roots, error);
}

bool crn_inspector_close(crn_inspector *inspector, bool succeeded, cairn_buffer *answer) {
    if (succeeded && answer) {
        crn_buffer_text(&inspector->out);
        succeeded = !inspector->out.failed || crn_fail_memory(inspector->error);
    }
    if (answer)
        *answer = succeeded ? (cairn_buffer){inspector->out.data, inspector->out.size,
                                             inspector->context->host.allocator}
                            : (cairn_buffer){0};
    if (!succeeded || !answer)
        crn_buffer_free(&inspector->out);
    crn_buffer_free(&inspector->scratch);
    crn_arena_free(&inspector->arena);
    crn_walk_free(&inspector->walk);
    crn_buffer_free(&inspector->roots.list);
    return succeeded;
}

bool crn_inspector_walk(crn_inspector *inspector) {
    return inspector->walked || (inspector->walked = crn_walk_run(&inspector->walk));
}

crn_span crn_text_of_link(const uint8_t *value, char text[CRN_LINK_TEXT_SIZE]) {
    cairn_link link;
    memcpy(&link, value, sizeof link);
    const int longest = CAIRN_NAME_SIZE - 1;
    (void)snprintf(text, CRN_LINK_TEXT_SIZE, "%.*s:%.*s", longest, link.package, longest, link.object);
    return crn_span_of(link.package[0] || link.object[0] ? text : NULL);
}

crn_cursor crn_cursor_of_object(const crn_inspector *inspector, const crn_class *type, const void *object) {
    const crn_note *note = crn_note_find(&inspector->context->identities, object, type);
    return (crn_cursor){&type->self,
                        crn_writable(object),
                        note && note->baseline ? note->baseline : type->defaults,
                        NULL,
                        crn_datum_at(inspector->context, object) != NULL,
                        false};
}

bool crn_cursor_member(const crn_cursor *parent, const crn_member *member, crn_frame *frame,
                       crn_cursor *child) {
    const crn_class *type = parent->node->target;
    const bool vacant = crn_is_vacant(type, parent->value);
    const uint8_t *entry = type->options.baseline && !vacant ? crn_call_baseline(type, parent->value) : NULL;
    const uint8_t *base = entry ? entry : parent->base;
    *frame = crn_struct_frame(parent->frame, parent->value, base);
    frame->member = member;
    const bool inherits =
        !member->is_arm || (!member->options.when && crn_arm_is_active(member, &frame->base));
    *child = (crn_cursor){member->node,
                          parent->value + member->offset,
                          inherits ? base + member->offset : member->node->blank,
                          frame,
                          parent->read_only,
                          false};
    return crn_member_exists(member, &frame->scope, vacant);
}

bool crn_cursor_view(const crn_inspector *inspector, const crn_cursor *cursor, crn_view *view) {
    if (!crn_view_of(inspector->context, cursor->node, cursor->value, &cursor->frame->scope, view,
                     inspector->error))
        return false;
    if (cursor->node->holds_bits)
        view->count = view->width = view->count * view->stride * 8;
    return true;
}

#define CRN_BIT_NODE(place) \
    { \
        .form = CAIRN_I_FORM_BOOL, .kind = CRN_BOOL, .size = 1, .number = { \
            .size = 1, \
            .shift = (place), \
            .bits = 1 \
        } \
    }

static crn_cursor cursor_at_bit(const crn_cursor *parent, const crn_view *view, crn_frame *frame) {
    static const crn_node bits[8] = {CRN_BIT_NODE(0), CRN_BIT_NODE(1), CRN_BIT_NODE(2), CRN_BIT_NODE(3),
                                     CRN_BIT_NODE(4), CRN_BIT_NODE(5), CRN_BIT_NODE(6), CRN_BIT_NODE(7)};
    static const uint8_t clear = 0;
    const size_t byte = frame->index / 8 ^ (CRN_BIG_ENDIAN ? view->stride - 1 : 0);
    const uint8_t *base = crn_is_inline(parent->node) ? parent->base + byte : &clear;
    return (crn_cursor){&bits[frame->index % 8], view->first + byte, base, frame, parent->read_only, false};
}

static const uint8_t *base_of_element(const crn_inspector *inspector, const crn_cursor *parent,
                                      const crn_view *view, size_t index) {
    const crn_node *node = parent->node;
    const uint8_t *base = NULL;
    if (node->exists)
        base = crn_remembered_row(inspector->context, view, parent->value, index);
    else if (crn_is_inline(node) && node->form != CAIRN_I_FORM_COUNTED)
        base = parent->base + index * view->stride;
    return base ? base : node->element->blank;
}

crn_cursor crn_cursor_element(const crn_inspector *inspector, const crn_cursor *parent, const crn_view *view,
                              size_t index, crn_frame *frame) {
    const crn_node *node = parent->node;
    *frame = crn_sequence_frame(parent->frame, node, view->width);
    frame->index = index;
    if (node->holds_bits)
        return cursor_at_bit(parent, view, frame);
    return (crn_cursor){
        node->element, crn_view_at(view, index), base_of_element(inspector, parent, view, index),
        frame,         parent->read_only,        false};
}

static bool step_to_member(crn_inspector *inspector, crn_cursor *cursor, const crn_member *member) {
    crn_frame *frame = CRN_NEW(&inspector->arena, crn_frame, 1);
    const crn_cursor parent = *cursor;
    if (!frame)
        return crn_fail_memory(inspector->error);
    return crn_cursor_member(&parent, member, frame, cursor) ||
           crn_fail(inspector->error, CAIRN_ERROR_NOT_FOUND, "%s is not in use", member->options.name);
}

static bool step_to_element(crn_inspector *inspector, crn_cursor *cursor, const crn_view *view,
                            size_t index) {
    crn_frame *frame = CRN_NEW(&inspector->arena, crn_frame, 1);
    if (frame)
        *cursor = crn_cursor_element(inspector, cursor, view, index, frame);
    return frame || crn_fail_memory(inspector->error);
}

/* A target that is part of something is reached again from its owner, so that callbacks get their scope. */
static bool step_along(crn_inspector *inspector, crn_cursor *cursor, crn_span path, bool enters);

static bool follow_pointer(crn_inspector *inspector, crn_cursor *cursor, const uint8_t *target,
                           const crn_class *type) {
    const crn_node *node = cursor->node;
    const crn_names *sentinels = node->member->sentinels;
    if (!target || (sentinels && crn_names_by_value(sentinels, (uintptr_t)target)))
        return crn_fail(inspector->error, CAIRN_ERROR_POINTER, "it points at nothing");
    if (node->kind != CRN_WEAK && type && !inspector->roots.closure->points_inside) {
        const crn_class *real = crn_real_class(&inspector->walk, type, target);
        *cursor = crn_cursor_of_object(inspector, real ? real : type, target);
        return true;
    }
    if (!crn_inspector_walk(inspector))
        return false;
    const crn_region *region = crn_regions_find(&inspector->walk, target);
    const crn_identity *owner = region ? crn_walk_mark(&inspector->walk, region->owner) : NULL;
    crn_buffer path = {.allocator = inspector->out.allocator};
    bool found = (owner && crn_region_path(region, target, type, node->count, &path)) ||
                 crn_fail(inspector->error, CAIRN_ERROR_POINTER, "its target is not in the graph");
    if (found && owner) {
        const crn_datum *datum = crn_datum_at(inspector->context, region->owner);
        *cursor = crn_cursor_of_object(
            inspector, datum ? datum->type : crn_class_at(inspector->context, owner->found_as),
            region->owner);
        found = (!path.failed || crn_fail_memory(inspector->error)) &&
                step_along(inspector, cursor, crn_buffer_span(&path), false);
    }
    crn_buffer_free(&path);
    return found;
}

static bool follow_smart_pointer(crn_inspector *inspector, crn_cursor *cursor) {
    const crn_pointee pointee = crn_pointee_of(inspector->context, cursor->node, cursor->value);
    return follow_pointer(inspector, cursor, pointee.object, pointee.type);
}

/* The type of a global, or of a dynamic value as a root. */
static bool is_wrapper(const crn_cursor *cursor) {
    const crn_class *type =
        cursor->node->form == CAIRN_I_FORM_STRUCT && !cursor->frame ? cursor->node->target : NULL;
    return type && type->member_count && strcmp(type->members[0].options.name, "value") == 0 &&
           type->members[0].node->size == type->size &&
           (type->member_count == 1 || type->members[1].node->is_fallback);
}

static bool names_a_member(const crn_cursor *cursor, const crn_step *step) {
    return step && step->kind == CRN_STEP_NAME && crn_class_find_member(cursor->node->target, step->name);
}

/* Whether the step that comes next is meant for the one thing that a struct holds. */
static bool is_passed_through(const crn_cursor *cursor, const crn_step *next) {
    if (crn_is_builtin(cursor, CRN_BUILTIN_VALUE))
        return is_wrapper(cursor);
    return (is_wrapper(cursor) || crn_is_builtin(cursor, CRN_BUILTIN_LIST)) && !names_a_member(cursor, next);
}

static bool follow_dynamic(crn_inspector *inspector, crn_cursor *cursor, const void *target,
                           cairn_type type) {
    const crn_class *found = crn_find_class(inspector->context, type);
    if (!found)
        return crn_fail(inspector->error, CAIRN_ERROR_POINTER, "its type is not registered");
    return follow_pointer(inspector, cursor, target, found);
}

static bool start_at(crn_inspector *inspector, crn_span name, crn_cursor *cursor);

static bool follow_link(crn_inspector *inspector, crn_cursor *cursor) {
    char text[CRN_LINK_TEXT_SIZE];
    const crn_span name = crn_text_of_link(cursor->value, text);
    if (!name.data)
        return crn_fail(inspector->error, CAIRN_ERROR_POINTER, "it points at nothing");
    return start_at(inspector, name, cursor);
}

/* `next` is NULL at the end of a path, where a link is a value like any other. */
static bool enter_target(crn_inspector *inspector, crn_cursor *cursor, const crn_step *next) {
    for (uint32_t hops = 0; hops < inspector->context->host.limits.depth; hops++) {
        cairn_value dynamic = {0};
        if (cursor->node->form == CAIRN_I_FORM_DYNAMIC)
            memcpy(&dynamic, cursor->value, sizeof dynamic);
        const void *target = crn_value_target(&dynamic);
        const cairn_type type = target ? crn_type_of_target(inspector->context, &dynamic) : NULL;
        bool moved;
        if (target)
            moved = follow_dynamic(inspector, cursor, target, type);
        else if (cursor->node->pointer)
            moved = follow_smart_pointer(inspector, cursor);
        else if (crn_is_reference(cursor->node->kind))
            moved = follow_pointer(inspector, cursor, crn_load_pointer(cursor->value), cursor->node->target);
        else if (next && cursor->node->form == CAIRN_I_FORM_LINK)
            moved = follow_link(inspector, cursor);
        else if (is_passed_through(cursor, next))
            moved = step_to_member(inspector, cursor, cursor->node->target->members);
        else
            return true;
        if (!moved)
            return false;
    }
    return crn_fail_too_deep(inspector->context, inspector->error);
}

bool crn_cursor_enter(crn_inspector *inspector, crn_cursor *cursor) {
    return enter_target(inspector, cursor, NULL);
}

static bool step_by_name(crn_inspector *inspector, crn_cursor *cursor, crn_span name) {
    const crn_class *type = cursor->node->target;
    const uint32_t index = crn_roll_find_typed(crn_roll_of_members(type), name);
    if (index != CRN_NONE)
        return step_to_member(inspector, cursor, &type->members[index]);
    crn_error_set(inspector->error, CAIRN_ERROR_UNKNOWN, "%s has no property \"%.*s\"", type->options.name,
                  CRN_SHOW(name));
    crn_roll_suggest(crn_roll_of_members(type), name, inspector->error);
    return false;
}

static bool step_to_entry(crn_inspector *inspector, crn_cursor *cursor, const crn_step *step) {
    const cairn_table *table = (const cairn_table *)(const void *)cursor->value;
    crn_nearest nearest = {.wanted = step->name};
    for (size_t i = 0; i < table->count; i++) {
        const cairn_value *key = &table->entries[i].key;
        const uint64_t integer = (uint64_t)key->as.integer;
        crn_span text = {NULL, 0};
        if (key->kind == CAIRN_VALUE_STRING)
            text = (crn_span){(const uint8_t *)key->as.text.data, key->as.text.size};
        if (text.data && step->name.data)
            crn_nearest_offer(&nearest, text);
        if (!crn_step_is_table_key(step, text, key->kind == CAIRN_VALUE_INTEGER ? &integer : NULL))
            continue;
        crn_view view;
        return step_to_member(inspector, cursor, cursor->node->target->members) &&
               crn_cursor_view(inspector, cursor, &view) && step_to_element(inspector, cursor, &view, i) &&
               step_to_member(inspector, cursor, &cursor->node->target->members[1]);
    }
    if (names_a_member(cursor, step))
        return step_by_name(inspector, cursor, step->name);
    crn_error_set(inspector->error, CAIRN_ERROR_NOT_FOUND, "the table has no such key");
    crn_nearest_suggest(&nearest, inspector->error);
    return false;
}

/* A bitset is the list of its flags that are set. */
static bool step_to_flag(crn_inspector *inspector, crn_cursor *cursor, const crn_step *step) {
    const crn_node *node = cursor->node;
    uint32_t *flags = CRN_NEW(&inspector->arena, uint32_t, node->size * 8);
    if (!flags)
        return crn_fail_memory(inspector->error);
    crn_view view = {.node = node, .height = 1};
    for (uint32_t bit = 0; bit < node->size * 8; bit++)
        if (cursor->value[bit / 8] >> bit % 8 & 1)
            flags[view.width++] = bit;
    size_t index;
    if (!crn_step_index(&view, step, view.width, &index, inspector->error))
        return false;
    *cursor = (crn_cursor){node->element, (uint8_t *)&flags[index], (uint8_t *)&flags[index],
                           cursor->frame, cursor->read_only,        true};
    return true;
}

static bool take_step(crn_inspector *inspector, crn_cursor *cursor, const crn_step *step, bool enters) {
    if (enters && crn_is_builtin(cursor, CRN_BUILTIN_TABLE))
        return step_to_entry(inspector, cursor, step);
    if (cursor->node->form == CAIRN_I_FORM_STRUCT)
        return step->kind == CRN_STEP_NAME
                   ? step_by_name(inspector, cursor, step->name)
                   : crn_fail(inspector->error, CAIRN_ERROR_TYPE, "a %s is not an array",
                              cursor->node->target->options.name);
    if (cursor->node->form == CAIRN_I_FORM_BITSET)
        return step_to_flag(inspector, cursor, step);
    if (!crn_has_elements(cursor->node))
        return crn_fail(inspector->error, CAIRN_ERROR_TYPE, "the path goes on after a plain value");
    crn_view view;
    size_t index;
    return crn_cursor_view(inspector, cursor, &view) &&
           crn_step_index(&view, step, view.count, &index, inspector->error) &&
           step_to_element(inspector, cursor, &view, index);
}

static bool step_along(crn_inspector *inspector, crn_cursor *cursor, crn_span path, bool enters) {
    crn_buffer key = {.allocator = inspector->out.allocator};
    bool moved = true;
    for (crn_step step; moved && path.size;)
        moved = crn_path_take_step(&path, &step, &key, inspector->error) &&
                (!enters || enter_target(inspector, cursor, &step)) &&
                take_step(inspector, cursor, &step, enters);
    crn_buffer_free(&key);
    return moved;
}

/* The name as the graph spells it, if it is that of one root or object in another letter case. */
static crn_span in_proper_case(const crn_inspector *inspector, crn_span name) {
    crn_case_match match = {.wanted = name};
    for (size_t i = 0; i < crn_root_count(&inspector->roots); i++)
        crn_case_match_offer(&match, crn_span_of(crn_root_at(&inspector->roots, i)->name), 0);
    for (size_t i = 0; i < crn_walk_count(&inspector->walk); i++) {
        const crn_found *found = crn_walk_at(&inspector->walk, i);
        const crn_note *note = crn_note_find(&inspector->context->identities, found->address,
                                             crn_class_at(inspector->context, found->class_id));
        if (note && note->name)
            crn_case_match_offer(&match, crn_span_of(note->name), 0);
    }
    return crn_case_matched(&match) ? match.found : name;
}

static bool start_in_graph(crn_inspector *inspector, crn_span name, crn_cursor *cursor) {
    bool is_root = false;
    for (size_t i = 0; i < crn_root_count(&inspector->roots); i++)
        is_root = is_root || crn_span_is(name, crn_root_at(&inspector->roots, i)->name);
    if (!is_root && !crn_inspector_walk(inspector))
        return false;
    const crn_class *type = NULL;
    const void *object =
        crn_find_object(&inspector->walk, is_root ? name : in_proper_case(inspector, name), &type);
    if (object)
        *cursor = crn_cursor_of_object(inspector, type, object);
    return object != NULL;
}

static bool start_at(crn_inspector *inspector, crn_span name, crn_cursor *cursor) {
    const uint8_t *colon = memchr(name.data, ':', name.size);
    if (!colon)
        return start_in_graph(inspector, name, cursor);
    const crn_datum *datum = crn_datum_need(inspector->context, name, inspector->error);
    if (datum) {
        *cursor = crn_cursor_of_object(inspector, datum->type, datum->address);
        return true;
    }
    /* The roots do not say which package they are saved in. A serial is good in any, but another package may
     * have given the same name to something else. */
    const crn_span package = {name.data, (size_t)(colon - name.data)};
    const crn_span object = {colon + 1, name.size - package.size - 1};
    if (!crn_span_is(package, "main") && !crn_serial_of_name(object))
        return false;
    crn_error_clear(inspector->error);
    return start_in_graph(inspector, object, cursor);
}

bool crn_cursor_at(crn_inspector *inspector, crn_span path, crn_cursor *cursor) {
    crn_span rest = path = crn_trimmed(path);
    const crn_span name = crn_path_take_start(&rest);
    if (!name.size)
        return crn_fail(inspector->error, CAIRN_ERROR_SYNTAX, "expected a path, such as player.hp");
    if (!start_at(inspector, name, cursor))
        return false;
    if (step_along(inspector, cursor, rest, true) &&
        (!is_wrapper(cursor) || step_to_member(inspector, cursor, cursor->node->target->members)))
        return true;
    crn_error_prepend_path(inspector->error, "%.*s", CRN_SHOW(path));
    return false;
}
