/* Completes a symbol list with the functions or variables that its pointer could hold. */
#include "job.h"

typedef struct Search {
    const Block *block;
    const char *wanted; /* the key of the pointer's target */
    bool accepts_const;
    const char **named; /* by the block's own lines, or found already */
    const char **lines;
    const char **declarations;
} Search;

static bool has_wanted_prefix(const Block *block, const char *name) {
    EACH (Call *, rest, block->rests) {
        if (!(*rest)->arguments || starts_with(name, (*rest)->arguments[0]))
            return true;
    }
    return false;
}

static bool fits(const Search *search, CXCursor cursor) {
    const CXType type = clang_getCursorType(cursor);
    const char *name = name_of(cursor);
    return equal(search->accepts_const ? loose_key(type) : exact_key(type), search->wanted) &&
           !is_from_system(cursor) && !starts_with(name, "cairn_") && !is_listed(search->named, name) &&
           has_wanted_prefix(search->block, name);
}

static void add_symbol(Search *search, CXCursor cursor) {
    arrput(search->named, name_of(cursor));
    arrput(search->lines,
           format("CAIRN_ADDRESS(%s%s)", cursor.kind == CXCursor_VarDecl ? "&" : "", name_of(cursor)));
}

/* Something static in a header has another address in each file that includes it. */
static bool has_one_address(CXCursor cursor) {
    return clang_getCursorLinkage(cursor) == CXLinkage_External || !strstr(place_of(cursor), ".h:");
}

static void search_source(Job *job, Search *search, CXTranslationUnit unit) {
    CXCursor *children = children_of(clang_getTranslationUnitCursor(unit));
    EACH (CXCursor, child, children) {
        const bool is_addressable = child->kind == CXCursor_FunctionDecl || child->kind == CXCursor_VarDecl;
        if (!is_addressable || clang_getCursorLinkage(*child) != CXLinkage_External)
            continue;
        const bool is_defined =
            clang_isCursorDefinition(*child) ||
            (child->kind == CXCursor_VarDecl && clang_Cursor_getStorageClass(*child) != CX_SC_Extern);
        if (!is_defined || !fits(search, *child))
            continue;
        if (clang_Cursor_isNull(find_ordinary(&job->catalog, name_of(*child))))
            arrput(search->declarations, format("extern __typeof__(%s) %s;\n",
                                                exact_key(clang_getCursorType(*child)), name_of(*child)));
        add_symbol(search, *child);
    }
}

static void parse_sources(Job *job) {
    if (job->sources)
        return;
    EACH (const char *, path, job->options.sources) {
        CXTranslationUnit unit = parse(&job->parser, *path, NULL, READ_EVERYTHING);
        Diagnostic *errors = unit ? errors_in(unit) : NULL;
        if (!unit || errors)
            complain(job, 0,
                     errors ? format("%s: %s", errors->place, errors->text) : "a source was not read");
        if (unit)
            arrput(job->sources, unit);
    }
}

void describe_symbols(Job *job, const Block *block) {
    if (rest_of(block) != REST_DESCRIBED)
        return;
    const CXType target = clang_getPointeeType(type_argument(job, block->head));
    Search search = {
        .block = block, .wanted = loose_key(target), .accepts_const = clang_isConstQualifiedType(target)};
    if (!search.accepts_const)
        search.wanted = exact_key(target);
    EACH (Call *, call, block->lines) {
        if ((*call)->arguments)
            arrput(search.named, without(without((*call)->arguments[0], "&"), " "));
        if (equal((*call)->name, "CAIRN_SKIP"))
            (*call)->replacement = "";
    }
    /* A header may declare what nothing defines, so the sources, when there are any, have the last word. */
    parse_sources(job);
    EACH (CXTranslationUnit, unit, job->sources)
        search_source(job, &search, *unit);
    EACH (CXCursor, cursor, job->catalog.addressable) {
        const bool is_wanted = !job->sources || clang_getCursorLinkage(*cursor) != CXLinkage_External;
        if (is_wanted && fits(&search, *cursor) && has_one_address(*cursor))
            add_symbol(&search, *cursor);
    }
    EACH (Call *, rest, block->rests)
        (*rest)->replacement = rest == block->rests ? joined(search.lines, "\n    ") : "";
    block->head->replacement = format("\n%s%s", joined(search.declarations, ""), block->head->commented);
    if (block->rests[0]->line == block->head->line)
        block->rests[0]->replacement = format("\n    %s\n", block->rests[0]->replacement);
}
