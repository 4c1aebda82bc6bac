/* Sorts the calls in the decisions into blocks and rules, and follows the types that they mention. */
#include <stdio.h>

#include "job.h"

#define TYPE_PREFIX "cairn_type_of_"
#define NAMES_PREFIX "cairn_names_of_"

void complain(Job *job, unsigned line, const char *text) {
    if (line)
        (void)fprintf(stderr, "%s:%u: error: %s\n", short_path(job->options.decisions), line, text);
    else
        (void)fprintf(stderr, "cairn-describe: %s\n", text);
    job->errors++;
}

Rest rest_of(const Block *block) {
    if (!block)
        return REST_DESCRIBED;
    if (!block->rests)
        return REST_UNDECIDED;
    return equal(block->rests[0]->name, "CAIRN_SKIP_REST") ? REST_SKIPPED : REST_DESCRIBED;
}

void reach(Job *job, Type *type) {
    const bool is_built_in = starts_with(type->name, "cairn_");
    if (type->is_reached || type->is_elsewhere || is_built_in)
        return;
    type->is_reached = true;
    arrput(job->queue, type);
}

/* The words that follow `prefix` in a call's expansion. */
static const char **mentions(const Call *call, const char *prefix) {
    const char **names = NULL;
    for (const char *at = strstr(call->expansion, prefix); at; at = strstr(at + 1, prefix)) {
        const char *name = slice(at + strlen(prefix), end_of_word(at));
        if (!is_listed(names, name))
            arrput(names, name);
    }
    return names;
}

/* A type has one name in the output, which is the first that a decision calls it by. */
static void settle_name(Job *job, Type *type, const char *name, const Call *call) {
    const bool is_usable = is_enum(type) || find_ordinary(&job->catalog, name).kind == CXCursor_TypedefDecl;
    if (!type->is_name_settled && is_usable && !type->meaning) {
        type->name = name;
    } else if (!type->is_name_settled && clang_Cursor_isNull(find_ordinary(&job->catalog, name))) {
        type->meaning = type->meaning ? type->meaning : spelling_of(clang_getCursorType(type->cursor));
        type->meaning = is_enum(type) ? NULL : type->meaning;
        type->name = name;
    }
    type->is_name_settled = true;
    if (!equal(type->name, name))
        complain(job, call->line, format("write %s for %s: a type has one name in Cairn", type->name, name));
}

static void settle_names(Job *job, const Call *call) {
    const char **records = mentions(call, TYPE_PREFIX);
    EACH (const char *, name, records) {
        Type *type = find_record(&job->catalog, *name);
        if (type)
            settle_name(job, type, *name, call);
    }
    const char **lists = mentions(call, NAMES_PREFIX);
    EACH (const char *, name, lists) {
        Type *type = find_enum(&job->catalog, *name);
        if (type && !type->is_elsewhere)
            settle_name(job, type, *name, call);
    }
}

void reach_from(Job *job, const Call *call) {
    const char **records = mentions(call, TYPE_PREFIX);
    EACH (const char *, name, records) {
        Type *type = find_record(&job->catalog, *name);
        if (type && !type->is_elsewhere && !is_complete(type))
            complain(job, call->line, format("the headers declare %s, but not its members", *name));
        else if (type)
            reach(job, type);
    }
    const char **lists = mentions(call, NAMES_PREFIX);
    EACH (const char *, name, lists) {
        Type *type = find_enum(&job->catalog, *name);
        if (type) {
            type->is_flags |= equal(call->name, "CAIRN_FLAGS");
            reach(job, type);
        }
    }
}

static void add_rule(Job *job, Call *call) {
    const bool skips = equal(call->name, "CAIRN_SKIP_EVERY");
    if (skips ? arrlen(call->arguments) != 1 : arrlen(call->arguments) < 2) {
        complain(job, call->line,
                 skips ? "CAIRN_SKIP_EVERY takes one type" : "write CAIRN_EVERY(type, element, options...)");
        return;
    }
    Rule rule = {.call = call, .type = type_argument(job, call)};
    if (is_identifier(call->arguments[0]) && rule.type.kind != CXType_Record &&
        rule.type.kind != CXType_Enum &&
        find_ordinary(&job->catalog, call->arguments[0]).kind == CXCursor_TypedefDecl)
        rule.typedef_name = call->arguments[0];
    rule.char_name = name_for_char(&job->catalog, rule.type, call->arguments[0]);
    call->replacement = "";
    EACH (const Rule, other, job->rules) {
        if (equal(other->call->text, call->text))
            return;
        const bool by_name = rule.typedef_name && other->typedef_name;
        const bool by_type =
            !rule.typedef_name && !other->typedef_name && is_for_char_name(other, rule.char_name);
        if ((by_name && equal(rule.typedef_name, other->typedef_name)) ||
            (by_type && clang_equalTypes(rule.type, other->type)))
            complain(job, call->line,
                     format("line %u has decided about every %s", other->call->line, call->arguments[0]));
    }
    arrput(job->rules, rule);
}

static void mark_elsewhere(Job *job, Call *call) {
    EACH (const char *, name, call->arguments) {
        Type *type = find_record(&job->catalog, *name);
        type = type ? type : find_enum(&job->catalog, *name);
        if (!type) {
            complain(job, call->line, format("the headers have no type %s", *name));
            continue;
        }
        settle_name(job, type, *name, call);
        type->is_elsewhere = true;
    }
    call->replacement = "";
}

/* A table or a symbol list may have the name of an enum, which it then stands in for. */
static void mark_own_lists(Job *job, const Call *call) {
    const char **lists = mentions(call, "void" NAMES_PREFIX);
    EACH (const char *, name, lists) {
        Type *type = find_enum(&job->catalog, *name);
        if (type && strstr(call->expansion, format("void" NAMES_PREFIX "%s(cairn_builder*cairn_b)", *name)))
            type->is_elsewhere = true;
    }
}

static Block *name_list_for(Job *job, const char *name) {
    EACH (Block *, block, job->name_lists) {
        if (equal((*block)->head->arguments[0], name))
            return *block;
    }
    arrput(job->name_lists, allocate(sizeof(Block)));
    return arrlast(job->name_lists);
}

/* Returns the block that takes the lines, which is nobody's if the head is wrong. */
static Block *open_block(Job *job, Call *head) {
    if (equal(head->name, "CAIRN_SYMBOLS")) {
        mark_own_lists(job, head);
        arrput(job->symbol_lists, (Block){.head = head});
        return &arrlast(job->symbol_lists);
    }
    const char *name = head->arguments ? head->arguments[0] : "";
    const bool is_record = equal(head->name, "CAIRN_TYPE");
    Type *type = is_record ? find_record(&job->catalog, name) : find_enum(&job->catalog, name);
    Block *block = allocate(sizeof *block);
    if (!is_identifier(name)) {
        complain(job, head->line, "a block starts with one identifier: for `struct monster`, write monster");
        block->head = head;
        return block;
    }
    if (type) {
        settle_name(job, type, name, head);
        block = type->block = type->block ? type->block : block;
    } else if (is_record) {
        complain(job, head->line, format("the headers have no struct %s", name));
    } else {
        block = name_list_for(job, name);
    }
    const bool has_options = arrlen(head->arguments) > 1;
    if (block->head &&
        ((has_options && arrlen(block->head->arguments) > 1) || !equal(block->head->name, head->name)))
        complain(job, head->line,
                 format("only one block gives the kind and options of %s, and line %u does", name,
                        block->head->line));
    if (!block->head || has_options)
        block->head = head;
    return block;
}

static bool is_rest(const Call *call) {
    return equal(call->name, "CAIRN_REST") || equal(call->name, "CAIRN_SKIP_REST") ||
           equal(call->name, "CAIRN_REST_NAMED");
}

static void add_to_block(Job *job, Block *block, Call *call) {
    if (!is_rest(call)) {
        arrput(block->lines, call);
        return;
    }
    const bool is_named = equal(call->name, "CAIRN_REST_NAMED");
    if (is_named && (equal(block->head->name, "CAIRN_TYPE") || arrlen(call->arguments) != 1))
        complain(job, call->line, "CAIRN_REST_NAMED takes one prefix, in a block of names or symbols");
    else if (block->rests && (rest_of(block) == REST_SKIPPED) != equal(call->name, "CAIRN_SKIP_REST"))
        complain(job, call->line, format("line %u says otherwise about the rest", block->rests[0]->line));
    else
        arrput(block->rests, call);
}

static bool is_rule(const Call *call) {
    return equal(call->name, "CAIRN_EVERY") || equal(call->name, "CAIRN_SKIP_EVERY");
}

static void sort_calls(Job *job) {
    Block *open = NULL;
    const Call *opener = NULL;
    EACH (Call, call, job->scan.calls) {
        if (!call->expansion)
            continue;
        if (open && (opens_block(call) || is_rule(call)))
            break;
        if (opens_block(call)) {
            open = open_block(job, call);
            opener = call;
        } else if (open && !equal(call->name, "CAIRN_END")) {
            add_to_block(job, open, call);
        } else if (is_rest(call)) {
            complain(job, call->line, format("%s belongs in a block, before its CAIRN_END", call->name));
        } else if (is_rule(call)) {
            add_rule(job, call);
        } else if (equal(call->name, "CAIRN_ELSEWHERE")) {
            mark_elsewhere(job, call);
        } else {
            mark_own_lists(job, call);
        }
        /* A symbol list must stay ahead of its uses. Other blocks move to the end, to be completed. */
        if (open && !equal(opener->name, "CAIRN_SYMBOLS"))
            call->replacement = "";
        if (equal(call->name, "CAIRN_END"))
            open = NULL;
    }
    if (open)
        complain(job, opener->line, "this block lacks its CAIRN_END");
}

void take_decisions(Job *job) {
    sort_calls(job);
    EACH (const Call, call, job->scan.calls) {
        if (call->expansion && !opens_block(call))
            settle_names(job, call);
    }
    EACH (const Call, call, job->scan.calls) {
        if (call->expansion && !is_rule(call) && !equal(call->name, "CAIRN_DECLARE"))
            reach_from(job, call);
    }
}
