/* The functions behind the description macros. */
#include "base/error.h"
#include "base/text.h"
#include "reflect/types/access.h"
#include "reflect/types/describe.h"
#include "reflect/types/names.h"

static bool failed(const cairn_builder *builder) {
    return builder->error->code != CAIRN_OK;
}

static void *or_out_of_memory(const cairn_builder *builder, void *block) {
    if (!block)
        (void)crn_fail_memory(builder->error);
    return block;
}

static void *keep_bytes(const cairn_builder *builder, const void *bytes, size_t size) {
    void *copy = failed(builder)
                     ? NULL
                     : or_out_of_memory(builder, crn_arena_array(&builder->context->arena, 1, size));
    return copy && bytes ? memcpy(copy, bytes, size) : copy;
}

static char *keep_text(const cairn_builder *builder, const char *text) {
    return text ? keep_bytes(builder, text, strlen(text) + 1) : NULL;
}

static void append(const cairn_builder *builder, crn_buffer *list, const void *item, size_t size) {
    if (failed(builder))
        return;
    list->failed = false;
    crn_put(list, item, size);
    if (list->failed)
        (void)crn_fail_memory(builder->error);
}

static void remember(const cairn_builder *builder, cairn_type function, size_t index) {
    if (function && !failed(builder) &&
        !crn_map_put(&builder->context->by_function, (uintptr_t)function, index))
        (void)crn_fail_memory(builder->error);
}

crn_class *crn_builder_class(cairn_builder *builder, cairn_type function) {
    cairn_context *context = builder->context;
    crn_class *type = function ? crn_find_class(context, function) : NULL;
    if (type)
        return type;
    const size_t id = crn_class_count(context);
    if (id == CRN_MOST_CLASSES)
        crn_error_set(builder->error, CAIRN_ERROR_LIMIT, "a context holds at most %d types",
                      CRN_MOST_CLASSES);
    type = keep_bytes(builder, NULL, sizeof *type);
    if (!type)
        return NULL;
    const crn_buffer empty = {.allocator = &context->host.allocator};
    *type = (crn_class){.id = (uint16_t)id,
                        .function = function,
                        .user = context->host.user,
                        .member_list = empty,
                        .skips = empty,
                        .cleanups = empty,
                        .subtypes = empty,
                        .migrations = empty};
    append(builder, &context->classes, &type, sizeof type);
    remember(builder, function, id);
    return failed(builder) ? NULL : type;
}

static crn_names *names_of(const cairn_builder *builder, void (*function)(cairn_builder *builder)) {
    cairn_context *context = builder->context;
    const size_t known = function ? crn_map_get(&context->by_function, (uintptr_t)function) : CRN_ABSENT;
    if (known != CRN_ABSENT)
        return CRN_ITEMS(&context->names, crn_names *)[known];
    crn_names *names = function ? keep_bytes(builder, NULL, sizeof *names) : NULL;
    if (!names)
        return NULL;
    crn_names_init(names, &context->host.allocator);
    names->function = function;
    append(builder, &context->names, &names, sizeof names);
    remember(builder, function, CRN_LENGTH(&context->names, crn_names *) - 1);
    cairn_builder inner = {.context = context, .error = builder->error, .names = names};
    function(&inner);
    return !failed(builder) && crn_names_index(names, builder->error) ? names : NULL;
}

void cairn_i_names(cairn_builder *builder, cairn_i_names_kind kind, const char *name,
                   const cairn_name_options *options) {
    builder->names->kind = kind;
    builder->names->name = keep_text(builder, options->name ? options->name : name);
}

void cairn_i_name(cairn_builder *builder, const char *name, uint64_t value,
                  const cairn_name_options *options) {
    /* `name` is all the macro's arguments as text. */
    char *text = keep_text(builder, options->name ? options->name : name + strspn(name, "& "));
    if (text && !options->name)
        text[strcspn(text, ",")] = '\0';
    const crn_enum_name item = {text, keep_text(builder, options->was), value};
    append(builder, &builder->names->items, &item, sizeof item);
}

void *crn_builder_keep(const cairn_builder *builder, const void *bytes, size_t size) {
    return keep_bytes(builder, bytes, size);
}

crn_names *crn_builder_names(const cairn_builder *builder, void (*function)(cairn_builder *builder)) {
    return names_of(builder, function);
}

void *cairn_i_type(cairn_builder *builder, const char *name, size_t size, size_t alignment) {
    builder->type->options.name = keep_text(builder, name);
    builder->type->size = size;
    builder->type->alignment = alignment;
    if (!failed(builder))
        builder->instance = or_out_of_memory(
            builder, crn_allocate_array(&builder->context->host.allocator, 1, size + alignment));
    /* The game's struct may be more strictly aligned than the allocator's blocks. */
    return builder->instance ? builder->instance + (0 - (uintptr_t)builder->instance) % alignment : NULL;
}

cairn_i_function cairn_i_with_user(cairn_builder *builder, cairn_i_function callback) {
    builder->with_user[builder->with_user_count++ % CRN_COUNT(builder->with_user)] = callback;
    return callback;
}

bool crn_builder_takes_user(const cairn_builder *builder, cairn_i_function callback) {
    for (size_t i = 0; callback && i < CRN_COUNT(builder->with_user); i++)
        if (builder->with_user[i] == callback)
            return true;
    return false;
}

static void note_which_take_user(const cairn_builder *builder, crn_class *type) {
    type->takes_user.init = CRN_TAKES_USER(builder, type->options.init);
    type->takes_user.construct = CRN_TAKES_USER(builder, type->options.construct);
    type->takes_user.destruct = CRN_TAKES_USER(builder, type->options.destruct);
    type->takes_user.real_type = CRN_TAKES_USER(builder, type->options.real_type);
    type->takes_user.vacant = CRN_TAKES_USER(builder, type->options.vacant);
    type->takes_user.baseline = CRN_TAKES_USER(builder, type->options.baseline);
    type->takes_user.validate = CRN_TAKES_USER(builder, type->options.validate);
}

void cairn_i_set_type_options(cairn_builder *builder, const void *options) {
    cairn_type_options *kept = &builder->type->options;
    const char *name = kept->name;
    memcpy(kept, options, sizeof *kept);
    note_which_take_user(builder, builder->type);
    kept->name = kept->name ? keep_text(builder, kept->name) : name;
    kept->was = keep_text(builder, kept->was);
    if (kept->defaults)
        kept->defaults = keep_bytes(builder, kept->defaults, builder->type->size);
}

static crn_member *last_member(const crn_class *type) {
    return CRN_ITEMS(&type->member_list, crn_member) + CRN_LENGTH(&type->member_list, crn_member) - 1;
}

crn_member *crn_builder_member(const cairn_builder *builder) {
    return last_member(builder->type);
}

void cairn_i_property(cairn_builder *builder, const char *name, size_t offset, size_t alignment,
                      const cairn_property_options *options) {
    crn_member member = {
        .offset = offset, .alignment = alignment, .owner = builder->type, .options = *options};
    char *text = keep_text(builder, options->name ? options->name : name);
    for (char *letter = text; letter && !options->name && *letter; letter++)
        if (*letter == '.')
            *letter = '_';
    member.options.name = text;
    member.options.was = keep_text(builder, options->was);
    member.is_nested = strpbrk(name, ".[") != NULL;
    member.when_takes_user = CRN_TAKES_USER(builder, options->when);
    member.is_arm = options->tag || options->when;
    member.sentinels = names_of(builder, options->sentinels);
    append(builder, &builder->type->member_list, &member, sizeof member);
    if (!failed(builder))
        builder->next_node = &last_member(builder->type)->node;
}

static bool is_signed_form(cairn_i_form form) {
    return form == CAIRN_I_FORM_SIGNED || form == CAIRN_I_FORM_LONG;
}

static crn_kind integer_kind(bool is_signed, size_t size) {
    return (crn_kind)((is_signed ? CRN_I8 : CRN_U8) + crn_highest_bit(size * 2 - 1));
}

/* What a file calls an integer must not depend on the platform. The C types of `long` and of an enum do. */
static void make_integer(crn_node *node, size_t size, bool wide) {
    const bool is_long = node->form == CAIRN_I_FORM_LONG || node->form == CAIRN_I_FORM_UNSIGNED_LONG;
    node->number.is_signed = is_signed_form(node->form);
    if (node->names && node->names->kind == CAIRN_I_FLAG_NAMES)
        node->number.is_signed = false;
    else if (node->names && !crn_is_table(node->names) && node->size == 4 && !node->number.bits && !is_long)
        node->number.is_signed = true;
    node->form = node->number.is_signed ? CAIRN_I_FORM_SIGNED : CAIRN_I_FORM_UNSIGNED;
    node->kind = integer_kind(node->number.is_signed, is_long || wide ? 8 : size);
}

static crn_kind kind_of(const crn_node *node) {
    static const crn_kind coded_kinds[] = {CRN_STRING, CRN_BYTES, CRN_I64, CRN_F64};
    switch (node->form) {
    case CAIRN_I_FORM_BOOL:
        return CRN_BOOL;
    case CAIRN_I_FORM_FLOAT:
        return node->size == 4 ? CRN_F32 : CRN_F64;
    case CAIRN_I_FORM_STRING:
    case CAIRN_I_FORM_TEXT:
        return CRN_STRING;
    case CAIRN_I_FORM_BYTES:
        return CRN_BYTES;
    case CAIRN_I_FORM_STRUCT:
        return CRN_STRUCT;
    case CAIRN_I_FORM_REF:
        return CRN_REF;
    case CAIRN_I_FORM_WEAK:
    case CAIRN_I_FORM_INNER:
        return CRN_WEAK;
    case CAIRN_I_FORM_KEY:
    case CAIRN_I_FORM_TYPE:
        return CRN_KEY;
    case CAIRN_I_FORM_LINK:
        return CRN_LINK;
    case CAIRN_I_FORM_DYNAMIC:
        return CRN_DYNAMIC;
    case CAIRN_I_FORM_CODEC:
        return node->codec ? coded_kinds[node->codec->kind % CRN_COUNT(coded_kinds)] : CRN_BYTES;
    case CAIRN_I_FORM_ARRAY:
        return CRN_ARRAY;
    case CAIRN_I_FORM_ENUM_ARRAY:
    case CAIRN_I_FORM_TABLE_STATE:
        return CRN_MAP;
    case CAIRN_I_FORM_TILES:
    case CAIRN_I_FORM_GRID:
        return CRN_GRID;
    default:
        return CRN_LIST;
    }
}

static crn_node *add_node(cairn_builder *builder, const cairn_i_node *given, crn_number number) {
    const crn_qualifiers qualifiers = builder->qualifiers;
    builder->qualifiers = (crn_qualifiers){0};
    crn_node *node = keep_bytes(builder, NULL, sizeof *node);
    if (!node)
        return NULL;
    *node = (crn_node){.form = given->form,
                       .number = number,
                       .size = given->size,
                       .count = given->count,
                       .layout = given->layout,
                       .width = given->width,
                       .height = given->height,
                       .codec = given->codec,
                       .adapter = given->adapter};
    node->target = given->type ? crn_builder_class(builder, given->type) : NULL;
    node->names = names_of(builder, qualifiers.names ? qualifiers.names : given->names);
    node->stb = given->stb ? keep_bytes(builder, given->stb, sizeof *given->stb) : NULL;
    if (failed(builder))
        return NULL;
    if (given->form >= CAIRN_I_FORM_SIGNED && given->form <= CAIRN_I_FORM_UNSIGNED_LONG)
        make_integer(node, number.bits ? (number.bits + 7U) / 8 : given->size,
                     last_member(builder->type)->options.wide);
    else
        node->kind = kind_of(node);
    crn_qualify_node(node, &qualifiers);
    *builder->next_node = builder->last_node = node;
    builder->next_node = &node->element;
    return node;
}

void cairn_i_add_node(cairn_builder *builder, const cairn_i_node *node) {
    const bool is_number = node->form <= CAIRN_I_FORM_FLOAT;
    crn_node *added = add_node(builder, node, (crn_number){.size = (uint8_t)(is_number ? node->size : 0)});
    if (added && added->holds_bits && node->form == CAIRN_I_FORM_BITSET) {
        add_node(builder, &(cairn_i_node){.form = CAIRN_I_FORM_UNSIGNED, .size = 1}, (crn_number){.size = 1});
    } else if (added && added->form == CAIRN_I_FORM_BITSET) {
        /* In a file it is a list of the flags that are set. */
        add_node(builder, &(cairn_i_node){.form = CAIRN_I_FORM_SIGNED, .size = 4, .names = node->names},
                 (crn_number){.size = 4});
    }
}

/* Finds the bits that the macro set in the instance, and clears them. */
static crn_number locate_number(const cairn_builder *builder, cairn_i_form form, size_t *offset) {
    uint8_t *instance = builder->instance + (0 - (uintptr_t)builder->instance) % builder->type->alignment;
    size_t end = builder->type->size;
    for (*offset = 0; *offset < end && !instance[*offset];)
        ++*offset;
    while (end > *offset && !instance[end - 1])
        end--;
    crn_number number = {.size = (uint8_t)(end - *offset), .is_signed = is_signed_form(form)};
    if (end == *offset || end - *offset > 8) {
        crn_error_set(builder->error, CAIRN_ERROR_DESCRIPTION, "a bitfield must lie within 8 bytes");
    } else {
        const uint64_t ones = crn_load_native(instance + *offset, number.size);
        number.shift = (uint8_t)crn_lowest_bit(ones);
        number.bits = (uint8_t)(crn_highest_bit(ones) + 1 - number.shift);
    }
    memset(instance + *offset, 0, end - *offset);
    return number;
}

void cairn_i_bits(cairn_builder *builder, cairn_i_form form, void (*names)(cairn_builder *builder)) {
    size_t offset;
    const crn_number number = locate_number(builder, form, &offset);
    if (add_node(builder, &(cairn_i_node){.form = form, .size = number.size, .names = names}, number))
        last_member(builder->type)->offset = offset;
}

const cairn_tag *cairn_i_tag(cairn_builder *builder, cairn_i_form form, const int64_t *values, size_t count) {
    cairn_tag tag = {.count = count, .values = keep_bytes(builder, values, count * sizeof *values)};
    tag.is_otherwise = count == 0;
    tag.number = locate_number(builder, form, &tag.offset);
    return keep_bytes(builder, &tag, sizeof tag);
}

const cairn_extent *cairn_i_extent(cairn_builder *builder, size_t offset, cairn_i_form form, size_t size,
                                   size_t constant, size_t (*computed)(const cairn_scope *scope)) {
    const cairn_extent extent = {.offset = offset,
                                 .number = {.size = (uint8_t)size, .is_signed = is_signed_form(form)},
                                 .constant = constant,
                                 .computed = computed,
                                 .user = builder->context->host.user,
                                 .takes_user = CRN_TAKES_USER(builder, computed)};
    return keep_bytes(builder, &extent, sizeof extent);
}

void crn_begin_unnamed(cairn_builder *builder, const char *suffix, size_t size, size_t alignment) {
    crn_class *entry = failed(builder) ? NULL : crn_builder_class(builder, NULL);
    crn_node *node =
        add_node(builder, &(cairn_i_node){.form = CAIRN_I_FORM_STRUCT, .size = size}, (crn_number){0});
    if (!entry || !node)
        return;
    const cairn_property_options *options = &last_member(builder->type)->options;
    crn_buffer name = {.allocator = &builder->context->host.allocator};
    crn_put_format(&name, "%s_%s_%s", builder->type->options.name, options->name, suffix);
    entry->options.name = keep_text(builder, crn_buffer_text(&name));
    if (name.failed)
        (void)crn_fail_memory(builder->error);
    crn_buffer_free(&name);
    entry->size = size;
    entry->alignment = alignment;
    node->target = entry;
    entry->enclosing = builder->type;
    builder->type = entry;
}

void cairn_i_begin_entry(cairn_builder *builder, size_t size, size_t alignment) {
    crn_begin_unnamed(builder, "entry", size, alignment);
}

void cairn_i_end_entry(cairn_builder *builder) {
    if (failed(builder))
        return;
    /* The map's options are meant for what it holds. */
    const crn_member *map = last_member(builder->type->enclosing);
    for (size_t i = 0; i < CRN_LENGTH(&builder->type->member_list, crn_member); i++) {
        crn_member *member = &CRN_ITEMS(&builder->type->member_list, crn_member)[i];
        member->options.strings = map->options.strings;
        member->options.allocator = map->options.allocator;
        member->options.required = map->options.required;
        member->sentinels = map->sentinels;
    }
    builder->type = builder->type->enclosing;
}

void cairn_i_skip(cairn_builder *builder, const char *name, size_t offset, size_t size, size_t alignment) {
    const crn_skip skip = {
        .name = keep_text(builder, name), .offset = offset, .size = size, .alignment = alignment};
    append(builder, &builder->type->skips, &skip, sizeof skip);
}

void cairn_i_skip_bits(cairn_builder *builder, const char *name, cairn_i_form form) {
    crn_skip skip = {.name = keep_text(builder, name)};
    const crn_number number = locate_number(builder, form, &skip.offset);
    skip.size = skip.bits_size = number.size;
    if (!failed(builder))
        crn_store_number(number, skip.bits, UINT64_MAX);
    append(builder, &builder->type->skips, &skip, sizeof skip);
}

void cairn_i_base(cairn_builder *builder) {
    if (!failed(builder))
        builder->type->base = builder->last_node->target;
}

void cairn_i_subtype(cairn_builder *builder, cairn_type type) {
    const crn_class *subtype = failed(builder) ? NULL : crn_builder_class(builder, type);
    append(builder, &builder->type->subtypes, &subtype, sizeof subtype);
}

void cairn_i_retire(cairn_builder *builder, const char *names) {
    crn_buffer all = {.allocator = &builder->context->host.allocator};
    crn_put_format(&all, "%s %s", builder->type->retired ? builder->type->retired : "", names);
    builder->type->retired = keep_text(builder, crn_buffer_text(&all));
    if (all.failed)
        (void)crn_fail_memory(builder->error);
    crn_buffer_free(&all);
}

void crn_builder_add_migration(cairn_builder *builder, uint32_t version,
                               bool (*migrate)(cairn_migration *migration, cairn_error *error)) {
    const crn_migration_step step = {version, migrate, CRN_TAKES_USER(builder, migrate),
                                     builder->context->host.user};
    append(builder, &builder->type->migrations, &step, sizeof step);
}
