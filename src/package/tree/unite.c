#include "package/tree/unite.h"

#include "package/tree/reshape.h"

static uint64_t bits_of_names(const crn_enum *names) {
    uint64_t bits = 0;
    for (uint32_t i = 0; i < names->count; i++)
        bits |= names->names[i].value;
    return bits;
}

/* Values that neither of two enums has. They are the lowest, so that they fit wherever the others do. */
typedef struct spare_values {
    const crn_enum *enums[2];
    uint64_t used_bits;
    uint64_t next_number;
} spare_values;

/* 0 if there is none. */
static uint64_t take_spare_bit(spare_values *spare) {
    const uint64_t bit = ~spare->used_bits & (spare->used_bits + 1);
    spare->used_bits |= bit;
    return bit;
}

static uint64_t take_spare_number(spare_values *spare) {
    while (crn_map_get(&spare->enums[0]->by_value, spare->next_number) != CRN_ABSENT ||
           crn_map_get(&spare->enums[1]->by_value, spare->next_number) != CRN_ABSENT)
        spare->next_number++;
    return spare->next_number++;
}

/* Two builds may have given the next number to different names. */
static bool unite_names(crn_schema *united, crn_enum *names, const crn_enum *source) {
    crn_enum_name *all = crn_schema_grow(united, names->names, names->count, source->count, sizeof *all);
    if (!all)
        return false;
    const uint64_t known_bits = bits_of_names(names);
    spare_values spare = {{names, source}, known_bits | bits_of_names(source), 0};
    uint32_t count = names->count;
    for (uint32_t i = 0; i < source->count; i++) {
        crn_enum_name name = source->names[i];
        if (crn_enum_counterpart(source, i, names) != CRN_NONE)
            continue;
        if (names->is_flags && name.value & known_bits) {
            /* A union of several flags says nothing that they do not. */
            const bool is_single_bit = (name.value & (name.value - 1)) == 0;
            name.value = is_single_bit ? take_spare_bit(&spare) : 0;
            if (!name.value)
                continue;
        } else if (!names->is_flags && crn_map_get(&names->by_value, name.value) != CRN_ABSENT) {
            name.value = take_spare_number(&spare);
        }
        all[count++] = name;
    }
    names->names = all;
    names->count = count;
    return true;
}

/* Types and enums share their names. So one whose name belongs to the other sort gains underscores. NULL if
 * out of memory. */
static const char *usable_name(const crn_addition *addition, const char *name,
                               const crn_dictionary *other_sort) {
    bool taken = crn_dictionary_get(other_sort, crn_span_of(name)) != CRN_ABSENT;
    while (taken) {
        const size_t size = strlen(name);
        char *longer = crn_schema_grow(addition->united, name, size, 2, 1);
        if (!longer)
            return NULL;
        longer[size] = '_';
        name = longer;
        taken = crn_schema_declares(addition->united, crn_span_of(name)) ||
                crn_schema_declares(addition->source, crn_span_of(name));
    }
    return name;
}

static bool place_enum(const crn_addition *addition, uint32_t index) {
    crn_schema *united = addition->united;
    const crn_enum *names = &addition->source->enums[index];
    const uint32_t namesake = crn_schema_find_enum(united, crn_span_of(names->name));
    if (namesake != CRN_NONE) {
        addition->enums[index] = namesake;
        return unite_names(united, &united->enums[namesake], names);
    }
    const char *name = usable_name(addition, names->name, &united->type_by_name);
    if (!name)
        return false;
    addition->enums[index] = united->enum_count;
    united->enums[united->enum_count++] =
        (crn_enum){.name = name, .is_flags = names->is_flags, .count = names->count, .names = names->names};
    return true;
}

static bool place_type(const crn_addition *addition, uint32_t index) {
    crn_schema *united = addition->united;
    const crn_type *type = &addition->source->types[index];
    crn_roll earlier = crn_roll_of_types(united);
    earlier.count = addition->first_new_type;
    addition->types[index] = crn_counterpart(crn_roll_of_types(addition->source), index, earlier);
    if (addition->types[index] != CRN_NONE)
        return true;
    const char *name = usable_name(addition, type->name, &united->enum_by_name);
    if (!name)
        return false;
    /* The build that knows a type which had to be renamed finds it by its former name. */
    addition->types[index] = united->type_count;
    united->types[united->type_count++] = (crn_type){.name = name,
                                                     .was = name == type->name ? type->was : type->name,
                                                     .retired = type->retired,
                                                     .version = type->version,
                                                     .flags = type->flags,
                                                     .base = CRN_NONE,
                                                     .facts = type->facts};
    return true;
}

static void unite_bases(const crn_addition *addition) {
    for (uint32_t i = 0; i < addition->source->type_count; i++) {
        const uint32_t base = addition->source->types[i].base;
        crn_type *type = &addition->united->types[addition->types[i]];
        if (type->base == CRN_NONE && base != CRN_NONE &&
            !crn_schema_is_a(addition->united, addition->types[base], addition->types[i]))
            type->base = addition->types[base];
    }
}

bool crn_unite_declarations(crn_addition *addition, crn_schema *united, const crn_schema *source) {
    *addition = (crn_addition){united, source, CRN_NEW(&united->arena, uint32_t, source->type_count),
                               CRN_NEW(&united->arena, uint32_t, source->enum_count), united->type_count};
    crn_type *types =
        crn_schema_grow(united, united->types, united->type_count, source->type_count, sizeof *types);
    crn_enum *enums =
        crn_schema_grow(united, united->enums, united->enum_count, source->enum_count, sizeof *enums);
    if (!addition->types || !addition->enums || !types || !enums)
        return false;
    united->types = types;
    united->enums = enums;
    for (uint32_t i = 0; i < source->enum_count; i++)
        if (!place_enum(addition, i))
            return false;
    for (uint32_t i = 0; i < source->type_count; i++)
        if (!place_type(addition, i))
            return false;
    unite_bases(addition);
    return true;
}

/* NULL if out of memory. */
static crn_shape *united_shape(const crn_addition *addition, const crn_shape *source) {
    crn_shape *first = NULL;
    for (crn_shape **link = &first; source; source = source->element) {
        crn_shape *shape = crn_schema_grow(addition->united, source, 1, 0, sizeof *shape);
        if (!shape)
            return NULL;
        if (crn_has_names(source))
            shape->detail = addition->enums[source->detail];
        else if (source->kind == CRN_STRUCT || (crn_is_reference(source->kind) && source->detail != CRN_NONE))
            shape->detail = addition->types[source->detail];
        *link = shape;
        link = &shape->element;
    }
    return first;
}

/* The type has room for it. */
static bool add_united_field(const crn_addition *addition, crn_type *type, crn_field field) {
    const crn_span name = crn_span_of(field.name);
    if (crn_type_find_field(type, name) != CRN_NONE)
        return true;
    field.shape = united_shape(addition, field.shape);
    type->by_name.allocator = addition->united->arena.allocator;
    if (!field.shape || !crn_dictionary_put(&type->by_name, name, type->field_count))
        return false;
    type->fields[type->field_count++] = field;
    return true;
}

static bool retype_field(const crn_addition *addition, crn_field *field, const crn_field *source) {
    crn_shape *shape = united_shape(addition, source->shape);
    if (!shape)
        return false;
    field->shape = shape;
    field->facts = source->facts;
    return true;
}

bool crn_unite_fields(const crn_addition *addition, const crn_type *source, uint32_t united_type,
                      crn_field_policy policy) {
    crn_type *type = &addition->united->types[united_type];
    crn_field *all =
        crn_schema_grow(addition->united, type->fields, type->field_count, source->field_count, sizeof *all);
    if (!all)
        return false;
    type->fields = all;
    for (uint32_t i = 0; i < source->field_count; i++) {
        const crn_field_fate chosen = policy.choose(policy.user, source, i, type);
        if (chosen == CRN_ADD_FIELD && !add_united_field(addition, type, source->fields[i]))
            return false;
        if (chosen == CRN_RETYPE_FIELD &&
            !retype_field(addition, &all[crn_field_partner(source, i, type)], &source->fields[i]))
            return false;
    }
    return true;
}
