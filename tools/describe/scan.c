#include "scan.h"

#include <ctype.h>

typedef struct Scanner {
    Scan found;
    const char *at;
    const char *comments; /* the start of those that lead up to `at`, or NULL */
    int nesting;          /* of brackets */
    int conditions;       /* open #if lines */
    bool in_block;
    bool in_declaration;
    bool met_code;
} Scanner;

unsigned line_at(const char *text, const char *position) {
    unsigned line = 1;
    for (; text < position; text++)
        line += *text == '\n';
    return line;
}

bool opens_block(const Call *call) {
    return equal(call->name, "CAIRN_TYPE") || equal(call->name, "CAIRN_ENUM_TYPE") ||
           equal(call->name, "CAIRN_FLAGS_TYPE") || equal(call->name, "CAIRN_SYMBOLS");
}

/* Each of these returns the end of what starts at `at`, or `at` if something else does. */

static const char *skip_comment(const char *at) {
    if (starts_with(at, "//"))
        return at + strcspn(at, "\n");
    if (!starts_with(at, "/*"))
        return at;
    const char *end = strstr(at + 2, "*/");
    return end ? end + 2 : at + strlen(at);
}

static const char *skip_literal(const char *at) {
    const char quote = *at;
    if (quote != '"' && quote != '\'')
        return at;
    for (at++; *at && *at != quote && *at != '\n'; at++)
        if (*at == '\\' && at[1])
            at++;
    return *at == quote ? at + 1 : at;
}

static const char *skip_blanks(const char *at) {
    return at + strspn(at, " \t");
}

/* A comment, a literal or one character. */
static const char *skip_piece(const char *at) {
    if (skip_comment(at) != at)
        return skip_comment(at);
    return skip_literal(at) != at ? skip_literal(at) : at + 1;
}

static const char *skip_directive(const char *at) {
    while (*at && *at != '\n')
        at = starts_with(at, "\\\n") ? at + 2 : skip_piece(at);
    return at;
}

static int nesting_change(char letter) {
    if (letter == '(' || letter == '{' || letter == '[')
        return 1;
    return letter == ')' || letter == '}' || letter == ']' ? -1 : 0;
}

/* Returns the end of the parentheses that open at `at`, or NULL if they never close. */
static const char *take_arguments(Call *call, const char *at) {
    char *argument = NULL;
    int nesting = 1;
    for (at++; *at; at = skip_piece(at)) {
        nesting += nesting_change(*at);
        if (nesting == 0 || (nesting == 1 && *at == ',')) {
            arrput(argument, ' ');
            arrput(call->arguments, trimmed(argument, argument + arrlen(argument)));
            argument = NULL;
            if (nesting == 0)
                return at + 1;
        } else if (skip_comment(at) != at || *at == '\n') {
            arrput(argument, ' ');
        } else {
            for (const char *letter = at; letter < skip_piece(at); letter++)
                arrput(argument, *letter);
        }
    }
    return NULL;
}

static void add_call(Scanner *scanner, Call call) {
    call.first_line = line_at(scanner->found.text, call.start);
    call.line = line_at(scanner->found.text, scanner->at);
    call.last_line = line_at(scanner->found.text, call.end);
    arrput(scanner->found.calls, call);
}

static void take_directive(Scanner *scanner) {
    const char *word = skip_blanks(scanner->at + 1);
    const char *operand = skip_blanks(end_of_word(word));
    const char *operand_end = skip_literal(operand);
    if (starts_with(word, "if")) {
        scanner->conditions++;
    } else if (starts_with(word, "endif")) {
        scanner->conditions--;
    } else if (starts_with(word, "include") && operand_end > operand + 2) {
        Call call = {.name = "#include", .start = scanner->at, .end = operand_end};
        call.text = call.commented = slice(call.start, call.end);
        arrput(call.arguments, slice(operand + 1, operand_end - 1));
        add_call(scanner, call);
    }
    scanner->at = skip_directive(scanner->at);
    if (!scanner->met_code && scanner->conditions == 0)
        scanner->found.opening = scanner->at;
}

static void take_call(Scanner *scanner, const char *name, const char *after_name) {
    Call call = {.name = name, .start = scanner->comments ? scanner->comments : scanner->at};
    const char *next = after_name + strspn(after_name, " \t\n");
    const char *end = *next == '(' ? take_arguments(&call, next) : after_name;
    if (!end) {
        scanner->found.broken_line = line_at(scanner->found.text, scanner->at);
        scanner->at += strlen(scanner->at);
        return;
    }
    call.text = slice(scanner->at, end);
    call.end = *skip_blanks(end) == ';' ? skip_blanks(end) + 1 : end;
    const char *beside = skip_blanks(call.end);
    if (skip_comment(beside) != beside)
        call.end = skip_comment(beside);
    call.commented = slice(call.start, call.end);
    add_call(scanner, call);
    scanner->at = call.end;
    scanner->in_block = (scanner->in_block || opens_block(&call)) && !equal(name, "CAIRN_END");
}

static void take_code(Scanner *scanner) {
    const char *end = end_of_word(scanner->at);
    const char *word = slice(scanner->at, end);
    const bool starts_declaration = scanner->nesting == 0 && !scanner->in_declaration;
    scanner->met_code = true;
    if (is_identifier(word) && (scanner->in_block || (starts_declaration && starts_with(word, "CAIRN_")))) {
        take_call(scanner, word, end);
        return;
    }
    const char letter = *scanner->at;
    scanner->nesting += nesting_change(letter);
    /* A call of one of the game's own macros may end with its parenthesis. */
    scanner->in_declaration = letter != ';' && letter != '}' && letter != ')';
    scanner->at = *word ? end : skip_piece(scanner->at);
}

static bool starts_line(const Scanner *scanner) {
    const char *before = scanner->at;
    while (before > scanner->found.text && (before[-1] == ' ' || before[-1] == '\t'))
        before--;
    return before == scanner->found.text || before[-1] == '\n';
}

Scan scan_text(const char *text) {
    Scanner scanner = {.found = {.text = text, .opening = text}, .at = text};
    while (*scanner.at) {
        if (isspace((unsigned char)*scanner.at)) {
            if (*scanner.at == '\n' && *skip_blanks(scanner.at + 1) == '\n')
                scanner.comments = NULL;
            scanner.at++;
        } else if (skip_comment(scanner.at) != scanner.at) {
            if (!scanner.comments && starts_line(&scanner))
                scanner.comments = scanner.at;
            scanner.at = skip_comment(scanner.at);
        } else {
            if (*scanner.at == '#')
                take_directive(&scanner);
            else
                take_code(&scanner);
            scanner.comments = NULL;
        }
    }
    return scanner.found;
}
