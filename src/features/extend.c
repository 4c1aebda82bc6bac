/* <cairn/extend.h>, on the builder that the macros use. */
#include <cairn/extend.h>
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"
#include "features/features.h"

/* `game::Grid<int>` is Grid_int. */
static const char *class_name_of(const cairn_builder *builder, const char *spelled) {
    for (const char *at = spelled; *at && *at != '<'; at++)
        if (*at == ':')
            spelled = at + 1;
    char *name = crn_builder_keep(builder, NULL, strlen(spelled) + 1);
    if (!name)
        return "";
    size_t size = 0;
    bool is_parted = false;
    for (const char *at = spelled; *at; at++) {
        const char pair[] = {'_', *at};
        if (!crn_is_identifier((crn_span){(const uint8_t *)pair, sizeof pair})) {
            is_parted = size != 0;
            continue;
        }
        if (is_parted)
            name[size++] = '_';
        is_parted = false;
        name[size++] = *at;
    }
    return name;
}

static bool check_class_layout(const cairn_builder *builder, const cairn_class_layout *layout) {
    const cairn_lifetime *lifetime = layout->lifetime;
    const bool can_end = lifetime && (!lifetime->construct || lifetime->destroy) &&
                         (!lifetime->create || (lifetime->dispose && lifetime->create_shared));
    return (can_end && lifetime->alignment && (!layout->is_choice || lifetime->construct)) ||
           crn_fail(builder->error, CAIRN_ERROR_DESCRIPTION, "the lifetime of %s is not complete",
                    layout->name);
}

static void give_lifetime(cairn_builder *builder, const cairn_class_layout *layout) {
    if (builder->error->code != CAIRN_OK)
        return;
    crn_use_classes(builder);
    builder->type->self.lifetime = layout->lifetime;
    builder->type->is_choice = layout->is_choice;
    if (layout->has_hidden_pointer)
        cairn_i_skip(builder, "its virtual table", 0, sizeof(void *), _Alignof(void *));
}

void *cairn_begin_class(cairn_builder *builder, const cairn_class_layout *layout) {
    if (!check_class_layout(builder, layout))
        return NULL;
    void *instance = cairn_i_type(builder, class_name_of(builder, layout->name), layout->size,
                                  layout->lifetime->alignment);
    give_lifetime(builder, layout);
    return instance;
}

void cairn_set_class_options(cairn_builder *builder, const cairn_type_options *options) {
    if (options->defaults || options->init || options->construct || options->destruct || options->allocator ||
        options->vacant || options->baseline)
        crn_error_set(builder->error, CAIRN_ERROR_DESCRIPTION,
                      "%s has an option that is only for plain structs", builder->type->options.name);
    cairn_i_type_options(builder, options);
}

void cairn_add_property(cairn_builder *builder, const char *name, size_t offset, size_t alignment,
                        const cairn_property_options *options) {
    if (options->tag || options->when)
        crn_error_set(builder->error, CAIRN_ERROR_DESCRIPTION, "%s cannot be a union's arm; use a choice",
                      name);
    if (builder->error->code != CAIRN_OK)
        return;
    /* An alternative is named later. Until then its number serves, for the unnamed classes in it. */
    char number[24];
    (void)snprintf(number, sizeof number, "%zu", CRN_LENGTH(&builder->type->member_list, crn_member));
    if (builder->type->is_choice)
        name = number;
    else if (strpbrk(name, ":<"))
        name = class_name_of(builder, name);
    cairn_i_property(builder, name, offset, alignment, options);
}

static cairn_i_form builder_form_of(const cairn_value_layout *layout) {
    switch (layout->form) {
    case CAIRN_FORM_BOOL:
        return CAIRN_I_FORM_BOOL;
    case CAIRN_FORM_SIGNED:
        return layout->is_wide ? CAIRN_I_FORM_LONG : CAIRN_I_FORM_SIGNED;
    case CAIRN_FORM_UNSIGNED:
        return layout->is_wide ? CAIRN_I_FORM_UNSIGNED_LONG : CAIRN_I_FORM_UNSIGNED;
    case CAIRN_FORM_FLOAT:
        return CAIRN_I_FORM_FLOAT;
    case CAIRN_FORM_CHARACTERS:
        return CAIRN_I_FORM_TEXT;
    case CAIRN_FORM_C_STRING:
        return CAIRN_I_FORM_STRING;
    case CAIRN_FORM_LINK:
        return CAIRN_I_FORM_LINK;
    case CAIRN_FORM_CODEC:
        return CAIRN_I_FORM_CODEC;
    case CAIRN_FORM_STRUCT:
        return CAIRN_I_FORM_STRUCT;
    case CAIRN_FORM_OBSERVER:
        return layout->type ? CAIRN_I_FORM_WEAK : CAIRN_I_FORM_INNER;
    case CAIRN_FORM_KEY:
        return CAIRN_I_FORM_KEY;
    case CAIRN_FORM_ARRAY:
        return CAIRN_I_FORM_ARRAY;
    case CAIRN_FORM_TILES:
        return CAIRN_I_FORM_TILES;
    case CAIRN_FORM_CONTAINER:
        return CAIRN_I_FORM_CONTAINER;
    case CAIRN_FORM_TEXT:
        return CAIRN_I_FORM_MANAGED_TEXT;
    case CAIRN_FORM_POINTER:
        return CAIRN_I_FORM_SMART_POINTER;
    }
    return CAIRN_I_FORM_NONE;
}

static void give_callbacks(crn_node *node, const cairn_value_layout *layout) {
    node->lifetime = layout->lifetime;
    node->is_managed = layout->form >= CAIRN_FORM_CONTAINER;
    if (layout->form == CAIRN_FORM_CONTAINER) {
        node->container = layout->container;
    } else if (layout->form == CAIRN_FORM_TEXT) {
        node->text = layout->text;
        node->kind = CRN_STRING;
    } else if (layout->form == CAIRN_FORM_POINTER) {
        node->pointer = layout->pointer;
        node->kind =
            layout->pointer && (layout->pointer->adopt || layout->pointer->lend) ? CRN_REF : CRN_WEAK;
    }
}

void cairn_add_value(cairn_builder *builder, const cairn_value_layout *layout) {
    const cairn_i_form form = builder_form_of(layout);
    if (form == CAIRN_I_FORM_NONE)
        crn_error_set(builder->error, CAIRN_ERROR_DESCRIPTION, "%d is not a form of value",
                      (int)layout->form);
    if (layout->is_bitfield) {
        cairn_i_bits(builder, form, layout->names);
        return;
    }
    crn_use_classes(builder);
    if (layout->names && form == CAIRN_I_FORM_ARRAY)
        cairn_i_indexed_by(builder, layout->names, CAIRN_I_INDEXES_ELEMENTS, 0);
    cairn_i_add_node(builder, &(cairn_i_node){.form = form,
                                              .size = layout->size,
                                              .count = layout->count,
                                              .type = layout->type,
                                              .names = layout->names,
                                              .width = layout->width,
                                              .height = layout->height,
                                              .codec = layout->codec});
    if (builder->error->code == CAIRN_OK)
        give_callbacks(builder->last_node, layout);
}

void cairn_mark_base(cairn_builder *builder) {
    if (builder->error->code != CAIRN_OK)
        return;
    crn_member *member = crn_builder_member(builder);
    member->is_base = true;
    if (member->offset == 0 && !builder->type->base)
        cairn_i_base(builder);
}

void cairn_begin_unnamed(cairn_builder *builder, const cairn_class_layout *layout) {
    if (!check_class_layout(builder, layout))
        return;
    crn_begin_unnamed(builder, layout->name, layout->size, layout->lifetime->alignment);
    give_lifetime(builder, layout);
}

void cairn_end_unnamed(cairn_builder *builder) {
    cairn_i_end_entry(builder);
}

const cairn_extent *cairn_member_extent(cairn_builder *builder, size_t offset, size_t size, bool is_signed) {
    return cairn_i_extent(builder, offset, is_signed ? CAIRN_I_FORM_SIGNED : CAIRN_I_FORM_UNSIGNED, size, 0,
                          NULL);
}

void cairn_add_skip(cairn_builder *builder, const char *name, size_t offset, size_t size, size_t alignment) {
    cairn_i_skip(builder, name, offset, size, alignment);
}

void cairn_add_subtype(cairn_builder *builder, cairn_type type) {
    cairn_i_subtype(builder, type);
}

void cairn_add_retired(cairn_builder *builder, const char *names) {
    cairn_i_retire(builder, names);
}

void cairn_add_migration(cairn_builder *builder, uint32_t version,
                         bool (*migrate)(cairn_migration *migration, cairn_error *error)) {
    cairn_i_migration(builder, version, migrate);
}

void cairn_begin_enum(cairn_builder *builder, const char *name, bool is_flags) {
    cairn_i_names(builder, is_flags ? CAIRN_I_FLAG_NAMES : CAIRN_I_ENUM_NAMES, class_name_of(builder, name),
                  &(cairn_name_options){0});
}

void cairn_add_enum_name(cairn_builder *builder, const char *name, uint64_t value,
                         const cairn_name_options *options) {
    cairn_i_name(builder, name, value, options);
}

void cairn_define_table(cairn_builder *builder, const char *name, void (*list)(cairn_rows *rows),
                        const cairn_table_options *options) {
    cairn_i_table(builder, name);
    builder->names->table.list = list;
    cairn_i_table_options(builder, options);
}
