/* Reading and writing the game's memory as nodes describe it. */
#ifndef CRN_TYPES_ACCESS_H
#define CRN_TYPES_ACCESS_H

#include "reflect/schema/path_syntax.h"
#include "reflect/types/callbacks.h"
#include "reflect/types/context.h"
#include "reflect/types/indexing.h"

CRN_INLINE uint8_t *crn_load_pointer(const void *slot) {
    uint8_t *pointer;
    memcpy(&pointer, slot, sizeof pointer);
    return pointer;
}

CRN_INLINE void crn_store_pointer(void *slot, const void *pointer) {
    memcpy(slot, &pointer, sizeof pointer);
}

/* Saves and loads share the code that finds elements, and only loads write through what it finds. */
CRN_INLINE uint8_t *crn_writable(const void *pointer) {
    return crn_load_pointer(&pointer);
}

CRN_INLINE void *crn_pointer_of(uint64_t address) {
    const uintptr_t narrow = (uintptr_t)address;
    return crn_load_pointer(&narrow);
}

/* What a pointer of any form holds. */
CRN_INLINE const uint8_t *crn_pointer_target(const crn_node *node, const uint8_t *value) {
    return node->pointer ? node->pointer->target(value) : crn_load_pointer(value);
}

/* An unsigned integer of 1 to 8 bytes in the machine's order. */
uint64_t crn_load_any_native(const uint8_t *bytes, size_t size);
void crn_store_any_native(uint8_t *bytes, size_t size, uint64_t word);

/* The same, with no call for the usual sizes. */
CRN_INLINE uint64_t crn_load_native(const uint8_t *bytes, size_t size) {
    uint16_t two;
    uint32_t four;
    uint64_t eight;
    if (size == sizeof four)
        return memcpy(&four, bytes, sizeof four), four;
    if (size == sizeof eight)
        return memcpy(&eight, bytes, sizeof eight), eight;
    if (size == sizeof two)
        return memcpy(&two, bytes, sizeof two), two;
    return size == 1 ? bytes[0] : crn_load_any_native(bytes, size);
}

CRN_INLINE void crn_store_native(uint8_t *bytes, size_t size, uint64_t word) {
    if (size == sizeof(uint32_t))
        memcpy(bytes, &(uint32_t){(uint32_t)word}, sizeof(uint32_t));
    else if (size == sizeof word)
        memcpy(bytes, &word, sizeof word);
    else if (size == sizeof(uint16_t))
        memcpy(bytes, &(uint16_t){(uint16_t)word}, sizeof(uint16_t));
    else if (size == 1)
        bytes[0] = (uint8_t)word;
    else
        crn_store_any_native(bytes, size, word);
}

CRN_INLINE unsigned crn_number_bits(crn_number number) {
    return number.bits ? number.bits : 8U * number.size;
}

CRN_INLINE uint64_t crn_number_mask(crn_number number) {
    return UINT64_MAX >> ((64 - crn_number_bits(number)) & 63);
}

/* Integers are sign-extended, and floats are their bits. */
CRN_INLINE uint64_t crn_load_number(crn_number number, const uint8_t *value) {
    const uint64_t word = crn_load_native(value, number.size) >> number.shift;
    return number.is_signed ? (uint64_t)crn_sign_extend(word, crn_number_bits(number))
                            : word & crn_number_mask(number);
}

CRN_INLINE void crn_store_number(crn_number number, uint8_t *value, uint64_t word) {
    if (number.bits) {
        const uint64_t mask = crn_number_mask(number) << number.shift;
        word = (crn_load_native(value, number.size) & ~mask) | (word << number.shift & mask);
    }
    crn_store_native(value, number.size, word);
}

/* Whether the integer `word`, which is below zero if `negative`, fits. */
CRN_INLINE bool crn_number_holds(crn_number number, uint64_t word, bool negative) {
    if (number.is_signed)
        return negative == (word >> 63) && (uint64_t)crn_sign_extend(word, crn_number_bits(number)) == word;
    return !negative && word <= crn_number_mask(number);
}

/* One level of the way from an object down to a value: a struct at one of its members, or a sequence at one
 * of its elements. Frames live on the stack. */
typedef struct crn_frame {
    cairn_scope scope;
    cairn_scope base; /* the same for the baseline */
    struct crn_frame *up;
    const crn_member *member;
    const crn_node *sequence; /* NULL in a struct's frame */
    size_t index;
    size_t width; /* of a grid */
    uint32_t depth;
    bool has_chosen;         /* in a choice: an alternative has been filled */
    const cairn_scope *kept; /* a copy of `scope` that outlasts the frame, once one is needed */
} crn_frame;

CRN_INLINE crn_frame crn_struct_frame(crn_frame *up, const void *value, const void *base) {
    /* A baseline that is not part of its parent's has no parent of its own, so callbacks get the value's. */
    const bool inside = up && (!up->sequence || crn_is_inline(up->sequence));
    return (crn_frame){.scope = {value, up ? &up->scope : NULL},
                       .base = {base, inside ? &up->base
                                      : up   ? &up->scope
                                             : NULL},
                       .up = up,
                       .depth = up ? up->depth + 1 : 1};
}

CRN_INLINE crn_frame crn_sequence_frame(crn_frame *up, const crn_node *sequence, size_t width) {
    return (crn_frame){.scope = up->scope,
                       .base = up->base,
                       .up = up,
                       .sequence = sequence,
                       .width = width,
                       .depth = up->depth + 1};
}

/* The step that names element `index` of a sequence. */
crn_step crn_element_step(const crn_node *sequence, size_t index, size_t width);
/* The path from the object to where `frame` is, such as ".items[2].name". */
void crn_put_frame(crn_buffer *out, const crn_frame *frame);
/* Puts that path before the error's, and returns false. */
bool crn_fail_in_frame(const cairn_context *context, const crn_frame *frame, cairn_error *error);
bool crn_fail_too_deep(const cairn_context *context, cairn_error *error);

/* Whether the string at a struct's current member is a key that its map owns. */
static inline bool crn_is_map_key(const crn_frame *frame) {
    return frame->up && frame->up->sequence && frame->up->sequence->form == CAIRN_I_FORM_STB_STRING_MAP &&
           !frame->sequence && frame->member->offset == 0;
}

/* A load counts the collisions of stb_ds's hash only in a map with more keys than this. */
#define CRN_KEYS_THAT_COST_NOTHING 64

static inline size_t crn_stb_hash_of(const crn_node *map, uint8_t *entry) {
    if (map->form == CAIRN_I_FORM_STB_MAP)
        return map->stb->hash_bytes(entry, map->count, 0);
    return crn_load_pointer(entry) ? map->stb->hash_string((char *)crn_load_pointer(entry), 0) : 0;
}

/* Whether a union's arm is the one in use. */
bool crn_arm_is_active(const crn_member *member, const cairn_scope *scope);

/* Whether a member has a value: not another arm, nor one that a vacant slot lacks. */
static inline bool crn_member_exists(const crn_member *member, const cairn_scope *scope, bool vacant) {
    return (!vacant || member->options.when_vacant) && (!member->is_arm || crn_arm_is_active(member, scope));
}

static inline bool crn_is_vacant(const crn_class *type, const void *value) {
    return type->options.vacant && crn_call_vacant(type, value);
}

/* A negative member gives a huge length. */
uint64_t crn_extent_value(const cairn_extent *extent, const cairn_scope *scope);

/* The serial in an object's id member, or 0 if it has none that can be one. */
static inline uint32_t crn_own_serial(const crn_class *type, const void *object) {
    const uint64_t id =
        type->options.id ? crn_extent_value(type->options.id, &(cairn_scope){object, NULL}) : 0;
    return id <= CRN_LARGEST_SERIAL ? (uint32_t)id : 0;
}

/* The elements of a sequence. Anything but a grid or tiles is one row. */
typedef struct crn_view {
    const crn_node *node;
    uint8_t *first;  /* when the elements are in one block */
    uint8_t *handle; /* otherwise: the row pointers, or the adapter's container */
    size_t count;
    size_t width;
    size_t height;
    size_t stride;
    bool is_null;
    bool is_listed; /* `handle` has the address of each element; see omissions.h */
} crn_view;

/* Fails when the game's own lengths make no sense. */
bool crn_view_of(const cairn_context *context, const crn_node *node, const uint8_t *value,
                 const cairn_scope *scope, crn_view *view, cairn_error *error);

/* For a grid with row pointers, before its cells are read. */
bool crn_check_rows(const crn_view *view, cairn_error *error);

uint8_t *crn_view_find(const crn_view *view, size_t index);

CRN_INLINE uint8_t *crn_view_at(const crn_view *view, size_t index) {
    return view->first ? view->first + index * view->stride : crn_view_find(view, index);
}

/* How many elements in a row are next to each other in memory. */
static inline size_t crn_view_run(const crn_view *view) {
    return view->first ? view->count : view->node->form == CAIRN_I_FORM_GRID ? view->width : 1;
}

/* Copies the described bits of a value, or of a struct, and leaves skipped members and padding alone. */
void crn_copy_described(const crn_node *node, uint8_t *to, const uint8_t *from);
void crn_copy_described_struct(const crn_class *type, uint8_t *to, const uint8_t *from);
void crn_swap_described(const crn_class *type, uint8_t *first, uint8_t *second);
void crn_swap_values(const crn_node *node, uint8_t *first, uint8_t *second);

bool crn_is_zero(const uint8_t *bytes, size_t size);

/* The object that a dynamic value refers to, with its type, or NULL. */
const void *crn_value_target(const cairn_value *value);
/* For a dynamic value that has a target. */
cairn_type crn_type_of_target(const cairn_context *context, const cairn_value *value);

#endif
