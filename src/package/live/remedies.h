/* The game's rules for missing content. Loads reach all that applies them through the context, so a game that
 * has no rules links none of it. */
#ifndef CRN_LIVE_REMEDIES_H
#define CRN_LIVE_REMEDIES_H

#include "package/evolve/substitutes.h"
#include "package/evolve/writeback.h"
#include "package/live/decode.h"
#include "reflect/types/names.h"

/* What a place allows besides a renaming. */
typedef enum crn_leeway {
    CRN_MAY_BE_NULL = 1,
    CRN_MAY_STAND_IN = 2,
    CRN_MAY_DO_ANYTHING = 3
} crn_leeway;

/* A root has no record to keep a name in. */
static inline unsigned crn_leeway_of_pointer(const crn_node *node) {
    if (!node->member)
        return CRN_MAY_BE_NULL;
    return node->member->options.required ? CRN_MAY_STAND_IN : CRN_MAY_DO_ANYTHING;
}

static inline crn_substitute crn_if_allowed(crn_substitute chosen, unsigned leeway) {
    const bool may_stand_in = chosen.remedy != CAIRN_REMEDY_PLACEHOLDER || leeway & CRN_MAY_STAND_IN;
    const bool is_allowed = may_stand_in && (chosen.name.data || leeway & CRN_MAY_BE_NULL);
    return is_allowed ? chosen : (crn_substitute){CAIRN_REMEDY_NONE, {NULL, 0}};
}

typedef struct crn_remedies {
    crn_attachment attachment;
    crn_buffer rules; /* cairn_content_rule, with interned texts */
    const crn_real_names *real_names;
    /* Adds those that the schema lacks as facts. False if out of memory. */
    bool (*state)(const struct crn_remedies *remedies, crn_closure *closure);
    /* By the rules alone. */
    crn_substitute (*choose)(const cairn_context *context, const crn_closure *closure,
                             const crn_content *content, unsigned leeway);
    /* The same for a load, which reports and remembers it. Sets the decoder's error only for lack of memory.
     */
    crn_substitute (*apply)(crn_decoder *decoder, const crn_content *content, unsigned leeway);
    /* False unless the scalar has missing names, and there are rules for them. Success clears the error. */
    bool (*store_scalar)(crn_decoder *decoder, const crn_value_plan *plan, crn_scalar value, uint8_t *to,
                         const crn_frame *frame);
    /* Takes the next element of a bitset's list if it is a name that comes to null. */
    bool (*pass_null_bit)(crn_decoder *decoder, const crn_value_plan *element);
    /* Whether the key of a map's entry is missing and not renamed. Entries cannot share a placeholder. */
    bool (*lacks_key)(crn_decoder *decoder, const crn_value_plan *plan, crn_dynamic key);
} crn_remedies;

/* NULL if the game has no rules. */
static inline const crn_remedies *crn_remedies_of(const cairn_context *context) {
    return (const crn_remedies *)context->attachments[CRN_ATTACHED_REMEDIES];
}

/* Gives no remedy for content that is there. */
static inline crn_substitute crn_apply_remedy(crn_decoder *decoder, const crn_content *content,
                                              unsigned leeway) {
    const crn_remedies *remedies = crn_remedies_of(decoder->context);
    return remedies ? remedies->apply(decoder, content, leeway)
                    : (crn_substitute){CAIRN_REMEDY_NONE, {NULL, 0}};
}

/* The element that a key of a map stands for, by its name, a former one or a renaming; NULL if there is none.
 */
static inline const crn_enum_name *crn_find_entry_name(const cairn_context *context,
                                                       const crn_closure *closure, const crn_names *names,
                                                       crn_span key) {
    const crn_enum_name *name = crn_names_by_name(names, key);
    const crn_remedies *remedies = crn_remedies_of(context);
    if (name || !remedies)
        return name;
    const crn_content content = crn_content_in(names, key);
    const crn_substitute renamed = remedies->choose(context, closure, &content, 0);
    return renamed.name.data ? crn_names_by_name(names, renamed.name) : NULL;
}

/* decode_remedy.c: fills in those that take a decoder. */
void crn_install_decoding_remedies(crn_remedies *remedies);

#endif
