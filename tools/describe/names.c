/* Lists the constants of an enum or a set of flags. */
#include <stdio.h>

#include "job.h"

static const Call *call_about(const Block *block, const char *name) {
    Call **calls = block ? block->lines : NULL;
    EACH (Call *, call, calls) {
        if ((*call)->arguments && equal((*call)->arguments[0], name))
            return *call;
    }
    return NULL;
}

/* A macro with nothing after its name, such as a header's guard, is no constant. */
static bool has_value(CXCursor constant) {
    return constant.kind != CXCursor_MacroDefinition || *body_of(constant);
}

static CXCursor *constants_of(const Type *type) {
    CXCursor *constants = NULL;
    CXCursor *children = type ? children_of(type->cursor) : NULL;
    EACH (CXCursor, child, children) {
        if (child->kind == CXCursor_EnumConstantDecl)
            arrput(constants, *child);
    }
    return constants;
}

static CXCursor *constants_for(Job *job, const Type *type, const Call *rest) {
    const char *prefix = rest->arguments ? rest->arguments[0] : "";
    CXCursor *candidates = type || !*prefix ? constants_of(type) : job->catalog.constants;
    CXCursor *constants = NULL;
    EACH (CXCursor, constant, candidates) {
        if (starts_with(name_of(*constant), prefix) && has_value(*constant) &&
            (type || !is_from_system(*constant)))
            arrput(constants, *constant);
    }
    if (!constants && *prefix)
        complain(job, rest->line, format("no constant starts with %s", prefix));
    else if (!type && !*prefix)
        complain(job, rest->line,
                 "no enum has this block's name. For other constants, write CAIRN_REST_NAMED(prefix)");
    return constants;
}

static bool have_one_value(CXCursor a, CXCursor b) {
    return a.kind == CXCursor_EnumConstantDecl && b.kind == CXCursor_EnumConstantDecl &&
           clang_getEnumConstantDeclValue(a) == clang_getEnumConstantDeclValue(b);
}

typedef struct Listing {
    const Block *block;
    CXCursor *constants;
    const char **done;
    Line *lines;
} Listing;

static void list_constant(Listing *listing, const char *name) {
    if (is_listed(listing->done, name))
        return;
    arrput(listing->done, name);
    const Call *call = call_about(listing->block, name);
    if (!call)
        arrput(listing->lines, ((Line){format("CAIRN_NAME(%s)", name), 0}));
    else if (!equal(call->name, "CAIRN_SKIP"))
        arrput(listing->lines, ((Line){call->commented, call->first_line}));
}

/* Of two names for one value the first is saved, so one that a decision lists goes ahead. A marker such as
 * FIRST_WEAPON would come to mean something else, which is worth a warning. */
static void choose_among_aliases(Listing *listing, const CXCursor *first) {
    const CXCursor *undecided = NULL;
    for (const CXCursor *alias = first + 1; alias < listing->constants + arrlen(listing->constants);
         alias++) {
        if (!have_one_value(*first, *alias))
            continue;
        if (call_about(listing->block, name_of(*alias))) {
            list_constant(listing, name_of(*alias));
            return;
        }
        undecided = undecided ? undecided : alias;
    }
    if (undecided)
        (void)fprintf(
            stderr,
            "%s: warning: %s has the value of %s, and is saved by that name. To choose, list one of "
            "them with CAIRN_NAME.\n",
            place_of(*undecided), name_of(*undecided), name_of(*first));
}

static bool is_first_with_its_value(const Listing *listing, const CXCursor *constant) {
    for (const CXCursor *earlier = listing->constants; earlier < constant; earlier++)
        if (have_one_value(*earlier, *constant))
            return false;
    return true;
}

Line *describe_names(Job *job, const Type *type, const Block *block) {
    Listing listing = {.block = block, .constants = block ? NULL : constants_of(type)};
    Call **rests = block && rest_of(block) == REST_DESCRIBED ? block->rests : NULL;
    EACH (Call *, rest, rests) {
        const bool is_repeated = rest != rests && equal((*rest)->text, rest[-1]->text);
        CXCursor *more = is_repeated ? NULL : constants_for(job, type, *rest);
        EACH (CXCursor, constant, more)
            arrput(listing.constants, *constant);
    }
    EACH (CXCursor, constant, listing.constants) {
        if (!job->looks_ahead && !call_about(block, name_of(*constant)) &&
            is_first_with_its_value(&listing, constant))
            choose_among_aliases(&listing, constant);
        list_constant(&listing, name_of(*constant));
    }
    Call **calls = block ? block->lines : NULL;
    EACH (Call *, each, calls) {
        const Call *call = *each;
        const char *name = call->arguments ? call->arguments[0] : "";
        if (is_listed(listing.done, name) && call_about(block, name) == call)
            continue;
        if (equal(call->name, "CAIRN_SKIP"))
            complain(job, call->line, format("the rest has no constant %s to leave out", name));
        else
            arrput(listing.lines, ((Line){call->commented, call->first_line}));
    }
    return listing.lines;
}
