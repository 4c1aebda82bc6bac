/* Classes that have a cairn_lifetime, and the managed values in them: see <cairn/extend.h>.
 *
 * A managed value has no described bits, so copying a struct's bits leaves it alone, and a load assigns to
 * it. Where the library needs a value of its own, such as a copy of what a load overwrites, it makes a
 * *stand-in*: bytes in which only the managed parts have been constructed. That needs nothing of the class
 * itself. */
#ifndef CRN_TYPES_MANAGED_H
#define CRN_TYPES_MANAGED_H

#include "reflect/types/callbacks.h"
#include "reflect/types/context.h"

/* A call to make when something that has been constructed is no longer wanted. */
typedef struct crn_cleanup {
    void (*run)(void *address); /* NULL once it has been run */
    void *address;
} crn_cleanup;

/* Runs a list of them, last first, and empties it. */
void crn_run_cleanups(crn_buffer *cleanups);

/* Completes the error of a callback that has failed, and returns false. */
bool crn_callback_failed(cairn_error *error);

/* A stand-in with zeroed bits. Each of its parts adds one cleanup, in order. */
uint8_t *crn_new_stand_in(crn_arena *arena, const crn_node *node, crn_buffer *cleanups, cairn_error *error);

/* The steps of describing a class that has a lifetime. The first gives it `parts`, and returns its defaults.
 */
uint8_t *crn_construct_defaults(cairn_context *context, crn_class *type, cairn_error *error);
bool crn_construct_blank(cairn_context *context, crn_node *node, cairn_error *error);
/* What is wrong with a member of any class, or NULL. */
const char *crn_fault_of_managed(const crn_member *member);
bool crn_check_subclasses(const crn_class *type, cairn_error *error);

/* Whether a load can set the parts of such an object aside. */
bool crn_check_swappable(const crn_class *type, cairn_error *error);

/* Where a base lies in a class, which is its own base at 0; CRN_ABSENT if it is none. */
size_t crn_base_offset(const crn_class *type, const crn_class *base);

/* What a smart pointer points at. */
typedef struct crn_pointee {
    const uint8_t *target;
    const uint8_t *object; /* that `target` is, or is a base of */
    const crn_class *type; /* of `object`; the pointer's own if the game cannot tell */
} crn_pointee;

static inline crn_pointee crn_pointee_at(const cairn_context *context, const crn_node *node,
                                         const uint8_t *target) {
    const crn_class *declared = node->target;
    const crn_class *real =
        target && declared->real_type ? crn_find_class(context, crn_call_real_type(declared, target)) : NULL;
    const size_t offset = real ? crn_base_offset(real, declared) : CRN_ABSENT;
    return offset == CRN_ABSENT ? (crn_pointee){target, target, declared}
                                : (crn_pointee){target, target - offset, real};
}

static inline crn_pointee crn_pointee_of(const cairn_context *context, const crn_node *node,
                                         const uint8_t *value) {
    return crn_pointee_at(context, node, node->pointer->target(value));
}

static inline crn_span crn_managed_text(const crn_node *node, const uint8_t *value) {
    size_t size = 0;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the node is a managed text */
    const char *text = node->text->read(value, &size);
    return (crn_span){(const uint8_t *)(size ? text : ""), size};
}

#endif
