#include "questions.h"

#include <stdio.h>

typedef enum Reach {
    FITS_ALL,
    FITS_SOME, /* members of one type often differ in this */
    FITS_ONE   /* it names another member */
} Reach;

typedef struct Choice {
    const char *element;
    const char *options;
    const char *meaning;
    Reach reach;
    const char *needs; /* a declaration that goes with it */
} Choice;

typedef struct Offer {
    const char *question;
    Choice *choices;
    Type *ahead; /* what the first choice would reach */
} Offer;

static void offer_choice(Offer *offer, Reach reach, const char *element, const char *meaning) {
    arrput(offer->choices, ((Choice){.element = element, .options = "", .meaning = meaning, .reach = reach}));
}

typedef bool Fits(Job *job, CXCursor field);

/* Words in capitals are for the user to replace, where the headers have nothing that fits. */
static const char *first_member(Job *job, const Type *owner, Fits *fits, const char *otherwise) {
    CXCursor *fields = owner ? fields_of(owner->cursor) : NULL;
    EACH (CXCursor, field, fields) {
        if (*name_of(*field) && fits(job, *field))
            return name_of(*field);
    }
    return otherwise;
}

/* Whether the `char` in a declaration goes by that name, and not by one such as `boolean`. */
static bool looks_like_text(Job *job, CXCursor declaration) {
    const char *name =
        name_for_char(&job->catalog, clang_getCursorType(declaration), text_before_name(declaration));
    return name && equal(name, "char");
}

static bool could_be_key(Job *job, CXCursor field) {
    const CXType type = clang_getCursorType(field);
    if (!looks_like_text(job, field))
        return false;
    return is_plain_char(is_array(type) ? element_of(type) : target_of(type));
}

static bool could_be_count(CXCursor field) {
    const char *name = name_of(field);
    const bool counts = strstr(name, "ount") || strstr(name, "len") || strstr(name, "num") ||
                        starts_with(name, "n_") || equal(name, "n") || strstr(name, "size");
    return counts && is_integer(clang_getCursorType(field));
}

static bool could_be_tag(Job *job, CXCursor field) {
    (void)job;
    return kind_of(clang_getCursorType(field)) == CXType_Enum;
}

/* The one neighbour that could be a list's length. Of two, neither is proposed. */
static const char *count_for(const Subject *subject) {
    CXCursor *fields = subject->owner ? fields_of(subject->owner->cursor) : NULL;
    const char **counts = NULL;
    EACH (CXCursor, field, fields) {
        const bool is_next = field != fields && clang_equalCursors(field[-1], subject->cursor);
        const bool is_previous = field != &arrlast(fields) && clang_equalCursors(field[1], subject->cursor);
        if ((is_next || is_previous) && could_be_count(*field))
            arrput(counts, name_of(*field));
    }
    if (!subject->owner)
        return "CAIRN_COMPUTED(FUNCTION)";
    return format("CAIRN_MEMBER(%s)", arrlen(counts) == 1 ? counts[0] : "COUNT");
}

/* The enum of the constant that is an array's whole length, as in `rows[ROW_COUNT]`, or NULL. */
static const char *enum_that_sizes(Job *job, const char *array) {
    CXCursor *parts = children_of(find_ordinary(&job->catalog, array));
    EACH (CXCursor, part, parts) {
        const CXCursor constant = clang_getCursorReferenced(*part);
        if (constant.kind != CXCursor_EnumConstantDecl)
            continue;
        const Type *type =
            type_of(&job->catalog, clang_getCursorType(clang_getCursorSemanticParent(constant)));
        return type ? type->name : NULL;
    }
    return NULL;
}

static void offer_tables(Job *job, Offer *offer, const Type *entry) {
    const char *c_name = entry->meaning ? entry->meaning : entry->name;
    const char *key = first_member(job, entry, could_be_key, NULL);
    const char *table = "TABLE";
    const char *count = "COUNT";
    EACH (CXCursor, variable, job->catalog.addressable) {
        const CXType type = clang_getCursorType(find_ordinary(&job->catalog, name_of(*variable)));
        if (!is_array(type) || type_of(&job->catalog, element_of(type)) != entry)
            continue;
        table = name_of(*variable);
        if (kind_of(type) == CXType_ConstantArray)
            count = format("sizeof %s / sizeof *%s", table, table);
        break;
    }
    const char *indexer = equal(table, "TABLE") ? NULL : enum_that_sizes(job, table);
    if (indexer) {
        offer_choice(offer, FITS_ALL, format("CAIRN_OF_KEY(%s)", table),
                     "a row of a table, by its enum's name");
        arrlast(offer->choices).needs =
            format("CAIRN_ENUM_TABLE(%s, %s, %s, %s, %s)", table, c_name, table, count, indexer);
    }
    if (!key && (indexer || equal(table, "TABLE")))
        return;
    offer_choice(offer, FITS_ALL, format("CAIRN_OF_KEY(%s)", table),
                 key ? "a row of a table" : "a row of a table, by its position");
    arrlast(offer->choices).needs =
        key ? format("CAIRN_TABLE(%s, %s, %s, %s, %s)", table, c_name, table, count, key)
            : format("CAIRN_NAMELESS_TABLE(%s, %s, %s, %s)", table, c_name, table, count);
}

static void offer_symbols(Offer *offer, const Subject *subject, CXType pointer, const char *meaning) {
    const char *dot = strrchr(subject->path, '.');
    const char *list = format("%s_%s_symbols", subject->owner ? subject->owner->name : "global",
                              dot ? dot + 1 : subject->path);
    offer_choice(offer, FITS_ALL, format("CAIRN_OF_SYMBOL(%s)", list), meaning);
    arrlast(offer->choices).needs =
        format("CAIRN_SYMBOLS(%s, %s) CAIRN_REST CAIRN_END", list, spelling_of(pointer));
}

static Offer offer_for(Job *job, const Subject *subject, CXType type);

/* The element for a type, or else the likeliest. NULL if there is none. */
static const char *likely_element(Job *job, const Subject *subject, CXType type) {
    const Element element = element_for(job, type, subject->cursor);
    if (element.verdict != VERDICT_OPEN)
        return element.text;
    const Offer offer = offer_for(job, subject, element.innermost);
    return offer.choices && !offer.choices[0].needs ? in_arrays(offer.choices[0].element, element.arrays)
                                                    : NULL;
}

static void offer_lists(Job *job, Offer *offer, const Subject *subject, CXType item) {
    const char *element = likely_element(job, subject, item);
    if (!element)
        return;
    if (!clang_Cursor_isNull(find_ordinary(&job->catalog, "stbds_arrgrowf")))
        offer_choice(offer, FITS_ALL, format("CAIRN_OF_STB_ARRAY(%s)", element), "an array of stb_ds");
    offer_choice(offer, FITS_ONE, format("CAIRN_OF_LIST(%s, %s)", count_for(subject), element),
                 "several, with a length");
}

static bool is_number(CXType type) {
    return is_integer(type) || kind_of(type) == CXType_Float || kind_of(type) == CXType_Double;
}

/* For a `T **`, where a T needs no decision of its own. */
static void offer_rows(Job *job, Offer *offer, const Subject *subject, CXType cell) {
    static const char *const layouts[][2] = {
        {"CAIRN_GRID_ROWS", "a grid with a block for each row"},
        {"CAIRN_GRID_ROWS_IN_BLOCK", "a grid whose rows lie in one block"},
        {"CAIRN_GRID_SINGLE_BLOCK", "a grid in one block with its row pointers"}};
    const Element element = element_for(job, cell, subject->cursor);
    for (size_t i = 0; element.verdict == VERDICT_DESCRIBED && i < sizeof layouts / sizeof *layouts; i++)
        offer_choice(offer, FITS_ALL,
                     format("CAIRN_OF_ROWS(%s, CAIRN_CONSTANT(WIDTH), CAIRN_CONSTANT(HEIGHT), %s)",
                            layouts[i][0], element.text),
                     layouts[i][1]);
}

static void offer_numbers(Job *job, Offer *offer, const Subject *subject, CXType number) {
    const char *side = subject->owner ? "CAIRN_MEMBER" : "CAIRN_CONSTANT";
    offer_lists(job, offer, subject, number);
    offer_choice(offer, FITS_ONE, format("CAIRN_OF_GRID(%s(WIDTH), %s(HEIGHT), CAIRN_OF_VALUE)", side, side),
                 "a grid");
    offer_choice(offer, FITS_ALL, "CAIRN_OF_INNER", "one number inside something that is saved");
}

static void offer_strings(Offer *offer, CXType letter) {
    const Choice owned = {"CAIRN_OF_VALUE", "", "a string on the heap", FITS_SOME, NULL};
    const Choice borrowed = {"CAIRN_OF_VALUE", ", .strings = CAIRN_STRINGS_BORROWED",
                             "a literal, or text that is never freed", FITS_SOME, NULL};
    arrput(offer->choices, is_read_only(letter) ? borrowed : owned);
    arrput(offer->choices, is_read_only(letter) ? owned : borrowed);
}

static Offer offer_for_pointer(Job *job, const Subject *subject, CXType pointer) {
    const CXType target = target_of(pointer);
    Type *declared = type_of(&job->catalog, target);
    Offer offer = {.question = "what does it point at?"};
    if (is_function(target)) {
        offer.question = "which functions may it hold?";
        offer_symbols(&offer, subject, pointer, "any that is declared with its signature");
    } else if (is_plain_char(target) && looks_like_text(job, subject->cursor)) {
        offer.question = "is it a string, and who owns it?";
        offer_strings(&offer, target);
        offer_numbers(job, &offer, subject, target);
    } else if (declared && !is_enum(declared) && declared->name && is_complete(declared) &&
               !is_from_system(declared->cursor)) {
        offer.ahead = declared;
        offer_choice(&offer, FITS_ALL, format("CAIRN_OF_REF(%s)", declared->name), "one, which is saved too");
        offer_choice(&offer, FITS_SOME, format("CAIRN_OF_WEAK(%s)", declared->name),
                     "one that something else saves, or that may be dead");
        offer_tables(job, &offer, declared);
        offer_symbols(&offer, subject, pointer, "a global of its type, in the headers or a --scan");
        offer_lists(job, &offer, subject, target);
    } else if (kind_of(target) == CXType_Void) {
        offer_choice(&offer, FITS_ONE, "CAIRN_OF_REF(TYPE)",
                     "an object; with a .tag for each, one of several");
    } else if (is_number(target)) {
        offer_numbers(job, &offer, subject, target);
        if (is_plain_char(target))
            offer_strings(&offer, target);
    } else {
        offer_lists(job, &offer, subject, target);
        if (kind_of(target) == CXType_Pointer)
            offer_rows(job, &offer, subject, target_of(target));
    }
    return offer;
}

static Offer offer_for(Job *job, const Subject *subject, CXType type) {
    Offer offer = {.question = "Cairn has no element for it"};
    const Type *declared = type_of(&job->catalog, type);
    if (is_read_only(type)) {
        offer.question = "a load cannot set what is const or volatile";
    } else if (kind_of(type) == CXType_Pointer) {
        offer = offer_for_pointer(job, subject, type);
    } else if (is_array(type) && is_plain_char(element_of(type))) {
        offer.question = "is it text?";
        const Choice text = {"CAIRN_OF_VALUE", "", "text, up to its terminator", FITS_SOME, NULL};
        const Choice numbers = {"CAIRN_OF_ARRAY(CAIRN_OF_VALUE)", "", "small numbers", FITS_SOME, NULL};
        const bool is_likely_text = looks_like_text(job, subject->cursor);
        arrput(offer.choices, is_likely_text ? text : numbers);
        arrput(offer.choices, is_likely_text ? numbers : text);
        offer_choice(&offer, FITS_ALL, "CAIRN_OF_BYTES", "bytes, all of which count");
    } else {
        if (declared)
            offer.question = "it is the system's, so its members differ between platforms";
        offer_choice(&offer, FITS_ALL, "CAIRN_OF_CODEC(&CODEC)",
                     "as a plain value that the game makes of it");
    }
    return offer;
}

/* Adds the subject to the question with that key. Returns the question if it is new, and otherwise NULL.
 * One that lies behind an open decision joins an earlier question too, since one rule will answer for both.
 */
static Question *ask(Job *job, const Subject *subject, const char *key, const char *text) {
    const char *name = subject->owner ? format("%s.%s", subject->owner->name, subject->path) : subject->path;
    const char *place = format("%s: %s: %s", place_of(subject->cursor), name, text);
    EACH (Question, question, job->questions) {
        if (equal(question->key, key)) {
            arrput(question->places, place);
            return NULL;
        }
    }
    arrput(job->questions, ((Question){.key = key, .is_ahead = job->looks_ahead}));
    arrput(arrlast(job->questions).places, place);
    return &arrlast(job->questions);
}

/* A type may have several blocks, so each line to paste is a whole one. */
static const char *in_block(const Subject *subject, const char *line) {
    const bool has_rest = subject->owner->block && subject->owner->block->rests;
    return format("CAIRN_TYPE(%s) %s %sCAIRN_END", subject->owner->name, line, has_rest ? "" : "CAIRN_REST ");
}

static const char *explained(const char *needs, const char *line, const char *meaning) {
    return format("%s%s%s /* %s */", needs ? needs : "", needs ? " " : "", line, meaning);
}

static const char *line_for_one(const Subject *subject, const char *element, const char *options) {
    if (subject->owner)
        return in_block(subject, property_for(subject->path, element, options));
    return format("CAIRN_GLOBAL(%s, %s%s)", subject->path, element, options);
}

static void ask_about_length(Job *job, const Subject *subject, CXType array) {
    Question *question = ask(job, subject, format("%s %s", place_of(subject->cursor), subject->path),
                             "how many elements does it have?");
    if (!question)
        return;
    const char *element = likely_element(job, subject, element_of(array));
    const char *line = format("CAIRN_TRAILING(%s, %s, %s)", subject->path, count_for(subject),
                              element ? element : "ELEMENT");
    if (subject->owner)
        arrput(question->for_one, in_block(subject, line));
    else
        arrput(question->for_one,
               format("extern __typeof__(%s[0]) %s[COUNT];", subject->path, subject->path));
}

static const char *with_char_name(const char *spelling, const char *char_name) {
    const char *at = char_name && has_word(spelling, "char") ? strstr(spelling, "char") : NULL;
    return at ? format("%s%s%s", slice(spelling, at), char_name, at + strlen("char")) : spelling;
}

void ask_about_element(Job *job, const Subject *subject, const Element *element) {
    const CXType type = element->innermost;
    if (is_array(type) && clang_getArraySize(clang_getCanonicalType(type)) <= 0) {
        ask_about_length(job, subject, type);
        return;
    }
    const bool is_text = is_array(type) && is_plain_char(element_of(type)) && !is_read_only(type);
    const char *char_name = name_for_char(&job->catalog, type, text_before_name(subject->cursor));
    const char *spelling = is_text ? format("%s[]", char_name) : with_char_name(spelling_of(type), char_name);
    const Offer offer = offer_for(job, subject, type);
    if (offer.ahead)
        arrput(job->ahead, offer.ahead);
    /* A rule for a typedef leaves the members without it undecided, so each has its own question. */
    const char *key =
        is_text || is_identifier(spelling) ? spelling : with_char_name(exact_key(type), char_name);
    Question *question = ask(job, subject, key, format("`%s`: %s", spelling, offer.question));
    if (!question)
        return;
    const bool can_be_named = !strstr(spelling, "(unnamed") && !strstr(spelling, "(anonymous");
    EACH (const Choice, choice, offer.choices) {
        const char *rule = format("CAIRN_EVERY(%s, %s%s)", spelling, choice->element, choice->options);
        const char *line =
            line_for_one(subject, in_arrays(choice->element, element->arrays), choice->options);
        if (can_be_named && choice->reach != FITS_ONE)
            arrput(question->for_all, explained(choice->needs, rule, choice->meaning));
        if (!can_be_named || choice->reach != FITS_ALL || choice == offer.choices)
            arrput(question->for_one, explained(choice->needs, line, choice->meaning));
    }
    if (can_be_named)
        arrput(question->for_all, explained(NULL, format("CAIRN_SKIP_EVERY(%s)", spelling), "not saved"));
    if (subject->owner)
        arrput(question->for_one,
               explained(NULL, in_block(subject, skip_for(subject->cursor, subject->path)), "not saved"));
}

static const char *condition_for(Job *job, const Subject *arm) {
    const char *tag = first_member(job, arm->owner, could_be_tag, "TAG");
    return is_union(arm->owner) ? ".when = FUNCTION" : format(".tag = CAIRN_IS(%s, VALUE)", tag);
}

void ask_about_arm(Job *job, const Subject *arm, CXCursor of_union, const char *whole) {
    const char *key = format("%s %s %s", arm->owner->name, whole, place_of(of_union));
    Question *question = ask(job, arm, key, "when does the union hold this?");
    if (question) {
        question->text = "Paste a line for each, with the values that select it:";
    } else {
        for (question = job->questions; !equal(question->key, key);)
            question++;
    }
    Element element = element_for(job, clang_getCursorType(arm->cursor), arm->cursor);
    if (element.verdict == VERDICT_OPEN) {
        const Offer offer = offer_for(job, arm, element.innermost);
        element.text = likely_element(job, arm, clang_getCursorType(arm->cursor));
        element.options = offer.choices ? offer.choices[0].options : "";
        element.mentioned = offer.ahead;
    }
    if (element.mentioned)
        arrput(job->ahead, element.mentioned);
    element.text = element.text ? element.text : "ELEMENT";
    element.options = format("%s, %s", element.options ? element.options : "", condition_for(job, arm));
    arrput(question->for_one, in_block(arm, property_for_field(job, arm->cursor, arm->path, &element)));
    if (!question->for_all)
        arrput(question->for_all,
               explained(NULL,
                         in_block(arm, skip_for(*whole ? of_union : arm->cursor, *whole ? whole : arm->path)),
                         *whole ? "leaves unsaved each arm that has no line" : "or leave it unsaved"));
}

void ask_about_unlisted(Job *job, const Subject *subject) {
    const char *name = subject->owner->name;
    Question *question = ask(job, subject, format("rest of %s", name), "its type's block does not list it");
    if (!question)
        return;
    arrput(question->for_all, explained(NULL, format("CAIRN_TYPE(%s) CAIRN_REST CAIRN_END", name), "saved"));
    arrput(question->for_all,
           explained(NULL, format("CAIRN_TYPE(%s) CAIRN_SKIP_REST CAIRN_END", name), "not saved"));
}

void ask_about_name(Job *job, const Subject *subject, const Element *element) {
    Question *question = ask(job, subject, format("name of %s.%s", subject->owner->name, subject->path),
                             "another member has the name that it would have in files");
    Element renamed = *element;
    renamed.options = format("%s, .name = \"NAME\"", element->options);
    if (question)
        arrput(question->for_one,
               in_block(subject, property_for_field(job, subject->cursor, subject->path, &renamed)));
}

static void print_lines(const char *heading, const char **lines) {
    if (lines && heading)
        (void)fprintf(stderr, "  %s\n", heading);
    EACH (const char *, line, lines)
        (void)fprintf(stderr, "    %s\n", *line);
}

static void print_question(const Question *question) {
    const bool is_alone = arrlen(question->places) == 1;
    EACH (const char *, place, question->places)
        (void)fprintf(stderr, "%s\n", *place);
    if (question->text) {
        print_lines(question->text, question->for_one);
        print_lines(NULL, question->for_all);
    } else if (question->for_all) {
        print_lines(is_alone ? "Paste one, for all of its kind:" : "Paste one, for all of these:",
                    question->for_all);
        print_lines(is_alone ? "or for it alone:" : "or for one alone, such as the first:",
                    question->for_one);
    } else {
        print_lines("Paste one:", question->for_one);
    }
    (void)fputc('\n', stderr);
}

void print_questions(const Job *job) {
    ptrdiff_t count = 0;
    ptrdiff_t members = 0;
    EACH (const Question, question, job->questions) {
        if (question->is_ahead && question == job->questions + count)
            (void)fputs("These matter only if the decisions above lead to them.\n\n", stderr);
        print_question(question);
        count += !question->is_ahead;
        members += question->is_ahead ? 0 : arrlen(question->places);
    }
    const char *where = job->options.decisions ? short_path(job->options.decisions)
                                               : "a C file, and name that with --decisions";
    const ptrdiff_t ahead = arrlen(job->questions) - count;
    const char *more = ahead ? format(", and %td more that may follow", ahead) : "";
    (void)fprintf(stderr,
                  "cairn-describe: %td decision%s to make, about %td member%s%s. Paste the lines into %s.\n"
                  "A plain word in capitals, such as COUNT, is for you to replace. Nothing was written.\n",
                  count, count == 1 ? "" : "s", members, members == 1 ? "" : "s", more, where);
}
