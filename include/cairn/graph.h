/* Working with a live graph: making, copying, comparing and freeing it, and naming its objects. */
#ifndef CAIRN_GRAPH_H
#define CAIRN_GRAPH_H

#include <cairn/root.h>

CAIRN_BEGIN_C

/* Fills `object` with its type's defaults. Its strings and arrays are new blocks that the game owns. What
 * it held before is not freed. */
CAIRN_API bool cairn_init(cairn_context *context, cairn_type type, void *object, cairn_error *error);

/* Allocates an object with its type's defaults, as a load would. The game owns it. */
CAIRN_API void *cairn_new(cairn_context *context, cairn_type type, cairn_error *error);

/* Gives `to` what a save of `from` and a load would give it. Roots pair up by position. The game owns the
 * copy, whose objects have no names yet. What `to` held before is not freed. The state in the game's
 * tables is not copied, and cairn_free of the copy in this context leaves it alone. */
CAIRN_API bool cairn_clone(cairn_context *context, cairn_root from, cairn_root to, cairn_error *error);

typedef enum cairn_comparison {
    CAIRN_EQUAL,
    CAIRN_DIFFERENT,
    CAIRN_INCOMPARABLE /* one of the graphs could not be saved */
} cairn_comparison;

/* Compares every described value and the shape of the references; floats by their bits. Roots pair up by
 * position. Unless the graphs are equal, `detail` has the first differing path or the error. */
CAIRN_API cairn_comparison cairn_compare(cairn_context *context, cairn_root first, cairn_root second,
                                         cairn_error *detail);

/* Frees and forgets all that `roots` reach and own, except mounted data. Pointer roots become NULL, and the
 * described members of in-place roots become zero. When it fails, nothing is freed. */
CAIRN_API bool cairn_free(cairn_context *context, cairn_root roots, cairn_error *error);

/* The context knows an object by its address. Call this when the game frees one itself: otherwise a new
 * object at that address takes over its serial and, if it has the same type, its name, its archetype and its
 * unknown data. */
CAIRN_API void cairn_forget(cairn_context *context, const void *object);

/* Forgets every object and all kept unknown data, as for a new game. Mounted data stays. */
CAIRN_API void cairn_forget_all(cairn_context *context);

#define CAIRN_NAME_SIZE 64

/* Gives an object a name to be saved under, in place of Type_serial; NULL takes it away. The name is copied.
 * Fails unless it is an identifier shorter than CAIRN_NAME_SIZE that does not end like a serial, in _12. */
CAIRN_API bool cairn_set_name(cairn_context *context, cairn_type type, const void *object, const char *name,
                              cairn_error *error);

/* Writes the name that an object is saved under, giving it a serial if it has none. */
CAIRN_API bool cairn_get_name(cairn_context *context, cairn_type type, const void *object,
                              char name[CAIRN_NAME_SIZE], cairn_error *error);

/* Searches the graph for the root or object called `name`, which must be a `type` unless that is NULL. The
 * result is the game's own object. */
CAIRN_API void *cairn_find(cairn_context *context, cairn_root roots, const char *name, cairn_type type,
                           cairn_error *error);

/* Names an object in a package that need not be loaded. It holds no pointer, so it may be copied, and it
 * stays right while its target is unloaded. All zero means no target. To follow one, restore `package` if it
 * is not loaded, then cairn_find `object` from that package's roots. */
typedef struct cairn_link {
    char package[CAIRN_NAME_SIZE];
    char object[CAIRN_NAME_SIZE];
} cairn_link;

/* Points `link` at an object that is, or will be, saved in `package`. */
CAIRN_API bool cairn_link_to(cairn_context *context, cairn_link *link, const char *package, cairn_type type,
                             const void *object, cairn_error *error);

/* Calls `found` with the path of each ref or weak pointer in the graph of `others` that points at or into
 * what `package` reaches: the pointers that would dangle if it were freed. The path lasts for the call. */
CAIRN_API bool cairn_list_incoming(cairn_context *context, cairn_root package, cairn_root others,
                                   void (*found)(void *user, const char *path), void *user,
                                   cairn_error *error);

/* Bytes of a struct that no property or skip accounts for. The texts last for the callback. */
typedef struct cairn_gap {
    const char *type;
    const char *after; /* the member before the gap; NULL at the start */
    size_t offset;
    size_t size; /* the bytes that it touches */
    size_t bits; /* fewer than those bytes have, when it shares one with a bitfield */
    /* The compiler would leave a gap of this size here. A small member could still hide in it. */
    bool may_be_padding;
} cairn_gap;

/* Looks for forgotten members in `type` and every type that it mentions. Fails, naming them, if there are
 * gaps that cannot be padding. `found`, which may be NULL, is told of every gap of either kind. */
CAIRN_API bool cairn_audit(cairn_context *context, cairn_type type,
                           void (*found)(void *user, const cairn_gap *gap), void *user, cairn_error *error);

CAIRN_END_C

#endif
