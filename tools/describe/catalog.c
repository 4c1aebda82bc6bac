#include "catalog.h"

bool is_enum(const Type *type) {
    return type->cursor.kind == CXCursor_EnumDecl;
}

bool is_union(const Type *type) {
    return type->cursor.kind == CXCursor_UnionDecl;
}

bool is_complete(const Type *type) {
    return clang_isCursorDefinition(type->cursor);
}

static CXCursor definition_of(CXCursor cursor) {
    const CXCursor definition = clang_getCursorDefinition(cursor);
    return clang_Cursor_isNull(definition) ? clang_getCanonicalCursor(cursor) : definition;
}

static Type *type_at(const Catalog *catalog, CXCursor declaration) {
    const CXCursor cursor = definition_of(declaration);
    const unsigned hash = clang_hashCursor(cursor);
    EACH (Type *, type, catalog->types) {
        if ((*type)->hash == hash && clang_equalCursors((*type)->cursor, cursor))
            return *type;
    }
    return NULL;
}

Type *type_of(const Catalog *catalog, CXType type) {
    if (kind_of(type) != CXType_Record && kind_of(type) != CXType_Enum)
        return NULL;
    return type_at(catalog, clang_getTypeDeclaration(clang_getCanonicalType(type)));
}

CXCursor find_ordinary(Catalog *catalog, const char *name) {
    const ptrdiff_t index = shgeti(catalog->ordinary, name);
    return index < 0 ? clang_getNullCursor() : catalog->ordinary[index].value;
}

/* Returns whether the name is new. A later declaration may complete an array's type, so it wins. */
static bool add_ordinary(Catalog *catalog, CXCursor cursor) {
    const char *name = name_of(cursor);
    const bool is_new = find_ordinary(catalog, name).kind != cursor.kind;
    shput(catalog->ordinary, name, cursor);
    return is_new;
}

static void add_declarations(Catalog *catalog, CXCursor parent);

static void add_type(Catalog *catalog, CXCursor cursor) {
    const bool is_defined_later = !clang_equalCursors(definition_of(cursor), cursor);
    if (is_defined_later || type_at(catalog, cursor))
        return;
    add_declarations(catalog, cursor);
    Type *type = allocate(sizeof *type);
    *type = (Type){.cursor = cursor, .hash = clang_hashCursor(cursor), .tag = name_of(cursor)};
    arrput(catalog->types, type);
}

static void add_declarations(Catalog *catalog, CXCursor parent) {
    CXCursor *children = children_of(parent);
    EACH (CXCursor, child, children) {
        switch (child->kind) {
        case CXCursor_StructDecl:
        case CXCursor_UnionDecl:
        case CXCursor_EnumDecl:
            add_type(catalog, *child);
            break;
        case CXCursor_FunctionDecl:
        case CXCursor_VarDecl:
            if (add_ordinary(catalog, *child))
                arrput(catalog->addressable, *child);
            break;
        case CXCursor_EnumConstantDecl:
        case CXCursor_MacroDefinition:
            if (add_ordinary(catalog, *child) && !clang_Cursor_isMacroFunctionLike(*child))
                arrput(catalog->constants, *child);
            break;
        case CXCursor_TypedefDecl:
            add_ordinary(catalog, *child);
            break;
        default:
            break;
        }
    }
}

/* NULL unless the cursor is a typedef that can stand for a struct, union or enum. */
static Type *type_behind(const Catalog *catalog, CXCursor cursor) {
    if (cursor.kind != CXCursor_TypedefDecl)
        return NULL;
    const CXType meant = clang_getCanonicalType(clang_getTypedefDeclUnderlyingType(cursor));
    return clang_isConstQualifiedType(meant) ? NULL : type_of(catalog, meant);
}

static void name_by_typedefs(Catalog *catalog) {
    for (ptrdiff_t i = 0; i < shlen(catalog->ordinary); i++) {
        Type *type = type_behind(catalog, catalog->ordinary[i].value);
        if (type && (!type->name || equal(type->tag, catalog->ordinary[i].key)))
            type->name = catalog->ordinary[i].key;
    }
}

static void name_by_tag(Catalog *catalog, Type *type) {
    type->name = type->tag;
    if (is_enum(type))
        return;
    const char *keyword = is_union(type) ? "union" : "struct";
    type->meaning = format("%s %s", keyword, type->tag);
    const CXCursor rival = find_ordinary(catalog, type->tag);
    if (clang_Cursor_isNull(rival))
        return;
    type->name = format("%s_%s", keyword, type->tag);
    if (!type_behind(catalog, rival))
        type->saved_name = type->tag;
}

static void name_members(Catalog *catalog, const Type *owner, const char *prefix, const char *access);

/* `expression` has the type `given`, which may hold or point at a type with no name. */
static void name_by_use(Catalog *catalog, CXType given, const char *name, const char *expression) {
    while (is_array(given) || kind_of(given) == CXType_Pointer) {
        given = is_array(given) ? element_of(given) : target_of(given);
        expression = format("%s[0]", expression);
    }
    Type *type = type_of(catalog, given);
    if (!type || type->name)
        return;
    while (!clang_Cursor_isNull(find_ordinary(catalog, name)))
        name = format("%s_", name);
    shput(catalog->ordinary, name, type->cursor);
    type->name = name;
    type->is_unnamed = true;
    if (is_enum(type))
        return;
    type->meaning = format("__typeof__(%s)", expression);
    name_members(catalog, type, name, format("%s.", expression));
}

static void name_members(Catalog *catalog, const Type *owner, const char *prefix, const char *access) {
    CXCursor *fields = fields_of(owner->cursor);
    EACH (CXCursor, field, fields) {
        const char *name = name_of(*field);
        const CXType type = clang_getCursorType(*field);
        const Type *inner = type_of(catalog, type);
        if (*name)
            name_by_use(catalog, type, format("%s_%s", prefix, name), format("%s%s", access, name));
        else if (inner && !is_enum(inner))
            name_members(catalog, inner, prefix, access);
    }
}

static void name_the_unnamed(Catalog *catalog) {
    EACH (Type *, each, catalog->types) {
        const Type *type = *each;
        if (type->name && !type->is_unnamed && !is_enum(type) && is_complete(type))
            name_members(catalog, type, type->saved_name ? type->saved_name : type->name,
                         format("((%s *)0)->", type->meaning ? type->meaning : type->name));
    }
    for (ptrdiff_t i = 0; i < shlen(catalog->ordinary); i++) {
        const CXCursor cursor = catalog->ordinary[i].value;
        const char *name = catalog->ordinary[i].key;
        if (cursor.kind == CXCursor_VarDecl)
            name_by_use(catalog, clang_getCursorType(cursor), format("%s_type", name), name);
        else if (cursor.kind == CXCursor_TypedefDecl)
            name_by_use(catalog, clang_getCursorType(cursor), format("%s_item", name),
                        format("(*(%s *)0)", name));
    }
}

Catalog catalog_of(CXTranslationUnit unit) {
    Catalog catalog = {0};
    add_declarations(&catalog, clang_getTranslationUnitCursor(unit));
    name_by_typedefs(&catalog);
    EACH (Type *, type, catalog.types) {
        if (!(*type)->name && *(*type)->tag)
            name_by_tag(&catalog, *type);
    }
    name_the_unnamed(&catalog);
    return catalog;
}

static Type *find_type(Catalog *catalog, const char *name, bool (*is_wanted)(const Type *type)) {
    EACH (Type *, type, catalog->types) {
        if (is_wanted(*type) && (*type)->name && equal((*type)->name, name))
            return *type;
    }
    Type *aliased = type_behind(catalog, find_ordinary(catalog, name));
    if (aliased && is_wanted(aliased))
        return aliased;
    EACH (Type *, type, catalog->types) {
        if (is_wanted(*type) && equal((*type)->tag, name))
            return *type;
    }
    return NULL;
}

static bool is_record(const Type *type) {
    return !is_enum(type);
}

Type *find_record(Catalog *catalog, const char *name) {
    return find_type(catalog, name, is_record);
}

Type *find_enum(Catalog *catalog, const char *name) {
    return find_type(catalog, name, is_enum);
}

static bool stands_for_char(CXCursor cursor) {
    if (cursor.kind == CXCursor_MacroDefinition)
        return equal(body_of(cursor), "char");
    return cursor.kind == CXCursor_TypedefDecl && is_plain_char(clang_getCursorType(cursor));
}

const char *name_for_char(Catalog *catalog, CXType type, const char *words) {
    if (is_plain_char(type))
        return NULL;
    while (is_array(type) || kind_of(type) == CXType_Pointer)
        type = is_array(type) ? element_of(type) : target_of(type);
    if (!is_plain_char(type))
        return NULL;
    for (const char *at = format("%s %s", spelling_of(type), words); *at; at++) {
        const char *word = slice(at, end_of_word(at));
        if (*word && stands_for_char(find_ordinary(catalog, word)))
            return word;
        at += *word ? strlen(word) - 1 : 0;
    }
    return "char";
}
