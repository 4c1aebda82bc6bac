/* Describes a struct: for each member in order, the decision about it, or else what its type implies. */
#include "questions.h"

/* A member that a line of the block speaks for. */
typedef struct Claim {
    const char *path;
    const Call *call;
    bool is_met;
} Claim;

typedef struct Walk {
    Job *job;
    Type *type;
    Claim *claims;
    const char **lengths; /* members that a list or grid sets */
    const Call **placed;
} Walk;

static bool is_under(const char *path, const char *outer, char separator) {
    return starts_with(path, outer) && path[strlen(outer)] == separator;
}

static bool touches(const char *expansion, const char *path) {
    const char *access = format("cairn_self->%s", path);
    for (const char *at = strstr(expansion, access); at; at = strstr(at + 1, access))
        if (end_of_word(at + strlen(access)) == at + strlen(access))
            return true;
    return false;
}

/* Whatever macro a line uses, it comes down to one of a few calls of the builder, with the member as text. */
static void read_claims(Walk *walk, const Call *call) {
    static const char *const openings[] = {"cairn_i_property(cairn_b,\"", "cairn_i_skip(cairn_b,\"",
                                           "cairn_i_skip_bits(cairn_b,\""};
    for (size_t i = 0; i < sizeof openings / sizeof *openings; i++) {
        for (const char *at = strstr(call->expansion, openings[i]); at; at = strstr(at, openings[i])) {
            at += strlen(openings[i]);
            const char *path = slice(at, at + strcspn(at, "\""));
            if (touches(call->expansion, path))
                arrput(walk->claims, ((Claim){.path = path, .call = call}));
        }
    }
}

/* An arm may be absent, and then nothing would set its length. */
static void read_lengths(Walk *walk, const Call *call) {
    if (strstr(call->expansion, ",.tag=") || strstr(call->expansion, ",.when="))
        return;
    const char *const opening = "cairn_i_extent(cairn_b,";
    const char *const owner = "(cairn_owner,";
    for (const char *at = strstr(call->expansion, opening); at; at = strstr(at, opening)) {
        at = end_of_word(at + strlen(opening));
        if (starts_with(at, owner))
            arrput(walk->lengths, slice(at + strlen(owner), at + strcspn(at, ")")));
    }
}

static void add_line(Walk *walk, const char *text, unsigned origin) {
    arrput(walk->type->lines, ((Line){text, origin}));
}

static void place_call(Walk *walk, const Call *call) {
    EACH (const Call *, placed, walk->placed) {
        if (*placed == call)
            return;
    }
    arrput(walk->placed, call);
    add_line(walk, call->commented, call->first_line);
}

static bool is_claimed(const Walk *walk, const char *path) {
    EACH (const Claim, claim, walk->claims) {
        if (equal(claim->path, path) || is_under(claim->path, path, '['))
            return true;
    }
    return false;
}

static bool is_claimed_in_part(const Walk *walk, const char *path) {
    EACH (const Claim, claim, walk->claims) {
        if (is_under(claim->path, path, '.'))
            return true;
    }
    return false;
}

static void place_claims(Walk *walk, const char *path) {
    EACH (Claim, claim, walk->claims) {
        if (equal(claim->path, path) || is_under(claim->path, path, '[') ||
            is_under(claim->path, path, '.')) {
            claim->is_met = true;
            place_call(walk, claim->call);
        }
    }
}

static bool has_rival(const Walk *walk, const char *path) {
    char *flat = (char *)format("%s", path);
    for (char *dot = strchr(flat, '.'); dot; dot = strchr(dot, '.'))
        *dot = '_';
    CXCursor *fields = equal(flat, path) ? NULL : fields_of(walk->type->cursor);
    EACH (CXCursor, field, fields) {
        if (equal(name_of(*field), flat))
            return true;
    }
    return false;
}

static void describe_member(Walk *walk, const Subject *member, const Element *element) {
    const unsigned origin = element->rule ? element->rule->call->line : 0;
    if (element->verdict == VERDICT_OPEN)
        ask_about_element(walk->job, member, element);
    else if (element->verdict == VERDICT_SKIPPED)
        add_line(walk, skip_for(member->cursor, member->path), origin);
    else if (has_rival(walk, member->path))
        ask_about_name(walk->job, member, element);
    else
        add_line(walk, property_for_field(walk->job, member->cursor, member->path, element), origin);
    use_element(walk->job, element);
}

/* The union that the members being walked are arms of, or parts of an arm. */
typedef struct Union {
    CXCursor cursor;
    const char *path;
} Union;

static void walk_fields(Walk *walk, const Type *record, const char *path, const Union *around);

static bool is_opened_up(const Walk *walk, const Subject *member, const Type *inner, const Element *element) {
    if (!inner || is_enum(inner))
        return false;
    if (is_claimed_in_part(walk, member->path))
        return true;
    const bool is_decided = element->rule || inner->block || inner->is_elsewhere;
    return !is_decided && element->verdict == VERDICT_DESCRIBED && (inner->is_unnamed || is_union(inner));
}

static void walk_field(Walk *walk, const Subject *member, const Union *around) {
    const CXType type = clang_getCursorType(member->cursor);
    const Type *inner = type_of(&walk->job->catalog, type);
    const Element element = element_for(walk->job, type, member->cursor);
    const Rest rest = rest_of(walk->type->block);
    /* An arm that is a struct takes one condition if it is described whole. */
    const bool stays_whole = (around || rest == REST_SKIPPED) && !is_claimed_in_part(walk, member->path);
    if (is_claimed(walk, member->path))
        place_claims(walk, member->path);
    else if (is_listed(walk->lengths, member->path))
        return;
    else if (!stays_whole && is_opened_up(walk, member, inner, &element))
        walk_fields(walk, inner, member->path, around);
    else if (rest == REST_SKIPPED)
        add_line(walk, skip_for(member->cursor, member->path), 0);
    else if (around && element.verdict != VERDICT_SKIPPED)
        ask_about_arm(walk->job, member, around->cursor, around->path);
    else if (rest == REST_UNDECIDED)
        ask_about_unlisted(walk->job, member);
    else
        describe_member(walk, member, &element);
}

static void walk_fields(Walk *walk, const Type *record, const char *path, const Union *around) {
    const Union own = {record->cursor, record->name ? path : ""};
    if (is_union(record) && !around)
        around = &own;
    CXCursor *fields = fields_of(record->cursor);
    EACH (CXCursor, field, fields) {
        const char *name = name_of(*field);
        const Type *inner = type_of(&walk->job->catalog, clang_getCursorType(*field));
        if (*name)
            walk_field(walk, &(Subject){walk->type, *path ? format("%s.%s", path, name) : name, *field},
                       around);
        else if (inner && !is_enum(inner))
            walk_fields(walk, inner, path, around);
    }
}

static void report_gone(Walk *walk, const Claim *claim) {
    complain(
        walk->job, claim->call->line,
        format("%s has no member %s. If it was renamed, decide about the new name, with .was = \"%s\"; if it "
               "is gone, remove this decision",
               walk->type->name, claim->path, claim->path));
}

void describe_record(Job *job, Type *type) {
    Walk walk = {.job = job, .type = type};
    Call **calls = type->block ? type->block->lines : NULL;
    EACH (Call *, call, calls) {
        read_claims(&walk, *call);
        read_lengths(&walk, *call);
    }
    walk_fields(&walk, type, "", NULL);
    EACH (const Claim, claim, walk.claims) {
        if (!claim->is_met)
            report_gone(&walk, claim);
    }
    EACH (Call *, call, calls)
        place_call(&walk, *call);
}
