#include "history/recipe.h"

#include "base/hash.h"

crn_reading crn_reading_of(const crn_node *node) {
    const crn_number number = node->number;
    if (node->kind > CRN_F64 || node->form == CAIRN_I_FORM_CODEC || number.bits)
        return CRN_READ_MEMBER;
    if (node->kind == CRN_BOOL)
        return number.size == 1 ? CRN_READ_BOOL : CRN_READ_MEMBER;
    switch (number.size) {
    case 1:
        return number.is_signed ? CRN_READ_I8 : CRN_READ_U8;
    case 2:
        return number.is_signed ? CRN_READ_I16 : CRN_READ_U16;
    case 4:
        return number.is_signed ? CRN_READ_I32 : CRN_READ_U32;
    case 8:
        return CRN_READ_64;
    default:
        return CRN_READ_MEMBER;
    }
}

static void add_ingredient(crn_buffer *list, crn_ingredient run) {
    crn_ingredient *last =
        list->size ? CRN_ITEMS(list, crn_ingredient) + CRN_LENGTH(list, crn_ingredient) - 1 : NULL;
    if (last && last->reading == run.reading &&
        last->offset + last->count * crn_size_of_reading(run.reading) == run.offset)
        last->count += run.count;
    else
        crn_put(list, &run, sizeof run);
}

/* Adds the runs that a member comes to, or returns false if it is more than numbers. */
static bool add_numbers(crn_cookbook *book, crn_buffer *list, const crn_member *member) {
    const crn_node *node = member->node;
    if (member->is_arm || node->exists)
        return false;
    if (node->kind == CRN_STRUCT) {
        const crn_recipe *inner = crn_recipe_of(book, node->target);
        list->failed |= !inner;
        if (!inner || !inner->is_all_numbers)
            return false;
        for (const crn_ingredient *run = inner->first; run != inner->end; run++)
            add_ingredient(list,
                           (crn_ingredient){run->reading, member->offset + run->offset, run->count, NULL});
        return true;
    }
    const bool is_short_array = node->kind == CRN_ARRAY && node->fixed_count <= CRN_LONGEST_RUN;
    const crn_reading reading = crn_reading_of(is_short_array ? node->element : node);
    if (reading != CRN_READ_MEMBER)
        add_ingredient(
            list, (crn_ingredient){reading, member->offset, is_short_array ? node->fixed_count : 1, NULL});
    return reading != CRN_READ_MEMBER;
}

const crn_recipe *crn_make_recipe(crn_cookbook *book, const crn_class *type) {
    crn_buffer list = {.allocator = book->arena->allocator};
    for (uint32_t i = 0; i < type->member_count; i++) {
        const crn_member *member = &type->members[i];
        if (!add_numbers(book, &list, member))
            crn_put(&list, &(crn_ingredient){CRN_READ_MEMBER, member->offset, 0, member},
                    sizeof(crn_ingredient));
    }
    const size_t count = CRN_LENGTH(&list, crn_ingredient);
    crn_ingredient *ingredients = list.failed ? NULL : CRN_NEW(book->arena, crn_ingredient, count);
    crn_recipe *recipe = ingredients ? CRN_NEW(book->arena, crn_recipe, 1) : NULL;
    if (recipe)
        *recipe = (crn_recipe){.first = ingredients,
                               .end = ingredients + count,
                               .is_all_numbers = !type->options.vacant,
                               .name_hash = crn_hash(crn_span_of(type->options.name))};
    for (size_t i = 0; recipe && i < count; i++) {
        ingredients[i] = CRN_ITEMS(&list, crn_ingredient)[i];
        recipe->number_count += ingredients[i].count;
        recipe->is_all_numbers &= ingredients[i].reading != CRN_READ_MEMBER;
    }
    crn_buffer_free(&list);
    book->by_class_id[type->id] = recipe;
    return recipe;
}
