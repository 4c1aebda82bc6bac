#include "reflect/inspect/command.h"

#include <cairn/inspect.h>

#include "base/error.h"
#include "base/text.h"

static const crn_closure *all_types(crn_inspector *inspector) {
    return crn_closure_of(inspector->context, &inspector->roots, true, inspector->error);
}

/* Gives CRN_NONE, for every type, when the name is empty. */
static bool find_type(crn_inspector *inspector, const crn_closure *closure, crn_span name, uint32_t *type) {
    crn_nearest nearest = {.wanted = name};
    *type = closure ? crn_schema_find_type(&closure->schema, name) : CRN_NONE;
    if (!closure || !name.size || *type != CRN_NONE)
        return closure != NULL;
    for (uint32_t i = 0; i < closure->schema.type_count; i++)
        crn_nearest_offer(&nearest, crn_span_of(closure->schema.types[i].name));
    if (nearest.best.data && nearest.distance == 0) {
        *type = crn_schema_find_type(&closure->schema, nearest.best);
        return true;
    }
    crn_error_set(inspector->error, CAIRN_ERROR_UNKNOWN, "no type \"%.*s\"", CRN_SHOW(name));
    crn_nearest_suggest(&nearest, inspector->error);
    return false;
}

static void print_type_line(void *user, const cairn_type_info *type) {
    crn_put_format(user, "%s: %zu properties in %zu bytes\n", type->name, type->property_count, type->size);
}

static bool run_types(crn_console *console, crn_span argument) {
    (void)argument;
    return cairn_list_types(console->inspector.context, console->roots, print_type_line,
                            &console->inspector.out, console->inspector.error);
}

static bool run_describe(crn_console *console, crn_span argument) {
    crn_inspector *inspector = &console->inspector;
    const crn_closure *closure = all_types(inspector);
    uint32_t index;
    if (!find_type(inspector, closure, argument, &index))
        return false;
    if (index == CRN_NONE)
        return crn_fail(inspector->error, CAIRN_ERROR_SYNTAX,
                        "expected the name of a type; `types` lists them");
    const crn_class *type = crn_closure_class(closure, index);
    crn_put_format(&inspector->out, "type %s\n", type->options.name);
    for (uint32_t i = 0; i < type->member_count; i++) {
        const crn_member *member = &type->members[i];
        crn_put_format(&inspector->out, "  %s: ", member->options.name);
        crn_put_shape(&inspector->out, &closure->schema, closure->schema.types[index].fields[i].shape);
        crn_frame frame = crn_struct_frame(NULL, type->defaults, type->defaults);
        const crn_cursor initial = {member->node,
                                    crn_writable(type->defaults + member->offset),
                                    type->defaults + member->offset,
                                    &frame,
                                    true,
                                    false};
        const bool has_short_default = !member->is_arm && member->node->kind <= CRN_LINK;
        crn_put_text(&inspector->out, has_short_default ? " = " : "");
        if (has_short_default && !crn_show_cursor(inspector, &inspector->out, &initial))
            return false;
        crn_put_byte(&inspector->out, '\n');
    }
    return true;
}

static bool run_objects(crn_console *console, crn_span argument) {
    crn_inspector *inspector = &console->inspector;
    const crn_closure *closure = all_types(inspector);
    uint32_t wanted;
    if (!find_type(inspector, closure, argument, &wanted) || !crn_inspector_walk(inspector))
        return false;
    for (size_t i = 0; i < crn_walk_count(&inspector->walk); i++) {
        const crn_found *found = crn_walk_at(&inspector->walk, i);
        const crn_class *type = crn_class_at(inspector->context, found->class_id);
        if (wanted != CRN_NONE && !crn_is_a(type, crn_closure_class(closure, wanted)))
            continue;
        if (!crn_show_object_name(inspector, &inspector->out, type, found->address))
            return false;
        crn_put_format(&inspector->out, " type=%s\n", type->options.name);
    }
    return true;
}

static bool print_line(crn_inspector *inspector, const crn_cursor *cursor) {
    const bool printed = crn_show_cursor(inspector, &inspector->out, cursor);
    crn_put_byte(&inspector->out, '\n');
    return printed;
}

static bool run_get(crn_console *console, crn_span argument) {
    crn_cursor cursor;
    return crn_cursor_at(&console->inspector, argument, &cursor) && print_line(&console->inspector, &cursor);
}

/* The path ends at the first space or equals sign outside its brackets. */
static crn_span take_path(crn_span *line) {
    crn_span path = {line->data, 0};
    bool quoted = false;
    for (int brackets = 0; path.size < line->size; path.size++) {
        const uint8_t byte = line->data[path.size];
        if (!quoted && !brackets && (byte <= ' ' || byte == '='))
            break;
        path.size += quoted && byte == '\\' && path.size + 1 < line->size;
        quoted ^= byte == '"';
        brackets += quoted ? 0 : (byte == '[') - (byte == ']');
    }
    *line = crn_trimmed((crn_span){line->data + path.size, line->size - path.size});
    if (line->size && line->data[0] == '=')
        *line = (crn_span){line->data + 1, line->size - 1};
    return path;
}

static bool run_set(crn_console *console, crn_span argument) {
    crn_inspector *inspector = &console->inspector;
    const crn_span path = take_path(&argument);
    crn_cursor cursor;
    if (crn_cursor_at(inspector, path, &cursor) && crn_assign(inspector, &cursor, argument))
        return true;
    if (!inspector->error->path[0])
        crn_error_prepend_path(inspector->error, "%.*s", CRN_SHOW(path));
    return false;
}

static bool run_reset(crn_console *console, crn_span argument) {
    crn_cursor cursor;
    return crn_cursor_at(&console->inspector, argument, &cursor) && crn_reset(&console->inspector, &cursor);
}

/* Whether a value that has no parts, or a list, is its baseline's. They are compared as they print. */
static bool is_unchanged(crn_inspector *inspector, const crn_cursor *cursor, bool *unchanged) {
    crn_frame frame = *cursor->frame;
    frame.scope = frame.base;
    const crn_cursor baseline = {cursor->node, crn_writable(cursor->base), cursor->base, &frame, true, false};
    const bool has_baseline = cursor->node->form != CAIRN_I_FORM_TRAILING && !cursor->node->exists;
    crn_buffer *text = &inspector->scratch;
    crn_buffer_clear(text);
    if (!crn_show_cursor(inspector, text, cursor))
        return false;
    const size_t size = text->size;
    if (has_baseline && !crn_show_cursor(inspector, text, &baseline))
        return false;
    *unchanged =
        !text->failed && size && text->size == 2 * size && memcmp(text->data, text->data + size, size) == 0;
    return true;
}

static bool list_parts(crn_inspector *inspector, const crn_cursor *cursor, crn_buffer *path,
                       bool only_changed);

static bool list_part(crn_inspector *inspector, const crn_cursor *part, crn_buffer *path, crn_step step,
                      bool only_changed) {
    const size_t size = path->size;
    crn_put_step(path, &step);
    const bool listed = list_parts(inspector, part, path, only_changed);
    path->size = size;
    return listed;
}

static bool list_parts(crn_inspector *inspector, const crn_cursor *cursor, crn_buffer *path,
                       bool only_changed) {
    const crn_node *node = cursor->node;
    crn_frame frame;
    crn_cursor part;
    crn_view view = {0};
    bool listed = !cursor->frame || cursor->frame->depth <= inspector->context->host.limits.depth ||
                  crn_fail_too_deep(inspector->context, inspector->error);
    if (node->kind == CRN_STRUCT) {
        for (const crn_member *member = node->target->members;
             listed && member != node->target->members + node->target->member_count; member++)
            listed = !crn_cursor_member(cursor, member, &frame, &part) ||
                     list_part(inspector, &part, path, (crn_step){.name = crn_span_of(member->options.name)},
                               only_changed);
        return listed;
    }
    const bool has_rows_to_compare = only_changed && node->exists;
    if (has_rows_to_compare ||
        (crn_has_elements(node) && node->kind != CRN_GRID && (node->kind != CRN_LIST || !only_changed) &&
         node->element->kind == CRN_STRUCT))
        listed = listed && crn_cursor_view(inspector, cursor, &view);
    for (size_t i = 0; listed && i < view.count; i++) {
        part = crn_cursor_element(inspector, cursor, &view, i, &frame);
        listed = list_part(inspector, &part, path, crn_element_step(node, i, 0), only_changed);
    }
    bool unchanged = false;
    if (!listed || view.count || (only_changed && !is_unchanged(inspector, cursor, &unchanged)) || unchanged)
        return view.count ? listed : unchanged;
    crn_put(&inspector->out, path->data, path->size);
    crn_put_byte(&inspector->out, '=');
    return print_line(inspector, cursor);
}

static bool list_values(crn_inspector *inspector, crn_span argument, bool only_changed) {
    crn_buffer path = {.allocator = inspector->out.allocator};
    crn_cursor cursor;
    bool listed = argument.size ? crn_cursor_at(inspector, argument, &cursor) : crn_inspector_walk(inspector);
    if (listed && argument.size) {
        char shown[1024];
        crn_copy_printable(shown, sizeof shown, argument);
        crn_put_text(&path, shown);
        const bool is_null =
            crn_is_reference(cursor.node->kind) && !crn_pointer_target(cursor.node, cursor.value);
        listed = (is_null || crn_cursor_enter(inspector, &cursor)) &&
                 list_parts(inspector, &cursor, &path, only_changed);
    }
    for (size_t i = 0; listed && !argument.size && i < crn_walk_count(&inspector->walk); i++) {
        const crn_found *found = crn_walk_at(&inspector->walk, i);
        cursor = crn_cursor_of_object(inspector, crn_class_at(inspector->context, found->class_id),
                                      found->address);
        path.size = 0;
        listed = crn_show_object_name(inspector, &path, cursor.node->target, found->address) &&
                 list_parts(inspector, &cursor, &path, only_changed);
    }
    listed = listed && (!path.failed || crn_fail_memory(inspector->error));
    crn_buffer_free(&path);
    return listed;
}

static bool run_dump(crn_console *console, crn_span argument) {
    return list_values(&console->inspector, argument, false);
}

static bool run_changed(crn_console *console, crn_span argument) {
    return list_values(&console->inspector, argument, true);
}

typedef struct referrers {
    crn_visitor visitor;
    crn_inspector *inspector;
    crn_span target;
    const crn_found *object;
} referrers;

static bool list_referrer(crn_visitor *visitor, const crn_node *node, const uint8_t *target,
                          const crn_class *type, const crn_frame *frame) {
    (void)type;
    const referrers *search = (referrers *)visitor;
    crn_buffer *out = &search->inspector->out;
    if ((uintptr_t)target - (uintptr_t)search->target.data >= search->target.size)
        return true;
    if (!crn_show_object_name(search->inspector, out,
                              crn_class_at(visitor->context, search->object->class_id),
                              search->object->address))
        return false;
    crn_put_frame(out, frame);
    crn_put_text(out, node->kind == CRN_WEAK ? " (weak)\n" : "\n");
    return true;
}

static bool run_refs(crn_console *console, crn_span argument) {
    crn_inspector *inspector = &console->inspector;
    crn_cursor cursor;
    if (!crn_cursor_at(inspector, argument, &cursor) || !crn_cursor_enter(inspector, &cursor) ||
        !crn_inspector_walk(inspector))
        return false;
    referrers search = {{.context = inspector->context,
                         .error = inspector->error,
                         .interest = CRN_FOLLOWS | CRN_POINTS,
                         .pointer = list_referrer},
                        inspector,
                        {cursor.value, cursor.node->size},
                        NULL};
    for (size_t i = 0; i < crn_root_count(&inspector->roots); i++) {
        const crn_live_root *root = crn_root_at(&inspector->roots, i);
        if (!root->in_place && crn_load_pointer(root->address) == cursor.value)
            crn_put_format(&inspector->out, "%s (root)\n", root->name);
    }
    for (size_t i = 0; i < crn_walk_count(&inspector->walk); i++) {
        search.object = crn_walk_at(&inspector->walk, i);
        if (!crn_visit_struct(&search.visitor, crn_class_at(inspector->context, search.object->class_id),
                              search.object->address, NULL))
            return false;
    }
    return true;
}

typedef struct gap_list {
    crn_buffer *out;
    const char *type;
} gap_list;

static void list_gap(void *user, const cairn_gap *gap) {
    const gap_list *gaps = user;
    if (strcmp(gap->type, gaps->type) == 0)
        crn_put_format(gaps->out, "%s: %zu bytes at offset %zu, after %s, are %s\n", gap->type, gap->size,
                       gap->offset, gap->after ? gap->after : "the start",
                       gap->may_be_padding ? "padding or a small member" : "not described");
}

static bool run_audit(crn_console *console, crn_span argument) {
    crn_inspector *inspector = &console->inspector;
    const crn_closure *closure = all_types(inspector);
    uint32_t wanted;
    if (!find_type(inspector, closure, argument, &wanted))
        return false;
    for (uint32_t i = 0; i < closure->schema.type_count; i++) {
        const crn_class *type = crn_closure_class(closure, i);
        cairn_error found;
        if (type->function && (wanted == CRN_NONE || wanted == i) &&
            !cairn_audit(inspector->context, type->function, list_gap,
                         &(gap_list){&inspector->out, type->options.name}, &found) &&
            found.code == CAIRN_ERROR_MEMORY)
            return crn_fail_memory(inspector->error);
    }
    crn_put_text(&inspector->out, inspector->out.size ? "" : "every byte is accounted for\n");
    return true;
}

static bool run_round_trip(crn_console *console, crn_span argument) {
    (void)argument;
    return console->round_trip(console);
}

static bool run_digest(crn_console *console, crn_span argument) {
    (void)argument;
    return console->digest(console);
}

static bool run_when(crn_console *console, crn_span argument) {
    return console->last_change(console, argument);
}

static bool run_help(crn_console *console, crn_span argument) {
    (void)argument;
    for (size_t i = 0; crn_verb_at(i); i++)
        crn_put_format(&console->inspector.out, "%-9s %-10s  %s\n", crn_verb_at(i)->name,
                       crn_verb_at(i)->usage, crn_verb_at(i)->purpose);
    return true;
}

const crn_verb *crn_verb_at(size_t index) {
    static const crn_verb verbs[] = {
        {"types", "", "list the described types", CRN_TAKES_NOTHING, run_types},
        {"describe", "TYPE", "show a type's properties and defaults", CRN_TAKES_TYPE, run_describe},
        {"objects", "[TYPE]", "list the objects that a save would hold", CRN_TAKES_TYPE, run_objects},
        {"dump", "[PATH]", "show every value", CRN_TAKES_PATH, run_dump},
        {"get", "PATH", "show one value", CRN_TAKES_PATH, run_get},
        {"set", "PATH VALUE", "change one value", CRN_TAKES_PATH, run_set},
        {"reset", "PATH", "give a value its default", CRN_TAKES_PATH, run_reset},
        {"changed", "[PATH]", "show what differs from the defaults", CRN_TAKES_PATH, run_changed},
        {"refs", "PATH", "list what points at or into it", CRN_TAKES_PATH, run_refs},
        {"audit", "[TYPE]", "list the bytes that nothing describes", CRN_TAKES_TYPE, run_audit},
        {"roundtrip", "", "save, load and compare in memory", CRN_TAKES_NOTHING, run_round_trip},
        {"digest", "", "show a hash of the state, to compare with a peer's", CRN_TAKES_NOTHING, run_digest},
        {"when", "PATH", "show the frame in which a value last changed", CRN_TAKES_PATH, run_when},
        {"help", "", "show this", CRN_TAKES_NOTHING, run_help},
    };
    return index < CRN_COUNT(verbs) ? &verbs[index] : NULL;
}

crn_span crn_take_verb(crn_span *line) {
    while (line->size && line->data[0] <= ' ')
        *line = (crn_span){line->data + 1, line->size - 1};
    crn_span verb = {line->data, 0};
    while (verb.size < line->size && line->data[verb.size] > ' ')
        verb.size++;
    *line = (crn_span){line->data + verb.size, line->size - verb.size};
    return verb;
}

bool crn_run_command(crn_console *console, crn_span line) {
    crn_nearest nearest = {.wanted = crn_take_verb(&line)};
    cairn_error *error = console->inspector.error;
    line = crn_trimmed(line);
    for (size_t i = 0; nearest.wanted.size && crn_verb_at(i); i++) {
        const crn_verb *verb = crn_verb_at(i);
        if (crn_equal_folded(nearest.wanted, crn_span_of(verb->name)))
            return verb->argument == CRN_TAKES_NOTHING && line.size
                       ? crn_fail(error, CAIRN_ERROR_SYNTAX, "%s takes no argument", verb->name)
                       : verb->run(console, line);
        crn_nearest_offer(&nearest, crn_span_of(verb->name));
    }
    if (!nearest.wanted.size)
        return true;
    crn_error_set(error, CAIRN_ERROR_UNKNOWN, "no command \"%.*s\"; `help` lists them",
                  CRN_SHOW(nearest.wanted));
    crn_nearest_suggest(&nearest, error);
    return false;
}
