/* Run-time access for programs: types, and values by path. */
#include <cairn/inspect.h>

#include "base/error.h"
#include "reflect/inspect/cursor.h"

static bool report_type(crn_inspector *inspector, const crn_closure *closure, uint32_t index,
                        void (*found)(void *user, const cairn_type_info *type), void *user) {
    const crn_class *type = crn_closure_class(closure, index);
    cairn_property_info *properties = CRN_NEW(&inspector->arena, cairn_property_info, type->member_count);
    for (uint32_t i = 0; properties && i < type->member_count; i++) {
        crn_buffer_clear(&inspector->scratch);
        crn_put_shape(&inspector->scratch, &closure->schema, closure->schema.types[index].fields[i].shape);
        const crn_member *member = &type->members[i];
        properties[i] = (cairn_property_info){
            member->options.name, crn_arena_text(&inspector->arena, crn_buffer_span(&inspector->scratch)),
            member->offset, member->node->size};
        if (!properties[i].type || inspector->scratch.failed)
            properties = NULL;
    }
    if (properties)
        found(user, &(cairn_type_info){type->options.name, type->function, type->size, type->options.version,
                                       type->member_count, properties});
    return properties || crn_fail_memory(inspector->error);
}

bool cairn_list_types(cairn_context *context, cairn_root roots,
                      void (*found)(void *user, const cairn_type_info *type), void *user,
                      cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    crn_inspector inspector;
    const crn_closure *closure = crn_inspector_open(&inspector, context, roots, error)
                                     ? crn_closure_of(context, &inspector.roots, true, error)
                                     : NULL;
    bool done = closure != NULL;
    for (uint32_t i = 0; done && i < closure->schema.type_count; i++)
        done = report_type(&inspector, closure, i, found, user);
    return crn_inspector_close(&inspector, done, NULL);
}

bool cairn_get(cairn_context *context, cairn_root roots, const char *path, cairn_buffer *value,
               cairn_error *error) {
    cairn_error spare;
    crn_inspector inspector;
    crn_cursor cursor;
    const bool done = crn_inspector_open(&inspector, context, roots, crn_error_begin(error, &spare)) &&
                      crn_cursor_at(&inspector, crn_span_of(path), &cursor) &&
                      crn_show_cursor(&inspector, &inspector.out, &cursor);
    return crn_inspector_close(&inspector, done, value);
}

bool cairn_set(cairn_context *context, cairn_root roots, const char *path, const char *value,
               cairn_error *error) {
    cairn_error spare;
    error = crn_error_begin(error, &spare);
    crn_inspector inspector;
    crn_cursor cursor;
    const bool found = crn_inspector_open(&inspector, context, roots, error) &&
                       crn_cursor_at(&inspector, crn_span_of(path), &cursor);
    const bool done = found && crn_assign(&inspector, &cursor, crn_span_of(value));
    if (found && !done && !error->path[0])
        crn_error_prepend_path(error, "%s", path);
    return crn_inspector_close(&inspector, done, NULL);
}
