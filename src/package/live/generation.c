#include "package/live/generation.h"

#include "base/error.h"
#include "reflect/types/access.h"
#include "reflect/types/names.h"

/* In `states`, each of these is followed by the bytes of its rows. */
typedef struct kept_state {
    const crn_node *node;
    size_t count;
} kept_state;

static void mark_pending(crn_generation *generation, bool is_pending) {
    generation->is_pending = is_pending;
    for (size_t i = 0; i < crn_root_count(generation->roots); i++)
        for (const crn_generator *each = crn_root_at(generation->roots, i)->type->generators; each;
             each = each->next)
            each->table->table.is_pending = is_pending;
}

static bool is_type_of_a_root(const crn_roots *roots, const crn_class *type) {
    for (size_t i = 0; i < crn_root_count(roots); i++)
        if (crn_root_at(roots, i)->type == type)
            return true;
    return false;
}

bool crn_begin_generation(crn_generation *generation, cairn_context *context, const crn_roots *roots,
                          cairn_error *error) {
    *generation = (crn_generation){.context = context, .states = {.allocator = &context->host.allocator}};
    for (uint32_t t = 0; t < roots->closure->schema.type_count; t++) {
        const crn_class *type = crn_closure_class(roots->closure, t);
        if (type->generators && is_type_of_a_root(roots, type))
            generation->roots = roots;
        else if (type->generators && !type->registered)
            return crn_fail(error, CAIRN_ERROR_DESCRIPTION,
                            "%s generates the table %s, which only the type of a root can do",
                            type->options.name, type->generators->table->name);
    }
    if (generation->roots)
        mark_pending(generation, true);
    return true;
}

static bool keep_state(crn_generation *generation, const crn_node *node, cairn_error *error) {
    if (!crn_names_refresh(node->names, generation->context->operation, error))
        return false;
    const kept_state kept = {node, crn_names_count(node->names)};
    crn_put(&generation->states, &kept, sizeof kept);
    for (size_t i = 0; i < kept.count; i++)
        crn_put(&generation->states, crn_names_row(node->names, i), node->element->size);
    return !generation->states.failed || crn_fail_memory(error);
}

static bool keep_states(crn_generation *generation, cairn_error *error) {
    const cairn_context *context = generation->context;
    for (size_t id = 0; id < crn_class_count(context); id++) {
        const crn_class *type = crn_class_at(context, id);
        for (uint32_t i = 0; i < type->member_count; i++) {
            const crn_node *node = type->members[i].node;
            if (node->form == CAIRN_I_FORM_TABLE_STATE && crn_is_pending(node->names) &&
                !keep_state(generation, node, error))
                return false;
        }
    }
    return true;
}

bool crn_generate(crn_generation *generation, uint8_t *const *objects, cairn_error *error) {
    if (!keep_states(generation, error))
        return false;
    mark_pending(generation, false);
    for (size_t i = 0; i < crn_root_count(generation->roots); i++) {
        const crn_class *type = crn_root_at(generation->roots, i)->type;
        for (const crn_generator *each = type->generators; each; each = each->next) {
            generation->started++;
            if (objects[i] && !crn_call_generate(each, objects[i], error))
                return crn_fail(error, CAIRN_ERROR_REFUSED, "the table %s could not be generated",
                                each->table->name);
        }
    }
    /* The tables are listed anew. */
    generation->context->operation++;
    return true;
}

static void put_states_back(const crn_generation *generation) {
    const uint8_t *at = generation->states.data;
    for (size_t left = generation->states.size; left;) {
        kept_state kept;
        cairn_error ignored;
        memcpy(&kept, at, sizeof kept);
        const crn_node *element = kept.node->element;
        const bool is_as_before =
            crn_names_refresh(kept.node->names, generation->context->operation, crn_error_clear(&ignored)) &&
            crn_names_count(kept.node->names) == kept.count;
        for (size_t i = 0; is_as_before && i < kept.count; i++)
            crn_copy_described(element, crn_names_row(kept.node->names, i),
                               at + sizeof kept + i * element->size);
        at += sizeof kept + kept.count * element->size;
        left -= sizeof kept + kept.count * element->size;
    }
}

static void undo_generator(const crn_generation *generation, const crn_generator *generator,
                           const crn_live_root *root) {
    const uint8_t *old = root->in_place ? root->address : crn_load_pointer(root->address);
    cairn_error problem;
    if (generator->undo) {
        crn_call_undo(generator);
    } else if (old && !crn_call_generate(generator, old, crn_error_clear(&problem))) {
        crn_error_set(&problem, CAIRN_ERROR_REFUSED, "the table %s could not be generated as it was",
                      generator->table->name);
        crn_warn(&generation->context->host, &problem);
    }
}

void crn_undo_generation(const crn_generation *generation) {
    size_t left = generation->started;
    for (size_t i = 0; left && i < crn_root_count(generation->roots); i++) {
        const crn_live_root *root = crn_root_at(generation->roots, i);
        for (const crn_generator *each = root->type->generators; each && left; each = each->next, left--)
            undo_generator(generation, each, root);
    }
    if (!generation->started)
        return;
    generation->context->operation++;
    put_states_back(generation);
}

void crn_end_generation(crn_generation *generation) {
    if (generation->is_pending)
        mark_pending(generation, false);
    crn_buffer_free(&generation->states);
}
