/* Fails to compile if a released function, struct or constant has changed. scripts/freeze writes the list. */
#include <cairn/cairn.h>
#include <cairn/extend.h>
#include <cairn/inspect.h>
#include <cairn/lua.h>

/* Sizes and offsets are recorded on a 64-bit system, and are the same on all. */
#define ON_64_BITS(condition) (sizeof(void *) != 8 || (condition))

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and members */
#define HAS_TYPE(lvalue, type) _Generic(&lvalue, __typeof__(type) * : true, default : false)
#define FUNCTION(name, type) _Static_assert(HAS_TYPE(name, type), #name " has another signature");
#define CONSTANT(name, value) _Static_assert(name == value, #name " has another value");
#define SIZE(T, size) _Static_assert(ON_64_BITS(sizeof(struct T) == size), #T " has another size");
#define MEMBER(T, name, offset, type) \
    _Static_assert(ON_64_BITS(offsetof(struct T, name) == offset), #T "." #name " has moved"); \
    _Static_assert(HAS_TYPE(((struct T *)0)->name, type), #T "." #name " has another type");
/* NOLINTEND(bugprone-macro-parentheses) */

#include "declarations.inc"
