/* Lists that disagree with their length member, or with each other about one that they share. */
#include "base/error.h"
#include "package/evolve/standing.h"
#include "package/live/stale.h"

/* Of the claims about one length member, the strongest stands. */
typedef enum claim_strength {
    CLAIM_OF_DEFAULT,   /* of a property that the file lacks */
    CLAIM_CARRIED,      /* as it was when a build last knew the property */
    CLAIM_INHERITED,    /* from an archetype as it is now */
    CLAIM_DOUBTFUL,     /* of a whole list that may be stale, in a struct that no build has held since */
    CLAIM_OF_COUNT,     /* the member itself, as a property */
    CLAIM_OF_PATCH,     /* the file changes an element beyond what is inherited, and beyond the count */
    CLAIM_OF_WHOLE_LIST /* which never gives way */
} claim_strength;

typedef struct length_claim {
    uint64_t length;
    claim_strength strength;
} length_claim;

typedef struct length_dispute {
    crn_decoder *decoder;
    crn_map by_address; /* of the length member, to its place in `claims` */
    crn_buffer claims;
} length_dispute;

/* The width or the height of one sequence. */
typedef struct sequence_side {
    const crn_expectation *expected;
    const cairn_extent *extent; /* may be NULL */
    uint64_t made;
} sequence_side;

static sequence_side side_at(const crn_allocation_log *allocations, size_t index) {
    const crn_expectation *expected = &CRN_ITEMS(&allocations->expectations, crn_expectation)[index / 2];
    if (expected->is_of_capacity)
        return (sequence_side){expected, NULL, 0};
    return index % 2 ? (sequence_side){expected, expected->node->height, expected->height}
                     : (sequence_side){expected, expected->node->width, expected->width};
}

static size_t side_count(const crn_allocation_log *allocations) {
    return 2 * CRN_LENGTH(&allocations->expectations, crn_expectation);
}

static uint8_t *length_member_at(sequence_side side) {
    return crn_writable(side.expected->scope->owner) + side.extent->offset;
}

static claim_strength strength_of_standing(crn_standing standing, claim_strength if_known) {
    if (standing == CRN_STANDING_DOUBTFUL && if_known == CLAIM_OF_WHOLE_LIST)
        return CLAIM_DOUBTFUL;
    return standing == CRN_STANDING_NEW       ? CLAIM_OF_DEFAULT
           : standing == CRN_STANDING_CARRIED ? CLAIM_CARRIED
                                              : if_known;
}

static claim_strength strength_of_count(const crn_decoder *decoder, sequence_side side) {
    const crn_class *type = side.expected->node->member->owner;
    for (uint32_t i = 0; !side.extent->is_loaders && i < type->member_count; i++) {
        const crn_member *member = &type->members[i];
        if (side.extent->offset - member->offset < member->node->size)
            return strength_of_standing(crn_standing_of_member(decoder->plan, member), CLAIM_OF_COUNT);
    }
    return side.extent->is_loaders ? CLAIM_OF_COUNT : CLAIM_OF_DEFAULT;
}

static claim_strength strength_of_sequence(const crn_decoder *decoder, sequence_side side) {
    const crn_expectation *expected = side.expected;
    const crn_node *node = expected->node;
    if (node->kind == CRN_MAP || node->form == CAIRN_I_FORM_TRAILING || node->exists)
        return CLAIM_OF_WHOLE_LIST;
    claim_strength strength = CLAIM_OF_WHOLE_LIST;
    if (expected->origin != CRN_LENGTH_IS_GIVEN &&
        (decoder->plan->has_carried || crn_inherits_edits(decoder, expected->object, node->member)))
        strength = CLAIM_INHERITED;
    const bool passes_count =
        !side.extent->described || side.made > crn_extent_value(side.extent, expected->scope);
    if (strength == CLAIM_INHERITED && expected->origin == CRN_LENGTH_IS_PATCHED && passes_count)
        strength = CLAIM_OF_PATCH;
    return strength_of_standing(crn_standing_of_member(decoder->plan, node->member), strength);
}

/* NULL unless the length member of that side is in dispute. */
static length_claim *claim_on(const length_dispute *dispute, sequence_side side) {
    if (!side.extent || !side.extent->number.size)
        return NULL;
    const size_t place = crn_map_get(&dispute->by_address, (uintptr_t)length_member_at(side));
    return place == CRN_ABSENT ? NULL : &CRN_ITEMS(&dispute->claims, length_claim)[place];
}

static bool open_dispute(length_dispute *dispute, sequence_side side) {
    if (!side.extent || !side.extent->number.size || claim_on(dispute, side))
        return true;
    const length_claim claim = {crn_extent_value(side.extent, side.expected->scope),
                                strength_of_count(dispute->decoder, side)};
    if (claim.length == side.made)
        return true;
    const size_t place = CRN_LENGTH(&dispute->claims, length_claim);
    crn_put(&dispute->claims, &claim, sizeof claim);
    return (!dispute->claims.failed &&
            crn_map_put(&dispute->by_address, (uintptr_t)length_member_at(side), place)) ||
           crn_fail_memory(dispute->decoder->error);
}

static void hear_claim(const length_dispute *dispute, sequence_side side) {
    length_claim *best = claim_on(dispute, side);
    if (!best)
        return;
    const claim_strength strength = strength_of_sequence(dispute->decoder, side);
    const bool reaches_further =
        strength == CLAIM_OF_PATCH && best->strength == strength && side.made > best->length;
    if (strength > best->strength || reaches_further)
        *best = (length_claim){side.made, strength};
}

/* A grid is remade as a whole, so both its sides are decided. */
static bool refit(const length_dispute *dispute, const crn_expectation *expected) {
    const sequence_side sides[] = {{expected, expected->node->width, 0},
                                   {expected, expected->node->height, 0}};
    for (size_t i = 0; i < CRN_COUNT(sides) && sides[i].extent; i++) {
        const length_claim *best = claim_on(dispute, sides[i]);
        const uint64_t length = best ? best->length : crn_extent_value(sides[i].extent, expected->scope);
        if (length < UINT32_MAX &&
            !crn_decide(dispute->decoder->allocations, expected->site + i, (size_t)length))
            return false;
    }
    return true;
}

static bool enforce_claim(const length_dispute *dispute, sequence_side side) {
    const length_claim *best = claim_on(dispute, side);
    if (!best)
        return true;
    const bool count_gives_way = strength_of_count(dispute->decoder, side) < CLAIM_OF_COUNT ||
                                 best->strength == CLAIM_OF_PATCH || dispute->decoder->plan->has_carried;
    if (count_gives_way && !side.extent->is_loaders &&
        crn_number_holds(side.extent->number, best->length, false))
        crn_store_number(side.extent->number, length_member_at(side), best->length);
    if (side.made == best->length || strength_of_sequence(dispute->decoder, side) == CLAIM_OF_WHOLE_LIST)
        return true;
    return refit(dispute, side.expected);
}

static bool settle_members(length_dispute *dispute) {
    const crn_allocation_log *allocations = dispute->decoder->allocations;
    const size_t count = side_count(allocations);
    bool done = true;
    for (size_t i = 0; done && i < count; i++)
        done = open_dispute(dispute, side_at(allocations, i));
    for (size_t i = 0; done && i < count; i++)
        hear_claim(dispute, side_at(allocations, i));
    for (size_t i = 0; done && i < count; i++)
        done = enforce_claim(dispute, side_at(allocations, i));
    return done;
}

/* A save cannot tell what a callback reads, so that may have been inherited although the list was not. */
static bool may_follow_callback(const crn_decoder *decoder, sequence_side side) {
    const crn_node *node = side.expected->node;
    if (node->kind == CRN_MAP || node->form == CAIRN_I_FORM_TRAILING || node->exists)
        return false;
    return crn_standing_of_member(decoder->plan, node->member) != CRN_STANDING_KNOWN ||
           crn_has_archetype(decoder, side.expected->object);
}

static bool settle_callbacks(const length_dispute *dispute) {
    const crn_allocation_log *allocations = dispute->decoder->allocations;
    for (size_t i = 0; i < side_count(allocations); i++) {
        const sequence_side side = side_at(allocations, i);
        if (!side.extent || !side.extent->computed ||
            side.made == crn_extent_value(side.extent, side.expected->scope))
            continue;
        if (may_follow_callback(dispute->decoder, side) && !refit(dispute, side.expected))
            return false;
    }
    return true;
}

bool crn_settle_lengths(crn_decoder *decoder, bool computed) {
    crn_allocation_log *allocations = decoder->allocations;
    if (crn_check_lengths(allocations, computed))
        return true;
    if (decoder->error->code != CAIRN_ERROR_RANGE)
        return false;
    crn_error_clear(decoder->error);
    const cairn_allocator *allocator = &decoder->context->host.allocator;
    length_dispute dispute = {decoder, {.allocator = allocator}, {.allocator = allocator}};
    const bool done = computed ? settle_callbacks(&dispute) : settle_members(&dispute);
    crn_map_free(&dispute.by_address);
    crn_buffer_free(&dispute.claims);
    return done && !allocations->learned->has_new && crn_check_lengths(allocations, computed);
}

bool crn_report_cut_lists(crn_decoder *decoder) {
    const crn_buffer *expectations = &decoder->lasting.expectations;
    for (size_t i = 0;
         decoder->lasting.learned->decided.count && i < CRN_LENGTH(expectations, crn_expectation); i++) {
        const crn_expectation *expected = &CRN_ITEMS(expectations, crn_expectation)[i];
        const crn_member *member = expected->node->member;
        const char *type = member->owner->options.name;
        if (expected->origin == CRN_LENGTH_IS_CUT &&
            !crn_adapted(&decoder->adaptations, CAIRN_CHANGE_RETIRED, type, crn_span_of(member->options.name),
                         "%s.%s drops the elements that its length no longer has room for", type,
                         member->options.name))
            return crn_fail_memory(decoder->error);
    }
    return true;
}
