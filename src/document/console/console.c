/* The debug command's entry point, which lends it what needs a package or a history. */
#include <cairn/history.h>
#include <cairn/inspect.h>
#include <inttypes.h>

#include "base/error.h"
#include "document/console/last_change.h"

/* A second set of roots, all pointers, for a copy of the graph. */
static bool make_twins(crn_inspector *inspector, cairn_root *twins) {
    const size_t count = crn_root_count(&inspector->roots);
    cairn_root *roots = CRN_NEW(&inspector->arena, cairn_root, count);
    void **pointers = CRN_NEW(&inspector->arena, void *, count);
    if (!roots || !pointers)
        return crn_fail_memory(inspector->error);
    for (size_t i = 0; i < count; i++) {
        const crn_live_root *root = crn_root_at(&inspector->roots, i);
        roots[i] =
            cairn_root_of(root->name, root->type->function, &pointers[i], CAIRN_ROOT_IS_POINTER, false);
    }
    *twins = cairn_roots(roots, count);
    return true;
}

/* A table's entries are not copied with the graph, so freeing the copy would empty the game's own. */
static bool check_copyable(const crn_inspector *inspector) {
    const crn_closure *closure = inspector->roots.closure;
    for (uint32_t t = 0; t < closure->schema.type_count; t++) {
        const crn_class *type = crn_closure_class(closure, t);
        for (uint32_t i = 0; i < type->member_count; i++)
            if (type->members[i].node->exists)
                return crn_fail(inspector->error, CAIRN_ERROR_UNSUPPORTED,
                                "%s.%s is %s, which can only be loaded over the running game",
                                type->options.name, type->members[i].options.name,
                                type->members[i].node->form == CAIRN_I_FORM_TABLE_STATE
                                    ? "a table's state"
                                    : "an existing array");
    }
    return true;
}

static bool round_trip(crn_console *console) {
    crn_inspector *inspector = &console->inspector;
    cairn_context *context = inspector->context;
    cairn_root twins;
    if (!check_copyable(inspector) || !make_twins(inspector, &twins) ||
        !cairn_clone(context, console->roots, twins, inspector->error))
        return false;
    const bool equal = cairn_compare(context, console->roots, twins, inspector->error) == CAIRN_EQUAL;
    crn_put_text(&inspector->out, "the loaded copy is identical\n");
    return cairn_free(context, twins, equal ? inspector->error : NULL) && equal;
}

static bool tell_digest(crn_console *console) {
    uint64_t digest;
    if (!cairn_digest(console->inspector.context, console->roots, &digest, console->inspector.error))
        return false;
    crn_put_format(&console->inspector.out, "%016" PRIx64 "\n", digest);
    return true;
}

bool cairn_command(cairn_context *context, cairn_root roots, const char *line, cairn_buffer *answer,
                   cairn_error *error) {
    cairn_error spare;
    crn_console console = {
        .roots = roots, .round_trip = round_trip, .digest = tell_digest, .last_change = crn_tell_last_change};
    const bool done =
        crn_inspector_open(&console.inspector, context, roots, crn_error_begin(error, &spare)) &&
        crn_run_command(&console, crn_span_of(line ? line : ""));
    return crn_inspector_close(&console.inspector, done, answer);
}
