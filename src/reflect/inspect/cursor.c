#include "reflect/inspect/cursor.h"

#include "base/error.h"
#include "base/text.h"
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

crn_span crn_trimmed(crn_span text) {
    while (text.size && text.data[text.size - 1] <= ' ')
        text.size--;
    while (text.size && text.data[0] <= ' ')
        text = (crn_span){text.data + 1, text.size - 1};
    return text;
}

crn_cursor crn_cursor_of_object(const crn_inspector *inspector, const crn_class *type, const void *object) {
    const crn_note *note = crn_note_find(&inspector->context->identities, object, type);
    return (crn_cursor){&type->self, crn_writable(object),
                        note && note->baseline ? note->baseline : type->defaults, NULL,
                        crn_datum_at(inspector->context, object) != NULL};
}

bool crn_cursor_member(const crn_cursor *parent, const crn_member *member, crn_frame *frame,
                       crn_cursor *child) {
    const crn_class *type = parent->node->target;
    const bool vacant = crn_is_vacant(type, parent->value);
    const uint8_t *entry = type->options.baseline && !vacant ? type->options.baseline(parent->value) : NULL;
    const uint8_t *base = entry ? entry : parent->base;
    *frame = crn_struct_frame(parent->frame, parent->value, base);
    frame->member = member;
    const bool inherits =
        !member->is_arm || (!member->options.when && crn_arm_is_active(member, &frame->base));
    *child = (crn_cursor){member->node, parent->value + member->offset,
                          inherits ? base + member->offset : member->node->blank, frame, parent->read_only};
    return crn_member_exists(member, &frame->scope, vacant);
}

bool crn_cursor_view(const crn_inspector *inspector, const crn_cursor *cursor, crn_view *view) {
    return crn_view_of(inspector->context, cursor->node, cursor->value, &cursor->frame->scope, view,
                       inspector->error);
}

crn_cursor crn_cursor_element(const crn_cursor *parent, const crn_view *view, size_t index,
                              crn_frame *frame) {
    const crn_node *node = parent->node;
    *frame = crn_sequence_frame(parent->frame, node, view->width);
    frame->index = index;
    const bool inherits = crn_is_inline(node) && node->form != CAIRN_I_FORM_COUNTED;
    return (crn_cursor){node->element, crn_view_at(view, index),
                        inherits ? parent->base + index * view->stride : node->element->blank, frame,
                        parent->read_only};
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
        *cursor = crn_cursor_element(cursor, view, index, frame);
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

/* The type of a global, or of a dynamic value as a root. */
static bool is_wrapper(const crn_cursor *cursor) {
    const crn_class *type =
        cursor->node->form == CAIRN_I_FORM_STRUCT && !cursor->frame ? cursor->node->target : NULL;
    return type && type->member_count && strcmp(type->members[0].options.name, "value") == 0 &&
           type->members[0].node->size == type->size &&
           (type->member_count == 1 || type->members[1].node->is_fallback);
}

static bool enter_target(crn_inspector *inspector, crn_cursor *cursor, const crn_step *next) {
    for (uint32_t hops = 0; hops < inspector->context->host.limits.depth; hops++) {
        cairn_value dynamic = {0};
        cairn_type type = NULL;
        if (cursor->node->form == CAIRN_I_FORM_DYNAMIC)
            memcpy(&dynamic, cursor->value, sizeof dynamic);
        const void *target = crn_value_target(&dynamic, &type);
        const bool is_named = next && next->kind == CRN_STEP_NAME && is_wrapper(cursor) &&
                              !crn_is_class(cursor, cairn_type_of_cairn_value) &&
                              crn_class_find_member(cursor->node->target, next->name);
        bool moved = true;
        if (target)
            moved = (crn_find_class(inspector->context, type) ||
                     crn_fail(inspector->error, CAIRN_ERROR_POINTER, "its type is not registered")) &&
                    follow_pointer(inspector, cursor, target, crn_find_class(inspector->context, type));
        else if (crn_is_reference(cursor->node->kind))
            moved = follow_pointer(inspector, cursor, crn_load_pointer(cursor->value), cursor->node->target);
        else if ((is_wrapper(cursor) && !is_named) || crn_is_class(cursor, cairn_type_of_cairn_list))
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

static bool step_to_entry(crn_inspector *inspector, crn_cursor *cursor, const crn_step *step) {
    const cairn_table *table = (const cairn_table *)(const void *)cursor->value;
    crn_nearest nearest = {.wanted = step->name};
    for (size_t i = 0; i < table->count; i++) {
        const cairn_value *key = &table->entries[i].key;
        const crn_span text = key->kind == CAIRN_VALUE_STRING
                                  ? (crn_span){(const uint8_t *)key->as.text.data, key->as.text.size}
                                  : (crn_span){NULL, 0};
        if (text.data && step->name.data)
            crn_nearest_offer(&nearest, text);
        if (step->kind == CRN_STEP_INDEX
                ? key->kind != CAIRN_VALUE_INTEGER || (uint64_t)key->as.integer != step->x
                : !text.data || !step->name.data || !crn_span_equal(text, step->name))
            continue;
        crn_view view;
        return step_to_member(inspector, cursor, cursor->node->target->members) &&
               crn_cursor_view(inspector, cursor, &view) && step_to_element(inspector, cursor, &view, i) &&
               step_to_member(inspector, cursor, &cursor->node->target->members[1]);
    }
    crn_error_set(inspector->error, CAIRN_ERROR_NOT_FOUND, "the table has no such key");
    crn_nearest_suggest(&nearest, inspector->error);
    return false;
}

static bool step_by_name(crn_inspector *inspector, crn_cursor *cursor, crn_span name) {
    const crn_class *type = cursor->node->target;
    const crn_member *member = crn_class_find_member(type, name);
    crn_nearest nearest = {.wanted = name};
    size_t matches = 0;
    for (uint32_t i = 0; !member && i < type->member_count; i++) {
        crn_nearest_offer(&nearest, crn_span_of(type->members[i].options.name));
        matches += crn_equal_folded(name, crn_span_of(type->members[i].options.name));
    }
    member = matches == 1 ? crn_class_find_member(type, nearest.best) : member;
    if (member)
        return step_to_member(inspector, cursor, member);
    crn_error_set(inspector->error, CAIRN_ERROR_UNKNOWN, "%s has no property \"%.*s\"", type->options.name,
                  CRN_SHOW(name));
    crn_nearest_suggest(&nearest, inspector->error);
    return false;
}

static bool take_step(crn_inspector *inspector, crn_cursor *cursor, const crn_step *step, bool enters) {
    if (enters && crn_is_class(cursor, cairn_type_of_cairn_table))
        return step_to_entry(inspector, cursor, step);
    if (cursor->node->form == CAIRN_I_FORM_STRUCT)
        return step->kind == CRN_STEP_NAME
                   ? step_by_name(inspector, cursor, step->name)
                   : crn_fail(inspector->error, CAIRN_ERROR_TYPE, "a %s is not an array",
                              cursor->node->target->options.name);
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

static bool start_at(crn_inspector *inspector, crn_span name, crn_cursor *cursor) {
    const crn_class *type = NULL;
    const void *object = NULL;
    bool is_root = false;
    for (size_t i = 0; i < crn_root_count(&inspector->roots); i++)
        is_root = is_root || crn_span_is(name, crn_root_at(&inspector->roots, i)->name);
    if (name.size && memchr(name.data, ':', name.size)) {
        const crn_datum *datum = crn_datum_need(inspector->context, name, inspector->error);
        type = datum ? datum->type : NULL;
        object = datum ? datum->address : NULL;
    } else if (is_root || crn_inspector_walk(inspector)) {
        object = crn_find_object(&inspector->walk, name, &type);
    }
    if (object)
        *cursor = crn_cursor_of_object(inspector, type, object);
    return object != NULL;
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
