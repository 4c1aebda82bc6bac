/* CAIRN_GLOBALS: describes variables, and defines a function that gives them as one root. */
#include "questions.h"

static bool is_described_by_hand(Job *job, const char *name) {
    const char *definition = format("cairn_global_%s(void)", name);
    EACH (const Call, call, job->scan.calls) {
        if (call->expansion && strstr(call->expansion, definition))
            return true;
    }
    return !clang_Cursor_isNull(find_ordinary(&job->catalog, format("cairn_global_%s", name)));
}

static void add_line(Job *job, const char *text, const Call *call) {
    arrput(job->globals, ((Line){text, call->line}));
}

/* NULL if the variable has no root yet. */
static const char *root_for(Job *job, const Call *call, const char *name) {
    const char *global_root = format("CAIRN_GLOBAL_ROOT(%s)", name);
    if (is_described_by_hand(job, name) || is_listed(job->described_globals, name))
        return global_root;
    const CXCursor variable = find_ordinary(&job->catalog, name);
    if (variable.kind != CXCursor_VarDecl) {
        complain(job, call->line, format("the headers have no variable %s", name));
        return NULL;
    }
    const Element element = element_for(job, clang_getCursorType(variable), variable);
    use_element(job, &element);
    if (element.verdict == VERDICT_OPEN) {
        ask_about_element(job, &(Subject){.path = name, .cursor = variable}, &element);
        return NULL;
    }
    if (element.verdict == VERDICT_SKIPPED) {
        complain(job, call->line,
                 format("%s is listed, but line %u skips its type", name, element.rule->call->line));
        return NULL;
    }
    if (element.mentioned && !is_enum(element.mentioned) && !element.arrays)
        return format("CAIRN_NAMED_IN_PLACE(\"%s\", %s, %s)", name, element.mentioned->name, name);
    add_line(job, format("CAIRN_GLOBAL(%s, %s%s)", name, element.text, element.options), call);
    arrput(job->described_globals, name);
    return global_root;
}

void describe_globals(Job *job, Call *call) {
    if (arrlen(call->arguments) < 2 || !is_identifier(call->arguments[0])) {
        complain(job, call->line, "write CAIRN_GLOBALS(function, variables...)");
        return;
    }
    const char **assignments = NULL;
    for (ptrdiff_t i = 1; i < arrlen(call->arguments); i++) {
        const char *root = root_for(job, call, call->arguments[i]);
        if (root)
            arrput(assignments, format("    cairn_all[%td] = %s;", i - 1, root));
    }
    call->replacement = format("cairn_root %s(void);", call->arguments[0]);
    add_line(job, "", call);
    add_line(job, format("cairn_root %s(void) {", call->arguments[0]), call);
    add_line(job, format("    static cairn_root cairn_all[%td];", arrlen(assignments)), call);
    EACH (const char *, assignment, assignments)
        add_line(job, *assignment, call);
    add_line(job, format("    return cairn_roots(cairn_all, %td);", arrlen(assignments)), call);
    add_line(job, "}", call);
    add_line(job, "", call);
}
