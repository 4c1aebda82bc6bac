#include "reflect/types/closure.h"

#include "base/error.h"
#include "base/text.h"
#include "reflect/types/describe.h"
#include "reflect/types/names.h"
#include "reflect/types/state_facts.h"

typedef struct gatherer {
    cairn_context *context;
    crn_closure *closure;
    crn_buffer enums; /* crn_names * */
    bool out_of_memory;
} gatherer;

static size_t class_count(const crn_closure *closure) {
    return CRN_LENGTH(&closure->classes, crn_class *);
}

static void include(crn_closure *closure, crn_class *type) {
    if (!type || closure->type_by_id[type->id])
        return;
    crn_put(&closure->classes, &type, sizeof type);
    closure->type_by_id[type->id] = (uint32_t)class_count(closure);
}

/* Registered types come in when anything can name them, or when they extend a type that is in. */
static void gather_classes(cairn_context *context, crn_closure *closure, bool with_registered) {
    for (uint32_t done = 0; !closure->classes.failed;) {
        for (; done < class_count(closure); done++) {
            const crn_class *type = crn_closure_class(closure, done);
            for (uint32_t m = 0; m < type->member_count; m++) {
                for (const crn_node *node = type->members[m].node; node; node = node->element) {
                    include(closure, node->target);
                    with_registered |= node->form == CAIRN_I_FORM_DYNAMIC || node->form == CAIRN_I_FORM_TYPE;
                    if (node->form != CAIRN_I_FORM_DYNAMIC)
                        continue;
                    include(closure, crn_find_class(context, CRN_FEATURE(context, cairn_type_of_cairn_list)));
                    include(closure,
                            crn_find_class(context, CRN_FEATURE(context, cairn_type_of_cairn_table)));
                }
            }
            for (size_t i = 0; i < CRN_LENGTH(&type->subtypes, crn_class *); i++)
                include(closure, CRN_ITEMS(&type->subtypes, crn_class *)[i]);
        }
        for (size_t i = 0; i < closure->registered_count; i++) {
            crn_class *type = CRN_ITEMS(&context->registered, crn_class *)[i];
            bool wanted = with_registered;
            for (const crn_class *base = type->base; base; base = base->base)
                wanted = wanted || closure->type_by_id[base->id];
            if (wanted)
                include(closure, type);
        }
        if (done == class_count(closure))
            return;
    }
}

static uint32_t enum_index(gatherer *gather, crn_names *names) {
    uint32_t index = 0;
    while (index < CRN_LENGTH(&gather->enums, crn_names *) &&
           CRN_ITEMS(&gather->enums, crn_names *)[index] != names)
        index++;
    if (index == CRN_LENGTH(&gather->enums, crn_names *))
        crn_put(&gather->enums, &names, sizeof names);
    return index;
}

static crn_shape *shape_of(gatherer *gather, const crn_node *node) {
    crn_shape *shape = CRN_NEW(&gather->closure->schema.arena, crn_shape, 1);
    gather->out_of_memory |= !shape;
    if (!shape)
        return NULL;
    shape->kind = node->kind;
    shape->detail = node->target ? crn_closure_type(gather->closure, node->target) : CRN_NONE;
    if (node->kind == CRN_ARRAY)
        shape->detail = (uint32_t)node->fixed_count;
    else if (node->kind == CRN_KEY)
        shape->table = node->names ? node->names->name : "types";
    else if (crn_is_integer(node->kind) && node->names)
        shape->detail = enum_index(gather, node->names);
    shape->element = node->element ? shape_of(gather, node->element) : NULL;
    if (node->holds_bits && shape->element)
        shape->element->kind = CRN_BOOL;
    return shape;
}

static void fill_type(gatherer *gather, const crn_class *from, crn_type *type) {
    *type = (crn_type){.name = from->options.name,
                       .was = from->options.was,
                       .retired = from->retired,
                       .version = from->options.version,
                       .flags = from->options.baseline ? CRN_TYPE_INSTANCED : 0U,
                       .base = from->base ? crn_closure_type(gather->closure, from->base) : CRN_NONE,
                       .fields = CRN_NEW(&gather->closure->schema.arena, crn_field, from->member_count)};
    gather->out_of_memory |= !type->fields;
    for (; type->fields && type->field_count < from->member_count; type->field_count++) {
        const crn_member *member = &from->members[type->field_count];
        const uint32_t flags = (member->options.follow_default ? CRN_FIELD_FOLLOWS : 0U) |
                               (member->options.always ? CRN_FIELD_ALWAYS : 0U) |
                               (member->is_arm ? CRN_FIELD_CONDITIONAL : 0U);
        type->fields[type->field_count] = (crn_field){.name = member->options.name,
                                                      .was = member->options.was,
                                                      .flags = flags,
                                                      .shape = shape_of(gather, member->node)};
    }
}

/* An enum that only keys arrays may have names that a schema's enum cannot. */
static bool can_list_enum(const gatherer *gather, const crn_names *names) {
    const crn_schema *schema = &gather->closure->schema;
    for (uint32_t i = 0; i < schema->type_count; i++)
        if (strcmp(schema->types[i].name, names->name) == 0)
            return false;
    for (size_t i = 0; i < CRN_LENGTH(&gather->enums, crn_names *); i++)
        if (strcmp(CRN_ITEMS(&gather->enums, crn_names *)[i]->name, names->name) == 0)
            return false;
    for (size_t i = 0; i < crn_names_count(names); i++) {
        const crn_enum_name *item = crn_names_at(names, i);
        const char *former_names = item->was;
        for (crn_span former; crn_next_word(&former_names, &former);)
            if (!crn_is_identifier(former))
                return false;
        if (!crn_is_identifier(crn_span_of(item->name)))
            return false;
    }
    return crn_is_identifier(crn_span_of(names->name));
}

/* With the enum that keys an array in the schema, a reader can tell a renamed key from a removed one. */
static void list_keying_enums(gatherer *gather) {
    for (uint32_t t = 0; t < class_count(gather->closure); t++) {
        const crn_class *type = crn_closure_class(gather->closure, t);
        for (uint32_t m = 0; m < type->member_count; m++)
            for (const crn_node *node = type->members[m].node; node; node = node->element)
                if (node->kind == CRN_MAP && !crn_is_table(node->names) && can_list_enum(gather, node->names))
                    enum_index(gather, node->names);
    }
}

static bool is_raw(const crn_node *node) {
    if (node->packed_size != node->size)
        return false;
    if (node->form == CAIRN_I_FORM_ARRAY)
        return is_raw(node->element);
    if (node->form != CAIRN_I_FORM_STRUCT)
        return node->number.size && !node->number.bits && (!CRN_BIG_ENDIAN || node->size == 1);
    if (node->target->options.vacant)
        return false;
    size_t offset = 0;
    for (uint32_t i = 0; i < node->target->member_count; offset += node->target->members[i++].node->size)
        if (node->target->members[i].offset != offset || !is_raw(node->target->members[i].node))
            return false;
    return true;
}

static void copy_packing(const crn_closure *closure) {
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t t = 0; t < closure->schema.type_count; t++) {
            const crn_type *type = &closure->schema.types[t];
            for (uint32_t f = 0; f < type->field_count; f++) {
                const crn_shape *shape = type->fields[f].shape;
                for (crn_node *node = crn_closure_class(closure, t)->members[f].node; node;
                     node = node->element) {
                    node->packed_size = shape->packed_size;
                    node->list_size = shape->list_size;
                    node->is_raw = pass == 1 && is_raw(node);
                    shape = shape->element;
                }
            }
        }
    }
}

static bool check_former_type_names(const crn_schema *schema, cairn_error *error) {
    for (uint32_t t = 0; t < schema->type_count; t++) {
        crn_span former;
        for (const char *list = schema->types[t].was; crn_next_word(&list, &former);)
            for (uint32_t other = 0; other < schema->type_count; other++)
                if (crn_span_is(former, schema->types[other].name) ||
                    (other != t && crn_has_word(schema->types[other].was, former)))
                    return crn_fail(error, CAIRN_ERROR_DESCRIPTION,
                                    "the former name \"%.*s\" of %s also belongs to the type %s",
                                    CRN_SHOW(former), schema->types[t].name, schema->types[other].name);
    }
    return true;
}

static bool build_schema(cairn_context *context, crn_closure *closure, const crn_roots *roots,
                         cairn_error *error) {
    crn_schema *schema = &closure->schema;
    gatherer gather = {context, closure, {.allocator = &context->host.allocator}, closure->classes.failed};
    schema->types = CRN_NEW(&schema->arena, crn_type, class_count(closure));
    for (; schema->types && !gather.out_of_memory && schema->type_count < class_count(closure);
         schema->type_count++)
        fill_type(&gather, crn_closure_class(closure, schema->type_count),
                  &schema->types[schema->type_count]);
    list_keying_enums(&gather);
    schema->enums = CRN_NEW(&schema->arena, crn_enum, CRN_LENGTH(&gather.enums, crn_names *));
    for (; schema->enums && schema->enum_count < CRN_LENGTH(&gather.enums, crn_names *);
         schema->enum_count++) {
        const crn_names *names = CRN_ITEMS(&gather.enums, crn_names *)[schema->enum_count];
        schema->enums[schema->enum_count] = (crn_enum){.name = names->name,
                                                       .is_flags = names->kind == CAIRN_I_FLAG_NAMES,
                                                       .count = (uint32_t)crn_names_count(names),
                                                       .names = CRN_ITEMS(&names->items, crn_enum_name)};
    }
    const bool complete = schema->types && schema->enums && !gather.out_of_memory && !gather.enums.failed;
    crn_buffer_free(&gather.enums);
    if (!complete || !crn_state_facts(closure, roots))
        return crn_fail_memory(error);
    if (!crn_schema_finish(schema, context->host.limits.depth, error)) {
        error->code = error->code == CAIRN_ERROR_TYPE ? CAIRN_ERROR_DESCRIPTION : error->code;
        return false;
    }
    copy_packing(closure);
    return check_former_type_names(schema, error);
}

static void free_closure(crn_closure *closure) {
    const cairn_allocator *allocator = closure->key.allocator;
    crn_buffer_free(&closure->key);
    crn_buffer_free(&closure->classes);
    crn_buffer_free(&closure->schema_bytes);
    crn_schema_free(&closure->schema);
    crn_release(allocator, closure);
}

void crn_closures_free(cairn_context *context) {
    for (size_t i = 0; i < CRN_LENGTH(&context->closures, crn_closure *); i++)
        free_closure(CRN_ITEMS(&context->closures, crn_closure *)[i]);
    crn_buffer_free(&context->closures);
}

/* A key is the roots' classes, then a NULL if it takes in all registered types. */
static crn_class *closure_key_at(const crn_roots *roots, size_t index) {
    return roots && index < crn_root_count(roots) ? crn_root_at(roots, index)->type : NULL;
}

static crn_closure *new_closure(cairn_context *context, const crn_roots *roots, size_t key_size,
                                cairn_error *error) {
    if (CRN_IS_INSTALLED(context, cairn_type_of_cairn_list) &&
        (!crn_describe(context, CRN_FEATURE(context, cairn_type_of_cairn_list), error) ||
         !crn_describe(context, CRN_FEATURE(context, cairn_type_of_cairn_table), error)))
        return NULL;
    const crn_buffer empty = {.allocator = &context->host.allocator};
    context->closures.failed = false;
    crn_closure *closure = crn_reserve(&context->closures, sizeof closure)
                               ? crn_allocate(empty.allocator, sizeof *closure)
                               : NULL;
    if (!closure) {
        (void)crn_fail_memory(error);
        return NULL;
    }
    *closure = (crn_closure){.key = empty,
                             .classes = empty,
                             .schema_bytes = empty,
                             .id_count = crn_class_count(context),
                             .registered_count = CRN_LENGTH(&context->registered, crn_class *),
                             .schema = crn_schema_empty(empty.allocator)};
    closure->type_by_id = CRN_NEW(&closure->schema.arena, uint32_t, closure->id_count);
    for (size_t i = 0; closure->type_by_id && i < key_size; i++) {
        crn_class *type = closure_key_at(roots, i);
        crn_put(&closure->key, &type, sizeof type);
        include(closure, type);
        if (type)
            type->targeted = true;
    }
    crn_derive_traits(context);
    if (closure->type_by_id)
        gather_classes(context, closure, key_size && !closure_key_at(roots, key_size - 1));
    if ((closure->type_by_id && !closure->key.failed) ? build_schema(context, closure, roots, error)
                                                      : crn_fail_memory(error)) {
        crn_put(&context->closures, &closure, sizeof closure);
        return closure;
    }
    free_closure(closure);
    return NULL;
}

static void look_for_inner_targets(const cairn_context *context, crn_closure *closure) {
    closure->checked_for = crn_class_count(context);
    closure->points_inside = false;
    for (uint32_t t = 0; t < closure->schema.type_count; t++) {
        const crn_class *type = crn_closure_class(closure, t);
        for (uint32_t m = 0; m < type->member_count; m++)
            for (const crn_node *node = type->members[m].node; node; node = node->element)
                closure->points_inside |= node->form == CAIRN_I_FORM_INNER;
        for (const crn_class *base = type; base; base = base->base)
            closure->points_inside |= type->embedded && base->targeted;
    }
}

crn_closure *crn_closure_of(cairn_context *context, const crn_roots *roots, bool with_registered,
                            cairn_error *error) {
    const size_t key_size = (roots ? crn_root_count(roots) : 0) + with_registered;
    crn_closure *found = NULL;
    for (size_t c = CRN_LENGTH(&context->closures, crn_closure *); !found && c-- > 0;) {
        found = CRN_ITEMS(&context->closures, crn_closure *)[c];
        if (found->registered_count != CRN_LENGTH(&context->registered, crn_class *) ||
            CRN_LENGTH(&found->key, crn_class *) != key_size)
            found = NULL;
        for (size_t i = 0; found && i < key_size; i++)
            if (CRN_ITEMS(&found->key, crn_class *)[i] != closure_key_at(roots, i))
                found = NULL;
        if (found && !crn_states_these_roots(found, roots))
            found = NULL;
    }
    found = found ? found : new_closure(context, roots, key_size, error);
    if (found && found->checked_for != crn_class_count(context))
        look_for_inner_targets(context, found);
    return found;
}

crn_class *crn_closure_find(const crn_closure *closure, crn_span name) {
    const uint32_t found = crn_roll_find(crn_roll_of_types(&closure->schema), name);
    return found == CRN_NONE ? NULL : crn_closure_class(closure, found);
}

bool cairn_register(cairn_context *context, cairn_type type, cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    crn_class *described = crn_describe(context, type, error);
    if (!described || described->registered)
        return described != NULL;
    for (size_t i = 0; i < CRN_LENGTH(&context->registered, crn_class *); i++)
        if (strcmp(CRN_ITEMS(&context->registered, crn_class *)[i]->options.name, described->options.name) ==
            0)
            return crn_fail(error, CAIRN_ERROR_DESCRIPTION, "another registered type is called %s",
                            described->options.name);
    context->registered.failed = false;
    crn_put(&context->registered, &described, sizeof described);
    described->registered = !context->registered.failed;
    described->targeted = true; /* a dynamic value may refer to it */
    crn_derive_traits(context);
    return described->registered || crn_fail_memory(error);
}
