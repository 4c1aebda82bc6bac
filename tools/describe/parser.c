#include "parser.h"

#include <stdio.h>

static const char *take_string(CXString string) {
    const char *text = clang_getCString(string);
    const char *kept = format("%s", text ? text : "");
    clang_disposeString(string);
    return kept;
}

CXTranslationUnit parse(Parser *parser, const char *path, const char *text, Reading reading) {
    /* The game's flags may be meant for another compiler, whose warnings are not clang's. */
    static const char *const own_flags[] = {"-Wno-error",
                                            "-Wno-unknown-warning-option",
                                            "-Qunused-arguments",
                                            "-ferror-limit=0",
                                            "-idirafter",
                                            BUILT_IN_FOLDER,
                                            "-xc"};
    const char **flags = NULL;
    EACH (const char *, flag, parser->flags)
        arrput(flags, *flag);
    for (size_t i = 0; i < sizeof own_flags / sizeof *own_flags; i++)
        arrput(flags, own_flags[i]);

    struct CXUnsavedFile *files = NULL;
    for (const BuiltInHeader *header = built_in_headers; header->name; header++) {
        const struct CXUnsavedFile file = {format(BUILT_IN_FOLDER "/%s", header->name),
                                           (const char *)header->bytes, (unsigned long)header->size};
        arrput(files, file);
    }
    if (text)
        arrput(files, ((struct CXUnsavedFile){path, text, (unsigned long)strlen(text)}));

    const unsigned options = reading == READ_DECLARATIONS ? CXTranslationUnit_SkipFunctionBodies |
                                                                CXTranslationUnit_DetailedPreprocessingRecord
                                                          : CXTranslationUnit_None;
    if (!parser->index)
        parser->index = clang_createIndex(0, 0);
    CXTranslationUnit unit = NULL;
    if (clang_parseTranslationUnit2(parser->index, path, flags, (int)arrlen(flags), files,
                                    (unsigned)arrlen(files), options, &unit) != CXError_Success) {
        (void)fprintf(stderr, "cairn-describe: libclang cannot read %s with the flags: %s\n",
                      short_path(path), joined(parser->flags, " "));
        return NULL;
    }
    arrput(parser->units, unit);
    return unit;
}

void close_parser(Parser *parser) {
    EACH (CXTranslationUnit, unit, parser->units)
        clang_disposeTranslationUnit(*unit);
    if (parser->index)
        clang_disposeIndex(parser->index);
}

static const char *place_at(CXSourceLocation location) {
    CXString file;
    unsigned line = 0;
    clang_getPresumedLocation(location, &file, &line, NULL);
    const char *path = take_string(file);
    return *path ? format("%s:%u", short_path(path), line) : "cairn-describe";
}

static unsigned line_in_main_file(CXTranslationUnit unit, CXSourceLocation location) {
    CXFile file = NULL;
    unsigned line = 0;
    clang_getExpansionLocation(location, &file, NULL, NULL, NULL);
    clang_getPresumedLocation(location, NULL, &line, NULL);
    CXFile main_file = clang_getFile(unit, take_string(clang_getTranslationUnitSpelling(unit)));
    return file && clang_File_isEqual(file, main_file) ? line : 0;
}

Diagnostic *errors_in(CXTranslationUnit unit) {
    Diagnostic *errors = NULL;
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        const enum CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(diagnostic);
        if (severity >= CXDiagnostic_Error) {
            const CXSourceLocation location = clang_getDiagnosticLocation(diagnostic);
            const Diagnostic error = {.text = take_string(clang_getDiagnosticSpelling(diagnostic)),
                                      .place = place_at(location),
                                      .line = line_in_main_file(unit, location),
                                      .is_fatal = severity == CXDiagnostic_Fatal};
            arrput(errors, error);
        }
        clang_disposeDiagnostic(diagnostic);
    }
    return errors;
}

static void add_file(CXFile file, CXSourceLocation *includers, unsigned depth, CXClientData data) {
    (void)includers;
    const char ***paths = data;
    const char *path = depth ? full_path(take_string(clang_getFileName(file))) : NULL;
    if (path && !is_listed(*paths, path))
        arrput(*paths, path);
}

const char **files_read(const Parser *parser) {
    const char **paths = NULL;
    EACH (CXTranslationUnit, unit, parser->units)
        clang_getInclusions(*unit, add_file, (void *)&paths);
    return paths;
}

static enum CXChildVisitResult add_child(CXCursor child, CXCursor parent, CXClientData data) {
    (void)parent;
    CXCursor **children = data;
    arrput(*children, child);
    return CXChildVisit_Continue;
}

CXCursor *children_of(CXCursor cursor) {
    CXCursor *children = NULL;
    clang_visitChildren(cursor, add_child, (void *)&children);
    return children;
}

static enum CXVisitorResult add_field(CXCursor field, CXClientData data) {
    CXCursor **fields = data;
    arrput(*fields, field);
    return CXVisit_Continue;
}

CXCursor *fields_of(CXCursor record) {
    CXCursor *fields = NULL;
    clang_Type_visitFields(clang_getCursorType(record), add_field, (void *)&fields);
    return fields;
}

const char *name_of(CXCursor cursor) {
    /* Later versions of libclang spell out where an unnamed thing is. */
    const char *name = take_string(clang_getCursorSpelling(cursor));
    return is_identifier(name) ? name : "";
}

const char *spelling_of(CXType type) {
    return take_string(clang_getTypeSpelling(type));
}

const char *place_of(CXCursor cursor) {
    return place_at(clang_getCursorLocation(cursor));
}

bool is_from_system(CXCursor cursor) {
    return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

const char *string_in(CXCursor variable) {
    CXEvalResult result = clang_Cursor_Evaluate(variable);
    if (!result)
        return NULL;
    const bool is_string = clang_EvalResult_getKind(result) == CXEval_StrLiteral;
    const char *text = is_string ? format("%s", clang_EvalResult_getAsStr(result)) : NULL;
    clang_EvalResult_dispose(result);
    return text;
}

bool unwrap(CXType *type) {
    if (type->kind == CXType_Elaborated)
        *type = clang_Type_getNamedType(*type);
    else if (type->kind == CXType_Typedef)
        *type = clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(*type));
    else if (type->kind != kind_of(*type))
        *type = clang_getCanonicalType(*type);
    else
        return false;
    return true;
}

static CXType unwrapped(CXType type) {
    while (unwrap(&type))
        ;
    return type;
}

CXType element_of(CXType array) {
    return clang_getArrayElementType(unwrapped(array));
}

CXType target_of(CXType pointer) {
    return clang_getPointeeType(unwrapped(pointer));
}

enum CXTypeKind kind_of(CXType type) {
    return clang_getCanonicalType(type).kind;
}

bool is_array(CXType type) {
    return kind_of(type) == CXType_ConstantArray || kind_of(type) == CXType_IncompleteArray;
}

bool is_plain_char(CXType type) {
    return kind_of(type) == CXType_Char_S || kind_of(type) == CXType_Char_U;
}

bool is_integer(CXType type) {
    const enum CXTypeKind kind = kind_of(type);
    return kind >= CXType_Bool && kind <= CXType_LongLong && kind != CXType_UInt128;
}

bool is_function(CXType type) {
    return kind_of(type) == CXType_FunctionProto || kind_of(type) == CXType_FunctionNoProto;
}

const char *exact_key(CXType type) {
    return spelling_of(clang_getCanonicalType(type));
}

const char *loose_key(CXType type) {
    const char *key = exact_key(type);
    return starts_with(key, "const ") ? key + strlen("const ") : key;
}

static const char *text_between(CXCursor cursor, CXSourceLocation from, CXSourceLocation to) {
    CXFile file = NULL;
    CXFile last_file = NULL;
    unsigned start = 0;
    unsigned end = 0;
    clang_getExpansionLocation(from, &file, NULL, NULL, &start);
    clang_getExpansionLocation(to, &last_file, NULL, NULL, &end);
    if (!file || !clang_File_isEqual(file, last_file) || end < start)
        return "";
    const char *text = clang_getFileContents(clang_Cursor_getTranslationUnit(cursor), file, NULL);
    return text ? trimmed(text + start, text + end) : "";
}

const char *text_before_name(CXCursor declaration) {
    return text_between(declaration, clang_getRangeStart(clang_getCursorExtent(declaration)),
                        clang_getCursorLocation(declaration));
}

const char *body_of(CXCursor macro) {
    const CXSourceRange extent = clang_getCursorExtent(macro);
    const char *body =
        end_of_word(text_between(macro, clang_getRangeStart(extent), clang_getRangeEnd(extent)));
    return trimmed(body, body + strlen(body));
}
