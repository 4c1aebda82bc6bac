/* Roots: the named places where a graph starts. */
#ifndef CAIRN_ROOT_H
#define CAIRN_ROOT_H

#include <cairn/context.h>
#include <cairn/detail/mistakes.h>

CAIRN_BEGIN_C

typedef enum cairn_root_mode {
    CAIRN_ROOT_IS_POINTER,  /* `address` is that of a pointer, which a load sets to a new object */
    CAIRN_ROOT_IS_IN_PLACE, /* `address` is that of the struct itself, which a load overwrites */
    CAIRN_ROOT_IS_GROUP     /* `address` is that of `count` more roots */
} cairn_root_mode;

/* Passed by value. It borrows its names and its address. */
typedef struct cairn_root {
    const char *name;
    cairn_type type;
    void *address;
    size_t count;
    cairn_root_mode mode;
    /* The name is a C expression whose last identifier counts. A lone root named this way also loads a file's
     * lone root of another name, so the variable that loads need not be called as the one that saved. */
    bool name_is_implied;
    const char *was; /* see cairn_root_was */
    uintptr_t reserved[2];
} cairn_root;

static inline cairn_root cairn_root_of(const char *name, cairn_type type, const void *address,
                                       cairn_root_mode mode, bool name_is_implied) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): saves take const data, loads do not, and both take roots */
    const cairn_root root = {name, type, (void *)(uintptr_t)address, 0, mode, name_is_implied, NULL, {0, 0}};
    return root;
}

/* A root that also loads from its former names, which are separated by spaces. Give it a literal: storage
 * does not copy the text. */
static inline cairn_root cairn_root_was(cairn_root root, const char *former_names) {
    root.was = former_names;
    return root;
}

/* Several roots as one. Groups may hold groups. */
static inline cairn_root cairn_roots(const cairn_root *roots, size_t count) {
    cairn_root group = cairn_root_of(NULL, NULL, roots, CAIRN_ROOT_IS_GROUP, false);
    group.count = count;
    return group;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are type names */
#define CAIRN_TYPE_OF(T) cairn_type_of_##T

/* Declares a type or a global that another source file describes. */
#define CAIRN_DECLARE(T) CAIRN_EXTERN void cairn_type_of_##T(cairn_builder *cairn_b)
#define CAIRN_DECLARE_GLOBAL(variable) CAIRN_EXTERN cairn_root cairn_global_##variable(void)

#define CAIRN_I_ADDRESS_OF_POINTER(T, pointer) (CAIRN_I_CHECK_POINTER_ROOT(T, pointer), &(pointer))
#ifdef __cplusplus
#define CAIRN_I_ADDRESS_OF(T, object) \
    (CAIRN_I_CHECK_IN_PLACE_ROOT(T, object), static_cast<const T *>(&(object)))
#else
#define CAIRN_I_ADDRESS_OF(T, object) (CAIRN_I_CHECK_IN_PLACE_ROOT(T, object), &(object))
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

/* `pointer` is a variable or member of type `T *`, which must outlive the root. Files know the root by that
 * variable's or member's name; the NAMED forms give one that survives renaming it. */
#define CAIRN_ROOT(T, pointer) \
    cairn_root_of(#pointer, cairn_type_of_##T, CAIRN_I_ADDRESS_OF_POINTER(T, pointer), \
                  CAIRN_ROOT_IS_POINTER, true)
#define CAIRN_NAMED_ROOT(name, T, pointer) \
    cairn_root_of(name, cairn_type_of_##T, CAIRN_I_ADDRESS_OF_POINTER(T, pointer), CAIRN_ROOT_IS_POINTER, \
                  false)

/* `object` is a variable or member of type `T`. */
#define CAIRN_IN_PLACE(T, object) \
    cairn_root_of(#object, cairn_type_of_##T, CAIRN_I_ADDRESS_OF(T, object), CAIRN_ROOT_IS_IN_PLACE, true)
#define CAIRN_NAMED_IN_PLACE(name, T, object) \
    cairn_root_of(name, cairn_type_of_##T, CAIRN_I_ADDRESS_OF(T, object), CAIRN_ROOT_IS_IN_PLACE, false)

/* A variable described by CAIRN_GLOBAL. */
#define CAIRN_GLOBAL_ROOT(variable) cairn_global_##variable()

/* CAIRN_ROOTS(a, b, c) groups roots until the end of the enclosing block. In C++, use cairn_roots. */
#define CAIRN_ROOTS(...) \
    cairn_roots((const cairn_root[]){__VA_ARGS__}, \
                sizeof((const cairn_root[]){__VA_ARGS__}) / sizeof(cairn_root))

CAIRN_END_C

#endif
