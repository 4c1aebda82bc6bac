/* Turning a game's description into classes. builder.c records what the macros say; describe.c runs the
 * blocks one after another, checks them, and works out what follows from them. */
#ifndef CRN_TYPES_DESCRIBE_H
#define CRN_TYPES_DESCRIBE_H

#include "reflect/types/table_nodes.h"

/* The class of a type, described together with all that it mentions if it is new. */
crn_class *crn_describe(cairn_context *context, cairn_type type, cairn_error *error);

/* Recomputes the traits, after a class has become a target. */
void crn_derive_traits(cairn_context *context);

/* Drops the classes and name lists from these positions on. */
void crn_undescribe(cairn_context *context, size_t first_class, size_t first_names);

struct cairn_builder {
    cairn_context *context;
    cairn_error *error; /* once it is set, every call does nothing */
    crn_class *type;
    crn_names *names;
    uint8_t *instance;
    crn_node **next_node;
    crn_node *last_node;
    /* The latest callbacks that were given with CAIRN_WITH_USER. No macro has room for more than these. */
    cairn_i_function with_user[8];
    size_t with_user_count;
    crn_qualifiers qualifiers;
};

/* A block of the context's, zeroed or with a copy of `bytes`; NULL once the builder has failed. */
void *crn_builder_keep(const cairn_builder *builder, const void *bytes, size_t size);
/* The enum, symbol list or table that `function` describes; NULL for NULL, or after a failure. */
crn_names *crn_builder_names(const cairn_builder *builder, void (*function)(cairn_builder *builder));

bool crn_builder_takes_user(const cairn_builder *builder, cairn_i_function callback);
#define CRN_TAKES_USER(builder, callback) crn_builder_takes_user(builder, (cairn_i_function)(callback))

void crn_builder_add_migration(cairn_builder *builder, uint32_t version,
                               bool (*migrate)(cairn_migration *migration, cairn_error *error));

/* The property that was added last. */
crn_member *crn_builder_member(const cairn_builder *builder);
/* Adds a struct of a new class, which is the builder's `type` until cairn_i_end_entry. */
void crn_begin_unnamed(cairn_builder *builder, const char *suffix, size_t size, size_t alignment);

/* A class that is still to be described, or the one that `function` already has. */
crn_class *crn_builder_class(cairn_builder *builder, cairn_type function);

#endif
