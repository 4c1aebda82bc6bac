/* Descriptions as the library holds them. A class is a described struct, with offsets; a member is one of its
 * properties; a node is the type of a member or of an element. All live in their context's arena. */
#ifndef CRN_TYPES_CLASS_H
#define CRN_TYPES_CLASS_H

#include <cairn/extend.h>

#include "reflect/schema/schema.h"
#include "reflect/types/edges.h"
#include "reflect/types/leaves.h"
#include "reflect/types/table.h"

typedef struct crn_class crn_class;
typedef struct crn_member crn_member;

/* An integer in memory: `bits` of the `size` bytes, from `shift`. `bits` is 0 unless it is a bitfield. */
typedef struct crn_number {
    uint8_t size;
    uint8_t shift;
    uint8_t bits;
    bool is_signed;
} crn_number;

struct cairn_extent {
    size_t offset;
    crn_number number; /* its size is 0 unless the extent is a member */
    size_t constant;
    size_t (*computed)(const cairn_scope *scope);
    void *user;
    bool takes_user;
    bool described;  /* the member is a property too, so a load checks it where it would otherwise set it */
    bool shared;     /* more than one container depends on the member */
    bool is_loaders; /* the member is the length of an existing array, so no load writes it */
    const struct crn_node *named; /* the length is what this sequence needs for its table or enum */
    size_t *least_seen;           /* of a computed capacity: what the next load tries first */
};

struct cairn_tag {
    size_t offset;
    crn_number number;
    size_t count;
    int64_t *values;
    bool is_otherwise; /* the values are those of the arm's rivals, and any other selects it */
};

/* An enum, a set of flags, a symbol list or a table. The values of the last two are addresses. */
typedef struct crn_names {
    cairn_i_names_kind kind;
    const char *name;
    void (*function)(cairn_builder *builder);
    crn_buffer items;       /* crn_enum_name */
    crn_dictionary by_name; /* former names too */
    crn_map by_value;
    uint64_t extent; /* of an enum: one more than its highest value */
    crn_table table;
} crn_names;

/* What a value holds, directly or at any depth short of following a reference. */
typedef enum crn_trait {
    CRN_FOLLOWS = 1,         /* a ref */
    CRN_POINTS = 2,          /* a weak pointer */
    CRN_OWNS = 4,            /* something that a copy of its bytes would not copy, or a length to check */
    CRN_HAS_TARGET = 8,      /* something that a pointer could point at */
    CRN_HAS_REGION = 16,     /* a separate block that holds such a thing */
    CRN_HOLDS_EXISTING = 32, /* an existing array or a table's state */
    CRN_ANY_TRAIT = 63
} crn_trait;

/* A managed value or a choice, somewhere in a larger value. */
typedef struct crn_part {
    size_t offset;
    const cairn_lifetime *lifetime;
} crn_part;

typedef struct crn_node {
    cairn_i_form form; /* never the two LONG forms */
    crn_kind kind;
    unsigned traits;
    crn_number number; /* of a bool, an integer or a float */
    size_t size;
    crn_class *target; /* of a struct or a reference */
    struct crn_node *element;
    const crn_member *member; /* that it is part of; NULL for a whole object */
    crn_names *names;
    size_t count;       /* as in cairn_i_node */
    size_t fixed_count; /* the elements in an array that is inside its struct */
    cairn_grid_layout layout;
    const cairn_extent *width;
    const cairn_extent *height;
    const cairn_extent *capacity;
    const cairn_codec *codec;
    const cairn_adapter *adapter;
    const cairn_i_stb *stb;
    bool is_fallback; /* the entry that a map of stb_ds gives for a missing key, as a list of none or one */
    bool exists; /* its elements are there before a load, and none of it is among a struct's described bits */
    bool holds_bits; /* its names stand for the bits of its elements */
    uint32_t
        first_name;   /* the position or value that the first bit stands for, or the index of the first row */
    crn_number index; /* of the form CAIRN_I_FORM_INDEX */
    const uint8_t *blank; /* its baseline as an element or an arm */
    /* See managed.h. */
    bool is_managed;
    const cairn_lifetime *lifetime;
    const cairn_text_access *text;
    const cairn_container_access *container;
    const cairn_pointer_access *pointer;
    const crn_part *parts; /* by offset; of a class, or of an element that has a lifetime */
    size_t part_count;
    crn_span default_text; /* of a member that is a managed text */
    bool starts_empty;     /* a member that is a smart pointer or a container is so in its class's defaults */
    /* Set once it is in a closure. */
    uint32_t packed_size;
    uint32_t list_size;
    bool is_raw; /* its bytes are already those of a chunk's cell */
} crn_node;

struct crn_member {
    size_t offset;
    crn_node *node;
    bool is_arm;
    bool is_base; /* of a class with a lifetime, which may have several */
    bool when_takes_user;
    bool is_nested; /* named with a dot or an index */
    size_t alignment;
    crn_class *owner;
    crn_names *sentinels;
    cairn_property_options options; /* with `name` filled in */
};

typedef struct crn_skip {
    const char *name;
    size_t offset;
    size_t size;
    size_t alignment;
    size_t bits_size; /* when not 0, `bits` has the bytes of a bitfield */
    uint8_t bits[8];
} crn_skip;

typedef struct crn_migration_step {
    uint32_t version;
    bool (*migrate)(cairn_migration *migration, cairn_error *error);
    bool takes_user;
    void *user;
} crn_migration_step;

/* The classes behind dynamic values. */
typedef enum crn_builtin {
    CRN_NOT_BUILTIN,
    CRN_BUILTIN_VALUE,
    CRN_BUILTIN_LIST,
    CRN_BUILTIN_TABLE
} crn_builtin;

struct crn_class {
    size_t size;
    uint32_t member_count;
    uint32_t notable_count;
    crn_member *members;
    const crn_member **notable; /* the members that may have a trait */
    crn_leaves leaves;
    crn_edges edges;
    const uint8_t *defaults;
    const uint8_t *mask;         /* the described bits */
    size_t mask_start, mask_end; /* none is outside these; the first is a multiple of 8 */
    bool is_uniform;             /* it has no arms, vacant slots, existing arrays or baseline of its own */
    bool is_plain_block;         /* an object needs only `size` bytes from the usual allocator */
    bool has_arms;
    bool has_dependents; /* some property is the tag or the length of another */
    bool holds_existing; /* an existing array or a table's state, in itself or in what it embeds */
    bool reads_ahead;    /* some member must be loaded before others can be */
    uint16_t id;
    crn_class *base;
    cairn_type (*real_type)(const void *object); /* its own or its base's */
    const crn_member *trailing;
    cairn_type function;        /* NULL for a map's entry */
    cairn_type_options options; /* with `name` filled in */
    struct {
        bool init, construct, destruct, real_type, vacant, baseline, validate;
    } takes_user; /* see callbacks.h */
    void *user;
    size_t alignment;
    crn_node self;
    crn_builtin builtin;
    bool is_choice;
    crn_class *enclosing; /* of a class with no function, while that is being described */
    crn_buffer cleanups;  /* crn_cleanup, for its defaults and its blanks */
    const char *retired;
    crn_buffer member_list; /* behind `members` */
    crn_buffer skips;       /* crn_skip */
    crn_buffer subtypes;    /* crn_class * */
    crn_buffer migrations;  /* crn_migration_step */
    crn_generator *generators;
    uint32_t height; /* more than that of any class that it embeds; 0 until it is complete */
    bool registered;
    bool embedded;     /* in some class that the context knows */
    bool holds_target; /* some pointer could point at a part of it */
    bool targeted;     /* by some pointer or root that the context knows */
};

/* A NULL `target` is any class. */
static inline bool crn_is_a(const crn_class *type, const crn_class *target) {
    while (type && type != target)
        type = type->base;
    return type == target;
}

/* Whether a sequence's elements lie inside the value itself. */
static inline bool crn_is_inline(const crn_node *node) {
    return node->form >= CAIRN_I_FORM_ARRAY && node->form <= CAIRN_I_FORM_COUNTED;
}

/* The bits of a bitfield; `bits` is 0 for anything else. */
static inline crn_number crn_bitfield_of(const crn_node *node) {
    return node->form == CAIRN_I_FORM_INDEX ? node->index : node->number;
}

/* An arm that is a number or an index, and that its tag alone selects. */
static inline bool crn_is_tagged_number(const crn_member *member) {
    const crn_node *node = member->node;
    return member->options.tag && !member->options.when &&
           (node->number.size || node->form == CAIRN_I_FORM_INDEX);
}

/* Whether a sequence is saved by name against blank elements, and so has no defaults in a file. */
static inline bool crn_is_named_from_blank(const crn_node *node) {
    return node->kind == CRN_MAP && node->form != CAIRN_I_FORM_ENUM_ARRAY;
}

static inline bool crn_is_computed(const crn_node *node) {
    return (node->width && node->width->computed) || (node->height && node->height->computed);
}

static inline bool crn_is_stb_map(const crn_node *node) {
    return node->form == CAIRN_I_FORM_STB_MAP || node->form == CAIRN_I_FORM_STB_STRING_MAP;
}

/* Whether a list's elements are entries that go by a key, which comes first in each. */
static inline bool crn_is_keyed_list(const crn_node *node) {
    const crn_class *entry = node->container && node->container->stage ? node->element->target : NULL;
    return crn_is_stb_map(node) || (entry && !entry->function && entry->member_count == 2 &&
                                    strcmp(entry->members[0].options.name, "key") == 0);
}

#endif
