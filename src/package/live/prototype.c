/* Baselines as a file means them, when its defaults or its enums are not the game's. */
#include "base/error.h"
#include "package/live/decode.h"
#include "package/live/stale.h"
#include "reflect/memory/make_managed.h"

static bool read_prototype(crn_decoder *decoder, const crn_value_plan *plan, crn_span record,
                           uint8_t *block) {
    const crn_node *node = plan->node;
    crn_copy_described(node, block, node->blank);
    decoder->reader = crn_reader_of(record);
    crn_buffer_clear(&decoder->passing.expectations);
    crn_frame frame = {.scope = {block, NULL}, .base = {node->blank, NULL}, .member = node->member};
    return plan->fields ? crn_decode_struct(decoder, plan->fields, block, node->blank, NULL, true, NULL)
                        : crn_decode_absent(decoder, plan, node, block, node->blank, &frame);
}

/* Lists are copied from a prototype by its length members, so those must be right at once. */
static bool settle_prototype(crn_decoder *decoder, const crn_value_plan *plan, crn_span record,
                             uint8_t *block) {
    crn_learned_lengths *learned = decoder->passing.learned;
    const bool had_new = learned->has_new;
    const size_t poisons = decoder->poisons.size;
    bool made = false;
    for (int round = 0; !made && decoder->error->code == CAIRN_OK; round++) {
        if (round == CRN_MOST_ATTEMPTS)
            return crn_fail(decoder->error, CAIRN_ERROR_RANGE, "its lengths do not settle");
        learned->has_new = false;
        decoder->poisons.size = poisons;
        made = read_prototype(decoder, plan, record, block) && crn_lengths_agree(decoder, false);
    }
    learned->has_new = had_new;
    return made;
}

/* Room of the load's own, for a value whose described bits are still to be set. */
static uint8_t *start_prototype(crn_decoder *decoder, const crn_node *node) {
    if (node->part_count)
        return crn_make_stand_in(&decoder->passing, node);
    uint8_t *block = crn_allocations_spend(&decoder->passing, node->size)
                         ? crn_arena_array(&decoder->passing.arena, 1, node->size)
                         : NULL;
    if (!block)
        (void)crn_fail_memory(decoder->error);
    return block ? memcpy(block, node->blank, node->size) : NULL;
}

/* Reads the file's idea of a value's default over the game's: from `record`, or all zero for a null one. */
static const uint8_t *make_prototype(crn_decoder *decoder, const crn_value_plan *plan, crn_span record) {
    const crn_node *node = plan->node;
    uint8_t *block = start_prototype(decoder, node);
    if (!block)
        return NULL;
    const crn_reader reader = decoder->reader;
    const bool patches = decoder->patches;
    decoder->allocations = &decoder->passing;
    decoder->prototype = (crn_span){block, node->size};
    decoder->reads_defaults = true;
    decoder->patches = false;
    const bool made = settle_prototype(decoder, plan, record, block);
    if (!made && plan->fields)
        crn_error_prepend_path(decoder->error, " (defaults of %s)", plan->fields->file->name);
    decoder->reader = reader;
    decoder->allocations = &decoder->lasting;
    decoder->reads_defaults = false;
    decoder->patches = patches;
    return made ? block : NULL;
}

const uint8_t *crn_prototype(crn_decoder *decoder, const crn_struct_plan *plan) {
    if (decoder->plan->identical || decoder->reads_defaults)
        return plan->live->defaults;
    if (!decoder->prototypes[plan->index]) {
        const crn_value_plan whole = {.node = &plan->live->self,
                                      .fields =
                                          CRN_ITEMS(&decoder->plan->structs, crn_struct_plan *)[plan->index]};
        decoder->prototypes[plan->index] = make_prototype(decoder, &whole, plan->file->defaults);
    }
    return decoder->prototypes[plan->index];
}

static bool repeat_element(crn_decoder *decoder, const crn_node *array, uint8_t *to, const uint8_t *element) {
    if (!array->part_count) {
        memcpy(to, element, array->element->size);
        return true;
    }
    crn_frame frame = {.member = array->member, .sequence = array};
    crn_copy_described(array->element, to, element);
    return crn_duplicate_value(&decoder->passing, array->element, to, element, &frame);
}

static const uint8_t *repeat_blank(crn_decoder *decoder, const crn_value_plan *plan) {
    const crn_node *node = plan->node;
    const uint8_t *element = crn_blank(decoder, plan->element);
    uint8_t *block = element ? start_prototype(decoder, node) : NULL;
    if (!block)
        return NULL;
    const size_t poison_count = CRN_LENGTH(&decoder->poisons, crn_poison);
    for (size_t at = 0; at < node->size; at += node->element->size) {
        if (!repeat_element(decoder, node, block + at, element))
            return NULL;
        for (size_t i = 0; i < poison_count; i++) {
            crn_poison poison = CRN_ITEMS(&decoder->poisons, crn_poison)[i];
            const size_t offset = (uintptr_t)poison.address - (uintptr_t)element;
            poison.address = offset < node->element->size ? block + at + offset : NULL;
            if (poison.address)
                crn_put(&decoder->poisons, &poison, sizeof poison);
        }
    }
    return block;
}

const uint8_t *crn_blank(crn_decoder *decoder, const crn_value_plan *plan) {
    if (plan->fields)
        return crn_prototype(decoder, plan->fields);
    const bool repeats = plan->element && plan->node->form <= CAIRN_I_FORM_TILES && crn_is_inline(plan->node);
    if (decoder->plan->identical || decoder->reads_defaults || (!repeats && !plan->live_names))
        return plan->node->blank;
    const size_t known = crn_map_get(&decoder->blanks, (uintptr_t)plan);
    if (known != CRN_ABSENT)
        return crn_pointer_of(known);
    const uint8_t *blank =
        repeats ? repeat_blank(decoder, plan) : make_prototype(decoder, plan, (crn_span){NULL, 0});
    if (blank && !crn_map_put(&decoder->blanks, (uintptr_t)plan, (uintptr_t)blank))
        return (void)crn_fail_memory(decoder->error), NULL;
    return blank;
}
