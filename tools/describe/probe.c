/* The first parse. Each call in the decisions gives way to a string of its own expansion, on the same lines,
 * so the game's macros and #if lines have their effect. */
#include <errno.h>
#include <stdio.h>

#include "job.h"

static const char *type_argument_text(const Call *call) {
    const bool is_rule = equal(call->name, "CAIRN_EVERY") || equal(call->name, "CAIRN_SKIP_EVERY");
    if (is_rule && call->arguments)
        return call->arguments[0];
    return equal(call->name, "CAIRN_SYMBOLS") && arrlen(call->arguments) == 2 ? call->arguments[1] : NULL;
}

CXType type_argument(Job *job, const Call *call) {
    const char *name = format("cairn_probed_type_%td", call - job->scan.calls);
    return clang_getCanonicalType(clang_getCursorType(find_ordinary(&job->catalog, name)));
}

static const char *text_to_expand(const Call *call) {
    if (!equal(call->name, "CAIRN_EVERY"))
        return call->text;
    const char **rest = NULL;
    for (ptrdiff_t i = 1; i < arrlen(call->arguments); i++)
        arrput(rest, call->arguments[i]);
    return rest ? format("CAIRN_FIELD(cairn_member, %s)", joined(rest, ", ")) : "";
}

static const char *probe_for(const Job *job, const Call *call) {
    const ptrdiff_t index = call - job->scan.calls;
    const char *type = type_argument_text(call);
    const char *declaration =
        type ? format("typedef __typeof__(%s) cairn_probed_type_%td;", type, index) : "";
    return format("\n#line %u\n%s const char *cairn_probe_%td = CAIRN_PROBE(%s);\n#line %u\n", call->line,
                  declaration, index, text_to_expand(call), call->last_line);
}

static const char *probing_text(const Job *job) {
    const Scan *scan = &job->scan;
    const char **parts = NULL;
    arrput(parts, slice(scan->text, scan->opening));
    EACH (const char *, header, job->added_includes)
        arrput(parts, format("\n#include \"%s\"", *header));
    arrput(parts, format("\n#include <cairn/cairn.h>\n"
                         "#define CAIRN_PROBE(...) CAIRN_PROBED(__VA_ARGS__)\n"
                         "#define CAIRN_PROBED(...) #__VA_ARGS__\n#line %u\n",
                         line_at(scan->text, scan->opening)));
    const char *copied = scan->opening;
    EACH (const Call, call, scan->calls) {
        if (equal(call->name, "#include"))
            continue;
        arrput(parts, slice(copied, call->start));
        arrput(parts, probe_for(job, call));
        copied = call->end;
    }
    arrput(parts, copied);
    return joined(parts, "");
}

static bool is_in_call(const Job *job, unsigned line) {
    EACH (const Call, call, job->scan.calls) {
        if (call->line <= line && line <= call->last_line)
            return true;
    }
    return false;
}

/* The C between the calls may use typedefs that only the output will have, so its errors wait for that. */
static int report_errors(Job *job, CXTranslationUnit unit) {
    int status = STATUS_DONE;
    Diagnostic *errors = errors_in(unit);
    EACH (const Diagnostic, error, errors) {
        if (!error->line || error->is_fatal) {
            (void)fprintf(stderr, "%s: error: %s\n", error->place, error->text);
            status = STATUS_TROUBLE;
        } else if (status == STATUS_DONE && is_in_call(job, error->line)) {
            complain(job, error->line, error->text);
        }
    }
    if (status == STATUS_TROUBLE)
        (void)fprintf(
            stderr, "cairn-describe: the headers do not compile. %s.\n",
            starts_with(errors->place, BUILT_IN_FOLDER "/")
                ? "If a macro of the game's spoils Cairn's, start the decisions with #include <cairn/cairn.h>"
                : "Give the game's -I and -D flags after --");
    return status == STATUS_DONE && job->errors ? STATUS_UNFINISHED : status;
}

static bool can_read(const char *path, const char **text) {
    *text = read_text(path);
    if (!*text)
        (void)fprintf(stderr, "cairn-describe: cannot read %s: %s\n", path,
                      errno == EILSEQ ? "it is not UTF-8 text" : strerror(errno));
    return *text != NULL;
}

/* Not every header has a guard, so one that the decisions include is not included again. */
static bool find_added_includes(Job *job, const char *path) {
    const char *text;
    if (job->options.decisions && !parse(&job->parser, path, probing_text(job), READ_DECLARATIONS))
        return false;
    const char **included = files_read(&job->parser);
    EACH (const char *, header, job->options.headers) {
        if (!can_read(*header, &text))
            return false;
        if (!is_listed(included, full_path(*header)))
            arrput(job->added_includes, full_path(*header));
    }
    return true;
}

int read_sources(Job *job) {
    const char *path = job->options.decisions ? job->options.decisions : "cairn-decisions.c";
    const char *text = "";
    EACH (const char *, source, job->options.sources) {
        const char *unused;
        if (!can_read(*source, &unused))
            return STATUS_TROUBLE;
    }
    if (job->options.decisions && !can_read(path, &text))
        return STATUS_TROUBLE;
    job->scan = scan_text(text);
    if (job->scan.broken_line) {
        complain(job, job->scan.broken_line, "this parenthesis is never closed");
        return STATUS_UNFINISHED;
    }
    if (!find_added_includes(job, path))
        return STATUS_TROUBLE;
    CXTranslationUnit unit = job->added_includes
                                 ? parse(&job->parser, path, probing_text(job), READ_DECLARATIONS)
                                 : arrlast(job->parser.units);
    const int status = unit ? report_errors(job, unit) : STATUS_TROUBLE;
    if (status != STATUS_DONE)
        return status;
    job->catalog = catalog_of(unit);
    EACH (Call, call, job->scan.calls) {
        const CXCursor probe =
            find_ordinary(&job->catalog, format("cairn_probe_%td", call - job->scan.calls));
        const char *expansion = clang_Cursor_isNull(probe) ? NULL : string_in(probe);
        call->expansion = expansion ? without(expansion, " ") : NULL;
    }
    return STATUS_DONE;
}
